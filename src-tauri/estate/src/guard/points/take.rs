//! Makes a restore point: looks, saves what has changed, and records it in one transaction.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::{ffi::OsStringExt, fs::MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};
use watchbill_core::base::{id::SessionId, time::Timestamp};
use watchbill_core::model::point::{PointCause, PointId, WhyUnsaved};
use watchbill_core::{Code, Result};

use super::content::Saver;
use super::git_state::Tip;
use super::record::{Draft, Update};
use super::scan::{self, Scanner, Seen};
use super::store::{Series, Store, set_aside_if_damaged};
use super::version::{Entry, Key, Kind, Version, bytes};
use crate::db::store::Keep;
use crate::sys::{files, locate};

/// A checkout with too many files is not counted again for so long.
const REFUSED_FOR: Duration = Duration::from_secs(3600);
const READS: usize = 3;

#[derive(Clone)]
pub(crate) struct Label {
    pub cause: PointCause,
    pub session: Option<SessionId>,
    pub call: Option<String>,
    /// Nobody else can have made the changes. With no session, Watchbill has.
    pub is_author: bool,
    /// The point is synced to the disk, and is not thinned away before then.
    pub kept_until: Option<Timestamp>,
}

impl Label {
    pub const OUTSIDE: Self =
        Self { cause: PointCause::Outside, session: None, call: None, is_author: false, kept_until: None };
}

/// What to look at. By default, all of the series.
#[derive(Default)]
pub(crate) struct Look<'a> {
    /// Only these, as whole paths.
    pub only: Option<&'a [PathBuf]>,
    /// Commits to hold, whether or not a remote has them.
    pub tips: &'a [Tip],
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Taken {
    /// The series' newest point, which is not a new one if nothing had changed.
    pub id: PointId,
    /// The point before it, if this look made it.
    pub after: Option<PointId>,
}

/// The right to add to a series, or to write its files. Nothing is thinned meanwhile.
pub(crate) struct Turn<'a> {
    pub store: &'a Store,
    pub series: &'a Series,
    pub deadline: Instant,
    _locks: [File; 2],
}

impl Store {
    pub fn turn<'a>(&'a self, series: &'a Series, deadline: Instant) -> Result<Turn<'a>> {
        let (own, thinning) = (self.lock_file(series.id)?, self.lock_file("thinning")?);
        let left = || deadline.saturating_duration_since(Instant::now());
        if !files::lock_within(&own, left()) || !files::share_within(&thinning, left()) {
            return Err(
                Code::Locked.because("An earlier one is still being made.", "Later calls will have theirs.")
            );
        }
        Ok(Turn { store: self, series, deadline, _locks: [own, thinning] })
    }
}

