//! Delegation: the conditions are read afresh, the lease is taken, and the task is queued for the worker's next hook.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use watchbill_core::base::{Type, id::ProjectId};
use watchbill_core::model::task::{Attempt, Hashed, Spec, Task, TaskDraft};
use watchbill_core::model::{completion::Content, session::Session};
use watchbill_core::model::{harness::Harness, launch::Launch, notice::Delivery, project::Project};
use watchbill_core::rules::delegation::{self, CheckoutFacts, Condition, Facts, Worker};
use watchbill_core::{Code, Result};

use super::{add, assign::assign, load, pin, queued, runner, save, succession::checkout_for, trial};
use crate::db::store::{Db, Keep, Tx};
use crate::sessions::registry::{self, Caller};
use crate::sessions::{launch, sight, wake};
use crate::sys::{git, run};
use crate::{Estate, db::leases, sys::window::Window, work::worktree};

/// What a draft would become, and whether it could be delegated now.
#[derive(Debug, Serialize, Deserialize, Type)]
pub struct Preview {
    pub spec: Spec,
    pub conditions: Vec<Condition>,
}

pub(crate) fn preview_task(
    estate: &Estate,
    caller: &Caller,
    draft: &TaskDraft,
    worker: &Worker,
    receiver: Option<&str>,
) -> Result<Preview> {
    let mut task = Task { approved_at: Some(crate::now()), ..add::written(estate, caller, draft)? };
    add::release_if_due(&estate.db, &mut task)?;
    Ok(Preview {
        conditions: conditions_of(estate, &caller.project, &task, worker, receiver)?,
        spec: task.spec,
    })
}

/// Runs no command of the task's.
pub(crate) fn task_conditions(
    estate: &Estate,
    project: &Project,
    id: &str,
    worker: &Worker,
    receiver: Option<&str>,
) -> Result<Vec<Condition>> {
    conditions_of(estate, project, &load(&estate.db, &project.id, id)?, worker, receiver)
}

/// To a session that exists. Asking again for the same delegation sends nothing more.
pub fn delegate_task(
    estate: &Estate,
    caller: &Caller,
    id: &str,
    worker: &str,
    receiver: Option<&str>,
) -> Result<Task> {
    let (project, task) = (&caller.project, to_delegate(&estate.db, &caller.project.id, id)?);
    let worker = sight::session_for(estate, &caller.actor, worker)?;
    let receiver = receiver
        .or(caller.actor.session().map(|id| id.as_str()))
        .map(|id| sight::session_for(estate, &caller.actor, id))
        .transpose()?;
    let is_repeat = |it: &Attempt| {
        it.delivery == Delivery::Queued
            && it.worker.as_ref() == Some(&worker.id)
            && it.receiver.as_ref() == receiver.as_ref().map(|receiver| &receiver.id)
    };
    if task.open_attempt().is_some_and(is_repeat) {
        return Ok(task);
    }
    let checkout = checkout_for(&task, &worker);
    try_first(estate, project, &task, Some(&worker), receiver.as_ref(), Some(checkout))?;
    let attempt = attempt(estate, project, &task, Some(&worker), receiver.as_ref(), checkout)?;
    estate.db.write(Keep::Fact, |tx| {
        registry::admit(tx, caller)?;
        let mut worker = registry::load(tx, &worker.id)?;
        let was_woken = wake::way(&estate.layout, &worker).is_ok();
        let mut task = begin(tx, &task, Attempt { was_woken, ..attempt }, Some(&worker))?;
        assign(tx, &mut task, &mut worker)?;
        registry::record(tx, &worker, "")?;
        save(tx, &task, "was delegated").map(|()| task)
    })
}

/// To any worker. A new one is launched in the task's own worktree, which is made if need be.
pub(crate) fn send_task(
    estate: &Estate,
    _: &Window,
    project: &ProjectId,
    id: &str,
    worker: &Worker,
    receiver: Option<&str>,
) -> Result<Task> {
    send(estate, project, id, worker, receiver)
}

