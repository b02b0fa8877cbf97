//! The audit: a report is a claim, and this is what Watchbill found for itself.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::{base::id::Digest, base::text, base::time::Timestamp};

words! {
    CheckName {
        Identity = "identity",
        Transport = "transport",
        Lease = "lease",
        Checkout = "checkout",
        Inputs = "inputs",
        Scope = "scope",
        Verifier = "verifier",
        Tests = "tests",
        Effects = "effects",
        Review = "review",
        Model = "model",
        Runtime = "runtime",
        /// One row for each of the task's acceptance lines, after the twelve checks.
        Acceptance = "acceptance",
    }
}

words! {
    CheckStatus {
        Pass = "PASS",
        Fail = "FAIL",
        Unknown = "UNKNOWN",
        Unsupported = "UNSUPPORTED",
    }
}

words! {
    /// The first that applies is the verdict.
    AuditVerdict {
        Stop = "STOP",
        CorrectionRequired = "CORRECTION_REQUIRED",
        OwnerDecisionRequired = "OWNER_DECISION_REQUIRED",
        Eligible = "ELIGIBLE",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct AuditCheck {
    pub name: CheckName,
    pub status: CheckStatus,
    /// What reporting the task finished claims here.
    pub reported: String,
    /// What Watchbill found, in one line.
    pub found: String,
    pub evidence: String,
    /// The places in the diff that it is about.
    pub spots: Vec<Spot>,
    /// The verdict that this check alone would give.
    pub calls_for: AuditVerdict,
}

impl AuditCheck {
    /// What was found, for a list that has no column for what was reported.
    pub fn in_a_line(&self) -> String {
        match self.name {
            CheckName::Acceptance => format!("\"{}\" {}", self.reported, self.found),
            _ => self.found.clone(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Spot {
    pub path: String,
    pub line: Option<u32>,
    pub what: String,
}

/// One run of a task's verifier, in a fresh checkout.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct VerifierRun {
    /// `UNKNOWN` if the checkout could not be made or set up.
    pub status: CheckStatus,
    /// Such as "exited with 1".
    pub how: String,
    /// The end of what it printed.
    pub output: String,
    /// With the checkout and its set-up.
    pub millis: u32,
    pub ended_at: Timestamp,
    /// Why it could not start at all, as against failing a test.
    #[serde(default)]
    pub unstarted: Option<String>,
}

impl VerifierRun {
    pub fn has_started(&self) -> bool {
        self.status != CheckStatus::Unknown && self.unstarted.is_none()
    }
}

words! {
    /// The target is taken as it was when the work began, or last took it in.
    RunKind {
        OldTests = "old_tests",
        NewTests = "new_tests",
        Target = "target",
    }
}

impl RunKind {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::OldTests => "the work's source and the target's tests",
            Self::NewTests => "the target's source and the work's tests",
            Self::Target => "the target's source and its own tests",
        }
    }
}

/// A run of the verifier on something other than the work as it was reported.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct OtherRun {
    pub kind: RunKind,
    pub run: VerifierRun,
    /// The changed test files that it was seen to read.
    pub opened: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Audit {
    pub verdict: AuditVerdict,
    /// Why it stopped, the defect, or the one question for the owner.
    pub headline: String,
    pub checks: Vec<AuditCheck>,
    pub commit: String,
    /// The commit that the worker's own changes are measured from.
    pub from: String,
    /// The worker's checkout as it was. The audit is stale once that changes.
    pub content: Option<Digest>,
    pub run: VerifierRun,
    #[serde(default)]
    pub other_runs: Vec<OtherRun>,
    pub at: Timestamp,
}

impl Audit {
    pub fn faults(&self) -> impl Iterator<Item = &AuditCheck> {
        self.checks.iter().filter(|check| check.calls_for != AuditVerdict::Eligible)
    }

    /// Each fault with its evidence, short enough for a hook's reply.
    pub fn in_words(&self) -> String {
        self.words_with(str::to_owned)
    }

    /// The same where no frame is around it, so that a verifier's output can't pass for Watchbill's own lines.
    pub fn in_quoted_words(&self) -> String {
        self.words_with(text::hanging)
    }

    fn words_with(&self, show: fn(&str) -> String) -> String {
        let room = 3000 / self.faults().count().max(1);
        let fault = |it: &AuditCheck| {
            format!("\n{} is {}: {}", it.name, it.status, show(&text::ends(&it.evidence, room)))
        };
        show(&self.headline) + &self.faults().map(fault).collect::<String>()
    }
}
