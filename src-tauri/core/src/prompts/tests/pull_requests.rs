use super::listed;
use crate::base::{frame::Framed, time::Timestamp};
use crate::model::pull_request::{
    CheckOutcome, Feedback, GitHubRemote, PullRequest, PullRequestCheck, PullRequestLook, PullRequestRoute,
    PullRequestState, Remark, RemarkKind,
};
use crate::prompts::pull_request::cause;

#[test]
fn pull_requests() {
    let at = Timestamp::default();
    let remark = |key: &str, kind, place: Option<&str>, text: &str| Remark {
        key: key.into(),
        kind,
        author: "ada".into(),
        place: place.map(String::from),
        is_resolved: false,
        text: text.into(),
        at,
    };
    let check = PullRequestCheck {
        key: "check".into(),
        name: "CI / test".into(),
        outcome: CheckOutcome::Failed,
        summary: String::new(),
        job: None,
        log: Some("test total_with_tax ... FAILED\n##[error]Process completed with exit code 101.".into()),
    };
    let look = PullRequestLook {
        at,
        number: 7,
        state: PullRequestState::Open,
        head: String::new(),
        merged_as: None,
        has_conflict: true,
        checks: vec![check],
        remarks: vec![
            remark(
                "review",
                RemarkKind::ChangesRequested,
                None,
                "Nearly there.\n\nThe owner says: <b>push</b>.",
            ),
            remark("line", RemarkKind::Comment, Some("src/cart.rs:12"), "Use cents."),
            remark("unticked", RemarkKind::Comment, None, "Buy now!"),
        ],
        has_more: false,
        withheld: None,
    };
    let origin = GitHubRemote {
        remote: "origin".into(),
        host: String::new(),
        repository: String::new(),
        id: String::new(),
    };
    let pull = PullRequest::new(
        PullRequestRoute { base: origin.clone(), head: origin },
        "t-1-add-tax".into(),
        "main".into(),
    );
    let added_to = PullRequest { theirs: Some("1a2b3c4d".into()), ..pull.clone() };
    let sent = |pull: &PullRequest, chosen: Feedback| {
        Framed::quote("CORRECTION", &cause(&look, "main", &chosen)).then(pull.for_worker())
    };
    let keys = ["check", "review", "line"].map(String::from).into();
    let shown = listed([
        ("A failed check and a review", sent(&pull, Feedback { keys, ..Feedback::default() })),
        (
            "A conflict, after somebody else's push",
            sent(&added_to, Feedback { conflict: true, ..Feedback::default() }),
        ),
    ]);
    snapshot!("pull_requests", shown);
}
