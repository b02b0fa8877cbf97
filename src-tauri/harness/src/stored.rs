//! A transcript is a file, or one session in a database. The second is named as if the database were a folder.

use std::path::{Path, PathBuf};
use std::{cell::RefCell, collections::BTreeMap, io::ErrorKind, rc::Rc, sync::OnceLock, time::SystemTime};

use watchbill_core::base::time::Timestamp;
use watchbill_core::model::spend::Meter;

use crate::opencode::database::Rows;

/// Runs SQL whose parameters are a text and two numbers, and whose rows are a number and a text. `None` if it fails.
pub type Query = Rc<dyn Fn(&str, &str, [u64; 2]) -> Option<Vec<(u64, String)>>>;

/// Opens a database for reading. The estate supplies it, so that this crate is built without waiting for SQLite.
pub static OPEN: OnceLock<fn(&Path) -> Option<Query>> = OnceLock::new();

thread_local! {
    static KEPT: RefCell<Option<BTreeMap<PathBuf, Query>>> = RefCell::default();
}

/// While this lives, its thread opens each database once. It is for a reader of many sessions.
pub struct KeepOpen(());

impl KeepOpen {
    pub fn begin() -> Self {
        KEPT.set(Some(BTreeMap::new()));
        Self(())
    }
}

impl Drop for KeepOpen {
    fn drop(&mut self) {
        KEPT.set(None);
    }
}

pub(crate) fn connect(file: &Path) -> Option<Query> {
    KEPT.with_borrow_mut(|kept| {
        if let Some(open) = kept.as_ref().and_then(|it| it.get(file)) {
            return Some(open.clone());
        }
        // Opening a pipe would wait for ever.
        let query = OPEN.get()?(file.is_file().then_some(file)?)?;
        kept.iter_mut().for_each(|it| drop(it.insert(file.to_owned(), query.clone())));
        Some(query)
    })
}

/// What changes when a transcript does.
pub struct Stamp {
    /// In bytes, or the number after that of its last row.
    pub length: u64,
    pub written_at: Option<Timestamp>,
    pub(crate) created: Option<SystemTime>,
}

/// `None` if it is missing or can't be read. For a file it costs one `stat`.
pub fn stamp(path: &Path) -> Option<Stamp> {
    match path.metadata() {
        Ok(file) => file.is_file().then(|| Stamp {
            length: file.len(),
            written_at: file.modified().ok().and_then(Timestamp::from_system_time),
            created: file.created().ok(),
        }),
        Err(cause) if cause.kind() == ErrorKind::NotADirectory => {
            Rows::open(path).map(|it| Stamp { length: it.length, written_at: it.written_at, created: None })
        }
        Err(_) => None,
    }
}

/// For a session in a database: the lines about usage that the meter has not reached, which it then has.
pub fn usage_rows(path: &Path, meter: &mut Meter) -> Option<String> {
    Rows::open(path)?.usage(meter)
}
