//! Watchbill's types and rules. Nothing here reads a file, a clock or a process: callers bring the facts.
//!
//! The layers are [`base`], [`model`], [`rules`] and [`prompts`]. Each imports only those before it.

#[macro_use]
pub extern crate watchbill_base as base;

pub mod desktop;
pub mod model;
pub mod opener;
pub mod prompts;
pub mod rules;

pub use base::{Code, Error, Result};

// TEMPORARY, from here to the end of the file: the old paths, until every caller uses the new ones.
pub use crate::model::absence;
pub mod advice {
    pub use crate::model::advice::AdviceRequest as Inquiry;
    pub use crate::model::advice::AdviceStage as Stage;
    pub use crate::model::advice::CallFailure as Mishap;
    pub use crate::model::advice::*;
    pub use crate::prompts::advice::FREE_ALTERNATIVE as FREE_LANE;
}
pub mod approval {
    pub use crate::model::approval::*;
    pub use crate::rules::reach::Reach;
    pub use crate::rules::reach::patience;
    pub use crate::rules::reach::route;
}
pub mod audit {
    pub use crate::model::audit::*;
    pub use crate::rules::audit::Evidence;
    pub use crate::rules::audit::Work;
    pub use crate::rules::audit::judge;
    pub mod tamper {
        pub use crate::rules::audit::added_secrets;
        pub use watchbill_tamper::*;
    }
}
pub use crate::model::capability;
pub use crate::model::checkpoint;
pub use crate::model::checkup;
pub use crate::model::compaction;
pub use crate::rules::away;
pub use crate::rules::citation;
pub use crate::rules::clock;
pub mod completion {
    pub use crate::model::completion::*;
    pub use crate::prompts::completion::failure;
    pub use crate::rules::completion::Drift;
    pub use crate::rules::completion::LatestResult as Latest;
    pub use crate::rules::completion::as_of_now;
    pub use crate::rules::completion::judge_run;
    pub use crate::rules::completion::proof;
}
pub mod dialog {
    pub use crate::model::hook::dialog::*;
    pub use crate::model::session::dialogs::ShownDialog as Showing;
    pub use crate::model::session::dialogs::close;
    pub use crate::model::session::dialogs::is_pending;
}
pub use crate::base::error;
pub mod event {
    pub use crate::model::event::EventText as Wording;
    pub use crate::model::event::*;
}
pub use crate::base::frame;
pub mod gate {
    pub use watchbill_gate::*;
    pub mod paths {
        pub use watchbill_gate::paths::ProtectedPlace as Ground;
        pub use watchbill_gate::paths::*;
    }
}
pub mod grant {
    pub use crate::model::grant::*;
    pub use watchbill_gate::extent::is_confined;
}
pub mod handoff {
    pub use crate::model::handoff::*;
    pub use crate::prompts::handoff_draft as draft;
}
pub mod health {
    pub use crate::model::health::*;
    pub use crate::rules::health::Assessment;
    pub use crate::rules::health::judge;
    pub use crate::rules::health::release;
}
pub use crate::model::history;
pub mod hook {
    pub use crate::base::limits::REPLY_BYTES;
    pub use crate::model::hook::*;
}
pub use crate::base::id;
pub mod lane {
    pub use crate::model::lane::*;
    pub use crate::prompts::lane::refusal;
}
pub use crate::model::launch;
pub use crate::prompts::laws;
pub mod lease {
    pub use crate::model::lease::*;
    pub use crate::rules::lease::has_lapsed;
}
pub use crate::base::limits;
pub use crate::model::ledger;
pub use crate::model::loss;
pub mod message {
    pub use crate::model::message::MessageDraft as Letter;
    pub use crate::model::message::*;
}
pub mod notice {
    pub use crate::model::notice::Deliverable as Parcel;
    pub use crate::model::notice::*;
}
pub use crate::model::pane;
pub use crate::prompts::packet;
pub use watchbill_gate::patch;
pub mod peer {
    pub use crate::model::peer::*;
    pub use crate::rules::peer_listing as listing;
    pub mod overlap {
        pub use crate::model::overlap::Overlap;
        pub use crate::model::overlap::OverlapKind;
        pub use crate::prompts::overlap::tell_once;
        pub use crate::rules::overlap::*;
    }
}
pub use crate::model::policy;
pub use crate::model::project;
pub use crate::model::quota;
pub use crate::model::record;
pub mod search {
    pub use crate::model::search::*;
    pub use crate::rules::search::Query;
    pub use crate::rules::search::indexed;
}
pub use watchbill_gate::secret;
pub mod session {
    pub use crate::model::harness::Harness;
    pub use crate::model::health::Health;
    pub use crate::model::process::Process;
    pub use crate::model::session::StatusEvent as Sign;
    pub use crate::model::session::*;
}
pub use watchbill_gate as shell;
pub mod spend {
    pub use crate::model::spend::TranscriptState as Trail;
    pub use crate::model::spend::*;
}
pub mod storage {
    pub use crate::base::time::DAY;
    pub use crate::model::storage::*;
}
pub mod task {
    pub use crate::model::assignment::Assignment;
    pub use crate::model::notice::Delivery;
    pub use crate::model::scope::Scope;
    pub use crate::model::task::*;
    pub mod delegation {
        pub use crate::rules::delegation::CheckoutFacts as Ground;
        pub use crate::rules::delegation::*;
    }
    pub use crate::rules::next;
    pub mod recovery {
        pub use crate::model::task::Blocker;
        pub use crate::model::task::Party;
        pub use crate::rules::recovery::*;
    }
}
pub use crate::base::text;
pub use crate::base::time;
pub use crate::prompts::write_gate;
pub use crate::rules::tool_input;
