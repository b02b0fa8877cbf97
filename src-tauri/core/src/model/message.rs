//! A message to a session from a peer or the owner, or a session's question to the owner.

use serde::{Deserialize, Serialize};
use watchbill_gate::secret;

use crate::base::id::{Digest, MessageId, ProjectId, SessionId};
use crate::base::{Type, limits, text};
use crate::{Code, Result, base::time::Timestamp, model::notice::Delivery};

/// Stands for the owner where a session's id is expected.
pub const OWNER: &str = "owner";
const REASON_BYTES: usize = 512;
const MOST_CHOICES: usize = 8;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct MessageDraft {
    pub reason: String,
    pub text: String,
    /// Answers that the owner can pick from.
    pub choices: Vec<String>,
    /// Sending again under the same key gives the first message, and no second one.
    pub key: Option<String>,
    pub reply_to: Option<MessageId>,
}

impl MessageDraft {
    /// Within its limits, and with secrets masked.
    pub fn checked(self) -> Result<Self> {
        limits::within("The message", self.text.len(), limits::MESSAGE)?;
        if self.choices.len() > MOST_CHOICES {
            return Err(Code::TooLarge
                .because(format!("A question takes at most {MOST_CHOICES} choices."), "Give fewer."));
        }
        let line = |what, given: &str, limit| {
            limits::filled(what, given, limit).map(|it| text::one_line(&secret::mask(it)))
        };
        Ok(Self {
            reason: line("The reason", &self.reason, REASON_BYTES)?,
            text: secret::mask(limits::filled("The message", &self.text, limits::MESSAGE)?),
            choices: self
                .choices
                .iter()
                .map(|it| line("A choice", it, limits::LABEL))
                .collect::<Result<_>>()?,
            key: self.key.map(|key| line("The key", &key, limits::LABEL)).transpose()?,
            reply_to: self.reply_to,
        })
    }

    pub fn digest(&self) -> Digest {
        Digest::of_parts(&[&self.reason, &self.text, &self.choices.join("\n")])
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Message {
    pub id: MessageId,
    /// The recipient's. For a question, or a message to another host, it is the sender's.
    pub project: ProjectId,
    /// `None` is the owner, here and in `to`.
    pub from: Option<SessionId>,
    pub from_name: String,
    pub to: Option<SessionId>,
    pub to_name: String,
    pub reason: String,
    pub text: String,
    pub digest: Digest,
    pub key: Option<String>,
    pub reply_to: Option<MessageId>,
    pub state: Delivery,
    /// The policy has the owner approve it first, and they have not yet.
    pub is_held: bool,
    /// Why it can't be delivered.
    pub problem: Option<String>,
    pub sent_at: Timestamp,
    pub delivered_at: Option<Timestamp>,
    pub acknowledged_at: Option<Timestamp>,
}

impl Message {
    /// Queued, and from the owner to the owner until it is given its parties.
    pub fn new(id: MessageId, project: ProjectId, letter: MessageDraft, now: Timestamp) -> Self {
        Self {
            id,
            project,
            from: None,
            from_name: OWNER.to_owned(),
            to: None,
            to_name: OWNER.to_owned(),
            digest: letter.digest(),
            reason: letter.reason,
            text: letter.text,
            key: letter.key,
            reply_to: letter.reply_to,
            state: Delivery::Queued,
            is_held: false,
            problem: None,
            sent_at: now,
            delivered_at: None,
            acknowledged_at: None,
        }
    }

    /// The one function that moves its state. A move to where it already is, or has been, changes nothing.
    pub fn move_to(&mut self, next: Delivery, now: Timestamp) -> Result<()> {
        use Delivery::{Acknowledged, Delivered, Queued, Undeliverable};
        match (self.state, next) {
            (Queued, Undeliverable) => {}
            (Queued, Delivered) if !self.is_held => self.delivered_at = Some(now),
            (Delivered, Acknowledged) => self.acknowledged_at = Some(now),
            (Delivered | Acknowledged, Delivered) | (Acknowledged, Acknowledged) => return Ok(()),
            (state, _) => {
                return Err(Code::Refused.because(
                    format!("Message {} is {state}, and can't become {next}.", self.id),
                    "Nothing was changed. One that was only announced has to be fetched first.",
                ));
            }
        }
        self.state = next;
        Ok(())
    }
}
