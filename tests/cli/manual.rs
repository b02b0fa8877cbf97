//! README.md and docs/ are true: their examples work, and what they name exists.

#[allow(dead_code, unused_imports, reason = "only its grammar is read")]
#[path = "../../src-tauri/cli/args/mod.rs"]
mod args;
mod page;

use std::{collections::BTreeSet, fs, path::Path, process::Output};

use clap::{Command, CommandFactory};
use serde_json::json;
use watchbill_core::policy::Policy;

use self::page::{Block, Page, ROOT};
use crate::{
    mcp::Server,
    world::{World, program, text},
};

const REFERENCE: &str = "docs/commands.md";
const SOURCE_FOLDERS: [&str; 6] = ["src-tauri/", "ui/src/", "tests/cli", "tests/e2e", "scripts/", "docs/"];

/// Gathers every mistake, so that one run shows them all.
#[derive(Default)]
struct Tally {
    checked: usize,
    mistakes: Vec<String>,
}

impl Tally {
    fn check(&mut self, page: &Page, holds: bool, otherwise: String) {
        self.checked += 1;
        if !holds {
            self.mistakes.push(format!("{}: {otherwise}", page.name));
        }
    }

    fn succeeds(&mut self, page: &Page, what: &str, output: Output) {
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        self.check(page, output.status.success(), format!("this failed:\n{what}\n{said}"));
    }

    #[track_caller]
    fn finish(self) {
        assert!(self.checked > 0, "nothing was found to check");
        assert!(self.mistakes.is_empty(), "\n{}", self.mistakes.join("\n"));
    }
}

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

/// A block marked `sh session` is run by a session, with another's id in `PEER`. Any other is run by the owner.
fn run_block(world: &World, page: &Page, block: &Block, tally: &mut Tally) {
    let agents = (block.kind == "sh session").then(|| [world.agent("reader"), world.agent("peer")]);
    let path = format!("{}:/usr/bin:/bin", Path::new(program()).parent().unwrap().display());
    for line in block.commands().iter().filter(|line| line.starts_with("watchbill ")) {
        let mut shell = world.command("bash");
        shell.args(["-u", "-o", "pipefail", "-c", line]).env("PATH", &path);
        if agents.is_some() {
            shell.env("CLAUDE_CODE_SESSION_ID", "reader").env("PEER", text(&world.session("peer")["id"]));
        }
        tally.succeeds(page, line, shell.output().unwrap());
    }
}

#[test]
fn each_pages_commands_run_in_order_in_a_new_project() {
    let mut tally = Tally::default();
    for page in Page::all().iter().filter(|page| !page.blocks.is_empty()) {
        let world = World::new();
        for block in &page.blocks {
            match block.kind.as_str() {
                "toml task" => world.write("task.toml", &block.text),
                _ => run_block(&world, page, block, &mut tally),
            }
        }
    }
    tally.finish();
}

#[test]
fn every_toml_example_loads_as_a_policy_or_a_task() {
    let world = World::new();
    let (mut policies, mut tasks) = (Tally::default(), Tally::default());
    for page in Page::all() {
        for block in page.blocks.iter().filter(|block| block.kind.starts_with("toml")) {
            let (tally, file, command): (_, _, &[&str]) = match block.kind.as_str() {
                "toml task" => (&mut tasks, "task.toml", &["task", "add", "task.toml"]),
                _ => (&mut policies, ".watchbill/policy.toml", &["init", "--trust-policy"]),
            };
            world.write(file, &block.text);
            tally.succeeds(&page, &block.text, world.run(command));
        }
    }
    policies.finish();
    tasks.finish();
}

