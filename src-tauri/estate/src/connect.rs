//! Connecting a project and the harnesses, and taking the hooks out again.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::Serialize;
use specta::Type;
use watchbill_core::{Result, project::Project, secret, session::Harness};
use watchbill_harness::{
    adapter,
    install::{Change, Receipt},
};

use crate::{
    Estate, Site, files, project,
    store::{Keep, json},
};

/// What connecting would do, to be shown before it is done.
#[derive(Debug, Serialize, Type)]
pub struct ConnectPlan {
    pub name: String,
    pub root: PathBuf,
    pub is_git: bool,
    pub harnesses: Vec<HarnessPlan>,
}

#[derive(Debug, Serialize, Type)]
pub struct HarnessPlan {
    pub harness: Harness,
    pub name: String,
    /// Its program is on `PATH`, or it has left settings.
    pub found: bool,
    pub changes: Vec<FileChange>,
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
}

impl Estate {
    pub fn plan_connect(&self, folder: &Path) -> Result<ConnectPlan> {
        let top = project::top_of(&self.site.expand(folder))?;
        let plan = |harness: &Harness| {
            let adapter = adapter(*harness);
            let changes = (adapter.install)(&self.site.user, &self.site.program()?, &mut Receipt::default())?;
            let has_settings = (adapter.hook_settings)(&self.site.user).parent().is_some_and(Path::exists);
            Ok(HarnessPlan {
                harness: *harness,
                name: adapter.name.to_owned(),
                found: has_settings || which::which(adapter.program).is_ok(),
                changes: changes.into_iter().map(shown).collect(),
            })
        };
        Ok(ConnectPlan {
            name: project::name_of(top.root()),
            root: top.root().to_owned(),
            is_git: top.common.is_some(),
            harnesses: Harness::ALL.iter().map(plan).collect::<Result<_>>()?,
        })
    }

    /// Every settings file is read before anything is written, so one that is malformed changes nothing.
    pub fn connect(&self, folder: &Path, harnesses: &[Harness]) -> Result<Connected> {
        let top = project::top_of(&self.site.expand(folder))?;
        let (program, mut receipt) = (self.site.program()?, receipt(&self.site));
        let mut changes = Vec::new();
        for harness in Harness::ALL.iter().filter(|harness| harnesses.contains(harness)) {
            changes.extend((adapter(*harness).install)(&self.site.user, &program, &mut receipt)?);
        }
        let project = self.db.write(Keep::Fact, |tx| project::register(tx, &top))?;
        self.rebuild_copies(&project)?;
        files::replace(&receipt_file(&self.site), &json(&receipt)?)?;
        Ok(Connected { project, changed: apply(changes)? })
    }
}

/// Takes Watchbill out of the harnesses' settings. It needs no database, so it works when that is damaged.
pub fn uninstall(site: &Site) -> Result<Vec<PathBuf>> {
    let receipt = receipt(site);
    let mut changes = Vec::new();
    for harness in Harness::ALL {
        changes.extend((adapter(*harness).uninstall)(&site.user, &receipt)?);
    }
    let changed = apply(changes)?;
    fs::remove_file(receipt_file(site)).ok();
    Ok(changed)
}

fn apply(changes: Vec<Change>) -> Result<Vec<PathBuf>> {
    changes.into_iter().map(|change| change.apply().map(|()| change.path)).collect()
}

fn receipt_file(site: &Site) -> PathBuf {
    site.estate.join("installed.json")
}

fn receipt(site: &Site) -> Receipt {
    fs::read(receipt_file(site))
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default()
}

/// The lines around a change can hold the user's keys.
fn shown(change: Change) -> FileChange {
    let diff = diff(&change.before.unwrap_or_default(), &change.after.unwrap_or_default());
    FileChange { path: change.path, diff: secret::mask(&diff) }
}

pub(crate) fn diff(before: &str, after: &str) -> String {
    similar::TextDiff::from_lines(before, after).unified_diff().missing_newline_hint(false).to_string()
}
