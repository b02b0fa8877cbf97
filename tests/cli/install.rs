use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf};

use serde_json::{Value, json};

use crate::world::{World, assert_has, context, program, text};

const SETTINGS: &[&str] = &[
    "{}",
    "{\n}\n",
    "",
    "{\"model\":\"opus\",\"hooks\":{\"Stop\":[{\"hooks\":[{\"type\":\"command\",\"command\":\"say done\"}]}]}}",
    "{\n\t\"z\": 1.50,\n\n\t\"hooks\": { },\n\t\"a\": [1,   2]\n}\n",
    "\u{feff}{\r\n    \"hooks\": {\r\n        \"Stop\": [],\r\n        \"PreToolUse\": [{ \"matcher\": \"Bash\", \"hooks\": [] }]\r\n    },\r\n    \"é\": \"\\u00e9\"\r\n}",
];

fn settings(world: &World) -> PathBuf {
    world.home.join(".claude/settings.json")
}

fn parsed(world: &World) -> Value {
    serde_json::from_str(world.read(settings(world)).trim_start_matches('\u{feff}')).unwrap()
}

fn installed_command(world: &World, event: &str) -> String {
    text(&parsed(world)["hooks"][event].as_array().unwrap().last().unwrap()["hooks"][0]["command"])
}

#[test]
fn installing_only_adds_twice_changes_nothing_and_uninstalling_restores_every_byte() {
    for original in SETTINGS {
        let world = World::bare("shop");
        world.write(settings(&world), original);
        world.json(&["init", "--harness", "claude"]);
        let installed = world.read(settings(&world));
        assert_has(installed_command(&world, "PreToolUse"), "hook claude");
        let mut rest = installed.chars();
        assert!(original.chars().all(|kept| rest.any(|it| it == kept)), "{original:?} became {installed:?}");
        if original.contains('\r') {
            assert_eq!(installed.matches('\n').count(), installed.matches("\r\n").count());
        }

        assert_eq!(world.json(&["init"])["changed"], json!([]));
        assert_eq!(world.read(settings(&world)), installed);

        world.json(&["uninstall"]);
        assert_eq!(&world.read(settings(&world)), original);
    }
}

#[test]
fn uninstalling_removes_a_file_that_init_made_and_keeps_the_estate() {
    let world = World::new();
    world.json(&["log", "kept"]);
    world.json(&["uninstall"]);
    assert!(!settings(&world).exists());
    assert_eq!(world.column("ledger", "text"), ["kept"]);
}

