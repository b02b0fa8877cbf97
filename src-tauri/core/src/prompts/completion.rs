//! What a session is told of a failing check.

use crate::base::frame::Framed;
use crate::model::completion::{CheckResult, CheckRun};

/// How much of the failing output a session is shown, so that the reply fits in what a harness passes on.
const SHOWN_BYTES: usize = 3000;
const SHOWN_LINES: usize = 60;

pub const AT_STOP: &str = "you can't finish while a check fails.";
pub const AT_REPORT: &str = "you can't report success while a check fails.";
pub const AFTER_STOP: &str = "a background check failed after your last turn.";

/// What a session is told about the first of its failing checks, with the end of that check's output.
pub fn failure(headline: &str, run: &CheckRun) -> Framed {
    let end = crate::base::text::end(&run.output, SHOWN_BYTES);
    let lines: Vec<&str> = end.lines().collect();
    let shown = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n");
    let CheckResult { name, why, .. } = &run.result;
    let [name, command, why] = [name, &run.command, why].map(|part| crate::base::text::clip(part, 300));
    Framed::say(&format!(
        "{headline} The check \"{name}\" (`{command}`) {why}. Mend the cause, and not the check."
    ))
    .then(Framed::quote("CHECK OUTPUT", &shown))
}
