//! Claude Code.

mod compaction;
mod conversation;
mod events;
mod launch;
mod past;
mod presence;
mod replies;
mod settings;
mod tools;
mod transcript;
mod waking;
mod workflow;

use watchbill_core::model::capability::{Capabilities, partly, unsupported};
use watchbill_core::model::{capability::Support::Supported, harness::Harness};
use watchbill_gate::agents::AgentCli;

use crate::{Adapter, copilot};

pub const ID: Harness = Harness::new("claude");
const HOME: &str = "CLAUDE_CONFIG_DIR";

pub const ADAPTER: Adapter = Adapter {
    id: ID,
    name: "Claude Code",
    program: "claude",
    oldest_version: "2.1.358",
    clears_with: "/clear",
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    json_first_client: Some("claude-code"),
    home_variable: Some(HOME),
    instructions: &["CLAUDE.md", ".claude/CLAUDE.md"],
    readers: "Read Grep Glob LS LSP WebFetch WebSearch ToolSearch TaskGet TaskList TaskOutput BashOutput NotebookRead ListMcpResourcesTool ReadMcpResourceTool EnterPlanMode",
    switches: AgentCli {
        programs: "claude claude-code",
        folder: ".claude",
        files: &["settings.json", "settings.local.json"],
        variables: "CLAUDE_CONFIG_DIR CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE",
        keys: "disableAllHooks allowManagedHooksOnly",
        settings_option: "--settings",
        runs_unhooked: launch::runs_unhooked,
        ..AgentCli::NONE
    },
    is_shared_server: |_| false,
    quirks: &[],
    launch: launch::arguments,
    heeds_hooks_in: settings::heeds_hooks_in,
    // It looks up a worktree's trust under the main checkout.
    lend_trust: |_, _, _| Ok(None),
    // Copilot CLI's own hook has the same event.
    read: |input| if copilot::is_its_input(input) { Ok(None) } else { events::DIALECT.read(input) },
    reply: replies::write,
    refuses_by_status: || false,
    unasked_lane: workflow::lane,
    unannounced: presence::unannounced,
    waking: waking::WAKING,
    logged: |line, _| transcript::logged(line),
    compaction: compaction::read,
    compacts_at: compaction::point,
    last_words: transcript::last_words,
    conversation: conversation::FORMAT,
    transcripts: past::transcripts,
    head: past::head,
    capabilities: Capabilities {
        status: Supported,
        interruption: partly(
            "Esc fires no hook. It is found in the transcript or Claude Code's status file, when Watchbill next looks.",
        ),
        liveness: Supported,
        packet: Supported,
        command_gate: Supported,
        asks_in_terminal: partly(
            "Not when it is headless, or its prompts are switched off. The request then waits in the Inbox, and the command is refused.",
        ),
        answers_prompts: Supported,
        answers_questions: Supported,
        waking: partly(
            "In your own terminal, not where crossSessionInbound holds or refuses messages, as it does by default while permissions are bypassed.",
        ),
        completion_gate: Supported,
        leases: Supported,
        mcp: Supported,
        command_line: Supported,
        lanes: partly(
            "A workflow starts its lanes unasked. One past the limit waits at its first tool call, and one on a model that the policy forbids is refused every tool.",
        ),
        spend: Supported,
        context: Supported,
        compactions: Supported,
        usage_limits: unsupported("Its hooks and transcript name a limit only once it is reached."),
        limit_stops: partly("The reset time is known with a subscription, and not with an API key."),
        launch: Supported,
    },
    trust_step: None,
    installed: settings::installed,
    hook_settings: settings::hook_file,
    hook_switches: |_| Vec::new(),
    hook_limit: settings::hook_limit,
    install: settings::install,
    uninstall: settings::uninstall,
};
