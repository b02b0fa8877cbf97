//! When the owner was away, and what came of the work meanwhile.

use std::{cmp::Reverse, collections::BTreeMap, time::Duration};

use jiff::{Span, civil, tz::TimeZone};
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    Code, Result,
    approval::Approval,
    audit::AuditVerdict,
    handoff::Handoff,
    id::ProjectId,
    session::{Session, Status},
    storage::DAY,
    task::Task,
    text,
    time::Timestamp,
};

/// This long without a look at the window is an absence.
const A_WHILE: Duration = Duration::from_secs(5 * 60);
const TEXT_BYTES: usize = 400;
/// How many of each outcome are read, newest first, and how many lines they may make.
pub const MOST_READ: usize = 500;
const MOST_SHOWN: usize = 50;

words! {
    /// Most pressing first.
    AwayOutcome {
        Failed = "failed",
        Stalled = "stalled",
        Denied = "denied",
        Finished = "finished",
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
    }
}

/// The thing that a line is about, and leads to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct AwaySubject {
    pub kind: AwayKind,
    pub project: ProjectId,
    pub id: String,
    /// As it was at the time.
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

    /// A wait is a line only while it lasts, since most end within moments.
    pub fn waiting(session: &Session, absence: Absence) -> Option<Self> {
        let is_meanwhile = (absence.since..=absence.until).contains(&session.last_seen_at);
        let what = session.action.as_ref().filter(|_| session.status == Status::Blocked && is_meanwhile)?;
        Some(Self::new(session, &format!("Waits for you: {what}"), session.last_seen_at))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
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

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct ProjectSpend {
    pub project: ProjectId,
    pub name: String,
    pub tokens: i64,
    /// An estimate. `None` if any of it was spent on a model with no price.
    pub dollars: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct AwaySpend {
    /// Spend is kept by the quarter hour, so it is counted from the start of the one in which the owner left.
    pub counted_from: Timestamp,
    pub projects: Vec<ProjectSpend>,
    /// Sessions of the period whose tokens are not known, so more may have been spent.
    pub unknown_sessions: u32,
    /// Some of it is from a later quarter hour, and so was surely spent in the owner's absence.
    #[serde(skip)]
    pub is_news: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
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

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Absence {
    pub since: Timestamp,
    pub until: Timestamp,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Presence {
    last_look: Option<Timestamp>,
    /// The absence whose summary has not been dismissed.
    pub unread: Option<Absence>,
}

impl Presence {
    /// `was_gone`: the window has been closed, or a request has gone unanswered. Then any gap counts.
    pub fn is_return(self, now: Timestamp, was_gone: bool) -> bool {
        self.last_look.is_some_and(|last| last < now && (was_gone || now.since(last) >= A_WHILE))
    }

    /// A second absence is added to one that is unread, so that nothing of the first is lost.
    pub fn look(&mut self, now: Timestamp, was_gone: bool) {
        if self.is_return(now, was_gone) {
            self.unread = Some(self.unseen(now));
        }
        self.last_look = Some(now);
    }

    /// What has been added since the summary was drawn stays unread.
    pub fn dismiss(&mut self, shown_until: Timestamp) {
        let rest = self.unread.filter(|unread| unread.until > shown_until);
        self.unread = rest.map(|unread| Absence { since: shown_until.max(unread.since), ..unread });
    }

    /// All that the owner has not seen, or the last day for one who has never opened the window.
    pub fn unseen(self, now: Timestamp) -> Absence {
        let day_ago = Timestamp::from_unix_millis(now.unix_millis() - DAY.as_millis() as i64);
        let since = self.unread.map(|unread| unread.since).or(self.last_look).or(day_ago).unwrap_or(now);
        Absence { since: since.min(now), until: now }
    }
}

/// A moment in the past, given as a length of time or as a local or exact time.
pub fn parse_since(given: &str, now: Timestamp, zone: &TimeZone) -> Result<Timestamp> {
    let given = given.trim();
    let read = || -> std::result::Result<jiff::Timestamp, jiff::Error> {
        if let Ok(length) = given.to_lowercase().parse::<Span>() {
            let here = jiff::Timestamp::from_millisecond(now.unix_millis())?.to_zoned(zone.clone());
            return Ok(here.checked_sub(length.abs())?.timestamp());
        }
        given.parse().or_else(|_| zone.to_timestamp(given.parse::<civil::DateTime>()?))
    };
    let hint = "Give a length such as 90m, 2h or 3d, or a past time such as \"2026-03-01 18:00\".";
    match read().map(Timestamp::from) {
        Ok(since) if since <= now => Ok(since),
        Ok(_) => Err(Code::Invalid.because(format!("\"{given}\" is in the future."), hint)),
        Err(_) => Err(Code::Invalid.because(format!("\"{given}\" is not a length or a time."), hint)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minute(minute: i64) -> Timestamp {
        Timestamp::from_unix_millis(minute * 60_000).unwrap()
    }

    fn absence(since: i64, until: i64) -> Option<Absence> {
        Some(Absence { since: minute(since), until: minute(until) })
    }

    fn after(looks: &[(i64, bool)]) -> Presence {
        let mut presence = Presence::default();
        looks.iter().for_each(|&(at, was_gone)| presence.look(minute(at), was_gone));
        presence
    }

    #[test]
    fn an_absence_is_five_minutes_without_a_look_or_any_time_with_the_window_closed() {
        assert_eq!(after(&[(10, true)]).unread, None);
        assert_eq!(after(&[(10, true), (14, false), (18, false)]).unread, None);
        assert_eq!(after(&[(10, true), (14, false), (19, false), (20, false)]).unread, absence(14, 19));
        assert_eq!(after(&[(10, true), (11, true)]).unread, absence(10, 11));
    }

    #[test]
    fn a_clock_that_is_set_back_makes_no_absence() {
        assert_eq!(after(&[(60, true), (10, true), (12, false)]).unread, None);
    }

    #[test]
    fn a_second_absence_joins_an_unread_one_and_outlasts_the_dismissal_of_the_first() {
        let mut presence = after(&[(10, true), (20, false), (21, false), (40, false)]);
        assert_eq!(presence.unread, absence(10, 40));
        presence.dismiss(minute(20));
        assert_eq!(presence.unread, absence(20, 40));
        presence.dismiss(minute(40));
        assert_eq!(presence.unread, None);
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

    #[test]
    fn since_is_a_length_or_a_time() {
        let (now, zone) = (minute(3 * 1440), TimeZone::fixed(jiff::tz::offset(1)));
        for (given, expected) in [
            ("90m", 3 * 1440 - 90),
            (" 2H ", 3 * 1440 - 120),
            ("1 day ago", 2 * 1440),
            ("1970-01-02", 1440 - 60),
            ("1970-01-02 03:00", 1440 + 120),
            ("1970-01-02T03:00:00Z", 1440 + 180),
        ] {
            assert_eq!(parse_since(given, now, &zone).unwrap(), minute(expected), "{given}");
        }
        for given in ["", "soon", "2", "1970-02-01", "19000y"] {
            assert_eq!(parse_since(given, now, &zone).unwrap_err().code, Code::Invalid, "{given}");
        }
    }
}
