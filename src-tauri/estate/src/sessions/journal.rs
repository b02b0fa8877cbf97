//! What a session or the owner adds to the ledger, the records and the goal.

use watchbill_core::model::ledger::{Draft, Entry, EntryKind, stored};
use watchbill_core::model::notice::{Deliverable, Notice};
use watchbill_core::model::record::{NewRecord, Record, RecordKind, RecordState, Ruling};
use watchbill_core::{Code, Result, base::id::Digest, model::project::Project, prompts::opening};
use watchbill_gate::secret;

use crate::projects::goal::{self, Goal};
use crate::projects::ledger::{self, Byline};
use crate::sessions::registry::{self, Actor, Caller};
use crate::{Estate, db::numbers, db::store::Keep, db::store::Tx, projects::record};

/// When this returns, the entry is on disk.
pub fn log(estate: &Estate, caller: &Caller, draft: Draft) -> Result<Entry> {
    let commit = caller.commit();
    let entry = estate.db.write(Keep::Fact, |tx| {
        registry::admit(tx, caller)?;
        if let Some(id) = caller.own_session() {
            let mut session = registry::load(tx, id)?;
            let tracking = &mut session.tracking;
            tracking.closed_out |= draft.kind == EntryKind::Closeout;
            tracking.plan.goal = draft.goal.clone().or(tracking.plan.goal.take());
            registry::save(tx, &session)?;
        }
        let byline =
            Byline { author: &registry::author(tx, caller)?, session: caller.actor.session(), commit };
        ledger::append(tx, &caller.project.id, byline, draft)
    })?;
    estate.outdate_copies(&caller.project.id);
    Ok(entry)
}

/// `is_typed`: it came through the window or the owner's own terminal.
pub fn add_record(estate: &Estate, caller: &Caller, new: &NewRecord, is_typed: bool) -> Result<Record> {
    let project = &caller.project.id;
    let text = stored("The record", &new.text)?;
    let evidence = new.evidence.as_deref().map(|evidence| stored("The evidence", evidence)).transpose()?;
    let commit = caller.commit();
    estate.db.write(Keep::Fact, |tx| {
        registry::admit(tx, caller)?;
        let record = Record {
            id: new.kind.id(numbers::next(tx, "records", project, new.kind.prefix())?),
            kind: new.kind,
            state: if caller.is_lane { RecordState::Proposed } else { RecordState::Standing },
            text,
            evidence,
            author: match caller.actor {
                Actor::Owner if !is_typed => "an unknown session".to_owned(),
                _ => registry::author(tx, caller)?,
            },
            session: caller.actor.session().cloned(),
            at: tx.now,
            commit,
            supersedes: new
                .supersedes
                .as_deref()
                .map(|id| to_overturn(tx, caller, id))
                .transpose()?
                .map(|old| old.id),
            outcome: None,
        };
        record::save(tx, project, &record)?;
        if record.kind == RecordKind::Decision && record.is_owners() {
            for session in registry::live_in(tx, project)? {
                registry::tell(tx, Some(&session.id), Notice::quiet(opening::new_decision(&record)))?;
            }
        }
        record::supersede(tx, project, &record).map(|()| record)
    })
}

/// Sessions that are running were given the earlier goal, so they are told of this one.
pub(crate) fn set_goal(estate: &Estate, project: &Project, text: &str, edited_from: &Digest) -> Result<Goal> {
    let before = goal::current(estate, project)?.confirmed;
    let goal = goal::save_goal(estate, project, text, edited_from)?;
    if goal.confirmed.trim() == before.trim() {
        return Ok(goal);
    }
    let notice = Notice {
        about: Some(Deliverable::Goal),
        ..Notice::quiet(opening::new_goal(&secret::mask(&goal.confirmed)))
    };
    estate.db.write(Keep::Fact, |tx| {
        registry::live_in(tx, &project.id)?.into_iter().try_for_each(|mut session| {
            session.untell(Deliverable::Goal);
            session.tell(notice.clone());
            registry::save(tx, &session)
        })
    })?;
    Ok(goal)
}

/// Later sessions are given the owner's decision as an instruction, so no session can take it from them.
fn to_overturn(tx: &Tx, caller: &Caller, id: &str) -> Result<Record> {
    let record = record::load(tx, &caller.project.id, id)?;
    if record.kind == RecordKind::Decision && record.is_owners() {
        caller.actor.must_be_owner(&format!("replace or rule on their own decision {}", record.id))?;
    }
    Ok(record)
}

pub(crate) fn rule_on_record(
    estate: &Estate,
    caller: &Caller,
    id: &str,
    ruling: Ruling,
    why: Option<&str>,
) -> Result<Record> {
    if caller.is_lane {
        return Err(
            Code::Refused.because("A lane can only propose a record.", "Tell your session what you found.")
        );
    }
    let why = why.map(|why| stored("The reason", why)).transpose()?.map(|why| format!(": {why}"));
    estate.db.write(Keep::Fact, |tx| {
        registry::admit(tx, caller)?;
        let mut record = to_overturn(tx, caller, id)?;
        record.move_to(
            ruling.state(),
            format!("by {}{}", registry::author(tx, caller)?, why.unwrap_or_default()),
        )?;
        record::save(tx, &caller.project.id, &record)?;
        record::supersede(tx, &caller.project.id, &record).map(|()| record)
    })
}
