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
