//! The fenced examples work. docs/contributing.md says what each kind of fence means.

use std::{path::Path, process::Output};

use super::page::{Block, Page};
use super::{Tally, assert_caught, on_every_page};
use crate::world::{World, program, text};

/// How the lines that are run begin. The others build or install things.
const RUN: [&str; 2] = ["watchbill ", "mkdir "];

fn run_examples(page: &Page, tally: &mut Tally) {
    if page.blocks.is_empty() {
        return;
    }
    let world = World::new();
    for block in &page.blocks {
        match block.kind.as_str() {
            "toml task" => world.write("task.toml", &block.text),
            "console" => compare_output(&world, page, block, tally),
            _ => run_commands(&world, page, block, tally),
        }
    }
}

fn run_commands(world: &World, page: &Page, block: &Block, tally: &mut Tally) {
    let agents = (block.kind == "sh session").then(|| [world.agent("reader"), world.agent("peer")]);
    let as_session = agents.as_ref().map_or_else(String::new, |_| {
        format!("export CLAUDE_CODE_SESSION_ID=reader PEER={}; ", text(&world.session("peer")["id"]))
    });
    for line in block.commands().iter().filter(|line| RUN.iter().any(|it| line.starts_with(it))) {
        succeeds(page, line, &shell(world, &format!("{as_session}{line}")), tally);
    }
}

fn compare_output(world: &World, page: &Page, block: &Block, tally: &mut Tally) {
    for exchange in format!("\n{}", block.text).split("\n$ ").skip(1) {
        let (line, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
        assert!(line.starts_with("watchbill "), "{}: only watchbill can be shown running: {line}", page.name);
        let printed = printed(&shell(world, line));
        tally.check(page, printed.trim() == shown.trim(), format!("`{line}` now prints:\n{printed}"));
    }
}

fn load_toml(page: &Page, tally: &mut Tally) {
    for block in page.blocks.iter().filter(|block| block.kind.starts_with("toml")) {
        let (file, command): (_, &[&str]) = match block.kind.as_str() {
            "toml task" => ("task.toml", &["task", "add", "task.toml"]),
            _ => (".watchbill/policy.toml", &["init", "--trust-policy"]),
        };
        let world = World::new();
        world.write(file, &block.text);
        succeeds(page, &block.text, &world.run(command), tally);
    }
}

fn shell(world: &World, line: &str) -> Output {
    let script = format!("PATH=$1:$PATH; {line}");
    let folder = Path::new(program()).parent().unwrap();
    world.command("bash").args(["-u", "-o", "pipefail", "-c", &script, "bash"]).arg(folder).output().unwrap()
}

fn succeeds(page: &Page, what: &str, output: &Output, tally: &mut Tally) {
    tally.check(page, output.status.success(), format!("this failed:\n{what}\n{}", printed(output)));
}

fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr[..]].concat()).into_owned()
}

#[test]
fn each_pages_commands_run_in_order_in_a_new_project() {
    on_every_page(run_examples);
}

#[test]
fn every_toml_example_loads_as_a_policy_or_a_task() {
    on_every_page(load_toml);
}

#[test]
fn a_wrong_example_is_caught() {
    assert_caught(run_examples, "```sh\nwatchbill ledger\nwatchbill ledgre\n```", "ledgre");
    assert_caught(run_examples, "```sh\nwatchbill record close O-1\n```", "O-1");
    assert_caught(run_examples, "```sh session\nwatchbill backup\n```", "Only the owner");
    assert_caught(run_examples, "```console\n$ watchbill check ls\ndeny\n```", "allow");
    assert_caught(load_toml, "```toml\n[undo]\nkeep_weeks = 2\n```", "unknown field `keep_weeks`");
    assert_caught(load_toml, "```toml\n[undo]\nkeep_days = 0\n```", "not between");
    assert_caught(load_toml, "```toml task\ntitle = \"Retry\"\n```", "missing");
}
