//! Git's settings as one command will meet them: from its files, from earlier in the line, and from its own words.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Command, Folder, Mode, Options, Word, listed, walk::Walker};

/// Each is a call of git, so one line gets only so many.
const MAX_LOOKS: usize = 32;
const MAX_EARLIER: usize = 256;
/// The variables that choose which files git reads.
const CHOOSE_FILES: &str =
    "HOME XDG_CONFIG_HOME GIT_DIR GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM";
const PARAMETERS: &str = "GIT_CONFIG_PARAMETERS";

/// Which files of settings a git command reads.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct GitPlace {
    /// `None` if it can't be worked out.
    pub folder: Option<PathBuf>,
    pub environment: BTreeMap<String, String>,
    /// The `include.path=…` settings that the command gives.
    pub includes: Vec<String>,
}

/// What those files say.
#[derive(Debug, Default)]
pub struct GitFiles {
    /// In the order in which git reads them, and with keys spelled as it lists them.
    pub settings: Vec<(String, String)>,
    pub checkout: Option<PathBuf>,
    pub branch: Option<String>,
}

/// Gives `None` if git gave no answer.
pub type GitReader = Box<dyn Fn(&GitPlace) -> Option<GitFiles>>;

/// What the line has learnt of git's settings so far, and has done to them.
#[derive(Default)]
pub(super) struct GitLine {
    pub reader: Option<GitReader>,
    read: BTreeMap<GitPlace, Option<Rc<GitFiles>>>,
    set: Vec<(String, String)>,
    /// The folders in which `git clone --mirror` ran.
    mirrored_from: Vec<Folder>,
    has_switched: bool,
    /// They have been changed in a way that is not followed.
    is_lost: bool,
}

impl GitLine {
    /// What the line has done to the settings, for [`Self::restore`].
    pub fn changes(&self) -> Self {
        let (set, mirrored_from) = (self.set.clone(), self.mirrored_from.clone());
        Self { reader: None, read: BTreeMap::new(), set, mirrored_from, ..*self }
    }

    pub fn restore(&mut self, changes: Self) {
        *self = Self { reader: self.reader.take(), read: std::mem::take(&mut self.read), ..changes };
    }

    pub fn note(&mut self, subcommand: &str, arguments: &[Word], folder: &Folder) {
        let valued = "-f --file -t --type -m -c --config --comment --value --default -o --origin -b";
        let options = Options::read(arguments, valued);
        let operands: Vec<&str> = options.operands.iter().map(|word| word.text.as_str()).collect();
        match (subcommand, &operands[..]) {
            ("checkout" | "switch", _) => self.has_switched = true,
            ("config", ["get" | "unset" | "remove-section", ..]) => {}
            ("config", _)
                if options.has("--get --get-all --get-regexp --get-urlmatch --unset --unset-all") => {}
            ("config", [first, ..]) if *first == "rename-section" || options.has("--rename-section") => {
                self.is_lost = true;
            }
            ("config", ["set", key, value, ..] | [key, value, ..]) => self.keep(key, value),
            ("remote", ["add", ..]) if options.value("--mirror").is_some_and(|it| it.text == "fetch") => {}
            ("remote", ["add", name, ..]) if options.has("--mirror") => {
                self.keep(&format!("remote.{name}.mirror"), "true");
            }
            ("remote", ["rename", old, new]) => self.keep(&format!("remote.{new}.{RENAMED}"), old),
            ("clone", _) => {
                let settings = options.values("-c --config").filter_map(|word| word.text.split_once('='));
                settings.for_each(|(key, value)| self.keep(key, value));
                if options.has("--mirror") && self.mirrored_from.len() < MAX_EARLIER {
                    self.mirrored_from.push(folder.clone());
                }
            }
            _ => {}
        }
    }

    fn keep(&mut self, key: &str, value: &str) {
        let key = spelled(key);
        self.is_lost |=
            is_include(&key) || Word::new(&key).known().is_none() || self.set.len() == MAX_EARLIER;
        if !self.is_lost {
            self.set.push((key, value.to_owned()));
        }
    }

