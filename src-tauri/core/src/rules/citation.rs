//! What in an entry's text or evidence can be looked up, and what the looking can find.

use std::fmt;

use crate::base::{id::RecordId, text};

#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    Entry(i64),
    Record(RecordId),
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entry(seq) => write!(out, "entry {seq}"),
            Self::Record(id) => write!(out, "{id}"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Flaw {
    NoCommit,
    /// The commit of a finished step has been dropped, or rebased.
    NoBranch,
    NoFile,
}

/// Something that an entry or a record rests on, and that is no longer so.
#[derive(Debug, Clone, PartialEq)]
pub struct Doubt {
    pub source: Source,
    pub flaw: Flaw,
    /// The commit or the file.
    subject: String,
}

impl Doubt {
    pub fn new(source: &Source, flaw: Flaw, subject: &str) -> Self {
        Self { source: source.clone(), flaw, subject: subject.to_owned() }
    }

    pub fn in_words(&self) -> String {
        let commit = text::short_commit(&self.subject);
        match self.flaw {
            Flaw::NoCommit => format!("cites {commit}, which is no commit here"),
            Flaw::NoBranch => format!("shipped {commit}, which no branch holds"),
            Flaw::NoFile => format!("cites {}, which is not there", text::clip(&self.subject, 120)),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Citation<'a> {
    Commit(&'a str),
    File(&'a str),
}

/// Evidence that is one word names a commit or a file. Anything longer, such as a command, can't be looked up.
pub fn in_evidence(evidence: &str) -> Vec<Citation<'_>> {
    match evidence.split_whitespace().collect::<Vec<_>>()[..] {
        [word] if is_commit(word) => vec![Citation::Commit(word)],
        [word] if is_path(word) => word.split([':', '#']).take(1).map(Citation::File).collect(),
        _ => in_prose(evidence),
    }
}

/// Many things are written in hex, so in prose only what follows "commit", "at" or "in" is taken for a commit.
pub fn in_prose(text: &str) -> Vec<Citation<'_>> {
    let words: Vec<&str> =
        text.split_whitespace().map(|word| word.trim_matches(|it: char| !it.is_alphanumeric())).collect();
    let cites =
        |pair: &&[&str]| ["commit", "at", "in"].contains(&&*pair[0].to_lowercase()) && is_commit(pair[1]);
    words.windows(2).filter(cites).map(|pair| Citation::Commit(pair[1])).collect()
}

/// A score such as 12/12 and a version such as v1.2 are not paths.
fn is_path(word: &str) -> bool {
    let follows = |mark| word.split(mark).skip(1).any(|part: &str| part.starts_with(char::is_alphabetic));
    !word.contains("://") && (follows('.') || word.contains('/') && word.contains(char::is_alphabetic))
}

fn is_commit(word: &str) -> bool {
    matches!(word.len(), 7..=12 | 40)
        && word.bytes().all(|byte| byte.is_ascii_hexdigit())
        && word.bytes().any(|byte| byte.is_ascii_digit())
        && (word.len() == 40 || word.bytes().any(|byte| byte.is_ascii_alphabetic()))
}
