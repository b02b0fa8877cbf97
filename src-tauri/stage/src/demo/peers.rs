//! What the demo's agents publish, and say to each other and to the owner.

use serde_json::{Value, json};
use watchbill_core::Result;
use watchbill_core::model::{message::Message, notice::Delivery, session::Session};
use watchbill_estate::{peers::message, sessions::sight};

use super::cast::Prompter;
use crate::Agent;

/// It shares a tag with the login's work, which makes the possible overlap.
pub fn publish_payments(agent: &mut Agent) -> Result<()> {
    let state = json!({
        "objective": "Retry a charge that meets a 503, with one idempotency key",
        "progress": "charge() takes the key. The number of attempts is being tuned",
        "decisions": "Retry in the request, not from a queue",
        "work": { "area": "payments", "topic": "provider outages", "tags": ["retry", "idempotency"] },
    });
    publish(agent, "Retry charges on 503", state)
}

pub fn publish_login(agent: &mut Agent) -> Result<()> {
    let state = json!({
        "objective": "A login that meets a 503 is retried",
        "progress": "Written and committed. The commit's message was then reworded",
        "work": { "area": "login", "topic": "provider outages", "tags": ["retry"] },
    });
    publish(agent, "Retry login on 503", state)
}

pub fn publish_testing(agent: &mut Agent) -> Result<()> {
    let state = json!({
        "objective": "Find the error paths that no test covers",
        "blockers": "The retry sleeps on the real clock",
        "work": { "area": "tests", "tags": ["coverage"] },
    });
    publish(agent, "Test the error paths", state)
}

pub fn publish_coupons(agent: &mut Agent) -> Result<()> {
    let state = json!({
        "objective": "Take a coupon off the total before the card is charged",
        "progress": "charge() calls discount(), which is not written yet",
        "work": { "area": "coupons", "tags": ["pricing"] },
    });
    publish(agent, "Apply coupons at checkout", state)
}

fn publish(agent: &mut Agent, subject: &str, state: Value) -> Result<()> {
    agent.watchbill(&["publish", "--subject", subject, "--state", &state.to_string()], "").map(drop)
}

/// Waits for a peer that has published and changed the same file, reads what it published, and asks it one thing.
pub fn ask_who_shares_a_file(agent: &mut Agent, prompter: &Prompter) -> Result<()> {
    let id = loop {
        let page = agent.watchbill(&["peers", "--area", "payments", "--json"], "")?;
        let peer = &serde_json::from_str::<Value>(&page).unwrap_or_default()["peers"][0];
        match peer["id"].as_str().filter(|_| peer["also_touched"][0].is_string()) {
            Some(id) => break id.to_owned(),
            None if prompter.pause(agent, 1)? => {}
            None => return Ok(()),
        }
    };
    agent.watchbill(&["consult", &id], "")?;
    let text = "I take the coupon off inside charge(). Can a retry run that line twice?";
    agent.watchbill(&["message", &id, text, "--reason", "We have both changed src/pay.rs"], "").map(drop)
}

pub fn ask_the_owner(agent: &mut Agent) -> Result<()> {
    let mut args = vec!["message", "owner", "Should a shopper be told that their payment is being retried?"];
    args.extend(["--reason", "A retry can take 40 s, and the page shows only a spinner"]);
    for choice in ["Tell them at once", "Tell them after 10 s", "Say nothing"] {
        args.extend(["--choice", choice]);
    }
    agent.watchbill(&args, "").map(drop)
}

/// Acknowledges each message that a hook has handed to the agent.
pub fn acknowledge(agent: &mut Agent, prompter: &Prompter, session: &Session) -> Result<()> {
    for message in sent_to(prompter, session, Delivery::Delivered)? {
        agent.watchbill(&["message", message.id.as_str(), "--action", "ack"], "")?;
    }
    Ok(())
}

/// A stage has no terminal to type in, so an idle agent starts the turn that the owner's message would.
pub fn wake_for_the_owner(agent: &mut Agent, prompter: &Prompter) -> Result<()> {
    let session = sight::session(&prompter.estate, &agent.thread_id)?;
    if sent_to(prompter, &session, Delivery::Queued)?.iter().any(|it| it.from.is_none()) {
        agent.prompt("Has anything come for you?")?;
        agent.stop("I have read my messages.")?;
    }
    Ok(())
}

fn sent_to(prompter: &Prompter, session: &Session, state: Delivery) -> Result<Vec<Message>> {
    let mut messages = message::messages(&prompter.estate, Some(&session.id))?;
    messages.retain(|it| it.state == state && it.to.as_ref() == Some(&session.id));
    Ok(messages)
}