#[test]
fn the_policys_documented_defaults_are_its_defaults() {
    let page = Page::read("docs/policy.md");
    let lines = page
        .table("Key")
        .filter_map(|row| Some(format!("{} = {}\n", row.cells[0][0], row.cells[1].first()?)));
    let source: String = lines.collect();
    assert!(!source.is_empty(), "nothing was found to check");
    // That key has no default of its own: unset, it leaves the choice to Settings.
    let documented = Policy { one_writer: None, ..Policy::parse(&page.name, &source).unwrap() };
    assert_eq!(format!("{documented:#?}"), format!("{:#?}", Policy::default()));
}

#[test]
fn every_command_and_flag_that_is_named_exists() {
    let (grammar, mut tally) = (grammar(), Tally::default());
    for page in Page::all() {
        let listed: Vec<_> = page.table("Command").flat_map(|row| &row.cells[0]).collect();
        for span in &page.spans {
            let is_bare = grammar.find_subcommand(span.split(' ').next().unwrap()).is_some()
                || page.name == REFERENCE && listed.contains(&span);
            if let Some(line) = span.strip_prefix("watchbill ").or(is_bare.then_some(span)) {
                let holds = named(&grammar, line).is_some_and(|it| flags(line).all(|flag| takes(it, flag)));
                tally.check(&page, holds, format!("`{span}` is not a command, or has no such flag"));
            } else if span.starts_with("--") {
                let is_taken =
                    |flag| visible(&grammar).iter().any(|(_, it)| takes(it, flag)) || takes(&grammar, flag);
                tally.check(&page, flags(span).all(is_taken), format!("no command takes `{span}`"));
            }
        }
    }
    tally.finish();
}

#[test]
fn every_command_is_in_the_reference_with_its_flags() {
    let (page, grammar, mut tally) = (Page::read(REFERENCE), grammar(), Tally::default());
    for (name, command) in visible(&grammar) {
        let listed = page.table("Command").flat_map(|row| &row.cells[0]);
        let forms: Vec<_> = listed.filter(|it| format!("{it} ").starts_with(&format!("{name} "))).collect();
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
    assert_eq!(
        page.table("Tool").map(|row| row.cells[0][0].clone()).collect::<BTreeSet<_>>(),
        tools.iter().map(|tool| text(&tool["name"])).collect()
    );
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
fn every_make_target_and_variable_exists() {
    let (makefile, mut tally) =
        (fs::read_to_string(Path::new(ROOT).join("Makefile")).unwrap(), Tally::default());
    for page in Page::all() {
        for line in page.code() {
            let Some(words) = line.trim_start_matches("sudo ").strip_prefix("make ") else { continue };
            for word in words.split_whitespace().take_while(|word| !word.starts_with(['#', '&'])) {
                let sought = match word.split_once('=') {
                    Some((variable, _)) => format!("$({variable})"),
                    None => format!("\n{word}:"),
                };
                tally.check(&page, makefile.contains(&sought), format!("the Makefile has no {word}"));
            }
        }
    }
    tally.finish();
}

#[test]
fn every_link_image_and_source_path_leads_somewhere() {
    let (pages, mut links, mut paths) = (Page::all(), Tally::default(), Tally::default());
    for page in &pages {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let leads = page.follow(file).canonicalize().is_ok_and(|target| {
                let linked = pages.iter().find(|it| it.follow("").canonicalize().unwrap() == target);
                anchor.is_empty() || linked.is_some_and(|it| it.anchors.iter().any(|it| it == anchor))
            });
            links.check(page, leads, format!("{link} leads nowhere"));
        }
        for path in page.spans.iter().filter(|span| SOURCE_FOLDERS.iter().any(|it| span.starts_with(it))) {
            paths.check(page, Path::new(ROOT).join(path).exists(), format!("there is no {path}"));
        }
    }
    links.finish();
    paths.finish();
}

#[test]
fn the_readme_leads_to_every_page() {
    let (readme, mut tally) = (Page::read("README.md"), Tally::default());
    for page in Page::all().iter().filter(|page| page.name != readme.name) {
        tally.check(&readme, readme.links.contains(&page.name), format!("{} is not listed", page.name));
    }
    tally.finish();
}
