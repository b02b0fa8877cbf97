//! What the earlier parts of a command will have done by the time a later part runs.
//!
//! The gate looks at the disk before any of it has run, so this is what a look would miss.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::changes::{self, Change, Effect};
use super::{Question, Sweep, call::Call};
use crate::shell::{Folder, Word, listed, normalise};

/// Past this many, moves and branches are not followed one by one.
const MAX_FOLLOWED: usize = 64;

#[derive(Default)]
pub struct Earlier {
    /// Each moved source, with its destination where that is known.
    moves: Vec<(Change, Option<PathBuf>)>,
    names: BTreeSet<String>,
    made: BTreeSet<PathBuf>,
    /// The folder whose changes have just been stashed.
    stashed_in: Option<Folder>,
    stashed_untracked: bool,
    pub has_stashed: bool,
    /// What the first stash took, while it is the only one and has not been applied.
    pub stashed: Option<Vec<Question>>,
    /// Work has been put into a work tree, as by `git stash pop`.
    pub has_restored: bool,
    /// Staged changes have been left in the work tree alone.
    pub has_unstaged: bool,
    pub has_committed: bool,
    /// The branch that took such a commit may no longer be the one that is checked out.
    pub has_left_commit: bool,
    /// The branch that has been checked out.
    pub branch: Option<Word>,
    pub merged: Vec<String>,
    /// Branches that can no longer vouch for a commit.
    pub deleted_branches: Vec<String>,
}

impl Earlier {
    pub fn note(&mut self, call: &Call) {
        let options = &call.options;
        if call.program != "cd"
            && !call.changes.iter().any(|change| matches!(change.effect, Effect::Remove | Effect::RemoveTree))
        {
            let names =
                options.operands.iter().map(|word| word.file_name().split('.').next().unwrap_or_default());
            self.names.extend(names.map(str::to_owned));
        }
        let stays = call.is_git("add commit diff fetch log merge pull push status tag")
            || call.is_git("branch") && options.has("-d -D --delete");
        self.has_left_commit |= self.has_committed && call.program == "git" && !stays;
        if call.program == "mkdir" {
            self.made.extend(
                options.operands.iter().filter_map(|word| Some(normalise(&call.folder.resolve(word)?))),
            );
        }
        if call.program == "mv"
            || call.is_git("mv")
            || call.program == "rsync" && options.has("--remove-source-files")
        {
            self.note_move(call);
        }
        let is_bare = options.operands.is_empty() || options.before_dashes == Some(0);
        if call.is_git("stash") && listed("pop apply", call.operand(0)) {
            self.stashed = None;
        }
        if call.is_git("stash") && (is_bare || listed("push save", call.operand(0))) {
            self.stashed = stashed_by(call).filter(|_| !self.has_stashed && !self.has_restored);
            self.has_stashed = true;
            let is_partial =
                options.has("-p --patch -k --keep-index -S --staged") || !stashed_paths(call).is_empty();
            self.stashed_in = (!is_partial).then(|| call.folder.clone());
            self.stashed_untracked = options.has("-u --include-untracked -a --all");
        } else if call.is_git("stash") && call.operand(0) == "pop" || uncommits(call) {
            (self.has_restored, self.stashed_in) = (true, None);
        } else if call.is_git("stash") && call.operand(0) == "apply" {
            self.stashed_in = None;
        } else if call.is_git("reset") && !options.has("--hard")
            || call.is_git("restore") && options.has("-S --staged")
        {
            self.has_unstaged = true;
        } else if call.is_git("branch") && options.has("-D") && self.deleted_branches.len() < MAX_FOLLOWED {
            self.deleted_branches.extend(options.operands.iter().filter_map(Word::known).map(str::to_owned));
        } else if call.is_git("commit") {
            self.has_committed = true;
        } else if call.is_git("checkout switch")
            && options.before_dashes.is_none()
            && options.operands.len() == 1
        {
            self.branch = options.operands.first().filter(|word| word.text != ".").cloned();
        } else if call.is_git("merge")
            && !options.has("--squash --no-commit")
            && self.merged.len() < MAX_FOLLOWED
        {
            self.merged.extend(options.operands.iter().filter_map(Word::known).map(str::to_owned));
        }
    }

