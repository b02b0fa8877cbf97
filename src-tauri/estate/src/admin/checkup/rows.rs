//! Decodes every row, to name those that lists leave out.

use rusqlite::Row;
use serde::de::DeserializeOwned;
use watchbill_core::{
    Result,
    base::text,
    model::{
        advice::AdviceRequest,
        approval::Approval,
        checkup::{Finding, Mark},
        handoff::Handoff,
        launch::Launch,
        lease::Lease,
        message::Message,
        peer::Published,
        project::Project,
        record::Record,
        task::Task,
    },
};

use crate::{
    Estate,
    db::store::{self, parsed},
    projects::{
        ledger::{self, COLUMNS},
        policy, project,
    },
    sessions::lane,
};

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
