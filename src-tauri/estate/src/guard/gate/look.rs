//! One look at the world on behalf of one command, under one deadline.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{collections::HashMap, rc::Rc};

use watchbill_gate::{Answer, Excuse, Place, Question};

use super::{disposable::Output, repository::Entry, targets::real};
use crate::sys::git;

const TIME_LIMIT: Duration = Duration::from_secs(3);

/// Time ran out, or git or the file system gave no answer.
pub(crate) struct CannotTell;

/// A few words on the first thing found to be at stake, if anything is.
pub(crate) type Finding = Result<Option<String>, CannotTell>;

pub(crate) struct Look<'a> {
    pub place: &'a Place,
    /// Each checkout's status, read once.
    pub statuses: RefCell<HashMap<PathBuf, Rc<[Entry]>>>,
    pub outputs: RefCell<HashMap<PathBuf, Output>>,
    pub linked_settings: OnceCell<Vec<PathBuf>>,
    resolved: OnceCell<Place>,
    deadline: Instant,
}

impl<'a> Look<'a> {
    pub fn new(place: &'a Place) -> Self {
        Self::until(place, Instant::now() + TIME_LIMIT)
    }

    pub fn until(place: &'a Place, deadline: Instant) -> Self {
        Self {
            place,
            statuses: RefCell::default(),
            outputs: RefCell::default(),
            linked_settings: OnceCell::new(),
            resolved: OnceCell::new(),
            deadline,
        }
    }

    pub fn answer(&self, question: &Question) -> Answer {
        let finding = match question {
            Question::Settled | Question::Pushed { .. } | Question::Adrift => return Answer::AtStake(None),
            Question::Unknowable => Err(CannotTell),
            Question::IfMissing { folder, .. } if folder.is_dir() => Ok(None),
            Question::IfMissing { then, .. } => return self.answer(then),
            Question::Scripted { then } if self.stays_in_checkout(then) => Ok(None),
            Question::Scripted { then } => match self.answer(then) {
                Answer::Unknown => Ok(None),
                answer => return answer,
            },
            Question::Oversized { target } => self.oversized(target),
            Question::Reaches { target, ground, tree } => self.reaches(target, *ground, *tree),
            Question::HookSettings { target, tree } => self.hook_settings(target, *tree),
            Question::Arrives(arrival) => self.arrives(arrival),
            Question::TurnsHooksOff { file } => self.turns_hooks_off(file),
            Question::Unsaved { target, tree } => self.unsaved(target, *tree),
            Question::Settings { target } => self.settings(target),
            Question::Uncommitted { folder, revision, paths, staged } => {
                self.uncommitted(folder, revision.as_deref(), paths, *staged)
            }
            Question::Untracked { folder, sweep } => self.untracked(folder, sweep),
            Question::Unmerged { folder, branches, kept } => self.unmerged(folder, branches, kept),
            Question::Stashed { folder, pushed, .. } => {
                match pushed.iter().map(|it| self.answer(it)).find(|it| *it != Answer::Nothing) {
                    Some(answer) => return answer,
                    None => self.stashed(folder),
                }
            }
            Question::Worktree { folder, name } => self.worktree(folder, name),
        };
        match finding {
            Ok(None) => Answer::Nothing,
            Ok(found) => Answer::AtStake(found),
            Err(CannotTell) => Answer::Unknown,
        }
    }

    /// Why the command may pass, if the excuse holds. One that can't be checked does not.
    pub fn excuse(&self, excuse: &Excuse) -> Option<String> {
        self.in_time().ok()?;
        match excuse {
            Excuse::Throwaway { target, made } => self.throwaway(target, made),
            Excuse::Kept { folder, branches, kept, copies } => self.kept(folder, branches, kept, copies),
            Excuse::Push(push) => self.harmless_push(push),
        }
    }

    /// What git prints, or `None` if it fails.
    pub fn git_text(&self, folder: &Path, arguments: &[&str]) -> Option<String> {
        Some(String::from_utf8_lossy(&self.git(folder, arguments).ok()?).trim_end().to_owned())
    }

    pub fn in_time(&self) -> Result<(), CannotTell> {
        if Instant::now() < self.deadline { Ok(()) } else { Err(CannotTell) }
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub fn git(&self, folder: &Path, arguments: &[&str]) -> Result<Vec<u8>, CannotTell> {
        self.in_time()?;
        // A repository's own settings could otherwise have `git status` start a program.
        git::run(folder, &[&["-c", "core.fsmonitor=false"], arguments].concat()).ok_or(CannotTell)
    }

    /// The place with its links resolved: settings files are often links into a dotfiles repository.
    pub fn resolved(&self) -> &Place {
        self.resolved.get_or_init(|| Place {
            cwd: real(&self.place.cwd),
            home: real(&self.place.home),
            protected: self.place.protected.iter().map(|path| real(path)).collect(),
            ..self.place.clone()
        })
    }

    /// A path as the owner would write it.
    pub fn show(&self, path: &Path) -> String {
        let place = self.resolved();
        match (path.strip_prefix(&place.cwd), path.strip_prefix(&place.home)) {
            (Ok(near), _) if !near.as_os_str().is_empty() => near.display().to_string(),
            (_, Ok(own)) if own.as_os_str().is_empty() => "the home folder".to_owned(),
            (_, Ok(own)) => format!("~/{}", own.display()),
            _ => path.display().to_string(),
        }
    }
}

/// The first finding among several.
pub(super) fn first<T>(items: impl IntoIterator<Item = T>, find: impl FnMut(T) -> Finding) -> Finding {
    items.into_iter().map(find).find_map(Result::transpose).transpose()
}
