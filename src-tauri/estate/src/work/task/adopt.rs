//! Makes a task of the work that a session has done on its own branch, so that it is audited and landed as any other.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use watchbill_core::base::{Type, id::SessionId};
use watchbill_core::model::notice::{Delivery, Notice};
use watchbill_core::model::task::{Attempt, Report, ReportResult, Task, TaskDraft, TaskState, Usage};
use watchbill_core::model::{health::Release, project::Project, session::Session};
use watchbill_core::{Code, Result};

use super::{add, audit, pin, save, terms};
use crate::db::store::{Db, Keep};
use crate::sessions::registry::{self, Caller};
use crate::{Estate, db::leases, projects::project, sys::git, work::worktree};

const TRUNKS: [&str; 4] = ["main", "master", "trunk", "develop"];

/// What a session has that its target lacks.
#[derive(Debug, Serialize, Deserialize, Type)]
pub struct OwnWork {
    pub branch: Option<String>,
    pub target: String,
    /// `None` if only the branch is left.
    pub checkout: Option<PathBuf>,
    /// Where it left the target.
    pub base: String,
}

/// `None` if there is nothing to make a task of.
pub(crate) fn own_work(estate: &Estate, id: &SessionId) -> Result<Option<OwnWork>> {
    let session = registry::load(&estate.db, id)?;
    match find(&estate.db, &project::get(estate, &session.project)?, &session, "") {
        Err(error) if error.code == Code::Refused => Ok(None),
        found => found.map(Some),
    }
}

/// Pins the work, and starts its audit. The session is the task's worker.
pub(crate) fn adopt_work(estate: &Estate, session: &Session, draft: &TaskDraft) -> Result<Task> {
    let owner = registry::owner_of(estate, &session.project)?;
    let project = &owner.project;
    must_be_at_rest(session)?;
    let work = find(&estate.db, project, session, draft.target.trim())?;
    let draft = TaskDraft { target: work.target.clone(), ..draft.clone() };
    let there = Caller { checkout: work.checkout.as_ref().unwrap_or(&project.root).clone(), ..owner.clone() };
    let mut task = add::written(estate, &there, &draft)?;
    let checkout = match (work.checkout, &work.branch) {
        (None, Some(branch)) => {
            task.worktree.insert(check_out(estate, project, task.id.as_str(), branch)?).clone()
        }
        _ => there.checkout,
    };
    let mut attempt = attempt(session, checkout, work.base);
    let pinned = pin::pin(project, &task, &attempt)?;
    (attempt.left, attempt.tree) = (pinned.content, Some(pinned.tree));
    attempt.report = Some(Report {
        result: ReportResult::Finished,
        summary: "The session made no report. The owner made a task of its work.".to_owned(),
        by: session.id.clone(),
        at: attempt.began_at,
        commit: pinned.commit,
        evidence: task.spec.evidence_path.as_ref().map(|path| pin::hashed(&attempt.checkout, path)),
        turn: None,
    });
    estate.db.write(Keep::Fact, |tx| {
        registry::admit(tx, &owner)?;
        let mut worker = registry::load(tx, &session.id)?;
        let lease = leases::load(tx, &project.id, &attempt.checkout)?;
        must_be_at_rest(&worker)?;
        must_be_in_no_task(tx, &worker, &attempt.checkout)?;
        let is_taken = "SELECT count(*) FROM tasks WHERE project = ? AND id = ?";
        if tx.number(is_taken, [project.id.as_str(), task.id.as_str()])? > 0 {
            return Err(
                Code::Stale.because("Another task was added meanwhile.", "Nothing was changed. Try again.")
            );
        }
        if !lease.holds.is_empty() {
            return Err(Code::Refused.because(
                format!("Another session is writing in {}.", attempt.checkout.display()),
                "Nothing was changed. Try again once its turn has ended.",
            ));
        }
        worker.task = Some(task.id.clone());
        worker.tell(Notice::quiet(task.adopted(&attempt)));
        registry::record(tx, &worker, "")?;
        task.attempts.push(Attempt { epoch: lease.epoch, ..attempt });
        (task.state, task.approved_at) = (TaskState::Reported, Some(tx.now));
        audit::start_audit(estate, &mut task, None);
        save(tx, &task, "was made of its work")
    })?;
    Ok(task)
}

