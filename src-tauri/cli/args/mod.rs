//! The command line's grammar.

mod peer;
mod points;
mod queue;
mod storage;
mod task;
pub use self::points::{PointsCommand, Rewind};
pub use self::{
    peer::{Consult, ConsultLane, MessageAction, MessageCall, Peers, Publish},
    queue::QueueCommand,
    storage::StorageCommand,
    task::TaskCommand,
};

use std::str::FromStr;

use clap::{Parser, Subcommand};
use watchbill_core::base::time::Timestamp;
use watchbill_core::model::{handoff::SectionName, harness::Harness, ledger::EntryKind, search::HitKind};

/// A control room for several coding agents at once. The window is `watchbill-desktop`.
#[derive(Parser)]
#[command(name = "watchbill", version)]
pub struct Args {
    /// Print one JSON value in place of text
    #[arg(long, global = true)]
    pub json: bool,
    /// Refuse to change anything unless this is the epoch of the checkout's lease
    #[arg(long, global = true)]
    pub epoch: Option<u32>,
    /// As the owner, run the command on this host: one of the window's, or any that ssh knows
    #[arg(long, global = true, value_name = "NAME", allow_hyphen_values = true)]
    pub host: Option<String>,
    /// With --host, the folder there to run it in
    #[arg(global = true, id = "host_folder", value_name = "FOLDER", long = "folder")]
    pub folder: Option<String>,
    /// With --host, install this version there if it is missing, without asking
    #[arg(long, global = true)]
    pub install: bool,
    /// Take the login shell's environment first
    #[arg(long, hide = true)]
    pub login: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Connect this project, and install the hooks in your agent CLI's settings
    Init(Init),
    /// As the owner, stop watching a project and keep its data; `init` brings it back
    Disconnect {
        /// Its folder, even if that is gone, or its id
        #[arg(default_value = ".")]
        folder: std::path::PathBuf,
    },
    /// Take out of your agent CLI's settings what `init` put there; keep all records
    Uninstall,
    /// Answer one event from an agent CLI, given on stdin
    Hook {
        #[arg(value_parser = watchbill_harness::named)]
        harness: Harness,
    },
    /// Import the project's past sessions and their spend from your agent CLIs' transcripts
    Import {
        /// A worktree or folder of this project's that is gone, whose sessions were left out
        #[arg(long, value_name = "FOLDER")]
        from: Vec<std::path::PathBuf>,
    },
    /// List the project's sessions, closed ones too
    Sessions,
    /// As the owner, sum up what finished, failed, was denied, stalled and was spent, across projects
    Away {
        /// A length such as 2h, or a time such as "2026-03-01 18:00" [default: what the window has not shown you]
        #[arg(long, value_parser = past_moment)]
        since: Option<Timestamp>,
    },
    /// Check the sessions against what is running, and name a MAIN if there is none
    Setup,
    /// As the owner, print what was said in a session, oldest first
    Conversation {
        /// Its whole id
        session: String,
        /// Print one of its subagents' instead, as the call that started it names it
        #[arg(long)]
        lane: Option<String>,
    },
    /// Give a session a title
    Rename {
        /// Its whole id
        session: String,
        title: String,
    },
    /// Send a session your words, and wake it if it is idle
    Reply {
        /// Its whole id
        session: String,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Start a turn in an idle session that has something waiting for it
    #[command(hide = true)]
    Wake { session: String },
    /// Give a session a role; MAIN is taken from the session that has it
    Role {
        /// Its whole id
        session: String,
        role: String,
    },
    /// Add an entry to the ledger
    Log {
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// note, ship, gate, correction, cushion or closeout
        #[arg(long, default_value = "note", value_parser = EntryKind::from_str)]
        kind: EntryKind,
        /// A file, commit or command that backs it up
        #[arg(long)]
        evidence: Option<String>,
        /// What this session is working toward, for its checkpoint
        #[arg(long)]
        goal: Option<String>,
    },
    /// Put a record on the card, rule on one, or list them
    #[command(subcommand)]
    Record(RecordCommand),
    /// Draft, add to, read and acknowledge handoffs; only the window approves a rotation
    #[command(subcommand)]
    Handoff(HandoffCommand),
    /// Add, delegate, report on and audit tasks
    #[command(subcommand)]
    Task(TaskCommand),
    /// List the tasks that wait for a worker, in the order that they would start; or run them
    Queue {
        #[command(subcommand)]
        command: Option<QueueCommand>,
    },
    /// As a session, tell your peers what you are working on
    Publish(Publish),
    /// List recent sessions across projects, with what they published
    Peers(Peers),
    /// Read what a peer published, or ask a model about it
    Consult(Consult),
    /// Send a message to a session, or a question to the owner
    Message(MessageCall),
    /// List the newest messages and their states
    Messages,
    /// As the owner, search sessions, the ledger, records, briefs and handoffs, across projects
    Search {
        /// Words that must all be there; the last may be the start of one
        #[arg(required = true)]
        text: Vec<String>,
        /// session, record, handoff, brief or entry
        #[arg(long, value_parser = HitKind::from_str)]
        kind: Option<HitKind>,
        /// Only in this project
        #[arg(long)]
        here: bool,
    },
    /// Show who works on what, what was read back, what is uncertain, and the next action
    Status,
    /// Settle dead workers' leases, start lost audits again, and name the next action
    Recover,
    /// Be the process that gets a queued task to a worker
    #[command(hide = true)]
    RunStart {
        project: String,
        task: String,
        #[arg(value_parser = watchbill_harness::named)]
        harness: Harness,
    },
    /// As the owner, offer the window's operations as JSON lines on stdio
    Serve,
    /// Have the hooks that are installed name this program
    #[command(hide = true)]
    ReinstallHooks,
    /// Print what both ends of a link must have alike
    #[command(hide = true)]
    BuildId,
    /// Be the process that runs the queues while no window watches this host
    #[command(hide = true)]
    KeepQueues,
    /// Be the process of an audit
    #[command(hide = true)]
    RunAudit { project: String, task: String, runs_since: i64 },
    /// Be the process of an integration
    #[command(hide = true)]
    RunIntegration { project: String, task: String },
    /// List who may write in each checkout
    Leases,
    /// List the project's checkouts
    Worktrees,
    /// Set up a worktree that a session came to by itself
    #[command(hide = true)]
    AdoptWorktree { project: String, checkout: std::path::PathBuf },
    /// Be the process that tries a project's set-up and tests
    #[command(hide = true)]
    RunTryout { project: String },
    /// Become the harness that a launch ordered
    #[command(hide = true)]
    Launched { launch: String, estate: std::path::PathBuf },
    /// List the project's newest lanes
    Lanes,
    /// Show tokens by day, model, session and lane
    Spend {
        /// How many days back, today among them
        #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=36_500))]
        days: u32,
    },
    #[command(flatten)]
    Points(PointsCommand),
    #[command(flatten)]
    Storage(StorageCommand),
    /// Make the day's backup, and prune old activity
    #[command(hide = true)]
    Upkeep,
    /// Check that the installation is sound
    Doctor,
    /// Check that the packet's claims are true
    Eval,
    /// Show, in a scratch project, that work survives a kill
    Drill,
    /// Serve Watchbill's tools to an agent CLI, on stdio
    Mcp,
    /// Run the checks that a session's last stop left for the background
    #[command(hide = true)]
    BackgroundChecks { session: String },
    /// Write a project's readable copy of its spend
    #[command(hide = true)]
    CopySpend { project: String },
    /// As the owner, print the project's goal, or set it
    Goal {
        /// Replace the goal with this text, or with standard input for -
        #[arg(long = "set", value_name = "TEXT", allow_hyphen_values = true)]
        text: Option<String>,
        /// Print .watchbill/GOAL.md, and make it your words
        #[arg(long, conflicts_with = "text")]
        confirm: bool,
    },
    /// Print the ledger, oldest first
    Ledger,
    /// Print what a new session is told about the project
    Packet {
        /// More of it, with no line cut
        #[arg(long)]
        full: bool,
    },
    /// Say what the command gate makes of a shell command, without running it
    Check { command: String },
    /// List the project's requests and what was decided; only the window decides one
    Approvals,
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page, for `man -l -`
    Man,
    /// The process of a scripted agent
    #[command(hide = true)]
    Play,
}

#[derive(clap::Args)]
pub struct Init {
    /// The agent CLI to connect; repeat it for several [default: each that is found, or else claude]
    #[arg(long, value_parser = watchbill_harness::named)]
    pub harness: Vec<Harness>,
    /// Put .watchbill/policy.toml into effect, as it is now
    #[arg(long)]
    pub trust_policy: bool,
    /// Do not ask before changing settings, or confirming the goal
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Subcommand)]
pub enum RecordCommand {
    /// What a test shows
    Test(RecordText),
    /// A question that nobody has answered yet
    Open(RecordText),
    /// Something found to be so
    Finding(RecordText),
    /// A choice, and why it was made
    Decision(RecordText),
    /// What a later session should know
    Learning(RecordText),
    /// Let a lane's proposal stand
    Accept(RecordRuling),
    /// Mark a record as wrong
    Refute(RecordRuling),
    /// Mark a record as answered or done with
    Close(RecordRuling),
    /// List every record, newest first
    List,
}

