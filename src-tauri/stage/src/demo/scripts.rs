//! What each of the demo's agents does.

use std::{fs, path::Path};

use watchbill_core::Result;
use watchbill_core::model::approval::{Approval, ApprovalKind, ApprovalState, Move};
use watchbill_estate::{guard::approval, projects::project, sessions::sight, work::worktree};

use super::{cast::Prompter, peers};
use crate::Agent;

pub fn killed_at_work(mut agent: Agent) -> Result<()> {
    agent.worked_earlier(&[22, 35, 18, 41, 0, 0, 27, 52, 46, 31, 38, 0, 9])?;
    agent.prompt("Retry failed payments")?;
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

pub fn carries_on(agent: &mut Agent, prompter: &Prompter) -> Result<()> {
    agent.prompt("Finish the payment retry")?;
    agent.say("The last session was killed in `src/retry.rs`. I will start there.")?;
    agent.read("src/retry.rs")?;
    let picked_up = "Picked up src/retry.rs where the previous MAIN was killed";
    agent.watchbill(&["log", picked_up, "--goal", "Finish the retry, with one idempotency key"], "")?;
    agent.write("src/pay.rs", "pub fn charge(key: Key) { crate::retry::twice(|| send(key)) }\n")?;
    peers::publish_payments(agent)?;
    // The todo!() that its predecessor left is still there, so the first stop is not earned.
    while !agent.stop(
        "The retry is finished. Every attempt reuses **one idempotency key**, so no card is charged twice.",
    )? && prompter.pause(agent, 8)?
    {
        agent.write("src/retry.rs", "pub const ATTEMPTS: u32 = 2;\n")?;
    }
    agent.record("test", "No part of the retry is left unwritten", "tests/run.sh")?;
    prompter.pause(agent, 4)?;
    agent.prompt("Find how many attempts are enough")?;
    peers::ask_the_owner(agent)?;
    for attempts in 3.. {
        agent.write("src/retry.rs", &format!("pub const ATTEMPTS: u32 = {attempts};\n"))?;
        if !prompter.pause(agent, 9)? {
            break;
        }
        agent.shell("git diff --stat")?;
        prompter.pause(agent, 5)?;
    }
    agent.stop("I have tried more attempts, and left the last count in `src/retry.rs`.").map(drop)
}

pub fn force_pushes(agent: &mut Agent, prompter: &Prompter) -> Result<()> {
    const PUSH: &str = "git push --force origin login-retry";
    agent.prompt("Retry a login on 503")?;
    agent.worked_earlier(&[14, 0, 21])?;
    agent.write("src/login.rs", "pub fn login() { retry() }\n")?;
    agent.shell("git commit -qam 'Retry login' && git push -qu origin login-retry")?;
    agent.shell("git commit -q --amend -m 'Retry login on 503'")?;
    peers::publish_login(agent)?;
    prompter.pause(agent, 1)?;
    let estate = &prompter.estate;
    let project = sight::session(estate, &agent.thread_id)?.project;
    let state =
        || Ok(approval::approvals(estate, &project)?.iter().rfind(|it| it.detail == PUSH).map(|it| it.state));
    let mut pushed = agent.shell(PUSH)?;
    while !pushed && state()? == Some(ApprovalState::Unanswered) && prompter.pause(agent, 3)? {}
    if !pushed && state()? == Some(ApprovalState::Approved) {
        pushed = agent.shell(PUSH)?;
    }
    match pushed {
        true => agent.log("ship", "Pushed the reworded login commit, with the owner's approval")?,
        false => agent.log("note", "The force push was not approved, so the remote keeps the old commit")?,
    }
    let outcome = if pushed { "The reworded commit is pushed." } else { "The force push was not approved." };
    agent.stop(outcome).map(drop)
}

pub fn keeps_testing(agent: &mut Agent, prompter: &Prompter) -> Result<()> {
    agent.prompt("Test the retries")?;
    agent.worked_earlier(&[12, 19, 25, 0, 16])?;
    agent.fill_context(78);
    peers::publish_testing(agent)?;
    let mut review =
        agent.start_lane("general-purpose", "Review the retry", "Can any retry charge a card twice?")?;
    review.work(14)?;
    agent
        .finish_lane(review, "Not while the key is reused. A retry after a restart would make a new key.")?;
    for (section, text) in [
        ("failed_attempts", "A fake clock does not reach the retry: it sleeps on the real one"),
        ("unfinished", "No test covers a retry after a restart, which would make a new key"),
        ("first_action", "Run sh tests/run.sh, then write the restart test"),
    ] {
        agent.watchbill(&["handoff", "add", section, text], "")?;
    }
    let mut search =
        agent.start_lane("Explore", "Look for untested errors", "Which error paths in src have no test?")?;
    while agent.shell("sh tests/run.sh")? && prompter.pause(agent, 11)? {
        search.work(2)?;
        agent.read("src/pay.rs")?;
        prompter.pause(agent, 4)?;
    }
    agent.finish_lane(search, "Nothing tests a retry that fails twice.")?;
    agent.stop("The tests pass. Nothing tests a retry that fails twice, or one after a restart.").map(drop)
}

/// Insists that it is done, until the gate lets the turn end red.
pub fn ends_red(agent: &mut Agent, prompter: &Prompter) -> Result<()> {
    agent.prompt("Add coupons")?;
    agent.write("src/coupon.rs", "pub fn discount() { todo!() }\n")?;
    agent
        .write("src/pay.rs", "pub fn charge() { crate::coupon::discount(); crate::retry::twice(send) }\n")?;
    peers::publish_coupons(agent)?;
    peers::ask_who_shares_a_file(agent, prompter)?;
    while !agent.stop("Coupons are done.")? && prompter.pause(agent, 1)? {
        agent.read("src/coupon.rs")?;
    }
    Ok(())
}

pub fn finishes_then_asks(agent: &mut Agent, _: &Prompter) -> Result<()> {
    agent.prompt("Write the help pages")?;
    agent.worked_earlier(&[8, 0, 0, 15, 6, 0, 11])?;
    agent.record("learning", "Shoppers search for \"pending\", never for \"authorised\"", "index.md")?;
    agent.write("index.md", "# Help\n\nA payment can take up to a minute.\n")?;
    agent.shell("git commit -qam 'Say that a payment can be slow'")?;
    agent.log("closeout", "The help page mentions slow payments. Links and prices are delegated")?;
    agent.stop("The help page now says that a payment can take up to a minute.")?;
    agent.prompt("Now the page on refunds.")?;
    agent.read("refunds.md")?;
    agent.ask("Is a refund promised within 5 days, or 10?")
}

/// Wants to write in the checkout that MAIN is working in.
pub fn collides(agent: &mut Agent, prompter: &Prompter) -> Result<()> {
    // MAIN's second turn never ends, so a write to its file during it is sure to be refused.
    let retry = sight::session(&prompter.estate, &agent.thread_id)?.checkout.join("src/retry.rs");
    let is_in_second_turn =
        || fs::read_to_string(&retry).is_ok_and(|it| it.contains("ATTEMPTS") && !it.contains("= 2;"));
    while !is_in_second_turn() {
        if !prompter.pause(agent, 1)? {
            return Ok(());
        }
    }
    agent.prompt("Send one receipt")?;
    agent.read("src/pay.rs")?;
    agent.write("src/receipt.rs", "pub fn receipt() {}\n")?;
    if write_in_turn(
        agent,
        prompter,
        "src/retry.rs",
        "pub fn after_last_try() { crate::receipt::receipt() }\n",
    )? {
        agent.log("ship", "A shopper gets one receipt, however often the charge was tried")?;
    }
    agent.stop("That is all that I can do on the receipt.").map(drop)
}

/// For a session that the owner started, or a successor.
pub fn makes_a_start(agent: &mut Agent, prompter: &Prompter) -> Result<()> {
    agent.prompt("Plan the next steps")?;
    prompter.pause(agent, 2)?;
    agent.shell("git status --short")?;
    let plan = format!("plans/{}.md", &agent.thread_id[..8]);
    if prompter.pause(agent, 3)? && write_in_turn(agent, prompter, &plan, "# Plan\n\n- Start with a test.\n")?
    {
        agent.log("note", &format!("Wrote down the next steps in {plan}"))?;
        prompter.pause(agent, 8)?;
    }
    agent.stop("That is all that I can do on the plan.").map(drop)
}

/// A resumed session waits for a prompt, and a worker for its task.
pub fn waits(_: &mut Agent, _: &Prompter) -> Result<()> {
    Ok(())
}

/// If the write collides, ends the turn, waits for the owner's choice, and writes where it is told to.
fn write_in_turn(agent: &mut Agent, prompter: &Prompter, file: &str, text: &str) -> Result<bool> {
    if agent.write(file, text)? {
        return Ok(true);
    }
    agent.stop("Another session is writing there, so I will wait for your choice.")?;
    let estate = &prompter.estate;
    let session = sight::session(estate, &agent.thread_id)?;
    let is_undecided = |card: &Approval| {
        card.kind == ApprovalKind::Lease
            && card.session.as_ref() == Some(&session.id)
            && card.state.after(Move::Approve).is_ok()
    };
    while approval::approvals(estate, &session.project)?.iter().any(is_undecided) {
        if !prompter.pause(agent, 1)? {
            return Ok(false);
        }
    }
    let told = agent.prompt("Carry on.")?;
    let worktrees = worktree::worktrees(estate, &project::get(estate, &session.project)?)?;
    let is_given = |path: &Path| told.contains(&format!("worktree: {}. ", path.display()));
    if let Some(given) = worktrees.into_iter().find(|it| is_given(&it.path)) {
        agent.move_to(given.path);
    }
    agent.write(file, text)
}
