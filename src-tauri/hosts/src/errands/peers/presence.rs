//! Brings an estate the live sessions that other hosts have in its projects, and tells it which hosts answer.

use std::collections::BTreeMap;
use std::{cell::RefCell, sync::Arc, thread, time::Duration};

use serde_json::json;
use watchbill_core::base::text;
use watchbill_core::model::{event::Topic, project::Project, session::Status};
use watchbill_core::{Result, rules::peer_listing::Candidate};

use super::{bytes, is_made_by, projects, same_as};
use crate::errands::{Errand, Side};

pub(in crate::errands) const ERRAND: Errand =
    Errand { topics: &[Topic::Sessions, Topic::Peers, Topic::Projects], run };

/// From one host.
const MOST_PEERS: usize = 256;
/// Room for all that a session can publish, and for its paths.
const PEER_BYTES: usize = 8 << 10;
const NAME_BYTES: usize = 200;
/// Every hook anywhere wakes it, for every estate.
const REST: Duration = Duration::from_millis(500);

/// What one estate has been brought over its present connection.
#[derive(Default)]
struct Brought {
    /// That connection, and when the estate last dropped its copies.
    since: (u64, Option<Arc<str>>),
    projects: Vec<Project>,
    /// By host: its offer and its overview, as they were read.
    offers: BTreeMap<String, [Option<Arc<str>>; 2]>,
    hosts: Option<Vec<(String, bool)>>,
}

thread_local! {
    // Each estate's errand has a thread of its own.
    static BROUGHT: RefCell<Brought> = RefCell::default();
}

fn run(own: &Side, others: &[Side]) -> Result<()> {
    let outcome = BROUGHT.with_borrow_mut(|brought| bring(own, others, brought));
    thread::sleep(REST);
    outcome
}

fn bring(own: &Side, others: &[Side], brought: &mut Brought) -> Result<()> {
    let since = (own.connection(), own.last_text("far_peers_dropped_at"));
    let ours = projects(own).unwrap_or_default();
    if brought.since != since || brought.projects != ours {
        *brought = Brought { since, projects: ours, ..Brought::default() };
    }
    brought.offers.retain(|name, _| others.iter().any(|it| it.name() == name));
    let mut hosts = Vec::new();
    for other in others {
        // Asked first, since a link counts as up only once it has brought what is current.
        let (host, is_reachable) = (other.name(), other.is_reachable());
        let read = ["offered_peers", "overview"].map(|operation| other.last_text(operation));
        hosts.push((host.to_owned(), is_reachable && read[0].is_some()));
        let Some(offer) = read[0].as_ref().filter(|_| brought.offers.get(host) != Some(&read)) else {
            continue;
        };
        let peers = for_projects(other, serde_json::from_str(offer).unwrap_or_default(), &brought.projects);
        own.ask::<()>("keep_far_peers", json!({ "from": host, "peers": peers }))?;
        brought.offers.insert(host.to_owned(), read);
    }
    if brought.hosts.as_ref() != Some(&hosts) {
        own.ask::<()>("keep_far_hosts", json!({ "hosts": hosts }))?;
        brought.hosts = Some(hosts);
    }
    Ok(())
}

fn for_projects(from: &Side, offered: Vec<Candidate>, ours: &[Project]) -> Vec<Candidate> {
    let theirs = projects(from).unwrap_or_default();
    let same: BTreeMap<_, _> = theirs.iter().map(|it| (&it.id, same_as(it, ours))).collect();
    let mut peers = BTreeMap::new();
    for candidate in offered.into_iter().filter_map(|it| checked(it, from.name())) {
        for project in same.get(&candidate.project).into_iter().flatten() {
            if peers.len() < MOST_PEERS {
                let copy = Candidate { project: project.clone(), ..candidate.clone() };
                peers.insert((project, candidate.peer.id.clone()), copy);
            }
        }
    }
    peers.into_values().collect()
}

/// What depends on the asker or on the link is not the host's to say.
fn checked(mut candidate: Candidate, host: &str) -> Option<Candidate> {
    let Candidate { peer, published, .. } = &mut candidate;
    peer.name = text::clip(&text::one_line(&peer.name), NAME_BYTES);
    (peer.alias, peer.work) = (published.alias.clone(), published.work().cloned());
    (peer.host, peer.may_overlap, peer.also_touched) = (Some(host.to_owned()), Vec::new(), Vec::new());
    let is_sound = is_made_by(peer.id.as_str(), host) && peer.status != Status::Closed;
    (is_sound && bytes(&candidate) <= PEER_BYTES).then_some(candidate)
}
