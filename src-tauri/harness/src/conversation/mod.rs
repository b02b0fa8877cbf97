//! Reads a conversation from a harness's own record, at a cost that does not grow with it. That is a file of JSON lines, or
//! rows of a database that are read as such.
//!
//! What a line shows depends only on it and on the lines near it, so every page agrees on it, and so does a search.

mod answered;
pub(crate) mod calls;
mod gist;
mod glance;
mod lanes;
mod lines;
mod page;
mod search;
mod shown;

use std::path::{Path, PathBuf};

use watchbill_core::model::{conversation::Part, harness::Harness};
use watchbill_core::prompts::steering;

use crate::fields::Fields;

pub(crate) use self::answered::with_answer;
pub(crate) use self::lines::{Place, find_near_end};
pub use self::{
    gist::gist,
    glance::{Glance, glance},
    lanes::{Lanes, lane},
    page::{notice, page},
    search::{Found, Phrase, search},
};

/// How one harness writes a conversation down.
pub struct Format {
    /// What a line shows, before secrets are masked. `None` for an unknown kind of line.
    pub(crate) read: fn(&Fields, &Place) -> Option<Vec<Part>>,
    /// For a line that an earlier one shows, as a call shows its output: text that only such earlier lines hold.
    pub(crate) adds_to: fn(&Fields) -> Vec<String>,
    /// The harness's own title for the session.
    pub(crate) title: fn(&Record) -> Option<String>,
    /// The folders, or the database, that hold the records of a session's lanes.
    pub(crate) lane_folders: fn(&Record) -> Vec<PathBuf>,
}

impl Format {
    pub(crate) const NONE: Self =
        Self { read: |_, _| None, adds_to: |_| Vec::new(), title: |_| None, lane_folders: |_| Vec::new() };
}

/// Where a session's or a lane's conversation is written.
#[derive(Debug, Clone)]
pub struct Record {
    pub harness: Harness,
    /// The session's.
    pub thread: String,
    pub path: PathBuf,
    /// Paths within it are shown without it.
    pub checkout: PathBuf,
    /// Where the file ended when it was found to have been cut short or rewritten.
    pub broken_at: Option<u64>,
}

impl Record {
    fn format(&self) -> &'static Format {
        &crate::adapter(self.harness).conversation
    }

    pub(crate) fn short(&self, path: &str) -> String {
        Path::new(path).strip_prefix(&self.checkout).map_or(path.to_owned(), |it| it.display().to_string())
    }
}

pub(crate) const INTERRUPTED: &str = "Interrupted.";

/// Whether this is how a hook ended a turn that the owner had interrupted.
pub(crate) fn is_interruption(text: &str) -> bool {
    text.lines().next().is_some_and(|it| it.contains(steering::INTERRUPTED))
}

pub(crate) fn note(text: impl Into<String>) -> Part {
    Part::Notice { text: text.into() }
}

/// What lies between the first `<tag>` and the last `</tag>`.
pub(crate) fn within<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.rsplit_once(&format!("</{tag}>"))?.0)
}

/// Whether the whole text is an element, of one of the `tags` that have spaces between them.
pub(crate) fn is_element(text: &str, tags: &str) -> bool {
    let text = text.trim();
    let tag = text.strip_prefix('<').and_then(|rest| rest.split(['>', ' ']).next());
    tag.is_some_and(|tag| is_listed(tags, tag) && text.ends_with('>'))
}

pub(crate) fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it == word)
}

/// What a hook added is shown only if it carried a reply.
pub(crate) fn carried(text: String) -> Option<Part> {
    holds_a_reply(&text).then_some(Part::Prompt { text })
}

/// The owner's reply, however it was wrapped on the way.
pub(crate) fn holds_a_reply(text: &str) -> bool {
    !steering::replies_in(text).is_empty()
}
