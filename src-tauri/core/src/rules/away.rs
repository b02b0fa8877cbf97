//! What came of the work while the owner was away.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::model::approval::{Approval, ApprovalKind};
use crate::model::session::{Session, Status};
use crate::model::task::Task;
use crate::{base::id::ProjectId, base::text, base::time::Timestamp, model::absence::Absence};
use crate::{model::audit::AuditVerdict, model::handoff::Handoff, model::project::Project};

const TEXT_BYTES: usize = 400;
/// How many of each outcome are read, newest first, and how many lines they may make.
pub const MOST_READ: usize = 500;
const MOST_SHOWN: usize = 50;
const FILES_NAMED: usize = 8;

words! {
    /// Most pressing first.
    AwayOutcome {
        Failed = "failed",
        /// Uncommitted work that a call wiped.
        Lost = "lost",
        Asked = "asked",
        Stalled = "stalled",
        Denied = "denied",
        Finished = "finished",
        Committed = "committed",
        Changed = "changed",
    }
}

impl From<AuditVerdict> for AwayOutcome {
    fn from(verdict: AuditVerdict) -> Self {
        match verdict {
            AuditVerdict::Eligible => Self::Finished,
            AuditVerdict::OwnerDecisionRequired => Self::Stalled,
            AuditVerdict::CorrectionRequired | AuditVerdict::Stop => Self::Failed,
        }
    }
}

words! {
    AwayKind {
        Session = "session",
        Task = "task",
        Handoff = "handoff",
        Request = "request",
        Project = "project",
    }
}

/// The thing that a line is about, and leads to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct AwaySubject {
    pub kind: AwayKind,
    pub project: ProjectId,
    #[serde(deserialize_with = "crate::base::origin::any_id")]
    #[specta(type = String)]
    pub id: String,
    /// A session's is its headline, which only the owner may see. Any other is as it was at the time.
    pub title: String,
}

impl AwaySubject {
    fn new(kind: AwayKind, project: &ProjectId, id: &str, title: &str) -> Self {
        Self { kind, project: project.clone(), id: id.to_owned(), title: title.to_owned() }
    }
}

impl From<&Session> for AwaySubject {
    fn from(session: &Session) -> Self {
        Self::new(AwayKind::Session, &session.project, session.id.as_str(), &session.title)
    }
}

impl From<&Task> for AwaySubject {
    fn from(task: &Task) -> Self {
        Self::new(
            AwayKind::Task,
            &task.project,
            task.id.as_str(),
            &format!("{} {}", task.id, task.spec.title),
        )
    }
}

impl From<&Handoff> for AwaySubject {
    fn from(handoff: &Handoff) -> Self {
        Self::new(AwayKind::Handoff, &handoff.project, handoff.id.as_str(), &handoff.source_title)
    }
}

impl From<&Project> for AwaySubject {
    fn from(project: &Project) -> Self {
        Self::new(AwayKind::Project, &project.id, project.id.as_str(), &project.name)
    }
}

