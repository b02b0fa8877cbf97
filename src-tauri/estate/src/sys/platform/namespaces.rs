//! Boots and PID namespaces, as Linux shows them in `/proc`. Elsewhere each is unknown.

use std::{fs, os::unix::fs::MetadataExt, path::Path};

use watchbill_core::model::process::Process;

/// The kernel's fixed number for the PID namespace that it boots in, which sees into all the others.
pub(crate) const OUTERMOST_NAMESPACE: u64 = 0xEFFF_FFFC;

pub(crate) fn boot() -> Option<u32> {
    let id = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    u32::from_str_radix(id.get(..8)?, 16).ok()
}

pub(crate) fn own_namespace() -> Option<u64> {
    namespace_of(Path::new("/proc/self"))
}

/// A process in a namespace beneath this one has an id in each. Its own is the last.
pub(crate) fn id_from_outside(process: Process) -> Option<u32> {
    let folders = fs::read_dir("/proc").ok()?.flatten().map(|entry| entry.path());
    folders.filter(|folder| namespace_of(folder) == process.namespace).find_map(|folder| {
        let status = fs::read_to_string(folder.join("status")).ok()?;
        let ids = status.lines().find_map(|line| line.strip_prefix("NSpid:"))?;
        let ids: Vec<u32> = ids.split_whitespace().filter_map(|id| id.parse().ok()).collect();
        ids.first().copied().filter(|_| ids.last() == Some(&process.pid))
    })
}

fn namespace_of(folder: &Path) -> Option<u64> {
    folder.join("ns/pid").metadata().ok().map(|namespace| namespace.ino())
}
