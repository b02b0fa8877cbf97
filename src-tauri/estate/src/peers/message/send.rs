//! Sending a message, putting a question to the owner, and answering one.

use std::{path::Path, time::Duration};

use watchbill_core::base::id::{ApprovalId, Digest, SessionId};
use watchbill_core::model::approval::{Approval, ApprovalKind};
use watchbill_core::model::message::{Message, MessageDraft, OWNER};
use watchbill_core::model::{far_message::CLOSED, notice::Delivery};
use watchbill_core::{Code, Result, base::origin};
use watchbill_gate::secret;

use super::{far, here, read_by_owner, receive, save};
use crate::db::store::{Keep, Tx};
use crate::guard::approval::{self, load};
use crate::sessions::registry::{self, Caller};
use crate::{Estate, peers::peer, projects::policy, sessions::sight, sys::window::Window};

const HOUR: Duration = Duration::from_secs(3600);
/// `to` is a session's whole id, or `owner`.
pub(crate) fn send_message(
    estate: &Estate,
    caller: &Caller,
    to: &str,
    letter: MessageDraft,
) -> Result<Message> {
    let letter = letter.checked()?;
    let far_name = far_name(estate, caller, to)?;
    let to = match far_name {
        Some(_) => Some(to.to_owned().into()),
        None if to.trim().eq_ignore_ascii_case(OWNER) => None,
        None => Some(sight::session_for(estate, &caller.actor, to)?.id),
    };
    if to.as_ref() == caller.actor.session() {
        return Err(Code::Invalid
            .because("The message is addressed to its own sender.", "`peers` lists the others' ids."));
    }
    if to.is_some() && !letter.choices.is_empty() {
        return Err(Code::Invalid
            .because("Only the owner is given choices.", "Put them in the text, or address it to `owner`."));
    }
    estate.db.write(Keep::Fact, |tx| post(tx, caller, to.as_ref(), far_name, letter))
}

/// The answer goes back as a message from the owner.
pub fn answer_question(
    estate: &Estate,
    _: &Window,
    card: &ApprovalId,
    digest: &Digest,
    answer: &str,
) -> Result<Message> {
    let owner = registry::owner_of(estate, &load(&estate.db, card)?.project)?;
    estate.db.write(Keep::Fact, |tx| {
        let mut card = load(tx, card)?;
        if card.kind != ApprovalKind::Question || card.digest != *digest {
            return Err(Code::Stale.because("This is not the question that was shown.", "Read it again."));
        }
        let mut question = super::load(tx, &card.subject.clone().unwrap_or_default().into())?;
        let reason = format!("The answer to your question: {}", secret::excerpt(&question.text, 300));
        let letter = MessageDraft { reason, text: answer.to_owned(), ..MessageDraft::default() }.checked()?;
        card.words = Some(letter.text.clone());
        approval::carry_out(tx, &mut card)?;
        read_by_owner(tx, &mut question)?;
        let answer = Message {
            reply_to: Some(question.id),
            ..post(tx, &owner, question.from.as_ref(), None, letter)?
        };
        save(tx, &answer).map(|()| answer)
    })
}

/// `far_name` is the recipient's, if it is on another host.
fn post(
    tx: &Tx,
    caller: &Caller,
    to: Option<&SessionId>,
    far_name: Option<String>,
    letter: MessageDraft,
) -> Result<Message> {
    registry::admit(tx, caller)?;
    let from = caller.actor.session();
    if let Some(first) = sent_before(tx, from, to, &letter)? {
        return Ok(first);
    }
    if let Some(host) = far::host_of(to) {
        far::must_have_room(tx, host)?;
    }
    if let Some(answered) = &letter.reply_to {
        receive(tx, caller, answered, Delivery::Acknowledged)?;
    }
    let choices = letter.choices.clone();
    let message = Message {
        from: from.cloned(),
        from_name: registry::author(tx, caller)?,
        to: to.cloned(),
        to_name: far_name.unwrap_or_else(|| OWNER.to_owned()),
        ..Message::new(crate::new_id(), caller.project.id.clone(), letter, tx.now)
    };
    enter(tx, message, choices, &caller.checkout)
}

