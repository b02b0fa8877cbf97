//! Values that check themselves as they are read, so that a mistake is reported at its own line.

use globset::{GlobBuilder, GlobSet};
use serde::{Deserialize, Deserializer, de::Error as _};

/// With the packet, the laws must fit in one hook reply.
const LAWS_BYTES: usize = 1500;
const MOST_LAWS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "i64")]
pub struct Within<const LEAST: u32, const MOST: u32>(pub u32);

impl<const LEAST: u32, const MOST: u32> TryFrom<i64> for Within<LEAST, MOST> {
    type Error = String;

    fn try_from(number: i64) -> Result<Self, String> {
        let fitting = u32::try_from(number).ok().filter(|number| (LEAST..=MOST).contains(number));
        fitting.map(Self).ok_or_else(|| format!("{number} is not between {LEAST} and {MOST}"))
    }
}

/// Text that is not blank, without the space around it.
#[derive(Debug, Clone, PartialEq, Deserialize)]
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
#[derive(Debug, Clone, PartialEq, Deserialize)]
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
/// stands for all that is in it.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Paths(Vec<String>);

impl TryFrom<Vec<String>> for Paths {
    type Error = String;

    fn try_from(patterns: Vec<String>) -> Result<Self, String> {
        let leaves =
            |pattern: &&String| pattern.split('/').any(|part| part == "..") || pattern.contains('\\');
        if let Some(pattern) = patterns.iter().find(leaves) {
            return Err(format!("\"{pattern}\" must stay inside the checkout, and use / between folders"));
        }
        let paths = Self(patterns);
        paths.globs().map_err(|mistake| mistake.to_string())?;
        Ok(paths)
    }
}

impl Paths {
    /// With no pattern, any path matches.
    pub fn match_any<'a>(&self, mut paths: impl Iterator<Item = &'a String>) -> bool {
        // The set is compiled here and not as the policy is read, which every hook does.
        let set = self.globs().and_then(GlobSet::new).unwrap_or_default();
        paths.any(|path| self.0.is_empty() || set.is_match(path))
    }

    fn globs(&self) -> Result<Vec<globset::Glob>, globset::Error> {
        let spellings = self.0.iter().flat_map(|pattern| {
            let pattern = pattern.trim().trim_end_matches('/');
            let rooted = match pattern {
                "" | "." => "**".to_owned(),
                _ if pattern.contains('/') => {
                    pattern.trim_start_matches("./").trim_start_matches('/').to_owned()
                }
                _ => format!("**/{pattern}"),
            };
            [format!("{rooted}/**"), rooted]
        });
        spellings.map(|glob| GlobBuilder::new(&glob).literal_separator(true).build()).collect()
    }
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
