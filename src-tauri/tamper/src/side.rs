//! The tests on one side of a change, and which of them are the same test on the other.

use std::collections::{HashMap, HashSet};

use super::lex::{self, Kind, Language, Token};
use super::suite::{self, Check, Role, Unit};
use super::{imports, marks::Mark, paths};

/// How many helpers are followed from one test.
const HELPERS: usize = 32;

pub struct File<'a> {
    pub path: &'a str,
    text: &'a str,
    pub language: Language,
    pub tokens: Vec<Token<'a>>,
}

/// The tests as they stood before the work, or after it.
pub struct Side<'t, 'a> {
    pub units: Vec<(&'a str, Unit<'t, 'a>)>,
    pub helpers: HashMap<&'a str, Vec<usize>>,
    /// The words that only this side's code has: one half of a rename.
    renamed: HashSet<&'a str>,
    /// The product's changed modules, and those imported in a new way. A test may name their functions
    /// with the module or without.
    modules: HashSet<&'a str>,
}

pub fn files<'a>(texts: impl Iterator<Item = (&'a Option<String>, &'a String)>) -> Vec<File<'a>> {
    let file = |(path, text): (&'a Option<String>, &'a String)| {
        let path = path.as_deref()?;
        let language = paths::language(path)?;
        Some(File { path, text, language, tokens: lex::tokens(text, language) })
    };
    texts.filter_map(file).collect()
}

/// The names that the files define or import from.
fn declared<'a>(files: &[File<'a>]) -> HashSet<&'a str> {
    let names = |file: &File<'a>| {
        let is_product = !paths::is_test(file.path);
        let pairs = file.tokens.windows(2).filter(move |_| is_product);
        let named = pairs.filter_map(|pair| {
            if pair[1].among(": = (") {
                Some(pair[0])
            } else {
                pair[0].among("class struct enum type mod package").then_some(pair[1])
            }
        });
        let words =
            named.filter(|token| token.kind == Kind::Word && !token.is_literal()).map(|token| token.text);
        words.chain([paths::stem(file.path)]).collect::<Vec<_>>()
    };
    files.iter().flat_map(names).collect()
}

impl<'t, 'a> Side<'t, 'a> {
    pub fn new(files: &'t [File<'a>], others: &[File<'a>]) -> Self {
        let (mut units, mut helpers) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for file in files.iter().filter(|file| file.language == Language::Rust || paths::is_test(file.path)) {
            let tag = file
                .text
                .lines()
                .find(|line| line.starts_with("//go:build") || line.starts_with("// +build"));
            let tag =
                tag.map(|tag| Mark { what: "is now behind a build tag", code: tag.trim().into(), line: 1 });
            for mut unit in suite::read(&file.tokens, file.language, paths::is_test(file.path)) {
                unit.marks.extend(tag.clone());
                if unit.role == Role::Helper {
                    helpers.entry(unit.name).or_default().push(units.len());
                }
                units.push((file.path, unit));
            }
        }
        let product = files.iter().chain(others).filter(|file| !paths::is_test(file.path));
        let modules =
            product.map(|file| paths::stem(file.path)).chain(imports::respelled(files, others)).collect();
        Self { units, helpers, renamed: &declared(files) - &declared(others), modules }
    }

    /// A unit, then the helpers that it uses.
    pub fn reached(&self, index: usize) -> Vec<&Unit<'t, 'a>> {
        let (mut found, mut at) = (vec![index], 0);
        while let Some(&next) = found.get(at) {
            let (path, unit) = &self.units[next];
            let named = unit.terms.iter().filter_map(|term| self.helpers.get(term));
            let nearest = named.map(|all| {
                *all.iter().take(HELPERS).find(|&&helper| self.units[helper].0 == *path).unwrap_or(&all[0])
            });
            let mut fresh: Vec<usize> = nearest.filter(|helper| !found.contains(helper)).collect();
            fresh.sort_unstable();
            found.extend(fresh);
            found.truncate(HELPERS);
            at += 1;
        }
        found.into_iter().map(|index| &self.units[index].1).collect()
    }

