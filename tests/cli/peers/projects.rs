//! One project's sessions, as another's meet them.

use serde_json::{Value, json};
use watchbill_estate::{peers::peer, sessions::sight};

use super::publish_work;
use crate::crew::TASK;
use crate::world::{Agent, World, assert_has, assert_lacks, context, program, reason, text};

/// The project `blog` beside `shop`, with a session that has published, logged and written.
fn writer(world: &World, policy: &str) -> (Agent, String) {
    world.write("../blog/.watchbill/policy.toml", policy);
    world.sh(&format!(
        "cd ../blog && git init -q && git commit -qm Open --allow-empty && {} init --trust-policy",
        program()
    ));
    let mut writer = world.process("writer");
    writer.cwd = world.home.join("code/blog");
    writer.start("startup");
    writer.prompt("Write");
    writer.edit("post.md", "A post");
    publish_work(&mut writer, "Zeppelin post", json!({ "refs": ["example.com/acme/site#1"] }));
    writer.json(&["log", "The zeppelin is drafted"]);
    let id = sight::session(&world.estate(), "writer").unwrap().id.to_string();
    (writer, id)
}

/// What a command prints when the session `thread` runs it in blog's folder.
fn from_blog(world: &World, thread: &str, args: &[&str]) -> String {
    let mut command = world.command(program());
    command.current_dir(world.home.join("code/blog")).env("CLAUDE_CODE_SESSION_ID", thread);
    String::from_utf8(command.args(args).arg("--json").output().unwrap().stdout).unwrap()
}

#[test]
fn no_command_shows_or_reaches_another_projects_session() {
    let world = World::new();
    let (mut writer, id) = writer(&world, "");
    let mut asker = world.agent("asker");
    publish_work(&mut asker, "Cart", json!({ "refs": ["example.com/acme/site#1"] }));
    assert_eq!((context(&asker.look()), context(&writer.look())), (String::new(), String::new()));
    assert_eq!(asker.json(&["peers"])["coverage"]["examined"], 0);

    crate::crew::stock(&world);
    world.write("../task.toml", TASK);
    world.json(&["task", "add", "../task.toml"]);
    for name in [&id, "writer", &id[..id.len() - 1], "blog", "zeppelin"] {
        for args in [
            &["consult", name][..],
            &["consult", name, "--lane", "reasoning", "--question", "Why?"],
            &["message", name, "Hello", "--reason", "Why"],
            &["handoff", "draft", "--from", name],
            &["task", "delegate", "T-1", "--to", name],
            &["rename", name, "Mine"],
            &["role", name, "MAIN"],
        ] {
            assert_eq!(asker.json(args)["error"]["code"], "not_found", "{args:?}");
        }
    }
    let lists =
        ["peers", "sessions", "setup", "status", "spend", "lanes", "leases", "worktrees", "ledger", "packet"];
    let lists = lists.iter().map(std::slice::from_ref);
    for args in
        lists.chain([&["approvals"][..], &["eval"], &["handoff", "list"], &["search", "post"], &["away"]])
    {
        let shown = from_blog(&world, "asker", args).to_lowercase();
        assert!(serde_json::from_str::<Value>(&shown).is_ok(), "{args:?}: {shown}");
        [&id, "zeppelin", "blog |", "post.md"].iter().for_each(|part| assert_lacks(&shown, part));
    }
    from_blog(&world, "asker", &["log", "From next door"]);
    assert_has(world.column("ledger", "text").concat(), "From next door");

    asker.cwd = world.home.join("code/blog");
    let refusal = reason(&asker.edit("post.md", "Mine"));
    assert_has(&refusal, "a session of another project");
    writer.edit("../shop/note.md", "From next door");
    assert_has(asker.json(&["packet"]).to_string(), "writing here: a session of another project");

    assert_has(world.json(&["peers"]).to_string(), &id);
    assert_has(world.json(&["consult", &id]).to_string(), "Zeppelin");
    assert_eq!(peer::overlaps(&world.estate()).unwrap().len(), 1);
    world.json(&["message", &id, "From the owner", "--reason", "Why"]);
    assert_has(writer.prompt("Go on"), "From the owner");
}

#[test]
fn a_project_that_allows_it_is_seen_and_messaged_and_gives_away_nothing_else() {
    let world = World::new();
    let (mut writer, id) = writer(&world, "[peers]\nacross_projects = true\n");
    let mut asker = world.agent("asker");
    publish_work(&mut asker, "Cart", json!({ "refs": ["example.com/acme/site#1"] }));
    assert_has(context(&asker.look()), &format!("possible overlap: session {id}"));
    assert_eq!(context(&writer.look()), "");
    assert_eq!(asker.json(&["peers"])["peers"][0]["id"], id);
    assert_has(asker.json(&["consult", &id]).to_string(), "Zeppelin");
    assert_has(text(&asker.json(&["consult", "zeppelin"])["error"]["hint"]), &id);
    asker.json(&["message", &id, "From the shop", "--reason", "Why"]);
    assert_has(writer.prompt("Go on"), "From the shop");

    assert_eq!(writer.json(&["consult", "asker"])["error"]["code"], "not_found");
    assert_lacks(from_blog(&world, "asker", &["ledger"]), "zeppelin");
    drop(writer);
    assert_eq!(asker.json(&["handoff", "draft", "--from", &id])["error"]["code"], "refused");
}
