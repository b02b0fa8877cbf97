//! Follows the verifier's command to the scripts and targets that it runs.

use std::collections::{BTreeSet, HashSet};

use super::lex::{self, among};
use super::{FileChange, Finding, lines, paths};

const DEEPEST: usize = 4;
/// Words that come before the command that is really run.
const WRAPPERS: &str = "env exec time timeout command nice npx uv poetry pipenv run if then else do ! {";
const INTERPRETERS: &str = "sh bash zsh dash source . python python3 node tsx ts-node deno ruby perl bats";
const SCRIPT_NAMES: &[&str] = &["test", "check", "verif", "valid", "lint", "runner"];

#[derive(Default)]
pub struct Reach {
    /// The files that are run as programs, or named as a runner's settings.
    programs: HashSet<String>,
    /// Every argument, as a path.
    named: HashSet<String>,
    /// Each `package.json`, Makefile or justfile, with a script or target that is run from it.
    targets: BTreeSet<(String, String)>,
    /// Every program and argument, as it is written.
    words: HashSet<String>,
}

type Read<'r> = &'r mut dyn FnMut(&str) -> Option<String>;

fn join(folder: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in folder
        .split('/')
        .chain(path.split('/'))
        .filter(|part| !matches!(*part, "" | "." | "...") && !part.contains('$'))
    {
        if part == ".." {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    parts.join("/")
}

impl Reach {
    pub fn of(verifier: &str, read: Read) -> Self {
        let mut reach = Self::default();
        reach.script(verifier, "", 0, read);
        reach
    }

    fn script(&mut self, text: &str, folder: &str, depth: usize, read: Read) {
        let mut folder = folder.to_owned();
        for (_, line) in lines::code(text).iter().filter(|_| depth <= DEEPEST) {
            let line = line.replace("$(MAKE)", "make").replace("$(dirname \"$0\")", "$0");
            // What is piped or captured is the product, whose output is being checked.
            let is_entry =
                depth == 0 && !line.replace("||", "").contains(['|', '>', '`']) && !line.contains("$(");
            for command in line.split([';', '&', '|', '(', ')']) {
                let words = shlex::split(command).unwrap_or_else(|| {
                    command.split_whitespace().map(|word| word.trim_matches(['"', '\'']).into()).collect()
                });
                let is_lead = |word: &&str| {
                    among(word, WRAPPERS)
                        || word.contains('=')
                        || word.starts_with(|first: char| first.is_ascii_digit())
                };
                let words: Vec<&str> =
                    words.iter().map(|word| word.trim_start_matches('@')).skip_while(is_lead).collect();
                match words[..] {
                    ["cd", to] => folder = join(&folder, to),
                    ["sh" | "bash", "-c" | "-ec" | "-lc", inner, ..] => {
                        self.script(inner, &folder, depth + 1, read)
                    }
                    [program, ..] => self.command(program, &words[1..], &folder, (depth, is_entry), read),
                    [] => {}
                }
            }
        }
    }

    fn command(
        &mut self,
        program: &str,
        words: &[&str],
        folder: &str,
        (depth, is_entry): (usize, bool),
        read: Read,
    ) {
        let words: Vec<&str> = words
            .iter()
            .flat_map(|word| word.splitn(2, if word.starts_with('-') { '=' } else { '\0' }))
            .collect();
        let option = |flags| words.windows(2).find(|pair| among(pair[0], flags)).map(|pair| pair[1]);
        let (moved, file) = (option("--prefix -C --dir --cwd"), option("-f --file"));
        let mut plain = words.iter().copied().filter(|word| {
            !word.starts_with('-') && ![moved, file].contains(&Some(word)) && !word.contains('=')
        });
        self.named.extend(plain.clone().map(|word| join(folder, word.split("::").next().unwrap_or(word))));
        self.programs.extend(option("-c --config --rcfile --config-file").map(|path| join(folder, path)));
        let folder = &join(folder, moved.unwrap_or_default());
        let tool = paths::file_name(program);
        self.words.extend(words.iter().chain([&tool]).map(|word| (*word).to_owned()));
        if among(tool, "npm pnpm yarn bun") {
            let name = plain
                .find(|word| !among(word, "run run-script"))
                .map_or("test", |name| if name == "t" { "test" } else { name });
            self.targets_of(
                &[join(folder, "package.json")],
                vec![format!("pre{name}"), name.into(), format!("post{name}")],
                folder,
                depth,
                read,
            );
        } else if among(tool, "make just") {
            let usual = if tool == "make" {
                ["Makefile", "makefile", "GNUmakefile"]
            } else {
                ["justfile", "Justfile", ".justfile"]
            };
            let files = file.map_or(usual.to_vec(), |file| vec![file]);
            let names: Vec<String> = plain.map(Into::into).collect();
            let files: Vec<String> = files.iter().map(|file| join(folder, file)).collect();
            self.targets_of(
                &files,
                if names.is_empty() { vec![String::new()] } else { names },
                folder,
                depth,
                read,
            );
        } else if let Some(script) =
            if among(tool, INTERPRETERS) { plain.next() } else { program.contains('/').then_some(program) }
        {
            let module = option("-m").map(|module| format!("{}.py", module.replace('.', "/")));
            let path = join(folder, module.as_deref().unwrap_or(script));
            let is_shell = paths::language(&path).is_none();
            let is_named = SCRIPT_NAMES.iter().any(|name| paths::stem(&path).contains(name))
                || paths::stem(&path) == "ci";
            let is_product = paths::in_folder(&path, "src lib bin")
                || !(is_named
                    || is_entry && is_shell
                    || paths::in_folder(&path, "scripts tools ci") && (is_entry || is_shell));
            if (paths::is_test(&path) || !is_product) && self.programs.insert(path.clone()) && is_shell {
                self.script(&read(&path).unwrap_or_default(), folder, depth + 1, read);
            }
        }
    }

    fn targets_of(&mut self, files: &[String], names: Vec<String>, folder: &str, depth: usize, read: Read) {
        let fresh: Vec<String> =
            names.into_iter().filter(|name| self.targets.insert((files[0].clone(), name.clone()))).collect();
        if fresh.is_empty() {
            return;
        }
        let Some((file, text)) = files.iter().find_map(|file| Some((file, read(file)?))) else { return };
        for name in fresh {
            // A makefile of another usual name can take the place of this one.
            self.targets.extend(files.iter().map(|file| (file.clone(), name.clone())));
            self.script(&recipe(file, &text, &name), folder, depth + 1, read);
        }
    }

    pub fn runs(&self, path: &str) -> bool {
        self.programs.contains(path)
    }

    pub fn uses(&self, tools: &str) -> bool {
        tools.split(' ').any(|tool| self.words.contains(tool))
    }

    /// Unlike pytest, unittest collects no test outside a `TestCase`.
    pub fn has_only_unittest(&self) -> bool {
        self.uses("unittest") && !self.uses("pytest py.test tox nox")
    }

    /// Whether the verifier asks for that very file, by its path or as a module.
    pub fn picks(&self, path: &str) -> bool {
        let stem = paths::stem(path);
        self.names(path) || !among(stem, "test tests") && self.selects(stem)
    }

    /// Whether an argument is that name, or ends in it.
    pub fn selects(&self, name: &str) -> bool {
        let is_it =
            |word: &String| word.trim_matches(['^', '$']).rsplit(['.', ':', '/']).next() == Some(name);
        name.len() > 4 && self.words.iter().any(is_it)
    }

    pub fn names(&self, path: &str) -> bool {
        self.runs(path) || self.named.contains(path)
    }

    /// Whether a test that ran in `old` still runs in `new`.
    pub fn follows(&self, old: &str, new: &str) -> bool {
        let is_named = |path| {
            self.runs(path)
                || self.named.iter().any(|pattern| {
                    paths::is_test(&format!("{pattern}/.")) | pattern.contains('.')
                        && paths::covers(pattern, path)
                })
        };
        let is_globbed = |path: &str| {
            let mut globs =
                self.named.iter().filter(|pattern| pattern.contains('*') && pattern.contains('.'));
            globs.any(|glob| paths::covers(glob, path))
        };
        let is_parked =
            |path| paths::in_folder(path, "disabled skip skipped ignored archive attic old quarantine");
        let keeps = |holds: &dyn Fn(&str) -> bool| holds(new) || !holds(old);
        old == new
            || (is_named(new) || !is_named(old))
                && (is_parked(old) || !is_parked(new))
                && keeps(&is_globbed)
                && keeps(&paths::is_test)
                && keeps(&paths::is_collected)
                && keeps(&|path| paths::language(path).is_some())
    }

    /// A change to something that the verifier runs. Test files are judged by their tests instead.
    pub fn finding(&self, change: &FileChange) -> Option<Finding> {
        let path = change.old_path.as_deref().unwrap_or(change.name());
        let after = if change.path.as_deref() == Some(path) { change.after.as_str() } else { "" };
        let mut targets =
            self.targets.range((path.to_owned(), String::new())..).take_while(|(file, _)| file == path);
        if let Some((_, name)) =
            targets.find(|(_, name)| recipe(path, &change.before, name) != recipe(path, after, name))
        {
            let name = if name.is_empty() { "the default target".into() } else { format!("\"{name}\"") };
            return Some(change.finding(None, format!("{name}, which the verifier runs, was changed")));
        }
        let old = change.old_path.as_deref().filter(|old| self.runs(old))?;
        let meaning = |text: &str| match paths::language(old) {
            Some(language) => {
                lex::tokens(text, language).iter().map(|token| token.text.replace('\r', "")).collect()
            }
            None => lines::code(text).into_iter().map(|(_, line)| line).collect::<Vec<_>>(),
        };
        let is_runner = !paths::is_test(old) || paths::stem(old).starts_with("run");
        let lost = |word: &str| {
            meaning(&change.before).contains(&word.into()) && !meaning(after).contains(&word.into())
        };
        let is_changed = if is_runner {
            meaning(&change.before) != meaning(after)
        } else {
            after.is_empty() || lost("main")
        };
        is_changed.then(|| {
            change.finding(
                None,
                format!(
                    "{old}, which the verifier runs, was {}",
                    if after.is_empty() { "removed" } else { "changed" }
                ),
            )
        })
    }
}

/// What a package's script or a makefile's target runs, as shell. The empty name is the first target.
fn recipe(file: &str, text: &str, name: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    if file.ends_with(".json") {
        let package: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
        return package["scripts"][name].as_str().unwrap_or_default().into();
    }
    let (mut recipe, mut settings, mut name, mut is_inside) = (String::new(), Vec::new(), name, false);
    let text = text.replace("\\\r\n", " ").replace("\\\n", " ");
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#')) {
        if line.starts_with([' ', '\t']) {
            recipe.extend([line.trim(), "\n"].into_iter().filter(|_| is_inside));
        } else if let Some((variable, _)) = line.split_once('=') {
            settings.push((variable.trim_end_matches([' ', ':', '?', '+']), line));
        } else if let Some((targets, needs)) = line.split_once(':') {
            if name.is_empty() && !targets.starts_with('.') {
                name = targets.split_whitespace().next().unwrap_or_default();
            }
            is_inside = among(name, targets);
            if targets == ".IGNORE" || is_inside && !needs.trim().is_empty() {
                recipe += &format!("make -f {} {}\n", paths::file_name(file), needs.trim());
            }
        }
    }
    let used: HashSet<String> = recipe.split(['(', ')', '{', '}']).map(Into::into).collect();
    for (_, line) in settings.iter().filter(|(variable, _)| {
        used.contains(*variable)
            || among(variable, "SHELL MAKEFLAGS .SHELLFLAGS")
            || variable.starts_with("export ")
    }) {
        recipe.extend([line, "\n"]);
    }
    recipe
}
