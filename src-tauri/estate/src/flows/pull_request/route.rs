//! Where a task's pull request would go, and whether it can.

use std::{path::Path, process::Command, time::Duration};

use serde_json::json;
use watchbill_core::base::text;
use watchbill_core::model::pull_request::{GitHubRemote, PullRequestRoute};
use watchbill_core::model::{audit::Audit, audit::CheckName, project::Project, task::Task};
use watchbill_core::{Code, Result};
use watchbill_gate::secret;

use super::{branch, gh};
use crate::sys::{git, printed::printed};

const REPOSITORY: &str = "query Repository($owner: String!, $name: String!, $branch: String!) {
  repository(owner: $owner, name: $name) { id nameWithOwner viewerPermission ref(qualifiedName: $branch) { name } }
}";

struct Found {
    at: GitHubRemote,
    may_push: bool,
    has_target: bool,
}

pub(super) fn target(task: &Task) -> Result<&str> {
    task.target.as_deref().ok_or_else(|| {
        Code::Refused.because(
            format!("{} has no target branch, since the main checkout was on none.", task.id),
            "Edit the task, and name a branch.",
        )
    })
}

pub(super) fn audit(task: &Task) -> Result<&Audit> {
    task.audit()
        .ok_or_else(|| Code::Refused.because(format!("{} has no audit.", task.id), "Wait for its verdict."))
}

/// It fetches the target, and publishes nothing.
pub(super) fn checked(project: &Project, task: &Task) -> Result<PullRequestRoute> {
    let (root, target, audit) = (&project.root, target(task)?, audit(task)?);
    let route = route(root, target)?;
    let tip = branch::fetch(root, &route.base.remote, target)?;
    let known = [&route.base, &route.head].map(|it| format!("--remotes={}", it.remote));
    let unpublished = |more: &[&str]| {
        git::act(
            root,
            &[&["rev-list", &audit.commit, "--not", &tip, &known[0], &known[1]], more, &["--"]].concat(),
        )
    };
    let own = unpublished(&[&audit.from])?;
    let others = unpublished(&[])?.lines().count() - own.lines().count();
    if others > 0 {
        return Err(Code::Refused.because(
            format!(
                "The work is on top of {} that {} lacks, and a pull request would publish those too.",
                text::count(others, "commit"),
                route.base.remote
            ),
            format!("Nothing was pushed. Push {target} first, or land the task here instead."),
        ));
    }
    must_hold_no_secret(root, audit, &own).map(|()| route)
}

/// A waiver lets work land here, where it can be taken back. What has been pushed can't be.
fn must_hold_no_secret(root: &Path, audit: &Audit, commits: &str) -> Result<()> {
    let secrets = audit.checks.iter().filter(|it| it.name == CheckName::Effects).flat_map(|it| &it.spots);
    let mut places: Vec<String> = secrets.map(|it| it.path.clone()).collect();
    for commit in commits.lines() {
        let message = git::act(root, &["log", "-1", "--no-show-signature", "--format=%B", commit, "--"])?;
        if secret::holds_one(&message) {
            places.push(format!("the message of {}", text::short_commit(commit)));
        }
    }
    places.dedup();
    if places.is_empty() {
        return Ok(());
    }
    Err(Code::Refused.because(
        format!("A pull request would publish what looks like a secret, in {}.", text::some_of(&places, 4)),
        "Nothing was pushed. Request a correction that takes it out of every commit, or land the task here instead.",
    ))
}

fn route(root: &Path, target: &str) -> Result<PullRequestRoute> {
    let listed = git::act(root, &["remote"])?;
    let remotes: Vec<&str> = listed.lines().collect();
    let setting = |key: &str| git::text(root, &["config", "--get", key]);
    let named = |name: Option<String>| remotes.iter().copied().find(|it| Some(*it) == name.as_deref());
    let origin = named(Some("origin".to_owned()));
    // `gh repo set-default` leaves this mark.
    let default = remotes
        .iter()
        .copied()
        .find(|it| setting(&format!("remote.{it}.gh-resolved")).as_deref() == Some("base"));
    let tracked = named(setting(&format!("branch.{target}.remote")));
    let likely = [default, tracked, named(Some("upstream".to_owned())), origin];
    let mut base = None;
    for remote in likely.into_iter().flatten().chain(remotes.iter().copied()) {
        base = find(root, remote, target)?;
        if base.is_some() {
            break;
        }
    }
    let base = base.ok_or_else(|| {
        Code::NotFound.because(
            "This repository has no remote on GitHub.",
            "Add one with `git remote add`. For GitHub Enterprise, run `gh auth login` for its host.",
        )
    })?;
    if !base.has_target {
        return Err(Code::NotFound.because(
            format!("{} has no branch {target} to merge into.", base.at.repository),
            format!("Nothing was pushed. Push {target} to {} first.", base.at.remote),
        ));
    }
    let chosen =
        named(setting(&format!("branch.{target}.pushRemote"))).or(named(setting("remote.pushDefault")));
    let other = chosen.or(origin.filter(|_| !base.may_push)).filter(|it| *it != base.at.remote);
    let fork = other.map(|remote| find(root, remote, target)).transpose()?.flatten();
    let head = fork.as_ref().filter(|it| it.at.host == base.at.host).unwrap_or(&base);
    if !head.may_push {
        return Err(Code::Refused.because(
            format!("The account that `gh` uses may not push to {}.", head.at.repository),
            "Ask for write access, or make a fork with `gh repo fork --remote`.",
        ));
    }
    Ok(PullRequestRoute { head: head.at.clone(), base: base.at })
}

