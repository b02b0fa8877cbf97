//! The policy that the owner has trusted. The file on disk has no effect until then.

mod commands;
mod manifests;
mod suggest;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use watchbill_core::base::Type;
use watchbill_core::base::id::{Digest, ProjectId};
use watchbill_core::model::policy::{self, Policy};
use watchbill_core::model::project::Project;
use watchbill_core::{Error, Result};

use crate::{Estate, db::store::Db, projects::project, sys::files};

pub(crate) use self::commands::{propose_commands, with_commands};
pub(crate) use self::suggest::Suggestion;

/// The file on disk, beside the policy that holds.
#[derive(Debug, Serialize, Deserialize, Type)]
pub struct PolicyFile {
    pub path: PathBuf,
    /// Empty if there is no file.
    pub text: String,
    /// Given back with an edit, so that it can't overwrite a change made meanwhile.
    pub digest: Digest,
    /// The text that holds, which is empty until the owner trusts one.
    pub trusted: String,
    /// Why the file could not be read or understood.
    pub problem: Option<Error>,
}

impl PolicyFile {
    pub fn is_in_force(&self) -> bool {
        self.problem.is_none() && self.text == self.trusted
    }
}

/// The policy that holds in a folder: its project's, or the defaults outside any.
pub(crate) fn policy_around(estate: &Estate, folder: &Path) -> Result<Policy> {
    let project = project::around(&estate.db, folder)?;
    project.map_or(Ok(Policy::default()), |(project, _)| trusted(&estate.db, &project.id))
}

pub(crate) fn policy_file(estate: &Estate, project: &Project) -> Result<PolicyFile> {
    let path = project.file(policy::FILE);
    let trusted = trusted_text(&estate.db, &project.id)?;
    let (text, mut problem) = match files::read_edited(&path) {
        Ok(text) => (text.unwrap_or_default(), None),
        Err(problem) => (String::new(), Some(problem)),
    };
    if problem.is_none() && text != trusted {
        problem = Policy::parse_proposed(&estate.layout.short(&path), &text).err();
    }
    Ok(PolicyFile { path, digest: Digest::of(&text), text, trusted, problem })
}

/// Checks that the project's own files point to, and that its policy does not run yet.
pub(crate) fn suggest_checks(estate: &Estate, project: &Project) -> Result<Vec<Suggestion>> {
    let text = policy_file(estate, project)?.text;
    Ok(suggest::from_files(&project.root).into_iter().filter(|it| !text.contains(&it.run)).collect())
}

fn trusted_text(db: &Db, project: &ProjectId) -> Result<String> {
    let text = db.one("SELECT policy FROM projects WHERE id = ?", [project.as_str()], |row| {
        row.get::<_, Option<String>>(0)
    })?;
    Ok(text.flatten().unwrap_or_default())
}

pub(crate) fn trusted(db: &Db, project: &ProjectId) -> Result<Policy> {
    match trusted_text(db, project)?.as_str() {
        "" => Ok(Policy::default()),
        // It parsed when it was trusted.
        text => Policy::parse("The trusted policy", text).map_err(|error| {
            let fix = "Trust the project's policy again, with `watchbill init --trust-policy`.";
            watchbill_core::Code::Unreadable.because(error.message, fix)
        }),
    }
}
