//! The set-up and test commands that a project's lock files and manifests point to.
//!
//! Only committed files count, since only those are in a fresh worktree. A test command also runs in the main checkout,
//! so it installs nothing, and where the set-up has not been run it fails to start: `uv run` would do neither.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use toml_edit::{DocumentMut, Item};
use watchbill_core::Result;
use watchbill_core::base::text;
use watchbill_core::model::project_commands::{ProjectCommands, ProposedCommands};

use crate::sys::git;

const VENV: &str = "python3 -m venv .venv";
const PIP: &str = ".venv/bin/pip install";
/// What a project calls the dependencies of its tests, the likeliest first.
const TEST_GROUPS: [&str; 5] = ["test", "tests", "testing", "dev", "develop"];

/// A file, and the commands of a project that has it. The first row of each list that fits is taken.
const PLAIN: &[&[(&str, &str, &str)]] = &[
    &[("Cargo.toml", "cargo fetch", "cargo test")],
    &[("go.mod", "go mod download", "go test ./...")],
    &[("mix.exs", "mix deps.get", "mix test")],
    &[("mvnw", "", "./mvnw -B test"), ("pom.xml", "", "mvn -B test")],
    &[
        ("gradlew", "", "./gradlew test"),
        ("build.gradle", "", "gradle test"),
        ("build.gradle.kts", "", "gradle test"),
    ],
    &[("Package.swift", "swift package resolve", "swift test")],
];

/// A lock file, its package manager, and how that installs exactly what it names.
const NODE: &[(&str, &str, &str)] = &[
    ("pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"),
    ("yarn.lock", "yarn", "yarn install --frozen-lockfile"),
    ("bun.lock", "bun", "bun install --frozen-lockfile"),
    ("bun.lockb", "bun", "bun install --frozen-lockfile"),
    ("package-lock.json", "npm", "npm ci"),
    ("npm-shrinkwrap.json", "npm", "npm ci"),
];

struct Committed<'a> {
    root: &'a Path,
    paths: BTreeSet<String>,
}

impl Committed<'_> {
    fn has(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    fn text(&self, path: &str) -> String {
        let read = || git::text(self.root, &["cat-file", "blob", &format!("HEAD:{path}")]);
        text::as_typed(&self.has(path).then(read).flatten().unwrap_or_default())
    }

    fn has_in(&self, folder: &str) -> bool {
        self.paths.iter().any(|path| path.starts_with(folder))
    }
}

/// What one language of the project needs.
struct Found {
    source: String,
    setup: String,
    test: String,
}

fn found(source: &str, setup: impl Into<String>, test: impl Into<String>) -> Found {
    Found { source: source.to_owned(), setup: setup.into(), test: test.into() }
}

pub(super) fn read(root: &Path) -> Result<ProposedCommands> {
    if git::head(root).commit.is_none() {
        return Ok(ProposedCommands::default());
    }
    let paths = git::act(root, &["ls-tree", "-r", "-z", "--name-only", "HEAD"])?;
    let files = Committed { root, paths: paths.split('\0').map(String::from).collect() };
    let plain = PLAIN.iter().filter_map(|rows| rows.iter().find(|(file, ..)| files.has(file)));
    let mut all: Vec<Found> =
        [python(&files), node(&files), ruby(&files), php(&files)].into_iter().flatten().collect();
    all.extend(plain.map(|(file, setup, test)| found(file, *setup, *test)));
    if all.iter().all(|it| it.test.is_empty()) {
        all.extend(script(&files));
    }
    let joined = |command: fn(&Found) -> &str| {
        all.iter().map(command).filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" && ")
    };
    Ok(ProposedCommands {
        commands: ProjectCommands { setup: joined(|it| &it.setup), test: joined(|it| &it.test) },
        sources: all.iter().map(|it| it.source.clone()).collect(),
        is_kept: false,
    })
}

