//! Reads a file's tests: their names, their steps, and what keeps them from running.

use std::collections::{BTreeSet, HashSet};

use super::lex::Language::{self, Go, JavaScript, Python, Rust};
use super::lex::{Kind, Token, among, code, inside, mentions, outer, split, statements};
use super::marks::{self, Mark};
use super::{mocks, python};

/// Deeper blocks are not read, which bounds the stack and the cost.
const DEEPEST: usize = 24;
const CONTROL: &str = "if elif else for while loop try except catch finally with match switch unsafe {";
const SET_UP: &str =
    "setUp setUpClass setUpModule setup setup_method setup_class setup_module setup_function TestMain init";

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Role {
    /// What a file does outside its functions.
    #[default]
    File,
    Test,
    Helper,
    /// Rust's `mod tests;`.
    Module,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Part {
    Action,
    Check,
    /// A check that is never reached or awaited, or can't fail.
    IdleCheck,
    /// A case in a table.
    Row,
}

/// A statement, without the blocks and the rows inside it.
pub struct Step<'a> {
    pub part: Part,
    /// The same however it is laid out or quoted.
    pub text: String,
    pub literals: Vec<&'a str>,
    /// How many conditions, handlers and early exits could keep it from failing the test.
    pub guards: u32,
    pub line: u32,
}

#[derive(Default)]
pub struct Unit<'a> {
    pub role: Role,
    pub name: &'a str,
    pub group: &'a str,
    pub line: u32,
    /// The unit that it is defined in.
    pub parent: usize,
    pub is_method: bool,
    pub class: python::Class,
    pub marks: Vec<Mark>,
    pub steps: Vec<Step<'a>>,
    pub words: HashSet<&'a str>,
    /// What it calls, other than assertions, and whether by that name alone.
    pub calls: BTreeSet<(&'a str, bool)>,
    pub mocked: Vec<(&'a str, u32)>,
    exits: u32,
}

impl<'a> Unit<'a> {
    /// Whether it runs for tests that do not name it.
    pub fn is_shared(&self) -> bool {
        self.role == Role::File || among(self.name, SET_UP) || self.words.contains("autouse")
    }

    pub fn does_call(&self, name: &str) -> bool {
        self.calls.iter().any(|(called, _)| *called == name)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| step.text.as_str())
    }

    pub fn parts(&self, part: Part) -> impl Iterator<Item = &Step<'a>> {
        self.steps.iter().filter(move |step| step.part == part)
    }
}

#[derive(Clone, Default)]
struct Scope<'t, 'a> {
    unit: usize,
    depth: usize,
    guards: u32,
    group: &'a str,
    marks: Vec<Mark>,
    /// The condition of the nearest `if`.
    condition: &'t [Token<'a>],
    is_test_code: bool,
    is_uncollected: bool,
    is_unreached: bool,
    /// The test is told when it is over, and so need not await its promises.
    has_callback: bool,
    class: python::Class,
    in_class: bool,
    in_closure: bool,
}

struct Reader<'a> {
    language: Language,
    classes: python::Classes<'a>,
    units: Vec<Unit<'a>>,
}

/// The file's units, its top level first.
pub fn read<'a>(tokens: &[Token<'a>], language: Language, is_test_file: bool) -> Vec<Unit<'a>> {
    let classes = if language == Python { python::classes(tokens) } else { python::Classes::new() };
    let mut reader = Reader { language, classes, units: vec![Unit::default()] };
    reader.block(tokens, &Scope { is_test_code: is_test_file, ..Scope::default() });
    let mut seen = HashSet::new();
    for unit in reader.units.iter_mut().rev().filter(|unit| unit.role == Role::Test) {
        // In Python, a later function of the same name replaces the earlier.
        if language == Python && !seen.insert((unit.group, unit.name)) {
            unit.role = Role::Helper;
        }
    }
    reader.units
}

