//! Pi.

mod conversation;
mod launch;
mod past;
mod settings;
mod switches;
mod tools;
mod transcript;
mod trust;

use watchbill_core::model::capability::{Capabilities, partly, unsupported};
use watchbill_core::model::{capability::Support::Supported, harness::Harness};
use watchbill_gate::agents::AgentCli;

use crate::extension::{self, Extension};
use crate::{Adapter, Quirk, input::Dialect, install::Installation, waking::Waking};

pub const ID: Harness = Harness::new("pi");
const HOME: &str = "PI_CODING_AGENT_DIR";
const NO_PROMPTS: &str = "Pi has none of its own. One that an extension shows is answered in the terminal.";

const EXTENSION: Extension =
    Extension { harness: "pi", file: settings::extension, source: include_str!("extension.ts") };

const DIALECT: Dialect = Dialect {
    harness: ID,
    before_tool: "PreToolUse",
    shells: &tools::SHELLS,
    moment: |name, fields| extension::moment(name, fields, tools::tool),
    complete: extension::complete,
};

pub const ADAPTER: Adapter = Adapter {
    id: ID,
    name: "Pi",
    program: "pi",
    oldest_version: "1.11.0",
    clears_with: "/new",
    session_variable: Some("PI_SESSION_ID"),
    json_first_client: None,
    home_variable: Some(HOME),
    instructions: &["AGENTS.override.md", ".pi/SYSTEM.md", ".pi/APPEND_SYSTEM.md"],
    // A script of `codemode` reaches files only through other tools, and each of those calls has its own hooks.
    readers: "read grep find ls codemode tool_search list_mcp_resources list_mcp_resource_templates read_mcp_resource",
    switches: AgentCli {
        programs: "pi pi-coding-agent",
        folder: ".pi",
        files: &["settings.json"],
        // Its packages, which hold extensions too, are kept in `npm` and `git`.
        paths: &[
            ".pi/extensions/",
            ".pi/npm/",
            ".pi/git/",
            ".pi/agent/settings.json",
            ".pi/agent/extensions/",
            ".pi/agent/npm/",
            ".pi/agent/git/",
        ],
        variables: "PI_CODING_AGENT_DIR PI_PACKAGE_DIR",
        runs_unhooked: launch::runs_unhooked,
        ..AgentCli::NONE
    },
    is_shared_server: |_| false,
    quirks: &[Quirk::StaysPut, Quirk::HidesBackground, Quirk::HasNoLanes],
    launch: launch::arguments,
    heeds_hooks_in: switches::heeds_hooks_in,
    lend_trust: trust::lend,
    read: |input| DIALECT.read(input),
    reply: extension::reply,
    refuses_by_status: || false,
    unasked_lane: |_, _| None,
    unannounced: |_, _| None,
    waking: Waking { route: extension::route, shows_empty_prompt, ..Waking::NONE },
    logged: transcript::logged,
    compaction: |user, checkout, _| settings::compaction(user, checkout),
    compacts_at: settings::compacts_at,
    last_words: |_| None,
    conversation: conversation::FORMAT,
    transcripts: past::transcripts,
    head: past::head,
    capabilities: Capabilities {
        status: Supported,
        interruption: Supported,
        liveness: Supported,
        packet: Supported,
        command_gate: Supported,
        asks_in_terminal: partly(
            "Not when it is headless. The request then waits in the Inbox, and the command is refused.",
        ),
        answers_prompts: unsupported(NO_PROMPTS),
        answers_questions: unsupported(NO_PROMPTS),
        waking: Supported,
        completion_gate: Supported,
        leases: Supported,
        mcp: Supported,
        command_line: Supported,
        lanes: unsupported(
            "Pi has no subagents. Another Pi that an extension starts is a session of its own, and there is no spawn gate.",
        ),
        spend: Supported,
        context: Supported,
        compactions: Supported,
        usage_limits: unsupported("Its events and transcript do not report them."),
        limit_stops: partly("It is told by the provider's error message, which gives no reset time."),
        launch: Supported,
    },
    trust_step: None,
    installed: |user| {
        EXTENSION.installed(user).map(|it| Installation {
            disabled_by: it.hook_command.as_ref().and_then(|_| switches::own(user)),
            ..it
        })
    },
    hook_settings: settings::extensions,
    hook_switches: |user| ["settings.json", "npm", "git"].map(|it| settings::folder(user).join(it)).into(),
    hook_limit: extension::hook_limit,
    install: |user, program, _| EXTENSION.install(user, program),
    uninstall: |user, _| EXTENSION.uninstall(user),
};

/// The prompt is the only line between two rules, just above the footer.
fn shows_empty_prompt(screen: &str) -> bool {
    let lines: Vec<&str> = screen.trim_end().lines().rev().take(8).map(str::trim).collect();
    lines.windows(3).any(|it| it[0].starts_with('─') && it[1].is_empty() && it[2].starts_with('─'))
}
