//! Imports a project's past sessions and their spend.
//!
//! Each step is a short transaction that also stores the progress, so any door can show or cancel an import. No step
//! counts anything twice, so one that was cut short is carried on by running another.

mod find;
mod removed;

use std::path::{Path, PathBuf};
use std::{thread, time::Instant};

use watchbill_core::base::id::{ProjectId, SessionId};
use watchbill_core::base::time::Timestamp;
use watchbill_core::model::history::{self, Import, ImportState};
use watchbill_core::model::session::{Isolation, Session, Status};
use watchbill_core::model::{event::Topic, project::Project, spend::Meter};
use watchbill_core::{Code, Error, Result};
use watchbill_harness::past::PastSession;

use crate::db::store::{Db, Keep, Tx};
use crate::sessions::spend::{charge_all, read_replies};
use crate::sys::{locate, process};
use crate::{Estate, projects::project, sessions::registry};

pub use self::find::found_projects;
pub(crate) use self::find::{count_importable, past_of};

const SESSIONS_A_STEP: usize = 50;
const REPLIES_A_STEP: usize = 200;
const GONE_NAMED: usize = 5;

/// It takes over from any import of this project that is unfinished. `tell` hears of each session done.
/// `from` are folders that are gone, and that the owner says were the project's.
pub(crate) fn import_history(
    estate: &Estate,
    project: &ProjectId,
    from: &[PathBuf],
    tell: impl Fn(&Import),
) -> Result<Import> {
    let from = from.iter().map(|folder| gone(folder)).collect::<Result<Vec<_>>>()?;
    let id: String = crate::new_id();
    let project = estate.db.write(Keep::Activity, |tx| {
        let unfinished = load(tx, project)?.filter(|it| it.state != ImportState::Finished);
        let (done, tokens) = unfinished.map_or((0, 0), |it| (it.done, it.tokens));
        let import = Import {
            id: id.clone(),
            project: project.clone(),
            state: ImportState::Running,
            process: process::this(),
            total: None,
            done,
            tokens,
            skipped: 0,
            unplaced: 0,
            gone: Vec::new(),
            problem: None,
        };
        save(tx, &import)?;
        project::load(tx, project)
    })?;
    let importer = Importer { estate, project, id };
    importer.run(&from, tell).inspect_err(|problem| {
        let noted = importer.step(|_, import| {
            (import.state, import.problem) = (ImportState::Stopped, Some(problem.clone()));
            Ok(())
        });
        // After a cancel there is nothing to note, and the caller has the problem anyway.
        noted.ok();
    })
}

/// Each project's latest import, until it is dismissed.
pub fn imports(estate: &Estate) -> Result<Vec<Import>> {
    let mut imports: Vec<Import> = estate.db.docs("SELECT doc FROM named WHERE name GLOB 'import/*'", ())?;
    for import in &mut imports {
        if import.state == ImportState::Running && !import.process.is_some_and(process::is_alive) {
            import.state = ImportState::Stopped;
        }
    }
    Ok(imports)
}

/// What has been imported so far stays.
pub fn cancel_import(estate: &Estate, project: &ProjectId) -> Result<()> {
    estate.db.write(Keep::Activity, |tx| {
        let running = load(tx, project)?.filter(|it| it.state == ImportState::Running);
        running.map_or(Ok(()), |it| save(tx, &Import { state: ImportState::Stopped, ..it }))
    })
}

pub(crate) fn dismiss_import(estate: &Estate, project: &ProjectId) -> Result<()> {
    estate.db.write(Keep::Activity, |tx| {
        tx.unset(&name(project))?;
        tx.event(Topic::Imports, project, None, "")
    })
}

struct Importer<'a> {
    estate: &'a Estate,
    project: Project,
    id: String,
}

