//! Works out which files a `find` may pick. Tests that it does not follow only ever widen the selection.

use std::path::{Path, PathBuf};

use super::output;
use crate::shell::{Word, listed};

/// The parts of an expression that only look, without a value and with one.
const LOOKS: &str = "( ) ! -not -a -and -o -or -empty -true -false -prune -depth -xdev -mount -daystart -nouser -nogroup \
    -readable -writable -executable";
const LOOKS_AT: &str = "-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type \
    -xtype -size -mtime -mmin -atime -amin -ctime -cmin -newer -anewer -cnewer -newermt -newerct -newerat -perm -user \
    -group -uid -gid -links -inum -samefile -maxdepth -mindepth";

/// A `find` that changes nothing, and prints with `-print0` what another would act on.
#[derive(Debug, Clone, PartialEq)]
pub struct Listing {
    pub folder: PathBuf,
    /// It stands in front of every path that is printed.
    pub root: String,
    pub arguments: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
struct Test {
    pattern: String,
    whole_path: bool,
    ignores_case: bool,
    negated: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selection {
    /// The starting point as written, which `-path` sees in front of every path.
    root: String,
    /// A path is picked if it passes every test of any one alternative.
    alternatives: Vec<Vec<Test>>,
    max_depth: Option<usize>,
    only_files: bool,
    only_folders: bool,
    /// Picks only what has no content: `-empty`, or links.
    only_hollow: bool,
    /// Narrowed by age, size or something else that is not followed.
    is_narrowed: bool,
    /// What is picked is deleted along with all that it holds.
    pub with_contents: bool,
    /// [`Self::takes`] may say yes to more than `find` picks.
    pub is_wide: bool,
    /// What would tell exactly, if there is a safe way to.
    pub listing: Option<Box<Listing>>,
    /// Another program passes on only some of what is picked.
    pub is_filtered: bool,
}

/// The starting points of a `find`, each with what is picked beneath it.
pub(super) fn selections(arguments: &[Word], folder: Option<&Path>) -> Vec<(Word, Selection)> {
    let (flags, arguments) = arguments
        .split_at(arguments.iter().take_while(|word| listed("-H -L -P -E -x --", &word.text)).count());
    let count =
        arguments.iter().take_while(|word| !word.text.starts_with('-') && !listed("( !", &word.text)).count();
    let (roots, expression) = arguments.split_at(count);
    // Each starting point gets a copy, so a huge expression is not followed.
    let selection =
        if expression.len() > 256 { Selection::everything() } else { Selection::read(expression) };
    let roots = if roots.is_empty() { vec![Word::new(".")] } else { roots.to_vec() };
    let is_wide = expression.len() > 256
        || selection.is_narrowed
        || expression.iter().filter(|word| listed("-delete -exec -execdir -ok -okdir", &word.text)).count()
            > 1
        || expression.iter().any(|word| listed("-o -or , ( -mindepth", &word.text));
    // Through a link, a file has another path than the one that is measured.
    let is_followed = is_wide
        && expression.len() <= 256
        && flags.len() < 4
        && flags.iter().all(|it| !listed("-H -L", &it.text));
    let looking = is_followed.then(|| only_looking(expression)).flatten();
    let listing = |root: &Word| {
        let root = root.known().filter(|_| root.pattern.is_none())?.to_owned();
        let arguments = flags.iter().map(|it| it.text.clone()).chain([root.clone()]).chain(looking.clone()?);
        Some(Listing { folder: folder?.to_owned(), arguments: arguments.collect(), root })
    };
    let beneath = |root: Word| {
        let selection = Selection {
            root: root.text.clone(),
            is_wide,
            listing: listing(&root).map(Box::new),
            ..selection.clone()
        };
        (root, selection)
    };
    roots.into_iter().map(beneath).collect()
}

/// The expression with `-print0` for its one action. `None` if it has any word that is not known only to look.
fn only_looking(expression: &[Word]) -> Option<Vec<String>> {
    let (mut kept, mut actions, mut prints) = (Vec::new(), Vec::new(), Vec::new());
    let mut words = expression.iter();
    while let Some(word) = words.next() {
        match word.known()? {
            test if listed(LOOKS, test) => kept.push(test),
            test if listed(LOOKS_AT, test) => kept.extend([test, words.next()?.known()?]),
            action @ ("-delete" | "-exec" | "-execdir" | "-print" | "-print0") => {
                if action.starts_with("-exec") {
                    words.find(|word| listed("; +", &word.text))?;
                }
                (if action.starts_with("-print") { &mut prints } else { &mut actions }).push(kept.len());
                kept.push("-true");
            }
            _ => return None,
        }
    }
    // What is printed may be deleted too, further down a pipe.
    actions.extend(prints.iter().filter(|_| actions.len() < 2 && !deletes(expression)).collect::<Vec<_>>());
    match actions[..] {
        [] if kept.is_empty() => return None,
        [] => kept = [&["("], &kept[..], &[")", "-print0"]].concat(),
        [at] => kept[at] = "-print0",
        // One command can be the test for another.
        _ => return None,
    }
    Some(kept.into_iter().map(String::from).collect())
}

/// Whether `-delete` is one of find's own actions, and not a word of a command that it runs.
pub(super) fn deletes(arguments: &[Word]) -> bool {
    arguments.split(|word| listed("; +", &word.text)).any(|part| {
        let mut own = part.iter().take_while(|word| !listed("-exec -execdir -ok -okdir", &word.text));
        own.any(|word| word.text == "-delete")
    })
}

impl Selection {
    fn everything() -> Self {
        Self { alternatives: vec![Vec::new()], ..Self::default() }
    }

