//! Only what git ignores and a tool is proved to have made can go unasked.

use watchbill_gate::Verdict::{Allow, Ask};

use crate::states::after;

const CLEAN: &str = r#"git add -A; git commit -qm Save
    put() { for file; do mkdir -p "$(dirname "$file")"; echo content > "$file"; done; }
    ignore() { printf '%s\n' "$@" >> .git/info/exclude; }"#;

#[test]
fn a_name_alone_does_not_make_untracked_work_disposable() {
    for file in [
        "src/cache/lru.py",
        "src/build/steps.py",
        "src/tmp/a.rs",
        "src/.cache/a.rs",
        "src/__pycache__/notes.py",
        "src/maps/world.map",
        "src/teapot.obj",
        "src/thesis.bak",
    ] {
        let fixture =
            after(&format!("{CLEAN}; put src/package.json; git add -A; git commit -qm Add; put {file}"));
        let name = file.split('/').nth(1).unwrap();
        let (named, found) =
            (format!("rm -rf src/{name}"), format!("find . -name {name} -exec rm -r {{}} +"));
        fixture.expect(Ask, ["rm -rf src", "git clean -fd", &named, &found]);
    }
}

#[test]
fn being_ignored_is_not_enough_and_neither_is_a_proof() {
    let fixture = after(&format!(
        "{CLEAN}; ignore cache/ out/ '*.log' .env
         put src/cache/lru.py out/app.sqlite run.log docs/dist/essay.md tool/CACHEDIR.TAG tool/mine.py
         put app/package.json app/build/icon.svg; git add app; git commit -qm App; put app/build/.env"
    ));
    let commands = ["src/cache", "out", "docs/dist", "tool", "app/build"].map(|it| format!("rm -rf {it}"));
    fixture.expect(Ask, commands.iter().map(String::as_str).chain(["rm out/app.sqlite"]));
}

#[test]
fn logs_and_lock_files_go_unasked_only_if_git_ignores_them() {
    let fixture = after(&format!("{CLEAN}; put npm-debug.log logs/app.log.1 package-lock.json"));
    let commands = ["rm -f *.log", "find . -name '*.log' -delete", "rm -rf package-lock.json", "rm -r logs"];
    fixture.expect(Ask, commands);
    fixture.prepare("printf '*.log\\nlogs\\npackage-lock.json\\n' >> .git/info/exclude");
    fixture.expect(Allow, commands);
    fixture.prepare("echo mine > logs/notes.md");
    fixture.expect(Ask, ["rm -r logs"]);
}

#[test]
fn the_output_of_ordinary_projects_goes_unasked() {
    let fixture = after(&format!(
        r"{CLEAN}; ignore 'py/build/*' '*.egg-info' '*.o' obj/
          put package.json Cargo.toml py/pyproject.toml py/build/.gitkeep net/App.csproj
          git add -Af package.json Cargo.toml py net; git commit -qm Projects
          put node_modules/left/index.js dist/app.js target/debug/app src/__pycache__/a.cpython-313.pyc
          put py/build/lib/a.py py/shop.egg-info/PKG-INFO py/env/pyvenv.cfg py/env/bin/python net/obj/a.dll
          put docs/node_modules/.package-lock.json docs/node_modules/a.js; echo '*' > py/env/.gitignore
          printf '\177ELF' > src/main.o; put ~/.cache/pip/a ~/plain/package.json ~/plain/dist/a.js ~/plain/cache/a.py"
    ));
    fixture.expect(
        Allow,
        [
            "rm -rf node_modules target dist src/__pycache__",
            "rm -rf node_modules/left target/*",
            "rm -rf src docs py net",
            "find . -name __pycache__ -o -name node_modules | xargs rm -rf",
            "git clean -fdx -e .env",
            "rm -rf ~/.cache/pip ~/plain/dist",
        ],
    );
    fixture.expect(Ask, ["rm -rf ~/plain/cache"]);
}

#[test]
fn git_clean_is_charged_only_with_what_it_deletes() {
    let fixture = after(&format!(
        r"{CLEAN}; put .watchbill/COORD.md settings/.env; printf '*\n!policy.toml\n' > .watchbill/.gitignore
          git worktree add -q .watchbill/wt/login; git init -q vendored; put .watchbill/wt/login/new.rs vendored/a"
    ));
    fixture.expect(Allow, ["git clean -fd", "git clean -fdx .watchbill", "git clean -fdX .watchbill"]);
    fixture.expect(Ask, ["git clean -ffd", "git clean -ffdx .watchbill", "git clean -fdx settings"]);
}
