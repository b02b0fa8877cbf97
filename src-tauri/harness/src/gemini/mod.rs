//! Gemini CLI.

mod compaction;
mod conversation;
mod events;
mod launch;
mod past;
mod replies;
mod settings;
mod switches;
mod tools;
mod transcript;
mod trust;

use watchbill_core::model::capability::{Capabilities, partly, unsupported};
use watchbill_core::model::{capability::Support::Supported, harness::Harness, hook::Moment};
use watchbill_gate::agents::AgentCli;

use crate::waking::{self, Waking};
use crate::{Adapter, Quirk};

pub const ID: Harness = Harness::new("gemini");
const HOME: &str = "GEMINI_CLI_HOME";

pub const ADAPTER: Adapter = Adapter {
    id: ID,
    name: "Gemini CLI",
    program: "gemini",
    oldest_version: "0.72.0",
    clears_with: "/clear",
    session_variable: None,
    json_first_client: None,
    home_variable: Some(HOME),
    instructions: &["GEMINI.md"],
    readers: "read_file read_many_files list_directory glob grep_search search_file_content web_fetch google_web_search",
    switches: AgentCli {
        programs: "gemini gemini-cli",
        folder: ".gemini",
        files: &["settings.json", ".env"],
        variables: "GEMINI_SANDBOX GEMINI_CLI_HOME GEMINI_CLI_SYSTEM_SETTINGS_PATH GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
        reads_dotenv: true,
        runs_unhooked: launch::runs_unhooked,
        ..AgentCli::NONE
    },
    is_shared_server: |_| false,
    quirks: &[
        Quirk::AsksPastHooks,
        Quirk::LosesOpening,
        Quirk::StaysPut,
        Quirk::EchoesBlock,
        Quirk::HidesBackground,
        Quirk::HooksOutliveTurn,
        Quirk::HooksNameNoModel,
    ],
    launch: launch::arguments,
    heeds_hooks_in: |user, folder| {
        switches::leave_hooks_on(user, folder).and_then(|()| trust::heeds_hooks_in(user, folder))
    },
    lend_trust: trust::lend,
    read: |input| events::DIALECT.read(input),
    reply: replies::write,
    refuses_by_status: switches::bash_reads_a_file,
    unasked_lane: |_, _| None,
    unannounced: transcript::unannounced,
    waking: Waking {
        shows_empty_prompt: |screen| waking::shows_placeholder(screen, "Type your message or @path/to/file"),
        // In added context, it writes them as `&lt;` and `&gt;`.
        alters: |moment, text| !matches!(moment, Moment::Stop { .. }) && text.contains(['<', '>']),
        plan_yes: Some("Yes, manually accept edits"),
        ..Waking::NONE
    },
    logged: |line, _| transcript::logged(line),
    compaction: |user, checkout, _| compaction::read(user, checkout),
    compacts_at: compaction::point,
    last_words: |_| None,
    conversation: conversation::FORMAT,
    transcripts: past::transcripts,
    head: past::head,
    capabilities: Capabilities {
        status: partly("After a yes at its own prompt, it shows as waiting for you until that tool ends."),
        interruption: partly(
            "Esc can fire no hook. It is then found in the transcript, when Watchbill next looks.",
        ),
        liveness: Supported,
        packet: Supported,
        command_gate: Supported,
        asks_in_terminal: unsupported("The command is refused, and its request waits in the Inbox."),
        answers_prompts: unsupported("Its hooks can only observe a prompt. Answer it in the terminal."),
        answers_questions: partly(
            "Fully if Watchbill launched it. In your own terminal, the Inbox has each for 30 seconds, and a plan can only be sent back from there.",
        ),
        waking: partly("Only a session that Watchbill launched, while nothing is typed at its prompt."),
        completion_gate: Supported,
        leases: Supported,
        mcp: Supported,
        command_line: Supported,
        lanes: unsupported(
            "No event names a subagent. Its tool calls are gated as the session's own, and there is no spawn gate.",
        ),
        spend: partly("Its subagents and its side requests are not counted."),
        context: Supported,
        compactions: partly(
            "One is found afterwards in the transcript. The packet follows the next prompt or tool call.",
        ),
        usage_limits: unsupported("Its hooks and transcript do not report them."),
        limit_stops: unsupported(
            "It asks in its terminal whether to keep trying, with no hook, so the session still shows as working.",
        ),
        launch: partly("Only in a folder that it trusts. It has no setting for a task's effort."),
    },
    trust_step: None,
    installed: settings::installed,
    hook_settings: settings::file,
    hook_switches: |_| Vec::new(),
    hook_limit: settings::hook_limit,
    install: settings::install,
    uninstall: settings::uninstall,
};
