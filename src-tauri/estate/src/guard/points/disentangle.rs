//! Keeps another writer's lines out of a session's diff of a file that both changed.

use std::{ops::Range, time::Instant};

use similar::{DiffTag, TextDiff};

/// These lines of the text that the session left give way to that text.
type Edit = (Range<usize>, String);

/// The session turned `found` into `left`, and another turned that into `later`. Gives `later` without the session's
/// edits, and whether any of the other's stay in the difference, because they lie within the session's own lines.
pub(super) fn without_own_edits(found: &str, left: &str, later: &str, deadline: Instant) -> (String, bool) {
    let (undone, mut theirs) = (edits(left, found, deadline), edits(left, later, deadline));
    let meets =
        |(lines, _): &mut Edit| undone.iter().any(|(own, _)| own.start < lines.end && lines.start < own.end);
    let is_mixed = theirs.extract_if(.., meets).count() > 0;
    let mut all: Vec<_> = undone.into_iter().chain(theirs).collect();
    all.sort_by_key(|(lines, _)| (lines.start, lines.end));

    let lines: Vec<_> = left.split_inclusive('\n').collect();
    let (mut text, mut done) = (String::new(), 0);
    for (replaced, with) in all {
        text.extend(lines[done..replaced.start].iter().copied().chain([with.as_str()]));
        done = replaced.end;
    }
    text.extend(lines[done..].iter().copied());
    (text, is_mixed)
}

fn edits(from: &str, to: &str, deadline: Instant) -> Vec<Edit> {
    let [old, new] = [from, to].map(|it| it.split_inclusive('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure().deadline(deadline).diff_slices(&old, &new);
    // Where an insertion goes is counted here, so that the edits are in order whatever place the library gives it.
    let (mut edits, mut at) = (Vec::new(), 0);
    for (tag, gone, come) in diff.ops().iter().map(|it| it.as_tag_tuple()) {
        edits.extend((tag != DiffTag::Equal).then(|| (at..at + gone.len(), new[come].concat())));
        at += gone.len();
    }
    edits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_others_lines_join_the_base_unless_they_lie_within_the_sessions() {
        // Each letter is a line.
        let text = |letters: &str| letters.chars().map(|it| format!("{it}\n")).collect::<String>();
        for (found, left, later, base, is_mixed) in [
            ("abcd", "Abcd", "AbcD", "abcD", false),
            ("abcd", "aBcd", "aBCd", "abCd", false),
            ("ab", "abS", "TabST", "TabT", false),
            ("abcd", "acd", "ac", "abc", false),
            ("", "SU", "SUT", "T", false),
            ("ab", "aSUb", "aSTUb", "ab", true),
            ("abc", "aSc", "aTcd", "abcd", true),
        ] {
            let deadline = Instant::now() + super::super::UNHURRIED;
            let outcome = without_own_edits(&text(found), &text(left), &text(later), deadline);
            assert_eq!(outcome, (text(base), is_mixed), "{found} {left} {later}");
        }
    }
}
