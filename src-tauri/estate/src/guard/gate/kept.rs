//! Whether the commits that only some branches have live on in another form.

use std::{collections::BTreeSet, path::Path};

use watchbill_gate::Copied;

use super::targets::real;
use super::{look::Look, repository::checkout_of};

/// Where work lands, besides the branch that is checked out.
const MAINLINES: &str = "refs/heads/main refs/heads/master refs/heads/trunk refs/heads/develop refs/remotes/*/HEAD \
    refs/remotes/*/main refs/remotes/*/master refs/remotes/*/trunk refs/remotes/*/develop";
/// The same patch whatever git's settings are, and with no program of theirs run.
const PATCH: &str = "--patch --unified=1 --binary --no-color --no-renames --no-ext-diff --no-textconv \
    --submodule=short --ignore-submodules=none";
const MAX_MAINLINES: usize = 6;
const MAX_PATHS: usize = 1000;

impl Look<'_> {
    pub(super) fn kept(
        &self,
        folder: &Path,
        branches: &[String],
        kept: &[String],
        copies: &[Copied],
    ) -> Option<String> {
        let is_made = |copy: &&Copied| {
            copy.new_ref
                .as_ref()
                .is_none_or(|name| self.commit_of(folder, name).is_none() && self.in_time().is_ok())
        };
        let copied = copies.iter().filter(is_made).filter_map(|copy| self.commit_of(folder, &copy.revision));
        let keepers: Vec<String> = kept.iter().cloned().chain(copied).collect();
        if keepers.len() > kept.len() && self.unmerged(folder, branches, &keepers).ok()?.is_none() {
            return Some("An earlier part of the command keeps its commits elsewhere.".to_owned());
        }
        let folder = real(folder);
        let checkout = checkout_of(&folder)?;
        let (tips, others) = self.tips_and_keepers(checkout, branches, &keepers).ok()?;
        let mainlines = self.mainlines(checkout, &tips)?;
        let mut homes = BTreeSet::new();
        for tip in &tips {
            let own = ["rev-list", "--max-count=1", "--ignore-missing", tip].into_iter();
            let own: Vec<&str> = own.chain(others.iter().map(String::as_str)).chain(["--"]).collect();
            if !self.git_text(checkout, &own)?.is_empty() {
                let home = mainlines.iter().find(|it| self.has_landed(checkout, tip, it) == Some(true))?;
                homes.insert(home.trim_start_matches("refs/heads/").trim_start_matches("refs/remotes/"));
            }
        }
        let homes = Vec::from_iter(homes).join(" and ");
        (!homes.is_empty()).then(|| format!("Its changes are already in {homes}, squashed or rebased."))
    }

    pub(super) fn commit_of(&self, folder: &Path, name: &str) -> Option<String> {
        self.git_text(
            folder,
            &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")],
        )
    }

    /// One name for each commit, and none of those that go.
    fn mainlines(&self, checkout: &Path, going: &[String]) -> Option<Vec<String>> {
        let current = self.git_text(checkout, &["symbolic-ref", "--quiet", "HEAD"]);
        let list =
            ["for-each-ref", "--format=%(objectname) %(if)%(symref)%(then)%(symref)%(else)%(refname)%(end)"];
        let list: Vec<&str> =
            list.into_iter().chain(MAINLINES.split_whitespace()).chain(current.as_deref()).collect();
        let (listing, mut seen) = (self.git_text(checkout, &list)?, BTreeSet::new());
        let refs = listing.lines().filter_map(|line| line.split_once(' '));
        let staying = refs.filter(|(commit, name)| going.iter().all(|it| it != name) && seen.insert(*commit));
        Some(staying.take(MAX_MAINLINES).map(|(_, name)| name.to_owned()).collect())
    }

    /// Whether `mainline` has the like of each commit of `tip`, or one commit that makes all of its changes.
    fn has_landed(&self, checkout: &Path, tip: &str, mainline: &str) -> Option<bool> {
        let both = format!("{mainline}...{tip}");
        if self.git_text(checkout, &["rev-list", "--cherry-pick", "--right-only", &both, "--"])?.is_empty() {
            return Some(true);
        }
        let names = self.git_text(checkout, &["diff", "--name-only", "--no-renames", "-z", &both, "--"])?;
        let paths: Vec<&str> = names.split_terminator('\0').collect();
        if paths.is_empty() || paths.len() > MAX_PATHS {
            return Some(false);
        }
        let patches = |command: &[&str], range: &str| {
            let options: Vec<&str> = PATCH.split_whitespace().collect();
            self.git(
                checkout,
                &[&["--literal-pathspecs"], command, &options, &[range, "--"], &paths].concat(),
            )
            .ok()
        };
        let whole = patches(&["diff"], &both)?;
        let log = ["log", "--max-count=200", "--no-show-signature", "--no-follow", "--format=%x00"];
        let landed = patches(&log, &format!("{tip}..{mainline}"))?;
        let whole = changes(&whole);
        Some(!whole.is_empty() && landed.split(|&byte| byte == 0).any(|patch| changes(patch) == whole))
    }
}

/// A patch without what depends on the rest of each file: object ids and line numbers.
fn changes(patch: &[u8]) -> Vec<&[u8]> {
    let lines = patch.split(|&byte| byte == b'\n');
    lines
        .filter(|line| !line.is_empty() && !line.starts_with(b"index ") && !line.starts_with(b"@@"))
        .collect()
}
