//! The spawn gate: why a lane may not start.

use crate::model::lane::{Spawn, names};
use crate::{base::frame::Framed, model::health::Health, model::policy::Lanes};

/// The spawn gate: why this lane may not start. It never swaps a model.
pub fn refusal(spawn: &Spawn, policy: &Lanes, at_once: u32, health: Health) -> Option<Framed> {
    let allowed = policy.models.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    let choose = if allowed.is_empty() { "Name one.".to_owned() } else { format!("Name one of: {allowed}.") };
    let is_optional = policy.optional.iter().any(|kind| kind.0.eq_ignore_ascii_case(&spawn.kind));
    let why = match &spawn.model {
        Some(model) if !allowed.is_empty() && !policy.models.iter().any(|name| names(&name.0, model)) => {
            format!("the policy does not allow the model \"{model}\" for a subagent. {choose}")
        }
        None if policy.require_model => format!("the policy requires a subagent to name its model. {choose}"),
        _ if at_once >= policy.max_at_once => {
            format!(
                "the policy allows {} subagents at once. Wait for one to finish, or do this yourself.",
                policy.max_at_once
            )
        }
        _ if is_optional && health.is_strained() => {
            format!(
                "this session is near its limit, and {} subagents are optional. Finish your current unit.",
                spawn.kind
            )
        }
        _ => return None,
    };
    Some(Framed::say(&format!("subagent refused: {}", crate::base::text::clip(&why, 1000))))
}

/// For a lane that is first seen when it has already started.
pub fn refused_lane_is_you() -> Framed {
    Framed::say("that subagent is you. Use no tool: say so, and end.")
}
