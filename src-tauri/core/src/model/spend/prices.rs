//! What was used, in dollars: at the policy's prices, or else at the list prices of its day.

use std::{collections::BTreeMap, sync::LazyLock};

use schemars::JsonSchema;
use serde::Deserialize;

use super::usage::{Counts, Part, Speed, Tally};
use crate::base::time::Timestamp;

/// Anthropic's surcharge for keeping inference in the United States.
const US_ONLY: f64 = 1.1;

/// Those that charge a model's list price, or sell a subscription to it. What any other charges is not known.
const AT_LIST_PRICES: [&str; 6] =
    ["anthropic", "openai", "openai-codex", "google", "google-vertex", "github-copilot"];

/// `scripts/refresh-prices` writes the table. Were it unreadable, all money would be unknown, and the tests red.
static LIST: LazyLock<List> =
    LazyLock::new(|| serde_json::from_str(include_str!("prices.json")).unwrap_or_default());

#[derive(Default, Deserialize)]
struct List {
    models: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    name: String,
    aliases: Vec<String>,
    /// Oldest first.
    periods: Vec<Period>,
}

#[derive(Deserialize)]
struct Period {
    from: Option<Timestamp>,
    /// The shortest prompts' rates come first.
    speeds: BTreeMap<Speed, Vec<Rates>>,
    #[serde(default)]
    thousand_searches: f64,
}

/// Dollars for a million tokens, for the whole of a request whose prompt is `over` so many.
#[derive(Clone, Copy, Deserialize)]
struct Rates {
    over: i64,
    input: f64,
    output: f64,
    cache_read: f64,
    cache_write: f64,
    cache_write_1h: f64,
}

impl Rates {
    fn of(self, Counts { tokens, hour_writes, .. }: Counts) -> f64 {
        let millionths = tokens.input as f64 * self.input
            + tokens.output as f64 * self.output
            + tokens.cache_read as f64 * self.cache_read
            + (tokens.cache_write - hour_writes) as f64 * self.cache_write
            + hour_writes as f64 * self.cache_write_1h;
        millionths / 1e6
    }
}

/// A policy's price, in dollars for a million tokens. It holds for every day, speed and size of prompt.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Price {
    /// Tokens sent. A price holds for every size of prompt and every speed.
    #[serde(deserialize_with = "amount")]
    pub input: f64,
    /// Tokens received.
    #[serde(deserialize_with = "amount")]
    pub output: f64,
    /// Tokens written to the prompt cache. Left out, it is 1.25 × input.
    #[serde(default, deserialize_with = "amount")]
    pub cache_write: Option<f64>,
    /// Those written to it for an hour. Left out, it is 1.6 × cache_write.
    #[serde(default, deserialize_with = "amount")]
    pub cache_write_1h: Option<f64>,
    /// Tokens read from it. Left out, it is 0.1 × input.
    #[serde(default, deserialize_with = "amount")]
    pub cache_read: Option<f64>,
}

fn amount<'de, D: serde::Deserializer<'de>, T: From<f64>>(deserializer: D) -> Result<T, D::Error> {
    match f64::deserialize(deserializer)? {
        dollars if dollars.is_finite() && dollars >= 0.0 => Ok(dollars.into()),
        other => Err(serde::de::Error::custom(format!("{other} is not a price"))),
    }
}

impl Price {
    fn rates(self) -> Rates {
        let cache_write = self.cache_write.unwrap_or(self.input * 1.25);
        Rates {
            over: 0,
            input: self.input,
            output: self.output,
            cache_read: self.cache_read.unwrap_or(self.input / 10.0),
            cache_write,
            cache_write_1h: self.cache_write_1h.unwrap_or(cache_write * 2.0 / 1.25),
        }
    }
}

/// The dollars for all that has a price.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Cost {
    pub at_least: f64,
    /// Some of it has no price.
    pub is_partial: bool,
}

impl Cost {
    const UNKNOWN: Self = Self { at_least: 0.0, is_partial: true };

    pub fn plus(self, other: Self) -> Self {
        Self { at_least: self.at_least + other.at_least, is_partial: self.is_partial || other.is_partial }
    }

    pub fn whole(self) -> Option<f64> {
        (!self.is_partial).then_some(self.at_least)
    }
}

