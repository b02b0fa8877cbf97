//! A worktree that Watchbill made lies outside the project, and is trusted exactly when the project is.

use std::path::Path;

use watchbill_core::model::{harness::Harness, launch::Launch, project::Project};
use watchbill_core::{Code, Result};
use watchbill_harness::{LentTrust, adapter};

use super::order::Order;
use crate::{Layout, sys::files, sys::locate};

/// Refuses a checkout in which the harness would run unguarded. Gives what it has to be lent there.
pub(super) fn must_heed_hooks(
    layout: &Layout,
    harness: Harness,
    project: &Project,
    checkout: &Path,
) -> Result<Option<LentTrust>> {
    if layout.is_stage {
        return Ok(None);
    }
    let is_own = checkout.starts_with(layout.worktrees())
        && locate::is_linked_worktree(checkout)
        && locate::common_directory(checkout) == locate::common_directory(&project.root);
    let lent = || (adapter(harness).lend_trust)(&layout.user, &project.root, checkout);
    match (adapter(harness).heeds_hooks_in)(&layout.user, checkout) {
        Err(distrust) if distrust.code == Code::Refused && is_own => lent()?.map(Some).ok_or(distrust),
        Ok(()) if is_own => lent(),
        outcome => outcome.map(|()| None),
    }
}

/// A file is written anew for each launch, in the worktree's git directory, and goes with that.
pub(super) fn lend(layout: &Layout, launch: &Launch, project: &Project, order: &mut Order) -> Result<()> {
    let lent = must_heed_hooks(layout, launch.harness, project, &launch.checkout)?;
    match lent.zip(locate::git_directory(&launch.checkout)) {
        Some((LentTrust::File { variable, text }, own)) => {
            let file = own.join(format!("watchbill-trust-{}.json", launch.harness));
            files::replace(&file, &text)?;
            order.trust = Some((variable.to_owned(), file));
        }
        Some((LentTrust::Flag(flag), _)) => order.arguments.insert(0, flag.to_owned()),
        None => {}
    }
    Ok(())
}
