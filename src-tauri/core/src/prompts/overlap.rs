//! What a session is told of an overlap.

use crate::{base::frame::Framed, base::text, model::notice::Notice, model::overlap::OverlapKind};
use crate::{base::id::SessionId, model::session::Session};

/// Queues one line, unless the session has heard of this kind of overlap with this peer. Says whether it did.
pub fn tell_once(session: &mut Session, peer: &Session, kind: OverlapKind, shared: &[String]) -> bool {
    let is_news = session.tracking.told_overlaps.insert((peer.id.clone(), kind));
    if is_news {
        let is_elsewhere = peer.checkout != session.checkout;
        session.tell(Notice::quiet(line(&peer.id, kind, is_elsewhere, shared)));
    }
    is_news
}

/// A peer can choose its own title, so only its id is said in Watchbill's voice.
pub(super) fn line(peer: &SessionId, kind: OverlapKind, is_elsewhere: bool, shared: &[String]) -> Framed {
    let what = text::clip(&text::some_of(shared, 3), 150);
    let line = match kind {
        OverlapKind::Possible => {
            format!("possible overlap: session {peer} published work that shares your {what}.")
        }
        OverlapKind::Seen if is_elsewhere => {
            format!("seen overlap: session {peer} has changed {what} too, in another worktree.")
        }
        OverlapKind::Seen => format!("seen overlap: session {peer} has changed {what} too."),
    };
    Framed::say(&format!(
        "{line} You can `consult` or `message` it. This neither allows nor forbids anything."
    ))
}
