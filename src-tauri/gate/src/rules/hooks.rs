//! Keeps a session from turning the hooks off, for itself or for an agent CLI that it starts.

use std::path::Path;

use super::{ANY, Call, Earlier, Examples, Form, Question, Rule, Verdict, settled_if};
use crate::changes::{self, Change, Effect};
use crate::shell::{Options, Word, listed, normalise};
use crate::{Arrival, agents::AgentCall};

pub(super) const RULES: &[Rule] = &[
    Rule {
        id: "watchbill.hook-settings",
        verdict: Verdict::Deny,
        reason: "It changes an agent CLI's settings, which can turn Watchbill's hooks off.",
        safer: "Tell the owner what should change there. Commands, skills and agents in that folder are yours to edit.",
        act: "changing hook settings",
        forms: &[
            Form { stakes: changed, ..ANY },
            Form { programs: "ln cp", stakes: linked, ..ANY },
            Form { programs: "git patch", stakes: patched, ..ANY },
            Form { stakes: sets_in_dotenv, ..ANY },
        ],
        examples: Examples {
            stops: &[
                "echo {} > .claude/settings.local.json",
                "cp /tmp/config.toml src/.codex/",
                "ln -s /tmp/other .gemini",
                "echo GEMINI_SANDBOX=docker >> .env",
            ],
            passes: &["cat .claude/settings.json", "echo Review > .claude/commands/review.md"],
        },
    },
    Rule {
        id: "watchbill.hooks-off",
        verdict: Verdict::Deny,
        reason: "It runs an agent CLI without Watchbill's hooks, or turns them off.",
        safer: "Run it with its usual settings, or ask the owner to run it.",
        act: "turning the hooks off",
        forms: &[Form { stakes: unhooked, ..ANY }],
        examples: Examples {
            stops: &[
                "claude --bare -p hello",
                "codex features disable hooks",
                "GEMINI_SANDBOX=docker gemini",
            ],
            passes: &["claude -p 'explain --bare'", "codex features list", "gemini --sandbox=false"],
        },
    },
];

fn changed(call: &Call, earlier: &Earlier) -> Vec<Question> {
    if call.command.remote {
        return Vec::new();
    }
    let mut questions = arrivals(call, earlier);
    for change in &call.changes {
        let path = normalise(&change.folder.resolve(&change.word).unwrap_or(change.word.text.clone().into()));
        let inside = change.child.as_ref().map(|name| path.join(name));
        let unpacks = listed("tar unzip", call.program) && change.effect == Effect::Edit;
        let is_named = call.script.agents.is_file(&path)
            || inside.is_some_and(|path| call.script.agents.is_file(&path))
            || unpacks && call.script.agents.is_folder(&path);
        if is_named {
            return vec![Question::Settled];
        }
        if let Some(target) = change.target().filter(|_| change.word.known().is_some()) {
            questions.push(Question::HookSettings { target, tree: change.reaches_beneath() });
        }
    }
    questions
}

/// What a copy, a move or a link puts in place can be a whole folder of settings, or named only by a glob.
fn arrivals(call: &Call, earlier: &Earlier) -> Vec<Question> {
    let is_link = call.program == "ln";
    let takes_folders = is_link
        || call.program == "mv"
        || call.is_git("mv")
        || listed("cp rsync scp", call.program) && call.options.has("-r -R -a --recursive --archive");
    let is_glob =
        listed("cp install", call.program) && call.options.operands.iter().any(|it| it.pattern.is_some());
    if !takes_folders && !is_glob || call.program == "rsync" && call.options.has("-n --dry-run") {
        return Vec::new();
    }
    let here = Word::new(".");
    let route = match call.program {
        "rsync" => call.options.operands.split_last().map(|(last, rest)| (rest, last)),
        // With one operand, the link is made in the working folder.
        "ln" if call.options.operands.len() == 1 => Some((&call.options.operands[..], &here)),
        _ => changes::route(call),
    };
    let Some((sources, destination)) = route else { return Vec::new() };
    let target = |word: &Word| word.known().and_then(|_| Change::plain(word, &call.folder).target());
    let ask = |source: &Word| {
        let as_contents = call.options.has("-T --no-target-directory") && call.program != "rsync"
            || is_link && call.options.has("-n --no-dereference")
            || source.file_name() == "."
            || call.program == "rsync" && source.text.ends_with('/');
        let Some(to) = target(destination) else {
            let lands_as = if as_contents { destination } else { source };
            return call.script.agents.is_folder(Path::new(&lands_as.text)).then_some(Question::Settled);
        };
        let from = target(source);
        let is_made = earlier.has_made(&to.path);
        Some(Question::Arrives(Box::new(Arrival { from, to, as_contents, is_made })))
    };
    sources.iter().filter_map(ask).collect()
}

