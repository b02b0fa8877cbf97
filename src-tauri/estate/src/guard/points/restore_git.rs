//! Puts back HEAD, branches, stashes and the index. A branch that another worktree has checked out is never moved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{ffi::OsString, io::Seek, time::Instant};

use watchbill_core::model::point::PointId;
use watchbill_core::{Code, Error, Result};
use watchbill_gate::secret;

use super::git_state::{GitState, stash_list};
use super::index::{Index, tree_of};
use super::version::{Kind, Version};
use super::{remake, restore::shown, take::Turn};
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
    /// Commits that it can't have until they are fetched.
    awaited: BTreeSet<String>,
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
            None if wanted.is_linked => {
                remake::must_have_main(&checkout, main)?;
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
        step.skipped.extend(step.unresumed().collect::<Vec<_>>());
        Ok(step.with_later_commits())
    }

    /// Only these names of the index.
    pub fn restaging(
        checkout: PathBuf,
        wanted: GitState,
        present: GitState,
        names: BTreeSet<OsString>,
    ) -> Self {
        let named = GitState { staged: Index { names, ..Index::default() }, ..GitState::default() };
        Self::new(checkout, wanted, present, BTreeSet::new(), false, [named, GitState::default()])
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
            awaited: BTreeSet::new(),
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
        let is_at_hand = |commit: Option<&str>| commit.is_none_or(|it| !self.awaited.contains(it));
        if self.present.head.is_none() && self.wanted.head.is_some() {
            lines.push(String::from(match self.wanted.is_linked {
                true => "Makes it a worktree of the repository again",
                false => "Makes the repository again, with its settings",
            }));
        }
        for (name, commit) in self.refs.iter().filter(|(_, commit)| is_at_hand(commit.as_deref())) {
            let name = name.trim_start_matches("refs/heads/");
            lines.push(commit.as_ref().map_or(format!("Deletes the branch {name}"), |it| {
                format!("Sets the branch {name} to {}", short(it))
            }));
        }
        let head = self.wanted.head.as_ref().filter(|_| self.moves_head && is_at_hand(self.wanted.commit()));
        lines.extend(
            head.and_then(|it| it.branch.as_deref().or(it.commit.as_deref().map(short)))
                .map(|it| format!("Checks out {it}")),
        );
        lines.extend(
            self.lost_stashes()
                .filter(|it| is_at_hand(Some(&it.0)))
                .map(|(_, message)| format!("Brings back the stash \"{}\"", secret::excerpt(message, 120))),
        );
        lines.extend(
            (self.sides[0].staged != self.sides[1].staged && is_at_hand(self.wanted.commit()))
                .then(|| "Puts back what was staged".to_owned()),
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

    /// This comes before the files.
    pub fn remake_worktree(&self, main: &Path) -> Result<()> {
        let is_apart = self.wanted.is_linked && locate::common_directory(&self.checkout).is_none();
        if is_apart && locate::common_directory(main).is_some() {
            remake::worktree(&self.checkout, main)
        } else {
            Ok(())
        }
    }

    /// What the point has under way, and git's own record of which is not put back.
    fn unresumed(&self) -> impl Iterator<Item = String> {
        let has_moved = self.wanted.commit() != self.present.commit();
        self.wanted.under_way.iter().filter_map(move |name| match self.present.under_way.contains(name) {
            false => Some(format!(
                "the {name} that was under way then: it is not resumed. To finish it, start it again"
            )),
            true => {
                has_moved.then(|| format!("the {name} that is under way: git's place in it does not go back"))
            }
        })
    }

    /// What will have to wait for a fetch.
    pub fn awaited_in_words(&self) -> impl Iterator<Item = String> {
        let refs = self
            .refs
            .iter()
            .filter(|(_, commit)| commit.as_ref().is_some_and(|it| self.awaited.contains(it)));
        let stashes = self.lost_stashes().filter(|it| self.awaited.contains(&it.0));
        refs.map(|(name, _)| unfetched_branch(name)).chain(stashes.map(|_| unfetched("a stash")))
    }
}

fn unfetched(what: &str) -> String {
    format!(
        "{what}: it stands on commits that the point left to a remote. Run `git fetch`, then rewind again"
    )
}

fn unfetched_branch(name: &str) -> String {
    unfetched(&format!("the branch {}", name.trim_start_matches("refs/heads/")))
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
        states
            .filter(|it| locate::common_directory(it).is_some())
            .try_for_each(|it| self.unpack(&it, &it, point))
    }

    /// Finds which commits a repository that has nothing from its remotes would still lack, by trying in an empty one.
    pub(super) fn foresee(&self, step: &mut GitMove, point: PointId) -> Result<()> {
        let has_fetched =
            || git::text(&step.checkout, &["for-each-ref", "--count=1"]).is_none_or(|it| !it.is_empty());
        if step.wanted.is_linked
            || step.present.head.is_some() && (step.present.commit().is_some() || has_fetched())
        {
            return Ok(());
        }
        let trial =
            tempfile::tempdir().map_err(|cause| Error::io("restore commits in", &step.checkout, cause))?;
        let init = ["init", "-q", "--template="].into_iter().chain(remake::object_format(&step.wanted));
        git::act(trial.path(), &init.collect::<Vec<_>>())?;
        self.unpack(&step.checkout, trial.path(), point)?;
        let is_there = |commit: &String| {
            self.has(trial.path(), [commit])
                || step.present.head.is_some() && self.has(&step.checkout, [commit])
        };
        step.awaited = step.wanted.tips().into_iter().filter(|it| !is_there(it)).collect();
        Ok(())
    }

    fn unpack(&self, checkout: &Path, into: &Path, point: PointId) -> Result<()> {
        let is_its =
            |it: &Version| it.entry.kind == Kind::Pack && it.key.folder == self.series.inner(checkout);
        for pack in self.store.special_at(self.series, point)?.into_iter().filter(is_its) {
            let failed = |cause| Error::io("restore commits in", checkout, cause);
            let mut file = tempfile::tempfile().map_err(failed)?;
            self.store.copy(&pack.entry.content, &file)?.and_then(|()| file.rewind()).map_err(failed)?;
            git::pipe(into, &["index-pack", "--stdin"], file, self.deadline)?;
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
            if wanted.is_linked {
                return Ok(vec![format!("the worktree {}: its repository is gone", checkout.display())]);
            }
            remake::repository(checkout, wanted)?;
        }
        if !self.has(checkout, wanted.tips().into_iter().chain(wanted.staged.blobs())) {
            self.unpack(checkout, checkout, point)?;
        }
        let (taken, mut skipped) = (taken_elsewhere(checkout, checkout), Vec::new());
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
                Some(commit) if !self.has(checkout, [commit]) => skipped.push(unfetched_branch(name)),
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
                skipped.push(unfetched("a stash"));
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