/// "$1.23", "at least $1.23" or "unknown".
pub fn money(whole: Option<f64>, at_least: f64) -> String {
    // A floor is rounded down, though not for the last bit that a sum of fractions can lack.
    match (whole, (at_least * 100.0 + 1e-6).floor() / 100.0) {
        (Some(dollars), _) => format!("${dollars:.2}"),
        (None, floor) if floor > 0.0 => format!("at least ${floor:.2}"),
        (None, _) => "unknown".to_owned(),
    }
}

/// Prices tallies, and looks each model up once.
pub struct Pricer<'a> {
    policy: &'a BTreeMap<String, Price>,
    found: BTreeMap<String, Option<Source>>,
}

#[derive(Clone, Copy)]
enum Source {
    Policy(Rates),
    List(&'static Listed),
}

impl<'a> Pricer<'a> {
    pub fn new(policy: &'a BTreeMap<String, Price>) -> Self {
        Self { policy, found: BTreeMap::new() }
    }

    pub fn cost(&mut self, model: &str, at: Timestamp, tally: &Tally) -> Cost {
        let source = *self.found.entry(model.to_owned()).or_insert_with(|| find(model, self.policy));
        let cost = |part: Part| match source? {
            Source::Policy(rates) => Some(Cost { at_least: rates.of(part.counts), is_partial: false }),
            Source::List(listed) => listed.cost(at, part),
        };
        tally.all_parts().map(|part| cost(part).unwrap_or(Cost::UNKNOWN)).fold(Cost::default(), Cost::plus)
    }
}

impl Listed {
    fn cost(&self, at: Timestamp, Part { counts, service, over }: Part) -> Option<Cost> {
        let period = self.periods.iter().rfind(|period| period.from.is_none_or(|from| from <= at))?;
        let own = period.speeds.get(&service.speed);
        // A higher speed that the list lacks costs no less than the standard one.
        let tiers = own.or(period.speeds.get(&Speed::Standard).filter(|_| service.speed != Speed::Flex))?;
        let tokens = tiers.iter().rfind(|rates| rates.over <= over)?.of(counts);
        let searches = counts.searches as f64 * period.thousand_searches / 1e3;
        let at_least = tokens * if service.is_us_only { US_ONLY } else { 1.0 } + searches;
        Some(Cost { at_least, is_partial: own.is_none() })
    }
}

/// A name matches with or without its date, and never by its start alone: the next version may cost more.
/// For `provider/model`, the policy's price for that provider comes before its price for the model.
fn find(whole: &str, policy: &BTreeMap<String, Price>) -> Option<Source> {
    let (provider, model) = whole.split_once('/').map_or((None, whole), |(it, model)| (Some(it), model));
    // A preview comes in variants at one price, such as `gemini-3.1-pro-preview-customtools`.
    let preview = model.split_inclusive("-preview").next().unwrap_or(model);
    let names = [whole, undated(whole), model, undated(model), preview];
    let own = names.iter().find_map(|name| policy.iter().find(|(priced, _)| is_same(priced, name)));
    own.map(|(_, price)| Source::Policy(price.rates())).or_else(|| {
        let listed = |name: &str| {
            LIST.models.iter().find(|it| it.aliases.iter().chain([&it.name]).any(|it| is_same(it, name)))
        };
        let is_at_list = provider.is_none_or(|it| AT_LIST_PRICES.contains(&it));
        names.into_iter().find_map(listed).filter(|_| is_at_list).map(Source::List)
    })
}

fn is_same(one: &str, other: &str) -> bool {
    let plain = |byte: u8| if byte == b'.' { b'-' } else { byte.to_ascii_lowercase() };
    one.bytes().map(plain).eq(other.bytes().map(plain))
}

/// A model's name without the date of its release.
pub(crate) fn undated(model: &str) -> &str {
    let without = |shape: &str| {
        let (name, end) = model.split_at_checked(model.len().checked_sub(shape.len())?)?;
        let fits =
            |(byte, wanted): (u8, u8)| if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted };
        end.bytes().zip(shape.bytes()).all(fits).then_some(name)
    };
    ["-00000000", "@00000000", "-0000-00-00"].into_iter().find_map(without).unwrap_or(model)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::spend::{Request, Tokens, usage::LONG_PROMPTS};

