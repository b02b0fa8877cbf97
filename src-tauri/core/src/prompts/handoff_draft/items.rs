//! The items of a handoff's draft, each of which the owner can leave out.

use std::collections::BTreeSet;

use super::Facts;
use crate::base::{id::Digest, limits, text};
use crate::model::advice::Advice;
use crate::model::approval::{ApprovalKind, ApprovalState};
use crate::model::checkpoint::TodoState;
use crate::model::completion::CheckRun;
use crate::model::handoff::{Gist, Item, ItemKind, OwnersTurn, Section, SectionName, word_count};
use crate::model::ledger::{Entry, EntryKind};
use crate::model::{record::RecordKind, task::Attempt, task::Task, task::TaskState};
use crate::prompts::packet;

/// The key of the goal that the session gave itself.
pub const OWN_GOAL: &str = "goal";
const PLAN: &str = "plan";
const ADDED: &str = "added ";
const CHECK: &str = "check ";

const CLAIM_BYTES: usize = 600;
const LAST_WORDS_BYTES: usize = 1200;
const TASK_BYTES: usize = 2000;
const PLAN_BYTES: usize = 4000;
const UNDONE_BYTES: usize = 400;
const OUTPUT_BYTES: usize = 800;
const OUTPUT_LINES: usize = 15;

pub(super) fn of(name: SectionName, facts: &Facts) -> Vec<Item> {
    let (nothing, own_goal) = ((Gist::default(), Vec::new()), &facts.session.tracking.plan.goal);
    let (gist, undone) = facts.private.as_ref().unwrap_or(&nothing);
    let mut all = inherited(name, facts);
    match name {
        SectionName::Goal => {
            all.extend(gist.owners.iter().filter_map(request));
            all.extend(facts.tasks.iter().map(task));
            all.extend(facts.tasks.iter().flat_map(|it| &it.attempts).flat_map(corrections));
            all.extend(own_goal.iter().map(|goal| claim(OWN_GOAL.to_owned(), "its own goal", goal)));
        }
        SectionName::Acceptance => all.extend(records(facts, &[RecordKind::Test])),
        SectionName::Allowed => all.extend(denials(facts, gist)),
        SectionName::Progress => {
            all.extend(entries(facts, &[EntryKind::Ship, EntryKind::Note, EntryKind::Closeout]));
            all.extend(todos(facts, TodoState::Done, "done"));
            let last = gist.last_words.iter().map(|words| shortened(words, LAST_WORDS_BYTES));
            all.extend(last.map(|words| private(claim("last words".to_owned(), "its last words", &words))));
        }
        SectionName::Decisions => {
            all.extend(records(facts, &[RecordKind::Decision, RecordKind::Learning, RecordKind::Finding]));
        }
        SectionName::FailedAttempts => {
            all.extend(entries(facts, &[EntryKind::Correction]));
            all.extend(undone.iter().map(|it| {
                let lines = shortened(&it.lines, UNDONE_BYTES);
                let said = format!("this change to {} was made, and then undone:\n{lines}", it.path);
                private(seen(keyed("undone", &said), &said))
            }));
        }
        SectionName::Unfinished => {
            all.extend(facts.tasks.iter().filter_map(sent_back));
            all.extend(plan(facts, gist));
            all.extend(todos(facts, TodoState::InProgress, "under way"));
            all.extend(todos(facts, TodoState::Pending, "to do"));
            all.extend(records(facts, &[RecordKind::Open]));
            all.extend(failures(facts, gist));
        }
        SectionName::WorkingState | SectionName::LiveWork | SectionName::FirstAction => {}
    }
    all
}

/// Of two with one key, the later stands.
pub(super) fn once_each(mut items: Vec<Item>) -> Vec<Item> {
    let mut keys = BTreeSet::new();
    items.reverse();
    items.retain(|item| keys.insert(item.key.clone()));
    items.reverse();
    items
}

/// No drafting can find it again.
pub(super) fn is_added(item: &Item) -> bool {
    item.key.starts_with(ADDED) || item.kind == ItemKind::Summary
}

pub(super) fn is_failing_check(item: &Item) -> bool {
    item.key.starts_with(CHECK)
}

/// What a session adds to its own draft.
pub fn addition(section: &Section, text: &str) -> Item {
    let number = section.claims.iter().filter(|item| item.key.starts_with(ADDED)).count() + 1;
    claim(format!("{ADDED}{} {number}", section.name), "the session", text)
}

pub fn summary(advice: &Advice) -> Item {
    let cut = if advice.is_cut { " [the model was stopped here]" } else { "" };
    let said = claim("summary".to_owned(), &advice.model, &format!("{}{cut}", advice.text));
    private(Item { kind: ItemKind::Summary, ..said })
}

