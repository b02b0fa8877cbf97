//! Git's own settings can make a harmless command a risky one.

use watchbill_estate::guard::gate;
use watchbill_gate::Verdict::{Allow, Ask, Deny};

use crate::states::after;

#[test]
fn an_alias_is_judged_as_what_it_stands_for_wherever_it_is_set() {
    let fixture = after(
        r#"git config --global alias.co checkout; git config --global alias.st 'status -s'
           git config --global alias.undo status; git config alias.undo 'reset "--hard"'
           git config alias.oops undo; git config alias.quiet '-c core.pager=cat oops'
           git config alias.wipe '!rm -rf src'; git config alias.ship '!f() { git push "$1" origin; }; f'
           git config alias.home '!rm -rf ~'; git config alias.status 'reset --hard'; git config alias.loop loop
           git config -f ~/extra alias.zap 'clean -fd'; git config -f ~/included alias.gone 'stash drop'
           git config include.path ~/included"#,
    );
    fixture.expect(
        Ask,
        [
            "git co -- .",
            "git CO src",
            "git undo",
            "git quiet",
            "git gone",
            "git loop",
            "cd docs && git wipe",
            "git ship --force",
            "cd / && git -C ~/code/shop oops",
            "cd \"$THERE\" && git co -- .",
            "git -c alias.a=b -c Alias.B='reset --hard' a",
            "git -c alias.a='!git b' -c alias.b='reset --hard' a",
            "git -c include.path=~/extra zap",
            "GIT_CONFIG_GLOBAL=~/extra git zap",
            "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=alias.a GIT_CONFIG_VALUE_0='reset --hard' git a",
            "export GIT_CONFIG_PARAMETERS=\"'alias.a'='reset --hard'\"; git a",
            "A='reset --hard' git --config-env alias.a=A a",
            "git -c alias.a=\"$WHAT\" a",
            "git config alias.a 'reset --hard' && git a",
            "(git config set --global alias.a '!git clean -fd'); sh -c 'git a'",
            "git config --global alias.undo log && git undo",
            "printf '[alias]\\na = reset --hard\\n' >> .git/config; git a",
        ],
    );
    assert_eq!(fixture.check("git oops").rule.as_deref(), Some("git.reset-hard"));
    fixture.expect(Deny, ["git home"]);
    fixture.expect(
        Allow,
        [
            "git co feature",
            "git co -- README.md",
            "git st",
            "git status",
            "git ship -u",
            "git zap",
            "git lfs pull",
            "git -c alias.undo=log undo",
            "git clone ../a ~/new && cd ~/new && git st",
        ],
    );
    assert_eq!(gate::writes("git co feature", &fixture.place).trees, [&*fixture.place.cwd]);
}

#[test]
fn a_push_to_a_mirror_is_asked_about_however_the_remote_is_chosen() {
    let fixture = after("git remote add origin ../a.git; git remote add --mirror=push backup ../b.git");
    fixture.expect(
        Ask,
        [
            "git push backup",
            "git push --repo=backup",
            "git push \"$REMOTE\"",
            "git -c remote.origin.mirror push",
            "git -c remote.pushDefault=backup push",
            "git config remote.origin.mirror yes && git push",
            "git remote add --mirror=push new ../c.git && git push new",
            "git remote rename backup new && git push new",
            "git clone --mirror . ~/bare && git -C ~/bare push",
        ],
    );
    let plain = [
        "git push",
        "git push origin main",
        "git push -n backup",
        "git -c remote.backup.mirror=no push backup",
    ];
    fixture.expect(Allow, plain);
    fixture.prepare("git config branch.feature.remote backup");
    fixture.expect(Allow, ["git push"]);
    fixture.expect(Ask, ["git switch feature && git push"]);
    for key in ["branch.main.remote", "remote.pushDefault", "branch.main.pushRemote"] {
        fixture.prepare(&format!("git config {key} backup"));
        fixture.expect(Ask, ["git push"]);
        fixture.prepare(&format!("git config {key} origin"));
        fixture.expect(Allow, ["git push"]);
    }
}

#[test]
fn a_configured_refspec_that_forces_or_deletes_is_asked_about() {
    let fixture = after(
        "for name in origin wide tidy plain; do git remote add $name ../$name.git; done
         git config remote.origin.push +refs/heads/main:refs/heads/live
         git config remote.wide.push '+refs/heads/*:refs/heads/*'
         git config remote.tidy.push :refs/heads/old; git config remote.plain.push refs/heads/main:refs/heads/live",
    );
    fixture.expect(
        Ask,
        ["git push", "git push origin main", "git push wide feature", "git push wide \"$BRANCH\""],
    );
    assert_eq!(fixture.check("git push tidy").rule.as_deref(), Some("git.delete-remote-ref"));
    fixture.expect(
        Allow,
        [
            "git push origin feature",
            "git push origin main:main",
            "git push --tags",
            "git push plain",
            "git push tidy main",
        ],
    );
}
