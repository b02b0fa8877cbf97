//! Puts a backup in the database's place, while hooks and the window may have it open.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::{Deserialize, Serialize};
use watchbill_core::model::approval::{Approval, ApprovalState, Move};
use watchbill_core::model::{lease::Lease, storage::BackupKind};
use watchbill_core::{Code, Error, Result};
use watchbill_harness::adapter;

use super::scrub;
use crate::db::numbers::{self, Highest};
use crate::db::open::{self, Mover, Scratch};
use crate::db::store::{Db, Keep};
use crate::db::{leases, rule_files};
use crate::guard::{approval, lease};
use crate::views::copies;
use crate::{Estate, Layout, flows::identify, projects::project, sessions::registry::Actor, sys::faults};

#[derive(Debug, Serialize, Deserialize)]
pub struct Restored {
    /// What was there before: a backup of it, or the folder that it was set aside in.
    pub kept: Option<PathBuf>,
    pub projects: usize,
}

/// With no `source`, the estate starts again empty.
pub(crate) fn restore(layout: &Layout, source: Option<&Path>) -> Result<Restored> {
    let present = match Estate::open_as_found(layout) {
        Err(error) if matches!(error.code, Code::Corrupt | Code::Newer) => None,
        opened => opened?,
    };
    let actor = present.as_ref().and_then(|it| identify::actor(it).ok()).unwrap_or_else(actor_by_variable);
    actor.must_be_owner("restore a backup")?;
    let mover = Mover::take(layout)?;
    let copy = checked(source, &open::folder(&layout.database())?)?;
    let is_sound = match present.as_ref().map(|it| it.db.check_pages()) {
        Some(Err(error)) if error.code != Code::Corrupt => return Err(error),
        checked => checked.is_some_and(|it| it.is_ok()),
    };
    // Damage deep in the file may have spared these.
    let numbers = present.as_ref().filter(|_| !is_sound).and_then(|it| numbers::highest(&it.db).ok());
    let kept = match present.filter(|_| is_sound) {
        Some(mut present) => {
            let reader = Estate::open(layout.clone())?;
            Some(present.db.replace_with(&copy.db, || {
                carry_on(
                    &copy.db,
                    reader.db.number("SELECT max(seq) FROM events", ())?,
                    lease::leases(&reader, None)?,
                    &numbers::highest(&reader.db)?,
                )?;
                Ok(open::make(&layout.database(), BackupKind::Restore, None)?.path)
            })?)
        }
        None => {
            carry_on(&copy.db, 0, Vec::new(), &numbers.unwrap_or_default())?;
            let folder = mover.set_aside()?;
            copy.finish_for_use(|file| mover.put(file)).map(|()| folder)?
        }
    };
    let gone = || Error::io("open", &layout.database(), "it has gone");
    let estate = Estate::open_as_found(layout)?.ok_or_else(gone)?;
    estate.db.write(Keep::Fact, rule_files::rebuild)?;
    let projects = project::projects(&estate)?;
    for project in projects.iter().filter(|project| project.root.is_dir()) {
        // This copy may now be the only readable record of the entries since the backup.
        if let Some(folder) = kept.as_ref().filter(|_| !is_sound) {
            fs::copy(project.file("COORD.md"), folder.join(format!("{}-COORD.md", project.id))).ok();
        }
        if !project.disconnected
            && let Err(fault) = copies::rebuild_copies(&estate, project)
        {
            faults::record(layout, &fault);
        }
    }
    // Not sooner, since it rebuilds the copies.
    scrub::scrub_if_due(&estate);
    Ok(Restored { kept, projects: projects.len() })
}

/// With no database to ask, a harness's variable is the only sign of a session. The command gate refuses it too.
fn actor_by_variable() -> Actor {
    let thread = watchbill_harness::all().find_map(|it| env::var(adapter(it).session_variable?).ok());
    thread.map_or(Actor::Owner, |thread| Actor::Session(thread.into()))
}

/// A sound copy of `source` in this version's format. The source itself is only read.
fn checked(source: Option<&Path>, folder: &Path) -> Result<Scratch> {
    let fresh = Scratch::new(folder)?;
    fresh.upgrade()?;
    let Some(source) = source else { return Ok(fresh) };
    let refuse = |code: Code, why: &str| -> Error {
        code.because(
            format!("{} {why}.", source.display()),
            "Nothing was changed. `watchbill backups` lists those that Watchbill has made.",
        )
    };
    if !source.is_file() {
        return Err(refuse(Code::NotFound, "is not a file"));
    }
    let columns = |db: &Db| {
        let sql =
            "SELECT m.name || '.' || c.name FROM sqlite_schema m, pragma_table_info(m.name) c ORDER BY 1";
        db.all(sql, (), |row| row.get::<_, String>(0))
    };
    let read = || {
        let copy = Scratch::of(source, folder)?;
        copy.db.check_pages()?;
        if copy.db.number("PRAGMA user_version", ())? < 1 {
            return Ok(None);
        }
        copy.upgrade()?;
        let found = columns(&copy.db)?;
        Ok(columns(&fresh.db)?.iter().all(|column| found.contains(column)).then_some(copy))
    };
    match read() {
        Ok(Some(copy)) => Ok(copy),
        Ok(None) | Err(Error { code: Code::Internal, .. }) => {
            Err(refuse(Code::Invalid, "is not a backup of Watchbill's"))
        }
        Err(Error { code: Code::Corrupt, .. }) => {
            Err(refuse(Code::Invalid, "is damaged, or is not a backup"))
        }
        Err(Error { code: Code::Newer, .. }) => Err(refuse(Code::Newer, "was made by a newer Watchbill")),
        Err(error) => Err(error),
    }
}

/// What must not go back in time with the rest: the numbers of events, tasks and records, the leases' epochs, and a
/// yes once used.
fn carry_on(copy: &Db, last_event: i64, leases: Vec<Lease>, numbers: &Highest) -> Result<()> {
    copy.write(Keep::Fact, |tx| {
        numbers::carry_on(tx, numbers)?;
        copies::note_restore(tx)?;
        crate::peers::peer::far::drop_copies(tx)?;
        // An old alert beyond a reader's cursor would be shown as news.
        tx.run("UPDATE events SET topic = 'sessions' WHERE seq > ? AND topic = 'alerts'", [last_event])?;
        tx.run(
            "INSERT INTO events (seq, at, topic, text)
             VALUES (max(?, (SELECT ifnull(max(seq), 0) FROM events)) + 1, ?, 'storage', 'A backup was restored')",
            (last_event, tx.now.to_string()),
        )?;
        for later in leases.iter().filter(|it| project::load(tx, &it.project).is_ok()) {
            let earlier = leases::load(tx, &later.project, &later.checkout);
            let Some(earlier) = tx.if_readable(earlier)? else { continue };
            leases::save(tx, &Lease { epoch: earlier.epoch.max(later.epoch), ..earlier })?;
        }
        let unsettled = "SELECT doc FROM approvals WHERE state IN ('WAITING', 'APPROVED')";
        for mut request in tx.docs::<Approval>(unsettled, ())? {
            if request.state == ApprovalState::Approved {
                tx.if_readable(approval::advance(tx, &mut request, Move::Expire))?;
            } else if request.waiter.is_some() {
                tx.if_readable(approval::advance(tx, &mut request, Move::Withdraw))?;
            }
        }
        super::all_changed(tx, "")
    })
}
