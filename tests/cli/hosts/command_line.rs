//! `--host`.

use serde_json::Value;

use super::rig::{Far, with_ssh};
use crate::world::{World, assert_has, text};

fn run(near: &World, args: &[&str]) -> (Option<i32>, String, String) {
    let output = with_ssh(near).args(args).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), text(output.stdout), text(output.stderr))
}

fn refusal(near: &World, args: &[&str]) -> String {
    let (status, _, errors) = run(near, args);
    assert_eq!(status, Some(1), "{errors}");
    errors
}

#[test]
fn a_command_runs_on_the_host_in_its_folder_and_its_words_stay_words() {
    let (near, far) = (World::bare("laptop"), Far::new(World::new()));
    far.sh("echo 'echo Welcome; echo oops >&2' > ~/on-login; echo 'Authorised use only' > ~/sshd/banner");
    far.introduce_to(&near, "box");
    let note = "it's $(touch ~/owned); \"done\" \\ `id` --host";
    let (status, printed, errors) =
        run(&near, &["--host", "box", "log", "--folder=~/code/shop", "--json", "--", note]);
    assert_eq!((status, errors.as_str()), (Some(0), ""));
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap()["text"], note);
    assert!(far.column("ledger", "text").contains(&note.to_owned()) && !far.home.join("owned").exists());

    let repo = far.repo.to_str().unwrap();
    assert_eq!(run(&near, &["ledger", "--host", "box", "--folder", repo]).1, far.text(&["ledger"]));
    let unplaced = refusal(&near, &["--host", "box", "ledger"]);
    assert_has(&unplaced, "is not in a connected project");
    assert_has(&unplaced, "That was on box, and so are its paths. It ran in your home folder");
    let missing = refusal(&near, &["--host", "box", "--folder", "code/shop", "task", "add", "here.toml"]);
    assert_has(missing, "Add `--host box --folder code/shop` to a command that it names");
    assert_has(
        refusal(&near, &["--host", "box", "--folder", "gone", "ledger"]),
        "There is no folder gone on box",
    );
}

#[test]
fn each_way_of_not_reaching_a_host_names_its_cause_and_its_fix() {
    let (near, far) = (World::bare("laptop"), Far::without_program(World::new()));
    far.introduce_to(&near, "box");
    let on = |host| refusal(&near, &["--host", host, "backups"]);
    assert_has(on("-oProxyCommand=touch"), "which ssh would take for an option");
    assert_has(on("two words"), "is more than one word");
    // A name that no resolver is asked about.
    assert_has(on("no..such"), "No host called no..such was found");
    assert_has(on("box"), "Add `--install`");
    assert_eq!(run(&near, &["--host", "box", "--install", "backups"]).0, Some(0));
    far.sh("echo 'echo This account is not available; exit 1' > ~/on-login");
    assert_has(on("box"), "started no shell. It said: This account is not available");
    far.relay.go_down();
    assert_has(on("box"), "box can't be reached");
}

#[test]
fn a_session_can_neither_serve_nor_reach_a_host() {
    let world = World::new();
    let mut agent = world.agent("a");
    for args in [&["serve"][..], &["--host", "box", "sessions"], &["keep-queues"]] {
        let error = agent.json(args)["error"].take();
        assert_eq!(error["code"], "owner_only", "{args:?}: {}", text(&error["message"]));
    }
}
