//! Counts tokens from transcripts, each reply once.

mod past;
mod transcript;

use std::{ops::RangeInclusive, path::Path};

use rusqlite::Row;
use serde::{Deserialize, Serialize};
use watchbill_core::Result;
use watchbill_core::base::{id::ProjectId, time::Timestamp};
use watchbill_core::model::spend::{
    Cost, Logged, Meter, ModelReply, Pricer, Request, Tally, Tokens, TranscriptState, Usage,
};
use watchbill_core::model::{advice::AdviceRequest, capability::Support, event::Topic, lane::Lane};
use watchbill_core::model::{project::Observed, quota::TurnFailure, session::Session};
use watchbill_harness::{Quirk, adapter, has_quirk};

use crate::db::store::{Db, Tx, json, parsed};
use crate::{projects::policy, sessions::quota};

pub(crate) use self::{
    past::{charge_all, read_replies},
    transcript::has_news,
};

const SLOT_MILLIS: i64 = 15 * 60 * 1000;
/// Stands for a lane's id, and keeps advice apart from a session's own conversation.
pub(crate) const ADVICE_LANE: &str = "advice";
/// The same for a model that the session's own consults, which a task's audit must not take for its worker's.
pub(crate) const ADVISOR_LANE: &str = "advisor";

/// A row of `replies`. Those of earlier versions have only their usage.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Charged {
    #[serde(flatten)]
    pub usage: Usage,
    #[serde(default)]
    pub at: Option<Timestamp>,
    /// The model.
    #[serde(default)]
    pub by: String,
}

/// What a session's transcript tells of its lanes, by each one's id.
#[derive(Default)]
pub(crate) struct LaneNews {
    pub replies: Vec<(String, ModelReply)>,
    pub cut_short: Vec<String>,
}

/// Reads what is new in a session's own transcript.
pub(crate) fn read_session(tx: &Tx, session: &mut Session) -> Result<LaneNews> {
    let mut meter = session.tracking.meter.clone();
    let read = read_on(tx, session, None, session.tracking.transcript.as_deref(), &mut meter)?;
    if let Some(limits) = meter.trail.limits.take() {
        session.quota.limits = Observed::Known(limits);
    } else if matches!(adapter(session.harness).capabilities.usage_limits, Support::Unsupported(_)) {
        session.quota.limits = Observed::Unsupported;
    }
    if let Some(at) = read.last.iter().flatten().find_map(|reply| reply.at) {
        session.quota.note_reply(at);
    }
    if let Some((failure, at)) = &read.failure {
        quota::note_failure(tx, session, failure, *at)?;
    }
    if let Some(last) = read.last {
        session.vitals.context_tokens =
            last.as_ref().map(|reply| meter.trail.context.unwrap_or(reply.usage.context()));
        if let Some(reply) = last.filter(|_| has_quirk(session.harness, Quirk::HooksNameNoModel)) {
            (session.model, session.vitals.context_window) = (Some(reply.model), reply.context_window);
        }
    }
    if meter.compactions > session.tracking.meter.compactions {
        session.vitals.compactions += meter.compactions - session.tracking.meter.compactions;
        session.take_checkpoint(tx.now);
        (session.tracking.checkpoint_due, session.tracking.opening_due) = (true, true);
        tx.activity(session, "Compacted its context")?;
    }
    session.vitals.context_window = meter.trail.context_window.or(session.vitals.context_window);
    session.tracking.meter = meter;
    let (set, model) = (&session.tracking.compaction, session.model.as_deref().unwrap_or_default());
    session.vitals.measure_context(|window| (adapter(session.harness).compacts_at)(set, model, window));
    Ok(read.lanes)
}

/// For a lane's reply in its session's transcript. It is the session's own if no hook has named the lane.
pub(crate) fn charge_lane(
    tx: &Tx,
    session: &mut Session,
    lane: Option<&mut Lane>,
    reply: &ModelReply,
) -> Result<()> {
    let more = charge(tx, session, lane.as_deref(), reply)?;
    match lane {
        Some(lane) => {
            session.tracking.lane_tokens += more;
            lane.tracking.meter.counted += more;
            (lane.model, lane.tokens) =
                (Some(reply.model.clone()), Observed::Known(lane.tracking.meter.counted));
        }
        None => session.tracking.meter.counted += more,
    }
    tx.event(Topic::Spend, &session.project, None, "")
}

