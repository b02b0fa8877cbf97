//! Looks at every file of a checkout, and reads none. The repository's index is not asked: it hides files.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Instant, SystemTime, UNIX_EPOCH};
use std::{io, thread};

use watchbill_core::model::project::{FOLDER, GOAL_FILE};
use watchbill_core::model::{point::WhyUnsaved, policy};
use watchbill_core::{Code, Error, Result};
use watchbill_gate::output::{self, Disk};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::content::too_slow;
use super::version::{Entry, Kind, bytes};
use crate::sys::disk::{Files, PLACEHOLDERS};
use crate::sys::{git, locate};

pub(crate) const MOST_FILES: usize = 300_000;
/// A file that is being put back is written under this name first.
pub(super) const DRAFT: &str = ".watchbill-restoring";
const THREADS: usize = 8;

/// What stat says of one name.
pub(super) struct Seen {
    pub name: OsString,
    /// A file's or a link's content is still to be read.
    pub entry: Entry,
    pub stamp: i64,
}

impl Seen {
    pub fn of(name: OsString, metadata: &Metadata, now: i128) -> Self {
        let mode = metadata.mode() & 0o7777;
        let entry = match metadata.file_type() {
            it if it.is_dir() => return Self::folder(Entry::bare(Kind::Folder, mode)),
            it if it.is_file() => Entry { size: metadata.len(), ..Entry::bare(Kind::File, mode) },
            it if it.is_symlink() => Entry::bare(Kind::Link, 0),
            _ => Entry::unsaved(WhyUnsaved::Special, 0),
        };
        Self { name, entry, stamp: stamp(metadata, now) }
    }

    pub fn folder(entry: Entry) -> Self {
        Self { name: OsString::new(), stamp: (entry.kind as i64 + 1) << 16 | i64::from(entry.mode), entry }
    }
}

/// In nanoseconds.
pub(super) fn now() -> i128 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i128
}

/// 0 for what has changed so lately that it could change again under the same time.
pub(super) fn stamp(it: &Metadata, now: i128) -> i64 {
    let tick: i128 = if it.ctime_nsec() == 0 { 2_000_000_000 } else { 20_000_000 };
    if (now - (i128::from(it.ctime()) * 1_000_000_000 + i128::from(it.ctime_nsec()))).abs() < tick {
        return 0;
    }
    let fields = [
        it.ino() as i64,
        it.len() as i64,
        it.mode().into(),
        it.mtime(),
        it.mtime_nsec(),
        it.ctime(),
        it.ctime_nsec(),
    ];
    xxh3_64_with_seed(fields.map(i64::to_le_bytes).as_flattened(), 0) as i64 | 1
}

/// One stamp for several, in any order. 0 if any of them is.
pub(super) fn combined<'a>(seed: u64, stamps: impl IntoIterator<Item = (&'a OsStr, i64)>) -> i64 {
    let add = |sum: u64, (name, stamp)| {
        (stamp != 0).then(|| sum.wrapping_add(xxh3_64_with_seed(bytes(name), stamp as u64)))
    };
    stamps.into_iter().try_fold(seed, add).map_or(0, |sum| sum as i64 | 1)
}

pub(super) struct Folder {
    /// From the checkout's top.
    pub path: PathBuf,
    pub stamp: i64,
    /// The folder itself and each file in it. `None` if they are as they were.
    pub seen: Option<Vec<Seen>>,
    pub is_repository: bool,
    inner: Vec<PathBuf>,
}

enum Found {
    Folder(Folder),
    /// It is left out if git ignores all that is in it.
    MayBeMade(PathBuf),
    Gone,
}

pub(super) struct Scanner<'a> {
    pub root: &'a Path,
    pub estate: PathBuf,
    /// Each folder's stamp at the last look.
    pub known: &'a HashMap<OsString, i64>,
    /// Changes with the policy's limits, so that what they left out is looked at again.
    pub seed: u64,
    pub deadline: Instant,
    pub count: AtomicUsize,
}

