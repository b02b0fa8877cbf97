//! What the owner is told of their absence.

use rusqlite::Connection;
use serde_json::{Value, json};
use watchbill_estate::{flows::settle, sys::window::Window, views::away};

use crate::crew::{Crew, FIX, TASK, stocked};
use crate::world::{World, assert_has, bash, decision, text, usage};

/// Each line as "outcome, kind of subject: text".
fn lines(summary: &Value) -> Vec<String> {
    let of_group = |group: &Value| {
        let line = |it: &Value| {
            format!("{}, {}: {}", text(&group["outcome"]), text(&it["subject"]["kind"]), text(&it["text"]))
        };
        group["lines"].as_array().unwrap().iter().map(line).collect::<Vec<_>>()
    };
    summary["groups"].as_array().into_iter().flatten().flat_map(of_group).collect()
}

/// What a window shows as it opens.
fn opened(world: &World) -> Value {
    json!(settle::owner_looks(&world.estate(), &Window::open(&world.layout()).unwrap(), true).unwrap())
}

fn database(world: &World) -> Connection {
    Connection::open(world.layout().estate.join("estate.db")).unwrap()
}

#[test]
fn it_sums_up_what_finished_failed_was_denied_stalled_and_was_spent() {
    let world = World::new();
    let (mut done, mut killed, mut refused) =
        (world.agent("done"), world.agent("killed"), world.agent("refused"));
    done.append_to_transcript(&usage("reply", 1_000_000, 100_000));
    for _ in 0..2 {
        done.prompt("Work");
        done.stop();
    }
    killed.prompt("Work");
    drop(killed);
    refused.prompt("Work");
    assert_eq!(decision(&refused.shell("rm -rf ~")), "deny");
    let mut unattended = bash("git push --force");
    unattended["permission_mode"] = json!("bypassPermissions");
    assert_eq!(decision(&refused.hook("PreToolUse", unattended)), "deny");
    refused.hook("PreToolUse", json!({ "tool_name": "AskUserQuestion", "tool_input": {} }));

    let summary = world.json(&["away"]);
    assert_eq!(
        lines(&summary),
        [
            "failed, session: Was killed mid-turn",
            "stalled, session: Waits for you: Asks you a question",
            "denied, request: Refused for now, with no answer: git push --force",
            "denied, session: Refused: rm -rf ~",
            "finished, session: Finished its turn",
        ]
    );
    assert_eq!(summary["groups"][0]["lines"][0]["subject"]["id"], world.session("killed")["id"]);
    let request = world.list("approvals").into_iter().find(|it| it["kind"] == "command").unwrap();
    assert_eq!(summary["groups"][2]["lines"][0]["subject"]["id"], request["id"]);
    let spent = &summary["spent"];
    assert_eq!(
        [&spent["projects"][0]["tokens"], &spent["projects"][0]["dollars"]],
        [&json!(1_100_000), &json!(8.25)]
    );
    assert_eq!(spent["unknown_sessions"], 2);
    assert_has(world.text(&["away"]), "Finished its turn (2 times)");
    assert_eq!(done.json(&["away"])["error"]["code"], "owner_only");
}

