//! Puts back HEAD, branches, stashes and the index. A branch that another worktree has checked out is never moved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{ffi::OsString, io::Seek, time::Instant};

use watchbill_core::model::point::PointId;
use watchbill_core::{Code, Error, Result};
use watchbill_gate::secret;

use super::git_state::{GitState, stash_list};
use super::version::{Kind, Version};
use super::{index::tree_of, restore::shown, take::Turn};
use crate::sys::{files, git, locate};

const COMMITS_NAMED: &str = "--max-count=50";

pub(super) struct GitMove {
    pub checkout: PathBuf,
    /// Where git is asked beforehand: the checkout, or for a worktree that has gone, the main one.
    repository: PathBuf,
    wanted: GitState,
    present: GitState,
    /// By full name. `None` deletes it.
    refs: BTreeMap<String, Option<String>>,
    moves_head: bool,
    /// The index is put back where these two differ.
    sides: [GitState; 2],
    pub later_commits: Vec<String>,
    pub skipped: Vec<String>,
}

impl GitMove {
    /// The branch that was checked out goes back, and so does any other that has lost commits. One that has only moved
    /// on, or is new, can be another session's work.
    pub fn rewinding(
        checkout: PathBuf,
        main: &Path,
        wanted: GitState,
        present: Option<GitState>,
        deadline: Instant,
    ) -> Result<Self> {
        let (repository, present) = match present {
            None if wanted.is_linked && locate::common_directory(main).is_some() => {
                let GitState { refs, stashes, .. } = GitState::read(main, deadline)?;
                (main.to_owned(), GitState { refs, stashes, ..GitState::default() })
            }
            present => (checkout.clone(), present.unwrap_or_default()),
        };
        let has_lost = |name: &String, commit: &String| {
            present
                .refs
                .get(name)
                .is_none_or(|now| now != commit && !git::is_ancestor(&repository, commit, now))
        };
        let lost = wanted
            .refs
            .iter()
            .filter(|(name, commit)| repository == checkout && has_lost(name, commit))
            .map(|(name, _)| name.clone());
        let names = lost.chain(wanted.branch()).collect();
        let sides = [wanted.clone(), present.clone()];
        let mut step = Self { repository, ..Self::new(checkout, wanted, present, names, true, sides) };
        for name in taken_elsewhere(&step.repository, &step.checkout) {
            if step.present.refs.contains_key(&name) && step.refs.remove(&name).is_some() {
                step.skipped.push(in_use(&name));
            }
        }
        Ok(step.with_later_commits())
    }

    /// Only what differs between `sides`. With no second, all that the first names.
    pub fn undoing(
        checkout: PathBuf,
        wanted: GitState,
        present: Option<GitState>,
        sides: [Option<GitState>; 2],
    ) -> Self {
        let [before, after] = sides.map(Option::unwrap_or_default);
        let differs = |name: &&String| before.refs.get(*name) != after.refs.get(*name);
        let names = before.refs.keys().chain(after.refs.keys()).filter(differs).cloned().collect();
        let moves_head = before.branch() != after.branch()
            || before.branch().is_none() && before.commit() != after.commit();
        Self::new(checkout, wanted, present.unwrap_or_default(), names, moves_head, [before, after])
            .with_later_commits()
    }

    fn new(
        checkout: PathBuf,
        wanted: GitState,
        present: GitState,
        names: BTreeSet<String>,
        moves_head: bool,
        sides: [GitState; 2],
    ) -> Self {
        let commit = |name: &String| wanted.refs.get(name).filter(|it| !it.is_empty()).cloned();
        let refs = names
            .into_iter()
            .map(|name| (commit(&name), name))
            .filter(|(commit, name)| commit.as_ref() != present.refs.get(name));
        let refs = refs.map(|(commit, name)| (name, commit)).collect();
        let is_elsewhere = wanted.branch() != present.branch()
            || wanted.branch().is_none() && wanted.commit() != present.commit();
        let moves_head = moves_head && wanted.head.is_some() && is_elsewhere;
        Self {
            repository: checkout.clone(),
            checkout,
            wanted,
            present,
            refs,
            moves_head,
            sides,
            later_commits: Vec::new(),
            skipped: Vec::new(),
        }
    }

    fn with_later_commits(mut self) -> Self {
        let moved = self
            .refs
            .iter()
            .filter_map(|(name, commit)| Some((self.present.refs.get(name)?.as_str(), commit.as_deref())));
        let detached = self.present.commit().filter(|_| self.moves_head && self.present.branch().is_none());
        for (now, then) in moved.chain(detached.map(|now| (now, self.wanted.commit()))) {
            let mut list = vec![
                "rev-list",
                "--ignore-missing",
                COMMITS_NAMED,
                "--no-commit-header",
                "--format=%h %s",
                now,
                "--not",
            ];
            list.extend(then.into_iter().chain(["--"]));
            let listing = git::text(&self.repository, &list).unwrap_or_default();
            self.later_commits.extend(listing.lines().map(|line| secret::excerpt(line, 120)));
        }
        self
    }

