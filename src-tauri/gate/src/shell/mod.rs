//! Reads a shell command into the flat list of simple commands that it may run. Nothing is run.
//!
//! Every branch is taken, a `for` loop is unrolled, and a wrapper such as `sudo` is listed along with the
//! command that it starts. What only running could tell is left as a hole in a [`Word`].

mod builtins;
mod conditions;
mod document;
mod escapes;
mod expand;
mod fan_out;
mod fields;
mod git;
mod git_settings;
mod inline;
mod invoke;
mod on_disk;
mod options;
mod output;
mod recipes;
mod runners;
mod scope;
mod source;
mod sql_files;
mod stages;
mod syntax;
#[cfg(test)]
mod tests;
mod walk;
mod word;
mod wrappers;
mod written;

use std::path::{Component, Path, PathBuf};
use std::{collections::BTreeMap, rc::Rc};

use crate::agents::Agents;

pub use git_settings::{GitFiles, GitPlace, GitReader};
pub use invoke::SHELLS;
pub use on_disk::{FileReader, MAX_FILE_BYTES};
pub use options::Options;
pub use runners::only_wraps;
pub use source::{Line, SourceFile, names_tests};
pub use sql_files::SQL_CLIENTS;
pub use word::Word;

pub const MAX_BYTES: usize = 1 << 20;
pub const MAX_DEPTH: usize = 64;

#[derive(Debug, Default)]
pub struct Script {
    /// In the order in which they would start.
    pub commands: Vec<Command>,
    /// Pieces of text that are not shell as the parser knows it. What it did make of them is in `commands`.
    pub unreadable: Vec<String>,
    /// What the command itself last put in each file, in case it goes on to run it.
    pub written: BTreeMap<PathBuf, Rc<Word>>,
    /// Set when reading stopped early, so that `commands` is incomplete.
    pub limit: Option<Limit>,
    /// The agent CLIs whose settings it was read for.
    pub agents: Agents,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Size,
    Depth,
    /// Loops, functions or variables multiply a short text into too much.
    Work,
}

#[derive(Debug, Clone)]
pub struct Command {
    /// The program and its arguments. Empty for redirects that stand alone or belong to a block.
    pub words: Vec<Word>,
    /// The `NAME=value` words in front of it.
    pub environment: Vec<Word>,
    pub redirects: Vec<Redirect>,
    /// What a pipe, here-document or here-string feeds it.
    pub stdin: Option<Rc<Word>>,
    pub folder: Folder,
    /// It runs on another host or in a container, so its paths are not this machine's.
    pub remote: bool,
    /// A function that pipes into itself.
    pub multiplies: bool,
    /// Where it stands, if that is in a file that the typed command runs.
    pub line: Option<Line>,
    /// A recipe or script that is named for the tests led to it.
    pub serves_tests: bool,
    /// It is remote by way of `ssh`, and so not in a container of this machine's.
    pub by_ssh: bool,
    /// It calls a shell function.
    pub is_function: bool,
    /// The files that it runs, if it is a database's client.
    pub sql_files: Vec<Rc<SourceFile>>,
    pub(crate) in_scope: scope::Variables,
}

impl Command {
    /// The program's name without its folder.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", Word::file_name)
    }

    pub fn arguments(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    /// The variables that the line has set and that may reach this command. `None` if there are too many to follow.
    pub fn variables(&self) -> Option<BTreeMap<String, String>> {
        let in_front = self.environment.iter().filter_map(|word| word.text.split_once('='));
        Some(self.in_scope.own()?.chain(in_front).map(|(name, value)| (name.into(), value.into())).collect())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Redirect {
    pub mode: Mode,
    pub file: Word,
    pub is_stdout: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Read,
    Overwrite,
    Append,
}

/// A command's working folder.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Folder {
    /// `None` after a `cd` to somewhere that can't be worked out.
    pub path: Option<Rc<Path>>,
    /// False while it rests on a starting folder that the harness did not vouch for.
    pub is_certain: bool,
    /// Where the command runs if the last `cd` failed and nothing checked that.
    pub fallback: Option<Rc<Path>>,
}

impl Folder {
    pub fn new(path: &Path, is_certain: bool) -> Self {
        Self { path: Some(normalise(path).into()), is_certain, fallback: None }
    }

    /// The absolute path that a word names from here, with its `..` and trailing slash kept.
    pub fn resolve(&self, word: &Word) -> Option<PathBuf> {
        let text = word.known().filter(|text| !text.is_empty())?;
        if text.starts_with('/') { Some(text.into()) } else { Some(self.path.as_ref()?.join(text)) }
    }

    pub fn enter(&self, word: &Word) -> Self {
        if word.text.is_empty() {
            return self.clone();
        }
        // No path is longer than this, and the cap keeps a run of `cd`s linear.
        let path = self.resolve(word).filter(|path| word.pattern.is_none() && path.as_os_str().len() <= 4096);
        Self {
            path: path.map(|path| normalise(&path).into()),
            is_certain: self.is_certain || word.text.starts_with('/'),
            fallback: None,
        }
    }
}

/// Removes `.` and `..` without looking at the disk.
pub fn normalise(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}

/// Whether a space-separated list holds this name. Tables are written so, to keep them short.
pub fn listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == name)
}

/// Reads `text` as a shell would in `folder`. Variables other than those of `environment` are unknown.
///
/// `checkout` is what `git rev-parse --show-toplevel` would print there.
pub fn read(text: &str, folder: Folder, checkout: Option<&Path>, environment: &[(&str, &Path)]) -> Script {
    read_with(text, folder, checkout, environment, None, Agents::default())
}

/// The parser does no I/O, so the caller looks at the disk for it.
pub struct Readers {
    pub git: GitReader,
    pub files: FileReader,
}

/// As [`read`], and follows git's aliases and push settings, and the scripts and recipes that are run.
pub fn read_with(
    text: &str,
    folder: Folder,
    checkout: Option<&Path>,
    environment: &[(&str, &Path)],
    readers: Option<Readers>,
    agents: Agents,
) -> Script {
    if text.len() > MAX_BYTES {
        return Script { limit: Some(Limit::Size), ..Script::default() };
    }
    let mut walker = walk::Walker::new(scope::Scope::new(folder.clone(), environment));
    walker.disk.start = folder.path.clone();
    walker.checkout = checkout.filter(|_| folder.is_certain).map(|top| (folder, top.to_owned()));
    (walker.git_line.reader, walker.disk.reader) = readers.map(|it| (it.git, it.files)).unzip();
    walker.script.agents = agents;
    walker.run_shell(&word::without_forged_holes(text));
    walker.script
}
