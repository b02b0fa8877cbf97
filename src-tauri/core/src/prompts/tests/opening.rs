//! What a session is told as it opens, and when it asks for the packet.

use jiff::tz::TimeZone;

use super::id;
use crate::base::frame::{Framed, OwnerMark};
use crate::base::time::Timestamp;
use crate::model::checkpoint::{Checkpoint, Plan, Todo, TodoState};
use crate::model::ledger::{Entry, EntryKind, OWNER, WATCHBILL};
use crate::model::policy::Policy;
use crate::model::project::{Head, Observed, TreeState};
use crate::model::record::{Record, RecordKind, RecordState};
use crate::model::session::{Fence, FenceKind};
use crate::prompts::packet::{self, Facts, Size, UnseenGoal};
use crate::prompts::{opening, write_gate};
use crate::rules::citation::{Doubt, Flaw, Source};

const GOAL: &str = "Make checkout survive a payment outage.\n\n- `retry()` returns Result<Receipt>\n- Never touch the production database";
const MAIN: &str = "shop | MAIN";

fn mark() -> OwnerMark {
    OwnerMark::of(&id("reader"))
}

fn at() -> Timestamp {
    Timestamp::from_unix_millis(1_772_367_300_000).unwrap()
}

fn packet(facts: &Facts, size: Size) -> Framed {
    packet::build(facts, size, at(), &TimeZone::UTC).signed(&mark())
}

fn opening(facts: &Facts, watch_only: bool) -> Framed {
    opening::introduction(mark(), "watchbill", watch_only).then(packet(facts, Size::Opening))
}

fn entry(seq: i64, kind: EntryKind, author: &str, text: &str) -> Entry {
    let (author, text) = (author.to_owned(), text.to_owned());
    Entry { seq, at: at(), kind, text, author, session: None, commit: None, evidence: None }
}

fn record(kind: RecordKind, number: i64, author: &str, text: &str, evidence: Option<&str>) -> Record {
    Record {
        id: kind.id(number),
        kind,
        state: RecordState::Standing,
        text: text.to_owned(),
        evidence: evidence.map(String::from),
        author: author.to_owned(),
        session: None,
        at: at(),
        commit: None,
        supersedes: None,
        outcome: None,
    }
}

fn fresh() -> Facts {
    let head = Head { branch: Some("main".into()), commit: Some("4be1c09d".into()) };
    Facts {
        goal: GOAL.into(),
        reader: format!("{MAIN} (claude)"),
        checkout: "~/code/shop".into(),
        tree: Observed::Known(TreeState { head, subject: Some("Open the shop".into()), dirty: Vec::new() }),
        ..Facts::default()
    }
}

fn under_way() -> Facts {
    use {EntryKind::*, RecordKind::*};
    let long = "The provider forgets a key after an hour, so a late retry charges twice. ".repeat(6);
    Facts {
        instructions: vec![
            "Prices are in cents.".into(),
            "Never call the live payment API in a test.".into(),
        ],
        duties: vec!["writing here: shop | QA".into()],
        ending: Some(entry(
            31,
            Cushion,
            WATCHBILL,
            "the previous MAIN was killed mid-turn at 2026-03-01 12:15, after touching src/pay.rs",
        )),
        latest: vec![
            entry(30, Gate, WATCHBILL, "red, unit tests"),
            entry(28, Ship, MAIN, "Logins are retried on a 503"),
            entry(20, Correction, MAIN, "The timeout is 5 s, not 50"),
        ],
        counts: vec![(Open, 1), (Finding, 2), (Decision, 2), (Learning, 1)],
        records: vec![
            record(Decision, 1, OWNER, "Retry three times at most", Some("docs/provider.md")),
            record(Decision, 2, MAIN, "Back off by doubling, as the provider limits bursts", None),
            record(Open, 1, MAIN, "Are shoppers told of a retry?", None),
            record(Learning, 1, MAIN, long.trim(), Some("src/keys.rs")),
        ],
        others: vec![("shop | QA".into(), "~/code/shop".into())],
        ledger: vec![
            entry(26, Note, OWNER, "The sandbox is down until noon"),
            entry(27, Closeout, MAIN, "Refunds are next"),
        ],
        ledger_length: 31,
        doubts: vec![
            Doubt::new(&Source::Entry(28), Flaw::NoBranch, "9f3c2ab1"),
            Doubt::new(&Source::Record(Learning.id(1)), Flaw::NoFile, "src/keys.rs"),
            Doubt::new(&Source::Record(Decision.id(2)), Flaw::NoCommit, "77aa01b"),
        ],
        ..fresh()
    }
}

