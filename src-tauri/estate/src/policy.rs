//! The policy that the owner has trusted. The file on disk has no effect until then.

use std::path::Path;

use watchbill_core::{
    Result,
    event::Topic,
    id::ProjectId,
    policy::{self, Policy},
    project::Project,
};

use crate::{
    Estate, files,
    registry::Actor,
    store::{Db, Keep},
};

impl Estate {
    /// The policy that holds in a folder: its project's, or the defaults outside any.
    pub fn policy_around(&self, folder: &Path) -> Result<Policy> {
        let project = crate::project::around(&self.db, folder)?;
        project.map_or(Ok(Policy::default()), |(project, _)| trusted(&self.db, &project.id))
    }

    /// Trusts the policy file as it is now. False if there is none.
    pub fn trust_policy_file(&self, actor: &Actor, project: &Project) -> Result<bool> {
        actor.must_be_owner("trust a policy")?;
        let path = project.file(policy::FILE);
        let Some(source) = files::read_edited(&path)? else { return Ok(false) };
        Policy::parse(&path.display().to_string(), &source)?;
        self.db.write(Keep::Fact, |tx| {
            tx.run("UPDATE projects SET policy = ? WHERE id = ?", (&source, project.id.as_str()))?;
            tx.event(Topic::Projects, &project.id, None, "Policy trusted")
        })?;
        Ok(true)
    }
}

pub fn trusted(db: &Db, project: &ProjectId) -> Result<Policy> {
    let source: Option<Option<String>> =
        db.one("SELECT policy FROM projects WHERE id = ?", [project.as_str()], |row| row.get(0))?;
    source.flatten().map_or(Ok(Policy::default()), |source| Policy::parse("The trusted policy", &source))
}
