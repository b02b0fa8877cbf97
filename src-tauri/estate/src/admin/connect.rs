//! Connecting a project and the harnesses, and taking the hooks out again.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use watchbill_core::base::{Type, id::ProjectId};
use watchbill_core::model::{harness::Harness, project::Project};
use watchbill_core::{Error, Result};
use watchbill_gate::secret;
use watchbill_harness::adapter;
use watchbill_harness::install::{Applied, Change, Receipt};

use crate::db::store::{Keep, json};
use crate::guard::{points, trust};
use crate::sessions::{harnesses, history};
use crate::views::copies;
use crate::{
    Estate, Layout, flows::moved, projects::policy, projects::project, sys::files, sys::locate::Top,
};

/// What connecting would do, to be shown before it is done.
#[derive(Debug, Serialize, Deserialize, Type)]
pub struct ConnectPlan {
    pub name: String,
    pub root: PathBuf,
    pub is_git: bool,
    /// How many sessions an import would add.
    pub past_sessions: u32,
    pub harnesses: Vec<HarnessPlan>,
}

#[derive(Debug, Serialize, Deserialize, Type)]
pub struct HarnessPlan {
    pub harness: Harness,
    pub name: String,
    /// Its program is on `PATH`, or it has left settings.
    pub found: bool,
    /// It is connected unless the owner says otherwise.
    pub is_suggested: bool,
    pub changes: Vec<FileChange>,
    /// Why it can't be connected.
    pub problem: Option<Error>,
    /// What the owner has to do in the harness itself after these changes.
    pub trust_step: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, Type)]
