//! What a session is told of an overlap.

use crate::model::session::Session;
use crate::{base::frame::Framed, base::text, model::notice::Notice, model::overlap::OverlapKind};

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
        session.tell(Notice::quiet(Framed::say(&format!(
            "{line} You can `consult` or `message` it. This neither allows nor forbids anything."
        ))));
    }
    is_news
}
