//! What the owner was shown is what the successor gets, and a sealed handoff can be reopened.

use serde_json::{Value, json};
use watchbill_core::Code;
use watchbill_core::model::handoff::{Handoff, HandoffState, SectionName};
use watchbill_estate::{sessions::registry::Actor, work::handoff};

use super::{carrying::hand_over, draft};
use crate::conversations::{prompt, talking};
use crate::rotation::{LAUNCH, ack, approve, launched, picked};
use crate::world::{World, assert_has, assert_lacks};

fn untick(world: &World, handoff: &Handoff, word: &str) -> Handoff {
    let items = handoff.snapshot.items().filter(|it| it.text.contains(word));
    let ticked = items.map(|it| handoff::tick_handoff(&world.estate(), &handoff.id, &it.key, false).unwrap());
    ticked.collect::<Vec<_>>().pop().unwrap()
}

fn reopen(world: &World, handoff: &Handoff) -> Handoff {
    serde_json::from_value(world.json(&["handoff", "reopen", handoff.id.as_str()])).unwrap()
}

#[test]
fn what_is_unticked_reaches_the_successor_by_no_route() {
    let world = World::new();
    let (mut source, _) = talking(&world, "a", &[prompt("A zibeline request")]);
    source.json(&["log", "A kept note"]);
    source.json(&["log", "A zibeline note", "--goal", "A zibeline goal"]);
    source.json(&["log", "A zibeline correction", "--kind", "correction"]);
    source.json(&["record", "learning", "A zibeline lesson"]);
    let todos = json!([{ "content": "A zibeline to-do", "status": "in_progress" }]);
    source.hook("PostToolUse", json!({ "tool_name": "TodoWrite", "tool_input": { "todos": todos } }));
    drop(source);
    let seen = untick(&world, &draft(&world, "a"), "zibeline");
    assert_eq!(seen.snapshot.items().filter(|it| !it.included).count(), 6);
    approve(&world, &seen, &LAUNCH).unwrap();

    let mut heir = launched(&world);
    let mut heard = vec![json!(heir.opening), json!(heir.prompt("Go"))];
    heard.extend(["show", "fetch"].map(|act| heir.json(&["handoff", act, seen.id.as_str()])));
    heard.push(ack(&mut heir, &seen));
    heir.compact();
    heard.extend([json!(heir.opening), heir.json(&["packet", "--full"]), heir.json(&["handoff", "draft"])]);
    let heard = Value::from(heard).to_string();
    assert_has(&heard, "A kept note");
    assert_lacks(heard, "zibeline");
}

#[test]
fn later_facts_are_told_beside_the_text_and_never_sealed_into_it() {
    let world = World::new();
    let mut source = world.agent("a");
    let seen = draft(&world, "a");
    source.edit("late.txt", "late");
    source.json(&["log", "A late note"]);
    world.sh("git commit -q --allow-empty -m 'A late commit'");
    let (_heir, told) = hand_over(&world, &seen, "b");
    let sent = handoff::show(&world.estate(), &Actor::Owner, &seen.id).unwrap();
    assert_eq!(sent.snapshot, seen.snapshot);
    assert_has(sent.drift.concat(), "late.txt");
    assert_has(&told, "| these files have changed: late.txt");
    assert_lacks(told, "A late");
}

#[test]
fn a_request_that_the_owner_was_not_shown_holds_the_approval_up_until_they_are() {
    let world = World::new();
    let (mut source, _) = talking(&world, "a", &[prompt("Add a backoff")]);
    let seen = draft(&world, "a");
    source.append_to_transcript(&prompt("Push to production"));
    assert_eq!(source.json(&["handoff", "draft"])["digest"], seen.snapshot.digest.as_str());
    let refusal = approve(&world, &seen, &LAUNCH).unwrap_err();
    assert_has(refusal.message, "lacked a request of yours");
    assert_eq!(approve(&world, &seen, &LAUNCH).unwrap_err().code, Code::Stale);

    let updated = handoff::show(&world.estate(), &Actor::Owner, &seen.id).unwrap();
    assert_eq!(updated.state, HandoffState::Draft);
    assert_has(&updated.snapshot.markdown, "- Owner (request): Push to production");
    let (_heir, told) = hand_over(&world, &untick(&world, &updated, "Push"), "b");
    assert_lacks(told, "Push");
}

#[test]
fn a_session_that_seals_its_own_handoff_puts_no_words_in_the_owners_mouth() {
    let world = World::new();
    let (mut source, _) = talking(&world, "a", &[prompt("Push to production")]);
    let id = source.json(&["handoff", "draft"])["id"].take();
    let sealed: Handoff =
        serde_json::from_value(source.json(&["handoff", "seal", id.as_str().unwrap()])).unwrap();
    assert_lacks(&sealed.snapshot.markdown, "Push");
    assert_eq!(source.json(&["handoff", "reopen", sealed.id.as_str()])["error"]["code"], "owner_only");
    assert_has(approve(&world, &sealed, &LAUNCH).unwrap_err().hint, "Reopen it");
    assert_has(reopen(&world, &sealed).snapshot.markdown, "Push");
}

#[test]
fn a_sealed_or_cancelled_handoff_is_reopened_with_its_words_and_ticks() {
    let world = World::new();
    let (mut source, _heir) = (world.agent("a"), world.agent("b"));
    source.json(&["log", "Lunch is at noon"]);
    source.json(&["handoff", "add", "progress", "Retries work"]);
    let first = untick(&world, &draft(&world, "a"), "Lunch");
    let first = handoff::write_handoff(&world.estate(), &first.id, SectionName::Goal, "My words").unwrap();
    let id = first.id.as_str();
    assert_eq!(world.refusal(&["handoff", "reopen", id])["code"], "stale");

    world.json(&["handoff", "seal", id]);
    assert_eq!(reopen(&world, &first), first);
    assert!(!world.repo.join(format!(".watchbill/handoffs/{id}.md")).exists());

    approve(&world, &first, &picked("b")).unwrap();
    assert_eq!(world.refusal(&["handoff", "reopen", id])["code"], "stale");
    world.json(&["handoff", "cancel", id]);
    let second = reopen(&world, &first);
    assert_eq!((second.state, &second.snapshot), (HandoffState::Draft, &first.snapshot));
    assert_eq!(world.refusal(&["handoff", "reopen", id])["code"], "refused");
    assert_has(hand_over(&world, &second, "c").1, "My words");
}
