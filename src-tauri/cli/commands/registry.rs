//! `sessions`, `setup`, `rename`, `reply` and `role`.

use serde::Serialize;
use watchbill_core::model::{quota::Reset, session::Session};
use watchbill_core::{Result, base::frame::Framed};
use watchbill_estate::api::Client;

use super::Here;
use crate::output::{self, Output};

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    session: &'a Session,
    /// Where it stands now, if a usage limit has stopped it.
    usage_limit: Option<Reset>,
}

pub fn sessions(here: &Here) -> Result<Output> {
    let sessions = here.client.project_sessions(here.project())?;
    let live: Vec<_> = sessions.iter().filter(|it| it.is_live()).cloned().collect();
    let all = table(here, sessions, "No session yet. Start an agent in this project.")?;
    match table(here, live, "No session is running.")? {
        Output::Shown { text, .. } => {
            Ok(all.or_reply(&here.caller.actor, || Framed::quote("SESSIONS", &text)))
        }
        _ => Ok(all),
    }
}

pub fn setup(here: &Here) -> Result<Output> {
    table(here, here.client.setup(here.project())?, "No session is running. The next to start will be MAIN.")
}

pub fn rename(here: &Here, session: &str, title: &str) -> Result<Output> {
    named(&here.client.rename_session(here.client.session(session.to_owned())?.id, title.to_owned())?)
}

pub fn reply(client: &Client, session: String, text: String) -> Result<Output> {
    let reply = client.reply(client.session(session)?.id, text)?;
    Output::new(&reply, format!("{}. {}", reply.state, reply.why.as_deref().unwrap_or_default()))
}

pub fn role(here: &Here, session: &str, role: &str) -> Result<Output> {
    named(&here.client.set_role(here.client.session(session.to_owned())?.id, role.to_owned())?)
}

fn named(session: &Session) -> Result<Output> {
    Output::new(
        session,
        format!("{} is now \"{}\", with the role {}.", session.id, session.title, session.role),
    )
}

fn table(here: &Here, sessions: Vec<Session>, if_empty: &str) -> Result<Output> {
    let row = |session: &Session| {
        [
            session.id.to_string(),
            session.title.clone(),
            match watchbill_harness::known(session.harness) {
                Ok(_) => session.harness.to_string(),
                Err(_) => format!("{} (unknown)", session.harness),
            },
            if session.is_history { "HISTORY".to_owned() } else { session.status.to_string() },
            session.health.to_string(),
            session.branch.clone().unwrap_or_else(|| "-".to_owned()),
            here.client.layout().short(&session.checkout),
        ]
    };
    let (now, zone) = (watchbill_estate::now(), watchbill_estate::zone());
    let header = ["ID", "TITLE", "HARNESS", "STATUS", "HEALTH", "BRANCH", "CHECKOUT"];
    let mut text = if sessions.is_empty() {
        if_empty.to_owned()
    } else {
        output::table(header, sessions.iter().map(row))
    };
    let mut listed = Vec::new();
    for session in &sessions {
        if let Some(gate) = session.gate.as_ref().filter(|_| session.is_live()) {
            text += &format!(
                "\n{}'s checks: {}.",
                session.title,
                watchbill_core::base::text::one_line(&gate.line())
            );
        }
        let stop = session.limit_stop();
        // A closed one is worth a line only while its reset is ahead.
        if let Some(stop) = stop.filter(|stop| session.is_live() || stop.reset(now) == Reset::Awaited) {
            text += &format!("\n{} {}.", session.title, stop.in_words(now, &zone));
        }
        listed.push(Listed { session, usage_limit: stop.map(|stop| stop.reset(now)) });
    }
    Output::new(&listed, text)
}
