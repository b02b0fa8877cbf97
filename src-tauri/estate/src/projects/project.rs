//! Registered projects.

use std::path::{Path, PathBuf};

use watchbill_core::base::{id::ProjectId, text};
use watchbill_core::model::event::Topic;
use watchbill_core::model::project::{self, Project};
use watchbill_core::{Code, Result};

use crate::db::store::{Db, Keep, Tx, json};
use crate::sys::locate::{self, Top};
use crate::{Estate, db::rule_files};

/// In `.watchbill`, so that it travels with the folder.
pub(crate) const ID_FILE: &str = "project-id";

pub fn projects(estate: &Estate) -> Result<Vec<Project>> {
    estate.db.docs("SELECT doc FROM projects ORDER BY id", ())
}

pub fn get(estate: &Estate, id: &ProjectId) -> Result<Project> {
    load(&estate.db, id)
}

pub fn set_project_watch_only(estate: &Estate, id: &ProjectId, on: bool) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| {
        let project = Project { watch_only: on, ..load(tx, id)? };
        save(tx, &project, if on { "Watch only turned on" } else { "Watch only turned off" })
    })
}

pub(crate) fn load(db: &Db, id: &ProjectId) -> Result<Project> {
    db.doc("SELECT doc FROM projects WHERE id = ?", [id.as_str()])?
        .ok_or_else(|| Code::NotFound.because(format!("There is no project {id}."), "Connect it first."))
}

pub(crate) fn save(tx: &Tx, project: &Project, event: &str) -> Result<()> {
    tx.run("UPDATE projects SET doc = ? WHERE id = ?", (json(project)?, project.id.as_str()))?;
    rule_files::keep_projects(tx)?;
    tx.event(Topic::Projects, &project.id, None, event)
}

/// The git common directory, or a plain folder's own path.
pub(crate) fn key(db: &Db, id: &ProjectId) -> Result<PathBuf> {
    let key =
        db.one("SELECT key FROM projects WHERE id = ?", [id.as_str()], |row| row.get::<_, String>(0))?;
    Ok(key.unwrap_or_default().into())
}

/// The registered project around a folder, and the checkout that the folder is in.
pub fn around(db: &Db, folder: &Path) -> Result<Option<(Project, PathBuf)>> {
    for top in locate::upwards(folder) {
        if let Some(project) = by_top(db, &top)? {
            return Ok(Some((project, top.checkout)));
        }
    }
    Ok(None)
}

/// The second key finds a plain folder that has since become a repository.
pub(crate) fn by_top(db: &Db, top: &Top) -> Result<Option<Project>> {
    let keys = [top.key().to_string_lossy(), top.root().to_string_lossy()];
    let project: Option<Project> = db.doc("SELECT doc FROM projects WHERE key IN (?, ?)", keys)?;
    Ok(project.map(|project| Project { is_git: top.common.is_some(), ..project }))
}

/// The root of the project that a folder seems to be in, for when the database can't say.
pub(crate) fn marked_root(folder: &Path) -> Option<PathBuf> {
    let mut roots = locate::upwards(folder).map(|top| top.root().to_owned());
    roots.find(|root| root.join(project::FOLDER).join(".gitignore").is_file())
}

/// What connecting a folder would register: the repository around it, or else the folder itself.
pub(crate) fn top_of(folder: &Path) -> Result<Top> {
    let checkout = folder.canonicalize().unwrap_or_default();
    if !checkout.is_dir() || checkout.to_str().is_none() {
        let fault = if checkout.is_dir() { "A name is not UTF-8 in" } else { "There is no folder at" };
        return Err(Code::Invalid
            .because(format!("{fault} {}.", folder.display()), "Choose the folder that holds the project."));
    }
    let repository = locate::upwards(&checkout).find(|top| top.common.is_some());
    Ok(repository.unwrap_or(Top { checkout, common: None }))
}

pub(crate) fn name_of(root: &Path) -> String {
    text::one_line(&root.file_name().unwrap_or(root.as_os_str()).to_string_lossy())
}

pub(crate) fn register(tx: &Tx, top: &Top) -> Result<Project> {
    let known = by_top(tx, top)?;
    let project = known.clone().unwrap_or_else(|| Project {
        id: crate::new_id(),
        name: name_of(top.root()),
        root: top.root().to_owned(),
        is_git: top.common.is_some(),
        watch_only: false,
        disconnected: false,
        identity: None,
    });
    tx.run(
        "INSERT INTO projects (id, key, doc) VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET key = ?2, doc = ?3",
        (project.id.as_str(), top.key().to_string_lossy(), json(&project)?),
    )?;
    rule_files::keep_projects(tx)?;
    if known.is_none() {
        tx.event(Topic::Projects, &project.id, None, "Connected")?;
    }
    if project.disconnected {
        let project = Project { disconnected: false, ..project };
        // Its cards come back to the Inbox.
        tx.event(Topic::Approvals, &project.id, None, "")?;
        return save(tx, &project, "Connected again").map(|()| project);
    }
    Ok(project)
}
