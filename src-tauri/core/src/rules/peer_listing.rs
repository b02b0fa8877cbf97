//! One page of peers, and how much the page does and does not cover.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::id::{ProjectId, SessionId};
use crate::base::text::{self, folded};
use crate::base::{Type, limits, time::Timestamp};
use crate::model::peer::{CAUTION, Consultation, Published, Work, reference};
use crate::model::session::{Session, Status};
use crate::{Code, Result, model::harness::Harness, model::project::Project, rules::search::Query};

const PAGE_PEERS: usize = 64;
/// Leaves room within 16 KiB for the coverage, and for text to grow as it is defused.
const PAGE_BYTES: usize = 14_000;
const MEANING: &str = "No match does not prove that no such work exists: unclassified sessions have published no work to match. \
    Presence is a recent sign of life, and no promise that a message will arrive. Only also_touched was seen.";

/// A peer must match every one that is given.
#[derive(Debug, Clone, Default, Serialize, Deserialize, Type, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(description = "")]
pub struct PeerFilter {
    pub area: Option<String>,
    pub topic: Option<String>,
    pub tag: Option<String>,
    pub text: Option<String>,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub repository_root: Option<String>,
    pub cursor: Option<String>,
    // Whether those that closed lately are listed too. Unless it is given, they are only for the owner.
    pub closed: Option<bool>,
}

