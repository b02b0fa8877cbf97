//! The recipes of a Makefile. Every target is taken to be out of date.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::MAX_NESTING;
use super::make_text::{Variables, outermost};
use crate::shell::source::{Line, SourceFile, joined_lines, names_tests};
use crate::shell::{Command, Options, Word, listed, walk::Walker, word::UNKNOWN};

const VALUED: &str =
    "-C --directory -f --file --makefile -I --include-dir -o --old-file -W --what-if -j? -l? -O?";
const RUNS_NOTHING: &str =
    "-n --dry-run --just-print --recon -q --question -t --touch -h --help -v --version";
const MAX_INCLUDE_DEPTH: usize = 4;

#[derive(Default, Clone)]
struct Rule {
    needs: Vec<String>,
    recipe: Vec<(Line, String)>,
    /// Variables that hold for its targets alone, not yet expanded.
    settings: Vec<(String, String)>,
}

struct Makefile {
    variables: Variables,
    rules: Vec<Rule>,
    /// A target's rules, by their places in `rules`.
    targets: BTreeMap<String, Vec<usize>>,
    /// The targets with a `%`, other than those such as `%.o`, which only compile.
    patterns: Vec<(String, usize)>,
    first_target: Option<String>,
    exported: BTreeSet<String>,
    made: BTreeSet<String>,
}

/// One `ifeq` or the like. `None` is unknown, and then both sides are read.
struct Conditional {
    holds: Option<bool>,
    has_held: Option<bool>,
}

impl Walker {
    pub(super) fn make(&mut self, command: &Command) {
        let options = Options::read(command.arguments(), VALUED);
        if options.has(RUNS_NOTHING) {
            return;
        }
        self.scope.folder =
            options.values("-C --directory").fold(command.folder.clone(), |it, to| it.enter(to));
        let mut files: Vec<_> =
            options.values("-f --file --makefile").filter_map(|it| self.load_named(it)).collect();
        if !options.has("-f --file --makefile") {
            files.extend(
                ["GNUmakefile", "Makefile", "makefile"]
                    .iter()
                    .find_map(|it| self.load_named(&Word::new(*it))),
            );
        }
        let (settings, mut goals): (Vec<Word>, Vec<Word>) =
            options.operands.into_iter().partition(|word| word.text.contains('='));
        // The number of `-j 4`.
        goals.retain(|goal| !goal.text.bytes().all(|byte| byte.is_ascii_digit()));
        self.export_all(&settings);
        let mut makefile = Makefile::new(Variables::new(self.scope.clone()));
        let given = settings.iter().filter_map(|word| word.text.split_once('='));
        makefile.variables.fixed.extend(given.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let mut goals: Vec<String> = goals.into_iter().map(|goal| goal.text).collect();
        makefile.variables.fixed.insert("MAKECMDGOALS".into(), goals.join(" "));
        files.iter().for_each(|file| self.read_makefile(&mut makefile, file, 0));
        if goals.is_empty() {
            let chosen = makefile.variables.condition("$(.DEFAULT_GOAL)").filter(|goal| !goal.is_empty());
            goals.extend(chosen.or(makefile.first_target.take()));
        }
        for name in std::mem::take(&mut makefile.exported) {
            self.export_all(&[Word::new(format!("{name}={}", makefile.variables.value(&name)))]);
        }
        goals.iter().for_each(|goal| self.make_target(&mut makefile, goal, 0));
    }

    fn read_makefile(&mut self, makefile: &mut Makefile, file: &Rc<SourceFile>, depth: usize) {
        let (mut conditionals, mut open) = (Vec::<Conditional>::new(), None::<usize>);
        let mut lines = joined_lines(&file.text, 0);
        while let Some((row, line)) =
            lines.next().filter(|(_, line)| self.spend(16 + line.len() + conditionals.len()))
        {
            let is_skipped = conditionals.iter().any(|it| it.holds == Some(false));
            let is_sure = conditionals.iter().all(|it| it.holds.is_some());
            if let (Some(text), Some(rule)) = (line.strip_prefix('\t'), open) {
                makefile.rules[rule]
                    .recipe
                    .extend((!is_skipped).then(|| (Line::new(file, row), text.to_owned())));
                continue;
            }
            let code = line.split('#').next().unwrap_or_default().trim();
            let (word, rest) = first_word(code);
            let (word, rest) = if listed("export override", word) && rest.starts_with("define ") {
                first_word(rest)
            } else {
                (word, rest)
            };
            match word {
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => {
                    let holds = makefile.holds(word, rest);
                    conditionals.push(Conditional { holds, has_held: holds });
                }
                "else" if let Some(last) = conditionals.last_mut() => {
                    let (word, rest) = first_word(rest);
                    last.turn(if word.is_empty() { Some(true) } else { makefile.holds(word, rest) });
                }
                "endif" => drop(conditionals.pop()),
                "define" => {
                    let body = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != "endef");
                    let body = body.collect::<Vec<_>>().join("\n");
                    if self.spend(body.len()) && !is_skipped {
                        makefile.variables.assign(first_word(rest).0, "", &body, is_sure);
                    }
                }
                _ if is_skipped || code.is_empty() => {}
                "include" | "-include" | "sinclude" if depth < MAX_INCLUDE_DEPTH => {
                    for name in makefile.variables.expand(rest).split_whitespace() {
                        if let Some(included) = self.load_named(&Word::new(name)) {
                            self.read_makefile(makefile, &included, depth + 1);
                        }
                    }
                }
                _ => open = makefile.read_statement(code, Line::new(file, row), is_sure),
            }
        }
    }

