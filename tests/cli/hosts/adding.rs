//! Logging in to a host, and putting the program there.

use watchbill_core::model::host::{Host, HostState, LoginPrompt, LoginPromptKind, Reach};
use watchbill_hosts::{link::Link, protocol, reach::ssh_config};

use super::rig::{Far, Laptop, connected, lost};
use crate::world::{World, assert_has, in_sealed_home, program, text, wait_for};

fn prompt(link: &Link, words: &str) -> LoginPrompt {
    wait_for(words, || link.view().prompt.filter(|it| it.text.contains(words)))
}

fn needs_program(link: &Link) -> Option<String> {
    wait_for("the question whether to install", || match link.view().state {
        HostState::NeedsProgram { found, .. } => Some(found),
        _ => None,
    })
}

fn stopped(link: &Link) -> String {
    let view = wait_for("the link to stop", || Some(link.view()).filter(|it| it.state == HostState::Stopped));
    view.problem.unwrap().to_string()
}

#[test]
fn a_new_key_and_a_passphrase_are_asked_once_and_the_program_goes_there_only_with_consent() {
    in_sealed_home("are_asked_once_and_the_program", |near| {
        let far = Far::without_program(World::bare("shop"));
        far.sh(
            "ssh-keygen -q -p -N 'open sesame' -f ~/sshd/user; echo 'Authorised use only' > ~/sshd/banner",
        );
        far.sh("echo 'echo Welcome; printf \"{no line break\"; echo oops >&2' > ~/on-login");
        far.introduce_to(near, "box");
        near.sh(": > ~/.ssh/known_hosts");
        let laptop = Laptop::open(near);
        let link = laptop.add("box");

        let key = prompt(&link, &far.sh("ssh-keygen -lf ~/sshd/host | cut -d' ' -f2"));
        assert_eq!(key.kind, LoginPromptKind::Confirm);
        link.answer(&key.id, Some("yes")).unwrap();
        let first = prompt(&link, "passphrase");
        assert_eq!(first.kind, LoginPromptKind::Secret);
        link.answer(&first.id, None).unwrap();
        assert_has(stopped(&link), "You cancelled the login");

        link.retry();
        for (is_repeat, typed) in [(false, "open barley"), (true, "open sesame")] {
            let asked = prompt(&link, "passphrase");
            assert_eq!(asked.is_repeat, is_repeat);
            link.answer(&asked.id, Some(typed)).unwrap();
        }
        assert_eq!(needs_program(&link), None);
        assert!(!far.home.join(".local").exists());
        link.install();
        assert_eq!(connected(&link).home.as_ref(), Some(&far.home));
        let there = far.home.join(".local/lib/watchbill").join(protocol::build_id()).join("watchbill");
        far.sh(&format!("cmp '{}' '{}'", there.display(), program()));

        let request = serde_json::json!({ "host": "box", "folder": "~/code/shop", "harnesses": ["claude"] });
        assert!(laptop.call("connect", request).unwrap()["id"].as_str().unwrap().ends_with("@box"));
        assert_has(far.read(far.home.join(".claude/settings.json")), ".local/bin/watchbill");
    });
}

#[test]
fn a_changed_key_and_a_refused_login_are_named_and_not_tried_again() {
    in_sealed_home("a_changed_key_and", |near| {
        let (far, laptop) = (Far::new(World::new()), Laptop::open(near));
        far.introduce_to(near, "box");
        // A config that would let it through with a warning.
        near.sh(
            "ssh-keygen -q -t ed25519 -N '' -f ~/other; echo '  StrictHostKeyChecking no' >> ~/.ssh/config",
        );
        near.sh("cp ~/.ssh/known_hosts ~/right; echo box $(cat ~/other.pub) > ~/.ssh/known_hosts");
        let link = laptop.add("box");
        assert_has(stopped(&link), "The host key of box, or of a jump host, has changed");

        near.sh(&format!(
            "cp ~/right ~/.ssh/known_hosts; cp ~/other.pub {}/sshd/user.pub",
            far.home.display()
        ));
        link.retry();
        wait_for("a refused login", || stopped(&link).contains("box refused the login").then_some(()));
    });
}

#[test]
fn another_version_is_replaced_only_if_it_is_older_and_a_full_disk_leaves_it_in_place() {
    in_sealed_home("another_version_is_replaced", |near| {
        let (far, laptop) = (Far::without_program(World::bare("shop")), Laptop::open(near));
        let put = |version: &str| {
            let old = format!("#!/bin/sh\n[ \"$1\" = --version ] && echo watchbill {version}\n");
            far.write(far.home.join(".local/bin/watchbill"), &old);
            far.sh("chmod +x ~/.local/bin/watchbill");
        };
        put("10.0.0");
        far.introduce_to(near, "box");
        let link = laptop.add("box");
        assert_has(stopped(&link), "box has Watchbill 10.0.0, which is newer");

        put("0.0.9");
        let folder = format!("~/.local/lib/watchbill/{}", protocol::build_id());
        far.sh(&format!("mkdir -p {folder} && ln -s /dev/full {folder}/watchbill.part"));
        link.retry();
        assert_eq!(needs_program(&link).as_deref(), Some("0.0.9"));
        link.install();
        assert_has(stopped(&link), "The disk of box is full");
        assert_eq!(far.sh(&format!("~/.local/bin/watchbill --version; ls {folder}")), "watchbill 0.0.9");

        link.retry();
        needs_program(&link);
        link.install();
        connected(&link);
    });
}

