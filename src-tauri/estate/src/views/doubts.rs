//! Checks what a packet cites against git and the files.

use std::collections::BTreeSet;
use std::path::Path;

use watchbill_core::model::ledger::EntryKind;
use watchbill_core::prompts::packet::Facts;
use watchbill_core::rules::citation::{self, Citation, Doubt, Flaw, Source};

use crate::sys::git;

/// Commits are looked up in the first of `checkouts`, and a file may be in any. Git is asked twice at most.
pub(super) fn of(facts: &Facts, checkouts: &[&Path]) -> Vec<Doubt> {
    // A commit's subject is no claim of its session's.
    let entries = facts
        .entries()
        .filter(|it| !it.is_seen_commit())
        .map(|it| (Source::Entry(it.seq), &it.text, &it.evidence));
    let records = facts.records.iter().map(|it| (Source::Record(it.id.clone()), &it.text, &it.evidence));
    let (mut doubts, mut commits) = (Vec::new(), Vec::new());
    for (source, text, evidence) in entries.chain(records) {
        let mut cited = citation::in_prose(text);
        cited.extend(evidence.iter().flat_map(|it| citation::in_evidence(it)));
        cited.dedup();
        for cited in cited {
            match cited {
                Citation::Commit(id) => commits.push((source.clone(), id)),
                Citation::File(path) if checkouts.iter().any(|it| it.join(path).exists()) => {}
                Citation::File(path) => doubts.push(Doubt::new(&source, Flaw::NoFile, path)),
            }
        }
    }
    let (Some(tree), Some(checkout)) = (facts.tree.known(), checkouts.first()) else { return doubts };
    let ships = facts.entries().filter(|it| it.kind == EntryKind::Ship);
    let mut ships: Vec<_> =
        ships.filter_map(|it| Some((Source::Entry(it.seq), it.commit.as_deref()?))).collect();
    ships.retain(|(_, id)| tree.head.commit.as_deref() != Some(id));

    let Some(there) = listed(checkout, commits.iter().chain(&ships), &["--no-walk"]) else { return doubts };
    let is_there = |id: &str| there.iter().any(|it| it.starts_with(&id.to_lowercase()));
    let missing = commits.iter().filter(|(_, id)| !is_there(id));
    doubts.extend(missing.map(|(source, id)| Doubt::new(source, Flaw::NoCommit, id)));
    if let Some(unheld) = listed(checkout, &ships, &["--not", "--branches", "--tags", "--remotes", "HEAD"]) {
        let dropped = ships.iter().filter(|(_, id)| !is_there(id) || unheld.contains(*id));
        doubts.extend(dropped.map(|(source, id)| Doubt::new(source, Flaw::NoBranch, id)));
    }
    doubts
}

/// What `git rev-list` makes of those of these commits that exist. `None` if git does not answer.
fn listed<'a>(
    checkout: &Path,
    cited: impl IntoIterator<Item = &'a (Source, &'a str)>,
    options: &[&str],
) -> Option<BTreeSet<String>> {
    let ids: BTreeSet<&str> = cited.into_iter().map(|(_, id)| *id).collect();
    if ids.is_empty() {
        return Some(BTreeSet::new());
    }
    let args = [&["rev-list", "--ignore-missing"][..], &Vec::from_iter(ids), options, &["--"]].concat();
    Some(git::text(checkout, &args)?.lines().map(String::from).collect())
}
