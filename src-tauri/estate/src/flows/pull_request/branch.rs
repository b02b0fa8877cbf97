//! A pull request's branch on the remote. Watchbill writes to no other, and replaces only its own commits there.

use std::{path::Path, time::Duration};

use watchbill_core::model::pull_request::PullRequest;
use watchbill_core::{Code, Result, base::text};
use watchbill_gate::secret;

use crate::sys::{git, remote};

const READING: Duration = Duration::from_secs(120);
/// A pre-push hook may run the whole of a project's tests.
const PUSHING: Duration = Duration::from_secs(30 * 60);
const CREDENTIALS: &str =
    "Watchbill can't ask for a password: run `gh auth setup-git`, or add your key to ssh-agent.";

fn read(root: &Path, from: &str, args: &[&str]) -> Result<String> {
    let reply = remote::call(root, &[&["git"], args].concat(), "", READING)?;
    if reply.is_success() {
        return Ok(reply.printed);
    }
    Err(Code::Io.because(
        format!("git could not read from {from}. {}", reply.why()),
        format!("Check the network, and try again. {CREDENTIALS}"),
    ))
}

/// Returns the branch's tip.
pub(super) fn fetch(root: &Path, from: &str, branch: &str) -> Result<String> {
    let copy = format!("refs/remotes/{from}/{branch}");
    let quietly =
        ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc"];
    // Without `--refmap`, a mirror's settings would have the local branch overwritten too.
    read(
        root,
        from,
        &[&quietly[..], &["--refmap=", "--", from, &format!("+refs/heads/{branch}:{copy}")]].concat(),
    )?;
    git::act(root, &["rev-parse", "--verify", &copy])
}

/// The name and the tip of each branch whose name starts with `start`.
fn starting_with(root: &Path, at: &str, start: &str) -> Result<Vec<(String, String)>> {
    let listed = read(root, at, &["ls-remote", "--heads", "--", at, &format!("refs/heads/{start}*")])?;
    let branches = listed.lines().filter_map(|line| line.split_once("\trefs/heads/"));
    Ok(branches.map(|(tip, name)| (name.to_owned(), tip.to_owned())).collect())
}

pub(super) fn free_name(root: &Path, at: &str, wanted: &str, target: &str) -> Result<String> {
    let taken = starting_with(root, at, wanted)?;
    let is_taken = |name: &str| name == target || taken.iter().any(|it| it.0.split('/').next() == Some(name));
    let (mut name, mut number) = (wanted.to_owned(), 1);
    while is_taken(&name) {
        number += 1;
        name = format!("{wanted}-{number}");
    }
    Ok(name)
}

pub(super) fn tip(root: &Path, pull: &PullRequest) -> Result<Option<String>> {
    let found = starting_with(root, &pull.route.head.remote, &pull.branch)?;
    Ok(found.into_iter().find(|it| it.0 == pull.branch).map(|it| it.1))
}

/// Whether `commit` has been pushed already. It fetches what somebody else has pushed.
pub(super) fn holds(root: &Path, pull: &PullRequest, tip: Option<&str>, commit: &str) -> Result<bool> {
    match tip {
        None => Ok(false),
        Some(tip) if pull.has_pushed(tip) => Ok(tip == commit),
        Some(tip) => fetch(root, &pull.route.head.remote, &pull.branch)
            .map(|_| pull.has_pushed(commit) && git::is_ancestor(root, commit, tip)),
    }
}

/// Notes in `pull` what somebody else has pushed, which `commit` and all later ones must then hold.
pub(super) fn must_lose_nothing(
    root: &Path,
    pull: &mut PullRequest,
    tip: Option<&str>,
    commit: &str,
) -> Result<()> {
    if let Some(tip) = tip.filter(|it| !pull.has_pushed(it)) {
        pull.theirs = Some(tip.to_owned());
    }
    // They may have taken it off the branch again.
    pull.theirs.take_if(|theirs| tip.is_none_or(|tip| !is_ancestor_or_unknown(root, theirs, tip)));
    let at = &pull.route.head.remote;
    if pull.theirs.as_ref().is_none_or(|theirs| git::is_ancestor(root, theirs, commit)) {
        return Ok(());
    }
    Err(Code::Refused.because(
        format!("Somebody else has pushed to {}, and this work lacks their commits.", pull.branch),
        format!(
            "Nothing was pushed. Request a correction that merges {at}/{}. Or close the pull request and try \
             again, which opens a new one.",
            pull.branch
        ),
    ))
}

fn is_ancestor_or_unknown(root: &Path, older: &str, newer: &str) -> bool {
    git::ask(root, &["merge-base", "--is-ancestor", older, newer]).map_or(true, |it| it.is_some())
}

/// The remote takes it only if the branch is still at `tip`, or still absent.
pub(super) fn push(root: &Path, pull: &PullRequest, tip: Option<&str>, commit: &str) -> Result<()> {
    let (at, name) = (&pull.route.head.remote, format!("refs/heads/{}", pull.branch));
    let lease = format!("--force-with-lease={name}:{}", tip.unwrap_or_default());
    let alone = ["git", "push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", &lease];
    let reply =
        remote::call(root, &[&alone[..], &["--", at, &format!("{commit}:{name}")]].concat(), "", PUSHING)?;
    if reply.is_success() {
        return Ok(());
    }
    let hooks_words = secret::mask(text::end(reply.printed.trim(), 1200));
    let wants_credentials = ["could not read", "Permission denied", "Authentication failed"];
    Err(Code::Refused.because(
        format!("The push to {at} failed. {}", format!("{hooks_words}\n{}", reply.why()).trim()),
        match wants_credentials.iter().any(|it| reply.complaint.contains(it)) {
            true => CREDENTIALS,
            false => "Mend what it names, or request a correction, and try again.",
        },
    ))
}
