//! Two live sessions that may be, or were seen to be, at work on the same thing.

use serde::Serialize;
use specta::Type;

use super::{Work, folded};
use crate::{frame::Framed, id::SessionId, session::Session, text};

words! {
    OverlapKind {
        /// From what both published.
        Possible = "possible",
        /// From files that both were seen to change.
        Seen = "seen",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Overlap {
    pub kind: OverlapKind,
    pub sessions: (SessionId, SessionId),
    /// The files, or the areas, tags and references.
    pub shared: Vec<String>,
}

/// An area or a tag means something only within a project. A reference is the same everywhere.
pub fn shared(one: &Work, other: &Work, is_same_project: bool) -> Vec<String> {
    let in_both = |name: &str, ours: &[String], theirs: &[String]| -> Vec<String> {
        let theirs: Vec<String> = theirs.iter().map(|it| folded(it)).collect();
        let is_shared = |it: &&String| !it.trim().is_empty() && theirs.contains(&folded(it));
        ours.iter().filter(is_shared).map(|it| format!("{name} {it}")).collect()
    };
    let mut shared = in_both("reference", &one.refs, &other.refs);
    if is_same_project {
        let areas = one.area.as_ref().zip(other.area.as_ref());
        shared.extend(
            areas.filter(|(ours, theirs)| nest(ours, theirs)).map(|(ours, _)| format!("area {ours}")),
        );
        shared.extend(in_both("tag", &one.tags, &other.tags));
    }
    shared
}

/// `src/auth` holds `src/auth/login`, and not `src/authors`.
fn nest(one: &str, other: &str) -> bool {
    let steps = |area: &str| -> Vec<String> {
        folded(area)
            .split('/')
            .filter(|step| !["", ".", "*", "**"].contains(step))
            .map(String::from)
            .collect()
    };
    let (one, other) = (steps(one), steps(other));
    !one.is_empty() && !other.is_empty() && one.iter().zip(&other).all(|(ours, theirs)| ours == theirs)
}

/// Queues one line, unless the session has heard of this kind of overlap with this peer. Says whether it did.
pub fn tell_once(session: &mut Session, peer: &Session, kind: OverlapKind, shared: &[String]) -> bool {
    let is_news = session.tracking.told_overlaps.insert((peer.id.clone(), kind));
    if is_news {
        let what = text::clip(&text::some_of(shared, 3), 150);
        // A peer can choose its own title, so only its id is said in Watchbill's voice.
        let line = match kind {
            OverlapKind::Possible => {
                format!("possible overlap: session {} published work that shares your {what}.", peer.id)
            }
            OverlapKind::Seen if peer.checkout == session.checkout => {
                format!("seen overlap: session {} has changed {what} too.", peer.id)
            }
            OverlapKind::Seen => {
                format!("seen overlap: session {} has changed {what} too, in another worktree.", peer.id)
            }
        };
        session.tell(Framed::say(&format!(
            "{line} You can `consult` or `message` it. This neither allows nor forbids anything."
        )));
    }
    is_news
}