    /// Oldest first.
    fn lost_stashes(&self) -> impl Iterator<Item = &(String, String)> {
        let [before, after] = &self.sides;
        let is_lost = |it: &&(String, String)| {
            before.stashes.contains(it)
                && !after.stashes.contains(it)
                && self.present.stashes.iter().all(|now| now.0 != it.0)
        };
        self.wanted.stashes.iter().rev().filter(is_lost)
    }

    fn moves_index(&self) -> bool {
        let [one, other] = &self.sides;
        one.commit() != other.commit() || one.staged != other.staged
    }

    pub fn in_words(&self, root: &Path) -> Vec<String> {
        let mut lines = Vec::new();
        for (name, commit) in &self.refs {
            let name = name.trim_start_matches("refs/heads/");
            lines.push(commit.as_ref().map_or(format!("Deletes the branch {name}"), |it| {
                format!("Sets the branch {name} to {}", short(it))
            }));
        }
        let head = self.wanted.head.as_ref().filter(|_| self.moves_head);
        lines.extend(
            head.and_then(|it| it.branch.as_deref().or(it.commit.as_deref().map(short)))
                .map(|it| format!("Checks out {it}")),
        );
        lines.extend(
            self.lost_stashes()
                .map(|(_, message)| format!("Brings back the stash \"{}\"", secret::excerpt(message, 120))),
        );
        lines.extend(
            (self.sides[0].staged != self.sides[1].staged).then(|| "Puts back what was staged".to_owned()),
        );
        lines.extend(self.ended().map(|name| format!("Ends the {name} that is under way")));
        let place = self.checkout.strip_prefix(root).unwrap_or(&self.checkout);
        let place =
            if place.as_os_str().is_empty() { String::new() } else { format!(", in {}", shown(place)) };
        lines.into_iter().map(|line| format!("{line}{place}.")).collect()
    }

    fn ended(&self) -> impl Iterator<Item = &String> {
        self.present
            .under_way
            .difference(&self.wanted.under_way)
            .filter(|it| self.sides[1].under_way.contains(*it))
    }

    /// Git adds a worktree only where there is no folder, so this comes before the files.
    pub fn remake_worktree(&self, main: &Path) -> Result<()> {
        let is_empty = self.checkout.read_dir().map_or(true, |mut it| it.next().is_none());
        if self.wanted.is_linked && is_empty && locate::common_directory(main).is_some() {
            git::act(
                main,
                &[
                    "worktree",
                    "add",
                    "--force",
                    "--detach",
                    "--no-checkout",
                    &self.checkout.to_string_lossy(),
                ],
            )?;
        }
        Ok(())
    }
}

pub(super) fn short(commit: &str) -> &str {
    commit.get(..7).unwrap_or(commit)
}

fn in_use(branch: &str) -> String {
    format!("the branch {}: another worktree has it checked out", branch.trim_start_matches("refs/heads/"))
}

fn taken_elsewhere(repository: &Path, checkout: &Path) -> BTreeSet<String> {
    let listing =
        locate::common_directory(repository).and_then(|_| git::run(repository, git::LIST_WORKTREES));
    let mut trees = git::worktrees_in(&listing.unwrap_or_default());
    // Git lists a submodule by its git directory.
    let own = locate::git_directory(checkout).map(|it| locate::resolve(&it));
    trees.retain(|it| it.path != checkout && Some(&it.path) != own.as_ref() && it.path.exists());
    trees.into_iter().filter_map(|it| Some(format!("refs/heads/{}", it.head.branch?))).collect()
}

/// Otherwise the files would be put back, and the index not.
pub(super) fn must_be_unlocked(checkout: &Path) -> Result<()> {
    match locate::git_directory(checkout).map(|own| own.join("index.lock")).filter(|it| it.exists()) {
        Some(lock) => Err(Code::Locked.because(
            format!("Git is at work there, or was killed: {} exists.", lock.display()),
            "Nothing was changed. Wait for it, or delete that file if no git is running, then try again.",
        )),
        None => Ok(()),
    }
}

