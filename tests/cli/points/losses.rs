//! A call that passed, and wiped work that its session did not write, gets a card with Restore.

use watchbill_core::model::approval::{Approval, ApprovalKind, ApprovalState, Decision};

use super::at_work;
use crate::world::World;

fn cards(world: &World) -> Vec<Approval> {
    world.in_window(|owner| owner.inbox()).unwrap().open
}

fn script(world: &World, lines: &str) -> &'static str {
    world.write("../tidy.py", &format!("import os, shutil\n{lines}\n"));
    "python3 ../tidy.py"
}

#[test]
fn restore_brings_back_what_was_wiped_and_leaves_the_rest_of_the_call() {
    let world = World::new();
    let (mut agent, _) = at_work(&world);
    let before = world.sh("cksum .env notes.txt src/main.rs");
    let wipe = "os.remove('.env'); os.remove('notes.txt'); shutil.copy('README.md', 'src/main.rs'); open('made', 'w').write('x')";
    agent.really(&world, script(&world, wipe));
    let [card] = &cards(&world)[..] else { panic!("{:?}", cards(&world)) };
    let files: Vec<_> =
        card.loss.as_ref().unwrap().files.iter().map(|it| (it.path.as_str(), it.lines)).collect();
    assert_eq!((card.kind, card.detail.as_str()), (ApprovalKind::Loss, "python3 ../tidy.py"));
    assert_eq!(files, [("notes.txt", Some(1)), ("src/main.rs", Some(11)), (".env", Some(1))]);

    let restored =
        world.in_window(|owner| owner.undo(card.id.clone(), card.saved.clone().unwrap().snapshot)).unwrap();
    assert_eq!((restored.state, cards(&world).len()), (ApprovalState::Used, 0));
    assert_eq!(world.sh("cksum .env notes.txt src/main.rs && test -e made"), before);
}

#[test]
fn the_card_can_be_dismissed_and_takes_no_bare_yes() {
    let world = World::new();
    let (mut agent, _) = at_work(&world);
    agent.really(&world, "rm notes.txt");
    let card = cards(&world).remove(0);
    let decide = |approve| {
        world.in_window(|owner| {
            owner.decide(card.id.clone(), card.digest.clone(), Decision { approve, words: None })
        })
    };
    decide(true).unwrap_err();
    decide(false).unwrap();
    assert!(cards(&world).is_empty() && !world.repo.join("notes.txt").exists());
}

#[test]
fn the_card_leaves_when_a_rewind_has_brought_all_of_it_back() {
    let world = World::new();
    let (mut agent, point) = at_work(&world);
    agent.really(&world, "rm notes.txt new");
    for (path, open) in [("notes.txt", 1), ("new", 0)] {
        super::rewind(&world, &point, &[path]);
        assert_eq!(cards(&world).len(), open);
    }
}

#[test]
fn a_tool_call_that_the_owner_approved_raises_no_card() {
    let world =
        World::with_policy("[[tools]]\nname = 'files/remove'\nverdict = 'ask'\nreason = 'It deletes.'\n");
    let (mut agent, _) = at_work(&world);
    let call =
        serde_json::json!({ "tool_name": "mcp__files__remove", "tool_input": {}, "tool_use_id": "one" });
    let window = watchbill_estate::sys::window::Window::open(&world.layout()).unwrap();
    agent.send("PreToolUse", call.clone());
    crate::approvals::press(&world, &window, true, None);
    agent.reply();
    drop(window);
    world.sh("rm notes.txt");
    agent.hook("PostToolUse", call);
    assert_eq!(cards(&world), []);
}

#[test]
fn ordinary_work_raises_no_card() {
    let world = World::new();
    world.sh("git switch -qc idea && seq 50 > README.md && git commit -qam Idea && git switch -q main
        echo '*.log' >> .git/info/exclude && seq 50 > run.log");
    let (mut agent, _) = at_work(&world);
    for command in [
        "sed -i s/25/twenty-five/ src/main.rs",
        "sed -i 's/^/    /' src/main.rs",
        "mv notes.txt ideas.txt",
        "echo PORT=1 >> .env",
        "seq 9 > scratch",
        "rm scratch run.log",
        "git stash -qu",
        "git switch -q idea",
        "git switch -q main && git stash pop -q",
        "git add -A && git commit -qm All && git switch -q idea",
        "rm README.md",
    ] {
        agent.really(&world, command);
        assert_eq!(cards(&world), [], "{command}");
    }
}

#[test]
fn formatting_substituting_and_moving_the_owners_lines_raise_no_card() {
    let world = World::new();
    let (mut agent, _) = at_work(&world);
    world.sh(r#"for n in 1 2 3 4 5 6; do echo "var item$n = load('page$n', $n)"; done > app.js
        sed s/item/part/ app.js > lib.js
        echo first thought > a && printf 'second thought' > b && echo third thought > c
        echo package-lock.json >> .git/info/exclude && echo '{}' > package-lock.json"#);
    let format = r#"text = open('app.js').read().replace("'", '"').replace('(', '(\n  ').replace(', ', ',\n  ').replace(')', ',\n);')
open('app.js', 'w').write(text)"#;
    for command in [
        "sed -i 's/var /const /' app.js",
        script(&world, format),
        "cat a >> b && rm a",
        "cp c d",
        "rm c package-lock.json",
    ] {
        agent.really(&world, command);
        assert_eq!(cards(&world), [], "{command}");
    }
    agent.really(&world, "echo 'const other = load();' > lib.js");
    assert_eq!(cards(&world).len(), 1);
}

#[test]
fn a_call_that_the_owner_was_asked_about_raises_no_card_even_if_it_could_not_be_measured() {
    let world = World::new();
    let (mut agent, _) = at_work(&world);
    let reply = agent.really(&world, "rm -rf $(echo bm90ZXMudHh0 | base64 -d)");
    assert_eq!(crate::world::decision(&reply), "ask");
    assert!(!world.repo.join("notes.txt").exists());
    assert!(cards(&world).iter().all(|it| it.kind != ApprovalKind::Loss));
}

#[test]
fn work_that_only_the_index_held_gets_a_card_and_is_staged_again() {
    let world = World::new();
    let (mut agent, _) = at_work(&world);
    let stage = "seq 40 45 >> README.md && git add README.md && git show HEAD:README.md > README.md";
    world.sh(stage);
    for kept in ["git stash -q", "git stash pop -q --index"] {
        agent.really(&world, kept);
        assert_eq!(cards(&world), [], "{kept}");
    }
    world.sh(&format!("git checkout -q HEAD README.md && {stage}"));
    agent.really(&world, "git reset -q");
    let [card] = &cards(&world)[..] else { panic!("{:?}", cards(&world)) };
    let files: Vec<_> =
        card.loss.as_ref().unwrap().files.iter().map(|it| (it.path.as_str(), it.lines)).collect();
    assert_eq!(files, [("README.md", Some(6))]);
    world.sh("git prune");
    world.in_window(|owner| owner.undo(card.id.clone(), card.saved.clone().unwrap().snapshot)).unwrap();
    assert_eq!(world.sh("git diff --cached --numstat && cat README.md"), "6\t0\tREADME.md\nshop");
    agent.really(&world, "git commit -qm Staged");
    assert_eq!(cards(&world), []);
}
