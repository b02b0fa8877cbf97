//! Standing grants. Commands are only announced, and never run.

use serde_json::Value;
use watchbill_core::Code;
use watchbill_core::model::approval::Approval;
use watchbill_estate::guard::{approval, undo};
use watchbill_estate::{flows::decide, sys::window::Window};

use crate::approvals::card;
use crate::world::{Agent, World, bash, decision};

/// On the branch `fix`, with a window open and no wait for its button. A colleague pushed its last commit, so
/// no forced push passes unasked.
fn on_a_branch() -> (World, Window, Agent) {
    let world = World::with_policy("[approvals]\nwait_seconds = 0\n");
    world.sh("git init -q --bare ~/origin && git remote add origin ~/origin && git remote add live ~/origin
        git push -q origin main && git checkout -qb fix && git commit -q --allow-empty -m Theirs --author 'Ann <ann@example.com>'
        git push -qu origin fix && git clone -qb fix ~/origin ~/other && git reset -q --soft HEAD~1");
    let (window, agent) = (Window::open(&world.layout()).unwrap(), world.agent("a"));
    (world, window, agent)
}

/// Makes a grant from the command's card, and uses up that card's own yes.
fn grant(world: &World, window: &Window, agent: &mut Agent, command: &str) -> Approval {
    agent.shell(command);
    let card = card(world);
    decide::approve_always(&world.estate(), window, &card.id, &card.digest, &card.permits).unwrap();
    assert_eq!(decision(&agent.shell(command)), "allow");
    card
}

#[test]
fn a_grant_passes_without_a_question_and_is_recorded_until_it_is_revoked() {
    let (world, window, mut agent) = on_a_branch();
    let card = grant(&world, &window, &mut agent, "git push --force origin fix");
    assert_eq!(card.permits[0].branches, ["origin/fix".to_owned()].into());
    assert!(card.permits[0].is_confined);

    // It says nothing, so the harness's own prompts still apply.
    assert_eq!(world.agent("b").shell("git push --force-with-lease"), Value::Null);
    let used = world.list("approvals").pop().unwrap();
    assert_eq!((&used["state"], &used["by_grant"]), (&"USED".into(), &true.into()));
    let [kept] = &approval::standing_grants(&world.estate()).unwrap()[..] else { panic!("one grant") };
    assert_eq!(kept.uses, 1);

    approval::revoke_standing_grant(&world.estate(), &window, &kept.id).unwrap();
    assert_eq!(decision(&agent.shell("git push --force origin fix")), "deny");
    assert_eq!(
        approval::revoke_standing_grant(&world.estate(), &window, &kept.id).unwrap_err().code,
        Code::NotFound
    );
}

#[test]
fn a_grant_passes_a_command_only_if_it_covers_all_of_it() {
    let (world, window, mut agent) = on_a_branch();
    grant(&world, &window, &mut agent, "git push --force origin fix");
    world.write("README.md", "unsaved");
    for covered in [
        "git push origin +fix",
        "git push -f origin HEAD",
        "git push -f origin main:refs/heads/fix",
        "git commit --amend --no-edit && git push -f",
        "make test && git push -f origin fix",
    ] {
        assert_eq!(agent.shell(covered), Value::Null, "{covered}");
    }
    for uncovered in [
        "git push -f origin main",
        "git push -f origin fix main",
        "git push -f origin fix:main",
        "git push -f live fix",
        "git push -f --all origin",
        "git push -f origin 'refs/heads/*'",
        "git push -f origin $BRANCH",
        "git push -f origin fix; git push -f origin main",
        "git push -f origin fix && git reset --hard",
        "git push origin :fix",
        "git checkout main && git push -f",
        "./release.sh && git push -f",
        "git -c push.default=matching push -f",
        "git -C ~/other push -f origin fix",
        "ssh build git push -f origin fix",
        "git push -f origin fix; rm -rf ~",
    ] {
        assert_eq!(decision(&agent.shell(uncovered)), "deny", "{uncovered}");
    }
    world.sh("git config remote.origin.push refs/heads/fix:refs/heads/main");
    assert_eq!(decision(&agent.shell("git push -f origin fix")), "deny");
}

#[test]
fn a_grant_holds_in_its_own_project_only() {
    let (world, window, mut agent) = on_a_branch();
    grant(&world, &window, &mut agent, "git push --force origin fix");
    drop(window);
    world.sh(&format!("cd ~/other && '{}' init", crate::world::program()));
    let mut other = world.process("b");
    other.cwd = world.home.join("other");
    assert_eq!(decision(&other.shell("git push --force origin fix")), "ask");
    assert_eq!(agent.shell("git push --force origin fix"), Value::Null);
}

#[test]
fn a_grant_for_local_work_holds_on_its_branch_and_inside_the_checkout() {
    let (world, window, mut agent) = on_a_branch();
    for file in ["notes/a.md", "drafts/b.md", "../../papers/c.md"] {
        world.write(file, "unsaved");
    }
    grant(&world, &window, &mut agent, "rm -rf notes");
    assert_eq!(agent.shell("rm -rf drafts"), Value::Null);
    for uncovered in ["rm -rf drafts ~/papers", "rm -rf .git", "rm -rf .", "rm -rf \"$FOLDER\""] {
        assert_eq!(decision(&agent.shell(uncovered)), "deny", "{uncovered}");
    }
    world.sh("git checkout -q main");
    assert_eq!(decision(&agent.shell("rm -rf drafts")), "deny");
}

#[test]
fn only_what_a_card_offers_can_be_granted() {
    let (world, window, mut agent) = on_a_branch();
    agent.shell("git push -f origin fix");
    let mut wider = card(&world).permits;
    wider[0].branches.insert("origin/main".to_owned());
    let refusal = |permits: &[_]| {
        let card = card(&world);
        decide::approve_always(&world.estate(), &window, &card.id, &card.digest, permits).unwrap_err().code
    };
    assert_eq!(refusal(&wider), Code::Stale);
    agent.shell("git push -f origin $BRANCH");
    assert_eq!(refusal(&card(&world).permits), Code::Stale);
    assert_eq!(approval::standing_grants(&world.estate()).unwrap(), []);
}

#[test]
fn what_a_granted_command_destroys_is_saved_and_can_be_undone() {
    let (world, window, mut agent) = on_a_branch();
    world.write("README.md", "first");
    grant(&world, &window, &mut agent, "git reset --hard");
    world.write("README.md", "second, and\nlonger\n");
    assert_eq!(agent.shell("git reset --hard"), Value::Null);
    world.write("README.md", "shop\n");
    agent.hook("PostToolUse", bash("git reset --hard"));
    agent.stop();

    let used = approval::inbox(&world.estate()).unwrap().history.remove(0);
    assert!(used.by_grant);
    undo::undo(&world.estate(), &window, &used.id, &used.saved.unwrap().snapshot).unwrap();
    assert_eq!(world.read("README.md"), "second, and\nlonger\n");
}

#[test]
fn a_grant_for_one_database_or_cloud_target_covers_no_other() {
    let (world, window, mut agent) = on_a_branch();
    world.write("infra/prod/main.tf", "");
    let cases: [(&str, &[&str], &[&str]); 7] = [
        (
            "psql -h dev -d shop -c 'DROP TABLE a'",
            &["psql -h dev -d shop -c 'TRUNCATE b'", "cd . && psql -h dev -d shop -c 'DROP TABLE a' | tail"],
            &[
                "psql -h live -d shop -c 'DROP TABLE a'",
                "psql -h dev -d books -c 'DROP TABLE a'",
                "psql -h dev -d shop -c 'DROP DATABASE books'",
                r"psql -h dev -d shop -c '\c books' -c 'DROP TABLE a'",
                "PGPORT=6543 psql -h dev -d shop -c 'DROP TABLE a'",
            ],
        ),
        (
            "mysql dev -e 'DROP TABLE a'",
            &[],
            &["mysql dev -e 'DROP TABLE live.a'", "mysql dev -e 'USE live; DROP TABLE a'"],
        ),
        (
            "dropdb scratch",
            &["dropdb scratch"],
            &[
                "dropdb live",
                "dropdb scratch && dropdb live",
                "export PGHOST=live; dropdb scratch",
                "env PGHOST=live dropdb scratch",
                "PGHOST=$LIVE dropdb scratch",
                "source live.env && dropdb scratch",
                "doppler run -c live -- dropdb scratch",
            ],
        ),
        (
            "aws s3 rm s3://drafts/a",
            &["aws s3 rm s3://drafts/b/c"],
            &[
                "aws s3 rm s3://live/a",
                "aws --profile live s3 rm s3://drafts/a",
                "AWS_PROFILE=live aws s3 rm s3://drafts/a",
            ],
        ),
        (
            "kubectl delete pod web-1 -n dev",
            &["kubectl delete pod web-2 web-3 -n dev"],
            &[
                "kubectl delete pod web-1 -n live",
                "kubectl delete namespace live -n dev",
                "kubectl config use-context live && kubectl delete pod web-1 -n dev",
            ],
        ),
        ("heroku pg:reset -a trial", &[], &["heroku pg:reset -a live", "heroku pg:reset"]),
        (
            "terraform destroy",
            &[],
            &["cd infra/prod && terraform destroy", "terraform -chdir=infra/prod destroy"],
        ),
    ];
    for (granted, covered, others) in cases {
        grant(&world, &window, &mut agent, granted);
        covered.iter().for_each(|it| assert_eq!(agent.shell(it), Value::Null, "{it}"));
        others.iter().for_each(|it| assert_eq!(decision(&agent.shell(it)), "deny", "{it}"));
    }
    world.sh("mkdir .terraform ~/.kube; echo live > .terraform/environment; echo 'current-context: live' > ~/.kube/config");
    for elsewhere in ["terraform destroy", "kubectl delete pod web-1 -n dev"] {
        assert_eq!(decision(&agent.shell(elsewhere)), "deny", "{elsewhere}");
    }
    let mut hook = world.command(crate::world::program());
    hook.args(["hook", "claude"]).env("PGHOST", "live");
    let reply = world.feed(hook, agent.event("PreToolUse", bash("dropdb scratch")).to_string().as_bytes());
    assert_eq!(decision(&serde_json::from_slice(&reply.stdout).unwrap()), "deny");
}

#[test]
fn a_target_keeps_no_password_and_is_still_told_from_another() {
    let (world, window, mut agent) = on_a_branch();
    let reset = |password: &str| format!("psql postgres://ann:{password}@db/shop -c 'DROP TABLE a'");
    let card = grant(&world, &window, &mut agent, &reset("hunter2hunter2"));
    crate::world::assert_lacks(format!("{:?}", card.permits), "hunter2");
    assert_eq!(agent.shell(&reset("hunter2hunter2")), Value::Null);
    assert_eq!(decision(&agent.shell(&reset("another9secret"))), "deny");
}

#[test]
fn a_format_5_grant_that_names_no_target_covers_none() {
    let (world, window, mut agent) = on_a_branch();
    grant(&world, &window, &mut agent, "dropdb scratch");
    grant(&world, &window, &mut agent, "git push -f origin fix");
    let as_it_was = "UPDATE standing_grants SET permit = json_remove(permit, '$.targets')";
    rusqlite::Connection::open(world.layout().database()).unwrap().execute(as_it_was, ()).unwrap();
    assert_eq!(decision(&agent.shell("dropdb live")), "deny");
    assert_eq!(agent.shell("git push -f origin fix"), Value::Null);
    assert_eq!(approval::standing_grants(&world.estate()).unwrap().len(), 2);
}
