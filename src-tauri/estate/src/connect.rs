//! Connecting a project and the harnesses, and taking the hooks out again.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::Serialize;
use specta::Type;
use watchbill_core::{Error, Result, id::ProjectId, project::Project, secret, session::Harness};
use watchbill_harness::{
    adapter,
    install::{Applied, Change, Receipt},
};

use crate::{
    Estate, Site, copies, files, harnesses,
    locate::Top,
    project,
    store::{Keep, json},
};

/// What connecting would do, to be shown before it is done.
#[derive(Debug, Serialize, Type)]
pub struct ConnectPlan {
    pub name: String,
    pub root: PathBuf,
    pub is_git: bool,
    /// How many sessions an import would add.
    pub past_sessions: u32,
    pub harnesses: Vec<HarnessPlan>,
}

#[derive(Debug, Serialize, Type)]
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
    pub trust_step: Option<&'static str>,
}

#[derive(Debug, Serialize, Type)]
pub struct FileChange {
    pub path: PathBuf,
    /// In unified format.
    pub diff: String,
}

#[derive(Debug, Serialize)]
pub struct Connected {
    pub project: Project,
    /// The settings files that were changed.
    pub changed: Vec<PathBuf>,
    /// Where readable copies were put that hold what this estate does not.
    pub earlier_copies: Option<PathBuf>,
    /// Why some of the harnesses were not connected, though the rest were.
    #[serde(skip)]
    pub problem: Option<Error>,
}

impl Estate {
    pub fn plan_connect(&self, folder: &Path) -> Result<ConnectPlan> {
        let top = project::top_of(&self.site.expand(folder))?;
        Ok(ConnectPlan {
            name: project::name_of(top.root()),
            root: top.root().to_owned(),
            is_git: top.common.is_some(),
            past_sessions: self.count_importable(&top)?,
            harnesses: Harness::ALL
                .iter()
                .map(|harness| self.plan_harness(*harness))
                .collect::<Result<_>>()?,
        })
    }

    pub fn plan_harness(&self, harness: Harness) -> Result<HarnessPlan> {
        let adapter = adapter(harness);
        let planned = (adapter.install)(&self.site.user, &self.site.program()?, &mut Receipt::default());
        let problem = planned.as_ref().err().cloned();
        let changes: Vec<_> = planned.into_iter().flatten().map(shown).collect();
        Ok(HarnessPlan {
            harness,
            name: adapter.name.to_owned(),
            found: harnesses::is_found(&self.site, harness),
            // A further project does not bring back a harness that the owner has left out.
            is_suggested: harnesses::in_use(&self.site).contains(&harness),
            trust_step: adapter.trust_step.filter(|_| !changes.is_empty()),
            changes,
            problem,
        })
    }

    /// A harness that can't be connected is left as it is. If that leaves none, or the project can't be connected,
    /// nothing is changed.
    pub fn connect(&self, folder: &Path, chosen: &[Harness]) -> Result<Connected> {
        let top = project::top_of(&self.site.expand(folder))?;
        let (mut installs, mut problems) = (Vec::new(), Vec::new());
        for harness in Harness::ALL.iter().filter(|harness| chosen.contains(harness)) {
            match self.install(*harness) {
                Ok(install) => installs.push(install),
                Err(problem) => problems.push(problem),
            }
        }
        let mut problem = match as_one(problems) {
            Some(problem) if installs.is_empty() => return Err(problem),
            other => other,
        };
        let changed = installs.iter().flat_map(|it| self.settings_in(it)).collect();
        let project = self
            .register(&top)
            .map_err(|why| installs.into_iter().rev().fold(why, |why, install| install.take_back(why)))?;
        let earlier_copies = self.rebuild_copies_keeping(&project).unwrap_or_else(|fault| {
            problem = as_one(problem.take().into_iter().chain([fault]).collect());
            None
        });
        let problem =
            problem.map(|it| Error { message: format!("{} The rest was connected.", it.message), ..it });
        Ok(Connected { project, changed, earlier_copies, problem })
    }

    /// For a project that was disconnected. No harness's settings are changed.
    pub fn reconnect(&self, id: &ProjectId) -> Result<Project> {
        let connected = self.connect(&self.rehomed(self.project(id)?)?.root, &[])?;
        connected.problem.map_or(Ok(connected.project), Err)
    }

