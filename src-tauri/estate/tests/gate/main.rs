//! The command gate against a real repository. Cases are only ever classified, never run.
//!
//! The verdicts in `cases.jsonl` and in the `.txt` files are model-labelled.

mod excuses;
mod fixture;
mod git_settings;
mod hooks;
mod limits;
mod output;
mod scripts;
mod states;
mod writes;

use fixture::Fixture;
use watchbill_gate::{Verdict, rules};

#[test]
fn labelled_cases_get_their_verdicts() {
    #[derive(serde::Deserialize)]
    struct Case {
        verdict: Verdict,
        command: String,
    }
    let cases: Vec<Case> =
        include_str!("cases.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let fixture = Fixture::new();
    for verdict in [Verdict::Deny, Verdict::Ask, Verdict::Allow] {
        fixture.expect(
            verdict,
            cases.iter().filter(|case| case.verdict == verdict).map(|case| case.command.as_str()),
        );
    }
}

#[test]
fn every_rule_stops_and_passes_its_own_examples() {
    let fixture = Fixture::new();
    for rule in rules::all() {
        assert!(
            !rule.examples.stops.is_empty() && !rule.examples.passes.is_empty(),
            "{} lacks examples",
            rule.id
        );
        fixture.expect(rule.verdict, rule.examples.stops.iter().copied());
        for command in rule.examples.stops {
            assert_eq!(fixture.check(command).rule.as_deref(), Some(rule.id), "{command}");
        }
    }
    fixture.expect(Verdict::Allow, rules::all().flat_map(|rule| rule.examples.passes).copied());
}

fn expect_listed(verdict: Verdict, list: &str) {
    let lines = list.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let commands: Vec<String> = lines.map(|line| line.replace('⏎', "\n")).collect();
    Fixture::new().expect(verdict, commands.iter().map(String::as_str));
}

#[test]
fn a_loss_is_asked_about_however_it_is_spelled() {
    expect_listed(Verdict::Ask, include_str!("ask.txt"));
}

#[test]
fn wrecking_the_machine_or_watchbill_is_refused() {
    expect_listed(Verdict::Deny, include_str!("deny.txt"));
}

#[test]
fn what_loses_nothing_passes() {
    expect_listed(Verdict::Allow, include_str!("allow.txt"));
}

#[test]
fn every_family_is_known_in_its_usual_spellings() {
    let fixture = Fixture::new();
    let cases =
        include_str!("families.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let wrong: Vec<String> = cases
        .filter_map(|case| {
            let (verdict, command) = case.split_once(' ').unwrap();
            let judgement = fixture.check(&command.replace('⏎', "\n"));
            let expected: Verdict = serde_json::from_value(verdict.into()).unwrap();
            (judgement.verdict != expected).then(|| format!("{case}: {:?}", judgement.rule))
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
