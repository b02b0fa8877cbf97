//! What a worktree's set-up left there, which is nobody's work.
//!
//! Git is told to ignore the new files, in that worktree alone, so that they stay out of a worker's own commits too.
//! It can't ignore a tracked file, so those that the set-up rewrote are noted, with their content.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs, thread, time::Duration};

use serde::{Deserialize, Serialize};
use watchbill_core::base::id::Digest;
use watchbill_core::{Error, Result};
use watchbill_gate::output;

use super::submodules;
use crate::sys::{disk::Files, files, git, locate};
use crate::{Layout, db::store::json};

/// These lie in the worktree's own git directory, and go when it does.
const NOTE: &str = "watchbill-products";
const SETTINGS: &str = "watchbill-config";
const PATTERNS: &str = "watchbill-ignore";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Rewritten {
    /// The commit that has them as they were.
    pub commit: String,
    pub files: BTreeMap<String, Option<Digest>>,
}

/// The tracked files that the set-up rewrote, and that nobody has changed since.
pub(crate) fn rewritten(checkout: &Path) -> Rewritten {
    let noted = locate::git_directory(checkout).and_then(|own| files::read_json(&own.join(NOTE)));
    let mut noted: Rewritten = noted.unwrap_or_default();
    noted.files.retain(|path, left| digest(&checkout.join(path)) == *left);
    noted
}

pub(super) fn is_noted(checkout: &Path) -> bool {
    locate::git_directory(checkout).is_some_and(|own| own.join(NOTE).exists())
}

/// Whether a tool has been at work here already, as in a worktree that its owner set up by hand.
pub(super) fn has_any(checkout: &Path) -> Result<bool> {
    let untracked = listing(checkout, &["ls-files", "-z", "--others", "--directory"])?;
    Ok(untracked.iter().any(|path| is_made_folder(&checkout.join(path))))
}

/// All that differs from HEAD.
pub(super) fn differences(checkout: &Path) -> Result<BTreeSet<String>> {
    Ok(changed(checkout)?.into_iter().chain(untracked(checkout)?).collect())
}

/// Call it when the set-up has ended. With `before`, which is what differed as it began, a session may have been at
/// work meanwhile, and only what is proved to be a tool's is taken for the set-up's.
pub(super) fn note(layout: &Layout, checkout: &Path, before: Option<&BTreeSet<String>>) -> Result<()> {
    let own = super::own_directory(checkout)?;
    let is_product = |repository: &Path, path: &String| {
        let whole = repository.join(path);
        let is_new_lock_file =
            |before: &BTreeSet<String>| output::is_throwaway(&whole) && !before.contains(path);
        before.is_none_or(|before| is_made_folder(&whole) || is_new_lock_file(before))
    };
    let patterns = |repository: &Path| -> Result<String> {
        let made = untracked(repository)?.into_iter().filter(|it| is_product(repository, it));
        Ok(made.filter(|it| !it.contains('\n')).map(|it| pattern(&it)).collect())
    };
    let made = patterns(checkout)?;
    if !made.is_empty() {
        ignore(layout, checkout, &locate::resolve(&own), &made)?;
    }
    for submodule in submodules::checked_out(checkout)? {
        let (made, file) =
            (patterns(&submodule)?, git::act(&submodule, &["rev-parse", "--git-path", "info/exclude"])?);
        if !made.is_empty() {
            append(&submodule.join(file), &made)?;
        }
    }
    let changed = changed(checkout)?.into_iter().filter(|it| is_product(checkout, it));
    let files = changed.map(|path| (path.clone(), digest(&checkout.join(path)))).collect();
    let noted = Rewritten { commit: git::act(checkout, &["rev-parse", "HEAD"])?, files };
    files::replace(&own.join(NOTE), &json(&noted)?)
}

pub(super) fn note_none(checkout: &Path) -> Result<()> {
    files::replace(&super::own_directory(checkout)?.join(NOTE), &json(&Rewritten::default())?)
}

fn changed(checkout: &Path) -> Result<Vec<String>> {
    listing(checkout, &["diff", "-z", "--name-only", "--no-renames", "--ignore-submodules=all", "HEAD", "--"])
}

