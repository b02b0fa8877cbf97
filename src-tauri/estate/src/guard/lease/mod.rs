//! Leases: taken at a session's first write in a checkout, and held to the end of its turn.

mod collision;

use std::path::{Path, PathBuf};
use std::{collections::BTreeMap, time::Duration};

use watchbill_core::base::id::{ProjectId, SessionId};
use watchbill_core::base::{frame::Framed, time::Timestamp};
use watchbill_core::model::lease::{Claim, Hold, Lease, LeaseState, OneWriter};
use watchbill_core::model::{policy::Policy, project as projects, project::Project, session::Session};
use watchbill_core::prompts::write_gate;
use watchbill_core::{Result, rules};
use watchbill_gate::Writes;

use crate::db::store::{Db, Tx};
use crate::projects::{policy, project};
use crate::sessions::{registry, sight};
use crate::{Estate, db::leases, sys::process};

pub use self::collision::set_shares_files;
pub(crate) use self::collision::set_sharing;

/// What a tool call would write in one checkout.
pub(crate) struct Need {
    pub project: Project,
    pub checkout: PathBuf,
    /// As it would be where files are shared.
    pub claim: Claim,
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
    let files = writes.files.iter().map(|file| (file, false));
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
            });
            needs.len() - 1
        });
        match is_tree {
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

/// What asking for one lease would come to.
enum Bid {
    /// With the lease as it would be, if that differs, and the holds that would end.
    Won(Option<(Lease, Vec<Hold>)>),
    Barred(Framed),
    Held {
        holder: Box<Session>,
        what: String,
    },
}

/// A lease or a holder that can't be read is not known to be free.
fn bid(db: &Db, session: &SessionId, need: &Need, now: Timestamp) -> Result<Bid> {
    Ok(db
        .if_readable(read_bid(db, session, need, now))?
        .unwrap_or_else(|| Bid::Barred(write_gate::unreadable("who is writing in this checkout"))))
}

fn read_bid(db: &Db, session: &SessionId, need: &Need, now: Timestamp) -> Result<Bid> {
    let policy = policy::trusted(db, &need.project.id)?;
    let by_file = shares_files(&need.project, &policy);
    let claim = Claim { whole: need.claim.whole || !by_file, ..need.claim.clone() };
    let before = leases::load(db, &need.project.id, &need.checkout)?;
    if before.integrator.is_some_and(process::is_alive) {
        return Ok(Bid::Barred(Framed::say(
            "refused. The owner is integrating a task or undoing a command in this checkout. Try again in a moment.",
        )));
    }
    // The dead worker itself can come back, resumed, and is then no rival of its own hold.
    if before.state == LeaseState::Conflict
        && let Some(task) = before.holds.iter().find_map(|hold| hold.task.as_ref())
    {
        return Ok(Bid::Barred(write_gate::dead_workers_lease(task)));
    }
    let mut lapsed = Vec::new();
    for hold in before.rivals(session, &claim) {
        let patience = Duration::from_secs(policy.leases.blocked_seconds.into());
        if rules::lease::has_lapsed(&registry::load(db, &hold.session)?, patience, now) {
            lapsed.push(hold.session.clone());
        }
    }
    let mut lease = before.clone();
    Ok(match lease.take(session, claim, &lapsed, now) {
        Ok(displaced) => Bid::Won((lease != before).then_some((lease, displaced))),
        Err(standing) => Bid::Held {
            holder: Box::new(registry::load(db, &standing.session)?),
            what: collision::contested(need, by_file && !standing.claim.whole),
        },
    })
}

/// Why `take` would refuse. It only reads.
pub(crate) fn obstacle(db: &Db, session: &SessionId, needs: &[Need]) -> Result<Option<Framed>> {
    for need in needs {
        match bid(db, session, need, crate::now())? {
            Bid::Won(_) => {}
            Bid::Barred(why) => return Ok(Some(why)),
            Bid::Held { holder, what } => {
                let own = registry::load(db, session).map_or(String::new().into(), |it| it.project);
                let holder = sight::title_for(db, &own, &holder)?;
                let why =
                    format!("refused. {holder} is writing in {what}. Try again when its turn has ended.");
                return Ok(Some(Framed::say(&why)));
            }
        }
    }
    Ok(None)
}

/// Takes all that a call needs, or none of it. `asks_owner` files a collision's card.
pub(crate) fn take(
    tx: &Tx,
    session: &mut Session,
    needs: &[Need],
    asks_owner: bool,
) -> Result<Option<Framed>> {
    let mut grants = Vec::new();
    for need in needs {
        match bid(tx, &session.id, need, tx.now)? {
            Bid::Won(change) => grants.extend(change),
            Bid::Barred(why) => return Ok(Some(why)),
            Bid::Held { holder, what } => {
                if asks_owner {
                    collision::file(tx, session, &holder, need, &what)?;
                }
                let holder = sight::title_for(tx, &session.project, &holder)?;
                return Ok(Some(write_gate::second_writer(&holder, &what)));
            }
        }
    }
    for (lease, displaced) in grants {
        for hold in displaced {
            let mut former = registry::load(tx, &hold.session)?;
            former.tracking.leased.remove(&lease.checkout);
            if former.turn_started_at.is_some() {
                former.tracking.lost_epoch = Some(hold.epoch);
            }
            registry::record(tx, &former, &format!("Its lease passed to {}", session.title))?;
        }
        if session.tracking.leased.insert(lease.checkout.clone()) {
            collision::withdraw(tx, session)?;
        }
        leases::save(tx, &lease)?;
    }
    Ok(None)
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
    change_holds(tx, session, |lease, session| {
        lease.release(&session.id);
        Ok(())
    })
}

/// After a tree-wide command, where files are shared.
pub(crate) fn narrow(tx: &Tx, session: &mut Session) -> Result<()> {
    change_holds(tx, session, |lease, session| {
        if shares_files(&project::load(tx, &lease.project)?, &policy::trusted(tx, &lease.project)?) {
            lease.narrow(&session.id);
        }
        Ok(())
    })
}

pub(crate) fn pass(tx: &Tx, from: &mut Session, to: &mut Session) -> Result<()> {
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
            leases::save(tx, &lease)?;
        }
        session.tracking.leased.extend(lease.hold_of(&session.id).map(|_| checkout));
    }
    Ok(())
}

pub(crate) fn session_closed(tx: &Tx, session: &mut Session) -> Result<()> {
    collision::withdraw(tx, session)?;
    release(tx, session)
}

fn shares_files(project: &Project, policy: &Policy) -> bool {
    project.shares_files || policy.one_writer == Some(OneWriter::File)
}
