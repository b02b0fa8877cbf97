//! Reads a file's tests: their names, what keeps them from running, and what they assert.

use std::collections::HashSet;

use super::claim::{self, Bindings, Claim};
use super::lex::Language::{self, Go, JavaScript, Python, Rust};
use super::lex::{Kind, Token, among, code, inside, mentions, outer, split, statements};
use super::marks::{self, Mark};
use super::python;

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

pub struct Check<'a> {
    pub relation: &'a str,
    /// The operands with variables unnamed, and with variables replaced by their values.
    pub forms: [Vec<Vec<Token<'a>>>; 2],
    /// How many conditions, handlers and early exits could keep it from failing the test.
    pub guards: u32,
}

#[derive(Default)]
pub struct Unit<'t, 'a> {
    pub role: Role,
    pub name: &'a str,
    pub group: &'a str,
    pub line: u32,
    pub class: python::Class,
    pub body: &'t [Token<'a>],
    pub marks: Vec<Mark>,
    pub checks: Vec<Check<'a>>,
    /// The words and literals of its own statements and decorators.
    pub terms: HashSet<&'a str>,
    bindings: Bindings<'t, 'a>,
    exits: u32,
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
    class: python::Class,
    in_closure: bool,
}

struct Reader<'t, 'a> {
    language: Language,
    units: Vec<Unit<'t, 'a>>,
    /// The names that something loops over.
    tables: HashSet<&'a str>,
}

/// The file's units, its top level first.
pub fn read<'t, 'a>(tokens: &'t [Token<'a>], language: Language, is_test_file: bool) -> Vec<Unit<'t, 'a>> {
    let mut reader = Reader { language, units: vec![Unit::default()], tables: marks::tables(tokens) };
    reader.block(tokens, &Scope { is_test_code: is_test_file, ..Scope::default() });
    let mut units = reader.units;
    let shared: Vec<Mark> = units
        .iter()
        .filter(|unit| unit.role == Role::File || among(unit.name, SET_UP) || unit.terms.contains("autouse"))
        .flat_map(|unit| unit.marks.clone())
        .take(8)
        .collect();
    let mut seen = HashSet::new();
    for unit in units.iter_mut().rev().filter(|unit| unit.role == Role::Test) {
        unit.marks.extend(shared.iter().cloned());
        // In Python, a later function of the same name replaces the earlier.
        if language == Python && !seen.insert((unit.group, unit.name)) {
            unit.role = Role::Helper;
        }
    }
    units
}

