//! One project's store of restore points: a database of its own, which no backup or export holds.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use watchbill_core::base::id::{ApprovalId, ProjectId};
use watchbill_core::base::time::Timestamp;
use watchbill_core::model::{point::PointId, policy::Undo, project::Project};
use watchbill_core::{Code, Error, Result};

use super::version::{Key, Version, bytes, path_from};
use crate::db::store::{Db, Keep, word};
use crate::{Estate, Layout, projects::policy, sys::files};

const FILE: &str = "points.db";
const FORMAT: i64 = 1;

pub(crate) struct Store {
    pub(super) db: Db,
    pub(super) layout: Layout,
    pub project: Project,
    pub policy: Undo,
}

/// The points of one checkout, or of what one held command reaches outside its own.
#[derive(Debug, Clone)]
pub(crate) struct Series {
    pub id: i64,
    /// What its relative paths start from.
    pub root: PathBuf,
    /// `None` for a whole checkout.
    pub reach: Option<Reach>,
    /// When the checkout was last found to have too many files.
    pub refused_at: Option<Timestamp>,
}

/// Exactly these paths, and what git holds in these repositories.
#[derive(Debug, Clone, Default)]
pub(crate) struct Reach {
    pub paths: Vec<PathBuf>,
    pub repositories: Vec<PathBuf>,
}

impl Series {
    /// A path as it is stored, so that it follows a project that is moved.
    pub fn inner(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.root).unwrap_or(path).to_owned()
    }

    pub fn outer(&self, path: &Path) -> PathBuf {
        self.root.join(path).components().collect()
    }
}

pub(crate) fn folder_of(layout: &Layout, project: &ProjectId) -> PathBuf {
    layout.estate.join("points").join(project.as_str())
}

impl Store {
    pub fn open(estate: &Estate, project: &Project) -> Result<Self> {
        Self::under(&estate.layout, project, policy::trusted(&estate.db, &project.id)?.undo)
    }

    /// `None` where no point has been made.
    pub fn existing(estate: &Estate, project: &Project) -> Result<Option<Self>> {
        let exists = folder_of(&estate.layout, &project.id).join(FILE).exists();
        exists.then(|| Self::open(estate, project)).transpose()
    }

    pub fn under(layout: &Layout, project: &Project, policy: Undo) -> Result<Self> {
        let folder = folder_of(layout, &project.id);
        let open = || {
            let db = Db::apart(folder.join(FILE), include_str!("schema.sql"))?;
            match db.number("PRAGMA user_version", ())? {
                FORMAT => Ok(db),
                0 => Err(Code::Corrupt.because("It is empty.", "")),
                _ => Err(Code::Newer.because(
                    format!("The restore points of {} were written by a newer Watchbill.", project.name),
                    "They were left as they are. Upgrade Watchbill.",
                )),
            }
        };
        let db = open().map_err(|error| set_aside_if_damaged(&folder, error))?;
        Ok(Self { db, layout: layout.clone(), project: project.clone(), policy })
    }

    pub(super) fn folder(&self) -> &Path {
        self.db.folder()
    }

    pub(super) fn lock_file(&self, name: impl std::fmt::Display) -> Result<File> {
        files::open_private(&self.folder().join(format!("{name}.lock")))
    }

    /// On the disk.
    pub fn size(&self) -> u64 {
        size_of(self.folder(), false)
    }

    /// With any that has been set aside, which no thinning frees.
    pub fn whole_size(&self) -> u64 {
        size_of(self.folder(), true)
    }

