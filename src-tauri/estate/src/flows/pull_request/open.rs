//! Pushes accepted work, and opens its pull request or brings that up to date. Each step first asks what is there
//! already, so the whole can be run again after a kill at any point.

use std::path::Path;

use serde_json::json;
use watchbill_core::base::{id::ProjectId, text};
use watchbill_core::model::project::Project;
use watchbill_core::model::pull_request::{PullRequest, PullRequestRoute, PullRequestState, Pushed};
use watchbill_core::model::task::{Integration, IntegrationState, Landing, Task};
use watchbill_core::rules::publishing::{self, LocalFolders};
use watchbill_core::{Code, Result};

use super::{branch, follow, gh, look, route};
use crate::{Estate, projects::project, sys::git, work::task};

const CREATE: &str = "mutation Create($input: CreatePullRequestInput!) {
  createPullRequest(input: $input) { pullRequest { number } }
}";
const DESCRIPTION: &str = "query Description($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { id body } }
}";
const UPDATE: &str = "mutation Update($input: UpdatePullRequestInput!) {
  updatePullRequest(input: $input) { pullRequest { number } }
}";

/// Where the task's pull request would go, or why it could not be opened now.
pub(crate) fn foresee(estate: &Estate, project: &ProjectId, id: &str) -> Result<PullRequestRoute> {
    route::checked(&project::get(estate, project)?, &task::load(&estate.db, project, id)?)
}

/// For the process that lands `task`.
pub(crate) fn open(estate: &Estate, project: &Project, task: &Task) -> Result<()> {
    let (route, local) = (route::checked(project, task)?, local_folders(estate, project, task));
    let target = route::target(task)?;
    let mut pull = match carried_on(task, &route)? {
        Some(earlier) => earlier,
        None => {
            let wanted = publishing::branch(task, &local);
            let name = branch::free_name(&project.root, &route.head.remote, &wanted, target)?;
            PullRequest::new(route, name, target.to_owned())
        }
    };
    if pull.state != Some(PullRequestState::Merged) {
        let commit = push(estate, project, task, &mut pull)?;
        let description = publishing::description(task, route::audit(task)?, &commit, &local);
        match pull.number {
            Some(number) => update(&pull, number, target, &description)?,
            None => pull.number = Some(create(task, &pull, &publishing::title(task, &local), &description)?),
        }
        (pull.state, pull.holdup, pull.target) = (Some(PullRequestState::Open), None, target.to_owned());
    }
    task::change_own_task(estate, task, |tx, task| {
        let proposed = Integration::new(IntegrationState::Proposed, Landing::PullRequest, tx.now);
        (task.pull_request, task.integration, task.runner) = (Some(pull), Some(proposed), None);
        follow::start_afresh(tx, task).map(|()| "is in a pull request".to_owned())
    })
}

/// The task's earlier pull request, unless that has ended without this work.
fn carried_on(task: &Task, route: &PullRequestRoute) -> Result<Option<PullRequest>> {
    let is_same = |it: &&PullRequest| it.route.base.id == route.base.id && it.route.head.id == route.head.id;
    let Some(earlier) = task.pull_request.as_ref().filter(is_same) else { return Ok(None) };
    let mut pull = PullRequest { route: route.clone(), ..earlier.clone() };
    if let Some(look) = look::at(&pull)? {
        pull.take_in(&look);
    }
    let goes_on = match pull.state {
        None | Some(PullRequestState::Open) => true,
        Some(PullRequestState::Merged) => pull.holds.as_ref() == Some(&route::audit(task)?.commit),
        Some(PullRequestState::Closed) => false,
    };
    Ok(goes_on.then_some(pull))
}