    /// The tokens without layout, and with renamed words made alike.
    pub fn spell(&self, tokens: &[Token], keep: impl Fn(&Token) -> bool) -> String {
        let mut text = String::new();
        for (at, token) in
            tokens.iter().enumerate().filter(|(_, token)| !token.among("( ) , ; . :: await") && keep(token))
        {
            let is_renamed = token.kind == Kind::Word && self.renamed.contains(token.text);
            let next = lex::code(tokens, at + 1);
            if token.kind == Kind::Text {
                text.extend(["\""].into_iter().chain(token.text.split(['\r', '\\'])).chain([" "]));
            } else if !(next == "::"
                || next == "." && (is_renamed || token.among("self") || self.modules.contains(token.text)))
            {
                text.extend([if is_renamed { "~" } else { token.text }, " "]);
            }
        }
        text
    }

    pub fn keys(&self, check: &Check) -> [String; 2] {
        check.forms.each_ref().map(|operands| {
            let has_literals = check.relation == "row" && operands.iter().flatten().any(Token::is_literal);
            let keep = |token: &Token| !has_literals || token.is_literal() || token.among("-");
            let mut operands: Vec<String> =
                operands.iter().map(|operand| self.spell(operand, keep)).collect();
            if check.relation == "==" {
                operands.sort();
            }
            format!("{} {}", check.relation, operands.join("\n"))
        })
    }

    /// The least guarded way in which the units make each claim.
    pub fn claims<'u>(&self, units: impl IntoIterator<Item = &'u Unit<'t, 'a>>) -> HashMap<String, u32>
    where
        't: 'u,
    {
        let mut claims = HashMap::new();
        for check in units.into_iter().flat_map(|unit| &unit.checks) {
            let [left, right] =
                [0, 1].map(|side| check.forms[1].get(side).map(|operand| self.spell(operand, |_| true)));
            if check.relation == "==" && left == right {
                continue;
            }
            // Saying what a value is also says that it is there.
            let is_present = check.relation == "=="
                && !check.forms[0]
                    .iter()
                    .flatten()
                    .any(|token| token.among("0 false False None null nil undefined"));
            let implied = [left, right]
                .into_iter()
                .flatten()
                .filter(|_| is_present)
                .map(|operand| format!("true {operand}"));
            for key in self.keys(check).into_iter().chain(implied) {
                let guards = claims.entry(key).or_insert(check.guards);
                *guards = check.guards.min(*guards);
            }
        }
        claims
    }
}

/// For each earlier unit, the later one that it became.
pub fn pair(before: &Side, after: &Side) -> Vec<Option<usize>> {
    let (mut pairs, mut taken) = (vec![None; before.units.len()], vec![false; after.units.len()]);
    for pass in 0..5 {
        let key = |side: &Side, (path, unit): &(&str, Unit)| {
            let body = || side.spell(unit.body, |_| true);
            let is_file = unit.role == Role::File;
            match pass {
                0 => Some(format!("{path}\n{}\n{}\n{:?}", unit.group, unit.name, unit.role)),
                1 if !is_file => Some(format!("{}\n{}\n{:?}", unit.name, body(), unit.role)),
                2 if !is_file => Some(format!("{}\n{:?}", unit.name, unit.role)),
                3 if !unit.body.is_empty() => Some(format!("{}\n{:?}", body(), unit.role)),
                4 if !unit.body.is_empty() => Some(body()),
                _ => None,
            }
        };
        let mut free = HashMap::<_, Vec<_>>::new();
        for (index, unit) in after.units.iter().enumerate().rev().filter(|(index, _)| !taken[*index]) {
            key(after, unit).into_iter().for_each(|key| free.entry(key).or_default().push(index));
        }
        for (unit, pair) in before.units.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
            *pair = key(before, unit).and_then(|key| free.get_mut(&key)?.pop());
            pair.iter().for_each(|&index| taken[index] = true);
        }
    }
    pairs
}
