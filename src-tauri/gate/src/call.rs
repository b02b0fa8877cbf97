//! One command as the rules see it: its program, subcommand, options and the files that it changes.

use std::path::PathBuf;

use super::Question;
use super::changes::{self, Change};
use crate::shell::{Command, Folder, Options, Script, Word, listed};

/// The options that take a value, by program or git subcommand. Without this a value would pass for an operand.
const VALUED: &[(&str, &str, &str)] = &[
    ("git", "push", Options::GIT_PUSH_VALUED),
    ("git", "checkout", "-b -B --orphan --conflict --pathspec-from-file"),
    ("git", "switch", "-c -C --create --orphan --conflict"),
    ("git", "restore", "-s --source --conflict --pathspec-from-file"),
    ("git", "clone", "-b --branch -c --config -o --origin --depth --reference --filter"),
    ("git", "init", "-b --initial-branch --template --object-format --separate-git-dir"),
    ("git", "clean", "-e --exclude"),
    ("git", "branch", "-u --set-upstream-to --format --sort"),
    ("git", "commit", "-m --message -F --file -C -c -t --author --date --fixup --squash --trailer"),
    ("git", "stash merge update-ref", "-m --message"),
    ("git", "gc prune reflog", "--expire --expire-unreachable"),
    ("cp mv ln install", "", "-t --target-directory -S --suffix -m --mode -o --owner -g --group"),
    ("mkdir", "", "-m --mode"),
    ("touch", "", "-d --date -r --reference -t"),
    ("truncate", "", "-s --size -r --reference"),
    ("shred", "", "-n --iterations -s --size --random-source"),
    ("sed gsed", "", "-e --expression -f --file -l -i?"),
    ("perl ruby", "", "-e -E -I -M? -m? -i?"),
    ("awk gawk", "", "-i -f -v -F"),
    ("sort", "", "-o --output -k -t -T -S"),
    ("curl", "", "-o --output -X -H -d -u -A -F -w -T -b -c -e -m -x"),
    ("wget", "", "-O --output-document -o -P -U"),
    ("tar", "", "-C --directory -f --file"),
    ("unzip", "", "-d"),
    ("patch", "", "-p -i --input -d -o"),
    (
        "rsync",
        "",
        "-e --rsh -f --filter --exclude --include --exclude-from --include-from --files-from --chmod",
    ),
    ("sqlite3", "", "-cmd -init -separator -newline -nullvalue"),
    ("crontab", "", "-u"),
    ("watchbill", "", "--epoch --host --folder"),
    (
        "redis-cli valkey-cli keydb-cli",
        "",
        "-h -p -a -n -u -s -r -i -d --user --pass --cacert --cert --key --sni",
    ),
];

const CHANGES_CHECKOUT: &str = "add am apply checkout checkout-index cherry-pick clean commit filter-branch \
    filter-repo merge mv pull read-tree rebase reset restore revert rm switch update-index";

pub struct Call<'a> {
    pub command: &'a Command,
    pub script: &'a Script,
    /// With a variant dropped: `mkfs` for `mkfs.ext4`, `git` for `git-reset`.
    pub program: &'a str,
    /// git's subcommand, which is not among the operands.
    pub subcommand: Word,
    pub options: Options,
    /// The working folder, after `git -C`.
    pub folder: Folder,
    pub changes: Vec<Change>,
}

impl<'a> Call<'a> {
    pub(super) fn new(command: &'a Command, script: &'a Script) -> Self {
        let mut call = Self {
            command,
            script,
            // A package runner takes `prisma@5` or `twine==6`.
            program: command.program().split(['@', '=']).next().unwrap_or_default(),
            subcommand: Word::default(),
            options: Options::default(),
            folder: command.folder.clone(),
            changes: Vec::new(),
        };
        let mut arguments = command.arguments();
        let global;
        if call.program.starts_with("mkfs.") {
            call.program = "mkfs";
        } else if let Some(subcommand) = call.program.strip_prefix("git-") {
            (call.program, call.subcommand) = ("git", Word::new(subcommand));
        } else if call.program == "git" {
            global = Options::leading(arguments, Options::GIT_VALUED);
            call.folder = git_folder(command, &global);
            if let Some((subcommand, rest)) =
                global.operands.split_first().filter(|_| !global.has("-h --help --version"))
            {
                (call.subcommand, arguments) = (subcommand.clone(), rest);
            }
        }
        let is_for_this = |(programs, subcommands, _): &&(&str, &str, &str)| {
            listed(programs, call.program)
                && (subcommands.is_empty() || listed(subcommands, &call.subcommand.text))
        };
        call.options = Options::read(arguments, VALUED.iter().find(is_for_this).map_or("", |entry| entry.2));
        call.changes = changes::of(&call);
        call
    }

    pub(super) fn is_git(&self, subcommands: &str) -> bool {
        self.program == "git" && listed(subcommands, &self.subcommand.text)
    }

    pub(super) fn says(&self, phrases: &str) -> bool {
        super::phrase::starts(self.command.arguments(), phrases)
    }

    pub(super) fn operand(&self, at: usize) -> &str {
        self.options.operands.get(at).map_or("", |word| &word.text)
    }

    pub(super) fn wants_help(&self) -> bool {
        self.options.has("--help") || self.program == "git" && self.options.has("-h")
    }

    pub(super) fn changes_checkout(&self) -> bool {
        let only_looks = self.wants_help()
            || self.options.has("--dry-run")
            || self.is_git("add clean mv rm") && self.options.has("-n")
            || self.is_git("apply")
                && self.options.has("--check --stat --numstat")
                && !self.options.has("--apply");
        let changes = self.is_git(CHANGES_CHECKOUT)
            || self.is_git("stash") && !listed("list show drop clear create store", self.operand(0))
            || self.is_git("submodule") && listed("add update deinit", self.operand(0))
            || self.is_git("bisect sparse-checkout") && !listed("log view list", self.operand(0));
        changes && !only_looks
    }

    /// A question about the repository that git would work on, if that can be told. `ask` gives `None`
    /// where it lacks something else.
    pub(super) fn in_repository(&self, ask: impl FnOnce(PathBuf) -> Option<Question>) -> Question {
        match self.folder.path.as_deref().and_then(|folder| ask(folder.into())) {
            Some(_) if self.command.remote => Question::Unknowable,
            Some(_) if !self.folder.is_certain => Question::Adrift,
            Some(question) => question,
            None => Question::Unknowable,
        }
    }
}

fn git_folder(command: &Command, global: &Options) -> Folder {
    let folder = global.values("-C").fold(command.folder.clone(), |folder, word| folder.enter(word));
    let setting = |option, variable: &str| {
        let mut assigned = command.environment.iter().filter_map(|word| word.text.strip_prefix(variable));
        global.value(option).cloned().or_else(|| assigned.next_back().map(Word::new))
    };
    match (setting("--git-dir", "GIT_DIR="), setting("--work-tree", "GIT_WORK_TREE=")) {
        (None, None) => folder,
        (Some(repository), tree) => {
            let tree = tree.map_or_else(|| folder.clone(), |tree| folder.enter(&tree));
            let is_its_own = tree.enter(&Word::new(".git")).path == folder.enter(&repository).path;
            if is_its_own { tree } else { Folder::default() }
        }
        (None, Some(_)) => Folder::default(),
    }
}
