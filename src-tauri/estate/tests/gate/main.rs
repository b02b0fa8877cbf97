//! The command gate against a real repository. Cases are only ever classified, never run.
//!
//! The verdicts in `cases.jsonl` and in the `.txt` files are model-labelled.

mod fixture;

use fixture::Fixture;
use watchbill_core::gate::{Verdict, rules};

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
