//! The leases' rows. Every write by a session is checked against its lease's epoch.

use std::path::Path;

use watchbill_core::Result;
use watchbill_core::base::id::ProjectId;
use watchbill_core::model::{event::Topic, lease::Lease};

use crate::db::store::{Db, Tx, json};

pub(crate) fn find(db: &Db, checkout: &Path) -> Result<Option<Lease>> {
    db.doc("SELECT doc FROM leases WHERE checkout = ?", [checkout.to_string_lossy()])
}

pub(crate) fn load(db: &Db, project: &ProjectId, checkout: &Path) -> Result<Lease> {
    Ok(find(db, checkout)?.unwrap_or_else(|| Lease::new(project.clone(), checkout.to_owned())))
}

/// Those that a refused session waits for.
pub(crate) fn waited_for(db: &Db) -> Result<Vec<Lease>> {
    db.docs(r#"SELECT doc FROM leases WHERE instr(doc, '"waiting":[{')"#, ())
}

pub(crate) fn save(tx: &Tx, lease: &Lease) -> Result<()> {
    tx.run("INSERT OR REPLACE INTO leases VALUES (?, ?)", (lease.checkout.to_string_lossy(), json(lease)?))?;
    tx.event(Topic::Leases, &lease.project, None, "")
}
