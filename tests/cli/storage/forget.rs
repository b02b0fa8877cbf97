//! Removing one project's data.

use std::process::Stdio;

use watchbill_core::model::event::Topic;
use watchbill_estate::{db::events, guard::approval, projects::project, sessions::sight, sys::faults};

use super::{database, exported, fixture, number};
use crate::world::{World, assert_has, assert_lacks, program, text};

#[test]
fn forgetting_a_project_empties_every_table_and_touches_none_of_its_files() {
    let world = fixture::full_world();
    let files = || world.sh("find .. -type f | sort | xargs cksum");
    let saved = || world.sh("cd $WATCHBILL_HOME && find points runs -mindepth 1 -maxdepth 1 | wc -l");
    let (before, reader) = (files(), world.estate());
    let mut cursor = events::cursor_at_end(&reader).unwrap();
    assert_has(text(&world.refusal(&["forget"])["hint"]), "--yes");
    assert_eq!(saved(), "4");

    world.json(&["forget", "--yes"]);
    assert_eq!((files(), saved()), (before, "0".to_owned()));
    for line in exported(&world) {
        let (table, row) = (&line["table"], &line["row"]);
        let is_emptied = ["[]", "{}"].contains(&row["doc"].to_string().as_str());
        let is_estates = ["host_id", "adviser", "owner_away"].iter().any(|name| row["name"] == *name);
        assert!(is_emptied || is_estates || table == "events" && row["project"].is_null(), "{table}: {row}");
    }
    assert_eq!(number(&database(&world), "SELECT count(*) FROM search"), 0);
    assert!(events::follow(&reader, &mut cursor).unwrap().topics.contains(&Topic::Projects));
    assert_eq!(world.refusal(&["ledger"])["code"], "not_a_project");
    world.json(&["init"]);
    assert!(
        world.list("ledger").is_empty() && approval::standing_grants(&world.estate()).unwrap().is_empty()
    );
}

#[test]
fn no_file_of_the_estate_keeps_a_word_of_a_forgotten_project() {
    let world = fixture::full_world();
    let in_blog = |args: &str| world.sh(&format!("cd ../blog && {} {args}", program()));
    world.sh("git init -q ../blog");
    in_blog("init");
    in_blog("record decision 'Write about zeppelins'");
    // What an earlier version deleted is still in its free pages.
    database(&world)
        .execute_batch("INSERT INTO named VALUES ('x', printf('%.*c', 30000, ' ') || 'backoff'); DELETE FROM named WHERE name = 'x'")
        .unwrap();
    let fault = watchbill_core::Error::io("read", &world.repo.join("backoff.rs"), "it is gone");
    faults::record(&world.layout(), &fault);
    let reader = world.estate();

    world.json(&["forget", "--yes"]);
    world.sh("rm -r .watchbill/*");
    assert_eq!(super::secrets::files_with(&world, &["ackoff", "reet", "shop"]), "");
    // The index names rows by their ids, and those before this one have gone.
    assert_has(in_blog("search zeppelins"), "Write about [zeppelins]");
    assert_eq!(project::projects(&reader).unwrap().len(), 1);
}

#[test]
fn another_project_keeps_its_data_and_its_sessions_carry_on() {
    let world = fixture::full_world();
    let blog = world.home.join("code/blog");
    let in_blog = |args: &str| world.sh(&format!("cd ../blog && {} {args}", program()));
    world.sh("git init -q ../blog");
    world.write("../blog/.watchbill/policy.toml", "[peers]\nacross_projects = true\n");
    in_blog("init --trust-policy");
    let mut writer = world.process("writer");
    writer.cwd.clone_from(&blog);
    writer.start("startup");
    in_blog("log 'The backoff post'");
    let id = sight::session(&world.estate(), "writer").unwrap().id;
    assert_has(text(&world.refusal(&["forget", "../blog", "--yes"])["message"]), "still open");
    let sent = world.agent("c").json(&["message", id.as_str(), "From the shop", "--reason", "A test"]);
    assert_eq!(sent["state"], "QUEUED");

    let shops = |world: &World| exported(world).iter().filter(|it| it["table"] == "tasks").count();
    assert_eq!(shops(&world), 1);
    let root = world.repo.to_str().unwrap();
    in_blog(&format!("forget {root} --yes"));
    assert_eq!(shops(&world), 0);
    assert_lacks(writer.prompt("Go on"), "From the shop");
    assert_has(in_blog("ledger"), "The backoff post");
    assert_eq!(world.json(&["search", "backoff"])["hits"].as_array().unwrap().len(), 1);
    assert!(faults::recent(&world.layout()).is_empty());
}

#[test]
fn a_project_whose_folder_is_gone_can_be_forgotten() {
    let world = World::new();
    world.sh(&format!("git init -q ../blog && cd ../blog && {} init && cd .. && rm -rf blog", program()));
    let mut forget = world.command(program());
    forget.args(["forget", "--yes"]).arg(world.home.join("code/blog")).stdout(Stdio::null());
    assert!(forget.status().unwrap().success());
    let [left] = &project::projects(&world.estate()).unwrap()[..] else { panic!("one project") };
    assert_eq!(left.name, "shop");
}
