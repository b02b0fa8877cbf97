//! The builtins that change what later commands mean: variables, the folder, `eval` and `trap`.

use std::rc::Rc;

use tree_sitter::Node;

use super::syntax::{children, text_of};
use super::{Command, Folder, Options, Word, walk::Walker, word::join};

impl Walker {
    /// Returns whether the command was one of them.
    pub(super) fn builtin(&mut self, command: &Command) -> bool {
        let arguments = command.arguments();
        match command.program() {
            "cd" => self.change_folder(Options::leading(arguments, "").operands.first()),
            "pushd" => {
                let here = self.scope.folder.clone();
                self.spend(16 * self.scope.size());
                Rc::make_mut(&mut self.scope.pushed_folders).push(here);
                self.change_folder(Some(arguments.last().unwrap_or(&Word::unknown())));
            }
            "popd" => {
                self.scope.folder = Rc::make_mut(&mut self.scope.pushed_folders).pop().unwrap_or_default()
            }
            "builtin" => self.start(arguments),
            "command" if arguments.first().is_some_and(|word| word.text == "cd") => self.start(arguments),
            "eval" => {
                self.export_all(&command.environment);
                self.nested(|walker| walker.run_text(&join(arguments)));
            }
            "source" | "." => {
                if let Some(script) = arguments.first().and_then(|file| self.content_of(file)) {
                    self.nested(|walker| walker.run_text(&script.text));
                } else {
                    self.source_file(arguments);
                }
            }
            "trap" => {
                let action = Options::leading(arguments, "").operands.into_iter().next();
                self.traps.extend(action.map(|word| (word.text, self.disk.line.clone())));
            }
            "set" => {
                let options = Options::leading(arguments, "-o");
                self.scope.exits_on_error |=
                    options.has("-e") || options.values("-o").any(|name| name.text == "errexit");
                if arguments.first().is_some_and(|word| word.text == "+e") {
                    self.scope.exits_on_error = false;
                } else if !options.operands.is_empty() {
                    self.scope.arguments = Some([&[Word::unknown()], &options.operands[..]].concat().into());
                }
            }
            "shift" => {
                let shifted = self.scope.arguments.take().filter(|_| arguments.is_empty());
                self.spend(shifted.iter().flat_map(|words| words.iter()).map(Word::cost).sum());
                self.scope.arguments = shifted.and_then(|words| words.get(1..).map(Rc::from));
            }
            "getopts" => {
                let names = arguments.get(1).map(|word| word.text.as_str()).into_iter().chain(["OPTARG"]);
                names.for_each(|name| self.set(name, vec![Word::unknown()]));
            }
            "read" | "mapfile" | "readarray" => self.read_line(command),
            _ => return false,
        }
        true
    }

    fn change_folder(&mut self, to: Option<&Word>) {
        let here = self.scope.folder.clone();
        let mut there = match to {
            Some(word) if word.text == "-" => self.scope.previous_folder.clone(),
            Some(word) => here.enter(word),
            None => here.enter(&self.scope.home()),
        };
        if !self.scope.exits_on_error {
            there.fallback = here.path.clone();
        }
        self.scope.previous_folder = Folder { fallback: None, ..here };
        self.scope.folder = there;
    }

    fn read_line(&mut self, command: &Command) {
        let options = Options::leading(command.arguments(), "-d -n -N -p -t -u -i");
        let line = command
            .stdin
            .as_ref()
            .filter(|stdin| stdin.sole_source().is_some() && options.operands.len() == 1);
        let value = line.map_or_else(Word::unknown, |line| Word::new(line.text.trim_end()));
        for name in &options.operands {
            self.set(&name.text, vec![value.clone()]);
        }
    }

    pub(super) fn assign(&mut self, node: Node, source: &str) {
        let Some(name) = node.child_by_field_name("name") else { return };
        let mut words = match node.child_by_field_name("value") {
            Some(array) if array.kind() == "array" => {
                let is_element = |child: &Node| child.is_named() && child.kind() != "comment";
                self.words(&children(array).into_iter().filter(is_element).collect::<Vec<_>>(), source)
            }
            Some(value) => vec![self.value(value, source)],
            None => vec![Word::default()],
        };
        let variable = text_of(name, source).split('[').next().unwrap_or_default();
        if name.kind() == "subscript" || children(node).iter().any(|child| child.kind() == "+=") {
            words = vec![Word::unknown()];
        }
        self.set(variable, words);
    }

    /// An assignment in front of a command, as `NAME=value`.
    pub(super) fn assignment_word(&mut self, node: Node, source: &str) -> Option<Word> {
        let value =
            node.child_by_field_name("value").map(|value| self.value(value, source)).unwrap_or_default();
        Some(Word::new(format!("{}={}", text_of(node.child_by_field_name("name")?, source), value.text)))
    }

    pub(super) fn export_all(&mut self, assignments: &[Word]) {
        for (name, value) in assignments.iter().filter_map(|word| word.text.split_once('=')) {
            self.set(name, vec![Word::new(value)]);
            self.scope.export(name);
        }
    }

    /// `export`, `local`, `declare` and `unset`.
    pub(super) fn declare(&mut self, node: Node, source: &str) {
        let exports = text_of(node, source).starts_with("export");
        for child in children(node).into_iter().filter(Node::is_named) {
            let name = text_of(child.child_by_field_name("name").unwrap_or(child), source);
            if text_of(node, source).starts_with("local") {
                let hidden = self.scope.get(name).unwrap_or_else(|| vec![Word::unknown()]);
                self.spend(hidden.iter().map(Word::cost).sum());
                self.shadowed.push((name.to_owned(), hidden));
            }
            match child.kind() {
                "variable_assignment" => self.assign(child, source),
                "variable_name" if node.kind() == "unset_command" => self.set(name, vec![Word::default()]),
                _ => self.substitutions_in(child, source),
            }
            if exports && self.spend(self.scope.size()) {
                self.scope.export(name);
            }
        }
    }
}
