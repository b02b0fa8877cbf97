//! The manual and the program agree on the commands, their flags, the MCP tools and the error codes.

use std::collections::BTreeSet;

use clap::{Command, CommandFactory};
use serde_json::json;
use watchbill_core::Code;

use super::{Tally, args, assert_caught, on_every_page, page::Page};
use crate::mcp::Server;
use crate::world::{World, text};

const REFERENCE: &str = "docs/commands.md";

fn grammar() -> Command {
    let mut grammar = args::Args::command();
    grammar.build();
    grammar
}

/// The command that a line's first words name. `None` if one of them names nothing.
fn named<'a>(grammar: &'a Command, line: &str) -> Option<&'a Command> {
    let mut words = line.split_whitespace().take_while(|word| word.starts_with(char::is_lowercase));
    words.try_fold(grammar, |command, word| match command.has_subcommands() {
        true => command.find_subcommand(word),
        false => Some(command),
    })
}

/// `record accept|close ID` stands for `record accept ID` and `record close ID`.
fn spelled_out(line: &str) -> Vec<String> {
    match line.split(' ').find(|word| word.len() > 1 && word.contains('|')) {
        Some(choice) => choice.split('|').map(|one| line.replace(choice, one)).collect(),
        None => vec![line.to_owned()],
    }
}

/// The long options in a line, up to any quoted text or pipe.
fn flags(line: &str) -> impl Iterator<Item = &str> {
    let own = line.split(['\'', '"']).next().unwrap().split(" | ").next().unwrap();
    own.split([' ', '[', ']', '=']).filter_map(|word| word.strip_prefix("--")).filter(|it| !it.is_empty())
}

fn takes(command: &Command, flag: &str) -> bool {
    command.get_arguments().any(|it| it.get_long() == Some(flag))
}

/// Every command that `--help` lists and that can be run, with its whole name.
fn visible(parent: &Command) -> Vec<(String, &Command)> {
    let listed = parent.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help");
    listed
        .flat_map(|command| match command.has_subcommands() {
            true => visible(command)
                .into_iter()
                .map(|(name, it)| (format!("{} {name}", command.get_name()), it))
                .collect(),
            false => vec![(command.get_name().to_owned(), command)],
        })
        .collect()
}

fn names_real_commands(page: &Page, tally: &mut Tally) {
    let (grammar, listed) = (grammar(), page.first_column("Command"));
    for span in &page.spans {
        let is_bare = grammar.find_subcommand(span.split(' ').next().unwrap()).is_some()
            || page.name == REFERENCE && listed.contains(span);
        if let Some(line) = span.strip_prefix("watchbill ").or(is_bare.then_some(span)) {
            let exists = |line: &String| {
                named(&grammar, line).is_some_and(|it| flags(line).all(|flag| takes(it, flag)))
            };
            let holds = spelled_out(line).iter().all(exists);
            tally.check(page, holds, format!("`{span}` is not a command, or has no such flag"));
        } else if span.starts_with("--") {
            let is_taken = |flag| visible(&grammar).iter().any(|(_, it)| takes(it, flag));
            let why = format!("no command takes `{span}`. If it is another program's, name that program");
            tally.check(page, flags(span).all(is_taken), why);
        }
    }
}

#[test]
fn every_command_and_flag_that_is_named_exists() {
    on_every_page(names_real_commands);
}

#[test]
fn a_command_or_flag_that_does_not_exist_is_caught() {
    for wrong in ["`watchbill approve`", "`task accept ID`", "`record close|erase ID`", "`packet --all`"] {
        assert_caught(names_real_commands, wrong, "is not a command");
    }
    assert_caught(names_real_commands, "`--full` or `--fuller`", "no command takes `--fuller`");
}

#[test]
fn every_command_is_in_the_reference_with_its_flags() {
    let (page, grammar, mut tally) = (Page::read(REFERENCE), grammar(), Tally::default());
    let listed: Vec<_> = page.first_column("Command").iter().flat_map(|it| spelled_out(it)).collect();
    for (name, command) in visible(&grammar) {
        let is_form = |form: &&String| format!("{form} ").starts_with(&format!("{name} "));
        let forms: Vec<_> = listed.iter().filter(is_form).collect();
        tally.check(&page, !forms.is_empty(), format!("`{name}` is missing"));
        for flag in command.get_arguments().filter_map(|it| it.get_long()).filter(|it| !takes(&grammar, it)) {
            let is_shown = forms.iter().any(|form| flags(form).any(|it| it == flag));
            tally.check(&page, is_shown, format!("`{name} --{flag}` is missing"));
        }
    }
    tally.finish();
}

#[test]
fn the_reference_has_exactly_the_mcp_tools_and_their_arguments() {
    let (page, world, mut tally) = (Page::read(REFERENCE), World::new(), Tally::default());
    let served = Server::start(&world, "reader").ask("tools/list", json!({}));
    let tools = served["tools"].as_array().unwrap();
    assert_eq!(page.first_column("Tool"), tools.iter().map(|tool| text(&tool["name"])).collect());
    for row in page.table("Tool") {
        let (name, words) = (&row.cells[0][0], &row.cells[1]);
        let schema = &tools.iter().find(|tool| tool["name"] == **name).unwrap()["inputSchema"];
        for argument in schema["properties"].as_object().unwrap().keys() {
            tally.check(&page, words.contains(argument), format!("the tool {name} also takes `{argument}`"));
        }
        for word in words {
            let is_known = schema.to_string().contains(&format!("\"{word}\""));
            tally.check(&page, is_known, format!("the tool {name} takes no `{word}`"));
        }
    }
    tally.finish();
}

#[test]
fn the_reference_has_exactly_the_error_codes() {
    let codes: BTreeSet<_> = Code::ALL.iter().map(Code::to_string).collect();
    assert_eq!(Page::read(REFERENCE).first_column("Code"), codes);
}
