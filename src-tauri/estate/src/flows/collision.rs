//! The owner's way out of a collision: a worktree for the second writer, with its own work in it.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use watchbill_core::base::{id::ApprovalId, text};
use watchbill_core::model::approval::{Approval, ApprovalKind, Move};
use watchbill_core::model::{event::Topic, notice::Deliverable, project::Project, session::Session};
use watchbill_core::prompts::write_gate;
use watchbill_core::{Code, Result};

use crate::guard::{approval, lease};
use crate::work::worktree::{self, Carried};
use crate::{Estate, db::store::Keep, projects::project, sessions::registry, sys::window::Window};

/// Only the one open window gives worktrees, so a lock in this process is enough to make a second press wait.
static GIVING: Mutex<()> = Mutex::new(());

pub fn give_worktree(estate: &Estate, _: &Window, id: &ApprovalId) -> Result<Approval> {
    let _alone = GIVING.lock().unwrap_or_else(PoisonError::into_inner);
    let card = approval::load(&estate.db, id)?;
    card.state.after(Move::Approve)?;
    let project = project::get(estate, &card.project)?;
    let path = worktree_for(estate, &project, &card, &at_rest(estate, &card)?)?;
    // Setting a worktree up can take minutes.
    let session = at_rest(estate, &card)?;
    let Carried { moved, left } = worktree::carry(estate, &project, &session.id, &card.folder, &path)?;
    let mut words = format!("Gave it the worktree {}.", estate.layout.short(&path));
    for (files, what) in [(&moved, "Moved there"), (&left, "Left behind, as not its work alone")] {
        if !files.is_empty() {
            words += &format!(" {what}: {}.", text::clip(&text::some_of(files, 10), 600));
        }
    }
    estate.db.write(Keep::Fact, |tx| {
        let mut card = Approval { words: Some(words), ..approval::load(tx, id)? };
        // The other writer may have finished meanwhile. The files have moved all the same.
        if card.state.is_open() {
            approval::carry_out(tx, &mut card)?
        } else {
            approval::save(tx, &card)?
        }
        lease::stop_waiting(tx, &session.id)?;
        let mut session = registry::load(tx, &session.id)?;
        lease::release(tx, &mut session)?;
        session.tracking.notices.retain(|it| !matches!(it.about, Some(Deliverable::Freed(..))));
        registry::record(tx, &session, "The owner gave it a worktree")?;
        registry::tell(tx, Some(&session.id), write_gate::given_worktree(&path, &moved, &left))?;
        tx.event(Topic::Points, &project.id, None, "")?;
        tx.event(Topic::Worktrees, &project.id, None, "").map(|()| card)
    })
}

/// The card's session, provided that no call of its own could write over the files as they move.
fn at_rest(estate: &Estate, card: &Approval) -> Result<Session> {
    let asker = card.session.as_ref().filter(|_| card.kind == ApprovalKind::Lease);
    match registry::load_if_named(&estate.db, asker)?.filter(Session::is_live) {
        None => {
            Err(Code::Stale
                .because("No session waits at this card for a place to write.", "No file was moved."))
        }
        Some(session) if session.tracking.is_changing(&card.folder) => Err(Code::Refused.because(
            "The session is in the middle of a call there, so its files can't be moved yet.",
            "Press again once that call has ended, or interrupt the session first.",
        )),
        Some(session) => Ok(session),
    }
}

/// A session gets one. It is noted before anything moves, so a press after a failure finds it too.
fn worktree_for(estate: &Estate, project: &Project, card: &Approval, session: &Session) -> Result<PathBuf> {
    match session.tracking.worktrees.get(&project.id).filter(|path| path.join(".git").exists()) {
        Some(path) if *path == card.folder => Err(Code::Refused.because(
            "This is the worktree that the session was given. It is the other writer that does not belong there.",
            "Tell that one to work elsewhere, or let this one wait for it.",
        )),
        Some(path) => Ok(path.clone()),
        None => {
            // The name reaches sessions, so it is made from the plain title, and never from the headline.
            let name = worktree::free_worktree_name(project, &session.title);
            let path = worktree::add_worktree_inside(estate, project, &name, &card.folder)?;
            estate.db.write(Keep::Fact, |tx| {
                let mut session = registry::load(tx, &session.id)?;
                session.tracking.worktrees.insert(project.id.clone(), path.clone());
                registry::save(tx, &session).map(|()| path)
            })
        }
    }
}
