//! Codex CLI.

mod calls;
mod compaction;
mod config;
mod conversation;
mod events;
mod launch;
mod past;
mod quota;
mod replies;
mod settings;
mod tools;
mod transcript;
mod waking;

use watchbill_core::model::capability::{Capabilities, partly, unsupported};
use watchbill_core::model::{capability::Support::Supported, harness::Harness};
use watchbill_gate::agents::AgentCli;

use crate::{Adapter, Quirk};

pub const ID: Harness = Harness::new("codex");
const HOME: &str = "CODEX_HOME";

pub const ADAPTER: Adapter = Adapter {
    id: ID,
    name: "Codex CLI",
    program: "codex",
    oldest_version: "0.177.3",
    clears_with: "/clear",
    session_variable: Some("CODEX_THREAD_ID"),
    json_first_client: Some("codex-mcp-client"),
    home_variable: Some(HOME),
    instructions: &[],
    readers: "view_image web_search tool_search list_mcp_resources list_mcp_resource_templates read_mcp_resource wait wait_agent list_agents",
    switches: AgentCli {
        programs: "codex",
        folder: ".codex",
        files: &["config.toml", "hooks.json"],
        // It lays `NAME.config.toml` over its settings when it is started with the profile NAME.
        file_ending: Some(".config.toml"),
        variables: HOME,
        runs_unhooked: launch::runs_unhooked,
        ..AgentCli::NONE
    },
    is_shared_server: launch::is_server,
    quirks: &[
        Quirk::NamesThreadInCalls,
        Quirk::PicksOwnId,
        Quirk::HidesFolder,
        Quirk::StaysPut,
        Quirk::HidesInput,
        Quirk::HidesBackground,
        Quirk::HooksInLoginShell,
        Quirk::AsksPastHooks,
        Quirk::CannotHalt,
        Quirk::ClearsSilently,
    ],
    launch: launch::arguments,
    heeds_hooks_in: settings::heeds_hooks_in,
    // It looks up a worktree's trust under the main checkout.
    lend_trust: |_, _, _| Ok(None),
    read: |input| events::DIALECT.read(input),
    reply: replies::write,

    refuses_by_status: || true,
    unasked_lane: |_, _| None,
    unannounced: transcript::unannounced,
    waking: waking::WAKING,
    logged: transcript::logged,
    compaction: |user, checkout, _| compaction::read(user, checkout),
    compacts_at: compaction::point,
    last_words: transcript::last_words,
    conversation: conversation::FORMAT,
    transcripts: past::transcripts,
    head: past::head,
    trust_step: Some(
        "Codex runs no hook until you trust it. Start `codex` in the project, trust Watchbill's hooks when it asks \
         (or with /hooks), and send a prompt. Until then its sessions are neither seen nor stopped.",
    ),
    capabilities: Capabilities {
        status: partly(
            "A session appears at its first prompt, and only once you have trusted the hooks in Codex.",
        ),
        interruption: Supported,
        liveness: partly(
            "Not under Codex's shared daemon, where a session that is quiet for 30 minutes is UNKNOWN. Watchbill launches it without the daemon.",
        ),
        packet: Supported,
        command_gate: partly(
            "A risky command with a relative target is sent back for an absolute path. What it types into a running command is not seen, so opening a shell or a database prompt needs your yes.",
        ),
        asks_in_terminal: unsupported(
            "Codex runs a command when a hook says \"ask\", so it is refused instead.",
        ),
        answers_prompts: partly(
            "Codex shows its prompt only after the hook returns, so the Inbox has it for 30 seconds, and then the terminal.",
        ),
        answers_questions: partly(
            "In your own terminal, the Inbox has a question that stops its turn for only 30 seconds. A plan is an ordinary reply, and you leave Plan mode in the terminal.",
        ),
        waking: partly(
            "Within 10 seconds. In your own terminal, not after you have interrupted its turn there.",
        ),
        completion_gate: Supported,
        leases: Supported,
        mcp: Supported,
        command_line: partly(
            "Its sandbox makes the estate read-only. A command that writes says to use the MCP tools.",
        ),
        lanes: partly(
            "A lane that is cut short counts as running until its session ends. Some models encrypt the brief.",
        ),
        spend: Supported,
        context: Supported,
        compactions: Supported,
        usage_limits: partly("As of a session's last reply, and only where its provider sends them."),
        limit_stops: partly(
            "It fires no hook. The stop is found in the transcript, when Watchbill next looks.",
        ),
        launch: partly(
            "A session that is resumed, or started with no prompt, counts as started at its first prompt.",
        ),
    },
    installed: settings::installed,
    hook_settings: settings::hook_file,
    hook_switches: |user| vec![settings::config_file(user)],
    hook_limit: settings::hook_limit,
    install: settings::install,
    uninstall: settings::uninstall,
};
