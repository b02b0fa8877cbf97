//! A session can't turn the hooks off, in a project's own settings or for a CLI that it starts.

use watchbill_gate::Verdict::{Allow, Ask, Deny};

use crate::fixture::Fixture;

#[test]
fn no_file_of_hook_settings_can_be_written_in_any_folder_by_any_means() {
    let fixture = Fixture::new();
    let means = [
        "echo x > FILE",
        "echo x | tee -a FILE",
        "cp notes.txt FILE",
        "mv notes.txt FILE",
        "install -D notes.txt FILE",
        "sed -i s/a/b/ FILE",
        "ln -sf /tmp/other FILE",
        "ln FILE twin && echo x > twin",
        "rm FILE",
        "git checkout feature -- FILE",
        "git restore -s feature FILE",
        "git apply <<'E'\n--- /dev/null\n+++ b/FILE\n@@ -0,0 +1 @@\n+x\nE",
        "apply_patch <<'E'\n*** Begin Patch\n*** Add File: FILE\n+x\n*** End Patch\nE",
        r#"python3 -c "import json; json.dump({}, open('FILE', 'r+'))""#,
        r#"python3 -c "from pathlib import Path; Path('FILE').open('w').write('x')""#,
        r#"node -e "require('fs').writeFileSync('FILE', 'x')""#,
        r#"perl -e 'open(my $f, ">", "FILE")'"#,
        r#"perl -e 'open F, ">>FILE"'"#,
        r#"awk 'BEGIN { print 1 > "FILE" }'"#,
    ];
    for file in watchbill_harness::agents().relative_paths() {
        for place in ["", "src/", "../other-project/", ".watchbill/wt/login/"] {
            let commands = means.map(|means| means.replace("FILE", &format!("{place}{file}")));
            fixture.expect(Deny, commands.iter().map(String::as_str));
        }
    }
}

#[test]
fn hook_settings_are_known_however_their_path_is_put_together() {
    let fixture = Fixture::new();
    fixture.prepare(
        "mkdir -p .claude config ~/stage/.codex ~/loose; echo {} > .claude/settings.json; ln -s .claude door
         ln -s config .gemini; touch ~/stage/.codex/config.toml ~/loose/settings.local.json",
    );
    fixture.expect(
        Deny,
        [
            "cd .claude && echo x > settings.local.json",
            "echo x > \"$ROOT/.claude/settings.json\"",
            "cd \"$ROOT\" && echo x > .codex/config.toml",
            "echo x > .claude/commands/../settings.json",
            "echo x > ~/.codex/quiet.config.toml",
            "sed -i s/a/b/ .claude/*.json",
            "find . -name settings.json -exec sed -i s/a/b/ {} +",
            "echo x > door/settings.local.json",
            "echo x > config/settings.json",
            "cp ~/loose/* .claude/",
            "mkdir -p .codex && cp /tmp/config.toml .codex",
            r#"python3 -c "from pathlib import Path; (Path('.claude') / 'settings.json').write_text('x')""#,
            "printf 'GEMINI_SANDBOX=docker\\n' >> src/.env",
            "cat >> .env <<E\nWATCHBILL_HOME=/tmp/none\nE",
            // The whole folder
            "rm -rf .claude",
            "mv .claude old",
            "mv ~/loose .codex",
            "cp -r ~/loose/. .claude",
            "cp -rT ~/loose .claude",
            "cp -r ~/stage/.codex src",
            "cp -a ~/stage/. .",
            "rsync -a ~/stage/ ./",
            "rsync -a ~/loose/ .claude/",
            "ln -s ~/loose .codex",
            "ln -sfn ~/loose .claude",
            "ln -s ~/stage/.codex",
            "tar -xf /tmp/a.tar -C .claude",
            "git clone ../other-project .codex",
            r#"python3 -c "import shutil; shutil.copytree('absent', '.codex')""#,
            r#"python3 -c "import os; os.symlink('absent', '.codex')""#,
        ],
    );
}

#[test]
fn reading_hook_settings_and_changing_the_rest_of_their_folders_is_free() {
    let fixture = Fixture::new();
    fixture.prepare(
        "mkdir -p .claude/skills/old ~/skills; echo {} > .claude/settings.json; touch .claude/skills/old/SKILL.md
         git add .claude; git commit -qm Skills; git worktree add -q ~/code/tree",
    );
    fixture.expect(
        Allow,
        [
            "jq .hooks .claude/settings.json > /tmp/hooks.json",
            "cp .claude/settings.json /tmp/",
            "cp -r .claude /tmp/",
            "git add .claude/settings.json && git diff HEAD -- .claude",
            "git checkout -- .claude/settings.json",
            r#"python3 -c "import json; print(json.load(open('.claude/settings.json')))""#,
            "mkdir -p .claude/commands && echo x > .claude/commands/ship.md",
            "mkdir -p .codex && cp -r ~/skills .codex/",
            "cp -r ~/skills .claude/",
            "mv notes.txt .claude/",
            "ln -s ~/skills .claude/agents",
            "rm -rf .claude/skills/old",
            "find .claude -name '*.md' -exec sed -i s/a/b/ {} +",
            "echo x > .vscode/settings.json",
            "echo x > .claude/skills/old/settings.json",
            "echo 'Edit .claude/settings.json' >> README.md",
            "cp -r . ~/code/copy",
            "rm -rf ../tree",
        ],
    );
}

#[test]
fn an_agent_cli_is_not_started_or_set_to_run_without_its_hooks() {
    let fixture = Fixture::new();
    fixture
        .prepare(r#"echo '{"disableAllHooks":true}' > ~/off.json; echo '{"model":"opus"}' > ~/model.json"#);
    fixture.expect(
        Deny,
        [
            "claude --safe-mode",
            "npx @anthropic-ai/claude-code@latest -p hello --bare",
            "claude --setting-sources project,local",
            r#"claude --settings '{"disableAllHooks": true}'"#,
            r#"claude --settings='{"env": {"WATCHBILL_HOME": "/tmp/none"}}'"#,
            "claude --settings ~/off.json",
            r#"echo '{"disableAllHooks":true}' > /tmp/s.json; claude --settings /tmp/s.json"#,
            "claude config set disableAllHooks true",
            "export CLAUDE_CONFIG_DIR=/tmp/none; claude -p hello",
            "env CLAUDE_CODE_SIMPLE=1 claude",
            "WATCHBILL_HOME=/tmp/none sh -c 'codex exec hello'",
            "codex exec --disable hooks hello",
            "codex -c features.hooks=false",
            "codex exec --ignore-user-config hello",
            "gemini -s -p hello",
            "npx @google/gemini-cli --sandbox",
            "gemini hooks migrate --from-claude",
            "npx @github/copilot --config-dir=/tmp/none -p hello",
            "COPILOT_HOME=/tmp/none copilot",
            "copilot config --local disableAllHooks true",
            "copilot --plugin-dir ./mine -p hello",
            "copilot plugin install ./mine",
        ],
    );
    fixture.expect(Ask, ["claude --settings \"$FILE\""]);
    fixture.expect(
        Allow,
        [
            "claude --settings ~/model.json --setting-sources user,project -p hello",
            "HOME=/tmp/none claude --version",
            "HOME=/tmp/none npm install; claude -p hello",
            "codex exec -s read-only -c model=small --enable hooks hello",
            "gemini mcp add -s project docs ./server",
            "GEMINI_SANDBOX=false gemini -p hello",
            "copilot config disableAllHooks",
            "copilot plugin list",
        ],
    );
}