/// Only for the owner's button, for their queue, or for a conflict in what they had accepted.
pub(crate) fn send(
    estate: &Estate,
    project: &ProjectId,
    id: &str,
    worker: &Worker,
    receiver: Option<&str>,
) -> Result<Task> {
    let owner = registry::owner_of(estate, project)?;
    match worker {
        Worker::Session { id: session } => delegate_task(estate, &owner, id, session, receiver),
        Worker::Launch { harness } => launch_worker(estate, &owner.project, id, *harness, receiver),
    }
}

fn launch_worker(
    estate: &Estate,
    project: &Project,
    id: &str,
    harness: Harness,
    receiver: Option<&str>,
) -> Result<Task> {
    let task = to_delegate(&estate.db, &project.id, id)?;
    let receiver = receiver.map(|id| sight::session(estate, id)).transpose()?;
    let planned =
        launch::plan_launch(estate, &project.id, harness, &project.root, task.model.name.as_deref())?;
    try_first(estate, project, &task, None, receiver.as_ref(), last_checkout(&task))?;
    let (checkout, task) = match last_checkout(&task) {
        Some(checkout) => (checkout.to_owned(), task.clone()),
        None => own_worktree(estate, project, &task)?,
    };
    let attempt = attempt(estate, project, &task, None, receiver.as_ref(), &checkout)?;
    let mut launch =
        Launch { task: Some(task.id.clone()), effort: task.model.effort.clone(), checkout, ..planned };
    estate.db.write(Keep::Fact, |tx| {
        let task =
            begin(tx, &task, Attempt { launch: Some(launch.id.clone()), was_woken: true, ..attempt }, None)?;
        launch::order(estate, tx, &mut launch, None, Some(watchbill_core::prompts::task::LAUNCH))?;
        save(tx, &task, "")
    })?;
    launch::drive(estate, &launch)?;
    load(&estate.db, &project.id, id)
}

fn conditions_of(
    estate: &Estate,
    project: &Project,
    task: &Task,
    worker: &Worker,
    receiver: Option<&str>,
) -> Result<Vec<Condition>> {
    let worker = match worker {
        Worker::Session { id } => Some(sight::session(estate, id)?),
        Worker::Launch { .. } => None,
    };
    let (receiver, others) =
        (receiver.map(|id| sight::session(estate, id)).transpose()?, others(&estate.db, task)?);
    let checkout = worker.as_ref().map(|it| checkout_for(task, it)).or(last_checkout(task));
    Ok(delegation::conditions(&facts(
        &estate.db,
        project,
        task,
        worker.as_ref(),
        receiver.as_ref(),
        checkout,
        &others,
    )?))
}

/// The attempt that would begin, if all five conditions hold.
fn attempt(
    estate: &Estate,
    project: &Project,
    task: &Task,
    worker: Option<&Session>,
    receiver: Option<&Session>,
    checkout: &Path,
) -> Result<Attempt> {
    let others = others(&estate.db, task)?;
    let read = || facts(&estate.db, project, task, worker, receiver, Some(checkout), &others);
    // No command of a task's is run before the owner has approved it, or in another project.
    let may_run = task.approved_at.is_some() && worker.is_none_or(|it| it.project == task.project);
    let preflight = task.spec.preflight.as_ref().filter(|_| may_run).map(|command| {
        let ran = run::within(
            run::shell_in(checkout),
            command,
            Duration::from_secs(task.spec.timeout_seconds.into()),
        );
        (ran.exit, ran.output)
    });
    let mut facts = read()?;
    facts.ground.iter_mut().for_each(|ground| ground.preflight = preflight.clone());
    delegation::must_hold(&facts)?;
    let head = git::head(checkout);
    // A new worktree can hold an earlier attempt's work too, and all of that is audited again.
    let is_carried =
        |it: &Attempt| it.report.as_ref().is_some_and(|it| Some(&it.commit) == head.commit.as_ref());
    let earlier =
        task.attempts.iter().rfind(|it| it.checkout == checkout || is_carried(it)).map(|it| it.base.clone());
    let unborn = || Code::Unsupported.because("The worker's checkout has no commit.", "Make a first commit.");
    let harnesses = watchbill_harness::all().flat_map(|it| watchbill_harness::adapter(it).instructions);
    let instructions = [&"AGENTS.md"]
        .into_iter()
        .chain(harnesses)
        .chain([&"CONTRIBUTING.md"])
        .map(|path| pin::hashed(checkout, path));
    let base = earlier.or(head.commit).ok_or_else(unborn)?;
    Ok(Attempt {
        receiver: receiver.map(|it| it.id.clone()),
        branch: head.branch,
        instructions: instructions.filter(|file| file.hash.is_some()).collect(),
        ..Attempt::new(task.attempts.len() as u32 + 1, checkout.to_owned(), base, crate::now())
    })
}

