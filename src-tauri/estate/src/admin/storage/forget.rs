//! Removes all that the estate holds of one project. Nothing in the project's own folder is touched.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use watchbill_core::base::{Type, id::ProjectId};
use watchbill_core::model::session::{Ending, Session};
use watchbill_core::model::{message::Message, notice::Deliverable, project::Project, task::Task};
use watchbill_core::{Code, Error, Result};

use super::{scrub, upkeep};
use crate::db::store::{self, Keep, Scrub, Tx};
use crate::db::{index, open, rule_files};
use crate::guard::{lease, points};
use crate::sessions::{launch, registry};
use crate::{Estate, flows::settle, projects::project, sys::process};

/// In each of these, `?1` is the project and `THEIRS` its sessions. A row goes before those by which it is found.
const DELETIONS: &[&str] = &[
    "DELETE FROM named WHERE instr(name, '/' || ?1) OR name IN (SELECT 'baseline/' || id FROM THEIRS)",
    "DELETE FROM named WHERE name GLOB 'check/*' AND substr(name, 7, instr(name, char(10)) - 7) IN (
        SELECT doc ->> 'checkout' FROM sessions WHERE project = ?1
        UNION SELECT checkout FROM leases WHERE doc ->> 'project' = ?1
        UNION SELECT doc ->> 'root' FROM projects WHERE id = ?1)",
    "DELETE FROM replies WHERE account IN THEIRS OR account IN (SELECT id FROM lanes WHERE project = ?1)",
    "DELETE FROM published WHERE session IN THEIRS",
    "DELETE FROM messages WHERE doc ->> 'project' = ?1 OR sender IN THEIRS",
    "DELETE FROM inquiries WHERE project = ?1 OR doc ->> 'peer' IN THEIRS",
    "DELETE FROM approvals WHERE project = ?1 OR doc ->> 'session' IN THEIRS AND doc ->> 'kind' = 'message'
        OR doc ->> 'subject' IN THEIRS AND doc ->> 'kind' = 'advice'",
    // What is left was asked by one of them about another project's files, and stays in that project's history.
    "UPDATE approvals SET doc = json_set(doc, '$.session', NULL) WHERE doc ->> 'session' IN THEIRS",
    "DELETE FROM leases WHERE doc ->> 'project' = ?1 OR doc ->> 'project' IS NULL AND checkout IN (
        SELECT doc ->> 'checkout' FROM sessions WHERE project = ?1 UNION SELECT doc ->> 'root' FROM projects WHERE id = ?1)",
    "DELETE FROM launches WHERE doc ->> 'project' = ?1",
    "DELETE FROM handoffs WHERE project = ?1",
    "DELETE FROM tasks WHERE project = ?1",
    "DELETE FROM touches WHERE project = ?1",
    "DELETE FROM spend WHERE project = ?1",
    "DELETE FROM lanes WHERE project = ?1",
    "DELETE FROM records WHERE project = ?1",
    "DELETE FROM ledger WHERE project = ?1",
    "DELETE FROM events WHERE project = ?1 OR session IN THEIRS",
    "DELETE FROM sessions WHERE project = ?1",
    "DELETE FROM projects WHERE id = ?1",
];

const THEIRS: &str = "(SELECT id FROM sessions WHERE live IN (-1, 0, 1) AND project = ?1)";

/// What removing a project's data would remove, to be shown first.
#[derive(Debug, Serialize, Deserialize, Type)]
pub struct Holdings {
    pub project: Project,
    pub sessions: i64,
    pub entries: i64,
    pub records: i64,
    pub tasks: i64,
    pub handoffs: i64,
    /// The folders of its restore points, and of worktrees that format 5 removed. No backup holds them.
    pub saved: Vec<PathBuf>,
}

/// A project by its id, or by its folder, which may be gone.
pub(crate) fn project_named(estate: &Estate, name: &Path) -> Result<Project> {
    let folder = std::path::absolute(name).map_err(|cause| Error::io("find", name, cause))?;
    let resolved = folder.canonicalize().ok();
    let is_named = |it: &Project| name == Path::new(it.id.as_str()) || it.root == folder;
    let exact = project::projects(estate)?.into_iter().find(is_named);
    let around = resolved.map(|it| project::around(&estate.db, &it)).transpose()?.flatten();
    exact.or(around.map(|(project, _)| project)).ok_or_else(|| {
        Code::NotAProject.because(
            format!("{} is not a connected project.", folder.display()),
            "Give the project's folder, even if that is gone.",
        )
    })
}

pub(crate) fn holdings(estate: &Estate, id: &ProjectId) -> Result<Holdings> {
    let count =
        |table| estate.db.number(&format!("SELECT count(*) FROM {table} WHERE project = ?"), [id.as_str()]);
    Ok(Holdings {
        project: project::get(estate, id)?,
        sessions: count("sessions")?,
        entries: count("ledger")?,
        records: count("records")?,
        tasks: count("tasks")?,
        handoffs: count("handoffs")?,
        saved: saved_work_of(estate, id)?,
    })
}

