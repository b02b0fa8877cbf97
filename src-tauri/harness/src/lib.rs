//! Adapters. One module for each agent CLI turns its JSON into Watchbill's events, and replies back.

mod asking;
pub mod claude;
pub mod codex;
pub mod conversation;
pub mod copilot;
mod extension;
mod fields;
pub mod gemini;
mod goal_size;
mod hook_table;
mod input;
pub mod install;
mod json_settings;
mod json_text;
pub mod opencode;
pub mod past;
pub mod pi;
mod replies;
mod server_entry;
pub mod stored;
mod tail;
mod unknown;
pub mod waking;

use std::path::{Path, PathBuf};
use std::{sync::LazyLock, time::Duration};

use watchbill_core::model::hook::{HookEvent, Moment, Reply, Unreadable};
use watchbill_core::model::session::{Session, StatusEvent};
use watchbill_core::model::spend::{Logged, TranscriptState};
use watchbill_core::model::{capability::Capabilities, compaction::Compaction, harness::Harness};
use watchbill_core::model::{lane::Spawn, launch::Opening};
use watchbill_core::{Code, Error, Result};
use watchbill_gate::agents::{AgentCli, Agents};

use crate::install::{Change, Installation, Program, Receipt, UserFolders};

/// The first is the one that is suggested on a machine that has none.
const ADAPTERS: &[&Adapter] = &[
    &claude::ADAPTER,
    &codex::ADAPTER,
    &gemini::ADAPTER,
    &copilot::ADAPTER,
    &pi::ADAPTER,
    &opencode::ADAPTER,
];

/// All that Watchbill knows about one harness.
pub struct Adapter {
    pub id: Harness,
    /// Its name as people know it.
    pub name: &'static str,
    pub program: &'static str,
    /// The version that the adapter was written for. Nothing is known of an earlier one.
    pub oldest_version: &'static str,
    /// What the owner types in its terminal to end one session and begin the next.
    pub clears_with: &'static str,
    /// Names the session in the environment of the commands that it runs.
    pub session_variable: Option<&'static str>,
    /// Its name as an MCP client, if it gives its model a tool's JSON in place of the text, or on top of it.
    pub json_first_client: Option<&'static str>,
    /// Moves its settings out of the home folder.
    pub home_variable: Option<&'static str>,
    /// The files in a checkout that it reads as instructions, besides `AGENTS.md`.
    pub instructions: &'static [&'static str],
    /// Its own tools that change no file, with spaces between them. Any other gets a restore point.
    pub readers: &'static str,
    /// How a session could turn its hooks off, which the command gate refuses.
    pub switches: AgentCli,
    /// Whether a process with these arguments is a server that holds many sessions, and outlives them.
    pub is_shared_server: fn(&[String]) -> bool,
    pub quirks: &'static [Quirk],
    /// The arguments that start it, or resume a session, under exactly the given id.
    pub launch: fn(Opening) -> Vec<String>,
    /// Refuses a folder in which it would run, and load no hooks. The code is `Settings` where a setting turns them off.
    pub heeds_hooks_in: fn(&UserFolders, &Path) -> Result<()>,
    /// For a harness that trusts folders by their paths, what has it trust a worktree of the main checkout that it
    /// trusts. It takes that checkout, and the worktree.
    pub lend_trust: fn(&UserFolders, &Path, &Path) -> Result<Option<LentTrust>>,
    /// Reads one hook's input. An event that Watchbill has no use for is `None`.
    pub read: fn(&str) -> std::result::Result<Option<HookEvent>, Unreadable>,
    /// What the hook prints, given the event if it was read, and any fault of Watchbill's own.
    pub reply: fn(Option<&HookEvent>, &Reply, Option<&Error>) -> Option<String>,
    /// Whether a refusal has to be given by exit status too, since a shell's start-up file can spoil what is printed.
    pub refuses_by_status: fn() -> bool,
    /// For a lane that no tool call asked for: what it is, and its transcript. It takes the session's, and the lane's id.
    pub unasked_lane: fn(&Path, &str) -> Option<(Spawn, PathBuf)>,
    /// What has happened in a session's turn since its last hook, that no hook announces.
    pub unannounced: fn(&UserFolders, &Session) -> Option<StatusEvent>,
    pub waking: waking::Waking,
    /// What one line of a transcript says about usage, after the lines that left this trail.
    pub logged: fn(&str, &mut TranscriptState) -> Option<Logged>,
    /// What its settings say of compacting, for a session in this checkout. Only a hook can tell.
    pub compaction: fn(&UserFolders, &Path, ArgumentsOf) -> Compaction,
    /// The size at which it compacts, for a model of this name and window.
    pub compacts_at: fn(&Compaction, &str, i64) -> i64,
    /// The last thing that the model said in a lane's transcript.
    pub last_words: fn(&Path) -> Option<String>,
    /// How to read what was said in a transcript.
    pub conversation: conversation::Format,
    /// Every transcript that it has left on disk.
    pub transcripts: fn(&UserFolders) -> Vec<PathBuf>,
    /// Whose one of them is, if that can be read.
    pub head: fn(&Path) -> Option<past::Head>,
    /// What Watchbill can do with it, and what it can't.
    pub capabilities: Capabilities,
    /// What the owner must do in the harness itself before it runs the hooks, if anything.
    pub trust_step: Option<&'static str>,
    /// What is in its settings now.
    pub installed: fn(&UserFolders) -> Result<Installation>,
    /// The file that holds its hooks, or the folder of its extensions.
    pub hook_settings: fn(&UserFolders) -> PathBuf,
    /// The user's other files and folders that can turn its hooks off, wherever its settings have been moved.
    pub hook_switches: fn(&UserFolders) -> Vec<PathBuf>,
    /// How long it lets the hook for such a moment run.
    pub hook_limit: fn(&UserFolders, &Moment) -> Duration,
    pub install: fn(&UserFolders, &Program, &mut Receipt) -> Result<Vec<Change>>,
    pub uninstall: fn(&UserFolders, &Receipt) -> Result<Vec<Change>>,
}

