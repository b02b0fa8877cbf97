//! Questions for the `git` program. None of those here changes a repository or takes its locks.

mod act;
mod blobs;
mod pipe;
mod worktrees;

use std::{
    io::Read,
    path::Path,
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use watchbill_core::project::{Head, Observed, Project, TreeState};

pub use self::{
    act::{ScratchIndex, act, act_raw, commit},
    blobs::Blobs,
    pipe::{pipe, records},
    worktrees::{LIST_WORKTREES, Listed, worktrees_in},
};

const TIME_LIMIT: Duration = Duration::from_secs(4);

fn command(dir: &Path) -> Command {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "--no-replace-objects"]).current_dir(dir).stdin(Stdio::null());
    // A hook can be started from inside one of git's own hooks, where these name another repository.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    git
}

fn as_text(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end_matches('\n').to_owned()
}

/// What git printed. `None` if it failed or ran out of time.
pub fn run(dir: &Path, args: &[&str]) -> Option<Vec<u8>> {
    let mut child = command(dir).args(args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let mut stdout = child.stdout.take()?;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut output = Vec::new();
        sender.send(stdout.read_to_end(&mut output).map(|_| output))
    });
    let output = receiver.recv_timeout(TIME_LIMIT);
    if output.is_err() {
        child.kill().ok();
    }
    child.wait().ok()?.success().then_some(output.ok()?.ok()?)
}

pub fn text(dir: &Path, args: &[&str]) -> Option<String> {
    run(dir, args).map(|output| as_text(&output))
}

/// The paths that a command with `-z` printed.
pub fn paths(dir: &Path, args: &[&str]) -> Option<Vec<String>> {
    Some(text(dir, args)?.split('\0').filter(|path| !path.is_empty()).map(String::from).collect())
}

pub fn is_ancestor(dir: &Path, older: &str, newer: &str) -> bool {
    run(dir, &["merge-base", "--is-ancestor", older, newer]).is_some()
}

pub fn head(checkout: &Path) -> Head {
    let Some(both) = text(checkout, &["rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"]) else {
        // Before the first commit, HEAD names a branch and nothing else.
        return Head { branch: text(checkout, &["symbolic-ref", "--short", "-q", "HEAD"]), commit: None };
    };
    let mut lines = both.lines();
    let commit = lines.next().map(String::from);
    Head { branch: lines.next().and_then(|name| name.strip_prefix("refs/heads/")).map(String::from), commit }
}

pub fn state(project: &Project, checkout: &Path) -> Observed<TreeState> {
    if project.is_git { read_state(checkout).into() } else { Observed::Unsupported }
}

fn read_state(checkout: &Path) -> Option<TreeState> {
    let status = ["status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-uall", "-z"];
    let (status, subject) = thread::scope(|scope| {
        let subject = scope.spawn(|| text(checkout, &["log", "-1", "--no-show-signature", "--format=%s"]));
        (text(checkout, &status), subject.join().ok().flatten())
    });
    let mut state = TreeState { subject, ..TreeState::default() };
    for record in status?.split('\0') {
        let last_field =
            |fields_before: usize| record.splitn(fields_before + 1, ' ').last().map(String::from);
        match record.split(' ').take(2).collect::<Vec<_>>()[..] {
            ["#", "branch.oid"] => state.head.commit = last_field(2).filter(|id| id != "(initial)"),
            ["#", "branch.head"] => state.head.branch = last_field(2).filter(|name| name != "(detached)"),
            ["1", _] => state.dirty.extend(last_field(8)),
            ["u", _] => state.dirty.extend(last_field(10)),
            ["?", _] => state.dirty.extend(last_field(1)),
            _ => {}
        }
    }
    Some(state)
}
