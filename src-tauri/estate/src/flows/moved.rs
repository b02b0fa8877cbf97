//! Following a project whose folder has been moved or renamed, or was a worktree that has gone.

use std::path::{Path, PathBuf};

use serde_json::Value;
use watchbill_core::base::id::ProjectId;
use watchbill_core::model::event::Topic;
use watchbill_core::model::project::{FOLDER, Project};
use watchbill_core::{Code, Result};

use crate::db::store::{Keep, Tx, json, parsed};
use crate::projects::project::{self, ID_FILE};
use crate::sys::locate::{self, Top};
use crate::sys::{faults, files, git};
use crate::{Estate, projects::policy, views::copies, work::worktree};

/// The columns whose JSON names a checkout, and the keys under which it does.
const STORED: &[(&str, &str)] = &[
    ("sessions", "doc"),
    ("sessions", "tracking"),
    ("leases", "doc"),
    ("tasks", "doc"),
    ("handoffs", "doc"),
    ("launches", "doc"),
];

const PATH_KEYS: &[&str] = &["checkout", "leased", "worktree"];

/// As `project::around`, but a project that has been moved here is followed first.
pub(crate) fn project_around(estate: &Estate, folder: &Path) -> Result<Option<(Project, PathBuf)>> {
    follow_to(estate, folder, false)
}

/// A disconnected project is left as it is, unless it `is_connecting` again.
pub(crate) fn follow_to(
    estate: &Estate,
    folder: &Path,
    is_connecting: bool,
) -> Result<Option<(Project, PathBuf)>> {
    let is_followed = |it: &Project| is_connecting || !it.disconnected;
    if let Some((project, checkout)) = project::around(&estate.db, folder)? {
        let may_be_gone = checkout != project.root && is_followed(&project);
        return Ok(Some((if may_be_gone { rehomed(estate, project)? } else { project }, checkout)));
    }
    for top in locate::upwards(folder) {
        let Ok(Some(id)) = files::read_edited(&top.root().join(FOLDER).join(ID_FILE)) else { continue };
        let named: Option<Project> = estate.db.doc("SELECT doc FROM projects WHERE id = ?", [id.trim()])?;
        // While the original is still there, this is a copy of it.
        let is_gone = |it: &Project| matches!(it.root.try_exists(), Ok(false));
        if let Some(project) =
            named.filter(is_followed).filter(is_gone).filter(|_| top.root().to_str().is_some())
        {
            follow_move(estate, project, &top)?;
            break;
        }
    }
    project::around(&estate.db, folder)
}

/// A bare repository has no main checkout, so one of its worktrees stands in. When that goes, another does.
pub(crate) fn rehomed(estate: &Estate, project: Project) -> Result<Project> {
    // An ordinary repository's own folder, which is the common case, costs one look.
    if !project.is_git || project.root.join(".git").is_dir() {
        return Ok(project);
    }
    let common = project::key(&estate.db, &project.id)?;
    if common.ends_with(".git") || locate::common_directory(&project.root).as_ref() == Some(&common) {
        return Ok(project);
    }
    let lasts = |it: &PathBuf| it.to_str().is_some() && !worktree::is_scratch(it);
    let Some(root) = locate::worktrees_of(&common).into_iter().find(lasts) else { return Ok(project) };
    if estate.db.is_read_only() {
        return Ok(Project { root, ..project });
    }
    let project = estate.db.write(Keep::Fact, |tx| {
        let current = project::load(tx, &project.id)?;
        if current.root != project.root {
            return Ok(current);
        }
        let line = format!("{} is gone, and {} stands in for it", current.root.display(), root.display());
        let project = Project { root, ..current };
        project::save(tx, &project, &line).map(|()| project)
    })?;
    if let Err(fault) =
        copies::rebuild_copies(estate, &project).and_then(|()| put_back_policy(estate, &project))
    {
        faults::record(&estate.layout, &fault);
    }
    Ok(project)
}

/// With no file, the owner would be asked to trust an empty policy.
fn put_back_policy(estate: &Estate, project: &Project) -> Result<()> {
    let file = policy::policy_file(estate, project)?;
    let is_lost = !file.trusted.is_empty() && file.path.symlink_metadata().is_err();
    if is_lost { files::replace(&file.path, &file.trusted) } else { Ok(()) }
}

