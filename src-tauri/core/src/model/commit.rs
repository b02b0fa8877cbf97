//! Whose a commit is. Git does not say, since the owner and every session commit under one name.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The commits that a running call is about to make in one checkout.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Expected {
    pub checkout: PathBuf,
    /// The newest line of HEAD's reflog as the call began.
    pub since: Option<String>,
    /// How the subjects begin that its command spells out.
    pub subjects: Vec<String>,
    /// How many more it makes, with a message from elsewhere.
    pub unnamed: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Commit {
    pub id: String,
    pub subject: String,
    pub is_amended: bool,
}

impl Expected {
    /// A `commit-msg` hook can add to a subject.
    fn names(&self, commit: &Commit) -> bool {
        self.subjects.iter().any(|it| commit.subject.contains(it))
    }

    /// Its own among those written while it ran, beside other sessions' calls. In doubt a commit is nobody's.
    /// Until the call `has_ended` there is no telling when it stopped running, or whether it ever ran.
    pub fn own<'a>(&self, written: &'a [Commit], others: &[&Self], has_ended: bool) -> Vec<&'a Commit> {
        let is_exactly = |call: &Self, commit: &Commit| call.subjects.contains(&commit.subject);
        let is_named = |commit: &Commit| {
            is_exactly(self, commit) || self.names(commit) && !others.iter().any(|it| it.names(commit))
        };
        let is_unclaimed = |commit: &Commit| !self.names(commit) && !others.iter().any(|it| it.names(commit));
        let takes_the_rest = has_ended
            && others.iter().all(|it| it.unnamed == 0)
            && written.iter().filter(|it| is_unclaimed(it)).count() <= self.unnamed;
        written.iter().filter(|it| is_named(it) || takes_the_rest && is_unclaimed(it)).collect()
    }
}
