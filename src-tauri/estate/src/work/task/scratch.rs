//! Looks at what a run did in a scratch checkout: which files it opened, and what it left behind.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File, FileTimes};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::sys::{git, locate};

/// A file's time of last reading is put back to this, and the system moves it when the file is next read.
const LONG_AGO: Duration = Duration::from_secs(86_400);

/// Each file's size and times of change. A folder has none, since what is in it speaks for it.
type Stock = HashMap<PathBuf, Option<(u64, i64, i64)>>;

pub(super) struct Scratch<'a> {
    checkout: &'a Path,
    watched: BTreeSet<String>,
    /// Whether this file system notes when a file is read.
    notes_reading: bool,
    stock: Stock,
    /// No watched file was written later.
    written: SystemTime,
}

impl<'a> Scratch<'a> {
    pub fn watch(checkout: &'a Path, watched: BTreeSet<String>) -> Self {
        // A worktree's `.git` is a small file.
        let probe = checkout.join(".git");
        let notes_reading = mark_unread(&probe) && fs::read(&probe).is_ok() && was_read(&probe);
        let scratch =
            Self { checkout, watched, notes_reading, stock: Stock::new(), written: SystemTime::now() };
        scratch.forget_reading();
        scratch
    }

    /// The watched files that were seen to be read since the checkout was made, or last turned into another.
    pub fn opened(&self) -> BTreeSet<String> {
        let is_opened =
            |path: &&String| self.notes_reading && self.file(path).is_some_and(|it| was_read(&it));
        self.watched.iter().filter(is_opened).cloned().collect()
    }

    pub fn take_stock(&mut self) {
        self.stock = stock_of(self.checkout);
    }

    /// Takes away what the last run made, and checks out `commit`, which differs in `swapped`. False if the checkout
    /// can't be shown to be as good as a new one, as when the run changed something that was there before it.
    pub fn turn_into(&mut self, commit: &str, swapped: &BTreeSet<String>) -> bool {
        let now = stock_of(self.checkout);
        let is_plain =
            |path: &String| self.file(path).is_some() || self.checkout.join(path).symlink_metadata().is_err();
        let is_intact = self.stock.iter().all(|(path, stamp)| now.get(path) == Some(stamp));
        if !(self.notes_reading && is_intact && swapped.iter().all(is_plain)) {
            return false;
        }
        let mut made: Vec<_> = now.iter().filter(|(path, _)| !self.stock.contains_key(*path)).collect();
        // A folder comes after what is in it. One that holds a build's cache stays.
        made.sort_unstable_by(|one, other| other.0.cmp(one.0));
        let is_swept = made.into_iter().all(|(path, stamp)| match stamp {
            Some(_) => fs::remove_file(path).is_ok(),
            None => fs::remove_dir(path).is_ok() || path.is_dir(),
        });
        if !is_swept || git::act(self.checkout, &["checkout", "--quiet", "--detach", commit, "--"]).is_err() {
            return false;
        }
        // Python and make take a file of the same size and the same second for the same file.
        self.written = SystemTime::now().max(self.written + Duration::from_secs(1));
        let is_dated = swapped
            .iter()
            .filter_map(|path| self.file(path))
            .all(|file| File::open(file).and_then(|it| it.set_modified(self.written)).is_ok());
        self.forget_reading();
        is_dated && swapped.iter().all(|path| self.file(path).is_some() || !self.checkout.join(path).exists())
    }

    fn forget_reading(&self) {
        for file in self.watched.iter().filter_map(|path| self.file(path)) {
            mark_unread(&file);
        }
    }

    /// Never one that a link leads to, which could be anywhere.
    fn file(&self, path: &str) -> Option<PathBuf> {
        Some(self.checkout.join(path)).filter(|it| it.is_file() && locate::resolve(it) == *it)
    }
}

fn mark_unread(file: &Path) -> bool {
    let times = FileTimes::new().set_accessed(SystemTime::UNIX_EPOCH + LONG_AGO);
    File::open(file).and_then(|it| it.set_times(times)).is_ok()
}

fn was_read(file: &Path) -> bool {
    file.metadata().and_then(|it| it.accessed()).is_ok_and(|at| at > SystemTime::UNIX_EPOCH + LONG_AGO)
}

/// A build's cache is left out. Its tool knows when it is stale, and building it again can take minutes.
fn stock_of(checkout: &Path) -> Stock {
    let (mut stock, mut folders) = (Stock::new(), vec![checkout.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, Ok(about)) = (entry.path(), entry.metadata()) else { continue };
            if !about.is_dir() {
                stock.insert(path, Some((about.len(), about.ctime(), about.ctime_nsec())));
            } else if !path.join("CACHEDIR.TAG").exists() || path.join("pyvenv.cfg").exists() {
                folders.push(path.clone());
                stock.insert(path, None);
            }
        }
    }
    stock
}
