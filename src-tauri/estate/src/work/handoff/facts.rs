//! Gathers what a handoff is drafted from: its session's own work, and no other's.

use std::path::{Path, PathBuf};

use watchbill_core::base::{id::SessionId, time::Timestamp};
use watchbill_core::model::completion::{CheckRun, CheckState};
use watchbill_core::model::handoff::{Gist, Handoff, Snapshot, Undone};
use watchbill_core::model::ledger::{Entry, OWNER, WATCHBILL};
use watchbill_core::model::record::{Record, RecordKind};
use watchbill_core::model::{project::Project, session::Session};
use watchbill_core::prompts::handoff_draft::Facts;
use watchbill_core::{Error, Result};
use watchbill_gate::secret;

use crate::guard::points::{Store, Trail};
use crate::guard::{approval, completion};
use crate::projects::{goal, ledger, policy, project, record};
use crate::sessions::{conversation, lane};
use crate::{Estate, db::store::Db, sys::git, work::task};

/// How far back in the project's ledger and records the session's own are looked for.
const SEARCHED: usize = 1000;
const ENTRIES_OFFERED: usize = 60;
const RECORDS_OFFERED: usize = 12;
const COMMITS_SHOWN: usize = 10;
const UNDONE_OFFERED: usize = 5;

/// A worker's is its task's checkout, wherever the session itself is.
pub(super) fn checkout_of(db: &Db, session: &Session) -> Result<PathBuf> {
    let last = task::worked_by(db, session)?.pop().and_then(|mut it| it.attempts.pop());
    Ok(last.map(|it| it.checkout).filter(|it| it.is_dir()).unwrap_or_else(|| session.checkout.clone()))
}

pub(super) fn gather<'a>(
    estate: &Estate,
    session: &'a Session,
    checkout: &'a Path,
    is_for_owner: bool,
) -> Result<Facts<'a>> {
    let (db, project) = (&estate.db, project::get(estate, &session.project)?);
    let ledger = ledger::newest(db, &project.id, None, i64::MAX, SEARCHED)?;
    let own = ledger.iter().filter(|it| is_its(session, &it.author, it.session.as_ref(), it.at));
    let mut entries: Vec<Entry> = own.take(ENTRIES_OFFERED).cloned().collect();
    entries.reverse();
    let checks = policy::trusted(db, &project.id)?.checks;
    let mut checked = session.clone();
    completion::update_gates(estate, &project, [&mut checked])?;
    let mut failing = Vec::new();
    for check in checks.iter().filter(|it| checked.gate.as_ref().is_some_and(|gate| gate.owes(&it.name.0))) {
        let run = completion::check_run(estate, &session.id, &check.name.0)?;
        let run = run.filter(|it| it.result.state == CheckState::Fail);
        failing.extend(run.map(|it| CheckRun { output: secret::mask(&it.output), ..it }));
    }
    let private = || Ok::<_, Error>((gist(session), undone(estate, &project, session, checkout)?));
    Ok(Facts {
        session,
        checkout,
        gate: checked.gate,
        failing,
        tree: git::state(&project, checkout),
        has_goal: !goal::current(estate, &project)?.text.trim().is_empty(),
        checks: checks.into_iter().map(|check| (check.name.0, secret::mask_command(&check.run.0))).collect(),
        commits: if project.is_git { commits(session, &ledger) } else { Vec::new() },
        tasks: task::worked_by(db, session)?,
        inherited: inherited(db, session)?,
        entries,
        records: records(db, session)?,
        approvals: approval::calls_of(db, &session.id)?,
        lanes: lane::open(db, &session.id)?,
        private: is_for_owner.then(private).transpose()?,
    })
}

pub(super) fn gist(session: &Session) -> Gist {
    conversation::record(session).map(|it| watchbill_harness::conversation::gist(&it)).unwrap_or_default()
}

/// What the session wrote, and what the owner wrote while it ran.
fn is_its(session: &Session, author: &str, by: Option<&SessionId>, at: Timestamp) -> bool {
    let is_meanwhile = at >= session.started_at && session.closed_at.is_none_or(|end| at <= end);
    by.map_or(author == OWNER && is_meanwhile, |by| *by == session.id && author != WATCHBILL)
}

fn records(db: &Db, session: &Session) -> Result<Vec<Record>> {
    let mut all = Vec::new();
    for kind in RecordKind::ALL {
        let mut those = record::standing(db, &session.project, *kind, SEARCHED)?;
        // The owner's own reach every session in its packet, as the owner's.
        those.retain(|it| it.session.as_ref() == Some(&session.id));
        all.extend(those.drain(those.len().saturating_sub(RECORDS_OFFERED)..));
    }
    Ok(all)
}

/// Up to its end, and without those that the ledger has as another session's.
fn commits(session: &Session, ledger: &[Entry]) -> Vec<String> {
    let range = session.base.as_ref().map_or("HEAD".to_owned(), |base| format!("{base}..HEAD"));
    let until = format!("--until=@{}", session.closed_at.unwrap_or_else(crate::now).unix_millis() / 1000 + 1);
    let log = ["log", "-100", "--no-show-signature", "--format=%H %h %s", &until, &range, "--"];
    let is_anothers = |id: &str| {
        let of_others = ledger.iter().filter(|it| it.session.as_ref().is_some_and(|by| *by != session.id));
        of_others.filter(|it| it.is_seen_commit()).any(|it| it.commit.as_deref() == Some(id))
    };
    let listed = git::text(&session.checkout, &log).unwrap_or_default();
    let own = listed.lines().filter_map(|it| it.split_once(' ')).filter(|(id, _)| !is_anothers(id));
    let mut lines: Vec<String> = own.take(COMMITS_SHOWN).map(|(_, line)| secret::mask(line)).collect();
    lines.reverse();
    lines
}

fn inherited(db: &Db, session: &Session) -> Result<Vec<Snapshot>> {
    let sql = "SELECT doc FROM handoffs WHERE project = ? AND doc ->> 'successor' = ? AND doc ->> 'state' = 'COMPLETE' \
               ORDER BY rowid";
    let taken: Vec<Handoff> = db.docs(sql, [session.project.as_str(), session.id.as_str()])?;
    Ok(taken.into_iter().map(|it| it.snapshot).collect())
}

fn undone(estate: &Estate, project: &Project, session: &Session, checkout: &Path) -> Result<Vec<Undone>> {
    let Some(store) = Store::existing(estate, project)? else { return Ok(Vec::new()) };
    let mut trail = Trail::default();
    store.follow(session, [session.started_at, crate::now()], &mut trail)?;
    store.undone(&trail, checkout, UNDONE_OFFERED)
}
