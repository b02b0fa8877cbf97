//! The rules in force, kept in plain files beside the database, for a hook that can't use it.
//!
//! One file lists the projects with their trusted policies, and each session has its own. They are written under the
//! database's write lock, and only when they would differ.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use watchbill_core::Result;
use watchbill_core::base::id::{Digest, ProjectId, SessionId};
use watchbill_core::model::session::{Bounds, Session};
use watchbill_core::model::{harness::Harness, policy::Policy, project::Project};

use crate::db::store::{Tx, json, session_row};
use crate::sys::{files, locate};

const FOLDER: &str = "rules";
const PROJECTS: &str = "projects.json";

/// A row of `projects`, undecoded, so that one which can't be read costs the others nothing.
#[derive(Serialize, Deserialize)]
struct ProjectRow {
    id: ProjectId,
    key: PathBuf,
    doc: String,
    policy: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct SessionRules {
    pub id: SessionId,
    pub project: ProjectId,
    pub bounds: Bounds,
}

pub struct Projects(Vec<ProjectRow>);

impl Projects {
    pub fn read(estate: &Path) -> Option<Self> {
        files::read_json(&estate.join(FOLDER).join(PROJECTS)).map(Self)
    }

    /// The id of the project around a folder, and the checkout that the folder is in.
    pub fn around(&self, folder: &Path) -> Option<(&ProjectId, PathBuf)> {
        locate::upwards(folder).find_map(|top| {
            let row = self.0.iter().find(|row| row.key == top.key() || row.key == top.root())?;
            Some((&row.id, top.checkout))
        })
    }

    pub fn project(&self, id: &ProjectId) -> Option<Project> {
        serde_json::from_str(&self.row(id)?.doc).ok()
    }

    pub fn policy(&self, id: &ProjectId) -> Option<Policy> {
        Policy::parse("The trusted policy", self.row(id)?.policy.as_deref().unwrap_or_default()).ok()
    }

    fn row(&self, id: &ProjectId) -> Option<&ProjectRow> {
        self.0.iter().find(|row| row.id == *id)
    }
}

pub(crate) fn of_session(estate: &Path, harness: Harness, thread: &str) -> Option<SessionRules> {
    files::read_json(&session_file(estate, harness, thread))
}

/// Call it whenever a row of `projects` has changed.
pub(crate) fn keep_projects(tx: &Tx) -> Result<()> {
    let rows = tx.all("SELECT id, key, doc, policy FROM projects ORDER BY id", (), |row| {
        let text = |column| row.get::<_, String>(column);
        Ok(ProjectRow { id: text(0)?.into(), key: text(1)?.into(), doc: text(2)?, policy: row.get(3)? })
    })?;
    keep(&tx.folder().join(FOLDER).join(PROJECTS), &json(&rows)?).map(drop)
}

/// A closed session can be resumed, so its file stays while a task or a rotation binds it.
pub(crate) fn keep_session(tx: &Tx, session: &Session) -> Result<()> {
    let (file, bounds) = (session_file(tx.folder(), session.harness, &session.thread_id), session.bounds());
    if !session.is_live() && bounds.fence.is_none() && bounds.work.is_none() {
        fs::remove_file(file).ok();
        return Ok(());
    }
    let rules = SessionRules { id: session.id.clone(), project: session.project.clone(), bounds };
    // That mends a list which a power cut has cost.
    if keep(&file, &json(&rules)?)? { keep_projects(tx) } else { Ok(()) }
}

/// For when the rows were replaced or removed wholesale.
pub(crate) fn rebuild(tx: &Tx) -> Result<()> {
    keep_projects(tx)?;
    for file in fs::read_dir(tx.folder().join(FOLDER)).into_iter().flatten().flatten() {
        if let Some(SessionRules { id, .. }) = files::read_json(&file.path())
            && tx.number("SELECT count(*) FROM sessions WHERE id = ?", [id.as_str()])? == 0
        {
            fs::remove_file(file.path()).ok();
        }
    }
    tx.all("SELECT doc, tracking FROM sessions WHERE live = 1", (), session_row)?
        .iter()
        .try_for_each(|session| keep_session(tx, session))
}

/// Whether it had to be written.
fn keep(file: &Path, text: &str) -> Result<bool> {
    if fs::read(file).is_ok_and(|kept| kept == text.as_bytes()) {
        return Ok(false);
    }
    files::make_private_folder(file.parent().unwrap_or(file))?;
    files::replace(file, text).map(|()| true)
}

fn session_file(estate: &Path, harness: Harness, thread: &str) -> PathBuf {
    estate
        .join(FOLDER)
        .join(format!("{}.json", &Digest::of_parts(&[harness.as_str(), thread]).as_str()[..32]))
}
