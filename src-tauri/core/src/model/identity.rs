//! What makes a project on one host the same as a project on another.

use serde::{Deserialize, Serialize};

use crate::base::Type;

/// Of roots, and of remotes. Another host's lists are compared only this far.
pub const MOST: usize = 8;

/// Where a repository came from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename = "ProjectIdentity")]
pub struct Identity {
    /// The first commits of its branches. A shallow clone has none.
    pub roots: Vec<String>,
    /// Each as `host/path` or a whole local path, with no credentials. The first is its origin.
    pub remotes: Vec<String>,
}

impl Identity {
    /// Two projects that were begun from one template share a first commit, and only their origins tell them apart.
    /// Those are compared by name, which a fork, a mirror and an alias in an ssh config all keep.
    pub fn is_same(&self, other: &Self) -> bool {
        let shares_a_remote = self.comes_from(other) || other.comes_from(self);
        if self.roots.is_empty() || other.roots.is_empty() {
            return shares_a_remote;
        }
        let are_named_apart = self.name().zip(other.name()).is_some_and(|(ours, theirs)| ours != theirs);
        self.roots.iter().take(MOST).any(|root| other.roots.iter().take(MOST).any(|it| it == root))
            && (shares_a_remote || !are_named_apart)
    }

    fn comes_from(&self, other: &Self) -> bool {
        self.remotes.first().is_some_and(|origin| other.remotes.iter().take(MOST).any(|it| it == origin))
    }

    /// A local path may be a bundle's or any clone's, so it names nothing.
    fn name(&self) -> Option<&str> {
        self.remotes.first().filter(|it| !it.starts_with('/'))?.rsplit('/').next()
    }
}

/// A remote's URL in the one spelling by which two are compared. A relative path has none.
pub fn remote(url: &str) -> Option<String> {
    let url = url.strip_prefix("file://").unwrap_or(url);
    let spelled = if url.starts_with('/') {
        url.to_owned()
    } else {
        let (is_url, rest) = url.split_once("://").map_or((false, url), |it| (true, it.1));
        // The last `@`, since a password can hold any character.
        let place = rest.rsplit('@').next()?.split(['?', '#']).next()?;
        let (host, path) = place.split_once(if is_url { '/' } else { ':' })?;
        let host = host.split(':').next().filter(|it| !it.is_empty() && !it.contains('/'))?;
        format!("{host}/{}", path.trim_start_matches('/')).to_lowercase()
    };
    Some(spelled.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/').to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_is_spelled_one_way_and_without_credentials() {
        for url in [
            "git@example.com:Acme/shop.git",
            "example.com:/acme/shop",
            "ssh://git@example.com:2222/acme/shop.git/",
            "https://me:p/a@ss@example.com/acme/shop",
            "https://example.com/acme/shop.git?token=abc",
        ] {
            assert_eq!(remote(url).as_deref(), Some("example.com/acme/shop"), "{url}");
        }
        assert_eq!(remote("file:///srv/shop/.git").as_deref(), Some("/srv/shop"));
        assert_eq!((remote("../shop"), remote("./a:b")), (None, None));
    }

    #[test]
    fn clones_are_the_same_and_projects_from_one_template_are_not() {
        let of = |roots: &str, remotes: &str| {
            let words = |text: &str| text.split_whitespace().map(String::from).collect();
            Identity { roots: words(roots), remotes: words(remotes) }
        };
        for (why, one, other, is_same) in [
            ("a copy with no remote", of("a", "hub/acme/shop"), of("a", ""), true),
            ("a clone of a bundle", of("a", "hub/acme/shop"), of("a", "/tmp/all.bundle"), true),
            ("a fork, or an alias", of("a", "hub/acme/shop"), of("a", "work/me/shop"), true),
            ("a renamed fork", of("a", "hub/acme/shop"), of("a", "hub/me/mine hub/acme/shop"), true),
            ("a shallow clone", of("a", "hub/acme/shop"), of("", "hub/acme/shop"), true),
            ("a namesake", of("a", "hub/acme/shop"), of("", "hub/other/shop"), false),
            ("one template", of("a", "hub/me/shop hub/starter"), of("a", "hub/me/blog hub/starter"), false),
            ("two bundles of one name", of("a", "/tmp/all.bundle"), of("b", "/tmp/all.bundle"), false),
            ("two empty ones", of("", ""), of("", ""), false),
        ] {
            assert_eq!((one.is_same(&other), other.is_same(&one)), (is_same, is_same), "{why}");
        }
    }
}
