//! Are the packet's claims true?
//!
//! A new packet reads HEAD and the uncommitted files from git, so those can be false only for a session that
//! was told them earlier. Entries and records are checked as the next packet would cite them.

use watchbill_core::Result;
use watchbill_core::base::text;
use watchbill_core::model::checkup::{Checkup, Finding, Mark};
use watchbill_core::model::lease::{Hold, Lease};
use watchbill_core::model::project::{Observed, TreeState};
use watchbill_core::model::{ledger::EntryKind, session::Session};
use watchbill_core::prompts::packet::{Facts, Size};
use watchbill_core::rules::citation::{Doubt, Flaw, Source};

use crate::sessions::registry::{self, Caller};
use crate::{Estate, guard::lease, sys::git, views::packet};

const CORRECT: &str = "Do not rely on it. Log a correction, or supersede the record.";

pub(crate) fn eval(estate: &Estate, caller: &Caller) -> Result<Checkup> {
    let facts =
        packet::packet_facts(estate, caller, git::state(&caller.project, &caller.checkout), Size::Opening)?;
    let live = registry::live_in(&estate.db, &caller.project.id)?;
    let mut checks = match &facts.tree {
        Observed::Known(_) => {
            let told = live.iter().filter_map(|session| {
                Some((
                    session,
                    session.tracking.believes.as_ref()?,
                    git::state(&caller.project, &session.checkout),
                ))
            });
            let told: Vec<_> = told.collect();
            vec![heads(&told), dirty_files(&told), commits(&facts), shipped(&facts)]
        }
        Observed::Unknown => {
            vec![Mark::Fail.finding("head", "git did not answer.").fixed_by("Run `git status` to see why.")]
        }
        Observed::Unsupported => {
            vec![Mark::Skip.finding("head", "This is a plain folder, so git facts are UNSUPPORTED.")]
        }
    };
    checks.push(evidence(&facts));
    checks.push(leases(&lease::leases(estate, Some(&caller.project.id))?, &registry::live(&estate.db)?));
    Ok(checks.into())
}

/// A live session, the checkout as it was told, and the checkout now.
type Told<'a> = (&'a Session, &'a TreeState, Observed<TreeState>);

/// HEAD moving on is no falsehood. HEAD no longer holding what a session was told is one.
fn heads(told: &[Told]) -> Finding {
    let false_ones = told.iter().filter_map(|(session, believed, now)| {
        let Some(now) = now.known() else {
            return Some(format!("{}'s checkout can't be read", session.title));
        };
        let commit = believed.head.commit.as_deref()?;
        let is_held = git::is_ancestor(&session.checkout, commit, "HEAD");
        (!is_held || now.head.branch != believed.head.branch).then(|| {
            let branch = believed.head.branch.as_deref().unwrap_or("a detached HEAD");
            format!(
                "{} was told {branch} at {}, which is not where HEAD is",
                session.title,
                text::short_commit(commit)
            )
        })
    });
    verdict(
        "head",
        false_ones.collect(),
        "HEAD holds what each live session was told.",
        "Have that session read `watchbill packet` again.",
    )
}

fn dirty_files(told: &[Told]) -> Finding {
    let lost = told.iter().flat_map(|(session, believed, now)| {
        let range =
            believed.head.commit.as_ref().map_or("HEAD".to_owned(), |commit| format!("{commit}..HEAD"));
        let log = ["log", "--format=", "--name-only", "--no-renames", "-z", &range, "--"];
        let committed = git::paths(&session.checkout, &log).unwrap_or_default();
        let is_lost = move |path: &&String| {
            now.known().is_some_and(|now| !now.dirty.contains(path)) && !committed.contains(path)
        };
        believed
            .dirty
            .iter()
            .filter(is_lost)
            .map(|path| format!("{} was told of a change in {path}, which is gone", session.title))
    });
    let fix = "Look in `git stash list`. If it was meant, have that session read `watchbill packet` again.";
    verdict(
        "dirty files",
        lost.collect(),
        "No uncommitted change that a live session was told of has vanished.",
        fix,
    )
}

fn doubts(facts: &Facts, is_meant: impl Fn(&Doubt) -> bool) -> Vec<String> {
    facts
        .doubts
        .iter()
        .filter(|it| is_meant(it))
        .map(|it| format!("{} {}", it.source, it.in_words()))
        .collect()
}

fn commits(facts: &Facts) -> Finding {
    let missing = doubts(facts, |it| it.flaw == Flaw::NoCommit);
    verdict("commits", missing, "Every commit that the packet cites exists.", CORRECT)
}

fn shipped(facts: &Facts) -> Finding {
    let mut claimed = facts.latest.iter().filter(|it| !it.is_seen_commit());
    let Some(last) = claimed.find(|it| it.kind == EntryKind::Ship && it.commit.is_some()) else {
        return Mark::Skip.finding("shipped", "The briefing claims no finished step at a commit.");
    };
    verdict(
        "shipped",
        doubts(facts, |it| it.flaw == Flaw::NoBranch && it.source == Source::Entry(last.seq)),
        "A branch holds what was last shipped.",
        "If it was rebased, log the ship again.",
    )
}

fn evidence(facts: &Facts) -> Finding {
    let missing = doubts(facts, |it| it.flaw == Flaw::NoFile);
    verdict("evidence", missing, "Every file that the packet cites as evidence is there.", CORRECT)
}

fn leases(leases: &[Lease], live: &[Session]) -> Finding {
    let unbacked = leases.iter().filter(|lease| {
        let is_live = |hold: &Hold| live.iter().any(|session| session.id == hold.session);
        !lease.holds.is_empty() && (!lease.checkout.is_dir() || !lease.holds.iter().all(is_live))
    });
    let unbacked = unbacked.map(|lease| {
        format!("{} is said to be held, and its holder or its folder is gone", lease.checkout.display())
    });
    verdict(
        "leases",
        unbacked.collect(),
        "Every lease is held by a live session, in a checkout that is there.",
        "End that session's turn.",
    )
}

fn verdict(name: &str, falsehoods: Vec<String>, if_true: &str, fix: &str) -> Finding {
    match falsehoods[..] {
        [] => Mark::Pass.finding(name, if_true),
        _ => Mark::Fail.finding(name, format!("{}.", text::some_of(&falsehoods, 5))).fixed_by(fix),
    }
}
