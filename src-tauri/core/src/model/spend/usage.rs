//! What requests used, kept apart by all that their price depends on.
//!
//! No money is stored, so a price that is learnt or mended later holds for the past too.

use serde::{Deserialize, Serialize};

use super::Tokens;

/// The sizes of prompt past which some model's rates change. A test keeps the price table to them.
pub(super) const LONG_PROMPTS: [i64; 3] = [100_000, 200_000, 272_000];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Speed {
    #[default]
    Standard,
    Fast,
    Ultrafast,
    /// Slower and cheaper.
    Flex,
}

/// How a request was served.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Service {
    pub speed: Speed,
    pub is_us_only: bool,
}

/// All that is paid for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    #[serde(flatten)]
    pub tokens: Tokens,
    /// Those of the cache writes that are kept for an hour.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hour_writes: i64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub searches: i64,
}

impl Counts {
    pub fn with(self, other: Self, combine: fn(i64, i64) -> i64) -> Self {
        Self {
            tokens: self.tokens.with(other.tokens, combine),
            hour_writes: combine(self.hour_writes, other.hour_writes),
            searches: combine(self.searches, other.searches),
        }
    }
}

impl From<Tokens> for Counts {
    fn from(tokens: Tokens) -> Self {
        Self { tokens, ..Self::default() }
    }
}

/// One pass of one model over a prompt.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    #[serde(flatten)]
    pub counts: Counts,
    #[serde(default, skip_serializing_if = "is_default")]
    pub service: Service,
    /// The model that the replying one consulted, if the pass was that one's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub advisor: Option<String>,
}

impl From<Tokens> for Request {
    fn from(tokens: Tokens) -> Self {
        Self { counts: tokens.into(), ..Self::default() }
    }
}

/// The requests behind one reply. Most have only one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    #[serde(flatten)]
    pub first: Request,
    #[serde(default, skip_serializing_if = "is_default")]
    pub later: Vec<Request>,
}

impl From<Request> for Usage {
    fn from(first: Request) -> Self {
        Self { first, later: Vec::new() }
    }
}

impl Usage {
    pub fn requests(&self) -> impl Iterator<Item = &Request> {
        std::iter::once(&self.first).chain(&self.later)
    }

    pub fn total(&self) -> i64 {
        self.requests().map(|request| request.counts.tokens.total()).sum()
    }

    /// How much of the window it filled. Each pass reads the whole conversation again, so the last one tells.
    pub fn context(&self) -> i64 {
        let last = self.requests().filter(|request| request.advisor.is_none()).last();
        last.map_or(0, |request| request.counts.tokens.context())
    }

    /// Merges two lines that log one reply. An early line has partial counts, and lacks the later passes.
    pub fn fullest(&self, other: &Self) -> Self {
        if !self.later.is_empty() || !other.later.is_empty() {
            return std::cmp::max_by_key(other, self, |it| (it.total(), it.later.len())).clone();
        }
        let (one, other) = (&self.first, &other.first);
        let service = if is_default(&other.service) { one.service } else { other.service };
        Request { counts: one.counts.with(other.counts, i64::max), service, advisor: None }.into()
    }
}

/// A sum of requests to one model that are all billed at the same rates.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Part {
    #[serde(flatten)]
    pub counts: Counts,
    #[serde(default, skip_serializing_if = "is_default")]
    pub service: Service,
    /// The greatest of [`LONG_PROMPTS`] that their prompts passed, or zero.
    #[serde(default, skip_serializing_if = "is_default")]
    pub over: i64,
}

/// A sum of any requests to one model.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tally {
    pub tokens: Tokens,
    /// What is not in one of these was plain: a short prompt, with nothing that costs extra.
    pub parts: Vec<Part>,
}

impl Tally {
    /// Adds a request, or takes it away, as `combine` does.
    pub fn change(&mut self, request: &Request, combine: fn(i64, i64) -> i64) {
        let Request { counts, service, .. } = *request;
        self.tokens = self.tokens.with(counts.tokens, combine);
        let over = LONG_PROMPTS.into_iter().rfind(|size| counts.tokens.context() > *size).unwrap_or(0);
        if over == 0 && is_default(&service) && counts == counts.tokens.into() {
            return;
        }
        match self.parts.iter_mut().find(|part| (part.over, part.service) == (over, service)) {
            Some(part) => part.counts = part.counts.with(counts, combine),
            None => self.parts.push(Part { counts: Counts::default().with(counts, combine), service, over }),
        }
        self.parts.retain(|part| !is_default(&part.counts));
    }

    /// Its parts, and the plain rest.
    pub(super) fn all_parts(&self) -> impl Iterator<Item = Part> {
        let less = |rest: Tokens, part: &Part| rest.with(part.counts.tokens, i64::saturating_sub);
        let plain = Part { counts: self.parts.iter().fold(self.tokens, less).into(), ..Part::default() };
        self.parts.iter().copied().chain([plain])
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
