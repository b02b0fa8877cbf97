//! What a command prints, as JSON or for a person.

use std::io::{self, Write};

use comfy_table::{Table, presets};
use serde::Serialize;
use serde_json::{Value, json};
use watchbill_core::base::{frame, frame::Framed, text, time::Timestamp};
use watchbill_core::{Error, Result};
use watchbill_estate::sessions::registry::Actor;

const CELL_BYTES: usize = 160;

pub enum Output {
    Shown {
        json: Value,
        text: String,
        passed: bool,
    },
    /// For a session. The text goes out as it is, since the owner's words in it must stay as typed.
    Told {
        json: Value,
        text: String,
    },
    /// A file of Watchbill's own, to be printed as it is.
    Verbatim(String),
    /// The command has spoken on stdout for itself.
    Done,
    /// The same, and it failed.
    Failed,
}

impl Output {
    pub fn new(value: &impl Serialize, text: impl Into<String>) -> Result<Self> {
        Ok(Self::Shown {
            json: serde_json::to_value(value).map_err(Error::internal)?,
            text: text.into(),
            passed: true,
        })
    }

    pub fn told(value: &impl Serialize, text: Framed) -> Result<Self> {
        Ok(Self::Told {
            json: serde_json::to_value(value).map_err(Error::internal)?,
            text: text.as_str().to_owned(),
        })
    }

    /// A session gets `reply` in place of the text that is for a person.
    pub fn or_reply(self, reader: &Actor, reply: impl FnOnce() -> Framed) -> Self {
        match reader {
            Actor::Owner => self,
            Actor::Session(_) => Self::Told { json: self.into_json(), text: reply().as_str().to_owned() },
        }
    }

    /// For JSON that holds others' words: a session gets each string as harmless as a framed line.
    pub fn defused(mut self) -> Self {
        if let Self::Told { json, .. } = &mut self {
            frame::defuse_all(json);
        }
        self
    }

    pub fn into_json(self) -> Value {
        match self {
            Self::Shown { json, .. } | Self::Told { json, .. } => json,
            Self::Verbatim(text) => json!({ "text": text }),
            Self::Done | Self::Failed => Value::Null,
        }
    }

    /// The same output, with exit status 1 unless `passed`.
    pub fn passing(self, passed: bool) -> Self {
        match self {
            Self::Shown { json, text, .. } => Self::Shown { json, text, passed },
            other => other,
        }
    }

    /// For text that holds others' words, which a session gets only in a frame.
    pub fn framed_for(self, reader: &Actor, name: &'static str) -> Self {
        match self {
            Self::Shown { json, text, passed } if *reader != Actor::Owner => {
                Self::Shown { json, text: Framed::quote(name, &text).as_str().to_owned(), passed }
            }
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
    grid(std::iter::once(header.map(String::from)).chain(rows).map(Vec::from))
}

pub fn grid(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    let mut ends = Vec::new();
    for row in rows {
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

/// The answer in lower case, or `None` at the end of input.
pub fn ask(question: &str) -> Option<String> {
    eprint!("{} ", plain(question));
    Some(io::stdin().lines().next()?.ok()?.trim().to_lowercase())
}

/// Lines that are safe to send to a terminal, whoever wrote them.
pub fn plain(text: &str) -> String {
    text.lines().map(text::one_line).collect::<Vec<_>>().join("\n")
}

/// Says whether the command succeeded.
pub fn print(outcome: Result<Output>, as_json: bool) -> bool {
    let (written, passed) = match outcome {
        Ok(Output::Done) => (Ok(()), true),
        Ok(Output::Failed) => (Ok(()), false),
        Ok(Output::Verbatim(text)) if !as_json => (write!(io::stdout(), "{text}"), true),
        Ok(file @ Output::Verbatim(_)) => {
            (writeln!(io::stdout(), "{}", text::escaped_json(&file.into_json())), true)
        }
        Ok(Output::Shown { json, passed, .. }) if as_json => {
            (writeln!(io::stdout(), "{}", text::escaped_json(&json)), passed)
        }
        Ok(Output::Shown { text, passed, .. }) => (writeln!(io::stdout(), "{}", plain(&text)), passed),
        Ok(Output::Told { json, .. }) if as_json => {
            (writeln!(io::stdout(), "{}", text::escaped_json(&json)), true)
        }
        Ok(Output::Told { text, .. }) => (writeln!(io::stdout(), "{text}"), true),
        Err(error) if as_json => {
            (writeln!(io::stdout(), "{}", text::escaped_json(&json!({ "error": error }))), false)
        }
        Err(error) => {
            (writeln!(io::stderr(), "Error: {}\nHint: {}", plain(&error.message), plain(&error.hint)), false)
        }
    };
    // A reader such as `head` that has seen enough is no failure.
    let was_written = written.err().is_none_or(|cause| cause.kind() == io::ErrorKind::BrokenPipe);
    passed && was_written
}
