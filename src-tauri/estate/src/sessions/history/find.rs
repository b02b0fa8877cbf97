//! Which project each past session was in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use watchbill_core::Result;
use watchbill_core::model::history::FoundProject;
use watchbill_harness::past::{self, Past, PastSession};

use super::removed;
use crate::sys::locate::{self, Top};
use crate::{Estate, projects::project, sessions::registry};

/// The keys of the folders that count as projects.
type Keys = BTreeSet<PathBuf>;

/// The projects that the harnesses' transcripts name, other than those connected. Newest first.
pub fn found_projects(estate: &Estate) -> Result<Vec<FoundProject>> {
    let (connected, home) = (project_keys(estate)?, locate::resolve(&estate.layout.user.home));
    // Connecting the home folder would put every project below it under one lease.
    let is_offered = |root: &Path| root.is_dir() && !home.starts_with(root);
    let folders = by_folder(past::find(&estate.layout.user).sessions);
    let mut found = BTreeMap::<PathBuf, FoundProject>::new();
    // A folder sorts before those inside it, so a plain one is found first and takes them in.
    let mut keys = connected.clone();
    for (folder, sessions) in folders {
        let top = nearest(&folder, &keys).filter(|top| !home.starts_with(top.root()));
        let top = top.unwrap_or(Top { checkout: folder, common: None });
        if is_among(&top, &connected) || !is_offered(top.root()) {
            continue;
        }
        keys.insert(top.key().to_owned());
        let project = found.entry(top.key().to_owned()).or_insert_with(|| FoundProject {
            name: project::name_of(top.root()),
            root: top.root().to_owned(),
            sessions: 0,
            harnesses: Vec::new(),
            last_at: Default::default(),
        });
        for session in sessions {
            project.sessions += 1;
            project.last_at = project.last_at.max(session.written_at);
            if let Err(place) = project.harnesses.binary_search(&session.harness) {
                project.harnesses.insert(place, session.harness);
            }
        }
    }
    let mut found: Vec<_> = found.into_values().filter(|it| it.root.to_str().is_some()).collect();
    found.sort_by_key(|it| std::cmp::Reverse(it.last_at));
    Ok(found)
}

/// How many of a project's past sessions the estate does not have.
pub(crate) fn count_importable(estate: &Estate, top: &Top) -> Result<u32> {
    past_of(estate, top)?.sessions.iter().try_fold(0, |count, past| {
        let known = registry::by_thread(&estate.db, past.harness, &past.thread)?;
        Ok(count + u32::from(known.is_none()))
    })
}

/// A project's past sessions, each with its checkout as its folder.
pub(crate) fn past_of(estate: &Estate, project: &Top) -> Result<Past> {
    place_past(estate, project, &[]).map(|(past, _)| past)
}

/// The same, with those from the folders in `from`, and then those that can't be placed in any project.
pub(super) fn place_past(
    estate: &Estate,
    project: &Top,
    from: &[PathBuf],
) -> Result<(Past, Vec<PastSession>)> {
    let (mut keys, home) = (project_keys(estate)?, locate::resolve(&estate.layout.user.home));
    keys.insert(project.key().to_owned());
    let mut past = past::find(&estate.layout.user);
    let (mut tops, mut homeless) = (BTreeMap::new(), Vec::new());
    for mut session in std::mem::take(&mut past.sessions) {
        match tops.entry(session.folder.clone()).or_insert_with_key(|folder| nearest(folder, &keys)) {
            Some(top) if top.key() == project.key() => {
                session.folder.clone_from(&top.checkout);
                past.sessions.push(session);
            }
            // A repository of dotfiles lies around every folder, and says nothing of one that is gone.
            Some(top) if !home.starts_with(top.root()) => {}
            _ if session.folder.exists() => {}
            _ => homeless.push(session),
        }
    }
    let (own, others) = removed::sort(&estate.db, project, from, homeless)?;
    past.sessions.extend(own);
    past.sort();
    let mut unplaced = Vec::new();
    for session in others {
        if registry::by_thread(&estate.db, session.harness, &session.thread)?.is_none() {
            unplaced.push(session);
        }
    }
    Ok((past, unplaced))
}

fn project_keys(estate: &Estate) -> Result<Keys> {
    let keys = estate.db.all("SELECT key FROM projects", (), |row| row.get::<_, String>(0))?;
    Ok(keys.into_iter().map(PathBuf::from).collect())
}

fn by_folder(sessions: Vec<PastSession>) -> BTreeMap<PathBuf, Vec<PastSession>> {
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    for session in sessions {
        folders.entry(locate::resolve(&session.folder)).or_default().push(session);
    }
    folders
}

/// A repository keeps its own sessions, so that a project around it does not take them before it is connected.
fn nearest(folder: &Path, keys: &Keys) -> Option<Top> {
    locate::upwards(folder).find(|top| top.common.is_some() || is_among(top, keys))
}

/// A plain folder may have become a repository since it was connected.
fn is_among(top: &Top, keys: &Keys) -> bool {
    keys.contains(top.key()) || keys.contains(top.root())
}
