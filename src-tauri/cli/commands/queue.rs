//! `queue`, `queue run` and `queue pause`.

use std::{collections::BTreeMap, io::Write, thread, time::Duration};

use watchbill_core::Result;
use watchbill_core::base::text;
use watchbill_core::model::queue::{Place, QueueOptions};
use watchbill_core::model::task::TaskState;
use watchbill_core::rules::next::Standing;

use super::{Here, task};
use crate::{args::QueueCommand, output::Output};

const BETWEEN_TURNS: Duration = Duration::from_millis(400);

pub fn run(here: &Here, command: Option<QueueCommand>) -> Result<Output> {
    match command {
        None => here.framed("QUEUE", list),
        Some(QueueCommand::Pause) => {
            here.client.pause_queue(here.project())?;
            Output::new(&here.client.queue(here.project())?.places, "The queue starts nothing more.")
        }
        Some(QueueCommand::Run { workers, dollars, harness, land }) => work_through(
            here,
            QueueOptions { harness, max_workers: workers, max_dollars: dollars, landing: land },
        ),
    }
}

fn list(here: &Here) -> Result<Output> {
    let (places, tasks) = (here.client.queue(here.project())?.places, here.client.tasks()?);
    let row = |place: &Place| {
        let title = tasks.iter().find(|it| it.id == place.id).map(|it| it.title.clone()).unwrap_or_default();
        [place.id.to_string(), title, obstacle(place).unwrap_or_else(|| "Nothing".to_owned())]
    };
    Output::table(&places, ["ID", "TITLE", "WAITS FOR"], row, "No task waits for a worker.")
}

fn obstacle(place: &Place) -> Option<String> {
    let parents: Vec<String> = place.waits_for.iter().map(ToString::to_string).collect();
    let parents = (!parents.is_empty()).then(|| format!("The code of {} on its target", parents.join(", ")));
    parents.or(place.held.as_deref().map(text::one_line))
}

/// Says on standard error what becomes of each task, and ends with the list of all.
fn work_through(here: &Here, options: QueueOptions) -> Result<Output> {
    here.client.run_queue(here.project(), options)?;
    let open = here.client.tasks()?.into_iter().filter(|it| it.standing != Standing::Done);
    let mut said: BTreeMap<_, _> = open.map(|it| (it.id, String::new())).collect();
    loop {
        let queue = here.client.turn_queue(here.project())?;
        let mut tasks = here.client.tasks()?;
        tasks.retain(|it| said.contains_key(&it.id) || it.standing != Standing::Done);
        for task in &mut tasks {
            // A pending task's own words say more, as when its parent was stopped.
            let place = queue.places.iter().find(|it| it.id == task.id && task.state != TaskState::Pending);
            if let Some(why) = place.and_then(obstacle) {
                task.next.text = format!("{} waits: {why}", task.id);
            }
            if !queue.is_at_rest
                && said.insert(task.id.clone(), task.next.text.clone()).as_ref() != Some(&task.next.text)
            {
                writeln!(std::io::stderr(), "{}", text::one_line(&task.next.text)).ok();
            }
        }
        if queue.is_at_rest {
            return task::list(&tasks);
        }
        thread::sleep(BETWEEN_TURNS);
    }
}