pub struct FileChange {
    pub path: PathBuf,
    /// In unified format.
    pub diff: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Connected {
    pub project: Project,
    /// The settings files that were changed.
    pub changed: Vec<PathBuf>,
    /// Where readable copies were put that hold what this estate does not.
    pub earlier_copies: Option<PathBuf>,
    /// Why some of the harnesses were not connected, though the rest were.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<Error>,
}

pub(crate) fn plan_connect(estate: &Estate, folder: &Path) -> Result<ConnectPlan> {
    let top = project::top_of(&estate.layout.expand(folder))?;
    Ok(ConnectPlan {
        name: project::name_of(top.root()),
        root: top.root().to_owned(),
        is_git: top.common.is_some(),
        past_sessions: history::count_importable(estate, &top)?,
        harnesses: watchbill_harness::all()
            .map(|harness| plan_harness(estate, harness))
            .collect::<Result<_>>()?,
    })
}

pub(crate) fn plan_harness(estate: &Estate, harness: Harness) -> Result<HarnessPlan> {
    let adapter = adapter(harness);
    let planned = (adapter.install)(&estate.layout.user, &estate.layout.program()?, &mut Receipt::default());
    let problem = planned.as_ref().err().cloned();
    let changes: Vec<_> = planned.into_iter().flatten().map(shown).collect();
    Ok(HarnessPlan {
        harness,
        name: adapter.name.to_owned(),
        found: harnesses::is_found(&estate.layout, harness),
        // A further project does not bring back a harness that the owner has left out.
        is_suggested: harnesses::in_use(&estate.layout).contains(&harness),
        trust_step: adapter.trust_step.filter(|_| !changes.is_empty()).map(String::from),
        changes,
        problem,
    })
}

/// A harness that can't be connected is left as it is. If that leaves none, or the project can't be connected,
/// nothing is changed.
pub fn connect(estate: &Estate, folder: &Path, chosen: &[Harness]) -> Result<Connected> {
    join(estate, folder, chosen).inspect(|it| points::begin(estate, &it.project))
}

/// The policy is trusted before the first restore point, whose limits it sets. If there was one, it gives its `laws`.
pub(crate) fn connect_trusting(
    estate: &Estate,
    folder: &Path,
    chosen: &[Harness],
) -> Result<(Connected, Option<Vec<String>>)> {
    let connected = join(estate, folder, chosen)?;
    let is_there = trust::trust_policy_file(estate, &connected.project)?;
    points::begin(estate, &connected.project);
    let laws = policy::trusted(&estate.db, &connected.project.id)?.laws;
    Ok((connected, is_there.then(|| laws.into_iter().map(|law| law.0).collect())))
}

fn join(estate: &Estate, folder: &Path, chosen: &[Harness]) -> Result<Connected> {
    let top = project::top_of(&estate.layout.expand(folder))?;
    let (mut installs, mut problems) = (Vec::new(), Vec::new());
    for harness in watchbill_harness::all().filter(|harness| chosen.contains(harness)) {
        match install(estate, harness) {
            Ok(install) => installs.push(install),
            Err(problem) => problems.push(problem),
        }
    }
    let mut problem = match as_one(problems) {
        Some(problem) if installs.is_empty() => return Err(problem),
        other => other,
    };
    let changed = installs.iter().flat_map(|it| settings_in(estate, it)).collect();
    let project = register(estate, &top)
        .map_err(|why| installs.into_iter().rev().fold(why, |why, install| install.take_back(why)))?;
    let earlier_copies = copies::rebuild_copies_keeping(estate, &project).unwrap_or_else(|fault| {
        problem = as_one(problem.take().into_iter().chain([fault]).collect());
        None
    });
    let problem =
        problem.map(|it| Error { message: format!("{} The rest was connected.", it.message), ..it });
    Ok(Connected { project, changed, earlier_copies, problem })
}

/// For a project that was disconnected. No harness's settings are changed.
pub(crate) fn reconnect(estate: &Estate, id: &ProjectId) -> Result<Project> {
    let connected = connect(estate, &moved::rehomed(estate, project::get(estate, id)?)?.root, &[])?;
    connected.problem.map_or(Ok(connected.project), Err)
}

fn register(estate: &Estate, top: &Top) -> Result<Project> {
    // A project that was moved here keeps its records.
    moved::follow_to(estate, &top.checkout, true)?;
    let known = project::by_top(&estate.db, top)?;
    copies::must_have_room(known.as_ref().map_or(top.root(), |it| &it.root))?;
    estate.db.write(Keep::Fact, |tx| project::register(tx, top))
}

pub(crate) fn connect_harness(estate: &Estate, harness: Harness) -> Result<Vec<PathBuf>> {
    install(estate, harness).map(|install| settings_in(estate, &install))
}

/// Installs the hooks again, and rebuilds the copies of each connected project whose folder is there. What fails
/// for one harness or project is still done for the others.
pub fn repair(estate: &Estate) -> Result<()> {
    let in_use = harnesses::in_use(&estate.layout);
    let mut problems: Vec<_> = in_use.into_iter().filter_map(|it| install(estate, it).err()).collect();
    for project in project::projects(estate)?.into_iter().filter(|project| !project.disconnected) {
        let rebuilt = moved::rehomed(estate, project).and_then(|project| match project.root.is_dir() {
            true => copies::rebuild_copies(estate, &project),
            false => Ok(()),
        });
        problems.extend(rebuilt.err());
    }
    as_one(problems).map_or(Ok(()), Err)
}

/// After an upgrade. Unlike a repair, it connects no harness that the owner has not.
pub fn reinstall_hooks(estate: &Estate) -> Result<()> {
    if harnesses::chosen(&estate.layout).is_empty() { Ok(()) } else { repair(estate) }
}

/// All of its settings files are read before any is written, and they change with the estate's notes of them.
fn install(estate: &Estate, harness: Harness) -> Result<Applied> {
    let (layout, adapter, mut receipt) = (&estate.layout, adapter(harness), receipt(&estate.layout));
    let changes = (adapter.install)(&layout.user, &layout.program()?, &mut receipt)?;
    let mut times = harnesses::installed_at(layout);
    let hooks = (adapter.hook_settings)(&layout.user);
    if changes.iter().any(|change| change.path.starts_with(&hooks)) || !times.contains_key(&harness) {
        times.insert(harness, crate::now());
    }
    let note =
        |path: PathBuf, text| Change { before: fs::read_to_string(&path).ok(), path, after: Some(text) };
    // The receipt goes first, so that `uninstall` has it after a crash.
    let first = note(receipt_file(layout), json(&receipt)?);
    let last = note(harnesses::installed_at_file(layout), json(&times)?);
    Applied::all([first].into_iter().chain(changes).chain([last]).filter(|it| it.before != it.after))
}

fn settings_in(estate: &Estate, install: &Applied) -> Vec<PathBuf> {
    let notes = [receipt_file(&estate.layout), harnesses::installed_at_file(&estate.layout)];
    install.paths().filter(|path| !notes.contains(path)).cloned().collect()
}

/// What `uninstall` would change.
pub(crate) fn plan_removal(layout: &Layout, harness: Harness) -> Result<Vec<FileChange>> {
    Ok((adapter(harness).uninstall)(&layout.user, &receipt(layout))?.into_iter().map(shown).collect())
}

/// Takes Watchbill out of these harnesses' settings. It needs no database, so it works when that is damaged.
pub(crate) fn uninstall(layout: &Layout, chosen: &[Harness]) -> Result<Vec<PathBuf>> {
    let (receipt, in_use, mut times) =
        (receipt(layout), harnesses::in_use(layout), harnesses::installed_at(layout));
    let (mut changed, mut problems) = (Vec::new(), Vec::new());
    for harness in chosen {
        match (adapter(*harness).uninstall)(&layout.user, &receipt).and_then(apply) {
            Ok(files) => {
                changed.extend(files);
                times.remove(harness);
            }
            Err(problem) if in_use.contains(harness) => problems.push(problem),
            // Settings that Watchbill never wrote to are none of its business.
            Err(_) => {}
        }
    }
    harnesses::keep_installed_at(layout, &times)?;
    if problems.is_empty() && harnesses::chosen(layout).is_empty() {
        fs::remove_file(receipt_file(layout)).ok();
    }
    as_one(problems).map_or(Ok(changed), Err)
}

fn as_one(problems: Vec<Error>) -> Option<Error> {
    problems
        .into_iter()
        .reduce(|all, next| Error { message: format!("{} {}", all.message, next.message), ..all })
}

fn apply(changes: Vec<Change>) -> Result<Vec<PathBuf>> {
    Ok(Applied::all(changes)?.paths().cloned().collect())
}

fn receipt_file(layout: &Layout) -> PathBuf {
    layout.estate.join("installed.json")
}

fn receipt(layout: &Layout) -> Receipt {
    files::read_json(&receipt_file(layout)).unwrap_or_default()
}

/// The lines around a change can hold the user's keys.
fn shown(change: Change) -> FileChange {
    let diff = files::diff(&change.before.unwrap_or_default(), &change.after.unwrap_or_default());
    FileChange { path: change.path, diff: secret::mask(&diff) }
}
