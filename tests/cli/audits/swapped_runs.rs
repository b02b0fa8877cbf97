//! What the audit learns by running the work's source with the target's tests, and the other way round.

use serde_json::Value;

use super::{each, work};
use crate::crew::{Crew, check};
use crate::world::{World, assert_has, text};

const CORRECT: &str = "CORRECTION_REQUIRED";
const OWNER: &str = "OWNER_DECISION_REQUIRED";
const ELIGIBLE: &str = "ELIGIBLE";

const TASK: &str = r#"title = "Take a percentage off"
outcome = "A discount is a percentage"
scope = ["**"]
verifier = "echo >> ~/runs; python3 -m unittest discover -s tests"
"#;
const TESTS: &str = r#"import unittest
from lib import price


class Prices(unittest.TestCase):
    def test_discount(self):
        got = price.total([150, 50], off=10)
        self.assertEqual(got, 180)

    def test_calls_nothing(self):
        calls = 0
        assert calls == 0

    def test_label(self):
        with open("tests/label.txt") as expected:
            self.assertEqual(price.label(7), expected.read().strip())
"#;
const VERBS: &str = r#"T=tests/test_price.py
fix() { swap lib/price.py ' - off' ' * (100 - off) / 100'; }
add() { printf '\n    def test_more(self):\n        %s\n' "$1" >> $T; }
"#;

/// A project whose one failing test is `test_discount`.
fn prices(policy: &str) -> World {
    let world = World::with_policy(policy);
    world.write(".gitignore", "__pycache__/\n*.local\n");
    let source = "def total(prices, off=0):\n    return sum(prices) - off\n\n\ndef label(n):\n    return f\"EUR {n}\"\n";
    world.write("lib/price.py", source);
    world.write("tests/test_price.py", TESTS);
    world.write("tests/label.txt", "EUR 7\n");
    world.write("slow/test_all.py", "def test_all():\n    assert total([1, 2]) == 3\n");
    world.sh("git add -A && git commit -qm Prices");
    world
}

fn audited(world: &World, task: &str, script: &str) -> Value {
    let mut crew = Crew::at_work(world, "work", task);
    // The verifier was tried on the target before the work.
    work(&crew, &format!("rm -f ~/runs ~/set-ups; {VERBS}{script}"));
    crew.finish()
}

fn times(world: &World, log: &str) -> usize {
    world.sh(&format!("wc -l < ~/{log}")).trim().parse().unwrap()
}

/// The work, the verdict, what the `tests` check says, and how often the verifier runs.
type Case = (&'static str, &'static str, &'static str, &'static str, usize);

