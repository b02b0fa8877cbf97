//! One operand of `git push`, after the remote.

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Refspec<'a> {
    /// Empty for a deletion.
    pub source: &'a str,
    /// What follows the colon, if there is one.
    pub destination: Option<&'a str>,
}

impl<'a> Refspec<'a> {
    /// Git splits at the last colon, since a source such as `:/fix` can hold one.
    pub fn read(text: &'a str) -> Self {
        let text = text.strip_prefix('+').unwrap_or(text);
        match text.rsplit_once(':') {
            Some((source, destination)) => Self { source, destination: Some(destination) },
            None => Self { source: text, destination: None },
        }
    }

    /// The branch that it goes to, unless a setting maps it. `None` is whichever is checked out.
    pub fn branch(self) -> Option<&'a str> {
        let name = self.destination.or(Some(self.source).filter(|it| !matches!(*it, "HEAD" | "@")))?;
        Some(name.strip_prefix("refs/heads/").unwrap_or(name))
    }
}

#[cfg(test)]
mod tests {
    use super::Refspec;

    #[test]
    fn a_refspec_names_the_branch_that_git_would_push_to() {
        for (text, source, branch) in [
            ("fix", "fix", Some("fix")),
            ("+HEAD", "HEAD", None),
            ("+HEAD~1:refs/heads/main", "HEAD~1", Some("main")),
            (":old", "", Some("old")),
            (":/typo:main", ":/typo", Some("main")),
        ] {
            let refspec = Refspec::read(text);
            assert_eq!((refspec.source, refspec.branch()), (source, branch), "{text}");
        }
    }
}
