//! A home folder with a real repository in it, built by `fixture.sh`.

use std::{path::Path, process::Command};

use tempfile::TempDir;
use watchbill_estate::guard::gate;
use watchbill_gate::{Judgement, Place, Verdict};

pub struct Fixture {
    pub place: Place,
    _folder: TempDir,
}

impl Fixture {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap().join("home");
        shell(folder.path(), &home, include_str!("fixture.sh"));
        let protected = vec![home.join(".local/share/watchbill"), home.join(".claude/settings.json")];
        let place = Place {
            cwd: home.join("code/shop"),
            cwd_is_certain: true,
            hides_input: false,
            home,
            protected,
            agents: watchbill_harness::agents(),
            largest_saved: 1_000_000,
            session_began: None,
            protected_branches: vec!["release/*".into()],
            project_rules: Vec::new(),
        };
        let fixture = Self { place, _folder: folder };
        fixture.prepare(
            "mkdir -p ~/.local/share/watchbill ~/.claude
             touch ~/.local/share/watchbill/watchbill.db ~/.claude/settings.json",
        );
        fixture
    }

    /// Runs a test's own set-up in the repository. Never give it a case.
    pub fn prepare(&self, script: &str) {
        shell(&self.place.cwd, &self.place.home, script);
    }

    pub fn check(&self, command: &str) -> Judgement {
        gate::check(command, &self.place)
    }

    /// Reports every command that gets another verdict, not only the first.
    #[track_caller]
    pub fn expect<'a>(&self, verdict: Verdict, commands: impl IntoIterator<Item = &'a str>) {
        let judged = commands.into_iter().map(|command| (command, self.check(command)));
        let wrong: Vec<String> = judged
            .filter(|(_, judgement)| judgement.verdict != verdict)
            .map(|(command, judgement)| {
                format!("{command:?}: {:?} {:?} {}", judgement.verdict, judgement.rule, judgement.reason)
            })
            .collect();
        assert!(wrong.is_empty(), "expected {verdict:?}:\n{}", wrong.join("\n"));
    }
}

fn shell(folder: &Path, home: &Path, script: &str) {
    let output = Command::new("sh")
        .args(["-ec", script, "sh"])
        .arg(home)
        .current_dir(folder)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", home)
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
