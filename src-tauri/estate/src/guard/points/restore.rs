//! Puts back what a point holds. It follows no link, and deletes or replaces only what a later point holds.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use watchbill_core::base::{id::Digest, text};
use watchbill_core::model::point::{PointId, Rewind};
use watchbill_core::{Error, Result};

use super::difference::Change;
use super::restore_git::GitMove;
use super::scan::DRAFT;
use super::take::{Label, Look, Turn};
use super::version::{Entry, Kind};
use crate::sys::{files, locate};

/// How much of a point is put back.
pub(crate) enum Scope<'a> {
    All,
    /// These files and folders, as whole paths, and no branch of the checkout's.
    Beneath(&'a [PathBuf]),
    /// What differs between two points. With no second, all that the first holds.
    Call(PointId, Option<PointId>),
    /// Of that, only the files that were found to be wiped.
    Wiped(PointId, PointId),
}

pub(crate) struct Plan {
    pub wanted: PointId,
    /// It holds all that the plan replaces.
    pub present: PointId,
    /// `old` is what is wanted, and `new` what is there.
    files: BTreeMap<PathBuf, Change>,
    git: Vec<GitMove>,
    skipped: Vec<String>,
    /// What is expected to be skipped, until it has been tried.
    foreseen: Vec<String>,
    /// The paths that differ, and that one of the two points knows nothing of.
    unsaved: BTreeSet<PathBuf>,
    /// The folders of build output, then or now.
    made: Vec<PathBuf>,
}