/// Refuses if the session has no work of its own that is still to land. `target` is empty for the usual one.
fn find(db: &Db, project: &Project, session: &Session, target: &str) -> Result<OwnWork> {
    let none = |why: &str, hint: &str| Code::Refused.because(format!("{} {why}.", session.title), hint);
    if !project.is_git {
        return Err(none("works in a plain folder", "A task's audit needs a git repository."));
    }
    let listed = worktree::listed(project)?;
    let mut there = listed.iter().filter(|it| it.path.is_dir());
    // Where a closed session was, somebody may have gone on to another branch.
    let home = match &session.branch {
        Some(branch) if !session.is_live() => there.find(|it| it.head.branch.as_ref() == Some(branch)),
        _ => there.find(|it| it.path == session.checkout),
    };
    let branch = home.map_or(session.branch.clone(), |it| it.head.branch.clone());
    let tip = match home {
        Some(home) => home.head.commit.clone(),
        None => {
            branch.as_ref().filter(|it| terms::has_branch(project, it)).map(|it| format!("refs/heads/{it}"))
        }
    };
    let tip = tip.ok_or_else(|| none("has neither a checkout nor a branch left", "Write a task instead."))?;
    let target = match target {
        "" => usual_target(project, branch.as_deref()),
        named => Some(named.to_owned()),
    };
    let Some(target) = target.filter(|it| Some(it) != branch.as_ref()) else {
        return Err(none(
            "has no branch of its own",
            "Name the branch that its work is to go into, as the target.",
        ));
    };
    let base = git::text(&project.root, &["merge-base", &tip, &format!("refs/heads/{target}")]).ok_or_else(
        || {
            none(
                &format!("shares no history with a branch \"{target}\""),
                "Name a local branch as the target.",
            )
        },
    )?;
    let checkout = home.map(|it| it.path.clone());
    must_be_in_no_task(db, session, checkout.as_deref().unwrap_or(&session.checkout))?;
    let is_dirty =
        |checkout: &PathBuf| pin::content_of(project, checkout).is_none_or(|it| !it.dirty.is_empty());
    if !checkout.as_ref().is_some_and(is_dirty) && has_landed(db, project, &base, &tip)? {
        return Err(none(&format!("has no work that {target} lacks"), "There is nothing to audit."));
    }
    Ok(OwnWork { branch, target, checkout, base })
}

/// The main checkout's branch, as for any task. If that is the session's own, it is the repository's trunk,
/// which itself goes into no other.
fn usual_target(project: &Project, own: Option<&str>) -> Option<String> {
    let trunk = || {
        let remote = git::text(&project.root, &["symbolic-ref", "--short", "-q", "refs/remotes/origin/HEAD"]);
        let remote = remote.as_deref().and_then(|it| it.strip_prefix("origin/"));
        let mut names = remote.into_iter().chain(TRUNKS);
        names.find(|name| terms::has_branch(project, name)).map(String::from)
    };
    if own.is_some_and(|it| TRUNKS.contains(&it)) {
        return None;
    }
    git::head(&project.root).branch.filter(|it| Some(it.as_str()) != own).or_else(trunk)
}

/// A squash or a rebase leaves the branch's own commits out of the target, and only the task shows that they landed.
fn has_landed(db: &Db, project: &Project, base: &str, tip: &str) -> Result<bool> {
    let tree_of = |commit: &str| git::act(&project.root, &["rev-parse", &format!("{commit}^{{tree}}")]);
    let tree = tree_of(tip)?;
    let sql = "SELECT doc FROM tasks WHERE project = ? AND open = 0 AND doc ->> '$.attempts[#-1].tree' = ?";
    Ok(tree == tree_of(base)?
        || db.docs::<Task>(sql, [project.id.as_str(), &tree])?.iter().any(Task::is_integrated))
}

fn must_be_in_no_task(db: &Db, session: &Session, checkout: &Path) -> Result<()> {
    let is_there =
        |task: &&Task| !task.is_closed() && task.attempts.last().is_some_and(|it| it.checkout == checkout);
    match super::unfinished(db, &session.project)?.iter().find(is_there) {
        None => Ok(()),
        Some(task) => Err(Code::Refused.because(
            format!("The work in {} is that of {} already.", checkout.display(), task.id),
            "Go on with that task, or stop it first.",
        )),
    }
}

fn must_be_at_rest(session: &Session) -> Result<()> {
    let (why, hint) = if session.is_live() && session.turn_started_at.is_some() {
        ("is in the middle of a turn", "Wait until that has ended, or interrupt it.")
    } else if session.fence.is_some() {
        ("is part of a handoff", "Make the task from the session that has its work once that is over.")
    } else {
        return Ok(());
    };
    Err(Code::Refused.because(format!("{} {why}.", session.title), hint))
}

/// A correction needs a checkout. The session's branch is left as it is.
fn check_out(estate: &Estate, project: &Project, task: &str, branch: &str) -> Result<PathBuf> {
    let name = worktree::free_worktree_name(project, task);
    worktree::ready_worktree(estate, project, &name, &format!("refs/heads/{branch}"))
}

fn attempt(session: &Session, checkout: PathBuf, base: String) -> Attempt {
    let now = crate::now();
    Attempt {
        worker: Some(session.id.clone()),
        branch: git::head(&checkout).branch,
        is_adopted: true,
        delivery: Delivery::Undeliverable,
        ended_at: Some(now),
        usage: Usage {
            models: session.model.iter().cloned().collect(),
            tokens: session.vitals.tokens.known().copied(),
            passed_hard_limit: false,
            release: Some(session.release.unwrap_or(Release::Unknown)),
            until: Some(now),
        },
        ..Attempt::new(1, checkout, base, now)
    }
}