/// Takes what the owner unticked in a handoff out of its successor's packet.
pub fn leave_out(packet: &mut packet::Facts, keys: &BTreeSet<String>) {
    for record in packet.records.extract_if(.., |it| keys.contains(it.id.as_str())) {
        // Or the successor would be told that there is more to fetch.
        let counted = packet.counts.iter_mut().filter(|(kind, _)| *kind == record.kind);
        counted.for_each(|(_, count)| *count = count.saturating_sub(1));
    }
    for entries in [&mut packet.ledger, &mut packet.latest] {
        let left_out = entries.extract_if(.., |it| keys.contains(&entry_key(it))).count();
        packet.ledger_length = packet.ledger_length.saturating_sub(left_out);
    }
}

fn entry_key(entry: &Entry) -> String {
    format!("entry {}", entry.seq)
}

fn claim(key: String, source: &str, text: &str) -> Item {
    let (source, text) = (source.to_owned(), text.to_owned());
    Item { key, kind: ItemKind::Claim, source, about: None, text, included: true, is_private: false }
}

fn seen(key: String, text: &str) -> Item {
    Item { kind: ItemKind::Seen, ..claim(key, "Watchbill", text) }
}

fn private(item: Item) -> Item {
    Item { is_private: true, ..item }
}

/// Its key comes from its words, so words that were changed in the transcript are a new item.
fn owners(kind: ItemKind, source: &str, about: Option<&String>, words: &str) -> Item {
    let key = keyed(kind.as_str(), &format!("{}\n{words}", about.map_or("", String::as_str)));
    Item { kind, about: about.cloned(), ..claim(key, source, words) }
}

fn keyed(what: &str, text: &str) -> String {
    format!("{what} {}", &Digest::of(text).as_str()[..32])
}

/// Says how much is missing, so that nobody takes the start for the whole.
fn shortened(whole: &str, bytes: usize) -> String {
    match whole.split_at(whole.floor_char_boundary(bytes)) {
        (_, "") => whole.to_owned(),
        (start, rest) => format!("{start}… [{} left out]", text::count(word_count(rest).max(1), "word")),
    }
}

/// The owner's words and the plan, as far as the owner sent them to this session.
fn inherited(name: SectionName, facts: &Facts) -> Vec<Item> {
    const SOURCE: &str = "an earlier handoff";
    let mut all = Vec::new();
    for section in facts.inherited.iter().flat_map(|it| &it.sections).filter(|it| it.name == name) {
        for item in section.claims.iter().filter(|it| it.included && (it.is_owners() || it.key == PLAN)) {
            let source = if item.is_owners() { SOURCE } else { "the plan of an earlier session" };
            all.push(Item { source: source.to_owned(), ..item.clone() });
        }
        if !section.owner.trim().is_empty() {
            let note = owners(ItemKind::Request, SOURCE, None, &section.owner);
            all.push(Item { key: format!("{name} {}", note.key), ..note });
        }
    }
    all
}

fn request(turn: &OwnersTurn) -> Option<Item> {
    let (question, words) = match turn {
        OwnersTurn::Request(words) => (None, words),
        OwnersTurn::Answer { question, words } => (Some(question), words),
        OwnersTurn::Denial { .. } => return None,
    };
    Some(private(match words.len() {
        ..=limits::BRIEF => owners(ItemKind::Request, "its transcript", question, words),
        _ => {
            let start = shortened(words, CLAIM_BYTES);
            let said =
                format!("a request is too long to carry, so ask the owner for it. It begins:\n{start}");
            seen(keyed("long request", words), &said)
        }
    }))
}

fn denials(facts: &Facts, gist: &Gist) -> Vec<Item> {
    let in_window = facts.approvals.iter().filter(|it| it.state == ApprovalState::Denied);
    let in_window = in_window.filter_map(|card| {
        let (about, words) = (Some(&card.summary), card.words.as_deref());
        // A plan that is sent back, or a question that is declined, forbids nothing.
        match card.kind == ApprovalKind::Prompt && matches!(card.act.as_str(), "plan" | "question") {
            true => Some(owners(ItemKind::Request, "the Inbox", about, words?)),
            false => Some(owners(ItemKind::Denial, "the Inbox", about, words.unwrap_or_default())),
        }
    });
    let in_terminal = gist.owners.iter().filter_map(|turn| match turn {
        OwnersTurn::Denial { call, words } => {
            Some(private(owners(ItemKind::Denial, "its transcript", Some(call), words)))
        }
        _ => None,
    });
    in_window.chain(in_terminal).collect()
}

fn task(task: &Task) -> Item {
    let standing = match task.report() {
        Some(report) => format!("and reported it as {}. A correction would come to you", report.result),
        None if task.state == TaskState::Ready
            && task.open_attempt().is_none()
            && !task.attempts.is_empty() =>
        {
            "which waits to be delegated again".to_owned()
        }
        None => "which you are given in full once you acknowledge this".to_owned(),
    };
    let spec = shortened(&task.spec.for_worker(), TASK_BYTES);
    seen(format!("task {}", task.id), &format!("it worked on task {}, {standing}:\n{spec}", task.id))
}

