//! What proves that a tool made a file or a folder. A name alone never does: people call folders `cache` too.

use std::path::Path;

use crate::shell::listed;

const JAVASCRIPT: &str = "package.json deno.json deno.jsonc";
const PYTHON: &str = "pyproject.toml setup.py setup.cfg tox.ini noxfile.py requirements.txt";
const GRADLE: &str = "build.gradle build.gradle.kts settings.gradle settings.gradle.kts";

/// Folders, and the manifests of which one must lie beside them. `*` starts a name that only has to end so.
const MADE_FROM: &[(&str, &str)] = &[
    (
        "node_modules dist build out coverage .cache .next .nuxt .output .svelte-kit .angular .vite .turbo \
         .parcel-cache .nyc_output .pnpm-store .docusaurus .astro .expo storybook-static test-results \
         playwright-report _site",
        JAVASCRIPT,
    ),
    ("bower_components", "bower.json"),
    ("dist build htmlcov .tox .nox .eggs .hypothesis *.egg-info", PYTHON),
    ("target", "Cargo.toml pom.xml build.sbt project.clj deps.edn dbt_project.yml"),
    ("build out .gradle", GRADLE),
    ("build dist obj", "Makefile CMakeLists.txt meson.build"),
    ("bin dist vendor", "go.mod"),
    ("bin obj", "*.csproj *.fsproj *.vbproj"),
    ("vendor var/cache", "composer.json"),
    ("vendor/bundle tmp/cache coverage _site .jekyll-cache .sass-cache", "Gemfile"),
    ("_build deps", "mix.exs rebar.config"),
    ("_build", "dune-project conf.py"),
    ("build .dart_tool", "pubspec.yaml"),
    (".build", "Package.swift"),
    ("Pods", "Podfile"),
    ("build DerivedData", "*.xcodeproj"),
    ("zig-out .zig-cache", "build.zig"),
    ("dist-newstyle .stack-work", "*.cabal stack.yaml"),
    ("site", "mkdocs.yml"),
    ("public", "hugo.toml hugo.yaml gatsby-config.js gatsby-config.ts"),
    (".terraform", "*.tf"),
];

/// Files that a tool leaves in a folder of its own.
const MARKERS: &str = "CACHEDIR.TAG pyvenv.cfg CMakeCache.txt conda-meta .package-lock.json .modules.yaml .yarn-integrity .yarn-state.yml";
/// A tool can be pointed at the source's own folder, and then leaves its marker among these.
const SOURCES: &str = "CMakeLists.txt pyproject.toml setup.py";

/// Endings that a compiler or the like gives, and how such a file starts.
const COMPILED: &[(&str, &[u8])] = &[
    (".o .so", b"\x7fELF"),
    (".o .dylib", b"\xcf\xfa\xed\xfe"),
    (".a", b"!<arch>"),
    (".class", b"\xca\xfe\xba\xbe"),
    (".gcda", b"adcg"),
    (".gcno", b"oncg"),
    (".swp .swo", b"b0VIM"),
    (".coverage", b"SQLite format 3"),
    (".DS_Store", b"\0\0\0\x01Bud1"),
    (".js.map .css.map .ts.map", b"{\"version\":3"),
    (".tsbuildinfo", b"{\""),
    (".eslintcache", b"[{\""),
];

/// Besides those that end in `.lock`.
const LOCK_FILES: &str = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml bun.lockb packages.lock.json Package.resolved go.sum .terraform.lock.hcl";

/// In the home folder, where tools keep what they can fetch again.
const HOME_CACHES: &str = ".cache .npm .pnpm-store .gradle/caches Library/Caches";
/// Nobody gives these to work of their own. They are believed only where there is no way to look.
const TOOLS_OWN: &str = "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .venv .next";

/// The little that the proofs need to see.
pub trait Disk {
    /// Whether the folder holds this name, or with a `*` in front, one that ends so.
    fn holds(&self, folder: &Path, name: &str) -> bool;
    /// The first bytes of a plain file.
    fn start(&self, file: &Path) -> Option<Vec<u8>>;
    /// Whether every file beneath the folder passes.
    fn every_file(&self, folder: &Path, passes: &dyn Fn(&Path) -> bool) -> bool;
}

fn ends(path: &Path, ending: &str) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().ends_with(ending.as_bytes()))
}

/// Python's compiled files lose nothing, whether or not git ignores them: it writes them again on the next run.
pub fn is_bytecode(file: &Path, disk: &impl Disk) -> bool {
    ends(file, ".pyc")
        && (file.parent().is_some_and(|folder| folder.ends_with("__pycache__"))
            || disk.start(file).is_some_and(|start| start.get(2..4) == Some(b"\r\n")))
}

pub fn is_made_file(file: &Path, disk: &impl Disk) -> bool {
    COMPILED.iter().any(|(endings, magic)| {
        endings.split(' ').any(|ending| ends(file, ending))
            && disk.start(file).is_some_and(|start| start.starts_with(magic))
    })
}

pub fn is_made_folder(folder: &Path, disk: &impl Disk) -> bool {
    let holds_any =
        |folder: &Path, names: &str| names.split_ascii_whitespace().any(|name| disk.holds(folder, name));
    let mut has_usual_name = false;
    for (names, manifests) in MADE_FROM {
        for name in names.split_ascii_whitespace() {
            if name.strip_prefix('*').map_or_else(|| folder.ends_with(name), |end| ends(folder, end)) {
                let beside = folder.ancestors().nth(name.split('/').count());
                if beside.is_some_and(|beside| holds_any(beside, manifests)) {
                    return true;
                }
                has_usual_name = true;
            }
        }
    }
    holds_any(folder, MARKERS) && !holds_any(folder, SOURCES)
        || ends(folder, ".egg-info") && disk.holds(folder, "PKG-INFO")
        // With no proof, it can still go if there is nothing in it to lose.
        || has_usual_name && disk.every_file(folder, &|file| disk.start(file).is_some_and(|it| it.is_empty()))
}

/// A log, rotated or not, a lock file or a process id. If git ignores it, nobody is asked about it, and it is still saved.
pub fn is_throwaway(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let unrotated = name
        .trim_end_matches(".gz")
        .trim_end_matches(|it: char| it.is_ascii_digit() || it == '.' || it == '-');
    unrotated.ends_with(".log")
        || name.ends_with(".lock")
        || name.ends_with(".pid")
        || listed(LOCK_FILES, &name)
}

pub fn is_home_cache(path: &Path, home: &Path) -> bool {
    path.strip_prefix(home).is_ok_and(|rest| HOME_CACHES.split(' ').any(|cache| rest.starts_with(cache)))
}

pub(super) fn is_tools_own(name: &str) -> bool {
    listed(TOOLS_OWN, name)
}
