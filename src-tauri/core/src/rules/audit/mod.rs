//! Gives the verdict on a report, from what Watchbill found for itself.

mod checks;
mod runs;
mod secrets;
mod test_changes;

use std::collections::BTreeSet;

use watchbill_tamper::{Finding, Inspection};

use crate::model::audit::{Audit, AuditCheck, AuditVerdict, CheckName, CheckStatus};
use crate::model::task::{Attempt, Hashed, Report, Task};
use crate::{
    base::id::Digest, base::text, base::time::Timestamp, model::lease::Lease, model::session::Session,
};

pub use self::{runs::Runs, secrets::added_secrets};

/// What git shows of the reported commit.
pub struct Work {
    pub from: String,
    pub descends: bool,
    /// Both ends of a rename.
    pub paths: BTreeSet<String>,
    /// The symbolic links that it adds or changes, with their targets.
    pub links: Vec<(String, String)>,
    pub tests: Inspection,
    pub secrets: Vec<Finding>,
    /// What the checkout holds in submodules and nested repositories, and the commit can't carry.
    pub stranded: Vec<Finding>,
    /// Commits from before the task that the target lacks. They are not audited, and would be integrated too.
    pub older_commits: u32,
}

impl Work {
    fn changes_only_tests(&self) -> bool {
        self.paths == self.tests.test_paths && !self.paths.is_empty()
    }
}

pub struct Evidence<'a> {
    pub attempt: &'a Attempt,
    pub report: &'a Report,
    pub worker: Session,
    pub lease: Lease,
    pub content: Option<Digest>,
    /// The frozen files and the evidence, as they are now.
    pub files: Vec<Hashed>,
    /// Or why git could not show it.
    pub work: Result<Work, String>,
    pub runs: Runs,
    /// A line for each commit of the workers' that is somewhere it should not be.
    pub stray_commits: Vec<String>,
}

pub fn judge(task: &Task, evidence: &Evidence, now: Timestamp) -> Audit {
    let mut checks: Vec<AuditCheck> =
        CheckName::ALL.iter().filter_map(|name| checks::run(*name, task, evidence)).collect();
    let verdict = checks.iter().map(|check| check.calls_for).min().unwrap_or(AuditVerdict::Stop);
    let unproved: Vec<&str> =
        checks.iter().filter(|it| it.status != CheckStatus::Pass).map(|it| it.name.as_str()).collect();
    let decisive = checks.iter().find(|check| check.calls_for == verdict);
    let found = decisive.map_or("", |check| check.found.as_str());
    let mut headline = match verdict {
        AuditVerdict::Eligible if unproved.is_empty() => "All twelve checks passed.".to_owned(),
        AuditVerdict::Eligible => {
            format!("No check failed. There was no signal to prove: {}.", unproved.join(", "))
        }
        AuditVerdict::OwnerDecisionRequired if decisive.is_some_and(|it| it.name == CheckName::Review) => {
            format!("{found}. Does it pass yours?")
        }
        AuditVerdict::OwnerDecisionRequired => format!("{found}. Do you accept the work all the same?"),
        _ => format!("{found}."),
    };
    checks.extend(task.spec.acceptance.iter().map(|line| checks::acceptance(line, task, evidence)));
    if verdict == AuditVerdict::Eligible {
        let caveat = evidence.work.as_ref().ok().and_then(|work| test_changes::caveat(work, &evidence.runs));
        headline.extend(caveat.map(|it| format!(" {}.", text::one_line(&it))));
        let is_open = |it: &&AuditCheck| it.name == CheckName::Acceptance && it.status != CheckStatus::Pass;
        let open = Some(checks.iter().filter(is_open).count()).filter(|lines| *lines > 0);
        headline.extend(
            open.map(|it| format!(" That leaves {} for you to judge.", text::count(it, "acceptance line"))),
        );
    }
    Audit {
        verdict,
        headline,
        checks,
        commit: evidence.report.commit.clone(),
        from: evidence.work.as_ref().map_or(&evidence.attempt.base, |work| &work.from).clone(),
        content: evidence.content.clone(),
        run: evidence.runs.work.clone(),
        other_runs: evidence.runs.others.clone(),
        at: now,
    }
}