    /// Notes a command that writes one of git's files of settings by other means.
    pub fn note_writes(&mut self, command: &Command) {
        let redirected = command.redirects.iter().filter(|it| it.mode != Mode::Read).map(|it| &it.file);
        let edits = || {
            command.arguments().iter().any(|word| word.text.starts_with("-i") || word.text == "--in-place")
        };
        let writes = listed("tee cp mv ln", command.program()) || command.program() == "sed" && edits();
        let named = command.arguments().last().filter(|_| writes);
        let mut files = redirected.chain(named);
        self.is_lost |=
            files.any(|file| file.text.ends_with("gitconfig") || file.text.ends_with("git/config"));
    }

    fn files(&mut self, place: GitPlace) -> Option<Rc<GitFiles>> {
        let Some(reader) = &self.reader else { return Some(Rc::default()) };
        if self.read.len() == MAX_LOOKS && !self.read.contains_key(&place) {
            return None;
        }
        self.read.entry(place).or_insert_with_key(|place| reader(place).map(Rc::new)).clone()
    }
}

/// Not one of git's keys: it holds the name that a remote had before `git remote rename`.
const RENAMED: &str = "RENAMED";

pub(super) struct Settings {
    files: Rc<GitFiles>,
    /// They may have gone to a file that another overrides, so they add to what may hold and replace nothing.
    earlier: Vec<(String, String)>,
    /// By `-c` or by variable.
    given: Vec<(String, String)>,
    has_switched: bool,
}

impl Walker {
    /// `None` if they can't be told.
    pub(super) fn git_settings(
        &mut self,
        command: &Command,
        global: &Options,
        folder: &Folder,
    ) -> Option<Settings> {
        let variable = |name: &str| Some(self.scope.get(name)?.first()?.text.clone());
        let given = given_settings(global, variable)?;
        let mut environment: BTreeMap<String, String> =
            CHOOSE_FILES.split(' ').filter_map(|name| Some((name.to_owned(), variable(name)?))).collect();
        environment.extend(global.value("--git-dir").map(|it| ("GIT_DIR".to_owned(), it.text.clone())));
        let includes: Vec<_> = given.iter().filter(|(key, _)| is_include(key)).collect();
        let is_written = |file: &String| self.content_of(&Word::new(file)).is_some();
        let is_lost = self.git_line.is_lost
            || environment.values().chain(includes.iter().map(|(_, file)| file)).any(is_written);
        environment.retain(|_, value| Word::new(&*value).known().is_some());
        let place = GitPlace {
            folder: folder.path.as_deref().map(Path::to_owned),
            environment,
            includes: includes.iter().map(|(key, file)| format!("{key}={file}")).collect(),
        };
        let files = if command.remote { Rc::default() } else { self.git_line.files(place)? };
        let mut earlier = self.git_line.set.clone();
        if self.git_line.mirrored_from.iter().any(|from| from.path != folder.path) {
            earlier.push(("remote.origin.mirror".to_owned(), "true".to_owned()));
        }
        self.spend(earlier.iter().chain(&files.settings).map(|(key, value)| key.len() + value.len()).sum());
        (!is_lost).then_some(Settings { files, earlier, given, has_switched: self.git_line.has_switched })
    }
}

/// In the order in which git reads them. `None` if a key is unknown.
fn given_settings(
    global: &Options,
    variable: impl Fn(&str) -> Option<String>,
) -> Option<Vec<(String, String)>> {
    let value = |name: &str| variable(name).unwrap_or_else(|| Word::unknown().text);
    let mut given = Vec::new();
    if let Some(count) = variable("GIT_CONFIG_COUNT").filter(|count| !count.is_empty()) {
        for at in 0..count.parse::<u8>().ok()? {
            given.push((value(&format!("GIT_CONFIG_KEY_{at}")), value(&format!("GIT_CONFIG_VALUE_{at}"))));
        }
    }
    let inherited = shlex::split(&variable(PARAMETERS).unwrap_or_default())?;
    for setting in inherited.iter().chain(global.values("-c").map(|word| &word.text)) {
        let (key, value) = setting.split_once('=').unwrap_or((setting, "true"));
        given.push((key.to_owned(), value.to_owned()));
    }
    let by_variable = global.values("--config-env").filter_map(|word| word.text.rsplit_once('='));
    given.extend(by_variable.map(|(key, name)| (key.to_owned(), value(name))));
    given.into_iter().map(|(key, value)| Some((spelled(Word::new(key).known()?), value))).collect()
}

