//! Buttons that are pressed as the link drops.

use std::collections::BTreeMap;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use watchbill_core::Code;
use watchbill_core::model::host::Receipt;
use watchbill_estate::guard::approval;

use super::rig::{Far, Laptop, connected, lost};
use super::watching::{open_card, yes};
use crate::world::{World, decision, in_sealed_home, text, wait_for};

const CUTS: usize = 200;

#[test]
fn two_hundred_cuts_approve_nothing_twice_or_unasked_and_the_window_says_which() {
    in_sealed_home("two_hundred_cuts", |near| {
        let (far, laptop) = (Far::new(World::new()), Laptop::open(near));
        let (link, mut agent) = (laptop.connect("box", &far), far.agent("a"));
        let (estate, project) = (far.estate(), text(&far.session("a")["project"]).into());
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[19; 32]);
        let mut seen = BTreeMap::<&str, usize>::new();
        for cut in 0..CUTS {
            let command = format!("git push origin :old-{cut}");
            agent.begin_shell(&command);
            let card = open_card(&laptop, &command);
            // One in eight is never pressed. Of the rest, the cut falls in the request, in the answer, or after both.
            let is_pressed = random.random_range(0..8) > 0;
            let towards_host = random.random();
            far.relay.cut_after(random.random_range(1..if towards_host { 200 } else { 500 }), towards_host);
            let answer = is_pressed.then(|| laptop.call("decide", yes(&card)).map_err(|it| it.code));
            far.relay.go_down();
            let mut allowed = usize::from(decision(&agent.reply()) == "allow");
            lost(&link);
            far.relay.come_back();
            connected(&link);

            let said = match answer {
                None => "unpressed",
                Some(Ok(_)) => "answered",
                Some(Err(Code::Unreachable)) => "unsent",
                Some(Err(code)) => {
                    assert_eq!(code, Code::Unanswered);
                    let cut_off = wait_for("its receipt", || {
                        link.view().cut_off.pop().filter(|it| it.outcome.is_some())
                    });
                    link.dismiss(&cut_off.id);
                    match cut_off.outcome.unwrap() {
                        Receipt::Done => "done",
                        Receipt::NotDone | Receipt::Refused { .. } => "not done",
                        Receipt::CutShort => panic!("no process was killed"),
                    }
                }
            };
            *seen.entry(said).or_default() += 1;
            let state = || {
                let cards = approval::approvals(&estate, &project).unwrap().into_iter();
                cards.filter(|it| it.detail == command).map(|it| it.state.as_str()).collect::<Vec<_>>()
            };
            // A yes that came as the hook gave up is kept for the next try.
            if state() == ["APPROVED"] {
                allowed += usize::from(decision(&agent.shell(&command)) == "allow");
            }
            let took_effect = ["answered", "done"].contains(&said);
            assert_eq!(allowed, usize::from(took_effect), "cut {cut}: {said}");
            assert_eq!(
                state().iter().map(|it| *it == "USED").collect::<Vec<_>>(),
                [took_effect],
                "cut {cut}: {said}"
            );
        }
        println!("{seen:?}");
        for kind in ["unpressed", "answered", "done", "not done"] {
            assert!(seen.get(kind).is_some_and(|count| *count >= 5), "{seen:?}");
        }
    });
}
