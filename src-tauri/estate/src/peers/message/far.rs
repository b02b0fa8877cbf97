//! Messages to and from other hosts. Here, the id of one that came from another ends in that host's name, so however
//! often it is brought it is taken once.

use std::time::Duration;

use watchbill_core::base::id::{MessageId, ProjectId, SessionId};
use watchbill_core::base::{frame::Framed, origin, text, time::DAY};
use watchbill_core::model::far_message::{self, DeliveryReport, MessageOffer};
use watchbill_core::model::message::{Message, MessageDraft};
use watchbill_core::model::{event::Topic, notice::Delivery};
use watchbill_core::{Code, Result};
use watchbill_gate::secret;

use super::{find, give_up, save, send};
use crate::db::store::{Db, Keep, Tx};
use crate::{Estate, sessions::registry};

/// How long a delivered message is followed, in case it is acknowledged.
const FOLLOWED: Duration = Duration::from_secs(7 * 24 * 3600);
/// Of one host's, in a day. Past it, those that would be refused wait, so that no host can fill another's disk.
const MOST_REFUSALS: i64 = 200;
const NAME_BYTES: usize = 200;

pub(crate) fn offer(estate: &Estate) -> Result<MessageOffer> {
    let since = crate::now().minus(FOLLOWED).to_string();
    let sent = "SELECT iif(doc ->> 'state' = 'QUEUED', doc, json_set(doc, '$.text', '', '$.reason', '')) FROM messages
        WHERE instr(recipient, '@') AND (doc ->> 'state' = 'QUEUED' OR doc ->> 'state' = 'DELIVERED' AND at > ?)
        ORDER BY rowid";
    let reports = "SELECT doc FROM named WHERE name GLOB 'far-report/*'
        UNION ALL SELECT doc FROM messages WHERE instr(sender, '@') AND (at > ? OR doc ->> 'state' = 'QUEUED')";
    Ok(MessageOffer { sent: estate.db.docs(sent, [&since])?, reports: estate.db.docs(reports, [&since])? })
}

pub(super) fn must_have_room(db: &Db, host: &str) -> Result<()> {
    let waiting =
        "SELECT count(*) FROM messages WHERE recipient GLOB '*@' || ? AND doc ->> 'state' = 'QUEUED'";
    if db.number(waiting, [host])? < far_message::MOST_WAITING as i64 {
        return Ok(());
    }
    Err(Code::Refused.because(
        format!("{} messages to {host} are still undelivered.", far_message::MOST_WAITING),
        "Nothing was sent. Go on with other work, and try later.",
    ))
}

/// Who last wrote to this session under that id. A reply needs no listing, which can lag behind.
pub(super) fn name_of_writer(db: &Db, writer: &str, reader: &SessionId) -> Result<Option<String>> {
    let sql =
        "SELECT doc ->> 'from_name' FROM messages WHERE recipient = ? AND sender = ? AND instr(sender, '@')
        ORDER BY at DESC";
    db.one(sql, [reader.as_str(), writer], |row| row.get(0))
}

/// What `host` says of the messages that were sent to it. Of any other, it is not heard.
pub(crate) fn take_reports(estate: &Estate, host: &str, reports: &[DeliveryReport]) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| {
        for report in reports {
            let Some(mut message) = find(tx, &report.id)? else { continue };
            if host_of(message.to.as_ref()) != Some(host) || !report.is_news_to(&message) {
                continue;
            }
            message.is_held = report.is_held && report.state == Delivery::Queued;
            match report.state {
                Delivery::Undeliverable => {
                    give_up(tx, &mut message, report.why(), Framed::default())?;
                    continue;
                }
                Delivery::Queued => {}
                state => {
                    message.move_to(Delivery::Delivered, tx.now)?;
                    message.move_to(state, tx.now)?;
                }
            }
            save(tx, &message)?;
        }
        Ok(())
    })
}