/// Reads what is new in a lane's transcript, and adds it to its session's spend too.
pub(crate) fn read_lane(tx: &Tx, session: &mut Session, lane: &mut Lane) -> Result<()> {
    if has_quirk(session.harness, Quirk::LanesShareTranscript) {
        return Ok(());
    }
    let mut meter = lane.tracking.meter.clone();
    let read = read_on(tx, session, Some(lane), lane.tracking.transcript.as_deref(), &mut meter)?;
    lane.model = read.last.flatten().map(|reply| reply.model).or(lane.model.take());
    session.tracking.lane_tokens += meter.counted - lane.tracking.meter.counted;
    lane.tokens = meter.tokens().into();
    lane.tracking.meter = meter;
    Ok(())
}

/// What a reading tells of the conversation's end.
struct End {
    /// Its last reply, or that it has none to trust.
    last: Option<Option<ModelReply>>,
    /// A failed turn that no reply has followed.
    failure: Option<(TurnFailure, Timestamp)>,
    lanes: LaneNews,
}

fn read_on(
    tx: &Tx,
    session: &Session,
    lane: Option<&Lane>,
    path: Option<&Path>,
    meter: &mut Meter,
) -> Result<End> {
    let had_gap = meter.has_gap;
    let mut reading = transcript::read_on(path, meter);
    // What is left is read again from its start, and no reply is charged twice.
    if has_quirk(session.harness, Quirk::RewindsTranscript) && meter.rewritten_at.take().is_some() {
        (meter.has_gap, meter.compactions, reading.is_broken) =
            (had_gap || meter.is_behind, 0, meter.is_behind);
    }
    let mut lanes = LaneNews::default();
    let (mut last, mut failure, before) = (None, None, meter.counted);
    if reading.is_broken {
        meter.trail = TranscriptState::default();
    }
    for line in reading.lines.lines() {
        let Some(logged) = (adapter(session.harness).logged)(line, &mut meter.trail) else { continue };
        match logged {
            Logged::Compacted => last = Some(None),
            Logged::CompactedUnannounced => (last, meter.compactions) = (Some(None), meter.compactions + 1),
            Logged::Failed(why, at) => failure = Some((why, at)),
            Logged::LaneReply(thread, reply) => lanes.replies.push((thread, reply)),
            Logged::LaneCutShort(thread) => lanes.cut_short.push(thread),
            Logged::Reply(reply) => {
                meter.counted += charge(tx, session, lane, &reply)?;
                if reply.fills_context || lane.is_some() {
                    (last, failure) = (Some(Some(reply)), None);
                }
            }
        }
    }
    if meter.counted != before {
        tx.event(Topic::Spend, &session.project, None, "")?;
    }
    let last = if reading.is_broken || meter.is_behind { Some(None) } else { last };
    Ok(End { last, failure: failure.filter(|_| !meter.is_behind), lanes })
}

/// Returns the tokens that this line adds. A reply belongs to whoever logged it first, so a fork adds nothing
/// for its parent's; and it counts as its fullest line, so that partial counts and repeats add nothing either.
fn charge(tx: &Tx, session: &Session, lane: Option<&Lane>, reply: &ModelReply) -> Result<i64> {
    let lane = lane.map_or("", |lane| lane.id.as_str());
    let account = if lane.is_empty() { session.id.as_str() } else { lane };
    let known = tx.one("SELECT account, slot, doc FROM replies WHERE id = ?", [&reply.id], |row| {
        Ok((row.get::<_, String>(0)?, row.get(1)?, parsed(row, 2)?))
    })?;
    let at = reply.at.unwrap_or(tx.now);
    let (owner, slot, Charged { usage: before, at, .. }) =
        known.unwrap_or((account.to_owned(), slot_of(at), Charged { at: Some(at), ..Charged::default() }));
    let fullest = before.fullest(&reply.usage);
    if owner != account || fullest == before {
        return Ok(0);
    }
    tx.run(
        "INSERT OR REPLACE INTO replies VALUES (?, ?, ?, ?)",
        (&reply.id, account, slot, json(&Charged { usage: fullest.clone(), at, by: reply.model.clone() })?),
    )?;
    // A fuller line can show that the reply was billed at other rates, so it takes the earlier one's place.
    let change = |usage: &Usage, combine| {
        usage.requests().filter(|request| request.counts.tokens.total() > 0).try_for_each(|request| {
            let lane = if lane.is_empty() && request.advisor.is_some() { ADVISOR_LANE } else { lane };
            let model = request.advisor.as_ref().unwrap_or(&reply.model);
            tally(tx, &session.project, slot, [session.id.as_str(), lane, model], request, combine)
        })
    };
    change(&before, i64::saturating_sub)?;
    change(&fullest, i64::saturating_add)?;
    Ok(fullest.total() - before.total())
}