    fn note_move(&mut self, call: &Call) {
        let Some((sources, destination)) = changes::route(call) else { return };
        let destination = call.folder.resolve(destination).map(|path| normalise(&path));
        for word in sources.iter().take((MAX_FOLLOWED + 1).saturating_sub(self.moves.len())) {
            let source = Change {
                effect: Effect::RemoveTree,
                word: word.clone(),
                folder: call.folder.clone(),
                child: None,
                selection: None,
                mirror: None,
            };
            self.moves.push((source, destination.clone()));
        }
    }

    /// What may have been moved to or beneath this path. `None` when there is too much to follow.
    pub fn moved_into(&self, path: &Path) -> Option<Vec<&Change>> {
        // A glob is cut back to the folder that it starts in.
        let fixed: PathBuf = normalise(path)
            .iter()
            .take_while(|part| !part.to_string_lossy().contains(['*', '?', '[']))
            .collect();
        let lands = |source: &Change, destination: &PathBuf| {
            let is_many = source.word.pattern.is_some() && fixed.starts_with(destination);
            destination.starts_with(&fixed)
                || is_many
                || fixed.starts_with(destination.join(source.word.file_name()))
        };
        let moved = self
            .moves
            .iter()
            .filter(|(source, destination)| destination.as_ref().is_none_or(|to| lands(source, to)));
        (self.moves.len() <= MAX_FOLLOWED).then(|| moved.map(|(source, _)| source).collect())
    }

    /// Whether some command has named this folder, as `mkdir`, `git clone` or `tar` would.
    pub fn may_create(&self, folder: &Path) -> bool {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        name.contains("XXX") || self.names.contains(name.split('.').next().unwrap_or_default())
    }

    /// Whether `mkdir` has made this folder, or one inside it.
    pub fn has_made(&self, folder: &Path) -> bool {
        let folder = normalise(folder);
        self.made.range(folder.clone()..).next().is_some_and(|made| made.starts_with(&folder))
    }

    pub fn has_saved_changes(&self, call: &Call) -> bool {
        self.stashed_in
            .as_ref()
            .is_some_and(|folder| folder.path.is_some() && folder.path == call.folder.path)
    }

    pub fn has_saved_untracked(&self, call: &Call) -> bool {
        self.stashed_untracked && self.has_saved_changes(call)
    }
}

fn stashed_paths<'a>(call: &'a Call) -> &'a [Word] {
    match (call.options.before_dashes, call.operand(0)) {
        (Some(0), _) => &call.options.operands,
        (_, "push") => &call.options.operands[1..],
        _ => &[],
    }
}

/// Questions about the work that a `git stash` takes out of the checkout. `None` if that can't be told.
fn stashed_by(call: &Call) -> Option<Vec<Question>> {
    let (options, named) = (&call.options, stashed_paths(call));
    if options.has("-p --patch -S --staged --pathspec-from-file") || named.len() > MAX_FOLLOWED {
        return None;
    }
    let paths: Vec<String> = named.iter().map(|it| it.known().map(String::from)).collect::<Option<_>>()?;
    let staged = !options.has("-k --keep-index");
    let mut questions = vec![call.in_repository(|folder| {
        Some(Question::Uncommitted { folder, revision: None, paths: paths.clone(), staged })
    })];
    if options.has("-u --include-untracked -a --all") {
        let options = Vec::from_iter((!options.has("-a --all")).then(|| "--exclude-standard".to_owned()));
        let sweep = Sweep { options, paths, folders: true, repositories: false };
        questions.push(call.in_repository(|folder| Some(Question::Untracked { folder, sweep })));
    }
    Some(questions)
}

/// Whether it turns commits back into uncommitted changes.
fn uncommits(call: &Call) -> bool {
    let goes_back = call.options.has("--soft --mixed") || call.operand(0).contains(['~', '^']);
    call.is_git("reset") && goes_back && !call.options.has("--hard --keep --merge")
}
