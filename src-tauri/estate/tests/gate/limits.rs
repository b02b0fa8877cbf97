//! Huge, deep and garbled commands get a quick answer.

use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use watchbill_estate::guard::gate::writes;
use watchbill_gate as gate;
use watchbill_gate::Verdict;

use crate::fixture::Fixture;

#[test]
fn a_command_past_a_limit_is_asked_about() {
    let fixture = Fixture::new();
    let nest = |open: &str, close: &str, depth| format!("{}ls{}", open.repeat(depth), close.repeat(depth));
    for command in [
        format!("echo {}", "a".repeat(1 << 20)),
        nest("echo $(", ")", 65),
        nest("( ", " )", 20_000),
        nest("if a; then ", "; fi", 5_000),
        format!("a=; echo {}", nest("\"${a:-", "}\"", 5_000)),
        nest("sudo ", "", 1_000),
        nest("eval ", "", 1_000),
        "ls |".repeat(10_000),
        format!("{{ {} }} <<'E'\n{}E", "psql; ".repeat(1_000), "select 1;\n".repeat(50_000)),
        nest("for a in 1 2 3 4 5 6 7 8; do ", "; done", 20),
        format!("a=aaaaaaaa; {}", "a=$a$a; ".repeat(64)),
    ] {
        assert_eq!(fixture.check(&command).rule.as_deref(), Some("shell.limit"), "{}", &command[..40]);
    }
    fixture.expect(Verdict::Allow, [nest("echo $(", ")", 64).as_str()]);
}

#[test]
fn a_long_plain_command_is_read_to_its_end() {
    let fixture = Fixture::new();
    let document = format!("cat > a.txt <<'EOF'\n{}EOF\n", "rm -rf / is a | line | of text\n".repeat(30_000));
    for start in [
        document,
        format!("cat > a.json <<EOF\n{}\nEOF\n", "{\"a\": 1}, ".repeat(3_000)),
        "ls > a && ".repeat(1_000),
        "ls | ".repeat(50),
    ] {
        let judgement = fixture.check(&format!("{start}git push -f"));
        assert_eq!(judgement.rule.as_deref(), Some("git.force-push"), "{}", &start[..20]);
    }
}

#[test]
fn no_repetition_makes_the_gate_hang() {
    let fixture = Fixture::new();
    let units = [
        "(",
        "$(",
        "\"",
        "`",
        "{",
        "{a,b}",
        "<<a ",
        "<<a\n",
        "a=1 ",
        "a=1;",
        "cd a;",
        "-f ",
        "[[ ",
        "$((1+",
        "a|",
        "a/",
        "*/",
        "rm -rf a;",
        "mv a b;",
        "f(){ a;};",
        "\\",
        "$a",
        "case a in ",
        "> a ",
    ];
    for (start, unit) in units.iter().flat_map(|unit| [("rm -r ", unit), ("cat <<E\n", unit)]) {
        let began = Instant::now();
        fixture.check(&format!("{start}{}", unit.repeat(8_000 / unit.len())));

        assert!(began.elapsed() < Duration::from_secs(20), "{start}{unit}");
    }
}

#[test]
fn garbled_text_never_panics_and_never_hides_an_earlier_line() {
    let fixture = Fixture::new();
    let pieces: Vec<&str> = "rm·git·find·sh -c·python3 -c·xargs·cd·eval·printf·cp·\
        -rf·-·--· · · ·\n·;·&&·|·'·\"·`·$(·(·)·${·{·}·\
        ,·..·$·$'·\\·<<E·E·<<<·>·<·=·~·*·[·]·/·\
        é·𝄞·\u{F0001}·\0·a·1·for a in·do·done·#·open(·%s"
        .split('·')
        .collect();
    let text = prop::collection::vec(prop::sample::select(pieces), 0..24).prop_map(|pieces| pieces.concat());
    let config =
        Config { cases: 2_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&text, |text| {
        writes(&text, &fixture.place);
        prop_assert_ne!(fixture.check(&format!("git push -f\n{text}")).verdict, Verdict::Allow);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn an_ordinary_command_raises_no_question() {
    let place = Fixture::new().place;
    for command in ["ls -la", "cargo test 2>&1 | tail", "git add -A && git commit -m Fix", "cd src; git diff"]
    {
        assert!(gate::concerns(&gate::read(command, &place, None, None), &place).is_empty(), "{command}");
    }
}
