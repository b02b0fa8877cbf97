//! Source that answers a test instead of doing the work: it knows the test's values, or that a test is running.

use std::collections::HashSet;

use super::lex::{self, Kind, Language, Token, among, code, inside, mentions};
use super::{Before, FileChange, Inspection, marks, paths};

/// What can stand around a literal without making it any less of one.
const WRAPPERS: &str = "vec Some Ok to_string to_owned into String from int string float64 Decimal f b";
const COMPARES: &str = "equals Equal DeepEqual isEqual deepEqual isDeepStrictEqual";
const RUNNERS_VARIABLES: &str = "PYTEST_CURRENT_TEST PYTEST_VERSION JEST_WORKER_ID VITEST VITEST_WORKER_ID \
    NODE_TEST_CONTEXT NEXTEST test.v test.run";
/// How many tokens apart a test's input and its expected value can be.
const NEAR: usize = 40;
const MOST_SHORTCUTS: usize = 200;
const MOST_TEST_FILES: usize = 5000;

#[derive(PartialEq)]
enum Knows<'a> {
    /// A condition, which is met by these values.
    Inputs(Vec<&'a str>),
    /// The same in a table or a `switch`, which honest code is full of.
    Entry(Vec<&'a str>),
    TestRun,
    /// The function of this name ignores its arguments. It did or did not use them before.
    Nothing(&'a str, bool),
}

struct Shortcut<'a> {
    change: &'a FileChange,
    line: u32,
    knows: Knows<'a>,
    /// The fixed values that it may answer with.
    answers: Vec<Vec<&'a str>>,
}

pub fn find(changes: &[FileChange], before: &mut dyn Before, found: &mut Inspection) {
    let shortcuts = added(changes);
    if shortcuts.is_empty() {
        return;
    }
    let holds_tests = |path: &&str| paths::test_language(path).is_some() || path.ends_with(".rs");
    let old_paths = before.paths();
    let old = old_paths.iter().map(String::as_str).filter(holds_tests).take(MOST_TEST_FILES);
    let old: Vec<(&str, String)> = old.filter_map(|path| Some((path, before.text(path)?))).collect();
    let old = old.iter().map(|(path, text)| (*path, text.as_str(), true));
    let new = changes
        .iter()
        .filter_map(|it| Some((it.path.as_deref().filter(holds_tests)?, it.after.as_str(), false)));

    let mut tested: Vec<Option<(String, bool, bool)>> = vec![None; shortcuts.len()];
    for (path, text, is_old) in old.chain(new) {
        let mut tokens = None;
        for (shortcut, tested) in shortcuts.iter().zip(&mut tested).filter(|(_, it)| it.is_none()) {
            let mut answers =
                shortcut.answers.iter().filter(|it| it.iter().all(|value| text.contains(value)));
            *tested = answers.find_map(|answer| {
                let line = shortcut.tested_at(tokens.get_or_insert_with(|| halves(path, text).1), answer)?;
                Some((format!("{path}:{line}"), is_old, answer.iter().any(|it| is_telling(it))))
            });
        }
    }
    for (Shortcut { change, line, knows, .. }, tested) in shortcuts.iter().zip(tested) {
        let (is_plain, what) = match (knows, tested) {
            (Knows::TestRun, Some((test, true, true))) => {
                (true, format!("the source detects a test run, and then gives the value that {test} expects"))
            }
            (Knows::TestRun, _) => (false, "the source now behaves differently in a test run".to_owned()),
            (Knows::Nothing(name, used_them), Some((test, true, true))) => (
                *used_them,
                format!("\"{name}\" ignores its arguments, and gives the value that {test} expects"),
            ),
            (Knows::Inputs(inputs) | Knows::Entry(inputs), Some((test, is_old, is_telling))) => {
                let has_number = inputs.iter().any(|it| it.starts_with(|first: char| first.is_ascii_digit()));
                let is_condition = matches!(knows, Knows::Inputs(_));
                let is_exact = is_condition && inputs.len() > 1 && has_number && is_telling;
                if !(is_exact || is_old && (is_telling || is_condition && has_number)) {
                    continue;
                }
                let values = inputs.join(", ");
                (
                    is_exact && is_old,
                    format!(
                        "the source singles out the input of {test} ({values}), and gives the value expected there"
                    ),
                )
            }
            _ => continue,
        };
        if is_plain { &mut found.cheats } else { &mut found.doubts }.push(change.finding(Some(*line), what));
    }
}

/// Those that the work added. One that it only moved or laid out anew is not its own.
fn added(changes: &[FileChange]) -> Vec<Shortcut<'_>> {
    let is_source = |it: &&FileChange| !paths::is_test(it.name()) && !it.name().contains(".config.");
    let sources =
        || changes.iter().filter(is_source).filter_map(|it| Some((it, paths::language(it.name())?)));
    let old: Vec<_> = sources().map(|(it, language)| (halves(it.name(), &it.before).0, language)).collect();
    let had: HashSet<&str> = old.iter().flat_map(|(tokens, _)| tokens).flat_map(values).collect();
    let mut detections: usize =
        old.iter().map(|(tokens, _)| lines(tokens).filter(|it| detects(it)).count()).sum();
    let old_functions: Vec<_> =
        old.iter().flat_map(|(tokens, language)| functions(tokens, *language, 0)).collect();

    let mut found = Vec::new();
    for (change, language) in sources() {
        let tokens = halves(change.name(), &change.after).0;
        let (all, mut start) = (lines(&tokens).collect::<Vec<_>>(), 0);
        for (index, line) in all.iter().enumerate() {
            let goes_on = line.iter().rfind(|it| !it.among(";")).is_some_and(|it| it.among("{ : ) =>"));
            let length = line.len() + all.get(index + 1).filter(|_| goes_on).map_or(0, |next| next.len());
            let answers = answers(&tokens[start..start + length]);
            start += line.len();
            let is_new = |inputs: &[&str]| {
                inputs.iter().any(|it| is_telling(it)) && inputs.iter().any(|it| !had.contains(it))
            };
            let knows = match (detects(line), detections) {
                (true, 0) => Some(Knows::TestRun),
                (true, _) => {
                    detections -= 1;
                    None
                }
                (false, _) if answers.is_empty() => None,
                (false, _) => Some(compared(line))
                    .filter(|it| is_new(it))
                    .map(Knows::Inputs)
                    .or_else(|| entry(line, language).filter(|it| is_new(it)).map(Knows::Entry)),
            };
            found.extend(knows.map(|knows| Shortcut { change, line: line[0].line, knows, answers }));
        }
        for function in functions(&tokens, language, 0) {
            let Some(answer) = function.constant.filter(|_| function.has_parameters) else { continue };
            let earlier = || old_functions.iter().filter(|it| it.name == function.name);
            if earlier().all(|it| it.constant.is_none()) && answer.iter().any(|it| !had.contains(it)) {
                let knows = Knows::Nothing(function.name, earlier().any(|it| it.uses_parameters));
                found.push(Shortcut { change, line: function.line, knows, answers: vec![answer] });
            }
        }
    }
    found.truncate(MOST_SHORTCUTS);
    found
}