impl Turn<'_> {
    /// Saves the present under `label`, and works out the way from there.
    pub fn plan(&self, wanted: PointId, scope: &Scope, label: &Label) -> Result<Plan> {
        let Self { store, series, .. } = *self;
        let mut present = self.take(&Look::default(), label)?.id;
        let mut difference = store.difference(series, wanted, present)?;
        // A file that was edited in a tool's folder is looked at only when it is named.
        let apart = store.opaque_at(series, present)?;
        let is_reachable =
            |path: &Path| path.ancestors().all(|it| apart.get(it).is_none_or(|kind| *kind == Kind::Made));
        let unseen = difference
            .hidden
            .iter()
            .filter(|(path, it)| it.new.is_none() && it.has_content() && is_reachable(path));
        let unseen: Vec<_> = unseen.map(|(path, _)| series.outer(path)).collect();
        if !unseen.is_empty() {
            present = self.take(&Look { only: Some(&unseen), ..Look::default() }, label)?.id;
            difference = store.difference(series, wanted, present)?;
            let is_gone = |(path, it): &(PathBuf, Change)| it.new.is_none() && is_reachable(path);
            difference.files.extend(std::mem::take(&mut difference.hidden).into_iter().filter(is_gone));
        }

        let call = match *scope {
            Scope::Call(before, Some(after)) | Scope::Wiped(before, after) => {
                Some(store.difference(series, before, after)?)
            }
            _ => None,
        };
        let named: Vec<_> = if let Scope::Beneath(paths) = scope {
            paths.iter().map(|it| series.inner(it)).collect()
        } else {
            Vec::new()
        };
        let in_call = |path: &Path| call.as_ref().and_then(|it| it.files.get(path));
        let is_meant = |path: &Path| match scope {
            Scope::All | Scope::Call(_, None) => true,
            Scope::Beneath(_) => named.iter().any(|it| path.starts_with(it)),
            Scope::Call(..) => in_call(path).is_some(),
            Scope::Wiped(..) => in_call(path).and_then(|it| it.old.as_ref()).is_some_and(|it| it.is_wiped),
        };
        let mut files = widened(difference.files, is_meant);
        let (mut skipped, mut unsaved) = (Vec::new(), BTreeSet::new());
        let is_rewind = matches!(scope, Scope::All | Scope::Beneath(_));
        // A submodule that has been made again has a folder there.
        files.retain(|path, _| {
            series.reach.is_some() || !path.ends_with(".git") || !series.outer(path).is_dir()
        });
        files.retain(|path, change| {
            let why = change.entries().map(|it| it.and_then(Entry::why_unsaved));
            skipped.extend(match why {
                [Some(why), _] => {
                    Some(format!("{}: it was not saved then, because {}", shown(path), why.in_words()))
                }
                [None, Some(why)] => {
                    Some(format!("{}: it can't be saved now, because {}", shown(path), why.in_words()))
                }
                [None, None] => {
                    let is_gone_output =
                        matches!(change.entries(), [Some(Entry { kind: Kind::Made, .. }), None]);
                    (is_rewind && is_gone_output)
                        .then(|| format!("{}: it is build output, which is not saved", shown(path)))
                }
            });
            unsaved.extend(why.iter().any(Option::is_some).then(|| path.clone()));
            !change.entries().into_iter().flatten().any(Entry::is_opaque)
        });

        let mut git = Vec::new();
        for (repository, [then, now]) in difference.repositories {
            let Some(then) = then else { continue };
            let checkout = series.outer(&repository);
            git.extend(match scope {
                Scope::Wiped(before, after) => {
                    let wiped = store.wiped_entries(series, [*before, *after])?.remove(&repository);
                    wiped.zip(now).map(|((names, _), now)| GitMove::restaging(checkout, then, now, names))
                }
                Scope::Beneath(_) if repository.as_os_str().is_empty() || !is_meant(&repository) => None,
                Scope::All | Scope::Beneath(_) => {
                    let mut step =
                        GitMove::rewinding(checkout, &store.project.root, then, now, self.deadline)?;
                    self.foresee(&mut step, wanted)?;
                    Some(step)
                }
                Scope::Call(before, None) => {
                    let first = store.git_states_at(series, *before)?.remove(&repository);
                    Some(GitMove::undoing(checkout, then, now, [first, None]))
                }
                Scope::Call(..) => {
                    let sides = call.as_ref().and_then(|it| it.repositories.get(&repository)).cloned();
                    sides.map(|sides| GitMove::undoing(checkout, then, now, sides))
                }
            });
        }
        skipped.extend(git.iter().flat_map(|it| it.skipped.clone()));
        if matches!(scope, Scope::All) && series.reach.is_none() && series.root == store.project.root {
            skipped.extend(self.orphans()?);
        }
        let foreseen = git.iter().flat_map(GitMove::awaited_in_words).collect();
        let opaque = store.opaque_at(series, wanted)?.into_iter().chain(apart);
        let made = opaque.filter(|(_, kind)| *kind == Kind::Made).map(|(path, _)| path).collect();
        Ok(Plan { wanted, present, files, git, skipped, foreseen, unsaved, made })
    }

    /// The linked worktrees whose record went with the repository. Each needs a rewind of its own.
    fn orphans(&self) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        for other in self.store.checkouts()?.iter().filter(|it| locate::orphaned_from(&it.root).is_some()) {
            let sql = "SELECT max(id) FROM points WHERE series = ?1 AND EXISTS (SELECT 1 FROM versions INDEXED BY versions_special
                WHERE series = ?1 AND kind > 2 AND kind = 3 AND folder = x'' AND since <= id AND (until IS NULL OR until > id))";
            let (place, last) =
                (self.store.layout.short(&other.root), self.store.db.number(sql, [other.id])?);
            lines.extend((last > 0).then(|| {
                format!("the worktree {place}: git no longer knows it. To join it again, run `watchbill rewind {last}` there")
            }));
        }
        Ok(lines)
    }

    /// Each step leaves a whole file, and can be done again, so one that is killed is finished by planning anew.
    pub fn carry_out(&self, plan: &mut Plan) -> Result<()> {
        let Plan { wanted, files, git, skipped, foreseen, .. } = plan;
        foreseen.clear();
        let repositories = self.store.git_states_at(self.series, *wanted)?;
        repositories
            .keys()
            .try_for_each(|it| super::restore_git::must_be_unlocked(&self.series.outer(it)))?;
        git.iter().try_for_each(|it| it.remake_worktree(&self.store.project.root))?;

        let mut blocked = BTreeSet::new();
        for (path, change) in files.iter().rev() {
            let whole = self.series.outer(path);
            if !clear(&whole, change.entries()).map_err(|cause| Error::io("replace", &whole, cause))? {
                blocked.insert(path.clone());
            }
        }
        for (path, change) in files.iter() {
            let (whole, [Some(entry), _]) = (self.series.outer(path), change.entries()) else { continue };
            if blocked.contains(path)
                || !make_way(&whole).map_err(|cause| Error::io("restore", &whole, cause))?
            {
                skipped
                    .push(format!("{}: a folder or a link that is not saved stands in its way", shown(path)));
            } else {
                self.make(&whole, entry)?.map_err(|cause| Error::io("restore", &whole, cause))?;
            }
        }
        // Last, since a folder's mode can forbid writing in it.
        for (path, change) in files.iter().rev() {
            let (whole, [Some(Entry { kind: Kind::Folder, mode, .. }), _]) =
                (self.series.outer(path), change.entries())
            else {
                continue;
            };
            if files::is_direct(&whole) {
                fs::set_permissions(&whole, Permissions::from_mode(*mode))
                    .map_err(|cause| Error::io("restore", &whole, cause))?;
            }
        }
        if self.series.reach.is_some() {
            self.unpack_all(*wanted)?;
        }
        for step in git {
            skipped.extend(self.move_git(step, *wanted)?);
        }
        Ok(())
    }

    fn make(&self, path: &Path, entry: &Entry) -> Result<io::Result<()>> {
        if entry.kind == Kind::Folder {
            return Ok(if path.symlink_metadata().is_ok_and(|it| it.is_dir()) {
                Ok(())
            } else {
                fs::create_dir(path)
            });
        }
        let draft = path.with_file_name(DRAFT);
        fs::remove_file(&draft).ok();
        let written = if entry.kind == Kind::Link {
            symlink(OsStr::from_bytes(&entry.content), &draft)
        } else {
            match File::options().write(true).create_new(true).mode(0o600).open(&draft) {
                Ok(file) => self
                    .store
                    .copy(&entry.content, &file)?
                    .and_then(|()| file.set_permissions(Permissions::from_mode(entry.mode))),
                Err(cause) => Err(cause),
            }
        };
        Ok(written.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| drop(fs::remove_file(&draft))))
    }
}

