use std::path::PathBuf;

use serde_json::json;

use crate::world::{World, assert_has, assert_lacks, program, text};

const INIT: &[&str] = &["init", "--harness", "codex"];
const CONFIGS: &[&str] = &[
    "",
    "\n",
    "model = 'gpt-5.5'",
    "# Only a comment",
    "\u{feff}model   =  \"é\" # mine\r\n\r\n[mcp_servers.docs]\r\ncommand = 'docs'\r\n\r\n\r\n[tui]\r\n",
    "mcp_servers.docs.command = 'docs'\nnote = '''\n[mcp_servers.watchbill]\n'''\n",
    "[mcp_servers]\ndocs = { command = 'docs' }\n\n# The end\n\n",
];

fn config(world: &World) -> PathBuf {
    world.home.join(".codex/config.toml")
}

#[test]
fn installing_only_appends_and_uninstalling_restores_every_byte() {
    let world = World::bare("shop");
    for original in CONFIGS {
        world.write(config(&world), original);
        world.json(INIT);
        let installed = world.read(config(&world));
        assert_has(installed.strip_prefix(original).unwrap(), "WATCHBILL_HOME");
        assert_lacks(&installed, "trusted_hash");
        if original.contains('\r') {
            assert_eq!(installed.matches('\n').count(), installed.matches("\r\n").count());
        }
        assert_eq!(world.json(INIT)["changed"], json!([]));
        world.json(&["uninstall"]);
        assert_eq!(&world.read(config(&world)), original);
        assert!(!world.home.join(".codex/hooks.json").exists());
    }
}

#[test]
fn what_codex_adds_later_survives_but_for_its_notes_on_watchbills_own_server() {
    let world = World::bare("shop");
    world.json(INIT);
    let theirs = "\n# Trusted\n[hooks.state.a]\ntrusted_hash = 'x'\n";
    let on_ours = "\n[mcp_servers.watchbill.tools.log]\napproval_mode = 'prompt'\n";
    world.write(config(&world), &format!("{}{theirs}{on_ours}", world.read(config(&world))));
    assert_eq!(world.json(INIT)["changed"], json!([]));
    world.json(&["uninstall"]);
    assert_eq!(world.read(config(&world)), theirs);
}

#[test]
fn an_entry_for_a_program_that_has_moved_is_replaced_however_it_is_spelt() {
    let world = World::bare("shop");
    for stale in [
        "[mcp_servers.\"watchbill\"]\ncommand = '/gone'\nargs = [\n  'mcp',\n]\n",
        "[mcp_servers]\nwatchbill = { command = '/gone' }\n",
        "mcp_servers.watchbill.command = '/gone'\n",
    ] {
        world.write(config(&world), stale);
        world.json(INIT);
        assert_lacks(world.read(config(&world)), "/gone");
        assert_eq!(world.json(INIT)["changed"], json!([]));
    }
}

#[test]
fn a_config_that_cannot_take_the_entry_is_refused_and_nothing_is_written() {
    let world = World::bare("shop");
    for (broken, cause) in [("a = 1\nb = \n", "line 2"), ("mcp_servers = {}\n", "sets mcp_servers with")] {
        world.write(config(&world), broken);
        assert_has(text(&world.refusal(INIT)["message"]), cause);
        assert_eq!(world.read(config(&world)), broken);
        assert!(!world.home.join(".codex/hooks.json").exists());
    }
}

#[test]
fn codex_home_moves_both_files_and_uninstalling_removes_them() {
    let world = World::bare("shop");
    let files = |args| {
        assert!(
            world
                .command(program())
                .env("CODEX_HOME", "../moved")
                .args(args)
                .output()
                .unwrap()
                .status
                .success()
        );
        world.sh("ls ../moved")
    };
    assert_eq!(files(INIT), "config.toml\nhooks.json");
    assert_eq!(files(&["uninstall"]), "");
    assert!(!world.home.join(".codex").exists());
}

#[test]
fn the_owner_is_told_to_trust_the_hooks_until_one_has_arrived() {
    let world = World::bare("shop");
    assert_has(world.text(INIT), "until you trust it");
    let doctor = || String::from_utf8(world.run(&["doctor"]).stdout).unwrap();
    assert_has(doctor(), "until you trust it");
    let _agent = super::codex(&world, "a");
    assert_lacks(doctor(), "until you trust it");
    world.sh("printf '[features]\nhooks = false\n' >> ~/.codex/config.toml");
    assert_has(doctor(), "features.hooks = false turns every hook off");
}
