//! Tokens, which are seen, and money, which is only estimated.

mod prices;
mod usage;

use serde::{Deserialize, Serialize};

use crate::base::{Type, time::Timestamp};
use crate::model::quota::{TurnFailure, UsageLimit};

pub(crate) use self::prices::undated;
pub use self::{
    prices::{Cost, Price, Pricer, money},
    usage::{Counts, Request, Service, Speed, Tally, Usage},
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Tokens {
    pub input: i64,
    pub cache_write: i64,
    pub cache_read: i64,
    pub output: i64,
}

impl Tokens {
    /// How much of the context window the request filled.
    pub fn context(self) -> i64 {
        self.input + self.cache_write + self.cache_read
    }

    pub fn total(self) -> i64 {
        self.context() + self.output
    }

    /// Combines the two, count by count.
    pub fn with(self, other: Self, combine: fn(i64, i64) -> i64) -> Self {
        Self {
            input: combine(self.input, other.input),
            cache_write: combine(self.cache_write, other.cache_write),
            cache_read: combine(self.cache_read, other.cache_read),
            output: combine(self.output, other.output),
        }
    }
}

/// What one line of a transcript says that matters here.
#[derive(Debug, Clone, PartialEq)]
pub enum Logged {
    Reply(ModelReply),
    /// The context was emptied, so the last reply no longer tells its size.
    Compacted,
    /// The same, where no hook has said so.
    CompactedUnannounced,
    Failed(TurnFailure, Timestamp),
    /// In its session's transcript, a reply to the lane with this id.
    LaneReply(String, ModelReply),
    /// That lane has ended, and no hook has said so.
    LaneCutShort(String),
}

/// One reply from a model. A transcript can log it several times, and a fork logs it again.
#[derive(Debug, Clone, PartialEq)]
pub struct ModelReply {
    pub id: String,
    pub model: String,
    pub at: Option<Timestamp>,
    pub usage: Usage,
    /// The size of the model's context window, where no hook gives it.
    pub context_window: Option<i64>,
    /// It is part of the conversation whose context is being measured.
    pub fills_context: bool,
}

/// How far a transcript has been read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Meter {
    pub offset: u64,
    /// The file's length at the last reading. `None` if it could not be read.
    pub length: Option<u64>,
    /// A hash of some of what was read, which a rewritten file no longer has.
    pub mark: String,
    /// There are whole lines still to read.
    pub is_behind: bool,
    /// Part of the file will never be read, so `counted` is only a floor.
    pub has_gap: bool,
    /// The file's length when it was last found to have been cut short or rewritten.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rewritten_at: Option<u64>,
    pub counted: i64,
    pub trail: TranscriptState,
    /// Those that only the transcript has shown.
    pub compactions: u32,
}

/// What the lines read so far have said, for a transcript whose lines don't stand alone.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TranscriptState {
    pub thread: Option<String>,
    /// The earliest thread that it is known to be forked from, or else itself.
    pub origin: Option<String>,
    /// The turn being read is a copy of one of its parent's.
    pub is_inherited: bool,
    /// It logs each reply by itself, so its running total adds nothing.
    pub has_replies: bool,
    pub total: Option<Tokens>,
    pub model: Option<String>,
    pub speed: Speed,
    /// How much of the window the last request filled.
    pub context: Option<i64>,
    pub context_window: Option<i64>,
    /// The newest that this reading has met. The session keeps them.
    #[serde(skip)]
    pub limits: Option<Vec<UsageLimit>>,
}

impl Meter {
    /// A transcript in which no reply could be found is not taken to show that nothing was spent.
    pub fn tokens(&self) -> Option<i64> {
        (self.length.is_some() && !self.is_behind && !self.has_gap && self.counted > 0)
            .then_some(self.counted)
    }
}

/// "950", "12.3K", "1.2M".
pub fn rounded(tokens: i64) -> String {
    match tokens {
        999_950.. => format!("{:.1}M", tokens as f64 / 1e6),
        1_000.. => format!("{:.1}K", tokens as f64 / 1e3),
        _ => tokens.to_string(),
    }
}
