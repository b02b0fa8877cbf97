//! Measures the files that a command would delete or overwrite.

use std::path::{Path, PathBuf};
use std::{cell::RefCell, collections::BTreeMap, ffi::OsStr, fs, mem::take, os::unix::ffi::OsStrExt};

use watchbill_core::model::loss::{FileStanding, LostFile};
use watchbill_gate::{Sweep, Target};

use super::measure::{Measured, Survey};
use super::repository::{State, around, checkout_of};
use super::targets::{self, real};
use super::{look::CannotTell, unsaved::Takes};
use crate::sys::git::records;

/// The lines of a larger file are not counted.
const COUNTED_BYTES: u64 = 8 << 20;
/// What git forgets when a whole checkout is reset, by the file that records it.
const UNDER_WAY: [(&str, &str); 3] =
    [("MERGE_HEAD", "merge"), ("CHERRY_PICK_HEAD", "cherry-pick"), ("REVERT_HEAD", "revert")];

impl Survey<'_> {
    pub(super) fn target(&mut self, target: &Target, tree: bool) -> Measured {
        for root in self.look.expand(target)?.iter().map(|path| targets::entry(path)) {
            if !tree && root.is_dir() {
                continue;
            }
            let picks = self.look.picks(target, &root);
            // What an earlier part of the command surely loses stays certain.
            let (files, doubted) = match picks.is_exact {
                true => Default::default(),
                false => (take(&mut self.stakes.files), take(&mut self.stakes.doubted)),
            };
            let measured = self.tree(&root, &picks.takes);
            if !picks.is_exact {
                let added = self.stakes.files.keys().filter(|it| !files.contains_key(*it));
                self.stakes.doubted = added.cloned().chain(doubted).collect();
                self.stakes.files.extend(files);
            }
            measured?;
        }
        Ok(())
    }

    /// Git's record of a linked worktree goes with it.
    pub(super) fn worktree(&mut self, tree: &Path) -> Measured {
        self.tree(tree, &|_| true)?;
        if !tree.join(".git").is_file() {
            return Ok(());
        }
        if self.look.is_detached(tree) {
            self.branches(tree, &["HEAD".to_owned()], &[])?;
        }
        let record = self.text(tree, &["rev-parse", "--absolute-git-dir"])?;
        self.keep_all(&real(Path::new(&record)), &|_| true)
    }

    /// The folders around a file are saved for their modes, and not for what else they hold.
    pub(super) fn untracked(&mut self, folder: &Path, sweep: &Sweep) -> Measured {
        let start = real(folder);
        for path in self.look.swept(folder, sweep)? {
            self.tree(&path, &|_| true)?;
            let around = path.ancestors().skip(1).take_while(|it| it.starts_with(&start) && *it != start);
            self.stakes.plan.paths.extend(around.map(Path::to_owned));
        }
        Ok(())
    }

    /// All that is at or beneath `root` goes.
    pub(super) fn tree(&mut self, root: &Path, takes: Takes) -> Measured {
        // The gate's search ends at the first file that is taken, so taking none has it visit them all.
        let found = RefCell::new(Vec::new());
        self.look.unsaved_in(root, &|file| {
            found.borrow_mut().extend(takes(file).then(|| file.to_owned()));
            false
        })?;
        let found = found.into_inner();
        if found.is_empty() && checkout_of(root).is_none() {
            return Ok(());
        }
        // A repository that goes whole is counted in commits, and not in its own files.
        for file in found.iter().filter(|file| is_gits_own(root) || !is_gits_own(file)) {
            self.lose(file)?;
        }
        self.keep_all(root, takes)
    }

    /// Plans to save what is there, other than the folders that are disposable.
    fn keep_all(&mut self, root: &Path, takes: Takes) -> Measured {
        let mut pending = vec![root.to_owned()];
        while let Some(path) = pending.pop() {
            self.look.in_time()?;
            let Ok(metadata) = path.symlink_metadata() else { continue };
            let name = path.file_name().and_then(OsStr::to_str).unwrap_or_default();
            if !metadata.is_dir() {
                self.stakes.plan.paths.extend(takes(&path).then_some(path));
            } else if !self.look.is_disposable(&path)? {
                if name == ".git" && takes(&path) {
                    self.clone_at(path.parent().unwrap_or(&path))?;
                }
                pending.extend(path.read_dir().map_err(|_| CannotTell)?.flatten().map(|it| it.path()));
                self.stakes.plan.paths.extend(takes(&path).then_some(path));
            } else if checkout_of(&path).is_some() {
                let tracked = self.look.git(&path, &["ls-files", "-z"])?;
                let tracked = records(&tracked).map(|name| path.join(name));
                self.stakes.plan.paths.extend(tracked.filter(|file| takes(file)));
            }
        }
        Ok(())
    }

    pub(super) fn uncommitted(
        &mut self,
        folder: &Path,
        revision: Option<&str>,
        paths: &[String],
        staged: bool,
    ) -> Measured {
        let folder = real(folder);
        let checkout = checkout_of(&folder).ok_or(CannotTell)?;
        if staged && revision.is_none() && paths.is_empty() {
            let own = PathBuf::from(self.text(checkout, &["rev-parse", "--absolute-git-dir"])?);
            let found = UNDER_WAY.iter().filter(|(file, _)| own.join(file).exists());
            self.stakes.under_way.extend(found.map(|(_, name)| *name));
        }
        let (entries, staged) = self.look.overwritten(&folder, revision, paths, staged)?;
        for entry in entries {
            if entry.state.is_lost(staged) && entry.path.join(".git").exists() {
                self.tree(&entry.path, &|_| true)?;
                self.uncommitted(&entry.path, None, &[], true)?;
            } else if entry.state.is_lost(staged) || staged && entry.path.is_file() {
                self.lose(&entry.path)?;
            } else if !staged && entry.state != State::Deleted {
                continue;
            }
            self.keep_tracked(checkout, entry.path)?;
        }
        Ok(())
    }

    /// Plans to save a path as it is in the work tree, where it may be missing, and in the index.
    pub(super) fn keep_tracked(&mut self, checkout: &Path, path: PathBuf) -> Measured {
        // Git clears away a folder that stands where it has a file.
        if path.is_dir() && !path.join(".git").exists() {
            self.tree(&path, &|_| true)?;
        }
        self.stakes.plan.indexes.insert(checkout.to_owned());
        self.stakes.plan.paths.insert(path);
        Ok(())
    }

    /// Counts a file, unless git has it as it is.
    pub(super) fn lose(&mut self, file: &Path) -> Measured {
        self.look.in_time()?;
        let mut standing = FileStanding::Outside;
        if let Some(checkout) = file.parent().and_then(checkout_of).filter(|_| !is_gits_own(file)) {
            let status = self.look.status(checkout)?;
            // A file that is deleted from the index has an entry for that, and another.
            let mut states = around(&status, file).map(|it| it.state);
            standing = match states.find(|it| *it != State::Deleted) {
                Some(State::Changed { .. }) => FileStanding::Changed,
                Some(State::Untracked) => FileStanding::Untracked,
                Some(State::Ignored) => FileStanding::Ignored,
                Some(State::Deleted) | None => return Ok(()),
            };
        }
        let metadata = file.symlink_metadata().ok();
        let bytes = metadata.as_ref().map_or(0, fs::Metadata::len);
        let whole = || {
            let is_counted = metadata.is_some_and(|it| it.is_file()) && bytes <= COUNTED_BYTES;
            let content = is_counted.then(|| fs::read(file).ok()).flatten().filter(|it| !it.contains(&0))?;
            Some(content.split_inclusive(|&byte| byte == b'\n').count() as u32)
        };
        let changed = (standing == FileStanding::Changed).then(|| self.changed_lines(file)).flatten();
        let lost =
            LostFile { path: self.look.show(file), standing, lines: changed.unwrap_or_else(whole), bytes };
        self.stakes.doubted.remove(file);
        self.stakes.files.insert(file.to_owned(), lost);
        self.stakes.plan.paths.insert(file.to_owned());
        Ok(())
    }

    /// The larger of what differs from the last commit in the work tree and in the index.
    fn changed_lines(&mut self, file: &Path) -> Option<Option<u32>> {
        let checkout = checkout_of(file.parent()?)?;
        let changes = self.changes.entry(checkout.to_owned()).or_insert_with(|| {
            let mut changes = BTreeMap::new();
            for side in [&["HEAD"][..], &["--cached", "HEAD"]] {
                // Unlike `git diff`, this never refreshes the index.
                let counts =
                    self.look.git(checkout, &[&["diff-index", "--numstat", "-z"], side, &["--"]].concat());
                for record in records(&counts.unwrap_or_default()) {
                    let mut fields = record.as_bytes().splitn(3, |&byte| byte == b'\t');
                    let mut number = || str::from_utf8(fields.next()?).ok()?.parse::<u32>().ok();
                    let lines = number().zip(number()).map(|(added, removed)| added + removed);
                    let path = checkout.join(OsStr::from_bytes(fields.next().unwrap_or_default()));
                    let most = changes.entry(path).or_insert(lines);
                    *most = lines.max(*most);
                }
            }
            changes
        });
        changes.get(file).copied()
    }
}

fn is_gits_own(path: &Path) -> bool {
    path.iter().any(|name| name == ".git")
}
