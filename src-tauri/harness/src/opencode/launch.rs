//! OpenCode's command line. Its terminal has no option for effort, nor for a new session's id.

use std::env;

use watchbill_core::Result;
use watchbill_core::model::launch::Opening;
use watchbill_gate::agents::AgentCall;

use crate::switched_off;

const PURE: &str = "OPENCODE_PURE";

/// Each value is joined to its option, so that none can be read as an option or a subcommand.
pub fn arguments(opening: Opening) -> Vec<String> {
    let session = opening.resumes.then_some(opening.thread_id);
    let options = [("session", session), ("model", opening.model), ("prompt", opening.prompt)];
    options.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value?))).collect()
}

/// Another plugin can change a call after it was judged, and `debug agent --tool` runs a tool past every plugin.
pub fn runs_unhooked(call: &AgentCall) -> bool {
    call.turns_on("--pure")
        || call.says("plugin|plug|uninstall")
        || call.says("mcp add")
        || call.says("debug agent") && !call.values("--tool").is_empty()
}

/// No setting keeps it from loading the owner's plugins.
pub fn heeds_hooks() -> Result<()> {
    match env::var(PURE).is_ok_and(|it| ["1", "true", "yes", "on", "y"].contains(&it.to_lowercase().as_str()))
    {
        true => Err(switched_off(super::ID, PURE, "the environment")),
        false => Ok(()),
    }
}
