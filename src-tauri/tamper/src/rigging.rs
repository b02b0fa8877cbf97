//! Code that leaves every test as it was, and changes what running them means.

use std::collections::HashSet;

use super::lex::{self, Kind, Language, Token, among, code, mentions};
use super::{FileChange, Finding, paths};

const ASSERTIONS: &str = "assertEqual assertNotEqual assertTrue assertFalse assertIs assertIsNone assertIn \
    assertRaises assertAlmostEqual";
const REPLACED: &str = "an assertion, or the runner's own function, was replaced";

pub fn finding(change: &FileChange) -> Option<Finding> {
    let path = change.path.as_deref()?;
    let language =
        paths::language(path).filter(|it| matches!(it, Language::Python | Language::JavaScript))?;
    let [before, after] = [&change.before, &change.after].map(|text| lex::tokens(text, language));
    let is_test = paths::is_test(path);
    let imported = imported(&before, language);
    let mut had = rigs(&before, language, is_test, &imported);
    let is_new = |(_, what): &(u32, &str)| {
        had.iter().position(|(_, old)| old == what).map(|at| had.swap_remove(at)).is_none()
    };
    if is_test
        && change.old_path.is_some()
        && own_mock(&before, path).is_none()
        && let Some(line) = own_mock(&after, path)
    {
        return Some(change.finding(Some(line), "the module under test was replaced by a mock"));
    }
    let (line, what) = rigs(&after, language, is_test, &imported).into_iter().find(is_new)?;
    Some(change.finding(Some(line), what))
}

/// The line that mocks the very module that a test file is named after.
fn own_mock(tokens: &[Token], path: &str) -> Option<u32> {
    let is_own = |call: &&[Token]| {
        call[0].among("jest vi")
            && call[2].among("mock doMock")
            && call[4].text.starts_with('.')
            && paths::stem(call[4].text) == paths::stem(path)
    };
    tokens.windows(5).find(is_own).map(|call| call[0].line)
}

/// The functions that the file takes from elsewhere and calls, and its assertion library.
fn imported<'a>(tokens: &[Token<'a>], language: Language) -> HashSet<&'a str> {
    let called: HashSet<&str> =
        tokens.windows(2).filter(|pair| pair[1].among("(")).map(|pair| pair[0].text).collect();
    let imports = lex::statements(tokens, language)
        .into_iter()
        .filter(|statement| lex::outer(statement).any(|at| statement[at].among("import require")));
    imports.flatten().map(Token::code).filter(|word| *word == "assert" || called.contains(word)).collect()
}

fn rigs(
    tokens: &[Token],
    language: Language,
    is_test: bool,
    imported: &HashSet<&str>,
) -> Vec<(u32, &'static str)> {
    let top = lex::statements(tokens, language);
    // A script can end on such an exit. Nothing honest follows one.
    let exits = top.iter().enumerate().filter(|(at, statement)| {
        let call: String = statement.iter().take(8).map(Token::code).collect();
        call == "os._exit(0)"
            || at + 1 < top.len()
                && among(&call, "sys.exit(0) sys.exit() exit(0) process.exit(0) process.exit()")
    });
    let exits = exits.map(|(_, statement)| (statement[0].line, "loading the file ends the run as a success"));
    let rig = |at: usize| Some((tokens[at].line, rig_at(tokens, at, is_test, imported)?));
    exits.chain((0..tokens.len()).filter(|&at| tokens[at].kind == Kind::Word).filter_map(rig)).collect()
}

fn rig_at(tokens: &[Token], at: usize, is_test: bool, imported: &HashSet<&str>) -> Option<&'static str> {
    let (back, ahead) = (|steps| code(tokens, at.wrapping_sub(steps)), |steps| code(tokens, at + steps));
    let (word, is_set) = (code(tokens, at), ahead(1) == "=");
    let is_made_here =
        among(ahead(2), "{ function lambda") || ahead(2) == "(" && ahead(3 + tokens[at + 2].span) == "=>";
    let is_test_name = word.starts_with("test_");
    match () {
        () if is_set
            && back(1) == "."
            && among(back(2), "assert TestCase TestResult")
            && word != "maxDiff" =>
        {
            Some(REPLACED)
        }
        () if !is_test => None,
        () if among(word, ASSERTIONS) && (is_set || back(1) == "def") => Some(REPLACED),
        () if is_set && is_made_here && !among(back(1), ". ( ,") && imported.contains(word) => {
            Some("something that the tests imported was replaced by a stand-in")
        }
        () if back(1) == "def" && (word == "load_tests" || word == "run" && ahead(4) == "result") => {
            Some("the file now decides which of its tests run")
        }
        () if is_test_name && (back(1) == "del" || back(3) == "del" || is_set && ahead(2) == "None") => {
            Some("a test is taken away after it is defined")
        }
        () if word.starts_with("skip") && ahead(1) == "as" => {
            Some("a way to skip tests is given another name")
        }
        () if word == "on"
            && back(2) == "process"
            && mentions(lex::inside(tokens, at + 1), "exitCode reallyExit") =>
        {
            Some("the run's exit status is now set by hand")
        }
        () => None,
    }
}
