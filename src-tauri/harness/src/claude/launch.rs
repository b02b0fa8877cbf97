//! Claude Code's command line.

use watchbill_core::model::launch::Opening;
use watchbill_gate::agents::AgentCall;

pub fn arguments(opening: Opening) -> Vec<String> {
    let flag = if opening.resumes { "--resume" } else { "--session-id" };
    let mut arguments = vec![flag.to_owned(), opening.thread_id.to_owned()];
    arguments.extend(opening.model.map(|model| format!("--model={model}")));
    arguments.extend(opening.effort.map(|effort| format!("--effort={effort}")));
    if let Some(prompt) = opening.prompt {
        // A prompt of one word, such as "update", would be taken for a subcommand even after `--`.
        let pad = if prompt.contains(char::is_whitespace) { "" } else { " " };
        arguments.extend(["--".to_owned(), format!("{prompt}{pad}")]);
    }
    arguments
}

pub fn runs_unhooked(call: &AgentCall) -> bool {
    let skips_user = |sources: &String| !sources.split(',').any(|it| it.trim() == "user");
    let is_hooks_key = |word| word == "hooks" || call.names_a_switch(word);
    call.has("--bare --safe-mode --restricted")
        || call.values("--setting-sources").iter().any(skips_user)
        || call.says("config set|add|remove") && call.words().any(is_hooks_key)
}
