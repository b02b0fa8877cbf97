//! Restore points and rewind. The commands are really run, in each test's own scratch repository.

mod asking;
mod checkouts;
mod faults;
mod losses;
mod random;
mod review;
mod room;
mod words;

use serde_json::{Value, json};
use watchbill_core::model::checkout::CheckoutOf;

use crate::world::{Agent, World, assert_has, assert_lacks, bash, text};

/// Every file's kind, mode, link and content, then the index, branches and stashes.
pub fn state(world: &World) -> String {
    world.sh(r"
            files() { find . -name .git -prune -o -name .watchbill -prune -o $@; }
            files ! -type d -printf '%y,%m,%p,%l\n' | sort | cat -v
            files -type f -print0 | sort -z | xargs -0r cksum | cat -v
            git ls-files --stage; git --no-optional-locks status --porcelain=v2
            git for-each-ref; git branch --show-current; git stash list --format='%H %gs'")
}

pub fn store(world: &World) -> rusqlite::Connection {
    let file = world.sh("ls ~/estate/points/*/points.db");
    let store = rusqlite::Connection::open(file).unwrap();
    store.busy_timeout(std::time::Duration::from_secs(30)).unwrap();
    store
}

pub fn number(world: &World, sql: &str) -> i64 {
    store(world).query_row(sql, (), |row| row.get(0)).unwrap()
}

/// As if every point had been made so many days earlier.
pub fn set_back(world: &World, days: u32) {
    let earlier = |column| format!("{column} = strftime('%Y-%m-%dT%H:%M:%fZ', {column}, '-{days} days')");
    store(world)
        .execute(&format!("UPDATE points SET {}, {}", earlier("at"), earlier("kept_until")), ())
        .unwrap();
}

pub fn age(world: &World, days: u32) {
    set_back(world, days);
    world.text(&["upkeep"]);
}

pub fn newest(world: &World) -> String {
    world.list("timeline").pop().unwrap()["id"].to_string()
}

pub fn rewind(world: &World, point: &str, paths: &[&str]) -> Value {
    world.json(&[&["rewind", point, "--yes"], paths].concat())
}

/// A session in a turn, with the owner's uncommitted work around it, and the point that holds that.
fn at_work(world: &World) -> (Agent, String) {
    world.sh("echo .watchbill >> .git/info/exclude && mkdir src && seq 9 > src/main.rs && printf '.env\\nnode_modules\\n' > .gitignore
        git add -A && git commit -qm More
        seq 20 30 >> src/main.rs && echo notes > notes.txt && echo PORT=1 > .env && chmod 600 .env && ln -s notes.txt link
        echo staged > new && git add new && echo more >> new");
    let mut agent = world.agent("a");
    agent.prompt("Go on");
    (agent, newest(world))
}

#[test]
fn whatever_a_call_does_the_point_before_it_brings_back() {
    for command in [
        "rm notes.txt link",
        "cp README.md src/main.rs && chmod +x README.md",
        "sed -i d notes.txt .env",
        r#"python3 -c 'import os; os.remove(".e" + "nv")'"#,
        "git add -A && git commit -qm All && git switch -qc other",
        "git stash -qu && git stash drop -q",
        "mv src notes && echo file > src",
    ] {
        let world = World::new();
        let (mut agent, point) = at_work(&world);
        let before = state(&world);
        agent.really(&world, command);
        world.sh("git reflog expire --expire=now --all && git gc -q --prune=now");
        let after = state(&world);
        let done = rewind(&world, &point, &[]);
        let others = world.sh("git for-each-ref refs/heads/other");
        assert_eq!(state(&world).replace(&format!("\n{others}\n"), "\n"), before, "{command}");
        rewind(&world, &done["saved"].to_string(), &[]);
        assert_eq!(state(&world), after, "{command}");
    }
}

#[test]
fn the_timeline_has_each_call_that_changed_something_with_its_diff() {
    let world = World::new();
    let (mut agent, first) = at_work(&world);
    agent.really(&world, "ls && git status");
    agent.really(&world, "touch notes.txt");
    assert_eq!(newest(&world), first);
    agent.really(&world, "TOKEN=hunter2hunter2 sh -c 'echo second >> notes.txt'");
    world.sh("echo theirs > by-hand");
    agent.edit("src/lib.rs", "new\n");
    agent.really(&world, "git commit -qm New");
    agent.stop();

    let id = text(&world.session("a")["id"]);
    let own = world.json(&["timeline", "--session", &id]);
    let calls: Vec<_> = own
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (text(&it["call"]), it["files"].clone(), text(&it["session"])))
        .collect();
    let expected = [
        ("TOKEN=[masked] sh -c 'echo second >> notes.txt'", 1),
        ("Edit src/lib.rs", 1),
        ("git commit -qm New", 0),
    ];
    assert_eq!(calls, expected.map(|(call, files)| (call.to_owned(), json!(files), id.clone())));
    let causes = world.column("timeline", "cause");
    assert_eq!(causes[causes.len() - 4..], ["call", "call", "outside", "call"]);
    world.in_window(|owner| {
        let project = owner.projects().unwrap().remove(0).id;
        let points = owner.timeline(CheckoutOf::Session { id: id.into() }, true, None).unwrap().points;
        let changes = |at: usize| owner.point_changes(project.clone(), points[at].id).unwrap();
        assert_has(&changes(0).git[0], "The branch main moved");
        let diff = changes(2).changes;
        assert_eq!((diff.files, diff.added, diff.removed), (1, 1, 0));
        assert_has(diff.diff, "--- a/notes.txt\n+++ b/notes.txt\n@@ -1 +1,2 @@\n notes\n+second\n");
    });
}

#[test]
fn a_rewind_shows_first_what_it_would_replace_and_can_be_kept_to_some_paths() {
    let world = World::new();
    let (mut agent, point) = at_work(&world);
    agent.really(
        &world,
        "echo x > src/main.rs && echo x > notes.txt && echo x > src/made && git commit -qam Later",
    );
    let after = state(&world);
    let shown = world.json(&["rewind", &point, "--dry-run"]);
    assert_eq!(
        (&shown["changed"], &shown["deleted"]),
        (&json!(["notes.txt", "src/made", "src/main.rs"]), &json!(["src/made"]))
    );
    assert_has(shown["later_commits"].to_string(), " Later");
    assert_has(text(&world.refusal(&["rewind", &point])["hint"]), "--yes");
    assert_has(text(&world.refusal(&["rewind", &point, "--yes", "scr"])["message"]), "There is no");
    assert_has(text(&world.refusal(&["rewind", &point, "--yes", "../other"])["message"]), "is outside");
    assert_has(text(&world.refusal(&["rewind", "999", "--yes"])["message"]), "no restore point 999");
    assert_eq!(state(&world), after);

    world.sh("echo y > notes.txt");
    world.in_window(|owner| {
        let (project, digest) = (owner.projects().unwrap().remove(0).id, text(&shown["digest"]).into());
        assert_has(
            owner.rewind(project, point.parse().unwrap(), Vec::new(), Some(digest)).unwrap_err().message,
            "has changed since",
        );
    });
    assert_eq!(rewind(&world, &point, &["src"])["changed"], json!(["src/made", "src/main.rs"]));
    assert_eq!(world.sh("cat notes.txt && wc -l < src/main.rs && git log -1 --format=%s"), "y\n20\nLater");
    let told = crate::world::context(&agent.look());
    assert_has(&told, "the owner has put part of your checkout back");
    assert_has(&told, "src/main.rs");
}

#[test]
fn points_outlast_the_repository_and_the_folder() {
    for deletion in ["rm -rf .git src", "cd .. && rm -rf shop && mkdir shop"] {
        let world = World::new();
        world.sh("git branch idea && echo x > README.md && git stash -q");
        let (_agent, point) = at_work(&world);
        let before = state(&world);
        world.sh(deletion);
        assert_eq!(newest(&world), point);
        assert_eq!(rewind(&world, &point, &[])["skipped"], json!([]));
        world.sh("git fsck");
        assert_eq!(state(&world), before, "{deletion}");
    }
}

#[test]
fn a_plain_folder_and_a_session_under_watch_only_have_points_too() {
    let world = World::bare("plain");
    world.sh("rm -rf .git && echo draft > draft");
    world.json(&["init"]);
    world.in_window(|owner| owner.set_project_watch_only(owner.projects()?.remove(0).id, true)).unwrap();
    let (mut agent, point) = (world.agent("a"), newest(&world));
    assert_eq!(agent.really(&world, "rm -rf draft"), Value::Null);
    assert_eq!(rewind(&world, &point, &[])["changed"], json!(["draft"]));
    assert_eq!(world.read("draft"), "draft\n");
}

#[test]
fn only_what_git_ignores_and_a_tool_made_is_left_out() {
    let world = World::new();
    world.sh("printf 'node_modules\\nbuild\\n' > .gitignore && touch package.json && mkdir -p node_modules/a dist src/build src/cache
        echo 1 | tee node_modules/a/index.js dist/app.js src/build/notes src/cache/lru.py hidden
        git add hidden && git commit -qm Hide && git update-index --assume-unchanged hidden && echo 2 >> hidden");
    let mut agent = world.agent("a");
    agent.prompt("Go on");
    let point = newest(&world);
    agent.really(&world, "rm -r node_modules dist src hidden");
    assert_eq!(
        rewind(&world, &point, &[])["changed"],
        json!(["dist/app.js", "hidden", "src/build/notes", "src/cache/lru.py"])
    );

    // A rewind leaves such a folder alone, but for a file in it that an edit tool changed.
    agent.really(
        &world,
        "mkdir -p node_modules/b && echo theirs | tee node_modules/b/index.js node_modules/b/other.js",
    );
    agent.edit("node_modules/b/index.js", "patched");
    let before_edit = world.list("timeline").pop().unwrap()["before"].to_string();
    agent.stop();
    assert_eq!(rewind(&world, &before_edit, &[])["changed"], json!(["node_modules/b/index.js"]));
    rewind(&world, &point, &[]);
    assert_eq!(world.sh("cat node_modules/b/*"), "theirs\ntheirs");
}

#[test]
fn a_submodule_and_a_nested_repository_come_back_with_their_commits() {
    let world = World::new();
    world.sh("git clone -q . ../part && git -c protocol.file.allow=always submodule add -q ../part part && git commit -qm Part
        echo draft > part/draft && git init -q inner && cd inner && echo a > a && git add a && git commit -qm Inner");
    let (mut agent, point) = at_work(&world);
    let look = "git -C part status -sb && git -C part log --format=%H && git -C inner status -sb && git -C inner log --format=%H";
    let before = world.sh(look);
    agent.really(&world, "cd part && git add -A && git commit -qm Theirs && rm README.md && rm -rf ../inner");
    rewind(&world, &point, &[]);
    assert_eq!(world.sh(look), before);
}

#[test]
fn a_rewind_follows_no_link_and_touches_no_other_worktree() {
    let world = World::new();
    world.sh("git branch side");
    let (mut agent, point) = at_work(&world);
    agent.really(&world, "mv src ../elsewhere && echo theirs > ../elsewhere/main.rs && ln -s ../elsewhere src
        git worktree add -q trees/side side && cd trees/side && echo work > work && git add work && git commit -q --amend -m Side");
    let side = world.sh("git -C trees/side log --format=%H");
    for paths in [&["src/main.rs"][..], &[]] {
        let done = rewind(&world, &point, paths);
        assert_eq!(
            world.sh("cat ../elsewhere/main.rs && test ! -L src && wc -l < src/main.rs"),
            "theirs\n20"
        );
        assert_eq!(
            done["skipped"].to_string().contains("another worktree has it checked out"),
            paths.is_empty()
        );
    }
    assert_eq!(world.sh("git -C trees/side log --format=%H && git -C trees/side status --short"), side);
}

#[test]
fn a_rewind_ends_a_merge_that_began_after_its_point() {
    let world = World::new();
    world.sh("git switch -qc idea && echo idea > README.md && git commit -qam Idea && git switch -q main && echo main > README.md && git commit -qam Main");
    let mut agent = world.agent("a");
    agent.prompt("Merge");
    let (point, before) = (newest(&world), state(&world));
    agent.really(&world, "! git merge idea");
    assert_has(rewind(&world, &point, &[])["git"].to_string(), "Ends the merge");
    assert_eq!(state(&world), before);
    world.sh("test ! -e .git/MERGE_HEAD");
}

#[test]
fn points_are_the_owners_alone_and_write_nothing_in_the_repository() {
    let world = World::new();
    let (mut agent, point) = at_work(&world);
    world.sh("git commit -qm New && echo secret-plan > plan && git add plan");
    let repository = "find .git -type f | sort | xargs cksum";
    let before = world.sh(repository);
    agent.really(&world, "make --version || true");
    assert_ne!(newest(&world), point);
    assert_eq!(world.sh(repository), before);
    assert_eq!(world.sh("find ~/estate/points -perm /077"), "");
    for command in [&["timeline"][..], &["rewind", &point, "--yes"], &["rewind", &point, "--dry-run"]] {
        assert_eq!(agent.json(command)["error"]["code"], "owner_only");
    }
    assert_lacks(world.text(&["export"]), "secret-plan");
}

#[test]
fn an_unknown_tool_gets_points_and_one_that_reads_gets_none() {
    let world = World::new();
    let (mut agent, point) = at_work(&world);
    world.sh("echo later >> notes.txt");
    let call = |name: &str| json!({ "tool_name": name, "tool_input": {} });
    for call in [call("Read"), call("Grep"), bash("cat notes.txt")] {
        agent.hook("PreToolUse", call.clone());
        agent.hook("PostToolUse", call);
    }
    assert_eq!(newest(&world), point);
    agent.hook("PreToolUse", call("mcp__files__write"));
    world.sh("echo gone > notes.txt");
    agent.hook("PostToolUse", call("mcp__files__write"));
    let last = world.list("timeline").pop().unwrap();
    assert_eq!(last["call"], "files/write");
    rewind(&world, &last["before"].to_string(), &[]);
    assert_eq!(world.read("notes.txt"), "notes\nlater\n");
}

#[test]
fn what_a_script_wrote_counts_as_the_sessions_change() {
    let world = World::new();
    let (mut agent, _) = at_work(&world);
    agent.really(
        &world,
        r#"python3 -c 'for name in ["made.py", ".env"]: open(name.strip(), "a").write("x")'"#,
    );
    assert_eq!(world.session("a")["touched"], json!(["made.py"]));
    assert_has(world.json(&["leases"]).to_string(), &text(&world.session("a")["id"]));
}

#[test]
fn an_ignored_folder_with_only_a_usual_name_is_saved_even_if_its_files_are_empty() {
    let world = World::new();
    world.sh("echo dist > .gitignore; git add -A; git commit -qm Ignore; mkdir dist; touch dist/mark");
    let mut agent = world.agent("a");
    agent.prompt("Tidy up");
    let before = state(&world);
    agent.really(&world, "rm .gitignore && git clean -qfd");
    world.json(&["rewind", &world.list("timeline").pop().unwrap()["before"].to_string(), "--yes"]);
    assert_eq!(state(&world), before);
}
