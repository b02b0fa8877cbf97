//! What standing grants would have to cover to let a command through.

use std::{collections::BTreeSet, path::Path};

use watchbill_core::model::grant::Permit;
use watchbill_gate as gate;
use watchbill_gate::extent::{self, Push, Pushed};
use watchbill_gate::{Answer, Concern, Place, Question, Target, Verdict};

use super::{aim, look::Look, repository::checkout_of, targets::real};
use crate::sys::git;

/// One for each rule that stops the command. `None` if no grant may cover it: some part is forbidden, can't be
/// worked out, or reaches outside `checkout`.
pub(crate) fn permits(command: &str, place: &Place, checkout: &Path) -> Option<Vec<Permit>> {
    let (script, look, checkout) = (super::read(command, place), Look::new(place), real(checkout));
    let mut permits: Vec<Permit> = Vec::new();
    for Concern { judgement, question, .. } in gate::concerns(&script, place) {
        match look.answer(&question) {
            Answer::Nothing => continue,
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
                Some(push) => branches.extend(pushed_to(&checkout, push)?),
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
        Question::Unsaved { target, .. } | Question::Settings { target, .. } if is_inside(target) => {}
        Question::Settled
        | Question::Uncommitted { .. }
        | Question::Untracked { .. }
        | Question::Stashed { .. } => {}
        _ => return None,
    }
    Some(vec![checked_out(checkout)?])
}

/// As `origin/fix`.
fn pushed_to(checkout: &Path, push: &Push) -> Option<Vec<String>> {
    let settings = git::paths(checkout, &["config", "--list", "-z"])?;
    let setting = |key: &str| {
        let pairs = settings.iter().map(|it| it.split_once('\n').unwrap_or((it, "true")));
        pairs.rev().find(|(name, _)| *name == key).map(|(_, value)| value)
    };
    let branch = checked_out(checkout);
    let of_branch = |key: &str| setting(&format!("branch.{}.{key}", branch.as_ref()?));
    let remote = (push.remote.as_deref())
        .or_else(|| of_branch("pushremote").or(setting("remote.pushdefault")).or(of_branch("remote")))
        .unwrap_or("origin");
    let of_remote = |key: &str| setting(&format!("remote.{remote}.{key}"));
    if of_remote("url").is_none() || of_remote("mirror").is_some() {
        return None;
    }
    // Any other setting can send a branch to one of another name, or push more than one.
    let keeps_names = of_remote("push").is_none()
        && setting("push.default").is_none_or(|mode| matches!(mode, "simple" | "current"));
    let name = |pushed: &Pushed| match pushed {
        Pushed::To(name) => Some(name.clone()),
        Pushed::Same(name) if keeps_names => Some(name.clone()),
        Pushed::CheckedOut if keeps_names => branch.clone(),
        _ => None,
    };
    push.refs.iter().map(|pushed| Some(format!("{remote}/{}", name(pushed)?))).collect()
}
