//! A project's own hook settings are out of an edit tool's reach, and ordinary commands cost no git call.

use serde_json::{Value, json};

use crate::world::{World, assert_has, decision, program, reason};

#[test]
fn no_edit_tool_changes_a_projects_hook_settings() {
    let world = World::new();
    world.sh("git worktree add -q ../tree");
    let (mut claude, mut codex) = (world.agent("a"), world.process("b"));
    codex.harness = "codex";
    for file in watchbill_harness::agents().relative_paths() {
        for place in ["", "web/", "../tree/"] {
            assert_has(reason(&claude.edit(&format!("{place}{file}"), "{}")), "hooks");
            let patch = format!("*** Begin Patch\n*** Add File: {place}{file}\n+x\n*** End Patch");
            let call = json!({ "tool_name": "apply_patch", "tool_input": { "command": patch } });
            assert_has(reason(&codex.hook("PreToolUse", call)), "hooks");
        }
    }
    for free in [".claude/commands/ship.md", ".codex/skills/a/config.toml", ".gemini/agents/a.md", ".env"] {
        assert_eq!(claude.edit(free, "x"), Value::Null, "{free}");
    }
}

#[test]
fn hook_settings_that_are_links_are_guarded_at_both_ends() {
    let world = World::new();
    world.sh("mkdir -p config web/.claude && ln -s config .gemini && ln -s ../../shared.json web/.claude/settings.json");
    let mut agent = world.agent("a");
    for file in [".gemini/settings.json", "config/settings.json", "web/.claude/settings.json"] {
        assert_eq!(decision(&agent.edit(file, "{}")), "deny", "{file}");
    }
    assert_eq!(agent.edit("config/app.json", "{}"), Value::Null);
}

#[test]
fn only_a_push_or_a_possible_alias_has_gits_settings_read() {
    let world = World::new();
    world.sh(r#"mkdir ~/bin && printf '#!/bin/sh\necho "$*" >> ~/calls\nexec /usr/bin/git "$@"\n' > ~/bin/git; chmod +x ~/bin/git"#);
    let reads = |command: &str| {
        let check = format!(": > ~/calls; PATH=~/bin:$PATH '{}' check '{command}' > /dev/null", program());
        world.sh(&format!("{check}; grep -c 'config --list' ~/calls || true"))
    };
    assert_eq!(reads("git status && git add -A && git commit -m Fix; git -C src log | head; ls > a"), "0");
    assert_eq!(reads("git st && git lg && git push"), "1");
}

#[test]
fn settings_and_extensions_stay_guarded_where_a_variable_has_moved_them() {
    let world = World::new();
    for (variable, files) in [
        (
            "COPILOT_HOME",
            "hooks/a.json config.json extensions/a/extension.mjs installed-plugins/a/hooks.json",
        ),
        ("PI_CODING_AGENT_DIR", "extensions/a.ts settings.json npm/node_modules/a/index.ts git/a/index.ts"),
        (
            "XDG_CONFIG_HOME",
            "opencode/plugins/a.ts opencode/tools/a.ts opencode/config.json opencode/tui.json",
        ),
    ] {
        let verdict = |file: &str| {
            let check = format!("'{}' check 'echo x > ~/moved/{file}' --json", program());
            let printed = world.sh(&format!("{variable}=~/moved {check} || true"));
            serde_json::from_str::<Value>(&printed).unwrap()["verdict"].take()
        };
        for file in files.split(' ') {
            assert_eq!(verdict(file), "deny", "{file} in {variable}");
        }
        assert_eq!(verdict("notes.md"), "allow", "{variable}");
    }
}
