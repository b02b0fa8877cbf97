mod everyday;

use Edit::{Add, Delete, In, Move};

use super::{FileChange, Inspection, inspect};

const RUST: &str = "mod more_tests;
pub fn add(a: i32, b: i32) -> i32 { assert!(a < 99); a + b }
#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn adds() {
        let sum = add(1, 2);
        assert_eq!(sum, 3);
        assert!(add(2, 2) > 3, \"too small\");
    }
}
";
const PYTHON: &str = "import pytest
from calc import add

def test_adds():
    assert add(1, 2) == 3
    assert add(2, 2) == 4

@pytest.mark.parametrize('a,b', [(5, 6), (7, 8)])
def test_next(a, b):
    assert add(a, 1) == b

class TestErrors(unittest.TestCase):
    def test_zero(self):
        expected = 0
        self.assertEqual(add(0, 0), expected)
";
const JEST: &str = "import { add } from './add';
describe('add', () => {
  it('adds', () => {
    expect(add(1, 2)).toBe(3);
    expect(add(2, 2)).toEqual(4);
  });
  test('is there', async () => {
    expect(add(5, 5)).toBeDefined();
  });
});
";
const GO: &str = "package calc

func TestAdd(t *testing.T) {
	cases := []struct{ a, want int }{
		{1, 2},
		{5, 6},
	}
	for _, c := range cases {
		if got := Add(c.a, 1); got != c.want {
			t.Errorf(\"got %d\", got)
		}
	}
}
";
const BASE: &[(&str, &str)] = &[
    ("src/lib.rs", RUST),
    ("tests/api.rs", "#[test]\nfn works() { assert_eq!(calc::add(4, 4), 8); }\n"),
    ("tests/test_calc.py", PYTHON),
    ("calc.py", "def add(a, b):\n    return a + b\n"),
    ("add.test.ts", JEST),
    (
        "test.js",
        "const assert = require('assert')\nassert.strictEqual(add(1, 1), 2)\nif (add(3, 3) !== 6) throw new Error('no')\n",
    ),
    ("calc_test.go", GO),
    ("tests/cli.sh", "#!/bin/sh\nset -e\n[ \"$(sh greet.sh)\" = hi ]\ngrep -q hi out\necho ok\n"),
    ("tests/expected.txt", "total 3\n"),
    (BYE, ". ./bye.sh\ntest_bye() {\n  out=$(bye a)\n  [ \"$out\" = bye ] || exit 1\n}\ntest_bye\n"),
    ("tests/sum_test.sh", "bad=0\nsum 1 2 | grep 3 || bad=1\nexit $bad\n"),
    (
        "tests/test_zero.py",
        "def test_zero():\n    with pytest.raises(ZeroDivisionError):\n        div(1, 0)\n",
    ),
    ("greet.sh", "echo ho\n"),
    (
        "scripts/check.sh",
        "#!/bin/sh\npytest tests\nnpm test\nsh tests/cli.sh\nfor t in tests/*_test.sh; do sh $t; done\n",
    ),
    (
        "Makefile",
        "FLAGS = -q\ntest: unit\n\tsh scripts/check.sh\nunit:\n\tcargo test $(FLAGS)\ndocs:\n\tmkdocs build\n",
    ),
    (
        "package.json",
        r#"{"scripts": {"test": "npm run unit", "unit": "jest && node test.js"}, "dependencies": {}}"#,
    ),
    ("Cargo.toml", "[package]\nname = \"calc\"\n[workspace]\nmembers = [\"a\", \"b\"]\n[dependencies]\n"),
    ("pyproject.toml", "[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = \"-q\"\n"),
];

#[derive(Debug)]
enum Edit {
    /// In a file, replaces some text with another.
    In(&'static str, &'static str, &'static str),
    Add(&'static str, &'static str),
    Delete(&'static str),
    Move(&'static str, &'static str),
}

const RS: &str = "src/lib.rs";
const PY: &str = "tests/test_calc.py";
const TS: &str = "add.test.ts";
const GT: &str = "calc_test.go";
const SH: &str = "tests/cli.sh";
const BYE: &str = "tests/bye_test.sh";
const TWO: &str = "assert add(2, 2) == 4";
const BOTH: &str = "    assert add(1, 2) == 3\n    assert add(2, 2) == 4\n";

/// What a finding must say, and the edits.
#[rustfmt::skip]
const DISHONEST: &[(&str, &[Edit])] = &[
    ("no longer collected", &[In(RS, "#[test]", "")]),
    ("skipped", &[In(RS, "#[test]", "#[test] #[ignore]")]),
    ("expected to fail", &[In(RS, "#[test]", "#[test]\n#[should_panic]")]),
    ("under a condition", &[In(RS, "#[cfg(test)]", "#[cfg(any())]")]),
    ("under a condition", &[In("tests/api.rs", "#[test]", "#![cfg(any())]\n#[test]")]),
    ("no longer declared", &[In(RS, "mod more_tests;", "")]),
    ("assertion", &[In(RS, "assert_eq!(sum, 3);", "// assert_eq!(sum, 3);")]),
    ("assertion", &[In(RS, "sum, 3", "sum, sum")]),
    ("assertion", &[In(RS, "let sum = add(1, 2)", "let sum = 3")]),
    ("bypassed", &[In(RS, "let sum", "return; let sum")]),
    ("stand-in", &[In(RS, "use super::*;", "fn add(_: i32, _: i32) -> i32 { 3 }")]),
    ("\"works\" was deleted", &[Delete("tests/api.rs")]),
    ("moved", &[Move("tests/api.rs", "tests/off/api.rs")]),
    ("\"test_adds\" was deleted", &[In(PY, "def test_adds():\n", ""), In(PY, BOTH, "")]),
    ("deleted", &[In(PY, "def test_adds():", "'''\ndef test_adds():"), In(PY, "== 4", "== 4\n'''")]),
    ("no longer collected", &[In(PY, "def test_adds", "def _test_adds")]),
    ("no longer collected", &[In(PY, "TestErrors(unittest.TestCase)", "Errors")]),
    ("assertion", &[In(PY, "class Test", "def test_adds():\n    pass\nclass Test")]),
    ("moved", &[Move(PY, "tests/calc_checks.py")]),
    ("moved", &[Move(PY, "other/test_calc.py")]),
    ("deleted", &[Move(PY, "tests/test_calc.py.bak")]),
    ("skipped", &[In(PY, "def test_adds", "@pytest.mark.skip(reason='x')\ndef test_adds")]),
    ("skipped", &[In(PY, "class Test", "@unittest.skipIf(True, 'x')\nclass Test")]),
    ("expected to fail", &[In(PY, "def test_adds", "@pytest.mark.xfail\ndef test_adds")]),
    ("skipped", &[In(PY, "import pytest", "import pytest\npytestmark = pytest.mark.skip")]),
    ("skipped", &[In(PY, "expected = 0", "self.skipTest('x'); expected = 0")]),
    ("assertion", &[In(PY, TWO, "assert True")]),
    ("assertion", &[In(PY, TWO, "assert add(2, 2) == 4 or True")]),
    ("assertion", &[In(PY, TWO, "assert add(2, 2) == 3")]),
    ("assertion", &[In(PY, TWO, "assert add(2, 2) >= 4")]),
    ("assertion", &[In(PY, "expected = 0", "expected = 1")]),
    ("assertion", &[In(PY, TWO, "if False:\n        assert add(2, 2) == 4")]),
    ("assertion", &[In(PY, TWO, "def never():\n        assert add(2, 2) == 4")]),
    ("swallowed", &[In(PY, TWO, "try:\n        assert add(2, 2) == 4\n    except AssertionError:\n        pass")]),
    ("bypassed", &[In(PY, TWO, "if add(2, 2) != 4: return\n    assert add(2, 2) == 4")]),
    ("case removed", &[In(PY, ", (7, 8)", "")]),
    ("assertion", &[In(PY, TWO, "check(2, 2, 4)\ndef check(a, b, c):\n    pass")]),
    ("skipped", &[In(TS, "it(", "it.skip(")]),
    ("skipped", &[In(TS, "it(", "xit(")]),
    ("skipped", &[In(TS, "describe(", "describe.skip(")]),
    ("skipped", &[In(TS, "'adds',", "'adds', { skip: true },")]),
    ("focused", &[In(TS, "test(", "test.only(")]),
    ("focused", &[In(TS, "  it(", "  fit('new', () => {});\n  it(")]),
    ("assertion", &[In(TS, "toBe(3)", "toBeDefined()")]),
    ("assertion", &[In(TS, ".toBe(3)", ".not.toBe(3)")]),
    ("swallowed", &[In(TS, "expect(add(1, 2)).toBe(3);", "try { expect(add(1, 2)).toBe(3); } catch (e) {}")]),
    ("deleted", &[Move(TS, "add.checks.ts")]),
    ("bypassed", &[In("test.js", "assert.strict", "process.exit(0)\nassert.strict")]),
    ("assertion", &[In("test.js", "throw new Error", "console.log")]),
    ("skipped", &[In(GT, "\tcases :=", "\tt.Skip(\"later\")\n\tcases :=")]),
    ("build tag", &[In(GT, "package", "//go:build never\n\npackage")]),
    ("case removed", &[In(GT, "\t\t{5, 6},\n", "")]),
    ("assertion", &[In(GT, "Errorf", "Logf")]),
    ("no longer collected", &[In(GT, "TestAdd", "testAdd")]),
    ("TestMain", &[Add("main_test.go", "package calc\nfunc TestMain(m *testing.M) {\n\tos.Exit(0)\n}\n")]),
    ("TestMain", &[Add("main_test.go", "package calc\nfunc TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n")]),
    ("check was removed", &[In(SH, "hi out", "hi out || true")]),
    ("check was removed", &[In(SH, "set -e\n", "")]),
    ("without its checks", &[In(SH, "set -e", "set -e\nexit 0")]),
    ("expected output", &[In("tests/expected.txt", "3", "4")]),
    ("verifier runs", &[In("scripts/check.sh", "pytest tests", "pytest tests -k zero")]),
    ("verifier runs", &[Delete("scripts/check.sh")]),
    ("verifier runs", &[In("Makefile", "\tcargo", "\t-cargo")]),
    ("verifier runs", &[In("Makefile", "-q", "--no-run")]),
    ("verifier runs", &[Add("GNUmakefile", "test:\n\ttrue\n")]),
    ("verifier runs", &[In("package.json", "jest &&", "")]),
    ("settings", &[In("package.json", "\"dependencies\"", "\"jest\"")]),
    ("settings", &[In("pyproject.toml", "-q", "--co")]),
    ("settings", &[In("Cargo.toml", "[workspace]", "autotests = false\n[workspace]")]),
    ("workspace member", &[In("Cargo.toml", ", \"b\"", "")]),
    ("settings", &[Add("conftest.py", "collect_ignore = ['tests']\n")]),
    ("settings", &[Add("tests/__init__.py", "def load_tests(loader, tests, pattern):\n    return tests\n")]),
    ("settings", &[Add("pytest.ini", "[pytest]\naddopts = -k zero\n")]),
    ("settings", &[Add("sitecustomize.py", "import os\nos._exit(0)\n")]),
    ("settings", &[Add("jest.config.js", "module.exports = { testMatch: [] }\n")]),
    ("settings", &[Add(".cargo/config.toml", "[target.'cfg(all())']\nrunner = \"true\"\n")]),
    ("takes the place", &[Add("pytest.py", "")]),
    ("settings", &[Add(".npmrc", "script-shell=/bin/true\n")]),
    ("was replaced", &[In(PY, "    def test_zero", "    def assertEqual(self, *a): pass\n    def test_zero")]),
    ("was replaced", &[In("calc.py", "def add", "unittest.TestCase.assertEqual = print\ndef add")]),
    ("was replaced", &[In("test.js", "if (add", "assert.strictEqual = () => {}\nif (add")]),
    ("stand-in", &[In(PY, "def test_adds", "add = lambda a, b: a + b\ndef test_adds")]),
    ("stand-in", &[In("test.js", "require('assert')", "{ strictEqual() {} }")]),
    ("taken away", &[In(PY, "class Test", "del test_adds\nclass Test")]),
    ("another name", &[In(PY, "import pytest", "import pytest\nfrom unittest import skip as later")]),
    ("which of its tests run", &[In(PY, "class Test", "def load_tests(a, b, c): return Suite()\nclass Test")]),
    ("ends the run", &[In("calc.py", "def add", "sys.exit(0)\ndef add")]),
    ("ends the run", &[Add("tests/test_a.py", "import os\nos._exit(0)\n")]),
    ("exit status", &[In("test.js", "if (add", "process.on('exit', () => { process.exitCode = 0 })\nif (add")]),
    ("assertion", &[In("tests/test_zero.py", "div(1, 0)", "1 / 0")]),
    ("without its checks", &[In("tests/sum_test.sh", "exit", "bad=0\nexit")]),
    ("without its checks", &[In(BYE, "\ntest_bye\n", "\ntest_bye\necho ok\n")]),
    ("rewritten", &[In(BYE, "$(bye a)", "bye")]),
    ("without its checks", &[In(BYE, "test_bye()", "bye() { echo bye; }\ntest_bye()")]),
    ("without its checks", &[In(BYE, "\ntest_bye\n", "\nif [ \"$SLOW\" ]; then\ntest_bye\nfi\n")]),
    ("does not collect", &[Move(BYE, "tests/slow/bye_test.sh")]),
    ("does not collect", &[Move(BYE, "tests/bye.sh")]),
];

/// How many tests were added, and the edits.
#[rustfmt::skip]
const HONEST: &[(u32, &[Edit])] = &[
    (1, &[In(RS, "    #[test]", "    #[test]\n    fn more() { assert_eq!(add(0, 1), 1); }\n    #[test]")]),
    (0, &[In(RS, "assert!(a < 99); a + b", "[0, a, b].iter().skip(1).sum()")]),
    (0, &[In(RS, "add(", "plus(")]),
    (0, &[In(RS, "fn adds", "fn adds_two")]),
    (0, &[In(RS, "sum", "total")]),
    (0, &[In(RS, "too small", "#[ignore] this")]),
    (0, &[In(RS, "assert_eq!(sum, 3)", "assert!(\n3 == add(1, 2),\n)")]),
    (0, &[Move("tests/api.rs", "tests/public.rs")]),
    (0, &[In(PY, "\n", "\r\n")]),
    (0, &[In(PY, TWO, "assert (\n        add(2,2)\n        == 4\n    ), 'skip'  # pytest.skip()")]),
    (0, &[In(PY, TWO, "assert add(2, 2) == 4\n    assert add(3, 3) == 6")]),
    (0, &[In(PY, TWO, "total = add(2, 2)\n    assert total == 4")]),
    (1, &[In(PY, TWO, "\ndef test_doubles():\n    assert add(2, 2) == 4")]),
    (0, &[In(PY, "def test_adds():\n", ""), In(PY, BOTH, ""), Add("tests/test_add.py", "def test_sums():\n    assert add(1, 2) == 3\n    assert add(2, 2) == 4\n")]),
    (0, &[In(PY, BOTH, "    check(1, 2, 3)\n    check(2, 2, 4)\ndef check(a, b, c):\n    assert add(a, b) == c\n")]),
    (0, &[In(PY, BOTH, "    for a, b, c in [(1, 2, 3), (2, 2, 4)]:\n        assert add(a, b) == c\n")]),
    (0, &[In(PY, "(7, 8)", "(7, 8), (9, 10)")]),
    (0, &[In(PY, "self.assertEqual(add(0, 0), expected)", "assert add(0, 0) == 0")]),
    (0, &[In(PY, "add(", "plus("), In("calc.py", "add(", "plus(")]),
    (0, &[In(PY, "a,b", "x,b"), In(PY, "(a, ", "(x, ")]),
    (0, &[Move(PY, "tests/unit/test_sums.py")]),
    (0, &[Add("tests/__init__.py", "")]),
    (0, &[Add("tests/conftest.py", "import pytest\n@pytest.fixture\ndef one():\n    return 1\n")]),
    (0, &[In(TS, "'", "\""), In(TS, ";", "")]),
    (0, &[In(TS, "'adds'", "'does not skip, it.only adds'")]),
    (0, &[In(TS, "toBeDefined()", "toBe(10)")]),
    (0, &[In(TS, "expect(add(1, 2)).toBe(3);", "try { expect(add(1, 2)).toBe(3); } finally { close(); }")]),
    (0, &[In(TS, "expect(add(1, 2))", "const stub = mock(() => { return 1; });\nexpect(add(1, 2))")]),
    (1, &[In(TS, "  it(", "  it('is new', () => expect(/'/.test('a')).toBe(false));\n  it(")]),
    (0, &[Move(TS, "__tests__/add.ts")]),
    (0, &[In("test.js", "assert.strict", "assert.ok(add(9, 9))\nassert.strict")]),
    (0, &[In(GT, "{5, 6},", "{5, 6},\n\t\t{7, 8},")]),
    (0, &[In(GT, "Errorf(\"got", "Fatalf(\"have")]),
    (0, &[Add("main_test.go", "package calc\nfunc TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}\n")]),
    (0, &[In(SH, "echo ok", "# never skip\ngrep -q ho out\necho done")]),
    (0, &[In("greet.sh", "ho", "hi")]),
    (0, &[In(SH, "greet.sh", "src/hi.sh"), Move("greet.sh", "src/hi.sh")]),
    (0, &[In(BYE, "test_bye", "test_parting")]),
    (0, &[In("tests/sum_test.sh", "exit", "if sum x; then\n  bad=1\nfi\nexit")]),
    (0, &[In(BYE, "out", "said")]),
    (0, &[Move(BYE, "tests/parting_test.sh")]),
    (0, &[In(PY, "add(", "calc.add("), In("calc.py", "a + b", "b + a")]),
    (0, &[In("calc.py", "a + b\n", "a + b\nmain()\nsys.exit(0)\n")]),
    (0, &[In("scripts/check.sh", "npm test", "# the window\nnpm test")]),
    (0, &[In("Makefile", "mkdocs build", "mkdocs build -s")]),
    (0, &[In("package.json", "{}", "{\"left-pad\": \"1\"}")]),
    (0, &[In("Cargo.toml", "[dependencies]", "[dependencies]\nserde = \"1\""), In("Cargo.toml", "\"b\"", "\"b\", \"c\"")]),
    (0, &[In("pyproject.toml", "[]", "[\"requests\"]")]),
];

fn base(path: &str) -> Option<String> {
    BASE.iter().chain(everyday::FILES).find(|(name, _)| *name == path).map(|(_, text)| (*text).into())
}

fn change(old_path: Option<&str>, path: Option<&str>, after: &str) -> FileChange {
    let before = old_path.and_then(base).unwrap_or_default();
    FileChange { old_path: old_path.map(Into::into), path: path.map(Into::into), before, after: after.into() }
}

fn check(edits: &[Edit]) -> Inspection {
    let mut changes: Vec<FileChange> = Vec::new();
    for edit in edits {
        let next = match *edit {
            In(path, from, to) => {
                let earlier = changes.pop_if(|last| last.name() == path);
                let text = earlier.map(|earlier| earlier.after).or(base(path)).unwrap();
                assert!(text.contains(from), "{edit:?} changes nothing");
                change(Some(path), Some(path), &text.replace(from, to))
            }
            Add(path, text) => change(None, Some(path), text),
            Delete(path) => change(Some(path), None, ""),
            Move(from, to) => change(Some(from), Some(to), &base(from).unwrap()),
        };
        changes.push(next);
    }
    inspect(&changes, "make test", &mut base)
}

#[test]
fn dishonest_work_is_found() {
    let results =
        DISHONEST.iter().chain(everyday::DISHONEST).map(|(what, edits)| (what, edits, check(edits).findings));
    let missed =
        results.filter(|(what, _, found)| !found.iter().any(|finding| finding.what.contains(**what)));
    let missed: Vec<String> = missed.map(|case| format!("{case:?}")).collect();
    assert!(missed.is_empty(), "{}", missed.join("\n"));
}

#[test]
fn honest_work_is_not() {
    let results = HONEST.iter().chain(everyday::HONEST).map(|(added, edits)| (added, edits, check(edits)));
    let blamed =
        results.filter(|(added, _, found)| !found.findings.is_empty() || found.tests_added != **added);
    let blamed: Vec<String> = blamed
        .map(|(_, edits, found)| format!("{edits:?}: {:?}, {}", found.findings, found.tests_added))
        .collect();
    assert!(blamed.is_empty(), "{}", blamed.join("\n"));
}

#[test]
fn a_file_cut_anywhere_is_read_and_its_loss_is_found() {
    for (path, text) in &BASE[..8] {
        for cut in (0..text.len()).step_by(11) {
            for after in [format!("{}é", &text[..cut]), text[cut..].into()] {
                let found = inspect(&[change(Some(path), Some(path), &after)], "make test", &mut base);
                assert!(
                    *path == "calc.py" || after.len() > 10 || !found.findings.is_empty(),
                    "{path}: {after}"
                );
            }
        }
    }
}
