//! The commits made and the files changed in an absence, as restore points saw them.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use watchbill_core::Result;
use watchbill_core::base::text;
use watchbill_core::model::{absence::Absence, project::Project, session::Session};
use watchbill_core::rules::away::{AwayLine, AwayOutcome};
use watchbill_gate::secret;

use crate::guard::points::{Store, Trail};
use crate::{Estate, db::open, sessions::registry, views::review};

type Lines = Vec<(AwayOutcome, AwayLine)>;

/// Finding them asks git, and the window asks for the same absence at every look until it is dismissed.
static LAST: Mutex<Option<(PathBuf, Absence, Lines)>> = Mutex::new(None);

pub(super) fn during(estate: &Estate, projects: &[Project], absence: Absence) -> Result<Lines> {
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if last.as_ref().is_none_or(|(folder, period, _)| *folder != estate.layout.estate || *period != absence) {
        let mut lines = Vec::new();
        for project in projects {
            open::apart(estate, in_project(estate, project, absence).map(|found| lines.extend(found)))?;
        }
        *last = Some((estate.layout.estate.clone(), absence, lines));
    }
    // A project can have been forgotten since.
    let is_known =
        |(_, line): &&(AwayOutcome, AwayLine)| projects.iter().any(|it| it.id == line.subject.project);
    Ok(last.iter().flat_map(|it| &it.2).filter(is_known).cloned().collect())
}

fn in_project(estate: &Estate, project: &Project, Absence { since, until }: Absence) -> Result<Lines> {
    let mut sessions = registry::seen_since(&estate.db, &project.id, since)?;
    sessions.retain(|it| review::first_change_at(it).is_some_and(|at| at <= until));
    let mut lines = Vec::new();
    let store = if sessions.is_empty() { None } else { Store::existing(estate, project)? };
    let Some(store) = store else { return Ok(lines) };
    for session in &sessions {
        let mut trail = Trail::default();
        store.follow(session, [since, until], &mut trail)?;
        let names: Vec<_> = trail.names(&session.checkout).iter().map(|it| secret::mask(it)).collect();
        let line = trail.last_change_at().and_then(|at| AwayLine::changed(session, &names, at));
        lines.extend(line.map(|it| (AwayOutcome::Changed, it)));
    }
    for commit in store.commits_written(since, until)? {
        let what = format!("{} {}", text::short_commit(&commit.id), secret::mask(&commit.subject));
        let was_at_work =
            |it: &Session| it.checkout == commit.checkout && review::first_change_at(it) < Some(commit.at);
        let line = match sessions.iter().find(|it| commit.session.as_ref() == Some(&it.id)) {
            Some(session) => AwayLine::new(session, &what, commit.at),
            None if sessions.iter().any(was_at_work) => AwayLine::new(project, &what, commit.at),
            // No session was at work there, so it is the owner's own.
            None => continue,
        };
        lines.push((AwayOutcome::Committed, line));
    }
    Ok(lines)
}
