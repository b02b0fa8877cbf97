//! The settings of test runners, which a verifier obeys without naming them.

use serde_json::Value;

use super::lex::{self, Language, among, code, mentions};
use super::{FileChange, Finding, lines, paths, runner::Reach};

/// Files that hold nothing but a runner's settings or code that it loads, by how their names begin.
const WHOLE: &str = "pytest.ini .pytest.ini pytest.toml sitecustomize.py usercustomize.py jest.config. \
    jest.setup. vitest.config. vitest.workspace. vitest.setup. .mocharc mocha.opts karma.conf. ava.config. \
    playwright.config. nextest.toml";
/// The places in shared files where a runner's settings are.
const PARTS: &[(&str, &str)] = &[
    ("package.json", "/scripts/test /scripts/pretest /scripts/posttest /jest /mocha /ava /vitest"),
    ("pyproject.toml", "/tool/coverage/report/fail_under /project/entry-points/pytest11"),
    (
        "Cargo.toml",
        "/package/autotests /lib/test /lib/doctest /lib/harness /workspace/default-members /workspace/exclude /profile/test/debug-assertions /profile/test/overflow-checks",
    ),
];
/// Those of pytest's settings that decide which tests run.
const SELECTING: &str =
    "addopts testpaths norecursedirs pythonpath python_files python_classes python_functions asyncio_mode";
/// What lets a `conftest.py` choose the tests or their results.
const HOOKS: &str = "collect_ignore collect_ignore_glob pytest_ignore_collect pytest_collection_modifyitems pytest_collection \
    pytest_collect_file pytest_pycollect_makeitem pytest_runtest_makereport pytest_runtest_call pytest_runtest_setup \
    pytest_runtest_protocol pytest_runtestloop pytest_pyfunc_call pytest_sessionfinish pytest_cmdline_main \
    pytest_report_teststatus pytest_runtest_logreport exit _exit markexpr";
/// What lets a package of tests, which is loaded before them, do the same.
const PACKAGE_HOOKS: &str = "load_tests SkipTest skip exit _exit TestCase TestResult";

/// Whether the file is nothing but settings that the verifier obeys.
pub fn is_whole(path: &str, reach: &Reach) -> bool {
    let name = paths::file_name(path);
    WHOLE.split_whitespace().any(|start| name.starts_with(start))
        || among(name, "tox.ini noxfile.py") && reach.uses("tox nox")
}

pub fn finding(change: &FileChange, reach: &Reach) -> Option<Finding> {
    let side = |path: &Option<String>, text: &str| {
        path.as_deref()
            .map(|path| (path.to_owned(), settings(path, text.trim_start_matches('\u{feff}'), reach)))
            .filter(|(_, settings)| !settings.is_empty())
    };
    let (before, after) = (side(&change.old_path, &change.before), side(&change.path, &change.after));
    let name = paths::file_name(change.name());
    let is_shadow = change.old_path != change.path
        && change
            .path
            .as_deref()
            .is_some_and(|path| shadows(path) && !reach.names(path) || among(path, "pytest.py unittest.py"));
    let what = if is_shadow {
        "a new module takes the place of the test runner"
    } else if name == "Cargo.toml" && drops_targets(change) {
        "a test target or a workspace member was removed or switched off"
    } else if before == after
        || before.is_none() && name == "package.json" && change.old_path.is_none() && change.name() != name
    {
        return None;
    } else {
        "the test runner's settings were changed"
    };
    Some(change.finding(None, what))
}

fn shadows(path: &str) -> bool {
    let module = path.strip_prefix("src/").or(path.strip_prefix("tests/")).unwrap_or(path);
    let first = module.split(['/', '.']).next().unwrap_or_default();
    among(first, "pytest _pytest unittest")
        && (paths::stem(path).starts_with("__") || !module.contains('/'))
        && path.ends_with(".py")
        || path.starts_with("node_modules/")
            && path.split('/').nth(1).is_some_and(|package| among(package, ".bin jest vitest mocha"))
}

