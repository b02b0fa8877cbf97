//! Messages between hosts. Each end keeps a copy, and the sender's follows what the recipient's host reports.

use serde::{Deserialize, Serialize};

use crate::base::id::MessageId;
use crate::model::{message::Message, notice::Delivery};

/// How many of one host's messages to another can be undelivered at once.
pub const MOST_WAITING: usize = 100;

pub const CLOSED: &str = "The recipient has closed.";
pub const CLOSED_FIRST: &str = "The recipient closed before it was delivered.";
pub const NOT_ALLOWED: &str = "The owner did not allow it.";
pub const OVER_RATE: &str = "The recipient has reached its limit of messages for this hour.";
pub const NO_SUCH_PEER: &str = "Its host has no such session in this project.";
pub const REFUSED: &str = "Its host refused it.";

/// What an estate has for other hosts.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct MessageOffer {
    /// Its sessions' messages whose state can still change.
    pub sent: Vec<Message>,
    /// How those stand that it was brought.
    pub reports: Vec<DeliveryReport>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DeliveryReport {
    pub id: MessageId,
    pub state: Delivery,
    pub is_held: bool,
    pub problem: Option<String>,
}

impl DeliveryReport {
    /// The sender is told it in Watchbill's own voice, so it is never in another host's words.
    pub fn why(&self) -> &'static str {
        let known = [CLOSED, CLOSED_FIRST, NOT_ALLOWED, OVER_RATE, NO_SUCH_PEER];
        known.into_iter().find(|it| Some(*it) == self.problem.as_deref()).unwrap_or(REFUSED)
    }

    /// Whether the sender's copy is behind it. A state never goes back.
    pub fn is_news_to(&self, sent: &Message) -> bool {
        match (sent.state, self.state) {
            (Delivery::Queued, Delivery::Queued) => sent.is_held != self.is_held,
            (Delivery::Queued, _) | (Delivery::Delivered, Delivery::Acknowledged) => true,
            _ => false,
        }
    }
}