impl Importer<'_> {
    fn run(&self, from: &[PathBuf], tell: impl Fn(&Import)) -> Result<Import> {
        let top = locate::upwards(&self.project.root).next().filter(|top| top.checkout.is_dir());
        let top = top.ok_or_else(|| {
            Code::NotFound.because(
                format!("The folder {} is gone.", self.project.root.display()),
                "If it has moved, connect it in its new place.",
            )
        })?;
        let (past, unplaced) = find::place_past(self.estate, &top, from)?;
        // The rows come first and together, so that the window has its sessions while their spend is read.
        let mut unread = Vec::new();
        for batch in past.sessions.chunks(SESSIONS_A_STEP) {
            self.step(|tx, _| {
                for past in batch {
                    let session = self.register(tx, past)?;
                    // A session that has been watched is counted by its hooks.
                    if session.is_history && session.tracking.imported_bytes != Some(past.bytes) {
                        unread.push((session.id, past));
                    }
                }
                tx.event(Topic::Sessions, &self.project.id, None, "")
            })?;
        }
        self.step(|_, import| {
            (import.total, import.skipped) = (Some(import.done + unread.len() as u32), past.skipped);
            import.unplaced = unplaced.len() as u32;
            for session in unplaced.iter().rev() {
                if import.gone.len() < GONE_NAMED && !import.gone.contains(&session.folder) {
                    import.gone.push(session.folder.clone());
                }
            }
            Ok(())
        })?;
        unread.iter().try_for_each(|(id, past)| self.count(id, past).map(|import| tell(&import)))?;

        self.step(|_, import| {
            import.state = ImportState::Finished;
            Ok(import.clone())
        })
    }

    fn register(&self, tx: &Tx, past: &PastSession) -> Result<Session> {
        if let Some(known) = registry::by_thread(tx, past.harness, &past.thread)? {
            return Ok(known);
        }
        let is_shared = past.folder == self.project.root;
        let session = Session {
            id: id_at(past.started_at),
            title: registry::history_title(&self.project.name, past.started_at),
            role: history::ROLE.to_owned(),
            status: Status::Closed,
            is_history: true,
            isolation: if is_shared { Isolation::SharedReadOnly } else { Isolation::IsolatedWorktree },
            started_at: past.started_at,
            last_seen_at: past.written_at,
            closed_at: Some(past.written_at),
            ..registry::blank(tx, &self.project, &past.folder, past.harness, &past.thread)?
        };
        registry::insert(tx, &session).map(|()| session)
    }

    /// Each file is read from its start. That adds nothing twice, since replies are kept by id.
    fn count(&self, id: &SessionId, past: &PastSession) -> Result<Import> {
        let paths = std::iter::once(&past.transcript).chain(&past.others);
        let meters = paths.map(|path| self.read(id, past, path)).collect::<Result<Vec<_>>>()?;
        let were_opened = meters.iter().all(|meter| meter.length.is_some());
        self.step(|tx, import| {
            import.done += 1;
            change_history(tx, id, |session| {
                let tracking = &mut session.tracking;
                tracking.meter.has_gap = !were_opened || meters.iter().any(|meter| meter.has_gap);
                tracking.imported_bytes = were_opened.then_some(past.bytes);
                session.vitals.tokens = tracking.meter.tokens().map(|own| own + tracking.lane_tokens).into();
                tx.activity(session, "")
            })?;
            Ok(import.clone())
        })
    }

    /// The file is read and parsed outside the write lock.
    fn read(&self, id: &SessionId, past: &PastSession, path: &Path) -> Result<Meter> {
        let (is_own, mut meter) = (path == past.transcript, Meter::default());
        loop {
            let mut replies = read_replies(past, path, &mut meter);
            while replies.len() > REPLIES_A_STEP {
                let batch: Vec<_> = replies.drain(..REPLIES_A_STEP).collect();
                self.step(|tx, import| {
                    change_history(tx, id, |session| {
                        charge_all(tx, session, &batch, is_own).map(|more| import.tokens += more)
                    })
                })?;
            }
            // The place in the file moves only with the last of the replies before it.
            self.step(|tx, import| {
                change_history(tx, id, |session| {
                    import.tokens += charge_all(tx, session, &replies, is_own)?;
                    if is_own {
                        let tracking = &mut session.tracking;
                        tracking.meter = Meter { counted: tracking.meter.counted, ..meter.clone() };
                        tracking.transcript = Some(path.to_owned());
                    }
                    Ok(())
                })
            })?;
            if !meter.is_behind {
                return Ok(meter);
            }
        }
    }

    fn step<T>(&self, work: impl FnOnce(&Tx, &mut Import) -> Result<T>) -> Result<T> {
        let began = Instant::now();
        let outcome = self.estate.db.write(Keep::Activity, |tx| {
            let own = load(tx, &self.project.id)?;
            let own = own.filter(|it| it.id == self.id && it.state == ImportState::Running);
            let mut import = own.ok_or_else(|| {
                Code::Stale.because(
                    "The import was cancelled, or another took over.",
                    "What was imported stays. Import again to carry on.",
                )
            })?;
            let outcome = work(tx, &mut import)?;
            save(tx, &import).map(|()| outcome)
        })?;
        // SQLite has no queue for its lock, so a waiting hook gets in only if it is left free.
        thread::sleep(began.elapsed());
        Ok(outcome)
    }
}

fn gone(folder: &Path) -> Result<PathBuf> {
    if folder.exists() {
        return Err(Code::Invalid.because(
            format!(
                "{} is still there, so its sessions belong to the project that it is in.",
                folder.display()
            ),
            "Import there, or name a folder that is gone.",
        ));
    }
    let whole = std::path::absolute(folder).map_err(|cause| Error::io("find", folder, cause))?;
    Ok(locate::resolve(&whole))
}

/// One that has been resumed meanwhile is left to its hooks.
fn change_history(tx: &Tx, id: &SessionId, change: impl FnOnce(&mut Session) -> Result<()>) -> Result<()> {
    let mut session = registry::load(tx, id)?;
    if session.is_history {
        change(&mut session)?;
        registry::save(tx, &session)?;
    }
    Ok(())
}

/// An id that sorts among the others as if it had been made then.
fn id_at(at: Timestamp) -> SessionId {
    let millis: u64 = at.unix_millis().try_into().unwrap_or(0);
    let time = uuid::Timestamp::from_unix(uuid::NoContext, millis / 1000, (millis % 1000) as u32 * 1_000_000);
    uuid::Uuid::new_v7(time).to_string().into()
}

fn name(project: &ProjectId) -> String {
    format!("import/{project}")
}

fn load(db: &Db, project: &ProjectId) -> Result<Option<Import>> {
    db.get(&name(project))
}

fn save(tx: &Tx, import: &Import) -> Result<()> {
    tx.set(&name(&import.project), import)?;
    tx.event(Topic::Imports, &import.project, None, "")
}
