//! Titles, last words, and what is unread.

use serde_json::json;
use watchbill_core::base::id::SessionId;
use watchbill_core::model::conversation::Headline;

use super::{call, prompt, reply, talking};
use crate::crew::{self, Crew};
use crate::world::{World, text, usage};

fn headline(world: &World, id: &SessionId) -> Headline {
    world.in_window(|it| it.headlines()).unwrap().into_iter().find(|it| it.session == *id).unwrap()
}

#[test]
fn a_title_is_the_rename_else_the_harnesss_else_the_first_prompt() {
    let world = World::new();
    let (mut agent, id) = talking(&world, "a", &[prompt("<command-name>/clear</command-name>")]);
    let title = || headline(&world, &id).title;
    assert_eq!(title(), "shop | MAIN");
    for line in [prompt("Mend the\n  `till`"), prompt("And the door"), usage("one", 10, 10)] {
        agent.append_to_transcript(&line);
    }
    agent.stop();
    assert_eq!(title(), "Mend the till");
    assert_eq!(world.json(&["spend"])["sessions"][0]["label"], "Mend the till");
    agent.append_to_transcript(&json!({ "type": "ai-title", "aiTitle": "Till repair" }));
    assert_eq!(title(), "Till repair");
    world.json(&["rename", id.as_str(), "Mine"]);
    assert_eq!(title(), "Mine");

    world.in_window(|it| it.reset_title(id.clone())).unwrap();
    std::fs::remove_file(&agent.transcript).unwrap();
    assert_eq!(title(), "Till repair");
    assert_eq!(world.session("a")["title"], "shop | MAIN");
}

#[test]
fn a_worker_is_titled_by_its_task() {
    let world = crew::stocked();
    let crew = Crew::at_work(&world, "w", crew::TASK);
    crew.worker.append_to_transcript(&prompt("Fetch your task"));
    assert_eq!(headline(&world, &text(&world.session("w")["id"]).into()).title, "Greet politely");
}

#[test]
fn the_last_words_are_the_last_reply_or_question() {
    let world = World::new();
    let (agent, id) = talking(&world, "a", &[prompt("Go"), reply("## Done\n\nIt **works**.")]);
    let said = || headline(&world, &id).last_said.unwrap();
    agent.append_to_transcript(&call("c", "Bash", json!({ "command": "ls" })));
    assert_eq!(said(), "Done It works.");
    agent.append_to_transcript(&reply("It works.\n\nShall I push?"));
    assert_eq!(said(), "Shall I push?");
    agent.append_to_transcript(&call(
        "q",
        "AskUserQuestion",
        json!({ "questions": [{ "question": "Red or blue?" }] }),
    ));
    assert_eq!(said(), "Red or blue?");
}

#[test]
fn a_finished_turn_is_unread_until_it_is_read_or_prompted() {
    let world = World::new();
    let (mut agent, id) = talking(&world, "a", &[]);
    let is_unread = || headline(&world, &id).is_unread;
    agent.prompt("Go");
    assert!(!is_unread());
    agent.stop();
    assert!(is_unread());
    world.in_window(|it| it.mark_read(id.clone())).unwrap();
    assert!(!is_unread());
    agent.prompt("Again");
    agent.stop();
    assert!(is_unread());
    agent.prompt("Once more");
    assert!(!is_unread());
}
