//! The owner's card when a second writer is refused, and its two ways out.

use watchbill_core::{
    Result,
    approval::{Approval, ApprovalKind, Move},
    frame::Framed,
    id::{ApprovalId, Digest, ProjectId},
    lease::WayOut,
    project::Project,
    session::Session,
    text,
};

use super::Need;
use crate::{
    Estate, approval, new_id, project, registry,
    store::{Keep, Tx},
    window::Window,
};

impl Estate {
    pub fn resolve_collision(&self, _: &Window, id: &ApprovalId, way: WayOut) -> Result<Approval> {
        let card = approval::load(&self.db, id)?;
        card.state.after(Move::Approve)?;
        let (words, told) = match way {
            WayOut::Share => (
                "Share file by file".to_owned(),
                "the owner now shares this checkout file by file".to_owned(),
            ),
            WayOut::Worktree => {
                let project = self.project(&card.project)?;
                let path = self.add_worktree(
                    &project,
                    &self.free_worktree_name(&project, &card.asker),
                    &card.folder,
                )?;
                let told = format!(
                    "the owner has given you a worktree: {}. `cd` there, and work only there",
                    path.display()
                );
                (format!("Gave it the worktree {}", self.site.short(&path)), told)
            }
        };
        self.db.write(Keep::Fact, |tx| {
            let mut card = Approval { words: Some(words), ..approval::load(tx, id)? };
            approval::carry_out(tx, &mut card)?;
            if way == WayOut::Share {
                set_sharing(tx, &card.project, true)?;
            }
            registry::tell(
                tx,
                card.session.as_ref(),
                Framed::say(&format!("{told}. Try your write again.")),
            )?;
            Ok(card)
        })
    }

    pub fn set_shares_files(&self, id: &ProjectId, on: bool) -> Result<()> {
        self.db.write(Keep::Fact, |tx| set_sharing(tx, id, on))
    }
}

fn set_sharing(tx: &Tx, id: &ProjectId, on: bool) -> Result<()> {
    let project = Project { shares_files: on, ..project::load(tx, id)? };
    project::save(tx, &project, if on { "Files are shared" } else { "A checkout has one writer" })?;
    for mut session in
        registry::live_in(tx, id)?.into_iter().filter(|session| session.tracking.writing.is_empty())
    {
        super::narrow(tx, &mut session)?;
        registry::save(tx, &session)?;
    }
    Ok(())
}

/// What two sessions both want, in words.
pub fn contested(need: &Need, by_file: bool) -> String {
    let files: Vec<String> = need.claim.files.iter().cloned().collect();
    if by_file && !need.claim.whole {
        text::clip(&text::some_of(&files, 3), 300)
    } else {
        need.checkout.display().to_string()
    }
}

/// Repeats join the card that is there.
pub fn file(tx: &Tx, session: &Session, holder: &Session, need: &Need, what: &str) -> Result<()> {
    // The card names the checkout already.
    let what = if need.checkout.as_os_str() == what { "the same checkout" } else { what };
    let digest = Digest::of_parts(&["lease", session.id.as_str(), &need.checkout.to_string_lossy()]);
    let card = match approval::unsettled(tx, &digest)? {
        Some(earlier) => Approval { times_asked: earlier.times_asked + 1, ..earlier },
        None => Approval::new(new_id(), ApprovalKind::Lease, need.project.id.clone(), digest, tx.now),
    };
    let files: Vec<String> = need.claim.files.iter().cloned().collect();
    let card = Approval {
        session: Some(session.id.clone()),
        subject: Some(holder.id.to_string()),
        asker: session.title.clone(),
        summary: format!("{} and {} both want to write", session.title, holder.title),
        detail: if need.claim.whole {
            "A git command on the whole checkout".to_owned()
        } else {
            text::some_of(&files, 10)
        },
        folder: need.checkout.clone(),
        reason: format!("{} is writing in {what}.", holder.title),
        act: "second writer".to_owned(),
        ..card
    };
    approval::save(tx, &card)
}

/// The session has a lease now, or has closed.
pub fn withdraw(tx: &Tx, session: &Session) -> Result<()> {
    approval::withdraw(tx, &session.project, ApprovalKind::Lease, |card| {
        card.session.as_ref() == Some(&session.id)
    })
}