fn python(files: &Committed) -> Option<Found> {
    let (pyproject, older) =
        (files.text("pyproject.toml"), files.text("setup.py") + &files.text("setup.cfg"));
    let manifest: DocumentMut = pyproject.parse().unwrap_or_default();
    let at = |path: &[&str]| path.iter().try_fold(manifest.as_item(), |item: &Item, key| item.get(key));
    let among = |table: &[&str]| {
        let named =
            || TEST_GROUPS.into_iter().filter_map(|name| Some((name, at(table)?.get(name)?.to_string())));
        named().find(|(_, list)| list.contains("pytest")).or_else(|| named().next()).map(|(name, _)| name)
    };
    let (extra, group) = (among(&["project", "optional-dependencies"]), among(&["dependency-groups"]));
    let option =
        |name: &str, value: Option<&str>| value.map(|it| format!(" --{name} {it}")).unwrap_or_default();

    let mut lists: Vec<String> = ["requirements.txt", "requirements/base.txt"].map(String::from).into();
    lists.retain(|it| files.has(it));
    let for_tests = TEST_GROUPS.into_iter().flat_map(|it| {
        [
            format!("requirements-{it}.txt"),
            format!("requirements_{it}.txt"),
            format!("{it}-requirements.txt"),
            format!("requirements/{it}.txt"),
            format!("{it}/requirements.txt"),
        ]
    });
    lists.extend(for_tests.into_iter().find(|it| files.has(it)));
    let listed: String = lists.iter().map(|it| files.text(it)).collect();

    let named =
        [pyproject.as_str(), &older, &listed, &files.text("Pipfile"), &files.text("tox.ini")].concat();
    let is_test = |path: &&String| {
        let name = path.rsplit('/').next().unwrap_or(path);
        name.ends_with(".py") && (name.starts_with("test") || name.ends_with("_test.py"))
    };
    let tests: Vec<&String> = files.paths.iter().filter(is_test).collect();
    let is_class_based = || tests.iter().take(5).any(|it| files.text(it).contains("TestCase"));
    let uses_pytest = named.contains("pytest")
        || files.has("pytest.ini")
        || files.paths.iter().any(|it| it.ends_with("conftest.py"))
        || !tests.is_empty() && !is_class_based();
    let folder = ["tests", "test"].into_iter().find(|it| files.has_in(&format!("{it}/")));
    let test = match folder {
        _ if uses_pytest => ".venv/bin/python -m pytest".to_owned(),
        _ if tests.is_empty() => String::new(),
        _ if files.has("manage.py") => ".venv/bin/python manage.py test".to_owned(),
        // Discovery enters only packages.
        Some(folder) if !files.has(&format!("{folder}/__init__.py")) => {
            format!(".venv/bin/python -m unittest discover -s {folder}")
        }
        _ => ".venv/bin/python -m unittest".to_owned(),
    };

    // Without its tool a lock file is no use, and pip can install the same packages at their newest.
    let can_use = |tool: &str| at(&["project"]).is_none() || which::which(tool).is_ok();
    if files.has("uv.lock") && can_use("uv") {
        let more = option("extra", extra) + &option("group", group.filter(|it| *it != "dev"));
        return Some(found("uv.lock", format!("uv sync --frozen{more}"), test));
    }
    if (files.has("poetry.lock") || at(&["tool", "poetry"]).is_some()) && can_use("poetry") {
        let optional =
            TEST_GROUPS.into_iter().find(|it| at(&["tool", "poetry", "group", it, "optional"]).is_some());
        let more = option("extras", extra) + &option("with", optional);
        let source = if files.has("poetry.lock") { "poetry.lock" } else { "pyproject.toml" };
        return Some(found(source, format!("POETRY_VIRTUALENVS_IN_PROJECT=true poetry install{more}"), test));
    }
    if files.has("pdm.lock") && can_use("pdm") {
        return Some(found("pdm.lock", format!("{VENV} && pdm sync --group :all"), test));
    }
    if files.has("Pipfile") {
        let (source, verb) =
            if files.has("Pipfile.lock") { ("Pipfile.lock", "sync") } else { ("Pipfile", "install") };
        return Some(found(source, format!("PIPENV_VENV_IN_PROJECT=1 pipenv {verb} --dev"), test));
    }

    let is_package = at(&["project"]).or(at(&["build-system"])).is_some();
    let package = is_package.then_some("pyproject.toml").or(files.has("setup.py").then_some("setup.py"));
    let has_only_tools = group.is_some() || uses_pytest && !pyproject.is_empty();
    let source =
        package.or(lists.first().map(String::as_str)).or(has_only_tools.then_some("pyproject.toml"))?;
    let in_older = |name: &&str| {
        older.contains("extras_require")
            && [format!("\"{name}\":"), format!("'{name}':"), format!("\n{name} =")]
                .iter()
                .any(|it| older.contains(it))
    };
    let mut wanted: Vec<String> = lists.iter().map(|it| format!("-r {it}")).collect();
    wanted.extend(package.map(|_| match extra.or_else(|| TEST_GROUPS.into_iter().find(in_older)) {
        Some(extra) => format!("-e '.[{extra}]'"),
        None => "-e .".to_owned(),
    }));
    wanted.extend(group.map(|it| format!("--group {it}")));
    // A project can configure pytest, and leave it to each developer to install. If it pins a version, that holds.
    wanted.extend((uses_pytest && !listed.contains("pytest")).then(|| "pytest".to_owned()));
    let newer_pip = group.map(|_| format!(" && {PIP} 'pip>=25.1'")).unwrap_or_default();
    Some(found(source, format!("{VENV}{newer_pip} && {PIP} {}", wanted.join(" ")), test))
}

