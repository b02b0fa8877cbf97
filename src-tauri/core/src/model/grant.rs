//! A standing grant: one rule of the command gate, waived in one project for named branches and targets.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use watchbill_gate::extent::is_confined;

use crate::base::id::{GrantId, ProjectId};
use crate::base::{Type, time::Timestamp};

/// What a command needs in order to get past one rule.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Permit {
    pub rule: String,
    /// Such as "force push".
    pub act: String,
    /// For a push, where it goes, as `origin/fix`. Otherwise the branches it removes, or the one checked out.
    pub branches: BTreeSet<String>,
    /// It reaches only those branches and their files. Any other is good for its targets alone.
    #[serde(default)]
    pub is_confined: bool,
    /// The databases, buckets, clusters and the like that it is aimed at, each as the command that names it.
    #[serde(default)]
    pub targets: BTreeSet<String>,
}

impl Permit {
    pub fn new(rule: String, act: String) -> Self {
        Self {
            is_confined: is_confined(&rule),
            rule,
            act,
            branches: BTreeSet::new(),
            targets: BTreeSet::new(),
        }
    }

    /// Each branch with each target. A permit that needs a target and names none reaches nothing.
    fn reach(&self) -> Vec<(&String, Option<&String>)> {
        let targets: Vec<_> =
            if is_confined(&self.rule) { vec![None] } else { self.targets.iter().map(Some).collect() };
        self.branches.iter().flat_map(|branch| targets.iter().map(move |target| (branch, *target))).collect()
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

/// The grants that between them cover every branch and target of every need. `None` if anything is left over.
pub fn covering(
    grants: &[StandingGrant],
    project: &ProjectId,
    needs: &[Permit],
) -> Option<BTreeSet<GrantId>> {
    let find = |need: &Permit, part| {
        let fits = |it: &&StandingGrant| {
            it.project == *project && it.permit.rule == need.rule && it.permit.reach().contains(&part)
        };
        grants.iter().find(fits).map(|grant| grant.id.clone())
    };
    if needs.is_empty() || needs.iter().any(|need| need.reach().is_empty()) {
        return None;
    }
    needs.iter().flat_map(|need| need.reach().into_iter().map(|part| find(need, part))).collect()
}