/// Where the last attempt left off.
fn last_checkout(task: &Task) -> Option<&Path> {
    task.attempts.last().map(|attempt| attempt.checkout.as_path()).filter(|checkout| checkout.is_dir())
}

/// What a new worktree starts from: the last work that was reported, or else the target.
fn start_of(project: &Project, task: &Task) -> Result<String> {
    match (task.attempts.iter().rev().find_map(|it| it.report.as_ref()), &task.target) {
        (Some(report), _) => Ok(report.commit.clone()),
        (None, Some(_)) => Ok(super::target_of(project, task)?.1),
        (None, None) => git::act(&project.root, &["rev-parse", "--verify", "HEAD"]),
    }
}

/// Its place is stored first, so that a start which is cut short is finished there, and makes no second worktree.
fn own_worktree(estate: &Estate, project: &Project, task: &Task) -> Result<(PathBuf, Task)> {
    let is_unused = |path: &&PathBuf| task.attempts.iter().all(|it| it.checkout != **path);
    let kept = task.worktree.as_ref().filter(is_unused).and_then(|it| it.file_name()?.to_str());
    let name = kept.map_or_else(|| worktree::free_worktree_name(project, task.id.as_str()), String::from);
    let keep = |path: PathBuf| {
        estate.db.write(Keep::Fact, |tx| {
            save(tx, &Task { worktree: Some(path), ..load(tx, &project.id, task.id.as_str())? }, "")
        })
    };
    keep(worktree::place_of(estate, project, &name))?;
    let made = worktree::ready_worktree(estate, project, &name, &start_of(project, task)?)?;
    keep(made.clone())?;
    Ok((made.clone(), Task { worktree: Some(made), ..task.clone() }))
}

/// Refuses before anything is made. A first attempt also needs a verifier that starts.
fn try_first(
    estate: &Estate,
    project: &Project,
    task: &Task,
    worker: Option<&Session>,
    receiver: Option<&Session>,
    checkout: Option<&Path>,
) -> Result<()> {
    let others = others(&estate.db, task)?;
    let facts = facts(&estate.db, project, task, worker, receiver, checkout, &others)?;
    let faults = delegation::must_hold(&facts);
    // The preflight's failure is named together with the others.
    if faults.is_err() && checkout.is_some() || !task.attempts.is_empty() {
        return if checkout.is_some() { Ok(()) } else { faults };
    }
    faults?;
    let start = match checkout {
        Some(checkout) => git::head(checkout).commit,
        None => Some(start_of(project, task)?),
    };
    start.map_or(Ok(()), |commit| trial::try_verifier(estate, project, task, &commit))
}

/// The process that the queue has started for it is no obstacle to itself.
fn to_delegate(db: &Db, project: &ProjectId, id: &str) -> Result<Task> {
    let task = load(db, project, id)?;
    Ok(Task { runner: task.runner.filter(|_| !runner::is_run_here(&task)), ..task })
}

