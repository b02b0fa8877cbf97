//! Grounds on which a command that a rule is about may pass all the same. The caller looks whether they hold.

use std::path::{Path, PathBuf};

use super::extent::{self, Push};
use super::{Concern, Question, Refspec, Target, Verdict, call::Call, earlier::Earlier};
use crate::shell::{Word, listed, normalise};

/// Past this many, new folders, copies and fetches are not followed.
const MAX_FOLLOWED: usize = 32;

#[derive(Debug, Clone, PartialEq)]
pub enum Excuse {
    /// The target lies in a repository that the session made, or in one of `made`, which the command itself makes.
    Throwaway {
        target: Target,
        made: Vec<PathBuf>,
    },
    /// What only these branches have is among `copies`, or was squashed or rebased into another branch.
    Kept {
        folder: PathBuf,
        branches: Vec<String>,
        kept: Vec<String>,
        copies: Vec<Copied>,
    },
    Push(ForcedPush),
}

/// Commits that an earlier part of the command puts somewhere else.
#[derive(Debug, Clone, PartialEq)]
pub struct Copied {
    pub revision: String,
    /// The ref that it makes, which fails if that exists.
    pub new_ref: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ForcedPush {
    pub folder: PathBuf,
    pub push: Push,
    /// What is sent to each of its refs.
    pub sources: Vec<String>,
    /// It fails unless the remote is as it was last seen.
    pub has_lease: bool,
    /// The commits that `--force-with-lease=ref:commit` expects instead.
    pub expected: Vec<String>,
    /// An earlier part of the command may rewrite what is sent.
    pub is_rewritten: bool,
    /// The branches that an earlier part fetches, which renews their leases.
    pub fetched: Vec<String>,
}

/// What the earlier parts of a command have done that bears on an excuse.
#[derive(Default)]
pub(super) struct Grounds {
    /// Each new repository, and whether a `cd` into it is sure to work.
    repositories: Vec<(PathBuf, bool)>,
    has_linked: bool,
    /// Each with the folder that git ran in, and the name that keeps it.
    copies: Vec<(PathBuf, String, Copied)>,
    squashing: Vec<String>,
    fetched: Vec<String>,
    /// Every branch may have been fetched, or git's settings changed.
    is_lost: bool,
    may_have_switched: bool,
    may_have_rewritten: bool,
}

impl Grounds {
    pub fn note(&mut self, call: &Call, earlier: &Earlier) {
        self.has_linked |= call.program == "ln";
        self.is_lost |= extent::moves_git(call) || self.fetched.len() > MAX_FOLLOWED;
        self.may_have_switched |= !extent::stays_put(call);
        self.may_have_rewritten |=
            call.is_git("rebase reset pull") || call.is_git("commit") && call.options.has("--amend");
        if call.is_git("fetch pull") && !self.is_lost {
            let named = call.options.operands.get(1..).unwrap_or_default();
            let is_plain = |word: &Word| word.known().is_some_and(|name| !name.contains([':', '*', '+']));
            self.is_lost |=
                named.is_empty() || !named.iter().all(is_plain) || call.options.has("--all --multiple");
            self.fetched
                .extend(named.iter().map(|word| word.text.trim_start_matches("refs/heads/").to_owned()));
        }
        let is_followed = self.repositories.len() + self.copies.len() + self.squashing.len() < MAX_FOLLOWED;
        // A file's line may well not be reached.
        let is_sure = call.command.line.is_none() && !call.command.remote && call.folder.is_certain;
        if call.program == "git" && is_followed && is_sure && !call.wants_help() {
            self.note_repository(call);
            self.note_copy(call, earlier);
        }
        if call.is_git("tag branch") && call.options.has("-d -D --delete") {
            self.copies.retain(|(_, name, _)| call.options.operands.iter().all(|word| word.text != *name));
        }
    }

    fn note_repository(&mut self, call: &Call) {
        let named_for = |url: &Word| Word::new(url.file_name().trim_end_matches(".git"));
        let folder = match &call.options.operands[..] {
            _ if call.options.has("--separate-git-dir") => None,
            [] if call.is_git("init") => Some(Word::new(".")),
            [folder] if call.is_git("init") => Some(folder.clone()),
            [url] if call.is_git("clone") => Some(named_for(url)),
            [_, folder] if call.is_git("clone") => Some(folder.clone()),
            _ => None,
        };
        let made = folder.and_then(|folder| call.folder.resolve(&folder));
        self.repositories.extend(made.map(|path| (normalise(&path), call.is_git("init"))));
    }

