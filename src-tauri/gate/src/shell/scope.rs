//! What a shell remembers between commands. Cloning it for a subshell or a branch is cheap.

use std::{collections::BTreeMap, path::Path, rc::Rc};

use super::{Folder, Line, Word};

/// Stands for the temporary folder, whatever `TMPDIR` is.
pub(super) const TEMPORARY: &str = "/tmp";

/// Each command keeps the variables as they were, so past this many that would cost too much.
const MAX_KEPT: usize = 64;

#[derive(Debug, Clone, PartialEq)]
struct Variable {
    words: Rc<[Word]>,
    exported: bool,
    /// The line itself set it.
    is_own: bool,
}

/// The variables at one moment.
#[derive(Debug, Clone)]
pub(crate) struct Variables(Option<Rc<BTreeMap<Rc<str>, Variable>>>);

impl Variables {
    /// A name in capitals may have been exported before the line began.
    pub fn own(&self) -> Option<impl Iterator<Item = (&str, &str)>> {
        let reaches = |name: &str, it: &Variable| it.exported || name.starts_with(char::is_uppercase);
        let own = self.0.as_ref()?.iter().filter(move |(name, it)| it.is_own && reaches(name, it));
        Some(own.map(|(name, it)| (&**name, it.words.first().map_or("", |word| word.text.as_str()))))
    }
}

pub(super) struct Function {
    pub body: String,
    /// Where its body starts, if that is in a file.
    pub line: Option<Line>,
}

#[derive(Clone, Default)]
pub(super) struct Scope {
    pub folder: Folder,
    pub previous_folder: Folder,
    pub pushed_folders: Rc<Vec<Folder>>,
    /// `$0`, `$1` and so on; `None` where they are not known.
    pub arguments: Option<Rc<[Word]>>,
    pub functions: Rc<BTreeMap<String, Rc<Function>>>,
    pub stdin: Option<Rc<Word>>,
    pub remote: bool,
    pub by_ssh: bool,
    pub exits_on_error: bool,
    variables: Rc<BTreeMap<Rc<str>, Variable>>,
}

impl Scope {
    pub fn new(folder: Folder, environment: &[(&str, &Path)]) -> Self {
        let mut scope = Self { folder, ..Self::default() };
        for (name, path) in [("TMPDIR", Path::new(TEMPORARY))].iter().chain(environment) {
            scope.set(name, vec![Word::new(path.to_string_lossy())]);
            scope.export(name);
        }
        Rc::make_mut(&mut scope.variables).values_mut().for_each(|variable| variable.is_own = false);
        scope
    }

    pub fn variables(&self) -> Variables {
        Variables((self.variables.len() <= MAX_KEPT).then(|| self.variables.clone()))
    }

    /// On another host nothing carries over but stdin, and its home is known only as `~`.
    pub fn on_another_host(&self) -> Self {
        let fresh = Self::new(Folder::default(), &[("HOME", Path::new("~"))]);
        Self { remote: true, stdin: self.stdin.clone(), ..fresh }
    }

    pub fn size(&self) -> usize {
        self.variables.len() + self.functions.len() + self.pushed_folders.len()
    }

    pub fn get(&self, name: &str) -> Option<Vec<Word>> {
        let here = |folder: &Folder| match &folder.path {
            Some(path) if folder.is_certain => Some(vec![Word::new(path.to_string_lossy())]),
            // Kept relative, so that it is doubted as a relative path would be.
            Some(_) if *folder == self.folder => Some(vec![Word::new(".")]),
            _ => None,
        };
        match (name, name.parse::<usize>()) {
            ("PWD", _) => here(&self.folder),
            ("OLDPWD", _) => here(&self.previous_folder),
            ("@" | "*", _) => Some(self.arguments.as_ref()?.iter().skip(1).cloned().collect()),
            (_, Ok(position)) => {
                Some(vec![self.arguments.as_ref()?.get(position).cloned().unwrap_or_default()])
            }
            _ => self.variables.get(name).map(|variable| variable.words.to_vec()),
        }
    }

    pub fn home(&self) -> Word {
        self.get("HOME").and_then(|words| words.into_iter().next()).unwrap_or_else(Word::unknown)
    }

    pub fn set(&mut self, name: &str, words: Vec<Word>) {
        let exported = self.variables.get(name).is_some_and(|variable| variable.exported);
        Rc::make_mut(&mut self.variables)
            .insert(name.into(), Variable { words: words.into(), exported, is_own: true });
    }

    pub fn export(&mut self, name: &str) {
        if let Some(variable) = Rc::make_mut(&mut self.variables).get_mut(name) {
            variable.exported = true;
        }
    }

    /// The exported `GIT_DIR` and the like, as `NAME=value`: they change which repository git works on.
    pub fn git_environment(&self) -> impl Iterator<Item = Word> {
        let names = ["GIT_DIR", "GIT_WORK_TREE"].into_iter();
        names.filter_map(|name| {
            Some(Word::new(format!("{name}={}", self.variables.get(name)?.words.first()?.text)))
        })
    }

    pub fn keep_only_exported(&mut self) {
        Rc::make_mut(&mut self.variables).retain(|_, variable| variable.exported);
        self.exits_on_error = false;
    }

    /// After code that may or may not have run: what the two outcomes disagree on is no longer known.
    pub fn merge(&mut self, other: &Self) {
        if self.folder.path != other.folder.path {
            self.folder = Folder::default();
        }
        let place = |scope: &Self| scope.arguments.as_ref().map(|words| words.as_ptr());
        if place(self) != place(other) {
            self.arguments = None;
        }
        if Rc::ptr_eq(&self.variables, &other.variables) {
            return;
        }
        for (name, variable) in Rc::make_mut(&mut self.variables) {
            if !other.variables.get(name).is_some_and(|theirs| Rc::ptr_eq(&theirs.words, &variable.words)) {
                variable.words = Rc::new([Word::unknown()]);
            }
        }
    }
}
