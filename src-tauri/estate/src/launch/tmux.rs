//! tmux, on Watchbill's own socket. Only ids and Watchbill's own path are ever given to it, never anyone's text.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use watchbill_core::id::LaunchId;

use crate::Site;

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

pub fn is_installed() -> bool {
    which::which("tmux").is_ok()
}

/// The arguments that attach a terminal to a launch's session.
pub fn attach(site: &Site, id: &LaunchId) -> Vec<String> {
    [server(site), ["attach-session", "-t", &target(id)].map(String::from).to_vec()].concat()
}

/// Fails if the launch's session is there already, so that two callers can't start two.
pub fn start(site: &Site, id: &LaunchId, program: &Path) -> Result<(), String> {
    let options: Vec<&str> =
        OPTIONS.iter().flat_map(|(name, value)| ["set", "-gq", name, value, ";"]).collect();
    let (name, program, estate) =
        (name(id), program.to_string_lossy(), format!("{}/", site.estate.display()));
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
    run(site, &[&["start-server", ";"][..], &options, &session].concat()).map(drop)
}

pub fn pane(site: &Site, id: &LaunchId) -> Pane {
    match run(site, &["list-panes", "-t", &target(id), "-F", "#{pane_dead}"]).as_deref().map(str::trim) {
        Ok("1") => Pane::Dead,
        Ok(_) => Pane::Running,
        Err(_) => Pane::Missing,
    }
}

/// The last lines that are not blank.
pub fn screen(site: &Site, id: &LaunchId) -> String {
    let text = run(site, &["capture-pane", "-p", "-J", "-S", "-50", "-t", &target(id)]).unwrap_or_default();
    let lines: Vec<&str> = text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(24)..].join("\n")
}

/// From now on the tmux session ends when its program does.
pub fn close_on_exit(site: &Site, id: &LaunchId) {
    run(site, &["set-option", "-w", "-t", &target(id), "remain-on-exit", "off"]).ok();
    if matches!(pane(site, id), Pane::Dead) {
        end(site, id);
    }
}

pub fn type_in(site: &Site, id: &LaunchId, line: &'static str) -> Result<(), String> {
    run(site, &["copy-mode", "-q", "-t", &target(id), ";", "send-keys", "-l", "-t", &target(id), line])
        .map(drop)
}

/// How often a line is on the screen, however it is wrapped.
pub fn times_shown(site: &Site, id: &LaunchId, line: &str) -> usize {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let screen = run(site, &["capture-pane", "-p", "-t", &target(id)]).unwrap_or_default();
    squeezed(&screen).matches(&squeezed(line)).count()
}

/// Waits for a line to show once more than it did.
pub fn echoes(site: &Site, id: &LaunchId, line: &str, before: usize) -> bool {
    (0..50).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        times_shown(site, id, line) > before
    })
}

/// A harness takes keys that arrive together for a paste, in which Enter only breaks the line.
pub fn press_enter(site: &Site, id: &LaunchId) -> bool {
    std::thread::sleep(std::time::Duration::from_millis(400));
    run(site, &["send-keys", "-t", &target(id), "Enter"]).is_ok()
}

pub fn end(site: &Site, id: &LaunchId) {
    run(site, &["kill-session", "-t", &target(id)]).ok();
}

fn name(id: &LaunchId) -> String {
    format!("wb-{id}")
}

/// With `=`, tmux takes only this exact name and no prefix of one.
fn target(id: &LaunchId) -> String {
    format!("={}:", name(id))
}

pub fn socket(site: &Site) -> PathBuf {
    site.estate.join("tmux.sock")
}

fn server(site: &Site) -> Vec<String> {
    ["-u", "-f", "/dev/null", "-S", &socket(site).to_string_lossy()].map(String::from).to_vec()
}

fn run(site: &Site, args: &[&str]) -> Result<String, String> {
    let mut tmux = Command::new("tmux");
    tmux.args(server(site)).args(args).current_dir("/").env_remove("TMUX").stdin(Stdio::null());
    let output = tmux.output().map_err(|cause| cause.to_string())?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}
