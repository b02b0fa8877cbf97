//! What a session is told of its own state, and of faults that are Watchbill's.

use crate::model::{completion::Gate, health::Health};
use crate::{Error, base::frame::Framed};

/// `state` is its health in words, with the reasons.
pub fn strain(health: Health, state: &str) -> Framed {
    let advice = match health {
        Health::RotateRequired => "Start nothing new: the owner has to hand this work to a fresh session.",
        _ => {
            "Finish your current unit of work, wind up optional subagents, and add what a successor would need to your `handoff`."
        }
    };
    Framed::say(&format!("this session is {state}. {advice}"))
}

pub fn halted(why: &str) -> Framed {
    Framed::say(&format!("this turn was ended, because {why}."))
}

/// For a harness that can end a turn only by refusing a call which has already run.
pub fn call_did_run() -> Framed {
    Framed::say("your last call did run. Now end your turn.")
}

pub fn ended_failing(gate: &Gate) -> Framed {
    Framed::say(&format!("this turn ended {}.", gate.line()))
}

pub fn own_tool() -> Framed {
    Framed::say("this is Watchbill's own tool.")
}

pub fn stopped_by_fault(why: &str, fault: &Error) -> Framed {
    Framed::say(&format!("{why} {fault} Do not work around this; tell the owner."))
}

pub fn ended_unchecked(fault: &Error) -> Framed {
    Framed::say(&format!("this turn ended unchecked. {fault}"))
}

pub fn not_recorded(fault: &Error) -> Framed {
    Framed::say(&format!("this session is not being recorded. {fault}"))
}
