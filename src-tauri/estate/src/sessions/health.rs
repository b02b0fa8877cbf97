//! Takes a session's signals, has them judged, and acts on a change.

use std::time::Duration;

use watchbill_core::model::health::HealthMoment;
use watchbill_core::model::session::Session;
use watchbill_core::model::{capability::Support, lane as lanes, lane::Lane, notice::Notice, policy::Policy};
use watchbill_core::rules::health::Assessment;
use watchbill_core::{Result, prompts::notices, rules};
use watchbill_harness::{Quirk, adapter, has_quirk};

use crate::db::store::{Keep, Tx};
use crate::sessions::{lane, registry, spend};
use crate::{Estate, projects::policy};

/// A lane's stop can be announced before its transcript is flushed.
const FLUSH_TIME: Duration = Duration::from_secs(10);

/// Reads what no hook has: a turn's last reply is often written only after its stop.
pub(crate) fn read_late_usage(estate: &Estate, seen: &Session) -> Result<()> {
    let lanes = lane::open(&estate.db, &seen.id)?;
    let now = crate::now();
    let has_ripened = |lane: &Lane| lane.ended_at.is_some_and(|ended| now.since(ended) > FLUSH_TIME);
    let mut has_news = spend::has_news(seen.tracking.transcript.as_deref(), &seen.tracking.meter)
        || lanes.iter().any(|lane| has_lane_news(lane) || has_ripened(lane));
    while has_news {
        let policy = policy::trusted(&estate.db, &seen.project)?;
        has_news = estate.db.write(Keep::Activity, |tx| {
            let mut session = registry::load(tx, &seen.id)?;
            review(tx, &mut session, &policy, HealthMoment::MaterialTransition)?;
            registry::record(tx, &session, "").map(|()| session.tracking.meter.is_behind)
        })?;
    }
    if lanes.iter().any(|lane| lane.banked.is_some() && has_lane_news(lane)) {
        estate.outdate_copies(&seen.project);
    }
    Ok(())
}

fn has_lane_news(lane: &Lane) -> bool {
    spend::has_news(lane.tracking.transcript.as_deref(), &lane.tracking.meter)
}

/// Brings spend, context and lanes up to date.
pub(crate) fn measure(tx: &Tx, session: &mut Session) -> Result<()> {
    let news = spend::read_session(tx, session)?;
    for (thread, reply) in &news.replies {
        let mut lane = lane::by_thread(tx, &session.id, thread)?;
        spend::charge_lane(tx, session, lane.as_mut(), reply)?;
        lane.iter().try_for_each(|it| lane::save(tx, it))?;
    }
    if !news.cut_short.is_empty() {
        lane::lose(tx, session, |thread| news.cut_short.contains(thread))?;
    }
    let mut open = lane::open(tx, &session.id)?;
    for lane in &mut open {
        lane.tracking.is_final = lane.ended_at.is_some_and(|ended| tx.now.since(ended) > FLUSH_TIME);
        if has_lane_news(lane) || lane.tracking.is_final {
            spend::read_lane(tx, session, lane)?;
            lane.tracking.is_final &= !lane.tracking.meter.is_behind;
            lane::save(tx, lane)?;
        }
    }
    session.vitals.live_lanes = lanes::at_once(&open);
    session.vitals.hides_lanes =
        matches!(adapter(session.harness).capabilities.lanes, Support::Unsupported(_))
            && !has_quirk(session.harness, Quirk::HasNoLanes);
    session.vitals.tokens =
        session.tracking.meter.tokens().map(|own| own + session.tracking.lane_tokens).into();
    Ok(())
}

/// Measures and judges. The caller saves the session.
pub(crate) fn review(
    tx: &Tx,
    session: &mut Session,
    policy: &Policy,
    moment: HealthMoment,
) -> Result<Assessment> {
    measure(tx, session)?;
    let turn_age = session.turn_started_at.map_or(Duration::ZERO, |began| tx.now.since(began));
    let assessment = rules::health::judge(&session.vitals, turn_age, &policy.health);
    session.health = assessment.health;
    (session.vitals.reasons, session.vitals.judged) = (assessment.reasons.clone(), Some(moment));
    let is_news = session.tracking.warned_of.is_none_or(|told| told.gravity() < assessment.health.gravity());
    if assessment.health.is_strained() && is_news && session.is_live() {
        warn(tx, session, &assessment)?;
    }
    Ok(assessment)
}

/// Each level is said once, to the session, and to the owner as the offer of a rotation.
fn warn(tx: &Tx, session: &mut Session, assessment: &Assessment) -> Result<()> {
    let state = format!("{} ({})", assessment.health.in_words(), assessment.reasons.join("; "));
    session.tracking.warned_of = Some(assessment.health);
    if !session.tracking.checkpoint_due {
        session.take_checkpoint(tx.now);
    }
    session.tell(Notice::quiet(notices::strain(assessment.health, &state)));
    session.tracking.rotation_due = true;
    tx.activity(session, &format!("It is {state}"))
}
