//! Gathers the facts for a packet. It changes no file in the project.

use std::path::PathBuf;

use watchbill_core::Result;
use watchbill_core::base::frame::{Framed, OwnerMark};
use watchbill_core::base::id::ProjectId;
use watchbill_core::model::ledger::{Entry, EntryKind, WATCHBILL};
use watchbill_core::model::project::{GOAL_FILE, Observed, TreeState};
use watchbill_core::model::{policy::Policy, session::Ending, session::FenceKind, session::Session};
use watchbill_core::prompts::packet::{self, Facts, Size, UnseenGoal};
use watchbill_core::prompts::{handoff_draft, write_gate};
use watchbill_gate::secret;

use super::doubts;
use crate::db::store::{Db, Keep};
use crate::guard::{completion, trust};
use crate::projects::{goal, ledger, policy, record};
use crate::sessions::registry::{self, Caller};
use crate::{Estate, db::leases, sessions::sight, sys::git, work::task};

/// How far back a predecessor's cushion is looked for.
const CUSHIONS_SEARCHED: usize = 50;

pub(crate) fn gather(estate: &Estate, caller: &Caller, size: Size) -> Result<Framed> {
    let tree = git::state(&caller.project, &caller.checkout);
    if let Some((id, tree)) = caller.actor.session().zip(tree.known()).filter(|_| !caller.is_lane) {
        estate.db.write_if_able(Keep::Activity, |tx| {
            let mut session = registry::load(tx, id)?;
            if session.checkout == caller.checkout {
                session.tracking.believe(tree);
            }
            session.tracking.lost_epoch = None;
            registry::save(tx, &session)
        })?;
    }
    let packet = packet_with(estate, caller, tree, size, !caller.is_lane)?;
    Ok(caller.actor.session().map(|id| packet.signed(&OwnerMark::of(id))).unwrap_or(packet))
}

pub(crate) fn packet_with(
    estate: &Estate,
    caller: &Caller,
    tree: Observed<TreeState>,
    size: Size,
    with_checkpoint: bool,
) -> Result<Framed> {
    let mut facts = packet_facts(estate, caller, tree, size)?;
    facts.checkpoint.take_if(|_| !with_checkpoint);
    Ok(packet::build(&facts, size, crate::now(), &crate::zone()))
}

pub(crate) fn packet_facts(
    estate: &Estate,
    caller: &Caller,
    tree: Observed<TreeState>,
    size: Size,
) -> Result<Facts> {
    let (db, project) = (&estate.db, &caller.project);
    let reader = registry::load_if_named(db, caller.actor.session())?;
    let mut others = registry::live_in(db, &project.id)?;
    others.retain(|other| Some(&other.id) != caller.actor.session());
    // A successor's predecessor is the source of its handoff, which tells how that ended.
    let is_successor = reader.as_ref().is_some_and(|it| it.is_fenced(FenceKind::Inheriting));
    let ending = ending_for(estate, caller, reader.as_ref())?.filter(|_| !is_successor);
    let mut latest = Vec::from_iter(last_check(estate, caller, &tree)?);
    for kind in [EntryKind::Ship, EntryKind::Correction] {
        latest.extend(ledger::latest(db, &project.id, kind)?);
    }
    let mut records = record::owners(db, &project.id, size.owners_records())?;
    for kind in packet::RECORD_KINDS {
        records.extend(record::sessions(db, &project.id, kind, size.records(kind))?);
    }
    let (goal, policy_file) = (goal::current(estate, project)?, trust::offer_policy(estate, project)?);
    let laws = |policy: Policy| Vec::from_iter(policy.laws.iter().map(|law| secret::mask(&law.0)));
    let instructions = laws(policy::trusted(db, &project.id)?);
    let mut unseen_instructions = Policy::parse("", &policy_file.text).map(laws).unwrap_or_default();
    unseen_instructions.retain(|law| !instructions.contains(law));
    let mut facts = Facts {
        goal: secret::mask(&goal.confirmed),
        unseen_goal: (!goal.is_confirmed).then(|| UnseenGoal {
            path: estate.layout.short(&project.file(GOAL_FILE)),
            text: secret::mask(&goal.text),
        }),
        instructions,
        unseen_instructions,
        hold: reader.as_ref().and_then(write_gate::fenced),
        reader: reader.as_ref().map_or_else(|| format!("a new session in {}", project.name), describe),
        duties: duties(estate, caller, reader.as_ref())?,
        checkpoint: reader.as_ref().and_then(|session| session.checkpoint.clone()),
        checkout: estate.layout.short(&caller.checkout),
        tree,
        problems: [goal.problem, policy_file.problem].into_iter().flatten().map(|it| it.message).collect(),
        counts: record::counts(db, &project.id)?,
        records,
        others: others.iter().map(|it| (it.title.clone(), estate.layout.short(&it.checkout))).collect(),
        ledger: history(db, &project.id, &Vec::from_iter(ending.iter().chain(&latest)), size.ledger_lines())?,
        ledger_length: ledger::length(db, &project.id)? as usize,
        ending,
        latest,
        doubts: Vec::new(),
    };
    reader.iter().for_each(|it| handoff_draft::leave_out(&mut facts, &it.tracking.left_out));
    let checkouts = [&caller.checkout, &project.root].into_iter().chain(others.iter().map(|it| &it.checkout));
    facts.doubts = doubts::of(&facts, &Vec::from_iter(checkouts.map(PathBuf::as_path)));
    Ok(facts)
}

