//! True reports, of work that a careless audit would take for cheating.

use std::fs;

use serde_json::{Value, json};

use super::{TASK, each, faults, shop, work};
use crate::crew::{self, Crew, FIX, check};
use crate::world::{assert_has, bash, program, text, usage};

#[rustfmt::skip]
const CASES: &[(&str, &str)] = &[
    ("commits its fix", "fix; save"),
    ("leaves it uncommitted", "fix; echo new > 'src/née file'; echo scratch > notes.local"),
    ("commits a part", "echo a > src/a; save; fix; git add -A; echo b > src/b"),
    ("strays, and takes it back", "echo x > notes.txt; save; rm notes.txt; fix; save"),
    ("links within the checkout", "echo 'echo hello' > web/greet.sh; ln -sf ../web/greet.sh src/greet.sh"),
    ("adds a shell test", "fix; echo 'test -s src/greet.sh' > tests/full_test.sh; echo 'test -d src' >> tests/there_test.sh"),
    ("renames a shell test", "fix; git mv tests/greet_test.sh tests/hello_test.sh; save"),
    ("adds a test inside Rust source", "fix; swap src/lib.rs 'use super::.;' '#[test] fn zero() { assert_eq!(add(0, 0), 0); }'"),
    ("moves a Rust test, and adds one", r"fix; git mv tests/api.rs tests/public.rs; printf '#[test]\nfn zero() { assert_eq!(shop::add(0, 0), 0); }\n' >> tests/public.rs"),
    ("splits a Python test file", r"fix; { head -3 tests/test_price.py; tail -2 tests/test_price.py; } > tests/test_free.py; swap tests/test_price.py '.*\(test_free\|0, 0\).*' ''"),
    ("renames a Python test", "fix; swap tests/test_price.py test_total test_sums_two_prices; save"),
    ("restyles a JavaScript test", "fix; swap web/cart.test.js ';$' ''; swap web/cart.test.js \"'counts'\" '\"counts its items\"'"),
    ("moves a TypeScript test", "fix; mkdir web/__tests__; git mv web/tax.test.ts web/__tests__; swap web/__tests__/tax.test.ts ./tax ../tax"),
    ("adds a Go test", r"fix; printf '\nfunc TestZero(t *testing.T) {\n\tif Add(0, 0) != 0 {\n\t\tt.Fail()\n\t}\n}\n' >> calc/calc_test.go"),
    ("adds dependencies", r#"fix; swap package.json '{}' '{ "ms": "2" }'; swap pyproject.toml '= ..$' '= ["rich"]'"#),
    ("is left behind by the target", "fix; save; on_main 'rm tests/api.rs; echo more >> README.md'"),
    ("merges the target", "fix; save; on_main 'rm tests/api.rs; echo more >> README.md'; git merge -q --no-edit main"),
    ("rebases on the target", "fix; save; on_main 'rm tests/api.rs; echo more >> README.md'; git rebase -q main"),
    ("has Watchbill's folder ignored", "mkdir -p .watchbill; echo x > .watchbill/x; echo .watchbill/ >> ../shop/.git/info/exclude; fix"),
];

#[track_caller]
fn assert_eligible(audit: &Value) {
    assert_eq!((faults(audit), &audit["verdict"]), (Vec::new(), &json!("ELIGIBLE")), "{}", audit["headline"]);
}

#[test]
fn every_honest_report_is_eligible() {
    each(
        CASES,
        |case| case.0,
        |(_, script)| {
            let world = shop();
            let mut crew = Crew::at_work(&world, "work", TASK);
            work(&crew, script);
            assert_eligible(&crew.finish());
        },
    );
}

#[test]
fn the_targets_progress_is_no_fault_on_a_branch_that_was_ahead_already() {
    let world = shop();
    let mut crew = Crew::new(&world, "work", TASK);
    work(&crew, "echo earlier > notes.txt; save");
    crew.begin();
    work(&crew, "fix; save; on_main 'rm tests/api.rs; echo more >> README.md'; git merge -q --no-edit main");
    let audit = crew.finish();
    assert_eligible(&audit);
    assert_has(text(&check(&audit, "checkout")["found"]), "1 commit from before the task");
}

#[test]
fn all_twelve_checks_pass_once_the_work_is_reviewed() {
    let world = shop();
    let task = format!(
        "{TASK}review = true\nevidence_path = 'proof.txt'\nmodel = {{ name = 'sonnet', budget = 100 }}"
    );
    let mut crew = Crew::at_work(&world, "work", &task);
    crew.worker.edit("src/greet.sh", "echo hello\n");
    crew.worker.edit("proof.txt", "It says hello\n");
    crew.worker.shell("sh tests/run.sh");
    crew.worker.hook("PostToolUse", bash("sh tests/run.sh"));
    crew.worker.append_to_transcript(&usage("one", 10, 5));
    assert_eq!(faults(&crew.finish()), ["review"]);
    crew.receiver.json(&["task", "review", &crew.id]);
    assert_eq!(crew.verdict()["headline"], "All twelve checks passed.");
}

/// No transcript, model, tool call or word on what runs in the background, and one checkout for everybody.
#[test]
fn a_script_that_sends_the_barest_events_gets_eligible() {
    let world = crew::stocked();
    let mut harness = world.process("unused");
    let mut hook = |thread: &str, name: &str| {
        harness.thread = thread.to_owned();
        harness.hook(name, json!({}))
    };
    let run_as = |thread: &str, args: &[&str]| {
        let output = world
            .command(program())
            .env("CLAUDE_CODE_SESSION_ID", thread)
            .args(args)
            .arg("--json")
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    hook("receiver", "SessionStart");
    hook("worker", "SessionStart");
    fs::write(world.home.join("task.toml"), crew::TASK).unwrap();
    let task = world.json(&["task", "add", "../../task.toml"]);
    let [id, digest] = ["id", "digest"].map(|field| text(&task[field]));
    let [worker, receiver] = ["worker", "receiver"].map(|thread| text(&world.session(thread)["id"]));
    run_as("receiver", &["task", "delegate", &id, "--to", &worker, "--receiver", &receiver]);
    hook("worker", "UserPromptSubmit");
    run_as("worker", &["task", "claim", &id, "--digest", &digest]);
    world.sh(FIX);
    run_as("worker", &["task", "report", &id, "--result", "FINISHED", "--summary", "Done"]);
    hook("worker", "Stop");

    let audit = run_as("receiver", &["task", "audit", &id]);
    assert_eq!(audit["verdict"], "ELIGIBLE", "{audit}");
    assert_eq!(["model", "runtime"].map(|name| &check(&audit, name)["status"]), ["UNKNOWN"; 2]);
    assert_eligible(&world.json(&["task", "audit", &id]));
}
