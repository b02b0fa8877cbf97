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
