use super::{id, listed};
use crate::base::{id::Digest, time::Timestamp};
use crate::model::approval::{Approval, ApprovalKind, ApprovalState};
use crate::model::{hook::Reply, point::Rewind, steering::AgentQuestion};
use crate::prompts::{approval, rewind, steering};

fn request(kind: ApprovalKind, act: &str, state: ApprovalState, words: Option<&str>) -> Approval {
    Approval {
        state,
        act: act.into(),
        subject: Some(id("M1")),
        summary: "git push --force".into(),
        reason: "It would overwrite 2 commits on origin/main.".into(),
        save_failure: Some("The disk is full.".into()),
        words: words.map(String::from),
        ..Approval::new(id("A1"), kind, id("P1"), Digest::of(""), Timestamp::default())
    }
}

#[test]
fn replies() {
    let question = AgentQuestion { text: "Which store?".into(), options: Vec::new(), is_multiple: false };
    let plan = request(ApprovalKind::Prompt, "plan", ApprovalState::Denied, None);
    let late = |words: String| steering::reply(&id("M2"), &words);
    let rewound = Rewind {
        checkout: "/code/shop".into(),
        changed: vec!["src/cart.rs".into()],
        deleted: Vec::new(),
        git: vec!["main moves back to 1a2b3c4".into()],
        later_commits: Vec::new(),
        skipped: Vec::new(),
        digest: Digest::of(""),
        saved: None,
    };
    let shown = listed([
        ("A reply", steering::reply(&id("M1"), "Return Vec<String>,\n\tand keep the order.")),
        ("The harness would alter the owner's words at this hook", steering::end_this_turn()),
        ("The harness has altered them", steering::brackets_escaped()),
        ("A wake-up has nothing behind it", steering::nothing_waits()),
        ("Interrupt", steering::interruption()),
        ("An answer, by refusing the question tool", steering::answers(&[question], &["SQLite".into()])),
        ("Answers that come late", late(steering::late_answers(&["SQLite".into(), "Today".into()]))),
        ("A plan that is sent back late", late(steering::late_no(&plan, Some("Leave the schema alone.")))),
        ("A rewind", rewind::notice(&rewound)),
    ]);
    snapshot!("replies", format!("## The prompt that wakes a session\n{}\n\n{shown}", steering::BELL));
}

#[test]
fn approvals() {
    use ApprovalState::*;
    let command = |state, words| request(ApprovalKind::Command, "a forced push", state, words);
    let said = |mut reply: Reply| reply.text_mut().cloned().unwrap_or_default();
    let at_hook = |state, words| said(command(state, words).reply(None));
    let dialog = |act, words| said(request(ApprovalKind::Prompt, act, Denied, words).reply(None));
    let tool =
        Approval { summary: "mcp__db__drop".into(), ..request(ApprovalKind::Tool, "call", Approved, None) };
    snapshot!(
        "approvals",
        listed([
            ("Approved", at_hook(Used, None)),
            ("Approved, with a note", command(Used, Some("Only this once.")).words_with_yes()),
            ("Denied, with a note", at_hook(Denied, Some("Rebase onto <main> instead."))),
            ("No answer in time", said(command(Unanswered, None).reply(Some("Push to a new branch.")))),
            ("It can't be asked", at_hook(Expired, None)),
            ("Left to the harness's own prompt", at_hook(HandedOver, None)),
            ("The work could not be saved", at_hook(NotSaved, None)),
            ("Approved late", command(Approved, None).late_notice()),
            ("A tool call, approved late", tool.late_notice()),
            ("Denied late", command(Denied, None).late_notice()),
            ("A harness's own dialog, approved", approval::dialog_approved()),
            ("A plan that is sent back", dialog("plan", Some("Leave the schema alone."))),
            ("A question that is declined", dialog("question", None)),
            ("A question that its session's end withdrew", command(Denied, None).withdrawal()),
        ])
    );
}
