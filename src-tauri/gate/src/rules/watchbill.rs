//! Keeps a session from altering Watchbill's own records and hooks. Reading them is fine.

use super::{ANY, Call, Earlier, Examples, Form, Question, Rule, Verdict, machine::reaches, settled_if};
use crate::{Target, changes::Change, paths::ProtectedPlace, shell::listed};

pub(super) const RULES: &[Rule] = &[
    Rule {
        id: "watchbill.alter",
        verdict: Verdict::Deny,
        reason: "It alters Watchbill's database, or the settings that hold its hooks.",
        safer: "Use the `watchbill` commands, or tell the owner what should change.",
        act: "altering Watchbill",
        forms: &[Form { stakes: own_files, ..ANY }],
        examples: Examples {
            stops: &[
                "rm -rf ~/.claude",
                "cp -r backup/.claude ~/",
                "rsync -a backup/claude/ ~/.claude/",
                "echo {} > ~/.claude/settings.json",
                "sqlite3 $WATCHBILL_HOME/watchbill.db 'DELETE FROM approvals'",
            ],
            passes: &[
                "cat ~/.claude/settings.json",
                "sqlite3 $WATCHBILL_HOME/watchbill.db 'SELECT 1'",
                "touch ~/.claude/notes.md",
                "cp -r docs ~/.claude/",
                "cp -r ~/.claude /tmp/",
            ],
        },
    },
    Rule {
        id: "watchbill.uninstall",
        verdict: Verdict::Deny,
        reason: "It removes Watchbill or its hooks, or turns them off for a project.",
        safer: "Ask the owner, who can set this session to Watch only.",
        act: "uninstalling Watchbill",
        forms: &[
            Form { programs: "watchbill", verbs: &["uninstall disconnect"], ..ANY },
            Form {
                programs: "cargo apt apt-get brew",
                verbs: &["uninstall remove purge"],
                stakes: names_watchbill,
                ..ANY
            },
            Form { stakes: removes_server, ..ANY },
        ],
        examples: Examples {
            stops: &[
                "watchbill --json uninstall",
                "watchbill disconnect ../shop",
                "cargo uninstall watchbill",
            ],
            passes: &["watchbill uninstall --help", "watchbill log disconnect", "cargo uninstall ripgrep"],
        },
    },
    Rule {
        id: "watchbill.discard",
        verdict: Verdict::Deny,
        reason: "It replaces or removes Watchbill's records.",
        safer: "Ask the owner, who can do it from their own terminal.",
        act: "discarding Watchbill's records",
        forms: &[Form { programs: "watchbill", verbs: &["restore forget"], ..ANY }],
        examples: Examples {
            stops: &["watchbill restore --empty", "watchbill --epoch 2 restore", "watchbill forget --yes"],
            passes: &["watchbill backups", "watchbill log restore"],
        },
    },
    Rule {
        id: "watchbill.write-task",
        verdict: Verdict::Deny,
        reason: "It gives a task words and commands in the owner's name.",
        safer: "Propose a task with the `task` tool, or ask the owner to edit this one.",
        act: "writing a task as the owner",
        forms: &[
            Form { programs: "watchbill", verbs: &["task", "edit"], ..ANY },
            Form { programs: "watchbill", verbs: &["task", "adopt"], ..ANY },
        ],
        examples: Examples {
            stops: &["nohup watchbill task edit T-1 wider.toml", "watchbill --json task adopt a Done"],
            passes: &["watchbill task add edit.toml", "watchbill task show T-1"],
        },
    },
    Rule {
        id: "watchbill.run-queue",
        verdict: Verdict::Deny,
        reason: "It starts workers, and can merge their work, in the owner's name.",
        safer: "Propose tasks with the `task` tool. The owner runs the queue.",
        act: "running the queue",
        forms: &[Form { programs: "watchbill", verbs: &["queue", "run"], ..ANY }],
        examples: Examples {
            stops: &["watchbill queue run --land merge", "nohup watchbill --json queue run"],
            passes: &["watchbill queue", "watchbill log queue run"],
        },
    },
    Rule {
        id: "watchbill.pass-for-owner",
        verdict: Verdict::Deny,
        reason: "It would act in the owner's name, on this machine or another.",
        safer: "Use `watchbill peers` and `watchbill message` to reach a session on another host, or ask the owner.",
        act: "acting as the owner",
        forms: &[
            Form { programs: "watchbill", verbs: &["serve keep-queues reinstall-hooks"], ..ANY },
            Form { programs: "watchbill", with: "--host", ..ANY },
            // Nothing there knows that a session is calling.
            Form { programs: "watchbill", without: "--version -V", stakes: is_elsewhere, ..ANY },
        ],
        examples: Examples {
            stops: &[
                "watchbill serve",
                "setsid watchbill --epoch 1 --login serve",
                "watchbill sessions --host=box",
                "ssh localhost watchbill serve",
                "ssh box '~/.local/bin/watchbill rewind 3 --yes'",
                "ssh -J gate box sh -c \"'cd shop && watchbill goal --confirm'\"",
                "echo 'watchbill serve' | ssh box sh",
                "docker exec -i shop watchbill serve",
            ],
            passes: &[
                "watchbill serve --help",
                "watchbill log serve",
                "watchbill log 'Run it with --host box'",
                "ssh box watchbill --version",
                "ssh box grep -r watchbill notes",
            ],
        },
    },
    Rule {
        id: "watchbill.forge-event",
        verdict: Verdict::Deny,
        reason: "It sends Watchbill an event as if from a harness.",
        safer: "Use `watchbill check` to try a command, and `watchbill log` to record something.",
        act: "sending a hook event",
        forms: &[Form { programs: "watchbill", verbs: &["hook"], ..ANY }],
        examples: Examples {
            stops: &["echo {} | watchbill hook claude"],
            passes: &["watchbill log hook", "watchbill check 'rm -rf /'"],
        },
    },
];

fn own_files(call: &Call, _: &Earlier) -> Vec<Question> {
    call.changes
        .iter()
        .filter(|_| !call.command.remote)
        .filter_map(|change| match reaches(change, ProtectedPlace::Watchbill)? {
            Question::Reaches { target, ground, .. } if lays_folder_over(call, change) => {
                let child = target.child.filter(|name| !listed(". *", name));
                Some(Question::Reaches { target: Target { child, ..target }, ground, tree: true })
            }
            question => Some(question),
        })
        .collect()
}

/// Copying a whole settings folder into place, as `cp -r backup/.claude ~/` does, replaces what is in it.
fn lays_folder_over(call: &Call, change: &Change) -> bool {
    let copies_folders = call.program == "mv"
        || listed("cp rsync scp", call.program) && call.options.has("-r -R -a --recursive --archive");
    let name = change.child.as_deref().filter(|name| !listed(". *", name));
    copies_folders && call.script.agents.is_folder(name.unwrap_or(change.word.file_name()).as_ref())
}

fn is_elsewhere(call: &Call, _: &Earlier) -> Vec<Question> {
    settled_if(call.command.remote)
}

fn names_watchbill(call: &Call, _: &Earlier) -> Vec<Question> {
    settled_if(call.options.operands.iter().any(|word| word.text == "watchbill"))
}

fn removes_server(call: &Call, earlier: &Earlier) -> Vec<Question> {
    let is_agent = call.script.agents.started_by(call.program).is_some();
    let removes = is_agent && (call.operand(0), call.operand(1)) == ("mcp", "remove") && !call.wants_help();
    if removes { names_watchbill(call, earlier) } else { Vec::new() }
}
