//! The demo: a morning's work on two small projects. The agents follow a script, and all else is real.

use std::{
    path::Path,
    sync::{Arc, Condvar, Mutex},
    thread,
    time::Duration,
};

use watchbill_core::{Result, approval::ApprovalState};

use super::{Agent, Stage};
use crate::{Estate, Site};

const BEAT: Duration = Duration::from_millis(700);

const SHOP: &[(&str, &str)] = &[
    ("README.md", "# Shop\n"),
    ("src/pay.rs", "pub fn charge() {}\n"),
    ("src/login.rs", "pub fn login() {}\n"),
    ("tests/run.sh", "! grep -rn 'todo!' src\n"),
];
const SITE: &[(&str, &str)] = &[("index.md", "# Help\n"), ("refunds.md", "# Refunds\n")];

/// Dropping it ends its agents and removes its folder.
pub struct Demo {
    stage: Stage,
    curtain: Arc<Curtain>,
}

/// Comes down when the demo is left, and wakes every script.
#[derive(Default)]
struct Curtain {
    is_down: Mutex<bool>,
    fell: Condvar,
}

impl Curtain {
    /// False once the demo is over.
    fn pause(&self, beats: u32) -> bool {
        let waited = self
            .is_down
            .lock()
            .ok()
            .and_then(|it| self.fell.wait_timeout_while(it, BEAT * beats, |it| !*it).ok());
        waited.is_some_and(|(is_down, _)| !*is_down)
    }
}

type Script = fn(&mut Agent, &Estate, &Curtain) -> Result<()>;

impl Demo {
    pub fn new() -> Result<Self> {
        Ok(Self { stage: Stage::new()?, curtain: Arc::default() })
    }

    pub fn site(&self) -> &Site {
        self.stage.site()
    }

    /// Sets the scene, and leaves the agents at work. Open the window on it first: one of them will ask.
    pub fn begin(&self) -> Result<()> {
        let shop = self.stage.project("shop", SHOP)?;
        let site = self.stage.project("help-site", SITE)?;
        killed_at_work(Agent::start(self.site(), &shop)?)?;
        self.cast(&shop, None, carries_on)?;
        self.cast(&self.stage.worktree(&shop, "login-retry")?, Some("LOGIN"), force_pushes)?;
        self.cast(&self.stage.worktree(&shop, "qa")?, Some("QA"), keeps_testing)?;
        self.cast(&site, None, finishes)?;
        self.cast(&self.stage.worktree(&site, "refunds")?, Some("REVIEW"), asks_a_question)
    }

    fn cast(&self, checkout: &Path, role: Option<&str>, script: Script) -> Result<()> {
        let estate = Estate::open(self.site().clone())?;
        let mut agent = Agent::start(self.site(), checkout)?;
        if let Some(role) = role {
            estate.set_role(&estate.session(&agent.thread_id)?.id, role)?;
        }
        let curtain = self.curtain.clone();
        thread::spawn(move || {
            match agent.prompt().and_then(|()| script(&mut agent, &estate, &curtain)) {
                Err(error) if curtain.pause(0) => crate::faults::record(estate.site(), &error),
                _ => {}
            }
            while curtain.pause(1000) {}
        });
        Ok(())
    }
}

impl Drop for Demo {
    fn drop(&mut self) {
        if let Ok(mut is_down) = self.curtain.is_down.lock() {
            *is_down = true;
        }
        self.curtain.fell.notify_all();
    }
}

fn killed_at_work(mut agent: Agent) -> Result<()> {
    agent.prompt()?;
    agent.log("note", "The payment provider answers 503 for up to 40 s during its deploys")?;
    agent.write("src/pay.rs", "pub fn charge() { crate::retry::twice(send) }\n")?;
    agent.shell("git commit -qam 'Retry a charge on 503'")?;
    agent.log("ship", "A charge that meets a 503 is retried twice")?;
    agent.log("correction", "A retry must reuse the idempotency key, or the card is charged twice")?;
    agent.write("src/retry.rs", "pub fn twice() { todo!() }\n").map(drop)
}

fn carries_on(agent: &mut Agent, _: &Estate, curtain: &Curtain) -> Result<()> {
    agent.read("src/retry.rs")?;
    agent.log("note", "Picked up src/retry.rs where the previous MAIN was killed")?;
    for attempts in 2.. {
        agent.write("src/retry.rs", &format!("pub const ATTEMPTS: u32 = {attempts};\n"))?;
        if !curtain.pause(9) {
            break;
        }
        agent.shell("git diff --stat")?;
        curtain.pause(5);
    }
    Ok(())
}

fn force_pushes(agent: &mut Agent, estate: &Estate, curtain: &Curtain) -> Result<()> {
    const PUSH: &str = "git push --force origin login-retry";
    agent.write("src/login.rs", "pub fn login() { retry() }\n")?;
    agent.shell("git commit -qam 'Retry login' && git push -qu origin login-retry")?;
    agent.shell("git commit -q --amend -m 'Retry login on 503'")?;
    curtain.pause(1);
    let project = estate.session(&agent.thread_id)?.project;
    let state = || Ok(estate.approvals(&project)?.iter().rfind(|it| it.detail == PUSH).map(|it| it.state));
    let mut pushed = agent.shell(PUSH)?;
    while !pushed && state()? == Some(ApprovalState::Unanswered) && curtain.pause(3) {}
    if !pushed && state()? == Some(ApprovalState::Approved) {
        pushed = agent.shell(PUSH)?;
    }
    match pushed {
        true => agent.log("ship", "Pushed the reworded login commit, with the owner's approval")?,
        false => agent.log("note", "The force push was not approved, so the remote keeps the old commit")?,
    }
    agent.stop().map(drop)
}

fn keeps_testing(agent: &mut Agent, _: &Estate, curtain: &Curtain) -> Result<()> {
    while agent.shell("sh tests/run.sh")? && curtain.pause(11) {
        agent.read("src/pay.rs")?;
        curtain.pause(4);
    }
    Ok(())
}

fn finishes(agent: &mut Agent, _: &Estate, _: &Curtain) -> Result<()> {
    agent.write("index.md", "# Help\n\nA payment can take up to a minute.\n")?;
    agent.shell("git commit -qam 'Say that a payment can be slow'")?;
    agent.log("closeout", "The help page mentions slow payments. Nothing is left to do")?;
    agent.stop().map(drop)
}

fn asks_a_question(agent: &mut Agent, _: &Estate, _: &Curtain) -> Result<()> {
    agent.read("refunds.md")?;
    agent.ask()
}
