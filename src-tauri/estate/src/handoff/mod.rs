//! Handoffs: composing one, and the rotation that carries it over.

mod compose;
mod rotation;
mod successor;

use std::path::Path;

use serde::Serialize;
use specta::Type;
use watchbill_core::{
    Code, Result,
    event::Topic,
    handoff::{Handoff, HandoffState, Steps},
    id::{HandoffId, ProjectId, SessionId},
    search::HitKind,
};

pub(crate) use self::successor::{delivered, follow_clear, session_closed, stall, successor_started};
use crate::{
    Estate, files,
    registry::{Actor, Caller},
    search,
    store::{Db, Tx, json},
};

const SHOWN: i64 = 100;

/// A handoff without its content, for a list or the graph.
#[derive(Debug, Serialize, serde::Deserialize, Type)]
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
}

impl Estate {
    /// Newest first, across projects or in one.
    pub fn handoffs(&self, project: Option<&ProjectId>) -> Result<Vec<HandoffSummary>> {
        let sql = "SELECT doc FROM handoffs WHERE ?1 IS NULL OR project = ?1 ORDER BY rowid DESC LIMIT ?2";
        self.db.docs(sql, (project.map(ProjectId::as_str), SHOWN))
    }

    /// No session but its source and its successor gets a handoff.
    pub fn handoff(&self, actor: &Actor, id: &HandoffId) -> Result<Handoff> {
        let handoff = load(&self.db, id)?;
        match actor.session() {
            Some(session) if *session != handoff.source && Some(session) != handoff.successor.as_ref() => {
                Err(not_yours())
            }
            _ => Ok(handoff),
        }
    }

    pub fn export_handoff(&self, id: &HandoffId, to: &Path) -> Result<()> {
        files::replace(to, &load(&self.db, id)?.snapshot.markdown)
    }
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

/// The newest that were sealed, for the readable copies.
pub(crate) fn sealed(db: &Db, project: &ProjectId, most: i64) -> Result<Vec<Handoff>> {
    let sql = "SELECT doc FROM handoffs WHERE project = ? AND doc ->> '$.steps.sealed' IS NOT NULL ORDER BY rowid DESC LIMIT ?";
    db.docs(sql, (project.as_str(), most))
}

fn active(db: &Db, source: &SessionId) -> Result<Option<Handoff>> {
    db.doc("SELECT doc FROM handoffs WHERE active = ?", [source.as_str()])
}

fn load(db: &Db, id: &HandoffId) -> Result<Handoff> {
    db.doc("SELECT doc FROM handoffs WHERE id = ?", [id.as_str()])?.ok_or_else(|| {
        Code::NotFound.because(
            format!("There is no handoff with the id \"{id}\"."),
            "`watchbill handoff list` shows their whole ids.",
        )
    })
}

fn save(tx: &Tx, handoff: &Handoff, activity: &str) -> Result<()> {
    let active = (!handoff.state.is_over()).then_some(handoff.source.as_str());
    tx.run(
        "INSERT INTO handoffs VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id) DO UPDATE SET active = ?3, doc = ?4",
        (handoff.id.as_str(), handoff.project.as_str(), active, json(handoff)?),
    )?;
    search::index(tx, HitKind::Handoff, "id = ?", [handoff.id.as_str()])?;
    tx.event(Topic::Handoffs, &handoff.project, Some(&handoff.source), activity)
}
