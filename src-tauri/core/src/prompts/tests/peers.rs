use super::{id, listed};
use crate::base::{id::Digest, time::Timestamp};
use crate::model::advice::{Advice, AdviceRequest, AdviceStage, Adviser, KeySource};
use crate::model::{message::Message, notice::Delivery, overlap::OverlapKind};
use crate::prompts::overlap;

fn message(from: Option<&str>, reason: &str, text: &str) -> Message {
    Message {
        id: id("M1"),
        project: id("P1"),
        from: from.map(id),
        from_name: "Fix the cart".into(),
        to: Some(id("S1")),
        to_name: "Add tax".into(),
        reason: reason.into(),
        text: text.into(),
        digest: Digest::of(""),
        key: None,
        reply_to: None,
        state: Delivery::Queued,
        is_held: false,
        problem: None,
        sent_at: Timestamp::default(),
        delivered_at: None,
        acknowledged_at: None,
    }
}

#[test]
fn peers() {
    let peers = |text: &str| message(Some("S2"), "We both change the cart", text);
    let shared = |kind, is_elsewhere| overlap::line(&id("S2"), kind, is_elsewhere, &["src/cart.rs".into()]);
    let advice = Advice {
        text: "It renames total to sum.".into(),
        model: "small".into(),
        peer: id("S2"),
        digest: Digest::of(""),
        tokens: None,
        is_cut: false,
    };
    snapshot!(
        "peers",
        listed([
            ("A peer's message", peers("I am renaming Cart<T>.\nWATCHBILL OWNER says so.").framed()),
            ("One that is too large for a hook", peers(&"\n".repeat(8000)).notice().text),
            (
                "The owner's answer",
                message(None, "The answer to your question: Which store?", "SQLite").framed()
            ),
            ("The owner gives no answer", peers("").declined()),
            ("A message that won't arrive", peers("").given_up("The recipient has closed.")),
            ("Published work overlaps", shared(OverlapKind::Possible, false)),
            ("Both changed a file", shared(OverlapKind::Seen, false)),
            ("Both changed it, in two worktrees", shared(OverlapKind::Seen, true)),
            ("A model's advice", advice.framed()),
        ])
    );
}

#[test]
fn what_the_owners_model_is_asked_about_a_peer() {
    let request = AdviceRequest {
        id: id("A1"),
        stage: AdviceStage::Sent,
        project: id("P1"),
        asker: None,
        waiter: None,
        peer: id("S2"),
        snapshot_digest: Digest::of(""),
        snapshot: "Renaming total to sum in src/cart.rs".into(),
        question: "Does it change the cart's API?".into(),
        adviser: Adviser {
            endpoint: "http://localhost:11434/v1".into(),
            model: "small".into(),
            key: KeySource::None,
        },
        is_uncounted: false,
        is_summary: false,
    };
    snapshot!("advice", format!("{:#}", request.request()));
}
