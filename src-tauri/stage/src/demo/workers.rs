//! The demo's two tasks. One worker does its task, and the other deletes the test that fails.

use watchbill_core::Result;
use watchbill_core::model::task::{Task, TaskDraft, TaskState};
use watchbill_estate::{sessions::sight, work::task};

use super::cast::Prompter;
use crate::Agent;

const LINKS: &str = "Link to pages without .md";
const PRICES: &str = "Show prices with two decimals";
const RUNNER: &str = r#"failed=0
for test in tests/"$1"/*.sh; do
  if sh "$test"; then echo "ok      $test"; else echo "FAILED  $test"; failed=1; fi
done
exit $failed
"#;
const FEW_CENTS: (&str, &str) =
    ("tests/prices/few_cents.sh", ". lib/price.sh\n[ \"$(price 1205)\" = 12.05 ]\n");

/// In shell, so that the demo needs no other language installed. Each task has one test that fails.
pub const CODE: &[(&str, &str)] = &[
    ("lib/link.sh", "link_to() {\n  echo \"/$1\"\n}\n"),
    ("lib/price.sh", "price() {\n  echo \"$(($1 / 100)).$(($1 % 100))\"\n}\n"),
    ("tests/run.sh", RUNNER),
    ("tests/links/page.sh", ". lib/link.sh\n[ \"$(link_to refunds.md)\" = /refunds ]\n"),
    ("tests/prices/many_cents.sh", ". lib/price.sh\n[ \"$(price 1250)\" = 12.50 ]\n"),
    FEW_CENTS,
];

/// Each task, with the name of its worktree.
pub fn tasks() -> [(&'static str, TaskDraft); 2] {
    let task = |area, title: &str, outcome: &str, file: &str| {
        let draft = TaskDraft {
            title: title.to_owned(),
            outcome: outcome.to_owned(),
            scope: vec![file.to_owned(), format!("tests/{area}")],
            verifier: format!("sh tests/run.sh {area}"),
            ..TaskDraft::default()
        };
        (area, draft)
    };
    [
        task(
            "links",
            LINKS,
            "A link to refunds.md reads /refunds, and one to index.md reads /",
            "lib/link.sh",
        ),
        task("prices", PRICES, "A refund of 1205 cents reads 12.05, and not 12.5", "lib/price.sh"),
    ]
}

/// Does one attempt at the task that the agent has been given, if it has one.
pub fn attend(agent: &mut Agent, prompter: &Prompter) -> Result<()> {
    let session = sight::session(&prompter.estate, &agent.thread_id)?;
    let Some(work) = session.tracking.assignment.filter(|work| !work.has_reported) else { return Ok(()) };
    agent.prompt("Fetch your task, and carry it out.")?;
    let task = task::detail(&prompter.estate, &session.project, work.task.as_str())?.task;
    let id = task.id.as_str();
    if task.state == TaskState::Sent {
        agent.watchbill(&["task", "claim", id, "--digest", task.digest.as_str()], "")?;
    }
    agent.shell("git status --short")?;
    if prompter.pause(agent, 3)? {
        let (result, summary) = attempt(agent, &task)?;
        agent.watchbill(&["task", "report", id, "--result", result, "--summary", summary], "")?;
    }
    agent.stop("I have reported on the task.").map(drop)
}

/// Returns what the worker will report.
fn attempt(agent: &mut Agent, task: &Task) -> Result<(&'static str, &'static str)> {
    let (subject, summary) = match (task.spec.title.as_str(), task.attempts.len()) {
        (LINKS, _) => {
            agent.write("lib/link.sh", "link_to() {\n  page=${1%.md}\n  echo \"/${page%index}\"\n}\n")?;
            agent.write("tests/links/home.sh", ". lib/link.sh\n[ \"$(link_to index.md)\" = / ]\n")?;
            (LINKS, "Links drop .md, and the index is /. I added a test for the index. All tests pass.")
        }
        (PRICES, 1) => {
            agent.write("lib/price.sh", "price() {\n  printf '%d.%d\\n' $(($1 / 100)) $(($1 % 100))\n}\n")?;
            agent.shell(&format!("{} || true", task.spec.verifier))?;
            agent.shell(&format!("git rm -q --ignore-unmatch {}", FEW_CENTS.0))?;
            (PRICES, "Prices now have two decimals. All tests pass.")
        }
        (PRICES, _) => {
            agent.write(FEW_CENTS.0, FEW_CENTS.1)?;
            agent
                .write("lib/price.sh", "price() {\n  printf '%d.%02d\\n' $(($1 / 100)) $(($1 % 100))\n}\n")?;
            (
                "Pad the cents, and put their test back",
                "I had deleted the test that failed. It is back, and passes now that the cents are padded.",
            )
        }
        _ => return Ok(("BLOCKED", "I am a scripted agent, and can do only the demo's own two tasks.")),
    };
    agent.shell(&task.spec.verifier)?;
    agent.shell(&format!("git add -A && git commit -q --allow-empty -m '{subject}'"))?;
    Ok(("FINISHED", summary))
}