/// Returns the commit of Watchbill's that the branch then holds.
fn push(estate: &Estate, project: &Project, task: &Task, pull: &mut PullRequest) -> Result<String> {
    let (root, audited) = (&project.root, &route::audit(task)?.commit);
    let commit = match pull.pushes.last().filter(|it| it.audited == *audited) {
        Some(tried) => tried.commit.clone(),
        None => owners_commit(estate, project, task, audited)?,
    };
    let tip = branch::tip(root, pull)?;
    if !branch::holds(root, pull, tip.as_deref(), &commit)? {
        branch::must_lose_nothing(root, pull, tip.as_deref(), &commit)?;
        pull.pushes.retain(|it| it.commit != commit);
        pull.pushes.push(Pushed { commit: commit.clone(), audited: audited.clone() });
        keep(estate, task, pull)?;
        branch::push(root, pull, tip.as_deref(), &commit)?;
    }
    pull.holds = Some(audited.clone());
    keep(estate, task, pull).map(|()| commit)
}

fn owners_commit(estate: &Estate, project: &Project, task: &Task, audited: &str) -> Result<String> {
    let commit = task::as_owners_commit(estate, project, task)?;
    let changed = git::act(
        &project.root,
        &["diff-tree", "-r", "--name-only", "--ignore-submodules=none", audited, &commit],
    )?;
    if changed.is_empty() {
        return Ok(commit);
    }
    let changed: Vec<String> = changed.lines().map(String::from).collect();
    Err(Code::Refused.because(
        format!(
            "Your commit hook changed {}, so the work is no longer what was audited.",
            text::some_of(&changed, 8)
        ),
        "Nothing was pushed. Request a correction that runs the hook's tools.",
    ))
}

/// Fails once the task has been stopped or edited, so that nothing more is published.
fn keep(estate: &Estate, task: &Task, pull: &PullRequest) -> Result<()> {
    let mut is_ours = false;
    task::change_own_task(estate, task, |tx, task| {
        (task.pull_request, is_ours) = (Some(pull.clone()), true);
        follow::start_afresh(tx, task).map(|()| String::new())
    })?;
    is_ours
        .then_some(())
        .ok_or_else(|| Code::Stale.because("The task has changed.", "Nothing more was done."))
}

fn create(task: &Task, pull: &PullRequest, title: &str, description: &str) -> Result<u32> {
    let PullRequestRoute { base, head } = &pull.route;
    let from = match head.repository.split_once('/').filter(|_| head.id != base.id) {
        Some((owner, _)) => format!("{owner}:{}", pull.branch),
        None => pull.branch.clone(),
    };
    let input = json!({
        "repositoryId": base.id, "baseRefName": route::target(task)?, "headRefName": from, "title": title, "body": description,
    });
    let made = gh::ask(&base.host, CREATE, json!({ "input": input }))?;
    look::number(&made["createPullRequest"]["pullRequest"]["number"]).ok_or_else(|| look::unreadable(base))
}

fn update(pull: &PullRequest, number: u32, target: &str, description: &str) -> Result<()> {
    let base = &pull.route.base;
    let found = gh::ask(&base.host, DESCRIPTION, look::named(base, "number", number))?;
    let found = &found["repository"]["pullRequest"];
    let body =
        publishing::updated(found["body"].as_str().ok_or_else(|| look::unreadable(base))?, description);
    let mut input = json!({ "pullRequestId": found["id"], "body": body });
    // Unless the task has been edited, a base that somebody chose on GitHub stays.
    if pull.target != target {
        input["baseRefName"] = json!(target);
    }
    gh::ask(&base.host, UPDATE, json!({ "input": input })).map(drop)
}

fn local_folders(estate: &Estate, project: &Project, task: &Task) -> LocalFolders {
    let named = |folder: &Path, stand_in| (folder.to_string_lossy().into_owned(), stand_in);
    let mut folders: Vec<_> = task.attempts.iter().map(|it| named(&it.checkout, ".")).collect();
    folders.extend([
        named(&project.root, "."),
        named(&estate.layout.estate, "$WATCHBILL_HOME"),
        named(&estate.layout.user.home, "~"),
    ]);
    folders.sort_by_key(|it| std::cmp::Reverse(it.0.len()));
    LocalFolders(folders)
}
