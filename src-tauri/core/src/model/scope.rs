//! Where a worker may write.

use globset::{GlobBuilder, GlobSet};
use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::{Code, Result};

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

/// The paths in a line such as `a, b`. A comma in braces, brackets or double quotes is part of its path.
pub fn listed(typed: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0_usize, false);
    let is_between = |character: char| {
        match character {
            '"' => is_quoted = !is_quoted,
            '{' | '[' if !is_quoted => depth += 1,
            '}' | ']' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == '\n' || character == ',' && depth == 0 && !is_quoted
    };
    let paths = typed.split(is_between).map(str::trim);
    let bare = paths.map(|path| path.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(path));
    bare.filter(|path| !path.is_empty()).collect()
}

/// One path, written so that [`listed`] reads it as one.
pub fn as_one(path: &str) -> String {
    if listed(path) == [path] { path.to_owned() } else { format!("\"{path}\"") }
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
    fn a_comma_is_between_two_paths_unless_it_is_part_of_one() {
        for (typed, paths) in [
            ("a, b", &["a", "b"][..]),
            ("a,b,\r\nc,", &["a", "b", "c"]),
            ("src/{a,b}/**, x[,]y", &["src/{a,b}/**", "x[,]y"]),
            ("\"Smith, J.md\", my notes", &["Smith, J.md", "my notes"]),
            (" , ", &[]),
        ] {
            assert_eq!(super::listed(typed), paths);
            paths.iter().for_each(|path| assert_eq!(super::listed(&super::as_one(path)), [*path]));
        }
    }
}
