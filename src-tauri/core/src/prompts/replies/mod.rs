//! What a session is answered by a tool, or by the same command in its shell: what happened, and what to do next.

pub mod peers;
pub mod tasks;

use crate::Error;
use crate::base::frame::Framed;
use crate::model::ledger::Entry;
use crate::model::record::{Record, RecordState};

const GO_ON: &str = "Go on with your work.";

pub fn logged(entry: &Entry) -> Framed {
    Framed::say(&format!("logged as entry {}, for later sessions to read. {GO_ON}", entry.seq))
}

pub fn recorded(record: &Record) -> Framed {
    let id = &record.id;
    let replaces = record.supersedes.as_ref().map(|old| format!(" in place of {old}")).unwrap_or_default();
    Framed::say(&match record.state {
        RecordState::Proposed => {
            format!("{id} is proposed{replaces}. Tell the session that started you, which can accept it.")
        }
        RecordState::Standing => format!("{id} is kept for later sessions{replaces}. {GO_ON}"),
        state => format!("{id} is now {state}, and later sessions are no longer told of it. {GO_ON}"),
    })
}

/// Only a message's first line is Watchbill's own. The rest is evidence, such as a check's output.
pub fn refused(error: &Error) -> Framed {
    let (first, rest) = error.message.split_once('\n').unwrap_or((&error.message, ""));
    let said = Framed::say(&format!("{} {}", first.trim_start_matches("Watchbill: "), error.hint));
    let details = match rest.starts_with("WATCHBILL ") {
        // It came in a frame, and needs no second one.
        true => rest.lines().filter_map(|line| line.strip_prefix("| ")).collect::<Vec<_>>().join("\n"),
        false => rest.to_owned(),
    };
    if details.is_empty() { said } else { said.then(Framed::quote("DETAILS", &details)) }
}
