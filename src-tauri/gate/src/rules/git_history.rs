//! Git commands that lose commits, here or on a remote.

use super::git::{GIT, texts};
use super::{Call, Earlier, Examples, Form, Question, Rule, Verdict, settled_if};
use crate::changes;
use crate::shell::{Word, listed};

const PUSH: Form = Form { verbs: &["push"], without: "-n --dry-run", ..GIT };

pub(super) const RULES: &[Rule] = &[
    Rule {
        id: "git.force-push",
        verdict: Verdict::Ask,
        reason: "It rewrites history on the remote, which can erase other people's commits.",
        safer: "Pull or rebase and push normally, or push to a new branch.",
        act: "force push",
        forms: &[
            Form {
                with: "-f --force --force-with-lease --mirror",
                stakes: |call, _| pushed_if(call, true),
                ..PUSH
            },
            Form {
                stakes: |call, _| {
                    pushed_if(call, call.options.operands.iter().any(|word| word.text.starts_with('+')))
                },
                ..PUSH
            },
            Form { verbs: &["send-pack"], with: "-f --force --mirror", ..PUSH },
        ],
        examples: Examples {
            stops: &[
                "git push -uf origin main",
                "git push origin main --force-w",
                "git push origin +HEAD:main",
                "git push --mirror",
            ],
            passes: &[
                "git push -fn",
                "git push -o force origin main",
                "git push --force --no-force",
                "git push --force-if-includes",
            ],
        },
    },
    Rule {
        id: "git.delete-remote-ref",
        verdict: Verdict::Ask,
        reason: "It deletes a branch or tag on the remote.",
        safer: "Leave it there, and tell the owner that it can go.",
        act: "deleting from the remote",
        forms: &[
            Form { with: "-d --delete --prune", stakes: |call, _| pushed_if(call, true), ..PUSH },
            Form {
                stakes: |call, _| {
                    pushed_if(
                        call,
                        call.options
                            .operands
                            .iter()
                            .any(|word| word.text.len() > 1 && word.text.starts_with(':')),
                    )
                },
                ..PUSH
            },
        ],
        examples: Examples {
            stops: &["git push -d origin old", "git push origin :refs/tags/v1", "git push --prune origin"],
            passes: &["git push origin main:release", "git push origin :", "git fetch --prune"],
        },
    },
    Rule {
        id: "git.delete-branch",
        verdict: Verdict::Ask,
        reason: "It deletes a branch whose commits are on no other branch.",
        safer: "Merge or push the branch first, or use `git branch -d`, which checks that.",
        act: "deleting the branch",
        forms: &[
            Form {
                verbs: &["branch"],
                with: "-D -d --delete",
                without: "-r --remotes",
                stakes: deleted_branches,
                ..GIT
            },
            Form { verbs: &["update-ref"], with: "-d", stakes: updated_ref, ..GIT },
        ],
        examples: Examples {
            stops: &[
                "git branch -df feature",
                "git branch --delete --force merged feature",
                "git update-ref -d refs/heads/feature",
            ],
            passes: &[
                "git branch -d feature",
                "git branch -D no-such-branch",
                "git merge feature && git branch -D feature",
            ],
        },
    },
    Rule {
        id: "git.drop-commits",
        verdict: Verdict::Ask,
        reason: "It moves a branch away from commits that are on no other branch.",
        safer: "Keep them first with `git branch <name>`, or undo them with `git revert`.",
        act: "dropping commits",
        forms: &[
            Form { verbs: &["reset"], with: "--hard", stakes: reset, ..GIT },
            Form {
                verbs: &["branch"],
                with: "-f --force -M -C",
                without: "-d -D --delete",
                stakes: forced_branch,
                ..GIT
            },
            Form { verbs: &["checkout switch"], with: "-B -C", stakes: recreated_branch, ..GIT },
            Form { verbs: &["update-ref"], without: "-d", stakes: updated_ref, ..GIT },
        ],
        examples: Examples {
            stops: &["git branch -f feature main", "git checkout -B feature", "git branch -M merged feature"],
            passes: &["git branch -f merged feature", "git checkout -B fresh", "git branch -M main"],
        },
    },
    Rule {
        id: "git.rewrite-history",
        verdict: Verdict::Ask,
        reason: "It rewrites the repository's whole history.",
        safer: "Do it in a fresh clone, and let the owner look at the result.",
        act: "rewriting history",
        forms: &[Form {
            verbs: &["filter-branch filter-repo"],
            without: "--analyze --dry-run --version",
            ..GIT
        }],
        examples: Examples {
            stops: &["git filter-branch --tree-filter 'rm x' HEAD"],
            passes: &["git filter-repo --analyze"],
        },
    },
    Rule {
        id: "git.erase-recovery",
        verdict: Verdict::Ask,
        reason: "It erases the records from which lost commits can be recovered.",
        safer: "Use plain `git gc`, which keeps recent ones.",
        act: "erasing recovery data",
        forms: &[
            Form { verbs: &["reflog", "expire delete drop"], without: "-n --dry-run", ..GIT },
            Form { verbs: &["prune"], without: "-n --dry-run", ..GIT },
            Form {
                verbs: &["gc"],
                stakes: |call, _| {
                    settled_if(call.options.values("--prune").any(|age| listed("now all", &age.text)))
                },
                ..GIT
            },
        ],
        examples: Examples {
            stops: &["git gc --aggressive --prune=now", "git prune"],
            passes: &["git gc", "git reflog", "git prune -n"],
        },
    },
];

