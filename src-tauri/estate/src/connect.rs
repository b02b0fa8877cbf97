//! Connecting a project and the harnesses, and taking the hooks out again.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::Serialize;
use specta::Type;
use watchbill_core::{Error, Result, project::Project, secret, session::Harness};
use watchbill_harness::{
    adapter,
    install::{Change, Receipt},
};

use crate::{
    Estate, Site, files, harnesses, project,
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

    /// A harness whose settings are malformed is left as it is. If that leaves none, nothing is changed.
    pub fn connect(&self, folder: &Path, chosen: &[Harness]) -> Result<Connected> {
        let top = project::top_of(&self.site.expand(folder))?;
        let (mut changed, mut problems) = (Vec::new(), Vec::new());
        let chosen: Vec<_> = Harness::ALL.iter().filter(|harness| chosen.contains(harness)).collect();
        for harness in &chosen {
            match self.connect_harness(**harness) {
                Ok(files) => changed.extend(files),
                Err(problem) => problems.push(problem),
            }
        }
        let has_any = problems.len() < chosen.len();
        let problem = match as_one(problems) {
            Some(problem) if !has_any => return Err(problem),
            other => other,
        };
        // A project that was moved here keeps its records.
        self.project_around(&top.checkout)?;
        let project = self.db.write(Keep::Fact, |tx| project::register(tx, &top))?;
        self.rebuild_copies(&project)?;
        let problem =
            problem.map(|it| Error { message: format!("{} The rest was connected.", it.message), ..it });
        Ok(Connected { project, changed, problem })
    }

    /// All of its settings files are read before any is written.
    pub fn connect_harness(&self, harness: Harness) -> Result<Vec<PathBuf>> {
        let (site, adapter, mut receipt) = (&self.site, adapter(harness), receipt(&self.site));
        let changes = (adapter.install)(&site.user, &site.program()?, &mut receipt)?;
        files::replace(&receipt_file(site), &json(&receipt)?)?;
        let changed = apply(changes)?;
        let mut times = harnesses::installed_at(site);
        if changed.contains(&(adapter.hook_settings)(&site.user)) || !times.contains_key(&harness) {
            times.insert(harness, crate::now());
        }
        harnesses::keep_installed_at(site, &times).map(|()| changed)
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
    changes.into_iter().map(|change| change.apply().map(|()| change.path)).collect()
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