/// The rows go last and together, so a run that is cut short can be run again.
pub(crate) fn forget(estate: &Estate, id: &ProjectId) -> Result<Holdings> {
    settle::settle(estate)?;
    let holdings = holdings(estate, id)?;
    must_be_at_rest(estate, &holdings.project)?;
    for folder in &holdings.saved {
        match fs::remove_dir_all(folder) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                return Err(Error::io("delete", folder, cause));
            }
            _ => {}
        }
    }
    for (_, lock) in open::kept_in(estate, "runs").filter(|(name, _)| name.starts_with(id.as_str())) {
        fs::remove_file(lock).ok();
    }
    let launches = "SELECT id FROM launches WHERE open = 1 AND doc ->> 'project' = ?";
    for launch in estate.db.all(launches, [id.as_str()], |row| row.get::<_, String>(0))? {
        launch::clear_away(estate, &launch.into());
    }
    upkeep::delete_events(estate, "project = ?1", id.as_str())?;
    estate.db.write(Keep::Fact, |tx| {
        // One that no process vouches for may hold a lease in another project.
        for mut session in registry::live_in(tx, id)? {
            lease::release(tx, &mut session)?;
        }
        recall_messages(tx, id)?;
        // These come first, so that the log's newest event is none of those that go.
        super::all_changed(tx, "A project's data was removed")?;
        index::forget(tx, id.as_str())?;
        store::call_for(tx, Scrub::Database)?;
        DELETIONS
            .iter()
            .try_for_each(|sql| tx.run(&sql.replace("THEIRS", THEIRS), [id.as_str()]).map(drop))?;
        rule_files::rebuild(tx)
    })?;
    let root = holdings.project.root.to_string_lossy();
    let names_it = |line: &str| {
        let ends_there =
            |at: usize| !line[at..].starts_with(|it: char| it.is_alphanumeric() || "-_".contains(it));
        line.contains(id.as_str()) || line.match_indices(&*root).any(|(at, _)| ends_there(at + root.len()))
    };
    let faults = scrub::keep_faults(estate, |line| (!names_it(line)).then(|| line.to_owned()));
    scrub::scrub_now(estate).and(faults).map(|()| holdings)
}

fn must_be_at_rest(estate: &Estate, project: &Project) -> Result<()> {
    let mut live = registry::live_in(&estate.db, &project.id)?;
    // One that a disconnection closed is guarded again from its next hook.
    let is_back = |it: &Session| {
        !project.disconnected
            && it.ending == Some(Ending::Disconnected)
            && it.process.is_some_and(process::is_alive)
    };
    live.extend(registry::recently_closed(&estate.db, &project.id)?.into_iter().filter(is_back));
    let unreadable = registry::unreadable_live(&estate.db)?;
    let tasks: Vec<Task> =
        estate.db.docs("SELECT doc FROM tasks WHERE busy = 1 AND project = ?", [project.id.as_str()])?;
    let busy = if let Some(session) = live.iter().find(|it| it.process.is_some()) {
        format!("The session {} is still open", session.title)
    } else if let Some((id, _)) = unreadable.iter().find(|(_, it)| process::is_alive(*it)) {
        format!("The session {id}, whose row can't be read, may still be open")
    } else if let Some(task) = tasks.iter().find(|it| it.runner.is_some_and(process::is_alive)) {
        format!("{} is being audited or integrated", task.id)
    } else if launch::open(&estate.db)?.iter().any(|it| it.project == project.id && it.state.is_pending()) {
        "A session is being started".to_owned()
    } else {
        return Ok(());
    };
    Err(Code::Refused
        .because(format!("{busy} in {}.", project.name), "Nothing was removed. End it, then try again."))
}

fn saved_work_of(estate: &Estate, id: &ProjectId) -> Result<Vec<PathBuf>> {
    let removed = estate.db.docs::<String>(
        "SELECT doc FROM named WHERE name GLOB 'removed-worktree/' || ? || '/*'",
        [id.as_str()],
    )?;
    let removed =
        open::kept_in(estate, "saved").filter(|(name, _)| removed.contains(name)).map(|(_, path)| path);
    Ok(removed.chain([points::folder_of(&estate.layout, id)]).filter(|it| it.exists()).collect())
}

/// Takes what the project's sessions sent out of the queues of other projects' sessions.
fn recall_messages(tx: &Tx, project: &ProjectId) -> Result<()> {
    let sql = format!("SELECT doc FROM messages WHERE sender IN {THEIRS} AND doc ->> 'state' = 'QUEUED'");
    for message in tx.docs::<Message>(&sql, [project.as_str()])? {
        if let Some(recipient) = message.to.as_ref().filter(|_| message.project != *project) {
            let mut session = registry::load(tx, recipient)?;
            session.untell(Deliverable::Message(message.id));
            registry::save(tx, &session)?;
        }
    }
    Ok(())
}
