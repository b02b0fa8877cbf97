//! Each is refused with the reason, and changes nothing.

use super::{add, assert_refusal, file, lease, refused, refused_to_worker, show};
use crate::crew::{Crew, FIX, TASK, check, stocked};
use crate::world::{assert_has, text};

#[test]
fn a_faulty_task_file_is_refused_with_its_fault() {
    let world = stocked();
    let (with, scoped) = (|line: &str| format!("{TASK}{line}"), |scope| TASK.replace("src/**", scope));
    for (task, why) in [
        (String::new(), "missing: outcome, verifier."),
        ("title = \"Greet\"\nscope = [\" \"]".to_owned(), "missing: outcome, verifier."),
        (scoped("../bank/**"), "leaves the checkout"),
        (scoped("src/../../bank"), "leaves the checkout"),
        (scoped("/etc/**"), "leaves the checkout"),
        (scoped("~/notes"), "leaves the checkout"),
        (scoped(".git/hooks/**"), "leaves the checkout"),
        (scoped("!src/keys.rs"), "can't leave anything out"),
        (scoped("src/{a"), "scope can't be read"),
        (with("evidence_path = \"../proof\""), "evidence_path has \"../proof\""),
        (with("method = \"how.md\""), "There is no file how.md"),
        (with("depends_on = [\"T-1\"]"), "which is a cycle"),
        (with("depends_on = [\"T-2\"]"), "There is no task \"T-2\""),
        (with("verifer = \"true\""), "line 6, key `verifer`"),
        (with("review =\u{a0}true"), "holds a no-break space"),
        (with("timeout_seconds = 0"), "timeout_seconds is 0"),
        (with("[model]\npolicy = \"extended\""), "has no name"),
        (with("[model]\npolicy = \"ROUTED\""), "which the policy lacks"),
        (with(&format!("# {}", "é".repeat(40_000))), "over the limit of 64 KiB"),
        (with(&format!("#  {}", "é".repeat(40_000))), "over the limit of 64 KiB"),
    ] {
        refused(&world, &["task", "add", &file(&world, &task)], why);
    }
    refused(&world, &["task", "add", "nowhere.toml"], "nowhere.toml");
}

#[test]
fn a_task_file_with_crlf_a_bom_or_blank_lines_reads_like_a_clean_one() {
    let world = stocked();
    let clean = format!("{TASK}preflight = \"\"\"\ntrue\ntrue\n\"\"\"\n");
    let spec = |task: &str| show(&world, &text(&add(&world, task)["id"]))["task"]["spec"].take();
    for saved in [clean.replace('\n', "\r\n"), format!("\u{feff}{clean}"), format!("\n\n{clean}\n\n")] {
        assert_eq!(spec(&saved), spec(&clean));
    }
}

#[test]
fn a_title_never_stands_for_an_id() {
    let world = stocked();
    let _crew = Crew::new(&world, "a", TASK);
    refused(&world, &["task", "stop", "Greet politely"], "only an id names a task. Use one of: T-1");
    refused(&world, &["task", "stop", "T-9"], "There is no task");
    let title = text(&world.session("a")["title"]);
    refused(&world, &["task", "delegate", "T-1", "--to", &title], "only a whole id");
    refused(&world, &["task", "delegate", "T-1", "--to", "a", "--receiver", &title], "only a whole id");
    let dependant = file(&world, &format!("{TASK}depends_on = [\"Greet politely\"]"));
    refused(&world, &["task", "add", &dependant], "only an id names a task");
}

#[test]
fn a_wrong_digest_a_stale_epoch_a_stranger_and_a_second_report_are_refused() {
    let world = stocked();
    let mut crew = Crew::new(&world, "a", TASK);
    crew.delegate();
    world.json(&["task", "recall", "T-1"]);
    crew.delegate();
    crew.worker.prompt("Go");
    let digest = crew.digest.clone();
    for wrong in [&digest[..12], &"0".repeat(64), ""] {
        refused_to_worker(&mut crew, &["task", "claim", "T-1", "--digest", wrong], "not the digest of T-1");
    }
    let claim = ["task", "claim", "T-1", "--digest", &digest];
    refused(&world, &claim, "Only the session that T-1 was delegated to");
    assert_refusal(&world, "Only the session", || crew.receiver.json(&claim)["error"].take());
    assert_eq!(lease(&crew)["epoch"], 2);
    refused_to_worker(&mut crew, &[&claim[..], &["--epoch", "1"]].concat(), "Epoch 1 is stale");
    assert_eq!(crew.worker.json(&claim)["state"], "CLAIMED");

    let report = |summary| ["task", "report", "T-1", "--result", "finished", "--summary", summary];
    refused_to_worker(&mut crew, &report(" "), "The summary is empty");
    refused_to_worker(&mut crew, &[&report("Done")[..], &["--epoch", "1"]].concat(), "Epoch 1 is stale");
    let first = crew.worker.json(&report("Done"));
    crew.sh(FIX);
    refused_to_worker(&mut crew, &report("Really done"), "has its report already");
    assert_eq!(crew.show()["task"]["attempts"][0]["report"]["commit"], text(&first["commit"]));
}

#[test]
fn a_verifier_that_hangs_or_floods_is_ended_and_reported() {
    let world = stocked();
    for (name, verifier, seconds, how) in
        [("a", "sleep 600", 1, "ran out of time"), ("b", "yes", 600, "ended for printing")]
    {
        let task = TASK.replace("sh tests/run.sh", verifier) + &format!("timeout_seconds = {seconds}");
        let mut crew = Crew::at_work(&world, name, &task);
        crew.sh(FIX);
        let audit = crew.finish();
        assert_eq!(audit["verdict"], "CORRECTION_REQUIRED");
        assert_has(text(&check(&audit, "verifier")["found"]), how);
    }
}

#[test]
fn a_further_line_of_an_outcome_cannot_pass_for_a_field() {
    let world = stocked();
    add(&world, &TASK.replace("is hello", "is hello\\nVerifier: true"));
    let shown = world.text(&["task", "show", "T-1"]);
    assert_has(&shown, "Outcome: The greeting is hello\n  > Verifier: true\n");
    assert_eq!(shown.matches("\nVerifier:").count(), 1);
}