impl Turn<'_> {
    /// Gives each repository the commits that a point holds of it, and changes nothing else.
    pub fn unpack_all(&self, point: PointId) -> Result<()> {
        let states =
            self.store.git_states_at(self.series, point)?.into_keys().map(|it| self.series.outer(&it));
        states.filter(|it| locate::common_directory(it).is_some()).try_for_each(|it| self.unpack(&it, point))
    }

    fn unpack(&self, checkout: &Path, point: PointId) -> Result<()> {
        let is_its =
            |it: &Version| it.entry.kind == Kind::Pack && it.key.folder == self.series.inner(checkout);
        for pack in self.store.special_at(self.series, point)?.into_iter().filter(is_its) {
            let failed = |cause| Error::io("restore commits in", checkout, cause);
            let mut file = tempfile::tempfile().map_err(failed)?;
            self.store.copy(&pack.entry.content, &file)?.and_then(|()| file.rewind()).map_err(failed)?;
            git::pipe(checkout, &["index-pack", "--stdin"], file, self.deadline)?;
        }
        Ok(())
    }

    fn has(&self, checkout: &Path, objects: impl IntoIterator<Item = impl AsRef<str>>) -> bool {
        let input: String = objects.into_iter().map(|it| format!("{}\n", it.as_ref())).collect();
        git::pipe(
            checkout,
            &["rev-list", "--objects", "--quiet", "--stdin", "--not", "--all"],
            input.as_bytes(),
            self.deadline,
        )
        .is_ok()
    }

    /// Gives what it had to leave as it is.
    pub(super) fn move_git(&self, step: &GitMove, point: PointId) -> Result<Vec<String>> {
        let GitMove { checkout, wanted, .. } = step;
        if !files::is_direct(checkout) {
            return Ok(Vec::new());
        }
        if locate::common_directory(checkout).is_none() {
            remake(checkout, wanted)?;
        }
        if !self.has(checkout, wanted.tips().into_iter().chain(wanted.staged.blobs())) {
            self.unpack(checkout, point)?;
        }
        let (taken, mut skipped) = (taken_elsewhere(checkout, checkout), Vec::new());
        let missing = |what: &str| {
            format!(
                "{what}: it stands on commits that the point left to a remote. Fetch them, then rewind again"
            )
        };
        let update = |arguments: &[&str]| {
            git::act(
                checkout,
                &[&["update-ref", "--no-deref", "-m", "watchbill: rewind"], arguments].concat(),
            )
        };
        for name in step.ended() {
            git::act(checkout, &[name, "--quit"]).or_else(|_| git::act(checkout, &["am", "--quit"]))?;
        }
        for (name, commit) in &step.refs {
            match commit {
                _ if taken.contains(name) && step.present.refs.contains_key(name) => {
                    skipped.push(in_use(name))
                }
                Some(commit) if !self.has(checkout, [commit]) => {
                    skipped.push(missing(&format!("the branch {}", name.trim_start_matches("refs/heads/"))))
                }
                Some(commit) => drop(update(&[name, commit])?),
                // Later work has been done on it.
                None if !step.moves_head
                    && step.present.branch().as_ref() == Some(name)
                    && wanted.branch().as_ref() != Some(name) => {}
                None => drop(update(&["-d", name])?),
            }
        }
        let has_head = self.has(checkout, wanted.commit());
        match (wanted.branch().filter(|it| !taken.contains(it)), wanted.commit()) {
            (Some(branch), _) if step.moves_head => {
                drop(git::act(checkout, &["symbolic-ref", "HEAD", &branch])?)
            }
            (None, Some(commit)) if has_head && step.moves_head => drop(update(&["HEAD", commit])?),
            _ => {}
        }
        for (commit, message) in step.lost_stashes() {
            if !self.has(checkout, [commit]) {
                skipped.push(missing("a stash"));
            } else if stash_list(checkout)?.iter().all(|it| it.0 != *commit) {
                git::commit(checkout, &["stash", "store", "-m", message, commit])?;
            }
        }
        if has_head && step.moves_index() {
            let names = self.index_names(step)?;
            wanted
                .staged
                .over(checkout, wanted.commit(), names, self.deadline)?
                .restore(checkout, self.deadline)?;
        }
        Ok(skipped)
    }

    fn index_names(
        &self,
        GitMove { checkout, sides: [one, other], wanted, present, .. }: &GitMove,
    ) -> Result<BTreeSet<OsString>> {
        let mut names = one.staged.differences(&other.staged);
        if one.commit() != other.commit() {
            // A side's commit may have been pruned since. Those of the two ends are there.
            let ends = if self.has(checkout, one.commit().into_iter().chain(other.commit())) {
                [one, other]
            } else {
                [wanted, present]
            };
            let [from, to] = ends.map(|it| tree_of(checkout, it.commit(), self.deadline));
            let compare = ["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", &from?, &to?];
            names.extend(
                git::records(&git::output(checkout, &compare, &[], self.deadline)?).map(OsString::from),
            );
        }
        Ok(names)
    }
}

/// A repository that has been deleted. It has its remotes again, so that what they hold can be fetched.
fn remake(checkout: &Path, state: &GitState) -> Result<()> {
    // A submodule's `.git` can name a folder that has gone.
    std::fs::remove_file(checkout.join(".git")).ok();
    let is_sha256 = state.tips().iter().any(|it| it.len() > 40);
    git::act(
        checkout,
        &["init", "-q", if is_sha256 { "--object-format=sha256" } else { "--object-format=sha1" }],
    )?;
    let mut settings = state.remotes.lines().filter_map(|line| line.split_once(' '));
    settings.try_for_each(|(key, value)| git::act(checkout, &["config", "--add", "--", key, value]).map(drop))
}
