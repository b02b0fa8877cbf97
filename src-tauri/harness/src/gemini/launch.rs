//! Gemini CLI's command line. It has no option for effort.

use watchbill_core::model::launch::Opening;
use watchbill_gate::agents::AgentCall;

/// Each value is joined to its option, so that none can be read as an option or a subcommand.
pub fn arguments(opening: Opening) -> Vec<String> {
    let flag = if opening.resumes { "--resume" } else { "--session-id" };
    let mut arguments = vec![format!("{flag}={}", opening.thread_id)];
    arguments.extend(opening.model.map(|model| format!("--model={model}")));
    arguments.extend(opening.prompt.map(|prompt| format!("--prompt-interactive={prompt}")));
    arguments
}

/// In its sandbox, its hooks can't reach the estate.
pub fn runs_unhooked(call: &AgentCall) -> bool {
    let is_sandboxed = call.turns_on("-s --sandbox")
        && !call.says("mcp|extensions|extension|skills|skill")
        && !call.values("-s --sandbox").iter().any(|value| value == "false");
    is_sandboxed || call.says("hooks|hook migrate|disable*")
}
