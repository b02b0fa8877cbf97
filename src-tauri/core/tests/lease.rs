//! Whatever is done to a lease, nothing has two holders, and epochs only rise.

use proptest::{prelude::*, test_runner::RngSeed};
use watchbill_core::base::{id::SessionId, time::Timestamp};
use watchbill_core::model::lease::{Claim, Lease, LeaseState};

const PATHS: &[&str] = &["a", "ab", "src", "src/a", "src/b", "src/deep", "src/deep/a"];

#[derive(Debug, Clone)]
enum Operation {
    Take(SessionId, Claim, Vec<SessionId>),
    Release(SessionId),
    Narrow(SessionId),
    Pass(SessionId, SessionId),
}

fn operation() -> impl Strategy<Value = Operation> {
    let session = || (0..5).prop_map(|number| SessionId::from(format!("session {number}")));
    let files = prop::collection::btree_set(prop::sample::select(PATHS).prop_map(String::from), 1..3);
    let claim = (prop::bool::weighted(0.2), files).prop_map(|(whole, files)| Claim { whole, files });
    prop_oneof![
        4 => (session(), claim, prop::collection::vec(session(), 0..3))
            .prop_map(|(session, claim, lapsed)| Operation::Take(session, claim, lapsed)),
        1 => session().prop_map(Operation::Release),
        1 => session().prop_map(Operation::Narrow),
        1 => (session(), session()).prop_map(|(from, to)| Operation::Pass(from, to)),
    ]
}

/// Written without `Claim::meets`, so that a mistake there can't hide itself.
fn covers(claim: &Claim, path: &str) -> bool {
    claim.whole || claim.files.iter().any(|file| path == file || path.starts_with(&format!("{file}/")))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nothing_has_two_holders_and_epochs_only_rise(operations in prop::collection::vec(operation(), 1..120)) {
        let (mut lease, now) = (Lease::new("shop".to_owned().into(), "/shop".into()), Timestamp::default());
        for operation in operations {
            let before = lease.clone();
            match operation {
                Operation::Take(session, claim, lapsed) => match lease.take(&session, claim.clone(), &lapsed, now) {
                    Ok(_) => {
                        let own = &lease.hold_of(&session).unwrap().claim;
                        prop_assert!(PATHS.iter().all(|path| !covers(&claim, path) || covers(own, path)));
                        for hold in before.holds.iter().filter(|it| it.session != session && !lapsed.contains(&it.session)) {
                            prop_assert!(lease.holds.contains(hold), "a working holder lost its hold");
                        }
                    }
                    Err(_) => prop_assert_eq!(&lease, &before),
                },
                Operation::Release(session) => lease.release(&session),
                Operation::Narrow(session) => lease.narrow(&session, |path| path == "src"),
                Operation::Pass(from, to) => lease.pass(&from, &to, now),
            }
            for path in PATHS {
                prop_assert!(lease.holds.iter().filter(|hold| covers(&hold.claim, path)).count() <= 1, "{lease:?}");
            }
            prop_assert!(lease.epoch >= before.epoch);
            for hold in &lease.holds {
                let is_kept = before.hold_of(&hold.session).is_some_and(|earlier| earlier.epoch == hold.epoch);
                prop_assert!(is_kept || (before.epoch < hold.epoch && hold.epoch <= lease.epoch));
            }
            prop_assert_eq!(lease.state == LeaseState::Held, !lease.holds.is_empty());
        }
    }
}
