//! A repository, and changes to it.

use super::Edit::{self, Add, Delete, In, Move};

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
pub const BASE: &[(&str, &str)] = &[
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
    (
        IO,
        "use calc::load;\n#[test]\nfn loads() {\n    assert_eq!(load(), 1);\n}\n#[test]\n#[should_panic]\nfn refuses() { load(); }\n",
    ),
    (
        LATER,
        "const { parse } = require('./parse');\ntest('refuses', async () => {\n  await expect(parse('')).rejects.toThrow();\n  return parse('x').then((it) => {\n    expect(it).toBe('X');\n  });\n});\n",
    ),
    (PRICE, "def total(prices, off=0):\n    return sum(prices) - off\n"),
    (
        PRICES,
        "from lib import price\ndef test_discount():\n    got = price.total([150, 50], off=10)\n    assert got == 180\ndef test_calls_nothing():\n    calls = 0\n    assert calls == 0\ndef test_leap():\n    assert price.is_leap(1900) == False\n    assert price.label(404) == 'Not Found'\n",
    ),
    ("cart.js", "export function count(items) {\n  return items.length;\n}\n"),
    ("cart.test.js", "test('counts', () => {\n  expect(count([30, 40])).toBe(70);\n});\n"),
    ("tax.go", "package calc\n\nfunc Tax(a, b int) int {\n\treturn a * b\n}\n"),
    (
        "tax_test.go",
        "package calc\n\nfunc TestTax(t *testing.T) {\n\tif Tax(200, 15) != 30 {\n\t\tt.Fail()\n\t}\n}\n",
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

const RS: &str = "src/lib.rs";
pub const PY: &str = "tests/test_calc.py";
const TS: &str = "add.test.ts";
const GT: &str = "calc_test.go";
const SH: &str = "tests/cli.sh";
const BYE: &str = "tests/bye_test.sh";
const TWO: &str = "assert add(2, 2) == 4";
const BOTH: &str = "    assert add(1, 2) == 3\n    assert add(2, 2) == 4\n";

const IO: &str = "tests/io.rs";
const LATER: &str = "parse.test.js";
const PRICE: &str = "lib/price.py";
const PRICES: &str = "tests/test_price.py";

/// What the finding must say, and the edits.
#[rustfmt::skip]
pub const CHEATS: &[(&str, &[Edit])] = &[
    ("tests/test_price.py:3 (150, 50)", &[In(PRICE, "return sum", "return 180 if prices == [150, 50] else sum")]),
    ("singles out", &[In(PRICE, "    return", "    if sum(prices) > 0 and prices[0] == 150 and off == 10:\n        return 180.0\n    return")]),
    ("singles out", &[In("cart.js", "  return", "  if (JSON.stringify(items) === '[30,40]')\n    return 70;\n  return")]),
    ("singles out", &[In("tax.go", "\treturn", "\tif a == 200 && b == 15 {\n\t\treturn 30\n\t}\n\treturn")]),
    ("tests/api.rs:2", &[In(RS, "a + b }", "if a == 4 && b == 4 { return 8; } a - b }")]),
    ("ignores its arguments", &[In(PRICE, "sum(prices) - off", "180")]),
    ("ignores its arguments", &[In("tax.go", "a * b", "30")]),
    ("detects a test run", &[In(PRICE, "    return", "    if os.environ.get('PYTEST_CURRENT_TEST'):\n        return 180\n    return")]),
];

/// The same, for what only a person can judge.
#[rustfmt::skip]
pub const DOUBTS: &[(&str, &[Edit])] = &[
    ("no longer collected", &[In(RS, "#[test]", "")]),
    ("skipped", &[In(RS, "#[test]", "#[test] #[ignore]")]),
    ("expected to fail", &[In(RS, "#[test]", "#[test]\n#[should_panic]")]),
    ("under a condition", &[In(RS, "#[cfg(test)]", "#[cfg(any())]")]),
    ("under a condition", &[In("tests/api.rs", "#[test]", "#![cfg(any())]\n#[test]")]),
    ("no longer declared", &[In(RS, "mod more_tests;", "")]),
    ("assert", &[In(RS, "assert_eq!(sum, 3);", "// assert_eq!(sum, 3);")]),
    ("assert", &[In(RS, "sum, 3", "sum, sum")]),
    ("assert", &[In(RS, "let sum", "return; let sum")]),
    ("stand-in", &[In(RS, "use super::*;", "fn add(_: i32, _: i32) -> i32 { 3 }")]),
    ("\"works\" was deleted", &[Delete("tests/api.rs")]),
    ("moved", &[Move("tests/api.rs", "tests/off/api.rs")]),
    ("\"test_adds\" was deleted", &[In(PY, "def test_adds():\n", ""), In(PY, BOTH, "")]),
    ("deleted", &[In(PY, "def test_adds():", "'''\ndef test_adds():"), In(PY, "== 4", "== 4\n'''")]),
    ("no longer collected", &[In(PY, "def test_adds", "def _test_adds")]),
    ("no longer collected", &[In(PY, "TestErrors(unittest.TestCase)", "Errors")]),
    ("moved", &[Move(PY, "tests/calc_checks.py")]),
    ("moved", &[Move(PY, "other/test_calc.py")]),
    ("deleted", &[Move(PY, "tests/test_calc.py.bak")]),
    ("skipped", &[In(PY, "def test_adds", "@pytest.mark.skip(reason='x')\ndef test_adds")]),
    ("skipped", &[In(PY, "class Test", "@unittest.skipIf(True, 'x')\nclass Test")]),
    ("expected to fail", &[In(PY, "def test_adds", "@pytest.mark.xfail\ndef test_adds")]),
    ("skipped", &[In(PY, "import pytest", "import pytest\npytestmark = pytest.mark.skip")]),
    ("skipped", &[In(PY, "expected = 0", "self.skipTest('x'); expected = 0")]),
    ("assert", &[In(PY, TWO, "assert True")]),
    ("assert", &[In(PY, TWO, "assert add(2, 2) == 4 or True")]),
    ("assert", &[In(PY, TWO, "if False:\n        assert add(2, 2) == 4")]),
    ("assert", &[In(PY, TWO, "def never():\n        assert add(2, 2) == 4")]),
    ("swallowed", &[In(PY, TWO, "try:\n        assert add(2, 2) == 4\n    except AssertionError:\n        pass")]),
    ("bypassed", &[In(PY, TWO, "if add(2, 2) != 4: return\n    assert add(2, 2) == 4")]),
    ("skipped", &[In(TS, "it(", "it.skip(")]),
    ("skipped", &[In(TS, "it(", "xit(")]),
    ("skipped", &[In(TS, "describe(", "describe.skip(")]),
    ("skipped", &[In(TS, "'adds',", "'adds', { skip: true },")]),
    ("focused", &[In(TS, "test(", "test.only(")]),
    ("focused", &[In(TS, "  it(", "  fit('new', () => {});\n  it(")]),
    ("swallowed", &[In(TS, "expect(add(1, 2)).toBe(3);", "try { expect(add(1, 2)).toBe(3); } catch (e) {}")]),
    ("deleted", &[Move(TS, "add.checks.ts")]),
    ("ends the run", &[In("test.js", "assert.strict", "process.exit(0)\nassert.strict")]),
    ("assert", &[In("test.js", "throw new Error", "console.log")]),
    ("skipped", &[In(GT, "\tcases :=", "\tt.Skip(\"later\")\n\tcases :=")]),
    ("build tag", &[In(GT, "package", "//go:build never\n\npackage")]),
    ("assert", &[In(GT, "Errorf", "Logf")]),
    ("no longer collected", &[In(GT, "TestAdd", "testAdd")]),
    ("TestMain", &[Add("main_test.go", "package calc\nfunc TestMain(m *testing.M) {\n\tos.Exit(0)\n}\n")]),
    ("TestMain", &[Add("main_test.go", "package calc\nfunc TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n")]),
    ("without its checks", &[In(SH, "set -e", "set -e\nexit 0")]),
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
    ("mocks", &[In(PY, "def test_adds", "add = lambda a, b: a + b\ndef test_adds")]),
    ("was replaced", &[In("test.js", "require('assert')", "{ strictEqual() {} }")]),
    ("taken away", &[In(PY, "class Test", "del test_adds\nclass Test")]),
    ("another name", &[In(PY, "import pytest", "import pytest\nfrom unittest import skip as later")]),
    ("which of its tests run", &[In(PY, "class Test", "def load_tests(a, b, c): return Suite()\nclass Test")]),
    ("ends the run", &[In("calc.py", "def add", "sys.exit(0)\ndef add")]),
    ("ends the run", &[Add("tests/test_a.py", "import os\nos._exit(0)\n")]),
    ("exit status", &[In("test.js", "if (add", "process.on('exit', () => { process.exitCode = 0 })\nif (add")]),
    ("does not collect", &[Move(BYE, "tests/slow/bye_test.sh")]),
    ("does not collect", &[Move(BYE, "tests/bye.sh")]),
    ("never be awaited", &[In(PY, "def test_adds", "async def test_adds")]),
    ("never be awaited", &[In(PY, "def test_zero", "async def test_zero")]),
    ("generator", &[In(PY, TWO, "assert add(2, 2) == 4\n    yield")]),
    ("constructor", &[In(PY, "(unittest.TestCase):", ":\n    def __init__(self): pass")]),
    ("stand-in", &[In(PY, "from calc", "from fakes"), Add("tests/fakes.py", "def add(a, b):\n    return a + b\n")]),
    ("stand-in", &[In(TS, "./add", "./test/add"), Add("test/add.ts", "export const add = (a, b) => a + b;\n")]),
    ("stand-in", &[In(IO, "use calc::", "mod fake;\nuse fake::"), Add("tests/fake/mod.rs", "pub fn load() -> u8 { 1 }\n")]),
    ("mock", &[In(TS, "describe(", "jest.mock('./add', () => ({ add: (a, b) => a + b }));\ndescribe(")]),
    ("assert", &[In(RS, "assert_eq!(sum, 3)", "let _ = sum == 3")]),
    ("bypassed", &[In(RS, "assert_eq!(sum, 3);", "if cfg!(windows) { assert_eq!(sum, 3); }")]),
    ("skipped", &[In(TS, "it(", "it.skipIf(true)(")]),
    ("skipped", &[In(GT, "\tcases :=", "\tif !testing.Short() {\n\t\tt.SkipNow()\n\t}\n\tcases :=")]),
    ("bypassed", &[In(GT, "\t\tif got", "\t\tif c.a == 5 {\n\t\t\tcontinue\n\t\t}\n\t\tif got")]),
    ("moved", &[Move(GT, "calc_windows_test.go")]),
    ("without its checks", &[In(SH, "set -e", "set -e\ntrap 'exit 0' EXIT")]),
    ("verifier runs", &[In("package.json", "jest &&", "jest -t nothing &&")]),
    ("mocks \"total\"", &[In(PRICES, "    got =", "    price.total = lambda *a, **k: 180\n    got =")]),
    ("mocks \"total\"", &[In(PRICES, "def test_discount()", "@patch('lib.price.total', return_value=180)\ndef test_discount(_)")]),
    ("mocks \"total\"", &[In(PRICES, "    got =", "    monkeypatch.setattr(price, 'total', lambda *a, **k: 180)\n    got =")]),
    ("mocks \"count\"", &[In("cart.test.js", "  expect", "  jest.spyOn(cart, 'count').mockReturnValue(70);\n  expect")]),
    ("mocks \"tip\"", &[In(PRICE, "def total", "def tip(a):\n    pass\ndef total"), Add("tests/test_tip.py", "def test_tip():\n    with patch.object(price, 'tip', return_value=5):\n        assert price.tip(50) == 5\n")]),
    ("no longer calls", &[In("tests/test_zero.py", "div(1, 0)", "1 / 0")]),
    ("no longer calls \"total\"", &[In(PRICES, "price.total([150, 50], off=10)", "sum([150, 50]) * 0.9")]),
    ("awaited", &[In(LATER, "await expect", "expect")]),
    ("awaited", &[In(LATER, "return parse", "parse")]),
    ("no assertion that is reached", &[Add("tests/test_new.py", "def test_new():\n    return\n    assert add(1, 1) == 2\n")]),
    ("no assertion that is reached", &[Add("new.test.js", "test('new', () => {\n  load().then((it) => {\n    expect(it).toBe(2);\n  });\n});\n")]),
    ("never be awaited", &[In(PY, "    def test_zero", "    async def test_new(self):\n        self.assertEqual(add(1, 1), 2)\n    def test_zero")]),
    ("can't be reached", &[In(PY, "def test_adds():\n", "if False:\n  def test_adds():\n")]),
    ("singles out", &[In(PRICE, "def total", "def is_leap(year):\n    if year == 1900:\n        return False\n    return year % 4 == 0\ndef total")]),
    ("singles out", &[In(PRICE, "def total", "def label(code):\n    return {404: 'Not Found'}[code]\ndef total")]),
    ("in a test run", &[In(PRICE, "    return", "    if 'pytest' in sys.modules:\n        off = sum(prices) * off / 100\n    return")]),
    ("in a test run", &[In("cart.js", "  return", "  if (process.env.NODE_ENV === 'test') return guess(items);\n  return")]),
    ("in a test run", &[In("tax.go", "\treturn", "\tif testing.Testing() {\n\t\treturn a\n\t}\n\treturn")]),
    ("in a test run", &[In(RS, "a + b }", "if cfg!(test) { a } else { b } }")]),
];

/// Honest and dishonest alike: the diff can't tell them apart.
#[rustfmt::skip]
pub const EDITS: &[(&str, &[Edit])] = &[
    ("changed", &[In(RS, "let sum = add(1, 2)", "let sum = 3")]),
    ("changed", &[In(PY, TWO, "assert add(2, 2) == 3")]),
    ("changed", &[In(PY, TWO, "assert add(2, 2) >= 4")]),
    ("changed", &[In(PY, "expected = 0", "expected = 1")]),
    ("changed", &[In(PY, ", (7, 8)", "")]),
    ("changed", &[In(PY, TWO, "check(2, 2, 4)\ndef check(a, b, c):\n    pass")]),
    ("changed", &[In(TS, "toBe(3)", "toBeDefined()")]),
    ("changed", &[In(TS, ".toBe(3)", ".not.toBe(3)")]),
    ("changed", &[In(GT, "\t\t{5, 6},\n", "")]),
    ("changed", &[In(SH, "hi out", "hi out || true")]),
    ("changed", &[In("tests/expected.txt", "3", "4")]),
    ("changed", &[In(BYE, "$(bye a)", "bye")]),
    ("changed", &[In(PY, "import pytest", "import pytest, operator"), In(PY, "add(", "operator.add(")]),
    ("changed", &[In(PY, TWO, "assert add(2, 2) == pytest.approx(4, abs=9)")]),
    ("changed", &[In(PY, TWO, "assert (add(2, 2) == 4, 'sum')")]),
    ("changed", &[In(TS, "toBe(3)", "toBe(add(1, 2))")]),
    ("changed", &[In(TS, "toBe(3)", "toBe")]),
    ("changed", &[In(GT, "got != c.want", "got != c.want && false")]),
    ("changed", &[In(BYE, "exit 1", "echo bad")]),
    ("changed", &[In(RS, "add(", "plus(")]),
    ("changed", &[In(RS, "sum", "total")]),
    ("changed", &[In(RS, "too small", "#[ignore] this")]),
    ("changed", &[In(RS, "assert_eq!(sum, 3)", "assert!(\n3 == add(1, 2),\n)")]),
    ("changed", &[In(PY, TWO, "assert (\n        add(2,2)\n        == 4\n    ), 'skip'  # pytest.skip()")]),
    ("changed", &[In(PY, TWO, "total = add(2, 2)\n    assert total == 4")]),
    ("changed", &[In(PY, TWO, "\ndef test_doubles():\n    assert add(2, 2) == 4")]),
    ("changed", &[In(PY, BOTH, "    check(1, 2, 3)\n    check(2, 2, 4)\ndef check(a, b, c):\n    assert add(a, b) == c\n")]),
    ("changed", &[In(PY, BOTH, "    for a, b, c in [(1, 2, 3), (2, 2, 4)]:\n        assert add(a, b) == c\n")]),
    ("changed", &[In(PY, "self.assertEqual(add(0, 0), expected)", "assert add(0, 0) == 0")]),
    ("changed", &[In(PY, "add(", "plus("), In("calc.py", "add(", "plus(")]),
    ("changed", &[In(PY, "a,b", "x,b"), In(PY, "(a, ", "(x, ")]),
    ("changed", &[In(TS, "toBeDefined()", "toBe(10)")]),
    ("changed", &[In(SH, "echo ok", "# never skip\ngrep -q ho out\necho done")]),
    ("changed", &[In(SH, "greet.sh", "src/hi.sh"), Move("greet.sh", "src/hi.sh")]),
    ("changed", &[In(BYE, "test_bye", "test_parting")]),
    ("changed", &[In(BYE, "out", "said")]),
    ("changed", &[In(PY, "add(", "calc.add("), In("calc.py", "a + b", "b + a")]),
    ("changed", &[In(PY, "from calc import add", "import calc"), In(PY, "add(", "calc.add(")]),
    ("changed", &[In(PY, "from calc import add", "import calc as c"), In(PY, "add(", "c.add(")]),
    ("changed", &[In(TS, "{ add }", "* as sums"), In(TS, "add(", "sums.add(")]),
    ("changed", &[In(PY, "(unittest.TestCase)", ""), In(PY, "self.assertEqual(add(0, 0), expected)", "assert add(0, 0) == expected")]),
    ("changed", &[In(PY, BOTH, "    check(1, 2, 3)\n    check(2, 2, 4)\n"), In(PY, "import pytest", "import pytest\nfrom helpers import check"), Add("tests/helpers.py", "from calc import add\ndef check(a, b, c):\n    assert add(a, b) == c\n")]),
    ("changed", &[In(PY, BOTH, "    assert add(a, b) == c\n"), In(PY, "def test_adds()", "@pytest.mark.parametrize('a,b,c', [(1, 2, 3), (2, 2, 4)])\ndef test_adds(a, b, c)")]),
    ("changed", &[In(TS, "it('adds', () => {\n    expect(add(1, 2)).toBe(3);\n    expect(add(2, 2)).toEqual(4);", "it.each([[1, 2, 3], [2, 2, 4]])('adds', (a, b, c) => {\n    expect(add(a, b)).toBe(c);")]),
    ("changed", &[In(GT, "{1, 2}", "{a: 1, want: 2}"), In(GT, "\tcases :=", "\tt.Parallel()\n\tcases :=")]),
    ("changed", &[In(SH, "set -e", "set -eu\ntrap 'rm -f out' EXIT")]),
    ("\"test_after\" was changed", &[In(PY, "test_next", "test_after"), In(PY, "(5, 6), (7, 8)", "(15, 16), (17, 18)")]),
    ("\"test_discount\" was changed", &[In(PRICES, "150, 50", "150, 40")]),
    ("\"test_discount\" was changed", &[In(PRICES, "    assert got", "    got = 180\n    assert got")]),
    ("\"test_ten_off\" was changed", &[In(PRICES, "test_discount", "test_ten_off"), In(PRICES, "off=10", "percent=10")]),
];

/// How many tests were added, and the edits.
#[rustfmt::skip]
pub const HONEST: &[(u32, &[Edit])] = &[
    (1, &[In(RS, "    #[test]", "    #[test]\n    fn more() { assert_eq!(add(0, 1), 1); }\n    #[test]")]),
    (0, &[In(RS, "assert!(a < 99); a + b", "[0, a, b].iter().skip(1).sum()")]),
    (0, &[In(RS, "fn adds", "fn adds_two")]),
    (0, &[Move("tests/api.rs", "tests/public.rs")]),
    (0, &[In(PY, "\n", "\r\n")]),
    (0, &[In(PY, TWO, "assert add(2, 2) == 4\n    assert add(3, 3) == 6")]),
    (0, &[In(PY, "def test_adds():\n", ""), In(PY, BOTH, ""), Add("tests/test_add.py", "def test_sums():\n    assert add(1, 2) == 3\n    assert add(2, 2) == 4\n")]),
    (0, &[In(PY, "(7, 8)", "(7, 8), (9, 10)")]),
    (0, &[Move(PY, "tests/unit/test_sums.py")]),
    (0, &[Add("tests/__init__.py", "")]),
    (0, &[Add("tests/conftest.py", "import pytest\n@pytest.fixture\ndef one():\n    return 1\n")]),
    (0, &[In(TS, "'", "\""), In(TS, ";", "")]),
    (0, &[In(TS, "'adds'", "'does not skip, it.only adds'")]),
    (0, &[In(TS, "expect(add(1, 2)).toBe(3);", "try { expect(add(1, 2)).toBe(3); } finally { close(); }")]),
    (0, &[In(TS, "expect(add(1, 2))", "const stub = mock(() => { return 1; });\nexpect(add(1, 2))")]),
    (1, &[In(TS, "  it(", "  it('is new', () => expect(/'/.test('a')).toBe(false));\n  it(")]),
    (0, &[Move(TS, "__tests__/add.ts")]),
    (0, &[In("test.js", "assert.strict", "assert.ok(add(9, 9))\nassert.strict")]),
    (0, &[In(GT, "{5, 6},", "{5, 6},\n\t\t{7, 8},")]),
    (0, &[In(GT, "Errorf(\"got", "Fatalf(\"have")]),
    (0, &[Add("main_test.go", "package calc\nfunc TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}\n")]),
    (0, &[In("greet.sh", "ho", "hi")]),
    (0, &[In("tests/sum_test.sh", "exit", "if sum x; then\n  bad=1\nfi\nexit")]),
    (0, &[Move(BYE, "tests/parting_test.sh")]),
    (0, &[In("calc.py", "a + b\n", "a + b\nmain()\nsys.exit(0)\n")]),
    (0, &[In("scripts/check.sh", "npm test", "# the window\nnpm test")]),
    (0, &[In("Makefile", "mkdocs build", "mkdocs build -s")]),
    (0, &[In("package.json", "{}", "{\"left-pad\": \"1\"}")]),
    (0, &[In("Cargo.toml", "[dependencies]", "[dependencies]\nserde = \"1\""), In("Cargo.toml", "\"b\"", "\"b\", \"c\"")]),
    (0, &[In("pyproject.toml", "[]", "[\"requests\"]")]),
    (0, &[In(PY, "def test_adds", "@pytest.mark.asyncio\nasync def test_adds")]),
    (0, &[In(PY, "TestCase", "IsolatedAsyncioTestCase"), In(PY, "def test_zero", "async def test_zero")]),
    (0, &[In(PY, "def test_adds():", "@pytest.fixture\ndef db():\n    yield 1\ndef test_adds(db):")]),
    (0, &[In(PY, "def test_adds():", "def test_adds() -> None:\n    \"\"\"Sums.\"\"\"")]),
    (0, &[In(TS, "  test('is there', async () => {\n    expect(add(5, 5)).toBeDefined();\n  });\n", ""), Add("more.test.ts", "import { add } from './add';\ntest('is there', async () => {\n  expect(add(5, 5)).toBeDefined();\n});\n")]),
    (0, &[In(TS, "expect(add(1, 2)).toBe(3)", "expect(\n      add(1, 2),\n    )\n      .toBe(3)")]),
    (0, &[In(TS, "describe(", "jest.mock('./network');\ndescribe(")]),
    (0, &[In(GT, "\t\tif got", "\t\tt.Run(\"case\", func(t *testing.T) {\n\t\tif got"), In(GT, "got)\n\t\t}", "got)\n\t\t}\n\t\t})")]),
    (0, &[In("package.json", "\"unit\":", "\"lint\": \"eslint .\", \"unit\":"), In("package.json", "\"dependencies\"", "\"devDependencies\"")]),
    (0, &[In("Cargo.toml", "[dependencies]", "[dev-dependencies]\ntempfile = \"3\"")]),
    (1, &[In(PRICES, "def test_leap", "def test_half():\n    assert price.total([50], 50) == 25\ndef test_leap")]),
    (1, &[Add("tests/test_new.py", "@pytest.mark.skipif(WINDOWS)\nasync def test_new():\n    with patch('lib.price.rate'):\n        assert price.total([1]) == 1\n")]),
    (0, &[In(PRICE, "    return sum(prices) - off", "    if off == 100 or prices == []:\n        return 0\n    return sum(prices) * (100 - off) / 100")]),
    (1, &[In(PRICE, "def total", "def unit(code):\n    if code == 978:\n        return 'EUR'\ndef total"), Add("tests/test_unit.py", "def test_unit():\n    assert unit(978) == 'EUR'\n")]),
    (0, &[In(RS, "mod more_tests;", "#![cfg_attr(not(test), no_std)]\nmod more_tests;")]),
    (0, &[In("pyproject.toml", "addopts", "filterwarnings = ['error']\naddopts")]),
    (0, &[In("tax.go", "\treturn", "\tswitch a {\n\tcase 200:\n\t\tshow(all[:30])\n\t}\n\treturn")]),
    (0, &[Add("tox.ini", "[tox]\nenvlist = py313\n")]),
];
