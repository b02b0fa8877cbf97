//! The owner's replies. The words as typed are only ever in the session's queue, and leave with their notice.

use watchbill_core::base::id::{MessageId, SessionId};
use watchbill_core::model::notice::{Deliverable, Delivery, Notice};
use watchbill_core::model::session::{OPEN_QUESTION, Session, StatusEvent};
use watchbill_core::model::steering::OwnerReply;
use watchbill_core::{Result, prompts};
use watchbill_gate::secret;

use crate::db::store::{Db, Tx, json};

/// The caller saves `session`, here and below.
pub(crate) fn queue(tx: &Tx, session: &mut Session, words: &str) -> Result<OwnerReply> {
    let reply = OwnerReply {
        id: crate::new_id(),
        session: session.id.clone(),
        text: secret::mask(words),
        state: Delivery::Queued,
        why: None,
        can_be_withdrawn: true,
        sent_at: tx.now,
    };
    session.let_replies_wake(true);
    session.tracking.check_wakes = 0;
    session.tell(Notice::whole(
        Deliverable::Reply(reply.id.clone()),
        prompts::steering::reply(&reply.id, words),
    ));
    save(tx, &reply).map(|()| reply)
}

/// From here on the harness's record has the words, and Watchbill keeps no copy.
pub(crate) fn delivered(tx: &Tx, session: &mut Session, id: &MessageId) -> Result<()> {
    session.observe(StatusEvent::DoneWaiting(OPEN_QUESTION.to_owned()), tx.now);
    remove(tx, session, id)
}

pub(crate) fn remove(tx: &Tx, session: &mut Session, id: &MessageId) -> Result<()> {
    session.untell(Deliverable::Reply(id.clone()));
    tx.run("DELETE FROM owner_replies WHERE id = ?", [id.as_str()]).map(drop)
}

/// Words meant for one moment are not sprung on the session when it is resumed.
pub(crate) fn session_closed(tx: &Tx, session: &mut Session) -> Result<()> {
    session.tracking.notices.retain(|it| it.reply().is_none());
    let why = Some("The session closed before this reached it.".to_owned());
    undelivered(tx, &session.id)?
        .into_iter()
        .try_for_each(|it| save(tx, &OwnerReply { state: Delivery::Undeliverable, why: why.clone(), ..it }))
}

/// Oldest first.
pub(crate) fn undelivered(db: &Db, session: &SessionId) -> Result<Vec<OwnerReply>> {
    db.docs("SELECT doc FROM owner_replies WHERE session = ? ORDER BY rowid", [session.as_str()])
}

pub(crate) fn find(db: &Db, id: &MessageId) -> Result<Option<OwnerReply>> {
    db.doc("SELECT doc FROM owner_replies WHERE id = ?", [id.as_str()])
}

fn save(tx: &Tx, reply: &OwnerReply) -> Result<()> {
    let sql = "INSERT INTO owner_replies VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET doc = ?3";
    tx.run(sql, (reply.id.as_str(), reply.session.as_str(), json(reply)?)).map(drop)
}
