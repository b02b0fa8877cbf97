//! Follows a command into the files that it runs.
//!
//! A file has an allowance of its own, and leaves behind only the commands found in it. So nothing in a file, and
//! no failure to read it, changes how the typed command is judged.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::source::{Line, SourceFile, names_tests};
use super::word::without_forged_holes;
use super::{Command, Mode, Options, Word, normalise, walk::Walker};

/// A reader need give no more of a file than this.
pub const MAX_FILE_BYTES: usize = 512 << 10;
const MAX_FILE_DEPTH: usize = 6;
/// Files that are looked for and not found count too.
const MAX_READS: usize = 128;
/// For all the files of one command, in the walker's units.
const ALLOWANCE: usize = 4 << 20;

/// Gives the start of a plain text file, or `None` for anything else.
pub type FileReader = Box<dyn Fn(&Path) -> Option<String>>;

#[derive(Default)]
pub(super) struct Disk {
    pub reader: Option<FileReader>,
    /// Files are named from here.
    pub start: Option<Rc<Path>>,
    /// The line being run. `None` for what was typed.
    pub line: Option<Line>,
    /// A recipe or script that is named for the tests led here.
    pub serves_tests: bool,
    read: BTreeMap<PathBuf, Option<Rc<SourceFile>>>,
    depth: usize,
    spent: usize,
}

impl Walker {
    /// As the command will find it, which may be as an earlier part wrote it.
    pub(super) fn load(&mut self, path: &Path) -> Option<Rc<SourceFile>> {
        let (path, disk) = (normalise(path), &mut self.disk);
        let reader = disk.reader.as_ref().filter(|_| disk.spent < ALLOWANCE)?;
        let source = |text: &str| {
            let near = disk.start.as_ref().and_then(|start| path.strip_prefix(start).ok());
            let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
            Rc::new(SourceFile {
                name: near.unwrap_or(&path).display().to_string(),
                path: path.clone(),
                text,
            })
        };
        if let Some(written) = self.script.written.get(&path) {
            disk.spent += written.text.len();
            return Some(source(&written.text));
        }
        if !disk.read.contains_key(&path) && disk.read.len() < MAX_READS {
            let file = reader(&path).map(|text| source(&without_forged_holes(&text)));
            disk.read.insert(path.clone(), file);
        }
        disk.read.get(&path)?.clone()
    }

    pub(super) fn load_named(&mut self, name: &Word) -> Option<Rc<SourceFile>> {
        let path = self.scope.folder.resolve(name).filter(|_| !self.scope.remote)?;
        self.load(&path)
    }

    /// The first of these names in the working folder or one above it, with that folder.
    pub(super) fn load_nearest(&mut self, names: &[&str]) -> Option<(Rc<SourceFile>, PathBuf)> {
        let start = self.scope.folder.path.clone().filter(|_| !self.scope.remote)?;
        start.ancestors().find_map(|folder| {
            Some((names.iter().find_map(|name| self.load(&folder.join(name)))?, folder.to_owned()))
        })
    }

    /// The files that `< file` or `cat file |` feeds to the latest command.
    pub(super) fn files_fed(&mut self, command: &Command) -> Vec<Rc<SourceFile>> {
        let Some(stdin) = command.stdin.as_ref().filter(|stdin| stdin.known().is_none()) else {
            return Vec::new();
        };
        let commands = &self.script.commands;
        // The redirect may belong to a wrapper, such as `docker exec`.
        let is_fed_alike = |it: &&Command| it.stdin.as_ref().is_some_and(|theirs| Rc::ptr_eq(theirs, stdin));
        let redirected = commands.iter().rev().take(8).filter(is_fed_alike).find_map(|it| {
            Some((it, vec![it.redirects.iter().rfind(|redirect| redirect.mode == Mode::Read)?.file.clone()]))
        });
        let cats =
            stdin.sources().take(16).filter_map(|at| commands.get(at)).filter(|it| it.program() == "cat");
        let named = cats.map(|cat| (cat, Options::read(cat.arguments(), "").operands)).chain(redirected);
        let paths: Vec<PathBuf> = named
            .filter(|(it, _)| !it.remote)
            .flat_map(|(it, files)| files.into_iter().filter_map(|file| it.folder.resolve(&file)))
            .take(MAX_READS)
            .collect();
        paths.iter().filter_map(|path| self.load(path)).collect()
    }

