//! The readable copies in a project's `.watchbill` folder. The database is the truth; these are rebuilt from it.

mod earlier;
mod render;

use std::path::{Path, PathBuf};
use std::{fs, time::Duration};

use watchbill_core::model::project::{FOLDER, GOAL_FILE, Project};
use watchbill_core::{Error, Result};

use self::{earlier::Earlier, render::SPEND_DAYS};
use crate::projects::project::{self, ID_FILE};
use crate::sys::{faults, files};
use crate::{Estate, db::goals, projects::ledger, sessions::lane, views::spending, work::handoff};

pub(crate) use self::earlier::note_restore;

const IGNORE: &str = "*\n!policy.toml\n";
/// One name for every unfinished copy, so that killed writers leave no more than one behind.
const STAGING: &str = ".next";
const TURN: Duration = Duration::from_millis(500);
const ROUNDS: usize = 4;
const HEADER_LINES: i64 = 2;
const LEDGER_LINES: i64 = 500;
const LANE_LINES: i64 = 1000;
/// A brief's copy is kept current for this many lanes, since the spend of the newest can still grow.
const FRESH_BRIEFS: i64 = 16;
const FRESH_HANDOFFS: i64 = 2;

/// Which copies to work out.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// Those that still change, and any volume that is missing.
    Current,
    All,
}

/// A copy's name in the folder, and its content.
pub(crate) type Copy = (String, String);

/// For after a commit: what was stored stands even if its copy can't be written.
pub(crate) fn refresh_copies(estate: &Estate, project: &Project) {
    if let Err(error) = write(estate, project, || stale(estate, project, Reach::Current)) {
        faults::record(&estate.layout, &error);
    }
}

/// Writes those that operations on this connection have outdated.
pub(crate) fn refresh_outdated(estate: &Estate) {
    for project in estate.stale_copies.take().iter().filter_map(|id| project::get(estate, id).ok()) {
        refresh_copies(estate, &project);
    }
}

/// Spend changes with every reply, so its copy is written only as a session ends.
pub(crate) fn copy_spend(estate: &Estate, project: &Project) -> Result<()> {
    write(estate, project, || spend_copy(estate, project)).map(drop)
}

pub(crate) fn rebuild_copies(estate: &Estate, project: &Project) -> Result<()> {
    rebuild_copies_keeping(estate, project).map(drop)
}

/// The same. It returns where it put any copies that hold what the estate does not.
pub(crate) fn rebuild_copies_keeping(estate: &Estate, project: &Project) -> Result<Option<PathBuf>> {
    write(
        estate,
        project,
        || Ok([stale(estate, project, Reach::All)?, spend_copy(estate, project)?].concat()),
    )
}

pub(crate) fn stale_copies(estate: &Estate, project: &Project) -> Result<Vec<String>> {
    Ok(stale(estate, project, Reach::All)?.into_iter().map(|(name, _)| name).collect())
}

fn write(
    estate: &Estate,
    project: &Project,
    copies: impl Fn() -> Result<Vec<Copy>>,
) -> Result<Option<PathBuf>> {
    if !project.root.is_dir() {
        return Err(Error::io("write the readable copies in", &project.root, "the folder is gone"));
    }
    // Writers take turns, but none waits long: the holder may be frozen.
    let lock = files::open_private(&estate.layout.estate.join("copies.lock"))?;
    let staging = files::lock_within(&lock, TURN).then(|| project.file(STAGING));
    let mut earlier = Earlier::of(project);
    earlier.clear_other_history(&estate.db, || {
        Ok([current(estate, project, Reach::All)?, spend_copy(estate, project)?].concat())
    })?;
    for _ in 0..ROUNDS {
        let version = estate.db.data_version()?;
        let copies = copies()?;
        if estate.db.data_version()? == version {
            copies.iter().try_for_each(|copy| earlier.keep_if_longer(copy))?;
        }
        for (name, content) in &copies {
            match &staging {
                Some(staging) => files::replace_by_way_of(staging, &project.file(name), content)?,
                None => files::replace(&project.file(name), content)?,
            }
        }
        // Otherwise this may have put older text over that of a writer who did not wait.
        if copies.is_empty() || estate.db.data_version()? == version {
            break;
        }
    }
    Ok(earlier.into_folder())
}

