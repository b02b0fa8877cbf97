//! The card's records.

use watchbill_core::{
    Code, Result,
    event::Topic,
    id::ProjectId,
    ledger::stored,
    record::{NewRecord, Record, RecordKind, RecordState, Ruling},
    search::HitKind,
    secret,
};

use crate::{
    Estate,
    registry::{self, Caller},
    search,
    storage::numbers,
    store::{Db, Keep, Tx, json, word},
};

impl Estate {
    /// Newest first.
    pub fn records(&self, project: &ProjectId) -> Result<Vec<Record>> {
        self.db.docs("SELECT doc FROM records WHERE project = ? ORDER BY rowid DESC", [project.as_str()])
    }

    pub fn record(&self, caller: &Caller, new: &NewRecord) -> Result<Record> {
        let project = &caller.project.id;
        let text = stored("The record", &new.text)?;
        let evidence =
            new.evidence.as_deref().map(|evidence| stored("The evidence", evidence)).transpose()?;
        let commit = caller.commit();
        self.db.write(Keep::Fact, |tx| {
            registry::admit(tx, caller)?;
            let record = Record {
                id: new.kind.id(numbers::next(tx, "records", project, new.kind.prefix())?),
                kind: new.kind,
                state: if caller.is_lane { RecordState::Proposed } else { RecordState::Standing },
                text,
                evidence,
                author: registry::author(tx, caller)?,
                session: caller.actor.session().cloned(),
                at: tx.now,
                commit,
                supersedes: new
                    .supersedes
                    .as_deref()
                    .map(|id| load(tx, project, id))
                    .transpose()?
                    .map(|old| old.id),
                outcome: None,
            };
            save(tx, project, &record)?;
            supersede(tx, project, &record).map(|()| record)
        })
    }

    pub fn rule_on_record(
        &self,
        caller: &Caller,
        id: &str,
        ruling: Ruling,
        why: Option<&str>,
    ) -> Result<Record> {
        if caller.is_lane {
            return Err(Code::Refused
                .because("A lane can only propose a record.", "Tell your session what you found."));
        }
        let why = why.map(|why| stored("The reason", why)).transpose()?.map(|why| format!(": {why}"));
        self.db.write(Keep::Fact, |tx| {
            registry::admit(tx, caller)?;
            let mut record = load(tx, &caller.project.id, id)?;
            record.move_to(
                ruling.state(),
                format!("by {}{}", registry::author(tx, caller)?, why.unwrap_or_default()),
            )?;
            save(tx, &caller.project.id, &record)?;
            supersede(tx, &caller.project.id, &record).map(|()| record)
        })
    }
}

/// A proposal replaces nothing until it is accepted.
fn supersede(tx: &Tx, project: &ProjectId, successor: &Record) -> Result<()> {
    let Some(id) = successor.supersedes.as_ref().filter(|_| successor.state == RecordState::Standing) else {
        return Ok(());
    };
    let mut old = load(tx, project, id.as_str())?;
    old.move_to(RecordState::Superseded, format!("by {}", successor.id))?;
    save(tx, project, &old)
}

/// The newest records of a kind that stand, oldest first.
pub fn standing(db: &Db, project: &ProjectId, kind: RecordKind, most: usize) -> Result<Vec<Record>> {
    let sql = "SELECT doc FROM records WHERE project = ? AND state = 'standing' AND kind = ? ORDER BY rowid DESC LIMIT ?";
    let mut records: Vec<Record> = db.docs(sql, (project.as_str(), kind.as_str(), most as i64))?;
    records.reverse();
    Ok(records)
}

pub fn counts(db: &Db, project: &ProjectId) -> Result<Vec<(RecordKind, usize)>> {
    let sql = "SELECT kind, count(*) FROM records WHERE project = ? AND state = 'standing' GROUP BY kind";
    let mut counts =
        db.all(sql, [project.as_str()], |row| Ok((word(row, 0)?, row.get::<_, u32>(1)? as usize)))?;
    counts.sort();
    Ok(counts)
}

fn load(db: &Db, project: &ProjectId, id: &str) -> Result<Record> {
    db.doc("SELECT doc FROM records WHERE project = ? AND id = upper(?)", [project.as_str(), id.trim()])?
        .ok_or_else(|| {
            Code::NotFound
                .because(format!("There is no record \"{id}\"."), "`watchbill record list` shows their ids.")
        })
}

fn save(tx: &Tx, project: &ProjectId, record: &Record) -> Result<()> {
    tx.run(
        "INSERT INTO records VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (project, id) DO UPDATE SET state = ?4, doc = ?5",
        (project.as_str(), record.id.as_str(), record.kind.as_str(), record.state.as_str(), json(record)?),
    )?;
    search::index(tx, HitKind::Record, "project = ? AND id = ?", [project.as_str(), record.id.as_str()])?;
    let line = format!("{} is {}: {}", record.id, record.state, secret::excerpt(&record.text, 200));
    tx.event(Topic::Records, project, record.session.as_ref(), &line)
}
