//! The rows that hold a project's goal.

use watchbill_core::Result;
use watchbill_core::base::id::ProjectId;
use watchbill_core::model::project::KeptGoal;

use crate::db::store::{Db, Tx};

pub(crate) fn load(db: &Db, project: &ProjectId) -> Result<KeptGoal> {
    let (confirmed, at) = db.get(&format!("goal_confirmed/{project}"))?.unwrap_or_default();
    Ok(KeptGoal { text: db.get(&format!("goal/{project}"))?.unwrap_or_default(), confirmed, at })
}

pub(crate) fn save(tx: &Tx, project: &ProjectId, goal: &KeptGoal) -> Result<()> {
    tx.set(&format!("goal/{project}"), &goal.text)?;
    tx.set(&format!("goal_confirmed/{project}"), &(&goal.confirmed, goal.at))
}