/// The copies as they should be.
fn current(estate: &Estate, project: &Project, reach: Reach) -> Result<Vec<Copy>> {
    let (db, id) = (&estate.db, &project.id);
    let mut copies =
        volumes(project, reach, "COORD", LEDGER_LINES, ledger::length(db, id)?, |first, last| {
            Ok(ledger::between(db, id, first, last)?.iter().map(render::entry).collect())
        })?;
    let banked = lane::banked_count(db, id)?;
    copies.extend(volumes(project, reach, "COORD-AGENTS", LANE_LINES, banked, |first, last| {
        Ok(lane::banked_between(db, id, first, last)?.iter().map(render::lane).collect())
    })?);
    let first_brief = if reach == Reach::All { 1 } else { banked - FRESH_BRIEFS };
    let briefs = lane::banked_between(db, id, first_brief, banked)?;
    copies.extend(briefs.iter().map(|lane| (render::brief_name(lane), render::brief(lane))));
    let handoffs = handoff::sealed(db, id, if reach == Reach::All { i64::MAX } else { FRESH_HANDOFFS })?;
    copies.extend(handoffs.iter().map(|it| {
        (format!("handoffs/{}.md", it.id), it.snapshot.markdown.lines().map(render::line).collect())
    }));
    copies.push((ID_FILE.to_owned(), format!("{id}\n")));
    Ok(copies)
}

fn stale(estate: &Estate, project: &Project, reach: Reach) -> Result<Vec<Copy>> {
    let (db, mut copies) = (&estate.db, current(estate, project, reach)?);
    copies.retain(|copy| {
        let Ok(there) = fs::read(project.file(&copy.0)) else { return true };
        there != copy.1.as_bytes() && !earlier::would_empty(copy, &there)
    });

    // People edit these two, so they are only ever put back.
    let own = [(".gitignore", IGNORE.to_owned()), (GOAL_FILE, goals::load(db, &project.id)?.text)];
    let lost = own.into_iter().filter(|(name, content)| !content.is_empty() && !project.file(name).exists());
    Ok(lost.map(|(name, content)| (name.to_owned(), content)).chain(copies).collect())
}

fn spend_copy(estate: &Estate, project: &Project) -> Result<Vec<Copy>> {
    let report = spending::report(estate, &project.id, SPEND_DAYS, false)?;
    Ok((report.total.total > 0)
        .then(|| ("spend/recent.md".to_owned(), render::spend(&report)))
        .into_iter()
        .collect())
}

/// Fails, and leaves nothing, where the copies could not be written.
pub(crate) fn must_have_room(root: &Path) -> Result<()> {
    let folder = Some(root.join(FOLDER)).filter(|it| it.symlink_metadata().is_ok());
    let folder = folder.as_deref().unwrap_or(root);
    tempfile::tempfile_in(folder).map(drop).map_err(|cause| Error::io("write in", folder, cause))
}

/// A list of `length` lines, rolled into numbered volumes of `most` lines. The newest has no number.
fn volumes(
    project: &Project,
    reach: Reach,
    stem: &str,
    most: i64,
    length: i64,
    lines: impl Fn(i64, i64) -> Result<String>,
) -> Result<Vec<Copy>> {
    let each = most - HEADER_LINES;
    let count = (length - 1).max(0) / each + 1;
    let mut copies = Vec::new();
    for volume in 1..=count {
        let name = if volume == count { format!("{stem}.md") } else { format!("{stem}-{volume:03}.md") };
        if volume == count || reach == Reach::All || !project.file(&name).exists() {
            let header =
                format!("# {stem}, volume {volume}. Watchbill rebuilds this copy, so do not edit it.\n\n");
            copies.push((name, header + &lines((volume - 1) * each + 1, volume * each)?));
        }
    }
    Ok(copies)
}
