//! Processes, looked up by id. Agents are never searched for by name.

use std::{
    os::unix::process::CommandExt,
    process::{Command, Stdio},
    sync::LazyLock,
};

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};
use watchbill_core::session::Process;

use crate::Site;

const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", "ash", "fish", "csh", "tcsh", "busybox"];

static BOOT: LazyLock<Option<u32>> = LazyLock::new(|| {
    let id = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    u32::from_str_radix(id.get(..8)?, 16).ok()
});

struct Seen {
    process: Process,
    parent: Option<u32>,
    is_shell: bool,
    is_suspended: bool,
}

fn look(pid: u32) -> Option<Seen> {
    let id = Pid::from_u32(pid);
    let mut system = System::new();
    let basics = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), true, basics);
    let found = system.process(id).filter(|found| found.status() != ProcessStatus::Zombie)?;
    Some(Seen {
        process: Process {
            pid,
            started: found.start_time().saturating_sub(System::boot_time()),
            boot: *BOOT,
        },
        parent: found.parent().map(Pid::as_u32),
        is_shell: SHELLS.iter().any(|shell| found.name() == *shell),
        is_suspended: found.status() == ProcessStatus::Stop,
    })
}

fn lineage() -> impl Iterator<Item = Seen> {
    std::iter::successors(look(std::os::unix::process::parent_id()), |seen| look(seen.parent?))
}

pub fn this() -> Option<Process> {
    look(std::process::id()).map(|seen| seen.process)
}

/// Nearest first.
pub fn ancestors() -> impl Iterator<Item = Process> {
    lineage().map(|seen| seen.process)
}

/// Whether `ancestor` is this process, or is above it.
pub fn is_under(process: Process, ancestor: u32) -> bool {
    std::iter::successors(look(process.pid), |seen| look(seen.parent?))
        .any(|seen| seen.process.pid == ancestor)
}

/// The harness that ran this hook.
pub fn harness() -> Option<Process> {
    lineage().find(|seen| !seen.is_shell).map(|seen| seen.process)
}

/// Whether it is Codex's server, under which the daemon, the desktop app and the editors keep their sessions.
pub fn is_daemon(process: Process) -> bool {
    let (id, mut system) = (Pid::from_u32(process.pid), System::new());
    let arguments = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), true, arguments);
    let words = system.process(id).map(sysinfo::Process::cmd).unwrap_or_default();
    words.iter().take_while(|word| *word != "--").any(|word| word == "app-server" || word == "mcp-server")
}

/// Starts the command-line program in a process group of its own, so that it outlives this process.
pub fn detach(site: &Site, args: &[&str]) -> Option<Process> {
    let mut command = Command::new(site.program().ok()?.path);
    command.args(args).env("WATCHBILL_HOME", &site.estate).current_dir("/").process_group(0);
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
    let seen = look(child.id());
    std::thread::spawn(move || child.wait());
    seen.map(|seen| seen.process)
}

/// For a process that Watchbill started. Its start time is checked, so that a reused id is never signalled.
pub fn kill(process: Process) {
    if let Some(id) = rustix::process::Pid::from_raw(process.pid as i32).filter(|_| is_alive(process)) {
        rustix::process::kill_process(id, rustix::process::Signal::KILL).ok();
    }
}

pub fn wait_for(process: Process) {
    while is_alive(process) {
        std::thread::sleep(std::time::Duration::from_millis(4));
    }
}

pub fn is_alive(process: Process) -> bool {
    look(process.pid).is_some_and(|seen| same(seen.process, process))
}

pub fn is_suspended(process: Process) -> bool {
    look(process.pid).is_some_and(|seen| same(seen.process, process) && seen.is_suspended)
}

/// The boot time is known only to the second, so two readings of one start can differ by that much.
pub fn same(one: Process, other: Process) -> bool {
    let is_same_boot = one.boot.zip(other.boot).is_none_or(|(one, other)| one == other);
    is_same_boot && one.pid == other.pid && one.started.abs_diff(other.started) <= 1
}
