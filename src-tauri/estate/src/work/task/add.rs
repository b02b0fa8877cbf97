//! Adding a task, and approving it.

use std::{fs::File, io::Read, path::Path};

use watchbill_core::base::{id::ProjectId, limits, text};
use watchbill_core::model::approval::{Approval, ApprovalKind, ApprovalState};
use watchbill_core::model::project::Project;
use watchbill_core::model::task::{Task, TaskDraft, TaskMove, TaskState};
use watchbill_core::rules::next;
use watchbill_core::{Code, Error, Result};

use super::{kept_packs, load, next_id, pin};
use crate::db::store::{Db, Keep, Tx};
use crate::sessions::registry::{self, Actor, Caller};
use crate::{Estate, guard::approval::save, projects::policy, sys::git};

pub(crate) fn add_task_file(estate: &Estate, caller: &Caller, path: &Path) -> Result<Task> {
    let unread = |cause| Error::io("read", path, cause);
    let file = File::open(path).map_err(unread)?;
    // Cutting a large file short could split a character, and be blamed on its encoding.
    limits::within("The task file", file.metadata().map_err(unread)?.len() as usize, limits::TASK)?;
    let source = std::io::read_to_string(file.take(limits::TASK as u64 + 1)).map_err(unread)?;
    add_task(estate, caller, &TaskDraft::parse(&path.display().to_string(), &source)?)
}

/// The owner's task is approved at once. A session's waits for the button.
pub fn add_task(estate: &Estate, caller: &Caller, draft: &TaskDraft) -> Result<Task> {
    let mut task = written(estate, caller, draft)?;
    let in_repository = last_task_in(&caller.project);
    estate.db.write(Keep::Fact, |tx| {
        registry::admit(tx, caller)?;
        task.id = next_id(tx, &task.project, in_repository)?;
        task.digest = Task::digest_of(&task.id, &task.spec, &task.frozen);
        match caller.actor {
            Actor::Owner => task.approved_at = Some(tx.now),
            Actor::Session(_) => save(tx, &card(tx, &task, caller))?,
        }
        release_if_due(tx, &mut task)?;
        super::save(tx, &task, "was added")
    })?;
    Ok(task)
}

/// The task that a draft would become. Nothing is stored.
pub(super) fn written(estate: &Estate, caller: &Caller, draft: &TaskDraft) -> Result<Task> {
    let project = &caller.project;
    let spec = draft.complete(&policy::trusted(&estate.db, &project.id)?)?;
    if !project.is_git {
        return Err(Code::Unsupported
            .because("This project is a plain folder.", "A task's audit needs a git repository."));
    }
    let id = next_id(&estate.db, &project.id, last_task_in(project))?;
    for dependency in &spec.depends_on {
        if *dependency == id {
            return Err(Code::Invalid.because(
                format!("The task would be {id}, and depend on itself, which is a cycle."),
                "Name only earlier tasks in depends_on.",
            ));
        }
        load(&estate.db, &project.id, dependency.as_str()).map_err(|error| Error {
            hint: format!(
                "A task can depend only on earlier ones, so that no cycle can form. {}",
                error.hint
            ),
            ..error
        })?;
    }
    let frozen: Vec<_> =
        spec.frozen_inputs.iter().chain(&spec.method).map(|it| pin::hashed(&caller.checkout, it)).collect();
    let absent: Vec<String> =
        frozen.iter().filter(|it| it.hash.is_none()).map(|it| it.path.clone()).collect();
    if !absent.is_empty() {
        return Err(Code::NotFound.because(
            format!("There is no file {} in {}.", text::some_of(&absent, 8), caller.checkout.display()),
            "frozen_inputs and method name files, from the checkout's top.",
        ));
    }
    Ok(Task {
        digest: Task::digest_of(&id, &spec, &frozen),
        id,
        project: project.id.clone(),
        state: TaskState::Pending,
        model: spec.model.clone(),
        spec,
        frozen,
        target: git::head(&project.root).branch,
        author: registry::author(&estate.db, caller)?,
        proposer: caller.actor.session().cloned(),
        created_at: crate::now(),
        approved_at: None,
        worktree: None,
        attempts: Vec::new(),
        runner: None,
        cut_short: 0,
        problem: None,
        waiver: None,
        integration: None,
        has_leftovers: false,
    })
}

