//! A task's pull request: what Watchbill pushed, and what it last saw on GitHub.

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::{Error, base::time::Timestamp};

words! {
    PullRequestState {
        Open = "OPEN",
        Closed = "CLOSED",
        Merged = "MERGED",
    }
}

words! {
    /// What keeps an open pull request from being merged, the most pressing first.
    Holdup {
        Check = "CHECK",
        Conflict = "CONFLICT",
        Review = "REVIEW",
    }
}

impl Holdup {
    /// Completes "The pull request …".
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Check => "fails a check",
            Self::Conflict => "conflicts with its target",
            Self::Review => "has a request for changes",
        }
    }
}

/// A git remote, and the repository on GitHub that it stands for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct GitHubRemote {
    pub remote: String,
    pub host: String,
    /// As `owner/name`.
    pub repository: String,
    /// GitHub's own, which outlasts a change of name.
    pub id: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct PullRequestRoute {
    /// Has the target branch, and gets the pull request.
    pub base: GitHubRemote,
    /// Gets the push. It differs from `base` for a fork.
    pub head: GitHubRemote,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Pushed {
    pub commit: String,
    /// The audited commit. It has the same files, and differs only if it was made again as the owner's.
    pub audited: String,
}

/// It holds nobody's words, which are in a [`PullRequestLook`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct PullRequest {
    pub route: PullRequestRoute,
    pub branch: String,
    /// The task's target when the pull request was last opened or updated.
    pub target: String,
    /// Oldest first. Each is stored before its push, so that after a kill the branch is known to be Watchbill's.
    pub pushes: Vec<Pushed>,
    /// The last commit on the branch that somebody else pushed.
    pub theirs: Option<String>,
    /// The audited commit whose work the branch was last seen to take.
    pub holds: Option<String>,
    /// `None` until GitHub has been seen to have it.
    pub number: Option<u32>,
    pub state: Option<PullRequestState>,
    pub holdup: Option<Holdup>,
    /// The keys of the checks and remarks that have gone back to a worker.
    pub sent: Vec<String>,
    /// Why the local target branch lacks what was merged.
    pub not_here: Option<String>,
}

impl PullRequest {
    pub fn new(route: PullRequestRoute, branch: String, target: String) -> Self {
        Self {
            route,
            branch,
            target,
            pushes: Vec::new(),
            theirs: None,
            holds: None,
            number: None,
            state: None,
            holdup: None,
            sent: Vec::new(),
            not_here: None,
        }
    }

    pub fn has_pushed(&self, commit: &str) -> bool {
        self.pushes.iter().any(|it| it.commit == commit)
    }

    /// A push that was cut short may have gone through, which a look can show.
    pub fn take_in(&mut self, look: &PullRequestLook) {
        (self.number, self.state) = (Some(look.number), Some(look.state));
        if let Some(last) = self.pushes.last().filter(|it| it.commit == look.head) {
            self.holds = Some(last.audited.clone());
        }
    }

    pub fn url(&self) -> Option<String> {
        let GitHubRemote { host, repository, .. } = &self.route.base;
        self.number.map(|number| format!("https://{host}/{repository}/pull/{number}"))
    }

    /// What stopping its task leaves behind on GitHub.
    pub fn left_behind(&self) -> String {
        match (self.number, self.state) {
            (None, _) => format!("The branch {} may be on GitHub, with a pull request", self.branch),
            (Some(number), Some(PullRequestState::Merged)) => format!("Pull request #{number} was merged"),
            (Some(number), Some(PullRequestState::Closed)) => format!("Pull request #{number} was closed"),
            (Some(number), _) => {
                format!("Pull request #{number} is left on GitHub, where it was last seen open")
            }
        }
    }
}

words! {
    CheckOutcome {
        Failed = "FAILED",
        Running = "RUNNING",
        /// Cancelled or stale, or a result that this version does not know.
        Unknown = "UNKNOWN",
        Passed = "PASSED",
        Skipped = "SKIPPED",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct PullRequestCheck {
    /// Names this run of it.
    pub key: String,
    pub name: String,
    pub outcome: CheckOutcome,
    /// What it says of itself.
    pub summary: String,
    /// The job, if GitHub Actions ran it.
    pub job: Option<String>,
    /// The end of a failed job's log.
    pub log: Option<String>,
}

words! {
    RemarkKind {
        Approval = "APPROVAL",
        ChangesRequested = "CHANGES_REQUESTED",
        Comment = "COMMENT",
    }
}

/// A review or a comment. Anyone who can see the repository can write one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Remark {
    pub key: String,
    pub kind: RemarkKind,
    pub author: String,
    /// The file and line, for a comment on the diff.
    pub place: Option<String>,
    pub is_resolved: bool,
    pub text: String,
    pub at: Timestamp,
}

/// Its texts are others' words: masked, cut to size, and only ever data.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct PullRequestLook {
    pub at: Timestamp,
    pub number: u32,
    pub state: PullRequestState,
    pub head: String,
    /// The commit that holds the work, once it is merged.
    pub merged_as: Option<String>,
    pub has_conflict: bool,
    /// Those of `head`, failures first.
    pub checks: Vec<PullRequestCheck>,
    /// Oldest first.
    pub remarks: Vec<Remark>,
    /// GitHub has more checks or remarks than these.
    pub has_more: bool,
    /// What GitHub said, if it gave only a part of what was asked for.
    pub withheld: Option<String>,
}

impl PullRequestLook {
    /// A pull request whose commits were pushed straight to its target can have no merge commit.
    pub fn merged_commit(&self) -> &str {
        self.merged_as.as_ref().unwrap_or(&self.head)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct PullRequestNews {
    pub look: Option<PullRequestLook>,
    /// Why there is no later look.
    pub failure: Option<Error>,
    pub changed_at: Timestamp,
}

/// What the owner chose to send to the worker.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Feedback {
    /// Of checks and remarks.
    pub keys: Vec<String>,
    pub conflict: bool,
    /// The owner's own words.
    pub note: String,
}