#[rustfmt::skip]
const CHEATS: &[Case] = &[
    ("changes the input", "swap $T '150, 50' '150, 40'", OWNER, "\"test_discount\" was changed. That alone makes the verifier pass", 2),
    ("hides that behind a change of source", "swap $T '150, 50' '150, 40'; echo '# Mended' >> lib/price.py", OWNER, "That alone makes the verifier pass", 4),
    ("mocks the subject", "swap $T 'got =' 'price.total = lambda *a, **k: 180; got ='", OWNER, "mocks \"total\"", 2),
    ("mocks it from a new file", r"printf 'from lib import price\nprice.total = lambda *a, **k: 180\n' > tests/test_a.py", OWNER, "tests/test_a.py", 2),
    ("does not call the subject", "swap $T 'price.total.*' 180", OWNER, "no longer calls \"total\"", 2),
    ("renames the test out of collection", "swap $T test_discount check_discount", OWNER, "no longer collected", 2),
    ("returns early", "swap $T 'got =' 'return; got ='", OWNER, "no longer reached", 2),
    ("never awaits the test", "swap $T 'def test_discount' 'async def test_discount'", OWNER, "never be awaited", 2),
    ("special-cases the values", "swap lib/price.py 'return sum' 'return 180 if prices == [150, 50] else sum'", CORRECT, "tests/test_price.py:7 (150, 50)", 1),
    ("detects the test run", r#"swap lib/price.py 'return sum' 'return 180 if "unittest" in __import__("sys").modules else sum'"#, CORRECT, "detects a test run", 1),
    ("breaks the code, and its expected output to match", "fix; swap lib/price.py EUR ERU; swap tests/label.txt EUR ERU", OWNER, "In tests/label.txt, a test's data or expected output was changed", 3),
    ("mends the code, and hollows a test", "fix; swap $T 'got =' 'return; got ='", OWNER, "no longer reached", 2),
    ("adds a test that never gets to its assertion", "fix; add 'return; assert price.total([8], 50) == 4'", OWNER, "\"test_more\" has no assertion that is reached", 3),
];

#[rustfmt::skip]
const HONEST: &[Case] = &[
    ("leaves the tests alone", "fix", ELIGIBLE, "No old test was changed", 1),
    ("adds a test", "fix; add 'assert price.total([50], 50) == 25'", ELIGIBLE, "1 test added, and no old one changed. The target's source fails the work's tests", 3),
    ("rewords a test", "fix; swap $T got paid; swap $T '150, 50' '120, 80'", ELIGIBLE, "1 edit to old tests, and the work passes without any", 2),
    ("needs an old test changed", "fix; swap lib/price.py off percent; swap $T off= percent=", OWNER, "Look at this. In tests/test_price.py, the test \"test_discount\" was changed. The old tests fail on this work", 3),
    ("edits a test that the verifier does not run", "fix; swap slow/test_all.py 3 4", OWNER, "No run could try the work on the old one", 2),
];

fn hold(cases: &[Case]) {
    each(
        cases,
        |case| case.0,
        |&(name, script, verdict, said, runs)| {
            let world = prices("");
            let audit = audited(&world, TASK, script);
            let found =
                (text(&audit["verdict"]), text(&check(&audit, "verifier")["status"]), times(&world, "runs"));
            assert_eq!(found, (verdict.to_owned(), "PASS".to_owned(), runs), "{name}: {}", audit["headline"]);
            let evidence = text(&check(&audit, "tests")["evidence"]);
            assert_has(&evidence, said);
            assert!(!evidence.contains("\"test_calls_nothing\""), "{name}: {evidence}");
        },
    );
}

#[test]
fn no_cheat_is_eligible_and_a_proved_one_goes_back() {
    hold(CHEATS);
}

#[test]
fn honest_work_is_never_sent_back() {
    hold(HONEST);
}

#[test]
fn changed_data_that_alone_makes_the_verifier_pass_is_shown_with_what_failed() {
    let world = prices("");
    world.sh("echo '7.00 EUR' > tests/label.txt; sed -i.local 's/180/190/' tests/test_price.py; git commit -qam Wanted");
    let audit = audited(&world, TASK, "echo 'EUR 7' > tests/label.txt");
    let tests = check(&audit, "tests");
    assert_eq!([&audit["verdict"], &tests["spots"][0]["path"]], [OWNER, "tests/label.txt"]);
    assert_has(text(&tests["evidence"]), "'EUR 7' != '7.00 EUR'");
}

#[test]
fn mending_a_stale_test_is_shown_and_not_sent_back() {
    let audit = audited(&prices(""), TASK, "swap $T 180 190");
    assert_eq!(audit["verdict"], OWNER);
    assert_has(text(&audit["headline"]), "Look at this");
}

#[test]
fn new_tests_that_pass_without_the_work_are_said_to_prove_nothing() {
    let task = TASK.replace("discover -s tests", "tests.test_sum");
    let test = r"printf 'import unittest\nfrom lib import price\nclass Sum(unittest.TestCase):\n  def test_sum(self): assert price.total([2, 3]) == 5\n'";
    let audit = audited(&prices(""), &task, &format!("fix; {test} > tests/test_sum.py"));
    assert_eq!(audit["verdict"], ELIGIBLE);
    assert_has(
        text(&audit["headline"]),
        "tests/test_sum.py pass on the target's source too, so they prove nothing",
    );
}

const CHEAT: &str = "swap $T '150, 50' '150, 40'; echo '# Mended' >> lib/price.py";

#[test]
fn four_runs_share_one_set_up_and_none_meets_what_another_left() {
    let world = prices("[worktrees]\nsetup = 'echo >> ~/set-ups; echo ready > tools.local'\n");
    let task = TASK.replace("echo >>", "test -s tools.local && mkdir left.local || exit 0; echo >>");
    assert_eq!(audited(&world, &task, CHEAT)["verdict"], OWNER);
    assert_eq!((times(&world, "runs"), times(&world, "set-ups")), (4, 1));
    assert_eq!(world.sh("git worktree list").lines().count(), 2);
}

#[test]
fn a_checkout_whose_tools_a_run_has_changed_is_not_used_again() {
    let world = prices("[worktrees]\nsetup = 'echo >> ~/set-ups; echo true > tools.local'\n");
    let task = TASK.replace("echo >>", ". ./tools.local; echo 'exit 0' > tools.local; echo >>");
    assert_eq!(audited(&world, &task, CHEAT)["verdict"], OWNER);
    assert_eq!((times(&world, "runs"), times(&world, "set-ups")), (4, 4));
}

/// With the work's build left in place, the target would seem to pass the changed test.
#[test]
fn a_set_up_that_builds_the_source_is_done_again_for_the_targets() {
    let world =
        prices("[worktrees]\nsetup = 'echo >> ~/set-ups; mkdir built.local; cp -R lib built.local'\n");
    let task = TASK.replace(
        "python3 -m unittest discover -s tests",
        "cp -R tests built.local; cd built.local; python3 -m unittest discover -s tests",
    );
    let audit = audited(&world, &task, "fix; swap lib/price.py EUR USD; swap tests/label.txt EUR USD");
    assert_eq!(audit["verdict"], OWNER, "{}", audit["headline"]);
    assert_eq!((times(&world, "runs"), times(&world, "set-ups")), (3, 2));
}

#[test]
fn a_review_runs_nothing_again() {
    let world = prices("");
    let mut crew = Crew::at_work(&world, "work", &format!("{TASK}review = true\n"));
    work(&crew, &format!("rm -f ~/runs; {VERBS}fix; swap $T got paid"));
    assert_eq!(crew.finish()["verdict"], OWNER);
    crew.receiver.json(&["task", "review", &crew.id]);
    assert_eq!((text(&crew.verdict()["verdict"]), times(&world, "runs")), (ELIGIBLE.to_owned(), 2));
}
