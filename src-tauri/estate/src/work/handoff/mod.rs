//! Handoffs: composing one, and the rotation that carries it over.

mod arrival;
mod compose;
mod crossing;
mod departure;
mod facts;
mod rotation;
mod seal;
mod successor;
mod summary;

use serde::{Deserialize, Serialize};
use watchbill_core::base::Type;
use watchbill_core::base::id::{HandoffId, ProjectId, SessionId};
use watchbill_core::model::handoff::{Crossing, Handoff, HandoffState, Steps};
use watchbill_core::{Code, Result};

use crate::sessions::registry::{Actor, Caller};
use crate::{Estate, db::store::Db, sessions::handoff_rows};

pub(crate) use self::{
    arrival::{expect_handoff, write_move},
    compose::{add_to_handoff, draft_handoff, offer_rotation},
    crossing::{hear_of_move, move_stands, open_moves},
    departure::{read_move, send_handoff},
    successor::{
        acknowledge_handoff, delivered, fetch_handoff, follow_clear, session_closed, successor_started,
    },
};
pub use self::{
    compose::{tick_handoff, write_handoff},
    rotation::choose_successor,
    rotation::{approve_rotation, cancel_handoff},
    seal::{reopen_handoff, seal_handoff},
    summary::{begin_summary, keep_summary},
};

const SHOWN: i64 = 100;

/// A handoff without its content, for a list or the graph.
#[derive(Debug, Serialize, Deserialize, Type)]
pub struct HandoffSummary {
    pub id: HandoffId,
    pub project: ProjectId,
    pub source: SessionId,
    pub source_title: String,
    pub state: HandoffState,
    pub successor: Option<SessionId>,
    pub problem: Option<String>,
    pub words: u32,
    pub steps: Steps,
    pub crossing: Option<Crossing>,
}

/// Newest first, across projects or in one. A try at moving here that came to nothing shows only at its source.
pub fn handoffs(estate: &Estate, project: Option<&ProjectId>) -> Result<Vec<HandoffSummary>> {
    let sql = "SELECT doc FROM handoffs WHERE (?1 IS NULL OR project = ?1) \
               AND (doc ->> '$.crossing.is_arrival' IS NOT 1 OR doc ->> 'state' != 'CANCELLED') ORDER BY rowid DESC LIMIT ?2";
    estate.db.docs(sql, (project.map(ProjectId::as_str), SHOWN))
}

/// The rotations that wait for the owner to choose again.
pub(crate) fn stalled(db: &Db) -> Result<Vec<HandoffSummary>> {
    let sql = r#"SELECT doc FROM handoffs WHERE instr(doc, '"problem":"') ORDER BY rowid"#;
    Ok(db.docs::<HandoffSummary>(sql, ())?.into_iter().filter(|it| !it.state.is_over()).collect())
}

/// No session but its source and its successor gets a handoff.
pub fn show(estate: &Estate, actor: &Actor, id: &HandoffId) -> Result<Handoff> {
    let handoff = handoff_rows::load(&estate.db, id)?;
    match actor.session() {
        Some(session) if *session != handoff.source && Some(session) != handoff.successor.as_ref() => {
            Err(not_yours())
        }
        _ => Ok(as_read_by(actor, handoff)),
    }
}

fn as_read_by(actor: &Actor, handoff: Handoff) -> Handoff {
    if *actor == Actor::Owner { handoff } else { handoff.as_sent() }
}

fn not_yours() -> watchbill_core::Error {
    Code::Refused.because("This handoff is for another session.", "Carry on with your own work.")
}

fn session_of(caller: &Caller) -> Result<&SessionId> {
    caller.own_session().ok_or_else(|| {
        Code::Refused.because(
            "Only a session can do this, and not one of its lanes.",
            "The owner has the Handoffs screen.",
        )
    })
}

/// The newest that were sealed, for the readable copies, which any session can open.
pub(crate) fn sealed(db: &Db, project: &ProjectId, most: i64) -> Result<Vec<Handoff>> {
    let sql = "SELECT doc FROM handoffs WHERE project = ? AND doc ->> '$.steps.sealed' IS NOT NULL ORDER BY rowid DESC LIMIT ?";
    Ok(db.docs(sql, (project.as_str(), most))?.into_iter().map(Handoff::for_anyone).collect())
}

fn active(db: &Db, source: &SessionId) -> Result<Option<Handoff>> {
    db.doc("SELECT doc FROM handoffs WHERE active = ?", [source.as_str()])
}
