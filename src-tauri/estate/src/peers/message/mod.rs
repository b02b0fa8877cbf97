//! Messages: each is stored, handed over once, and reported as it stands.

pub(crate) mod far;
mod send;

use watchbill_core::base::frame::Framed;
use watchbill_core::base::id::{MessageId, SessionId};
use watchbill_core::model::approval::{Approval, ApprovalKind, ApprovalState};
use watchbill_core::model::notice::{Deliverable, Delivery};
use watchbill_core::model::{event::Topic, far_message, message::Message, session::Session};
use watchbill_core::{Code, Result};

use crate::db::store::{Db, Keep, Tx, json};
use crate::sessions::registry::{self, Actor, Caller};
use crate::{Estate, guard::approval};

pub use self::send::answer_question;
pub(crate) use self::send::send_message;

const SHOWN: i64 = 300;

/// The newest, newest first: all, or those that one session sent or was sent.
pub fn messages(estate: &Estate, session: Option<&SessionId>) -> Result<Vec<Message>> {
    let sql =
        "SELECT doc FROM messages WHERE ?1 IS NULL OR ?1 IN (sender, recipient) ORDER BY rowid DESC LIMIT ?2";
    estate.db.docs(sql, (session.map(SessionId::as_str), SHOWN))
}

/// For its sender, its recipient or the owner.
pub(crate) fn show(estate: &Estate, actor: &Actor, id: &MessageId) -> Result<Message> {
    let message = load(&estate.db, id)?;
    let is_party = |it| [message.from.as_ref(), message.to.as_ref()].contains(&Some(it));
    if actor.session().is_none_or(is_party) { Ok(message) } else { Err(missing(id)) }
}

/// Fetching delivers a message that was too large for a hook's reply.
pub(crate) fn fetch_message(estate: &Estate, caller: &Caller, id: &MessageId) -> Result<Message> {
    estate.db.write(Keep::Fact, |tx| {
        let message = receive(tx, caller, id, Delivery::Delivered)?;
        if let Some(mut session) = registry::load_if_named(tx, message.to.as_ref())? {
            session.untell(Deliverable::Message(id.clone()));
            registry::save(tx, &session)?;
        }
        Ok(message)
    })
}

pub(crate) fn acknowledge_message(estate: &Estate, caller: &Caller, id: &MessageId) -> Result<Message> {
    estate.db.write(Keep::Fact, |tx| receive(tx, caller, id, Delivery::Acknowledged))
}

fn receive(tx: &Tx, caller: &Caller, id: &MessageId, state: Delivery) -> Result<Message> {
    registry::admit(tx, caller)?;
    let mut message = load(tx, id)?;
    if caller.is_lane || message.to.is_none() || message.to.as_ref() != caller.actor.session() {
        return Err(Code::Refused.because(
            "Only the session that a message is for can take it, and none of its lanes.",
            "Carry on with your own work.",
        ));
    }
    message.move_to(state, tx.now)?;
    save(tx, &message).map(|()| message)
}

/// A hook has handed it over.
pub(crate) fn delivered(tx: &Tx, id: &MessageId) -> Result<()> {
    let mut message = load(tx, id)?;
    message.move_to(Delivery::Delivered, tx.now)?;
    save(tx, &message)
}

/// The caller saves `session`.
pub(crate) fn session_closed(tx: &Tx, session: &mut Session) -> Result<()> {
    let waiting = "SELECT doc FROM messages WHERE recipient = ? AND doc ->> 'state' = 'QUEUED'";
    for mut message in tx.docs::<Message>(waiting, [session.id.as_str()])? {
        session.untell(Deliverable::Message(message.id.clone()));
        let is_its_card = |card: &Approval| card.subject.as_deref() == Some(message.id.as_str());
        approval::withdraw(tx, &message.project, ApprovalKind::Message, is_its_card)?;
        give_up(tx, &mut message, far_message::CLOSED_FIRST, Framed::default())?;
    }
    Ok(())
}

/// The owner has decided on a held message, or declined a question.
pub(crate) fn decided(tx: &Tx, card: &Approval) -> Result<()> {
    let mut message = load(tx, &card.subject.clone().unwrap_or_default().into())?;
    message.is_held = false;
    match (card.kind, card.state) {
        (ApprovalKind::Question, _) => {
            read_by_owner(tx, &mut message)?;
            registry::tell(tx, message.from.as_ref(), message.declined().then(card.owners_words()))
        }
        (_, ApprovalState::Denied) => {
            give_up(tx, &mut message, far_message::NOT_ALLOWED, card.owners_words())
        }
        _ => save(tx, &message).and_then(|()| registry::tell(tx, message.to.as_ref(), message.notice())),
    }
}

fn read_by_owner(tx: &Tx, question: &mut Message) -> Result<()> {
    question.move_to(Delivery::Delivered, tx.now)?;
    question.move_to(Delivery::Acknowledged, tx.now)?;
    save(tx, question)
}

/// Its sender was told that it was queued, so it hears of this.
fn give_up(tx: &Tx, message: &mut Message, why: &str, words: Framed) -> Result<()> {
    message.move_to(Delivery::Undeliverable, tx.now)?;
    (message.problem, message.is_held) = (Some(why.to_owned()), false);
    registry::tell(tx, here(&message.from), message.given_up(why).then(words))?;
    save(tx, message)
}

fn missing(id: &MessageId) -> watchbill_core::Error {
    Code::NotFound
        .because(format!("You have no message with the id \"{id}\"."), "Give the message's own whole id.")
}

/// The party, if it is a session of this estate.
fn here(party: &Option<SessionId>) -> Option<&SessionId> {
    party.as_ref().filter(|it| far::host_of(Some(it)).is_none())
}

fn find(db: &Db, id: &MessageId) -> Result<Option<Message>> {
    db.doc("SELECT doc FROM messages WHERE id = ?", [id.as_str()])
}

fn load(db: &Db, id: &MessageId) -> Result<Message> {
    find(db, id)?.ok_or_else(|| missing(id))
}

fn save(tx: &Tx, message: &Message) -> Result<()> {
    let party = |id: &Option<SessionId>| id.as_ref().map(ToString::to_string).unwrap_or_default();
    tx.run(
        "INSERT INTO messages VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (id) DO UPDATE SET doc = ?5",
        (
            message.id.as_str(),
            party(&message.from),
            party(&message.to),
            message.sent_at.to_string(),
            json(message)?,
        ),
    )?;
    let line = format!(
        "Message from {} to {}: {}",
        message.from_name,
        message.to_name,
        message.state.as_str().to_lowercase()
    );
    tx.event(Topic::Messages, &message.project, here(&message.to).or(here(&message.from)), &line)
}
