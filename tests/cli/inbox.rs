//! One Inbox: what waits for the owner is counted once, and leaves when it is no longer true.

use serde_json::{Value, json};
use watchbill_core::model::concern::ConcernKind;
use watchbill_estate::views::inbox::{self, Attention};
use watchbill_estate::{flows::settle, sys::window::Window};

use crate::approvals::card;
use crate::crew::{Crew, TASK, stocked};
use crate::leases::writer;
use crate::world::{World, assert_has, bash, text};

const NO_WAIT: &str = "[approvals]\nwait_seconds = 0\n";

fn attention(world: &World) -> Attention {
    let estate = world.estate();
    settle::settle(&estate).unwrap();
    inbox::attention(&estate).unwrap()
}

fn waiting(world: &World) -> (u32, Vec<ConcernKind>) {
    let Attention { count, concerns, .. } = attention(world);
    (count, concerns.iter().map(|it| it.kind).collect())
}

fn dismiss_first(world: &World) {
    let key = attention(world).concerns.remove(0).key;
    world.in_window(|owner| owner.dismiss_from_inbox(key)).unwrap();
}

#[test]
fn one_count_covers_every_project_that_is_connected() {
    let world = World::new();
    world.sh("git init -q ../site");
    let site = world.repo.with_file_name("site");
    assert!(
        world.command(crate::world::program()).arg("init").current_dir(&site).status().unwrap().success()
    );
    let (_holder, mut second) = (writer(&world, "a", "a.txt"), world.agent("b"));
    second.edit("a.txt", "b");
    let mut far = world.process("c");
    far.cwd = site.clone();
    far.prompt("Work");
    drop(far);
    // A collision's card is not the answer to its session's prompt.
    second.hook("PermissionRequest", bash("make"));
    assert_eq!(waiting(&world), (3, vec![ConcernKind::Waiting, ConcernKind::Died]));
    world.json(&["disconnect", site.to_str().unwrap()]);
    second.hook("PostToolUse", bash("make"));
    assert_eq!(waiting(&world), (1, vec![]));
}

#[test]
fn a_session_that_waits_at_a_card_is_counted_once() {
    let world = World::new();
    let _window = Window::open(&world.layout()).unwrap();
    world.write("README.md", "The owner's");
    let (mut one, mut two) = (world.agent("a"), world.agent("b"));
    one.begin_shell("git reset --hard");
    two.send("PermissionRequest", bash("make"));
    crate::world::wait_for("both cards", || (world.list("approvals").len() == 2).then_some(()));
    assert_eq!(waiting(&world), (2, vec![]));
}

#[test]
fn a_session_that_died_mid_work_waits_until_it_is_resumed_or_dismissed() {
    let world = World::new();
    drop(world.agent("idle"));
    drop(writer(&world, "a", "a.txt"));
    assert_eq!(waiting(&world), (1, vec![ConcernKind::Died]));
    assert_has(&attention(&world).concerns[0].detail, "a.txt");
    let resumed = world.agent("a");
    assert_eq!(waiting(&world).0, 0);
    drop(resumed);
    assert_eq!(waiting(&world).0, 0);

    drop(writer(&world, "a", "a.txt"));
    assert_eq!(waiting(&world).0, 1);
    dismiss_first(&world);
    assert_eq!(waiting(&world).0, 0);
}

#[test]
fn a_red_turn_that_was_dismissed_comes_back_with_the_next() {
    let world = World::with_policy(
        "[completion]\nmax_blocks = 0\n[[checks]]\nname = 'tests'\nrun = 'test ! -e a.txt'\n",
    );
    let mut agent = writer(&world, "a", "a.txt");
    agent.stop();
    assert_eq!(waiting(&world), (1, vec![ConcernKind::Red]));
    dismiss_first(&world);
    assert_eq!(waiting(&world).0, 0);
    agent.prompt("Again");
    agent.edit("a.txt", "again");
    agent.stop();
    assert_eq!(waiting(&world), (1, vec![ConcernKind::Red]));
}

#[test]
fn a_task_counts_only_while_it_stands_still_for_the_owner() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", TASK);
    assert_eq!(waiting(&world).0, 0);
    crew.worker.stop();
    assert_eq!((waiting(&world), attention(&world).tasks.len()), ((1, vec![]), 1));
    crew.worker.prompt("Go on");
    drop(crew.worker);
    assert_eq!((waiting(&world), attention(&world).tasks.len()), ((1, vec![]), 1));
}

#[test]
fn a_dead_askers_request_is_withdrawn_unless_a_resumed_run_could_use_a_yes() {
    for (ending, state) in [("kill", "WITHDRAWN"), ("clear", "WITHDRAWN"), ("other", "UNANSWERED")] {
        let world = World::with_policy(NO_WAIT);
        let _window = Window::open(&world.layout()).unwrap();
        world.write("README.md", "The owner's");
        let mut agent = world.agent("a");
        agent.shell("git reset --hard");
        assert_eq!(world.column("approvals", "state"), ["UNANSWERED"]);
        if ending != "kill" {
            agent.hook("SessionEnd", json!({ "reason": ending }));
        }
        drop(agent);
        assert_eq!(world.column("approvals", "state"), [state], "{ending}");
    }
}

#[test]
fn a_loss_card_outlives_its_session_and_follows_its_rename() {
    let world = World::new();
    world.write("notes.txt", "The owner's only copy\n");
    let mut agent = world.agent("a");
    assert_eq!(agent.shell("./tidy"), Value::Null);
    world.sh("rm notes.txt");
    agent.hook("PostToolUse", bash("./tidy"));
    world.json(&["rename", &text(&world.session("a")["id"]), "Tidy up"]);
    drop(agent);
    assert_eq!(world.column("approvals", "state"), ["WAITING"]);
    assert_eq!(card(&world).asker, "Tidy up");
}
