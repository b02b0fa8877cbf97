//! Codex's command line. A new session can't be told its id.

use watchbill_core::launch::Opening;

pub fn arguments(opening: Opening) -> Vec<String> {
    let mut arguments = if opening.resumes { vec!["resume".to_owned()] } else { Vec::new() };
    // Under the daemon, hooks would get neither this process nor its environment.
    arguments.push("--no-daemon".to_owned());
    arguments.extend(opening.model.map(|model| format!("--model={model}")));
    let effort = opening.effort.map(toml_edit::Value::from);
    arguments.extend(effort.map(|effort| format!("--config=model_reasoning_effort={effort}")));
    let operands = [opening.resumes.then_some(opening.thread_id), opening.prompt];
    arguments.extend(["--"].into_iter().chain(operands.into_iter().flatten()).map(String::from));
    arguments
}
