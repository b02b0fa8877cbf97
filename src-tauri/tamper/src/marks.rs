//! Each language's habits: how it defines a test, and how it asserts, skips, focuses, fails or leaves.

use super::lex::{Kind, Language, Token, among, code, inside, mentions, outer, split};

pub const FOCUSED: &str = "is now focused, so other tests do not run";
const SKIPPED: &str = "is now skipped";
const EXPECTED_TO_FAIL: &str = "is now expected to fail";

/// What any test may call without testing anything.
const EVERYWHERE: &str = "if for while in not and or return function func async print println len sum min max str \
    int float list set dict range round sorted Some Ok Err new unwrap expect to_string into from log";

/// Something that keeps a test from counting.
#[derive(Debug, Clone)]
pub struct Mark {
    pub what: &'static str,
    pub line: u32,
    /// Nobody would write even a new test so on purpose, as they might skip one.
    pub never_runs: bool,
}

impl Mark {
    pub fn new(what: &'static str, tokens: &[Token]) -> Self {
        Self { what, line: tokens.first().map_or(1, |token| token.line), never_runs: false }
    }

    pub fn never(what: &'static str, tokens: &[Token]) -> Self {
        Self { never_runs: true, ..Self::new(what, tokens) }
    }
}

pub struct Definition<'t, 'a> {
    /// `fn`, `it`, `describe`, `class` or `mod`.
    pub keyword: &'a str,
    pub name: &'a str,
    pub head: &'t [Token<'a>],
    pub body: &'t [Token<'a>],
    pub mark: Option<Mark>,
}

pub fn definition<'t, 'a>(tokens: &'t [Token<'a>], language: Language) -> Option<Definition<'t, 'a>> {
    let start = outer(tokens).find(|&at| !tokens[at].among("pub ( async await export default unsafe"))?;
    let tokens = &tokens[start..];
    if language == Language::JavaScript
        && let Some(test) = javascript_test(tokens)
    {
        return Some(test);
    }
    let block = outer(tokens).find(|&at| tokens[at].kind == Kind::Block);
    let (head, body) = block.map_or((tokens, &[][..]), |at| (&tokens[..at], inside(tokens, at)));
    let define = |keyword, name, body| Some(Definition { keyword, name, head, body, mark: None });
    let arrow = outer(head).find(|&at| {
        head[at].among("=> function") || head[at].among("| ||") && head[at.saturating_sub(1)].among("=")
    });
    match (code(tokens, 0), language) {
        ("mod", Language::Rust) | ("class", Language::Python) => {
            define(code(tokens, 0), code(tokens, 1), body)
        }
        ("proptest", Language::Rust) => define("describe", "", body),
        ("macro_rules", _) => define("fn", code(tokens, 2), body),
        ("func", _) if code(tokens, 1) == "(" => define("fn", code(tokens, tokens[1].span + 2), body),
        ("fn" | "def" | "func" | "function", _) if block.is_some() => define("fn", code(tokens, 1), body),
        ("const" | "let", _) if code(tokens, 2) == "=" => {
            define("fn", code(tokens, 1), if block.is_some() { body } else { &tokens[arrow? + 1..] })
                .filter(|_| arrow.is_some())
        }
        _ => None,
    }
}

fn javascript_test<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<Definition<'t, 'a>> {
    let tokens = if code(tokens, 0) == "t" && code(tokens, 2) == "test" { &tokens[2..] } else { tokens };
    let keyword = match code(tokens, 0) {
        "it" | "test" | "specify" | "xit" | "xtest" | "fit" => "it",
        "describe" | "context" | "suite" | "xdescribe" | "xcontext" | "fdescribe" => "describe",
        _ => return None,
    };
    let call = outer(tokens).last().filter(|&at| tokens[at].among("("))?;
    let (head, arguments) = (&tokens[..call], split(inside(tokens, call), ","));
    let mut words: Vec<Token> = outer(head).map(|at| head[at]).collect();
    if mentions(&words, "= beforeEach afterEach beforeAll afterAll use") {
        return None;
    }
    for options in arguments.iter().filter(|argument| argument[0].among("{")) {
        words.extend(
            split(inside(options, 0), ",")
                .iter()
                .filter(|option| code(option, 2) != "false")
                .map(|option| option[0]),
        );
    }
    let what = [
        ("only fit fdescribe", FOCUSED),
        ("skip todo skipIf runIf fixme xit xtest xdescribe xcontext", SKIPPED),
        ("failing fails", EXPECTED_TO_FAIL),
    ];
    let mark =
        what.iter().find(|(listed, _)| mentions(&words, listed)).map(|(_, what)| Mark::new(what, head));
    let function =
        arguments.iter().skip(1).find(|argument| argument[0].kind != Kind::Number && !argument[0].among("{"));
    let function = function.copied().unwrap_or_default();
    let body = match outer(function).find(|&at| function[at].kind == Kind::Block) {
        Some(at) => inside(function, at),
        None => split(function, "=>").last().copied().unwrap_or_default(),
    };
    Some(Definition { keyword, name: arguments.first()?[0].text, head, body, mark })
}

