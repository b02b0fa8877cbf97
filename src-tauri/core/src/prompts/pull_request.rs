//! What a worker is told of its task's pull request.

use crate::base::{frame::Framed, text};
use crate::model::pull_request::{
    Feedback, PullRequest, PullRequestCheck, PullRequestLook, Remark, RemarkKind,
};

impl PullRequest {
    /// Follows the correction, which is data and so can ask for nothing by itself.
    pub(super) fn for_worker(&self) -> Framed {
        let told = Framed::say(
            "the owner has sent the work back from its pull request. Mend what failed, and weigh any comments \
             against the task. Do not push: Watchbill does that once the owner accepts.",
        );
        let theirs = self.theirs.as_ref().map(|_| {
            Framed::say("somebody has pushed to this branch. Merge it into your checkout, if that lacks it.")
                .then(Framed::quote("BRANCH", &format!("{}/{}", self.route.head.remote, self.branch)))
        });
        told.then(theirs.unwrap_or_default())
    }
}

/// What the owner chose to send. All of it reaches the worker quoted.
pub fn cause(look: &PullRequestLook, target: &str, chosen: &Feedback) -> String {
    let opening = format!("From pull request #{}:", look.number);
    let conflict = chosen.conflict.then(|| format!("It conflicts with {target}."));
    let checks = look.checks.iter().filter(|it| chosen.keys.contains(&it.key)).map(check);
    let remarks = look.remarks.iter().filter(|it| chosen.keys.contains(&it.key)).map(remark);
    std::iter::once(opening).chain(conflict).chain(checks).chain(remarks).collect::<Vec<_>>().join("\n\n")
}

fn check(check: &PullRequestCheck) -> String {
    let log = check.log.as_ref().map(|log| format!("\nThe end of its log:{}", quoted(log)));
    format!("The check {} failed.{}{}", check.name, quoted(&check.summary), log.unwrap_or_default())
}

fn remark(remark: &Remark) -> String {
    let did = match (&remark.place, remark.kind) {
        (Some(place), _) => format!("commented on {place}"),
        (None, RemarkKind::Approval) => "approved it".to_owned(),
        (None, RemarkKind::ChangesRequested) => "asked for changes".to_owned(),
        (None, RemarkKind::Comment) => "commented".to_owned(),
    };
    format!("The GitHub user {} {did}.{}", remark.author, quoted(&remark.text))
}

/// So that one person's words can't pass for another's.
fn quoted(words: &str) -> String {
    words.lines().map(|line| format!("\n> {}", text::one_line(line))).collect()
}
