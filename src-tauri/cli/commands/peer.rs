//! `publish`, `peers`, `consult`, `message` and `messages`, which are MCP tools too.

use serde::Serialize;
use serde_json::{Value, json};
use watchbill_core::Result;
use watchbill_core::base::frame::{self, Framed};
use watchbill_core::model::advice::Advice;
use watchbill_core::model::message::{Message, MessageDraft};
use watchbill_core::rules::peer_listing::{Peer, PeerFilter};
use watchbill_estate::sessions::registry::Actor;

use super::Here;
use crate::args::{Consult, ConsultLane, MessageAction, MessageCall, Peers};
use crate::output::{self, Output};

pub fn publish(
    Here { client, caller }: &Here,
    subject: Option<&str>,
    state: Option<Value>,
) -> Result<Output> {
    let (session, published) = client.publish(caller.project.id.clone(), subject.map(String::from), state)?;
    let value = json!({
        "id": session.id,
        "alias": published.alias,
        "initial_alias": published.initial_alias,
        "name": session.title,
    });
    Output::new(&value, format!("Published as {}.", session.id))
}

impl From<Peers> for PeerFilter {
    fn from(Peers { area, topic, tag, text, reference, repository_root, cursor }: Peers) -> Self {
        Self { area, topic, tag, text, reference, repository_root, cursor }
    }
}

pub fn peers(Here { client, caller }: &Here, filter: PeerFilter) -> Result<Output> {
    let page = client.peers(filter)?;
    let row = |peer: &Peer| {
        let work = peer.work.clone().unwrap_or_default();
        let lanes =
            (peer.unfinished_lanes > 0).then(|| format!("{} unfinished lanes", peer.unfinished_lanes));
        let about =
            peer.alias.iter().chain(&work.area).chain(&work.topic).chain(&work.tags).chain(&lanes).cloned();
        let possible = peer.may_overlap.iter().map(|it| format!("may overlap in {it}"));
        let seen = peer.also_touched.iter().map(|it| format!("also touched {it}"));
        let about = about.chain(possible).chain(seen).collect::<Vec<_>>().join("; ");
        [
            peer.id.to_string(),
            peer.status.to_string(),
            peer.name.clone(),
            client.layout().short(&peer.checkout),
            about,
        ]
    };
    let rows = match page.peers[..] {
        [] => "No peer matches.".to_owned(),
        _ => output::table(["ID", "STATUS", "NAME", "CHECKOUT", "WORK"], page.peers.iter().map(row)),
    };
    let more = page
        .cursor
        .as_ref()
        .map(|cursor| format!(" For more, give the cursor {cursor}."))
        .unwrap_or_default();
    quoted(
        &caller.actor,
        &page,
        ("PEERS", rows),
        &format!("coverage: {}.{more} {}", page.coverage, page.note),
    )
}

pub fn consult(Here { client, caller }: &Here, call: Consult) -> Result<Output> {
    match call.lane.unwrap_or(ConsultLane::Metadata) {
        ConsultLane::Metadata => {
            let found = client.peer(call.id.into())?;
            quoted(&caller.actor, &found, ("PEER", found.in_words()), &found.note)
        }
        ConsultLane::Reasoning => {
            let advice =
                client.await_advice(caller.project.id.clone(), call.id, call.question.unwrap_or_default())?;
            let (text, Advice { model, peer, digest, tokens, .. }) = (advice.framed(), advice);
            Output::new(
                &json!({ "advice": text, "model": model, "peer": peer, "digest": digest, "tokens": tokens }),
                text.as_str(),
            )
        }
    }
}

pub fn message(Here { client, caller }: &Here, call: MessageCall) -> Result<Output> {
    let MessageCall { id, text, reason, choices, reply_to, key, action } = call;
    let message = match action.unwrap_or(MessageAction::Send) {
        MessageAction::Send => {
            let (reason, text) = (reason.unwrap_or_default(), text.unwrap_or_default());
            client.send_letter(
                caller.project.id.clone(),
                id,
                MessageDraft { reason, text, choices, key, reply_to: reply_to.map(Into::into) },
            )?
        }
        MessageAction::Ack => client.acknowledge_message(caller.project.id.clone(), id.into())?,
        MessageAction::Status => client.message(id.into())?,
        MessageAction::Fetch => {
            let message = client.fetch_message(caller.project.id.clone(), id.into())?;
            let text = message.framed();
            return Output::new(
                &json!({ "id": message.id, "state": message.state, "text": text }),
                text.as_str(),
            );
        }
    };
    let (Message { id, state, digest, .. }, note) = (&message, message.standing());
    Output::new(
        &json!({ "id": id, "state": state, "digest": digest, "note": note }),
        format!("Message {id} is {state}. {note}"),
    )
}

pub fn messages(Here { client, .. }: &Here) -> Result<Output> {
    let row = |it: &Message| {
        [
            output::time(it.sent_at),
            it.from_name.clone(),
            it.to_name.clone(),
            it.state.to_string(),
            it.text.clone(),
        ]
    };
    Output::table(
        &client.messages(None)?,
        ["SENT", "FROM", "TO", "STATE", "TEXT"],
        row,
        "No message has been sent.",
    )
}

/// A session gets others' words in a frame, and in JSON with each string made as harmless as a framed line.
pub fn quoted(
    actor: &Actor,
    value: &impl Serialize,
    (name, body): (&'static str, String),
    note: &str,
) -> Result<Output> {
    if *actor == Actor::Owner {
        return Output::new(value, format!("{body}\n\n{note}"));
    }
    let mut value = json!(value);
    frame::defuse_all(&mut value);
    Output::new(&value, Framed::quote(name, &body).then(Framed::say(note)).as_str())
}