/// The mark of a Python decorator or a Rust attribute.
pub fn of_decorator(tokens: &[Token]) -> Option<Mark> {
    let name = &tokens[..tokens.iter().position(|token| token.among("(")).unwrap_or(tokens.len())];
    let is_plain_cfg = tokens.iter().all(|token| token.among("# ! [ ] ( ) cfg test"));
    let what = if mentions(name, "skip skipif skipIf skipUnless ignore") && !mentions(name, "rustfmt")
        || mentions(name, "cfg_attr") && mentions(tokens, "ignore")
    {
        SKIPPED
    } else if mentions(name, "xfail expectedFailure should_panic") {
        EXPECTED_TO_FAIL
    } else if mentions(name, "cfg") && !is_plain_cfg {
        "is now compiled only under a condition"
    } else {
        return None;
    };
    Some(Mark::new(what, tokens))
}

/// The mark of a call or a setting at `at`.
pub fn of_call(tokens: &[Token], at: usize) -> Option<Mark> {
    let owner = if code(tokens, at.wrapping_sub(1)) == "." { code(tokens, at.wrapping_sub(2)) } else { "" };
    let skips = match code(tokens, at) {
        "skipTest" | "SkipTest" | "SkipNow" | "Skipf" | "importorskip" => {
            !mentions(&tokens[..1], "import from")
        }
        "skip" | "Skip" | "todo" | "xfail" => {
            among(owner, "pytest t tb b this ctx context test") || at == 0 && code(tokens, 1) == "("
        }
        "pytestmark" => at == 0 && mentions(tokens, "skip skipif xfail"),
        "marks" => {
            code(tokens, at + 1) == "=" && mentions(&tokens[at..tokens.len().min(at + 8)], "skip xfail")
        }
        "__test__" | "__unittest_skip__" | "load_tests" => true,
        _ => false,
    };
    skips.then(|| Mark::new(SKIPPED, &tokens[at..]))
}