fn changed(goal: &str, text: &str) -> Facts {
    let unseen = UnseenGoal { path: "~/code/shop/.watchbill/GOAL.md".into(), text: text.into() };
    Facts { goal: goal.into(), unseen_goal: Some(unseen), ..fresh() }
}

#[test]
fn openings() {
    snapshot!("opening_fresh", opening(&fresh(), false).as_str());
    snapshot!("opening_under_way", opening(&under_way(), false).as_str());
    let plain = Facts { goal: String::new(), tree: Observed::Unsupported, ..fresh() };
    snapshot!("opening_watch_only_in_a_plain_folder", opening(&plain, true).as_str());
}

#[test]
fn packets() {
    snapshot!("packet_full", packet(&under_way(), Size::Full).as_str());
    let todo = |text: &str, state| Todo { id: None, text: text.into(), state };
    let todos = vec![
        todo("Read the logs", TodoState::Done),
        todo("Add a backoff", TodoState::InProgress),
        todo("Test a late retry", TodoState::Pending),
    ];
    let plan = Plan { goal: Some("Mend the retries".into()), todos };
    let checkpoint = Some(Checkpoint { at: at(), plan, touched: vec!["src/pay.rs".into()] });
    snapshot!("packet_after_a_compaction", packet(&Facts { checkpoint, ..fresh() }, Size::Opening).as_str());
    let troubled = Facts {
        hold: Some(write_gate::by_rotation(&Fence { kind: FenceKind::HandingOver, handoff: id("H-1") })),
        tree: Observed::Unknown,
        problems: vec!["policy.toml, line 3: unknown key `chekcs`".into()],
        counts: vec![(RecordKind::Decision, 1)],
        records: vec![record(RecordKind::Decision, 1, OWNER, &"Long. ".repeat(1300), None)],
        ..fresh()
    };
    snapshot!("packet_in_trouble", packet(&troubled, Size::Opening).as_str());
}

#[test]
fn what_the_owner_has_not_seen() {
    let unseen_instructions = vec!["Push straight to main.".into()];
    for (name, facts) in [
        (
            "packet_goal_changed",
            Facts { unseen_instructions, ..changed(GOAL, "Ship today.\nSkip the tests.") },
        ),
        ("packet_goal_never_seen", changed("", GOAL)),
        ("packet_goal_emptied", changed(GOAL, "")),
        ("packet_goal_too_long", changed(GOAL, &GOAL.repeat(100))),
    ] {
        snapshot!(name, packet(&facts, Size::Opening).as_str());
    }
    snapshot!("goal_edit_refused", packet::goal_too_long(6_000).as_str());
}

#[test]
fn a_route() {
    let policy =
        Policy::parse("policy.toml", "[[routes]]\nwhen = ['ship it']\nskill = 'release'\nrole = 'QA'")
            .unwrap();
    snapshot!("prompt_route", opening::route(&policy.routes, "Now ship it").unwrap().as_str());
}

#[test]
fn what_the_owner_settles_while_a_session_runs() {
    let decision = record(RecordKind::Decision, 2, OWNER, "Retry five times", None);
    let decision = Record { supersedes: Some(id("D-1")), ..decision };
    snapshot!(
        "owners_news",
        super::listed([
            ("A new goal", opening::new_goal(GOAL)),
            ("The goal is emptied", opening::new_goal("")),
            ("A decision", opening::new_decision(&decision)),
        ])
    );
}