fn node(files: &Committed) -> Option<Found> {
    let package: Value = serde_json::from_str(&files.text("package.json")).ok()?;
    let declared = package["packageManager"].as_str().and_then(|it| it.split('@').next());
    let (source, manager, install) = match NODE.iter().find(|(lock, ..)| files.has(lock)) {
        Some((lock, "yarn", _)) if files.has(".yarnrc.yml") => {
            (*lock, "yarn", "yarn install --immutable".to_owned())
        }
        Some((lock, manager, install)) => (*lock, *manager, (*install).to_owned()),
        None => {
            let manager = NODE.iter().map(|it| it.1).find(|it| Some(*it) == declared).unwrap_or("npm");
            ("package.json", manager, format!("{manager} install"))
        }
    };
    // `npm init` writes a test script that only fails.
    let has_tests = package["scripts"]["test"].as_str().is_some_and(|it| !it.contains("no test specified"));
    Some(found(source, install, if has_tests { format!("{manager} run test") } else { String::new() }))
}

fn ruby(files: &Committed) -> Option<Found> {
    let source = ["Gemfile.lock", "Gemfile"].into_iter().find(|it| files.has(it))?;
    let test = match () {
        () if files.has(".rspec") || files.has("spec/spec_helper.rb") => "bundle exec rspec",
        () if files.has("bin/rails") => "bin/rails test",
        () if files.has("Rakefile") && files.has_in("test/") => "bundle exec rake test",
        () => "",
    };
    Some(found(source, "bundle install", test))
}

fn php(files: &Committed) -> Option<Found> {
    let source = ["composer.lock", "composer.json"].into_iter().find(|it| files.has(it))?;
    let has_tests = files.paths.iter().any(|it| it.starts_with("phpunit."));
    Some(found(
        source,
        "composer install --no-interaction",
        if has_tests { "vendor/bin/phpunit" } else { "" },
    ))
}

fn script(files: &Committed) -> Option<Found> {
    let holds = |file, sign| files.has(file) && format!("\n{}", files.text(file)).contains(sign);
    let ways = [
        ("Makefile", "\ntest:", "make test"),
        ("justfile", "\ntest", "just test"),
        ("tests/run.sh", "", "sh tests/run.sh"),
    ];
    ways.into_iter().find(|(file, sign, _)| holds(*file, *sign)).map(|(file, _, test)| found(file, "", test))
}
