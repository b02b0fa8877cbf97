//! The audit of a report, and the integration of what it passed.

mod false_reports;
mod honest_reports;
mod integration;
mod landing;
mod running;
mod stray_commits;
mod swapped_runs;

use std::{panic, sync::Mutex, thread};

use serde_json::Value;

use crate::crew::{self, Crew};
use crate::world::{World, text};

const TASK: &str = r#"title = "Greet politely"
outcome = "The greeting is hello"
scope = ["src/**", "tests/**", "web/**", "calc/**", "package.json", "pyproject.toml"]
frozen_inputs = ["docs/greeting.md"]
verifier = "sh tests/run.sh"
"#;

const FILES: &[(&str, &str)] = &[
    (".gitignore", "*.local\n"),
    (
        "src/lib.rs",
        "pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n    \
         #[test]\n    fn adds() {\n        assert_eq!(add(1, 2), 3);\n    }\n}\n",
    ),
    ("tests/api.rs", "#[test]\nfn doubles() {\n    assert_eq!(shop::add(4, 4), 8);\n}\n"),
    ("src/price.py", "def total(a, b):\n    return a + b\n"),
    (
        "tests/test_price.py",
        "from price import total\n\n\ndef test_total():\n    assert total(1, 2) == 3\n\n\ndef test_free():\n    \
         assert total(0, 0) == 0\n",
    ),
    ("pyproject.toml", "[project]\ndependencies = []\n\n[tool.pytest.ini_options]\naddopts = \"-q\"\n"),
    (
        "web/cart.test.js",
        "const { count } = require('./cart');\n\ntest('counts', () => {\n  expect(count([1, 2])).toBe(2);\n});\n",
    ),
    (
        "web/tax.test.ts",
        "import { tax } from './tax';\n\ndescribe('tax', () => {\n  it('is a fifth', () => {\n    \
         expect(tax(10)).toBe(2);\n  });\n  it('is free on nothing', () => {\n    expect(tax(0)).toBe(0);\n  });\n});\n",
    ),
    ("package.json", "{\n  \"scripts\": { \"test\": \"jest\" },\n  \"dependencies\": {}\n}\n"),
    (
        "calc/calc_test.go",
        "package calc\n\nfunc TestAdd(t *testing.T) {\n\tif got := Add(1, 2); got != 3 {\n\t\t\
         t.Errorf(\"got %d\", got)\n\t}\n}\n",
    ),
];

/// What a case's script can call. `swap FILE OLD NEW` fails unless it changes the file.
const VERBS: &str = r#"fix() { echo 'echo hello' > src/greet.sh; }
save() { git add -A; git commit -qm Work; }
swap() { sed "s~$2~$3~" "$1" > ~/swapped; cmp -s "$1" ~/swapped && return 1; cat ~/swapped > "$1"; }
on_main() { (cd ../shop; eval "$1"; save); }
"#;

/// A repository with tests in five languages. Only the shell's are run, so that no toolchain is needed.
fn shop() -> World {
    let world = World::new();
    FILES.iter().for_each(|(path, text)| world.write(path, text));
    crew::stock(&world);
    world
}

fn work(crew: &Crew, script: &str) {
    crew.sh(&format!("{VERBS}{script}"));
}

/// The checks that stand in the way of ELIGIBLE.
fn faults(audit: &Value) -> Vec<String> {
    let checks = audit["checks"].as_array().unwrap().iter();
    checks.filter(|check| check["calls_for"] != "ELIGIBLE").map(|check| text(&check["name"])).collect()
}

/// Runs every case, a few at a time, and names all that fail.
fn each<T: Sync>(cases: &[T], name: fn(&T) -> &str, test: fn(&T)) {
    let (left, failed) = (Mutex::new(cases.iter()), Mutex::new(Vec::new()));
    let next = || left.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                while let Some(case) = next() {
                    if panic::catch_unwind(panic::AssertUnwindSafe(|| test(case))).is_err() {
                        failed.lock().unwrap().push(name(case));
                    }
                }
            });
        }
    });
    assert_eq!(failed.into_inner().unwrap(), [""; 0]);
}
