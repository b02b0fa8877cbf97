//! Claude Code.

mod events;
mod presence;
mod replies;
mod settings;
mod transcript;

use crate::Adapter;

pub const ADAPTER: Adapter = Adapter {
    name: "Claude Code",
    program: "claude",
    session_variable: "CLAUDE_CODE_SESSION_ID",
    read: events::read,
    reply: replies::write,
    unannounced: presence::unannounced,
    hook_settings: settings::hook_file,
    hook_limit: settings::hook_limit,
    install: settings::install,
    uninstall: settings::uninstall,
};