/// It is stopped whatever it would lose. Where it goes is only named so that the loss can be measured.
fn pushed_if(call: &Call, condition: bool) -> Vec<Question> {
    let options = &call.options;
    let question = call.in_repository(|folder| {
        let mut operands = texts(&options.operands)?.into_iter();
        let (remote, colon) = (operands.next(), if options.has("-d --delete") { ":" } else { "" });
        let refspecs = operands.map(|name| format!("{colon}{name}")).collect();
        let is_wide = options.has("--all --branches --mirror --tags --prune --repo");
        (!is_wide).then_some(Question::Pushed { folder, remote, refspecs })
    });
    let question = if matches!(question, Question::Pushed { .. }) { question } else { Question::Settled };
    Vec::from_iter(condition.then_some(question))
}

fn unmerged(call: &Call, earlier: &Earlier, branches: &[Word], kept: &[Word]) -> Vec<Question> {
    let question = call.in_repository(|folder| {
        let kept = [texts(kept).unwrap_or_default(), earlier.merged.clone()].concat();
        Some(Question::Unmerged {
            folder,
            branches: [texts(branches)?, earlier.deleted_branches.clone()].concat(),
            kept,
        })
    });
    vec![question]
}

fn deleted_branches(call: &Call, earlier: &Earlier) -> Vec<Question> {
    let is_listed_as_merged = |word: &Word| {
        changes::origin(word, call.script).is_some_and(|list| {
            list.program() == "git" && list.arguments().iter().any(|word| word.text.starts_with("--merged"))
        })
    };
    let branches: Vec<Word> =
        call.options.operands.iter().filter(|word| !is_listed_as_merged(word)).cloned().collect();
    if branches.is_empty() || !call.options.has("-D -f --force") {
        return Vec::new();
    }
    // A commit made earlier in the command is not there yet to be counted.
    if earlier.has_left_commit && earlier.merged.is_empty() {
        vec![Question::Unknowable]
    } else {
        unmerged(call, earlier, &branches, &[])
    }
}

fn reset(call: &Call, earlier: &Earlier) -> Vec<Question> {
    let Some(to) = call.options.operands.first().filter(|word| !listed("HEAD @", &word.text)) else {
        return Vec::new();
    };
    if earlier.has_committed {
        return vec![Question::Unknowable];
    }
    match &earlier.branch {
        Some(branch) => {
            let from_branch =
                to.text.strip_prefix("HEAD").or(to.text.strip_prefix("@").filter(|rest| !rest.is_empty()));
            let to = from_branch.map_or_else(
                || to.clone(),
                |rest| {
                    Word::new(format!(
                        "{}{}{rest}",
                        branch.text,
                        if rest.starts_with('{') { "@" } else { "" }
                    ))
                },
            );
            unmerged(call, earlier, std::slice::from_ref(branch), &[to])
        }
        None => unmerged(call, earlier, &[Word::new("HEAD")], std::slice::from_ref(to)),
    }
}

fn moved(call: &Call, earlier: &Earlier, branch: Option<&Word>, to: Option<&Word>) -> Vec<Question> {
    let to = to.cloned().unwrap_or_else(|| Word::new("HEAD"));
    branch.map_or_else(Vec::new, |branch| unmerged(call, earlier, std::slice::from_ref(branch), &[to]))
}

fn forced_branch(call: &Call, earlier: &Earlier) -> Vec<Question> {
    let operands = &call.options.operands;
    if call.options.has("-m -M --move -c -C --copy") {
        moved(call, earlier, operands.last(), operands.first().filter(|_| operands.len() > 1))
    } else {
        moved(call, earlier, operands.first(), operands.get(1))
    }
}

fn recreated_branch(call: &Call, earlier: &Earlier) -> Vec<Question> {
    moved(call, earlier, call.options.value("-B -C"), call.options.operands.first())
}

fn updated_ref(call: &Call, earlier: &Earlier) -> Vec<Question> {
    let name = call.operand(0);
    let Some(branch) = name.strip_prefix("refs/heads/").or((name == "HEAD").then_some(name)) else {
        return Vec::new();
    };
    let kept = if call.options.has("-d") { None } else { call.options.operands.get(1..2) };
    unmerged(call, earlier, &[Word::new(branch)], kept.unwrap_or_default())
}