    /// Does work that a file calls for. What it prints and the limits that it meets stay inside.
    pub(super) fn in_file(&mut self, work: impl FnOnce(&mut Self)) {
        if self.disk.depth >= MAX_FILE_DEPTH || self.disk.spent >= ALLOWANCE || self.script.limit.is_some() {
            return;
        }
        let typed = (self.disk.depth == 0).then(|| {
            self.disk.spent += 64 * self.script.written.len();
            let allowance = std::mem::replace(&mut self.allowance, ALLOWANCE.saturating_sub(self.disk.spent));
            (allowance, self.script.written.clone(), self.git_line.changes())
        });
        let (line, serves_tests, unreadable) =
            (self.disk.line.clone(), self.disk.serves_tests, self.script.unreadable.len());
        let (loops, traps) = (std::mem::take(&mut self.loops), self.traps.len());
        self.disk.depth += 1;
        self.capture(|walker| walker.nested(work));
        self.disk.depth -= 1;
        (self.disk.line, self.disk.serves_tests, self.loops) = (line, serves_tests, loops);
        self.script.unreadable.truncate(unreadable);
        self.traps.truncate(traps);
        self.script.limit = None;
        if let Some((allowance, written, git_changes)) = typed {
            self.disk.spent = ALLOWANCE - std::mem::replace(&mut self.allowance, allowance);
            self.script.written = written;
            self.git_line.restore(git_changes);
        }
    }

    /// Runs text that starts at this line as a shell of its own.
    pub(super) fn run_lines(&mut self, text: &str, line: &Line, arguments: &[Word]) {
        self.disk.line = Some(line.clone());
        self.in_subshell(|walker| {
            walker.scope.keep_only_exported();
            walker.scope.functions = Rc::default();
            walker.scope.arguments = Some(arguments.into());
            walker.set("BASH_SOURCE", arguments.iter().take(1).cloned().collect());
            walker.run_shell_from(text, line.gist.is_none().then_some(line.row));
        });
    }

    /// `arguments` start with the script's own name.
    pub(super) fn run_file(&mut self, file: &Rc<SourceFile>, arguments: &[Word]) {
        self.in_file(|walker| {
            walker.disk.serves_tests |= names_tests(&file.name);
            walker.run_lines(&file.text, &Line::new(file, 0), arguments);
        });
    }

    /// `source`. Of what it sets, only its functions reach the typed command.
    pub(super) fn source_file(&mut self, words: &[Word]) {
        let Some(file) = words.first().and_then(|name| self.load_named(name)) else { return };
        let outer = self.scope.clone();
        self.in_file(|walker| {
            walker.disk.line = Some(Line::new(&file, 0));
            walker.set("BASH_SOURCE", words[..1].to_vec());
            if words.len() > 1 {
                walker.scope.arguments = Some(words.into());
            }
            walker.run_text_from(&file.text, Some(0));
        });
        if self.disk.line.is_some() {
            self.set("BASH_SOURCE", outer.get("BASH_SOURCE").unwrap_or_default());
            self.scope.arguments = outer.arguments;
        } else {
            let mut functions = std::mem::replace(&mut self.scope, outer).functions;
            let typed = self.scope.functions.iter().filter(|(_, function)| function.line.is_none());
            Rc::make_mut(&mut functions).extend(typed.map(|(name, it)| (name.clone(), it.clone())));
            self.scope.functions = functions;
        }
    }
}