impl Turn<'_> {
    pub fn take(&self, look: &Look, label: &Label) -> Result<Taken> {
        self.try_to_take(look, label).map_err(|error| set_aside_if_damaged(self.store.folder(), error))
    }

    fn try_to_take(&self, look: &Look, label: &Label) -> Result<Taken> {
        let Self { store, series, .. } = *self;
        let (mut draft, mut unread) = (Draft::default(), Vec::new());
        let newest = store.newest(series)?;
        let repositories = match (&series.reach, look.only.filter(|_| newest.is_some())) {
            (Some(reach), _) => {
                self.look_at(reach.paths.iter().cloned(), &mut draft, &mut unread)?;
                Some(reach.repositories.clone())
            }
            (None, Some(paths)) => {
                let inside = paths
                    .iter()
                    .map(|it| series.inner(it))
                    .filter(|it| it.is_relative() && !scan::is_passed_over(it));
                let with_folders: HashSet<_> =
                    inside.flat_map(|it| it.ancestors().map(Path::to_owned).collect::<Vec<_>>()).collect();
                self.look_at(with_folders.into_iter(), &mut draft, &mut unread)?;
                None
            }
            (None, None) => Some(self.look_at_all(&mut draft, &mut unread)?),
        };
        let mut saver = Saver::new(store, self.deadline);
        self.read_all(unread, &mut saver, &mut draft)?;
        if let Some(repositories) = repositories {
            self.look_at_git(&repositories, look.tips, &mut saver, &mut draft)?;
        }
        self.record(draft, saver, newest, label)
    }

    /// Gives the repositories that it met.
    fn look_at_all(&self, draft: &mut Draft, unread: &mut Vec<Update>) -> Result<Vec<PathBuf>> {
        let Self { store, series, .. } = *self;
        if series.refused_at.is_some_and(|at| at <= crate::now() && crate::now().since(at) < REFUSED_FOR) {
            return Err(scan::too_many(&series.root));
        }
        let sql = "SELECT folder, stamp FROM folders WHERE series = ?";
        let rows =
            store.db.all(sql, [series.id], |row| Ok((OsString::from_vec(row.get(0)?), row.get(1)?)))?;
        let mut known: HashMap<OsString, i64> = rows.into_iter().collect();
        let scanner = Scanner {
            root: &series.root,
            estate: locate::resolve(&store.layout.estate),
            known: &known,
            seed: store.policy.bytes() ^ store.policy.budget().rotate_left(32),
            deadline: self.deadline,
            count: 0.into(),
        };
        let folders = scanner.scan().inspect_err(|error| {
            let sql = "UPDATE series SET refused_at = ? WHERE id = ?";
            if error.code == Code::Unsupported {
                store.db.write(Keep::Activity, |tx| tx.run(sql, (tx.now.to_string(), series.id))).ok();
            }
        })?;
        let mut repositories = Vec::new();
        for folder in folders {
            known.remove(folder.path.as_os_str());
            repositories.extend(folder.is_repository.then(|| folder.path.clone()));
            if let Some(seen) = folder.seen {
                self.compare_folder(&folder.path, seen, draft, unread)?;
                draft.folders.insert(folder.path, Some(folder.stamp));
            }
        }
        for gone in known.into_keys().map(PathBuf::from) {
            self.compare_folder(&gone, Vec::new(), draft, unread)?;
            draft.folders.insert(gone, None);
        }
        Ok(repositories)
    }

    fn compare_folder(
        &self,
        folder: &Path,
        seen: Vec<Seen>,
        draft: &mut Draft,
        unread: &mut Vec<Update>,
    ) -> Result<()> {
        let live = self
            .store
            .versions("WHERE series = ? AND folder = ? AND until IS NULL", (self.series.id, bytes(folder)))?;
        let mut live: HashMap<_, _> =
            live.into_iter().filter(|it| !it.key.is_gits()).map(|it| (it.key.name.clone(), it)).collect();
        for seen in seen {
            let old = live.remove(&seen.name);
            compare(
                Key { folder: folder.to_owned(), name: seen.name.clone() },
                old,
                Some(seen),
                draft,
                unread,
            );
        }
        live.into_values().for_each(|old| compare(old.key.clone(), Some(old), None, draft, unread));
        Ok(())
    }

    /// Nothing that lies behind a link is looked at.
    fn look_at(
        &self,
        paths: impl Iterator<Item = PathBuf>,
        draft: &mut Draft,
        unread: &mut Vec<Update>,
    ) -> Result<()> {
        for path in paths {
            let whole = self.series.outer(&path);
            let name = path.file_name().unwrap_or_default().to_owned();
            let mut seen =
                files::look_directly(&whole).map(|metadata| Seen::of(name, &metadata, scan::now()));
            for key in [Some(Key::of_folder(&path)), Key::of_file(&path)].into_iter().flatten() {
                let (old, seen) =
                    (self.store.live(self.series, &key)?, seen.take_if(|it| it.name == key.name));
                let stays_opaque = key.name.is_empty() && old.as_ref().is_some_and(|it| it.entry.is_opaque());
                let (folder, before) = (key.folder.clone(), draft.updates.len() + unread.len());
                if !(stays_opaque && seen.is_some()) {
                    compare(key, old, seen, draft, unread);
                }
                if draft.updates.len() + unread.len() > before {
                    draft.folders.insert(folder, Some(0));
                }
            }
        }
        Ok(())
    }

    /// Small files get the room first.
    fn read_all(&self, mut unread: Vec<Update>, saver: &mut Saver, draft: &mut Draft) -> Result<()> {
        let size = |it: &Update| it.new.as_ref().map_or(0, |entry| entry.size);
        let held = |it: &Update| {
            it.old.as_ref().filter(|it| it.entry.kind == Kind::File).map_or(0, |it| it.entry.size)
        };
        let (needed, freed): (u64, u64) =
            (unread.iter().map(size).sum(), unread.iter().chain(&draft.updates).map(held).sum());
        let mut room = u64::MAX;
        // Summing reads a row for every file, so it is not done for an ordinary edit.
        if needed > freed + self.store.policy.room() / 1000 {
            let sql = "SELECT sum(size) FROM versions WHERE series = ? AND until IS NULL AND kind = 1";
            room = (self.store.policy.room() + freed)
                .saturating_sub(self.store.db.number(sql, [self.series.id])? as u64);
            unread.sort_by_key(size);
        }
        for mut update in unread {
            let (path, size) = (self.series.outer(&update.key.path()), size(&update));
            update.new = match update.new.take() {
                Some(link) if link.kind == Kind::Link => {
                    fs::read_link(&path).ok().map(|target| Entry { content: bytes(&target).to_vec(), ..link })
                }
                _ if size > self.store.policy.bytes() => Some(Entry::unsaved(WhyUnsaved::TooLarge, size)),
                _ if size > room => Some(Entry::unsaved(WhyUnsaved::NoRoom, size)),
                _ => {
                    room -= size;
                    read_file(&path, self.store.policy.bytes(), saver)?
                }
            };
            if update.new.as_ref().is_none_or(|it| it.why_unsaved() == Some(WhyUnsaved::Changing)) {
                update.stamp = 0;
                draft.folders.insert(update.key.folder.clone(), Some(0));
            }
            draft.updates.push(update);
        }
        Ok(())
    }
}