#[test]
fn it_lists_the_losses_questions_commits_and_files_of_that_absence_alone() {
    let world = World::new();
    let mut agent = world.agent("a");
    world.sh("git switch -qc theirs && git commit -q --allow-empty -m Theirs && git switch -q main && seq 9 > notes.txt");
    agent.prompt("Work");
    agent.really(&world, "echo 1 > early.txt && git add early.txt && git commit -qm Early");
    agent.json(&["message", "owner", "An early question?", "--reason", "To know"]);
    opened(&world);

    agent.really(&world, "git merge -q --no-edit theirs");
    agent.really(&world, "for n in one two; do echo $n > $n; git add $n; git commit -qm \"Add $n\"; done");
    agent.really(&world, r#"python3 -c 'open("no" + "tes.txt", "w")'"#);
    agent.json(&["message", "owner", "Twice, or until it works?", "--reason", "To know"]);
    world.json(&["rename", "a", "Retry a login"]);

    let summary = world.json(&["away"]);
    let mut found = lines(&summary);
    assert_has(found.remove(0), "lost, request: Uncommitted work was wiped in notes.txt, by python3");
    let mut commits: Vec<_> = world
        .sh("git log -2 --abbrev=7 --format='committed, session: %h %s'")
        .lines()
        .map(String::from)
        .collect();
    commits.sort();
    assert_eq!(found.remove(0), "asked, request: Twice, or until it works?");
    assert_eq!(found.pop().unwrap(), "changed, session: 3 files: notes.txt, one, two");
    found.sort();
    assert_eq!(found, commits);
    for group in summary["groups"].as_array().unwrap() {
        assert_eq!(group["lines"][0]["subject"]["title"], "Retry a login");
    }
}

#[test]
fn its_spend_leaves_out_the_moments_before_and_after() {
    let world = World::new();
    let mut agent = world.agent("a");
    let mut spend = |id: &str, tokens: u32| {
        agent.prompt("Work");
        agent.append_to_transcript(&usage(id, tokens, 0));
        agent.stop();
    };
    spend("before", 40_000);
    opened(&world);
    spend("during", 20_000);
    opened(&world);
    spend("after", 10_000);
    let window = Window::open(&world.layout()).unwrap();
    let summary = settle::owner_looks(&world.estate(), &window, false).unwrap().unwrap();
    let spent = &summary.spent.projects[0];
    assert_eq!((spent.tokens, summary.spent.counted_from), (20_000, summary.since));
    assert!((spent.dollars.unwrap() - 0.06).abs() < 1e-9, "{spent:?}");
}

#[test]
fn a_turn_that_ends_red_has_failed_and_has_not_finished() {
    let world = World::with_policy("[[checks]]\nname = 'unit'\nrun = 'false'\n");
    let mut agent = world.agent("a");
    agent.prompt("Work");
    agent.edit("a.txt", "a");
    while agent.stop()["decision"] == "block" {}
    let found = lines(&world.json(&["away"]));
    assert_eq!(found[1..], ["changed, session: 1 file: a.txt"]);
    assert_has(&found[0], "failed, session: Ended its turn");
}

#[test]
fn a_task_is_listed_by_its_verdict_or_its_blocker() {
    for (work, result, expected) in [
        (FIX, "FINISHED", "finished, task: Audited"),
        ("echo 'echo hi' > src/greet.sh", "FINISHED", "failed, task: Audited"),
        ("true", "BLOCKED", "stalled, task: Blocked. The worker reported BLOCKED"),
    ] {
        let world = stocked();
        let mut crew = Crew::at_work(&world, "greet", TASK);
        crew.sh(work);
        if result == "FINISHED" {
            crew.finish()
        } else {
            crew.report(result)
        };
        assert_has(lines(&world.json(&["away"])).join("\n"), expected);
    }
}

#[test]
fn a_summary_outlasts_the_window_until_it_is_dismissed() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.hook("StopFailure", json!({ "error": "server_error" }));
    assert_eq!(opened(&world), Value::Null);
    assert!(lines(&world.json(&["away"])).is_empty());
    assert_eq!(
        lines(&world.json(&["away", "--since", "1h"])),
        ["failed, session: Its turn failed: server_error"]
    );

    agent.prompt("Work");
    agent.stop();
    assert_eq!(lines(&opened(&world)), ["finished, session: Finished its turn"]);
    drop(agent);
    let again = opened(&world);
    assert_eq!(
        lines(&again),
        ["failed, session: Was killed between turns", "finished, session: Finished its turn"]
    );
    assert_eq!(lines(&world.json(&["away"])), lines(&again));

    let shown_until = serde_json::from_value(again["until"].clone()).unwrap();
    assert_eq!(
        away::dismiss_away(&world.estate(), &Window::open(&world.layout()).unwrap(), shown_until),
        Ok(None)
    );
    assert_eq!(opened(&world), Value::Null);
}

#[test]
fn what_happens_under_the_owners_eyes_is_not_summed_up() {
    let world = World::new();
    let (estate, window) = (world.estate(), Window::open(&world.layout()).unwrap());
    settle::owner_looks(&estate, &window, true).unwrap();
    world.agent("a").stop();
    assert_eq!(settle::owner_looks(&estate, &window, false), Ok(None));
}

#[test]
fn an_open_window_that_was_left_alone_sums_up_at_the_next_look() {
    let world = World::new();
    let (estate, window) = (world.estate(), Window::open(&world.layout()).unwrap());
    settle::owner_looks(&estate, &window, true).unwrap();
    world.agent("a").stop();
    let left = "UPDATE named SET doc = json_set(doc, '$.last_look', strftime('%FT%TZ', 'now', '-6 minutes'))
                WHERE name = 'presence'";
    database(&world).execute(left, ()).unwrap();
    assert_has(
        lines(&json!(settle::owner_looks(&estate, &window, false).unwrap())).join("\n"),
        "Finished its turn",
    );
}

#[test]
fn a_flood_of_one_outcome_is_cut_hides_no_other_and_is_pruned_with_old_activity() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.shell("rm -rf ~");
    agent.stop();
    let flood = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50000)
                 INSERT INTO named SELECT 'away/finished/2020-01-01T00:00:00.000Z/' || i, doc FROM n, named
                 WHERE name GLOB 'away/finished/*'";
    database(&world).execute(flood, ()).unwrap();
    let tallies = || {
        let summary = world.json(&["away", "--since", "2019-01-01"]);
        let groups = summary["groups"].as_array().unwrap().iter();
        json!(
            groups.map(|it| [&it["outcome"], &it["lines"][0]["times"], &it["has_more"]]).collect::<Vec<_>>()
        )
    };
    assert_eq!(tallies(), json!([["denied", 1, false], ["finished", 501, true]]));
    world.text(&["upkeep"]);
    assert_eq!(tallies(), json!([["denied", 1, false], ["finished", 1, false]]));
}

#[test]
fn a_since_that_is_no_past_time_is_wrong_usage() {
    let world = World::new();
    for (given, cause) in [("teatime", "not a length or a time"), ("2999-01-01", "in the future")] {
        let output = world.run(&["away", "--since", given]);
        assert_eq!(output.status.code(), Some(2));
        assert_has(String::from_utf8_lossy(&output.stderr), cause);
    }
}
