//! OpenCode.

mod conversation;
pub(crate) mod database;
mod launch;
mod tools;
mod transcript;

use std::path::{Path, PathBuf};

use watchbill_core::model::capability::{Capabilities, partly, unsupported};
use watchbill_core::model::hook::{Background, HookEvent, Moment};
use watchbill_core::model::{capability::Support::Supported, compaction::Compaction, harness::Harness};
use watchbill_gate::agents::AgentCli;

use self::database::Rows;
use crate::extension::{self, Extension};
use crate::{Adapter, Quirk, input::Dialect, install::UserFolders, waking::Waking};

pub const ID: Harness = Harness::new("opencode");
const HOME: &str = "XDG_CONFIG_HOME";

const PLUGIN: Extension = Extension {
    harness: "opencode",
    file: |user| settings(user, "plugins/watchbill.ts"),
    source: include_str!("plugin.ts"),
};

const DIALECT: Dialect = Dialect {
    harness: ID,
    before_tool: "PreToolUse",
    shells: &[tools::SHELL],
    moment: |name, fields| match (name, fields.get::<Vec<String>>("running_agents")) {
        (Some("Stop"), Some(lanes)) => {
            Ok(Some(Moment::Stop { background: Some(lanes.into_iter().map(Background::One).collect()) }))
        }
        _ => extension::moment(name, fields, tools::tool),
    },
    complete: |event, fields| HookEvent {
        compacts_at: fields.get("compacts_at").filter(|size| *size > 0),
        ..extension::complete(event, fields)
    },
};

pub const ADAPTER: Adapter = Adapter {
    id: ID,
    name: "OpenCode",
    program: "opencode",
    oldest_version: "1.19.5",
    clears_with: "/new",
    // The plugin sets it.
    session_variable: Some("OPENCODE_SESSION_ID"),
    json_first_client: None,
    home_variable: Some(HOME),
    instructions: &[],
    // A script of `execute` reaches files only through other tools, and each of those calls has its own hooks.
    readers: "read glob grep webfetch websearch skill lsp invalid execute list_mcp_resources list_mcp_resource_templates read_mcp_resource",
    switches: AgentCli {
        programs: "opencode opencode-ai",
        folder: ".opencode",
        files: &["tui.json", "tui.jsonc"],
        // It loads a custom tool into its own process, as it does a plugin.
        paths: &[
            ".opencode/opencode.json",
            ".opencode/opencode.jsonc",
            ".opencode/plugin/",
            ".opencode/plugins/",
            ".opencode/tool/",
            ".opencode/tools/",
            "opencode.json",
            "opencode.jsonc",
        ],
        variables: "OPENCODE_PURE OPENCODE_CONFIG OPENCODE_CONFIG_DIR OPENCODE_CONFIG_CONTENT XDG_CONFIG_HOME",
        runs_unhooked: launch::runs_unhooked,
        ..AgentCli::NONE
    },
    // Even `opencode serve` ends its sessions as it ends, and its process is all that tells who calls a tool.
    is_shared_server: |_| false,
    quirks: &[Quirk::PicksOwnId, Quirk::ReplacesUnknownModel, Quirk::StaysPut],
    launch: launch::arguments,
    heeds_hooks_in: |_, _| launch::heeds_hooks(),
    lend_trust: |_, _, _| Ok(None),
    read: |input| DIALECT.read(input),
    reply: extension::reply,
    refuses_by_status: || false,
    unasked_lane: |_, _| None,
    unannounced: |_, _| None,
    waking: Waking { route: extension::route, stop_keys: &["Escape", "Escape"], ..Waking::NONE },
    logged: |line, _| transcript::logged(line),
    compaction: |_, _, _| Compaction::default(),
    compacts_at: |set, _, window| set.tokens.unwrap_or(window),
    last_words: transcript::last_words,
    conversation: conversation::FORMAT,
    transcripts: transcript::all,
    head: |path| Rows::open(path)?.head(),
    capabilities: Capabilities {
        status: partly(
            "A session appears at its first prompt. After /new, the one before is closed only then.",
        ),
        interruption: Supported,
        liveness: Supported,
        packet: Supported,
        command_gate: Supported,
        asks_in_terminal: unsupported(
            "A plugin can't put a question. The command is refused, and its request waits in the Inbox.",
        ),
        answers_prompts: Supported,
        answers_questions: partly(
            "A plan is an ordinary reply, and you leave the Plan agent in the terminal.",
        ),
        waking: Supported,
        completion_gate: partly(
            "No plugin can hold a turn open, so a failing check is sent as a new prompt. `opencode run` can exit before it takes that.",
        ),
        leases: Supported,
        mcp: Supported,
        command_line: Supported,
        lanes: Supported,
        spend: partly("The request for a session's title is not counted, by OpenCode either."),
        context: Supported,
        compactions: Supported,
        usage_limits: unsupported("Its events and database do not report them."),
        limit_stops: partly("Only once it gives up. While it waits to try again, it shows as working."),
        launch: partly(
            "A session that is resumed, or started with no prompt, counts as started at its first prompt. It has no option for a task's effort.",
        ),
    },
    trust_step: None,
    installed: |user| PLUGIN.installed(user),
    hook_settings: |user| settings(user, "plugins"),
    hook_switches: |user| {
        let names = ["plugin", "tool", "tools", "config.json", "tui.json", "tui.jsonc"];
        names.map(|it| settings(user, it)).into()
    },
    hook_limit: extension::hook_limit,
    install: |user, program, _| PLUGIN.install(user, program),
    uninstall: |user, _| PLUGIN.uninstall(user),
};

fn settings(user: &UserFolders, name: &str) -> PathBuf {
    let config = user.moved_by(HOME).map_or_else(|| user.home.join(".config"), Path::to_owned);
    config.join("opencode").join(name)
}
