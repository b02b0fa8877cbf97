//! A checkout's submodules: filling them from the copies on this machine, and finding work that was left in one.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, time::Duration};

use watchbill_core::base::text::{self, short_commit};
use watchbill_core::model::{completion::Exit, project::Project};
use watchbill_core::{Code, Result};
use watchbill_harness::install::quote;
use watchbill_tamper::Finding;

use crate::sys::{content, files, git, locate, run};
use crate::{Estate, projects::policy};

struct Submodule {
    path: String,
    commit: String,
    /// `None` for a repository that was committed with no entry in `.gitmodules`.
    name: Option<String>,
}

impl Submodule {
    /// Its repositories within `parents`, each of which is a checkout or a git directory of the repository around it.
    fn copies(&self, parents: &[PathBuf]) -> Vec<PathBuf> {
        let in_parent = |parent: &PathBuf| {
            let own = locate::git_directory(parent).unwrap_or_else(|| parent.clone());
            let put_away = self.name.as_ref().map(|name| own.join("modules").join(name));
            let checked_out =
                Some(parent.join(&self.path)).filter(|it| locate::common_directory(it).is_some());
            checked_out.or(put_away.filter(|it| it.join("HEAD").is_file()))
        };
        parents.iter().filter_map(in_parent).collect()
    }
}

/// Less those that a sparse checkout leaves out.
fn submodules(repository: &Path) -> Result<Vec<Submodule>> {
    let index = git::act(repository, &["ls-files", "-z", "-t", "--stage"])?;
    let links: Vec<&str> = index.split('\0').filter_map(|it| it.strip_prefix("H 160000 ")).collect();
    if links.is_empty() {
        return Ok(Vec::new());
    }
    let ask = ["config", "-z", "--blob", ":.gitmodules", "--get-regexp", r"^submodule\..*\.path$"];
    let paths = git::act(repository, &ask).unwrap_or_default();
    let named = |entry| {
        let (key, path) = str::split_once(entry, '\n')?;
        let name = key.strip_prefix("submodule.")?.strip_suffix(".path")?;
        Path::new(name).components().all(|it| matches!(it, Component::Normal(_))).then_some((path, name))
    };
    let names: BTreeMap<&str, &str> = paths.split('\0').filter_map(named).collect();
    let read = |link: &&str| {
        let (commit, path) = (link.split_once(' ')?.0, link.split_once('\t')?.1);
        let name = names.get(path).map(ToString::to_string);
        Some(Submodule { path: path.to_owned(), commit: commit.to_owned(), name })
    };
    Ok(links.iter().filter_map(read).collect())
}

/// Those that are checked out, at any depth.
pub(super) fn checked_out(repository: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for folder in submodules(repository)?.iter().map(|it| repository.join(&it.path)) {
        if locate::common_directory(&folder).is_some() {
            found.extend(checked_out(&folder)?);
            found.push(folder);
        }
    }
    Ok(found)
}

/// Checks out each submodule that is still an empty folder. A remote is asked only for what this machine lacks.
pub(super) fn fill(estate: &Estate, project: &Project, checkout: &Path) -> Result<()> {
    let limit = policy::trusted(&estate.db, &project.id)?.worktrees.time_limit();
    // A worker may have added a submodule, or moved one to a commit that only its own worktree has fetched.
    let common = locate::common_directory(checkout);
    let others = common.iter().flat_map(|it| locate::worktrees_of(it));
    let lasting =
        others.filter(|it| ![checkout, &project.root].contains(&it.as_path()) && !super::is_scratch(it));
    fill_from(checkout, &[project.root.clone()].into_iter().chain(lasting).collect::<Vec<_>>(), limit)
}

fn fill_from(repository: &Path, parents: &[PathBuf], limit: Duration) -> Result<()> {
    for submodule in submodules(repository)? {
        let (folder, copies) = (repository.join(&submodule.path), submodule.copies(parents));
        if !files::is_direct(&folder) || folder.read_dir().is_ok_and(|mut it| it.next().is_some()) {
            continue;
        }
        if let Some(copy) = copies.iter().find(|it| has(it, &submodule.commit)) {
            clone(copy, &folder, &submodule.commit)?;
            // A worktree shares the main checkout's settings, where that is the owner's to say.
            if !locate::is_linked_worktree(repository) {
                git::act(repository, &["--literal-pathspecs", "submodule", "init", "--", &submodule.path])
                    .ok();
            }
        } else if submodule.name.is_some() {
            // With no copy at all, the owner does without it too.
            fetch(repository, &submodule, limit)
                .or_else(|it| if copies.is_empty() { Ok(()) } else { Err(it) })?;
        }
        if locate::common_directory(&folder).is_some() {
            fill_from(&folder, &copies, limit)?;
        }
    }
    Ok(())
}

fn has(copy: &Path, commit: &str) -> bool {
    git::act(copy, &["cat-file", "-e", &format!("{commit}^{{commit}}")]).is_ok()
}