#[test]
fn what_the_user_adds_after_installing_survives_uninstalling() {
    let world = World::new();
    let mut edited = parsed(&world);
    let theirs = json!({ "type": "command", "command": "say done" });
    edited["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    edited["model"] = json!("opus");
    world.write(settings(&world), &serde_json::to_string_pretty(&edited).unwrap());
    world.json(&["uninstall"]);
    assert_eq!(parsed(&world), json!({ "hooks": { "Stop": [{ "hooks": [theirs] }] }, "model": "opus" }));
}

#[test]
fn a_symlink_and_its_targets_mode_are_kept() {
    let world = World::bare("shop");
    world.sh("mkdir ~/.claude && echo '{}' > ~/dot.json && chmod 640 ~/dot.json && ln -s ../dot.json ~/.claude/settings.json");
    world.json(&["init"]);
    let target = world.home.join("dot.json");
    assert!(settings(&world).is_symlink());
    assert_has(world.read(&target), "hook claude");
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn malformed_settings_are_refused_and_left_alone() {
    for (broken, cause) in [
        ("{\n\"a\": 1,\n}", "line 3"),
        ("[]", "expected a map"),
        ("{\"hooks\": []}", "\"hooks\" should be an object"),
    ] {
        let world = World::bare("shop");
        world.write(settings(&world), broken);
        let error = world.refusal(&["init"]);
        assert_has(text(&error["message"]), "settings.json");
        assert_has(text(&error["message"]), cause);
        assert_eq!(world.read(settings(&world)), broken);
        assert_eq!(world.refusal(&["sessions"])["code"], "not_a_project");
    }
}

#[test]
fn the_installed_command_works_from_an_odd_path_and_does_nothing_once_the_program_is_gone() {
    let world = World::new();
    let moved = world.home.join("it's $(here)/watchbill");
    world.command("install").arg("-D").arg(program()).arg(&moved).status().unwrap();
    assert!(world.command(moved.to_str().unwrap()).arg("init").output().unwrap().status.success());
    assert_eq!(parsed(&world)["hooks"]["SessionStart"].as_array().unwrap().len(), 1);

    let event =
        json!({ "hook_event_name": "SessionStart", "session_id": "a", "cwd": world.repo }).to_string();
    let fire = || {
        let mut shell = world.command("sh");
        shell.env_remove("WATCHBILL_HOME").args(["-c", &installed_command(&world, "SessionStart")]);
        world.feed(shell, event.as_bytes())
    };
    assert_has(context(&serde_json::from_slice(&fire().stdout).unwrap()), "WATCHBILL PACKET");
    fs::remove_file(&moved).unwrap();
    let gone = fire();
    assert!(gone.status.success() && gone.stdout.is_empty() && gone.stderr.is_empty());
}

#[test]
fn the_estate_is_private_and_the_project_stays_clean_but_for_its_policy() {
    let world = World::new();
    world.json(&["log", "one"]);
    assert_eq!(world.sh("find $WATCHBILL_HOME -perm /077"), "");
    assert_eq!(world.sh("git status --porcelain -uall"), "");
    world.write(".watchbill/policy.toml", "");
    assert_eq!(world.sh("git status --porcelain -uall"), "?? .watchbill/policy.toml");
}

#[test]
fn claudes_own_variable_moves_its_settings() {
    let world = World::bare("shop");
    let elsewhere = world.home.join("elsewhere");
    world.command(program()).env("CLAUDE_CONFIG_DIR", &elsewhere).arg("init").output().unwrap();
    assert_has(world.read(elsewhere.join("settings.json")), "hook claude");
    assert!(!settings(&world).exists());
}

/// Runs a script with mounts of its own. `$W` is the program.
fn with_mounts(world: &World, script: &str) -> std::process::Output {
    let mut shell = world.command("unshare");
    shell.args(["--map-root-user", "--mount", "sh", "-ec", script]).env("W", program()).output().unwrap()
}

#[test]
#[cfg(target_os = "linux")]
fn a_mounted_settings_file_is_written_where_it_is() {
    let world = World::bare("shop");
    world.sh("echo '{\"a\": 1}' > ~/host.json && touch ~/.claude.json");
    let mounted = |command| {
        let done = with_mounts(&world, &format!("mount --bind ~/host.json ~/.claude.json; \"$W\" {command}"));
        assert!(done.status.success(), "{done:?}");
        world.read(world.home.join("host.json"))
    };
    assert_has(mounted("init --harness claude"), "mcpServers");
    assert_eq!(mounted("uninstall"), "{\"a\": 1}\n");
}

#[test]
#[cfg(target_os = "linux")]
fn an_install_that_fails_midway_leaves_nothing_done() {
    let locked = |path| format!("mount --bind -o ro {path} {path}; cd ~/code/shop");
    for (obstacle, harness) in [
        (locked("~/.claude.json"), "claude"),
        (locked("~/.codex/config.toml"), "codex"),
        (locked("~/code/shop"), "claude"),
    ] {
        let world = World::bare("shop");
        world.sh("echo '{}' > ~/.claude.json && mkdir ~/.codex && echo '# mine' > ~/.codex/config.toml");
        let all = || world.sh("cd; find . ! -path './estate' ! -name 'estate.db*' | sort; cat .claude.json");
        let before = all();
        let done = with_mounts(&world, &format!("{obstacle}; \"$W\" init --harness {harness}"));
        assert_has(String::from_utf8_lossy(&done.stderr), "Read-only file system");
        assert_eq!(all(), before, "{obstacle}");
        assert_eq!(world.refusal(&["sessions"])["code"], "not_a_project");
    }
}
