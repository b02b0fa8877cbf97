//! Tokens, which are seen, and money, which is only estimated.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    quota::{TurnFailure, UsageLimit},
    time::Timestamp,
};

/// List prices in dollars for a million input and output tokens. A cache write costs 1.25 times an input
/// token, and a cache read a tenth.
const LIST_PRICES: &[(&str, f64, f64)] = &[
    ("claude-haiku-4-5", 1.0, 5.0),
    ("claude-sonnet-4", 3.0, 15.0),
    ("claude-sonnet-4-5", 3.0, 15.0),
    ("claude-sonnet-4-6", 3.0, 15.0),
    ("claude-sonnet-5", 2.0, 10.0),
    ("claude-sonnet-5-5", 2.0, 10.0),
    ("claude-opus-4", 15.0, 75.0),
    ("claude-opus-4-1", 15.0, 75.0),
    ("claude-opus-4-5", 5.0, 25.0),
    ("claude-opus-4-6", 5.0, 25.0),
    ("claude-opus-4-7", 5.0, 25.0),
    ("claude-opus-4-8", 5.0, 25.0),
    ("claude-opus-5", 5.0, 25.0),
    ("claude-opus-5-5", 4.0, 20.0),
    ("claude-fable-5", 10.0, 50.0),
    ("claude-fable-5-1", 10.0, 50.0),
];
/// The models whose cache reads are not a tenth.
const CACHE_READ_PRICES: &[(&str, f64)] = &[("claude-opus-5-5", 0.2), ("claude-fable-5-1", 0.25)];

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
}

/// One reply from a model. A transcript can log it several times, and a fork logs it again.
#[derive(Debug, Clone, PartialEq)]
pub struct ModelReply {
    pub id: String,
    pub model: String,
    pub at: Option<Timestamp>,
    pub tokens: Tokens,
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
    pub counted: i64,
    pub trail: Trail,
    /// Those that only the transcript has shown.
    pub compactions: u32,
}

/// What the lines read so far have said, for a transcript whose lines don't stand alone.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trail {
    pub thread: Option<String>,
    /// The earliest thread that it is known to be forked from, or else itself.
    pub origin: Option<String>,
    /// The turn being read is a copy of one of its parent's.
    pub is_inherited: bool,
    /// It logs each reply by itself, so its running total adds nothing.
    pub has_replies: bool,
    pub total: Option<Tokens>,
    pub model: Option<String>,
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

/// Dollars for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    #[serde(deserialize_with = "amount")]
    pub input: f64,
    #[serde(deserialize_with = "amount")]
    pub output: f64,
    #[serde(default, deserialize_with = "amount")]
    pub cache_write: Option<f64>,
    #[serde(default, deserialize_with = "amount")]
    pub cache_read: Option<f64>,
}

fn amount<'de, D: serde::Deserializer<'de>, T: From<f64>>(deserializer: D) -> Result<T, D::Error> {
    match f64::deserialize(deserializer)? {
        dollars if dollars.is_finite() && dollars >= 0.0 => Ok(dollars.into()),
        other => Err(serde::de::Error::custom(format!("{other} is not a price"))),
    }
}

/// `None` for a model with no price. A name matches with or without its date, and never by its start alone.
pub fn dollars(model: &str, tokens: Tokens, prices: &BTreeMap<String, Price>) -> Option<f64> {
    let undated = undated(model);
    let is_named = |name: &str| name.eq_ignore_ascii_case(model) || name.eq_ignore_ascii_case(undated);
    let listed = LIST_PRICES.iter().find(|(name, ..)| is_named(name));
    let cache_read = CACHE_READ_PRICES.iter().find(|(name, _)| is_named(name)).map(|(_, price)| *price);
    let listed = listed.map(|&(_, input, output)| Price { input, output, cache_write: None, cache_read });
    let price = prices.iter().find(|(name, _)| is_named(name)).map(|(_, price)| *price).or(listed)?;
    let millionths = tokens.input as f64 * price.input
        + tokens.cache_write as f64 * price.cache_write.unwrap_or(price.input * 1.25)
        + tokens.cache_read as f64 * price.cache_read.unwrap_or(price.input / 10.0)
        + tokens.output as f64 * price.output;
    Some(millionths / 1e6)
}

/// "950", "12.3K", "1.2M".
pub fn rounded(tokens: i64) -> String {
    match tokens {
        999_950.. => format!("{:.1}M", tokens as f64 / 1e6),
        1_000.. => format!("{:.1}K", tokens as f64 / 1e3),
        _ => tokens.to_string(),
    }
}

/// A model's name without the date of its release.
pub(crate) fn undated(model: &str) -> &str {
    let is_date = |end: &str| end.len() == 8 && end.bytes().all(|byte| byte.is_ascii_digit());
    model.rsplit_once('-').filter(|(_, end)| is_date(end)).map_or(model, |(name, _)| name)
}
