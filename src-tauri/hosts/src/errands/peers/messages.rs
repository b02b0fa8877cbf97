//! Brings an estate the messages that other hosts have for it, and what became of those that it sent.

use std::collections::{BTreeMap, BTreeSet};
use std::{thread, time::Duration};

use serde_json::json;
use watchbill_core::Result;
use watchbill_core::model::far_message::{DeliveryReport, MOST_WAITING, MessageOffer};
use watchbill_core::model::{event::Topic, message::Message, notice::Delivery};

use super::{bytes, is_made_by, projects, same_as, within};
use crate::errands::{Errand, Side};

pub(in crate::errands) const ERRAND: Errand = Errand { topics: &[Topic::Messages, Topic::Projects], run };

const OFFER: &str = "offered_messages";
/// Room for the longest message with every character escaped. The recipient's estate applies the real limits.
const MESSAGE_BYTES: usize = 64 << 10;
const MOST_REPORTS: usize = 1000;
/// However fast a host changes its offer, another is written to no more often.
const REST: Duration = Duration::from_millis(50);

fn run(own: &Side, others: &[Side]) -> Result<()> {
    let Some(ours) = others.first().and_then(|_| own.last::<MessageOffer>(OFFER)) else { return Ok(()) };
    let mut outcome = Ok(());
    for other in others {
        let Some(MessageOffer { sent, reports }) = other.last(OFFER) else { continue };
        // Reports go first, so that an answer never comes before its question is seen to be acknowledged.
        outcome = outcome.and(bring_reports(own, &ours, other.name(), &reports));
        outcome = outcome.and(bring_messages(own, &ours, other, sent));
    }
    thread::sleep(REST);
    outcome
}

/// Here, the id of a message from `own` is `ID@own` in its offer, and `ID@own@host` in a report from `host`.
fn bring_reports(own: &Side, ours: &MessageOffer, host: &str, reports: &[DeliveryReport]) -> Result<()> {
    let reports: BTreeMap<_, _> = reports.iter().map(|it| (within(it.id.as_str(), host), it)).collect();
    let news = |sent: &Message| {
        within(within(sent.to.as_ref()?.as_str(), own.name())?, host)?;
        let report = reports.get(&Some(sent.id.as_str())).filter(|it| it.is_news_to(sent))?;
        let id = within(sent.id.as_str(), own.name())?.to_owned().into();
        Some(DeliveryReport { id, problem: Some(report.why().to_owned()), ..**report })
    };
    let news: Vec<DeliveryReport> = ours.sent.iter().filter_map(news).take(MOST_REPORTS).collect();
    if news.is_empty() {
        return Ok(());
    }
    own.ask("take_reports", json!({ "from": host, "reports": news }))
}

fn bring_messages(own: &Side, ours: &MessageOffer, from: &Side, sent: Vec<Message>) -> Result<()> {
    let taken: BTreeSet<_> =
        ours.reports.iter().filter_map(|it| within(it.id.as_str(), own.name())).collect();
    let due = sent.into_iter().filter_map(|it| addressed(it, from.name(), own.name())).take(MOST_WAITING);
    let due: Vec<Message> = due.filter(|it| !taken.contains(it.id.as_str())).collect();
    if due.is_empty() {
        return Ok(());
    }
    let Some((our_projects, theirs)) = projects(own).zip(projects(from)) else { return Ok(()) };
    let mut outcome = Ok(());
    for message in due {
        let senders = theirs.iter().find(|it| it.id == message.project);
        let same = senders.map(|it| same_as(it, &our_projects)).unwrap_or_default();
        outcome = outcome.and(own.ask("take_message", json!({ "message": message, "projects": same })));
    }
    outcome
}

/// With its ids as `to` has them, if it is from one of the host's own sessions to a session there.
fn addressed(message: Message, host: &str, to: &str) -> Option<Message> {
    let there = |id: &str| within(within(id, host)?, to).map(String::from);
    let is_sound = message.state == Delivery::Queued
        && is_made_by(message.id.as_str(), host)
        && is_made_by(message.from.as_ref()?.as_str(), host);
    let recipient = there(message.to.as_ref()?.as_str()).filter(|_| is_sound)?;
    let reply_to = message.reply_to.as_ref().and_then(|it| there(it.as_str())).map(Into::into);
    Some(Message { to: Some(recipient.into()), reply_to, ..message }).filter(|it| bytes(it) <= MESSAGE_BYTES)
}
