//! What a task of one sentence takes from its outcome and from the project's checks.

use crate::base::text;
use crate::model::policy::{Check, Expect, Policy};

pub(super) const EVERYTHING: &str = "**";
pub(super) const MOST_SECONDS: u32 = 6 * 3600;
const VERIFIER_SECONDS: u32 = 600;
const TITLE_BYTES: usize = 80;

/// The outcome's first line, cut at a word if it is long.
pub(super) fn title(outcome: &str) -> String {
    let line = text::one_line(outcome.lines().next().unwrap_or_default().trim());
    let line = Some(line.trim_end_matches(['.', ':'])).filter(|it| !it.is_empty()).unwrap_or(&line);
    if line.len() <= TITLE_BYTES {
        return line.to_owned();
    }
    let start = &line[..line.floor_char_boundary(TITLE_BYTES - '…'.len_utf8())];
    let words =
        start.rfind(' ').filter(|space| *space > TITLE_BYTES / 2).map_or(start, |space| &start[..space]);
    format!("{}…", words.trim_end_matches([',', ';', ':', '.', ' ']))
}

/// One command that passes when every check does. `None` if there is no check.
pub fn verifier(policy: &Policy) -> Option<String> {
    match &policy.checks[..] {
        [] => None,
        [only] if only.expect == Expect::default() => Some(only.run.to_string()),
        all => Some(all.iter().map(as_command).collect::<Vec<_>>().join(" && ")),
    }
}

/// The checks get at least their own limits together: in a fresh checkout they have no cache.
pub(super) fn time_limit(policy: &Policy, command: &str) -> u32 {
    let is_checks = verifier(policy).is_some_and(|checks| checks == command);
    let together: u64 = policy.checks.iter().filter(|_| is_checks).map(|it| it.time_limit().as_secs()).sum();
    u32::try_from(together).unwrap_or(MOST_SECONDS).clamp(VERIFIER_SECONDS, MOST_SECONDS)
}

/// Each has a shell of its own, so that its `cd` or `exit` reaches no other.
fn as_command(check: &Check) -> String {
    let run = &check.run.0;
    // A comment or a here-document would swallow a bracket on its last line.
    let run = if run.contains(['#', '\n']) { format!("(\n{run}\n)") } else { format!("( {run} )") };
    match &check.expect {
        Expect::Status(0) => run,
        Expect::Status(status) => format!("{{ {run}; test $? -eq {status}; }}"),
        Expect::Output(wanted) => format!(
            "( said=$( {run} 2>&1 ); status=$?; printf '%s\\n' \"$said\"; \
             case $said in *'{}'*) exit $status ;; *) exit 1 ;; esac )",
            wanted.replace('\'', r"'\''")
        ),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_title_is_the_start_of_the_outcome() {
        let long = format!("{}are kept", "Prices, taxes, ".repeat(6));
        for (outcome, title) in [
            ("A login is retried.", "A login is retried".to_owned()),
            ("Mend these:\r\nthe FAQ", "Mend these".to_owned()),
            ("...", "...".to_owned()),
            (&long, format!("{}Prices, taxes…", "Prices, taxes, ".repeat(4))),
            (&"税".repeat(40), format!("{}…", "税".repeat(25))),
        ] {
            assert_eq!(super::title(outcome), title);
        }
    }
}