/// It holds for one launch.
pub enum LentTrust {
    /// A file, and the variable that names it to the harness.
    File {
        variable: &'static str,
        text: String,
    },
    Flag(&'static str),
}

/// Looks up the arguments of a process, by its id.
pub type ArgumentsOf = fn(u32) -> Vec<String>;

/// A way in which a harness departs from the usual run of hooks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Quirk {
    /// What its start hook returns is lost after `/clear` and on resuming, and can trail a first prompt.
    LosesOpening,
    /// The reason for a blocked stop comes back through the prompt hook, as if it had been typed.
    EchoesBlock,
    /// Cancelling a turn leaves its hook running.
    HooksOutliveTurn,
    /// Only its transcript tells the model, and so the size of the context window.
    HooksNameNoModel,
    /// Its MCP calls name their thread.
    NamesThreadInCalls,
    /// A new session can't be told its id.
    PicksOwnId,
    /// A command can run in another folder than the one that its hook names.
    HidesFolder,
    /// A `cd` lasts for one call, so its hooks go on naming the folder that it was started in.
    StaysPut,
    /// What the model types into a running command fires no hook.
    HidesInput,
    /// It runs a hook in the user's own shell, whose start-up files can print ahead of it.
    HooksInLoginShell,
    /// Its question tool shows a dialog that no hook can answer, so the owner has to be asked ahead of the call.
    AsksPastHooks,
    /// Its stop hook never says what is still running.
    HidesBackground,
    /// No hook can end a turn.
    CannotHalt,
    /// `/clear` fires no hook for the session that it ends.
    ClearsSilently,
    /// It runs its default in place of any model that `PROGRAM models` does not list.
    ReplacesUnknownModel,
    /// It has no subagents, so none can run unseen.
    HasNoLanes,
    /// The hooks of a lane that another lane started name that one as their session.
    LanesNameOnlyParent,
    /// A lane has no transcript of its own, and its replies are logged in its session's.
    LanesShareTranscript,
    /// Taking a turn back cuts it out of the transcript, which leaves the rest as it was.
    RewindsTranscript,
}

/// For `heeds_hooks_in`.
fn switched_off(harness: Harness, switch: &str, place: impl std::fmt::Display) -> Error {
    Code::Settings.because(
        format!("{} runs without Watchbill's hooks, because of {switch} in {place}.", adapter(harness).name),
        "Nothing is seen or stopped there until you take that setting out.",
    )
}

pub fn has_quirk(harness: Harness, quirk: Quirk) -> bool {
    adapter(harness).quirks.contains(&quirk)
}

/// Whether the model behind this MCP client would never see a reply's text, if JSON came with it.
pub fn hides_text_behind_json(client: &str) -> bool {
    ADAPTERS.iter().any(|adapter| adapter.json_first_client == Some(client))
}

/// Those that this version has an adapter for.
pub fn all() -> impl Iterator<Item = Harness> {
    ADAPTERS.iter().map(|adapter| adapter.id)
}

/// A later version may have stored a session of another harness. Its adapter can do nothing.
pub fn adapter(harness: Harness) -> &'static Adapter {
    const UNKNOWN: &Adapter = &unknown::ADAPTER;
    known(harness).unwrap_or(UNKNOWN)
}

pub fn known(harness: Harness) -> Result<&'static Adapter> {
    ADAPTERS.iter().copied().find(|adapter| adapter.id == harness).map_or_else(unknown::refusal, Ok)
}

pub fn name(harness: Harness) -> String {
    known(harness).map_or_else(|_| format!("{harness} (unknown to this version)"), |it| it.name.to_owned())
}

/// The harness that a person or a model has typed.
pub fn named(word: &str) -> Result<Harness> {
    all().find(|it| it.as_str().eq_ignore_ascii_case(word.trim())).ok_or_else(|| {
        let ids: Vec<String> = all().map(|it| it.to_string()).collect();
        Code::Invalid.because(
            format!("\"{word}\" is not one of the choices."),
            format!("Use one of: {}.", ids.join(", ")),
        )
    })
}

/// Every harness's switches, for the command gate.
pub fn agents() -> Agents {
    static ALL: LazyLock<Vec<&AgentCli>> = LazyLock::new(|| ADAPTERS.iter().map(|it| &it.switches).collect());
    Agents(&ALL)
}
