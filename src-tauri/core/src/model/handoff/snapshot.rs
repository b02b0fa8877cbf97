//! A handoff's content, in which what was seen is kept apart from what was claimed.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::base::{limits, text};
use crate::{Code, Result, base::id::Digest};

pub const MOST_WORDS: usize = 2000;

words! {
    SectionName {
        Goal = "goal",
        Acceptance = "acceptance",
        Allowed = "allowed",
        WorkingState = "working_state",
        Progress = "progress",
        Decisions = "decisions",
        FailedAttempts = "failed_attempts",
        LiveWork = "live_work",
        Unfinished = "unfinished",
        FirstAction = "first_action",
    }
}

impl SectionName {
    pub fn title(self) -> &'static str {
        match self {
            Self::Goal => "Goal",
            Self::Acceptance => "Acceptance",
            Self::Allowed => "What the owner has and has not allowed",
            Self::WorkingState => "Working state",
            Self::Progress => "Progress, with evidence",
            Self::Decisions => "Decisions and learnings",
            Self::FailedAttempts => "Failed attempts",
            Self::LiveWork => "Live work",
            Self::Unfinished => "Unfinished work",
            Self::FirstAction => "First safe action",
        }
    }

    /// A successor has to guess without it.
    fn is_needed(self) -> bool {
        matches!(self, Self::Goal | Self::Acceptance | Self::Progress | Self::Unfinished | Self::FirstAction)
    }
}

/// Something that somebody said: a ledger entry, a record, a to-do, or the session's own addition.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Item {
    /// Unique in the handoff.
    pub key: String,
    /// Where it comes from, such as "L-6" or "entry 14".
    pub source: String,
    pub text: String,
    pub included: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Section {
    pub name: SectionName,
    pub title: String,
    /// What Watchbill observed itself.
    pub seen: Vec<String>,
    pub claims: Vec<Item>,
    /// What the owner wrote.
    pub owner: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Snapshot {
    pub sections: Vec<Section>,
    /// The sections as text. This is what is sealed, and what the successor reads.
    pub markdown: String,
    /// The SHA-256 of `markdown`.
    pub digest: Digest,
    pub words: u32,
    pub most_words: u32,
    /// The needed sections that are empty.
    pub missing: Vec<SectionName>,
}

impl Snapshot {
    pub fn of(source_title: &str, sections: Vec<Section>) -> Self {
        let bodies: Vec<String> = sections.iter().map(body).collect();
        let mut markdown = format!("# Handoff from {}\n", text::one_line(source_title));
        for (section, body) in sections.iter().zip(&bodies).filter(|(_, body)| !body.is_empty()) {
            markdown += &format!("\n## {}\n\n{body}", section.title);
        }
        let empty = sections
            .iter()
            .zip(&bodies)
            .filter(|(section, body)| section.name.is_needed() && body.is_empty());
        Self {
            missing: empty.map(|(section, _)| section.name).collect(),
            words: markdown.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).count()
                as u32,
            most_words: MOST_WORDS as u32,
            digest: Digest::of(&markdown),
            markdown,
            sections,
        }
    }

    pub fn must_fit(&self) -> Result<()> {
        limits::within("The handoff", self.markdown.len(), limits::BRIEF)?;
        if self.words as usize <= MOST_WORDS {
            return Ok(());
        }
        Err(Code::TooLarge.because(
            format!("The handoff would have {} words, and the limit is {MOST_WORDS}.", self.words),
            "Shorten it, or put the detail in a file and name that file.",
        ))
    }
}

/// Each line says whose it is. Further lines of anybody's text are quoted, so that none can pass for another's.
fn body(section: &Section) -> String {
    let line = |label: &str, said: &str| format!("- {label}: {}\n", text::hanging(said.trim()));
    let from_watchbill = if section.name == SectionName::FirstAction { "Suggested" } else { "Seen" };
    let owner = (!section.owner.trim().is_empty()).then(|| line("Owner", &section.owner));
    let seen = section.seen.iter().map(|fact| line(from_watchbill, fact));
    let claims = section
        .claims
        .iter()
        .filter(|item| item.included)
        .map(|item| line(&format!("Claimed ({})", item.source), &item.text));
    owner.into_iter().chain(seen).chain(claims).collect()
}
