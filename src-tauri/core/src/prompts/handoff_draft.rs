//! Drafts a handoff from the estate and git. It calls no model, so it works for a dead session too.

use crate::model::approval::{Approval, ApprovalState};
use crate::model::completion::{Gate, GateState};
use crate::model::handoff::{Item, Section, SectionName, Snapshot};
use crate::model::lane::{Lane, LaneState};
use crate::model::ledger::{Entry, EntryKind};
use crate::model::project::{Observed, TreeState};
use crate::model::record::{Record, RecordKind};
use crate::{base::text, model::checkpoint::TodoState, model::session::Session, prompts::packet};

/// A draft stops here, to leave the session and the owner room for their own words.
const DRAFT_WORDS: u32 = 1300;
const ITEM_BYTES: usize = 600;
const GOAL_BYTES: usize = 1500;
const FILES_NAMED: usize = 15;
/// Marks the items that the session added itself, which no drafting can find again.
const ADDED: &str = "added ";

pub struct Facts<'a> {
    pub session: &'a Session,
    /// The session's, as it stands now.
    pub gate: Option<Gate>,
    pub tree: Observed<TreeState>,
    pub goal: String,
    /// The names and commands of the policy's checks.
    pub checks: Vec<(String, String)>,
    /// One line for each commit since the session came to the checkout.
    pub commits: Vec<String>,
    /// These three are oldest first.
    pub entries: Vec<Entry>,
    pub records: Vec<Record>,
    pub approvals: Vec<Approval>,
    pub lanes: Vec<Lane>,
}

/// What the owner wrote and ticked in `earlier`, and what the session added, is kept.
pub fn compose(facts: &Facts, earlier: Option<&Snapshot>) -> Snapshot {
    let mut sections: Vec<Section> = SectionName::ALL.iter().map(|name| section(*name, facts)).collect();
    let mut undecided = Vec::new();
    for (index, section) in sections.iter_mut().enumerate() {
        let before = earlier.and_then(|snapshot| snapshot.sections.get(index));
        let known = before.map_or(&[][..], |before| &before.claims);
        for (place, item) in section.claims.iter_mut().enumerate() {
            match known.iter().find(|known| known.key == item.key) {
                Some(known) => item.included = known.included,
                None => undecided.push((place, index)),
            }
        }
        section.claims.extend(known.iter().filter(|item| item.key.starts_with(ADDED)).cloned());
        section.owner = before.map(|before| before.owner.clone()).unwrap_or_default();
    }
    // The oldest of each section go first, and unfinished work last.
    undecided.sort_by_key(|&(place, index)| (sections[index].name == SectionName::Unfinished, place));
    let mut snapshot = Snapshot::of(&facts.session.title, sections);
    for (place, index) in undecided {
        if snapshot.words <= DRAFT_WORDS {
            break;
        }
        snapshot.sections[index].claims[place].included = false;
        snapshot = Snapshot::of(&facts.session.title, snapshot.sections);
    }
    snapshot
}

/// For sealing: what was seen is brought up to date, and no claim comes in that the owner has not had before them.
pub fn with_fresh_facts(facts: &Facts, snapshot: &Snapshot) -> Snapshot {
    let refreshed = |section: &Section| Section { seen: seen(section.name, facts), ..section.clone() };
    Snapshot::of(&facts.session.title, snapshot.sections.iter().map(refreshed).collect())
}

pub fn addition(section: &Section, text: String) -> Item {
    let number = section.claims.iter().filter(|item| item.key.starts_with(ADDED)).count() + 1;
    Item {
        key: format!("{ADDED}{} {number}", section.name),
        source: "the session".to_owned(),
        text,
        included: true,
    }
}

fn section(name: SectionName, facts: &Facts) -> Section {
    Section {
        name,
        title: name.title().to_owned(),
        seen: seen(name, facts),
        claims: claims(name, facts),
        owner: String::new(),
    }
}

