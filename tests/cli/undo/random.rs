//! Random work, then a reset, a clean or a delete, then Undo.

use proptest::test_runner::{Config, RngSeed, TestRunner};
use proptest::{collection::vec, sample::select};

use super::Shop;

/// The first four are committed, and the last is ignored.
const FILES: &[&str] = &[
    "top",
    "src/a",
    "src/deep/b",
    "'src/with space'",
    "new",
    "src/new",
    "src/fresh/c",
    r#""src/$(printf 'line\nbreak\377')""#,
    "src/local.env",
];
const CHANGES: &[&str] = &[
    r#"plain && echo "$n" >> "$f""#,
    r#"plain && printf '\0\r\n%s' "$n" > "$f""#,
    r#"plain && echo "$n" >> "$f" && chmod 755 "$f""#,
    r#"plain && echo "$n" >> "$f" && chmod 600 "$f""#,
    r#"plain && echo "$n" >> "$f" && git add -f "$f""#,
    r#"plain && echo "$n" >> "$f" && git add -f "$f" && echo more >> "$f""#,
    r#"plain && echo "$n" >> "$f" && git add -fN "$f""#,
    r#"ln -sfn "nowhere$n" "$f""#,
    r#"ln -sfn "nowhere$n" "$f" && git add -f "$f""#,
    r#"rm -f "$f""#,
    r#"git rm -qf --ignore-unmatch "$f""#,
    r#"git rm -qf --cached --ignore-unmatch "$f""#,
];
const COMMANDS: &[&str] = &[
    "git reset --hard",
    "git reset --hard HEAD~1",
    "git checkout -- .",
    "git clean -fd",
    "git clean -fdx src",
    "rm -rf src",
    "git reset --hard && git clean -fd",
];

#[test]
fn after_undo_the_files_their_modes_and_the_index_are_as_before() {
    for (seed, command) in COMMANDS.iter().enumerate() {
        let rng_seed = RngSeed::Fixed(seed as u64);
        let config = Config {
            cases: 3,
            rng_seed,
            max_shrink_iters: 0,
            failure_persistence: None,
            ..Config::default()
        };
        let outcome = TestRunner::new(config).run(&vec((select(FILES), select(CHANGES)), 4..16), |changes| {
            let mut shop = Shop::new();
            // The two files written last make sure that each command has something to lose.
            let mut script = r#"set -e; plain() { [ ! -L "$f" ] || rm "$f"; }
                mkdir -p src/deep && echo '*.env' > .gitignore && seq 3 | tee top src/a src/sure > src/deep/b
                git add . && git commit -qm One && seq 4 | tee top > 'src/with space' && git add . && git commit -qm Two
                echo changed >> src/sure && echo loose > src/loose"#
                .to_owned();
            for (n, (file, change)) in changes.iter().enumerate() {
                script += &format!("\nn={n} f={file}; mkdir -p src/deep src/fresh; {change}");
            }
            shop.world.sh(&script);
            let loss = shop.undoes(command);
            assert!(loss.unmeasured.is_empty() && loss.unsaved.is_empty(), "{loss:?}");
            Ok(())
        });
        outcome.unwrap();
    }
}
