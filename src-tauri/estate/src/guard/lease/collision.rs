//! A second writer: the owner's card, and telling the session when its way is clear.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use watchbill_core::Result;
use watchbill_core::base::id::{Digest, SessionId};
use watchbill_core::base::{text, time::Timestamp};
use watchbill_core::model::approval::{Approval, ApprovalKind};
use watchbill_core::model::lease::{Claim, Hold, Lease, Waiter};
use watchbill_core::model::notice::{Deliverable, Notice};
use watchbill_core::model::session::Session;
use watchbill_core::prompts::write_gate;

use super::Need;
use crate::db::store::{Db, Keep, Tx};
use crate::{Estate, db::leases, guard::approval, projects::policy, sessions::registry};

/// Of one session's refused writes in one checkout, the newest so many are remembered.
const WAITS_KEPT: usize = 16;

pub(super) fn named(claim: &Claim) -> String {
    text::clip(&text::some_of(&Vec::from_iter(claim.files.iter().cloned()), 3), 300)
}

/// What two sessions both want, in words.
pub(super) fn contested(checkout: &Path, wanted: &Claim, held: &Claim) -> String {
    if held.whole || held.is_empty() {
        return checkout.display().to_string();
    }
    let files = held.files.iter().filter(|file| Claim::of_file(file).meets(wanted)).cloned().collect();
    named(&Claim { whole: false, files })
}

fn digest(session: &SessionId, checkout: &Path) -> Digest {
    Digest::of_parts(&["lease", session.as_str(), &checkout.to_string_lossy()])
}

/// Repeats join the card that is there. It names neither session in its text, as either can be renamed.
pub(super) fn file(
    tx: &Tx,
    session: &Session,
    holder: &Session,
    need: &Need,
    claim: Claim,
    what: &str,
) -> Result<()> {
    let mut lease = leases::load(tx, &need.project.id, &need.checkout)?;
    let waiter = Waiter { session: session.id.clone(), claim };
    let (mut own, others): (Vec<_>, _) =
        lease.waiting.into_iter().filter(|it| *it != waiter).partition(|it| it.session == session.id);
    own.push(waiter);
    lease.waiting = [others, own.split_off(own.len().saturating_sub(WAITS_KEPT))].concat();
    leases::save(tx, &lease)?;

    let digest = digest(&session.id, &need.checkout);
    let card = match approval::unsettled(tx, &digest)? {
        Some(earlier) => Approval { times_asked: earlier.times_asked + 1, ..earlier },
        None => Approval::new(crate::new_id(), ApprovalKind::Lease, need.project.id.clone(), digest, tx.now),
    };
    let card = Approval {
        session: Some(session.id.clone()),
        asker: session.title.clone(),
        folder: need.checkout.clone(),
        act: "second writer".to_owned(),
        ..card
    };
    approval::save(tx, &about(card, &holder.id, &need.claim, what))
}

fn about(card: Approval, holder: &SessionId, wanted: &Claim, what: &str) -> Approval {
    // The card names the checkout already.
    let what = if card.folder.as_os_str() == what { "the same checkout" } else { what };
    Approval {
        subject: Some(holder.to_string()),
        summary: format!("Two sessions both want to write in {what}"),
        detail: if wanted.files.is_empty() {
            "A command on the whole checkout".to_owned()
        } else {
            named(wanted)
        },
        reason: format!("Another session is writing in {what}."),
        ..card
    }
}

/// The hold that is in a waiter's way. One whose holder can't be read is not known to have lapsed.
fn in_the_way<'a>(db: &Db, lease: &'a Lease, waiter: &'a Waiter, now: Timestamp) -> Result<Option<&'a Hold>> {
    let policy = db.if_readable(policy::trusted(db, &lease.project))?.unwrap_or_default();
    for hold in lease.rivals(&waiter.session, &waiter.claim) {
        let holder = db.if_readable(registry::load(db, &hold.session))?;
        if holder.is_none_or(|holder| super::stands(hold, &holder, &policy, now)) {
            return Ok(Some(hold));
        }
    }
    Ok(None)
}

