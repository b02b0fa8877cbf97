//! Git commands that throw away work that was never committed.

use super::{ANY, Call, Earlier, Examples, Form, Question, Rule, Verdict, files::moved_into};
use crate::shell::{Command, Word, listed};
use crate::{Sweep, changes};

pub(super) const GIT: Form = Form { programs: "git", ..ANY };

pub(super) const RULES: &[Rule] = &[
    Rule {
        id: "git.reset-hard",
        verdict: Verdict::Ask,
        reason: "It throws away uncommitted changes.",
        safer: "Commit or `git stash` them first, or use `git reset --keep`.",
        act: "hard reset",
        forms: &[
            Form { verbs: &["reset"], with: "--hard", stakes: whole_tree, ..GIT },
            Form { verbs: &["read-tree"], with: "--reset", stakes: tree_if_updating, ..GIT },
        ],
        examples: Examples {
            stops: &[
                "git reset --hard",
                "git reset HEAD --har",
                "git-reset --hard",
                "git read-tree --reset -u HEAD",
            ],
            passes: &["git reset --soft HEAD~1", "git reset --keep HEAD~1", "git stash && git reset --hard"],
        },
    },
    Rule {
        id: "git.discard-changes",
        verdict: Verdict::Ask,
        reason: "It overwrites files that have uncommitted changes.",
        safer: "Keep the changes with `git stash`, or undo only your own edits.",
        act: "discarding changes",
        forms: &[
            Form { verbs: &["checkout"], without: "--ours --theirs", stakes: checkout, ..GIT },
            Form { verbs: &["switch"], with: "-f --force --discard-changes", stakes: whole_tree, ..GIT },
            Form { verbs: &["restore"], without: "--ours --theirs", stakes: restore, ..GIT },
            Form {
                verbs: &["rm"],
                with: "-f --force",
                without: "--cached -n --dry-run",
                stakes: named_paths,
                ..GIT
            },
            Form {
                verbs: &["checkout-index"],
                with: "-f --force",
                without: "--prefix",
                stakes: named_paths,
                ..GIT
            },
            Form { verbs: &["submodule", "deinit update"], with: "-f --force", stakes: submodules, ..GIT },
            Form {
                verbs: &["apply"],
                with: "-R --reverse",
                without: "--check --cached --stat",
                stakes: own_diff,
                ..GIT
            },
        ],
        examples: Examples {
            stops: &[
                "git checkout .",
                "git checkout HEAD src",
                "git switch -f feature",
                "git restore -SW src",
                "git rm -rf src",
            ],
            passes: &[
                "git checkout feature",
                "git restore docs",
                "git restore -S .",
                "git rm -r --cached src",
            ],
        },
    },
    Rule {
        id: "git.clean",
        verdict: Verdict::Ask,
        reason: "It deletes untracked files, of which git has no copy.",
        safer: "List them with `git clean -n` and delete only your own by name, or use `git stash -u`.",
        act: "deleting untracked files",
        forms: &[Form { verbs: &["clean"], without: "-n --dry-run", stakes: clean, ..GIT }],
        examples: Examples {
            stops: &["git clean -f", "git clean -fX", "git clean --force -d ."],
            passes: &[
                "git clean -fdn",
                "git clean -fd docs",
                "git clean -fdx target",
                "git clean -f -e notes.txt -e '*.py'",
            ],
        },
    },
    Rule {
        id: "git.drop-stash",
        verdict: Verdict::Ask,
        reason: "It deletes stashed work.",
        safer: "Leave the stash, or use `git stash pop`, which drops it only once it is applied.",
        act: "dropping the stash",
        forms: &[Form { verbs: &["stash", "drop clear"], stakes: stash, ..GIT }],
        examples: Examples {
            stops: &["git stash drop -q stash@{0}", "git stash clear"],
            passes: &["git stash list", "git stash -m drop"],
        },
    },
    Rule {
        id: "git.remove-worktree",
        verdict: Verdict::Ask,
        reason: "It deletes a worktree that holds unsaved work.",
        safer: "Commit the work there, then remove the worktree without `--force`.",
        act: "removing the worktree",
        forms: &[Form { verbs: &["worktree", "remove"], with: "-f --force", stakes: worktree, ..GIT }],
        examples: Examples {
            stops: &["git worktree remove --force \"$TREE\""],
            passes: &["git worktree remove ../old", "git worktree prune"],
        },
    },
    Rule {
        id: "git.unknown-command",
        verdict: Verdict::Ask,
        reason: "It runs a git command that could destroy work.",
        safer: "Write the git command out in full.",
        act: "running an unknown git command",
        forms: &[Form {
            stakes: |call, _| {
                Vec::from_iter(call.subcommand.known().is_none().then_some(Question::Unknowable))
            },
            ..GIT
        }],
        examples: Examples { stops: &["git $ACTION --hard"], passes: &["action=status; git $action"] },
    },
];

/// `None` if any of them is unknown.
pub(super) fn texts(words: &[Word]) -> Option<Vec<String>> {
    words.iter().map(|word| word.known().map(str::to_owned)).collect()
}

fn uncommitted(
    call: &Call,
    earlier: &Earlier,
    revision: Option<&Word>,
    paths: &[Word],
    staged: bool,
) -> Vec<Question> {
    if earlier.has_saved_changes(call) {
        return Vec::new();
    }
    let question = call.in_repository(|folder| {
        // Paths that can't be known may be any, so the whole tree is looked at.
        let paths = texts(paths).filter(|_| !call.options.has("--pathspec-from-file")).unwrap_or_default();
        let revision = revision.and_then(Word::known).map(str::to_owned);
        let staged = staged || earlier.has_unstaged;
        (!earlier.has_restored).then_some(Question::Uncommitted { folder, revision, paths, staged })
    });
    vec![question]
}

