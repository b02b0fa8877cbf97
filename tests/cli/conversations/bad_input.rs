//! A damaged transcript gives a notice in place, and the rest of the conversation.

use std::fs;

use serde_json::json;
use watchbill_core::model::conversation::PageAt;

use super::{briefs, page, prompt, reply, talking, texts};
use crate::world::{World, assert_has};

#[test]
fn lines_that_cannot_be_shown_leave_the_rest() {
    let world = World::new();
    let (agent, id) = talking(&world, "a", &[]);
    let lines = [
        format!("\u{feff}{}\r\n\n", prompt("One")).into_bytes(),
        b"not json\n\xff\xfe\0\n[1]\n".to_vec(),
        format!("{}\n{}\n", reply("Two"), json!({ "type": "hologram", "words": "Hello" })).into_bytes(),
        format!("{}\n{}\n", json!({ "type": "last-prompt" }), reply(&"x".repeat(9 << 20))).into_bytes(),
        format!("{}\n{:.40}", reply("Three"), reply("Four").to_string()).into_bytes(),
    ];
    fs::write(&agent.transcript, lines.concat()).unwrap();
    let expected = [
        "One",
        "Part of the transcript can't be read.",
        "Two",
        "The transcript has a kind of line (\"hologram\") that Watchbill can't show.",
        "A line of the transcript is too long to show.",
        "Three",
        "The transcript ends in the middle of a line.",
    ];
    assert_eq!(texts(&world, &id), expected);

    let last = page(&world, &id, PageAt::End);
    let first = page(&world, &id, PageAt::Before { cursor: last.older.clone().unwrap() });
    let long = page(&world, &id, PageAt::After { cursor: first.newer.unwrap() });
    let rest = page(&world, &id, PageAt::After { cursor: long.newer.unwrap() });
    assert_eq!([long.said, rest.said].concat(), last.said);
}

#[test]
fn a_transcript_that_is_missing_is_said_to_be_once_there_should_be_one() {
    let world = World::new();
    let (mut agent, id) = talking(&world, "a", &[]);
    assert_eq!(texts(&world, &id), [""; 0]);
    agent.append_to_transcript(&prompt("One"));
    agent.stop();
    fs::remove_file(&agent.transcript).unwrap();
    assert_has(&texts(&world, &id)[0], "is missing");
    world.sh(&format!("mkfifo '{}'", agent.transcript.display()));
    assert_has(&texts(&world, &id)[0], "can't be read");
}

#[test]
fn a_transcript_that_was_cut_or_rewritten_says_so_where_it_then_ended() {
    let world = World::new();
    let (mut agent, id) = talking(&world, "a", &[prompt("One"), reply("Two"), reply("Three")]);
    agent.stop();
    let stale = page(&world, &id, PageAt::End).said[1].cursor.clone();

    fs::write(&agent.transcript, format!("{}\n", prompt("Uno"))).unwrap();
    assert_has(&texts(&world, &id)[1], "cut short or rewritten");
    agent.stop();
    agent.append_to_transcript(&reply("Dos"));
    let now = texts(&world, &id);
    assert_eq!((now.len(), now[0].as_str(), now[2].as_str()), (3, "Uno", "Dos"));

    for cursor in [stale, "18446744073709551615.0.0".to_owned(), "../x".to_owned(), String::new()] {
        let said = briefs(&page(&world, &id, PageAt::Around { cursor }));
        assert_has(&said[0], "no longer in the transcript");
        assert_eq!(said.last().unwrap(), "Dos");
    }
}
