//! Reads a policy, and refuses one that contradicts itself.

use super::Policy;
use crate::{Code, Result, gate::Verdict, limits, toml_file::Source};

const ONLY_TIGHTENS: &str = "a rule can only tighten the gate: use \"ask\" or \"deny\"";
const ONE_WORD: &str = "give the command's name alone, such as \"make\", and put its arguments in `args`";

impl Policy {
    /// `file` names the source in an error.
    pub fn parse(file: &str, source: &str) -> Result<Self> {
        limits::within(file, source.len(), limits::EDITED_FILE)?;
        let source = Source::new(
            file,
            source,
            Code::Policy,
            "Mend that line. Until then the last trusted policy holds.",
        );
        let policy: Self = source.read()?;
        match policy.contradiction() {
            Some((list, index, key, why)) => Err(source.mistake_in(list, index, key, why)),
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
            return Some(("rules", index, "verdict", ONLY_TIGHTENS));
        }
        let is_one_word = |name: &str| !name.is_empty() && !name.contains(char::is_whitespace);
        if let Some(index) = self.rules.iter().position(|rule| !is_one_word(&rule.program)) {
            return Some(("rules", index, "program", ONE_WORD));
        }
        if let Some(index) = self.tools.iter().position(|rule| rule.verdict == Verdict::Allow) {
            return Some(("tools", index, "verdict", ONLY_TIGHTENS));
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
