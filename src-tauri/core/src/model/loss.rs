//! What a command would destroy, and what was saved of it.

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::{base::text, base::time::Timestamp, model::point::PointId};

/// How many files a card names. The rest are only counted.
pub const FILES_NAMED: usize = 50;

words! {
    /// Why git has no copy of a file as it is.
    FileStanding {
        Changed = "changed",
        Untracked = "untracked",
        Ignored = "ignored",
        /// It is in no checkout.
        Outside = "outside",
    }
}

words! {
    /// What alone holds some commits.
    Keeper {
        Branch = "branch",
        Stash = "stash",
        Remote = "remote",
        Clone = "clone",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct LostFile {
    pub path: String,
    pub standing: FileStanding,
    /// Added and removed since the last commit, or all of a file that has none. `None` if binary or very large.
    pub lines: Option<u32>,
    pub bytes: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct LostCommits {
    pub keeper: Keeper,
    pub name: String,
    pub count: u32,
    pub tip: String,
    /// Of the newest few.
    pub subjects: Vec<String>,
    /// When a remote was last heard from, if git recorded that. It can have moved since.
    pub as_of: Option<Timestamp>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Loss {
    /// The first [`FILES_NAMED`].
    pub files: Vec<LostFile>,
    pub file_count: u32,
    /// How many of them git has no version of.
    pub untracked_count: u32,
    pub lines: u32,
    pub commits: Vec<LostCommits>,
    /// The parts of the command whose effect is unknown. Undo does not cover them.
    pub unmeasured: Vec<String>,
    /// What is known to be at stake and can't be saved, each with the reason.
    pub unsaved: Vec<String>,
    /// Local work is saved before the command runs.
    pub saves_work: bool,
    /// A remote branch's old tip is kept.
    pub saves_tip: bool,
    pub keep_days: u32,
    /// It is asked again, because a yes was given to less.
    pub has_grown: bool,
}

impl Loss {
    /// Whether a yes to `shown` falls short of this. Less of one thing does not make up for more of another.
    pub fn exceeds(&self, shown: &Self) -> bool {
        let named_all = shown.files.len() == shown.file_count as usize;
        let is_more = |file: &LostFile| match shown.files.iter().find(|it| it.path == file.path) {
            Some(was) if file.lines.is_none() => file.bytes > was.bytes,
            Some(was) => file.lines > was.lines,
            None => named_all,
        };
        let are_more = |now: &LostCommits| {
            let covers = |was: &LostCommits| was.tip == now.tip && was.count >= now.count;
            now.count > 0 && !shown.commits.iter().any(covers)
        };
        self.file_count > shown.file_count
            || self.lines > shown.lines
            || self.files.iter().any(is_more)
            || self.commits.iter().any(are_more)
            || self.unmeasured.iter().any(|part| !shown.unmeasured.contains(part))
            || self.unsaved.iter().any(|part| !shown.unsaved.contains(part))
    }

    /// For a harness's own prompt, once the saving is done.
    pub fn in_words(&self) -> String {
        let mut parts = Vec::new();
        if self.file_count > 0 {
            let files = text::count(self.file_count as usize, "file");
            let lines = text::count(self.lines as usize, "line");
            parts.push(if self.lines > 0 { format!("{files} ({lines})") } else { files });
        }
        let commits = self.commits.iter().filter(|it| it.count > 0);
        parts
            .extend(commits.map(|it| format!("{} of {}", text::count(it.count as usize, "commit"), it.name)));
        let lost = if parts.is_empty() {
            String::new()
        } else {
            format!("It would lose {}. ", text::some_of(&parts, 3))
        };
        let undo = match (self.saves_work, self.unmeasured.is_empty() && self.unsaved.is_empty()) {
            (true, true) => "The work is saved, and Undo in Watchbill's Inbox brings it back.",
            (true, false) => "Only part of it can be undone.",
            (false, _) if self.saves_tip => "The tip that was last fetched is kept, in Watchbill's Inbox.",
            (false, _) => "It can't be undone.",
        };
        format!("{lost}{undo}")
    }
}

words! {
    SavedState {
        /// It holds what was there before the command.
        Kept = "KEPT",
        /// The work is back, and it holds what that replaced.
        Undone = "UNDONE",
        Expired = "EXPIRED",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Saved {
    pub state: SavedState,
    /// Names what the button would bring back, so that a double click acts once.
    pub snapshot: String,
    pub expires_at: Timestamp,
    /// For the owner to run: each puts a remote branch back at its old tip.
    pub commands: Vec<String>,
    /// What the last press left as it was, each with the reason.
    #[serde(default)]
    pub skipped: Vec<String>,
    /// `None` once it has expired, and until what format 5 saved has been taken into the store.
    #[specta(skip)]
    pub points: Option<SavedPoints>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SavedPoints {
    /// What differs between this and `after` is what the command did.
    pub before: PointId,
    pub after: Option<PointId>,
    /// Format 5 saved only what the command was to destroy, so all of `before` is put back.
    pub is_partial: bool,
    /// What the button brings back.
    pub restores: PointId,
    /// What was there before a press that was cut short.
    pub interrupted: Option<PointId>,
}

impl SavedPoints {
    pub fn from(before: PointId) -> Self {
        Self { before, after: None, is_partial: false, restores: before, interrupted: None }
    }
}