/// `projects` are those here that are the same as its sender's. All but its ids and its words is made afresh.
pub(crate) fn take_message(estate: &Estate, brought: &Message, projects: &[ProjectId]) -> Result<()> {
    let host = host_of(brought.from.as_ref()).filter(|it| origin::split(brought.id.as_str()).1 == Some(it));
    let host =
        host.ok_or_else(|| Code::Invalid.because("It is from no other host.", "Nothing was stored."))?;
    estate.db.write(Keep::Fact, |tx| {
        let id = brought.id.clone();
        let note = format!("far-report/{host}/{id}");
        let report = match find(tx, &id)? {
            // Its sender has been away for so long that it is no longer reported unasked.
            Some(old) if old.state != Delivery::Queued && tx.now.since(old.sent_at) >= FOLLOWED => {
                DeliveryReport { id, state: old.state, is_held: false, problem: old.problem }
            }
            Some(_) => return Ok(()),
            None if tx.number("SELECT count(*) FROM named WHERE name = ?", [&note])? > 0 => return Ok(()),
            None => match enter(tx, host, brought, projects)? {
                Some(why) => DeliveryReport {
                    id,
                    state: Delivery::Undeliverable,
                    is_held: false,
                    problem: Some(why.into()),
                },
                None => return Ok(()),
            },
        };
        keep_report(tx, host, &note, &report)
    })
}

/// Gives the reason if it is refused.
fn enter(tx: &Tx, host: &str, brought: &Message, projects: &[ProjectId]) -> Result<Option<&'static str>> {
    let to = brought.to.as_ref().map_or("", SessionId::as_str);
    if tx.number("SELECT count(*) FROM sessions WHERE id = ?", [to])? == 0 {
        return Ok(Some(far_message::NO_SUCH_PEER));
    }
    let recipient = registry::load(tx, &to.to_owned().into())?;
    if !projects.contains(&recipient.project) {
        return Ok(Some(far_message::NO_SUCH_PEER));
    }
    if !recipient.is_live() {
        return Ok(Some(far_message::CLOSED));
    }
    let answered = brought.reply_to.as_ref().map(|id: &MessageId| find(tx, id)).transpose()?.flatten();
    let letter = MessageDraft {
        reason: brought.reason.clone(),
        text: brought.text.clone(),
        reply_to: answered.filter(|it| it.to == brought.from).map(|it| it.id),
        ..MessageDraft::default()
    };
    let Ok(letter) = letter.checked() else { return Ok(Some(far_message::REFUSED)) };
    let name = text::clip(&text::one_line(&secret::mask(&brought.from_name)), NAME_BYTES);
    let message = Message {
        from: brought.from.clone(),
        from_name: format!("{name} on {host}"),
        to: Some(recipient.id),
        ..Message::new(brought.id.clone(), recipient.project, letter, tx.now)
    };
    match send::enter(tx, message, Vec::new(), &recipient.checkout) {
        Err(error) if error.code == Code::Refused => Ok(Some(far_message::OVER_RATE)),
        entered => entered.map(|_| None),
    }
}

fn keep_report(tx: &Tx, host: &str, name: &str, report: &DeliveryReport) -> Result<()> {
    let old = "DELETE FROM named WHERE name GLOB 'far-report/*' AND doc ->> 'at' < ?";
    tx.run(old, [tx.now.minus(DAY).to_string()])?;
    let kept = "SELECT count(*) FROM named WHERE name GLOB 'far-report/' || ? || '/*'";
    if tx.number(kept, [host])? >= MOST_REFUSALS {
        return Err(Code::Refused
            .because(format!("Too many messages from {host} were refused today."), "This one waits."));
    }
    tx.set(name, report)?;
    tx.run("UPDATE named SET doc = json_set(doc, '$.at', ?) WHERE name = ?", [&tx.now.to_string(), name])?;
    tx.estate_event(Topic::Messages, "")
}

pub(super) fn host_of(party: Option<&SessionId>) -> Option<&str> {
    origin::split(party?.as_str()).1
}
