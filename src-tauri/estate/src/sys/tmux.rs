//! tmux, on Watchbill's own socket. Its arguments hold only ids and Watchbill's own path, never anyone's text.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, test_kill_process};
use watchbill_core::base::id::LaunchId;

use crate::Layout;

const SOCKET: &str = "tmux.sock";
/// An older tmux passes over those that it doesn't have.
const OPTIONS: &[(&str, &str)] = &[
    // A program that fails at once must leave its last words on the screen.
    ("remain-on-exit", "on"),
    (
        "remain-on-exit-format",
        "#{?pane_dead_signal,Signal #{pane_dead_signal},Exit status #{pane_dead_status}}",
    ),
    ("status", "off"),
    ("mouse", "on"),
    // Every key is the harness's. It has uses of its own for Ctrl+B and Esc.
    ("prefix", "None"),
    ("escape-time", "10"),
];

pub enum Pane {
    Missing,
    Running,
    Dead,
}

pub(crate) fn is_installed() -> bool {
    which::which("tmux").is_ok()
}

/// The arguments that attach a terminal to a launch's session.
pub(crate) fn attach(layout: &Layout, id: &LaunchId) -> Vec<String> {
    [server(&layout.estate), ["attach-session", "-t", &target(id)].map(String::from).to_vec()].concat()
}

/// Fails if the launch's session is there already, so that two callers can't start two. `parcel` waits in
/// tmux's memory until the pane's first process collects it.
pub(crate) fn start(layout: &Layout, id: &LaunchId, program: &Path, parcel: &[u8]) -> Result<(), String> {
    let options: Vec<&str> =
        OPTIONS.iter().flat_map(|(name, value)| ["set", "-gq", name, value, ";"]).collect();
    let (name, program, estate) =
        (name(id), program.to_string_lossy(), format!("{}/", layout.estate.display()));
    let session = [
        "new-session",
        "-d",
        "-s",
        &name,
        "-x",
        "120",
        "-y",
        "36",
        "--",
        &program,
        "launched",
        id.as_str(),
        &estate,
    ];
    let load = ["load-buffer", "-b", &name, "-", ";"];
    exchange(&layout.estate, &[&["start-server", ";"][..], &options, &load, &session].concat(), parcel)
        .map(drop)
}

/// Takes what `start` left for this launch.
pub(crate) fn collect(estate: &Path, id: &LaunchId) -> Result<Vec<u8>, String> {
    exchange(estate, &["save-buffer", "-b", &name(id), "-", ";", "delete-buffer", "-b", &name(id)], &[])
}

/// A pane is dead only once tmux has its exit status, which can be well after its terminal has closed.
pub(crate) fn pane(layout: &Layout, id: &LaunchId) -> Pane {
    let format = "#{pane_dead} #{pane_pid} #{pane_dead_status}#{pane_dead_signal}";
    let Ok(said) = run(layout, &["list-panes", "-t", &target(id), "-F", format]) else {
        return Pane::Missing;
    };
    // Before 3.3, tmux names no signal, so the process's being gone is the only sign of one.
    let is_uncollected = |pid: &str| {
        pid.parse().ok().and_then(Pid::from_raw).is_some_and(|pid| test_kill_process(pid).is_ok())
    };
    match said.split_whitespace().collect::<Vec<_>>()[..] {
        ["1", pid] if is_uncollected(pid) => {
            // tmux misses an exit that comes while it updates utmp. The end of any other child makes it look again.
            run(layout, &["run-shell", "-b", "true"]).ok();
            Pane::Running
        }
        ["1", ..] => Pane::Dead,
        _ => Pane::Running,
    }
}

/// The last lines that are not blank.
pub(crate) fn screen(layout: &Layout, id: &LaunchId) -> String {
    let text = run(layout, &["capture-pane", "-p", "-J", "-S", "-50", "-t", &target(id)]).unwrap_or_default();
    let lines: Vec<&str> = text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(24)..].join("\n")
}

/// From now on the tmux session ends when its program does.
pub(crate) fn close_on_exit(layout: &Layout, id: &LaunchId) {
    drop_parcel(layout, id);
    run(layout, &["set-option", "-w", "-t", &target(id), "remain-on-exit", "off"]).ok();
    if matches!(pane(layout, id), Pane::Dead) {
        end(layout, id);
    }
}