fn others(db: &Db, task: &Task) -> Result<Vec<Task>> {
    // One at work that can't be read may have the same checkout.
    db.whole(|| super::busy_in(db, &task.project))?;
    Ok(super::unfinished(db, &task.project)?.into_iter().filter(|other| other.id != task.id).collect())
}

/// Whatever is in a checkout that the task has to itself is its work. In one that others use, only what its workers
/// wrote is.
fn is_tasks_own(db: &Db, project: &Project, task: &Task, checkout: &Path, now: &Content) -> Result<bool> {
    let Some(last) = task.attempts.iter().rfind(|it| it.checkout == checkout) else {
        return Ok(task.worktree.as_deref() == Some(checkout));
    };
    if checkout != project.root || Some(now.digest()) == last.left {
        return Ok(true);
    }
    let listing =
        last.tree.as_ref().map(|tree| ["diff", "--name-only", "--no-renames", "-z", &last.base, tree, "--"]);
    let mut own = listing.and_then(|it| git::paths(checkout, &it)).unwrap_or_default();
    own.extend(registry::load_if_named(db, last.worker.as_ref())?.into_iter().flat_map(|it| it.touched));
    Ok(now.dirty.keys().all(|path| own.contains(path)))
}

fn facts<'a>(
    db: &Db,
    project: &Project,
    task: &'a Task,
    worker: Option<&'a Session>,
    receiver: Option<&'a Session>,
    checkout: Option<&'a Path>,
    others: &'a [Task],
) -> Result<Facts<'a>> {
    let ground = |checkout: &'a Path| {
        let content = pin::content_of(project, checkout);
        Ok(CheckoutFacts {
            checkout,
            lease: leases::load(db, &project.id, checkout)?,
            is_tasks_own: content
                .as_ref()
                .map_or(Ok(false), |it| is_tasks_own(db, project, task, checkout, it))?,
            uncommitted: content.map(|content| content.dirty.into_keys().collect()),
            preflight: None,
        })
    };
    let has_changed = |file: &&Hashed| pin::hashed(checkout.unwrap_or(&project.root), &file.path) != **file;
    let changed_inputs = task.frozen.iter().filter(has_changed).map(|file| file.path.clone()).collect();
    let start = match checkout {
        _ if task.spec.depends_on.is_empty() || !task.attempts.is_empty() => None,
        Some(checkout) => git::head(checkout).commit,
        None => start_of(project, task).ok(),
    };
    let lacking = start.map_or(Ok(Vec::new()), |start| queued::parents_lacking(db, project, task, &start))?;
    let ground = checkout.map(ground).transpose()?;
    Ok(Facts { task, worker, receiver, ground, changed_inputs, lacking, others })
}

/// What the database holds of the conditions is read once more, under the write lock.
fn begin(tx: &Tx, seen: &Task, attempt: Attempt, worker: Option<&Session>) -> Result<Task> {
    let mut task = to_delegate(tx, &seen.project, seen.id.as_str())?;
    let receiver = registry::load_if_named(tx, attempt.receiver.as_ref())?;
    let ground = CheckoutFacts {
        checkout: &attempt.checkout,
        lease: leases::load(tx, &task.project, &attempt.checkout)?,
        uncommitted: Some(Vec::new()),
        is_tasks_own: true,
        preflight: None,
    };
    let (receiver, others) = (receiver.as_ref(), &others(tx, &task)?);
    delegation::must_hold(&Facts {
        task: &task,
        worker,
        receiver,
        ground: Some(ground),
        changed_inputs: Vec::new(),
        lacking: Vec::new(),
        others,
    })?;
    task.attempts.push(Attempt { number: task.attempts.len() as u32 + 1, ..attempt });
    (task.problem, task.cut_short) = (None, 0);
    Ok(task)
}
