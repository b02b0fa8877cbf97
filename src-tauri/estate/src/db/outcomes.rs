//! Outcomes, noted as they happen under keys that sort by kind and time, for the summary of an absence.

use watchbill_core::Result;
use watchbill_core::base::time::Timestamp;
use watchbill_core::rules::away::{AwayLine, AwayOutcome, AwaySubject};

use crate::db::store::Tx;

pub(crate) fn note(tx: &Tx, outcome: AwayOutcome, subject: impl Into<AwaySubject>, text: &str) -> Result<()> {
    note_line(tx, outcome, &AwayLine::new(subject, text, tx.now))
}

/// For what is found some time after it happened.
pub(crate) fn note_line(tx: &Tx, outcome: AwayOutcome, line: &AwayLine) -> Result<()> {
    tx.set(&format!("{}/{}/{}", key(outcome, line.at), line.subject.project, line.subject.id), line)
}

/// For a task that has landed, and so is no longer failed or stalled.
pub(crate) fn forget_setbacks(tx: &Tx, subject: impl Into<AwaySubject>) -> Result<()> {
    let AwaySubject { project, id, .. } = subject.into();
    let forget = |outcome: AwayOutcome| {
        let names = (format!("away/{outcome}/"), format!("away/{outcome}0"), format!("*/{project}/{id}"));
        tx.run("DELETE FROM named WHERE name > ? AND name < ? AND name GLOB ?", names).map(drop)
    };
    forget(AwayOutcome::Failed).and_then(|()| forget(AwayOutcome::Stalled))
}

pub(crate) fn key(outcome: AwayOutcome, at: Timestamp) -> String {
    format!("away/{outcome}/{at}")
}
