//! What outlasts a database that has gone back in time: the readable copies, and the numbers that were given.

use serde_json::{Value, json};

use super::{back_up, database};
use crate::crew::{Crew, FIX, TASK, stocked};
use crate::world::{World, assert_has, assert_lacks, program, text};

fn kept(world: &World, name: &str) -> String {
    world.sh(&format!("cat .watchbill/earlier/*/{name}"))
}

fn add_task(world: &World) -> Value {
    world.write(world.home.join("task.toml"), TASK);
    world.json(&["task", "add", world.home.join("task.toml").to_str().unwrap()])["id"].take()
}

#[test]
fn connecting_again_loses_no_readable_copy() {
    for loss in [
        "$W forget --yes",
        "$W restore --empty",
        "rm -r $WATCHBILL_HOME",
        "mv ../shop ../was && cp -a ../was ../shop && cd ../was && $W forget ../shop --yes",
    ] {
        let world = World::new();
        world.json(&["log", "the only record"]);
        let others = ["COORD-001.md", "briefs/00001.md", "handoffs/a.md", "spend/recent.md"];
        others.iter().for_each(|name| world.write(format!(".watchbill/{name}"), &format!("- in {name}\n")));
        world.sh(&format!("W='{}'; {loss}", program()));

        assert_has(text(&world.json(&["init"])["earlier_copies"]), ".watchbill/earlier/");
        assert_has(world.read(".watchbill/COORD.md"), "the only record");
        assert_eq!(world.json(&["init"])["earlier_copies"], Value::Null);
        assert_has(String::from_utf8_lossy(&world.run(&["doctor"]).stdout), "copies match");
        world.json(&["log", "anew"]);
        assert_has(world.read(".watchbill/COORD.md"), "anew");
        assert_eq!(kept(&world, "COORD.md").matches("the only record").count(), 1, "{loss}");
        for name in others {
            assert_eq!(kept(&world, name), format!("- in {name}"));
            assert!(!world.repo.join(".watchbill").join(name).exists(), "{name}");
        }
    }
}

#[test]
fn a_copy_of_the_repository_keeps_the_ledger_that_came_with_it() {
    let mut world = World::new();
    world.json(&["log", "the original's"]);
    world.sh("cp -a ../shop ../copy");
    world.repo.set_file_name("copy");
    world.json(&["init"]);
    world.json(&["log", "the copy's"]);
    assert_has(kept(&world, "COORD.md"), "the original's");
}

#[test]
fn an_older_backup_overwrites_no_entry_even_in_a_folder_that_was_away() {
    let world = World::new();
    world.json(&["log", "before"]);
    let backup = back_up(&world);
    world.json(&["restore", &backup]);
    assert!(!world.repo.join(".watchbill/earlier").exists());

    world.json(&["log", "since"]);
    world.sh(&format!("cd .. && mv shop away && '{}' restore '{backup}' && mv away shop", program()));
    // The ledger is now as long as its copy again.
    world.json(&["log", "instead"]);
    assert_lacks(world.read(".watchbill/COORD.md"), "since");
    assert_has(kept(&world, "COORD.md"), "since");
}

#[test]
fn lines_that_the_database_has_lost_are_kept() {
    let world = World::new();
    for entry in ["one", "two", "three"] {
        world.json(&["log", entry]);
    }
    database(&world).execute("DELETE FROM ledger WHERE seq > 1", ()).unwrap();
    world.json(&["init"]);
    assert_has(kept(&world, "COORD.md"), "three");
}

#[test]
fn no_task_or_record_gets_a_number_that_was_given_before_a_restore() {
    let world = stocked();
    let decide = || world.json(&["record", "decision", "Use tabs"])["id"].take();
    let backup = back_up(&world);
    assert_eq!([add_task(&world), add_task(&world), decide()], ["T-1", "T-2", "D-1"]);
    world.json(&["restore", "--empty"]);
    world.json(&["restore", &backup]);
    assert_eq!([add_task(&world), add_task(&world), decide()], ["T-3", "T-4", "D-2"]);
}

#[test]
fn a_new_estate_numbers_its_tasks_after_those_that_left_work_in_the_repository() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "work", TASK);
    crew.sh(FIX);
    crew.finish();
    drop(crew);
    world.sh("rm -r $WATCHBILL_HOME && git branch t-70-login");
    world.json(&["init"]);
    assert_eq!(add_task(&world), json!("T-2"));
    world.sh("git branch t-7");
    assert_eq!(add_task(&world), json!("T-8"));
}
