//! Judgements over the model. Each is a pure function of the facts that its caller brings.

pub mod audit;
pub mod away;
pub mod citation;
pub mod clock;
pub mod completion;
pub mod concern;
pub mod delegation;
pub mod dependencies;
pub mod failing;
pub mod health;
pub mod lease;
pub mod next;
pub mod overlap;
pub mod peer_listing;
pub mod publishing;
pub mod pull_request;
pub mod queue;
pub mod reach;
pub mod recovery;
pub mod search;
pub mod thinning;
pub mod tool_input;
pub mod trial;
pub mod wiping;