/// The one way in, from this host or another. Its only refusal is for the rate, and comes before any write.
pub(super) fn enter(tx: &Tx, mut message: Message, choices: Vec<String>, folder: &Path) -> Result<Message> {
    let recipient = registry::load_if_named(tx, here(&message.to))?;
    let (is_here, is_gone) = (recipient.is_some(), recipient.as_ref().is_some_and(|it| !it.is_live()));
    if let Some(recipient) = recipient {
        (message.project, message.to_name) = (recipient.project, recipient.title);
    }
    if is_gone {
        (message.state, message.problem) = (Delivery::Undeliverable, Some(CLOSED.to_owned()));
        return save(tx, &message).map(|()| message);
    }
    let rules = policy::trusted(tx, &message.project)?.messages;
    if let Some(sender) = &message.from {
        within_rate(tx, sender, message.to.as_ref(), rules.max_per_hour)?;
        message.is_held = rules.require_approval && is_here;
    }
    save(tx, &message)?;
    if message.to.is_none() || message.is_held {
        approval::save(tx, &Approval { choices, folder: folder.to_owned(), ..card(&message) })?;
    } else {
        registry::tell(tx, here(&message.to), message.notice())?;
    }
    Ok(message)
}

/// `None` unless `to` is a session on another host that the caller knows of.
fn far_name(estate: &Estate, caller: &Caller, to: &str) -> Result<Option<String>> {
    let Some(host) = origin::split(to).1 else { return Ok(None) };
    let Some(sender) = caller.actor.session() else {
        return Err(Code::Refused.because(
            "No host is trusted to carry the owner's words to another.",
            "Reply to that session in the window, or run this with `--host`.",
        ));
    };
    match peer::far::find(estate, &caller.actor, None, to)? {
        Some(found) => Ok(Some(format!("{} on {host}", found.peer.name))),
        None => far::name_of_writer(&estate.db, to, sender),
    }
}

fn sent_before(
    tx: &Tx,
    from: Option<&SessionId>,
    to: Option<&SessionId>,
    letter: &MessageDraft,
) -> Result<Option<Message>> {
    let Some(key) = &letter.key else { return Ok(None) };
    let sql = "SELECT doc FROM messages WHERE recipient = ? AND sender = ? AND doc ->> 'key' = ?";
    let [from, to] = [from, to].map(|id| id.map_or("", SessionId::as_str));
    match tx.doc::<Message>(sql, [to, from, key])? {
        Some(first) if first.digest != letter.digest() => Err(Code::Invalid.because(
            format!("The key \"{key}\" was used for another message, {}.", first.id),
            "Nothing was sent. Give this one a key of its own.",
        )),
        first => Ok(first),
    }
}

/// A session's limit is on all of its peers together. The owner's is on each asker.
fn within_rate(tx: &Tx, sender: &SessionId, recipient: Option<&SessionId>, most: u32) -> Result<()> {
    let since = tx.now.minus(HOUR);
    // Those dated ahead are from before the clock was set back, and would count until it caught up.
    let sql = "SELECT count(*) FROM messages WHERE recipient = ?1 AND at > ?2 AND at <= ?4 AND iif(?1 = '', sender = ?3, sender != '')";
    let to = recipient.map_or("", SessionId::as_str);
    if tx.number(sql, [to, &since.to_string(), sender.as_str(), &tx.now.to_string()])? < most.into() {
        return Ok(());
    }
    Err(Code::Refused.because(
        format!("The recipient has reached its limit of {most} messages an hour."),
        "Nothing was sent. `consult` does not disturb a peer; otherwise go on with other work, and try later.",
    ))
}

fn card(message: &Message) -> Approval {
    let (kind, summary) = match message.to {
        Some(_) => (ApprovalKind::Message, format!("A message to {}: {}", message.to_name, message.reason)),
        None => (ApprovalKind::Question, message.text.clone()),
    };
    Approval {
        session: here(&message.from).cloned(),
        subject: Some(message.id.to_string()),
        asker: message.from_name.clone(),
        summary: secret::excerpt(&summary, 200),
        detail: message.text.clone(),
        reason: message.reason.clone(),
        act: kind.to_string(),
        ..Approval::new(
            crate::new_id(),
            kind,
            message.project.clone(),
            message.digest.clone(),
            message.sent_at,
        )
    }
}
