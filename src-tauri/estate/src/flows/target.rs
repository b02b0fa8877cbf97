//! Moves a task's target branch forward, with its checkout if it has one.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use watchbill_core::base::text;
use watchbill_core::model::{lease::LeaseState, project::Project, task::Task};
use watchbill_core::{Code, Result};

use crate::db::leases::{load, save};
use crate::sys::{git, process};
use crate::work::task::{self, change_lease};
use crate::work::worktree;
use crate::{Estate, db::store::Keep, flows::settle, guard::lease};

const LEASE_PATIENCE: Duration = Duration::from_secs(30 * 60);

/// Files in a checkout's git folder that name the branches which it will set when it is done or given up.
const NAMING: [(&str, &str); 4] = [
    ("rebase-merge/head-name", "rebase"),
    ("rebase-merge/update-refs", "rebase"),
    ("rebase-apply/head-name", "rebase"),
    ("BISECT_START", "bisect"),
];
/// Files that show something half done on the checkout's own branch.
const HALF_DONE: [(&str, &str); 5] = [
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("sequencer", "cherry-pick or revert"),
    ("rebase-apply", "`git am`"),
];

pub(crate) enum Progress {
    /// For whoever writes in the target's checkout.
    Waiting(String),
    Moving,
}

/// False if the target is no longer at `from`, and then nothing has changed. If `tell` fails, nothing moves.
pub(crate) fn advance_target(
    estate: &Estate,
    project: &Project,
    task: &Task,
    (from, to): (&str, &str),
    tell: &dyn Fn(Progress) -> Result<()>,
) -> Result<bool> {
    let target = task::target_of(project, task)?.0;
    let checkout = home_of(project, target)?;
    checkout.iter().try_for_each(|checkout| close_checkout(estate, task, checkout, tell))?;
    let advance = || {
        // Whoever held the lease can have committed, or switched that checkout to another branch.
        if task::target_of(project, task)?.1 != from || home_of(project, target)? != checkout {
            return Ok(false);
        }
        must_be_at_rest(project, target)?;
        tell(Progress::Moving)?;
        fast_forward(project, task, checkout.as_deref(), target, from, to).map(|()| true)
    };
    let moved = advance();
    if let Some(checkout) = &checkout {
        estate.db.write(Keep::Fact, |tx| {
            change_lease(tx, &project.id, checkout, |lease| lease.integrator = None)
        })?;
    }
    moved
}

/// Giving up a rebase puts its branch back, and whatever had landed meanwhile would go with that.
pub(crate) fn must_be_at_rest(project: &Project, target: &str) -> Result<()> {
    for listed in worktree::listed(project)? {
        let Ok(folder) = git::act(&listed.path, &["rev-parse", "--absolute-git-dir"]) else { continue };
        let file = |name| Path::new(&folder).join(name);
        let names_it =
            |text: String| text.lines().any(|it| it.strip_prefix("refs/heads/").unwrap_or(it) == target);
        let is_home = listed.head.branch.as_deref() == Some(target);
        let naming = NAMING.iter().find(|it| fs::read_to_string(file(it.0)).is_ok_and(names_it));
        if let Some((_, what)) = naming.or(HALF_DONE.iter().find(|it| is_home && file(it.0).exists())) {
            return Err(Code::Refused.because(
                format!("A {what} of {target} is under way in {}.", listed.path.display()),
                "Nothing was changed. Finish or abort that, and integrate again.",
            ));
        }
    }
    Ok(())
}

/// Takes the checkout's lease, once whoever writes there has finished.
fn close_checkout(
    estate: &Estate,
    task: &Task,
    checkout: &Path,
    tell: &dyn Fn(Progress) -> Result<()>,
) -> Result<()> {
    let (started, this, mut said) = (Instant::now(), process::this(), String::new());
    loop {
        settle::settle(estate)?;
        let obstacle = estate.db.write(Keep::Fact, |tx| {
            let mut lease = load(tx, &task.project, checkout)?;
            let Some(holder) = lease::writer(tx, &lease)? else {
                lease.integrator = this;
                return save(tx, &lease).map(|()| None);
            };
            if lease.state == LeaseState::Conflict || started.elapsed() > LEASE_PATIENCE {
                let why = format!("{holder} holds the lease of {}.", checkout.display());
                return Err(
                    Code::Refused.because(why, "Nothing was changed. Integrate again once it is free.")
                );
            }
            Ok(Some(format!("{holder} is writing in {}", estate.layout.short(checkout))))
        })?;
        let Some(obstacle) = obstacle else { return Ok(()) };
        if obstacle != said {
            said.clone_from(&obstacle);
            tell(Progress::Waiting(obstacle))?;
        }
        thread::sleep(Duration::from_millis(250));
    }
}

/// The checkout that has `branch`, if one does.
fn home_of(project: &Project, branch: &str) -> Result<Option<PathBuf>> {
    let home = worktree::listed(project)?.into_iter().find(|it| it.head.branch.as_deref() == Some(branch));
    Ok(home.map(|it| it.path))
}

fn fast_forward(
    project: &Project,
    task: &Task,
    checkout: Option<&Path>,
    target: &str,
    from: &str,
    to: &str,
) -> Result<()> {
    let Some(checkout) = checkout else {
        return git::act(&project.root, &["update-ref", &format!("refs/heads/{target}"), to, from]).map(drop);
    };
    // A worker in this very checkout has left exactly these files, so only the branch and the index have to move.
    let is_there = task.attempts.last().is_some_and(|it| it.checkout == checkout)
        && task::tree_of(checkout)? == git::act(checkout, &["rev-parse", &format!("{to}^{{tree}}")])?;
    let command: &[&str] = match is_there {
        true => &["reset", "--quiet", "--mixed"],
        false => &["merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore"],
    };
    git::act(checkout, &[command, &[to]].concat()).map(drop).map_err(|error| {
        let dirty = task::content_of(project, checkout).unwrap_or_default().dirty;
        let mut in_the_way =
            git::paths(checkout, &["diff", "--name-only", "--no-renames", "-z", from, to]).unwrap_or_default();
        in_the_way.retain(|path| dirty.contains_key(path));
        let why = match in_the_way[..] {
            [] => error.message,
            _ => format!("Its checkout has uncommitted changes to {}.", text::some_of(&in_the_way, 8)),
        };
        Code::Refused.because(
            format!("{target} could not be fast-forwarded. {why}"),
            "Nothing was changed. Commit or put away the uncommitted work that is in the way, and integrate again.",
        )
    })
}
