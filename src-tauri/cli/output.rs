//! What a command prints, as JSON or for a person.

use std::io::{self, Write};

use comfy_table::{Table, presets};
use serde::Serialize;
use serde_json::{Value, json};
use watchbill_core::{Error, Result, text, time::Timestamp};

const CELL_BYTES: usize = 160;

pub enum Output {
    Shown {
        json: Value,
        text: String,
        passed: bool,
    },
    /// A file of Watchbill's own, to be printed as it is.
    Verbatim(String),
    /// The command has spoken on stdout for itself.
    Done,
}

impl Output {
    pub fn new(value: &impl Serialize, text: impl Into<String>) -> Result<Self> {
        Ok(Self::Shown {
            json: serde_json::to_value(value).map_err(Error::internal)?,
            text: text.into(),
            passed: true,
        })
    }

    pub fn into_json(self) -> Value {
        match self {
            Self::Shown { json, .. } => json,
            Self::Verbatim(text) => json!({ "text": text }),
            Self::Done => Value::Null,
        }
    }

    /// The same output, with exit status 1 unless `passed`.
    pub fn passing(self, passed: bool) -> Self {
        match self {
            Self::Shown { json, text, .. } => Self::Shown { json, text, passed },
            other => other,
        }
    }

    /// One row for each item, or `if_empty`.
    pub fn table<T: Serialize, const COLUMNS: usize>(
        items: &[T],
        header: [&str; COLUMNS],
        row: impl Fn(&T) -> [String; COLUMNS],
        if_empty: &str,
    ) -> Result<Self> {
        Self::new(
            &items,
            if items.is_empty() { if_empty.to_owned() } else { table(header, items.iter().map(row)) },
        )
    }
}

/// The last column is never cut, and never padded.
pub fn table<const COLUMNS: usize>(
    header: [&str; COLUMNS],
    rows: impl Iterator<Item = [String; COLUMNS]>,
) -> String {
    let mut table = Table::new();
    let mut ends = Vec::new();
    for row in std::iter::once(header.map(String::from)).chain(rows) {
        let mut cells: Vec<String> = row.iter().map(|cell| text::one_line(cell)).collect();
        ends.extend(cells.pop());
        table.add_row(cells.iter().map(|cell| text::clip(cell, CELL_BYTES)));
    }
    table.load_preset(presets::NOTHING).column_iter_mut().for_each(|column| {
        column.set_padding((0, 2));
    });
    table
        .lines()
        .zip(ends)
        .map(|(start, end)| (start + &end).trim_end().to_owned())
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn time(at: Timestamp) -> String {
    at.day_and_time(&watchbill_estate::zone())
}

/// Lines that are safe to send to a terminal, whoever wrote them.
pub fn plain(text: &str) -> String {
    text.lines().map(text::one_line).collect::<Vec<_>>().join("\n")
}

/// JSON escapes only the ASCII control characters by itself, and a terminal acts on others too.
fn escaped(json: &Value) -> String {
    let mut shown = String::new();
    for character in json.to_string().chars() {
        if text::is_unseen(character) {
            shown.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Says whether the command succeeded.
pub fn print(outcome: Result<Output>, as_json: bool) -> bool {
    let (written, passed) = match outcome {
        Ok(Output::Done) => (Ok(()), true),
        Ok(Output::Verbatim(text)) if !as_json => (write!(io::stdout(), "{text}"), true),
        Ok(file @ Output::Verbatim(_)) => (writeln!(io::stdout(), "{}", escaped(&file.into_json())), true),
        Ok(Output::Shown { json, passed, .. }) if as_json => {
            (writeln!(io::stdout(), "{}", escaped(&json)), passed)
        }
        Ok(Output::Shown { text, passed, .. }) => (writeln!(io::stdout(), "{}", plain(&text)), passed),
        Err(error) if as_json => (writeln!(io::stdout(), "{}", escaped(&json!({ "error": error }))), false),
        Err(error) => {
            (writeln!(io::stderr(), "Error: {}\nHint: {}", plain(&error.message), plain(&error.hint)), false)
        }
    };
    // A reader such as `head` that has seen enough is no failure.
    let was_written = written.err().is_none_or(|cause| cause.kind() == io::ErrorKind::BrokenPipe);
    passed && was_written
}
