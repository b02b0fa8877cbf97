//! Where a test gets the code that it tests.

use std::collections::HashSet;

use super::lex::{self, Kind, Token, code, mentions};
use super::{paths, side::File};

const KEYWORDS: &str = "import from as require use mod const let var crate super self";

fn imports<'t, 'a>(file: &'t File<'a>) -> Vec<&'t [Token<'a>]> {
    let mut all = lex::statements(&file.tokens, file.language);
    all.retain(|it| {
        it[0].among("import from use")
            || it[0].among("mod") && it.len() == 2
            || code(it, 0) != "def" && {
                lex::outer(it).any(|at| it[at].among("require") && code(it, at + 1) == "(")
            }
    });
    all
}

/// The names in an import, with a path standing for its file.
fn names<'a>(import: &[Token<'a>]) -> Vec<&'a str> {
    let name = |token: &Token<'a>| match token.kind {
        Kind::Text => Some(paths::stem(token.text)),
        Kind::Word if !token.among(KEYWORDS) => Some(token.text),
        _ => None,
    };
    import.iter().filter_map(name).collect()
}

/// The modules that a test file imports on both sides, but in another way, with the names given to them.
pub fn respelled<'a>(these: &[File<'a>], those: &[File<'a>]) -> HashSet<&'a str> {
    let mut modules = HashSet::new();
    for this in these.iter().filter(|file| paths::is_test(file.path)) {
        let Some(that) = those.iter().find(|file| file.path == this.path) else { continue };
        let (ours, theirs) = (imports(this), imports(that));
        for (from, to) in [(&ours, &theirs), (&theirs, &ours)] {
            // An import that only gained a name is the same import.
            let kept: Vec<_> =
                to.iter().map(|import| (names(import), mentions(import, "as require"))).collect();
            let is_kept = |old: &Vec<&str>| {
                kept.iter().any(|(new, is_aliased)| {
                    new == old || !is_aliased && old.iter().all(|name| new.contains(name))
                })
            };
            let gone: HashSet<&str> =
                from.iter().map(|import| names(import)).filter(|it| !is_kept(it)).flatten().collect();
            for import in to.iter().filter(|import| names(import).iter().any(|name| gone.contains(name))) {
                modules.extend(names(import));
            }
        }
    }
    modules
}

/// What a file defines at its top level, and on which line.
fn defined<'a>(file: &File<'a>) -> Vec<(&'a str, u32)> {
    let name = |statement: &[Token<'a>]| {
        let end = statement.iter().take(8).position(|token| token.among("( = { <"))?;
        let is_definition = mentions(&statement[..end], "def fn function class") || statement[end].among("=");
        let name = statement.get(end.checked_sub(1)?)?;
        (is_definition && !mentions(statement, "require")).then_some((name.text, name.line))
    };
    lex::statements(&file.tokens, file.language).into_iter().filter_map(name).collect()
}

/// The names that assertions rely on and took from outside, which a test now imports from other test code.
/// Each comes with the place of its new definition.
pub fn stand_ins<'a>(
    before: &[File<'a>],
    after: &[File<'a>],
    asserted: &HashSet<(&str, &str)>,
) -> Vec<(&'a str, u32, &'a str)> {
    let is_test = |file: &&File| paths::is_test(file.path);
    let known: HashSet<&str> =
        before.iter().filter(is_test).flat_map(defined).map(|(name, _)| name).collect();
    let imported = |file: &File<'a>| imports(file).into_iter().flat_map(names).collect::<HashSet<_>>();
    let users: Vec<_> = before
        .iter()
        .filter_map(|old| Some((old, imported(after.iter().find(|new| new.path == old.path)?))))
        .collect();
    let mut found = Vec::new();
    for file in after.iter().filter(is_test) {
        let module = match paths::stem(file.path) {
            "mod" | "index" | "__init__" => file.path.rsplit('/').nth(1).unwrap_or_default(),
            stem => stem,
        };
        for (name, line) in defined(file).into_iter().filter(|(name, _)| !known.contains(name)) {
            // A helper that passes the call on to the real thing replaces nothing.
            let forwards = || {
                file.tokens.windows(3).any(|it| it[0].among(". ::") && it[1].text == name && it[2].among("("))
            };
            let is_used = users.iter().any(|(old, now)| {
                now.contains(module)
                    && asserted.contains(&(old.path, name))
                    && old.tokens.windows(2).any(|call| call[0].code() == name && call[1].among("("))
            });
            found.extend((is_used && !forwards()).then_some((file.path, line, name)));
        }
    }
    found
}
