//! How a policy comes to be trusted: by the owner's command, edit or button.

use watchbill_core::Result;
use watchbill_core::base::id::{Digest, ProjectId};
use watchbill_core::base::text;
use watchbill_core::model::approval::{Approval, ApprovalKind};
use watchbill_core::model::policy::{self, Policy};
use watchbill_core::model::{event::Topic, project::Project};

use crate::db::store::{Db, Keep, Tx};
use crate::projects::policy::{PolicyFile, policy_file};
use crate::{Estate, db::rule_files, guard::approval, projects::goal, sys::files, sys::window::Window};

/// Trusts the file as it is now. False if it says nothing.
pub fn trust_policy_file(estate: &Estate, project: &Project) -> Result<bool> {
    let file = policy_file(estate, project)?;
    match file.problem {
        Some(problem) => Err(problem),
        None => estate
            .db
            .write(Keep::Fact, |tx| trust(tx, &project.id, &file.text))
            .map(|()| !file.text.is_empty()),
    }
}

/// The owner wrote this text in the window, so saving it trusts it.
pub(crate) fn save_policy(
    estate: &Estate,
    _: &Window,
    project: &Project,
    new: &str,
    edited_from: &Digest,
) -> Result<PolicyFile> {
    let (file, new) = (policy_file(estate, project)?, text::as_typed(new));
    Policy::parse_proposed(policy::FILE, &new)?;
    if file.digest != *edited_from {
        return Err(goal::changed_meanwhile(policy::FILE));
    }
    estate.db.write(Keep::Fact, |tx| {
        trust(tx, &project.id, &new)?;
        files::replace(&file.path, &new)
    })?;
    policy_file(estate, project)
}

/// Makes one change, which the owner has seen, to the trusted policy and to the file. Whatever else the file proposes
/// stays a proposal.
pub(crate) fn amend_policy(
    estate: &Estate,
    _: &Window,
    project: &Project,
    change: impl Fn(&str) -> Result<String>,
) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| {
        let file = policy_file(estate, project)?;
        file.problem.map_or(Ok(()), Err)?;
        let trusted = change(&file.trusted)?;
        Policy::parse(policy::FILE, &trusted)?;
        let on_disk = if file.text.is_empty() { trusted.clone() } else { change(&file.text)? };
        trust(tx, &project.id, &trusted)?;
        files::replace(&file.path, &on_disk)
    })?;
    offer_policy(estate, project).map(drop)
}

/// Puts a changed policy before the owner, once for each content.
pub(crate) fn offer_policy(estate: &Estate, project: &Project) -> Result<PolicyFile> {
    let file = policy_file(estate, project)?;
    let is_new = |db: &Db| -> Result<bool> {
        Ok(db.get::<String>(&seen_key(&project.id))?.unwrap_or_default() != file.text)
    };
    if is_new(&estate.db)? {
        estate.db.write_if_able(Keep::Fact, |tx| {
            let is_current = files::read_edited(&file.path).ok().flatten().unwrap_or_default() == file.text;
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

fn card(tx: &Tx, project: &Project, file: &PolicyFile) -> Approval {
    Approval {
        asker: project.name.clone(),
        summary: format!("A change to the policy of {}", project.name),
        detail: watchbill_gate::secret::mask(&files::diff(&file.trusted, &file.text)),
        folder: project.root.clone(),
        reason:
            "The policy names commands that Watchbill will run. The last trusted one holds until you decide."
                .to_owned(),
        act: "policy change".to_owned(),
        ..Approval::new(
            crate::new_id(),
            ApprovalKind::Policy,
            project.id.clone(),
            file.digest.clone(),
            tx.now,
        )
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
    rule_files::keep_projects(tx)?;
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
