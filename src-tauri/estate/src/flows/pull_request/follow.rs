//! Looks at pull requests, now or when it is due, and does what follows for their tasks.

use serde::{Deserialize, Serialize};
use watchbill_core::base::id::{ProjectId, TaskId};
use watchbill_core::base::{Type, time::Timestamp};
use watchbill_core::model::pull_request::{PullRequest, PullRequestLook, PullRequestNews, PullRequestState};
use watchbill_core::model::task::{Integration, IntegrationState, Landing, Task, TaskState};
use watchbill_core::model::{event::Topic, project::Project};
use watchbill_core::rules::{away::AwayOutcome, pull_request as rules};
use watchbill_core::{Code, Error, Result};

use super::{branch, look, route};
use crate::db::store::{Db, Keep, Tx};
use crate::db::{open, outcomes};
use crate::flows::target::{self, Progress};
use crate::{Estate, projects::project, sys::git, work::task};

#[derive(Debug, Serialize, Deserialize, Type)]
pub struct PullRequestView {
    pub url: Option<String>,
    #[serde(flatten)]
    pub pull: PullRequest,
    #[serde(flatten)]
    pub news: PullRequestNews,
    /// Watchbill looks at it unasked.
    pub is_followed: bool,
}

/// Apart from the task and the news, so that finding nothing due costs next to nothing.
#[derive(Serialize, Deserialize)]
struct Due {
    project: ProjectId,
    task: TaskId,
    at: Timestamp,
}

fn news_row(task: &Task) -> String {
    format!("pull-request/{}/{}", task.project, task.id)
}

fn due_row(task: &Task) -> String {
    format!("pull-request-due/{}/{}", task.project, task.id)
}

pub(super) fn news(db: &Db, task: &Task) -> Result<PullRequestNews> {
    Ok(db.if_readable(db.get(&news_row(task)))?.flatten().unwrap_or_default())
}

pub(super) fn pull_of(task: &Task) -> Result<&PullRequest> {
    task.pull_request.as_ref().ok_or_else(|| {
        Code::NotFound.because(
            format!("{} has no pull request.", task.id),
            "In the window, choose Pull request as you accept it.",
        )
    })
}

/// As of the last look.
pub(crate) fn view(estate: &Estate, project: &ProjectId, id: &str) -> Result<PullRequestView> {
    let task = task::load(&estate.db, project, id)?;
    let pull = pull_of(&task)?.clone();
    Ok(PullRequestView {
        url: pull.url(),
        pull,
        news: news(&estate.db, &task)?,
        is_followed: rules::is_followed(&task),
    })
}

/// A failure to reach GitHub is in the view, beside the last look that worked.
pub(crate) fn look_now(estate: &Estate, project: &ProjectId, id: &str) -> Result<PullRequestView> {
    look_at(estate, &project::get(estate, project)?, &task::load(&estate.db, project, id)?)?;
    view(estate, project, id)
}

/// It asks GitHub only about those that are due, so it can be called as often as one likes.
pub(crate) fn look_at_all(estate: &Estate, project: &ProjectId) -> Result<()> {
    look_at_due(estate, Some(project))
}

pub(crate) fn look_at_due(estate: &Estate, only: Option<&ProjectId>) -> Result<()> {
    if estate.db.is_read_only() {
        return Ok(());
    }
    let look = |due: Due| {
        let (project, task) =
            (project::get(estate, &due.project)?, task::load(&estate.db, &due.project, due.task.as_str())?);
        match rules::is_followed(&task) {
            true if project.disconnected => Ok(()),
            true => look_at(estate, &project, &task),
            false => estate.db.write(Keep::Activity, |tx| tx.unset(&due_row(&task))),
        }
    };
    let all: Vec<Due> = estate.db.docs("SELECT doc FROM named WHERE name GLOB 'pull-request-due/*'", ())?;
    all.into_iter()
        .filter(|it| only.is_none_or(|project| *project == it.project) && rules::is_due(it.at, crate::now()))
        .try_for_each(|due| open::apart(estate, look(due)))
}

/// What was seen before a push says nothing of what is there after it.
pub(super) fn start_afresh(tx: &Tx, task: &Task) -> Result<()> {
    tx.set(&news_row(task), &PullRequestNews { changed_at: tx.now, ..PullRequestNews::default() })?;
    look_again_at(tx, task, tx.now)
}

fn look_again_at(tx: &Tx, task: &Task, at: Timestamp) -> Result<()> {
    match rules::is_followed(task) {
        true => tx.set(&due_row(task), &Due { project: task.project.clone(), task: task.id.clone(), at }),
        false => tx.unset(&due_row(task)),
    }
}

/// Whatever is landing it has the task to itself.
fn is_landing(task: &Task) -> bool {
    task.state == TaskState::Accepted && task.runner.is_some()
}

