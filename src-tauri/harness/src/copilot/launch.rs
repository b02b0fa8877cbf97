//! Copilot CLI's command line.

use watchbill_core::model::launch::Opening;
use watchbill_gate::agents::AgentCall;

/// Each value is joined to its option, so that none can be read as an option or a subcommand.
pub fn arguments(opening: Opening) -> Vec<String> {
    let flag = if opening.resumes { "--resume" } else { "--session-id" };
    let mut arguments = vec![format!("{flag}={}", opening.thread_id)];
    arguments.extend(opening.model.map(|model| format!("--model={model}")));
    arguments.extend(opening.effort.map(|effort| format!("--reasoning-effort={effort}")));
    arguments.extend(opening.prompt.map(|prompt| format!("--interactive={prompt}")));
    arguments
}

/// `copilot config KEY VALUE` writes the settings itself, and a plugin can bring hooks of its own.
pub fn runs_unhooked(call: &AgentCall) -> bool {
    let is_hooks_key = |word: &str| word.split('.').next() == Some("hooks") || call.names_a_switch(word);
    let operands = call.words().filter(|word| !word.starts_with('-')).count();
    !call.values("--config-dir --prefer-version --plugin-dir").is_empty()
        || call.says("plugin|plugins install|enable|update")
        || call.says("config") && operands > 2 && call.words().any(is_hooks_key)
}
