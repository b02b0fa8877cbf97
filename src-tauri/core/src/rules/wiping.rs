//! Whether a change wiped uncommitted work, as against editing it.

use std::collections::{HashMap, HashSet};

/// Fewer lines than this can go in an ordinary edit.
const EDIT: usize = 5;

pub type Lines = HashSet<Vec<u8>>;

fn bare(line: &[u8]) -> Vec<u8> {
    line.iter().copied().filter(|it| !it.is_ascii_whitespace()).collect()
}

/// White space and line ends are left out, so that indenting loses nothing.
fn lines(content: &[u8]) -> Lines {
    content.split(|&byte| byte == b'\n').map(bare).filter(|line| !line.is_empty()).collect()
}

/// The lines that a file has gained. What is appended can run on from a last line that had no end.
pub fn gained(before: &[u8], after: &[u8]) -> Lines {
    after.strip_prefix(before).map_or_else(|| &lines(after) - &lines(before), lines)
}

/// How often each word occurs. A formatter changes what is between the words, and at most their case.
fn words<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> HashMap<Vec<u8>, usize> {
    let is_between = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
    let mut counts = HashMap::new();
    for word in parts.into_iter().flat_map(|it| it.split(is_between)).filter(|it| !it.is_empty()) {
        *counts.entry(word.to_ascii_lowercase()).or_default() += 1;
    }
    counts
}

/// Whether the file has lost most of the words of these lines. One that its other lines always had is no survivor.
fn loses_most_words(gone: &HashSet<&Vec<u8>>, before: &[u8], after: &[u8]) -> bool {
    let at_stake = words(before.split(|&byte| byte == b'\n').filter(|line| gone.contains(&bare(line))));
    let [had, has] = [before, after].map(|it| words([it]));
    let fewer = |word| had.get(word).unwrap_or(&0).saturating_sub(*has.get(word).unwrap_or(&0));
    let lost: usize = at_stake.iter().map(|(word, count)| fewer(word).min(*count)).sum();
    lost * 2 > at_stake.values().sum()
}

/// How many lines that git had no copy of are gone, if that is a wipe. `after` is empty for a deleted file, `in_git`
/// has the file as each commit or stash that may hold it does, and `elsewhere` is what other files gained meanwhile.
pub fn wiped_lines(before: &[u8], after: &[u8], in_git: &[Vec<u8>], elsewhere: &Lines) -> Option<u32> {
    if before.contains(&0) {
        return (after.is_empty() && !in_git.iter().any(|it| it == before)).then_some(0);
    }
    let (had, has) = (lines(before), lines(after));
    let committed: Vec<_> = in_git.iter().map(|it| lines(it)).collect();
    let work: Vec<_> = had.iter().filter(|line| !committed.iter().any(|it| it.contains(*line))).collect();
    let gone: HashSet<_> = work.iter().copied().filter(|line| !has.contains(*line)).collect();
    // By length, since short lines such as a closing brace turn up anywhere.
    let moved: usize = gone.iter().filter(|line| elsewhere.contains(**line)).map(|line| line.len()).sum();
    if gone.len() * 5 < work.len() * 4 || moved * 5 >= gone.iter().map(|line| line.len()).sum::<usize>() * 4 {
        return None;
    }
    let is_replaced = has.is_disjoint(&had) && (had.len() > 1 || has.len() != 1);
    let is_wiped = has.is_empty()
        || committed.contains(&has)
        || (gone.len() >= EDIT || is_replaced) && loses_most_words(&gone, before, after);
    is_wiped.then_some(gone.len() as u32)
}

#[cfg(test)]
mod tests {
    #[test]
    fn deleting_reverting_or_replacing_work_wipes_it_and_editing_or_committing_it_does_not() {
        let (head, mine) = ("fn main() {\n}\n", "fn main() {\n    greet();\n}\n");
        for (before, after, in_git, lines) in [
            (mine, "", vec![head], Some(1)),
            (mine, head, vec![head], Some(1)),
            (mine, "# Shop\n", vec![head], Some(1)),
            ("PORT=1\n", "", vec![], Some(1)),
            ("a\nb\nc\nd\ne\nf\n", "a\n", vec![], Some(5)),
            ("\0rows", "", vec![], Some(0)),
            (mine, "fn main() {\n    greet(owner);\n}\n", vec![head], None),
            (mine, "fn main() {\r\n\tgreet();\r\n}\r\n", vec![head], None),
            (mine, head, vec![head, mine], None),
            (head, "", vec![head], None),
            ("var a = 'x'\nf(a,'y')\n", "var a = \"x\";\nf(\n  a,\n  \"y\",\n);\n", vec![], None),
            ("var a = 1\nvar b = 2\n", "const a = 1\nconst b = 2\n", vec![], None),
            ("var a = 1\nvar b = 2\n", "var total = 0\n", vec![], Some(2)),
            ("PORT=1\n", "PORT=2\n", vec![], None),
            ("\0rows", "\0more rows", vec![], None),
        ] {
            let in_git: Vec<_> = in_git.into_iter().map(|it| it.as_bytes().to_vec()).collect();
            assert_eq!(
                super::wiped_lines(before.as_bytes(), after.as_bytes(), &in_git, &super::Lines::new()),
                lines,
                "{before:?} {after:?}"
            );
        }
    }
}
