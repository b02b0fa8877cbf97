//! `publish`, `peers`, `consult`, `message` and `messages`, which are MCP tools too.

use serde_json::{Value, json};
use watchbill_core::Result;
use watchbill_core::model::advice::Advice;
use watchbill_core::model::message::{Message, MessageDraft};
use watchbill_core::prompts::replies::peers as replies;
use watchbill_core::rules::peer_listing::{Peer, PeerFilter};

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
    Output::told(&value, replies::published())
}

impl From<Peers> for PeerFilter {
    fn from(Peers { area, topic, tag, text, reference, repository_root, cursor, closed }: Peers) -> Self {
        Self { area, topic, tag, text, reference, repository_root, cursor, closed: closed.then_some(true) }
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
            match &peer.host {
                Some(host) => format!("{host}:{}", peer.checkout.display()),
                None => client.layout().short(&peer.checkout),
            },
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
    let output = Output::new(
        &page,
        format!("{rows}\n\ncoverage: {}.{more} {}{}", page.coverage, page.gaps(), page.note),
    )?;
    Ok(output.or_reply(&caller.actor, || replies::listed(&page)).defused())
}

pub fn consult(Here { client, caller }: &Here, call: Consult) -> Result<Output> {
    match call.lane.unwrap_or(ConsultLane::Metadata) {
        ConsultLane::Metadata => {
            let found = client.peer(call.id.into())?;
            let output = Output::new(&found, format!("{}\n\n{}", found.in_words(), found.note))?;
            Ok(output.or_reply(&caller.actor, || replies::consulted(&found)).defused())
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

pub fn message(here: &Here, call: MessageCall) -> Result<Output> {
    let Here { client, caller } = here;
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
            return here.tell(json!({ "id": message.id, "state": message.state }), "text", message.framed());
        }
    };
    let (Message { id, state, digest, .. }, note) = (&message, message.standing());
    let output = Output::new(
        &json!({ "id": id, "state": state, "digest": digest, "note": note }),
        format!("Message {id} is {state}. {note}"),
    )?;
    Ok(output.or_reply(&caller.actor, || match action {
        Some(MessageAction::Ack) => replies::acknowledged(&message),
        _ => replies::message_state(&message),
    }))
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
