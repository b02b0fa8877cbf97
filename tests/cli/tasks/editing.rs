//! An open task can be edited in every state, and any task can be copied.

use serde_json::{Value, json};
use watchbill_core::base::frame;
use watchbill_core::model::{approval::Decision, task::Landing};
use watchbill_estate::sys::window::Window;

use super::{accept, add, file, refused, refused_to_worker, show, state};
use crate::approvals::{card, press};
use crate::crew::{Crew, FIX, TASK, check, stocked};
use crate::world::{World, assert_has, assert_lacks, context, decision, in_sealed_home, text, wait_for};

const WIDER: &str = "outcome = \"The greeting is hello, and is noted\"\nscope = [\"src, notes\"]";

fn edit(world: &World, id: &str, fields: &str) -> Value {
    world.json(&["task", "edit", id, &file(world, fields)])
}

#[track_caller]
fn assert_has_the_new_words(told: &str) {
    let owners: String = frame::owners_in(told).into_iter().map(|(_, words)| words).collect();
    assert_has(&owners, "Outcome: The greeting is hello, and is noted\n");
    assert_lacks(&owners, "Outcome: The greeting is hello\n");
}

#[test]
fn an_edit_replaces_the_fields_that_it_names_and_no_other() {
    let world = stocked();
    world.write("how.md", "Test first");
    let more = "method = \"how.md\"\nacceptance = [\"Politely\"]\nharness = \"codex\"\n[model]\nname = \"opus\"\nbudget = 900";
    let added = add(&world, &format!("{TASK}{more}"));
    world.json(&["task", "raise", "T-1", "--effort", "high"]);
    let mut expected = show(&world, "T-1")["task"].take();
    world.sh("echo Later > how.md; echo Later > docs/greeting.md");

    let edited =
        edit(&world, "t-1", "\u{feff}verifier = \"make\"\r\nacceptance = []\r\nmodel.budget = 500\r\n");
    assert_ne!(edited["digest"], added["digest"]);
    assert_eq!(edited["state"], "READY");
    let spec = &mut expected["spec"];
    (spec["verifier"], spec["acceptance"]) = (json!("make"), json!([]));
    spec["model"] = json!({ "policy": "EXTENDED", "name": "opus", "effort": "high", "budget": 500, "may_raise": "owner" });
    let task = show(&world, "T-1")["task"].take();
    assert_eq!((&task["spec"], &task["frozen"]), (&expected["spec"], &expected["frozen"]));

    let files = "method = \"how.md\"\nfrozen_inputs = [\"docs/greeting.md\"]\nmodel = { policy = \"standard\", budget = 0 }";
    let digest = edit(&world, "T-1", files)["digest"].take();
    let task = show(&world, "T-1")["task"].take();
    assert_eq!(
        json!([task["spec"]["method_text"], task["model"]["name"], task["model"]["budget"]]),
        json!(["Later", null, null])
    );
    assert_ne!(task["frozen"], expected["frozen"]);
    assert_eq!(edit(&world, "T-1", files)["digest"], digest);
}

#[test]
fn a_title_that_came_from_the_outcome_follows_it() {
    let world = stocked();
    add(&world, "outcome = \"It greets\"\nverifier = \"true\"");
    assert_eq!(edit(&world, "T-1", "outcome = \"It waves\"")["title"], "It waves");
    edit(&world, "T-1", "title = \"Manners\"");
    assert_eq!(edit(&world, "T-1", "outcome = \"It bows\"")["title"], "Manners");
}

#[test]
fn a_faulty_edit_changes_nothing() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", TASK);
    add(&world, &format!("{TASK}depends_on = [\"T-1\"]"));
    add(&world, &format!("{TASK}depends_on = [\"T-2\"]"));
    for (fields, why) in [
        ("", "names no field"),
        ("\nverifer = \"true\"", "line 2, key `verifer`"),
        ("outcome = \" \"", "missing: outcome"),
        ("scope = [\"../bank\"]", "leaves the checkout"),
        ("target = \"gone\"", "no such branch"),
        ("depends_on = [\"T-9\"]", "There is no task"),
        ("depends_on = [\"T-3\"]", "a cycle: T-1 → T-3 → T-2 → T-1"),
    ] {
        refused(&world, &["task", "edit", "T-1", &file(&world, fields)], why);
    }
    let path = file(&world, WIDER);
    refused_to_worker(&mut crew, &["task", "edit", "T-1", &path], "Only the owner");
    world.json(&["task", "stop", "T-3"]);
    refused(&world, &["task", "edit", "T-3", &path], "T-3 is closed");
}