#[test]
fn a_host_can_be_behind_a_jump_host_or_a_command() {
    in_sealed_home("behind_a_jump_host", |near| {
        let (gate, inner, boxed) =
            (Far::new(World::bare("gate")), Far::new(World::new()), Far::new(World::new()));
        let laptop = Laptop::open(near);
        gate.introduce_to(near, "gate");
        inner.introduce_to(near, "inner");
        near.sh("echo '  ProxyJump gate' >> ~/.ssh/config");
        let link = laptop.add("inner");
        connected(&link);
        gate.relay.go_down();
        assert_has(lost(&link).problem.unwrap().message, "inner");

        let (home, estate) = (boxed.home.display(), boxed.layout().estate);
        let line =
            format!("/usr/bin/env -i 'HOME={home}' WATCHBILL_HOME={} PATH=/usr/bin:/bin", estate.display());
        let host = Host { name: "container".into(), reach: Reach::Command { line } };
        laptop.fleet.add(&laptop.client(), host.clone()).unwrap();
        assert_eq!(connected(&laptop.fleet.link("container").unwrap()).home.as_ref(), Some(&boxed.home));
        assert_has(laptop.fleet.add(&laptop.client(), host).unwrap_err().message, "already");
    });
}

#[test]
fn a_second_name_for_a_host_stops_and_nothing_is_shown_twice() {
    in_sealed_home("a_second_name_for_a_host", |near| {
        let (far, laptop) = (Far::new(World::new()), Laptop::open(near));
        let _there = far.agent("there");
        let first = laptop.connect("box", &far);
        far.introduce_to(near, "dev");
        let second = laptop.add("dev");
        assert_has(stopped(&second), "dev is the same account on the same machine as box");

        // The owner has the second take the host while the first can't log in.
        near.sh("cp ~/.ssh/known_hosts ~/right");
        near.sh("sed -i '/^box /d' ~/.ssh/known_hosts; echo 'Host *\n  StrictHostKeyChecking yes' >> ~/.ssh/config");
        far.relay.cut();
        assert_has(stopped(&first), "not trusted");
        second.retry();
        wait_for("the second name to be tried", || (second.view().state != HostState::Stopped).then_some(()));
        connected(&second);
        near.sh("cp ~/right ~/.ssh/known_hosts");
        first.retry();
        wait_for("the first to give way", || stopped(&first).contains("same machine as dev").then_some(()));
        assert_eq!(laptop.list("sessions").len(), 1);
    });
}

#[test]
fn a_host_without_hooks_is_named_as_unguarded() {
    in_sealed_home("a_host_without_hooks", |near| {
        let (far, laptop) = (Far::new(World::new()), Laptop::open(near));
        far.json(&["init", "--harness", "claude"]);
        far.json(&["uninstall"]);
        laptop.connect("box", &far);
        let found: String = laptop.list("hooks_off").iter().map(|it| text(&it["message"])).collect();
        assert_has(found, "On box: No agent CLI has Watchbill's hooks");
    });
}

#[test]
fn a_drop_is_not_blamed_on_the_login_and_a_read_claims_no_sending() {
    in_sealed_home("a_drop_is_not_blamed", |near| {
        let (far, laptop) = (Far::new(World::new()), Laptop::open(near));
        far.sh("echo 'echo nvm: warn >&2' > ~/on-login");
        let link = laptop.connect("box", &far);
        far.relay.go_down();
        let problem = lost(&link).problem.unwrap().message;
        assert!(!problem.contains("nvm"), "{problem}");
        let read = laptop.call("harnesses", serde_json::json!({ "host": "box" })).unwrap_err().message;
        assert!(read.contains("has not been reachable") && !read.contains("sent"), "{read}");
    });
}

#[test]
fn the_names_to_choose_from_are_those_of_the_ssh_config_however_it_was_saved() {
    let world = World::bare("shop");
    let config = "\u{feff}HOST dev gpu # both\r\n\r\n  HostName dev.example.com\r\n# Host old\r\nInclude conf.d/*\r\n\
                  host=\"build\" *.lan !x\r\nHost\tdev\r\nMatch host other\r\n";
    world.write(world.home.join(".ssh/config"), config);
    world.write(world.home.join(".ssh/conf.d/work"), "Host = work\nInclude ~/.ssh/config\n");
    assert_eq!(ssh_config::names(&world.layout()), ["dev", "gpu", "work", "build"]);
}
