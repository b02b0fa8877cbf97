//! Runs the demo's scripts, and has any agent play its part in what the owner starts from the window.

use std::sync::{Arc, Condvar, Mutex};
use std::{collections::BTreeSet, thread, time::Duration};

use watchbill_core::Result;
use watchbill_core::model::handoff::{Handoff, Heir};
use watchbill_core::model::launch::Launch;
use watchbill_core::model::session::{FenceKind, Session, Status};
use watchbill_estate::sessions::{launch, sight};
use watchbill_estate::{Estate, sessions::registry::Actor, sys::faults, work::handoff};

use super::{peers, scripts, workers};
use crate::Agent;

const BEAT: Duration = Duration::from_millis(700);

pub type Script = fn(&mut Agent, &Prompter) -> Result<()>;

/// Comes down when the demo is left, and wakes every script.
#[derive(Default)]
pub struct Curtain {
    is_down: Mutex<bool>,
    fell: Condvar,
}

impl Curtain {
    pub fn fall(&self) {
        if let Ok(mut is_down) = self.is_down.lock() {
            *is_down = true;
        }
        self.fell.notify_all();
    }

    fn stays_up(&self, time: Duration) -> bool {
        let waited =
            self.is_down.lock().ok().and_then(|it| self.fell.wait_timeout_while(it, time, |it| !*it).ok());
        waited.is_some_and(|(is_down, _)| !*is_down)
    }
}

/// One thread's view of the demo.
pub struct Prompter {
    pub estate: Estate,
    curtain: Arc<Curtain>,
}

impl Prompter {
    pub fn new(estate: Estate, curtain: Arc<Curtain>) -> Self {
        Self { estate, curtain }
    }

    /// The agent outlives its script, since the owner may yet pick it as a successor or a worker.
    pub fn run(self, mut agent: Agent, script: Script) {
        thread::spawn(move || {
            self.report(script(&mut agent, &self));
            self.report(self.stand_by(&mut agent));
            while self.curtain.stays_up(BEAT * 1000) {}
        });
    }

    /// On a stage no harness is started, so a scripted agent opens under each launch's thread id.
    pub fn take_up_launches(self) {
        thread::spawn(move || {
            let mut taken = BTreeSet::new();
            while self.curtain.stays_up(BEAT) {
                self.report(launch::launches(&self.estate).and_then(|launches| {
                    launches
                        .iter()
                        .filter(|launch| launch.state.is_pending() && taken.insert(launch.id.to_string()))
                        .try_for_each(|launch| self.take_up(launch))
                }));
            }
        });
    }

    /// Waits, and meanwhile acknowledges messages and follows any rotation that the agent is part of. False once
    /// the demo is over, or the agent's work has gone to a successor.
    pub fn pause(&self, agent: &mut Agent, mut beats: u32) -> Result<bool> {
        while beats > 0 {
            if !self.curtain.stays_up(BEAT) {
                return Ok(false);
            }
            let session = sight::session(&self.estate, &agent.thread_id)?;
            let Some(fence) = &session.fence else {
                peers::acknowledge(agent, self, &session)?;
                beats -= 1;
                continue;
            };
            let handoff = handoff::show(&self.estate, &Actor::Owner, &fence.handoff)?;
            match fence.kind {
                FenceKind::Archived => return Ok(false),
                FenceKind::Inheriting => self.inherit(agent, &session, &handoff)?,
                FenceKind::HandingOver if handoff.heir == Some(Heir::NextClear) => agent.clear()?,
                FenceKind::HandingOver => {}
            }
        }
        Ok(true)
    }

    fn stand_by(&self, agent: &mut Agent) -> Result<()> {
        while self.pause(agent, 1)? {
            workers::attend(agent, self)?;
            peers::wake_for_the_owner(agent, self)?;
        }
        Ok(())
    }

    fn take_up(&self, launch: &Launch) -> Result<()> {
        let layout = self.estate.layout();
        let (source, script): (_, Script) = match sight::session(&self.estate, &launch.thread_id) {
            Ok(_) => ("resume", scripts::waits),
            Err(_) if launch.task.is_some() => ("startup", scripts::waits),
            Err(_) => ("startup", scripts::makes_a_start),
        };
        let agent = Agent::open(layout, &launch.checkout, launch.thread_id.clone(), source)?;
        Self::new(Estate::open(layout.clone())?, self.curtain.clone()).run(agent, script);
        Ok(())
    }

    fn inherit(&self, agent: &mut Agent, session: &Session, handoff: &Handoff) -> Result<()> {
        let (id, was_idle) = (handoff.id.as_str(), session.status == Status::Idle);
        if was_idle {
            agent.prompt("Carry on.")?;
        }
        agent.watchbill(&["handoff", "fetch", id], "")?;
        // Long enough for the owner to see the steps tick one by one.
        self.curtain.stays_up(BEAT * 2);
        agent.watchbill(&["handoff", "ack", id, "--digest", handoff.snapshot.digest.as_str()], "")?;
        if was_idle {
            agent.stop("Noted.")?;
        }
        Ok(())
    }

    /// What fails because the demo's folder has been removed is no fault.
    fn report(&self, outcome: Result<()>) {
        match outcome {
            Err(error) if self.curtain.stays_up(Duration::ZERO) => {
                faults::record(self.estate.layout(), &error)
            }
            _ => {}
        }
    }
}
