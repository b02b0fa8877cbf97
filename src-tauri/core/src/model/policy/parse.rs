//! Reads a policy, and refuses one that contradicts itself.

use watchbill_gate::Verdict;

use super::{Filled, Policy};
use crate::{Code, Result, base::limits, base::toml_file::Source};

const ONLY_TIGHTENS: &str = "a rule can only tighten the gate: use \"ask\" or \"deny\"";
const ONE_WORD: &str = "give the command's name alone, such as \"make\", and put its arguments in `args`";
const LEAVES_ALL_OUT: &str = "the last pattern leaves every file out: name what to leave out after the `!`";
const ONE_EACH: &str =
    "give each pattern its own quotes, as in [\"src\", \"tests\"], or write ? for a space in a name";
const NO_PATTERNS: &str = "only plain names are read here: spell each one out, with no `!`, `*` or `?`";
const NO_BANG: &str = "`!` leaves nothing out here: name only what this is for";

/// The table or list of tables, the place in that list, the key, and what is wrong.
type Mistake = (&'static str, Option<usize>, &'static str, &'static str);

impl Policy {
    /// `file` names the source in an error.
    pub fn parse(file: &str, source: &str) -> Result<Self> {
        Self::read(file, source, Self::contradiction)
    }

    /// For a text that is yet to be trusted, which is also refused for a line that could never do what it says. In
    /// one that is trusted already, such a line must not take the other rules down with it.
    pub fn parse_proposed(file: &str, source: &str) -> Result<Self> {
        Self::read(file, source, |policy| policy.contradiction().or_else(|| policy.dead_letter()))
    }

    fn read(file: &str, source: &str, find: impl Fn(&Self) -> Option<Mistake>) -> Result<Self> {
        limits::within(file, source.len(), limits::EDITED_FILE)?;
        let source = Source::new(
            file,
            source,
            Code::Policy,
            "Mend that line. Until then the last trusted policy holds.",
        );
        let policy: Self = source.read()?;
        match find(&policy) {
            Some((list, index, key, why)) => Err(source.mistake_in(list, index, key, why)),
            None => Ok(policy),
        }
    }

    /// A pattern where only plain names are read, or one that matches nothing.
    fn dead_letter(&self) -> Option<Mistake> {
        let is_pattern = |name: &str| name.starts_with('!') || name.contains(['*', '?']);
        let any_pattern = |names: &[Filled]| names.iter().any(|name| is_pattern(&name.0));
        let is_negated = |word: &Filled| word.0.starts_with('!');
        [
            ("checks", "paths", ONE_EACH, self.checks.iter().position(|it| it.paths.has_list_in_one())),
            ("checks", "paths", LEAVES_ALL_OUT, self.checks.iter().position(|it| it.paths.leaves_all_out())),
            ("rules", "program", NO_PATTERNS, self.rules.iter().position(|it| is_pattern(&it.program))),
            ("tools", "name", NO_BANG, self.tools.iter().position(|it| it.name.is_negated())),
            ("routes", "when", NO_BANG, self.routes.iter().position(|it| it.when.iter().any(is_negated))),
        ]
        .into_iter()
        .find_map(|(list, key, why, index)| Some((list, Some(index?), key, why)))
        .or(any_pattern(&self.lanes.models).then_some(("lanes", None, "models", NO_PATTERNS)))
        .or(any_pattern(&self.lanes.optional).then_some(("lanes", None, "optional", NO_PATTERNS)))
    }

    /// A mistake that shows only beside other values.
    fn contradiction(&self) -> Option<Mistake> {
        let mut names = std::collections::HashSet::new();
        if let Some(index) = self.checks.iter().position(|check| !names.insert(&check.name.0)) {
            return Some(("checks", Some(index), "name", "another check has this name"));
        }
        if let Some(index) = self.rules.iter().position(|rule| rule.verdict == Verdict::Allow) {
            return Some(("rules", Some(index), "verdict", ONLY_TIGHTENS));
        }
        let is_one_word = |name: &str| !name.is_empty() && !name.contains(char::is_whitespace);
        if let Some(index) = self.rules.iter().position(|rule| !is_one_word(&rule.program)) {
            return Some(("rules", Some(index), "program", ONE_WORD));
        }
        if let Some(index) = self.tools.iter().position(|rule| rule.verdict == Verdict::Allow) {
            return Some(("tools", Some(index), "verdict", ONLY_TIGHTENS));
        }
        self.routes.iter().enumerate().find_map(|(index, route)| {
            match (&route.check, &route.skill, &route.role) {
                (None, None, None) => {
                    Some(("routes", Some(index), "when", "this route needs a check, a skill or a role"))
                }
                (Some(check), ..) if !names.contains(&check.0) => {
                    Some(("routes", Some(index), "check", "no check has this name"))
                }
                _ => None,
            }
        })
    }
}
