//! Lanes: matching each to the request that started it, and banking it once.

use rusqlite::Row;
use watchbill_core::base::id::{LaneId, ProjectId, SessionId};
use watchbill_core::base::{limits, text};
use watchbill_core::model::lane::{Lane, LaneState, Spawn};
use watchbill_core::model::session::{Session, StatusEvent};
use watchbill_core::model::{event::Topic, hook::LaneSighting, project::Observed, search::HitKind};
use watchbill_core::{Code, Result};
use watchbill_gate::secret;
use watchbill_harness::adapter;

use crate::db::store::{Db, Tx, json, parsed};
use crate::{Estate, db::index, sessions::spend};

const SELECT: &str = "SELECT doc, tracking FROM lanes";
const SHOWN: i64 = 300;
const EXCERPT_BYTES: usize = 200;

/// The newest lanes that started, across projects or in one, with only the start of each brief and result.
pub fn lanes(estate: &Estate, project: Option<&ProjectId>) -> Result<Vec<Lane>> {
    let sql = format!(
        "{SELECT} WHERE thread IS NOT NULL AND (?1 IS NULL OR +project = ?1) ORDER BY rowid DESC LIMIT ?2"
    );
    let mut lanes = estate.db.all(&sql, (project.map(ProjectId::as_str), SHOWN), read)?;
    for lane in &mut lanes {
        let texts = lane.spawn.iter_mut().map(|spawn| &mut spawn.brief).chain(&mut lane.result);
        texts.for_each(|text| *text = text::clip(text, EXCERPT_BYTES));
    }
    Ok(lanes)
}

pub(crate) fn get(estate: &Estate, id: &LaneId) -> Result<Lane> {
    load(&estate.db, id)
}

pub(crate) fn load(db: &Db, id: &LaneId) -> Result<Lane> {
    db.one(&format!("{SELECT} WHERE id = ?"), [id.as_str()], read)?.ok_or_else(|| {
        Code::NotFound.because(format!("There is no lane {id}."), "`watchbill lanes` lists them.")
    })
}

/// Those that are asked for or running, or whose transcripts may still grow. Oldest first.
pub(crate) fn open(db: &Db, session: &SessionId) -> Result<Vec<Lane>> {
    db.all(&format!("{SELECT} WHERE session = ? AND open = 1 ORDER BY rowid"), [session.as_str()], read)
}

pub(crate) fn by_thread(db: &Db, session: &SessionId, thread: &str) -> Result<Option<Lane>> {
    db.one(&format!("{SELECT} WHERE session = ? AND thread = ?"), [session.as_str(), thread], read)
}

/// The newest that its session knows by this name or id.
pub(crate) fn named(db: &Db, session: &SessionId, name: &str) -> Result<Option<Lane>> {
    let sql =
        format!("{SELECT} WHERE session = ?1 AND ?2 IN (thread, tracking ->> 'name') ORDER BY rowid DESC");
    db.one(&sql, [session.as_str(), name], read)
}

/// The session of the open lane that has this thread.
pub(crate) fn session_of(db: &Db, thread: &str) -> Result<Option<SessionId>> {
    let sql = "SELECT session FROM lanes WHERE thread = ? AND open = 1";
    Ok(db.one(sql, [thread], |row| row.get::<_, String>(0))?.map(SessionId::from))
}

pub(crate) fn banked_count(db: &Db, project: &ProjectId) -> Result<i64> {
    db.number("SELECT max(banked) FROM lanes WHERE project = ?", [project.as_str()])
}

pub(crate) fn banked_between(db: &Db, project: &ProjectId, first: i64, last: i64) -> Result<Vec<Lane>> {
    let sql = format!("{SELECT} WHERE project = ? AND banked BETWEEN ? AND ? ORDER BY banked");
    db.all(&sql, (project.as_str(), first, last), read)
}