#[derive(clap::Args)]
pub struct RecordText {
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    /// A file, commit or command that backs it up
    #[arg(long)]
    pub evidence: Option<String>,
    /// The record that this one replaces, such as L-6
    #[arg(long)]
    pub supersedes: Option<String>,
}

#[derive(clap::Args)]
pub struct RecordRuling {
    /// Such as L-6
    pub id: String,
    #[arg(long)]
    pub why: Option<String>,
}

#[derive(Subcommand)]
pub enum HandoffCommand {
    /// Draft a session's handoff, or bring its draft up to date
    Draft {
        /// The session's whole id [default: the session that runs this]
        #[arg(long)]
        from: Option<String>,
    },
    /// Add to your own draft
    Add {
        /// goal, acceptance, allowed, working_state, progress, decisions, failed_attempts, live_work, unfinished
        /// or first_action
        #[arg(value_parser = SectionName::from_str)]
        section: SectionName,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Print a handoff as Markdown
    Show { id: String },
    /// Fix a draft under its digest; this starts nothing
    Seal { id: String },
    /// Turn a sealed or cancelled handoff into a draft again, with its words and ticks
    Reopen { id: String },
    /// As the successor, get all of your handoff
    Fetch { id: String },
    /// As the successor, take the work over
    Ack {
        id: String,
        #[arg(long)]
        digest: String,
    },
    /// Cancel a handoff and its rotation
    Cancel { id: String },
    /// List the project's handoffs, newest first
    List,
}

fn past_moment(given: &str) -> watchbill_core::Result<Timestamp> {
    watchbill_core::model::absence::parse_since(given, watchbill_estate::now(), &watchbill_estate::zone())
}
