//! The scripts of a `package.json`.

use std::rc::Rc;

use serde_json::Value;

use super::quoted;
use crate::find::matches;
use crate::shell::source::{Line, SourceFile, names_tests};
use crate::shell::{Command, Options, Word, listed, walk::Walker};

const FOLDER_OPTIONS: &str = "-C --dir --cwd --prefix";
const VALUED: &str = "-C --dir --cwd --prefix -F --filter --loglevel --reporter";
const INSTALL: [&str; 2] = ["install", "prepare"];
/// Outside npm, any other word is the name of a script.
const OWN_COMMANDS: &str = "add audit bin cache config create dlx exec info init link list ls outdated pack publish \
    rebuild remove store unlink up update upgrade why workspaces x";

struct Package {
    file: Rc<SourceFile>,
    json: Value,
}

impl Walker {
    pub(super) fn package_manager(&mut self, command: &Command) {
        let program = command.program();
        // To pnpm, `-w` means the root.
        let valued = if program == "npm" { format!("{VALUED} -w --workspace") } else { VALUED.to_owned() };
        let mut options = vec![Options::leading(command.arguments(), &valued)];
        let mut member = None;
        if let [verb, name, rest @ ..] = &options[0].operands.clone()[..]
            && verb.text == "workspace"
        {
            member = Some(name.clone());
            options.push(Options::leading(rest, &valued));
        }
        let operands = options.last().map(|it| it.operands.clone()).unwrap_or_default();
        let (verb, rest) = operands.split_first().map_or(("", &[][..]), |(verb, rest)| (&verb.text, rest));
        // npm takes its own options anywhere before `--`. The others pass on all that follows the script's name.
        let after =
            if program == "npm" { Options::read(rest, &valued) } else { Options::leading(rest, &valued) };
        let is_run = listed("run run-script", verb);
        let given = if program == "npm" || is_run { after.operands.clone() } else { rest.to_vec() };
        let (names, arguments) = match (verb, given.split_first()) {
            (_, Some((name, arguments))) if is_run => (vec![name.text.as_str()], arguments),
            ("install" | "i" | "ci" | "", _)
                if after.operands.is_empty() && (program == "yarn" || !verb.is_empty()) =>
            {
                (INSTALL.to_vec(), &[][..])
            }
            ("version", Some(_)) => (vec!["version"], &[][..]),
            ("test" | "build", _) if program == "bun" => return,
            ("t" | "tst", _) => (vec!["test"], &given[..]),
            ("test" | "start" | "stop" | "restart", _) => (vec![verb], &given[..]),
            _ if program == "npm" || is_run || listed(OWN_COMMANDS, verb) => return,
            _ => (vec![verb], &given[..]),
        };
        let is_lifecycle = !is_run && listed("install i ci version", verb) || verb.is_empty();
        options.extend((program == "npm" || is_run || is_lifecycle).then_some(after));
        let has = |names| options.iter().any(|it| it.has(names));
        let value = |names| options.iter().find_map(|it| it.value(names));
        if has("-h --help -v --version -g --global") || is_lifecycle && has("--ignore-scripts") {
            return;
        }
        if let Some(folder) = value(FOLDER_OPTIONS) {
            self.scope.folder = self.scope.folder.enter(folder);
        }
        let Some(mut package) = self.enter_package() else { return };
        if let Some(name) = member.as_ref().or(value("-F --filter -w --workspace")) {
            let Some(member) = self.enter_member(&package, &name.text) else { return };
            package = member;
        }
        for name in names.into_iter().filter(|name| is_lifecycle || package.script(name).is_some()) {
            self.package_script(&package, name, arguments, !has("--ignore-scripts") && program != "node");
        }
    }

    /// `run-s lint 'build:*'`.
    pub(super) fn run_all(&mut self, command: &Command) {
        let Some(package) = self.enter_package() else { return };
        let letters = |text: &str| text.chars().collect::<Vec<_>>();
        for task in Options::read(command.arguments(), "").operands {
            let pattern = letters(task.text.split(' ').next().unwrap_or_default());
            for (name, _) in package.json["scripts"].as_object().into_iter().flatten() {
                // One star stays within one level of `a:b:c`.
                let is_level = task.text.contains("**")
                    || name.matches(':').count() == pattern.iter().filter(|&&it| it == ':').count();
                if self.spend(name.len() * pattern.len()) && is_level && matches(&pattern, &letters(name)) {
                    self.package_script(&package, name, &[], true);
                }
            }
        }
    }

    pub(super) fn concurrently(&mut self, command: &Command) {
        let valued = "-n --names -c --prefix-colors -p --prefix -s --success -m --max-processes";
        for task in Options::read(command.arguments(), valued).operands {
            match task.text.split_once(':').filter(|(runner, _)| listed("npm pnpm yarn bun", runner)) {
                Some((_, name)) => self.start(&["run-p", name].map(Word::new)),
                None => self.child_shell(&task.text, &[]),
            }
        }
    }

    fn enter_package(&mut self) -> Option<Package> {
        let (file, folder) = self.load_nearest(&["package.json"])?;
        self.scope.folder.path = Some(folder.into());
        self.package(file)
    }

    fn package(&mut self, file: Rc<SourceFile>) -> Option<Package> {
        self.spend(file.text.len()).then_some(())?;
        Some(Package { json: serde_json::from_str(&file.text).ok()?, file })
    }

    /// A workspace's member is found by its path, or in a folder that is named for it.
    fn enter_member(&mut self, root: &Package, name: &str) -> Option<Package> {
        let name = name.trim_end_matches("...");
        let declared = root.json["workspaces"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let own = name.rsplit('/').next().unwrap_or(name);
        let usual = declared.chain(["packages/*", "apps/*"]).take(16).map(|it| it.replace('*', own));
        let folders = [name.to_owned()].into_iter().chain(usual.filter(|folder| folder.ends_with(own)));
        let mut found = folders.map(|it| (self.load_named(&Word::new(format!("{it}/package.json"))), it));
        let (file, folder) = found.find_map(|(file, folder)| Some((file?, folder)))?;
        self.scope.folder = self.scope.folder.enter(&Word::new(folder));
        self.package(file)
    }

    fn package_script(&mut self, package: &Package, name: &str, arguments: &[Word], with_hooks: bool) {
        let served = self.disk.serves_tests;
        self.disk.serves_tests |= names_tests(name);
        for stage in if with_hooks { &["pre", "", "post"][..] } else { &[""] } {
            let name = format!("{stage}{name}");
            let Some(script) = package.script(&name) else { continue };
            let passed = arguments.iter().filter(|word| stage.is_empty() && word.text != "--").map(quoted);
            let text = [script.to_owned()].into_iter().chain(passed).collect::<Vec<_>>().join(" ");
            if self.spend(package.file.text.len()) {
                self.run_lines(&text, &package.line(&name, script), &[Word::new("sh")]);
            }
        }
        self.disk.serves_tests = served;
    }
}

impl Package {
    fn script(&self, name: &str) -> Option<&str> {
        self.json["scripts"][name].as_str()
    }

    fn line(&self, name: &str, script: &str) -> Line {
        let key = |name: &str, from: usize| {
            let (text, key) = (&self.file.text[from..], Value::from(name).to_string());
            let is_key = |at: &usize| text[at + key.len()..].trim_start().starts_with(':');
            from + text.match_indices(&key).map(|(at, _)| at).find(is_key).unwrap_or(0)
        };
        Line::at_byte(&self.file, key(name, key("scripts", 0)), script)
    }
}
