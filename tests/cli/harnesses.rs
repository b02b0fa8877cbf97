//! Several harnesses on one machine, and the capability table.

use std::{env, fs};

use serde_json::{Value, json};
use watchbill_estate::sessions::harnesses::{self, Connection};

use crate::world::{World, assert_has, program, text};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/harnesses.md");
const OPENS: &str = "<!-- `make bindings` writes this table from the adapters. -->\n";
const CLOSES: &str = "<!-- End of the table. -->";
const CLAUDE: &str = ".claude/settings.json";
const CODEX: &str = ".codex/hooks.json";
const GEMINI: &str = ".gemini/settings.json";

fn hooked(world: &World) -> Vec<&'static str> {
    let has_hooks =
        |file: &&str| fs::read_to_string(world.home.join(file)).is_ok_and(|it| it.contains(" hook "));
    [CLAUDE, CODEX, GEMINI].into_iter().filter(has_hooks).collect()
}

fn mark(world: &World, check: &str) -> Option<String> {
    let report: Value = serde_json::from_slice(&world.run(&["doctor", "--json"]).stdout).unwrap();
    report["checks"].as_array().unwrap().iter().find(|it| it["name"] == check).map(|it| text(&it["status"]))
}

fn markdown(harnesses: &[Value]) -> String {
    let line = |first: &str, cell: &dyn Fn(&Value) -> String| {
        format!("| {first} | {} |\n", harnesses.iter().map(cell).collect::<Vec<_>>().join(" | "))
    };
    let mut table = line("Capability", &|it| text(&it["name"]));
    table += &format!("{}|\n", "|---".repeat(harnesses.len() + 1));
    for (row, capability) in harnesses[0]["capabilities"].as_array().unwrap().iter().enumerate() {
        table += &line(&text(&capability["name"]), &|harness| {
            match harness["capabilities"][row]["support"]["level"].as_str().unwrap() {
                "supported" => "Yes",
                "partly" => "Partly",
                _ => "**Unsupported**",
            }
            .to_owned()
        });
    }
    for harness in harnesses {
        table += &format!("\n| In {} | Limit |\n|---|---|\n", text(&harness["name"]));
        for capability in harness["capabilities"].as_array().unwrap() {
            if let Some(note) = capability["support"]["note"].as_str() {
                table += &format!("| {} | {note} |\n", text(&capability["name"]));
            }
        }
    }
    table
}

#[test]
fn the_manuals_capability_table_is_what_the_adapters_declare() {
    let table = markdown(World::new().json(&["doctor"])["harnesses"].as_array().unwrap());
    let page = fs::read_to_string(PAGE).unwrap();
    let (before, rest) = page.split_once(OPENS).unwrap();
    let fresh = format!("{before}{OPENS}\n{table}\n{CLOSES}{}", rest.split_once(CLOSES).unwrap().1);
    if env::var_os("UPDATE_BINDINGS").is_some() {
        fs::write(PAGE, &fresh).unwrap();
    }
    assert!(fs::read_to_string(PAGE).unwrap() == fresh, "docs/harnesses.md is stale: run `make bindings`");
}

#[test]
fn doctor_prints_the_table() {
    let printed = World::new().text(&["doctor"]);
    let row = |name| printed.lines().find(|line| line.starts_with(name)).unwrap();
    assert!(row("MCP tools").ends_with("Yes") && row("Lanes").contains("Partly"), "{printed}");
    assert!(row("Lanes").contains("UNSUPPORTED"), "{printed}");
}

#[test]
fn init_connects_each_that_is_found_or_else_claude_code() {
    assert_eq!(hooked(&World::new()), [CLAUDE]);
    let world = World::bare("shop");
    world.sh("mkdir ~/.gemini ~/bin && install /dev/null ~/bin/codex");
    let path = format!("{}/bin:/usr/bin:/bin", world.home.display());
    let printed = world.command(program()).env("PATH", path).arg("init").output().unwrap().stdout;
    assert_eq!(hooked(&world), [CODEX, GEMINI]);
    assert_has(String::from_utf8(printed).unwrap(), "trust");
    assert_eq!(mark(&world, "claude hooks").unwrap(), "SKIP");
}

#[test]
fn one_harnesss_malformed_settings_block_no_other() {
    let world = World::bare("shop");
    world.write(world.home.join(CLAUDE), "{");
    world.sh("mkdir ~/.gemini");
    let message = text(&world.refusal(&["init"])["message"]);
    assert_has(&message, CLAUDE);
    assert_has(&message, "The rest was connected");
    assert_eq!((hooked(&world), world.read(world.home.join(CLAUDE))), (vec![GEMINI], "{".to_owned()));
    assert_eq!(world.json(&["doctor"])["ok"], true);

    world.json(&["init", "--harness", "codex"]);
    let hooks = world.read(world.home.join(CODEX));
    world.write(world.home.join(CODEX), "{");
    assert_has(text(&world.refusal(&["uninstall"])["message"]), CODEX);
    assert_eq!(hooked(&world), [""; 0]);
    world.write(world.home.join(CODEX), &hooks);
    world.json(&["uninstall"]);
    assert_eq!(hooked(&world), [""; 0]);
}

#[test]
fn doctor_answers_for_a_connected_harness_that_has_lost_its_settings() {
    let world = World::new();
    world.json(&["init", "--harness", "gemini"]);
    fs::remove_file(world.home.join(GEMINI)).unwrap();
    assert_eq!(mark(&world, "gemini hooks").unwrap(), "FAIL");
    assert_eq!(mark(&world, "codex hooks").unwrap(), "SKIP");
}

#[test]
fn codex_is_connected_only_once_its_present_hooks_have_run() {
    let world = World::new();
    let connection = || {
        let all = harnesses::harnesses(&world.estate()).unwrap();
        all.into_iter().find(|it| it.harness == watchbill_harness::codex::ID).unwrap().connection
    };
    assert_eq!(connection(), Connection::Absent);
    world.json(&["init", "--harness", "codex"]);
    let _other = world.agent("a");
    assert_eq!((connection(), mark(&world, "codex trust")), (Connection::Installed, Some("WARN".to_owned())));

    let mut hook = world.command(program());
    hook.args(["hook", "codex"]);
    let event = json!({ "hook_event_name": "SessionStart", "session_id": "b", "cwd": world.repo });
    world.feed(hook, event.to_string().as_bytes());
    world.json(&["init", "--harness", "codex"]);
    assert_eq!((connection(), mark(&world, "codex trust")), (Connection::Connected, None));

    // Codex trusts a hook by its command, which names the program.
    world.sh(&format!(
        "install -D '{}' ~/moved/watchbill && ~/moved/watchbill init --harness codex",
        program()
    ));
    assert_eq!(connection(), Connection::Installed);
}
