//! What is searched of each kind of thing.

use watchbill_core::Result;
use watchbill_core::base::id::{ProjectId, SessionId};
use watchbill_core::base::time::Timestamp;
use watchbill_core::model::project::{GOAL_FILE, KeptGoal};
use watchbill_core::model::search::{Hit, HitKind};
use watchbill_core::model::session::Session;
use watchbill_core::model::{handoff::Handoff, lane::Lane, peer::Published, record::Record};
use watchbill_core::rules::search::Query;
use watchbill_gate::secret;

use crate::db::goals;
use crate::db::store::{Db, parsed, word};

pub struct Source {
    kind: HitKind,
    pub project: ProjectId,
    id: String,
    title: String,
    state: String,
    at: Timestamp,
    pub text: String,
    pub is_live_session: bool,
}

impl Source {
    pub fn into_hit(self, query: &Query) -> Hit {
        let Self { kind, project, id, title, state, at, text, .. } = self;
        let is_short = !matches!(kind, HitKind::Brief | HitKind::Handoff);
        Hit {
            kind,
            project,
            id,
            title,
            state,
            at,
            snippet: query.snippet(&text),
            text: is_short.then_some(text),
        }
    }
}

pub(super) fn table(kind: HitKind) -> &'static str {
    match kind {
        HitKind::Goal => "projects",
        HitKind::Session => "sessions",
        HitKind::Record => "records",
        HitKind::Handoff => "handoffs",
        HitKind::Brief => "lanes",
        HitKind::Entry => "ledger",
    }
}

pub(crate) fn load(db: &Db, kind: HitKind, row: i64) -> Result<Option<Source>> {
    match kind {
        HitKind::Goal => {
            match db.one("SELECT id FROM projects WHERE rowid = ?", [row], |row| word(row, 0))? {
                Some(project) => goals::load(db, &project).map(|kept| goal(project, kept)),
                None => Ok(None),
            }
        }
        HitKind::Session => {
            // History has no words of its own, and would fill a page with its project's name.
            let found = db.doc("SELECT doc FROM sessions WHERE rowid = ? AND live >= 0", [row])?;
            found.map(|it| session(db, it)).transpose()
        }
        HitKind::Record => db.one("SELECT project, doc FROM records WHERE rowid = ?", [row], |row| {
            Ok(record(word(row, 0)?, parsed(row, 1)?))
        }),
        // One from another host is found at its source.
        HitKind::Handoff => {
            let found: Option<Handoff> = db.doc("SELECT doc FROM handoffs WHERE rowid = ?", [row])?;
            Ok(found.filter(|it| !it.is_arrival()).map(handoff))
        }
        // A request whose lane never started is deleted, so it is never indexed.
        HitKind::Brief => {
            Ok(db.doc("SELECT doc FROM lanes WHERE rowid = ? AND thread IS NOT NULL", [row])?.map(brief))
        }
        HitKind::Entry => db.one(
            "SELECT project, seq, author, kind, at, text, evidence FROM ledger WHERE id = ?",
            [row],
            entry,
        ),
    }
}

/// Until the owner confirms a change, both texts are found.
fn goal(project: ProjectId, goal: KeptGoal) -> Option<Source> {
    let (state, earlier) =
        if goal.is_confirmed() { ("confirmed", String::new()) } else { ("unconfirmed", goal.confirmed) };
    Some(Source {
        kind: HitKind::Goal,
        project,
        id: GOAL_FILE.to_owned(),
        title: "The goal".to_owned(),
        state: state.to_owned(),
        at: goal.at?,
        text: secret::mask(&lines([goal.text, earlier])),
        is_live_session: false,
    })
}

fn session(db: &Db, session: Session) -> Result<Source> {
    let published = published(db, &session.id)?;
    let former = published.initial_alias.clone().filter(|it| Some(it) != published.alias.as_ref());
    let mut parts: Vec<String> = published.parts().into_iter().map(|(_, text)| text).chain(former).collect();
    // The title is shown beside a snippet, so it comes last, and only fills one if nothing else matches.
    parts.push(session.title.clone());
    Ok(Source {
        kind: HitKind::Session,
        is_live_session: session.is_live(),
        id: session.id.to_string(),
        state: session.status.to_string(),
        at: session.last_seen_at,
        text: lines(parts),
        project: session.project,
        title: session.title,
    })
}

fn record(project: ProjectId, record: Record) -> Source {
    Source {
        kind: HitKind::Record,
        project,
        id: record.id.to_string(),
        title: format!("{} by {}", record.id, record.author),
        state: record.state.to_string(),
        at: record.at,
        text: lines(
            [format!("{}: {}", record.id, record.text)]
                .into_iter()
                .chain(record.evidence)
                .chain(record.outcome),
        ),
        is_live_session: false,
    }
}

fn handoff(handoff: Handoff) -> Source {
    // The headings are the same in every handoff.
    let said = handoff.snapshot.markdown.lines().filter(|line| !line.starts_with('#'));
    let said =
        said.map(|line| line.strip_prefix("- ").or(line.strip_prefix("  > ")).unwrap_or(line).to_owned());
    let title = format!("From {}", handoff.source_title);
    Source {
        kind: HitKind::Handoff,
        project: handoff.project,
        id: handoff.id.to_string(),
        state: handoff.state.to_string(),
        at: handoff.steps.drafted,
        text: lines(said.chain([title.clone()])),
        title,
        is_live_session: false,
    }
}

fn brief(lane: Lane) -> Source {
    let spawn = lane.spawn.unwrap_or_default();
    Source {
        kind: HitKind::Brief,
        project: lane.project,
        id: lane.id.to_string(),
        title: if spawn.description.is_empty() { lane.kind } else { spawn.description.clone() },
        state: lane.state.to_string(),
        at: lane.started_at,
        text: lines([spawn.brief, lane.result.unwrap_or_default(), spawn.description]),
        is_live_session: false,
    }
}

fn entry(row: &rusqlite::Row) -> rusqlite::Result<Source> {
    let (seq, author): (i64, String) = (row.get(1)?, row.get(2)?);
    Ok(Source {
        kind: HitKind::Entry,
        project: word(row, 0)?,
        id: seq.to_string(),
        title: format!("Entry {seq} by {author}"),
        state: row.get(3)?,
        at: word(row, 4)?,
        text: lines([Some(row.get(5)?), row.get(6)?].into_iter().flatten()),
        is_live_session: false,
    })
}

fn lines(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n")
}

pub(crate) fn published(db: &Db, id: &SessionId) -> Result<Published> {
    Ok(db.doc("SELECT doc FROM published WHERE session = ?", [id.as_str()])?.unwrap_or_default())
}
