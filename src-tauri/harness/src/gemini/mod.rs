//! Gemini CLI.

mod compaction;
mod events;
mod launch;
mod past;
mod replies;
mod settings;
mod switches;
mod tools;
mod transcript;
mod trust;

use watchbill_core::capability::{
    Capabilities,
    Support::{Partly, Supported, Unsupported},
};

use crate::{Adapter, Quirk};

pub const ADAPTER: Adapter = Adapter {
    name: "Gemini CLI",
    program: "gemini",
    session_variable: None,
    quirks: &[Quirk::LosesOpening, Quirk::EchoesBlock, Quirk::HooksOutliveTurn, Quirk::HooksNameNoModel],
    launch: launch::arguments,
    heeds_hooks_in: |user, folder| {
        switches::leave_hooks_on(user, folder).and_then(|()| trust::heeds_hooks_in(user, folder))
    },
    read: |input| events::DIALECT.read(input),
    reply: replies::write,
    refuses_by_status: switches::bash_reads_a_file,
    unasked_lane: |_, _| None,
    unannounced: transcript::unannounced,
    logged: |line, _| transcript::logged(line),
    compaction: compaction::read,
    compacts_at: compaction::point,
    last_words: |_| None,
    transcripts: past::transcripts,
    head: past::head,
    capabilities: Capabilities {
        status: Partly("After a yes at its own prompt, it shows as waiting for you until that tool ends."),
        interruption: Partly(
            "Esc can fire no hook. It is then found in the transcript, when Watchbill next looks.",
        ),
        liveness: Supported,
        packet: Supported,
        command_gate: Supported,
        asks_in_terminal: Unsupported("The command is refused, and its request waits in the Inbox."),
        answers_prompts: Unsupported("Its hooks can only observe a prompt. Answer it in the terminal."),
        completion_gate: Supported,
        leases: Supported,
        mcp: Supported,
        command_line: Supported,
        lanes: Unsupported(
            "No event names a subagent. Its tool calls are gated as the session's own, and there is no spawn gate.",
        ),
        spend: Partly("Its subagents and its side requests are not counted."),
        context: Supported,
        compactions: Partly(
            "One is found afterwards in the transcript. The packet follows the next prompt or tool call.",
        ),
        usage_limits: Unsupported("Its hooks and transcript do not report them."),
        limit_stops: Unsupported(
            "It asks in its terminal whether to keep trying, with no hook, so the session still shows as working.",
        ),
        launch: Partly("Only in a folder that it trusts. It has no setting for a task's effort."),
    },
    trust_step: None,
    installed: settings::installed,
    hook_settings: settings::file,
    hook_switches: None,
    hook_limit: settings::hook_limit,
    install: settings::install,
    uninstall: settings::uninstall,
};
