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

pub(crate) fn key(outcome: AwayOutcome, at: Timestamp) -> String {
    format!("away/{outcome}/{at}")
}
