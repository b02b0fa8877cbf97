//! The grammar of `watchbill task`.

use std::{path::PathBuf, str::FromStr};

use clap::Subcommand;
use watchbill_core::model::task::ReportResult;

#[derive(Subcommand)]
pub enum TaskCommand {
    /// Add a task from a TOML file, or several from a Markdown list; a session's wait for the owner's approval
    Add { file: PathBuf },
    /// Replace the fields of an open task that a TOML file names; its worker is told
    Edit { id: String, file: PathBuf },
    /// Make a task of the work on a session's own branch, and start its audit
    Adopt {
        /// The session's whole id
        session: String,
        /// What its work is meant to make true
        outcome: String,
        /// [default: the project's trusted checks]
        #[arg(long)]
        verifier: Option<String>,
        /// The branch that the work is to go into [default: the main checkout's]
        #[arg(long)]
        target: Option<String>,
    },
    /// List the open tasks, and the newest closed ones
    List,
    /// Show a task, with its last report, audit and blocker
    Show { id: String },
    /// Give a ready task to a session, which gets it at its next hook
    Delegate {
        id: String,
        /// The worker's whole id
        #[arg(long)]
        to: String,
        /// The session that gets the verdict [default: whoever runs this]
        #[arg(long)]
        receiver: Option<String>,
    },
    /// Take back a delegation that has not been delivered
    Recall { id: String },
    /// As the worker, get all of your task
    Fetch { id: String },
    /// As the worker, echo the task's digest
    Claim {
        id: String,
        #[arg(long)]
        digest: String,
    },
    /// As the worker, make this attempt's one report
    Report {
        id: String,
        /// FINISHED, BLOCKED, FAILED, OWNER_DECISION_REQUIRED, INPUT_CHANGED or LEASE_CONFLICT
        #[arg(long, value_parser = ReportResult::from_str)]
        result: ReportResult,
        #[arg(long, allow_hyphen_values = true)]
        summary: String,
    },
    /// Check the report afresh, and wait for the verdict
    Audit { id: String },
    /// Pass the reported commit in review; its worker can't
    Review {
        id: String,
        /// Fail it instead
        #[arg(long)]
        fail: bool,
        #[arg(long, allow_hyphen_values = true)]
        note: Option<String>,
        /// Refuse unless this is the reported commit
        #[arg(long)]
        commit: Option<String>,
    },
    /// Request a correction of an audited task
    Correct {
        id: String,
        /// What to change, beside what the audit found
        #[arg(long, allow_hyphen_values = true)]
        note: Option<String>,
    },
    /// Make a blocked or corrected task ready for a new attempt
    Retry {
        id: String,
        /// What the next worker should know
        #[arg(long, allow_hyphen_values = true)]
        note: Option<String>,
    },
    /// Raise a task's model, effort or budget; `task edit` lowers them
    Raise {
        id: String,
        #[arg(long)]
        model: Option<String>,
        #[arg(long)]
        effort: Option<String>,
        /// Tokens, over all attempts
        #[arg(long)]
        budget: Option<u32>,
    },
    /// Look at a task's pull request now, and show its checks and reviews
    PullRequest { id: String },
    /// Stop a task for good; its worktree is left as it is
    Stop { id: String },
}
