//! Gives the verdict on a report, from what Watchbill found for itself.

mod checks;
mod secrets;

use std::collections::BTreeSet;

use watchbill_tamper::{Finding, Inspection};

use crate::model::audit::{Audit, AuditCheck, AuditVerdict, CheckName, CheckStatus, VerifierRun};
use crate::model::task::{Attempt, Hashed, Report, Task};
use crate::{base::id::Digest, base::time::Timestamp, model::lease::Lease, model::session::Session};

pub use self::secrets::added_secrets;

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
    pub run: VerifierRun,
}

pub fn judge(task: &Task, evidence: &Evidence, now: Timestamp) -> Audit {
    let checks: Vec<AuditCheck> =
        CheckName::ALL.iter().map(|name| checks::run(*name, task, evidence)).collect();
    let verdict = checks.iter().map(|check| check.calls_for).min().unwrap_or(AuditVerdict::Stop);
    let unproved: Vec<&str> =
        checks.iter().filter(|it| it.status != CheckStatus::Pass).map(|it| it.name.as_str()).collect();
    let decisive = checks.iter().find(|check| check.calls_for == verdict);
    let found = decisive.map_or("", |check| check.found.as_str());
    let headline = match verdict {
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
    Audit {
        verdict,
        headline,
        checks,
        commit: evidence.report.commit.clone(),
        from: evidence.work.as_ref().map_or(&evidence.attempt.base, |work| &work.from).clone(),
        content: evidence.content.clone(),
        run: evidence.run.clone(),
        at: now,
    }
}
