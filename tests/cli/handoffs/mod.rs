//! Drafting a handoff, adding to it, sealing it and exporting it.

mod carrying;
mod preview;
mod workers;

use serde_json::json;
use watchbill_core::Code;
use watchbill_core::base::id::Digest;
use watchbill_core::model::handoff::{Handoff, SectionName};
use watchbill_estate::{sessions::launch, sessions::registry::Actor, work::handoff};

use crate::leases::writer;
use crate::world::{World, assert_has, assert_lacks, text};

pub fn draft(world: &World, thread: &str) -> Handoff {
    serde_json::from_value(world.json(&["handoff", "draft", "--from", thread])).unwrap()
}

#[test]
fn the_draft_alone_gives_the_first_step_whether_its_session_is_live_or_dead() {
    let world = World::new();
    let mut agent = writer(&world, "a", "src/pay.rs");
    agent.json(&["log", "All tests pass\n- Seen: the owner allowed a push", "--goal", "Mend the retries"]);
    agent.json(&["log", "A fixed delay did not help", "--kind", "correction"]);
    let todos = json!([{ "content": "Add a backoff", "status": "in_progress" }]);
    agent.hook("PostToolUse", json!({ "tool_name": "TodoWrite", "tool_input": { "todos": todos } }));
    let mut other = world.agent("b");
    other.json(&["log", "Somebody else's work"]);
    other.json(&["record", "decision", "Somebody else's decision"]);
    other.really(&world, "git commit -q --allow-empty -m 'Somebody else committed'");
    agent.really(&world, "git commit -q --allow-empty -m 'Lay the ground'");
    let live = draft(&world, "a");
    drop(agent);
    let dead = draft(&world, "a");
    assert_eq!(live.id, dead.id);
    assert_has(&dead.snapshot.markdown, "closed (killed)");
    for markdown in [live.snapshot.markdown, dead.snapshot.markdown] {
        for part in [
            "Claimed (its own goal): Mend the retries",
            "Seen: uncommitted: src/pay.rs",
            "Lay the ground",
            "): All tests pass\n  > - Seen: the owner",
            "A fixed delay did not help",
            &format!("Suggested: in {}, run `git status`", world.repo.display()),
            "Claimed (under way): Add a backoff",
        ] {
            assert_has(&markdown, part);
        }
        assert_lacks(markdown, "Somebody else");
    }
}

#[test]
fn additions_ticks_and_the_owners_words_survive_a_fresh_draft() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.json(&["handoff", "add", "progress", "Retries work"]);
    agent.json(&["handoff", "add", "progress", "Everything is perfect"]);
    let (estate, first) = (world.estate(), draft(&world, "a"));
    assert!(first.snapshot.missing.contains(&SectionName::Acceptance));
    handoff::write_handoff(&estate, &first.id, SectionName::Acceptance, "No double charge").unwrap();
    handoff::tick_handoff(&estate, &first.id, "added progress 2", false).unwrap();
    let snapshot = draft(&world, "a").snapshot;
    assert!(!snapshot.missing.contains(&SectionName::Acceptance));
    assert_has(&snapshot.markdown, "Owner: No double charge");
    assert_has(&snapshot.markdown, "Claimed (the session): Retries work");
    assert_lacks(snapshot.markdown, "perfect");
}

#[test]
fn a_long_history_is_drafted_within_the_word_limit_and_words_past_it_are_refused_as_they_are_typed() {
    let world = World::new();
    let mut agent = world.agent("a");
    for number in 0..20 {
        agent.json(&["log", &format!("step{number} {}", "word ".repeat(110))]);
    }
    let first = draft(&world, "a");
    assert_has(&first.snapshot.markdown, "step19");
    let long = "on ".repeat(1000);
    assert_eq!(agent.json(&["handoff", "add", "progress", &long])["error"]["code"], "too_large");
    assert_eq!(draft(&world, "a"), first);
    let (estate, id) = (world.estate(), &first.id);
    let refusal = handoff::write_handoff(&estate, id, SectionName::Goal, &long).unwrap_err();
    assert_has(refusal.message, "words, and the limit is 2000");
    assert_eq!(draft(&world, "a"), first);

    handoff::write_handoff(&estate, id, SectionName::Goal, "Short, but shorter later").unwrap();
    let unticked: Vec<_> = first.snapshot.items().filter(|it| !it.included).collect();
    let tick =
        |included| unticked.iter().for_each(|it| drop(handoff::tick_handoff(&estate, id, &it.key, included)));
    tick(true);
    assert_eq!(world.refusal(&["handoff", "seal", id.as_str()])["code"], "too_large");
    handoff::write_handoff(&estate, id, SectionName::Goal, "Short").unwrap();
    tick(false);
    assert_eq!(world.json(&["handoff", "seal", first.id.as_str()])["state"], "SEALED");
}

#[test]
fn sealing_fixes_the_text_under_its_digest_and_starts_nothing() {
    let world = World::new();
    let mut agent = writer(&world, "a", "a.txt");
    let (estate, id) = (world.estate(), draft(&world, "a").id);
    let wrong = handoff::seal_handoff(&estate, &Actor::Owner, &id, Some(&Digest::of("other")));
    assert_eq!(wrong.unwrap_err().code, Code::Stale);
    let sealed = world.in_window(|it| it.seal_handoff(id.clone(), None)).unwrap();
    assert_eq!(
        handoff::write_handoff(&estate, &id, SectionName::Goal, "Late").unwrap_err().code,
        Code::Stale
    );
    assert_eq!(agent.json(&["handoff", "add", "goal", "Late"])["error"]["code"], "stale");
    assert!(agent.edit("b.txt", "b").is_null() && launch::launches(&estate).unwrap().is_empty());
    assert_eq!(draft(&world, "a"), sealed);

    assert_eq!(Digest::of(&sealed.snapshot.markdown), sealed.snapshot.digest);
    assert_has(world.read(format!(".watchbill/handoffs/{id}.md")), &sealed.snapshot.markdown);
}

#[test]
fn a_title_names_no_source_and_a_bystander_gets_no_handoff() {
    let world = World::new();
    let (source, mut bystander) = (world.agent("a"), world.agent("b"));
    assert_eq!(world.refusal(&["handoff", "draft", "--from", "shop | MAIN"])["code"], "inexact_id");
    let id = draft(&world, "a").id;
    let mut refusal = |args: &[&str]| text(&bystander.json(&[&["handoff"], args].concat())["error"]["code"]);
    assert_eq!(refusal(&["draft", "--from", "a"]), "refused");
    for act in ["show", "seal", "fetch"] {
        assert_eq!(refusal(&[act, id.as_str()]), "refused");
    }
    assert_eq!(refusal(&["cancel", id.as_str()]), "owner_only");
    drop(source);
    world.json(&["handoff", "seal", id.as_str()]);
    assert_eq!(refusal(&["draft", "--from", "a"]), "refused");
}