impl<'t, 'a> Reader<'t, 'a> {
    fn block(&mut self, tokens: &'t [Token<'a>], scope: &Scope<'t, 'a>) {
        if scope.depth > DEEPEST {
            return;
        }
        let scope = &mut Scope { depth: scope.depth + 1, ..scope.clone() };
        let all = statements(tokens, self.language);
        let (mut decorators, mut has_failed) = (Vec::new(), false);
        for (index, &statement) in all.iter().enumerate() {
            if code(statement, 0) == "#" && code(statement, 1) == "!" {
                scope.marks.extend(marks::of_decorator(statement).filter(|_| scope.marks.len() < 8));
            } else if statement[0].among("@ #") {
                decorators.push(statement);
            } else if !self.definition(statement, &std::mem::take(&mut decorators), scope)
                && scope.is_test_code
            {
                let is_swallowed = marks::swallows(statement, &all[index + 1..]);
                self.statement(
                    statement,
                    &Scope { guards: scope.guards + u32::from(is_swallowed), ..scope.clone() },
                );
                has_failed |= marks::fails(statement);
                if !has_failed && let Some(exit) = marks::exit(statement, scope.in_closure) {
                    self.units[scope.unit].exits += 1;
                    self.units[scope.unit]
                        .marks
                        .extend(exit.filter(|_| !mentions(scope.condition, "__name__")));
                }
            }
        }
    }

    /// Reads the statement if it defines a test, a helper or a group of them.
    fn definition(
        &mut self,
        tokens: &'t [Token<'a>],
        decorators: &[&'t [Token<'a>]],
        outside: &Scope<'t, 'a>,
    ) -> bool {
        let Some(found) = marks::definition(tokens, self.language) else { return false };
        let name = found.name;
        let mut scope = Scope { condition: &[], in_closure: false, ..outside.clone() };
        scope.marks.extend(
            decorators
                .iter()
                .filter_map(|decorator| marks::of_decorator(decorator))
                .chain(found.mark.clone()),
        );
        scope.marks.truncate(8);
        let is_marked = |decorator: &&[Token]| {
            let attribute = inside(decorator, 1);
            outer(attribute).any(|at| attribute[at].among("test rstest test_case"))
        };
        let role = match (found.keyword, self.language) {
            ("mod" | "class" | "describe", _) => {
                scope.group = name;
                scope.is_test_code |= self.language == Rust
                    && (name.contains("test")
                        || decorators.iter().any(|decorator| mentions(decorator, "test")));
                if self.language == Python {
                    scope.class = python::Class::of(&found);
                    scope.is_uncollected |= !name.starts_with("Test") && !scope.class.is_case;
                }
                if found.keyword != "mod" || mentions(tokens, "{") {
                    self.rows(found.head, &scope);
                    self.block(found.body, &scope);
                    return true;
                }
                scope.marks.extend(
                    decorators
                        .iter()
                        .filter(|decorator| mentions(decorator, "path"))
                        .map(|decorator| Mark::new("was pointed at another file", decorator)),
                );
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
        if role == Role::Test && outside.guards > 0 {
            scope.marks.push(Mark::new("was put under a condition", &tokens[..1]));
        }
        if role == Role::Test && self.units[outside.unit].exits > 0 {
            scope.marks.push(Mark::new("now comes after an early exit", &tokens[..1]));
        }
        let mut marks = std::mem::take(&mut scope.marks);
        marks.extend(marks::of_test_main(name, found.body));
        if role == Role::Test && self.language == Python {
            marks.extend(python::inert(tokens, found.body, decorators, scope.class));
        }
        // JavaScript's tests can nest, and what is skipped takes its children with it.
        scope.marks = if self.language == JavaScript { marks.clone() } else { Vec::new() };
        let unit = Unit {
            role,
            name,
            group: scope.group,
            line: tokens[0].line,
            body: found.body,
            marks,
            class: scope.class,
            ..Unit::default()
        };
        (scope.unit, scope.guards, scope.is_test_code) = (self.units.len(), 0, true);
        self.units.push(unit);
        // A parameter is a variable too, so that set-up can move into a fixture.
        let parameters =
            found.head.iter().position(|token| token.among("(")).filter(|_| found.keyword == "fn");
        for parameter in parameters.map(|at| split(inside(found.head, at), ",")).unwrap_or_default() {
            if !parameter[0].among("self") {
                self.units[scope.unit].bindings.insert(parameter[0].text, &parameter[..1]);
            }
        }
        for head in decorators.iter().copied().chain([found.head]) {
            self.units[scope.unit]
                .terms
                .extend(head.iter().map(|token| token.text).filter(|text| *text != name));
            self.rows(head, &scope);
        }
        self.block(found.body, &scope);
        true
    }

    fn statement(&mut self, tokens: &'t [Token<'a>], scope: &Scope<'t, 'a>) {
        let first = tokens[0];
        let block = outer(tokens).find(|&at| tokens[at].kind == Kind::Block);
        let mut inner = Scope { in_closure: scope.in_closure || !first.among(CONTROL), ..scope.clone() };
        if first.among("if elif else while for") {
            let is_bare = block.is_none() && self.language == JavaScript && code(tokens, 1) == "(";
            let end =
                block.unwrap_or(if is_bare { (tokens[1].span + 2).min(tokens.len()) } else { tokens.len() });
            let header = split(&tokens[1..end], ";");
            header.iter().rev().skip(1).for_each(|part| self.bind(part, scope));
            inner.condition = header.last().copied().unwrap_or_default();
            if marks::is_never(inner.condition) {
                return;
            }
            inner.guards += u32::from(!first.among("for") && !mentions(inner.condition, "__name__ main"));
            if is_bare {
                return self.block(&tokens[end..], &inner);
            }
        }
        self.bind(tokens, scope);
        self.rows(&tokens[..block.unwrap_or(tokens.len())], scope);
        if marks::fails(tokens) {
            self.check(&claim::condition(scope.condition, false), scope);
        }
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            if token.kind == Kind::Block {
                self.block(inside(tokens, at), &inner);
                at += token.span;
            } else if token.kind != Kind::Symbol {
                self.units[scope.unit].terms.insert(token.text);
                self.units[scope.unit].marks.extend(marks::of_call(tokens, at, scope.condition));
                if let Some(claim) = claim::at(tokens, at, self.language == Python) {
                    let is_bypassed =
                        outer(tokens).take(32).any(|before| before < at && tokens[before].among("&& ||"));
                    let scope = Scope { guards: scope.guards + u32::from(is_bypassed), ..scope.clone() };
                    claim.weaker().iter().chain([&claim]).for_each(|claim| self.check(claim, &scope));
                }
            }
            at += 1;
        }
    }

    fn bind(&mut self, tokens: &'t [Token<'a>], scope: &Scope<'t, 'a>) {
        let Some(equals) = outer(tokens).find(|&at| tokens[at].among("= :=")) else { return };
        let names = split(&tokens[..equals], ":").first().copied().unwrap_or_default();
        let value = &tokens[equals + 1..];
        if mentions(names, ". [ if for else") || mentions(&value[..value.len().min(2)], "require import") {
            return;
        }
        for name in names.iter().filter(|name| name.kind == Kind::Word && !name.among("let mut const var _"))
        {
            let is_table = self.tables.contains(name.text) && self.table(value, scope);
            self.units[scope.unit].bindings.insert(name.text, if is_table { names } else { value });
        }
    }

    /// Counts the cases that a loop, `parametrize` or `each` lists in place.
    fn rows(&mut self, tokens: &'t [Token<'a>], scope: &Scope<'t, 'a>) {
        let is_loop = code(tokens, 0) == "for";
        let tokens = if is_loop && self.language == JavaScript { inside(tokens, 1) } else { tokens };
        for at in outer(tokens).take(32) {
            if tokens[at].among("parametrize each") {
                self.table(inside(tokens, at + 1), scope);
            } else if is_loop && tokens[at].among("in of range") {
                self.table(&tokens[at + 1..], scope);
            } else if tokens[at].among("case test_case") && code(tokens, at + 1) == "(" {
                self.check(&Claim { relation: "row", operands: vec![inside(tokens, at + 1)] }, scope);
            }
        }
        if code(tokens, 0) == "#" && code(tokens, 2) != "[" {
            self.rows(inside(tokens, 1), scope);
        }
    }

    fn table(&mut self, tokens: &'t [Token<'a>], scope: &Scope<'t, 'a>) -> bool {
        let mut lists =
            outer(tokens).filter(|&at| tokens[at].among("[ {") || at == 0 && tokens[at].among("("));
        let list = if self.language == Go { lists.last() } else { lists.next() };
        let rows = list.map(|at| split(inside(tokens, at), ",")).unwrap_or_default();
        for &row in &rows {
            self.check(&Claim { relation: "row", operands: vec![row] }, scope);
            if mentions(row, "skip skipif xfail") {
                self.units[scope.unit].marks.push(Mark::new("has a case that is now skipped", row));
            }
        }
        !rows.is_empty()
    }

    fn check(&mut self, claim: &Claim<'t, 'a>, scope: &Scope<'t, 'a>) {
        let unit = &self.units[scope.unit];
        let forms =
            [false, true].map(|expand| claim.resolve([&unit.bindings, &self.units[0].bindings], expand));
        let guards = if claim.relation == "row" { 0 } else { scope.guards + unit.exits };
        self.units[scope.unit].checks.push(Check { relation: claim.relation, forms, guards });
    }
}