/// `None` for a remote that is not on GitHub.
fn find(root: &Path, remote: &str, target: &str) -> Result<Option<Found>> {
    // `insteadOf` can lead to GitHub from a short name, or from GitHub to a mirror.
    let urls = [
        git::text(root, &["config", "--get", &format!("remote.{remote}.url")]),
        git::text(root, &["remote", "get-url", "--", remote]),
    ];
    for Address { host, owner, name, is_ssh } in urls.iter().flatten().filter_map(|url| address(url)) {
        let host = if is_ssh && !gh::knows(&host)? { behind_alias(&host).unwrap_or(host) } else { host };
        let host = if host.ends_with(".github.com") { "github.com".to_owned() } else { host };
        if !gh::knows(&host)? {
            continue;
        }
        let variables = json!({ "owner": owner, "name": name, "branch": format!("refs/heads/{target}") });
        let found = &gh::ask(&host, REPOSITORY, variables)?["repository"];
        let word = |key: &str| found[key].as_str().unwrap_or_default().to_owned();
        return Ok(Some(Found {
            at: GitHubRemote {
                remote: remote.to_owned(),
                host,
                repository: word("nameWithOwner"),
                id: word("id"),
            },
            // An app's token has no such permission to show, so there the push has the last word.
            may_push: !["READ", "TRIAGE"].contains(&word("viewerPermission").as_str()),
            has_target: found["ref"].is_object(),
        }));
    }
    Ok(None)
}

/// This reads ssh's settings, and connects to nothing.
fn behind_alias(host: &str) -> Option<String> {
    let settings = printed(Command::new("ssh").args(["-G", "--", host]), Duration::from_secs(4))?;
    String::from_utf8_lossy(&settings)
        .lines()
        .find_map(|it| it.strip_prefix("hostname "))
        .map(str::to_lowercase)
}

struct Address {
    host: String,
    owner: String,
    name: String,
    is_ssh: bool,
}

fn address(url: &str) -> Option<Address> {
    let (is_ssh, (authority, path)) = match url.split_once("://") {
        Some((scheme, rest)) => (scheme.contains("ssh"), rest.split_once('/')?),
        None => (true, url.split_once(':')?),
    };
    let host = authority.rsplit('@').next()?.split(':').next()?.to_lowercase();
    let path = path.trim_matches('/');
    let (owner, name) = path.strip_suffix(".git").unwrap_or(path).split_once('/')?;
    let is_word =
        |it: &str| !it.is_empty() && it.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it));
    let is_sound = [host.as_str(), owner, name].into_iter().all(is_word);
    is_sound.then(|| Address { host, owner: owner.to_owned(), name: name.to_owned(), is_ssh })
}

#[cfg(test)]
mod tests {
    use super::address;

    #[test]
    fn a_remote_is_known_however_its_address_is_spelled() {
        let read = |url| address(url).map(|it| format!("{} {} {} {}", it.host, it.owner, it.name, it.is_ssh));
        for (url, expected) in [
            ("https://github.com/acme/shop", Some("github.com acme shop false")),
            ("https://me:word@GitHub.com:443/acme/shop.js.git/", Some("github.com acme shop.js false")),
            ("git@github.com:acme/shop.git", Some("github.com acme shop true")),
            ("work:/acme/shop", Some("work acme shop true")),
            ("ssh://git@ssh.github.com:443/acme/shop.git", Some("ssh.github.com acme shop true")),
            ("https://gitlab.example/acme/team/shop.git", None),
            ("file:///acme/shop.git", None),
            ("../a:b/shop.git", None),
            ("/srv/shop.git", None),
        ] {
            assert_eq!(read(url).as_deref(), expected, "{url}");
        }
    }
}
