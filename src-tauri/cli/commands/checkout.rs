//! `leases` and `worktrees`.

use watchbill_core::{Result, id::SessionId, lease::Lease};
use watchbill_estate::worktree::Worktree;

use super::Here;
use crate::output::Output;

pub fn leases(here: &Here) -> Result<Output> {
    let row = |lease: &Lease| {
        let title = |id: &SessionId| here.estate.title_for(&here.caller.actor, id).unwrap_or(id.to_string());
        let holders: Vec<String> = lease.holds.iter().map(|hold| title(&hold.session)).collect();
        [
            here.estate.site().short(&lease.checkout),
            lease.state.to_string(),
            lease.epoch.to_string(),
            holders.join(", "),
        ]
    };
    let leases = here.estate.leases(Some(&here.caller.project.id))?;
    Output::table(&leases, ["CHECKOUT", "STATE", "EPOCH", "HELD BY"], row, "No session has written here yet.")
}

pub fn worktrees(here: &Here) -> Result<Output> {
    let row = |it: &Worktree| {
        let branch = it.head.branch.clone().unwrap_or_else(|| "-".to_owned());
        let uncommitted = it.uncommitted.known().map_or("unknown".to_owned(), u32::to_string);
        [branch, uncommitted, it.sessions.len().to_string(), here.estate.site().short(&it.path)]
    };
    let worktrees = here.estate.worktrees(&here.caller.project)?;
    Output::table(
        &worktrees,
        ["BRANCH", "UNCOMMITTED", "SESSIONS", "PATH"],
        row,
        "This project is a plain folder.",
    )
}