fn look_at(estate: &Estate, project: &Project, seen: &Task) -> Result<()> {
    let pull = pull_of(seen)?;
    if is_landing(seen) {
        return Ok(());
    }
    let earlier = news(&estate.db, seen)?.look;
    let found = match earlier {
        Some(look) if look.state == PullRequestState::Merged => Ok(Some(look)),
        _ => look::at(pull).map(|found| found.map(|look| look::with_logs(pull, look, earlier.as_ref()))),
    };
    // The target moves before the task is marked done, so that a kill between the two leaves it to be done again.
    let mut after = seen.clone();
    let mut not_here = None;
    if let (Ok(Some(look)), Some(pull)) = (&found, &mut after.pull_request) {
        pull.take_in(look);
        if look.state == PullRequestState::Merged
            && (rules::is_finished_by_merge(&after) || pull_of(seen)?.not_here.is_some())
        {
            not_here =
                bring_home(estate, project, &after, look.merged_commit()).err().map(|it| it.to_string());
        }
    }
    estate.db.write(Keep::Fact, |tx| {
        let mut task = task::load(tx, &seen.project, seen.id.as_str())?;
        // A push, a correction or another look has come between, and knows better.
        if task.pull_request != seen.pull_request || task.state != seen.state || is_landing(&task) {
            return Ok(());
        }
        let (before, mut news) = (task.clone(), news(tx, &task)?);
        let mut activity = String::new();
        news.failure = found.as_ref().err().cloned();
        if let Ok(Some(look)) = &found {
            if news.look.as_ref().is_none_or(|last| *last != PullRequestLook { at: last.at, ..look.clone() })
            {
                news.changed_at = tx.now;
            }
            news.look = Some(look.clone());
            activity = follow_from(tx, &mut task, look, not_here.clone())?;
        }
        tx.set(&news_row(&task), &news)?;
        look_again_at(tx, &task, rules::next_look(news.changed_at, tx.now))?;
        match task == before {
            true => tx.event(Topic::Output, &task.project, None, ""),
            false => task::save(tx, &task, &activity),
        }
    })
}

/// Returns a line for the worker's activity.
fn follow_from(tx: &Tx, task: &mut Task, look: &PullRequestLook, not_here: Option<String>) -> Result<String> {
    let pull = task.pull_request.as_mut().ok_or_else(|| Error::internal("a pull request has gone"))?;
    let (was_held_up, has_its_target) = (pull.holdup, task.target.as_ref() == Some(&pull.target));
    pull.take_in(look);
    (pull.holdup, pull.not_here) = (rules::holdup(pull, look), not_here);
    let (new_holdup, number) = (pull.holdup.filter(|it| Some(*it) != was_held_up), look.number);
    if !rules::is_finished_by_merge(task) {
        return Ok(String::new());
    }
    let proposed = Integration::new(IntegrationState::Proposed, Landing::PullRequest, tx.now);
    let state = task.integration.as_ref().filter(|it| it.method == Landing::PullRequest).map(|it| it.state);
    let is_proposed = state == Some(IntegrationState::Proposed);
    match look.state {
        PullRequestState::Merged => {
            task.integration =
                Some(Integration { commit: Some(look.merged_commit().to_owned()), ..proposed });
            task::conclude(tx, task, Ok(()))
        }
        PullRequestState::Closed if is_proposed => {
            let why = format!(
                "Pull request #{number} was closed without being merged. Reopen it on GitHub, land the task again, or stop it."
            );
            task::conclude(tx, task, Err(why))
        }
        PullRequestState::Open if state.is_some() && has_its_target => {
            // It was reopened, or was opened just before a kill.
            if !is_proposed {
                (task.integration, task.cut_short) = (Some(proposed), 0);
            }
            if let Some(holdup) = new_holdup {
                let told = format!("Pull request #{number} {}", holdup.in_words());
                outcomes::note(tx, AwayOutcome::Stalled, &*task, &told)?;
                tx.event(Topic::Alerts, &task.project, None, &format!("{}: {told}", task.id))?;
            }
            Ok(String::new())
        }
        PullRequestState::Open | PullRequestState::Closed => Ok(String::new()),
    }
}

/// Has the local target branch take what was merged, so that the tasks which depend on it can start.
fn bring_home(estate: &Estate, project: &Project, task: &Task, merged: &str) -> Result<()> {
    let (root, target, remote) = (&project.root, route::target(task)?, &pull_of(task)?.route.base.remote);
    if git::is_ancestor(root, merged, &format!("refs/heads/{target}")) {
        return Ok(());
    }
    let copy =
        git::text(root, &["rev-parse", "--verify", "--quiet", &format!("refs/remotes/{remote}/{target}")]);
    let tip = match copy.filter(|it| git::is_ancestor(root, merged, it)) {
        Some(tip) => tip,
        None => branch::fetch(root, remote, target)?,
    };
    if !git::is_ancestor(root, merged, &tip) {
        return Err(Code::Refused.because(
            format!(
                "{remote}/{target} does not hold what was merged, which may have gone into another branch."
            ),
            format!("Merge that branch into {target}."),
        ));
    }
    catch_up(estate, project, task, &tip)
}

/// Fast-forwards the local target branch to the remote's `tip`.
pub(super) fn catch_up(estate: &Estate, project: &Project, task: &Task, tip: &str) -> Result<()> {
    let (root, target, remote) = (&project.root, route::target(task)?, &pull_of(task)?.route.base.remote);
    match git::ask(root, &["rev-parse", "--verify", "--quiet", &format!("refs/heads/{target}")])? {
        Some(from) if git::is_ancestor(root, tip, &from) => Ok(()),
        Some(from) if git::is_ancestor(root, &from, tip) => {
            // A later look tries again, so this one waits for nobody.
            let tell = |progress| match progress {
                Progress::Waiting(what) => Err(Code::Refused.because(format!("{what}."), "")),
                Progress::Moving => Ok(()),
            };
            let why = match target::advance_target(estate, project, task, (&from, tip), &tell) {
                Ok(true) => return Ok(()),
                Ok(false) => format!("{target} has just moved."),
                Err(error) => error.message,
            };
            Err(Code::Refused
                .because(why, format!("{target} can be brought up to date once that is out of the way.")))
        }
        Some(_) => Err(Code::Refused.because(
            format!("{target} has commits that {remote} lacks, so it was not moved."),
            format!("Merge {remote}/{target} into it, or rebase it."),
        )),
        None => Err(Code::NotFound.because(
            format!("There is no branch {target} here."),
            format!("Make it again with `git branch {target} {remote}/{target}`."),
        )),
    }
}
