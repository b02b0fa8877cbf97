//! What a look at a pull request means for its task, and when to look again.

use std::time::Duration;

use crate::base::time::Timestamp;
use crate::model::pull_request::{
    CheckOutcome, Holdup, PullRequest, PullRequestLook, PullRequestState, RemarkKind,
};
use crate::model::task::{Task, TaskState};

const SHORTEST_REST: Duration = Duration::from_secs(15);
const LONGEST_REST: Duration = Duration::from_secs(300);

/// A request for changes stands until its author reviews again, but once answered it is no longer the owner's to act on.
pub fn holdup(pull: &PullRequest, look: &PullRequestLook) -> Option<Holdup> {
    let is_asked =
        look.remarks.iter().any(|it| it.kind == RemarkKind::ChangesRequested && !pull.sent.contains(&it.key));
    match () {
        () if look.state != PullRequestState::Open => None,
        () if look.checks.iter().any(|it| it.outcome == CheckOutcome::Failed) => Some(Holdup::Check),
        () if look.has_conflict => Some(Holdup::Conflict),
        () => is_asked.then_some(Holdup::Review),
    }
}

/// Just after a push, GitHub still shows the commit before it, whose checks say nothing of the correction.
pub fn is_behind(pull: &PullRequest, look: &PullRequestLook) -> bool {
    let newest = pull.pushes.last().filter(|it| pull.holds.as_ref() == Some(&it.audited));
    newest.is_some_and(|it| it.commit != look.head) && pull.has_pushed(&look.head)
}

/// Whether merging the pull request finishes the task. It does not once a correction is under way.
pub fn is_finished_by_merge(task: &Task) -> bool {
    let holds = task.pull_request.as_ref().and_then(|it| it.holds.as_ref());
    task.state == TaskState::Accepted
        && !task.is_closed()
        && holds.is_some()
        && holds == task.report().map(|it| &it.commit)
}

/// Whether Watchbill looks at it unasked.
pub fn is_followed(task: &Task) -> bool {
    task.pull_request.as_ref().is_some_and(|pull| match pull.state {
        Some(PullRequestState::Merged) => pull.not_here.is_some() || is_finished_by_merge(task),
        Some(PullRequestState::Closed) => false,
        Some(PullRequestState::Open) | None => !task.is_closed(),
    })
}

/// The longer nothing has happened, the longer the rest.
pub fn next_look(changed_at: Timestamp, now: Timestamp) -> Timestamp {
    now.plus((now.since(changed_at) / 4).clamp(SHORTEST_REST, LONGEST_REST))
}

/// A look that is due later than any rest allows was set before the clock went back.
pub fn is_due(at: Timestamp, now: Timestamp) -> bool {
    at <= now || at.since(now) > LONGEST_REST
}