#[test]
fn a_task_waits_for_whichever_tasks_it_now_depends_on() {
    let world = stocked();
    (0..2).for_each(|_| drop(add(&world, TASK)));
    assert_eq!(edit(&world, "T-1", "depends_on = [\"T-2\"]")["state"], "PENDING");
    world.json(&["task", "stop", "T-2"]);
    assert_eq!(edit(&world, "T-1", "depends_on = []")["state"], "READY");
}

#[test]
fn a_worker_is_told_of_an_edit_keeps_its_work_and_is_held_to_the_new_scope() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", TASK);
    crew.worker.edit("src/greet.sh", "echo hello\n");
    assert_eq!(decision(&crew.worker.edit("notes/a.md", "Noted")), "deny");
    let digest = text(&edit(&world, "T-1", WIDER)["digest"]);
    refused_to_worker(
        &mut crew,
        &["task", "report", "T-1", "--result", "finished", "--summary", "Done"],
        "Fetch it",
    );

    let told = context(&crew.worker.look());
    assert_has(&told, "the owner has edited task T-1");
    assert_has_the_new_words(&told);
    assert_eq!(decision(&crew.worker.edit("tests/more_test.sh", "true")), "deny");
    assert_eq!(crew.worker.edit("notes/a.md", "Noted"), Value::Null);
    assert_eq!(crew.worker.json(&["task", "claim", "T-1", "--digest", &digest])["state"], "RUNNING");
    assert_eq!(crew.finish()["verdict"], "ELIGIBLE");
    assert_eq!(crew.show()["attempts"], 1);
}

#[test]
fn a_worker_that_has_not_claimed_claims_the_edited_task() {
    let world = stocked();
    for (name, was_delivered) in [("queued", false), ("sent", true)] {
        let mut crew = Crew::new(&world, name, TASK);
        let (id, old) = (crew.id.clone(), crew.digest.clone());
        crew.delegate();
        if was_delivered {
            crew.worker.prompt("Go");
        }
        let digest = text(&edit(&world, &id, WIDER)["digest"]);
        let told = crew.worker.prompt("Go on");
        assert_has_the_new_words(&told);
        assert_has(&told, &digest);
        refused_to_worker(&mut crew, &["task", "claim", &id, "--digest", &old], "The owner has edited it");
        crew.worker.json(&["task", "claim", &id, "--digest", &digest]);
        crew.sh(FIX);
        assert_eq!(crew.finish()["verdict"], "ELIGIBLE");
    }
}

#[test]
fn neither_an_audit_nor_an_acceptance_outlasts_an_edit() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", TASK);
    crew.sh(FIX);
    assert_eq!(crew.finish()["verdict"], "ELIGIBLE");
    let edited = edit(&world, "T-1", "verifier = \"sh tests/run.sh && test -e src/bye.sh\"");
    assert_eq!(json!([edited["state"], edited["verdict"]]), json!(["REPORTED", null]));
    assert_eq!(crew.verdict()["verdict"], "CORRECTION_REQUIRED");

    accept(&world, "T-1", Some("Goodbye can wait")).unwrap();
    assert_eq!(edit(&world, "T-1", "verifier = \"sh tests/run.sh\"")["state"], "REPORTED");
    let audit = crew.verdict();
    assert_eq!(json!([audit["verdict"], crew.show()["task"]["waiver"]]), json!(["ELIGIBLE", null]));
    assert_has(text(&check(&audit, "transport")["found"]), "edited it since");
}

