//! Values that check themselves as they are read, so that a mistake is reported at its own line.

use globset::{GlobBuilder, GlobSet};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};

/// With the packet, the laws must fit in one hook reply.
const LAWS_BYTES: usize = 1500;
const MOST_LAWS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "i64")]
#[schemars(inline, extend("minimum" = LEAST, "maximum" = MOST))]
pub struct Within<const LEAST: u32, const MOST: u32>(pub u32);

impl<const LEAST: u32, const MOST: u32> Within<LEAST, MOST> {
    pub const MOST: u32 = MOST;
}

impl<const LEAST: u32, const MOST: u32> TryFrom<i64> for Within<LEAST, MOST> {
    type Error = String;

    fn try_from(number: i64) -> Result<Self, String> {
        let fitting = u32::try_from(number).ok().filter(|number| (LEAST..=MOST).contains(number));
        fitting.map(Self).ok_or_else(|| format!("{number} is not between {LEAST} and {MOST}"))
    }
}

/// Text that is not blank, without the space around it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Filled(pub String);

impl TryFrom<String> for Filled {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.trim().is_empty() { Err("it is empty") } else { Ok(Self(text.trim().to_owned())) }
    }
}

impl std::fmt::Display for Filled {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// What a check must do in order to pass.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "it should be an exit status from 0 to 255, or text that the output must hold")]
pub enum Expect {
    Status(u8),
    /// Exit with 0, having printed this.
    Output(String),
}

impl Default for Expect {
    fn default() -> Self {
        Self::Status(0)
    }
}

/// Globs from the top of a checkout. As in `.gitignore`, one with no slash matches at any depth, and a folder
/// stands for all that is in it. One that starts with `!` leaves out what it matches, and the last match decides.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
pub struct Paths(Vec<String>);

impl TryFrom<Vec<String>> for Paths {
    type Error = String;

    fn try_from(patterns: Vec<String>) -> Result<Self, String> {
        let patterns: Vec<String> =
            patterns.iter().flat_map(|it| crate::model::scope::listed(it)).map(String::from).collect();
        let leaves =
            |pattern: &&String| pattern.split('/').any(|part| part == "..") || pattern.contains('\\');
        if let Some(pattern) = patterns.iter().find(leaves) {
            return Err(format!("\"{pattern}\" must stay inside the checkout, and use / between folders"));
        }
        for pattern in &patterns {
            globs(read(pattern).1).map_err(|mistake| mistake.to_string())?;
        }
        Ok(Self(patterns))
    }
}

impl Paths {
    /// Compiled here, and not as the policy is read, which every hook does. With no pattern that takes anything in,
    /// every path is in.
    pub fn matcher(&self) -> impl Fn(&str) -> bool + use<> {
        let set = |pattern| globs(pattern).and_then(GlobSet::new).unwrap_or_default();
        let mut rules: Vec<(bool, &str, GlobSet)> = Vec::new();
        for (takes_in, pattern) in self.0.iter().map(|pattern| read(pattern)) {
            let set = set(pattern);
            // Nobody leaves a part out only to take it all back, so `["!src/gen", "src"]` means the other order.
            let is_part = |(takes_in, part, _): &(bool, &str, GlobSet)| {
                !takes_in && set.is_match(part.trim_start_matches("./").trim_matches('/'))
            };
            let at = rules.iter().position(is_part).filter(|_| takes_in).unwrap_or(rules.len());
            rules.insert(at, (takes_in, pattern, set));
        }
        let rules: Vec<_> = rules.into_iter().map(|(takes_in, _, set)| (takes_in, set)).collect();
        let otherwise = rules.iter().all(|(takes_in, _)| !takes_in);
        move |path| {
            rules.iter().rfind(|(_, set)| set.is_match(path)).map_or(otherwise, |(takes_in, _)| *takes_in)
        }
    }

    /// Whether several were typed inside one pair of quotes.
    pub(super) fn has_list_in_one(&self) -> bool {
        self.0
            .iter()
            .any(|pattern| [", ", "; ", " !", ",!", "\n"].iter().any(|gap| pattern.trim().contains(gap)))
    }

    /// Whether `!` leaves out the whole checkout, so that the check could never run.
    pub(super) fn leaves_all_out(&self) -> bool {
        let is_all = |pattern: &str| ["", ".", "*", "**"].contains(&pattern.trim_end_matches('/'));
        self.0.last().map(|pattern| read(pattern)).is_some_and(|(takes_in, rest)| !takes_in && is_all(rest))
    }
}

/// Whether a pattern takes paths in, and what it matches.
fn read(pattern: &str) -> (bool, &str) {
    pattern.trim().strip_prefix('!').map_or((true, pattern.trim()), |rest| (false, rest.trim()))
}

fn globs(pattern: &str) -> Result<Vec<globset::Glob>, globset::Error> {
    let pattern = pattern.trim_end_matches('/');
    let rooted = match pattern {
        "" | "." => "**".to_owned(),
        _ if pattern.contains('/') => pattern.trim_start_matches("./").trim_start_matches('/').to_owned(),
        _ => format!("**/{pattern}"),
    };
    let spellings = [format!("{rooted}/**"), rooted];
    spellings.iter().map(|glob| GlobBuilder::new(glob).literal_separator(true).build()).collect()
}

pub fn laws<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Filled>, D::Error> {
    let laws = Vec::<Filled>::deserialize(deserializer)?;
    if laws.len() > MOST_LAWS || laws.iter().map(|law| law.0.len()).sum::<usize>() > LAWS_BYTES {
        return Err(D::Error::custom(format!(
            "there is room for {MOST_LAWS} laws, of {LAWS_BYTES} bytes in all"
        )));
    }
    Ok(laws)
}

#[cfg(test)]
mod tests {
    use super::Paths;

    #[test]
    fn a_pattern_with_a_bang_leaves_out_what_it_matches() {
        for (patterns, path, is_in) in [
            ("", "any/thing", true),
            ("src !src/gen", "src/a.rs", true),
            ("src !src/gen", "src/gen/a.rs", false),
            ("src !src/gen", "src/general.rs", true),
            ("src !src/gen", "docs/a.md", false),
            ("!src/gen/ src", "src/gen/a.rs", false),
            ("!src/gen src", "src/a.rs", true),
            ("src !src/gen src/gen/keep.rs", "src/gen/keep.rs", true),
            ("src !src/gen *.proto", "src/gen/a.proto", true),
            ("!*.md", "docs/a.md", false),
            ("!*.md", "src/a.rs", true),
        ] {
            let paths =
                Paths::try_from(patterns.split_whitespace().map(String::from).collect::<Vec<_>>()).unwrap();
            assert_eq!(paths.matcher()(path), is_in, "{patterns} {path}");
        }
    }
}