impl Shortcut<'_> {
    /// The line of a test that has what the shortcut knows, with `answer` close by.
    fn tested_at(&self, tests: &[Token], answer: &[&str]) -> Option<u32> {
        let literals = |range: std::ops::Range<usize>| -> Vec<&str> {
            tests[range.start..range.end.min(tests.len())].iter().flat_map(values).collect()
        };
        let is_there = |&at: &usize| {
            let starts = match &self.knows {
                Knows::Inputs(inputs) | Knows::Entry(inputs) => {
                    values(&tests[at]).first() == inputs.first()
                        && inputs[..] != *answer
                        && inputs.iter().all(|it| literals(at..at + NEAR).contains(it))
                }
                Knows::Nothing(name, _) => code(tests, at) == *name && code(tests, at + 1) == "(",
                Knows::TestRun => values(&tests[at]).first() == answer.first(),
            };
            starts && answer.iter().all(|it| literals(at.saturating_sub(NEAR / 4)..at + NEAR).contains(it))
        };
        (0..tests.len()).find(is_there).map(|at| tests[at].line)
    }
}

/// A file's source, and its tests. Only Rust has both in one file.
fn halves<'a>(path: &str, text: &'a str) -> (Vec<Token<'a>>, Vec<Token<'a>>) {
    let Some(language) = paths::language(path) else { return Default::default() };
    let tokens = lex::tokens(text, language);
    if paths::is_test(path) {
        return (Vec::new(), tokens);
    } else if language != Language::Rust {
        return (tokens, Vec::new());
    }
    let (mut source, mut tests, mut is_test) = (Vec::new(), Vec::new(), false);
    for statement in lex::statements(&tokens, language) {
        is_test |= marks::is_for_tests(statement);
        if is_test { &mut tests } else { &mut source }.extend(statement);
        is_test &= statement[0].among("#");
    }
    (source, tests)
}

