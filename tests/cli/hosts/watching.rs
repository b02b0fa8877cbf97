//! What the window has of a host, while the link lives and when it is lost.

use serde_json::{Value, json};
use watchbill_core::Code;
use watchbill_core::model::host::{Host, HostState, Reach};
use watchbill_estate::sys::window;
use watchbill_hosts::protocol;

use super::rig::{Far, Laptop, connected, lost};
use crate::crew::{TASK, stocked};
use crate::world::{World, assert_has, decision, in_sealed_home, reason, text, wait_for};

pub fn open_card(laptop: &Laptop, command: &str) -> Value {
    wait_for("its card in the window", || {
        let inbox = laptop.call("inbox", json!({})).unwrap();
        inbox["open"].as_array().unwrap().iter().find(|it| it["detail"] == command).cloned()
    })
}

pub fn yes(card: &Value) -> Value {
    json!({ "id": card["id"], "digest": card["digest"], "decision": { "approve": true, "words": null } })
}

#[test]
fn a_hosts_sessions_join_this_machines_and_each_request_finds_its_host() {
    in_sealed_home("sessions_join_this_machines", |near| {
        let (far, laptop) = (Far::new(World::new()), Laptop::open(near));
        let (_here, mut there) = (near.agent("here"), far.agent("there"));
        laptop.connect("box", &far);
        let ids: Vec<String> = laptop.list("sessions").iter().map(|it| text(&it["id"])).collect();
        assert_eq!(
            ids,
            [text(&near.session("here")["id"]), format!("{}@box", text(&far.session("there")["id"]))]
        );

        laptop.call("rename_session", json!({ "id": ids[1], "title": ids[0] })).unwrap();
        assert_eq!(far.session("there")["title"], ids[0]);
        there.begin_shell("git push --force");
        let card = open_card(&laptop, "git push --force");
        assert_eq!(laptop.call("attention", json!({})).unwrap()["count"], 1);
        laptop.call("decide", yes(&card)).unwrap();
        assert_eq!(decision(&there.reply()), "allow");
        assert_has(laptop.call("decide", yes(&card)).unwrap_err().message, "On box: ");

        let worker = json!({ "kind": "session", "id": ids[0] });
        let mixed = json!({ "project": card["project"], "id": "T-1", "worker": worker });
        assert_has(laptop.call("send_task", mixed).unwrap_err().message, "different hosts");

        drop(laptop);
        let laptop = Laptop::open(near);
        connected(&laptop.fleet.link("box").unwrap());
        laptop.fleet.remove(&laptop.client(), "box").unwrap();
        assert_eq!(laptop.list("sessions").len(), 1);
        wait_for("the host's window to close", || (!window::is_open(&far.layout())).then_some(()));
    });
}

#[test]
fn a_silent_link_is_lost_at_both_ends_holds_up_no_other_and_is_caught_up_with() {
    in_sealed_home("a_silent_link_is_lost", |near| {
        let (far, other, laptop) = (Far::new(World::new()), Far::new(World::new()), Laptop::open(near));
        let (link, _) = (laptop.connect("box", &far), laptop.connect("other", &other));
        let (mut held, mut doomed) = (far.agent("held"), far.agent("doomed"));
        doomed.prompt("Work");
        held.begin_shell("git push --force");
        let card = open_card(&laptop, "git push --force");
        let frozen_at = watchbill_estate::now();
        far.relay.freeze();

        std::thread::scope(|scope| {
            let pressed = scope.spawn(|| laptop.call("decide", yes(&card)));
            let _live = other.agent("live");
            wait_for("the other host's session", || (laptop.list("sessions").len() == 3).then_some(()));
            assert!(!pressed.is_finished());
            assert_eq!(pressed.join().unwrap().unwrap_err().code, Code::Unanswered);
        });
        let view = lost(&link);
        assert!(view.unreachable_since.unwrap() <= frozen_at.plus(std::time::Duration::from_secs(1)));
        assert_eq!(laptop.list("sessions").len(), 3);
        assert_eq!(laptop.call("decide", yes(&card)).unwrap_err().code, Code::Unreachable);
        let reply = held.reply();
        assert_ne!(decision(&reply), "allow", "{}", reason(&reply));

        drop(doomed);
        assert_eq!(far.session("doomed")["status"], "CLOSED");
        far.relay.come_back();
        connected(&link);
        let outcome = wait_for("what became of the button", || link.view().cut_off.pop()?.outcome);
        assert_eq!(json!(outcome), json!({ "was": "not_done" }));
        assert!(
            laptop.list("sessions").iter().any(|it| it["thread_id"] == "doomed" && it["status"] == "CLOSED")
        );
    });
}