impl<'a> Reader<'a> {
    fn block<'t>(&mut self, tokens: &'t [Token<'a>], outside: &Scope<'t, 'a>) {
        if outside.depth > DEEPEST {
            return;
        }
        let scope = &mut Scope { depth: outside.depth + 1, ..outside.clone() };
        let all = statements(tokens, self.language);
        let (mut decorators, mut has_failed) = (Vec::new(), false);
        for (index, &statement) in all.iter().enumerate() {
            if code(statement, 0) == "#" && code(statement, 1) == "!" {
                scope.marks.extend(marks::of_decorator(statement).filter(|_| scope.marks.len() < 8));
            } else if statement[0].among("@ #") {
                decorators.push(statement);
            } else if !self.definition(statement, &std::mem::take(&mut decorators), scope)
                && scope.is_test_code
                && !marks::is_import(statement)
            {
                if statement[0].among("case default") {
                    scope.is_unreached = outside.is_unreached;
                }
                let guards = scope.guards + u32::from(marks::swallows(statement, &all[index + 1..]));
                self.statement(statement, &Scope { guards, ..scope.clone() });
                has_failed |= marks::fails(statement);
                if !has_failed && let Some(exit) = marks::exit(statement, scope.in_closure) {
                    scope.is_unreached = true;
                    let unit = &mut self.units[scope.unit];
                    unit.exits += 1;
                    unit.marks.extend(exit.filter(|_| !mentions(scope.condition, "__name__")));
                }
            }
        }
    }

