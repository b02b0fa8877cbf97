//! Delegation: the conditions are read afresh, the lease is taken, and the task is queued for the worker's next hook.

use std::{path::Path, time::Duration};

use serde::{Deserialize, Serialize};
use specta::Type;
use watchbill_core::base::id::ProjectId;
use watchbill_core::model::session::Session;
use watchbill_core::model::task::{Attempt, Hashed, Spec, Task, TaskDraft};
use watchbill_core::model::{harness::Harness, launch::Launch, notice::Delivery, project::Project};
use watchbill_core::rules::delegation::{self, CheckoutFacts, Condition, Facts, Worker};
use watchbill_core::{Code, Result};

use super::{add, assign::assign, load, pin, save, succession::checkout_for};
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
    let (project, task) = (&caller.project, load(&estate.db, &caller.project.id, id)?);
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
    let attempt =
        attempt(estate, project, &task, Some(&worker), receiver.as_ref(), checkout_for(&task, &worker))?;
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
    let task = load(&estate.db, &project.id, id)?;
    let receiver = receiver.map(|id| sight::session(estate, id)).transpose()?;
    let planned =
        launch::plan_launch(estate, &project.id, harness, &project.root, task.model.name.as_deref())?;
    let checkout = match own_checkout(&task) {
        Some(checkout) => checkout.to_owned(),
        None => {
            let others = others(&estate.db, &task)?;
            delegation::must_hold(&facts(
                &estate.db,
                project,
                &task,
                None,
                receiver.as_ref(),
                None,
                &others,
            )?)?;
            let made = worktree::add_worktree(
                estate,
                project,
                &worktree::free_worktree_name(project, task.id.as_str()),
                &project.root,
            )?;
            estate.db.write(Keep::Fact, |tx| {
                save(tx, &Task { worktree: Some(made.clone()), ..load(tx, &project.id, id)? }, "")
            })?;
            made
        }
    };
    let attempt = attempt(estate, project, &task, None, receiver.as_ref(), &checkout)?;
    let mut launch =
        Launch { task: Some(task.id.clone()), effort: task.model.effort.clone(), checkout, ..planned };
    estate.db.write(Keep::Fact, |tx| {
        let task =
            begin(tx, &task, Attempt { launch: Some(launch.id.clone()), was_woken: true, ..attempt }, None)?;
        launch::order(estate, tx, &mut launch, false, Some(watchbill_core::prompts::task::LAUNCH))?;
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
    let checkout = worker.as_ref().map(|it| checkout_for(task, it)).or(own_checkout(task));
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
    let earlier = task.attempts.iter().rfind(|it| it.checkout == checkout).map(|it| it.base.clone());
    let unborn = || Code::Unsupported.because("The worker's checkout has no commit.", "Make a first commit.");
    let harnesses = watchbill_harness::all().flat_map(|it| watchbill_harness::adapter(it).instructions);
    let instructions = [&"AGENTS.md"]
        .into_iter()
        .chain(harnesses)
        .chain([&"CONTRIBUTING.md"])
        .map(|path| pin::hashed(checkout, path));
    Ok(Attempt {
        number: task.attempts.len() as u32 + 1,
        worker: None,
        former_workers: Vec::new(),
        launch: None,
        receiver: receiver.map(|it| it.id.clone()),
        checkout: checkout.to_owned(),
        branch: head.branch,
        base: earlier.or(head.commit).ok_or_else(unborn)?,
        epoch: Default::default(),
        instructions: instructions.filter(|file| file.hash.is_some()).collect(),
        delivery: Delivery::Queued,
        was_woken: false,
        began_at: crate::now(),
        ended_at: None,
        usage: Default::default(),
        effects: Vec::new(),
        report: None,
        left: None,
        tree: None,
        review: None,
        audit: None,
        correction: None,
        owners_note: String::new(),
        blocker: None,
    })
}

/// Where a launched worker would work: where the last attempt left off, or in the worktree made for the task.
fn own_checkout(task: &Task) -> Option<&Path> {
    let last = task.attempts.last().map(|attempt| attempt.checkout.as_path());
    last.into_iter().chain(task.worktree.as_deref()).find(|checkout| checkout.is_dir())
}

fn others(db: &Db, task: &Task) -> Result<Vec<Task>> {
    // One at work that can't be read may have the same scope.
    let busy = "SELECT doc FROM tasks WHERE busy = 1 AND project = ?";
    db.whole(|| db.docs::<Task>(busy, [task.project.as_str()]))?;
    Ok(super::unfinished(db, &task.project)?.into_iter().filter(|other| other.id != task.id).collect())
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
        let left = task.attempts.iter().rfind(|it| it.checkout == checkout).and_then(|it| it.left.as_ref());
        Ok(CheckoutFacts {
            checkout,
            lease: leases::load(db, &project.id, checkout)?,
            is_as_left: content.as_ref().is_some_and(|content| Some(&content.digest()) == left),
            uncommitted: content.map(|content| content.dirty.into_keys().collect()),
            preflight: None,
        })
    };
    let has_changed = |file: &&Hashed| pin::hashed(checkout.unwrap_or(&project.root), &file.path) != **file;
    let changed_inputs = task.frozen.iter().filter(has_changed).map(|file| file.path.clone()).collect();
    Ok(Facts { task, worker, receiver, ground: checkout.map(ground).transpose()?, changed_inputs, others })
}

/// What the database holds of the conditions is read once more, under the write lock.
fn begin(tx: &Tx, seen: &Task, attempt: Attempt, worker: Option<&Session>) -> Result<Task> {
    let mut task = load(tx, &seen.project, seen.id.as_str())?;
    let receiver = registry::load_if_named(tx, attempt.receiver.as_ref())?;
    let ground = CheckoutFacts {
        checkout: &attempt.checkout,
        lease: leases::load(tx, &task.project, &attempt.checkout)?,
        uncommitted: Some(Vec::new()),
        is_as_left: true,
        preflight: None,
    };
    let (receiver, others) = (receiver.as_ref(), &others(tx, &task)?);
    delegation::must_hold(&Facts {
        task: &task,
        worker,
        receiver,
        ground: Some(ground),
        changed_inputs: Vec::new(),
        others,
    })?;
    task.attempts.push(Attempt { number: task.attempts.len() as u32 + 1, ..attempt });
    task.problem = None;
    Ok(task)
}