impl From<&Approval> for AwaySubject {
    fn from(request: &Approval) -> Self {
        Self::new(AwayKind::Request, &request.project, request.id.as_str(), &request.asker)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct AwayLine {
    pub subject: AwaySubject,
    pub text: String,
    /// The last time that it happened.
    pub at: Timestamp,
    pub times: u32,
}

impl AwayLine {
    pub fn new(subject: impl Into<AwaySubject>, text: &str, at: Timestamp) -> Self {
        let text = text::clip(text.lines().next().unwrap_or_default(), TEXT_BYTES);
        Self { subject: subject.into(), text, at, times: 1 }
    }

    /// For a request that is a question or tells of a loss.
    pub fn of_request(request: &Approval) -> Option<(AwayOutcome, Self)> {
        let (outcome, what) = match (request.kind, request.act.as_str()) {
            (ApprovalKind::Loss, _) => {
                (AwayOutcome::Lost, format!("{}, by {}", request.summary, request.detail))
            }
            (ApprovalKind::Question, _) => (AwayOutcome::Asked, request.summary.clone()),
            (ApprovalKind::Prompt, "question" | "plan") => {
                let asked: Vec<_> = request.questions.iter().map(|it| it.text.as_str()).collect();
                (AwayOutcome::Asked, if asked.is_empty() { request.summary.clone() } else { asked.join(" ") })
            }
            _ => return None,
        };
        Some((outcome, Self::new(request, &text::one_line(&what), request.asked_at)))
    }

    /// A turn that ended on a question, which no prompt has followed.
    pub fn asking(session: &Session, last_said: &str) -> Option<Self> {
        let is_question = session.status == Status::Idle && last_said.trim_end().ends_with(['?', '？']);
        is_question.then(|| Self::new(session, last_said, session.last_seen_at))
    }

    pub fn changed(session: &Session, files: &[String], at: Timestamp) -> Option<Self> {
        let what = format!("{}: {}", text::count(files.len(), "file"), text::some_of(files, FILES_NAMED));
        (!files.is_empty()).then(|| Self::new(session, &what, at))
    }

    /// A wait is a line only while it lasts, since most end within moments.
    pub fn waiting(session: &Session, absence: Absence) -> Option<Self> {
        let is_meanwhile = (absence.since..=absence.until).contains(&session.last_seen_at);
        let what = session.action.as_ref().filter(|_| session.status == Status::Blocked && is_meanwhile)?;
        Some(Self::new(session, &format!("Waits for you: {what}"), session.last_seen_at))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct AwayGroup {
    pub outcome: AwayOutcome,
    /// Newest first.
    pub lines: Vec<AwayLine>,
    /// Older ones are left out.
    pub has_more: bool,
}

/// Makes one line of each thing that happened again and again. `None` if nothing happened.
pub fn group(outcome: AwayOutcome, mut happened: Vec<AwayLine>) -> Option<AwayGroup> {
    let is_cut = happened.len() > MOST_READ;
    happened.sort_by_key(|line| Reverse(line.at));
    let mut merged = BTreeMap::new();
    for line in happened {
        let key = (line.subject.project.clone(), line.subject.id.clone(), line.text.clone());
        merged.entry(key).and_modify(|newest: &mut AwayLine| newest.times += 1).or_insert(line);
    }
    let mut lines: Vec<AwayLine> = merged.into_values().collect();
    lines.sort_by_key(|line| Reverse(line.at));
    let has_more = is_cut || lines.len() > MOST_SHOWN;
    lines.truncate(MOST_SHOWN);
    (!lines.is_empty()).then_some(AwayGroup { outcome, lines, has_more })
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct ProjectSpend {
    pub project: ProjectId,
    pub name: String,
    pub tokens: i64,
    /// An estimate. `None` if any of it was spent on a model with no price.
    pub dollars: Option<f64>,
    /// The estimate for all of it that has a price.
    pub dollars_at_least: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct AwaySpend {
    /// When the owner left, or the start of that quarter hour if any reply in it has no time of its own.
    pub counted_from: Timestamp,
    pub projects: Vec<ProjectSpend>,
    /// Sessions of the period whose tokens are not known, so more may have been spent.
    pub unknown_sessions: u32,
    /// Some of it was surely spent in the owner's absence.
    #[serde(skip)]
    pub is_news: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct AwaySummary {
    pub since: Timestamp,
    pub until: Timestamp,
    pub groups: Vec<AwayGroup>,
    pub spent: AwaySpend,
}

impl AwaySummary {
    pub fn has_news(&self) -> bool {
        !self.groups.is_empty() || self.spent.is_news
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minute(minute: i64) -> Timestamp {
        Timestamp::from_unix_millis(minute * 60_000).unwrap()
    }

    fn line(id: &str, text: &str, at: i64) -> AwayLine {
        AwayLine::new(
            AwaySubject::new(AwayKind::Session, &"shop".to_owned().into(), id, id),
            text,
            minute(at),
        )
    }

    #[test]
    fn a_repeat_is_one_line_with_its_newest_time() {
        let happened = vec![line("a", "x", 1), line("b", "x", 2), line("a", "x", 4), line("a", "y", 3)];
        let AwayGroup { lines, has_more, .. } = group(AwayOutcome::Denied, happened).unwrap();
        assert_eq!(lines, [AwayLine { times: 2, ..line("a", "x", 4) }, line("a", "y", 3), line("b", "x", 2)]);
        assert!(!has_more);
        assert_eq!(group(AwayOutcome::Denied, Vec::new()), None);
    }

    #[test]
    fn a_crowd_is_cut_to_its_newest_and_says_so() {
        let crowd = group(AwayOutcome::Failed, (1..=60).map(|at| line(&at.to_string(), "x", at)).collect());
        let AwayGroup { lines, has_more, .. } = crowd.unwrap();
        assert_eq!((lines.len(), lines[0].at, has_more), (50, minute(60), true));
    }
}
