//! GitHub Copilot CLI.

mod conversation;
mod events;
mod launch;
mod past;
mod replies;
mod settings;
mod tools;
mod transcript;

use watchbill_core::base::limits::REPLY_BYTES;
use watchbill_core::model::capability::{Capabilities, Support::Supported, partly, unsupported};
use watchbill_core::model::{compaction::Compaction, harness::Harness, hook::Moment};
use watchbill_gate::agents::AgentCli;

use crate::waking::Waking;
use crate::{Adapter, Quirk};

pub(crate) use self::events::is_its_input;

pub const ID: Harness = Harness::new("copilot");
const HOME: &str = "COPILOT_HOME";

pub const ADAPTER: Adapter = Adapter {
    id: ID,
    name: "Copilot CLI",
    program: "copilot",
    oldest_version: "1.0.102",
    clears_with: "/clear",
    session_variable: Some("COPILOT_AGENT_SESSION_ID"),
    json_first_client: Some("copilot-cli"),
    home_variable: Some(HOME),
    instructions: &[".github/copilot-instructions.md"],
    readers: "Read Grep Glob WebFetch WebSearch read_bash list_bash read_agent list_agents skill sql session_store_sql fetch_copilot_cli_documentation task_complete",
    switches: AgentCli {
        programs: "copilot",
        folder: ".copilot",
        files: &["settings.json", "config.json"],
        // Another hook, or an extension, can change a call after Watchbill has judged it.
        paths: &[
            ".copilot/hooks/",
            ".copilot/extensions/",
            ".copilot/installed-plugins/",
            ".github/hooks/",
            ".github/extensions/",
            ".github/copilot/settings.json",
            ".github/copilot/settings.local.json",
        ],
        variables: "COPILOT_HOME COPILOT_CLI_DIST_DIR",
        keys: "disableAllHooks disabledHooks",
        runs_unhooked: launch::runs_unhooked,
        ..AgentCli::NONE
    },
    is_shared_server: |_| false,
    quirks: &[
        Quirk::AsksPastHooks,
        Quirk::CannotHalt,
        Quirk::EchoesBlock,
        Quirk::HidesBackground,
        Quirk::HooksNameNoModel,
        Quirk::HooksOutliveTurn,
        Quirk::LanesNameOnlyParent,
        Quirk::LanesShareTranscript,
        Quirk::RewindsTranscript,
        Quirk::StaysPut,
    ],
    launch: launch::arguments,
    heeds_hooks_in: settings::heeds_hooks_in,
    // It trusts a worktree as it does the main checkout.
    lend_trust: |_, _, _| Ok(None),
    read: |input| events::DIALECT.read(input),
    reply: replies::write,
    // Its hooks are installed so that no start-up file is read.
    refuses_by_status: || false,
    unasked_lane: |_, _| None,
    unannounced: transcript::unannounced,
    waking: Waking {
        shows_empty_prompt,
        // It cuts what follows a tool's output at 10 KiB.
        alters: |moment, text| matches!(moment, Moment::AfterTool(_)) && text.len() > REPLY_BYTES,
        plan_yes: Some("Accept plan and continue in Interactive"),
        // Esc has to be pressed twice, and can then put the prompt back in the box.
        stop_keys: &["C-c"],
        ..Waking::NONE
    },
    logged: |line, _| transcript::logged(line),
    compaction: |_, _, _| Compaction::default(),
    compacts_at: |_, _, window| window / 5 * 4,
    last_words: |_| None,
    conversation: conversation::FORMAT,
    transcripts: past::transcripts,
    head: past::head,
    capabilities: Capabilities {
        status: partly("A session appears at its first prompt."),
        interruption: partly("It fires no hook. It is found in the transcript, when Watchbill next looks."),
        liveness: Supported,
        packet: Supported,
        command_gate: Supported,
        asks_in_terminal: unsupported(
            "No event says whether anyone is at the terminal. The command is refused, and its request waits in the Inbox.",
        ),
        answers_prompts: unsupported(
            "The hook that could answer fires for allowed calls too. Answer it in the terminal.",
        ),
        answers_questions: partly(
            "Fully if Watchbill launched it. In your own terminal, the Inbox has each for 30 seconds, and a plan can only be sent back from there.",
        ),
        waking: partly("Only a session that Watchbill launched, while nothing is typed at its prompt."),
        completion_gate: Supported,
        leases: Supported,
        mcp: Supported,
        command_line: Supported,
        lanes: partly("A lane's brief, result and tokens are shown, and its conversation is not."),
        spend: partly("A compaction's summary is not counted, as it is not in Copilot's own total."),
        context: Supported,
        compactions: partly(
            "One is found afterwards in the transcript. The packet follows the next prompt or tool call.",
        ),
        usage_limits: unsupported("No hook reports them, and no published part of its transcript."),
        limit_stops: partly(
            "The stop is found in the transcript once it has given up retrying, with no reset time.",
        ),
        launch: partly(
            "A session that is resumed, or started with no prompt, counts as started at its first prompt.",
        ),
    },
    trust_step: None,
    installed: settings::installed,
    hook_settings: settings::hook_folder,
    hook_switches: |user| {
        ["settings.json", "config.json", "extensions", "installed-plugins"]
            .map(|it| settings::folder(user).join(it))
            .into()
    },
    hook_limit: settings::hook_limit,
    install: settings::install,
    uninstall: settings::uninstall,
};

/// Its prompt lies between two rules, or in a shaded box where it knows the terminal's colours.
fn shows_empty_prompt(screen: &str) -> bool {
    let lines: Vec<&str> = screen.lines().map(str::trim).collect();
    let frames = [("─", "❯", "─"), ("╻▄", "┃", "╹▀")];
    lines.windows(3).any(|it| {
        frames
            .iter()
            .any(|(top, inside, foot)| it[0].starts_with(top) && it[1] == *inside && it[2].starts_with(foot))
    })
}
