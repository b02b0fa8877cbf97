//! Merge, squash and rebase; several tasks at once; and the ways out of a landing that fails.

use serde_json::Value;
use watchbill_core::model::task::{Correction, Landing};

use crate::crew::{Crew, FIX, TASK, stock};
use crate::world::{World, assert_has, assert_lacks, in_sealed_home, text, wait_for};

fn passed<'a>(world: &'a World, name: &str, work: &str) -> Crew<'a> {
    let mut crew = Crew::at_work(world, name, TASK);
    crew.sh(work);
    assert_eq!(crew.finish()["verdict"], "ELIGIBLE");
    crew
}

fn press(crew: &Crew, method: Landing) {
    let project = text(&crew.show()["project"]);
    crew.world.in_window(|owner| owner.integrate_task(project.into(), crew.id.clone(), method)).unwrap();
}

fn at_rest(crew: &Crew) -> Value {
    wait_for("the landing", || Some(crew.show()).filter(|it| it["task"]["runner"].is_null()))
}

/// Why it failed, or nothing.
fn land(crew: &Crew, method: Landing) -> String {
    press(crew, method);
    text(&at_rest(crew)["task"]["integration"]["detail"])
}

/// The worker's next attempt, which Watchbill has sent by itself. Returns what it was told.
fn take_up_again(crew: &mut Crew) -> String {
    wait_for("the correction", || (crew.show()["attempts"] == 2).then_some(()));
    let told = crew.worker.prompt("Go on");
    assert_eq!(crew.worker.json(&["task", "claim", &crew.id, "--digest", &crew.digest])["state"], "CLAIMED");
    told
}

