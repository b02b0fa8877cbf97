//! Claude Code takes a prompt on the socket through which its sessions message each other.

use std::path::PathBuf;

use serde_json::json;
use watchbill_core::model::session::Session;

use super::{presence, settings};
use crate::waking::{Route, Waking};
use crate::{fields::Fields, install::UserFolders};

pub const WAKING: Waking = Waking { route, shows_empty_prompt, ..Waking::NONE };

/// What Claude Code would hold or refuse is not sent, and nothing is claimed to get it past that.
fn route(folders: &UserFolders, session: &Session) -> Result<Route, &'static str> {
    let inbound = settings::inbound(folders, &session.checkout);
    if inbound.iter().any(|it| it != "accept") {
        return Err("Claude Code's setting crossSessionInbound holds or refuses what comes from outside.");
    }
    if session.tracking.bypasses_prompts && inbound.is_empty() {
        return Err(
            "While it bypasses permissions, Claude Code holds what comes from outside, unless crossSessionInbound is \"accept\".",
        );
    }
    let socket = presence::own_file(folders, session)
        .and_then(|text| Fields::read(&text).0.get::<PathBuf>("messagingSocketPath"));
    let line = |prompt: &str| {
        json!({ "type": "user", "message": { "role": "user", "content": prompt } }).to_string()
    };
    socket.map(|path| Route::Socket(path, line)).ok_or("This Claude Code session has no socket for messages.")
}

/// The prompt is the only line between two rules.
fn shows_empty_prompt(screen: &str) -> bool {
    let lines: Vec<&str> = screen.lines().map(str::trim).collect();
    lines.windows(3).any(|it| it[0].starts_with('─') && it[1] == "❯" && it[2].starts_with('─'))
}