/// Tells each session whose way is clear, and brings the cards up to date. The caller saves the lease, and is to save
/// the session `in_hand`, which would overwrite a notice.
pub(super) fn serve_waiters(tx: &Tx, lease: &mut Lease, in_hand: Option<&SessionId>) -> Result<()> {
    if lease.waiting.is_empty() {
        return Ok(());
    }
    let (mut still, mut freed) = (Vec::new(), BTreeMap::<SessionId, Claim>::new());
    for waiter in &lease.waiting {
        match in_the_way(tx, lease, waiter, tx.now)? {
            None if in_hand != Some(&waiter.session) => {
                let claim = freed.entry(waiter.session.clone()).or_default();
                claim.whole |= waiter.claim.whole;
                claim.files.extend(waiter.claim.files.iter().cloned());
            }
            hold => still.push((waiter.clone(), hold.cloned())),
        }
    }
    for (session, claim) in &freed {
        let what = contested(&lease.checkout, claim, claim);
        let notice = Notice::whole(
            Deliverable::Freed(lease.checkout.clone(), claim.clone()),
            write_gate::freed(&what),
        );
        tx.if_readable(registry::tell(tx, Some(session), notice))?;
    }
    // A card is about its session's newest write that is still in somebody's way.
    let newest: BTreeMap<_, _> =
        still.iter().filter_map(|(it, hold)| Some((&it.session, (&it.claim, hold.as_ref()?)))).collect();
    for (session, (wanted, hold)) in newest {
        let card = tx.if_readable(approval::unsettled(tx, &digest(session, &lease.checkout)))?.flatten();
        if let Some(card) = card.filter(|it| it.subject.as_deref() != Some(hold.session.as_str())) {
            let what = contested(&lease.checkout, wanted, &hold.claim);
            tx.if_readable(approval::save(tx, &about(card, &hold.session, wanted, &what)))?;
        }
    }
    lease.waiting = still.into_iter().map(|(waiter, _)| waiter).collect();
    withdraw_needless(tx, lease)
}

/// A session that is trying a write again need not be woken for it.
pub(super) fn untell(session: &mut Session, need: &Need) {
    let is_tried = |freed: &Claim| freed.files == need.claim.files || need.claim.whole;
    session.tracking.notices.retain(|notice| {
        !matches!(&notice.about, Some(Deliverable::Freed(checkout, freed)) if *checkout == need.checkout && is_tried(freed))
    });
}

/// Takes back the cards of sessions that no longer wait there.
pub(super) fn withdraw_needless(tx: &Tx, lease: &Lease) -> Result<()> {
    let waits = |card: &Approval| lease.waiting.iter().any(|it| card.session.as_ref() == Some(&it.session));
    let is_moot = |card: &Approval| card.folder == lease.checkout && !waits(card);
    tx.if_readable(approval::withdraw(tx, &lease.project, ApprovalKind::Lease, is_moot)).map(drop)
}

/// The session has closed, has handed over, or has a worktree now.
pub(crate) fn stop_waiting(tx: &Tx, session: &SessionId) -> Result<()> {
    for mut lease in leases::waited_for(tx)? {
        if lease.waiting.extract_if(.., |it| it.session == *session).count() > 0 {
            withdraw_needless(tx, &lease)?;
            leases::save(tx, &lease)?;
        }
    }
    Ok(())
}

/// Finds the waits that no release has ended: a holder has lapsed, or a task has let go of its checkout. `kept` gives the
/// checkouts in which a write would spoil an audit, and to which nobody is called back.
pub(crate) fn settle_waiters(estate: &Estate, kept: impl Fn() -> Result<Vec<PathBuf>>) -> Result<()> {
    for seen in leases::waited_for(&estate.db)? {
        let mut is_clear = false;
        for waiter in &seen.waiting {
            is_clear |= in_the_way(&estate.db, &seen, waiter, crate::now())?.is_none();
        }
        if is_clear && !kept()?.contains(&seen.checkout) {
            estate.db.write(Keep::Fact, |tx| {
                let mut lease = leases::load(tx, &seen.project, &seen.checkout)?;
                serve_waiters(tx, &mut lease, None)?;
                leases::save(tx, &lease)
            })?;
        }
    }
    Ok(())
}
