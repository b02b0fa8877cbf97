//! Faults that hooks met. They go in a plain file, because the database may be what failed.

use std::{fs, io::Write, path::PathBuf};

use watchbill_core::{Error, Result, error::Fault, secret};

use crate::{Site, files};

const KEPT_BYTES: u64 = 64 * 1024;
const SHOWN: usize = 20;

pub fn file(site: &Site) -> PathBuf {
    site.estate.join("faults.jsonl")
}

/// There is nowhere left to report a failure to do this, so it has no result.
pub fn record(site: &Site, error: &Error) {
    let fault =
        Fault { at: crate::now(), message: secret::excerpt(&error.message, 600), hint: error.hint.clone() };
    if let (Ok(mut log), Ok(line)) = (files::open_private(&file(site)), serde_json::to_string(&fault)) {
        if log.metadata().is_ok_and(|metadata| metadata.len() > KEPT_BYTES) {
            log.set_len(0).ok();
        }
        log.write_all(format!("{line}\n").as_bytes()).ok();
    }
}

/// Newest first, with repeats left out.
pub fn recent(site: &Site) -> Vec<Fault> {
    let log = fs::read_to_string(file(site)).unwrap_or_default();
    let mut faults: Vec<Fault> = Vec::new();
    for fault in log.lines().rev().filter_map(|line| serde_json::from_str::<Fault>(line).ok()) {
        if faults.len() < SHOWN && faults.iter().all(|newer| newer.message != fault.message) {
            faults.push(fault);
        }
    }
    faults
}

pub fn dismiss(site: &Site) -> Result<()> {
    let path = file(site);
    files::open_private(&path)?.set_len(0).map_err(|cause| Error::io("empty", &path, cause))
}