/// All that a peer can learn of a session, and so all that another host is given.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Candidate {
    /// Without its overlaps, which depend on who asks.
    pub peer: Peer,
    pub published: Published,
    pub project: ProjectId,
    pub has_moved_on: bool,
    /// For one on another host: the folder of the same project on this one.
    #[serde(skip)]
    pub root_here: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Peer {
    pub id: SessionId,
    /// Where it runs, if not where the asker does. Its id then ends in `@` and this.
    pub host: Option<String>,
    pub alias: Option<String>,
    pub name: String,
    pub harness: Harness,
    pub status: Status,
    pub last_seen_at: Timestamp,
    pub repository_root: PathBuf,
    pub checkout: PathBuf,
    pub branch: Option<String>,
    pub work: Option<Work>,
    pub unfinished_lanes: u32,
    /// What it published in common with the asker.
    pub may_overlap: Vec<String>,
    /// Files that it and the asker were both seen to change.
    pub also_touched: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Coverage {
    pub examined: u32,
    pub matched: u32,
    /// Examined, with no work published.
    pub unclassified: u32,
    /// Examined, and not known to be either live or closed.
    pub unknown: u32,
    /// Matched, and not on this page.
    pub omitted: u32,
    /// Closed, and not examined.
    pub older: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct PeerPage {
    pub peers: Vec<Peer>,
    pub coverage: Coverage,
    /// Gives the next page, if there is one.
    pub cursor: Option<String>,
    /// Other hosts, whose sessions are left out because no window links this one to them now.
    pub hosts_not_asked: Vec<String>,
    /// Those that the window can't reach.
    pub hosts_not_answering: Vec<String>,
    pub note: String,
}

/// Live ones first, and then the newest.
type Place = (bool, Reverse<SessionId>);

impl Candidate {
    pub fn of(session: Session, published: Published, project: &Project) -> Self {
        let has_moved_on = published.is_behind(&session);
        let peer = Peer {
            unfinished_lanes: if session.is_live() { session.vitals.live_lanes } else { 0 },
            id: session.id,
            host: None,
            alias: published.alias.clone(),
            name: session.title,
            harness: session.harness,
            status: session.status,
            last_seen_at: session.last_seen_at,
            repository_root: project.root.clone(),
            checkout: session.checkout,
            branch: session.branch.as_deref().map(watchbill_gate::secret::mask),
            work: published.work().cloned(),
            may_overlap: Vec::new(),
            also_touched: Vec::new(),
        };
        Self { peer, published, project: session.project, has_moved_on, root_here: None }
    }

    pub fn is_live(&self) -> bool {
        self.peer.status != Status::Closed
    }

    pub fn consultation(self) -> Consultation {
        let Peer { id, name, status, last_seen_at, .. } = &self.peer;
        Consultation::about(id, name, *status, *last_seen_at, self.published, self.has_moved_on)
    }

    fn place(&self) -> Place {
        (!self.is_live(), Reverse(self.peer.id.clone()))
    }
}

impl PeerPage {
    /// The hosts whose sessions it leaves out, as sentences that each end in a space.
    pub fn gaps(&self) -> String {
        let said = |hosts: &[String], why: &str| match hosts {
            [] => String::new(),
            _ => format!("Sessions on {} are not listed: {why}. ", text::some_of(hosts, 8)),
        };
        said(
            &self.hosts_not_asked,
            "other hosts were not asked, since the owner's window is closed or out of reach",
        ) + &said(&self.hosts_not_answering, "no answer came from there")
    }
}

impl PeerFilter {
    fn matcher(&self) -> Result<impl Fn(&Candidate) -> bool> {
        let wanted = |given: &Option<String>| {
            limits::within("A filter", given.as_ref().map_or(0, String::len), limits::ENTRY)?;
            Ok(given.as_deref().map(folded).filter(|it| !it.is_empty()))
        };
        let (area, topic, tag) = (wanted(&self.area)?, wanted(&self.topic)?, wanted(&self.tag)?);
        let (text, root) = (wanted(&self.text)?, wanted(&self.repository_root)?);
        let query = self.text.as_deref().and_then(|it| Query::read(it).ok().flatten());
        let reference = wanted(&self.reference)?.map(|it| reference::read(&it.into())).transpose()?;
        Ok(move |Candidate { peer, published, root_here, .. }: &Candidate| {
            let none = Work::default();
            let work = published.work().unwrap_or(&none);
            let is_among = |wanted: &Option<String>, had: &[String]| {
                wanted.as_ref().is_none_or(|wanted| had.iter().any(|it| folded(it) == *wanted))
            };
            let is_at =
                |root: &String, path: &Path| Path::new(&folded(&path.to_string_lossy())) == Path::new(root);
            let said = || published.parts().into_iter().map(|(_, text)| text);
            is_among(&area, work.area.as_slice())
                && is_among(&topic, work.topic.as_slice())
                && tag.as_deref().is_none_or(|tag| work.tags.iter().any(|it| bare(&folded(it)) == bare(tag)))
                && is_among(&reference, &work.refs)
                && root.as_ref().is_none_or(|root| {
                    [&peer.repository_root, &peer.checkout]
                        .into_iter()
                        .chain(root_here)
                        .any(|it| is_at(root, it))
                })
                && text.as_ref().is_none_or(|text| {
                    let names = published.initial_alias.iter().chain([&peer.name]).cloned();
                    let all = said().chain(names).collect::<Vec<_>>().join("\n");
                    let whole = folded(&all);
                    // Whatever a search finds must be found here too.
                    text.split_whitespace().all(|word| whole.contains(bare(word)))
                        || query.as_ref().is_some_and(|it| it.matches(&all))
                })
        })
    }

    fn after(&self) -> Result<Option<Place>> {
        let read = |cursor: &str| match cursor.split_once(':') {
            Some((life @ ("live" | "closed"), id)) => Ok((life == "closed", Reverse(id.to_owned().into()))),
            _ => Err(Code::Invalid
                .because("That is no cursor of a page of peers.", "Give the last answer's cursor, or none.")),
        };
        self.cursor.as_deref().filter(|cursor| !cursor.is_empty()).map(read).transpose()
    }
}

/// A tag is shown with a `#`, so it is typed with one.
fn bare(word: &str) -> &str {
    word.strip_prefix('#').filter(|it| !it.is_empty()).unwrap_or(word)
}

pub fn page(
    filter: &PeerFilter,
    mut candidates: Vec<Candidate>,
    older: u32,
    row: impl Fn(&Candidate) -> Peer,
) -> Result<PeerPage> {
    let (matches, after) = (filter.matcher()?, filter.after()?);
    let count = |test: fn(&&Candidate) -> bool| candidates.iter().filter(test).count() as u32;
    let mut coverage = Coverage {
        examined: candidates.len() as u32,
        unclassified: count(|it| it.published.work().is_none()),
        unknown: count(|it| it.peer.status == Status::Unknown),
        older,
        ..Coverage::default()
    };
    candidates.retain(matches);
    coverage.matched = candidates.len() as u32;
    candidates.retain(|it| Some(it.place()) > after);
    candidates.sort_by_cached_key(Candidate::place);

    let mut bytes = 0;
    let fits = |peer: &Peer| {
        let is_first = bytes == 0;
        bytes += crate::base::frame::defused(&serde_json::to_string(peer).unwrap_or_default()).len();
        is_first || bytes <= PAGE_BYTES
    };
    let peers: Vec<Peer> = candidates.iter().take(PAGE_PEERS).map(row).take_while(fits).collect();
    coverage.omitted = coverage.matched - peers.len() as u32;
    let cursor = peers
        .last()
        .filter(|_| peers.len() < candidates.len())
        .map(|last| format!("{}:{}", if last.status == Status::Closed { "closed" } else { "live" }, last.id));
    Ok(PeerPage { peers, coverage, cursor, note: format!("{MEANING} {CAUTION}"), ..PeerPage::default() })
}

impl std::fmt::Display for Coverage {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { examined, matched, unclassified, unknown, omitted, older } = self;
        write!(
            out,
            "examined {examined}, matched {matched}, unclassified {unclassified}, unknown {unknown}, "
        )?;
        write!(out, "omitted from this page {omitted}, too old to examine {older}")
    }
}
