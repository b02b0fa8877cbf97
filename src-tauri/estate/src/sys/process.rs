//! Processes, looked up by id. Agents are never searched for by name.

use std::process::{Command, Stdio};
use std::{os::unix::process::CommandExt, sync::LazyLock};

use rustix::process::Signal;
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};
use watchbill_core::model::process::Process;

use crate::{Layout, sys::platform};

const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", "ash", "fish", "csh", "tcsh", "busybox"];
static BOOT: LazyLock<Option<u32>> = LazyLock::new(platform::boot);
static NAMESPACE: LazyLock<Option<u64>> = LazyLock::new(platform::own_namespace);

/// What looking for a process shows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Presence {
    /// With its id in this namespace.
    Running(u32),
    Gone,
    /// It is in a namespace that can't be seen from this one, so it may well be running.
    OutOfSight,
}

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
            namespace: *NAMESPACE,
        },
        parent: found.parent().map(Pid::as_u32),
        is_shell: SHELLS.iter().any(|shell| found.name() == *shell),
        is_suspended: found.status() == ProcessStatus::Stop,
    })
}

fn lineage() -> impl Iterator<Item = Seen> {
    std::iter::successors(look(std::os::unix::process::parent_id()), |seen| look(seen.parent?))
}

pub(crate) fn this() -> Option<Process> {
    look(std::process::id()).map(|seen| seen.process)
}

/// Nearest first.
pub(crate) fn ancestors() -> impl Iterator<Item = Process> {
    lineage().map(|seen| seen.process)
}

/// Whether `ancestor` is this process, or is above it.
pub fn is_under(process: Process, ancestor: u32) -> bool {
    std::iter::successors(id_here(process).and_then(look), |seen| look(seen.parent?))
        .any(|seen| seen.process.pid == ancestor)
}

/// The harness that ran this hook.
pub(crate) fn harness() -> Option<Process> {
    lineage().find(|seen| !seen.is_shell).map(|seen| seen.process)
}

pub(crate) fn arguments(pid: u32) -> Vec<String> {
    let (id, mut system) = (Pid::from_u32(pid), System::new());
    let arguments = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), true, arguments);
    let words = system.process(id).map(sysinfo::Process::cmd).unwrap_or_default();
    words.iter().map(|word| word.to_string_lossy().into_owned()).collect()
}

/// Starts the command-line program in a process group of its own, so that it outlives this process.
pub(crate) fn detach(layout: &Layout, args: &[&str]) -> Option<Process> {
    let mut command = Command::new(layout.program().ok()?.path);
    command.args(args).env("WATCHBILL_HOME", &layout.estate).current_dir("/").process_group(0);
    command.envs(layout.is_stage.then_some((super::layout::STAGE, &layout.user.home)));
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
    let seen = look(child.id());
    std::thread::spawn(move || child.wait());
    seen.map(|seen| seen.process)
}

/// For a process that Watchbill started.
pub(crate) fn kill(process: Process) {
    signal(process, &[Signal::KILL]);
}

/// Lets it put its terminal and its records in order first.
pub(crate) fn ask_to_end(process: Process) {
    signal(process, &[Signal::TERM, Signal::CONT]);
}

/// Its start time is checked, so that a reused id is never signalled.
fn signal(process: Process, signals: &[Signal]) {
    if let Some(id) = id_here(process).and_then(|pid| rustix::process::Pid::from_raw(pid as i32)) {
        for signal in signals {
            rustix::process::kill_process(id, *signal).ok();
        }
    }
}

/// One that is out of sight gets a moment's wait, after which the caller has to look for what it has stored.
pub(crate) fn wait_for(process: Process) {
    loop {
        std::thread::sleep(std::time::Duration::from_millis(4));
        if id_here(process).is_none() {
            return;
        }
    }
}

/// True unless it is known to be gone.
pub fn is_alive(process: Process) -> bool {
    presence(process) != Presence::Gone
}

pub(crate) fn is_suspended(process: Process) -> bool {
    id_here(process).and_then(look).is_some_and(|seen| seen.is_suspended)
}

pub(crate) fn presence(process: Process) -> Presence {
    if differ(process.boot, *BOOT) {
        return Presence::Gone;
    }
    let is_elsewhere = differ(process.namespace, *NAMESPACE);
    let id = if is_elsewhere { platform::id_from_outside(process) } else { Some(process.pid) };
    match id.and_then(look).filter(|seen| started_together(seen.process, process)) {
        Some(seen) => Presence::Running(seen.process.pid),
        None if NAMESPACE.is_none_or(|own| own == platform::OUTERMOST_NAMESPACE)
            || process.namespace == *NAMESPACE =>
        {
            Presence::Gone
        }
        None if is_elsewhere || is_from_outside(process) => Presence::OutOfSight,
        None => Presence::Gone,
    }
}

/// It is older than this namespace, so it was neither in it nor in one beneath it.
pub(crate) fn is_from_outside(process: Process) -> bool {
    look(1).is_none_or(|first| process.started <= first.process.started)
}

fn id_here(process: Process) -> Option<u32> {
    match presence(process) {
        Presence::Running(id) => Some(id),
        Presence::Gone | Presence::OutOfSight => None,
    }
}

pub(crate) fn same(one: Process, other: Process) -> bool {
    let is_same_place = !differ(one.boot, other.boot) && !differ(one.namespace, other.namespace);
    is_same_place && one.pid == other.pid && started_together(one, other)
}

/// The boot time is known only to the second, so two readings of one start can differ by that much.
fn started_together(one: Process, other: Process) -> bool {
    one.started.abs_diff(other.started) <= 1
}

fn differ<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one != other)
}