/// A folder that a tool is proved to have made is one entry. In any other, a worker may yet put files of its own.
fn untracked(repository: &Path) -> Result<Vec<String>> {
    let list = ["--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard"];
    let mut found = Vec::new();
    for path in listing(repository, &[&list[..], &["--directory", "--no-empty-directory"]].concat())? {
        if path.ends_with('/') && !is_made_folder(&repository.join(&path)) {
            found.extend(listing(repository, &[&list[..], &["--", &path]].concat())?);
        } else {
            found.push(path);
        }
    }
    Ok(found)
}

fn listing(repository: &Path, args: &[&str]) -> Result<Vec<String>> {
    Ok(git::act(repository, args)?.split('\0').filter(|it| !it.is_empty()).map(String::from).collect())
}

fn is_made_folder(path: &Path) -> bool {
    path.is_dir() && output::is_made_folder(path, &Files)
}

fn digest(file: &Path) -> Option<Digest> {
    file.is_file().then(|| Digest::of_reader(fs::File::open(file).ok()?).ok()).flatten()
}

/// A line of a `.gitignore` that matches this path and no other.
fn pattern(path: &str) -> String {
    let escaped = path.chars().flat_map(|it| [r"\*?[ ".contains(it).then_some('\\'), Some(it)]).flatten();
    format!("/{}\n", escaped.collect::<String>())
}

/// All worktrees share `info/exclude`, and a lock file that the owner makes in the main checkout must still show there.
fn ignore(layout: &Layout, checkout: &Path, own: &Path, patterns: &str) -> Result<()> {
    let file = own.join(PATTERNS);
    if !file.exists() {
        // Git reads one such file, so this one starts with the user's own.
        let folder =
            env::var_os("XDG_CONFIG_HOME").map_or_else(|| layout.user.home.join(".config"), PathBuf::from);
        let users = git::ask(checkout, &["config", "--type=path", "core.excludesFile"])?;
        let users = fs::read(users.map_or_else(|| folder.join("git/ignore"), |it| checkout.join(it)));
        files::replace(
            &file,
            &format!("{}\n__pycache__/", String::from_utf8_lossy(&users.unwrap_or_default())),
        )?;
    }
    append(&file, patterns)?;
    point_to_patterns(own)?;
    forget_removed(checkout);
    let record = format!("worktrees/{}", own.file_name().unwrap_or_default().to_string_lossy());
    let (key, settings) = (format!("includeIf.gitdir:{record}.path"), format!("{record}/{SETTINGS}"));
    let include = || git::act(checkout, &["config", "--local", &key, &settings]).map(drop);
    // Git does not wait for its settings' lock, and several worktrees can be made at once.
    (0..20).fold(include(), |outcome, _| {
        outcome.or_else(|_| {
            thread::sleep(Duration::from_millis(50));
            include()
        })
    })
}

fn point_to_patterns(own: &Path) -> Result<()> {
    let (settings, patterns) = (own.join(SETTINGS), own.join(PATTERNS));
    let (settings, patterns) = (settings.to_string_lossy(), patterns.to_string_lossy());
    git::act(own, &["config", "--file", &settings, "core.excludesFile", &patterns]).map(drop)
}

/// The setting holds a whole path, which a project's move has put out of date.
pub(crate) fn follow_products(common: &Path) {
    let records = common.join("worktrees").read_dir().into_iter().flatten().flatten().map(|it| it.path());
    records.filter(|own| own.join(SETTINGS).exists()).for_each(|own| drop(point_to_patterns(&own)));
}

/// Takes the entries of worktrees that are gone out of the repository's settings. Git passes over one that is left.
pub(super) fn forget_removed(checkout: &Path) {
    let Some(common) = locate::common_directory(checkout) else { return };
    let entries = listing(checkout, &["config", "-z", "--local", "--get-regexp", r"^includeif\..*\.path$"]);
    for (key, file) in entries.unwrap_or_default().iter().filter_map(|it| it.split_once('\n')) {
        if file.ends_with(SETTINGS) && !common.join(file).exists() {
            // Git lists the section in lower case, and removes it only as it is written.
            let section = key.trim_end_matches(".path").replacen("includeif", "includeIf", 1);
            git::act(checkout, &["config", "--local", "--remove-section", &section]).ok();
        }
    }
}

fn append(file: &Path, lines: &str) -> Result<()> {
    let write = || -> io::Result<()> {
        fs::create_dir_all(file.parent().unwrap_or(file))?;
        write!(fs::File::options().append(true).create(true).open(file)?, "\n{lines}")
    };
    write().map_err(|cause| Error::io("write", file, cause))
}