/// Whether a lane of the session has ended with its spend not known.
pub(crate) fn has_unknown_spend(db: &Db, session: &Session) -> Result<bool> {
    let sql = "SELECT count(*) FROM lanes
               WHERE session = ? AND banked IS NOT NULL AND json_extract(doc, '$.tokens.state') != 'KNOWN'";
    Ok(session.tracking.has_uncounted_lane || db.number(sql, [session.id.as_str()])? > 0)
}

/// Keeps a request that passed the spawn gate, until its lane is seen. One that is delivered twice has the same `call`.
pub(crate) fn ask(tx: &Tx, session: &Session, spawn: &Spawn, call: Option<&String>) -> Result<()> {
    if call.is_some() && open(tx, &session.id)?.iter().any(|lane| call_of(lane) == call) {
        return Ok(());
    }
    let spawn = as_kept(spawn);
    save(tx, &Lane { spawn: Some(spawn.clone()), ..new(tx, session, &spawn.kind) })
}

pub(crate) fn as_kept(spawn: &Spawn) -> Spawn {
    let label = |text: &str| secret::excerpt(text, limits::LABEL);
    Spawn {
        call: spawn.call.clone(),
        kind: label(&spawn.kind),
        model: spawn.model.as_deref().map(label),
        description: label(&spawn.description),
        brief: kept(&spawn.brief),
    }
}

/// Forgets requests whose lanes never started: that of one tool call, or all.
pub(crate) fn forget_asked(tx: &Tx, session: &Session, call: Option<&String>) -> Result<()> {
    let lanes = open(tx, &session.id)?;
    // A request may yet be matched to a lane that is already running.
    let is_needed =
        |asked: &Lane| call.is_none() && lanes.iter().any(|it| it.spawn.is_none() && it.kind == asked.kind);
    let stale =
        lanes.iter().filter(|it| it.state == LaneState::Asked && (call.is_none() || call_of(it) == call));
    stale.filter(|asked| !is_needed(asked)).try_for_each(|asked| delete(tx, asked))
}

/// Notes a lane that an event names. Events for one lane come in any order, and some of them twice.
pub(crate) fn sight(tx: &Tx, session: &Session, seen: &LaneSighting, has_stopped: bool) -> Result<Lane> {
    let mut lane = by_thread(tx, &session.id, &seen.thread_id)?.unwrap_or_else(|| Lane {
        thread_id: Some(seen.thread_id.clone()),
        state: LaneState::Running,
        ..new(tx, session, &secret::excerpt(&seen.kind, limits::LABEL))
    });
    lane.tracking.transcript = seen.transcript.clone().or(lane.tracking.transcript);
    lane.tracking.name =
        seen.name.as_deref().map(|name| secret::excerpt(name, limits::LABEL)).or(lane.tracking.name);
    if lane.spawn.is_none() {
        let mut asked = open(tx, &session.id)?;
        asked.retain(|it| it.state == LaneState::Asked);
        let is_its = |request: &Spawn| {
            seen.call.is_some() && request.call == seen.call
                || lane.tracking.name.as_ref() == Some(&request.description)
        };
        let by_call = asked.iter().find(|it| it.spawn.as_ref().is_some_and(is_its));
        let alike: Vec<&Lane> = asked.iter().filter(|it| it.kind == lane.kind).collect();
        // Among several alike, the oldest is taken only when there is no more to learn.
        if let Some(request) = by_call.or(alike.first().copied().filter(|_| alike.len() == 1 || has_stopped))
        {
            (lane.spawn, lane.tracking.is_admitted) = (request.spawn.clone(), true);
            delete(tx, request)?;
        }
    }
    save_and_index(tx, &lane).map(|()| lane)
}

/// A lane can be sent on again after it has finished. It keeps its one place in the bank.
pub(crate) fn start(tx: &Tx, session: &Session, seen: &LaneSighting) -> Result<Lane> {
    let mut lane = sight(tx, session, seen, false)?;
    let is_late = lane.state == LaneState::Finished && !lane.tracking.was_announced;
    lane.tracking.was_announced = true;
    if is_late { save(tx, &lane) } else { set_running(tx, &mut lane) }.map(|()| lane)
}

