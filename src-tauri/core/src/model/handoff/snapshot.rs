//! A handoff's content, in which the owner's words, what was seen and what was claimed are kept apart.

use serde::{Deserialize, Serialize};

use crate::base::{Type, limits, text};
use crate::{Code, Result, base::id::Digest};

pub const MOST_WORDS: usize = 2000;
/// What the owner typed into the handoff itself.
const NOTE: &str = "note";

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

words! {
    #[derive(Default)]
    ItemKind {
        /// Somebody said it, and Watchbill has not checked it.
        #[default]
        Claim = "claim",
        Seen = "seen",
        Request = "request",
        /// Its text is the owner's reason, and can be empty.
        Denial = "denial",
        /// By the owner's model.
        Summary = "summary",
    }
}

/// Something that the owner can tick in or out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Item {
    /// Unique in the handoff.
    pub key: String,
    #[serde(default)]
    pub kind: ItemKind,
    /// Where it comes from, such as "L-6" or "note 14".
    pub source: String,
    /// The command that was denied, or the question that was answered. It is the agent's text.
    #[serde(default)]
    pub about: Option<String>,
    pub text: String,
    pub included: bool,
    /// It comes from the session's conversation or its changes, which only the owner and the successor may read.
    #[serde(default)]
    pub is_private: bool,
}

impl Item {
    pub fn is_owners(&self) -> bool {
        matches!(self.kind, ItemKind::Request | ItemKind::Denial)
    }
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
    /// The sections as text. This is what the owner is shown, and what is sealed.
    pub markdown: String,
    /// The SHA-256 of `markdown`.
    pub digest: Digest,
    /// Without the owner's requests and denials, which only the limit in bytes bounds.
    pub words: u32,
    pub most_words: u32,
    /// The needed sections that are empty.
    pub missing: Vec<SectionName>,
}

/// A stretch of a handoff in one voice. Both the Markdown and what the successor is sent are made of these.
pub enum Passage<'a> {
    Owners { what: &'static str, words: &'a str },
    Others(String),
}

impl Passage<'_> {
    fn markdown(&self) -> String {
        match self {
            // Nothing is cleaned away, so the digest covers every byte that goes in the owner's voice.
            Self::Owners { what: NOTE, words } => format!("- Owner: {}\n", words.replace('\n', "\n  > ")),
            Self::Owners { what, words } => format!("- Owner ({what}): {}\n", words.replace('\n', "\n  > ")),
            Self::Others(lines) => lines.clone(),
        }
    }
}

impl Snapshot {
    pub fn of(source_title: &str, sections: Vec<Section>) -> Self {
        let title = format!("# Handoff from {}\n", text::one_line(source_title));
        let all: Vec<Passage> = sections.iter().flat_map(Section::passages).collect();
        let counted = all.iter().filter(|it| !matches!(it, Passage::Owners { what, .. } if *what != NOTE));
        let words = word_count(&title) + counted.map(|it| word_count(&it.markdown())).sum::<usize>();
        let markdown = title + &all.iter().map(Passage::markdown).collect::<String>();
        let empty = sections.iter().filter(|it| it.name.is_needed() && it.passages().is_empty());
        Self {
            missing: empty.map(|section| section.name).collect(),
            words: words as u32,
            most_words: MOST_WORDS as u32,
            digest: Digest::of(&markdown),
            markdown,
            sections,
        }
    }

    pub fn passages(&self) -> impl Iterator<Item = Passage<'_>> {
        let title = self.markdown.split_inclusive('\n').take(1).map(|it| Passage::Others(it.to_owned()));
        title.chain(self.sections.iter().flat_map(Section::passages))
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.sections.iter().flat_map(|section| &section.claims)
    }

    pub fn must_fit(&self) -> Result<()> {
        let excess = match self.words as usize {
            words if words > MOST_WORDS => format!("{words} words, and the limit is {MOST_WORDS}"),
            _ if self.markdown.len() > limits::BRIEF => {
                format!(
                    "{} KiB, and the limit is {}",
                    self.markdown.len().div_ceil(1024),
                    limits::BRIEF / 1024
                )
            }
            _ => return Ok(()),
        };
        Err(Code::TooLarge.because(
            format!("The handoff would have {excess}."),
            "Nothing was changed. Shorten it, or put the detail in a file and name that file.",
        ))
    }
}

impl Section {
    /// Each line says whose it is. Further lines of anybody's text are quoted, so that none can pass for another's.
    fn passages(&self) -> Vec<Passage<'_>> {
        let from_watchbill = if self.name == SectionName::FirstAction { "Suggested" } else { "Seen" };
        let (owners, others): (Vec<_>, Vec<_>) =
            self.claims.iter().filter(|item| item.included).partition(|item| item.is_owners());
        let mut all: Vec<Passage> = owners.into_iter().flat_map(passages_of).collect();
        all.extend(
            (!self.owner.trim().is_empty()).then(|| Passage::Owners { what: NOTE, words: &self.owner }),
        );
        all.extend(self.seen.iter().map(|fact| line(from_watchbill, fact)));
        all.extend(others.into_iter().flat_map(passages_of));
        if !all.is_empty() {
            all.insert(0, Passage::Others(format!("\n## {}\n\n", self.title)));
        }
        all
    }
}

fn passages_of(item: &Item) -> Vec<Passage<'_>> {
    let Item { kind, source, about, text: words, .. } = item;
    let owners = |what| (!words.trim().is_empty()).then_some(Passage::Owners { what, words });
    let (lead, own) = match (kind, about) {
        (ItemKind::Claim, _) => (Some(line(&format!("Claimed ({source})"), words)), None),
        (ItemKind::Seen, _) => (Some(line("Seen", words)), None),
        (ItemKind::Summary, _) => (
            Some(line(
                &format!("Summary by a model ({}), which can be wrong", text::one_line(source)),
                words,
            )),
            None,
        ),
        (ItemKind::Request, None) => (None, owners("request")),
        (ItemKind::Request, Some(question)) => (Some(line("The session asked", question)), owners("answer")),
        (ItemKind::Denial, call) => {
            (call.as_ref().map(|it| line("Denied by the owner", it)), owners("denial"))
        }
    };
    lead.into_iter().chain(own).collect()
}

fn line(label: &str, said: &str) -> Passage<'static> {
    Passage::Others(format!("- {label}: {}\n", text::hanging(said.trim())))
}

pub fn word_count(text: &str) -> usize {
    text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).count()
}
