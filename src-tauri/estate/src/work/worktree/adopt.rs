//! Setting up a worktree that Watchbill did not make, such as a harness's own, when a session first comes there.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use watchbill_core::model::{event::Topic, notice::Notice, policy::Policy, project::Project};
use watchbill_core::prompts::worktree as words;
use watchbill_core::{Error, Result};

use super::{products, setup};
use crate::db::store::{Keep, Tx};
use crate::sys::{files, locate, process};
use crate::{Estate, sessions::registry};

/// In the worktree's git directory. It is locked while a set-up runs, and not empty once one has begun.
const LOCK: &str = "watchbill-set-up";

pub(super) fn lock(checkout: &Path) -> Result<File> {
    let path = super::own_directory(checkout)?.join(LOCK);
    let file = files::open_private(&path)?;
    file.lock().map(|()| file).map_err(|cause| Error::io("lock", &path, cause))
}

pub(crate) fn is_being_set_up(checkout: &Path) -> bool {
    let file = locate::git_directory(checkout).and_then(|own| File::open(own.join(LOCK)).ok());
    file.is_some_and(|file| matches!(file.try_lock_shared(), Err(fs::TryLockError::WouldBlock)))
}

/// For a hook: it looks at a few files, and leaves the work to a process of its own.
pub(crate) fn adopt_if_new(estate: &Estate, project: &Project, policy: &Policy, checkout: &Path) {
    let has_steps = || {
        policy.worktrees.setup.is_some()
            || checkout.join(".gitmodules").exists()
            || project.root.join(setup::INCLUDE_FILE).exists()
    };
    if is_new(project, checkout) && has_steps() && !is_being_set_up(checkout) {
        process::detach(
            &estate.layout,
            &["adopt-worktree", project.id.as_str(), &checkout.to_string_lossy()],
        );
    }
}

fn is_new(project: &Project, checkout: &Path) -> bool {
    checkout != project.root
        && locate::is_linked_worktree(checkout)
        && !super::is_scratch(checkout)
        && !products::is_noted(checkout)
}

/// A set-up that fails is not run again, and one that was killed is.
pub(crate) fn adopt(estate: &Estate, project: &Project, checkout: &Path) -> Result<()> {
    if !is_new(project, checkout) {
        return Ok(());
    }
    let mut lock = lock(checkout)?;
    if !is_new(project, checkout) {
        return Ok(());
    }
    let outcome = set_up_if_bare(estate, project, checkout, &mut lock);
    // Or else every hook would start it again.
    if !products::is_noted(checkout) {
        products::note_none(checkout)?;
    }
    let line = match &outcome {
        Ok(false) => return Ok(()),
        Ok(true) => format!("Set up the worktree {}", estate.layout.short(checkout)),
        Err(_) => format!("The worktree {} could not be set up", estate.layout.short(checkout)),
    };
    estate.db.write(Keep::Fact, |tx| {
        conclude(tx, project, checkout, outcome.as_ref().err())?;
        tx.event(Topic::Worktrees, &project.id, None, &line)
    })?;
    // The owner sees it among the faults.
    outcome.map(drop).map_err(|error| Error { message: format!("{line}. {}", error.message), ..error })
}

/// False if it was left alone: `npm ci` would delete the `node_modules` that its owner has there, or has linked to.
fn set_up_if_bare(estate: &Estate, project: &Project, checkout: &Path, lock: &mut File) -> Result<bool> {
    let has_begun = lock.metadata().is_ok_and(|it| it.len() > 0);
    if !has_begun && products::has_any(checkout)? {
        return Ok(false);
    }
    lock.write_all(b"begun\n").map_err(|cause| Error::io("write in", checkout, cause))?;
    let before = products::differences(checkout)?;
    estate.db.write(Keep::Activity, |tx| {
        for session in registry::live_in(tx, &project.id)?.iter().filter(|it| it.checkout == checkout) {
            registry::tell(tx, Some(&session.id), Notice::quiet(words::being_set_up()))?;
        }
        Ok(())
    })?;
    let ran =
        setup::furnish(estate, project, checkout).and_then(|()| setup::run_setup(estate, project, checkout));
    ran.and(products::note(&estate.layout, checkout, Some(&before))).map(|()| true)
}

/// A session that has not yet heard of the set-up need not hear that it went well.
fn conclude(tx: &Tx, project: &Project, checkout: &Path, failure: Option<&Error>) -> Result<()> {
    for mut session in registry::live_in(tx, &project.id)?.into_iter().filter(|it| it.checkout == checkout) {
        let is_unheard = |it: &mut Notice| it.text == words::being_set_up() && it.carrier.is_none();
        let has_heard = session.tracking.notices.extract_if(.., is_unheard).count() == 0;
        if let Some(news) = failure.map(words::not_set_up).or(has_heard.then(words::set_up)) {
            session.tell(Notice::quiet(news));
        }
        registry::save(tx, &session)?;
    }
    Ok(())
}
