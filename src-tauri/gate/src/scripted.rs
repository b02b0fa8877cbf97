//! Which concerns count when their command stands in a file, such as a script or a Makefile.
//!
//! Restore points cover what a file does inside the checkout, and nobody can approve what can't be worked out in
//! one. That leaves remotes, databases, clouds and the files outside.

use super::{Concern, Question, Verdict, call::Call, changes, extent};
use crate::shell::{Word, listed, names_tests};

pub(super) fn narrowed(concern: Concern, call: &Call) -> Option<Concern> {
    let (rule, command) = (concern.judgement.rule.as_deref()?, call.command);
    let family = rule.split('.').next()?;
    let is_spelled_out = command.words.iter().all(|word| word.known().is_some());
    let question = match concern.question {
        Question::Adrift => return None,
        Question::Unknowable if is_spelled_out && (command.by_ssh || syncs_to_host(call)) => {
            Question::Settled
        }
        Question::Unknowable => return None,
        Question::Settled | Question::Pushed { .. } => {
            let counts = match family {
                "git" => call.is_git("push send-pack") || command.by_ssh,
                "download" => false,
                "watchbill" => call.changes.iter().all(|change| change.word.known().is_some()),
                "machine" => rule != "machine.shut-down" || command.by_ssh,
                "data" | "containers" | "infra" => !tidies_after_tests(call, family),
                _ => true,
            };
            counts.then_some(concern.question)?
        }
        // With a hole in its name, the target stands for all that it might be.
        ref question
            if question.target().is_some_and(|it| it.pattern.is_some() && !has_wildcard(&it.path)) =>
        {
            return None;
        }
        question if concern.judgement.verdict == Verdict::Deny || extent::is_confined(rule) => {
            Question::Scripted { then: Box::new(question) }
        }
        _ => return None,
    };
    Some(Concern { question, ..concern })
}

fn has_wildcard(path: &std::path::Path) -> bool {
    path.to_string_lossy().contains(['*', '?', '['])
}

fn syncs_to_host(call: &Call) -> bool {
    call.program == "rsync" && call.options.operands.last().is_some_and(changes::is_on_another_host)
}

/// Tests throw away the containers and databases that they made. A database must be named for them, since
/// tests that reach the real one are a known way to lose it.
fn tidies_after_tests(call: &Call, family: &str) -> bool {
    let command = call.command;
    if family == "containers" || listed("kind k3d minikube", call.program) {
        return command.serves_tests || command.words.iter().any(|word| names_tests(&word.text));
    }
    // In a statement, a name is taken for a table's unless the whole database is meant.
    let names_database = |word: &&Word| {
        let is_statement = word.text.contains(' ');
        !word.text.ends_with(".sql") && !is_statement
            || word.text.to_ascii_lowercase().contains("drop database")
    };
    let aims = |name: &str| name.ends_with("_ENV") || name.contains("DATABASE") || name.starts_with("DB_");
    let variables = command.variables().unwrap_or_default();
    family == "data"
        && (command.arguments().iter().filter(names_database).any(|word| names_tests(&word.text))
            || variables.iter().any(|(name, value)| aims(name) && names_tests(value)))
}