/// The clone holds its own `.git`, so it still works when the project has been moved. It gets the copy's remotes.
fn clone(copy: &Path, folder: &Path, commit: &str) -> Result<()> {
    let source = copy.to_string_lossy();
    // Git forbids this to an address that a repository names. This one is a folder that Watchbill found.
    let local = |args: &[&str]| git::act(folder, &[&["-c", "protocol.file.allow=always"], args].concat());
    let fetch = |what: &[&str]| {
        let options =
            ["fetch", "--quiet", "--no-recurse-submodules", "--update-shallow", "--no-auto-gc", "--"];
        local(&[&options[..], &[&source], what].concat())
    };
    let steps = || {
        local(&["clone", "--quiet", "--no-checkout", "--origin=origin", "--", &source, "."])?;
        local(&["remote", "remove", "origin"])?;
        let remotes =
            git::act(copy, &["config", "-z", "--local", "--get-regexp", r"^remote\..*\.(url|fetch)$"]);
        for (key, value) in remotes.unwrap_or_default().split('\0').filter_map(|it| it.split_once('\n')) {
            local(&["config", "--add", "--", key, value])?;
        }
        fetch(&["+refs/remotes/*:refs/remotes/*"])?;
        if !has(folder, commit) {
            fetch(&[commit])?;
        }
        local(&["checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", commit]).map(drop)
    };
    // The folder was empty, and must be again for another try.
    steps().inspect_err(|_| drop(fs::remove_dir_all(folder).and_then(|()| fs::create_dir(folder))))
}

fn fetch(repository: &Path, submodule: &Submodule, limit: Duration) -> Result<()> {
    let path = &submodule.path;
    let update = "GIT_TERMINAL_PROMPT=0 git --literal-pathspecs submodule --quiet update --init";
    let ran =
        run::within(run::shell_in(repository), &format!("{update} -- {}", quote(Path::new(path))), limit);
    if ran.exit == Exit::Status(0) {
        return Ok(());
    }
    Err(Code::Refused.because(
        format!(
            "No copy of the submodule {path} on this machine has its commit {}, and fetching it {}.\n{}",
            short_commit(&submodule.commit),
            ran.exit,
            text::end(&ran.output, 1000).trim_end()
        ),
        "Fetch that commit in the main checkout's copy of the submodule, and try again.",
    ))
}

/// Work that no commit of the project can carry: it is in a submodule, or in a repository made inside the checkout.
/// `base` is the commit that the work began from.
pub(crate) fn stranded(root: &Path, checkout: &Path, base: &str) -> Result<Vec<Finding>> {
    let mut found = stranded_in(checkout, &[root.to_owned()], base)?;
    for path in git::nested_repositories(checkout)? {
        if !content::is_empty_repository(&checkout.join(&path)) {
            let what = "there is a repository of its own, whose files no commit of the project holds";
            found.push(Finding { path, line: None, what: what.to_owned() });
        }
    }
    Ok(found)
}

/// `owners` are the main checkout's copies of `repository`.
fn stranded_in(repository: &Path, owners: &[PathBuf], base: &str) -> Result<Vec<Finding>> {
    let mut found = Vec::new();
    for submodule in submodules(repository)? {
        let (folder, copies, path) =
            (repository.join(&submodule.path), submodule.copies(owners), &submodule.path);
        let mut note = |what: String| found.push(Finding { path: path.clone(), line: None, what });
        if locate::common_directory(&folder).is_none() {
            if folder.read_dir().is_ok_and(|mut it| it.next().is_some()) {
                note("files were left in a submodule that is not checked out".to_owned());
            }
            continue;
        }
        let status = ["status", "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=dirty"];
        let status = git::act(&folder, &status)?;
        let changed = status.split('\0').filter_map(|it| it.get(3..)).filter(|it| !git::is_bytecode(it));
        let changed: Vec<String> = changed.map(String::from).collect();
        if !changed.is_empty() {
            note(format!("uncommitted work was left in the submodule: {}", text::some_of(&changed, 5)));
        }
        let began = git::act(repository, &["rev-parse", "--verify", "--quiet", &format!("{base}:{path}")]);
        let began = began.unwrap_or_else(|_| "HEAD".to_owned());
        let tips = git::act(&folder, &["rev-parse", "HEAD", "--branches", "--glob=refs/stas[h]"])?;
        for tip in tips.lines().filter(|tip| *tip != began && !copies.iter().any(|it| has(it, tip))) {
            if !git::act(&folder, &["rev-list", "--max-count=1", tip, "--not", "--remotes"])?.is_empty() {
                note(format!(
                    "the submodule has a commit, {}, that only this worktree has",
                    short_commit(tip)
                ));
                break;
            }
        }
        let deeper = stranded_in(&folder, &copies, &began)?;
        found.extend(deeper.into_iter().map(|it| Finding { path: format!("{path}/{}", it.path), ..it }));
    }
    Ok(found)
}
