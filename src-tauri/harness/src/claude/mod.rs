//! Claude Code.

mod compaction;
mod events;
mod launch;
mod past;
mod presence;
mod replies;
mod settings;
mod tools;
mod transcript;
mod workflow;

use watchbill_core::capability::{
    Capabilities,
    Support::{Partly, Supported, Unsupported},
};

use crate::Adapter;

pub const ADAPTER: Adapter = Adapter {
    name: "Claude Code",
    program: "claude",
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    quirks: &[],
    launch: launch::arguments,
    heeds_hooks_in: settings::heeds_hooks_in,
    read: |input| events::DIALECT.read(input),
    reply: replies::write,
    refuses_by_status: || false,
    unasked_lane: workflow::lane,
    unannounced: presence::unannounced,
    logged: |line, _| transcript::logged(line),
    compaction: compaction::read,
    compacts_at: compaction::point,
    last_words: transcript::last_words,
    transcripts: past::transcripts,
    head: past::head,
    capabilities: Capabilities {
        status: Supported,
        interruption: Partly(
            "Esc fires no hook. It is found in the transcript or Claude Code's status file, when Watchbill next looks.",
        ),
        liveness: Supported,
        packet: Supported,
        command_gate: Supported,
        asks_in_terminal: Partly(
            "Not when it is headless, or its prompts are switched off. The request then waits in the Inbox, and the command is refused.",
        ),
        answers_prompts: Supported,
        completion_gate: Supported,
        leases: Supported,
        mcp: Supported,
        command_line: Supported,
        lanes: Partly(
            "A workflow starts its lanes unasked. One past the limit waits at its first tool call, and one on a model that the policy forbids is refused every tool.",
        ),
        spend: Supported,
        context: Supported,
        compactions: Supported,
        usage_limits: Unsupported("Its hooks and transcript name a limit only once it is reached."),
        limit_stops: Partly("The reset time is known with a subscription, and not with an API key."),
        launch: Supported,
    },
    trust_step: None,
    installed: settings::installed,
    hook_settings: settings::hook_file,
    hook_switches: None,
    hook_limit: settings::hook_limit,
    install: settings::install,
    uninstall: settings::uninstall,
};
