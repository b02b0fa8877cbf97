//! Questions for the `git` program. None of those here changes a repository or takes its locks.

mod act;
mod blobs;
mod pipe;
mod status;
mod worktrees;

use std::process::{Command, Stdio};
use std::{collections::BTreeMap, path::Path, thread, time::Duration};

use watchbill_core::model::project::{Head, Observed, Project, TreeState};
use watchbill_core::{Error, Result};

use super::printed::printed;

pub(crate) use self::{
    act::{ScratchIndex, act, act_raw, commit, is_bytecode, nested_repositories, stand_in},
    blobs::{Blobs, FILE_BYTES},
    pipe::{output, pipe, records},
    status::status,
    worktrees::{LIST_WORKTREES, Listed, lend_keys, worktrees_in},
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
pub(crate) fn run(dir: &Path, args: &[&str]) -> Option<Vec<u8>> {
    run_within(dir, args, TIME_LIMIT)
}

pub(crate) fn run_within(dir: &Path, args: &[&str], limit: Duration) -> Option<Vec<u8>> {
    printed(command(dir).args(args), limit)
}

pub(crate) fn run_with(dir: &Path, args: &[&str], environment: &BTreeMap<String, String>) -> Option<Vec<u8>> {
    printed(command(dir).envs(environment).args(args), TIME_LIMIT)
}

pub(crate) fn text(dir: &Path, args: &[&str]) -> Option<String> {
    run(dir, args).map(|output| as_text(&output))
}

/// The paths that a command with `-z` printed.
pub(crate) fn paths(dir: &Path, args: &[&str]) -> Option<Vec<String>> {
    Some(text(dir, args)?.split('\0').filter(|path| !path.is_empty()).map(String::from).collect())
}

/// For a question to which git says no by exiting with 1, which is `None`. Any other failure is no answer at all.
pub(crate) fn ask(dir: &Path, args: &[&str]) -> Result<Option<String>> {
    let what = format!("run `git {}` in", args.join(" "));
    let output = command(dir).args(args).output().map_err(|cause| Error::io(&what, dir, cause))?;
    match output.status.code() {
        Some(0) => Ok(Some(as_text(&output.stdout))),
        Some(1) => Ok(None),
        _ => Err(Error::io(&what, dir, format!("{} ({})", as_text(&output.stderr), output.status))),
    }
}

pub(crate) fn is_ancestor(dir: &Path, older: &str, newer: &str) -> bool {
    run(dir, &["merge-base", "--is-ancestor", older, newer]).is_some()
}

/// Whether no commit would take in this file or folder, which need not exist yet.
pub(crate) fn ignores(path: &Path) -> bool {
    let Some(folder) = path.ancestors().skip(1).find(|it| it.is_dir()) else { return false };
    let path = path.to_string_lossy();
    // A pattern that ends in a slash matches only what git can see to be a folder.
    let as_folder = (!Path::new(&*path).is_file()).then(|| format!("{path}/"));
    let ask: Vec<&str> = ["check-ignore", "--", &path].into_iter().chain(as_folder.as_deref()).collect();
    is_bytecode(&path) || path.ends_with("/__pycache__") || run(folder, &ask).is_some()
}

pub(crate) fn head(checkout: &Path) -> Head {
    let Some(both) = text(checkout, &["rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"]) else {
        // Before the first commit, HEAD names a branch and nothing else.
        return Head { branch: text(checkout, &["symbolic-ref", "--short", "-q", "HEAD"]), commit: None };
    };
    let mut lines = both.lines();
    let commit = lines.next().map(String::from);
    Head { branch: lines.next().and_then(|name| name.strip_prefix("refs/heads/")).map(String::from), commit }
}

pub(crate) fn state(project: &Project, checkout: &Path) -> Observed<TreeState> {
    if project.is_git { read_state(checkout).into() } else { Observed::Unsupported }
}

fn read_state(checkout: &Path) -> Option<TreeState> {
    let (status, subject) = thread::scope(|scope| {
        let subject = scope.spawn(|| text(checkout, &["log", "-1", "--no-show-signature", "--format=%s"]));
        (status(checkout, TIME_LIMIT), subject.join().ok().flatten())
    });
    let (head, dirty) = status?;
    Some(TreeState {
        head,
        subject,
        dirty: dirty.iter().map(|path| path.to_string_lossy().into_owned()).collect(),
    })
}