fn follow_move(estate: &Estate, before: Project, top: &Top) -> Result<()> {
    let (from, to) = (before.root.as_path(), top.root());
    // First, since it can be done again after a crash. Git links a worktree and its repository by whole paths.
    if let Some(common) = &top.common {
        let moved = Project { root: to.to_owned(), ..before.clone() };
        let folders = [worktree::inside(&moved), worktree::outside(estate, &moved)];
        let own = folders.iter().filter_map(|it| it.read_dir().ok()).flatten().flatten();
        let own: Vec<String> = own.map(|it| it.path().to_string_lossy().into_owned()).collect();
        let repair = ["worktree", "repair"].into_iter().chain(own.iter().map(String::as_str));
        git::act(to, &repair.collect::<Vec<_>>()).ok();
        worktree::follow_products(common);
    }
    estate.db.write(Keep::Fact, |tx| {
        let current = project::load(tx, &before.id)?;
        if current.root != from {
            return Ok(());
        }
        let key = top.key().to_string_lossy();
        tx.run("UPDATE projects SET key = ? WHERE id = ?", (key, before.id.as_str()))?;
        for (table, column) in STORED {
            rewrite(tx, table, column, &before, to)?;
        }
        let rekey = "UPDATE OR REPLACE leases SET checkout = doc ->> 'checkout' WHERE doc ->> 'project' = ?";
        tx.run(rekey, [before.id.as_str()])?;
        tx.event(Topic::Sessions, &before.id, None, "")?;
        let moved = format!("Moved from {} to {}", from.display(), to.display());
        project::save(tx, &Project { root: to.to_owned(), ..current }, &moved)
    })
}

fn rewrite(tx: &Tx, table: &str, column: &str, project: &Project, to: &Path) -> Result<()> {
    let key = if table == "leases" { "checkout" } else { "rowid" };
    let select = format!("SELECT {key}, {column} FROM {table} WHERE doc ->> 'project' = ?");
    let rows: Vec<(rusqlite::types::Value, Value)> =
        tx.all(&select, [project.id.as_str()], |row| Ok((row.get(0)?, parsed(row, 1)?)))?;
    for (id, mut doc) in rows {
        repoint(&mut doc, false, &project.root, to);
        tx.run(&format!("UPDATE {table} SET {column} = ? WHERE {key} = ?"), (json(&doc)?, id))?;
    }
    Ok(())
}

/// Text that only mentions the old place stays as it was written.
fn repoint(value: &mut Value, is_path: bool, from: &Path, to: &Path) {
    match value {
        Value::String(path) if is_path => {
            *path = locate::rebased(Path::new(path), from, to).display().to_string();
        }
        Value::Array(items) => items.iter_mut().for_each(|item| repoint(item, is_path, from, to)),
        Value::Object(fields) => fields
            .iter_mut()
            .for_each(|(key, field)| repoint(field, PATH_KEYS.contains(&key.as_str()), from, to)),
        _ => {}
    }
}

/// As [`project_around`], or else the project whose own folder this is in, though its repository has gone.
pub(crate) fn checkout_around(estate: &Estate, folder: &Path) -> Result<(Project, PathBuf)> {
    // First, since the project's own folder can lie around such a worktree.
    let nearest = locate::upwards(folder).find(|top| top.checkout.join(".git").exists());
    if let Some((common, top)) = nearest.and_then(|top| Some((locate::orphaned_from(&top.checkout)?, top)))
        && let Some(project) =
            project::by_top(&estate.db, &Top { common: Some(common), checkout: top.checkout.clone() })?
    {
        return Ok((project, top.checkout));
    }
    if let Some(found) = project_around(estate, folder)? {
        return Ok(found);
    }
    let folder = locate::resolve(folder);
    let around = project::projects(estate)?
        .into_iter()
        .filter(|it| folder.starts_with(&it.root))
        .max_by_key(|it| it.root.clone());
    around.map(|it| (it.clone(), it.root)).ok_or_else(|| {
        Code::NotAProject.because(
            format!("{} is not in a connected project.", folder.display()),
            "Run this in the project's folder. If that was deleted, make it again, empty, and run this there.",
        )
    })
}

pub(crate) fn must_be_checkout(estate: &Estate, project: &ProjectId, checkout: &Path) -> Result<Project> {
    let found = Some(checkout_around(estate, checkout)?).filter(|it| it.0.id == *project && it.1 == checkout);
    found.map(|it| it.0).ok_or_else(|| {
        Code::Invalid.because(
            format!("{} is not a checkout of that project.", checkout.display()),
            "Name its top folder.",
        )
    })
}
