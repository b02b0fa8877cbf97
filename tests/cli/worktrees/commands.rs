//! Proposing a project's set-up and test commands, trying them, and keeping them.

use std::path::Path;

use serde_json::{Value, json};
use watchbill_core::model::project_commands::{ProjectCommands, Tryout, TryoutState};
use watchbill_core::{Code, Result};
use watchbill_estate::projects::project;

use crate::leases::writer;
use crate::world::{World, assert_has, assert_lacks, in_sealed_home, wait_for};

const PYTEST: &str = ".venv/bin/python -m pytest";
const UNITTEST: &str = ".venv/bin/python -m unittest discover -s tests";
const PLAIN_TEST: (&str, &str) = ("tests/test_a.py", "def test_a(): pass");
const CLASS_TEST: (&str, &str) = ("tests/test_a.py", "class A(unittest.TestCase): pass");
const JEST: (&str, &str) = ("package.json", r#"{"scripts": {"test": "jest"}}"#);

/// The committed files, the set-up and the test command. `pip …` stands for a new environment's `pip install …`.
type Case = (&'static [(&'static str, &'static str)], &'static str, &'static str);

const CASES: &[Case] = &[
    (
        &[("uv.lock", ""), ("pyproject.toml", "[dependency-groups]\ndev = ['pytest']")],
        "uv sync --frozen",
        PYTEST,
    ),
    (&[("poetry.lock", ""), PLAIN_TEST], "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install", PYTEST),
    (
        &[("Pipfile", ""), ("Pipfile.lock", ""), CLASS_TEST],
        "PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev",
        UNITTEST,
    ),
    (
        &[("requirements.txt", "flask"), ("requirements-dev.txt", "pytest")],
        "pip -r requirements.txt -r requirements-dev.txt",
        PYTEST,
    ),
    (
        &[("requirements.txt", "django"), ("manage.py", ""), CLASS_TEST],
        "pip -r requirements.txt",
        ".venv/bin/python manage.py test",
    ),
    (
        &[(
            "pyproject.toml",
            "\u{feff}[project.optional-dependencies]\r\ntest = ['mock']\r\ndev = ['pytest']\r\n",
        )],
        "pip -e '.[dev]' pytest",
        PYTEST,
    ),
    (
        &[("pyproject.toml", "[project]\n[dependency-groups]\ntests = ['pytest']")],
        "pip 'pip>=25.1' && .venv/bin/pip install -e . --group tests pytest",
        PYTEST,
    ),
    (&[("setup.py", "setup(extras_require={'testing': []})"), CLASS_TEST], "pip -e '.[testing]'", UNITTEST),
    (&[JEST, ("package-lock.json", "")], "npm ci", "npm run test"),
    (&[JEST, ("pnpm-lock.yaml", "")], "pnpm install --frozen-lockfile", "pnpm run test"),
    (&[JEST, ("yarn.lock", "")], "yarn install --frozen-lockfile", "yarn run test"),
    (&[JEST, ("yarn.lock", ""), (".yarnrc.yml", "")], "yarn install --immutable", "yarn run test"),
    (&[JEST, ("bun.lock", "")], "bun install --frozen-lockfile", "bun run test"),
    (&[JEST, ("package-lock.json", ""), (".gitignore", "package-lock.json")], "npm install", "npm run test"),
    (&[JEST, ("Cargo.toml", "")], "npm install && cargo fetch", "npm run test && cargo test"),
    (&[("go.mod", "")], "go mod download", "go test ./..."),
    (&[("Gemfile.lock", ""), (".rspec", "")], "bundle install", "bundle exec rspec"),
    (
        &[("package.json", "{ broken"), ("pyproject.toml", "[broken"), ("Makefile", "test:\n")],
        "",
        "make test",
    ),
];

#[test]
fn init_proposes_commands_from_the_committed_files_and_says_how_to_keep_them() {
    for (files, setup, test) in CASES {
        let world = World::bare("shop");
        files.iter().for_each(|(path, text)| world.write(path, text));
        world.sh("git add -A && git commit -qm Start");
        let pip = setup
            .strip_prefix("pip ")
            .map(|it| format!("python3 -m venv .venv && .venv/bin/pip install {it}"));
        let setup = pip.unwrap_or_else(|| (*setup).to_owned());
        assert_eq!(world.json(&["init"])["proposed"], json!({ "setup": setup, "test": test }), "{files:?}");

        let said = world.text(&["init"]);
        world.write(".watchbill/policy.toml", said.split_once("--trust-policy`:").unwrap().1);
        assert_eq!(world.json(&["init", "--trust-policy"])["proposed"], Value::Null);
    }
}

#[test]
fn a_lock_files_tool_is_proposed_only_if_it_is_installed() {
    let world = World::bare("shop");
    world.write("pyproject.toml", "[project.optional-dependencies]\ntest = ['pytest']");
    world.sh("touch uv.lock; git add -A; git commit -qm Start; mkdir ~/bin; ln -s $(command -v git) $(command -v sh) ~/bin");
    let proposed = || world.sh(&format!("PATH=~/bin {} init --json", crate::world::program()));
    assert!(proposed().contains("pip install -e '.[test]'"));
    world.sh("touch ~/bin/uv; chmod +x ~/bin/uv");
    assert!(proposed().contains("uv sync --frozen --extra test"));
}

fn commands(setup: &str, test: &str) -> ProjectCommands {
    ProjectCommands { setup: setup.to_owned(), test: test.to_owned() }
}

fn id(world: &World) -> watchbill_core::base::id::ProjectId {
    project::projects(&world.estate()).unwrap().remove(0).id
}

fn start(world: &World, tried: &ProjectCommands, is_far_enough: impl Fn(&Tryout) -> bool) -> Tryout {
    world.in_window(|it| {
        it.try_commands(id(world), tried.clone()).unwrap();
        wait_for("the commands", || it.tryout(id(world)).unwrap().filter(&is_far_enough))
    })
}

fn try_out(world: &World, tried: &ProjectCommands) -> Tryout {
    start(world, tried, |it| !it.state.is_running())
}

fn keep(world: &World, tried: &ProjectCommands) -> Result<()> {
    world.in_window(|it| it.keep_commands(id(world), tried.clone()))
}

#[test]
fn only_commands_that_were_seen_to_start_are_kept() {
    in_sealed_home("only_commands_that_were_seen", |world| {
        let failing = commands("echo 'echo 1 failed; exit 1' > made", "sh made");
        assert_eq!(keep(world, &failing).unwrap_err().code, Code::Refused);
        for (broken, why) in [
            (commands("exit 3", "true"), "set-up exited with 3"),
            (commands("", "no-such-runner"), "could not start"),
        ] {
            assert_has(try_out(world, &broken).problem.unwrap(), why);
            assert_eq!(keep(world, &broken).unwrap_err().code, Code::Refused);
        }
        let tried = try_out(world, &failing);
        assert_eq!(
            (tried.state, tried.test_output.as_deref()),
            (TryoutState::TestsFailed, Some("1 failed\n"))
        );
        assert_eq!(keep(world, &commands(&failing.setup, "sh other")).unwrap_err().code, Code::Refused);
        keep(world, &failing).unwrap();
        assert_eq!(world.in_window(|it| it.propose_commands(id(world))).unwrap().commands, failing);
        assert!(
            super::add(world, "login").unwrap().join("made").exists() && !world.repo.join("made").exists()
        );
    });
}

#[test]
fn cancelling_ends_the_command_and_clears_its_checkout_away() {
    in_sealed_home("cancelling_ends_the_command", |world| {
        let slow = commands("echo $$ $PWD; exec /bin/sleep 600", "true");
        let seen = start(world, &slow, |it| it.setup_output.as_ref().is_some_and(|it| it.ends_with('\n')));
        let output = seen.setup_output.unwrap();
        let (pid, checkout) = output.trim().split_once(' ').unwrap();
        let ended = world.in_window(|it| it.cancel_tryout(id(world)).and_then(|()| it.tryout(id(world))));
        assert_eq!(ended.unwrap().unwrap().state, TryoutState::Cancelled);
        wait_for("the command to end", || (!Path::new(&format!("/proc/{pid}/cwd")).exists()).then_some(()));
        assert!(!Path::new(checkout).exists());
        assert_eq!(world.sh("git worktree list | wc -l"), "1");
    });
}

#[test]
fn keeping_them_leaves_the_rest_of_the_policy_as_written_and_trusts_none_of_it() {
    in_sealed_home("keeping_them_leaves_the_rest", |world| {
        let own = "# Mine\n[[checks]]\nname = 'lint' # Quick\nrun = 'true'\n\n[undo]\nkeep_days = 3\n";
        world.write(".watchbill/policy.toml", own);
        world.json(&["init", "--trust-policy"]);
        world.write(
            ".watchbill/policy.toml",
            &format!("\u{feff}laws = ['Obey']\n{own}").replace('\n', "\r\n"),
        );
        for tried in [commands(": one", ": two"), commands("", ": three")] {
            try_out(world, &tried);
            keep(world, &tried).unwrap();
        }
        let file = world.in_window(|it| it.policy_file(id(world))).unwrap();
        for text in [&file.text, &file.trusted] {
            ["# Mine\n", "name = 'lint' # Quick\n", "keep_days = 3", ": three"]
                .iter()
                .for_each(|it| assert_has(text, it));
            [": one", ": two"].iter().for_each(|it| assert_lacks(text, it));
        }
        assert!(file.text.contains("Obey") && !file.trusted.contains("Obey"));
        assert_has(json!(world.list("approvals")).to_string(), "+laws = ['Obey']");
    });
}

#[test]
fn a_kept_check_stops_no_turn_in_a_main_checkout_that_was_never_set_up() {
    for before in ["true", "python3 -m venv --without-pip .venv"] {
        let world = World::with_policy(&format!("[[checks]]\nname = 'tests'\nrun = '{PYTEST}'\n"));
        world.sh(before);
        assert_eq!(writer(&world, "a", "a.py").stop(), Value::Null, "{before}");
        assert_eq!(world.session("a")["gate"]["state"], "UNKNOWN");
        assert_eq!(world.repo.join(".venv").exists(), before != "true");
    }
}
