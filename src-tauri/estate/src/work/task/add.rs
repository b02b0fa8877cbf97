//! Adding tasks, and making them ready.

use std::path::Path;

use serde::{Deserialize, Serialize};
use watchbill_core::base::Type;
use watchbill_core::base::id::{ProjectId, TaskId};
use watchbill_core::model::project::Project;
use watchbill_core::model::task::{Task, TaskDraft, TaskMove, TaskState, Terms, list};
use watchbill_core::rules::next;
use watchbill_core::{Code, Error, Result};

use super::{kept_packs, load, next_ids, proposal, terms};
use crate::db::store::{Db, Keep, Tx};
use crate::sessions::registry::{self, Actor, Caller};
use crate::{Estate, sys::git};

/// What a file held.
#[derive(Debug, Serialize, Deserialize, Type)]
pub struct Added {
    pub tasks: Vec<Task>,
    /// It was a Markdown list, if only of one.
    pub is_list: bool,
}

pub(crate) fn add_task_file(estate: &Estate, caller: &Caller, path: &Path, is_typed: bool) -> Result<Added> {
    let (name, source) = (path.display().to_string(), terms::read_file("The task file", path)?);
    let is_named = |ending: &str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
    let is_list = is_named("md") || is_named("markdown") || list::is_list(&source);
    let drafts = match is_list {
        true => list::drafts(&name, &source, &TaskDraft::default())?,
        false => vec![TaskDraft::parse(&name, &source)?],
    };
    Ok(Added { tasks: add_tasks(estate, caller, &drafts, is_typed)?, is_list })
}

/// For a caller who is known to be what they seem.
pub fn add_task(estate: &Estate, caller: &Caller, draft: &TaskDraft) -> Result<Task> {
    Ok(add_tasks(estate, caller, std::slice::from_ref(draft), true)?.remove(0))
}

/// Adds all or none. What the owner typed is approved at once, and anything else waits for the button.
pub(crate) fn add_tasks(
    estate: &Estate,
    caller: &Caller,
    drafts: &[TaskDraft],
    is_typed: bool,
) -> Result<Vec<Task>> {
    let mut tasks = unnumbered(estate, caller, drafts)?;
    let in_repository = last_task_in(&caller.project);
    estate.db.write(Keep::Fact, |tx| {
        registry::admit(tx, caller)?;
        number(tx, &caller.project.id, &mut tasks, in_repository)?;
        match caller.actor {
            Actor::Owner if is_typed => tasks.iter_mut().for_each(|task| task.approved_at = Some(tx.now)),
            Actor::Owner => {
                tasks.iter_mut().for_each(|task| "an unknown session".clone_into(&mut task.author));
                proposal::offer(tx, &tasks, &caller.checkout)?;
            }
            Actor::Session(_) => proposal::offer(tx, &tasks, &caller.checkout)?,
        }
        // One may depend on a later one, so all are stored before any is made ready.
        tasks.iter().try_for_each(|task| super::save(tx, task, "was added"))?;
        tasks
            .iter_mut()
            .try_for_each(|task| release_if_due(tx, task).and_then(|()| super::save(tx, task, "")))
    })?;
    Ok(tasks)
}

/// The drafts of a list that is pasted as the outcome of `shared`.
pub(crate) fn pasted(shared: &TaskDraft) -> Result<Vec<TaskDraft>> {
    list::drafts("The list", &shared.outcome, shared)
}

/// The tasks that drafts would become. Nothing is stored.
pub(crate) fn preview_tasks(estate: &Estate, caller: &Caller, drafts: &[TaskDraft]) -> Result<Vec<Task>> {
    let mut tasks = unnumbered(estate, caller, drafts)?;
    number(&estate.db, &caller.project.id, &mut tasks, last_task_in(&caller.project)).map(|()| tasks)
}

pub(super) fn written(estate: &Estate, caller: &Caller, draft: &TaskDraft) -> Result<Task> {
    Ok(preview_tasks(estate, caller, std::slice::from_ref(draft))?.remove(0))
}

fn unnumbered(estate: &Estate, caller: &Caller, drafts: &[TaskDraft]) -> Result<Vec<Task>> {
    if drafts.is_empty() {
        return Err(Code::Invalid.because("The list of tasks is empty.", "Give at least one."));
    }
    if drafts.len() > list::MOST {
        return Err(Code::TooLarge.because(
            format!("The list holds {} tasks, and the limit is {}.", drafts.len(), list::MOST),
            "No task was added. Add them in parts.",
        ));
    }
    let author = registry::author(&estate.db, caller)?;
    let task = |(at, draft)| -> Result<Task> {
        let terms = terms::of_new(estate, caller, draft).map_err(|error| placed(error, at, drafts.len()))?;
        Ok(new_task(caller, &author, terms))
    };
    drafts.iter().enumerate().map(task).collect()
}

/// Its id and its digest come with `number`.
fn new_task(caller: &Caller, author: &str, Terms { spec, frozen, target }: Terms) -> Task {
    Task {
        digest: String::new().into(),
        id: String::new().into(),
        project: caller.project.id.clone(),
        state: TaskState::Pending,
        model: spec.model.clone(),
        spec,
        frozen,
        target,
        author: author.to_owned(),
        proposer: caller.actor.session().cloned(),
        created_at: crate::now(),
        edited_at: None,
        approved_at: None,
        worktree: None,
        attempts: Vec::new(),
        runner: None,
        cut_short: 0,
        problem: None,
        waiver: None,
        pull_request: None,
        integration: None,
        has_leftovers: false,
    }
}

/// Gives each its id. Among several, a dependency that is a plain number is the task in that place.
fn number(db: &Db, project: &ProjectId, tasks: &mut [Task], in_repository: i64) -> Result<()> {
    let ids: Vec<TaskId> = next_ids(db, project, in_repository)?.take(tasks.len()).collect();
    for (at, (task, id)) in tasks.iter_mut().zip(&ids).enumerate() {
        for typed in std::mem::take(&mut task.spec.depends_on) {
            let parent = match typed.as_str().trim_start_matches('#').parse::<usize>() {
                Err(_) => typed,
                Ok(place) => {
                    ids.get(place.wrapping_sub(1)).filter(|_| ids.len() > 1).cloned().ok_or_else(|| {
                        let error = Code::NotFound.because(
                            format!(
                                "The task depends on {place}, and no other is added with it in that place."
                            ),
                            format!("Name a stored task by its id, as T-{place}."),
                        );
                        placed(error, at, ids.len())
                    })?
                }
            };
            if !task.spec.depends_on.contains(&parent) {
                task.spec.depends_on.push(parent);
            }
        }
        (task.id, task.digest) = (id.clone(), Task::digest_of(id, &task.spec, &task.frozen));
    }
    let tasks = &*tasks;
    let check =
        |(at, task)| terms::must_have_parents(db, task, tasks).map_err(|it| placed(it, at, ids.len()));
    tasks.iter().enumerate().try_for_each(check)
}

/// Says which of several tasks an error is about.
fn placed(error: Error, at: usize, of: usize) -> Error {
    if of == 1 {
        return error;
    }
    error.code.because(
        format!("No task was added, because of task {} of {of}. {}", at + 1, error.message),
        error.hint,
    )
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