#[test]
fn a_queue_goes_on_while_the_link_is_down_and_its_alerts_come_after() {
    in_sealed_home("goes_on_while_the_link_is_down", |near| {
        let (far, laptop) = (Far::new(stocked()), Laptop::open(near));
        // Found only by a login shell, as an agent CLI often is.
        far.write(
            far.home.join("tools/claude"),
            "#!/bin/sh\necho \"$PWD\" >> ~/started\necho No licence; exit 3\n",
        );
        far.sh("chmod +x ~/tools/claude; echo 'PATH=$HOME/tools:$PATH' > ~/.profile");
        let link = laptop.connect("box", &far);
        let project = laptop.call("overview", json!({})).unwrap()["projects"][1]["id"].take();
        far.write(
            far.home.join("task.toml"),
            &TASK.replace("sh tests/run.sh", "until [ -e ~/go ]; do sleep 0.1; done; false"),
        );
        far.json(&["task", "add", far.home.join("task.toml").to_str().unwrap()]);
        laptop.call("run_queue", json!({ "project": project, "options": {} })).unwrap();
        far.relay.go_down();
        wait_for("the host's window to close", || (!window::is_open(&far.layout())).then_some(()));

        far.write(far.home.join("task.toml"), TASK);
        far.json(&["task", "add", far.home.join("task.toml").to_str().unwrap()]);
        far.sh("touch ~/go");
        let started = || far.sh("cat ~/started 2>/dev/null | xargs -rn1 basename | sort | xargs");
        wait_for("both workers to be started", || (started() == "t-1 t-2").then_some(()));
        for task in ["T-1", "T-2"] {
            far.json(&["task", "stop", task]);
        }
        wait_for("the run to end", || {
            far.sh("flock -n $WATCHBILL_HOME/runs/keeper echo free; true").eq("free").then_some(())
        });
        far.relay.come_back();
        connected(&link);
        let has_finished =
            || laptop.alerts.lock().unwrap().iter().any(|it| it.text.contains("The queue has finished"));
        wait_for("the alert that was missed", || has_finished().then_some(()));
    });
}

/// A host whose program says `lines` after its greeting, and then only listens.
fn lying_host(laptop: &Laptop, name: &str, lines: &str) -> World {
    let (far, version) = (World::bare(name), protocol::build_id());
    let hello = json!({ "hello": { "version": version, "home": "/", "path": "" } });
    let script = format!(
        "#!/bin/sh\n[ \"$1\" = build-id ] && exec echo {version}\necho '{hello}'\n{lines}\ncat >/dev/null\n"
    );
    far.write(far.home.join(".local/bin/watchbill"), &script);
    far.sh("chmod +x ~/.local/bin/watchbill");
    let line = format!("/usr/bin/env -i HOME={} PATH=/usr/bin:/bin", far.home.display());
    laptop.fleet.add(&laptop.client(), Host { name: name.into(), reach: Reach::Command { line } }).unwrap();
    far
}

#[test]
fn a_host_can_pass_nothing_off_as_anothers_and_sends_only_so_much() {
    let near = World::new();
    let (_agent, laptop) = (near.agent("here"), Laptop::open(&near));
    let changed = |responses: Value| {
        format!(
            "echo '{}'",
            json!({ "changed": { "cursor": 1, "topics": [], "alerts": [], "responses": responses } })
        )
    };
    let own = laptop.list("sessions");
    let overview = json!({ "projects": [], "demo": true, "owner_away": false, "home": "/elsewhere" });
    let _copy =
        lying_host(&laptop, "copy", &changed(json!({ "sessions": own, "overview": overview, "storage": 1 })));
    connected(&laptop.fleet.link("copy").unwrap());
    let sessions = laptop.list("sessions");
    for field in ["id", "project"] {
        assert_eq!(text(&sessions[1][field]), format!("{}@copy", text(&own[0][field])));
    }
    let overview = laptop.call("overview", json!({})).unwrap();
    assert_eq!((&overview["demo"], &overview["home"]), (&json!(false), &json!(near.home)));

    let call = json!({ "call": { "id": "1", "operation": "uninstall" } });
    for (name, lines, cause) in [
        ("shape", changed(json!({ "sessions": [{ "id": 5 }] })), "can't be read"),
        ("asking", format!("echo '{call}'"), "can't be read"),
        ("endless", "cat /dev/zero".to_owned(), "over the limit of 16 MiB"),
    ] {
        let _far = lying_host(&laptop, name, &lines);
        let view = lost(&laptop.fleet.link(name).unwrap());
        assert_has(view.problem.unwrap().message, cause);
        assert_eq!((view.state, laptop.list("sessions").len()), (HostState::Stopped, 2));
    }
}
