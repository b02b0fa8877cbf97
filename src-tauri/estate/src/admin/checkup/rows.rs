//! Decodes every row, to name those that lists leave out.

use rusqlite::Row;
use serde::de::DeserializeOwned;
use watchbill_core::Result;
use watchbill_core::base::text;
use watchbill_core::model::checkup::{Finding, Mark};
use watchbill_core::model::{advice::AdviceRequest, approval::Approval, handoff::Handoff, launch::Launch};
use watchbill_core::model::{lease::Lease, message::Message, peer::Published, project::Project};
use watchbill_core::model::{record::Record, task::Task};

use crate::db::store::{self, parsed};
use crate::projects::ledger::{self, COLUMNS};
use crate::projects::{policy, project};
use crate::{Estate, sessions::lane};

const NAMED: usize = 5;

pub(super) fn readable(estate: &Estate) -> Result<Finding> {
    type Read = fn(&Row) -> rusqlite::Result<()>;
    fn doc<T: DeserializeOwned>(row: &Row) -> rusqlite::Result<()> {
        parsed::<T>(row, 0).map(drop)
    }
    let tables: [(_, Read); 14] = [
        (("projects", "key", "doc"), doc::<Project>),
        (("sessions", "id", "doc, tracking"), |row| store::session_row(row).map(drop)),
        (("lanes", "id", "doc, tracking"), |row| lane::read(row).map(drop)),
        (("approvals", "id", "doc"), doc::<Approval>),
        (("leases", "checkout", "doc"), doc::<Lease>),
        (("tasks", "id", "doc"), doc::<Task>),
        (("launches", "id", "doc"), doc::<Launch>),
        (("handoffs", "id", "doc"), doc::<Handoff>),
        (("records", "id", "doc"), doc::<Record>),
        (("messages", "id", "doc"), doc::<Message>),
        (("published", "session", "doc"), doc::<Published>),
        (("inquiries", "id", "doc"), doc::<AdviceRequest>),
        (("named", "name", "doc"), doc::<serde::de::IgnoredAny>),
        (("ledger", "seq", COLUMNS), |row| ledger::entry(row).map(drop)),
    ];
    let mut problems = Vec::new();
    for (table, read) in tables {
        problems.extend(estate.db.unreadable_in(table, read)?);
    }
    problems
        .extend(project::projects(estate)?.iter().filter_map(|it| policy::trusted(&estate.db, &it.id).err()));
    let Some(first) = problems.first() else {
        return Ok(Mark::Pass.finding("rows", "Every one can be read."));
    };
    let mut detail: Vec<String> = problems.iter().take(NAMED).map(|it| it.message.clone()).collect();
    if problems.len() > NAMED {
        detail.push(format!("In all, {} can't be read.", text::count(problems.len(), "row")));
    }
    Ok(Mark::Fail.finding("rows", detail.join(" ")).fixed_by(first.hint.clone()))
}
