//! Sending a message, putting a question to the owner, and answering one.

use std::time::Duration;

use watchbill_core::base::id::{ApprovalId, Digest, SessionId};
use watchbill_core::model::approval::{Approval, ApprovalKind};
use watchbill_core::model::message::{Message, MessageDraft, OWNER};
use watchbill_core::model::{notice::Delivery, session::Session};
use watchbill_core::{Code, Result};
use watchbill_gate::secret;

use super::{read_by_owner, receive, save};
use crate::db::store::{Keep, Tx};
use crate::guard::approval::{self, load};
use crate::sessions::registry::{self, Caller};
use crate::{Estate, projects::policy, sessions::sight, sys::window::Window};

const HOUR: Duration = Duration::from_secs(3600);
/// `to` is a session's whole id, or `owner`.
pub(crate) fn send_message(
    estate: &Estate,
    caller: &Caller,
    to: &str,
    letter: MessageDraft,
) -> Result<Message> {
    let letter = letter.checked()?;
    let to = (!to.trim().eq_ignore_ascii_case(OWNER))
        .then(|| sight::session_for(estate, &caller.actor, to))
        .transpose()?
        .map(|it| it.id);
    if to.as_ref() == caller.actor.session() {
        return Err(Code::Invalid
            .because("The message is addressed to its own sender.", "`peers` lists the others' ids."));
    }
    if to.is_some() && !letter.choices.is_empty() {
        return Err(Code::Invalid
            .because("Only the owner is given choices.", "Put them in the text, or address it to `owner`."));
    }
    estate.db.write(Keep::Fact, |tx| post(tx, caller, to.as_ref(), letter))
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
        let answer =
            Message { reply_to: Some(question.id), ..post(tx, &owner, question.from.as_ref(), letter)? };
        save(tx, &answer).map(|()| answer)
    })
}

fn post(tx: &Tx, caller: &Caller, to: Option<&SessionId>, letter: MessageDraft) -> Result<Message> {
    registry::admit(tx, caller)?;
    let from = caller.actor.session();
    if let Some(first) = sent_before(tx, from, to, &letter)? {
        return Ok(first);
    }
    let recipient = registry::load_if_named(tx, to)?;
    let project = recipient.as_ref().map_or(&caller.project.id, |it| &it.project).clone();
    let rules = policy::trusted(tx, &project)?.messages;
    let is_gone = recipient.as_ref().is_some_and(|it| !it.is_live());
    if let Some(sender) = from.filter(|_| !is_gone) {
        within_rate(tx, sender, recipient.as_ref(), rules.max_per_hour)?;
    }
    if let Some(answered) = &letter.reply_to {
        receive(tx, caller, answered, Delivery::Acknowledged)?;
    }
    let message = Message {
        id: crate::new_id(),
        project,
        from: from.cloned(),
        from_name: registry::author(tx, caller)?,
        to: to.cloned(),
        to_name: recipient.map_or_else(|| OWNER.to_owned(), |it| it.title),
        digest: letter.digest(),
        reason: letter.reason,
        text: letter.text,
        key: letter.key,
        reply_to: letter.reply_to,
        state: if is_gone { Delivery::Undeliverable } else { Delivery::Queued },
        is_held: rules.require_approval && from.is_some() && to.is_some() && !is_gone,
        problem: is_gone.then(|| "The recipient has closed.".to_owned()),
        sent_at: tx.now,
        delivered_at: None,
        acknowledged_at: None,
    };
    save(tx, &message)?;
    if to.is_none() || message.is_held {
        approval::save(
            tx,
            &Approval { choices: letter.choices, folder: caller.checkout.clone(), ..card(&message) },
        )?;
    } else if !is_gone {
        registry::tell(tx, to, message.notice())?;
    }
    Ok(message)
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
fn within_rate(tx: &Tx, sender: &SessionId, recipient: Option<&Session>, most: u32) -> Result<()> {
    let since = tx.now.minus(HOUR);
    // Those dated ahead are from before the clock was set back, and would count until it caught up.
    let sql = "SELECT count(*) FROM messages WHERE recipient = ?1 AND at > ?2 AND at <= ?4 AND iif(?1 = '', sender = ?3, sender != '')";
    let to = recipient.map_or("", |it| it.id.as_str());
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
        session: message.from.clone(),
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