/// Only the middle part of a key keeps its case.
fn spelled(key: &str) -> String {
    match (key.find('.'), key.rfind('.')) {
        (Some(first), Some(last)) if !key.ends_with(RENAMED) => {
            key[..first].to_lowercase() + &key[first..last] + &key[last..].to_lowercase()
        }
        _ => key.to_owned(),
    }
}

fn is_include(key: &str) -> bool {
    key.starts_with("include.") || key.starts_with("includeif.")
}

fn under<'a>(settings: &'a [(String, String)], key: &str) -> impl DoubleEndedIterator<Item = &'a str> {
    settings.iter().filter(move |(name, _)| name == key).map(|(_, value)| value.as_str())
}

impl Settings {
    pub fn checkout(&self) -> Option<&Path> {
        self.files.checkout.as_deref()
    }

    fn all(&self) -> impl Iterator<Item = &(String, String)> {
        self.files.settings.iter().chain(&self.earlier).chain(&self.given)
    }

    /// For a key that can be given many times.
    pub fn every<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.all().filter(move |(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// Each value that may be the one in force.
    pub fn values(&self, key: &str) -> BTreeSet<&str> {
        match under(&self.given, key).next_back() {
            Some(value) => [value].into(),
            None => under(&self.files.settings, key)
                .next_back()
                .into_iter()
                .chain(under(&self.earlier, key))
                .collect(),
        }
    }

    pub fn aliases(&self, name: &str) -> BTreeSet<&str> {
        let keys = [format!("alias.{}", name.to_lowercase()), format!("alias.{name}.command")];
        keys.iter().flat_map(|key| self.values(key)).collect()
    }

    pub fn knows_branch(&self, name: &str) -> bool {
        self.files.branch.as_deref() == Some(name) || !self.values(&format!("branch.{name}.merge")).is_empty()
    }

    /// The remotes whose settings a push may follow.
    pub fn remotes<'a>(&'a self, named: Option<&'a Word>) -> BTreeSet<&'a str> {
        let all: BTreeSet<&str> = self
            .all()
            .filter_map(|(key, _)| Some(key.strip_prefix("remote.")?.rsplit_once('.')?.0))
            .collect();
        let mut meant = named.map_or_else(|| self.default_remotes(&all), |word| [word.text.as_str()].into());
        if meant.iter().any(|name| Word::new(*name).known().is_none()) {
            return all;
        }
        meant.extend(meant.clone().iter().flat_map(|name| self.values(&format!("remote.{name}.{RENAMED}"))));
        meant
    }

    fn default_remotes<'a>(&'a self, all: &BTreeSet<&'a str>) -> BTreeSet<&'a str> {
        let mut branches: BTreeSet<&str> = [self.files.branch.as_deref().unwrap_or_default()].into();
        if self.has_switched || self.files.branch.is_none() {
            branches.extend(
                self.all().filter_map(|(key, _)| Some(key.strip_prefix("branch.")?.rsplit_once('.')?.0)),
            );
            branches.insert("");
        }
        let last_resort = all.first().filter(|_| all.len() == 1).copied().unwrap_or("origin");
        let of_branch = |branch: &&str| {
            let keys = [
                format!("branch.{branch}.pushremote"),
                "remote.pushdefault".into(),
                format!("branch.{branch}.remote"),
            ];
            let chosen = keys.iter().map(|key| self.values(key)).find(|values| !values.is_empty());
            chosen.unwrap_or_else(|| [last_resort].into())
        };
        branches.iter().flat_map(of_branch).collect()
    }

    /// The variable by which git hands the settings that it was given to a program that it starts.
    pub fn as_inherited(&self) -> Option<Word> {
        let quoted = |(key, value): &(String, String)| {
            format!("'{}'", format!("{key}={value}").replace('\'', r"'\''"))
        };
        let all: Vec<String> = self.given.iter().map(quoted).collect();
        (!all.is_empty()).then(|| Word::new(format!("{PARAMETERS}={}", all.join(" "))))
    }
}
