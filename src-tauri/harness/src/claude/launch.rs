//! Claude Code's command line.

use watchbill_core::launch::Opening;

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