fn seen(name: SectionName, facts: &Facts) -> Vec<String> {
    let session = facts.session;
    let files = |what: &str, paths: &[String]| {
        (!paths.is_empty()).then(|| format!("{what}: {}", text::some_of(paths, FILES_NAMED)))
    };
    let gate = facts.gate.as_ref();
    match name {
        SectionName::Goal if facts.goal.trim().is_empty() => Vec::new(),
        SectionName::Goal => vec![format!("GOAL.md says:\n{}", text::clip(facts.goal.trim(), GOAL_BYTES))],
        SectionName::Acceptance => facts
            .checks
            .iter()
            .take(8)
            .map(|(name, run)| format!("the check \"{name}\" must pass: `{}`", text::clip(run, 200)))
            .collect(),
        SectionName::Allowed => {
            let standing =
                "no earlier approval carries over. Each irreversible command needs the owner's button again";
            facts.approvals.iter().filter_map(decision).chain([standing.to_owned()]).collect()
        }
        SectionName::WorkingState => {
            let place = format!("{} {}", session.checkout.display(), packet::describe_tree(&facts.tree));
            let dirty = facts.tree.known().and_then(|tree| files("uncommitted", &tree.dirty));
            let ended = session.ending.map(|ending| format!("the session is closed ({ending})"));
            [Some(place), dirty, files("it touched, newest first", &session.touched), ended]
                .into_iter()
                .flatten()
                .collect()
        }
        SectionName::Progress => {
            let commits = facts.commits.iter().map(|commit| format!("commit {}", text::clip(commit, 120)));
            commits.chain(gate.map(|gate| format!("its last gate: {}", gate.line()))).collect()
        }
        SectionName::LiveWork => {
            let running = facts.lanes.iter().filter(|lane| lane.state == LaneState::Running);
            let release = session.release.map(|release| format!("release of its runtime: {release}"));
            running
                .take(8)
                .map(|lane| format!("a lane still runs: {}", lane.label()))
                .chain(release)
                .collect()
        }
        SectionName::Unfinished => {
            let task = session.tracking.assignment.as_ref().filter(|work| !work.has_reported);
            let task = task.map(|work| {
                format!("task {}, which you are given once you have acknowledged this", work.task)
            });
            task.into_iter()
                .chain(failing_check(facts).map(|line| format!("a check fails: {line}")))
                .collect()
        }
        SectionName::FirstAction => vec![first_action(facts)],
        SectionName::Decisions | SectionName::FailedAttempts => Vec::new(),
    }
}

fn decision(approval: &Approval) -> Option<String> {
    let outcome = match approval.state {
        ApprovalState::Denied => "denied",
        ApprovalState::Used | ApprovalState::Approved | ApprovalState::Expired => "approved, once,",
        ApprovalState::Waiting | ApprovalState::Unanswered => "has not answered",
        _ => return None,
    };
    let words = approval
        .words
        .as_ref()
        .map(|words| format!(", saying: {}", text::clip(words, 300)))
        .unwrap_or_default();
    Some(format!("the owner {outcome} `{}`{words}", approval.summary))
}

fn failing_check(facts: &Facts) -> Option<String> {
    let gate = facts.gate.as_ref();
    gate.filter(|gate| matches!(gate.state, GateState::Red | GateState::NotEarned)).map(|gate| gate.line())
}

fn first_action(facts: &Facts) -> String {
    let session = facts.session;
    let look = match facts.tree {
        Observed::Unsupported => "look through the folder",
        _ => "run `git status` and `git diff`, and compare them with the working state above",
    };
    let next =
        match (failing_check(facts), session.tracking.plan.unfinished().next(), session.touched.first()) {
            (Some(_), ..) => "run the failing check, and mend its cause".to_owned(),
            (_, Some(todo), _) => format!("go on with the to-do \"{}\"", todo.text),
            (_, _, Some(file)) => format!("read {file}, which was changed last, and go on from there"),
            _ => "take the next step toward the goal".to_owned(),
        };
    format!("in {}, {look}. Then {next}.", session.checkout.display())
}

fn claims(name: SectionName, facts: &Facts) -> Vec<Item> {
    let plan = &facts.session.tracking.plan;
    let item = |key: String, source: String, said: &str, evidence: Option<&String>| {
        let evidence = evidence.map(|it| format!(" (evidence: {})", text::clip(it, 200))).unwrap_or_default();
        Item { key, source, text: text::clip(said, ITEM_BYTES) + &evidence, included: true }
    };
    let entries = |kinds: &'static [EntryKind]| {
        let those = facts.entries.iter().filter(move |entry| kinds.contains(&entry.kind));
        those.map(|it| {
            item(
                format!("entry {}", it.seq),
                format!("{} {}", it.kind, it.seq),
                &it.text,
                it.evidence.as_ref(),
            )
        })
    };
    let records = |kinds: &'static [RecordKind]| {
        let those = facts.records.iter().filter(move |record| kinds.contains(&record.kind));
        those.map(|it| item(it.id.to_string(), it.id.to_string(), &it.text, it.evidence.as_ref()))
    };
    let todos = |state: TodoState, source: &'static str| {
        let those = plan.todos.iter().enumerate().filter(move |(_, todo)| todo.state == state);
        those.map(move |(place, todo)| {
            item(format!("to-do {place} {}", todo.text), source.to_owned(), &todo.text, None)
        })
    };
    match name {
        SectionName::Goal => plan
            .goal
            .iter()
            .map(|goal| item("goal".to_owned(), "its own goal".to_owned(), goal, None))
            .collect(),
        SectionName::Acceptance => records(&[RecordKind::Test]).collect(),
        SectionName::Progress => entries(&[EntryKind::Ship, EntryKind::Note, EntryKind::Closeout])
            .chain(todos(TodoState::Done, "done"))
            .collect(),
        SectionName::Decisions => {
            records(&[RecordKind::Decision, RecordKind::Learning, RecordKind::Finding]).collect()
        }
        SectionName::FailedAttempts => entries(&[EntryKind::Correction]).collect(),
        SectionName::Unfinished => todos(TodoState::InProgress, "under way")
            .chain(todos(TodoState::Pending, "to do"))
            .chain(records(&[RecordKind::Open]))
            .collect(),
        _ => Vec::new(),
    }
}
