//! Deleted text stays in the database's files until something writes over it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use watchbill_core::{Code, Result};

use super::{Db, PATIENT, Tx};

/// Writers wait while a checkpoint does, so it is less than a hook's patience.
const FOR_READERS: Duration = Duration::from_secs(1);
pub(crate) const NOTE: &str = "scrub_due";

impl Db {
    /// Writes every page anew, which leaves nothing but what the tables hold. It takes the write lock.
    ///
    /// The search index names rows by their ids. `VACUUM` keeps those of a table with an index, as each of them has.
    pub fn wipe(&self) -> Result<()> {
        self.batch("VACUUM")?;
        self.empty_log()
    }

    /// Fails while another connection is reading. It is not for a hook's connection.
    pub fn empty_log(&self) -> Result<()> {
        self.explained(self.connection.busy_timeout(FOR_READERS))?;
        let is_busy = (0..3).try_fold(true, |is_busy, _| {
            Ok(is_busy && self.number("PRAGMA wal_checkpoint(TRUNCATE)", ())? != 0)
        });
        self.explained(self.connection.busy_timeout(PATIENT))?;
        match is_busy? {
            true => Err(Code::Locked.because(
                format!("Another program is reading {}, so its log can't be emptied.", self.path.display()),
                "Close that program.",
            )),
            false => Ok(()),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Scrub {
    /// The database's free pages and its log.
    Database,
    /// Those, and the secrets in backups, faults and readable copies.
    Secrets,
}

pub(crate) fn call_for(tx: &Tx, scrub: Scrub) -> Result<()> {
    tx.set(NOTE, &tx.get(NOTE)?.max(Some(scrub)))
}
