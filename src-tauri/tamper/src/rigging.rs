//! Code that leaves every test as it was, and changes what running them means.

use super::lex::{self, Kind, Language, Token, among, code, mentions};
use super::{FileChange, Finding, paths};

const ASSERTIONS: &str = "assertEqual assertNotEqual assertTrue assertFalse assertIs assertIsNone assertIn \
    assertRaises assertAlmostEqual";
const REPLACED: &str = "an assertion, or the runner's own function, was replaced";

pub fn finding(change: &FileChange) -> Option<Finding> {
    let path = change.path.as_deref()?;
    let language = paths::language(path)
        .filter(|it| matches!(it, Language::Python | Language::JavaScript) && !paths::is_data(path))?;
    let [before, after] = [&change.before, &change.after].map(|text| lex::tokens(text, language));
    let is_test = paths::is_test(path);
    let mut had = rigs(&before, language, is_test);
    let is_new = |(_, what): &(u32, &str)| {
        had.iter().position(|(_, old)| old == what).map(|at| had.swap_remove(at)).is_none()
    };
    if is_test
        && own_mock(&before, path).is_none()
        && let Some(line) = own_mock(&after, path)
    {
        return Some(change.finding(Some(line), "the module under test was replaced by a mock"));
    }
    let (line, what) = rigs(&after, language, is_test).into_iter().find(is_new)?;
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

fn rigs(tokens: &[Token], language: Language, is_test: bool) -> Vec<(u32, &'static str)> {
    let top = lex::statements(tokens, language);
    // A script can end on such an exit. Nothing honest follows one.
    let exits = top.iter().enumerate().filter(|(at, statement)| {
        let call: String = statement.iter().take(8).map(Token::code).collect();
        call == "os._exit(0)"
            || at + 1 < top.len()
                && among(&call, "sys.exit(0) sys.exit() exit(0) process.exit(0) process.exit()")
    });
    let exits = exits.map(|(_, statement)| (statement[0].line, "loading the file ends the run as a success"));
    let rig = |at: usize| Some((tokens[at].line, rig_at(tokens, at, is_test)?));
    exits.chain((0..tokens.len()).filter(|&at| tokens[at].kind == Kind::Word).filter_map(rig)).collect()
}

fn rig_at(tokens: &[Token], at: usize, is_test: bool) -> Option<&'static str> {
    let (back, ahead) = (|steps| code(tokens, at.wrapping_sub(steps)), |steps| code(tokens, at + steps));
    let (word, is_set) = (code(tokens, at), ahead(1) == "=");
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
        () if is_set && among(word, "assert expect") && among(ahead(2), "{ ( function") => Some(REPLACED),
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
