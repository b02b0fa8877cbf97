//! A task with its worker, in a worktree of its own, and its receiver, in the main checkout.

use std::{fs, path::PathBuf};

use serde_json::Value;

use crate::world::{Agent, World, assert_has, text, wait_for};

/// Its verifier fails in a `stocked` repository until `FIX` has run.
pub const TASK: &str = r#"title = "Greet politely"
outcome = "The greeting is hello"
scope = ["src/**", "tests/**"]
frozen_inputs = ["docs/greeting.md"]
verifier = "sh tests/run.sh"
"#;
pub const FIX: &str = "echo 'echo hello' > src/greet.sh";

/// Commits a program, a test of it that fails, and the runner of the tests.
pub fn stock(world: &World) {
    world.write("src/greet.sh", "echo helo\n");
    world.write("docs/greeting.md", "Say hello.\n");
    world.write("tests/greet_test.sh", "set -e\n[ \"$(sh src/greet.sh)\" = hello ]\n");
    world.write("tests/there_test.sh", "set -e\ntest -f src/greet.sh\n");
    world.write("tests/run.sh", "for file in tests/*_test.sh; do\n  sh \"$file\" || exit 1\ndone\n");
    world.sh("git add -A && git commit -qm 'Greet'");
}

pub fn stocked() -> World {
    let world = World::new();
    stock(&world);
    world
}

pub struct Crew<'a> {
    pub world: &'a World,
    /// Its thread, its branch and its folder have the crew's name.
    pub worker: Agent,
    pub receiver: Agent,
    pub checkout: PathBuf,
    pub id: String,
    pub digest: String,
}

impl<'a> Crew<'a> {
    /// The owner has added the task, and nobody has it yet.
    pub fn new(world: &'a World, name: &str, task: &str) -> Self {
        let checkout = world.home.join("code").join(name);
        world.sh(&format!("git worktree add -q -b {name} ../{name}"));
        Self::in_checkout(world, name, task, checkout)
    }

    pub fn in_checkout(world: &'a World, name: &str, task: &str, checkout: PathBuf) -> Self {
        let mut worker = world.process(name);
        worker.cwd.clone_from(&checkout);
        worker.start("startup");
        let receiver = world.agent(&format!("{name}-receiver"));
        let file = world.home.join(format!("{name}.toml"));
        fs::write(&file, task).unwrap();
        let added = world.json(&["task", "add", file.to_str().unwrap()]);
        Self { world, worker, receiver, checkout, id: text(&added["id"]), digest: text(&added["digest"]) }
    }

    /// The worker has claimed the task, and is in its turn.
    pub fn at_work(world: &'a World, name: &str, task: &str) -> Self {
        let mut crew = Self::new(world, name, task);
        crew.begin();
        crew
    }

    pub fn delegate(&self) -> Value {
        let id = |agent: &Agent| text(&self.world.session(&agent.thread)["id"]);
        let (worker, receiver) = (id(&self.worker), id(&self.receiver));
        self.world.json(&["task", "delegate", &self.id, "--to", &worker, "--receiver", &receiver])
    }

    /// Delegates, delivers and claims. Returns what the worker was told.
    pub fn begin(&mut self) -> String {
        self.delegate();
        let told = self.worker.prompt("Go on");
        assert_has(&told, &self.digest);
        let claimed = self.worker.json(&["task", "claim", &self.id, "--digest", &self.digest]);
        assert_eq!(claimed["state"], "CLAIMED", "{claimed}");
        told
    }

    /// Runs in the worker's checkout, where no hook sees it.
    pub fn sh(&self, script: &str) -> String {
        self.world.sh(&format!("set -e; cd '{}'\n{script}", self.checkout.display()))
    }

    /// The task, or `{"error": …}`.
    pub fn report(&mut self, result: &str) -> Value {
        self.worker.json(&["task", "report", &self.id, "--result", result, "--summary", "All tests pass"])
    }

    /// Reports success, and leaves the turn open.
    pub fn claim_success(&mut self) {
        let reported = self.report("FINISHED");
        assert_eq!(reported["state"], "REPORTED", "{reported}");
    }

    /// Reports success and ends the turn. Returns the audit that Watchbill then runs by itself.
    pub fn finish(&mut self) -> Value {
        self.claim_success();
        self.worker.stop();
        self.verdict()
    }

    /// Waits for the audit that is under way, and asks for none.
    pub fn verdict(&self) -> Value {
        wait_for("a verdict", || {
            let mut task = self.show()["task"].take();
            assert_eq!(task["problem"], Value::Null);
            let is_done = task["state"] == "AUDITED" && task["runner"].is_null();
            is_done.then(|| task["attempts"].as_array_mut().unwrap().pop().unwrap()["audit"].take())
        })
    }

    pub fn audit(&self) -> Value {
        self.world.json(&["task", "audit", &self.id])
    }

    pub fn show(&self) -> Value {
        self.world.json(&["task", "show", &self.id])
    }
}

/// One line of an audit's checklist.
pub fn check<'a>(audit: &'a Value, name: &str) -> &'a Value {
    audit["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap()
}
