//! Integration: merge in a scratch checkout, verify the result, and only then move the target.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use watchbill_core::base::{id::ProjectId, text};
use watchbill_core::model::task::{Integration, IntegrationState, Task};
use watchbill_core::model::{audit::CheckStatus, lease::LeaseState, project::Project};
use watchbill_core::{Code, Error, Result};

use crate::db::leases::{load, save};
use crate::sys::{git, process};
use crate::work::task::{self, LEASE_PATIENCE, ROUNDS, VerifierLock, change_lease};
use crate::work::worktree;
use crate::{Estate, db::store::Keep, flows::settle, guard::lease, projects::project, views::copies};

/// Does nothing in any process but the one that the owner's button started.
pub(crate) fn run_integration(estate: &Estate, project: &ProjectId, id: &str) -> Result<()> {
    let Some(task) = task::own_task(estate, project, id)?.filter(|task| task.integration.is_some()) else {
        return Ok(());
    };
    let project = project::get(estate, project)?;
    let outcome = integrate(estate, &project, &task).map_err(|error| error.to_string());
    task::change_own_task(estate, &task, |tx, task| task::conclude(tx, task, outcome))?;
    copies::refresh_copies(estate, &project);
    Ok(())
}

fn integrate(estate: &Estate, project: &Project, task: &Task) -> Result<()> {
    let no_target = || {
        Code::Refused.because(
            "The main checkout was on no branch when the task was written.",
            "Merge its commit yourself.",
        )
    };
    let target = task.target.as_deref().ok_or_else(no_target)?;
    let work = &task.report().ok_or_else(|| Error::internal("an accepted task has no report"))?.commit;
    let tip = || git::act(&project.root, &["rev-parse", "--verify", &format!("refs/heads/{target}")]);
    let mut verifier = VerifierLock::take(estate, project, task.id.as_str())?;
    for _ in 0..ROUNDS {
        let from = tip()?;
        step(estate, task, IntegrationState::Merging, String::new(), None)?;
        let merged = merge(&mut verifier, project, task, &from, work)?;
        step(estate, task, IntegrationState::Verifying, String::new(), None)?;
        let run = verifier.verify(task, &merged);
        if run.status != CheckStatus::Pass {
            task::change_own_task(estate, task, |_, task| {
                if let Some(integration) = &mut task.integration {
                    integration.failed_verifier = true;
                }
                Ok(String::new())
            })?;
            return Err(Code::Refused.because(
                format!("Merged with {target}, the verifier {}.", run.how),
                "Nothing was changed. Read its output, and mend the cause in a new task.",
            ));
        }
        let checkout = home_of(project, target)?;
        checkout.iter().try_for_each(|checkout| close_checkout(estate, task, checkout))?;
        // Whoever held the lease can have committed, or switched that checkout to another branch.
        let moved = (tip()? == from && home_of(project, target)? == checkout).then(|| {
            step(estate, task, IntegrationState::Merging, String::new(), Some(merged.clone()))?;
            fast_forward(project, task, checkout.as_deref(), target, &from, &merged)
        });
        if let Some(checkout) = &checkout {
            estate.db.write(Keep::Fact, |tx| {
                change_lease(tx, &project.id, checkout, |lease| lease.integrator = None)
            })?;
        }
        if let Some(outcome) = moved {
            return outcome;
        }
    }
    Err(Code::Refused.because(
        format!("{target} moved {ROUNDS} times while the verifier ran."),
        "Try again when it is quieter.",
    ))
}

/// Takes the checkout's lease, once whoever writes there has finished.
fn close_checkout(estate: &Estate, task: &Task, checkout: &Path) -> Result<()> {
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
            step(estate, task, IntegrationState::Waiting, obstacle, None)?;
        }
        thread::sleep(Duration::from_millis(250));
    }
}

fn step(
    estate: &Estate,
    task: &Task,
    state: IntegrationState,
    detail: String,
    commit: Option<String>,
) -> Result<()> {
    task::change_own_task(estate, task, |tx, task| {
        task.integration = Some(Integration { state, detail, failed_verifier: false, commit, at: tx.now });
        Ok(String::new())
    })
}

/// The checkout that has `branch`, if one does.
fn home_of(project: &Project, branch: &str) -> Result<Option<PathBuf>> {
    let home = worktree::listed(project)?.into_iter().find(|it| it.head.branch.as_deref() == Some(branch));
    Ok(home.map(|it| it.path))
}

fn merge(
    verifier: &mut VerifierLock,
    project: &Project,
    task: &Task,
    tip: &str,
    work: &str,
) -> Result<String> {
    match [(tip, work), (work, tip)]
        .into_iter()
        .find(|(older, newer)| git::is_ancestor(&project.root, older, newer))
    {
        Some((_, newer)) => Ok(newer.to_owned()),
        None => verifier.in_checkout(tip, |checkout| {
            let message = format!("Merge {}: {}", task.id, task.spec.title);
            let merged = git::commit(
                checkout,
                &[
                    "merge",
                    "--no-ff",
                    "--commit",
                    "--no-squash",
                    "--no-edit",
                    "--no-gpg-sign",
                    "-m",
                    &message,
                    work,
                ],
            );
            let conflicts =
                git::paths(checkout, &["diff", "--name-only", "--diff-filter=U", "-z"]).unwrap_or_default();
            if !conflicts.is_empty() {
                return Err(Code::Refused.because(
                    format!("The work conflicts with the target, in {}.", text::some_of(&conflicts, 8)),
                    format!(
                        "Nothing was changed. Merge {} by hand, or in a new task.",
                        text::short_commit(work)
                    ),
                ));
            }
            merged.and_then(|_| git::act(checkout, &["rev-parse", "HEAD"]))
        }),
    }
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