/// The changes that are meant, with the folders that they need, and what is in a folder that must make way for a file.
fn widened(all: BTreeMap<PathBuf, Change>, is_meant: impl Fn(&Path) -> bool) -> BTreeMap<PathBuf, Change> {
    let is_folder = |it: Option<&Entry>| it.map(|it| it.kind == Kind::Folder);
    let (mut needed, mut swapped) = (BTreeSet::new(), BTreeSet::new());
    for (path, change) in all.iter().filter(|(path, _)| is_meant(path)) {
        needed.extend(path.ancestors().skip(1).filter(|_| change.old.is_some()).map(Path::to_owned));
        swapped.extend(
            matches!(change.entries().map(is_folder), [Some(one), Some(other)] if one != other)
                .then(|| path.clone()),
        );
    }
    let is_wanted = |(path, change): &(PathBuf, Change)| {
        is_meant(path)
            || needed.contains(path) && is_folder(change.entries()[1]) != Some(true)
            || path.ancestors().any(|it| swapped.contains(it))
    };
    all.into_iter().filter(is_wanted).collect()
}

/// Takes away what is not to be replaced in one step. False for a folder that still holds something.
fn clear(path: &Path, [wanted, present]: [Option<&Entry>; 2]) -> io::Result<bool> {
    let Some(there) = files::look_directly(path) else { return Ok(true) };
    if present.is_none() {
        return Ok(!there.is_dir() || wanted.is_some_and(|it| it.kind == Kind::Folder));
    }
    match (wanted.map(|it| it.kind == Kind::Folder), there.is_dir()) {
        (Some(true), true) | (Some(false), false) => Ok(true),
        (_, false) => fs::remove_file(path).map(|()| true),
        (_, true) => match fs::remove_dir(path) {
            Err(cause) if cause.kind() == io::ErrorKind::DirectoryNotEmpty => Ok(false),
            outcome => outcome.map(|()| true),
        },
    }
}

/// Makes the folders above a path. False if a link or a file stands where one is needed.
fn make_way(path: &Path) -> io::Result<bool> {
    let Some(folder) = path.parent() else { return Ok(true) };
    let nearest = folder.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(folder);
    let is_free = nearest.is_dir() && files::is_direct(nearest);
    if is_free { fs::create_dir_all(folder).map(|()| true) } else { Ok(false) }
}

pub(super) fn shown(path: &Path) -> String {
    text::one_line(&path.to_string_lossy())
}

impl Plan {
    /// Whether it changes this path, or anything beneath it.
    pub fn names(&self, path: &Path) -> bool {
        self.files.range(path.to_owned()..).next().is_some_and(|(first, _)| first.starts_with(path))
    }

    /// Whether it leaves this path, or anything beneath it, for want of a copy.
    pub fn lacks(&self, path: &Path) -> bool {
        self.unsaved.iter().any(|it| it.starts_with(path) || path.starts_with(it))
    }

    pub fn is_output(&self, path: &Path) -> bool {
        self.made.iter().any(|folder| path.starts_with(folder))
    }

    /// What it does, for the owner. It has no `saved` point yet.
    pub fn summary(&self, root: &Path) -> Rewind {
        let files = || self.files.iter().filter(|(_, it)| it.has_content());
        let git: Vec<String> = self.git.iter().flat_map(|it| it.in_words(root)).collect();
        let replaced = files().flat_map(|(path, it)| {
            [path.as_os_str().as_bytes(), it.entries()[1].map_or(&[], |it| &it.content[..])]
        });
        let digest =
            Digest::of(replaced.chain(git.iter().map(String::as_bytes)).collect::<Vec<_>>().join(&0));
        Rewind {
            checkout: root.to_owned(),
            changed: files().map(|(path, _)| shown(path)).collect(),
            deleted: files()
                .filter(|(_, it)| !it.entries()[0].is_some_and(Entry::has_content))
                .map(|(path, _)| shown(path))
                .collect(),
            later_commits: self.git.iter().flat_map(|it| it.later_commits.clone()).collect(),
            skipped: [&self.foreseen[..], &self.skipped].concat(),
            saved: None,
            git,
            digest,
        }
    }
}
