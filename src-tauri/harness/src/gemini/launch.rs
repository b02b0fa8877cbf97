//! Gemini CLI's command line. It has no option for effort.

use watchbill_core::launch::Opening;

/// Each value is joined to its option, so that none can be read as an option or a subcommand.
pub fn arguments(opening: Opening) -> Vec<String> {
    let flag = if opening.resumes { "--resume" } else { "--session-id" };
    let mut arguments = vec![format!("{flag}={}", opening.thread_id)];
    arguments.extend(opening.model.map(|model| format!("--model={model}")));
    arguments.extend(opening.prompt.map(|prompt| format!("--prompt-interactive={prompt}")));
    arguments
}
