//! Peers on other hosts. No host can reach another, so these are copies, which the window keeps current.

use watchbill_core::Result;
use watchbill_core::base::id::ProjectId;
use watchbill_core::base::{origin, time::Timestamp};
use watchbill_core::model::{process::Process, session::Status};
use watchbill_core::rules::peer_listing::Candidate;

use crate::db::store::{Db, Keep, Tx};
use crate::sessions::registry::{self, Actor};
use crate::sys::{process, window};
use crate::{Estate, projects::project};

/// It holds [`Hosts`].
const HOSTS: &str = "far-hosts";
const DROPPED_AT: &str = "far-dropped-at";
/// With no window for this long, other hosts are no longer spoken of.
const FORGOTTEN_AFTER: std::time::Duration = std::time::Duration::from_secs(super::RECENT_SECONDS as u64);
const MINUTE_MILLIS: i64 = 60_000;

/// The window's process, when it said so, and each other host with whether it answers.
type Hosts = (Option<Process>, Timestamp, Vec<(String, bool)>);

#[derive(Default)]
pub(super) struct Abroad {
    /// Those of a host that does not answer now have the status `Unknown`.
    peers: Vec<Candidate>,
    pub not_asked: Vec<String>,
    pub not_answering: Vec<String>,
}

impl Abroad {
    pub fn take_current(&mut self) -> Vec<Candidate> {
        let is_current = |host: &String| !self.not_asked.contains(host) && !self.not_answering.contains(host);
        self.peers.extract_if(.., |it| it.peer.host.as_ref().is_some_and(is_current)).collect()
    }
}

/// This estate's live sessions, for the window to take to hosts that have the same project.
pub(crate) fn offer(estate: &Estate) -> Result<Vec<Candidate>> {
    let (projects, mut offered) = (project::projects(estate)?, Vec::new());
    for (mut session, published) in super::live(&estate.db)? {
        if published.state.is_some() {
            // Only its tracking says when it last changed a file.
            session = registry::load(&estate.db, &session.id)?;
        }
        let Some(project) = projects.iter().find(|it| it.id == session.project && it.identity.is_some())
        else {
            continue;
        };
        // Or every hook would have it sent again.
        let minute = session.last_seen_at.unix_millis() / MINUTE_MILLIS * MINUTE_MILLIS;
        session.last_seen_at = Timestamp::from_unix_millis(minute).unwrap_or(session.last_seen_at);
        offered.push(Candidate::of(session, published, project));
    }
    Ok(offered)
}

/// Each one's `project` is the project here that is the same as its own.
pub(crate) fn keep_peers(estate: &Estate, host: &str, peers: &[Candidate]) -> Result<()> {
    estate.db.write(Keep::Activity, |tx| {
        for project in project::projects(estate)? {
            let theirs: Vec<_> = peers.iter().filter(|it| it.project == project.id).collect();
            let name = name(host, &project.id);
            if theirs.is_empty() { tx.unset(&name)? } else { tx.set(&name, &theirs)? }
        }
        Ok(())
    })
}

pub(crate) fn keep_hosts(estate: &Estate, hosts: Vec<(String, bool)>) -> Result<()> {
    let before = estate.db.get::<Hosts>(HOSTS)?.unwrap_or_default().2;
    if before.is_empty() && hosts.is_empty() {
        return Ok(());
    }
    estate.db.write(Keep::Activity, |tx| {
        for (gone, _) in before.iter().filter(|old| hosts.iter().all(|it| it.0 != old.0)) {
            tx.run("DELETE FROM named WHERE name GLOB 'far-peers/' || ? || '/*'", [gone])?;
        }
        tx.set(HOSTS, &(process::this(), tx.now, &hosts))
    })
}

/// Those in a backup are of another time, and must not pass for live.
pub(crate) fn drop_copies(tx: &Tx) -> Result<()> {
    tx.run("DELETE FROM named WHERE name = ? OR name GLOB 'far-peers/*'", [HOSTS])?;
    tx.set(DROPPED_AT, &tx.now)
}

pub(crate) fn dropped_at(estate: &Estate) -> Result<Option<Timestamp>> {
    estate.db.get(DROPPED_AT)
}

/// A session's are those of its own project, wherever it stands.
pub(super) fn abroad(estate: &Estate, asker: &Actor, standing: Option<&ProjectId>) -> Result<Abroad> {
    let mut abroad = Abroad::default();
    let Some((by, at, hosts)) = estate.db.get::<Hosts>(HOSTS)? else { return Ok(abroad) };
    let own = registry::load_if_named(&estate.db, asker.session())?.map(|it| it.project);
    let Some(project) = own.as_ref().or(standing) else { return Ok(abroad) };
    let is_current = window::is_open(&estate.layout) && by.is_none_or(process::is_alive);
    let project = project::get(estate, project)?;
    if project.identity.is_none() || !is_current && crate::now().since(at) > FORGOTTEN_AFTER {
        return Ok(abroad);
    }
    for (host, answers) in hosts {
        for mut candidate in kept(&estate.db, &host, &project.id)? {
            if !(is_current && answers) {
                candidate.peer.status = Status::Unknown;
            }
            candidate.root_here = Some(project.root.clone());
            abroad.peers.push(candidate);
        }
        match (is_current, answers) {
            (false, _) => abroad.not_asked.push(host),
            (true, false) => abroad.not_answering.push(host),
            (true, true) => {}
        }
    }
    Ok(abroad)
}

/// By its whole id. It is found though its host does not answer, so that a message can wait for it.
pub(crate) fn find(
    estate: &Estate,
    asker: &Actor,
    standing: Option<&ProjectId>,
    id: &str,
) -> Result<Option<Candidate>> {
    if origin::split(id).1.is_none() {
        return Ok(None);
    }
    Ok(abroad(estate, asker, standing)?.peers.into_iter().find(|it| it.peer.id.as_str() == id))
}

fn kept(db: &Db, host: &str, project: &ProjectId) -> Result<Vec<Candidate>> {
    db.get(&name(host, project)).map(Option::unwrap_or_default)
}

fn name(host: &str, project: &ProjectId) -> String {
    format!("far-peers/{host}/{project}")
}
