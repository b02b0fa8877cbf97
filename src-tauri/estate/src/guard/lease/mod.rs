//! Leases: taken at a session's first write of a file or in a checkout, and held to the end of its turn.

mod collision;

use std::path::{Path, PathBuf};
use std::{collections::BTreeMap, time::Duration};

use watchbill_core::base::id::{ProjectId, SessionId};
use watchbill_core::base::{frame::Framed, time::Timestamp};
use watchbill_core::model::lease::{Claim, Hold, Lease, LeaseState, OneWriter};
use watchbill_core::model::session::{Gain, Session};
use watchbill_core::model::{policy::Policy, project as projects, project::Project};
use watchbill_core::prompts::write_gate;
use watchbill_core::{Error, Result, rules};
use watchbill_gate::Writes;

use crate::db::store::{Db, Tx};
use crate::projects::{policy, project};
use crate::sessions::{registry, sight};
use crate::{Estate, db::leases, sys::process};

pub(crate) use self::collision::{settle_waiters, stop_waiting};

/// A call that is found to have changed more files was a formatter or a generator. Its session is not at work on them.
const FILES_AT_WORK: usize = 8;

/// What a tool call would write in one checkout.
pub(crate) struct Need {
    pub project: Project,
    pub checkout: PathBuf,
    /// As it would be where files are shared.
    pub claim: Claim,
    /// It needs the whole checkout only because it does not name the files to stage.
    pub stages_all: bool,
}

/// The lease of every checkout that has been written in, across projects or in one.
pub fn leases(estate: &Estate, project: Option<&ProjectId>) -> Result<Vec<Lease>> {
    estate.db.docs(
        "SELECT doc FROM leases WHERE ?1 IS NULL OR ifnull(doc ->> 'project', ?1) = ?1",
        [project.map(ProjectId::as_str)],
    )
}

/// Sorts resolved paths by the checkout that each is in. What is in no project needs no lease.
pub(crate) fn needs(db: &Db, writes: &Writes) -> Result<Vec<Need>> {
    needs_by(writes, |folder| Ok(project::around(db, folder)?.filter(|(it, _)| !it.disconnected)))
}

/// The same, with another way to find the project and the checkout around a folder.
pub(crate) fn needs_by(
    writes: &Writes,
    around: impl Fn(&Path) -> Result<Option<(Project, PathBuf)>>,
) -> Result<Vec<Need>> {
    let mut homes: BTreeMap<&Path, Option<(Project, PathBuf)>> = BTreeMap::new();
    let mut needs: Vec<Need> = Vec::new();
    let files = writes.files.iter().chain(&writes.pathspecs).map(|file| (file, false));
    for (path, is_tree) in files.chain(writes.trees.iter().map(|tree| (tree, true))) {
        let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        if !homes.contains_key(folder) {
            homes.insert(folder, around(folder)?);
        }
        let Some((project, checkout)) = &homes[folder] else { continue };
        let inner = path.strip_prefix(checkout).unwrap_or(path);
        if inner.starts_with(projects::FOLDER) && !is_tree {
            continue;
        }
        let index = needs.iter().position(|need| need.checkout == *checkout).unwrap_or_else(|| {
            needs.push(Need {
                project: project.clone(),
                checkout: checkout.clone(),
                claim: Claim::default(),
                stages_all: writes.stages_all,
            });
            needs.len() - 1
        });
        match is_tree {
            _ if writes.untouched.contains(path) && !writes.pathspecs.contains(path) => {}
            _ if path == checkout => needs[index].claim.whole = true,
            true => needs[index].claim.whole = true,
            false => drop(needs[index].claim.files.insert(inner.to_string_lossy().into_owned())),
        }
    }
    Ok(needs)
}

