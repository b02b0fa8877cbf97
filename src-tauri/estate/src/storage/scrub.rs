//! Clears text that the tables no longer hold out of the files that still do, after a migration or `forget`.
//!
//! None of it can share the transaction that calls for it. So that leaves a note, and whichever command finds the
//! note does the work, or does it again after a kill. A hook never waits for it.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use watchbill_core::{Code, Error, Result, project::Project, secret, storage::Backup, time::Timestamp};

use crate::{
    Estate, faults, files,
    store::{Keep, Tx, backup, json},
};

const NOTE: &str = "scrub_due";
const RETRY: Duration = Duration::from_secs(3600);
/// How long `forget` waits for a backup that is being made.
const TURN: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Scrub {
    /// The database's free pages and its log.
    Database,
    /// Those, and the secrets in backups, faults and readable copies.
    Secrets,
}

pub fn call_for(tx: &Tx, scrub: Scrub) -> Result<()> {
    tx.set(NOTE, &tx.get(NOTE)?.max(Some(scrub)))
}

impl Estate {
    pub(super) fn scrub_is_due(&self) -> bool {
        let is_recent = |at: Timestamp| at <= crate::now() && crate::now().since(at) < RETRY;
        self.db.get::<Scrub>(NOTE).is_ok_and(|note| note.is_some())
            && !self.db.is_read_only()
            && !files::read_json(&self.scrub_failure()).is_some_and(is_recent)
    }

    /// What the caller came to do goes on if this fails, or if another process is at it.
    pub(crate) fn scrub_if_due(&self) {
        if self.scrub_is_due()
            && let Ok(lock) = self.upkeep_lock()
            && lock.try_lock().is_ok()
        {
            self.scrub().unwrap_or_else(|fault| faults::record(&self.site, &fault));
        }
    }

    pub(super) fn scrub_now(&self) -> Result<()> {
        let lock = self.upkeep_lock()?;
        if !files::lock_within(&lock, TURN) {
            return Err(unfinished(Error::io("lock", &self.site.database(), "a backup is being made")));
        }
        self.scrub()
    }

    fn scrub(&self) -> Result<()> {
        let work = || {
            let Some(scrub) = self.db.get::<Scrub>(NOTE)? else { return Ok(()) };
            let elsewhere = if scrub == Scrub::Secrets { self.mask_files() } else { Ok(()) };
            self.db.wipe().and(elsewhere)?;
            self.db.write(Keep::Fact, |tx| tx.unset(NOTE))
        };
        let outcome = work().map_err(unfinished);
        match outcome {
            Ok(()) => drop(fs::remove_file(self.scrub_failure())),
            Err(_) => drop(files::replace(&self.scrub_failure(), &json(&crate::now())?)),
        }
        outcome
    }

    /// Each is tried, whatever becomes of the others. What another try would not mend is left to the owner.
    fn mask_files(&self) -> Result<()> {
        let mut outcomes = vec![self.keep_faults(|line| {
            let mut fault: serde_json::Value = serde_json::from_str(line).ok()?;
            for part in ["message", "hint"] {
                fault[part] = secret::mask_lines(fault[part].as_str()?).into();
            }
            Some(fault.to_string())
        })];
        for project in self.db.docs::<Project>("SELECT doc FROM projects", ())? {
            if project.file("").is_dir() {
                outcomes.extend([self.rebuild_copies(&project), mask_copies_in(&project.file("earlier"))]);
            }
        }
        backup::clear_partial(&self.site.database());
        for Backup { path, .. } in super::backups(&self.site) {
            outcomes.push(backup::mask(&path).map_err(|cause| match cause.code {
                Code::Corrupt => Error::io("mask the backup", &path, "it is damaged"),
                _ => cause,
            }));
        }
        let (passing, lasting): (Vec<_>, Vec<_>) = outcomes
            .into_iter()
            .filter_map(Result::err)
            .partition(|it| matches!(it.code, Code::Full | Code::Locked));
        for Error { code, message, .. } in lasting {
            let message = format!("A file may still hold secrets in clear. {message}");
            faults::record(&self.site, &code.because(message, "Delete that file if you can do without it."));
        }
        passing.into_iter().next().map_or(Ok(()), Err)
    }

    /// Rewrites each line of the faults' file, or drops it.
    pub(super) fn keep_faults(&self, keep: impl Fn(&str) -> Option<String>) -> Result<()> {
        let path = faults::file(&self.site);
        let Ok(log) = fs::read(&path) else { return Ok(()) };
        let kept =
            String::from_utf8_lossy(&log).lines().filter_map(keep).map(|it| it + "\n").collect::<String>();
        files::replace(&path, &kept)
    }

    fn scrub_failure(&self) -> PathBuf {
        self.site.estate.join("scrub.failed")
    }
}

/// For the copies that are kept as they were, which nothing rebuilds. Links are not followed.
fn mask_copies_in(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => {
            fs::read_dir(path).into_iter().flatten().flatten().try_for_each(|it| mask_copies_in(&it.path()))
        }
        Ok(found) if found.is_file() => {
            let Ok(text) = fs::read_to_string(path) else { return Ok(()) };
            let masked: String = text.split_inclusive('\n').map(secret::mask_lines).collect();
            if masked == text { Ok(()) } else { files::replace(path, &masked) }
        }
        _ => Ok(()),
    }
}

fn unfinished(cause: Error) -> Error {
    cause.code.because(
        format!("Text that was removed or masked may still be on disk. {}", cause.message),
        format!("{} Watchbill tries again within the hour.", cause.hint),
    )
}
