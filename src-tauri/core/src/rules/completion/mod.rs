//! Judges one run of a check.

mod latest;

pub use self::latest::{Drift, LatestResult, as_of_now};
use crate::base::id::Digest;
use crate::model::completion::{CheckResult, CheckState, Content, Exit};
use crate::model::policy::{Check, Expect};

pub fn proof(check: &Check, content: &Content) -> Digest {
    Digest::of_parts(&[&check.run.0, &format!("{:?}", check.expect), content.digest().as_str()])
}

/// `was_disturbed`: another session edited the checkout during the run.
pub fn judge_run(check: &Check, exit: &Exit, output: &str, was_disturbed: bool) -> CheckResult {
    let (state, why) = match (exit, &check.expect) {
        (Exit::TimedOut | Exit::Flooded | Exit::NotStarted(_), _) => (CheckState::Unknown, exit.to_string()),
        _ if was_disturbed => {
            (CheckState::Unknown, "another session edited the checkout during the run".to_owned())
        }
        (Exit::Status(status), Expect::Status(wanted)) if *status == i32::from(*wanted) => {
            (CheckState::Pass, exit.to_string())
        }
        (Exit::Status(0), Expect::Output(wanted)) if output.contains(wanted) => {
            (CheckState::Pass, format!("printed \"{wanted}\""))
        }
        (Exit::Status(0), Expect::Output(wanted)) => {
            (CheckState::Fail, format!("did not print \"{wanted}\""))
        }
        (Exit::Status(status), Expect::Output(wanted)) if *wanted == status.to_string() => {
            (CheckState::Unknown, format!("{exit}, but `expect` is in quotes, which makes it text to print"))
        }
        // The shell's own statuses, for a command that it can't run or can't find.
        (Exit::Status(126 | 127), _) => {
            let said = output
                .trim_end()
                .lines()
                .last()
                .map_or(format!("it {exit}"), |line| crate::base::text::clip(line, 200));
            (CheckState::Unknown, Exit::NotStarted(said).to_string())
        }
        // As in a checkout whose virtual environment lacks the test runner.
        _ => match super::trial::cannot_start(exit, output) {
            Some(why) => (CheckState::Unknown, Exit::NotStarted(why).to_string()),
            None => (CheckState::Fail, exit.to_string()),
        },
    };
    CheckResult { name: check.name.0.clone(), state, why }
}
