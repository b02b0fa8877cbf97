//! The MCP server's entry, which Claude Code and Gemini CLI keep under the same keys.

use std::path::PathBuf;

use serde_json::{Value, json};
use watchbill_core::Result;

use crate::install::{Program, Receipt};
use crate::json_settings::Settings;

const SERVER: [&str; 2] = ["mcpServers", "watchbill"];

pub fn program(settings: &Settings) -> Option<PathBuf> {
    settings.get(&SERVER)?["command"].as_str().map(PathBuf::from)
}

/// Adds to `entry` where the estate is, if it has been moved.
pub fn install(
    settings: &mut Settings,
    mut entry: Value,
    program: &Program,
    receipt: &mut Receipt,
) -> Result<()> {
    if let Some(estate) = &program.estate {
        entry["env"] = json!({ "WATCHBILL_HOME": estate.to_string_lossy() });
    }
    if settings.get(&SERVER).as_ref() == Some(&entry) {
        return Ok(());
    }
    uninstall(settings, receipt);
    settings.add(&SERVER[..1], Some(SERVER[1]), entry, receipt)
}

pub fn uninstall(settings: &mut Settings, receipt: &Receipt) {
    if settings.get(&SERVER).is_some() {
        settings.remove(&SERVER);
        settings.prune(&SERVER[..1], receipt);
    }
}
