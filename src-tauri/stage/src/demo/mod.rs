//! The demo: two weeks' work on two small projects. The agents follow a script, and all else is real.

mod cast;
mod peers;
mod scripts;
mod workers;

use std::{path::Path, sync::Arc};

use watchbill_core::model::policy;
use watchbill_core::{Error, Result};
use watchbill_estate::sessions::{registry, sight};
use watchbill_estate::{
    Estate, Layout, guard::trust, projects::goal, projects::project, sys::files, work::task,
};

use self::cast::{Curtain, Prompter, Script};
use super::{Agent, Stage};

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

impl Demo {
    pub fn new() -> Result<Self> {
        Ok(Self { stage: Stage::new()?, curtain: Arc::default() })
    }

    pub fn layout(&self) -> &Layout {
        self.stage.layout()
    }

    /// Sets the scene, and leaves the agents at work. Open the window on it first: one of them will ask.
    pub fn begin(&self) -> Result<()> {
        let shop = self.stage.project("shop", SHOP)?;
        let layout = self.stage.project("help-site", &[SITE, workers::CODE].concat())?;
        self.brief(&shop, SHOP_GOAL, &format!("{SHOP_POLICY}\n{PRICES}"))?;
        self.brief(&layout, "Answer what shoppers ask about slow payments and refunds\n", PRICES)?;
        Prompter::new(Estate::open(self.layout().clone())?, self.curtain.clone()).take_up_launches();
        scripts::killed_at_work(Agent::start(self.layout(), &shop)?)?;
        self.cast(&shop, None, scripts::carries_on)?;
        self.cast(&self.stage.worktree(&shop, "login-retry")?, Some("LOGIN"), scripts::force_pushes)?;
        // In this order the graph draws the coupons' edges apart from the collision's.
        self.cast(&self.stage.worktree(&shop, "coupons")?, Some("COUPONS"), scripts::ends_red)?;
        self.cast(&self.stage.worktree(&shop, "qa")?, Some("QA"), scripts::keeps_testing)?;
        self.cast(&shop, Some("RECEIPTS"), scripts::collides)?;
        let receiver = self.cast(&layout, None, scripts::finishes_then_asks)?;
        self.delegate(&layout, &receiver)
    }

    /// Does what an owner would: writes two tasks, and gives each to a worker in a worktree of its own.
    fn delegate(&self, root: &Path, receiver: &str) -> Result<()> {
        let estate = Estate::open(self.layout().clone())?;
        let owner = registry::owner_of(&estate, &sight::session(&estate, receiver)?.project)?;
        for (branch, draft) in workers::tasks() {
            let worker = self.cast(&self.stage.worktree(root, branch)?, None, scripts::waits)?;
            let task = task::add_task(&estate, &owner, &draft)?;
            task::delegate_task(&estate, &owner, task.id.as_str(), &worker, Some(receiver))?;
        }
        Ok(())
    }

    /// Does what an owner would: writes the goal, then commits the policy and trusts it.
    fn brief(&self, root: &Path, aim: &str, rules: &str) -> Result<()> {
        let estate = Estate::open(self.layout().clone())?;
        let project = project::projects(&estate)?
            .into_iter()
            .find(|it| it.root == *root)
            .ok_or_else(|| Error::internal("no demo project"))?;
        goal::save_goal(&estate, &project, aim, &goal::current(&estate, &project)?.digest)?;
        files::replace(&project.file(policy::FILE), rules)?;
        super::shell(self.layout(), root, "git add -A && git commit -qm 'Set the policy' && git push -q")?;
        trust::trust_policy_file(&estate, &project).map(drop)
    }

    /// Returns the agent's thread id.
    fn cast(&self, checkout: &Path, role: Option<&str>, script: Script) -> Result<String> {
        let estate = Estate::open(self.layout().clone())?;
        let agent = Agent::start(self.layout(), checkout)?;
        let thread_id = agent.thread_id.clone();
        if let Some(role) = role {
            registry::set_role(&estate, &sight::session(&estate, &thread_id)?.id, role)?;
        }
        Prompter::new(estate, self.curtain.clone()).run(agent, script);
        Ok(thread_id)
    }
}

impl Drop for Demo {
    fn drop(&mut self) {
        self.curtain.fall();
    }
}