    fn read(expression: &[Word]) -> Self {
        let mut selection = Self::everything();
        let branches = expression.iter().any(|word| listed("-o -or ,", &word.text));
        let (mut negated, mut pruned) = (false, false);
        let mut words = expression.iter();
        while let Some(word) = words.next() {
            let is_sure = !negated && !branches;
            match word.text.as_str() {
                "!" | "-not" => {
                    negated = !negated;
                    continue;
                }
                "(" if negated => drop(words.find(|word| word.text == ")")),
                "-o" | "-or" | "," => {
                    if std::mem::take(&mut pruned) {
                        selection.alternatives.pop();
                    }
                    selection.alternatives.push(Vec::new());
                }
                "-prune" => pruned = true,
                "-delete" => pruned = false,
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    pruned = false;
                    words.find(|word| listed("; +", &word.text));
                }
                test @ ("-name" | "-iname" | "-path" | "-ipath" | "-wholename") => {
                    let pattern = words
                        .next()
                        .and_then(Word::known)
                        .filter(|text| text.len() < 256 && !text.contains(['[', '\\']));
                    selection.is_narrowed |= pattern.is_none();
                    if let (Some(pattern), Some(tests)) = (pattern, selection.alternatives.last_mut()) {
                        let whole_path = !listed("-name -iname", test);
                        tests.push(Test {
                            pattern: pattern.into(),
                            whole_path,
                            ignores_case: test.starts_with("-i"),
                            negated,
                        });
                    }
                }
                "-maxdepth" => selection.max_depth = words.next().and_then(|word| word.text.parse().ok()),
                "-type" => match words.next().map(|word| word.text.as_str()).filter(|_| is_sure) {
                    Some("f") => selection.only_files = true,
                    Some("d") => selection.only_folders = true,
                    Some("l") => selection.only_hollow = true,
                    _ => {}
                },
                "-empty" | "-xtype" if is_sure => selection.only_hollow = true,
                other => {
                    selection.is_narrowed |=
                        other.starts_with('-') && !listed("-mindepth -depth -xdev -print -print0 -a", other)
                }
            }
            negated = false;
        }
        selection
    }

    /// Whether it takes all that is there, or as good as all.
    pub fn is_total(&self) -> bool {
        let names_nothing = |tests: &Vec<Test>| tests.iter().all(|test| test.negated || test.pattern == "*");
        !self.is_narrowed && !self.is_harmless() && self.alternatives.iter().any(names_nothing)
    }

    /// Whether it can only pick empty things or Python's compiled files, wherever it starts.
    pub(super) fn is_harmless(&self) -> bool {
        self.only_hollow
            || self.only_folders && !self.with_contents
            || self.names_only(|name| name == "*.pyc")
    }

    pub(super) fn names_tools_own(&self) -> bool {
        self.names_only(|name| name == "*.pyc" || output::is_tools_own(name))
    }

    fn names_only(&self, fits: fn(&str) -> bool) -> bool {
        let names = |test: &Test| !test.negated && !test.whole_path && fits(&test.pattern);
        self.alternatives.iter().all(|tests| tests.iter().any(names))
    }

    /// Whether the file at this path from the starting point is picked, or is inside a folder that is.
    pub fn takes(&self, file: &Path) -> bool {
        let own = !self.only_folders && self.picks(file);
        own || self.with_contents
            && !self.only_files
            && file.ancestors().skip(1).any(|folder| self.picks(folder))
    }

    fn picks(&self, relative: &Path) -> bool {
        let path = if relative.as_os_str().is_empty() {
            PathBuf::from(&self.root)
        } else {
            Path::new(&self.root).join(relative)
        };
        let passes = |test: &Test| {
            let subject =
                if test.whole_path { path.as_os_str() } else { path.file_name().unwrap_or(path.as_os_str()) };
            let fold = |text: &str| {
                if test.ignores_case { text.to_lowercase() } else { text.to_owned() }
                    .chars()
                    .collect::<Vec<_>>()
            };
            matches(&fold(&test.pattern), &fold(&subject.to_string_lossy())) != test.negated
        };
        self.max_depth.is_none_or(|most| relative.components().count() <= most)
            && self.alternatives.iter().any(|tests| tests.iter().all(passes))
    }
}

/// `*` and `?` as find reads them, where a slash is not special. A glob library would compile a regex.
pub fn matches(pattern: &[char], text: &[char]) -> bool {
    let (mut wanted, mut at, mut star) = (0, 0, None);
    while at < text.len() {
        match (pattern.get(wanted), star) {
            (Some('*'), _) => (wanted, star) = (wanted + 1, Some((wanted + 1, at))),
            (Some(&letter), _) if letter == '?' || letter == text[at] => (wanted, at) = (wanted + 1, at + 1),
            (_, Some((after, from))) => (wanted, at, star) = (after, from + 1, Some((after, from + 1))),
            (_, None) => return false,
        }
    }
    pattern[wanted..].iter().all(|&letter| letter == '*')
}
