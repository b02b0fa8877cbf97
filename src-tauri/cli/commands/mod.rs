//! Each command turns its arguments into one operation on the estate, and the result into output.

mod approval;
mod checkup;
mod connect;
mod ledger;
mod record;
mod registry;
mod spend;

use std::path::PathBuf;

use watchbill_core::{Error, Result, ledger::Draft};
use watchbill_estate::{Estate, Site, registry::Caller, stage};

use crate::{args::Command, hook, mcp, output::Output};

pub fn run(command: Command) -> Result<Output> {
    match command {
        Command::Init(init) => connect::init(&init),
        Command::Uninstall => connect::uninstall(),
        Command::Hook { harness } => {
            hook::run(harness);
            Ok(Output::Done)
        }
        Command::Sessions => registry::sessions(&Here::settled()?),
        Command::Setup => registry::setup(&Here::open()?),
        Command::Rename { session, title } => registry::rename(&Here::open()?, &session, &title),
        Command::Role { session, role } => registry::role(&Here::settled()?, &session, &role),
        Command::Log { text, kind, evidence, goal } => ledger::log(
            &Here::open()?,
            Draft::new(kind, &text, evidence.as_deref())?.with_goal(goal.as_deref())?,
        ),
        Command::Record(command) => record::run(&Here::open()?, command),
        Command::Lanes => spend::lanes(&Here::settled()?),
        Command::Spend { days } => spend::report(&Here::settled()?, days),
        Command::Doctor => checkup::doctor(),
        Command::Eval => checkup::eval(&Here::settled()?),
        Command::Drill => checkup::drill(),
        Command::Mcp => mcp::serve().map(|()| Output::Done),
        Command::BackgroundChecks { session } => Estate::open(Site::from_environment()?)?
            .run_background_checks(&session.into())
            .map(|()| Output::Done),
        Command::Ledger => ledger::list(&Here::settled()?),
        Command::Packet { full } => ledger::packet(&Here::settled()?, full),
        Command::Check { command } => approval::check(&command),
        Command::Approvals => approval::list(&Here::settled()?),
        Command::Play => stage::play().map(|()| Output::Done).map_err(Error::internal),
    }
}

/// The estate, and who is calling from which project.
struct Here {
    estate: Estate,
    caller: Caller,
}

impl Here {
    fn open() -> Result<Self> {
        let estate = Estate::open(Site::from_environment()?)?;
        Ok(Self { caller: estate.caller(estate.actor()?, &working_folder()?)?, estate })
    }

    /// For a command that reports on sessions, which may have died since anyone looked.
    fn settled() -> Result<Self> {
        let here = Self::open()?;
        here.estate.settle()?;
        here.estate.pick_up_edits(&here.caller.project).map(|()| here)
    }
}

pub fn working_folder() -> Result<PathBuf> {
    std::env::current_dir().map_err(|cause| Error::io("open", "the working folder".as_ref(), cause))
}