    /// What a million of each would cost, at the rates for a prompt of this size: input, output and cache reads.
    fn rates(model: &str, day: &str, prompt: i64) -> Option<[f64; 3]> {
        let at = serde_json::from_str(&format!("\"{day}T00:00:00Z\"")).unwrap();
        let cost = |tokens: Tokens| {
            let mut tally = Tally::default();
            tally.change(&Request::from(tokens), i64::saturating_add);
            Pricer::new(&BTreeMap::new()).cost(model, at, &tally).whole()
        };
        let input = cost(Tokens { input: prompt, ..Tokens::default() })?;
        let output = cost(Tokens { input: prompt, output: prompt, ..Tokens::default() })? - input;
        let read = cost(Tokens { cache_read: prompt, ..Tokens::default() })?;
        Some([input, output, read].map(|dollars| (dollars * 1e9 / prompt as f64).round() / 1e3))
    }

    #[test]
    fn each_agents_models_cost_their_published_rates_by_day_and_size_of_prompt() {
        let today = "2026-12-31";
        for (model, day, prompt, expected) in [
            ("claude-opus-5-6", today, 900_000, [4.0, 20.0, 0.2]),
            ("claude-sonnet-5-6", today, 1000, [2.0, 10.0, 0.1]),
            ("claude-sonnet-5-5", today, 1000, [2.0, 10.0, 0.1]),
            ("claude-fable-5-2", today, 1000, [8.0, 40.0, 0.2]),
            ("claude-haiku-5-5", today, 100_000, [0.1, 0.5, 0.01]),
            ("claude-haiku-5-5", today, 100_001, [0.5, 2.5, 0.05]),
            ("claude-opus-4-6", "2026-03-12", 300_000, [10.0, 37.5, 1.0]),
            ("claude-opus-4-6", "2026-03-13", 300_000, [5.0, 25.0, 0.5]),
            ("gpt-6.3-astra", today, 272_000, [8.0, 40.0, 0.4]),
            ("gpt-6.3-astra", today, 272_001, [16.0, 60.0, 0.8]),
            ("gpt-6.2-sol", today, 1000, [2.0, 10.0, 0.1]),
            ("gpt-6.2-sol", today, 300_000, [4.0, 15.0, 0.2]),
            ("gemini-3.1-pro-preview", today, 200_000, [2.0, 12.0, 0.2]),
            ("gemini-3.1-pro-preview", today, 300_000, [4.0, 18.0, 0.4]),
            ("gemini-3.8-flash", today, 1000, [0.75, 3.75, 0.075]),
            ("gemini-3.8-flash", "2027-01-01", 1000, [1.5, 7.5, 0.15]),
        ] {
            assert_eq!(rates(model, day, prompt), Some(expected), "{model} on {day} at {prompt}");
        }
    }

    #[test]
    fn a_model_is_found_by_its_other_names_and_an_unknown_version_is_not() {
        let found = |model| match find(model, &BTreeMap::new()) {
            Some(Source::List(listed)) => listed.name.as_str(),
            _ => "",
        };
        for (model, name) in [
            ("claude-sonnet-4-20250514", "claude-sonnet-4-0"),
            ("claude-haiku-4-5@20251001", "claude-haiku-4-5"),
            ("GPT-6.3-Astra-2026-12-11", "gpt-6.3-astra"),
            ("gpt-4o-2024-05-13", "gpt-4o-2024-05-13"),
            ("gemini-3.1-pro-preview-customtools", "gemini-3.1-pro-preview"),
            ("gemini-3-flash", "gemini-3.5-flash"),
            ("claude-opus-5-9", ""),
            ("gemini-3.8-flash-lite", ""),
            ("модель-модель", ""),
        ] {
            assert_eq!(found(model), name, "{model}");
        }
    }

    #[test]
    fn requests_are_kept_apart_at_every_size_where_a_listed_rate_changes() {
        let tiers = LIST.models.iter().flat_map(|it| &it.periods).flat_map(|it| it.speeds.values()).flatten();
        let sizes: std::collections::BTreeSet<_> =
            tiers.map(|rates| rates.over).filter(|it| *it > 0).collect();
        assert!(!sizes.is_empty() && sizes.iter().all(|size| LONG_PROMPTS.contains(size)), "{sizes:?}");
    }
}
