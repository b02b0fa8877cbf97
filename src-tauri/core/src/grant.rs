//! A standing grant: one rule of the command gate, waived in one project for named branches.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    id::{GrantId, ProjectId},
    time::Timestamp,
};

/// What a command needs in order to get past one rule.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Permit {
    pub rule: String,
    /// Such as "force push".
    pub act: String,
    /// For a push, where it goes, as `origin/fix`. Otherwise the branches it removes, or the one checked out.
    pub branches: BTreeSet<String>,
    /// It reaches only those branches and their files. Any other is good for whatever the command is aimed at.
    #[serde(default)]
    pub is_confined: bool,
}

impl Permit {
    pub fn new(rule: String, act: String, branches: BTreeSet<String>) -> Self {
        let is_confined = rule.starts_with("git.") || rule.starts_with("files.");
        Self { rule, act, branches, is_confined }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct StandingGrant {
    pub id: GrantId,
    pub project: ProjectId,
    pub permit: Permit,
    pub granted_at: Timestamp,
    pub uses: u32,
    pub last_used_at: Option<Timestamp>,
}

/// The grants that between them cover every branch of every need. `None` if anything is left over.
pub fn covering(
    grants: &[StandingGrant],
    project: &ProjectId,
    needs: &[Permit],
) -> Option<BTreeSet<GrantId>> {
    let find = |rule: &str, branch: &String| {
        let fits = |it: &&StandingGrant| {
            it.project == *project && it.permit.rule == rule && it.permit.branches.contains(branch)
        };
        grants.iter().find(fits).map(|grant| grant.id.clone())
    };
    if needs.is_empty() || needs.iter().any(|need| need.branches.is_empty()) {
        return None;
    }
    needs.iter().flat_map(|need| need.branches.iter().map(|branch| find(&need.rule, branch))).collect()
}
