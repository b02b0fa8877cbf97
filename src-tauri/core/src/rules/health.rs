//! Judges whether a session is fit to go on.

use std::time::Duration;

use crate::model::health::{Health, Release, Vitals};
use crate::{model::policy::HealthLimits, model::spend};

#[derive(Debug, Clone, PartialEq)]
pub struct Assessment {
    pub health: Health,
    pub reasons: Vec<String>,
    /// A hard limit is set on a signal that is not known.
    pub is_blind: bool,
}

struct Signal {
    value: Option<i64>,
    warn_at: Option<u32>,
    hard_limit: Option<u32>,
    name: &'static str,
    show: fn(i64) -> String,
}

pub fn judge(vitals: &Vitals, turn_age: Duration, limits: &HealthLimits) -> Assessment {
    let mut assessment = Assessment { health: Health::Healthy, reasons: Vec::new(), is_blind: false };
    for Signal { value, warn_at, hard_limit, name, show } in signals(vitals, turn_age, limits) {
        let (health, reason) = match (value, hard_limit.map(i64::from), warn_at.map(i64::from)) {
            (None, None, None) => continue,
            (None, ..) => (Health::Unknown, format!("{name} not known")),
            (Some(value), Some(limit), _) if value >= limit => (
                Health::RotateRequired,
                format!("{name} {}, with a hard limit of {}", show(value), show(limit)),
            ),
            (Some(value), Some(limit), _) if value * 5 >= limit * 4 => {
                (Health::Warning, format!("{name} {}, near the hard limit of {}", show(value), show(limit)))
            }
            (Some(value), _, Some(warn_at)) if value >= warn_at => {
                (Health::Warning, format!("{name} {}", show(value)))
            }
            _ => continue,
        };
        assessment.is_blind |= value.is_none() && hard_limit.is_some();
        assessment.reasons.push(reason);
        assessment.health = std::cmp::max_by_key(assessment.health, health, |health| health.gravity());
    }
    assessment
}

fn signals(vitals: &Vitals, turn_age: Duration, limits: &HealthLimits) -> [Signal; 5] {
    [
        Signal {
            value: vitals.context_percent.known().copied(),
            warn_at: Some(limits.warn_context_percent.0),
            hard_limit: limits.max_context_percent.map(|limit| limit.0),
            name: "context",
            show: |percent| format!("{percent}%"),
        },
        Signal {
            value: Some(vitals.compactions.into()),
            warn_at: Some(limits.warn_compactions.0),
            hard_limit: limits.max_compactions.map(|limit| limit.0),
            name: "compactions",
            show: |count| count.to_string(),
        },
        Signal {
            value: Some((turn_age.as_secs() / 60) as i64),
            warn_at: Some(limits.warn_turn_hours.0.saturating_mul(60)),
            hard_limit: limits.max_turn_hours.map(|limit| limit.0.saturating_mul(60)),
            name: "turn age",
            show: |minutes| format!("{:.1} h", minutes as f64 / 60.0),
        },
        Signal {
            value: vitals.tokens.known().copied(),
            warn_at: None,
            hard_limit: limits.max_tokens.map(|limit| limit.0),
            name: "tokens",
            show: spend::rounded,
        },
        Signal {
            value: (!vitals.hides_lanes).then_some(vitals.live_lanes.into()),
            warn_at: None,
            hard_limit: limits.max_lanes.map(|limit| limit.0),
            name: "live lanes",
            show: |count| count.to_string(),
        },
    ]
}

/// `background` is how many lanes and commands the harness says are still running, if it says.
pub fn release(live_lanes: u32, background: Option<usize>) -> Release {
    match (live_lanes, background) {
        (0, Some(0)) => Release::Verified,
        (0, None) => Release::Unknown,
        _ => Release::NotReleased,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{policy::Policy, project::Observed};

    #[test]
    fn the_gravest_signal_decides() {
        let at = |percent| Vitals { context_percent: Observed::Known(percent), ..Vitals::default() };
        let spent = |tokens| Vitals { tokens: Observed::Known(tokens), ..at(1) };
        for (limits, vitals, hours, expected) in [
            ("", at(69), 23, Health::Healthy),
            ("", at(70), 0, Health::Warning),
            ("", at(1), 24, Health::Warning),
            ("", Vitals::default(), 0, Health::Unknown),
            ("", Vitals { compactions: 2, ..Vitals::default() }, 0, Health::Warning),
            ("max_context_percent = 50", at(39), 0, Health::Healthy),
            ("max_context_percent = 50", at(40), 0, Health::Warning),
            ("max_context_percent = 50", at(50), 0, Health::RotateRequired),
            ("max_tokens = 1000", at(1), 0, Health::Unknown),
            ("max_tokens = 1000", spent(800), 0, Health::Warning),
            ("max_tokens = 1000", spent(1000), 0, Health::RotateRequired),
            ("max_turn_hours = 2", at(1), 2, Health::RotateRequired),
            ("max_lanes = 3", Vitals { live_lanes: 3, ..at(75) }, 0, Health::RotateRequired),
        ] {
            let policy = Policy::parse("policy", &format!("[health]\n{limits}")).unwrap();
            let assessment = judge(&vitals, Duration::from_secs(hours * 3600), &policy.health);
            assert_eq!(assessment.health, expected, "{limits}: {vitals:?}");
        }
    }
}