fn whole_tree(call: &Call, earlier: &Earlier) -> Vec<Question> {
    uncommitted(call, earlier, None, &[], true)
}

fn tree_if_updating(call: &Call, earlier: &Earlier) -> Vec<Question> {
    if call.options.has("-u") { whole_tree(call, earlier) } else { Vec::new() }
}

fn named_paths(call: &Call, earlier: &Earlier) -> Vec<Question> {
    uncommitted(call, earlier, None, &call.options.operands, true)
}

/// `git diff | git apply -R` is a checkout by another name.
fn own_diff(call: &Call, earlier: &Earlier) -> Vec<Question> {
    let source = call.command.stdin.as_deref().and_then(|patch| changes::origin(patch, call.script));
    match source.filter(|source| source.program() == "git").map(Command::arguments) {
        Some([verb, rest @ ..]) if verb.text == "diff" => {
            let named = crate::shell::Options::read(rest, "").operands;
            uncommitted(call, earlier, named.first(), named.get(1..).unwrap_or_default(), true)
        }
        _ => Vec::new(),
    }
}

fn submodules(call: &Call, _: &Earlier) -> Vec<Question> {
    let paths = texts(&call.options.operands[1..]).filter(|paths| !paths.is_empty());
    vec![call.in_repository(|folder| {
        Some(Question::Uncommitted { folder, revision: None, paths: paths?, staged: true })
    })]
}

fn restore(call: &Call, earlier: &Earlier) -> Vec<Question> {
    let staged = call.options.has("-S --staged");
    if staged && !call.options.has("-W --worktree") {
        return Vec::new();
    }
    uncommitted(call, earlier, None, &call.options.operands, staged)
}

fn checkout(call: &Call, earlier: &Earlier) -> Vec<Question> {
    let options = &call.options;
    match (options.before_dashes, options.operands.as_slice()) {
        (Some(at), operands) if at < operands.len() => {
            uncommitted(call, earlier, None, &operands[at..], at > 0)
        }
        _ if options.has("--pathspec-from-file") => whole_tree(call, earlier),
        (None, [first, rest @ ..]) if !rest.is_empty() || is_surely_path(first) => {
            uncommitted(call, earlier, Some(first), rest, false)
        }
        _ if options.has("-f --force")
            || options.operands.iter().any(|word| lists_changed_files(word, call)) =>
        {
            whole_tree(call, earlier)
        }
        // Most likely a branch, which is worth no interruption where it can't be checked.
        (None, [only]) if !options.has("-b -B --orphan") && only.known().is_some() => {
            let mut questions = uncommitted(call, earlier, Some(only), &[], false);
            questions.retain(|question| matches!(question, Question::Uncommitted { .. }));
            questions
        }
        _ => Vec::new(),
    }
}

fn lists_changed_files(word: &Word, call: &Call) -> bool {
    let lists =
        |command: &Command| command.arguments().iter().any(|word| listed("diff ls-files status", &word.text));
    changes::origin(word, call.script).is_some_and(lists)
}

/// Spellings that no branch can have, and the endings of source files.
fn is_surely_path(word: &Word) -> bool {
    let text = word.text.as_str();
    text.starts_with(['.', '/', ':'])
        || text.ends_with('/')
        || text.contains('*')
        || text.rsplit_once('.').is_some_and(|(_, ending)| {
            listed("rs py js ts tsx jsx go rb java c h cpp md json toml lock", ending)
        })
}

fn clean(call: &Call, earlier: &Earlier) -> Vec<Question> {
    let given = &call.options;
    if earlier.has_saved_untracked(call) && !given.has("-x -X") {
        return Vec::new();
    }
    let mut options: Vec<String> =
        given.values("-e --exclude").map(|pattern| format!("--exclude={pattern}")).collect();
    options.extend(given.has("-X").then(|| "--ignored".to_owned()));
    options.extend((!given.has("-x")).then(|| "--exclude-standard".to_owned()));
    let folders = given.has("-d") || !given.operands.is_empty();
    let paths = texts(&given.operands).unwrap_or_default();
    let sweep = Sweep { options, paths, folders, repositories: given.count("-f --force") > 1 };
    let is_as_seen = !earlier.has_restored && !earlier.has_unstaged;
    let mut questions =
        vec![call.in_repository(|folder| is_as_seen.then_some(Question::Untracked { folder, sweep }))];
    questions.extend(call.folder.path.iter().flat_map(|folder| moved_into(folder, call, earlier)));
    questions
}

fn stash(call: &Call, earlier: &Earlier) -> Vec<Question> {
    if earlier.has_stashed && earlier.stashed.is_none() {
        return vec![Question::Settled];
    }
    let named = call.options.operands.get(1).map_or(Some("0"), Word::known);
    let entry = named.filter(|_| call.operand(0) == "drop").map(str::to_owned);
    let pushed = earlier.stashed.clone().unwrap_or_default();
    vec![call.in_repository(|folder| Some(Question::Stashed { folder, entry, pushed }))]
}

fn worktree(call: &Call, _: &Earlier) -> Vec<Question> {
    let ask = |word: &Word| {
        let name = word.known().filter(|_| word.pattern.is_none());
        call.in_repository(|folder| Some(Question::Worktree { folder, name: name?.to_owned() }))
    };
    call.options.operands.iter().skip(1).map(ask).collect()
}
