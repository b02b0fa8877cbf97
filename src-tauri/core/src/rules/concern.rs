//! Which sessions, launches and goals wait for the owner. What has a card is counted by its card.

use crate::base::{id::ProjectId, text, time::Timestamp};
use crate::model::approval::{Approval, ApprovalKind};
use crate::model::completion::{CheckState, GateState};
use crate::model::concern::{Concern, ConcernKind};
use crate::model::health::Health;
use crate::model::launch::{Launch, LaunchState};
use crate::model::project::{GOAL_FILE, KeptGoal};
use crate::model::session::{FenceKind, Session, Status, Wait};

const DETAIL_BYTES: usize = 400;

pub fn about(session: &Session, kind: ConcernKind, detail: &str, since: Timestamp) -> Concern {
    Concern {
        key: format!("{kind} {} {since}", session.id),
        kind,
        project: session.project.clone(),
        session: Some(session.id.clone()),
        subject: None,
        name: session.title.clone(),
        detail: text::clip(&text::one_line(detail), DETAIL_BYTES),
        since,
        can_dismiss: !matches!(kind, ConcernKind::Waiting | ConcernKind::Handoff),
    }
}

/// `open` are the requests that have a card. A session whose work a successor has raises no alarm.
pub fn of_live(session: &Session, open: &[Approval]) -> Vec<Concern> {
    let cards = || open.iter().filter(|card| card.session.as_ref() == Some(&session.id));
    let has_card = |wait: &&Wait| {
        let dialogs = || session.tracking.dialogs.iter().filter(|it| it.waiter == wait.key);
        cards().any(|card| card.id.as_str() == wait.key || dialogs().any(|it| it.card == card.id))
    };
    let wait =
        session.tracking.waits.iter().rfind(|it| !has_card(it)).filter(|_| session.status == Status::Blocked);
    let mut concerns =
        Vec::from_iter(wait.map(|it| about(session, ConcernKind::Waiting, &it.what, session.last_seen_at)));
    if session.is_fenced(FenceKind::Archived) {
        return concerns;
    }
    if let Some(gate) = session.gate.as_ref().filter(|gate| gate.state == GateState::Red) {
        let failed = gate.checks.iter().filter(|it| it.state == CheckState::Fail);
        let causes: Vec<String> = failed.map(|it| format!("{}: {}", it.name, it.why)).collect();
        concerns.push(about(session, ConcernKind::Red, &causes.join(" · "), gate.at));
    }
    // Once its work is being handed over, the handoff says what is left to do.
    if session.fence.is_some() {
        return concerns;
    }
    if session.health == Health::RotateRequired && cards().all(|card| card.kind != ApprovalKind::Rotation) {
        let concern =
            about(session, ConcernKind::PastLimit, &session.vitals.reasons.join(" · "), session.started_at);
        concerns.push(Concern { since: session.last_seen_at, ..concern });
    }
    if let Some(stop) = session.limit_stop() {
        concerns.push(about(session, ConcernKind::UsageLimit, "", stop.at));
    }
    concerns
}

pub fn of_goal(project: &ProjectId, goal: &KeptGoal) -> Option<Concern> {
    goal.at.filter(|_| !goal.is_confirmed()).map(|since| Concern {
        key: format!("goal {project}"),
        kind: ConcernKind::Goal,
        project: project.clone(),
        session: None,
        subject: Some(project.to_string()),
        name: GOAL_FILE.to_owned(),
        detail: "Sessions do not take it as your words until you confirm it".to_owned(),
        since,
        can_dismiss: false,
    })
}

/// `resumed` is the session that it carries on, if any.
pub fn of_launch(launch: &Launch, resumed: Option<&Session>) -> Option<Concern> {
    let detail = match launch.state {
        LaunchState::Failed => launch.detail.as_deref().and_then(|it| it.lines().next()).unwrap_or_default(),
        LaunchState::Waiting => "Its terminal may be asking you something",
        LaunchState::Manual => "Its command is for you to run",
        LaunchState::Starting | LaunchState::Started | LaunchState::Cancelled => return None,
    };
    Some(Concern {
        key: format!("launch {}", launch.id),
        kind: ConcernKind::Launch,
        project: launch.project.clone(),
        session: None,
        subject: Some(launch.id.to_string()),
        name: resumed
            .map(|it| format!("Resuming {}", it.title))
            .or(launch.role.clone())
            .unwrap_or_else(|| "A new session".to_owned()),
        detail: text::clip(&text::one_line(detail), DETAIL_BYTES),
        since: launch.at,
        can_dismiss: false,
    })
}
