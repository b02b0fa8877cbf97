//! What a window and `watchbill serve` say to each other: one JSON value on each line.

use std::io::{self, BufRead, Read, Write};
use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};
use watchbill_core::model::event::{Alert, Topic};
use watchbill_core::{Code, Error, Result, base::id::Digest, base::text, model::host::Receipt};
use watchbill_estate::api::{OPERATIONS, Operation, SHAPES};

/// Each end says something at least this often.
pub const HEARTBEAT: Duration = Duration::from_secs(5);
/// After this much of it, the other end counts as gone.
pub const SILENCE: Duration = Duration::from_secs(15);
pub const LONGEST_LINE: usize = 16 << 20;
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The one copy of the table, since each crate that names it compiles all of its JSON again.
pub static TABLE: &[Operation] = OPERATIONS;

/// The version, and a hash of its table of operations. Both ends must have the same.
pub fn build_id() -> String {
    format!("{VERSION}+{}", &Digest::of(SHAPES).as_str()[..8])
}

pub fn operation(name: &str) -> Result<&'static Operation> {
    TABLE.iter().find(|it| it.name == name).ok_or_else(|| {
        let message = format!("There is no operation \"{}\".", text::clip(name, 80));
        Code::NotFound.because(message, "Check that both ends have the same version.")
    })
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToHost {
    /// One that changes something is done once, however often its id is sent.
    Call {
        id: String,
        operation: String,
        #[serde(default)]
        request: serde_json::Map<String, Value>,
    },
    /// Asks what became of a call, and keeps it from being done later.
    Recall {
        id: String,
    },
    /// Starts the flow of changes: from a cursor that was sent before, or else from now.
    Follow {
        cursor: Option<i64>,
    },
    Beat {},
}

/// A host only answers and tells. It has no way to ask the window for anything.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromHost {
    Hello(Hello),
    Answer {
        id: String,
        response: Box<RawValue>,
    },
    Refusal {
        id: String,
        error: Error,
    },
    /// For a recall, or a call that was sent before.
    Receipt {
        id: String,
        receipt: Receipt,
    },
    Changed(Changed),
    Beat {},
    /// Why it does not serve, or no longer.
    Error(Error),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Hello {
    pub version: String,
    pub home: PathBuf,
    /// The login shell's.
    pub path: String,
}

#[derive(Serialize, Deserialize)]
pub struct Changed {
    pub cursor: i64,
    pub topics: Vec<Topic>,
    pub alerts: Vec<Alert>,
    /// By name, each operation that spans hosts and has a new response. So a change is drawn with no round trip.
    pub responses: BTreeMap<String, Box<RawValue>>,
}

pub fn write(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    to.write_all(&line).and_then(|()| to.flush())
}

/// Calls `note` for each piece that comes, so that a long message on a slow link is not taken for silence.
pub fn noting(from: impl Read, note: impl FnMut()) -> impl BufRead {
    struct Noting<R, F>(R, F);
    impl<R: Read, F: FnMut()> Read for Noting<R, F> {
        fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
            self.0.read(into).inspect(|length| (*length > 0).then(&mut self.1).unwrap_or_default())
        }
    }
    io::BufReader::with_capacity(64 * 1024, Noting(from, note))
}

/// `None` at the end, or for a line that was cut off by it.
pub fn read_line(from: &mut impl BufRead) -> Result<Option<String>> {
    let mut line = Vec::new();
    from.take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut line).ok();
    if line.len() > LONGEST_LINE {
        return Err(too_long());
    }
    Ok(line.ends_with(b"\n").then(|| String::from_utf8_lossy(&line).into_owned()))
}

pub fn too_long() -> Error {
    Code::TooLarge.because(
        format!("A message is over the limit of {} MiB.", LONGEST_LINE >> 20),
        "Ask for less at once, or look at it on the host itself.",
    )
}