/// Whether anybody else holds anything in those checkouts.
pub(crate) fn is_contested(db: &Db, session: Option<&Session>, needs: &[Need]) -> Result<bool> {
    for need in needs {
        if db
            .if_readable(leases::find(db, &need.checkout))?
            .iter()
            .flatten()
            .flat_map(|it| &it.holds)
            .any(|hold| session.is_none_or(|it| it.id != hold.session))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether this hook's harness runs beneath the session's, as an agent CLI does that was started from its shell.
pub(crate) fn has_started_us(session: &Session) -> bool {
    let is_theirs = |process| session.process.is_some_and(|theirs| process::same(theirs, process));
    !process::harness().is_some_and(is_theirs) && process::ancestors().any(is_theirs)
}

/// The worker that holds one of these checkouts for its task, if it has started this hook's harness.
pub(crate) fn starting_worker(db: &Db, own: &SessionId, needs: &[Need]) -> Result<Option<Session>> {
    for need in needs {
        let holds = db.if_readable(leases::find(db, &need.checkout))?.flatten().map(|it| it.holds);
        for hold in holds.iter().flatten().filter(|it| it.task.is_some() && it.session != *own) {
            if let Some(worker) = db.if_readable(registry::load(db, &hold.session))?.filter(has_started_us) {
                return Ok(Some(worker));
            }
        }
    }
    Ok(None)
}

/// What asking for one lease would come to.
enum Bid {
    /// With the lease as it would be, if that differs.
    Won(Option<Grant>),
    Barred(Framed),
    Held {
        holder: Box<Session>,
        /// What the session would have needed.
        claim: Claim,
        what: String,
    },
}

struct Grant {
    lease: Lease,
    displaced: Vec<Hold>,
    gained: Claim,
}

/// A lease or a holder that can't be read is not known to be free.
fn bid(db: &Db, session: &SessionId, need: &Need, now: Timestamp) -> Result<Bid> {
    Ok(db
        .if_readable(read_bid(db, session, need, now))?
        .unwrap_or_else(|| Bid::Barred(write_gate::unreadable("who is writing in this checkout"))))
}

fn read_bid(db: &Db, session: &SessionId, need: &Need, now: Timestamp) -> Result<Bid> {
    let policy = policy::trusted(db, &need.project.id)?;
    let claim = Claim { whole: need.claim.whole || !shares_files(&policy), ..need.claim.clone() };
    let before = leases::load(db, &need.project.id, &need.checkout)?;
    if before.integrator.is_some_and(process::is_alive) {
        return Ok(Bid::Barred(write_gate::owner_is_writing()));
    }
    // The dead worker itself can come back, resumed, and is then no rival of its own hold.
    if before.state == LeaseState::Conflict
        && let Some(task) = before.holds.iter().find_map(|hold| hold.task.as_ref())
    {
        return Ok(Bid::Barred(write_gate::dead_workers_lease(task)));
    }
    let (mut lapsed, mut needed) = (Vec::new(), claim.clone());
    for hold in before.rivals(session, &claim) {
        let holder = registry::load(db, &hold.session)?;
        if has_started_us(&holder) {
            // It writes under that hold, as a lane does.
            needed = needed.without(&hold.claim);
        } else if !stands(hold, &holder, &policy, now) {
            lapsed.push(hold.session.clone());
        } else if need.stages_all && !hold.claim.whole && shares_files(&policy) {
            let holder = sight::title_for(db, &registry::load(db, session)?.project, &holder)?;
            return Ok(Bid::Barred(write_gate::stages_others_work(&holder, &collision::named(&hold.claim))));
        } else {
            let what = collision::contested(&need.checkout, &claim, &hold.claim);
            return Ok(Bid::Held { holder: Box::new(holder), claim: claim.clone(), what });
        }
    }
    let had = before.hold_of(session).map(|hold| hold.claim.clone()).unwrap_or_default();
    let gained = Claim { whole: needed.whole && !had.whole, files: &needed.files - &had.files };
    let mut lease = before.clone();
    lease.waiting.retain(|it| it.session != *session || it.claim != claim);
    let displaced =
        lease.take(session, needed, &lapsed, now).map_err(|_| Error::internal("a hold was overlooked"))?;
    Ok(Bid::Won((lease != before).then_some(Grant { lease, displaced, gained })))
}

fn stands(hold: &Hold, holder: &Session, policy: &Policy, now: Timestamp) -> bool {
    let patience = Duration::from_secs(policy.leases.blocked_seconds.into());
    hold.task.is_some() || !rules::lease::has_lapsed(holder, patience, now)
}

/// Why `take` would refuse. It only reads.
pub(crate) fn obstacle(db: &Db, session: &SessionId, needs: &[Need]) -> Result<Option<Framed>> {
    for need in needs {
        match bid(db, session, need, crate::now())? {
            Bid::Won(_) => {}
            Bid::Barred(why) => return Ok(Some(why)),
            Bid::Held { holder, what, .. } => {
                let own = registry::load(db, session).map_or(String::new().into(), |it| it.project);
                let holder = sight::title_for(db, &own, &holder)?;
                return Ok(Some(write_gate::writer_ahead(&holder, &what)));
            }
        }
    }
    Ok(None)
}

/// Takes all that a call needs and gives what it has gained in each checkout, or takes none of it and says why.
/// With `waits`, a collision gets a card, and the session is told when it is over.
pub(crate) fn take(
    tx: &Tx,
    session: &mut Session,
    needs: &[Need],
    waits: bool,
) -> Result<std::result::Result<Vec<(PathBuf, Claim)>, Framed>> {
    let (mut grants, mut gains) = (Vec::new(), Vec::new());
    for need in needs {
        collision::untell(session, need);
        match bid(tx, &session.id, need, tx.now)? {
            Bid::Won(change) => grants.extend(change),
            Bid::Barred(why) => return Ok(Err(why)),
            Bid::Held { holder, claim, what } => {
                if waits {
                    collision::file(tx, session, &holder, need, claim, &what)?;
                }
                let holder = sight::title_for(tx, &session.project, &holder)?;
                return Ok(Err(write_gate::second_writer(&holder, &what)));
            }
        }
    }
    for Grant { lease, displaced, gained } in grants {
        for hold in displaced {
            let mut former = registry::load(tx, &hold.session)?;
            former.tracking.leased.remove(&lease.checkout);
            if former.turn_started_at.is_some() {
                former.tracking.lost_epoch = Some(hold.epoch);
            }
            registry::record(tx, &former, &format!("Its lease passed to {}", session.title))?;
        }
        session.tracking.leased.extend(lease.hold_of(&session.id).map(|_| lease.checkout.clone()));
        collision::withdraw_needless(tx, &lease)?;
        leases::save(tx, &lease)?;
        gains.extend((!gained.is_empty()).then_some((lease.checkout, gained)));
    }
    Ok(Ok(gains))
}

/// What a script wrote shows only afterwards. It is too late to refuse, so a file that another holds stays theirs.
pub(crate) fn take_afterwards(tx: &Tx, session: &mut Session, files: &[PathBuf]) -> Result<()> {
    for need in needs(tx, &Writes { files: files.to_vec(), ..Writes::default() })? {
        let by_file =
            tx.if_readable(policy::trusted(tx, &need.project.id))?.is_none_or(|it| shares_files(&it));
        if !by_file {
            take(tx, session, &[need], false)?.ok();
        } else if need.claim.files.len() <= FILES_AT_WORK {
            for claim in need.claim.files.iter().map(|file| Claim::of_file(file)) {
                let one =
                    Need { project: need.project.clone(), checkout: need.checkout.clone(), claim, ..need };
                take(tx, session, &[one], false)?.ok();
            }
        }
    }
    Ok(())
}

/// Gives up what was taken for calls that never ran.
pub(crate) fn give_back(tx: &Tx, session: &mut Session, is_refused: impl Fn(&Gain) -> bool) -> Result<()> {
    let refused: Vec<Gain> = session.tracking.gains.extract_if(.., |it| is_refused(it)).collect();
    if refused.is_empty() {
        return Ok(());
    }
    session.tracking.writing.retain(|call| refused.iter().all(|it| it.call != *call));
    change_holds(tx, session, |lease, session| {
        let checkout = lease.checkout.clone();
        refused
            .iter()
            .filter(|it| it.checkout == checkout)
            .for_each(|it| lease.give_back(&session.id, &it.claim));
        Ok(())
    })?;
    narrow(tx, session)
}

/// Who is writing in a checkout, if anybody is.
pub(crate) fn writer(tx: &Tx, lease: &Lease) -> Result<Option<String>> {
    if lease.integrator.is_some_and(process::is_alive) {
        return Ok(Some("An integration or an undo".to_owned()));
    }
    lease.holds.first().map(|hold| Ok(registry::load(tx, &hold.session)?.title)).transpose()
}

/// Gives up what a session holds for its turn. A write that it had in flight will never report its end.
pub(crate) fn release(tx: &Tx, session: &mut Session) -> Result<()> {
    session.tracking.writing.clear();
    session.tracking.gains.clear();
    change_holds(tx, session, |lease, session| {
        lease.release(&session.id);
        Ok(())
    })
}

/// Where files are shared, leaves a session only its files, once it has no write in flight.
pub(crate) fn narrow(tx: &Tx, session: &mut Session) -> Result<()> {
    if !session.tracking.writing.is_empty() {
        return Ok(());
    }
    change_holds(tx, session, |lease, session| {
        if shares_files(&policy::trusted(tx, &lease.project)?) {
            let checkout = lease.checkout.clone();
            lease.narrow(&session.id, |file| checkout.join(file).is_dir());
        }
        Ok(())
    })
}

pub(crate) fn pass(tx: &Tx, from: &mut Session, to: &mut Session) -> Result<()> {
    for session in [&from.id, &to.id] {
        stop_waiting(tx, session)?;
    }
    to.tracking.leased.extend(from.tracking.leased.iter().cloned());
    change_holds(tx, from, |lease, from| {
        lease.pass(&from.id, &to.id, tx.now);
        Ok(())
    })
}

/// Changes each lease in which the session has a hold. The caller saves the session.
fn change_holds(
    tx: &Tx,
    session: &mut Session,
    change: impl Fn(&mut Lease, &Session) -> Result<()>,
) -> Result<()> {
    for checkout in std::mem::take(&mut session.tracking.leased) {
        let Some(before) = tx.if_readable(leases::load(tx, &session.project, &checkout))? else { continue };
        let mut lease = before.clone();
        change(&mut lease, session)?;
        if lease != before {
            collision::serve_waiters(tx, &mut lease, Some(&session.id))?;
            leases::save(tx, &lease)?;
        }
        session.tracking.leased.extend(lease.hold_of(&session.id).map(|_| checkout));
    }
    Ok(())
}

pub(crate) fn session_closed(tx: &Tx, session: &mut Session) -> Result<()> {
    stop_waiting(tx, &session.id)?;
    release(tx, session)
}

fn shares_files(policy: &Policy) -> bool {
    policy.one_writer == OneWriter::File
}
