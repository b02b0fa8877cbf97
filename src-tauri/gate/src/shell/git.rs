//! Follows git into what it really runs: an alias, a script that it is given, or a push that its settings widen.

use std::rc::Rc;

use super::{Command, Folder, Options, Word, git_settings::Settings, listed, walk::Walker, word::join};

/// Git ignores an alias with one of these names, so they cost no look at its settings.
const OWN_COMMANDS: &str = "add am annotate apply archive bisect blame branch bundle cat-file check-attr \
    check-ignore check-ref-format checkout checkout-index cherry cherry-pick clean clone commit commit-tree config \
    count-objects describe diff diff-files diff-index diff-tree difftool fast-export fast-import fetch \
    filter-branch for-each-ref format-patch fsck gc grep hash-object help init log ls-files ls-remote ls-tree \
    maintenance merge merge-base merge-file merge-tree mergetool mv name-rev notes pack-refs prune pull push \
    range-diff read-tree rebase reflog remote repack replace rerere reset restore rev-list rev-parse revert rm \
    send-pack shortlog show show-branch show-ref sparse-checkout stage stash status submodule switch symbolic-ref \
    tag update-index update-ref var verify-commit verify-tag version worktree write-tree";

impl Walker {
    pub(super) fn git(&mut self, command: &Command) {
        let global = Options::leading(command.arguments(), Options::GIT_VALUED);
        let Some((subcommand, rest)) = global.operands.split_first() else { return };
        let front = &command.words[..command.words.len() - global.operands.len()];
        let folder = global.values("-C").fold(command.folder.clone(), |folder, word| folder.enter(word));
        match subcommand.known() {
            _ if global.has("-h --help --version") => {}
            Some("rebase") => {
                self.scope.folder = folder;
                let options = Options::read(rest, "-x --exec");
                options.values("-x --exec").for_each(|script| self.child_shell(&script.text, &[]));
            }
            Some("submodule") => {
                if let Some(at) = rest.iter().position(|word| word.text == "foreach") {
                    self.scope.folder = Folder::default();
                    self.child_shell(&join(&Options::leading(&rest[at + 1..], "").operands), &[]);
                }
            }
            Some("push") => {
                let options = Options::read(rest, Options::GIT_PUSH_VALUED);
                if options.has("-n --dry-run -h --help -d --delete --mirror") {
                    return;
                }
                let Some(settings) = self.git_settings(command, &global, &folder) else {
                    return self.unknown_git(front);
                };
                for arguments in settings.widened_pushes(&options) {
                    self.start(&[front, &[Word::new("push")], &arguments].concat());
                }
            }
            Some(name) if listed(OWN_COMMANDS, name) => self.git_line.note(name, rest, &folder),
            Some(_) => match self.git_settings(command, &global, &folder) {
                Some(settings) => self.alias(&settings, front, &global.operands, &folder),
                None => self.unknown_git(front),
            },
            None => {}
        }
    }

    fn unknown_git(&mut self, front: &[Word]) {
        self.start(&[front, &[Word::unknown()]].concat());
    }

    /// `called` is the alias's name, and the words after it.
    fn alias(&mut self, settings: &Settings, front: &[Word], called: &[Word], folder: &Folder) {
        for alias in settings.aliases(&called[0].text) {
            match (alias.strip_prefix('!'), shlex::split(&alias.replace('#', "\\#"))) {
                (Some(script), _) if Word::new(script).known().is_some() => self.in_subshell(|walker| {
                    // It runs at the top of the checkout, and the git that it starts inherits `-c`.
                    let top = settings.checkout().filter(|_| folder.path.is_some()).map(Rc::from);
                    walker.scope.folder = Folder { path: top.or(folder.path.clone()), ..folder.clone() };
                    walker.export_all(settings.as_inherited().as_slice());
                    walker.child_shell(
                        &(script.to_owned() + if called.len() > 1 { " \"$@\"" } else { "" }),
                        called,
                    );
                }),
                (None, Some(words)) => {
                    let words: Vec<Word> = words.into_iter().map(Word::new).collect();
                    self.start(&[front, &words, &called[1..]].concat());
                }
                _ => self.unknown_git(front),
            }
        }
    }
}

impl Settings {
    /// The arguments of each push that forces or deletes, and that this one amounts to.
    fn widened_pushes(&self, options: &Options) -> Vec<Vec<Word>> {
        let named = options.operands.first().or(options.value("--repo"));
        let given = options.operands.get(1..).unwrap_or_default();
        let mut pushes = Vec::new();
        for remote in self.remotes(named) {
            if self.values(&format!("remote.{remote}.mirror")).iter().any(|value| is_true(value)) {
                pushes.push(["--mirror", remote].map(Word::new).to_vec());
                continue;
            }
            let key = format!("remote.{remote}.push");
            let risky = self.every(&key).filter(|it| it.starts_with(['+', ':']) && *it != ":");
            let refspecs: Vec<String> = match given {
                [] if options.has("--all --branches --tags") => Vec::new(),
                [] => risky.map(str::to_owned).collect(),
                _ => risky.flat_map(|it| given.iter().filter_map(|name| self.mapped(it, name))).collect(),
            };
            if !refspecs.is_empty() {
                pushes.push([remote.to_owned()].into_iter().chain(refspecs).map(Word::new).collect());
            }
        }
        pushes
    }

    /// A ref that is named alone is pushed by the configured refspec that matches it.
    fn mapped(&self, configured: &str, name: &Word) -> Option<String> {
        let (source, destination) = configured.strip_prefix('+')?.split_once(':')?;
        if name.text.starts_with('+') || name.text.contains(':') {
            return None;
        }
        let Some(name) = name.known() else { return Some(configured.to_owned()) };
        let tag = (!self.knows_branch(name)).then(|| format!("refs/tags/{name}"));
        [name.to_owned(), format!("refs/heads/{name}")].into_iter().chain(tag).find_map(|full| {
            let rest = match source.split_once('*') {
                Some((start, end)) => full.strip_prefix(start)?.strip_suffix(end)?,
                None => full.strip_prefix(source).filter(|rest| rest.is_empty())?,
            };
            Some(format!("+{full}:{}", destination.replacen('*', rest, 1)))
        })
    }
}

fn is_true(value: &str) -> bool {
    !value.is_empty() && !listed("false no off 0", &value.to_ascii_lowercase())
}