/// A comment's place is apart from its words, since the file's name is the worker's choice.
fn corrections(attempt: &Attempt) -> Vec<Item> {
    let said = |words: &str| owners(ItemKind::Request, "a correction of its task", None, words);
    let mut all = Vec::from_iter((!attempt.owners_note.is_empty()).then(|| said(&attempt.owners_note)));
    for comment in attempt.correction.iter().flat_map(|it| &it.comments) {
        let place =
            format!("the owner's comment \"{}\" is on {}", text::clip(&comment.text, 60), comment.place());
        let key = keyed("comment", &format!("{place}\n{}", comment.text));
        all.extend([seen(format!("place of {key}"), &place), Item { key, ..said(&comment.text) }]);
    }
    all
}

/// Its last words and the ledger may still tell of a report that has since been refused.
fn sent_back(task: &Task) -> Option<Item> {
    let is_reported_anew =
        task.attempts.last().is_some_and(|it| it.report.is_some() && it.correction.is_none());
    let refused = task.attempts.iter().rfind(|it| it.correction.is_some()).filter(|_| !is_reported_anew)?;
    let cause = refused.blocker.as_ref().map(|it| format!(":\n{}", shortened(&it.cause, CLAIM_BYTES)));
    let said = format!(
        "task {} is not finished. Attempt {} was sent back for correction{}",
        task.id,
        refused.number,
        cause.unwrap_or_default()
    );
    Some(seen(format!("sent back {}", task.id), &said))
}

fn plan(facts: &Facts, gist: &Gist) -> Option<Item> {
    // Some harnesses keep a plan out of the transcript, and then only its request for approval has it.
    let asked = || {
        let is_plan = |kind, act: &str| kind == ApprovalKind::Prompt && act == "plan";
        let card = facts.approvals.iter().rfind(|it| is_plan(it.kind, &it.act) && !it.detail.is_empty())?;
        Some((&card.detail, card.decided_at.map(|_| card.state != ApprovalState::Denied)))
    };
    let written = gist.plan.as_ref().map(|it| (&it.text, it.is_approved));
    let (text, is_approved) = written.or_else(|| facts.private.as_ref().and_then(|_| asked()))?;
    let source = match is_approved {
        Some(true) => "its plan, which the owner approved",
        Some(false) => "its plan, which the owner sent back",
        None => "its plan",
    };
    Some(private(claim(PLAN.to_owned(), source, &shortened(text, PLAN_BYTES))))
}

fn failures(facts: &Facts, gist: &Gist) -> Vec<Item> {
    let checks = facts.failing.iter().map(|CheckRun { result, command, output, .. }| {
        let (name, command) = (&result.name, text::clip(command, 200));
        let said = format!("the check \"{name}\" (`{command}`) failed when it last ran{}", end_of(output));
        seen(format!("{CHECK}{name}"), &said)
    });
    let is_shown = |command: &String| facts.failing.iter().any(|run| run.command == *command);
    let commands = gist.failures.iter().filter(|it| !is_shown(&it.0)).map(|(command, output)| {
        let said = format!("`{command}` failed when the session last ran it{}", end_of(output));
        private(seen(keyed("failed", command), &said))
    });
    commands.chain(checks).collect()
}

fn end_of(output: &str) -> String {
    let lines: Vec<&str> =
        text::end(output, OUTPUT_BYTES).lines().filter(|it| !it.trim().is_empty()).collect();
    match lines[lines.len().saturating_sub(OUTPUT_LINES)..].join("\n") {
        end if end.is_empty() => end,
        end => format!(". Its output ends:\n{end}"),
    }
}

fn with_evidence(said: &str, evidence: Option<&String>) -> String {
    let evidence = evidence.map(|it| format!(" (evidence: {})", text::clip(it, 200)));
    shortened(said, CLAIM_BYTES) + &evidence.unwrap_or_default()
}

fn entries(facts: &Facts, kinds: &[EntryKind]) -> Vec<Item> {
    let item = |it: &Entry| {
        claim(
            entry_key(it),
            &format!("{} {}", it.kind, it.seq),
            &with_evidence(&it.text, it.evidence.as_ref()),
        )
    };
    facts.entries.iter().filter(|it| kinds.contains(&it.kind)).map(item).collect()
}

fn records(facts: &Facts, kinds: &[RecordKind]) -> Vec<Item> {
    let those = facts.records.iter().filter(|it| kinds.contains(&it.kind));
    those
        .map(|it| claim(it.id.to_string(), it.id.as_str(), &with_evidence(&it.text, it.evidence.as_ref())))
        .collect()
}

fn todos(facts: &Facts, state: TodoState, source: &str) -> Vec<Item> {
    let those = facts.session.tracking.plan.todos.iter().filter(|todo| todo.state == state);
    those.map(|todo| claim(format!("to-do {}", todo.text), source, &todo.text)).collect()
}
