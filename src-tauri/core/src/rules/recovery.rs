//! When an attempt fails: what stands in the way, and whether to try again.

use crate::model::task::{Attempt, Blocker, Correction, Party, ReportResult, Task};
use crate::{Code, Result, base::id::Digest, base::text};

pub enum Failure {
    Reported(ReportResult, String),
    WorkerDied,
    /// The checks that failed, and what they found.
    Audited(String, String),
}

pub fn blocker(task: &Task, attempt: &Attempt, failure: Failure) -> Blocker {
    let receiver = if attempt.receiver.is_some() { Party::Receiver } else { Party::Owner };
    let (check, cause, who, action) = match failure {
        Failure::WorkerDied => {
            let cause = "The worker closed without a report.".to_owned();
            (
                "death".to_owned(),
                cause,
                receiver,
                "Hand its work to a successor, or run `watchbill recover` and retry with a new worker",
            )
        }
        Failure::Audited(checks, found) => {
            (checks, found, receiver, "Retry, so that a worker gets the correction")
        }
        Failure::Reported(result, summary) => {
            let (who, action) = match result {
                ReportResult::OwnerDecisionRequired => {
                    (Party::Owner, "Answer the worker in a note, and retry")
                }
                ReportResult::InputChanged => {
                    (Party::Owner, "Put the frozen input back, or edit the task, and retry")
                }
                ReportResult::LeaseConflict => (receiver, "Let the other writer finish, then retry"),
                _ => (receiver, "Remove what stood in its way, then retry with a note"),
            };
            (result.to_string(), format!("The worker reported {result}: {summary}"), who, action)
        }
    };
    let fingerprint = fingerprint(&check, &cause);
    let is_same = |it: &&Attempt| {
        it.number < attempt.number && it.blocker.iter().any(|it| it.fingerprint == fingerprint)
    };
    let commit = attempt.report.as_ref().map_or(&attempt.base, |report| &report.commit);
    Blocker {
        cause: text::clip(&cause, 4000),
        repeats: task.attempts.iter().rfind(is_same).map(|it| it.number),
        fingerprint,
        action: action.to_owned(),
        who,
        attempt: attempt.number,
        resume_at: format!("{}, at {}", attempt.checkout.display(), text::short_commit(commit)),
        rollback: task.spec.rollback.clone(),
    }
}

/// Leaves out what differs from run to run: the folders of paths, times, and ids in hex.
pub fn fingerprint(check: &str, output: &str) -> Digest {
    let is_varying = |word: &str| {
        let bare = word.trim_matches(|it: char| !it.is_alphanumeric());
        let number = bare.trim_end_matches(['m', 'n', 'µ', 's', 'Z']);
        let is_numeric = number.starts_with(|it: char| it.is_ascii_digit())
            && number.chars().all(|it| it.is_ascii_digit() || ".:-Tm".contains(it));
        is_numeric && (number != bare || number.contains(['.', ':', '-']) || number.len() > 3)
            || bare.starts_with("0x")
            || bare.len() >= 7 && bare.chars().all(|it| it.is_ascii_hexdigit())
    };
    let words: Vec<&str> = output.split_whitespace().collect();
    let is_unit = |index: usize| {
        words
            .get(index)
            .is_some_and(|word| ["ms", "s", "seconds"].contains(&word.trim_end_matches([')', ',', '.'])))
    };
    let kept = words
        .iter()
        .enumerate()
        .filter(|(index, word)| !word.contains('/') && !is_varying(word) && !is_unit(index + 1));
    Digest::of_parts(&std::iter::once(check).chain(kept.map(|(_, word)| *word)).collect::<Vec<_>>())
}

pub struct Retry<'a> {
    /// The git tree of the last attempt's checkout, as it is now.
    pub tree: Option<&'a str>,
    pub budget: u32,
    /// The owner pressed the button.
    pub is_owners_decision: bool,
}

pub fn may_retry(task: &Task, retry: &Retry) -> Result<()> {
    task.after(crate::model::task::TaskMove::Retry)?;
    let Some(last) = task.attempts.last() else { return Ok(()) };
    let repeats = last.blocker.as_ref().and_then(|blocker| blocker.repeats);
    let words = |it: &Attempt| it.correction.as_ref().map(Correction::in_words).unwrap_or_default();
    // Each worker that died was a different one, so there a retry always changes something.
    if let Some(earlier) = task.attempts.iter().find(|it| Some(it.number) == repeats && last.report.is_some())
        && earlier.tree.as_deref() == retry.tree
        && (words(last).is_empty() || words(last) == words(earlier))
    {
        return Err(Code::Refused.because(
            format!(
                "Attempt {} failed as attempt {} did, and nothing has changed since.",
                last.number, earlier.number
            ),
            "If the verifier is wrong, edit the task. Otherwise commit a change in the checkout, or retry with a note that tells the worker something new.",
        ));
    }
    if last.number >= retry.budget && !retry.is_owners_decision {
        return Err(Code::OwnerOnly.because(
            format!(
                "{} has had {}, so the owner decides.",
                task.id,
                text::count(last.number as usize, "attempt")
            ),
            "The owner can retry or stop it, on the Tasks screen.",
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::fingerprint;

    #[test]
    fn a_failure_is_known_again_whatever_its_times_and_paths() {
        let first = fingerprint("verifier", "12:01:07 /tmp/a1/t.py: 2 failed in 0.31s (5 ms) at 0x7f3a");
        assert_eq!(
            first,
            fingerprint("verifier", "12:44:59 /tmp/zz/t.py: 2 failed in 1.20s (71 ms) at 0x11b0")
        );
        assert_ne!(
            first,
            fingerprint("verifier", "12:01:07 /tmp/a1/t.py: 1 failed in 0.31s (5 ms) at 0x7f3a")
        );
        assert_ne!(first, fingerprint("scope", "12:01:07 /tmp/a1/t.py: 2 failed in 0.31s (5 ms) at 0x7f3a"));
    }
}
