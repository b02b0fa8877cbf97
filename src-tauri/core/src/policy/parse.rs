//! Reads a policy, and names the file, line and key of a mistake.

use toml::de::{DeTable, Deserializer};

use super::Policy;
use crate::{Code, Error, Result, gate::Verdict, limits, text};

impl Policy {
    /// `file` names the source in an error.
    pub fn parse(file: &str, source: &str) -> Result<Self> {
        limits::within(file, source.len(), limits::EDITED_FILE)?;
        let source = Source { file, text: &text::as_typed(source) };
        let start = |error: &toml::de::Error| error.span().map_or(0, |span| span.start);
        let document = Deserializer::parse(source.text)
            .map_err(|error| source.mistake(start(&error), None, error.message()))?;
        let policy: Self = serde_path_to_error::deserialize(document).map_err(|error| {
            source.mistake(start(error.inner()), Some(error.path().to_string()), error.inner().message())
        })?;
        match policy.contradiction() {
            Some((list, index, key, why)) => Err(source.mistake(
                source.start_of(list, index, key),
                Some(format!("{list}[{index}].{key}")),
                why,
            )),
            None => Ok(policy),
        }
    }

    /// A mistake that shows only beside other values: the list, the place in it, the key, and what is wrong.
    fn contradiction(&self) -> Option<(&'static str, usize, &'static str, &'static str)> {
        let mut names = std::collections::HashSet::new();
        if let Some(index) = self.checks.iter().position(|check| !names.insert(&check.name.0)) {
            return Some(("checks", index, "name", "another check has this name"));
        }
        if let Some(index) = self.rules.iter().position(|rule| rule.verdict == Verdict::Allow) {
            return Some((
                "rules",
                index,
                "verdict",
                "a rule can only tighten the gate: use \"ask\" or \"deny\"",
            ));
        }
        self.routes.iter().enumerate().find_map(|(index, route)| {
            match (&route.check, &route.skill, &route.role) {
                (None, None, None) => {
                    Some(("routes", index, "when", "this route needs a check, a skill or a role"))
                }
                (Some(check), ..) if !names.contains(&check.0) => {
                    Some(("routes", index, "check", "no check has this name"))
                }
                _ => None,
            }
        })
    }
}

struct Source<'a> {
    file: &'a str,
    text: &'a str,
}

impl Source<'_> {
    /// Where the syntax is wrong there is no key to report, so the line's own first word stands in.
    fn mistake(&self, at: usize, key: Option<String>, why: &str) -> Error {
        let index = self.text[..self.text.floor_char_boundary(at)].matches('\n').count();
        let typed = || {
            self.text
                .lines()
                .nth(index)
                .and_then(|line| line.split('=').next())
                .unwrap_or("")
                .trim()
                .to_owned()
        };
        let key = text::clip(&key.unwrap_or_else(typed), 80);
        Code::Policy.because(
            format!("{}, line {}, key `{key}`: {}.", self.file, index + 1, why.trim_end()),
            "Mend that line. Until then the last trusted policy holds.",
        )
    }

    fn start_of(&self, list: &str, index: usize, key: &str) -> usize {
        let find =
            |table: &DeTable| Some(table.get(list)?.get_ref().get(index)?.get_ref().get(key)?.span().start);
        DeTable::parse(self.text).ok().and_then(|table| find(table.get_ref())).unwrap_or(0)
    }
}