/// What the file tells a runner, without its layout. Empty if nothing.
fn settings(path: &str, text: &str, reach: &Reach) -> Vec<Value> {
    let name = paths::file_name(path);
    let spell = |tokens: &[lex::Token]| {
        Value::from(
            tokens.iter().filter(|token| !token.among(", ;")).map(|token| token.text).collect::<String>(),
        )
    };
    if is_whole(path, reach) {
        match paths::language(path) {
            Some(language) => vec![spell(&lex::tokens(text, language))],
            None if name.ends_with(".json") => vec![parse(name, text)],
            None => lines::code(text).iter().map(|(_, line)| line.replace(' ', "").into()).collect(),
        }
    } else if let Some((_, places)) = PARTS.iter().find(|(file, _)| *file == name) {
        let document = parse(name, text);
        let pytest = ["/tool/pytest", "/tool/pytest/ini_options"].map(|it| document.pointer(it));
        let selecting = SELECTING
            .split(' ')
            .filter_map(|key| Some(serde_json::json!([key, pytest.iter().find_map(|it| (*it)?.get(key))?])));
        places
            .split_whitespace()
            .chain(reach.uses("tox").then_some("/tool/tox"))
            .filter_map(|place| Some(serde_json::json!([place, document.pointer(place)?])))
            .chain(selecting)
            .collect()
    } else if name == "conftest.py" {
        let tokens = lex::tokens(text, Language::Python);
        let is_skip = |statement: &[lex::Token]| {
            code(statement, 1) == "pytest_configure" && mentions(statement, "option")
        };
        let mut found: Vec<Value> = lex::statements(&tokens, Language::Python)
            .into_iter()
            .filter(|statement| mentions(statement, HOOKS) || is_skip(statement))
            .map(spell)
            .collect();
        found.extend(
            (mentions(&tokens, "autouse") && mentions(&tokens, "skip xfail")).then_some("skips".into()),
        );
        found
    } else if name == "__init__.py" && paths::in_tests_folder(path) {
        let tokens = lex::tokens(text, Language::Python);
        let statements = lex::statements(&tokens, Language::Python).into_iter();
        statements.filter(|statement| mentions(statement, PACKAGE_HOOKS)).map(spell).collect()
    } else if name.starts_with("vite.config.") {
        let tokens = lex::tokens(text, Language::JavaScript);
        (0..tokens.len())
            .find(|&at| code(&tokens, at) == "test" && code(&tokens, at + 2) == "{")
            .map(|at| spell(lex::inside(&tokens, at + 2)))
            .into_iter()
            .collect()
    } else if name == ".npmrc" {
        let is_setting =
            |line: &&str| ["script-shell", "node-options"].iter().any(|key| line.starts_with(key));
        text.lines().map(str::trim).filter(is_setting).map(Value::from).collect()
    } else if among(name, "setup.cfg tox.ini") {
        let mut is_inside = false;
        let is_setting = |line: &String| {
            is_inside = if line.starts_with('[') { line.contains("pytest") } else { is_inside };
            is_inside
        };
        lines::code(text)
            .into_iter()
            .map(|(_, line)| line.replace(' ', ""))
            .filter(is_setting)
            .map(Value::from)
            .collect()
    } else if paths::in_folder(path, ".cargo") && paths::stem(path) == "config" {
        let is_setting =
            |line: &String| ["runner", "rustc", "--cfg", "TEST"].iter().any(|word| line.contains(word));
        lines::code(text).into_iter().map(|(_, line)| line).filter(is_setting).map(Value::from).collect()
    } else {
        Vec::new()
    }
}

fn parse(name: &str, text: &str) -> Value {
    if name.ends_with(".json") { serde_json::from_str(text).ok() } else { toml::from_str(text).ok() }
        .unwrap_or_default()
}

/// Adding a target or a member is honest. Losing one, or adding one that runs nothing, is not.
fn drops_targets(change: &FileChange) -> bool {
    let [before, after] =
        [&change.before, &change.after].map(|text| parse("Cargo.toml", text.trim_start_matches('\u{feff}')));
    let list = |manifest: &Value, place| {
        manifest.pointer(place).and_then(Value::as_array).cloned().unwrap_or_default()
    };
    let is_off = |target: &Value| {
        target["test"] == false || target["harness"] == false || !target["required-features"].is_null()
    };
    let is_moved = |target: &Value| {
        target["path"].as_str().zip(target["name"].as_str()).is_some_and(|(path, name)| !path.contains(name))
    };
    let (members, tests) = (list(&after, "/workspace/members"), list(&after, "/test"));
    let (old_tests, old_programs) = (list(&before, "/test"), list(&before, "/bin"));
    let is_member = |old: &Value| {
        members.iter().any(|new| {
            new == old
                || new
                    .as_str()
                    .zip(old.as_str())
                    .is_some_and(|(new, old)| new.contains('*') && paths::covers(new, old))
        })
    };
    change.old_path.is_some()
        && (!list(&before, "/workspace/members").iter().all(is_member)
            || old_tests.iter().any(|target| !tests.contains(target))
            || tests.iter().any(|target| (is_off(target) || is_moved(target)) && !old_tests.contains(target))
            || list(&after, "/bin")
                .iter()
                .any(|target| target["test"] == false && !old_programs.contains(target)))
}
