//! Each command turns its arguments into one operation on the estate, and the result into output.

mod approval;
mod checkout;
mod checkup;
mod connect;
mod handoff;
mod ledger;
mod record;
mod registry;
mod spend;

use std::path::PathBuf;

use watchbill_core::{Error, Result, lease::Epoch, ledger::Draft};
use watchbill_estate::{Estate, Site, launch, registry::Caller, stage};

use crate::{args::Command, hook, mcp, output::Output};

pub fn run(command: Command, epoch: Option<u32>) -> Result<Output> {
    let open = || Here::open(epoch.map(Epoch));
    let settled = || open()?.settled();
    match command {
        Command::Init(init) => connect::init(&init),
        Command::Uninstall => connect::uninstall(),
        Command::Hook { harness } => {
            hook::run(harness);
            Ok(Output::Done)
        }
        Command::Sessions => registry::sessions(&settled()?),
        Command::Setup => registry::setup(&open()?),
        Command::Rename { session, title } => registry::rename(&open()?, &session, &title),
        Command::Role { session, role } => registry::role(&settled()?, &session, &role),
        Command::Log { text, kind, evidence, goal } => {
            ledger::log(&open()?, Draft::new(kind, &text, evidence.as_deref())?.with_goal(goal.as_deref())?)
        }
        Command::Record(command) => record::run(&open()?, command),
        Command::Handoff(command) => handoff::run(&settled()?, command),
        Command::Leases => checkout::leases(&settled()?),
        Command::Worktrees => checkout::worktrees(&settled()?),
        Command::Launched { launch, estate } => Err(launch::carry_out(&estate, &launch.into())),
        Command::Lanes => spend::lanes(&settled()?),
        Command::Spend { days } => spend::report(&settled()?, days),
        Command::Doctor => checkup::doctor(),
        Command::Eval => checkup::eval(&settled()?),
        Command::Drill => checkup::drill(),
        Command::Mcp => mcp::serve().map(|()| Output::Done),
        Command::BackgroundChecks { session } => Estate::open(Site::from_environment()?)?
            .run_background_checks(&session.into())
            .map(|()| Output::Done),
        Command::Ledger => ledger::list(&settled()?),
        Command::Packet { full } => ledger::packet(&settled()?, full),
        Command::Check { command } => approval::check(&command),
        Command::Approvals => approval::list(&settled()?),
        Command::Play => stage::play().map(|()| Output::Done).map_err(Error::internal),
    }
}

/// The estate, and who is calling from which project.
struct Here {
    estate: Estate,
    caller: Caller,
}

impl Here {
    fn open(epoch: Option<Epoch>) -> Result<Self> {
        let estate = Estate::open(Site::from_environment()?)?;
        let caller = Caller { epoch, ..estate.caller(estate.actor()?, &working_folder()?)? };
        estate.check_epoch(&caller).map(|()| Self { estate, caller })
    }

    /// For a command that reports on sessions, which may have died since anyone looked.
    fn settled(self) -> Result<Self> {
        self.estate.settle()?;
        self.estate.pick_up_edits(&self.caller.project).map(|()| self)
    }
}

pub fn working_folder() -> Result<PathBuf> {
    std::env::current_dir().map_err(|cause| Error::io("open", "the working folder".as_ref(), cause))
}
