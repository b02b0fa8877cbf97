//! The policy that the owner has trusted. The file on disk has no effect until then.

mod suggest;

use std::path::{Path, PathBuf};

use serde::Serialize;
use specta::Type;
use watchbill_core::{
    Error, Result,
    approval::{Approval, ApprovalKind},
    event::Topic,
    id::{Digest, ProjectId},
    policy::{self, Policy},
    project::Project,
    text,
};

pub use self::suggest::Suggestion;
use crate::{
    Estate, approval, connect, files, goal, new_id,
    registry::Actor,
    store::{Db, Keep, Tx},
    window::Window,
};

/// The file on disk, beside the policy that holds.
#[derive(Debug, Serialize, Type)]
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

impl Estate {
    /// The policy that holds in a folder: its project's, or the defaults outside any.
    pub fn policy_around(&self, folder: &Path) -> Result<Policy> {
        let project = crate::project::around(&self.db, folder)?;
        project.map_or(Ok(Policy::default()), |(project, _)| trusted(&self.db, &project.id))
    }

    pub fn policy_file(&self, project: &Project) -> Result<PolicyFile> {
        let path = project.file(policy::FILE);
        let trusted = trusted_text(&self.db, &project.id)?;
        let (text, mut problem) = match files::read_edited(&path) {
            Ok(text) => (text.unwrap_or_default(), None),
            Err(problem) => (String::new(), Some(problem)),
        };
        if problem.is_none() && text != trusted {
            problem = Policy::parse_proposed(&self.site.short(&path), &text).err();
        }
        Ok(PolicyFile { path, digest: Digest::of(&text), text, trusted, problem })
    }

    /// Checks that the project's own files point to, and that its policy does not run yet.
    pub fn suggest_checks(&self, project: &Project) -> Result<Vec<Suggestion>> {
        let text = self.policy_file(project)?.text;
        Ok(suggest::from_files(&project.root).into_iter().filter(|it| !text.contains(&it.run)).collect())
    }

    /// Trusts the file as it is now. False if it says nothing.
    pub fn trust_policy_file(&self, actor: &Actor, project: &Project) -> Result<bool> {
        actor.must_be_owner("trust a policy")?;
        let file = self.policy_file(project)?;
        match file.problem {
            Some(problem) => Err(problem),
            None => self
                .db
                .write(Keep::Fact, |tx| trust(tx, &project.id, &file.text))
                .map(|()| !file.text.is_empty()),
        }
    }

    /// The owner wrote this text in the window, so saving it trusts it.
    pub fn save_policy(
        &self,
        _: &Window,
        project: &Project,
        new: &str,
        edited_from: &Digest,
    ) -> Result<PolicyFile> {
        let (file, new) = (self.policy_file(project)?, text::as_typed(new));
        Policy::parse_proposed(policy::FILE, &new)?;
        if file.digest != *edited_from {
            return Err(goal::changed_meanwhile(policy::FILE));
        }
        self.db.write(Keep::Fact, |tx| {
            trust(tx, &project.id, &new)?;
            files::replace(&file.path, &new)
        })?;
        self.policy_file(project)
    }

    /// Puts a changed policy before the owner, once for each content.
    pub(crate) fn offer_policy(&self, project: &Project) -> Result<PolicyFile> {
        let file = self.policy_file(project)?;
        let is_new = |db: &Db| -> Result<bool> {
            Ok(db.get::<String>(&seen_key(&project.id))?.unwrap_or_default() != file.text)
        };
        if is_new(&self.db)? {
            self.db.write_if_able(Keep::Fact, |tx| {
                let is_current =
                    files::read_edited(&file.path).ok().flatten().unwrap_or_default() == file.text;
                if !is_current || !is_new(tx)? {
                    return Ok(());
                }
                note_seen(tx, &project.id, &file.text, "The policy file changed")?;
                match file.problem.is_none() && !file.is_in_force() {
                    true => approval::save(tx, &card(tx, project, &file)),
                    false => Ok(()),
                }
            })?;
        }
        Ok(file)
    }
}

fn card(tx: &Tx, project: &Project, file: &PolicyFile) -> Approval {
    Approval {
        asker: project.name.clone(),
        summary: format!("A change to the policy of {}", project.name),
        detail: watchbill_core::secret::mask(&connect::diff(&file.trusted, &file.text)),
        folder: project.root.clone(),
        reason:
            "The policy names commands that Watchbill will run. The last trusted one holds until you decide."
                .to_owned(),
        act: "policy change".to_owned(),
        ..Approval::new(new_id(), ApprovalKind::Policy, project.id.clone(), file.digest.clone(), tx.now)
    }
}

/// What a yes on a policy's card does. It trusts the content that the card showed, whatever is on disk by now.
pub(crate) fn trust_offered(tx: &Tx, card: &Approval) -> Result<()> {
    let offered: Option<String> = tx.get(&seen_key(&card.project))?;
    let offered = offered.filter(|text| Digest::of(text) == card.digest);
    trust(tx, &card.project, &offered.ok_or_else(|| goal::changed_meanwhile(policy::FILE))?)
}

fn trust(tx: &Tx, project: &ProjectId, text: &str) -> Result<()> {
    tx.run("UPDATE projects SET policy = ? WHERE id = ?", (text, project.as_str()))?;
    crate::rule_files::keep_projects(tx)?;
    note_seen(tx, project, text, "Policy trusted")
}

/// A card for earlier content is withdrawn.
fn note_seen(tx: &Tx, project: &ProjectId, text: &str, event: &str) -> Result<()> {
    approval::withdraw(tx, project, ApprovalKind::Policy, |_| true)?;
    tx.set(&seen_key(project), &text)?;
    tx.event(Topic::Policy, project, None, event)
}

fn seen_key(project: &ProjectId) -> String {
    format!("policy_seen/{project}")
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
