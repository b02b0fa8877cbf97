//! The grammar of `watchbill queue`.

use std::str::FromStr;

use clap::Subcommand;
use watchbill_core::model::{harness::Harness, task::Landing};

#[derive(Subcommand)]
pub enum QueueCommand {
    /// As the owner, start a worker for each ready task, until every task has ended or waits for you
    Run {
        /// How many at a time [default: 3]
        #[arg(long)]
        workers: Option<u32>,
        /// Start no more work once this run's workers have spent this much
        #[arg(long)]
        dollars: Option<f64>,
        /// The agent CLI for tasks that name none [default: the first that is ready]
        #[arg(long, value_parser = watchbill_harness::named)]
        harness: Option<Harness>,
        /// Land what passes its audit, without asking: merge, squash, rebase or pull_request
        #[arg(long, value_name = "HOW", value_parser = Landing::from_str)]
        land: Option<Landing>,
    },
    /// As the owner, end the run; workers that are at work go on
    Pause,
}
