//! Whether a change wiped uncommitted work, as against editing it.

use std::collections::HashSet;

/// Fewer lines than this can go in an ordinary edit.
const EDIT: usize = 5;

/// White space and line ends are left out, so that formatting loses nothing.
fn lines(content: &[u8]) -> HashSet<Vec<u8>> {
    let bare = |line: &[u8]| line.iter().copied().filter(|it| !it.is_ascii_whitespace()).collect::<Vec<u8>>();
    content.split(|&byte| byte == b'\n').map(bare).filter(|line| !line.is_empty()).collect()
}

/// How many lines that git had no copy of are gone, if that is a wipe. `after` is empty for a deleted file, and
/// `in_git` has the file as each commit or stash that may hold it does.
pub fn wiped_lines(before: &[u8], after: &[u8], in_git: &[Vec<u8>]) -> Option<u32> {
    if before.contains(&0) {
        return (after.is_empty() && !in_git.iter().any(|it| it == before)).then_some(0);
    }
    let (had, has) = (lines(before), lines(after));
    let committed: Vec<_> = in_git.iter().map(|it| lines(it)).collect();
    let work: Vec<_> = had.iter().filter(|line| !committed.iter().any(|it| it.contains(*line))).collect();
    // A formatter joins and splits lines, and keeps their characters.
    let joined: Vec<u8> = after.iter().copied().filter(|it| !it.is_ascii_whitespace()).collect();
    let is_within = |line: &[u8]| line.len() > 12 && joined.windows(line.len()).any(|it| it == line);
    let gone: Vec<_> = work.iter().filter(|line| !has.contains(**line)).collect();
    let is_rewrapped = gone.iter().take(10).filter(|line| is_within(line)).count() * 3 > gone.len().min(10);
    let is_whole = has.is_disjoint(&had) && (had.len() > 1 || has.len() != 1) || committed.contains(&has);
    let is_wiped = gone.len() * 5 >= work.len() * 4 && (gone.len() >= EDIT || is_whole) && !is_rewrapped;
    (is_wiped && !gone.is_empty()).then_some(gone.len() as u32)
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
            ("PORT=1\n", "PORT=2\n", vec![], None),
            ("\0rows", "\0more rows", vec![], None),
        ] {
            let in_git: Vec<_> = in_git.into_iter().map(|it| it.as_bytes().to_vec()).collect();
            assert_eq!(
                super::wiped_lines(before.as_bytes(), after.as_bytes(), &in_git),
                lines,
                "{before:?} {after:?}"
            );
        }
    }
}