    fn note_copy(&mut self, call: &Call, earlier: &Earlier) -> Option<()> {
        let (options, folder) = (&call.options, call.folder.path.as_deref()?);
        let operands: Vec<&str> = options.operands.iter().map(Word::known).collect::<Option<_>>()?;
        let head = earlier.branch.as_ref().map_or("HEAD", |branch| &branch.text);
        let mut keep = |revision: &str, name: &str, new_ref| {
            let revision = if revision == "HEAD" { head } else { revision }.to_owned();
            self.copies.push((folder.to_owned(), name.to_owned(), Copied { revision, new_ref }));
        };
        // With any other option, `git branch` and `git tag` list, rename or delete.
        let only_makes =
            call.command.arguments().iter().skip_while(|it| **it != call.subcommand).all(|word| {
                !word.text.starts_with('-') || listed("-q --quiet -f --force --no-track", &word.text)
            });
        match (call.subcommand.text.as_str(), &operands[..]) {
            (kind @ ("branch" | "tag"), [name, start @ ..]) if only_makes => {
                let full = format!("refs/{}/{name}", if kind == "tag" { "tags" } else { "heads" });
                keep(start.first().unwrap_or(&"HEAD"), name, (!options.has("-f --force")).then_some(full));
            }
            ("push", [_, refspecs @ ..]) if !options.has("-d --delete -n --dry-run") => {
                refspecs.iter().take(MAX_FOLLOWED).for_each(|it| keep(Refspec::read(it).source, "", None));
            }
            ("merge", [branch]) if options.has("--squash") => self.squashing.push((*branch).to_owned()),
            ("commit", []) if !options.has("--dry-run") => {
                self.squashing.drain(..).for_each(|it| keep(&it, "", None))
            }
            ("reset" | "checkout" | "switch" | "stash" | "restore" | "merge", _) => self.squashing.clear(),
            _ => {}
        }
        Some(())
    }

    pub fn excuses(&self, concern: &Concern, call: &Call, earlier: &Earlier) -> Vec<Excuse> {
        let rule = concern.judgement.rule.as_deref().unwrap_or_default();
        if concern.judgement.verdict != Verdict::Ask || !extent::is_confined(rule) || call.command.remote {
            return Vec::new();
        }
        // A throwaway repository can push to a real remote.
        if call.is_git("push send-pack") {
            return Vec::from_iter(
                (rule == "git.force-push").then(|| self.push(call)).flatten().map(Excuse::Push),
            );
        }
        [self.throwaway(&concern.question, call, earlier), self.kept(&concern.question, call)]
            .into_iter()
            .flatten()
            .collect()
    }

    fn throwaway(&self, question: &Question, call: &Call, earlier: &Earlier) -> Option<Excuse> {
        let is_untouched = |folder: &Path| earlier.moved_into(folder).is_some_and(|moved| moved.is_empty());
        let target = match (question.target(), call.folder.path.as_deref()) {
            _ if self.has_linked || !call.folder.is_certain || call.is_git("worktree") => return None,
            (Some(target), _) => target.clone(),
            (None, Some(folder)) if call.program == "git" && call.subcommand.known().is_some() => {
                is_untouched(folder).then(|| Target {
                    path: folder.into(),
                    pattern: None,
                    child: None,
                    selection: None,
                    mirror: None,
                })?
            }
            _ => return None,
        };
        // After `git clone a b; cd b;` a failed clone leaves the command where it started.
        let is_reached = |is_sure: bool| is_sure || call.command.folder.fallback.is_none();
        let made =
            self.repositories.iter().filter(|(folder, is_sure)| is_reached(*is_sure) && is_untouched(folder));
        Some(Excuse::Throwaway { target, made: made.map(|(folder, _)| folder.clone()).collect() })
    }

    fn kept(&self, question: &Question, call: &Call) -> Option<Excuse> {
        let Question::Unmerged { folder, branches, kept } = question else { return None };
        let is_named = |name: &String| call.options.operands.iter().any(|word| word.text == *name);
        let stays = |name: &String| !(branches.contains(name) || call.is_git("branch") && is_named(name));
        let copies = self.copies.iter().filter(|(made_in, name, _)| made_in == folder && stays(name));
        let copies = copies.map(|(.., copied)| copied.clone()).collect();
        Some(Excuse::Kept { folder: folder.clone(), branches: branches.clone(), kept: kept.clone(), copies })
    }

    fn push(&self, call: &Call) -> Option<ForcedPush> {
        let options = &call.options;
        if self.is_lost || !call.is_git("push") || options.has("-d --delete") {
            return None;
        }
        let extent = extent::of_call(call, !self.may_have_switched)?;
        let refspecs = options.operands.get(1..).unwrap_or_default();
        let mut sources: Vec<String> =
            refspecs.iter().map(|it| Refspec::read(&it.text).source.to_owned()).collect();
        sources.extend(refspecs.is_empty().then(|| "HEAD".to_owned()));
        // `--force` and `+` override a lease.
        let is_forced = options.has("-f --force") || refspecs.iter().any(|word| word.text.starts_with('+'));
        let expected =
            options.values("--force-with-lease").filter_map(|it| Some(it.text.split_once(':')?.1.to_owned()));
        Some(ForcedPush {
            folder: extent.folder,
            push: extent.push?,
            sources,
            has_lease: !is_forced,
            expected: expected.collect(),
            is_rewritten: self.may_have_rewritten || self.may_have_switched,
            fetched: self.fetched.clone(),
        })
    }
}
