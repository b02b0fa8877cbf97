//! Random edits, deletions, renames, modes and git operations, and then a rewind to a random point.

use proptest::collection::vec;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{newest, rewind, state};
use crate::world::World;

const FILES: &[&str] = &[
    "top",
    "src",
    "src/a",
    "src/deep",
    "src/deep/b",
    "'src/with space'",
    r#""$(printf 'odd\n\377')""#,
    "local.env",
];
const STEPS: &[&str] = &[
    r#"way && echo "$n" >> "$f""#,
    r#"way && printf '\0\r\n%s' "$n" > "$f""#,
    r#"way && echo "$n" >> "$f" && chmod 751 "$f""#,
    r#"way && rm -f "$f" && ln -s "nowhere$n" "$f""#,
    r#"way && rm -f "$f" && mkdir -m 700 "$f""#,
    r#"rm -rf "$f""#,
    r#"mv "$f" "moved$n""#,
    r#"git add -f "$f""#,
    r#"way && echo "$n" >> "$f" && git add -fN "$f""#,
    r#"git rm -rqf --cached "$f""#,
    r#"git add -A && git commit -qm "$n""#,
    r#"git commit -qa --amend -m "$n""#,
    "git stash -qu",
    "git stash pop -q",
    "git stash drop -q",
    "git reset -q --hard HEAD~1",
    "git clean -qfdx -e .watchbill",
    r#"git switch -qC "b$((n % 2))""#,
    "git checkout -qf main",
    "git checkout -q --detach",
    "git branch -qD b0",
];
/// Clears the way for a plain file at `$f`.
const WAY: &str = r#"way() { for d in src src/deep; do case "$f" in $d/*) [ -d $d ] && [ ! -L $d ] || { rm -f $d; mkdir $d; };; esac; done
    [ -f "$f" ] && [ ! -L "$f" ] || rm -rf "$f"; }"#;

#[test]
fn a_rewind_to_any_point_finds_the_checkout_as_it_was() {
    let config = Config {
        cases: 12,
        rng_seed: RngSeed::Fixed(15),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    };
    let cases = (vec((select(FILES), select(STEPS)), 8..16), vec(proptest::prelude::any::<Index>(), 3));
    let outcome = TestRunner::new(config).run(&cases, |(steps, picks)| {
        let world = World::new();
        world.sh("echo .watchbill >> .git/info/exclude && mkdir -p src/deep && echo '*.env' > .gitignore
            seq 3 | tee top src/a > src/deep/b && git add -A && git commit -qm One");
        let (mut agent, mut history) = (world.agent("a"), Vec::new());
        // A branch or a stash that is new since a point stays, so those of then must be among those of now.
        let look = || {
            let folders = world.sh("find . -name .git -prune -o -name .watchbill -prune -o -type d -printf '%m %p\\n' | sort | cat -v");
            let is_kept = |line: &&str| line.contains("\trefs/") || line.contains(" WIP on ");
            let own = state(&world).lines().filter(|line| !is_kept(line)).collect::<Vec<_>>().join("\n");
            (own + &folders + &world.sh("git rev-parse HEAD"), world.sh("git stash list --format=%H && git branch --format='%(refname)' --list 'b*' main"))
        };
        for (n, (file, step)) in steps.iter().enumerate() {
            agent.really(&world, &format!("{WAY}; n={n} f={file}; {{ {step}; }} > /dev/null 2>&1; true"));
            history.push((newest(&world), look()));
        }
        for pick in picks {
            world.sh("git reflog expire --expire-unreachable=now HEAD refs/heads/main && git prune");
            let (point, (own, kept)) = pick.get(&history);
            assert_eq!(rewind(&world, point, &[])["skipped"].to_string(), "[]");
            let now = look();
            assert_eq!(now.0, *own);
            assert!(kept.lines().filter(|it| !it.starts_with('(')).all(|it| now.1.contains(it)), "{kept} in {}", now.1);
        }
        world.sh("git fsck --no-dangling");
        Ok(())
    });
    outcome.unwrap();
}