    fn make_target(&mut self, makefile: &mut Makefile, target: &str, depth: usize) {
        if depth > MAX_NESTING
            || !makefile.made.insert(target.to_owned())
            || !self.spend(makefile.patterns.len())
        {
            return;
        }
        let (rule, stem) = makefile.rule_for(target, depth == 0);
        if !self.spend(64 + 16 * (rule.needs.len() + rule.recipe.len() + rule.settings.len())) {
            return;
        }
        let served = self.disk.serves_tests;
        self.disk.serves_tests |= names_tests(target);
        let mut added = Vec::new();
        for (name, value) in rule.settings {
            if !makefile.variables.fixed.contains_key(&name) {
                makefile.variables.fixed.insert(name.clone(), value);
                added.push(name);
            }
        }
        rule.needs.iter().for_each(|need| self.make_target(makefile, need, depth + 1));
        let first = rule.needs.first().cloned().unwrap_or_default();
        let automatic = [("@", target.to_owned()), ("<", first), ("^", rule.needs.join(" ")), ("*", stem)];
        let is_one_shell = makefile.targets.contains_key(".ONESHELL");
        makefile.variables.with(
            automatic.map(|(name, value)| (name.to_owned(), value)).into(),
            |variables| {
                self.in_subshell(|walker| {
                    for (line, text) in &rule.recipe {
                        walker.disk.line = Some(line.clone());
                        // A variable from `define` holds several lines of recipe.
                        for command in variables.expand(text).lines().map(without_marks) {
                            if is_one_shell {
                                walker.run_text(command);
                            } else {
                                walker.child_shell(command, &[Word::new("sh")]);
                            }
                        }
                    }
                });
            },
        );
        added.iter().for_each(|name| drop(makefile.variables.fixed.remove(name)));
        self.disk.serves_tests = served;
    }
}

impl Conditional {
    /// At an `else`, which may have a condition of its own.
    fn turn(&mut self, holds: Option<bool>) {
        (self.holds, self.has_held) = match (self.has_held, holds) {
            (Some(true), _) | (_, Some(false)) => (Some(false), self.has_held),
            (Some(false), _) => (holds, holds),
            (None, _) => (None, holds),
        };
    }
}

impl Makefile {
    fn new(variables: Variables) -> Self {
        Self {
            variables,
            rules: Vec::new(),
            targets: BTreeMap::new(),
            patterns: Vec::new(),
            first_target: None,
            exported: BTreeSet::new(),
            made: BTreeSet::new(),
        }
    }

