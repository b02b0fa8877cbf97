//! A Makefile's variables, and the expansion of text that names them.

use std::collections::BTreeMap;

use super::MAX_NESTING;
use crate::shell::{Word, scope::Scope, word::UNKNOWN};

/// Bytes of expansion for one run of make. Past it, every value is unknown.
const ALLOWANCE: usize = 2 << 20;

pub(super) struct Variables {
    environment: Scope,
    /// Not yet expanded.
    values: BTreeMap<String, String>,
    /// From the command line, or for one recipe or `call`. The Makefile can't change them.
    pub fixed: BTreeMap<String, String>,
    /// What one that nothing sets stands for. A condition takes it for empty, and a command for unknown.
    unset: String,
    depth: usize,
    spent: usize,
}

impl Variables {
    pub fn new(environment: Scope) -> Self {
        let values = [("MAKE", "make"), ("RM", "rm -f"), ("SHELL", "sh"), ("CURDIR", "$(PWD)")];
        let values = values.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        Self { environment, values, fixed: BTreeMap::new(), unset: UNKNOWN.into(), depth: 0, spent: 0 }
    }

    fn raw(&self, name: &str) -> Option<String> {
        let inherited = || Some(self.environment.get(name)?.first()?.text.replace('$', "$$"));
        let is_named = name.starts_with(|letter: char| letter.is_alphabetic() || letter == '_');
        self.fixed.get(name).or(self.values.get(name)).cloned().or_else(|| is_named.then(inherited).flatten())
    }

    /// `operator` is what stands before the `=`. Unless `is_sure`, the line may not be reached.
    pub fn assign(&mut self, name: &str, operator: &str, text: &str, is_sure: bool) {
        let old = self.raw(name);
        self.spent += old.as_ref().map_or(0, String::len);
        let new = match (operator, &old) {
            ("?", Some(_)) => return,
            _ if self.spent > ALLOWANCE => UNKNOWN.into(),
            ("+", Some(old)) => format!("{old} {text}"),
            ("!", _) => UNKNOWN.into(),
            (":" | "::" | ":::", _) => self.expand(text).replace('$', "$$"),
            _ => text.to_owned(),
        };
        let is_settled = is_sure || old.is_none_or(|old| old == new || operator == "+");
        self.values.insert(name.to_owned(), if is_settled { new } else { UNKNOWN.into() });
    }

    /// The value of a condition's operand, if that is known.
    pub fn condition(&mut self, text: &str) -> Option<String> {
        let unset = std::mem::take(&mut self.unset);
        let value = self.expand(text);
        self.unset = unset;
        Word::new(value.trim()).known().map(str::to_owned)
    }

    pub fn expand(&mut self, text: &str) -> String {
        let (mut plain, mut rest) = (String::new(), text);
        self.spent += 16 + text.len();
        if self.spent > ALLOWANCE || self.depth > MAX_NESTING {
            return UNKNOWN.into();
        }
        self.depth += 1;
        while let Some((before, after)) = rest.split_once('$') {
            plain.push_str(before);
            let (inside, length) = match after.chars().next() {
                Some(open @ ('(' | '{')) => {
                    let end = outermost(&after[1..], if open == '(' { ")" } else { "}" });
                    end.map_or((&after[1..], after.len()), |end| (&after[1..=end], end + 2))
                }
                letter => letter.map_or(("$", 0), |it| (&after[..it.len_utf8()], it.len_utf8())),
            };
            plain += &if inside == "$" { "$".to_owned() } else { self.reference(inside) };
            rest = &after[length..];
        }
        self.depth -= 1;
        plain + rest
    }

    pub fn value(&mut self, name: &str) -> String {
        match self.raw(name) {
            Some(text) => self.expand(&text),
            None => self.unset.clone(),
        }
    }

    /// What stands between `$(` and `)`.
    fn reference(&mut self, inside: &str) -> String {
        let Some((function, rest)) = outermost(inside, " \t").map(|at| inside.split_at(at)) else {
            let name = self.expand(inside);
            return if name.contains(':') { UNKNOWN.into() } else { self.value(&name) };
        };
        let (mut arguments, mut rest) = (Vec::new(), rest.trim_start());
        while let Some(at) = outermost(rest, ",") {
            arguments.push(&rest[..at]);
            rest = &rest[at + 1..];
        }
        arguments.push(rest);
        match (function, &arguments[..]) {
            ("shell", ["pwd"]) => self.value("PWD"),
            ("shell", [text])
                if let Some(name) = text.strip_prefix("which ").or(text.strip_prefix("command -v ")) =>
            {
                self.expand(name.split(' ').next().unwrap_or(name))
            }
            ("info" | "warning" | "error", _) => String::new(),
            ("strip", [text]) => self.expand(text).trim().to_owned(),
            ("if", [condition, branches @ ..]) => match self.condition(condition) {
                Some(value) => self.expand(branches.get(usize::from(value.is_empty())).unwrap_or(&"")),
                None => UNKNOWN.into(),
            },
            ("call", [name, given @ ..]) => {
                let name = self.expand(name.trim());
                let given =
                    given.iter().zip(1..).map(|(text, at)| (at.to_string(), self.expand(text))).collect();
                self.with(given, |variables| variables.value(&name))
            }
            ("foreach", [name, list, body]) => {
                let list = self.expand(list);
                let each =
                    |item: &str| self.with(vec![(name.trim().into(), item.into())], |it| it.expand(body));
                list.split_whitespace().map(each).collect::<Vec<_>>().join(" ")
            }
            _ => UNKNOWN.into(),
        }
    }

    /// `given` are values that need no more expanding.
    pub fn with<T>(&mut self, given: Vec<(String, String)>, work: impl FnOnce(&mut Self) -> T) -> T {
        let bind = |(name, value): (String, String)| {
            (self.fixed.insert(name.clone(), value.replace('$', "$$")), name)
        };
        let hidden: Vec<_> = given.into_iter().map(bind).collect();
        let result = work(self);
        for (old, name) in hidden.into_iter().rev() {
            match old {
                Some(old) => self.fixed.insert(name, old),
                None => self.fixed.remove(&name),
            };
        }
        result
    }
}

/// Where the first of these marks stands outside any brackets.
pub(super) fn outermost(text: &str, marks: &str) -> Option<usize> {
    let mut depth = 0_usize;
    text.find(|letter| {
        let is_found = depth == 0 && marks.contains(letter);
        depth =
            (depth + usize::from("({".contains(letter))).saturating_sub(usize::from(")}".contains(letter)));
        is_found
    })
}
