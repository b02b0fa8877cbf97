//! A project's set-up and test commands, as the policy holds them.

use std::time::Duration;

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike, value};
use watchbill_core::model::policy::{Check, FILE, Policy, Seconds};
use watchbill_core::model::project::Project;
use watchbill_core::model::project_commands::{ProposedCommands, Tryout};
use watchbill_core::{Code, Result};

use super::manifests;
use crate::Estate;

/// The name of the check that runs the tests.
const TESTS: &str = "tests";
/// A limit is at least this many times what the command took, since several workers share the machine.
const HEADROOM: u32 = 4;

/// It only reads.
pub(crate) fn propose_commands(estate: &Estate, project: &Project) -> Result<ProposedCommands> {
    let policy = super::trusted(&estate.db, &project.id)?;
    let mut proposal =
        if project.is_git { manifests::read(&project.root)? } else { ProposedCommands::default() };
    proposal.is_kept = !policy.checks.is_empty();
    let tests = policy.checks.into_iter().find(|it| it.name.0 == TESTS);
    if let Some(check) = tests {
        // The owner has been here before, and may have wanted no set-up.
        (proposal.commands.test, proposal.commands.setup) = (check.run.0, String::new());
        proposal.sources.clear();
    }
    if let Some(setup) = policy.worktrees.setup {
        proposal.commands.setup = setup.0;
    }
    Ok(proposal)
}

/// A policy's text with the commands that were tried, and limits that fit them. All else in it stays as written.
pub(crate) fn with_commands(text: &str, tried: &Tryout) -> Result<String> {
    let policy = Policy::parse(FILE, text)?;
    let unfit = || {
        Code::Policy.because(format!("{FILE} can't be changed as it is laid out."), "Edit it in Settings.")
    };
    let mut document: DocumentMut = text.parse().map_err(|_| unfit())?;
    let (setup, test) = (&tried.commands.setup, &tried.commands.test);

    if !setup.is_empty() || policy.worktrees.setup.is_some() {
        let table = document.entry("worktrees").or_insert(Item::Table(Table::new()));
        let table = table.as_table_like_mut().ok_or_else(unfit)?;
        match setup.as_str() {
            "" => drop(table.remove("setup")),
            setup => drop(table.insert("setup", value(setup))),
        }
        widen(table, "setup_timeout_seconds", policy.worktrees.time_limit(), tried.setup_seconds);
    }

    let find = |is_it: &dyn Fn(&Check) -> bool| policy.checks.iter().position(is_it);
    let at = find(&|it| it.name.0 == TESTS).or(find(&|it| it.run.0 == *test));
    // A list that was written inline becomes tables.
    let checks = document.remove("checks").filter(|_| !policy.checks.is_empty());
    let mut checks =
        checks.map_or(Ok(ArrayOfTables::new()), Item::into_array_of_tables).map_err(|_| unfit())?;
    if at.is_none() {
        checks.push(Table::from_iter([("name", TESTS)]));
    }
    let check = checks.get_mut(at.unwrap_or(policy.checks.len())).ok_or_else(unfit)?;
    check.insert("run", value(test));
    let limit = at.map_or(Check::USUAL_LIMIT, |at| policy.checks[at].time_limit());
    widen(check, "timeout_seconds", limit, tried.test_seconds);
    if tried.is_slow {
        check.insert("background", value(true));
    }
    document.insert("checks", Item::ArrayOfTables(checks));
    Ok(document.to_string())
}

fn widen(table: &mut dyn TableLike, key: &str, limit: Duration, took: u32) {
    let needed = took.saturating_mul(HEADROOM).min(Seconds::<1>::MOST);
    if u64::from(needed) > limit.as_secs() {
        table.insert(key, value(i64::from(needed)));
    }
}

#[cfg(test)]
mod tests {
    use watchbill_core::model::project_commands::{ProjectCommands, TryoutState};

    use super::*;

    #[test]
    fn slow_commands_get_limits_that_fit_and_keep_no_turn_waiting() {
        let commands = ProjectCommands { setup: "make \"deps\"\nmake".into(), test: "make check".into() };
        let tried = Tryout {
            state: TryoutState::Passed,
            setup_seconds: 900,
            test_seconds: 200,
            is_slow: true,
            ..Tryout::of(commands.clone())
        };
        for text in
            ["", "checks = []", "checks = [{ name = 'unit', run = 'make check' }]\nworktrees.setup = 'x'"]
        {
            let policy = Policy::parse(FILE, &with_commands(text, &tried).unwrap()).unwrap();
            assert_eq!(policy.worktrees.time_limit().as_secs(), 3000);
            assert_eq!(policy.worktrees.setup.unwrap().0, commands.setup);
            let [check] = &policy.checks[..] else { panic!("{text}: {:?}", policy.checks) };
            assert_eq!((check.time_limit().as_secs(), check.background), (800, true));
        }
    }
}
