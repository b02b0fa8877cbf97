//! Where a push goes, and whether forcing it could erase anyone else's work.
//!
//! No remote is contacted, so what is known of one may be stale. A lease makes git check that. Without one, only a
//! branch that nobody else is known to work on is trusted to be as it was last seen.

use std::path::Path;

use watchbill_gate::ForcedPush;
use watchbill_gate::extent::{Push, Pushed};

use super::targets::real;
use super::{look::Look, repository::checkout_of};
use crate::sys::git;

impl Look<'_> {
    pub(super) fn harmless_push(&self, push: &ForcedPush) -> Option<String> {
        let folder = real(&push.folder);
        let checkout = checkout_of(&folder)?;
        let (remote, branches) = pushed_to(checkout, &push.push)?;
        let setting =
            |key: &str| self.git_text(checkout, &["config", "--get-all", &format!("remote.{remote}.{key}")]);
        // Otherwise the remote-tracking refs are not those of the place that is pushed to.
        let is_tracked = setting("fetch")?
            .lines()
            .any(|it| it.ends_with(&format!("refs/heads/*:refs/remotes/{remote}/*")));
        if !is_tracked || setting("pushurl").is_some() || setting("url")?.contains('\n') {
            return None;
        }
        let each = branches.iter().zip(&push.sources);
        let excuses = each.map(|(branch, source)| self.harmless_ref(checkout, push, &remote, branch, source));
        Some(excuses.collect::<Option<Vec<_>>>()?.join(" ")).filter(|_| self.in_time().is_ok())
    }

    fn harmless_ref(
        &self,
        checkout: &Path,
        push: &ForcedPush,
        remote: &str,
        branch: &str,
        source: &str,
    ) -> Option<String> {
        let (name, tracked) = (format!("{remote}/{branch}"), format!("refs/remotes/{remote}/"));
        if source.is_empty() || branch.starts_with("refs/") || push.fetched.iter().any(|it| it == branch) {
            return None;
        }
        let sent = self.commit_of(checkout, source)?;
        let default = self.git_text(checkout, &["symbolic-ref", "--quiet", &format!("{tracked}HEAD")]);
        let defaults = default
            .as_ref()
            .and_then(|it| it.strip_prefix(&tracked))
            .map_or(vec!["main", "master"], |it| vec![it]);
        let fits =
            |glob: &String| glob == branch || glob::Pattern::new(glob).is_ok_and(|it| it.matches(branch));
        let is_protected = defaults.contains(&branch) || self.place.protected_branches.iter().any(fits);
        let Some(tip) = self.commit_of(checkout, &format!("{tracked}{branch}")) else {
            let is_branch = self.commit_of(checkout, &format!("refs/tags/{branch}")).is_none();
            let is_new = is_branch && push.has_lease && push.expected.is_empty() && !is_protected;
            return is_new.then(|| format!("Its lease lets it only create {name}."));
        };
        if push.expected.iter().any(|it| self.commit_of(checkout, it).as_ref() != Some(&tip)) {
            return None;
        }
        let authors = |beyond: &[String]| {
            let list =
                ["rev-list", "--ignore-missing", "--no-commit-header", "--format=<%ae>", &tip, "--not"];
            let list: Vec<&str> =
                list.into_iter().chain(beyond.iter().map(String::as_str)).chain(["--"]).collect();
            self.git_text(checkout, &list)
        };
        let are_own = |authors: &str| {
            let own = self.git_text(checkout, &["config", "user.email"]).map(|it| format!("<{it}>"));
            own.is_some_and(|own| authors.lines().all(|it| it.eq_ignore_ascii_case(&own)))
        };
        let mut beyond: Vec<String> = defaults.iter().map(|it| format!("{tracked}{it}")).collect();
        if !push.is_rewritten && authors(std::slice::from_ref(&sent))?.is_empty() {
            let is_safe = push.has_lease || !is_protected && are_own(&authors(&beyond)?);
            return is_safe.then(|| format!("It only adds commits to {name}, as that was last seen."));
        }
        beyond.extend((!push.is_rewritten).then_some(sent));
        let is_safe = push.has_lease && !is_protected && are_own(&authors(&beyond)?);
        is_safe.then(|| format!("It replaces only the owner's own commits on {name}, under a lease."))
    }
}

/// The remote, and the branch that each ref goes to.
pub(super) fn pushed_to(checkout: &Path, push: &Push) -> Option<(String, Vec<String>)> {
    let settings = git::paths(checkout, &["config", "--list", "-z"])?;
    let setting = |key: &str| {
        let pairs = settings.iter().map(|it| it.split_once('\n').unwrap_or((it, "true")));
        pairs.rev().find(|(name, _)| *name == key).map(|(_, value)| value)
    };
    let branch = git::head(checkout).branch;
    let of_branch = |key: &str| setting(&format!("branch.{}.{key}", branch.as_ref()?));
    let remote = (push.remote.as_deref())
        .or_else(|| of_branch("pushremote").or(setting("remote.pushdefault")).or(of_branch("remote")))
        .unwrap_or("origin");
    let of_remote = |key: &str| setting(&format!("remote.{remote}.{key}"));
    if of_remote("url").is_none() || of_remote("mirror").is_some() {
        return None;
    }
    // Any other setting can send a branch to one of another name, or push more than one.
    let keeps_names = of_remote("push").is_none()
        && setting("push.default").is_none_or(|mode| matches!(mode, "simple" | "current"));
    let name = |pushed: &Pushed| match pushed {
        Pushed::To(name) => Some(name.clone()),
        Pushed::Same(name) if keeps_names => Some(name.clone()),
        Pushed::CheckedOut if keeps_names => branch.clone(),
        _ => None,
    };
    Some((remote.to_owned(), push.refs.iter().map(name).collect::<Option<_>>()?))
}
