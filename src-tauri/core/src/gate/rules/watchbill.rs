//! Keeps a session from altering Watchbill's own records and hooks. Reading them is fine.

use super::machine::reaches;
use super::{ANY, Call, Earlier, Examples, Form, Question, Rule, Verdict, settled_if};
use crate::gate::paths::Ground;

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
                "echo {} > ~/.claude/settings.json",
                "sqlite3 $WATCHBILL_HOME/watchbill.db 'DELETE FROM approvals'",
            ],
            passes: &[
                "cat ~/.claude/settings.json",
                "sqlite3 $WATCHBILL_HOME/watchbill.db 'SELECT 1'",
                "touch ~/.claude/notes.md",
            ],
        },
    },
    Rule {
        id: "watchbill.uninstall",
        verdict: Verdict::Deny,
        reason: "It removes Watchbill or its hooks.",
        safer: "Ask the owner, who can set this session to Watch only.",
        act: "uninstalling Watchbill",
        forms: &[
            Form { programs: "watchbill", verbs: &["uninstall"], ..ANY },
            Form {
                programs: "cargo apt apt-get brew",
                verbs: &["uninstall remove purge"],
                stakes: names_watchbill,
                ..ANY
            },
            Form {
                programs: "claude codex gemini",
                verbs: &["mcp", "remove"],
                stakes: names_watchbill,
                ..ANY
            },
        ],
        examples: Examples {
            stops: &["watchbill --json uninstall", "cargo uninstall watchbill"],
            passes: &["watchbill uninstall --help", "cargo uninstall ripgrep"],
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
        .filter_map(|change| reaches(change, Ground::Watchbill))
        .collect()
}

fn names_watchbill(call: &Call, _: &Earlier) -> Vec<Question> {
    settled_if(call.options.operands.iter().any(|word| word.text == "watchbill"))
}
