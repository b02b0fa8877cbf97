//! Faults that hooks met. They go in a plain file, because the database may be what failed.

use std::path::{Path, PathBuf};
use std::{collections::BTreeSet, fs, io::Write, sync::Mutex};

use watchbill_core::base::error::Fault;
use watchbill_core::{Error, Result};
use watchbill_gate::secret;

use crate::{Layout, sys::files};

const FILE: &str = "faults.jsonl";
const KEPT_BYTES: u64 = 64 * 1024;
const SHOWN: usize = 20;

pub(crate) fn file(layout: &Layout) -> PathBuf {
    layout.estate.join(FILE)
}

/// There is nowhere left to report a failure to do this, so it has no result.
pub fn record(layout: &Layout, error: &Error) {
    append(&file(layout), error);
}

/// For a fault that every look meets again. Once dismissed, it stays so for as long as this process runs.
pub fn record_once(estate: &Path, error: &Error) {
    static MET: Mutex<BTreeSet<(PathBuf, String)>> = Mutex::new(BTreeSet::new());
    let (log, message) = (estate.join(FILE), secret::excerpt(&error.message, 600));
    let is_new = MET.lock().is_ok_and(|mut met| met.insert((log.clone(), message.clone())));
    if is_new && newest_in(&log).iter().all(|fault| fault.message != message) {
        append(&log, error);
    }
}

fn append(log: &Path, error: &Error) {
    let (message, hint) = (secret::excerpt(&error.message, 600), secret::mask(&error.hint));
    let fault = Fault { at: crate::now(), message, hint };
    if let (Ok(mut log), Ok(line)) = (files::open_private(log), serde_json::to_string(&fault)) {
        if log.metadata().is_ok_and(|metadata| metadata.len() > KEPT_BYTES) {
            log.set_len(0).ok();
        }
        log.write_all(format!("{line}\n").as_bytes()).ok();
    }
}

/// Newest first, with repeats left out.
pub fn recent(layout: &Layout) -> Vec<Fault> {
    newest_in(&file(layout))
}

fn newest_in(log: &Path) -> Vec<Fault> {
    let log = fs::read_to_string(log).unwrap_or_default();
    let mut faults: Vec<Fault> = Vec::new();
    for fault in log.lines().rev().filter_map(|line| serde_json::from_str::<Fault>(line).ok()) {
        if faults.len() < SHOWN && faults.iter().all(|newer| newer.message != fault.message) {
            faults.push(fault);
        }
    }
    faults
}

pub(crate) fn dismiss(layout: &Layout) -> Result<()> {
    let path = file(layout);
    files::open_private(&path)?.set_len(0).map_err(|cause| Error::io("empty", &path, cause))
}
