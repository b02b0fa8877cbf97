//! What a handoff takes from a session's conversation and its restore points. Secrets are masked in all of it.

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Gist {
    /// Oldest first.
    pub owners: Vec<OwnersTurn>,
    pub plan: Option<Proposal>,
    /// Commands whose last run failed, with what each printed. Oldest first.
    pub failures: Vec<(String, String)>,
    pub last_words: Option<String>,
    /// What it last said and did, for a model to sum up.
    pub ending: String,
}

/// Something that a transcript has in the owner's name. A session can edit that file.
#[derive(Debug, Clone, PartialEq)]
pub enum OwnersTurn {
    Request(String),
    Answer {
        question: String,
        words: String,
    },
    /// A no at the harness's own prompt. `words` can be empty.
    Denial {
        call: String,
        words: String,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Proposal {
    pub text: String,
    /// `None` if the owner was not asked, or has not answered.
    pub is_approved: Option<bool>,
}

/// A change to one file that has been put back.
#[derive(Debug, Clone, PartialEq)]
pub struct Undone {
    pub path: String,
    /// The lines that it added and removed, each with its sign.
    pub lines: String,
}
