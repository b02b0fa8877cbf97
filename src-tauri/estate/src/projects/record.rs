//! What a project knows.

use watchbill_core::base::id::ProjectId;
use watchbill_core::model::record::{Record, RecordKind, RecordState};
use watchbill_core::model::{event::Topic, search::HitKind};
use watchbill_core::{Code, Result};
use watchbill_gate::secret;

use crate::db::store::{Db, Tx, json, word};
use crate::{Estate, db::index};

/// [`Record::is_owners`], in SQL.
const IS_OWNERS: &str = "doc ->> 'session' IS NULL AND doc ->> 'author' IS 'owner'";

/// Newest first.
pub fn records(estate: &Estate, project: &ProjectId) -> Result<Vec<Record>> {
    estate.db.docs("SELECT doc FROM records WHERE project = ? ORDER BY rowid DESC", [project.as_str()])
}

/// A proposal replaces nothing until it is accepted.
pub(crate) fn supersede(tx: &Tx, project: &ProjectId, successor: &Record) -> Result<()> {
    let Some(id) = successor.supersedes.as_ref().filter(|_| successor.state == RecordState::Standing) else {
        return Ok(());
    };
    let mut old = load(tx, project, id.as_str())?;
    old.move_to(RecordState::Superseded, format!("by {}", successor.id))?;
    save(tx, project, &old)
}

/// The newest records of a kind that stand, oldest first.
pub(crate) fn standing(db: &Db, project: &ProjectId, kind: RecordKind, most: usize) -> Result<Vec<Record>> {
    newest(db, project, &format!("kind = '{kind}'"), most)
}

/// Likewise, those of any kind that the owner wrote.
pub(crate) fn owners(db: &Db, project: &ProjectId, most: usize) -> Result<Vec<Record>> {
    newest(db, project, IS_OWNERS, most)
}

/// Likewise, those of a kind that the owner did not write.
pub(crate) fn sessions(db: &Db, project: &ProjectId, kind: RecordKind, most: usize) -> Result<Vec<Record>> {
    newest(db, project, &format!("kind = '{kind}' AND NOT ({IS_OWNERS})"), most)
}

fn newest(db: &Db, project: &ProjectId, condition: &str, most: usize) -> Result<Vec<Record>> {
    let sql = format!(
        "SELECT doc FROM records WHERE project = ? AND state = 'standing' AND {condition} ORDER BY rowid DESC LIMIT ?"
    );
    let mut records: Vec<Record> = db.docs(&sql, (project.as_str(), most as i64))?;
    records.reverse();
    Ok(records)
}

pub(crate) fn counts(db: &Db, project: &ProjectId) -> Result<Vec<(RecordKind, usize)>> {
    let sql = "SELECT kind, count(*) FROM records WHERE project = ? AND state = 'standing' GROUP BY kind";
    let mut counts =
        db.all(sql, [project.as_str()], |row| Ok((word(row, 0)?, row.get::<_, u32>(1)? as usize)))?;
    counts.sort();
    Ok(counts)
}

pub(crate) fn load(db: &Db, project: &ProjectId, id: &str) -> Result<Record> {
    db.doc("SELECT doc FROM records WHERE project = ? AND id = upper(?)", [project.as_str(), id.trim()])?
        .ok_or_else(|| {
            Code::NotFound
                .because(format!("There is no record \"{id}\"."), "`watchbill record list` shows their ids.")
        })
}

pub(crate) fn save(tx: &Tx, project: &ProjectId, record: &Record) -> Result<()> {
    tx.run(
        "INSERT INTO records VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (project, id) DO UPDATE SET state = ?4, doc = ?5",
        (project.as_str(), record.id.as_str(), record.kind.as_str(), record.state.as_str(), json(record)?),
    )?;
    index::index(tx, HitKind::Record, "project = ? AND id = ?", [project.as_str(), record.id.as_str()])?;
    let line = format!("{} is {}: {}", record.id, record.state, secret::excerpt(&record.text, 200));
    tx.event(Topic::Records, project, record.session.as_ref(), &line)
}