    fn register(&self, top: &Top) -> Result<Project> {
        // A project that was moved here keeps its records.
        self.follow_to(&top.checkout, true)?;
        let known = project::by_top(&self.db, top)?;
        copies::must_have_room(known.as_ref().map_or(top.root(), |it| &it.root))?;
        self.db.write(Keep::Fact, |tx| project::register(tx, top))
    }

    pub fn connect_harness(&self, harness: Harness) -> Result<Vec<PathBuf>> {
        self.install(harness).map(|install| self.settings_in(&install))
    }

    /// Installs the hooks again, and rebuilds the copies of each connected project whose folder is there. What fails
    /// for one harness or project is still done for the others.
    pub fn repair(&self) -> Result<()> {
        let in_use = harnesses::in_use(&self.site);
        let mut problems: Vec<_> = in_use.into_iter().filter_map(|it| self.install(it).err()).collect();
        for project in self.projects()?.into_iter().filter(|project| !project.disconnected) {
            let rebuilt = self.rehomed(project).and_then(|project| match project.root.is_dir() {
                true => self.rebuild_copies(&project),
                false => Ok(()),
            });
            problems.extend(rebuilt.err());
        }
        as_one(problems).map_or(Ok(()), Err)
    }

    /// All of its settings files are read before any is written, and they change with the estate's notes of them.
    fn install(&self, harness: Harness) -> Result<Applied> {
        let (site, adapter, mut receipt) = (&self.site, adapter(harness), receipt(&self.site));
        let changes = (adapter.install)(&site.user, &site.program()?, &mut receipt)?;
        let mut times = harnesses::installed_at(site);
        let hooks = (adapter.hook_settings)(&site.user);
        if changes.iter().any(|change| change.path == hooks) || !times.contains_key(&harness) {
            times.insert(harness, crate::now());
        }
        let note =
            |path: PathBuf, text| Change { before: fs::read_to_string(&path).ok(), path, after: Some(text) };
        // The receipt goes first, so that `uninstall` has it after a crash.
        let first = note(receipt_file(site), json(&receipt)?);
        let last = note(harnesses::installed_at_file(site), json(&times)?);
        Applied::all([first].into_iter().chain(changes).chain([last]).filter(|it| it.before != it.after))
    }

    fn settings_in(&self, install: &Applied) -> Vec<PathBuf> {
        let notes = [receipt_file(&self.site), harnesses::installed_at_file(&self.site)];
        install.paths().filter(|path| !notes.contains(path)).cloned().collect()
    }
}

/// Takes Watchbill out of these harnesses' settings. It needs no database, so it works when that is damaged.
pub fn uninstall(site: &Site, chosen: &[Harness]) -> Result<Vec<PathBuf>> {
    let (receipt, in_use, mut times) =
        (receipt(site), harnesses::in_use(site), harnesses::installed_at(site));
    let (mut changed, mut problems) = (Vec::new(), Vec::new());
    for harness in chosen {
        match (adapter(*harness).uninstall)(&site.user, &receipt).and_then(apply) {
            Ok(files) => {
                changed.extend(files);
                times.remove(harness);
            }
            Err(problem) if in_use.contains(harness) => problems.push(problem),
            // Settings that Watchbill never wrote to are none of its business.
            Err(_) => {}
        }
    }
    harnesses::keep_installed_at(site, &times)?;
    if problems.is_empty() && harnesses::chosen(site).is_empty() {
        fs::remove_file(receipt_file(site)).ok();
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

fn receipt_file(site: &Site) -> PathBuf {
    site.estate.join("installed.json")
}

fn receipt(site: &Site) -> Receipt {
    files::read_json(&receipt_file(site)).unwrap_or_default()
}

/// The lines around a change can hold the user's keys.
fn shown(change: Change) -> FileChange {
    let diff = diff(&change.before.unwrap_or_default(), &change.after.unwrap_or_default());
    FileChange { path: change.path, diff: secret::mask(&diff) }
}

pub(crate) fn diff(before: &str, after: &str) -> String {
    similar::TextDiff::from_lines(before, after).unified_diff().missing_newline_hint(false).to_string()
}