/// Whether no point of a checkout holds this path. Watchbill writes the rest of its own folder again.
pub(super) fn is_passed_over(path: &Path) -> bool {
    let is_copy = |rest: &Path| ![Path::new(""), GOAL_FILE.as_ref(), policy::FILE.as_ref()].contains(&rest);
    path.strip_prefix(FOLDER).is_ok_and(is_copy) || path.iter().any(|name| name == ".git")
}

impl Scanner<'_> {
    pub fn scan(&self) -> Result<Vec<Folder>> {
        let (mut folders, mut level, mut doubted) = (Vec::new(), vec![(PathBuf::new(), true)], Vec::new());
        while !level.is_empty() {
            for found in self.visit_all(&std::mem::take(&mut level))? {
                match found {
                    Found::Folder(mut folder) => {
                        level.extend(folder.inner.drain(..).map(|path| (path, false)));
                        folders.push(folder);
                    }
                    Found::MayBeMade(path) => doubted.push(path),
                    Found::Gone => {}
                }
            }
            if level.is_empty() {
                for (path, is_ignored) in self.ask_git(std::mem::take(&mut doubted)) {
                    match is_ignored {
                        true => folders.push(self.opaque(&path, Entry::bare(Kind::Made, 0))),
                        false => level.push((path, true)),
                    }
                }
            }
        }
        Ok(folders)
    }

    /// With each folder, whether it is known to be no tool's.
    fn visit_all(&self, level: &[(PathBuf, bool)]) -> Result<Vec<Found>> {
        let next = AtomicUsize::new(0);
        let work = || {
            let mine = std::iter::from_fn(|| level.get(next.fetch_add(1, Ordering::Relaxed)));
            mine.map(|(path, is_kept)| self.visit(path, *is_kept)).collect::<Result<Vec<_>>>()
        };
        let cores = || thread::available_parallelism().map_or(1, usize::from).min(THREADS);
        let helpers = if level.len() < 2 * THREADS { 0 } else { cores() - 1 };
        thread::scope(|scope| {
            let helpers: Vec<_> = (0..helpers).map(|_| scope.spawn(work)).collect();
            helpers.into_iter().try_fold(work()?, |mut all, helper| {
                all.extend(helper.join().map_err(|_| Error::internal("a look at a folder panicked"))??);
                Ok(all)
            })
        })
    }

    fn visit(&self, path: &Path, is_kept: bool) -> Result<Found> {
        if Instant::now() >= self.deadline {
            return Err(too_slow());
        }
        let (whole, is_top) = (self.root.join(path), path.as_os_str().is_empty());
        let listed = whole.symlink_metadata().and_then(|own| {
            let entries =
                fs::read_dir(&whole)?.take(MOST_FILES + 1).map(|it| it.map(|it| (it.file_name(), it)));
            Ok((own, entries.collect::<io::Result<Vec<_>>>()?))
        });
        let (own, entries) = match listed {
            Ok(listed) if listed.0.is_dir() => listed,
            Err(cause) if !matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(Found::Folder(self.opaque(path, Entry::unsaved(WhyUnsaved::Unreadable, 0))));
            }
            _ => return Ok(Found::Gone),
        };
        let is_repository = entries.iter().any(|(name, _)| name == ".git");
        if !is_top && (whole == self.estate || is_repository && locate::is_linked_worktree(&whole)) {
            return Ok(Found::Folder(self.opaque(path, Entry::bare(Kind::Apart, 0))));
        }
        if !is_kept && !is_repository && output::is_made_folder(&whole, &Listing(&whole, &entries)) {
            return Ok(Found::MayBeMade(path.to_owned()));
        }
        if self.count.fetch_add(entries.len(), Ordering::Relaxed) + entries.len() > MOST_FILES {
            return Err(too_many(self.root));
        }
        let (now, is_watchbills) = (now(), path == Path::new(FOLDER));
        let (mut seen, mut inner) = (vec![Seen::of(OsString::new(), &own, now)], Vec::new());
        for (name, entry) in entries {
            let is_folder = entry.file_type().is_ok_and(|it| it.is_dir());
            // A submodule's `.git` is a file like another.
            let is_left = name == DRAFT
                || name == ".git" && (is_folder || is_top)
                || is_watchbills && is_passed_over(&path.join(&name))
                || bytes(&name).ends_with(b".pyc")
                    && !is_folder
                    && output::is_bytecode(&whole.join(&name), &Files);
            match (is_left, is_folder) {
                (true, _) => {}
                (false, true) => inner.push(path.join(name)),
                (false, false) => match entry.metadata() {
                    Ok(metadata) if !metadata.is_dir() => seen.push(Seen::of(name, &metadata, now)),
                    Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                        seen.push(Seen { name, entry: Entry::unsaved(WhyUnsaved::Unreadable, 0), stamp: 1 });
                    }
                    _ => {}
                },
            }
        }
        Ok(Found::Folder(Folder { is_repository, inner, ..self.folder(path, seen) }))
    }

    fn folder(&self, path: &Path, seen: Vec<Seen>) -> Folder {
        let stamp = combined(self.seed, seen.iter().map(|it| (it.name.as_os_str(), it.stamp)));
        let is_same = stamp != 0 && self.known.get(path.as_os_str()) == Some(&stamp);
        Folder {
            path: path.to_owned(),
            stamp,
            seen: (!is_same).then_some(seen),
            is_repository: false,
            inner: Vec::new(),
        }
    }

    fn opaque(&self, path: &Path, entry: Entry) -> Folder {
        self.folder(path, vec![Seen::folder(entry)])
    }

    /// Whether git ignores all that is in each. Where there is no git, the proof that a tool made it is enough.
    fn ask_git(&self, folders: Vec<PathBuf>) -> Vec<(PathBuf, bool)> {
        let mut by_repository: BTreeMap<Option<PathBuf>, Vec<PathBuf>> = BTreeMap::new();
        for folder in folders {
            let repository = folder.ancestors().skip(1).find(|it| self.root.join(it).join(".git").exists());
            by_repository.entry(repository.map(Path::to_owned)).or_default().push(folder);
        }
        let mut answers = Vec::new();
        for (repository, folders) in by_repository {
            for some in folders.chunks(500) {
                let heeded = repository.as_ref().map_or(Some(Vec::new()), |it| self.not_ignored(it, some));
                let is_ignored = |folder: &PathBuf| {
                    let from = |all: &[PathBuf]| all.get(all.partition_point(|it| it < folder)).cloned();
                    heeded.as_ref().is_some_and(|all| from(all).is_none_or(|it| !it.starts_with(folder)))
                };
                answers.extend(some.iter().map(|folder| (folder.clone(), is_ignored(folder))));
            }
        }
        answers
    }

    /// Sorted. `None` if git does not say.
    fn not_ignored(&self, repository: &Path, folders: &[PathBuf]) -> Option<Vec<PathBuf>> {
        let mut list =
            vec!["--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"];
        for folder in folders {
            list.push(folder.strip_prefix(repository).ok()?.to_str()?);
        }
        let listing = git::output(&self.root.join(repository), &list, &[], self.deadline).ok()?;
        let files = git::records(&listing).map(|name| repository.join(name));
        let mut files: Vec<_> =
            files.filter(|file| !PLACEHOLDERS.iter().any(|it| file.ends_with(it))).collect();
        files.sort();
        Some(files)
    }
}

pub(super) fn too_many(checkout: &Path) -> Error {
    Code::Unsupported.because(
        format!("{} has more than {MOST_FILES} files, so it has no restore points.", checkout.display()),
        "Move what is not the project's work out of it. Commands that the gate holds are still saved for Undo.",
    )
}

/// Answers for one folder from its names, which have been read already.
struct Listing<'a>(&'a Path, &'a [(OsString, fs::DirEntry)]);

impl Disk for Listing<'_> {
    fn holds(&self, folder: &Path, name: &str) -> bool {
        match folder.as_os_str() == self.0.as_os_str() && !name.starts_with('*') {
            true => self.1.iter().any(|(each, _)| each == name),
            false => Files.holds(folder, name),
        }
    }

    fn start(&self, file: &Path) -> Option<Vec<u8>> {
        Files.start(file)
    }

    /// That a folder's files are empty excuses deleting it, and is no proof that a tool can make them again.
    fn every_file(&self, _: &Path, _: &dyn Fn(&Path) -> bool) -> bool {
        false
    }
}
