//! OpenCode's SQLite database, which is only ever read.
//!
//! A message is made of parts, and each part is a row. One is read as a line of JSON, whose place is its row number:
//! that stays the same while the part is filled in, and a later part has a higher one.

use std::path::{Path, PathBuf};

use watchbill_core::base::time::Timestamp;
use watchbill_core::model::spend::Meter;

use crate::past::Head;
use crate::stored::{Query, connect};

const REPLIES_A_PASS: usize = 2000;
/// Stands for a row that can't be read.
const UNREADABLE: &str = "}";
/// A fork copies its parent's messages with their times. A message's error goes with its last part.
const LINES: &str = "SELECT p.rowid, json_object(
        'timestamp', strftime('%Y-%m-%dT%H:%M:%fZ', m.time_created / 1000.0, 'unixepoch'),
        'id', p.id, 'type', p.data ->> 'type', 'role', m.data ->> 'role',
        'model', (m.data ->> 'providerID') || '/' || (m.data ->> 'modelID'),
        'is_summary', json_type(m.data, '$.summary') IS 'true',
        'is_copied', m.time_created < s.time_created,
        'error', json(iif(p.id = (SELECT max(id) FROM part WHERE message_id = m.id), m.data -> 'error', NULL)),
        'part', json(p.data))
    FROM part p CROSS JOIN message m ON m.id = p.message_id CROSS JOIN session s ON s.id = p.session_id
    WHERE p.session_id = ?1 AND p.rowid >= ?2 AND p.rowid < ?3";

/// All of them, or only the lanes. `None` if they can't be listed.
pub fn sessions(file: &Path, only_lanes: bool) -> Option<Vec<PathBuf>> {
    let sql = "SELECT 0, id FROM session WHERE (parent_id NOT NULL OR NOT ?2) AND instr(id, '/') = 0";
    Some(connect(file)?(sql, "", [only_lanes.into(), 0])?.into_iter().map(|(_, id)| file.join(id)).collect())
}

/// One session's rows, as far as they went when it was opened.
pub struct Rows {
    query: Query,
    session: String,
    pub length: u64,
    pub written_at: Option<Timestamp>,
}

impl Rows {
    pub fn open(path: &Path) -> Option<Self> {
        let (query, session) = (connect(path.parent()?)?, path.file_name()?.to_str()?.to_owned());
        let sql = "SELECT ifnull(p.rowid + 1, 0), '' || max(s.time_updated, ifnull(p.time_updated, 0)) FROM session s
                   LEFT JOIN part p ON p.rowid = (SELECT max(rowid) FROM part WHERE session_id = ?1) WHERE s.id = ?1";
        let (length, written_at) = query(sql, &session, [0, 0])?.pop()?;
        Some(Self { query, session, length, written_at: time(&written_at) })
    }

    fn ask(&self, sql: &str, start: u64, end: u64) -> Option<Vec<(u64, String)>> {
        (self.query)(sql, &self.session, [start, end])
    }

    pub fn head(&self) -> Option<Head> {
        let thread = self.session.clone();
        if let Some(parent) = self.column("parent_id") {
            return Some(Head::Lane { thread, parent });
        }
        let (folder, started_at) = (self.column("directory")?.into(), time(&self.column("time_created")?)?);
        Some(Head::Session { thread, folder, started_at, commits: Vec::new() })
    }

    pub fn column(&self, name: &str) -> Option<String> {
        Some(self.ask(&format!("SELECT 0, '' || {name} FROM session WHERE id = ?1"), 0, 0)?.pop()?.1)
    }

    /// The first row from `start` and before `end`, or the last.
    pub fn line(&self, start: u64, end: u64, is_last: bool) -> Option<(u64, String)> {
        let edge = if is_last { "max" } else { "min" };
        let sql = format!(
            "SELECT {edge}(rowid), '' FROM part WHERE session_id = ?1 AND rowid >= ?2 AND rowid < ?3"
        );
        let (at, _) = self.ask(&sql, start, end.min(self.length))?.pop()?;
        self.ask(LINES, at, at + 1).and_then(|mut it| it.pop()).or_else(|| Some((at, UNREADABLE.to_owned())))
    }

    /// The id of the part in a row, which is empty if there is none.
    pub fn mark(&self, at: u64) -> Option<String> {
        let mut found = self.ask("SELECT 0, id FROM part WHERE session_id = ?1 AND rowid = ?2", at, 0)?;
        Some(found.pop().unwrap_or_default().1)
    }

    pub fn usage(&self, meter: &mut Meter) -> Option<String> {
        // `/undo` deletes the last rows, and their numbers are then used again. No reply counts twice.
        let start = if self.mark(meter.offset.saturating_sub(1))? == meter.mark { meter.offset } else { 0 };
        let sql = format!(
            "{LINES} AND p.data ->> 'type' IN ('step-finish', 'compaction') ORDER BY p.rowid LIMIT {REPLIES_A_PASS}"
        );
        let rows = self.ask(&sql, start, self.length)?;
        let stopped_at = rows.get(REPLIES_A_PASS - 1).map(|(at, _)| at + 1);
        let offset = stopped_at.unwrap_or(self.length);
        (meter.mark, meter.offset) = (self.mark(offset.saturating_sub(1))?, offset);
        (meter.length, meter.is_behind) = (Some(self.length), stopped_at.is_some());
        Some(rows.into_iter().map(|(_, line)| line + "\n").collect())
    }
}

fn time(millis: &str) -> Option<Timestamp> {
    Timestamp::from_unix_millis(millis.parse().ok()?)
}