#[test]
fn an_edit_cancels_a_landing_that_is_under_way() {
    in_sealed_home("an_edit_cancels_a_landing", |world| {
        crate::crew::stock(world);
        let home = world.home.display();
        let waits = format!("sh tests/run.sh || exit; while test -e {home}/hold; do : > {home}/began; done");
        let mut crew = Crew::at_work(world, "a", &TASK.replace("sh tests/run.sh", &waits));
        crew.sh(FIX);
        assert_eq!(crew.finish()["verdict"], "ELIGIBLE");
        let before = world.sh(": > ~/hold; git rev-parse main");
        super::begin_landing(world, Landing::Merge);
        wait_for("the verifier", || world.home.join("began").exists().then_some(()));
        edit(world, "T-1", "verifier = \"sh tests/run.sh\"");
        assert_eq!(crew.verdict()["verdict"], "ELIGIBLE");
        assert_eq!(
            (world.sh("git rev-parse main"), crew.show()["task"]["integration"].take()),
            (before, Value::Null)
        );
    });
}

#[test]
fn an_edit_ends_a_verifier_that_hangs() {
    let world = stocked();
    let hangs =
        format!("grep -q helo src/greet.sh && exit 1; touch {}/began; sleep 600", world.home.display());
    let mut crew = Crew::at_work(&world, "a", &TASK.replace("sh tests/run.sh", &hangs));
    crew.sh(FIX);
    crew.claim_success();
    crew.worker.stop();
    wait_for("the verifier", || world.home.join("began").exists().then_some(()));
    edit(&world, "T-1", "verifier = \"sh tests/run.sh\"");
    assert_eq!(crew.verdict()["verdict"], "ELIGIBLE");
}

#[test]
fn an_edit_is_something_new_to_retry_with_and_clears_the_problem() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", TASK);
    for is_last in [false, true] {
        crew.report("FAILED");
        crew.worker.stop();
        if !is_last {
            world.json(&["task", "retry", "T-1"]);
            crew.begin();
        }
    }
    refused(&world, &["task", "retry", "T-1"], "nothing has changed");
    edit(&world, "T-1", WIDER);
    world.json(&["task", "retry", "T-1"]);
    crew.delegate();
    super::replace_worker(&mut crew, "next");
    assert!(crew.show()["task"]["problem"].is_string());
    edit(&world, "T-1", "title = \"Greet\"");
    assert_eq!((crew.show()["task"]["problem"].take(), state(&crew)), (Value::Null, "READY".into()));
}

#[test]
fn a_task_whose_target_was_deleted_gets_another() {
    let world = stocked();
    world.sh("git checkout -qb topic");
    let added = add(&world, TASK);
    world.sh("git checkout -q main && git branch -qd topic");
    assert_ne!(edit(&world, "T-1", "target = \"main\"")["digest"], added["digest"]);
    assert_eq!(show(&world, "T-1")["task"]["target"], "main");
}

#[test]
fn a_card_never_approves_other_words_than_it_showed() {
    let world = stocked();
    world.agent("a").json(&["task", "add", &file(&world, TASK)]);
    let shown = card(&world);
    assert_eq!(edit(&world, "T-1", "verifier = \"make other\"")["state"], "PENDING");
    let yes = Decision { approve: true, words: None };
    assert!(world.in_window(|window| window.decide(shown.id, shown.digest, yes)).is_err());
    assert_has(card(&world).detail, "Verifier: make other");
    press(&world, &Window::open(&world.layout()).unwrap(), true, None);
    assert_eq!(show(&world, "T-1")["state"], "READY");
}

#[test]
fn a_closed_task_is_copied_with_every_field() {
    let world = World::with_policy("[models]\nplanner = \"opus\"\n");
    crate::crew::stock(&world);
    world.write("a,b.md", "Test first");
    add(&world, TASK);
    let more = r#"acceptance = ["A", "B"]
        exclusions = ["C"]
        depends_on = ["T-1"]
        method = '"a,b.md"'
        timeout_seconds = 7
        preflight = "true"
        evidence_path = "proof.txt"
        review = true
        owner_gates = ["git push"]
        rollback = "Revert"
        harness = "codex"
        target = "main"
        model = { policy = "ROUTED", role = "planner", effort = "high", budget = 9, may_raise = "receiver" }"#;
    add(&world, &format!("{TASK}{more}"));
    world.json(&["task", "stop", "T-2"]);
    world.in_window(|window| {
        let project = window.projects().unwrap().remove(0).id;
        let draft = window.task_draft(project.clone(), "T-2".into()).unwrap();
        window.add_task(project, draft).unwrap();
    });
    assert_eq!(show(&world, "T-3")["task"]["spec"], show(&world, "T-2")["task"]["spec"]);
}
