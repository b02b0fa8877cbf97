//! Removing a worktree. Its branch stays, and all else that is only there is saved first.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use watchbill_core::base::Type;
use watchbill_core::model::point::{PointId, UnsavedFile, WhyUnsaved};
use watchbill_core::model::{event::Topic, project::Project};
use watchbill_core::{Code, Error, Result};

use crate::guard::points::{self, Label};
use crate::projects::{ledger, project};
use crate::sessions::{launch, registry};
use crate::sys::git::{self, Listed};
use crate::{Estate, db::leases, db::store::Keep, sys::window::Window};

#[derive(Debug, Serialize, Deserialize, Type)]
pub struct Removal {
    /// The branch that holds its commits.
    pub branch: Option<String>,
    /// The restore point that brings it back, with its uncommitted work.
    pub saved: Option<PointId>,
}

pub fn remove_worktree(estate: &Estate, _: &Window, project: &Project, path: &Path) -> Result<Removal> {
    remove(estate, project, path)
}

pub fn remove(estate: &Estate, project: &Project, path: &Path) -> Result<Removal> {
    let listed = super::listed(project)?;
    let Some(Listed { head, .. }) = listed.iter().find(|it| it.path == path && it.path != project.root)
    else {
        return Err(Code::Refused
            .because(format!("{} is not a linked worktree.", path.display()), "Choose one from the list."));
    };
    must_be_unused(estate, project, path, listed.iter().map(|it| &it.path))?;
    let name = format!("{}-{}", project::name_of(path), &crate::new_id::<String>()[24..]);
    let saved = path.exists().then(|| save(estate, project, path)).transpose()?;
    let mut removal = Removal { branch: head.branch.clone(), saved };
    if head.branch.is_none() {
        let commit =
            head.commit.as_deref().ok_or_else(|| Error::internal("git lists no HEAD for the worktree"))?;
        let branch = removal.branch.insert(format!("saved/{}", super::free_worktree_name(project, &name)));
        git::act(&project.root, &["branch", branch, commit])?;
    }
    git::act(&project.root, &["worktree", "remove", "--force", &path.to_string_lossy()])?;
    super::products::forget_removed(&project.root);
    let saved = saved.map(|point| format!("; `watchbill rewind {point}` brings it back"));
    let line = format!("Removed the worktree {}{}", path.display(), saved.unwrap_or_default());
    estate.db.write(Keep::Fact, |tx| {
        ledger::note(tx, &project.id, &line)?;
        tx.event(Topic::Worktrees, &project.id, None, &line)
    })?;
    estate.outdate_copies(&project.id);
    Ok(removal)
}

/// It is then the checkout's newest point, which is never thinned away.
fn save(estate: &Estate, project: &Project, path: &Path) -> Result<PointId> {
    let label = Label { kept_until: Some(crate::now()), ..Label::OUTSIDE };
    let point = points::take_point(estate, project, path, &label)?.id;
    let (store, series) = points::holding(estate, project, point)?;
    // The worktree's own commits stay in the repository, and a socket holds nothing.
    let is_lost = |it: &UnsavedFile| it.path != ".git" && it.why != WhyUnsaved::Special.in_words();
    store.unsaved(&series)?.into_iter().find(is_lost).map_or(Ok(point), |file| {
        Err(Code::Refused.because(
            format!("{} can't be saved, because {}.", file.path, file.why),
            "Nothing was removed. Move or delete that, then try again.",
        ))
    })
}

fn must_be_unused<'a>(
    estate: &Estate,
    project: &Project,
    path: &Path,
    mut all: impl Iterator<Item = &'a PathBuf>,
) -> Result<()> {
    let lease = leases::load(&estate.db, &project.id, path)?;
    let live = estate.db.whole(|| registry::live_in(&estate.db, &project.id))?;
    let user = live
        .iter()
        .find(|it| it.checkout == path || lease.hold_of(&it.id).is_some())
        .map(|it| it.title.clone());
    let is_starting = estate
        .db
        .whole(|| launch::open(&estate.db))?
        .iter()
        .any(|it| it.state.is_pending() && it.checkout == path);
    let nested =
        all.find(|other| *other != path && other.starts_with(path)).map(|other| other.display().to_string());
    let set_up = super::is_being_set_up(path).then(|| "A set-up that is still running".to_owned());
    match user.or(nested).or(set_up).or(is_starting.then(|| "A session that is starting".to_owned())) {
        Some(user) => {
            Err(Code::Refused.because(format!("{user} is in this worktree."), "End or remove that first."))
        }
        None => Ok(()),
    }
}