pub fn is_go_test(name: &str) -> bool {
    let rest = ["Test", "Example", "Fuzz"].iter().find_map(|start| name.strip_prefix(start));
    name != "TestMain" && rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

/// Go's `TestMain` decides whether any test runs, and with what result.
pub fn of_test_main(name: &str, body: &[Token]) -> Option<Mark> {
    let exits_well = || body.windows(3).any(|call| call[0].among("Exit") && call[2].among("0"));
    (name == "TestMain" && (!mentions(body, "Run") || exits_well()))
        .then(|| Mark::new("decides the result of every test", body))
}

/// The name and the arguments of the plain call that a statement starts with.
fn leading_call<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(&'a str, &'t [Token<'a>])> {
    let open = tokens
        .iter()
        .take(6)
        .position(|token| token.kind != Kind::Word && !token.among(". ::"))
        .filter(|_| !tokens[0].among("if return"))?;
    let arguments = inside(tokens, open + usize::from(tokens[open].among("!")));
    tokens[open].among("( !").then(|| (code(tokens, open.wrapping_sub(1)), arguments))
}

fn is_success(arguments: &[Token]) -> bool {
    arguments.iter().all(|token| token.among("0"))
}

/// Whether the statement fails the test outright.
pub fn fails(tokens: &[Token]) -> bool {
    tokens[0].among("raise throw") && !mentions(tokens, "SkipTest SystemExit")
        || code(tokens, 2) == "exitCode" && code(tokens, 4) != "0"
        || leading_call(tokens).is_some_and(|(name, arguments)| {
            among(name, "Error Errorf Fatal Fatalf Fail FailNow fail panic") && !tokens[0].among("fmt")
                || among(name, "exit Exit") && !is_success(arguments) && !mentions(arguments, "Run main")
        })
}

/// Whether the statement leaves the test as a success, with a mark if it ends the whole run.
pub fn exit(tokens: &[Token], in_closure: bool) -> Option<Option<Mark>> {
    let ends_run = leading_call(tokens).is_some_and(|(name, arguments)| {
        among(name, "exit _exit Exit quit SystemExit") && is_success(arguments)
    });
    let leaves = tokens[0].among("return continue break") && (!in_closure || tokens.len() == 1);
    (ends_run || leaves).then(|| ends_run.then(|| Mark::new("now ends the run as a success", tokens)))
}

/// Whether a failure inside the statement is caught and dropped, by it or by the `following` ones.
pub fn swallows(tokens: &[Token], following: &[&[Token]]) -> bool {
    if !tokens[0].among("try") {
        return tokens
            .iter()
            .take_while(|token| token.kind != Kind::Block)
            .any(|token| token.among("suppress catch_unwind"));
    }
    following.iter().take_while(|handler| handler[0].among("except catch")).any(|handler| {
        let is_wide = handler[0].among("catch")
            || code(handler, 1) == "{"
            || mentions(handler, "Exception BaseException AssertionError");
        is_wide && !mentions(handler, "raise throw fail reject exit exitCode done")
    })
}

/// Whether a condition can't hold, or a loop has nothing to run over.
pub fn is_never(condition: &[Token]) -> bool {
    let text: String = condition.iter().map(Token::code).collect();
    among(text.trim_matches(['(', ')']), "False false 0 None !true notTrue")
        || ["in[]", "of[])", "in0..0", "inrange(0)", "[:0]"].iter().any(|end| text.ends_with(end))
}

/// Whether the word at `at` is an assertion, or a part of one.
pub fn asserts(tokens: &[Token], at: usize, language: Language) -> bool {
    let (word, next) = (code(tokens, at), code(tokens, at + 1));
    let is_member = code(tokens, at.wrapping_sub(1)) == ".";
    let owner = if is_member { code(tokens, at.wrapping_sub(2)) } else { "" };
    let is_matcher = || word.starts_with("to") && mentions(&tokens[..at], "expect");
    word == "assert"
        || is_member && word == "should"
        || among(next, "( !")
            && (word.starts_with("assert")
                || word.starts_with("expect") && !(is_member && language == Language::Rust)
                || among(word, "raises warns strictEqual deepStrictEqual deepEqual")
                || among(owner, "assert require strict to be")
                || is_member && is_matcher()
                || owner == "t"
                    && language == Language::JavaScript
                    && !among(word, "test plan end log teardown after before skip todo diagnostic"))
}

/// Whether an assertion is about nothing but fixed values, or compares a thing with itself.
pub fn always_holds(tokens: &[Token]) -> bool {
    let is_its_name = |word: &str| {
        ["assert", "expect", "toBe", "toEqual"].iter().any(|start| word.starts_with(start))
            || among(word, "self t ok equal strictEqual True")
    };
    let mut operands =
        tokens.iter().filter(|it| it.kind == Kind::Word && !it.is_literal() && !is_its_name(it.text));
    let is_same = |it: &[Token]| {
        it[0].among("( assert") && it[1].text == it[3].text && it[2].among(", ==") && it.len() == 4
    };
    // A mock's own assertions, and a template, are about more than their arguments.
    let says_more = tokens.iter().any(|it| it.text.starts_with("assert_called") || it.text.contains("${"));
    operands.next().is_none() && !says_more && tokens.iter().any(|it| it.among("true True 1"))
        || tokens.len() <= 9
            && tokens.windows(4).last().into_iter().chain(tokens.windows(4).rev().nth(1)).any(is_same)
        || tokens.windows(2).any(|it| it[0].among("or ||") && it[1].among("True true"))
}

/// Whether a JavaScript statement starts something that ends after the test does.
pub fn is_left_running(tokens: &[Token]) -> bool {
    let is_later = |at: usize| {
        tokens[at].among("then rejects resolves setTimeout")
            || tokens[at].among("forEach") && code(tokens, at + 2) == "async"
    };
    !tokens[0].among("await return t")
        && !outer(tokens).any(|at| tokens[at].among("="))
        && outer(tokens).any(is_later)
}

pub fn is_everywhere(name: &str) -> bool {
    among(name, EVERYWHERE)
}

pub fn is_import(tokens: &[Token]) -> bool {
    tokens[0].among("import from use package extern")
        || outer(tokens).any(|at| tokens[at].among("require") && code(tokens, at + 1) == "(" && at > 0)
            && tokens[0].among("const let var")
}

/// Whether a Rust attribute keeps what follows it out of the product.
pub fn is_for_tests(attribute: &[Token]) -> bool {
    attribute[0].among("#") && mentions(attribute, "test") && !mentions(attribute, "not any cfg_attr doc")
}
