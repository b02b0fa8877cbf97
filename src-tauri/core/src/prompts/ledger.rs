//! What Watchbill writes in the ledger for a session, which later sessions read.

use crate::base::text;
use crate::model::commit::Commit;
use crate::model::session::{Ending, Session};

const FILES_NAMED: usize = 5;

pub fn commit(session: &Session, commit: &Commit) -> String {
    let did = if commit.is_amended { "amended a commit, now" } else { "committed" };
    format!("{} {did} {}: {}", session.role, text::short_commit(&commit.id), commit.subject)
}

/// How a session ended and what it changed. Call it before the session is marked closed.
pub fn closing(session: &Session, ending: Ending, last_seen: &str, commits: usize) -> String {
    let how = match ending {
        Ending::Ended => "ended",
        Ending::Cleared => "was cleared",
        Ending::Killed => "was killed",
        Ending::Dismissed => "was dismissed by the owner",
        Ending::Disconnected => "was disconnected with its project",
    };
    let when = if session.turn_started_at.is_some() { "mid-turn" } else { "between turns" };
    let work = [
        (!session.touched.is_empty())
            .then(|| format!("touching {}", text::some_of(&session.touched, FILES_NAMED))),
        (commits > 0).then(|| format!("making {}", text::count(commits, "commit"))),
    ];
    let work = work.into_iter().flatten().collect::<Vec<_>>().join(" and ");
    let work = if work.is_empty() { "with no change seen".to_owned() } else { format!("after {work}") };
    let mut line = format!("the previous {} {how} {when} at {last_seen}, {work}", session.role);
    let failing: Vec<String> = session.gate.iter().flat_map(|gate| gate.owed.iter().cloned()).collect();
    if !failing.is_empty() {
        line += &format!("; it left failing: {}", text::some_of(&failing, FILES_NAMED));
    }
    if let Some(action) = &session.action {
        line += &format!("; last seen: {action}");
    }
    line
}
