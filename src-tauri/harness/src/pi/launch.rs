//! Pi's command line.

use std::path::Path;

use watchbill_core::model::launch::Opening;
use watchbill_gate::agents::AgentCall;

/// It takes the word after an option as its value, whatever that is, and no value after `=`.
pub fn arguments(opening: Opening) -> Vec<String> {
    let flag = if opening.resumes { "--session" } else { "--session-id" };
    // By its id, a session that began in another folder would be forked and not resumed.
    let session = opening.transcript.and_then(Path::to_str).unwrap_or(opening.thread_id);
    let options = [(flag, Some(session)), ("--model", opening.model), ("--thinking", opening.effort)];
    let given = options.into_iter().filter_map(|(name, value)| Some([name, value?]));
    let mut arguments: Vec<String> = given.flatten().map(String::from).collect();
    if let Some(prompt) = opening.prompt {
        // Even after `--`, it would read the file that follows an `@`.
        let pad = if prompt.starts_with('@') { " " } else { "" };
        arguments.extend(["--".to_owned(), format!("{pad}{prompt}")]);
    }
    arguments
}

/// Its package commands change the settings that say which extensions load.
pub fn runs_unhooked(call: &AgentCall) -> bool {
    call.has("-ne --no-extensions --agent-dir")
        || call.words().next().is_some_and(|it| ["install", "remove", "uninstall", "config"].contains(&it))
}