fn compare(key: Key, old: Option<Version>, seen: Option<Seen>, draft: &mut Draft, unread: &mut Vec<Update>) {
    let is_same = match (&old, &seen) {
        (Some(old), Some(seen)) => {
            seen.stamp != 0 && seen.stamp == old.stamp && old.entry.kind == seen.entry.kind
        }
        (old, seen) => old.is_none() && seen.is_none(),
    };
    if !is_same {
        let list =
            if seen.as_ref().is_some_and(|it| it.entry.has_content()) { unread } else { &mut draft.updates };
        list.push(Update {
            key,
            old,
            stamp: seen.as_ref().map_or(0, |it| it.stamp),
            new: seen.map(|it| it.entry),
        });
    }
}

/// A file that is written to meanwhile is read again, so that no point holds half of each. `None` if it has gone.
fn read_file(path: &Path, most: u64, saver: &mut Saver) -> Result<Option<Entry>> {
    let state = |it: &fs::Metadata| (it.len(), it.ctime(), it.ctime_nsec());
    let mut size = 0;
    for _ in 0..READS {
        // It may have become a link or a pipe since it was seen.
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let opened = rustix::fs::open(path, flags, Mode::empty()).map(File::from).map_err(io::Error::from);
        let (before, file) = match opened.and_then(|file| Ok((file.metadata()?, file))) {
            Ok(opened) if opened.0.is_file() && opened.0.len() <= most => opened,
            Ok(_) => continue,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(_) => return Ok(Some(Entry::unsaved(WhyUnsaved::Unreadable, size))),
        };
        size = before.len();
        let Ok((content, length)) = saver.save((&file).take(size))? else {
            return Ok(Some(Entry::unsaved(WhyUnsaved::Unreadable, size)));
        };
        if length == size && file.metadata().is_ok_and(|after| state(&after) == state(&before)) {
            return Ok(Some(Entry { kind: Kind::File, mode: before.mode() & 0o7777, size, content }));
        }
    }
    Ok(Some(Entry::unsaved(WhyUnsaved::Changing, size)))
}
