//! The recipes of a justfile.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use super::MAX_NESTING;
use crate::shell::invoke::is_shell_script;
use crate::shell::source::{Line, SourceFile, joined_lines, names_tests};
use crate::shell::{Command, Folder, Options, Word, listed, walk::Walker, word::UNKNOWN};

const VALUED: &str = "-f --justfile -d --working-directory --color --dotenv-path -E";
const RUNS_NOTHING: &str = "-n --dry-run -l --list -s --show --summary --dump --evaluate --variables --fmt --init \
    -e --edit --choose -h --help -V --version";
const MAX_IMPORT_DEPTH: usize = 4;

type Values = BTreeMap<String, String>;

struct Recipe {
    /// The words between its name and the colon.
    parameters: Vec<String>,
    needs: Vec<String>,
    attributes: String,
    body: Vec<(Line, String)>,
}

#[derive(Default)]
struct Justfile {
    /// Each as its expression.
    variables: Values,
    aliases: Values,
    recipes: BTreeMap<String, Rc<Recipe>>,
    first: Option<String>,
    /// Where `just` itself was run.
    invoked_in: Folder,
    ran: BTreeSet<(String, Vec<String>)>,
}

impl Walker {
    pub(super) fn just(&mut self, command: &Command) {
        let options = Options::leading(command.arguments(), VALUED);
        let found = match options.value("-f --justfile") {
            _ if options.has(RUNS_NOTHING) => None,
            Some(name) => self
                .load_named(name)
                .zip(command.folder.resolve(name).and_then(|it| Some(it.parent()?.into()))),
            None => self.load_nearest(&["justfile", "Justfile", ".justfile"]),
        };
        let Some((file, folder)) = found else { return };
        let mut justfile = Justfile { invoked_in: command.folder.clone(), ..Justfile::default() };
        self.read_justfile(&mut justfile, &file, &folder, 0);
        self.scope.folder = match options.value("-d --working-directory") {
            Some(chosen) => command.folder.enter(chosen),
            None => Folder::new(&folder, command.folder.is_certain),
        };
        let mut words = options.operands.iter().map(|word| word.text.clone()).peekable();
        let mut overrides = Values::new();
        while let Some(setting) = words.next_if(|word| word.contains('=')) {
            overrides
                .extend(setting.split_once('=').map(|(name, value)| (name.into(), format!("'{value}'"))));
        }
        justfile.variables.extend(overrides);
        let default = justfile.first.clone().filter(|_| words.peek().is_none());
        let mut words = words.chain(default);
        while let Some(name) = words.next() {
            let name = justfile.aliases.get(&name).cloned().unwrap_or(name);
            let Some(recipe) = justfile.recipes.get(&name) else { return };
            let takes_all = recipe.parameters.iter().any(|it| it.starts_with(['*', '+']));
            let given =
                words.by_ref().take(if takes_all { usize::MAX } else { recipe.parameters.len() }).collect();
            self.just_recipe(&mut justfile, &name, given, 0);
        }
    }

