//! Each command turns its arguments into one operation on the estate, and the result into output.

mod approval;
mod away;
mod checkout;
mod checkup;
mod connect;
mod conversation;
mod goal;
mod handoff;
mod history;
pub mod host;
pub mod ledger;
mod manual;
pub mod peer;
mod points;
mod pull_request;
mod queue;
pub mod record;
mod registry;
mod search;
mod spend;
mod storage;
pub mod task;

use std::path::PathBuf;

use watchbill_core::base::frame::{Framed, OwnerMark};
use watchbill_core::base::{id::ProjectId, time::Timestamp};
use watchbill_core::model::lease::Epoch;
use watchbill_core::{Error, Result};
use watchbill_estate::{Layout, api::Client, sessions::launch, sessions::registry::Caller, sys::faults};
use watchbill_hosts::{protocol, serve};

use crate::{args::Command, hook, mcp, output::Output};

pub fn run(command: Command, epoch: Option<u32>) -> Result<Output> {
    let open = || Here::open(epoch.map(Epoch));
    let settled = || open()?.settled();
    match command {
        Command::Init(init) => connect::init(&init),
        Command::Disconnect { folder } => connect::disconnect(&folder),
        Command::Uninstall => connect::uninstall(),
        Command::Hook { harness } => {
            hook::run(harness);
            Ok(Output::Done)
        }
        Command::Import { from } => history::import(settled()?, &from),
        Command::Away { since } => away::run(since),
        Command::Sessions => registry::sessions(&settled()?),
        Command::Conversation { session, lane } => conversation::run(&anywhere()?, session, lane),
        Command::Setup => registry::setup(&open()?),
        Command::Rename { session, title } => registry::rename(&open()?, &session, &title),
        Command::Reply { session, text } => registry::reply(&anywhere()?, session, text),
        Command::Wake { session } => detached(|client| client.wake(session.into())),
        Command::Role { session, role } => registry::role(&settled()?, &session, &role),
        Command::Log { text, kind, evidence, goal } => ledger::log(&open()?, kind, text, evidence, goal),
        Command::Record(command) => record::run(&open()?, command),
        Command::Handoff(command) => handoff::run(&settled()?, command),
        Command::Task(command) => task::run(&settled()?, command),
        Command::Queue { command } => queue::run(&settled()?, command),
        Command::Publish(it) => peer::publish(&settled()?, it.subject.as_deref(), it.state),
        Command::Peers(filter) => peer::peers(&settled()?, filter.into()),
        Command::Consult(call) => peer::consult(&settled()?, call),
        Command::Message(call) => peer::message(&settled()?, call),
        Command::Messages => peer::messages(&settled()?),
        Command::Search { text, kind, here } => search::run(text.join(" "), kind, here),
        Command::Status => task::status(&open()?),
        Command::Recover => task::recover(&open()?),
        Command::RunStart { project, task, harness } => {
            detached(|client| client.run_start(project.into(), task, harness))
        }
        Command::Serve => serve::run(Layout::from_environment()?).map(|()| Output::Done),
        Command::ReinstallHooks => detached(|client| client.reinstall_hooks()),
        Command::BuildId => Ok(Output::Verbatim(format!("{}\n", protocol::build_id()))),
        Command::KeepQueues => detached(|client| client.keep_queues()),
        Command::RunAudit { project, task, runs_since } => {
            let since = Timestamp::from_unix_millis(runs_since).unwrap_or_default();
            detached(|client| client.run_audit(project.into(), task, since))
        }
        Command::RunIntegration { project, task } => {
            detached(|client| client.run_integration(project.into(), task))
        }
        Command::Leases => checkout::leases(&settled()?),
        Command::Worktrees => checkout::worktrees(&settled()?),
        Command::AdoptWorktree { project, checkout } => {
            detached(|client| client.adopt_worktree(project.into(), checkout))
        }
        Command::RunTryout { project } => detached(|client| client.run_tryout(project.into())),
        Command::Launched { launch, estate } => Err(launch::carry_out(&estate, &launch.into())),
        Command::Lanes => settled()?.framed("LANES", spend::lanes),
        Command::Spend { days } => spend::report(&settled()?, days),
        Command::Points(command) => points::run(command),
        Command::Storage(command) => storage::run(command),
        Command::Upkeep => detached(|client| client.run_upkeep()),
        Command::Doctor => checkup::doctor(),
        Command::Eval => checkup::eval(&settled()?),
        Command::Drill => checkup::drill(),
        Command::Mcp => mcp::serve().map(|()| Output::Done),
        Command::BackgroundChecks { session } => {
            detached(|client| client.run_background_checks(session.into()))
        }
        Command::CopySpend { project } => detached(|client| client.copy_spend(project.into())),
        Command::Goal { text, confirm } => goal::run(&open()?, text, confirm),
        Command::Ledger => settled()?.framed("LEDGER", ledger::list),
        Command::Packet { full } => ledger::packet(&settled()?, full),
        Command::Check { command } => approval::check(&command),
        Command::Approvals => settled()?.framed("APPROVALS", approval::list),
        Command::Completions { shell } => Ok(manual::completions(shell)),
        Command::Man => manual::man(),
        Command::Play => watchbill_stage::play().map(|()| Output::Done).map_err(Error::internal),
    }
}

/// For a process that Watchbill started. Nobody reads its output, so a failure is kept as a fault.
fn detached(work: impl FnOnce(&Client) -> Result<()>) -> Result<Output> {
    let client = Client::anywhere(Layout::of_detached()?);
    work(&client).inspect_err(|error| faults::record(client.layout(), error)).map(|()| Output::Done)
}

/// The estate, and who is calling from which project.
pub struct Here {
    pub client: Client<'static>,
    pub caller: Caller,
}

impl Here {
    fn open(epoch: Option<Epoch>) -> Result<Self> {
        Self::of(Client::in_folder(Layout::from_environment()?, &working_folder()?, epoch)?)
    }

    pub fn of(client: Client<'static>) -> Result<Self> {
        Ok(Self { caller: client.standing()?.clone(), client })
    }

    pub fn project(&self) -> ProjectId {
        self.caller.project.id.clone()
    }

    /// For text that can hold the owner's words. It is also the JSON's `field`.
    pub fn tell(&self, mut json: serde_json::Value, field: &str, text: Framed) -> Result<Output> {
        let Some(session) = self.caller.actor.session() else {
            json[field] = text.as_str().into();
            return Output::new(&json, text.as_str());
        };
        let text = text.signed(&OwnerMark::of(session));
        json[field] = text.as_str().into();
        Output::told(&json, text)
    }

    /// For a command whose text holds others' words.
    fn framed(&self, name: &'static str, command: impl FnOnce(&Self) -> Result<Output>) -> Result<Output> {
        Ok(command(self)?.framed_for(&self.caller.actor, name))
    }

    /// For a command that reports on sessions, which may have died since anyone looked.
    fn settled(self) -> Result<Self> {
        self.client.settle()?;
        self.client.pick_up_edits(self.project()).map(|()| self)
    }
}

pub fn anywhere() -> Result<Client<'static>> {
    Layout::from_environment().map(Client::anywhere)
}

pub fn working_folder() -> Result<PathBuf> {
    std::env::current_dir().map_err(|cause| Error::io("open", "the working folder".as_ref(), cause))
}