/// The owner's own question belongs to no session.
pub(crate) fn charge_advice(tx: &Tx, inquiry: &AdviceRequest, tokens: Tokens) -> Result<()> {
    let whose = [inquiry.asker.as_ref().map_or("", |id| id.as_str()), ADVICE_LANE, &inquiry.adviser.model];
    tally(tx, &inquiry.project, slot_of(tx.now), whose, &tokens.into(), i64::saturating_add)
}

fn tally(
    tx: &Tx,
    project: &ProjectId,
    slot: i64,
    [session, lane, model]: [&str; 3],
    request: &Request,
    combine: fn(i64, i64) -> i64,
) -> Result<()> {
    let sql = "SELECT input, cache_write, cache_read, output, parts FROM spend
               WHERE (project, slot, session, lane, model) = (?, ?, ?, ?, ?)";
    let mut tally =
        tx.one(sql, (project.as_str(), slot, session, lane, model), tally_in)?.unwrap_or_default();
    tally.change(request, combine);
    let Tokens { input, cache_write, cache_read, output } = tally.tokens;
    tx.run(
        "INSERT OR REPLACE INTO spend VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            project.as_str(),
            slot,
            session,
            lane,
            model,
            input,
            cache_write,
            cache_read,
            output,
            json(&tally.parts)?,
        ),
    )
    .map(drop)
}

fn tally_in(row: &Row) -> rusqlite::Result<Tally> {
    let tokens =
        Tokens { input: row.get(0)?, cache_write: row.get(1)?, cache_read: row.get(2)?, output: row.get(3)? };
    Ok(Tally { tokens, parts: parsed(row, 4)? })
}

/// One row of the `spend` table, with its price.
pub(crate) struct Sum {
    pub at: Timestamp,
    pub session: String,
    pub lane: String,
    pub model: String,
    pub tokens: Tokens,
    pub cost: Cost,
}

pub(crate) fn sums(db: &Db, project: &ProjectId, slots: RangeInclusive<i64>) -> Result<Vec<Sum>> {
    let sql = "SELECT input, cache_write, cache_read, output, parts, slot, session, lane, model FROM spend
               WHERE project = ? AND slot BETWEEN ? AND ?";
    let prices = policy::trusted(db, project)?.prices;
    let mut pricer = Pricer::new(&prices);
    db.all(sql, (project.as_str(), slots.start(), slots.end()), |row| {
        let (tally, at, model) = (tally_in(row)?, start_of(row.get(5)?), row.get::<_, String>(8)?);
        let cost = pricer.cost(&model, at, &tally);
        Ok(Sum { at, session: row.get(6)?, lane: row.get(7)?, model, tokens: tally.tokens, cost })
    })
}

/// What a session's own conversation has spent on each model, without its lanes.
pub(crate) fn own_by_model(db: &Db, session: &Session) -> Result<std::collections::BTreeMap<String, i64>> {
    let sql = "SELECT model, sum(input + cache_write + cache_read + output) FROM spend
               WHERE project = ? AND session = ? AND lane = '' GROUP BY model";
    let rows =
        db.all(sql, [session.project.as_str(), session.id.as_str()], |row| Ok((row.get(0)?, row.get(1)?)))?;
    Ok(rows.into_iter().collect())
}

pub(crate) fn slot_of(at: Timestamp) -> i64 {
    at.unix_millis().div_euclid(SLOT_MILLIS)
}

pub(crate) fn start_of(slot: i64) -> Timestamp {
    Timestamp::from_unix_millis(slot * SLOT_MILLIS).unwrap_or_default()
}
