//! `leases` and `worktrees`.

use watchbill_core::Result;
use watchbill_core::base::id::SessionId;
use watchbill_core::model::lease::Lease;
use watchbill_estate::work::worktree::Worktree;

use super::Here;
use crate::output::Output;

pub fn leases(here: &Here) -> Result<Output> {
    let row = |lease: &Lease| {
        let title = |id: &SessionId| here.client.session_title(id.clone()).unwrap_or(id.to_string());
        let holders: Vec<String> = lease.holds.iter().map(|hold| title(&hold.session)).collect();
        [
            here.client.layout().short(&lease.checkout),
            lease.state.to_string(),
            lease.epoch.to_string(),
            holders.join(", "),
        ]
    };
    let leases = here.client.leases()?;
    Output::table(&leases, ["CHECKOUT", "STATE", "EPOCH", "HELD BY"], row, "No session has written here yet.")
}

pub fn worktrees(here: &Here) -> Result<Output> {
    let row = |it: &Worktree| {
        let branch = it.head.branch.clone().unwrap_or_else(|| "-".to_owned());
        let uncommitted = it.uncommitted.known().map_or("unknown".to_owned(), u32::to_string);
        [branch, uncommitted, it.sessions.len().to_string(), here.client.layout().short(&it.path)]
    };
    let worktrees = here.client.worktrees(here.project())?;
    Output::table(
        &worktrees,
        ["BRANCH", "UNCOMMITTED", "SESSIONS", "PATH"],
        row,
        "This project is a plain folder.",
    )
}
