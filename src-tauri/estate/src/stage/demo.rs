//! The demo: two weeks' work on two small projects. The agents follow a script, and all else is real.

use std::{
    path::Path,
    sync::{Arc, Condvar, Mutex},
    thread,
    time::Duration,
};

use watchbill_core::{Error, Result, approval::ApprovalState, policy, project::GOAL_FILE};

use super::{Agent, Stage};
use crate::{Estate, Site, files, project, registry::Actor};

const BEAT: Duration = Duration::from_millis(700);

const SHOP: &[(&str, &str)] = &[
    ("README.md", "# Shop\n"),
    ("src/pay.rs", "pub fn charge() {}\n"),
    ("src/login.rs", "pub fn login() {}\n"),
    ("tests/run.sh", "! grep -rn 'todo!' src && echo 'nothing is left unwritten'\n"),
];
const SITE: &[(&str, &str)] = &[("index.md", "# Help\n"), ("refunds.md", "# Refunds\n")];

const SHOP_GOAL: &str = "Make checkout survive a payment outage

- No card is ever charged twice.
- A shopper waits a minute at most, and keeps their basket.
";
const SHOP_POLICY: &str = r#"laws = ["Never charge a real card in a test."]

[[checks]]
name = "unit tests"
run = "sh tests/run.sh"
paths = ["src"]

[lanes]
models = ["scripted-small"]
"#;
const PRICES: &str = "[prices]
scripted-model = { input = 5.0, output = 25.0 }
scripted-small = { input = 1.0, output = 5.0 }
";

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
        self.brief(&shop, SHOP_GOAL, &format!("{SHOP_POLICY}\n{PRICES}"))?;
        self.brief(&site, "Answer what shoppers ask about slow payments and refunds\n", PRICES)?;
        killed_at_work(Agent::start(self.site(), &shop)?)?;
        self.cast(&shop, None, carries_on)?;
        self.cast(&self.stage.worktree(&shop, "login-retry")?, Some("LOGIN"), force_pushes)?;
        self.cast(&self.stage.worktree(&shop, "qa")?, Some("QA"), keeps_testing)?;
        self.cast(&self.stage.worktree(&shop, "coupons")?, Some("COUPONS"), ends_red)?;
        self.cast(&site, None, finishes)?;
        self.cast(&self.stage.worktree(&site, "refunds")?, Some("REVIEW"), asks_a_question)
    }

    /// Does what an owner would: writes the goal, then commits the policy and trusts it.
    fn brief(&self, root: &Path, goal: &str, rules: &str) -> Result<()> {
        let estate = Estate::open(self.site().clone())?;
        let (project, _) =
            project::around(&estate.db, root)?.ok_or_else(|| Error::internal("no demo project"))?;
        files::replace(&project.file(GOAL_FILE), goal)?;
        files::replace(&project.file(policy::FILE), rules)?;
        super::shell(self.site(), root, "git add -A && git commit -qm 'Set the policy' && git push -q")?;
        estate.trust_policy_file(&Actor::Owner, &project).map(drop)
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
    agent.worked_earlier(&[22, 35, 18, 41, 0, 0, 27, 52, 46, 31, 38, 0, 9])?;
    agent.prompt()?;
    let mut lane = agent.start_lane(
        "Explore",
        "Find the callers of charge",
        "List each caller of charge(), and what it does on an error.",
    )?;
    lane.work(9)?;
    agent.finish_lane(lane, "Only checkout calls charge(), and it empties the basket on any error.")?;
    agent.record(
        "finding",
        "The payment provider answers 503 for up to 40 s during its deploys",
        "src/pay.rs",
    )?;
    agent.record(
        "decision",
        "Retry in the request, not from a queue: the shopper is still waiting",
        "src/pay.rs",
    )?;
    agent.write("src/pay.rs", "pub fn charge() { crate::retry::twice(send) }\n")?;
    agent.shell("git commit -qam 'Retry a charge on 503'")?;
    agent.log("ship", "A charge that meets a 503 is retried twice")?;
    agent.log("correction", "A retry must reuse the idempotency key, or the card is charged twice")?;
    agent.record("learning", "The provider forgets an idempotency key after 24 hours", "src/pay.rs")?;
    agent.record("open", "Should a shopper be told that their payment is being retried?", "README.md")?;
    agent.write("src/retry.rs", "pub fn twice() { todo!() }\n").map(drop)
}

fn carries_on(agent: &mut Agent, _: &Estate, curtain: &Curtain) -> Result<()> {
    agent.read("src/retry.rs")?;
    let picked_up = "Picked up src/retry.rs where the previous MAIN was killed";
    agent.watchbill(&["log", picked_up, "--goal", "Finish the retry, with one idempotency key"], "")?;
    agent.write("src/pay.rs", "pub fn charge(key: Key) { crate::retry::twice(|| send(key)) }\n")?;
    // The todo!() that its predecessor left is still there, so the first stop is not earned.
    while !agent.stop()? && curtain.pause(8) {
        agent.write("src/retry.rs", "pub const ATTEMPTS: u32 = 2;\n")?;
    }
    agent.record("test", "No part of the retry is left unwritten", "tests/run.sh")?;
    curtain.pause(4);
    agent.prompt()?;
    for attempts in 3.. {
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
    agent.worked_earlier(&[14, 0, 21])?;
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
    agent.worked_earlier(&[12, 19, 25, 0, 16])?;
    agent.fill_context(78);
    let mut review =
        agent.start_lane("general-purpose", "Review the retry", "Can any retry charge a card twice?")?;
    review.work(14)?;
    agent
        .finish_lane(review, "Not while the key is reused. A retry after a restart would make a new key.")?;
    let mut search =
        agent.start_lane("Explore", "Look for untested errors", "Which error paths in src have no test?")?;
    while agent.shell("sh tests/run.sh")? && curtain.pause(11) {
        search.work(2)?;
        agent.read("src/pay.rs")?;
        curtain.pause(4);
    }
    Ok(())
}

/// Insists that it is done, until the gate lets the turn end red.
fn ends_red(agent: &mut Agent, _: &Estate, curtain: &Curtain) -> Result<()> {
    agent.write("src/coupon.rs", "pub fn discount() { todo!() }\n")?;
    while !agent.stop()? && curtain.pause(1) {
        agent.read("src/coupon.rs")?;
    }
    Ok(())
}

fn finishes(agent: &mut Agent, _: &Estate, _: &Curtain) -> Result<()> {
    agent.worked_earlier(&[8, 0, 0, 15, 6, 0, 11])?;
    agent.record("learning", "Shoppers search for \"pending\", never for \"authorised\"", "index.md")?;
    agent.write("index.md", "# Help\n\nA payment can take up to a minute.\n")?;
    agent.shell("git commit -qam 'Say that a payment can be slow'")?;
    agent.log("closeout", "The help page mentions slow payments. Nothing is left to do")?;
    agent.stop().map(drop)
}

fn asks_a_question(agent: &mut Agent, _: &Estate, _: &Curtain) -> Result<()> {
    agent.read("refunds.md")?;
    agent.ask()
}
