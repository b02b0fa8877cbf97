//! Whose work a file or a commit is. What a session alone made, and a point holds, it may discard unasked.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use watchbill_core::Result;
use watchbill_core::base::id::SessionId;
use watchbill_core::model::point::PointId;

use super::store::{Series, Store};
use super::version::{Key, NOBODY, Version, bytes};
use super::{content::id_of, difference::Difference, take::Turn};
use crate::db::store::Keep;
use crate::sys::git::{self, Blobs};

/// A session can commit and go on, so the file that it first found is looked for this far back.
const COMMITS_BACK: usize = 20;
/// More at once were fetched or rebased, and not written.
const MOST_COMMITS: usize = 50;

/// Looks for a file's content among a checkout's last commits.
struct History<'a> {
    checkout: &'a Path,
    tip: &'a str,
    blobs: Option<Blobs>,
}

impl History<'_> {
    fn holds(&mut self, path: &Path, content: &[u8]) -> Result<bool> {
        let Some(path) = path.to_str().filter(|_| self.checkout.join(".git").exists()) else {
            return Ok(false);
        };
        let blobs = match &mut self.blobs {
            Some(blobs) => blobs,
            none => none.insert(Blobs::open(self.checkout)?),
        };
        for back in 0..COMMITS_BACK {
            match blobs.bytes(&format!("{}~{back}:{path}", self.tip))? {
                Some(bytes) if id_of(&bytes) == content => return Ok(true),
                Some(_) => {}
                None => break,
            }
        }
        Ok(false)
    }

    /// Nothing in it is anyone else's uncommitted work.
    fn leaves_to(&mut self, session: &SessionId, version: &Version) -> Result<bool> {
        let is_its = version.author.as_deref().is_some_and(|it| [session.as_str(), NOBODY].contains(&it));
        match if is_its { version.base.as_ref() } else { Some(&version.entry.content) } {
            _ if !version.entry.has_content() => Ok(false),
            Some(content) if !content.is_empty() => self.holds(&version.key.path(), content),
            _ => Ok(true),
        }
    }
}

impl Store {
    /// Those of `files`, by their whole paths, that the newest point holds and that this session alone has changed.
    pub fn own_files<'a>(
        &self,
        series: &Series,
        session: &SessionId,
        files: impl Iterator<Item = &'a PathBuf>,
    ) -> Result<BTreeSet<PathBuf>> {
        let (mut history, mut own) =
            (History { checkout: &series.root, tip: "HEAD", blobs: None }, BTreeSet::new());
        for file in files {
            let Some(key) = Key::of_file(&series.inner(file)) else { continue };
            let version =
                self.live(series, &key)?.filter(|it| it.author.as_deref() == Some(session.as_str()));
            if version.map_or(Ok(false), |it| history.leaves_to(session, &it))? {
                own.insert(file.clone());
            }
        }
        Ok(own)
    }

    /// Whether a call of this session removed the file, and nobody else's work with it. Half of a rename does not count.
    pub fn is_own_removal(&self, series: &Series, session: &SessionId, file: &Path) -> Result<bool> {
        let Some(key) = Key::of_file(&series.inner(file)) else { return Ok(false) };
        if self.live(series, &key)?.is_some() {
            return Ok(false);
        }
        let last = "AS old WHERE series = ?1 AND folder = ?2 AND name = ?3
            AND until = (SELECT max(until) FROM versions WHERE series = ?1 AND until IS NOT NULL AND folder = ?2 AND name = ?3)
            AND until IN (SELECT id FROM points WHERE series = ?1 AND session = ?4)
            AND NOT EXISTS (SELECT 1 FROM versions WHERE series = ?1 AND since = old.until AND content = old.content)";
        let values = (series.id, bytes(&key.folder), bytes(&key.name), session.as_str());
        let mut history = History { checkout: &series.root, tip: "HEAD", blobs: None };
        self.versions(last, values)?.pop().map_or(Ok(false), |it| history.leaves_to(session, &it))
    }

    /// The files that any call of this session has changed, alone or not, from the checkout's top.
    pub fn changed_by(&self, series: &Series, session: &SessionId) -> Result<BTreeSet<PathBuf>> {
        let its = "(SELECT id FROM points WHERE series = ?1 AND session = ?2)";
        let condition = format!("WHERE series = ?1 AND (since IN {its} OR until IN {its})");
        Ok(self.versions(&condition, (series.id, session.as_str()))?.iter().map(|it| it.key.path()).collect())
    }

    pub fn is_own_commit(&self, session: &SessionId, commit: &str) -> Result<bool> {
        Ok(self
            .db
            .number("SELECT 1 FROM own_commits WHERE id = ? AND session = ?", [commit, session.as_str()])?
            == 1)
    }
}

impl Turn<'_> {
    /// Notes the commits and stashes that a session's call made, unless they took in anyone else's uncommitted work.
    pub fn note_commits(&self, session: &SessionId, point: PointId, difference: &Difference) -> Result<()> {
        let Self { store, series, .. } = *self;
        let Some([Some(old), Some(new)]) = difference.repositories.get(Path::new("")) else { return Ok(()) };
        let (had, made) = (old.tips(), &new.tips() - &old.tips());
        // A rebase or a cherry-pick carries another's work under a new id, so what it replaces must be the session's too.
        let dropped: Vec<_> = (&had - &new.tips()).into_iter().collect();
        let list = |tips: &[String], less: &BTreeSet<String>| {
            let input: String = tips
                .iter()
                .map(|it| format!("{it}\n"))
                .chain(less.iter().map(|it| format!("^{it}\n")))
                .collect();
            let arguments = ["rev-list", "--ignore-missing", "--stdin", "--not", "--remotes"];
            let listing = git::output(&series.root, &arguments, input.as_bytes(), self.deadline)?;
            Result::Ok(String::from_utf8_lossy(&listing).lines().map(String::from).collect::<Vec<_>>())
        };
        if made.is_empty() {
            return Ok(());
        }
        let commits = list(&made.into_iter().collect::<Vec<_>>(), &had)?;
        if commits.is_empty() || commits.len() > MOST_COMMITS {
            return Ok(());
        }
        for replaced in list(&dropped, &new.tips())? {
            if !store.is_own_commit(session, &replaced)? {
                return Ok(());
            }
        }
        let compare = ["diff-tree", "--stdin", "--root", "-m", "-r", "-z", "--name-only", "--no-commit-id"];
        let paths =
            git::output(&series.root, &compare, (commits.join("\n") + "\n").as_bytes(), self.deadline)?;
        let mut history =
            History { checkout: &series.root, tip: old.commit().unwrap_or("HEAD^{none}"), blobs: None };
        for path in git::records(&paths).map(Path::new).collect::<BTreeSet<_>>() {
            let before = match (difference.files.get(path), Key::of_file(path)) {
                (Some(change), _) => change.old.clone(),
                (None, key) => key.map(|key| store.live(series, &key)).transpose()?.flatten(),
            };
            if !before.map_or(Ok(true), |it| history.leaves_to(session, &it))? {
                return Ok(());
            }
        }
        store.db.write(Keep::Activity, |tx| {
            let sql = "INSERT OR IGNORE INTO own_commits VALUES (?, ?, ?)";
            commits.iter().try_for_each(|commit| tx.run(sql, (commit, session.as_str(), point)).map(drop))
        })
    }
}