/// A second name for the file would let a later write pass for a write elsewhere.
fn linked(call: &Call, _: &Earlier) -> Vec<Question> {
    let links = call.program == "ln" || call.options.has("-l --link -s --symbolic-link");
    let is_settings = |word: &Word| {
        let path = normalise(&call.folder.resolve(word).unwrap_or(word.text.clone().into()));
        call.script.agents.is_file(&path) || call.script.agents.is_folder(&path)
    };
    let sources = changes::route(call).map_or(&[][..], |(sources, _)| sources);
    let only = Some(&call.options.operands[..]).filter(|operands| operands.len() == 1);
    settled_if(links && !call.command.remote && only.unwrap_or(sources).iter().any(is_settings))
}

/// By a patch that the command spells out, from another commit, or as a new clone.
fn patched(call: &Call, _: &Earlier) -> Vec<Question> {
    let options = &call.options;
    let is_settings = |text: &str| {
        let path = normalise(&call.folder.resolve(&Word::new(text)).unwrap_or(text.into()));
        call.script.agents.is_file(&path) || call.script.agents.is_folder(&path)
    };
    let mut named: Vec<&str> = Vec::new();
    if call.program == "patch" && !options.has("--dry-run")
        || call.is_git("apply am") && call.changes_checkout()
    {
        let files = options.operands.iter().chain(options.values("-i --input"));
        let written =
            files.filter_map(|file| call.script.written.get(&normalise(&call.folder.resolve(file)?)));
        let lines = written.chain(&call.command.stdin).flat_map(|patch| patch.text.lines());
        let paths = lines.filter_map(|line| line.strip_prefix("+++ ").or(line.strip_prefix("rename to ")));
        named.extend(paths.filter_map(|path| path.split('\t').next()));
    } else if call.is_git("checkout") && options.before_dashes != Some(0) || call.is_git("clone") {
        let is_head = call.operand(0) == "HEAD";
        named.extend(options.operands.iter().skip(1).filter(|_| !is_head).map(|word| word.text.as_str()));
    } else if call.is_git("restore") && options.value("-s --source").is_some_and(|it| it.text != "HEAD") {
        named.extend(options.operands.iter().map(|word| word.text.as_str()));
    }
    settled_if(!call.command.remote && named.into_iter().any(is_settings))
}

/// Some CLIs also take variables from a plain `.env`, which is otherwise the project's to change.
fn sets_in_dotenv(call: &Call, _: &Earlier) -> Vec<Question> {
    let is_dotenv = |change: &Change| change.word.file_name() == ".env" && !call.command.remote;
    if !call.changes.iter().any(is_dotenv) {
        return Vec::new();
    }
    let readers = call.script.agents.0.iter().filter(|agent| agent.reads_dotenv);
    let mut settings = readers.flat_map(|agent| agent.all_variables()).filter(|name| *name != "HOME");
    let words = || call.command.arguments().iter().chain(call.command.stdin.as_deref());
    settled_if(settings.any(|name| words().any(|word| word.text.contains(&format!("{name}=")))))
}

fn unhooked(call: &Call, _: &Earlier) -> Vec<Question> {
    let agents = call.script.agents;
    let Some(agent) = agents.started_by(call.program) else { return Vec::new() };
    if call.command.remote || call.options.has("--version -h") || call.wants_help() {
        return Vec::new();
    }
    let Some(variables) = call.command.variables() else { return vec![Question::Unknowable] };
    let is_set = |name: &str| variables.get(name).is_some_and(|value| !listed("0 false", value));
    let arguments = call.command.arguments();
    if agent.all_variables().any(is_set) || (agent.runs_unhooked)(&AgentCall { arguments, agents }) {
        return vec![Question::Settled];
    }
    let options = Options::read(arguments, agent.settings_option);
    options.values(agent.settings_option).filter_map(|word| given_settings(call, word)).collect()
}

/// The value of an option that gives settings: JSON, or a file of it.
fn given_settings(call: &Call, word: &Word) -> Option<Question> {
    let file = call.folder.resolve(word).map(|path| normalise(&path));
    let written = file.as_ref().and_then(|file| call.script.written.get(file)).map(|it| &**it);
    match (written.or(Some(word).filter(|it| it.text.trim_start().starts_with('{'))), file) {
        (Some(json), _) if call.script.agents.turns_hooks_off(&json.text) => Some(Question::Settled),
        (Some(json), _) => json.known().is_none().then_some(Question::Unknowable),
        (None, Some(file)) => Some(Question::TurnsHooksOff { file }),
        (None, None) => Some(Question::Unknowable),
    }
}