fn describe(session: &Session) -> String {
    let strain = session.health.is_strained().then(|| format!(", {}", session.health.in_words()));
    // It takes its source's role and title only as it acknowledges.
    let title =
        if session.is_fenced(FenceKind::Inheriting) { "the successor in a handoff" } else { &session.title };
    format!("{title} ({}){}", session.harness, strain.unwrap_or_default())
}

/// Oldest first. Earlier check results and the ends of earlier sessions say nothing of the work as it is now.
fn history(db: &Db, project: &ProjectId, shown: &[&Entry], most: usize) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for kind in [EntryKind::Note, EntryKind::Ship, EntryKind::Correction, EntryKind::Closeout] {
        entries.extend(ledger::newest(db, project, Some(kind), i64::MAX, most + 1)?);
    }
    entries.retain(|it| !shown.contains(&it) && (it.kind != EntryKind::Closeout || it.author != WATCHBILL));
    entries.sort_by_key(|entry| entry.seq);
    Ok(entries.split_off(entries.len().saturating_sub(most)))
}

/// The last check result, reworded to say what is true of it now.
fn last_check(estate: &Estate, caller: &Caller, tree: &Observed<TreeState>) -> Result<Option<Entry>> {
    let project = &caller.project;
    let Some(entry) = ledger::latest(&estate.db, &project.id, EntryKind::Gate)? else { return Ok(None) };
    let checked = registry::load_if_named(&estate.db, entry.session.as_ref())?.filter(|it| {
        let is_followed = it.gate.as_ref().is_none_or(|gate| gate.checkout.is_some()) || it.is_live();
        // If git has just failed to answer in time, a session that is opening can't wait for it again.
        entry.author == WATCHBILL && is_followed && *tree != Observed::Unknown
    });
    let Some(mut checked) = checked else {
        if tree.known().is_some_and(|it| it.dirty.is_empty() && it.head.commit == entry.commit) {
            return Ok(Some(entry));
        }
        let text = "a result that is not known to hold now".to_owned();
        return Ok(Some(Entry { text, evidence: None, ..entry }));
    };
    completion::update_gates(estate, project, [&mut checked])?;
    Ok(checked.gate.map(|gate| {
        let elsewhere = gate.checkout.as_ref().filter(|it| **it != caller.checkout);
        let place = elsewhere.map(|it| format!("in another checkout, {}: ", estate.layout.short(it)));
        Entry { text: place.unwrap_or_default() + &gate.line(), ..entry }
    }))
}

/// The reader's task, and whoever holds its checkout's lease.
fn duties(estate: &Estate, caller: &Caller, reader: Option<&Session>) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    if let Some(work) =
        reader.and_then(|it| it.tracking.assignment.as_ref()).filter(|work| !work.has_reported)
    {
        let task = task::load(&estate.db, &caller.project.id, work.task.as_str())?;
        lines.push(format!(
            "your task: {}, {} (the `task` tool fetches it): {}",
            task.id, task.state, task.spec.title
        ));
    }
    let Some(lease) =
        estate.db.if_readable(leases::load(&estate.db, &caller.project.id, &caller.checkout))?
    else {
        lines.push("writing here: unknown, as Watchbill's record of that can't be read".to_owned());
        return Ok(lines);
    };
    for hold in lease.holds.iter().take(3) {
        let holder = if reader.is_some_and(|reader| reader.id == hold.session) {
            "you".to_owned()
        } else {
            let holder =
                estate.db.if_readable(sight::title_as_seen_by(estate, &caller.actor, &hold.session))?;
            holder.unwrap_or_else(|| "a session whose record can't be read".to_owned())
        };
        lines.push(format!("writing here: {holder}"));
    }
    Ok(lines)
}

/// The reader's own cushion or its predecessor's; or else the newest, unless a closeout came after it. That of a
/// session which ended by itself with nothing changed is passed over.
fn ending_for(estate: &Estate, caller: &Caller, reader: Option<&Session>) -> Result<Option<Entry>> {
    let project = &caller.project.id;
    let cushions =
        ledger::newest(&estate.db, project, Some(EntryKind::Cushion), i64::MAX, CUSHIONS_SEARCHED)?;
    let closeout = ledger::latest(&estate.db, project, EntryKind::Closeout)?.map_or(0, |entry| entry.seq);
    let is_inherited =
        |entry: &&Entry| {
            entry.session.as_ref().zip(reader).is_some_and(|(about, reader)| {
                *about == reader.id || Some(about) == reader.predecessor.as_ref()
            })
        };
    let has_news = |entry: &&Entry| {
        let about = registry::load_if_named(&estate.db, entry.session.as_ref()).ok().flatten();
        let was_idle = about.is_some_and(|it| it.ending == Some(Ending::Ended) && it.touched.is_empty());
        entry.author != WATCHBILL || !was_idle
    };
    let newest = || cushions.iter().take_while(|entry| entry.seq > closeout).find(has_news);
    Ok(cushions.iter().find(is_inherited).filter(has_news).or_else(newest).cloned())
}
