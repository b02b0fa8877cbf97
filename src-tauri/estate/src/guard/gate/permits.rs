//! What standing grants would have to cover to let a command through.

use std::{collections::BTreeSet, path::Path};

use watchbill_core::model::grant::Permit;
use watchbill_gate as gate;
use watchbill_gate::extent;
use watchbill_gate::{Answer, Concern, Place, Question, Target, Verdict};

use super::{aim, look::Look, push::pushed_to, repository::checkout_of, targets::real};
use crate::sys::git;

/// One for each rule that stops the command. `None` if no grant may cover it: some part is forbidden, can't be
/// worked out, or reaches outside `checkout`.
pub(crate) fn permits(command: &str, place: &Place, checkout: &Path) -> Option<Vec<Permit>> {
    let (script, look, checkout) = (super::read(command, place), Look::new(place), real(checkout));
    let mut permits: Vec<Permit> = Vec::new();
    for Concern { judgement, question, excuses, .. } in gate::concerns(&script, place) {
        match look.answer(&question) {
            Answer::Nothing => continue,
            _ if excuses.iter().any(|it| look.excuse(it).is_some()) => continue,
            Answer::AtStake(_) if judgement.verdict == Verdict::Ask => {}
            _ => return None,
        }
        let (rule, mut branches, mut targets) = (judgement.rule?, BTreeSet::new(), BTreeSet::new());
        for extent in extent::of_rule(&script, &rule)? {
            look.in_time().ok()?;
            if !is_checkout(&extent.folder, &checkout) {
                return None;
            }
            match &extent.push {
                Some(push) => {
                    let (remote, names) = pushed_to(&checkout, push)?;
                    branches.extend(names.iter().map(|name| format!("{remote}/{name}")));
                }
                None => branches.extend(local_branches(&look, &question, &checkout)?),
            }
            targets
                .extend(extent.aim.map(|it| aim::target(it, &real(&extent.folder), &checkout, &place.home)));
        }
        if !permits.iter().any(|permit| permit.rule == rule) {
            permits.push(Permit::new(rule.clone(), judgement.act?));
        }
        let permit = permits.iter_mut().find(|permit| permit.rule == rule)?;
        permit.branches.extend(branches);
        permit.targets.extend(targets);
    }
    Some(permits)
}

/// A submodule, or a clone kept inside the checkout, is another repository.
fn is_checkout(path: &Path, checkout: &Path) -> bool {
    checkout_of(&real(path)) == Some(checkout)
}

fn checked_out(checkout: &Path) -> Option<String> {
    git::head(checkout).branch
}

fn local_branches(look: &Look, question: &Question, checkout: &Path) -> Option<Vec<String>> {
    let is_inside = |target: &Target| {
        let is_work = |path: &Path| {
            is_checkout(path, checkout)
                && real(path) != checkout
                && !real(path).starts_with(checkout.join(".git"))
        };
        look.expand(target).is_ok_and(|paths| paths.iter().all(|path| is_work(path)))
    };
    match question {
        Question::Unmerged { branches, .. } => {
            let named = |name: &String| match name.as_str() {
                "HEAD" => checked_out(checkout),
                name if name == "-" || name.contains("@{") => None,
                name => Some(name.to_owned()),
            };
            return branches.iter().map(named).collect();
        }
        _ if question.target().is_some_and(is_inside) => {}
        Question::Settled
        | Question::Uncommitted { .. }
        | Question::Untracked { .. }
        | Question::Stashed { .. } => {}
        _ => return None,
    }
    Some(vec![checked_out(checkout)?])
}
