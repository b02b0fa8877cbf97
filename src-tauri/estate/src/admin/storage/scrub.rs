//! Clears text that the tables no longer hold out of the files that still do, after a migration or `forget`.
//!
//! None of it can share the transaction that calls for it. So that leaves a note, and whichever command finds the
//! note does the work, or does it again after a kill. A hook never waits for it.

use std::{fs, path::Path, time::Duration};

use watchbill_core::model::{project::Project, storage::Backup};
use watchbill_core::{Code, Error, Result};
use watchbill_gate::secret;

use super::upkeep::upkeep_lock;
use crate::db::store::{Keep, NOTE, Scrub, json};
use crate::sys::{faults, files};
use crate::{Estate, db::open, flows::upkeep, views::copies};

/// How long `forget` waits for a backup that is being made.
const TURN: Duration = Duration::from_secs(60);

/// What the caller came to do goes on if this fails, or if another process is at it.
pub(crate) fn scrub_if_due(estate: &Estate) {
    if upkeep::scrub_is_due(estate)
        && let Ok(lock) = upkeep_lock(estate)
        && lock.try_lock().is_ok()
    {
        scrub(estate).unwrap_or_else(|fault| faults::record(&estate.layout, &fault));
    }
}

pub(super) fn scrub_now(estate: &Estate) -> Result<()> {
    let lock = upkeep_lock(estate)?;
    if !files::lock_within(&lock, TURN) {
        return Err(unfinished(Error::io("lock", &estate.layout.database(), "a backup is being made")));
    }
    scrub(estate)
}

fn scrub(estate: &Estate) -> Result<()> {
    let work = || {
        let Some(scrub) = estate.db.get::<Scrub>(NOTE)? else { return Ok(()) };
        let elsewhere = if scrub == Scrub::Secrets { mask_files(estate) } else { Ok(()) };
        estate.db.wipe().and(elsewhere)?;
        estate.db.write(Keep::Fact, |tx| tx.unset(NOTE))
    };
    let outcome = work().map_err(unfinished);
    match outcome {
        Ok(()) => drop(fs::remove_file(upkeep::scrub_failure(estate))),
        Err(_) => drop(files::replace(&upkeep::scrub_failure(estate), &json(&crate::now())?)),
    }
    outcome
}

/// Each is tried, whatever becomes of the others. What another try would not mend is left to the owner.
fn mask_files(estate: &Estate) -> Result<()> {
    let mut outcomes = vec![keep_faults(estate, |line| {
        let mut fault: serde_json::Value = serde_json::from_str(line).ok()?;
        for part in ["message", "hint"] {
            fault[part] = secret::mask_lines(fault[part].as_str()?).into();
        }
        Some(fault.to_string())
    })];
    for project in estate.db.docs::<Project>("SELECT doc FROM projects", ())? {
        if project.file("").is_dir() {
            outcomes
                .extend([copies::rebuild_copies(estate, &project), mask_copies_in(&project.file("earlier"))]);
        }
    }
    open::clear_partial(&estate.layout.database());
    for Backup { path, .. } in super::backups(&estate.layout) {
        outcomes.push(open::mask(&path).map_err(|cause| match cause.code {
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
        faults::record(&estate.layout, &code.because(message, "Delete that file if you can do without it."));
    }
    passing.into_iter().next().map_or(Ok(()), Err)
}

/// Rewrites each line of the faults' file, or drops it.
pub(super) fn keep_faults(estate: &Estate, keep: impl Fn(&str) -> Option<String>) -> Result<()> {
    let path = faults::file(&estate.layout);
    let Ok(log) = fs::read(&path) else { return Ok(()) };
    let kept = String::from_utf8_lossy(&log).lines().filter_map(keep).map(|it| it + "\n").collect::<String>();
    files::replace(&path, &kept)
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