pub(crate) fn set_running(tx: &Tx, lane: &mut Lane) -> Result<()> {
    (lane.state, lane.ended_at, lane.tracking.is_final) = (LaneState::Running, None, false);
    save(tx, lane)
}

/// False if the lane was banked already.
pub(crate) fn finish(tx: &Tx, session: &mut Session, seen: &LaneSighting) -> Result<bool> {
    let mut lane = sight(tx, session, seen, true)?;
    let from_transcript = || (adapter(session.harness).last_words)(lane.tracking.transcript.as_deref()?);
    lane.result = seen.result.clone().or_else(from_transcript).as_deref().map(kept).or(lane.result);
    let is_first = lane.banked.is_none();
    bank(tx, session, lane, LaneState::Finished).map(|()| is_first)
}

/// Banks the running lanes that are gone without a word.
pub(crate) fn lose(tx: &Tx, session: &mut Session, is_gone: impl Fn(&String) -> bool) -> Result<()> {
    let mut lanes = open(tx, &session.id)?;
    lanes.retain(|lane| lane.state == LaneState::Running && lane.thread_id.as_ref().is_some_and(&is_gone));
    lanes.into_iter().try_for_each(|lane| bank(tx, session, lane, LaneState::Lost))
}

fn bank(tx: &Tx, session: &mut Session, mut lane: Lane, state: LaneState) -> Result<()> {
    (lane.state, lane.ended_at) = (state, lane.ended_at.or(Some(tx.now)));
    lane.banked =
        Some(lane.banked.map_or_else(|| banked_count(tx, &lane.project).map(|count| count + 1), Ok)?);
    spend::read_lane(tx, session, &mut lane)?;
    session.tracking.calls.retain(|call| call.lane != lane.thread_id);
    session.tracking.writing.retain(|call| call.lane != lane.thread_id);
    if let Some(thread) = &lane.thread_id {
        session.observe(StatusEvent::DoneWaiting(thread.clone()), tx.now);
    }
    save_and_index(tx, &lane)
}

/// For when its brief or its result may have changed.
fn save_and_index(tx: &Tx, lane: &Lane) -> Result<()> {
    save(tx, lane)?;
    index::index(tx, HitKind::Brief, "id = ?", [lane.id.as_str()])
}

pub(crate) fn save(tx: &Tx, lane: &Lane) -> Result<()> {
    tx.run(
        "INSERT INTO lanes VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
         ON CONFLICT (id) DO UPDATE SET open = ?5, banked = ?6, doc = ?7, tracking = ?8",
        (
            lane.id.as_str(),
            lane.project.as_str(),
            lane.session.as_str(),
            &lane.thread_id,
            !lane.tracking.is_final,
            lane.banked,
            json(lane)?,
            json(&lane.tracking)?,
        ),
    )?;
    tx.event(Topic::Lanes, &lane.project, None, "")
}

fn new(tx: &Tx, session: &Session, kind: &str) -> Lane {
    Lane {
        id: crate::new_id(),
        project: session.project.clone(),
        session: session.id.clone(),
        thread_id: None,
        kind: kind.to_owned(),
        state: LaneState::Asked,
        spawn: None,
        model: None,
        result: None,
        tokens: Observed::Unknown,
        banked: None,
        started_at: tx.now,
        ended_at: None,
        tracking: Default::default(),
    }
}

fn delete(tx: &Tx, lane: &Lane) -> Result<()> {
    tx.run("DELETE FROM lanes WHERE id = ?", [lane.id.as_str()]).map(drop)
}

pub(crate) fn call_of(lane: &Lane) -> Option<&String> {
    lane.spawn.as_ref()?.call.as_ref()
}

fn kept(text: &str) -> String {
    secret::mask(&text::clip(text, limits::BRIEF))
}

pub(crate) fn read(row: &Row) -> rusqlite::Result<Lane> {
    Ok(Lane { tracking: parsed(row, 1)?, ..parsed(row, 0)? })
}