pub(crate) fn type_in(layout: &Layout, id: &LaunchId, line: &'static str) -> Result<(), String> {
    run(layout, &["copy-mode", "-q", "-t", &target(id), ";", "send-keys", "-l", "-t", &target(id), line])
        .map(drop)
}

/// How often a line is on the screen, however it is wrapped.
pub(crate) fn times_shown(layout: &Layout, id: &LaunchId, line: &str) -> usize {
    let screen = run(layout, &["capture-pane", "-p", "-t", &target(id)]).unwrap_or_default();
    squeezed(&screen).matches(&squeezed(line)).count()
}

/// Waits for a line to show once more than it did.
pub(crate) fn echoes(layout: &Layout, id: &LaunchId, line: &str, before: usize) -> bool {
    (0..50).any(|_| {
        std::thread::sleep(Duration::from_millis(100));
        times_shown(layout, id, line) > before
    })
}

/// Waits for a line to be on the screen, or to be off it.
pub(crate) fn comes_to_show(
    layout: &Layout,
    id: &LaunchId,
    line: &str,
    is_shown: bool,
    within: Duration,
) -> bool {
    let began = Instant::now();
    while (times_shown(layout, id, line) > 0) != is_shown {
        if began.elapsed() > within {
            return false;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    true
}

/// A harness takes keys that arrive together for a paste, in which Enter only breaks the line.
pub(crate) fn press_enter(layout: &Layout, id: &LaunchId) -> bool {
    std::thread::sleep(Duration::from_millis(400));
    run(layout, &["send-keys", "-t", &target(id), "Enter"]).is_ok()
}

/// Two presses of Esc that arrive together are read as one other key.
pub(crate) fn press(layout: &Layout, id: &LaunchId, keys: &[&str]) -> Result<(), String> {
    keys.iter().enumerate().try_for_each(|(at, key)| {
        std::thread::sleep(Duration::from_millis(if at == 0 { 0 } else { 200 }));
        run(layout, &["copy-mode", "-q", "-t", &target(id), ";", "send-keys", "-t", &target(id), key])
            .map(drop)
    })
}

/// The number of the choice that begins with these words. A dialog's choices come last, below text that can imitate them.
pub(crate) fn number_of(layout: &Layout, id: &LaunchId, choice: &str) -> Option<char> {
    let screen = squeezed(&run(layout, &["capture-pane", "-p", "-t", &target(id)]).ok()?);
    screen.rsplit_once(&squeezed(choice))?.0.strip_suffix('.')?.chars().last().filter(char::is_ascii_digit)
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

pub(crate) fn end(layout: &Layout, id: &LaunchId) {
    drop_parcel(layout, id);
    run(layout, &["kill-session", "-t", &target(id)]).ok();
}

/// One is left if the pane never collected it, or if a second caller of `start` came after that.
fn drop_parcel(layout: &Layout, id: &LaunchId) {
    run(layout, &["delete-buffer", "-b", &name(id)]).ok();
}

fn name(id: &LaunchId) -> String {
    format!("wb-{id}")
}

/// With `=`, tmux takes only this exact name and no prefix of one.
fn target(id: &LaunchId) -> String {
    format!("={}:", name(id))
}

pub(crate) fn socket(layout: &Layout) -> PathBuf {
    layout.estate.join(SOCKET)
}

fn server(estate: &Path) -> Vec<String> {
    ["-u", "-f", "/dev/null", "-S", &estate.join(SOCKET).to_string_lossy()].map(String::from).to_vec()
}

fn run(layout: &Layout, args: &[&str]) -> Result<String, String> {
    exchange(&layout.estate, args, &[]).map(|printed| String::from_utf8_lossy(&printed).into_owned())
}

fn exchange(estate: &Path, args: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    let mut tmux = Command::new("tmux");
    tmux.args(server(estate)).args(args).current_dir("/").env_remove("TMUX");
    tmux.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut client = tmux.spawn().map_err(|cause| cause.to_string())?;
    // If tmux stops reading, its own words say why.
    client.stdin.take().map(|mut stdin| stdin.write_all(input));
    let output = client.wait_with_output().map_err(|cause| cause.to_string())?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
    }
}
