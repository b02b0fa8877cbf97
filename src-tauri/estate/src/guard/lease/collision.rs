//! The owner's card when a second writer is refused, and its two ways out.

use watchbill_core::Result;
use watchbill_core::base::id::{Digest, ProjectId};
use watchbill_core::base::text;
use watchbill_core::model::approval::{Approval, ApprovalKind};
use watchbill_core::model::{project::Project, session::Session};

use super::Need;
use crate::db::store::{Keep, Tx};
use crate::{Estate, guard::approval, projects::project, sessions::registry};

pub fn set_shares_files(estate: &Estate, id: &ProjectId, on: bool) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| set_sharing(tx, id, on))
}

pub(crate) fn set_sharing(tx: &Tx, id: &ProjectId, on: bool) -> Result<()> {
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
pub(super) fn contested(need: &Need, by_file: bool) -> String {
    let files: Vec<String> = need.claim.files.iter().cloned().collect();
    if by_file && !need.claim.whole {
        text::clip(&text::some_of(&files, 3), 300)
    } else {
        need.checkout.display().to_string()
    }
}

/// Repeats join the card that is there.
pub(super) fn file(tx: &Tx, session: &Session, holder: &Session, need: &Need, what: &str) -> Result<()> {
    // The card names the checkout already.
    let what = if need.checkout.as_os_str() == what { "the same checkout" } else { what };
    let digest = Digest::of_parts(&["lease", session.id.as_str(), &need.checkout.to_string_lossy()]);
    let card = match approval::unsettled(tx, &digest)? {
        Some(earlier) => Approval { times_asked: earlier.times_asked + 1, ..earlier },
        None => Approval::new(crate::new_id(), ApprovalKind::Lease, need.project.id.clone(), digest, tx.now),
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
pub(super) fn withdraw(tx: &Tx, session: &Session) -> Result<()> {
    approval::withdraw(tx, &session.project, ApprovalKind::Lease, |card| {
        card.session.as_ref() == Some(&session.id)
    })
}
