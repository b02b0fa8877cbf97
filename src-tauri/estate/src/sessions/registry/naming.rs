//! What the owner can set on a session: its title, its role and Watch only.

use watchbill_core::base::id::{ProjectId, SessionId};
use watchbill_core::base::{limits, text, time::Timestamp};
use watchbill_core::model::session::{self, FenceKind, MAIN, Session};
use watchbill_core::{Code, Result};

use crate::db::store::{Keep, Tx};
use crate::{Estate, projects::project};

pub(crate) fn rename(estate: &Estate, id: &SessionId, title: &str) -> Result<Session> {
    let title = label("The title", title)?;
    change_session(estate, id, &format!("Renamed to {title}"), |_, session| {
        (session.title, session.renamed) = (title.clone(), true);
        Ok(())
    })
}

/// Takes back a rename.
pub(crate) fn reset_title(estate: &Estate, id: &SessionId) -> Result<()> {
    let reset = |tx: &Tx, session: &mut Session| {
        let name = project::load(tx, &session.project)?.name;
        session.renamed = false;
        session.take_role(&name, session.role.clone());
        if session.is_history {
            session.title = history_title(&name, session.started_at);
        }
        Ok(())
    };
    change_session(estate, id, "Took its own title back", reset).map(drop)
}

/// An imported session has no role to be named for.
pub(crate) fn history_title(project_name: &str, started_at: Timestamp) -> String {
    format!("{project_name} | {}", started_at.day_and_time(&crate::zone()))
}

/// Giving a session the role MAIN takes it from the session that had it.
pub fn set_role(estate: &Estate, id: &SessionId, role: &str) -> Result<Session> {
    change_role(estate, id, role)
}

fn change_role(estate: &Estate, id: &SessionId, role: &str) -> Result<Session> {
    let role = label("The role", role)?.to_uppercase();
    change_session(estate, id, &format!("Took the role {role}"), |tx, session| {
        if role == MAIN && (!session.is_live() || session.is_fenced(FenceKind::Archived)) {
            return Err(Code::Refused.because(
                format!("{} has closed or handed its work off.", session.title),
                "Choose a live session as MAIN.",
            ));
        }
        give_role(tx, session, &role)
    })
}

pub fn set_session_watch_only(estate: &Estate, id: &SessionId, on: bool) -> Result<Session> {
    change_session(
        estate,
        id,
        if on { "Watch only turned on" } else { "Watch only turned off" },
        |_, session| {
            session.watch_only = on;
            Ok(())
        },
    )
}

/// Checks the registry against what is running, and makes the oldest live session MAIN if none is.
pub(crate) fn setup(estate: &Estate, project: &ProjectId) -> Result<Vec<Session>> {
    let live = super::live_in(&estate.db, project)?;
    if let Some(oldest) =
        live.iter().find(|it| it.fence.is_none()).filter(|_| !live.iter().any(Session::is_main))
    {
        change_role(estate, &oldest.id, MAIN)?;
    }
    super::live_in(&estate.db, project)
}

fn change_session(
    estate: &Estate,
    id: &SessionId,
    activity: &str,
    change: impl FnOnce(&Tx, &mut Session) -> Result<()>,
) -> Result<Session> {
    estate.db.write(Keep::Fact, |tx| {
        let mut session = super::load(tx, id)?;
        change(tx, &mut session)?;
        super::record(tx, &session, activity)?;
        Ok(session)
    })
}

/// The caller saves the session.
pub(crate) fn give_role(tx: &Tx, session: &mut Session, role: &str) -> Result<()> {
    let name = project::load(tx, &session.project)?.name;
    if role == MAIN {
        vacate_main(tx, session, &name)?;
    }
    session.take_role(&name, role.to_owned());
    Ok(())
}

fn vacate_main(tx: &Tx, heir: &Session, project_name: &str) -> Result<()> {
    let live = super::live_in(tx, &heir.project)?;
    if let Some(mut former) = live.iter().find(|other| other.is_main() && other.id != heir.id).cloned() {
        former.take_role(project_name, session::free_role(&live));
        super::record(tx, &former, &format!("Gave up MAIN, and took the role {}", former.role))?;
    }
    Ok(())
}

pub(crate) fn label(what: &str, typed: &str) -> Result<String> {
    limits::filled(what, typed, limits::LABEL).map(text::one_line)
}
