//! Claude Code.

mod events;
mod launch;
mod presence;
mod replies;
mod settings;
mod tools;
mod transcript;

use crate::Adapter;

pub const ADAPTER: Adapter = Adapter {
    name: "Claude Code",
    program: "claude",
    session_variable: "CLAUDE_CODE_SESSION_ID",
    launch: launch::arguments,
    read: events::read,
    reply: replies::write,
    unannounced: presence::unannounced,
    logged: transcript::logged,
    last_words: transcript::last_words,
    capabilities: &[
        ("Status", true),
        ("Packet", true),
        ("Command gate", true),
        ("Its own prompt when the window is closed", true),
        ("Completion gate", true),
        ("Lanes", true),
        ("Spend and context", true),
        ("MCP tools", true),
        ("Leases on edits and on shell writes that can be parsed", true),
        ("Launching, resuming and handoffs", true),
        ("Leases on what an arbitrary program writes", false),
        ("Processes that a command detaches", false),
    ],
    installed: settings::installed,
    hook_settings: settings::hook_file,
    hook_limit: settings::hook_limit,
    install: settings::install,
    uninstall: settings::uninstall,
};