    fn read_justfile(&mut self, justfile: &mut Justfile, file: &Rc<SourceFile>, folder: &Path, depth: usize) {
        let (mut lines, mut attributes) = (joined_lines(&file.text, 0).peekable(), String::new());
        while let Some((_, line)) = lines.next().filter(|(_, line)| self.spend(16 + line.len())) {
            let words = tokens(&line);
            match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                _ if line.starts_with('[') => attributes.push_str(&line),
                _ if line.starts_with([' ', '\t']) => {}
                ["alias", name, ":=", recipe] => drop(justfile.aliases.insert(name.into(), recipe.into())),
                ["export", name, ":=", ..] | [name, ":=", ..] => {
                    let expression = line.split_once(":=").unwrap_or_default().1;
                    justfile.variables.insert(name.into(), expression.into());
                }
                ["import" | "import?", name] if depth < MAX_IMPORT_DEPTH => {
                    let path = folder.join(name.trim_matches(['"', '\'']));
                    if let Some(imported) = self.load(&path) {
                        self.read_justfile(justfile, &imported, path.parent().unwrap_or(folder), depth + 1);
                    }
                }
                [name, ..] if let Some(colon) = words.iter().skip(1).position(|it| it == ":") => {
                    let is_body =
                        |(_, line): &(usize, String)| line.is_empty() || line.starts_with([' ', '\t']);
                    let body = std::iter::from_fn(|| lines.next_if(is_body));
                    let recipe = Recipe {
                        parameters: words[1..=colon].to_vec(),
                        needs: words[colon + 2..].to_vec(),
                        attributes: std::mem::take(&mut attributes),
                        body: body
                            .map(|(row, text)| (Line::new(file, row), text.trim().to_owned()))
                            .collect(),
                    };
                    self.spend(recipe.body.iter().map(|(_, text)| 16 + text.len()).sum());
                    let name = name.trim_start_matches('@');
                    if !recipe.attributes.contains("[windows]") {
                        justfile.first = justfile.first.take().or((depth == 0).then(|| name.to_owned()));
                        justfile.recipes.insert(name.to_owned(), Rc::new(recipe));
                    }
                }
                _ => {}
            }
        }
    }

    fn just_recipe(&mut self, justfile: &mut Justfile, name: &str, given: Vec<String>, depth: usize) {
        let Some(recipe) = justfile.recipes.get(name).cloned() else { return };
        let cost = 64 * (1 + recipe.parameters.len() + recipe.needs.len());
        if depth > MAX_NESTING || !self.spend(cost) || !justfile.ran.insert((name.to_owned(), given.clone()))
        {
            return;
        }
        let mut values = Values::new();
        for (at, parameter) in recipe.parameters.iter().enumerate() {
            let (name, default) = parameter.split_once('=').unwrap_or((parameter, "''"));
            let value = match given.get(at) {
                Some(_) if name.starts_with(['*', '+']) => given[at..].join(" "),
                Some(value) => value.clone(),
                None => self.evaluate(justfile, default, &values, 0),
            };
            values.insert(name.trim_start_matches(['*', '+', '$']).to_owned(), value);
        }
        let served = self.disk.serves_tests;
        self.disk.serves_tests |= names_tests(name);
        for need in &recipe.needs {
            let call = tokens(need.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(need));
            let Some((name, arguments)) = call.split_first() else { continue };
            let given = arguments.iter().map(|it| self.evaluate(justfile, it, &values, 0)).collect();
            self.just_recipe(justfile, name, given, depth + 1);
        }
        let arguments: Vec<Word> = [name.to_owned()].into_iter().chain(given).map(Word::new).collect();
        self.in_subshell(|walker| walker.just_body(justfile, &recipe, &values, &arguments));
        self.disk.serves_tests = served;
    }

    fn just_body(&mut self, justfile: &Justfile, recipe: &Recipe, values: &Values, arguments: &[Word]) {
        if recipe.attributes.contains("no-cd") {
            self.scope.folder = justfile.invoked_in.clone();
        } else if let Some((_, rest)) = recipe.attributes.split_once("working-directory") {
            let folder = rest.split(['"', '\'']).nth(1).map_or_else(Word::unknown, Word::new);
            self.scope.folder = self.scope.folder.enter(&folder);
        }
        self.export_all(
            &values.iter().map(|(name, it)| Word::new(format!("{name}={it}"))).collect::<Vec<_>>(),
        );
        let Some((first, opening)) = recipe.body.first() else { return };
        let filled: Vec<_> =
            recipe.body.iter().map(|(line, text)| (line, self.fill(justfile, text, values))).collect();
        if !opening.starts_with("#!") && !recipe.attributes.contains("[script") {
            for (line, text) in filled {
                self.run_lines(text.trim_start_matches(['@', '-']), line, arguments);
            }
        } else if is_shell_script(opening) {
            // Blank lines stand for those that were joined, so that each command keeps its row.
            let (mut script, mut row) = (String::new(), first.row);
            for (line, text) in filled {
                script.extend(["\n".repeat(line.row - std::mem::replace(&mut row, line.row)), text]);
            }
            self.run_lines(&script, first, arguments);
        }
    }

    /// Replaces each `{{…}}`.
    fn fill(&mut self, justfile: &Justfile, text: &str, values: &Values) -> String {
        let (mut filled, mut rest) = (String::new(), text);
        while let Some((before, (inside, after))) =
            rest.split_once("{{").and_then(|(before, after)| Some((before, after.split_once("}}")?)))
        {
            filled.extend([before, &self.evaluate(justfile, inside, values, 0)]);
            rest = after;
        }
        filled + rest
    }

    /// Texts and names joined by `+` and `/` are worked out, and a few functions.
    fn evaluate(&mut self, justfile: &Justfile, expression: &str, values: &Values, depth: usize) -> String {
        let terms = tokens(expression);
        let is_joined = terms.iter().skip(1).step_by(2).all(|it| listed("+ /", it));
        if depth > MAX_NESTING || !is_joined || !self.spend(64 + expression.len()) {
            return UNKNOWN.into();
        }
        let mut whole = String::new();
        for term in &terms {
            let variable = |name| Some(self.scope.get(name)?.first()?.text.clone());
            let value = match term.as_str() {
                "+" => continue,
                "/" => Some("/".to_owned()),
                "justfile_directory()" => variable("PWD"),
                "home_directory()" => variable("HOME"),
                "just_executable()" => Some("just".to_owned()),
                text if text.starts_with(['"', '\'']) => Some(text.trim_matches(&['"', '\''][..]).to_owned()),
                name => values.get(name).cloned().or_else(|| {
                    Some(self.evaluate(justfile, justfile.variables.get(name)?, &Values::new(), depth + 1))
                }),
            };
            whole += &value.filter(|it| self.spend(it.len())).unwrap_or_else(|| UNKNOWN.into());
        }
        whole
    }
}

/// A line's words, up to any comment. What is in quotes or brackets stays whole, and `:` and `:=` stand alone.
fn tokens(line: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let (mut quote, mut depth) = (None, 0_usize);
    let mut letters = line.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            _ if quote.is_some() => quote = quote.filter(|&it| it != letter),
            '"' | '\'' | '`' => quote = Some(letter),
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            '#' => break,
            ':' | ' ' | '\t' => {
                let mark = || if letters.next_if_eq(&'=').is_some() { ":=" } else { ":" }.to_owned();
                words.extend((letter == ':').then(mark));
                words.push(String::new());
                continue;
            }
            _ => {}
        }
        words.last_mut().into_iter().for_each(|word| word.push(letter));
    }
    words.retain(|word| !word.is_empty());
    words
}
