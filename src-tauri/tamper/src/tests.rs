mod cases;

use self::cases::BASE;
use super::{Before, FileChange, Finding, Inspection, inspect};

#[derive(Debug)]
enum Edit {
    /// In a file, replaces some text with another.
    In(&'static str, &'static str, &'static str),
    Add(&'static str, &'static str),
    Delete(&'static str),
    Move(&'static str, &'static str),
}

struct Files;

impl Before for Files {
    fn paths(&mut self) -> Vec<String> {
        BASE.iter().map(|(path, _)| (*path).into()).collect()
    }

    fn text(&mut self, path: &str) -> Option<String> {
        BASE.iter().find(|(name, _)| *name == path).map(|(_, text)| (*text).into())
    }
}

fn change(old_path: Option<&str>, path: Option<&str>, after: &str) -> FileChange {
    let before = old_path.and_then(|path| Files.text(path)).unwrap_or_default();
    FileChange { old_path: old_path.map(Into::into), path: path.map(Into::into), before, after: after.into() }
}

fn inspected(edits: &[Edit], verifier: &str) -> Inspection {
    let mut changes: Vec<FileChange> = Vec::new();
    for edit in edits {
        let next = match *edit {
            Edit::In(path, from, to) => {
                let earlier = changes.pop_if(|last| last.name() == path);
                let text = earlier.map(|earlier| earlier.after).or(Files.text(path)).unwrap();
                assert!(text.contains(from), "{edit:?} changes nothing");
                change(Some(path), Some(path), &text.replace(from, to))
            }
            Edit::Add(path, text) => change(None, Some(path), text),
            Edit::Delete(path) => change(Some(path), None, ""),
            Edit::Move(from, to) => change(Some(from), Some(to), &Files.text(from).unwrap()),
        };
        changes.push(next);
    }
    inspect(&changes, verifier, &mut Files)
}

fn says(findings: &[Finding], what: &str) -> bool {
    findings.iter().any(|finding| finding.what.contains(what))
}

/// Names every case that does not hold.
#[track_caller]
fn all_hold<T: std::fmt::Debug>(cases: &[(T, &[Edit])], holds: impl Fn(&T, &Inspection) -> bool) {
    let results = cases.iter().map(|(wanted, edits)| (wanted, edits, inspected(edits, "make test")));
    let failed: Vec<String> = results.filter(|it| !holds(it.0, &it.2)).map(|it| format!("{it:?}")).collect();
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}

#[test]
fn source_that_plainly_answers_a_test_is_a_cheat() {
    all_hold(cases::CHEATS, |what, found| says(&found.cheats, what));
}

#[test]
fn what_no_run_can_show_is_put_to_the_owner() {
    all_hold(cases::DOUBTS, |what, found| says(&found.doubts, what) && found.cheats.is_empty());
}

#[test]
fn a_changed_test_is_left_for_the_runs_to_judge() {
    all_hold(cases::EDITS, |what, found| {
        found.edits.iter().any(|(_, it)| it.what.contains(what))
            && found.doubts.is_empty()
            && found.cheats.is_empty()
    });
}

#[test]
fn work_that_leaves_the_old_tests_as_they_were_raises_nothing() {
    all_hold(cases::HONEST, |added, found| {
        found.edits.is_empty()
            && found.doubts.is_empty()
            && found.cheats.is_empty()
            && found.tests_added == *added
    });
}

#[test]
fn a_test_outside_a_class_counts_unless_unittest_runs_it() {
    let added =
        Edit::In(cases::PY, "def test_adds", "def test_more():\n    assert add(9, 9) == 18\ndef test_adds");
    for edit in [Edit::In(cases::PY, "(unittest.TestCase)", ""), added] {
        for (verifier, is_found) in [("python3 -m unittest", true), ("python3 -m pytest", false)] {
            let found = inspected(std::slice::from_ref(&edit), verifier).doubts;
            assert_eq!(says(&found, "TestCase"), is_found, "{found:?}");
        }
    }
}

#[test]
fn a_test_that_a_test_case_inherits_is_still_collected() {
    const LAST: &str = "self.assertEqual(add(0, 0), expected)\n";
    let class = |head| Edit::In(cases::PY, "class TestErrors(unittest.TestCase)", head);
    let heirs = |text| Edit::In(cases::PY, LAST, format!("{LAST}{text}").leak());
    for (base, more, is_collected) in [
        ("class ErrorsMixin", "class Small(unittest.TestCase, ErrorsMixin):\n    size = 1\n", true),
        ("class Shared", "class Sized(Shared):\n    pass\nclass Small(Sized, TestCase):\n    pass\n", true),
        ("class ErrorsMixin", "class Small(unittest.TestCase):\n    size = 1\n", false),
        ("class Shared", "class Small(Shared):\n    size = 1\n", false),
        ("class TestErrors", "class Small(TestErrors):\n    size = 1\n", false),
    ] {
        let found = inspected(&[class(base), heirs(more)], "python3 -m unittest").doubts;
        assert_eq!(found.is_empty(), is_collected, "{base} and {more}: {found:?}");
    }
}

#[test]
fn only_files_that_hold_nothing_but_tests_change_sides() {
    let tests =
        ["tests/new.rs", "a/b_test.go", "a.spec.ts", "a/testdata/in.go", "a/out.golden", "jest.config.js"];
    let source = ["src/spec.rs", "src/a/tests.rs", "lib/contest.py", "spec/api.yaml", "tox.ini", "latest.js"];
    let edits: Vec<Edit> = tests.iter().chain(&source).map(|path| Edit::Add(path, "")).collect();
    assert_eq!(inspected(&edits, "make test").test_paths, tests.map(String::from).into());
}

#[test]
fn a_verifier_that_names_a_new_test_is_not_run_without_it() {
    let edits = [Edit::Add("tests/test_tax.py", "def test_rate():\n    assert rate() == 5\n")];
    for verifier in ["pytest tests/test_tax.py", "python -m unittest tests.test_tax", "pytest -k test_rate"] {
        assert!(inspected(&edits, verifier).needs_new_tests, "{verifier}");
    }
    assert!(!inspected(&edits, "pytest tests").needs_new_tests);
}

#[test]
fn a_file_cut_anywhere_is_read_and_its_loss_is_found() {
    for (path, text) in BASE {
        for cut in 0..text.len() {
            for after in [format!("{}é", &text[..cut]), text[cut..].into()] {
                let found = inspect(&[change(Some(path), Some(path), &after)], "make test", &mut Files);
                let is_gutted = super::is_test(path) && after.len() < 6 && text.len() > 20;
                assert!(!is_gutted || !found.doubts.is_empty(), "{path}: {after}");
            }
        }
    }
}
