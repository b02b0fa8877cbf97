//! Starting a harness in real tmux, when the program on `PATH` is missing, fails, or never reports in.

use std::{env, fs, os::unix::fs::PermissionsExt, path::PathBuf};

use serde_json::Value;
use watchbill_core::model::handoff::{HandoffState, Heir};
use watchbill_core::model::launch::{Launch, LaunchState, NewSession};
use watchbill_core::{Code, Result};
use watchbill_estate::{flows::launching, projects::project, sessions::launch, sessions::registry::Actor};
use watchbill_estate::{sys::window::Window, work::handoff};

use crate::handoffs::draft;
use crate::leases::{holders, writer};
use crate::world::{World, assert_has, assert_lacks, in_sealed_home, wait_for};

fn install_harness(script: &str) {
    let path = PathBuf::from(env::var_os("PATH").unwrap()).join("claude");
    fs::write(&path, format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

fn launch(world: &World, prompt: &str) -> Result<Launch> {
    let (prompt, worktree) = (Some(prompt.to_owned()), Some("login".to_owned()));
    let new =
        NewSession { harness: watchbill_harness::claude::ID, role: None, model: None, prompt, worktree };
    let estate = world.estate();
    launching::launch(&estate, &Window::open(&world.layout())?, &project::projects(&estate)?[0], &new)
}

fn tmux(world: &World, command: &str) -> String {
    world.sh(&format!("tmux -S $WATCHBILL_HOME/tmux.sock {command}"))
}

fn once_it_is(world: &World, state: LaunchState) -> Launch {
    let estate = world.estate();
    wait_for(&format!("a launch that is {state}"), || {
        launch::settle_launches(&estate).unwrap();
        launch::launches(&estate).unwrap().into_iter().find(|launch| launch.state == state)
    })
}

#[test]
fn a_missing_harness_is_named_and_nothing_is_made() {
    in_sealed_home("a_missing_harness_is_named", |world| {
        let refusal = launch(world, "Go").unwrap_err();
        assert_eq!(refusal.code, Code::NotFound);
        assert_has(refusal.message, "there is no `claude`");
        assert!(launch::launches(&world.estate()).unwrap().is_empty());
        assert_eq!(world.list("worktrees").len(), 1);
    });
}

#[test]
fn a_failing_harness_shows_its_last_words_and_got_its_prompt_as_typed() {
    in_sealed_home("a_failing_harness_shows", |world| {
        let prompt = "--say \"it's\" $(touch made) `touch made` #{pane_id} \\ ;\nand é ;";
        install_harness("for last; do :; done; printf %s \"$last\" > heard; echo No licence >&2; exit 3");
        launch(world, prompt).unwrap();
        let failed = once_it_is(world, LaunchState::Failed);
        assert_has(failed.detail.unwrap(), "No licence\nExit status 3");
        assert_eq!(world.read(failed.checkout.join("heard")), prompt);
        assert!(!failed.checkout.join("made").exists() && world.list("sessions").is_empty());
    });
}

#[test]
fn an_exit_status_that_comes_after_the_terminal_has_closed_is_still_shown() {
    in_sealed_home("an_exit_status_that_comes_after", |world| {
        install_harness(
            "trap '' HUP; touch stay; exec <&- >&- 2>&-; while [ -e stay ]; do sleep 0.05; done; exit 3",
        );
        let checkout = launch(world, "Go").unwrap().checkout;
        wait_for("its terminal to close", || {
            (tmux(world, "list-panes -a -F '#{pane_dead}'") == "1").then_some(())
        });
        launch::settle_launches(&world.estate()).unwrap();
        fs::remove_file(checkout.join("stay")).unwrap();
        assert_has(once_it_is(world, LaunchState::Failed).detail.unwrap(), "Exit status 3");
    });
}

#[test]
fn a_harness_gets_its_launchers_environment_and_not_that_of_tmuxs_first_launch() {
    in_sealed_home("a_harness_gets_its_launchers_environment", |world| {
        let earlier = "ONLY_THEN=1 IN_SEALED_HOME=old tmux -f /dev/null -S $WATCHBILL_HOME/tmux.sock";
        world.sh(&format!("{earlier} new-session -d -s first 'exec /bin/sleep 60'"));
        install_harness("env > part; mv part heard; exec sleep 60");
        let checkout = launch(world, "Go").unwrap().checkout;
        let heard = wait_for("the harness", || fs::read_to_string(checkout.join("heard")).ok());
        let (left_in_tmux, panes) =
            (tmux(world, "list-buffers"), tmux(world, "list-panes -a -F '#{pane_start_command}'"));
        tmux(world, "kill-server");
        assert_has(&heard, "IN_SEALED_HOME=1\n");
        assert_has(&heard, "TMUX_PANE=%1\n");
        assert_lacks(&heard, "ONLY_THEN");
        assert_eq!(left_in_tmux, "");
        assert_lacks(panes, "IN_SEALED_HOME");
        assert_eq!(world.sh("grep -rlD skip IN_SEALED_HOME $WATCHBILL_HOME || true"), "");
    });
}

#[test]
fn a_silent_harness_is_waiting_until_a_hook_with_its_own_id_reports_in() {
    in_sealed_home("a_silent_harness_is_waiting", |world| {
        install_harness("echo Trust this folder; until [ ! -e ~/bin/claude ]; do sleep 0.1; done");
        let thread = launch(world, "Go").unwrap().thread_id;
        let _stranger = world.agent("a");
        assert_has(once_it_is(world, LaunchState::Waiting).detail.unwrap(), "Trust this folder");
        let _its_own = world.agent(&thread);
        // From here on, the tmux server ends when the harness does.
        launch::settle_launches(&world.estate()).unwrap();
        assert!(launch::launches(&world.estate()).unwrap().is_empty());
        assert!(world.session(&thread)["terminal"].is_string() && world.session("a")["terminal"].is_null());
    });
}

#[test]
fn a_successor_that_is_missing_or_fails_leaves_the_work_with_the_source() {
    in_sealed_home("a_successor_that_is_missing_or_fails", |world| {
        let mut source = writer(world, "a", "a.txt");
        let (estate, seen) = (world.estate(), draft(world, "a"));
        let (window, heir) = (
            Window::open(&world.layout()).unwrap(),
            Heir::Launch { harness: watchbill_harness::claude::ID, model: None },
        );
        let approve = || handoff::approve_rotation(&estate, &window, &seen.id, &seen.snapshot.digest, &heir);
        assert_eq!(approve().unwrap_err().code, Code::NotFound);
        assert_eq!(handoff::show(&estate, &Actor::Owner, &seen.id).unwrap(), seen);
        assert_eq!(source.edit("a.txt", "a"), Value::Null);

        install_harness("echo No licence >&2; exit 3");
        approve().unwrap();
        once_it_is(world, LaunchState::Failed);
        let stalled = handoff::show(&estate, &Actor::Owner, &seen.id).unwrap();
        assert_eq!((stalled.state, stalled.successor), (HandoffState::Approved, None));
        assert_has(stalled.problem.unwrap(), "No licence");
        assert_eq!(holders(world), ["a"]);
        handoff::cancel_handoff(&estate, &seen.id).unwrap();
        assert_eq!(source.edit("a.txt", "still mine"), Value::Null);
    });
}
