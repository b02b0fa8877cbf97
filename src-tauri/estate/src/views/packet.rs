//! Gathers the facts for a packet. It changes no file in the project.

use watchbill_core::Result;
use watchbill_core::base::frame::Framed;
use watchbill_core::model::ledger::{Entry, EntryKind, WATCHBILL};
use watchbill_core::model::project::{Observed, TreeState};
use watchbill_core::model::{record::RecordKind, session::Session};
use watchbill_core::prompts::packet::{self, Facts, Size};
use watchbill_core::prompts::write_gate;

use crate::guard::{completion, trust};
use crate::projects::{goal, ledger, record};
use crate::sessions::registry::{self, Caller};
use crate::sessions::{lane, sight, spend};
use crate::{Estate, db::leases, db::store::Keep, sys::git, work::task};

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
    packet_with(estate, caller, tree, size, !caller.is_lane)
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
    let mut tail = ledger::newest(db, &project.id, None, i64::MAX, size.ledger_lines())?;
    tail.reverse();
    let mut latest = Vec::new();
    for kind in [EntryKind::Ship, EntryKind::Gate, EntryKind::Correction] {
        latest.extend(ledger::latest(db, &project.id, kind)?);
    }
    for entry in latest.iter_mut().filter(|entry| entry.kind == EntryKind::Gate && entry.author == WATCHBILL)
    {
        let Some(mut checked) = registry::load_if_named(db, entry.session.as_ref())? else { continue };
        // Git has just failed to answer in time, and a session that is opening can't wait for it again.
        if tree == Observed::Unknown {
            entry.text = format!("not known to hold now: {}", entry.text);
            continue;
        }
        completion::update_gates(estate, project, [&mut checked])?;
        entry.text = checked.gate.map_or(format!("no longer asked for: {}", entry.text), |gate| gate.line());
    }
    let mut records = Vec::new();
    for kind in if size == Size::Full { RecordKind::ALL } else { &[RecordKind::Open, RecordKind::Learning] } {
        records.extend(record::standing(db, &project.id, *kind, size.few())?);
    }
    let goal = goal::current(estate, project)?;
    let problems = [goal.problem, trust::offer_policy(estate, project)?.problem];
    Ok(Facts {
        reader: match &reader {
            Some(session) => {
                format!("{} ({}), {}", session.title, session.harness, session.health.in_words())
            }
            None => format!("a new session in {}", project.name),
        },
        duties: duties(estate, caller, reader.as_ref())?,
        cushion: cushion_for(estate, caller, reader.as_ref())?,
        checkpoint: reader.and_then(|session| session.checkpoint),
        checkout: estate.layout.short(&caller.checkout),
        goal: watchbill_gate::secret::mask(&goal.text),
        problems: problems.into_iter().flatten().map(|problem| problem.message).collect(),
        card: record::counts(db, &project.id)?,
        briefs: lane::banked_count(db, &project.id)? as usize,
        tokens_today: spend::tokens_since(db, &project.id, crate::now().midnight(0, &crate::zone()))?,
        others: others.into_iter().map(|other| (other.title, estate.layout.short(&other.checkout))).collect(),
        records,
        tree,
        latest,
        ledger: tail,
    })
}

/// What the reader is bound by: a rotation, and whoever holds its checkout's lease.
fn duties(estate: &Estate, caller: &Caller, reader: Option<&Session>) -> Result<Vec<String>> {
    let mut lines: Vec<String> = reader.and_then(write_gate::fenced).into_iter().collect();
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
        lines.push("writing here: unknown, as this checkout's lease can't be read".to_owned());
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
        lines.push(format!("writing here: {holder}, at epoch {}", hold.epoch));
    }
    Ok(lines)
}

/// The reader's own cushion or its predecessor's; or else the newest, unless a closeout came after it.
fn cushion_for(estate: &Estate, caller: &Caller, reader: Option<&Session>) -> Result<Option<Entry>> {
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
    let newest = || cushions.first().filter(|entry| entry.seq > closeout);
    Ok(cushions.iter().find(is_inherited).or_else(newest).cloned())
}