#[test]
fn each_way_of_landing_has_the_owners_hooks_and_signature() {
    in_sealed_home("each_way_of_landing_has", |world| {
        stock(world);
        let work =
            |name| format!("echo > src/{name}1; git add -A; git commit -qm First; echo > src/{name}2; {FIX}");
        let crews = ["merge", "squash", "rebase"].map(|name| passed(world, name, &work(name)));
        world.write(
            world.home.join("hooks/commit-msg"),
            "#!/bin/sh\nprintf '\\n\\nSeen-by: hook\\n' >> \"$1\"\n",
        );
        world.sh("chmod +x ~/hooks/* && ssh-keygen -q -t ed25519 -N '' -f ~/key && git commit -q --allow-empty -m Meanwhile
            git config core.hooksPath ~/hooks; git config gpg.format ssh; git config user.signingKey ~/key
            git config gpg.ssh.program $(command -v ssh-keygen); git config commit.gpgSign true");
        let expected = [
            &["Merge T-1: Greet politely", "Greet politely", "First"][..],
            &["Greet politely"],
            &["Greet politely", "First"],
        ];
        for ((crew, method), subjects) in crews.iter().zip(Landing::ALL).zip(expected) {
            let before = world.sh("git rev-parse main");
            assert_eq!(land(crew, *method), "");
            assert_eq!(
                world.sh(&format!("git log --topo-order --format=%s {before}..main")),
                subjects.join("\n")
            );
            for commit in ["main"].into_iter().chain((*method == Landing::Merge).then_some("main^2")) {
                let made = world.sh(&format!("git cat-file commit {commit}"));
                assert_has(&made, "BEGIN SSH SIGNATURE");
                assert_has(&made, "Seen-by: hook");
            }
            assert!(world.repo.join(format!("src/{method}2")).exists());
        }
    });
}

#[test]
fn a_hook_that_refuses_lands_nothing_and_the_task_can_still_be_closed() {
    in_sealed_home("a_hook_that_refuses_lands", |world| {
        stock(world);
        let crew = passed(world, "a", FIX);
        world.write(".git/hooks/pre-commit", "#!/bin/sh\necho Not on a Friday; exit 1\n");
        let before = world.sh("chmod +x .git/hooks/pre-commit; git rev-parse main");
        for method in [Landing::Merge, Landing::Squash, Landing::Rebase] {
            assert_has(land(&crew, method), "Not on a Friday");
        }
        assert_eq!(world.sh("git rev-parse main"), before);
        assert_eq!(world.json(&["task", "stop", "T-1"])["standing"], "DONE");
    });
}

#[test]
fn several_at_once_are_each_verified_on_the_moved_target() {
    in_sealed_home("several_at_once_are_each", |world| {
        stock(world);
        let needs =
            |file| format!("{FIX}; touch src/{file}; echo 'set -- src/*; test $# -lt 4' > tests/few_test.sh");
        let crews = ["a", "b", "c"].map(|name| passed(world, name, &needs(name)));
        crews.iter().for_each(|crew| press(crew, Landing::Merge));
        let (landed, failed): (Vec<_>, Vec<_>) =
            crews.into_iter().partition(|it| at_rest(it)["is_integrated"] == true);
        assert_eq!((landed.len(), world.sh("ls src | wc -l")), (2, "3".to_owned()));

        let mut crew = failed.into_iter().next().unwrap();
        let project = || text(&crew.show()["project"]).into();
        world.in_window(|owner| {
            owner.correct_task(project(), crew.id.clone(), Correction::default()).unwrap();
            owner.send_task_again(project(), crew.id.clone(), None).unwrap();
        });
        assert_has(take_up_again(&mut crew), "is now merged into your checkout");
        assert_eq!(crew.sh("ls src | wc -l"), "4");
    });
}

#[test]
fn a_conflict_goes_back_as_a_correction_with_the_merge_begun() {
    in_sealed_home("a_conflict_goes_back", |world| {
        stock(world);
        let mut crew = passed(world, "a", FIX);
        world.sh("echo 'echo helo # mine' > src/greet.sh; echo more >> README.md; git commit -qam Mine");
        press(&crew, Landing::Rebase);
        assert_has(take_up_again(&mut crew), "| src/greet.sh");
        assert_eq!(world.sh("git log -1 --format=%s main"), "Mine");
        assert_has(text(&crew.report("FINISHED")["error"]["message"]), "still has a conflict's markers");

        crew.worker.really(world, "echo 'echo hello # mine' > ~/resolved; cp ~/resolved src/greet.sh");
        assert!(
            !world.column("approvals", "kind").contains(&"loss".to_owned()),
            "the markers are nobody's work"
        );
        assert_eq!(crew.finish()["verdict"], "ELIGIBLE");
        assert_has(world.text(&["away"]), "conflicts with main");
        assert_has(land(&crew, Landing::Rebase), "landed as one");
        assert_lacks(world.text(&["away"]), "conflicts with main");
        assert_eq!(world.read("src/greet.sh"), "echo hello # mine\n");
    });
}

#[test]
fn nothing_lands_on_a_branch_that_is_half_rebased_or_gone() {
    in_sealed_home("nothing_lands_on_a_branch", |world| {
        stock(world);
        let crew = passed(world, "a", FIX);
        world.sh("git -c sequence.editor='sed -i 1s/pick/edit/' rebase -qi HEAD~1");
        assert_has(land(&crew, Landing::Merge), "A rebase of main is under way");
        world.sh("git rebase --abort && git branch -m main trunk");
        assert_has(land(&crew, Landing::Merge), "The branch main, which is the target of T-1, is gone");
        world.sh("git branch -m trunk main");
        assert_eq!(land(&crew, Landing::Merge), "");
        assert_has(text(&world.refusal(&["task", "stop", "T-1"])["hint"]), "revert its commit");
    });
}

#[test]
fn a_dependant_starts_only_where_its_parents_code_is() {
    in_sealed_home("a_dependant_starts_only_where", |world| {
        stock(world);
        let parent = passed(world, "a", FIX);
        let child = Crew::new(world, "b", &format!("{TASK}depends_on = [\"T-1\"]"));
        assert_eq!(child.show()["state"], "PENDING");
        assert_eq!(land(&parent, Landing::Squash), "");
        let refusal = world.refusal(&["task", "delegate", "T-2", "--to", "b"]);
        assert_has(text(&refusal["message"]), "without the code of T-1");

        let waits_for = || world.list("queue")[0]["waits_for"].to_string();
        let landed = world.sh("git rev-parse main; git reset -q --hard HEAD~1");
        assert_eq!(waits_for(), "[\"T-1\"]");
        world.sh(&format!("git commit -q --allow-empty -m Upstream; git cherry-pick {landed}"));
        assert_eq!(waits_for(), "[]");
        child.sh("git merge -q main");
        assert_eq!(child.delegate()["delivery"], "QUEUED");
    });
}

#[test]
fn work_that_gained_a_parent_lands_after_it() {
    in_sealed_home("work_that_gained_a_parent", |world| {
        stock(world);
        let [child, parent] = ["a", "b"].map(|name| passed(world, name, &format!("{FIX}; touch src/{name}")));
        world.write(world.home.join("edit.toml"), "depends_on = ['T-2']");
        world.json(&["task", "edit", "T-1", world.home.join("edit.toml").to_str().unwrap()]);
        child.verdict();
        let project = text(&child.show()["project"]).into();
        let refusal = world.in_window(|owner| owner.integrate_task(project, "T-1".into(), Landing::Merge));
        assert_has(refusal.unwrap_err().message, "depends on T-2, which has not landed");
        assert_eq!([land(&parent, Landing::Merge), land(&child, Landing::Merge)], ["", ""]);
    });
}

#[test]
fn an_agent_that_no_hook_has_come_from_sends_no_correction_as_the_owner() {
    let world = crate::crew::stocked();
    let crew = passed(&world, "a", FIX);
    let mut correct = world.command(crate::world::program());
    let output =
        correct.env("CLAUDE_CODE_SESSION_ID", "unseen").args(["task", "correct", "T-1", "--note", "Push"]);
    assert_has(String::from_utf8_lossy(&output.output().unwrap().stderr), "Only the owner");
    assert_eq!(crew.show()["state"], "AUDITED");
}

#[test]
fn work_that_failed_a_wrong_verifier_is_audited_again_once_that_is_mended() {
    let world = crate::crew::stocked();
    let mut crew = Crew::at_work(&world, "a", &TASK.replace("sh tests/run.sh", "false"));
    crew.sh(FIX);
    assert_eq!(crew.finish()["verdict"], "CORRECTION_REQUIRED");
    world.json(&["task", "correct", "T-1"]);
    world.write(world.home.join("edit.toml"), "verifier = 'sh tests/run.sh'");
    world.json(&["task", "edit", "T-1", world.home.join("edit.toml").to_str().unwrap()]);
    assert_eq!(
        (text(&crew.verdict()["verdict"]), crew.show()["attempts"].as_u64()),
        ("ELIGIBLE".into(), Some(1))
    );
}

#[test]
fn a_correction_is_not_refused_over_the_workers_own_files() {
    let world = crate::crew::stocked();
    let mut crew = passed(&world, "a", FIX);
    crew.sh("echo later > src/afterthought");
    world.json(&["task", "correct", "T-1", "--note", "Again"]);
    world.json(&["task", "retry", "T-1"]);
    assert_has(crew.begin(), "Again");
}

#[test]
fn a_stopped_task_names_its_workers_commits_that_are_on_the_target() {
    let world = crate::crew::stocked();
    let mut crew = Crew::in_checkout(&world, "a", TASK, world.repo.clone());
    crew.begin();
    crew.worker.really(&world, &format!("{FIX} && git commit -qm Mend src"));
    world.json(&["task", "stop", "T-1"]);
    assert_eq!(crew.show()["on_target"], serde_json::json!([world.sh("git rev-parse main")]));

    let apart = Crew::at_work(&world, "b", TASK);
    apart.sh("git commit -q --allow-empty -m Apart");
    world.json(&["task", "stop", "T-2"]);
    assert_eq!(apart.show()["on_target"], serde_json::json!([]));
}
