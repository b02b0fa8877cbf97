//! Where a worker may write.

use globset::{GlobBuilder, GlobSet};
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{Code, Result};

const WILD: [char; 7] = ['*', '?', '[', ']', '{', '}', '!'];

/// Globs from the top of a checkout. A folder stands for all that is in it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(transparent)]
pub struct Scope(Vec<String>);

/// A path as git spells it, from the checkout's top. One that could leave the checkout is refused.
pub fn inside(field: &str, typed: &str) -> Result<String> {
    let parts: Vec<&str> = typed.split('/').filter(|part| !["", "."].contains(part)).collect();
    if typed.starts_with(['/', '~'])
        || typed.contains('\\')
        || parts.contains(&"..")
        || parts.contains(&".git")
    {
        return Err(invalid(
            format!("{field} has \"{typed}\", which leaves the checkout"),
            "Write it from the checkout's top, with / between folders, and without `..` or `.git`.",
        ));
    }
    Ok(if parts.is_empty() { "**".to_owned() } else { parts.join("/") })
}

impl Scope {
    pub fn new<'a>(typed: impl Iterator<Item = &'a str>) -> Result<Self> {
        let scope = Self(typed.map(|pattern| inside("scope", pattern)).collect::<Result<_>>()?);
        if let Some(negated) = scope.0.iter().find(|pattern| pattern.starts_with('!')) {
            return Err(invalid(
                format!("scope has \"{negated}\", and a scope can't leave anything out"),
                "Name only where the worker may write. A file that must stay as it is goes in frozen_inputs.",
            ));
        }
        scope.globs().map_err(|cause| {
            invalid(format!("scope can't be read: {cause}"), "Write globs such as src/auth/**.")
        })?;
        Ok(scope)
    }

    pub fn patterns(&self) -> &[String] {
        &self.0
    }

    /// Compiled once, to be asked about many paths.
    pub fn matcher(&self) -> impl Fn(&str) -> bool + use<> {
        let set = self.globs().unwrap_or_default();
        move |path| set.is_match(path)
    }

    /// Whether `folder` lies on the way to what is in scope, so that a worker has to be able to make it.
    pub fn leads_through(&self, folder: &str) -> bool {
        self.0.iter().any(|pattern| pattern.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/')))
    }

    /// The first two patterns that some path could match both of. In doubt, they overlap.
    pub fn overlap<'a>(&'a self, other: &'a Self) -> Option<(&'a str, &'a str)> {
        let mut pairs =
            self.0.iter().flat_map(|one| other.0.iter().map(move |two| (one.as_str(), two.as_str())));
        pairs.find(|(one, two)| can_meet(&segments(one), &segments(two)))
    }

    fn globs(&self) -> std::result::Result<GlobSet, globset::Error> {
        // A path such as `app/[id]/page.tsx` is as likely meant literally.
        let spellings = self.0.iter().flat_map(|it| [it.clone(), globset::escape(it).replace("[*]", "*")]);
        let with_contents = spellings.flat_map(|it| {
            let folder = it.strip_suffix("/**").filter(|folder| !folder.contains('*')).map(String::from);
            [format!("{it}/**"), it].into_iter().chain(folder)
        });
        let globs = with_contents.map(|glob| GlobBuilder::new(&glob).literal_separator(true).build());
        GlobSet::new(globs.collect::<std::result::Result<Vec<_>, _>>()?)
    }
}

/// A name with an extension is taken for a file, and any other for a folder with all that is in it.
fn segments(pattern: &str) -> Vec<&str> {
    let is_whole = |segment: &&str| segment.matches('{').count() == segment.matches('}').count();
    let mut segments: Vec<&str> = pattern.split('/').take_while(is_whole).collect();
    let is_file = segments.len() == pattern.split('/').count()
        && segments.last().is_some_and(|name| name.trim_start_matches('.').contains('.'));
    segments.extend((!is_file).then_some("**"));
    segments
}

/// `reached[i][j]`: some path's start is matched by both the first `i` of one and the first `j` of the other.
fn can_meet(one: &[&str], two: &[&str]) -> bool {
    let mut reached = vec![vec![false; two.len() + 2]; one.len() + 2];
    reached[0][0] = true;
    for i in 0..=one.len() {
        for j in 0..=two.len() {
            match (one.get(i), two.get(j)) {
                _ if !reached[i][j] => {}
                (Some(&"**"), _) | (_, Some(&"**")) => (reached[i + 1][j], reached[i][j + 1]) = (true, true),
                (Some(left), Some(right)) if names_meet(left, right) => reached[i + 1][j + 1] = true,
                _ => {}
            }
        }
    }
    reached[one.len()][two.len()]
}

fn names_meet(one: &str, two: &str) -> bool {
    let matches =
        |glob: &str, name: &str| globset::Glob::new(glob).is_ok_and(|it| it.compile_matcher().is_match(name));
    match (one.find(WILD).zip(one.rfind(WILD)), two.find(WILD).zip(two.rfind(WILD))) {
        (None, None) => one == two,
        (Some(_), None) => matches(one, two),
        (None, Some(_)) => matches(two, one),
        (Some((first, last)), Some((other_first, other_last))) => {
            let (starts, ends) =
                ([&one[..first], &two[..other_first]], [&one[last + 1..], &two[other_last + 1..]]);
            (starts[0].starts_with(starts[1]) || starts[1].starts_with(starts[0]))
                && (ends[0].ends_with(ends[1]) || ends[1].ends_with(ends[0]))
        }
    }
}

pub(crate) fn invalid(what: impl std::fmt::Display, hint: &str) -> crate::Error {
    Code::Invalid.because(format!("The task's {what}."), hint)
}

#[cfg(test)]
mod tests {
    use super::Scope;

    fn scope(pattern: &str) -> Scope {
        Scope::new([pattern].into_iter()).unwrap()
    }

    #[test]
    fn a_scope_is_read_from_the_checkouts_top() {
        for (pattern, path, is_in) in [
            ("src/auth/**", "src/auth/a/b.rs", true),
            ("src/auth/**", "src/authority.rs", false),
            ("./src/", "src/a.rs", true),
            ("README.md", "docs/README.md", false),
            ("*.md", "docs/a.md", false),
            (".", "any/thing", true),
            ("app/[id]/**", "app/[id]/page.tsx", true),
        ] {
            assert_eq!(scope(pattern).matcher()(path), is_in, "{pattern} {path}");
        }
    }

    #[test]
    fn scopes_overlap_when_one_path_could_be_in_both() {
        for (one, two, overlaps) in [
            ("src/auth/**", "src/pay/**", false),
            ("src/auth/**", "src", true),
            ("src/**/*.rs", "src/**/*.ts", false),
            ("src/**/*.rs", "src/auth", true),
            ("src/a.rs", "src/b.rs", false),
            ("src/a.rs", "**/*.rs", true),
            ("src/{a,b}/**", "src/c/**", false),
            ("{src/a,lib/b}/x.rs", "lib/**", true),
            ("tests/test_a*.py", "tests/test_b*.py", false),
        ] {
            assert_eq!(scope(one).overlap(&scope(two)).is_some(), overlaps, "{one} {two}");
            assert_eq!(scope(two).overlap(&scope(one)).is_some(), overlaps, "{two} {one}");
        }
    }
}
