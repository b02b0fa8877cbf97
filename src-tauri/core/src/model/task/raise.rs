//! Raising a task's model, effort or budget. Lowering one is an edit, which only the owner can make.

use super::{ModelChoice, ModelPolicy};
use crate::{Code, Result};

/// The harnesses' words, least first.
const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];
/// A harness's own default is taken for this.
const USUAL_EFFORT: &str = "medium";

impl ModelPolicy {
    /// What is left out stays as it is. Models have no order, so any may be named.
    pub fn raise(&mut self, name: Option<String>, effort: Option<String>, budget: Option<u32>) -> Result<()> {
        let effort = effort.map(|effort| effort.to_lowercase());
        let lowers = effort.as_deref().and_then(|it| self.lowers_effort(it));
        if let Some(why) = lowers.or_else(|| self.lowers_budget(budget?)) {
            return Err(
                Code::Refused.because(why, "Nothing was changed. The owner can set it by editing the task.")
            );
        }
        if name.is_some() {
            (self.policy, self.name) = (ModelChoice::Extended, name);
        }
        (self.effort, self.budget) = (effort.or(self.effort.take()), budget.or(self.budget));
        Ok(())
    }

    fn lowers_effort(&self, asked: &str) -> Option<String> {
        let now = self.effort.as_deref().unwrap_or(USUAL_EFFORT);
        let rank = |effort: &str| EFFORTS.iter().position(|it| it.eq_ignore_ascii_case(effort));
        let is_raise = asked == now || rank(asked).zip(rank(now)).is_some_and(|(asked, now)| asked >= now);
        let now = self.effort.as_deref().unwrap_or("the harness's default");
        (!is_raise)
            .then(|| format!("The effort {asked} is not above {now}. The order is {}.", EFFORTS.join(", ")))
    }

    fn lowers_budget(&self, asked: u32) -> Option<String> {
        match self.budget {
            None => Some(format!("The task has no budget, so one of {asked} tokens would lower it.")),
            Some(now) => {
                (asked < now).then(|| format!("A budget of {asked} tokens would lower it from {now}."))
            }
        }
    }
}