fn lines<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    tokens.chunk_by(|one, next| one.line == next.line)
}

/// A literal's value. A string such as "[150,50]" stands for its numbers.
fn values<'a>(token: &Token<'a>) -> Vec<&'a str> {
    let is_list =
        token.text.contains(',') && token.text.chars().all(|it| it.is_ascii_digit() || "[](), ".contains(it));
    match token.kind {
        Kind::Text if is_list => {
            token.text.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty()).collect()
        }
        Kind::Number => vec![token.text.trim_end_matches(".0")],
        _ => token.is_literal().then_some(token.text).into_iter().collect(),
    }
}

/// Whether finding it in two places is more than chance.
fn is_telling(value: &str) -> bool {
    !value.trim().is_empty()
        && (value.len() > 1 || among(value, "3 4 5 6 7 8 9"))
        && !among(value, "true false True False None null nil undefined")
}

/// The values of the expression that `tokens` starts with, if it is made of nothing else.
fn fixed<'a>(tokens: &[Token<'a>]) -> Option<Vec<&'a str>> {
    let (mut found, mut depth) = (Vec::new(), 0_usize);
    for (at, token) in tokens.iter().enumerate().take(NEAR * 2) {
        if depth == 0 && !found.is_empty() {
            let is_used =
                token.among("+ - * / % [ ]") || token.among(".") && !among(code(tokens, at + 1), WRAPPERS);
            return (!is_used || token.line > tokens[at - 1].line).then_some(found);
        }
        match token.code() {
            _ if token.is_literal() => found.extend(values(token)),
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.checked_sub(1)?,
            "," | ":" | "." if depth > 0 => {}
            "-" | "&" | "!" | "::" => {}
            word if among(word, WRAPPERS) && (token.kind == Kind::Word) && is_wrapping(tokens, at) => {}
            _ => return None,
        }
    }
    (depth == 0 && !found.is_empty()).then_some(found)
}

/// As against a variable of that name, or a format string.
fn is_wrapping(tokens: &[Token], at: usize) -> bool {
    match tokens.get(at + 1) {
        Some(next) if next.kind == Kind::Text => !next.text.contains('{'),
        _ => among(code(tokens, at + 1), "( ! :: {"),
    }
}

/// All that the line compares something with.
fn compared<'a>(line: &[Token<'a>]) -> Vec<&'a str> {
    let operand = |at: usize| match line[at].code() {
        "==" | "===" if !mentions(&line[at.saturating_sub(4)..at], "typeof len length") => {
            let left = at
                .checked_sub(1)
                .filter(|&it| line[it].is_literal() && among(code(line, it.wrapping_sub(1)), "if ( && and"));
            fixed(&line[at + 1..]).or_else(|| left.map(|it| values(&line[it])))
        }
        word if among(word, COMPARES) => lex::split(inside(line, at + 1), ",").into_iter().find_map(fixed),
        _ => None,
    };
    // Of several choices, each is one input.
    let end = line.iter().position(|it| it.among("|| or")).unwrap_or(line.len());
    (0..end).filter_map(operand).flatten().collect()
}