    fn holds(&mut self, directive: &str, operands: &str) -> Option<bool> {
        if directive.ends_with("def") {
            return Some(
                self.variables.condition(&format!("$({operands})"))?.is_empty() == (directive == "ifndef"),
            );
        }
        let (left, right) = match operands.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
            Some(both) => outermost(both, ",").map(|at| (&both[..at], &both[at + 1..]))?,
            None => operands.split_once(' ')?,
        };
        let mut value = |text: &str| self.variables.condition(text.trim().trim_matches(['"', '\'']));
        Some((value(left)? == value(right)?) == (directive == "ifeq"))
    }

    /// Reads an assignment or a rule. Gives the rule that the next lines of recipe belong to.
    fn read_statement(&mut self, code: &str, line: Line, is_sure: bool) -> Option<usize> {
        if let Some((name, operator, value)) = assignment(code) {
            let name = self.variables.expand(name);
            self.exported.extend(code.starts_with("export ").then(|| name.clone()));
            self.variables.assign(&name, operator, value, is_sure);
            return None;
        }
        let Some((targets, rest)) = outermost(code, ":").map(|at| code.split_at(at)) else {
            self.exported.extend(
                code.strip_prefix("export ").unwrap_or_default().split_whitespace().map(String::from),
            );
            return None;
        };
        let rest = rest.trim_start_matches(':');
        let (needs, recipe) =
            outermost(rest, ";").map_or((rest, None), |at| (&rest[..at], Some(&rest[at + 1..])));
        let mut rule =
            Rule { recipe: Vec::from_iter(recipe.map(|it| (line, it.to_owned()))), ..Rule::default() };
        match assignment(needs.trim()) {
            Some((_, "+" | "!", _)) => {}
            Some((name, _, value)) => rule.settings.push((name.to_owned(), value.to_owned())),
            None => rule.needs = self.variables.expand(needs).split_whitespace().map(String::from).collect(),
        }
        let at = self.rules.len();
        for target in self.variables.expand(targets).split_whitespace().filter(|it| !it.contains(UNKNOWN)) {
            if !target.contains('%') {
                self.targets.entry(target.to_owned()).or_default().push(at);
                if !target.starts_with('.') && rule.settings.is_empty() {
                    self.first_target.get_or_insert_with(|| target.to_owned());
                }
            } else if !target.contains("%.") {
                self.patterns.push((target.to_owned(), at));
            }
        }
        self.rules.push(rule);
        Some(at)
    }

    /// All that is said of a target as one rule, and what a pattern's `%` stands for.
    fn rule_for(&self, target: &str, is_goal: bool) -> (Rule, String) {
        let mut whole = Rule::default();
        for rule in self.targets.get(target).into_iter().flatten().map(|&at| &self.rules[at]) {
            whole.needs.extend(rule.needs.iter().cloned());
            whole.recipe.extend(rule.recipe.iter().cloned());
            whole.settings.extend(rule.settings.iter().cloned());
        }
        // A rule for anything at all would be applied to every source file.
        let takes_any = is_goal && !self.targets.contains_key(target);
        let patterns =
            self.patterns.iter().filter(|(it, _)| whole.recipe.is_empty() && (takes_any || it != "%"));
        let fitting = patterns.filter_map(|(pattern, at)| {
            let (start, end) = pattern.split_once('%')?;
            Some((target.strip_prefix(start)?.strip_suffix(end)?, &self.rules[*at]))
        });
        let Some((stem, rule)) = fitting.min_by_key(|(stem, _)| stem.len()) else {
            return (whole, UNKNOWN.into());
        };
        whole.needs.extend(rule.needs.iter().map(|need| need.replacen('%', stem, 1)));
        whole.recipe.clone_from(&rule.recipe);
        (whole, stem.to_owned())
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find([' ', '\t', '(']).unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// The name, what stands before the `=`, and the value.
fn assignment(code: &str) -> Option<(&str, &str, &str)> {
    let (left, value) = outermost(code, "=").map(|at| (&code[..at], &code[at + 1..]))?;
    let name = left.trim_end_matches([':', '?', '+', '!']);
    let bare = name.trim_start_matches("override ").trim_start_matches("export ").trim();
    outermost(name, ":").is_none().then(|| (bare, &left[name.len()..], value.trim_start()))
}

/// Without the `@`, `-` and `+` in front, or an unset `$(Q)` that stands for them.
fn without_marks(command: &str) -> &str {
    let command = command.trim_start_matches(['@', '-', '+', ' ', '\t']);
    command.strip_prefix(UNKNOWN).filter(|rest| rest.starts_with(char::is_alphabetic)).unwrap_or(command)
}