    /// Reads the statement if it defines a test, a helper or a group of them.
    fn definition<'t>(
        &mut self,
        tokens: &'t [Token<'a>],
        decorators: &[&'t [Token<'a>]],
        outside: &Scope<'t, 'a>,
    ) -> bool {
        let Some(found) = marks::definition(tokens, self.language) else { return false };
        let name = found.name;
        let mut scope = Scope { condition: &[], in_closure: false, in_class: false, ..outside.clone() };
        scope
            .marks
            .extend(decorators.iter().filter_map(|it| marks::of_decorator(it)).chain(found.mark.clone()));
        scope.marks.truncate(8);
        let is_marked = |decorator: &&[Token]| {
            let attribute = inside(decorator, 1);
            outer(attribute).any(|at| attribute[at].among("test rstest test_case"))
        };
        let role = match (found.keyword, self.language) {
            ("mod" | "class" | "describe", _) => {
                scope.group = name;
                scope.is_test_code |= self.language == Rust
                    && (name.split('_').any(|it| among(it, "test tests"))
                        || decorators.iter().any(|it| marks::is_for_tests(it)));
                if self.language == Python {
                    let known = self.classes.get(name).copied();
                    scope.class = known.unwrap_or_else(|| python::Class::of(&found, &self.classes));
                    scope.in_class = true;
                    scope.is_uncollected |= !scope.class.is_collected;
                }
                if found.keyword != "mod" || mentions(tokens, "{") {
                    if scope.is_test_code && mentions(found.head, "each") {
                        self.step(found.head, &scope);
                    }
                    self.block(found.body, &scope);
                    return true;
                }
                let pointed = decorators.iter().filter(|decorator| mentions(decorator, "path"));
                scope.marks.extend(pointed.map(|it| Mark::new("was pointed at another file", it)));
                Role::Module
            }
            ("it", _) => Role::Test,
            (_, Rust) if decorators.iter().any(is_marked) => Role::Test,
            (_, Python)
                if name.starts_with("test")
                    && outside.unit == 0
                    && !scope.is_uncollected
                    && !decorators.iter().any(|decorator| mentions(decorator, "fixture")) =>
            {
                Role::Test
            }
            (_, Go) if marks::is_go_test(name) => Role::Test,
            _ => Role::Helper,
        };
        if !(scope.is_test_code || role == Role::Test) {
            return true;
        }
        let mut marks = std::mem::take(&mut scope.marks);
        marks.extend(marks::of_test_main(name, found.body));
        if role == Role::Test {
            if outside.is_unreached {
                marks.push(Mark::never("can't be reached", tokens));
            } else if outside.guards > 0 {
                marks.push(Mark::new("was put under a condition", tokens));
            }
            if self.language == Python {
                marks.extend(python::inert(tokens, found.body, decorators, scope.class));
            }
            scope.has_callback = self.language != JavaScript || mentions(tokens, "done plan end resolve");
        }
        // JavaScript's tests can nest, and what is skipped takes its children with it.
        scope.marks = if self.language == JavaScript { marks.clone() } else { Vec::new() };
        let unit = Unit {
            role,
            name,
            group: scope.group,
            line: tokens[0].line,
            parent: outside.unit,
            is_method: outside.in_class || code(tokens, 1) == "(" || mentions(found.head, "self Self"),
            marks,
            class: scope.class,
            ..Unit::default()
        };
        (scope.unit, scope.guards) = (self.units.len(), 0);
        (scope.is_test_code, scope.is_unreached) = (true, false);
        self.units.push(unit);
        let tables = decorators.iter().copied().chain(mentions(found.head, "each").then_some(found.head));
        for head in tables.filter(|it| mentions(it, "parametrize each case test_case patch fixture")) {
            self.step(head, &scope);
        }
        self.units[scope.unit].calls.clear();
        self.units[scope.unit].words.extend(found.head.iter().map(Token::code).filter(|it| *it != name));
        self.block(found.body, &scope);
        true
    }

    fn statement<'t>(&mut self, tokens: &'t [Token<'a>], scope: &Scope<'t, 'a>) {
        let first = tokens[0];
        let mut inner = Scope { in_closure: scope.in_closure || !first.among(CONTROL), ..scope.clone() };
        inner.is_unreached |= !scope.has_callback && scope.unit > 0 && marks::is_left_running(tokens);
        if first.among("if elif else while for") {
            let block = outer(tokens).find(|&at| tokens[at].kind == Kind::Block);
            let is_bare = block.is_none() && self.language == JavaScript && code(tokens, 1) == "(";
            let end =
                block.unwrap_or(if is_bare { (tokens[1].span + 2).min(tokens.len()) } else { tokens.len() });
            inner.condition = split(&tokens[1..end], ";").pop().unwrap_or_default();
            inner.is_unreached |= marks::is_never(inner.condition);
            inner.guards += u32::from(!first.among("for") && !mentions(inner.condition, "__name__ main"));
            if is_bare {
                self.step(&tokens[..end], scope);
                return self.block(&tokens[end..], &inner);
            }
        }
        self.step(tokens, &Scope { is_unreached: inner.is_unreached, ..scope.clone() });
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            if token.kind == Kind::Block {
                self.block(inside(tokens, at), &inner);
                at += token.span;
            }
            at += 1;
        }
    }

    fn step(&mut self, tokens: &[Token<'a>], scope: &Scope<'_, 'a>) {
        let (language, unit) = (self.language, &mut self.units[scope.unit]);
        let fails = marks::fails(tokens);
        let (mut own, mut rows, mut is_check) = (Vec::new(), Vec::new(), fails);
        let (mut at, mut row_end) = (0, 0);
        while let Some(token) = tokens.get(at) {
            let (before, end) = (code(tokens, at.wrapping_sub(1)), (at + token.span + 1).min(tokens.len()));
            if token.kind == Kind::Block {
                at = end;
                continue;
            }
            let is_table = token.among("[") && among(code(tokens, at + 1), "( [ {");
            if at >= row_end && !is_check && !is_table && token.among("( [ {") && among(before, "[ { ,") {
                rows.push(&tokens[at..end]);
                row_end = end;
            }
            own.extend((at >= row_end).then_some(*token));
            if token.kind == Kind::Word {
                let asserts = marks::asserts(tokens, at, language);
                is_check |= asserts;
                unit.words.insert(token.text);
                unit.marks.extend(marks::of_call(tokens, at));
                unit.mocked.extend(mocks::replaced(tokens, at).map(|name| (name, token.line)));
                if code(tokens, at + 1) == "(" && !asserts && !fails && !marks::is_everywhere(token.text) {
                    unit.calls.insert((token.text, !among(before, ". ::")));
                }
            }
            at += 1;
        }
        // A failure's message is nothing, and its condition is what it checks.
        let said = if fails { scope.condition } else { &own[..] };
        let part = match is_check {
            true if scope.is_unreached || !fails && marks::always_holds(said) => Part::IdleCheck,
            true => Part::Check,
            false => Part::Action,
        };
        let mut push = |part, said: &[Token<'a>]| {
            let words =
                said.iter().filter(|it| !it.among("( ) , ;")).map(|it| it.text.replace(['\r', '\\'], ""));
            unit.steps.push(Step {
                part,
                text: words.collect::<Vec<_>>().join(" "),
                literals: said.iter().filter(|it| it.is_literal()).map(|it| it.text).collect(),
                guards: scope.guards + unit.exits,
                line: said.first().or(tokens.first()).map_or(1, |it| it.line),
            });
        };
        push(part, said);
        rows.into_iter().for_each(|row| push(Part::Row, row));
    }
}
