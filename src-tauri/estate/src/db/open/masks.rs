//! Masks the secrets that formats before 6 stored in clear. It changes no table's shape, so it serves their backups too.
//!
//! Only text that is there to be read is touched. What runs, names something or is bound by a digest stays: the trusted
//! policy, a task's terms, paths, branches and grants.

use rusqlite::types::Value as Cell;
use serde_json::Value;
use watchbill_core::Result;
use watchbill_core::model::handoff::{Handoff, HandoffState, Snapshot};
use watchbill_core::model::search::HitKind;
use watchbill_gate::{listed, secret};

use crate::db::index;
use crate::db::store::{Tx, json};

const BATCH: usize = 500;
/// Members that hold a command, or a line that ends in one.
const COMMANDS: &str = "action what effects";
const PROSE: &str = "text title source_title asker from_name to_name author alias initial_alias objective progress \
    decisions blockers summary detail reason words choices subjects save_failure evidence outcome goal owner description \
    brief result output why problem note instructions headline found message hint question snapshot waiver";

/// Members whose text sets commands in backticks, or on lines of their own.
const COMPOSED: &str = "seen markdown";
const COLUMNS: &[Column] = &[
    Column {
        name: "text",
        is_command: "topic IN ('sessions', 'approvals', 'alerts', 'ledger')",
        rows: "text != ''",
        ..docs("events")
    },
    Column {
        name: "text",
        is_command: "author = 'watchbill'",
        searched_as: Some(HitKind::Entry),
        ..docs("ledger")
    },
    Column {
        name: "evidence",
        rows: "evidence NOT NULL",
        searched_as: Some(HitKind::Entry),
        ..docs("ledger")
    },
    Column { searched_as: Some(HitKind::Session), ..docs("sessions") },
    Column { name: "tracking", is_command: "1", ..docs("sessions") },
    Column { searched_as: Some(HitKind::Record), ..docs("records") },
    Column { searched_as: Some(HitKind::Brief), ..docs("lanes") },
    Column { searched_as: Some(HitKind::Handoff), ..docs("handoffs") },
    Column { key: "session", searched_as: Some(HitKind::Session), ..docs("published") },
    Column {
        is_command: r#"instr(doc, '"kind":"command"') OR instr(doc, '"act":"command"')"#,
        ..docs("approvals")
    },
    Column {
        is_command: "name GLOB 'away/*' OR name GLOB 'check/*'",
        rows: "name GLOB 'away/*' OR name GLOB 'check/*' OR name GLOB 'verifier/*'",
        ..docs("named")
    },
    docs("tasks"),
    docs("messages"),
    docs("launches"),
    docs("inquiries"),
];

struct Column {
    table: &'static str,
    key: &'static str,
    name: &'static str,
    /// An expression that is true where the row's text is a command's.
    is_command: &'static str,
    rows: &'static str,
    searched_as: Option<HitKind>,
}

const fn docs(table: &'static str) -> Column {
    Column { table, key: "rowid", name: "doc", is_command: "0", rows: "1", searched_as: None }
}

pub(super) fn apply(tx: &Tx) -> Result<()> {
    let has = |table| Ok(tx.number("SELECT count(*) FROM sqlite_schema WHERE name = ?", [table])? > 0);
    let is_searched = has("search")?;
    for column in COLUMNS {
        if has(column.table)? {
            column.mask(tx, is_searched)?;
        }
    }
    if is_searched { index::drop_old_words(tx) } else { Ok(()) }
}

impl Column {
    /// A batch at a time, each from where the last ended.
    fn mask(&self, tx: &Tx, is_searched: bool) -> Result<()> {
        let Self { table, key, name, is_command, rows, .. } = self;
        let select = format!(
            "SELECT {key}, CAST({name} AS BLOB), {is_command} FROM {table} WHERE {key} > ? AND ({rows}) ORDER BY {key} LIMIT {BATCH}"
        );
        let update = format!("UPDATE {table} SET {name} = ? WHERE {key} = ?");
        let mut after = if *key == "rowid" { Cell::Integer(i64::MIN) } else { Cell::Text(String::new()) };
        loop {
            let batch: Vec<(Cell, Vec<u8>, bool)> =
                tx.all(&select, [&after], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?;
            let Some((last, ..)) = batch.last() else { return Ok(()) };
            after = last.clone();
            for (row, stored, is_command) in batch {
                let Some(masked) = self.masked(&String::from_utf8_lossy(&stored), is_command)? else {
                    continue;
                };
                tx.run(&update, (masked, &row))?;
                if let Some(kind) = self.searched_as.filter(|_| is_searched) {
                    index::index_again(
                        tx,
                        kind,
                        if *key == "rowid" { "rowid = ?" } else { "id = ?" },
                        [&row],
                    )?;
                }
            }
        }
    }

    /// `None` if it holds no secret.
    fn masked(&self, stored: &str, is_command: bool) -> Result<Option<String>> {
        let is_doc = listed("doc tracking", self.name);
        // One that is damaged must not keep the estate from opening.
        let Some(before) = is_doc.then(|| serde_json::from_str::<Value>(stored).ok()).flatten() else {
            return Ok(Some(mask("text", stored, is_command)).filter(|it| it != stored));
        };
        let mut doc = before.clone();
        mask_within(&mut doc, "text", is_command);
        if doc == before {
            return Ok(None);
        }
        match serde_json::from_value::<Handoff>(doc.clone()) {
            Ok(handoff) => json(&recomposed(handoff)).map(Some),
            Err(_) => json(&doc).map(Some),
        }
    }
}

/// A sealed handoff keeps its digest, which its successor may already have been told to acknowledge.
fn recomposed(handoff: Handoff) -> Handoff {
    let mut snapshot = Snapshot::of(&handoff.source_title, handoff.snapshot.sections);
    if handoff.state != HandoffState::Draft {
        snapshot.digest = handoff.snapshot.digest;
    }
    Handoff { snapshot, ..handoff }
}

fn mask_within(value: &mut Value, member: &str, is_command: bool) {
    match value {
        Value::String(text) => *text = mask(member, text, is_command),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_within(item, member, is_command)),
        Value::Object(members) => {
            // A task's digest covers its `spec`, and a `plan` is the session's own prose.
            for (name, value) in members.iter_mut().filter(|(name, _)| *name != "spec") {
                mask_within(value, name, is_command && name != "plan");
            }
        }
        _ => {}
    }
}

fn mask(member: &str, text: &str, is_command: bool) -> String {
    match member {
        "detail" | "command" if is_command => secret::mask_command(text),
        "text" | "summary" if is_command => secret::mask_lines(text),
        _ if listed(COMMANDS, member) || listed(COMPOSED, member) => secret::mask_lines(text),
        _ if listed(PROSE, member) => secret::mask(text),
        _ => text.to_owned(),
    }
}