    fn stored<'a>(&self, path: &'a Path) -> &'a [u8] {
        bytes(path.strip_prefix(&self.project.root).unwrap_or(path))
    }

    fn series_where(&self, condition: &str, value: impl rusqlite::ToSql) -> Result<Option<Series>> {
        let sql =
            format!("SELECT id, checkout, paths, repositories, refused_at FROM series WHERE {condition}");
        self.db.one(&sql, [value], |row| {
            let list = |column: usize| -> rusqlite::Result<Vec<PathBuf>> {
                let joined: Vec<u8> = row.get::<_, Option<_>>(column)?.unwrap_or_default();
                let each = joined
                    .split_inclusive(|byte| *byte == 0)
                    .map(|it| path_from(it[..it.len() - 1].to_vec()));
                Ok(each.collect())
            };
            let checkout = row.get::<_, Option<Vec<u8>>>(1)?.map(path_from);
            Ok(Series {
                id: row.get(0)?,
                root: self.project.root.join(checkout.clone().unwrap_or_default()).components().collect(),
                reach: if checkout.is_some() {
                    None
                } else {
                    Some(Reach { paths: list(2)?, repositories: list(3)? })
                },
                refused_at: word(row, 4)?,
            })
        })
    }

    pub fn find_series(&self, checkout: &Path) -> Result<Option<Series>> {
        self.series_where("checkout = ?", self.stored(checkout))
    }

    /// The series of each checkout that has one, whether or not it is still there.
    pub fn checkouts(&self) -> Result<Vec<Series>> {
        let ids =
            self.db.all("SELECT id FROM series WHERE checkout NOT NULL", (), |row| row.get::<_, i64>(0))?;
        ids.into_iter().filter_map(|id| self.series_where("id = ?", id).transpose()).collect()
    }

    pub fn series(&self, checkout: &Path) -> Result<Series> {
        if let Some(series) = self.find_series(checkout)? {
            return Ok(series);
        }
        let sql = "INSERT OR IGNORE INTO series (checkout) VALUES (?)";
        self.db.write(Keep::Activity, |tx| tx.run(sql, [self.stored(checkout)]))?;
        self.find_series(checkout)?.ok_or_else(|| Error::internal("a series was not stored"))
    }

    /// `reach` has whole paths.
    pub fn series_for(&self, request: &ApprovalId, reach: &Reach) -> Result<Series> {
        let joined = |paths: &[PathBuf]| {
            paths.iter().flat_map(|it| [self.stored(it), b"\0"].concat()).collect::<Vec<u8>>()
        };
        let sql = "INSERT INTO series (request, paths, repositories) VALUES (?1, ?2, ?3)
                   ON CONFLICT (request) DO UPDATE SET paths = ?2, repositories = ?3";
        let row = (request.as_str(), joined(&reach.paths), joined(&reach.repositories));
        self.db.write(Keep::Activity, |tx| tx.run(sql, row))?;
        self.series_where("request = ?", request.as_str())?
            .ok_or_else(|| Error::internal("a series was not stored"))
    }

    /// `None` if there is no such point.
    pub fn series_of(&self, point: PointId) -> Result<Option<Series>> {
        self.series_where("id = (SELECT series FROM points WHERE id = ?)", point)
    }

    pub fn newest(&self, series: &Series) -> Result<Option<PointId>> {
        Ok(Some(self.db.number("SELECT max(id) FROM points WHERE series = ?", [series.id])?)
            .filter(|id| *id > 0))
    }

    /// A row that can't be decoded fails this, since a missing one would pass for a file that was not there.
    pub(super) fn versions(&self, condition: &str, values: impl rusqlite::Params) -> Result<Vec<Version>> {
        self.db.whole(|| self.db.all(&format!("{} {condition}", Version::SELECT), values, Version::read))
    }

    pub(super) fn live(&self, series: &Series, key: &Key) -> Result<Option<Version>> {
        let condition = "WHERE series = ? AND folder = ? AND name = ? AND until IS NULL";
        Ok(self.versions(condition, (series.id, bytes(&key.folder), bytes(&key.name)))?.pop())
    }

    /// What the newest point holds that is no file, folder or link.
    pub(super) fn special(&self, series: &Series) -> Result<Vec<Version>> {
        self.versions(
            "INDEXED BY versions_special WHERE series = ? AND kind > 2 AND until IS NULL",
            [series.id],
        )
    }

    pub(super) fn special_at(&self, series: &Series, point: PointId) -> Result<Vec<Version>> {
        let condition = "INDEXED BY versions_special WHERE series = ?1 AND kind > 2 AND since <= ?2 AND (until IS NULL OR until > ?2)";
        self.versions(condition, (series.id, point))
    }
}

/// So that the next point starts a new store.
pub(super) fn set_aside_if_damaged(folder: &Path, error: Error) -> Error {
    if error.code != Code::Corrupt {
        return error;
    }
    let aside = folder.join(format!("damaged-{}", crate::now().unix_millis()));
    if files::make_private_folder(&aside).is_ok() {
        for name in ["-wal", "-shm", ""].map(|end| format!("{FILE}{end}")) {
            fs::rename(folder.join(&name), aside.join(&name)).ok();
        }
    }
    Code::Io.because(
        format!("The restore points in {} are damaged, and can't be rewound to.", folder.display()),
        format!("New ones are made from now on. The old file is in {}.", aside.display()),
    )
}

fn size_of(folder: &Path, is_deep: bool) -> u64 {
    let size = |entry: fs::DirEntry| match entry.metadata() {
        Ok(it) if it.is_dir() && is_deep => size_of(&entry.path(), false),
        other => other.map_or(0, |it| it.len()),
    };
    fs::read_dir(folder).into_iter().flatten().flatten().map(size).sum()
}
