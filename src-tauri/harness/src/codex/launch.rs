//! Codex's command line. A new session can't be told its id.

use watchbill_core::model::launch::Opening;
use watchbill_gate::agents::AgentCall;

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

/// Its daemon, its desktop app and the editors keep their sessions under one of these.
pub fn is_server(arguments: &[String]) -> bool {
    arguments.iter().take_while(|word| *word != "--").any(|word| word == "app-server" || word == "mcp-server")
}

pub fn runs_unhooked(call: &AgentCall) -> bool {
    let is_hooks = |name: &str| matches!(name.trim_matches(['"', '\'', ' ']), "hooks" | "codex_hooks");
    let overrides = |setting: &String| {
        let (key, value) = setting.split_once('=').unwrap_or_default();
        let is_table = key.trim() == "features" && value.contains("hooks");
        is_table || key.split('.').take(2).any(is_hooks) && value.trim() != "true"
    };
    call.has("--ignore-user-config")
        || call.says("features disable hooks|codex_hooks")
        || call.values("--disable").iter().any(|name| is_hooks(name))
        || call.values("-c --config").iter().any(overrides)
}
