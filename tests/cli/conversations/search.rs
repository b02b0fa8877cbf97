//! A search finds what a conversation shows, and nothing else.

use std::{fs, io::Write};

use serde_json::json;
use watchbill_core::model::conversation::{ConversationHits, PageAt};

use super::{brief, call, page, prompt, reply, result, talking};
use crate::world::World;

fn search(world: &World, phrase: &str) -> ConversationHits {
    world.in_window(|window| window.search_conversations(phrase.to_owned(), None)).unwrap()
}

#[test]
fn a_phrase_is_found_in_any_case_however_json_writes_it_and_opens_there() {
    let world = World::new();
    let lines = [
        prompt("Say \"Ça va\" in C:\\temp\nand (a+b)*"),
        call("c", "Bash", json!({ "command": "ls" })),
        result("c", "quince.txt"),
        reply("Mended the **weak etag** in `utils.js`"),
    ];
    let (agent, id) = talking(&world, "a", &lines);
    let escaped = reply("A CAFE at a/b").to_string().replace('E', "\\u00C9").replace('/', "\\/");
    writeln!(fs::File::options().append(true).open(&agent.transcript).unwrap(), "{escaped}").unwrap();
    (0..80).for_each(|_| agent.append_to_transcript(&reply("More")));

    for (phrase, shown) in [
        ("\"ça VA\"", "\"Ça va\""),
        ("c:\\temp and (a+b)*", "C:\\temp and (a+b)*"),
        ("café at a/b", "CAFÉ at a/b"),
        ("the weak etag in utils", "the **weak etag** in `utils"),
    ] {
        let hits = search(&world, phrase).hits;
        assert_eq!(hits.iter().map(|it| it.snippet[1].as_str()).collect::<Vec<_>>(), [shown]);
    }
    let hit = search(&world, "QUINCE").hits.remove(0);
    assert_eq!((&hit.session, &hit.snippet), (&id, &["", "quince", ".txt"].map(String::from)));
    let around = page(&world, &id, PageAt::Around { cursor: hit.cursor.clone() });
    assert_eq!(around.said.iter().find(|it| it.cursor == hit.cursor).map(brief).unwrap(), "ls => quince.txt");

    let many = search(&world, "more");
    assert_eq!((many.hits.len(), many.is_cut), (20, true));
    assert!(world.in_window(|it| it.search_conversations(" ".to_owned(), None)).is_err());
}

#[test]
fn what_is_not_shown_is_not_found() {
    let world = World::new();
    let thought = json!({ "type": "assistant", "message": { "content": [{ "type": "thinking", "thinking": "medlar" }] } });
    let lines =
        [prompt("<system-reminder>quince</system-reminder>\nUse DB_PASSWORD=hunter2hunter2"), thought];
    let _talking = talking(&world, "a", &lines);
    assert_eq!(search(&world, "db_password").hits.len(), 1);
    for phrase in ["quince", "medlar", "hunter2", "timestamp", "assistant", "2026-03"] {
        assert_eq!(search(&world, phrase), ConversationHits::default(), "{phrase}");
    }
}

#[test]
fn a_phrase_that_lies_across_two_reads_is_found_once() {
    let world = World::new();
    let before = reply("quince").to_string().find("quince").unwrap();
    let filler = |bytes: usize| json!({ "type": "progress", "x": "x".repeat(bytes) });
    let size = (256 << 10) - 3 - before - (filler(0).to_string().len() + 1);
    let _talking = talking(&world, "a", &[filler(size), reply("quince"), reply("quince again")]);
    let hits = search(&world, "quince").hits;
    assert_eq!(hits.iter().map(|it| it.snippet.concat()).collect::<Vec<_>>(), ["quince again", "quince"]);
}