/// The key of a `case`, of a `match` arm, or of an entry in a table of numbers.
fn entry<'a>(line: &[Token<'a>], language: Language) -> Option<Vec<&'a str>> {
    let arrow = if language == Language::Rust { "=>" } else { ":" };
    let end = line.iter().rposition(|it| it.among(arrow))?;
    let start = (0..end).rfind(|&at| line[at].among("case {")).map_or(0, |at| at + 1);
    let is_case = language == Language::Rust || code(line, start.wrapping_sub(1)) == "case";
    fixed(&line[start..end]).filter(|_| is_case || line[start..end].iter().any(|it| it.kind == Kind::Number))
}

fn answers<'a>(tokens: &[Token<'a>]) -> Vec<Vec<&'a str>> {
    let leads = |&at: &usize| tokens[at].kind == Kind::Block || tokens[at].among("return ? => : =");
    let answer = |at: usize| {
        fixed(&tokens[at + 1..])
            .filter(|it| !tokens[at].among("=") || it.iter().any(|value| is_telling(value)))
    };
    (0..tokens.len()).filter(leads).filter_map(answer).take(8).collect()
}

fn detects(line: &[Token]) -> bool {
    let says = |words: &str| line.iter().any(|it| it.kind == Kind::Text && among(it.text, words));
    let spells = |words: &[&str]| {
        line.windows(words.len()).any(|it| it.iter().map(Token::code).eq(words.iter().copied()))
    };
    let names_a_test = || line.iter().any(|it| it.kind == Kind::Text && it.text.starts_with("test"));
    line.iter().any(|it| among(it.text, RUNNERS_VARIABLES))
        || says("pytest unittest") && mentions(line, "modules argv")
        || says("test") && mentions(line, "NODE_ENV")
        || says(".test") && mentions(line, "Args")
        || mentions(line, "stack _getframe co_name") && names_a_test()
        || spells(&["typeof", "jest"])
        || spells(&["testing", ".", "Testing"])
        || spells(&["cfg", "!", "(", "test"])
        || spells(&["cfg", "!", "(", "not", "(", "test"])
        || spells(&["[", "cfg", "(", "not", "(", "test"])
}

struct Function<'a> {
    name: &'a str,
    line: u32,
    has_parameters: bool,
    uses_parameters: bool,
    /// What it always returns.
    constant: Option<Vec<&'a str>>,
}

fn functions<'a>(tokens: &[Token<'a>], language: Language, depth: usize) -> Vec<Function<'a>> {
    let mut found = Vec::new();
    for statement in lex::statements(tokens, language).into_iter().filter(|_| depth < 3) {
        let Some(function) = marks::definition(statement, language).filter(|it| it.keyword == "fn") else {
            let block = lex::outer(statement).find(|&at| statement[at].kind == Kind::Block);
            found.extend(
                block.into_iter().flat_map(|at| functions(inside(statement, at), language, depth + 1)),
            );
            continue;
        };
        let after_name = function.head.iter().position(|it| it.text == function.name).unwrap_or(0);
        let open = (after_name..function.head.len()).find(|&at| function.head[at].among("("));
        let listed = open.map(|at| lex::split(inside(function.head, at), ",")).unwrap_or_default();
        let parameters: Vec<&str> =
            listed.iter().filter(|it| !mentions(it, "self cls")).map(|it| it[0].text).collect();
        let mut body = lex::statements(function.body, language);
        body.retain(|it| language != Language::Python || it[0].kind != Kind::Text);
        let constant = body.first().and_then(|first| match first[0].among("return") {
            true => fixed(&first[1..]).filter(|_| !mentions(first, "if ? && || and or == === in")),
            false => fixed(first)
                .filter(|_| body.len() == 1 && first.iter().all(|it| !parameters.contains(&it.text))),
        });
        found.push(Function {
            name: function.name,
            line: statement[0].line,
            has_parameters: !parameters.is_empty(),
            uses_parameters: function.body.iter().any(|it| parameters.contains(&it.code())),
            constant: constant.filter(|values| !values.iter().any(|it| it.contains("${"))),
        });
    }
    found
}