fn card(tx: &Tx, task: &Task, caller: &Caller) -> Approval {
    Approval {
        session: task.proposer.clone(),
        subject: Some(task.id.to_string()),
        asker: task.author.clone(),
        summary: format!("{}: {}", task.id, task.spec.title),
        detail: task.spec.in_quoted_words(),
        folder: caller.checkout.clone(),
        reason: "A session proposes this task. Approving it freezes it, and lets Watchbill run its commands."
            .to_owned(),
        act: "task".to_owned(),
        ..Approval::new(
            crate::new_id(),
            ApprovalKind::Task,
            task.project.clone(),
            task.digest.clone(),
            tx.now,
        )
    }
}

/// The owner has pressed a button on a proposed task's card.
pub(crate) fn decided(tx: &Tx, card: &Approval) -> Result<()> {
    let mut task = load(tx, &card.project, card.subject.as_deref().unwrap_or_default())?;
    let verdict = if card.state == ApprovalState::Denied {
        task.advance(TaskMove::Stop)?;
        "denied"
    } else {
        task.approved_at = Some(tx.now);
        release_if_due(tx, &mut task)?;
        "approved"
    };
    registry::tell(tx, task.proposer.as_ref(), task.decision(verdict).then(card.owners_words()))?;
    super::save(tx, &task, &format!("was {verdict}"))
}

pub(super) fn release_dependants(tx: &Tx, project: &ProjectId) -> Result<()> {
    for mut task in super::unfinished(tx, project)?.into_iter().filter(|it| it.state == TaskState::Pending) {
        release_if_due(tx, &mut task)?;
        super::save(tx, &task, "")?;
    }
    Ok(())
}

pub(super) fn release_if_due(db: &Db, task: &mut Task) -> Result<()> {
    let dependencies = task.spec.depends_on.iter().map(|id| load(db, &task.project, id.as_str()));
    // One that can't be read is not known to be integrated.
    let Some(dependencies) = db.if_readable(dependencies.collect::<Result<Vec<_>>>())? else { return Ok(()) };
    if task.approved_at.is_some() && next::awaited(task, &dependencies).is_empty() {
        task.advance(TaskMove::Ready)?;
    }
    Ok(())
}

/// The highest task that has left a pinned report, a branch or a worktree in the repository, which outlasts an estate.
fn last_task_in(project: &Project) -> i64 {
    let refs = git::text(&project.root, &["for-each-ref", "--format=%(refname)"]).unwrap_or_default();
    let folders = crate::work::worktree::names(project);
    let folders = folders.iter().filter_map(|it| it.strip_prefix("t-").and_then(leading));
    let named = |name: &str| {
        let pinned = || name.split_once("/watchbill/")?.1.split('/').find_map(|it| it.strip_prefix("T-"));
        name.strip_prefix("refs/heads/t-").or_else(pinned).and_then(leading)
    };
    let pins = kept_packs::kept(&project.root).unwrap_or_default();
    let pins = pins.iter().filter_map(|(name, _)| leading(name.strip_prefix("T-")?.split('/').next()?));
    refs.lines().filter_map(named).chain(pins).chain(folders).max().unwrap_or(0)
}

/// A task's branch is `t-3`, or `t-3-2` if that was taken. `t-3-login` is somebody's own.
fn leading(rest: &str) -> Option<i64> {
    let (number, repeat) = rest.split_once('-').unwrap_or((rest, "0"));
    repeat.parse::<u16>().and(number.parse::<u16>()).ok().map(i64::from)
}
