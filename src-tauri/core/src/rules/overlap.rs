//! What two sessions' published work has in common.

use crate::{base::text::folded, model::peer::Work};

/// An area or a tag means something only within a project. A reference is the same everywhere.
pub fn shared(one: &Work, other: &Work, is_same_project: bool) -> Vec<String> {
    let in_both = |name: &str, ours: &[String], theirs: &[String]| -> Vec<String> {
        let theirs: Vec<String> = theirs.iter().map(|it| folded(it)).collect();
        let is_shared = |it: &&String| !it.trim().is_empty() && theirs.contains(&folded(it));
        ours.iter().filter(is_shared).map(|it| format!("{name} {it}")).collect()
    };
    let mut shared = in_both("reference", &one.refs, &other.refs);
    if is_same_project {
        let areas = one.area.as_ref().zip(other.area.as_ref());
        shared.extend(
            areas.filter(|(ours, theirs)| nest(ours, theirs)).map(|(ours, _)| format!("area {ours}")),
        );
        shared.extend(in_both("tag", &one.tags, &other.tags));
    }
    shared
}

/// `src/auth` holds `src/auth/login`, and not `src/authors`.
fn nest(one: &str, other: &str) -> bool {
    let steps = |area: &str| -> Vec<String> {
        folded(area)
            .split('/')
            .filter(|step| !["", ".", "*", "**"].contains(step))
            .map(String::from)
            .collect()
    };
    let (one, other) = (steps(one), steps(other));
    !one.is_empty() && !other.is_empty() && one.iter().zip(&other).all(|(ours, theirs)| ours == theirs)
}
