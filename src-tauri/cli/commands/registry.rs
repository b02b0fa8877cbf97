//! `sessions`, `setup`, `rename` and `role`.

use watchbill_core::{Result, session::Session};

use super::Here;
use crate::output::Output;

pub fn sessions(here: &Here) -> Result<Output> {
    table(
        here,
        &here.estate.sessions(&here.caller.project.id)?,
        "No session yet. Start an agent in this project.",
    )
}

pub fn setup(here: &Here) -> Result<Output> {
    table(
        here,
        &here.estate.setup(&here.caller.project.id)?,
        "No session is running. The next to start will be MAIN.",
    )
}

pub fn rename(here: &Here, session: &str, title: &str) -> Result<Output> {
    here.caller.actor.must_be_owner("rename a session")?;
    named(&here.estate.rename(&here.estate.session(session)?.id, title)?)
}

pub fn role(here: &Here, session: &str, role: &str) -> Result<Output> {
    here.caller.actor.must_be_owner("give a session a role")?;
    named(&here.estate.set_role(&here.estate.session(session)?.id, role)?)
}

fn named(session: &Session) -> Result<Output> {
    Output::new(
        session,
        format!("{} is now \"{}\", with the role {}.", session.id, session.title, session.role),
    )
}

fn table(here: &Here, sessions: &[Session], if_empty: &str) -> Result<Output> {
    let row = |session: &Session| {
        [
            session.id.to_string(),
            session.title.clone(),
            session.harness.to_string(),
            if session.is_history { "HISTORY".to_owned() } else { session.status.to_string() },
            session.health.to_string(),
            session.branch.clone().unwrap_or_else(|| "-".to_owned()),
            here.estate.site().short(&session.checkout),
        ]
    };
    Output::table(
        sessions,
        ["ID", "TITLE", "HARNESS", "STATUS", "HEALTH", "BRANCH", "CHECKOUT"],
        row,
        if_empty,
    )
}
