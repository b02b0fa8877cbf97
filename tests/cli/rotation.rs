//! A rotation: one successor, one owner at every step, and a clean way on from each interruption.

use serde_json::{Value, json};
use watchbill_core::base::id::Digest;
use watchbill_core::model::approval::ApprovalKind;
use watchbill_core::model::handoff::{Handoff, HandoffState, Heir, SectionName};
use watchbill_core::{Code, Result};
use watchbill_estate::{Estate, Layout, flows::settle, sessions::launch, sessions::registry::Actor};
use watchbill_estate::{sys::window::Window, work::handoff};

use crate::crew::{Crew, FIX, TASK, stocked};
use crate::leases::{assert_refused, holders, in_lane, lease, write_call, writer};
use crate::world::{Agent, World, assert_has, assert_lacks, context, text, usage};
use crate::{approvals::card, handoffs::draft};

pub const LAUNCH: Heir = Heir::Launch { harness: watchbill_harness::claude::ID, model: None };

/// On a stage no harness is started: the test opens each successor itself.
pub fn stage(world: &World) -> Estate {
    Estate::open(Layout { is_stage: true, ..world.layout() }).unwrap()
}

/// The window is open only for the approval, so every later step is taken without it.
pub fn approve(world: &World, draft: &Handoff, heir: &Heir) -> Result<Handoff> {
    handoff::approve_rotation(
        &stage(world),
        &Window::open(&world.layout())?,
        &draft.id,
        &draft.snapshot.digest,
        heir,
    )
}

fn choose(world: &World, handoff: &Handoff, heir: &Heir) -> Result<Handoff> {
    handoff::choose_successor(&stage(world), &Window::open(&world.layout())?, &handoff.id, heir)
}

pub fn picked(thread: &str) -> Heir {
    Heir::Session { id: thread.to_owned() }
}

pub fn launched(world: &World) -> Agent {
    let launches = launch::launches(&stage(world)).unwrap();
    assert_eq!(launches.len(), 1);
    world.agent(&launches[0].thread_id)
}

fn current(world: &World, handoff: &Handoff) -> Handoff {
    let estate = stage(world);
    settle::settle(&estate).unwrap();
    handoff::show(&estate, &Actor::Owner, &handoff.id).unwrap()
}

pub fn ack(agent: &mut Agent, handoff: &Handoff) -> Value {
    agent.json(&["handoff", "ack", handoff.id.as_str(), "--digest", handoff.snapshot.digest.as_str()])
}

#[track_caller]
fn take_over(world: &World, successor: &mut Agent, handoff: &Handoff) {
    successor.prompt("Take over");
    assert_refused(successor.edit("next.txt", "early"), "only read");
    assert_eq!(ack(successor, handoff)["state"], "COMPLETE");
    assert_eq!(successor.edit("next.txt", "mine"), Value::Null);
    assert_eq!(holders(world), [successor.thread.as_str()]);
    assert_eq!(live_mains(world), [successor.thread.as_str()]);
}

fn live_mains(world: &World) -> Vec<String> {
    let mains =
        world.list("sessions").into_iter().filter(|it| it["role"] == "MAIN" && it["status"] != "CLOSED");
    mains.map(|it| text(&it["thread_id"])).collect()
}

#[test]
fn a_picked_session_takes_role_and_lease_and_the_source_never_writes_again() {
    let world = World::new();
    let (mut source, mut heir, mut bystander) =
        (writer(&world, "a", "a.txt"), world.agent("b"), world.agent("c"));
    let handoff = approve(&world, &draft(&world, "a"), &picked("b")).unwrap();
    assert_refused(source.edit("a.txt", "late"), "handing");
    assert_lacks(bystander.prompt("Hello") + &world.agent("d").opening, "HANDOFF");
    assert_eq!(heir.hook("PostToolUse", in_lane(json!({ "tool_name": "Read" }))), Value::Null);
    assert_eq!(current(&world, &handoff).state, HandoffState::Approved);
    assert_has(heir.prompt("Go"), "# Handoff from shop | MAIN");
    assert_eq!(current(&world, &handoff).state, HandoffState::Delivered);
    assert_eq!(heir.shell("git diff"), Value::Null);
    assert_refused(heir.shell("git push --force"), "only read");
    assert_eq!(ack(&mut bystander, &handoff)["error"]["code"], "refused");
    assert_eq!((holders(&world), live_mains(&world)), (vec!["a".to_owned()], vec!["a".to_owned()]));

    take_over(&world, &mut heir, &handoff);
    assert_eq!(lease(&world)["epoch"], 2);
    assert_eq!(world.session("b")["predecessor"], world.session("a")["id"]);
    heir.stop();
    assert_refused(source.shell("echo late > a.txt"), "passed to a successor");
    assert_eq!(source.json(&["log", "Late"])["error"]["code"], "stale");
    drop(source);
    let mut resumed = world.process("a");
    resumed.start("resume");
    assert_refused(resumed.edit("a.txt", "late"), "passed to a successor");
    assert_eq!(world.refusal(&["handoff", "cancel", handoff.id.as_str()])["code"], "stale");
}

#[test]
fn an_archived_session_takes_no_message_and_starts_no_audit() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "greet", TASK);
    crew.sh(FIX);
    crew.finish();
    let (mut source, mut heir) = (world.agent("a"), world.agent("b"));
    let message = text(&world.json(&["message", "a", "Hello", "--reason", "Why"])["id"]);
    let handoff = approve(&world, &draft(&world, "a"), &picked("b")).unwrap();
    heir.prompt("Go");
    assert_eq!(ack(&mut heir, &handoff)["state"], "COMPLETE");

    let audited = crew.verdict();
    assert_eq!(source.json(&["task", "audit", &crew.id])["error"]["code"], "stale");
    assert_eq!(crew.verdict(), audited);
    for action in ["fetch", "ack"] {
        assert_eq!(source.json(&["message", &message, "--action", action])["error"]["code"], "stale");
    }
    assert_eq!(source.json(&["message", &message, "--action", "status"])["state"], "QUEUED");
    assert_eq!(heir.json(&["task", "audit", &crew.id])["verdict"], "ELIGIBLE");
}

#[test]
fn the_session_after_the_sources_clear_is_the_successor_and_no_other() {
    let world = World::new();
    let (mut source, mut other) = (writer(&world, "a", "a.txt"), world.agent("b"));
    let handoff = approve(&world, &draft(&world, "a"), &Heir::NextClear).unwrap();
    for (agent, thread) in [(&mut other, "b2"), (&mut source, "a2")] {
        assert_eq!(current(&world, &handoff).successor, None);
        agent.hook("SessionEnd", json!({ "reason": "clear" }));
        agent.thread = thread.to_owned();
        agent.start("clear");
    }
    assert_has(&source.opening, "# Handoff from");
    take_over(&world, &mut source, &handoff);
}

#[test]
fn a_handoff_of_two_thousand_words_is_announced_and_then_fetched_whole() {
    let world = World::new();
    let _source = writer(&world, "a", "a.txt");
    let short = draft(&world, "a");
    let words: Vec<String> = (short.snapshot.words + 2..2000).map(|number| format!("word{number}")).collect();
    let long =
        handoff::write_handoff(&world.estate(), &short.id, SectionName::Goal, &words.join(" ")).unwrap();
    let handoff = approve(&world, &long, &LAUNCH).unwrap();
    assert_eq!(handoff.snapshot.words, 2000);
    let mut heir = launched(&world);
    assert_has(heir.prompt("Go") + &heir.opening, "Fetch it first");
    assert_has(ack(&mut heir, &handoff).to_string(), "not read");
    let framed = text(&heir.json(&["handoff", "fetch", handoff.id.as_str()])["handoff"]);
    assert_has(framed.replace("\n| ", ""), &words.join(" "));
    take_over(&world, &mut heir, &handoff);
}

#[test]
fn drift_since_drafting_is_shown_to_the_successor() {
    let world = World::new();
    let _source = writer(&world, "a", "a.txt");
    let handoff = approve(&world, &draft(&world, "a"), &LAUNCH).unwrap();
    world.sh("git commit -q --allow-empty -m Meanwhile && echo other > a.txt");
    let drift = ack(&mut launched(&world), &handoff)["drift"].to_string();
    assert_has(&drift, "HEAD has moved");
    assert_has(drift, "have changed: a.txt");
}

#[test]
fn a_bad_approval_or_acknowledgement_is_refused_and_changes_nothing() {
    let world = World::new();
    let (mut source, mut heir) = (writer(&world, "a", "a.txt"), world.agent("b"));
    let first = draft(&world, "a");
    let mut misread = first.clone();
    misread.snapshot.digest = Digest::of("other");
    for (seen, heir, code) in [
        (&misread, picked("b"), Code::Stale),
        (&first, picked("shop | AGENT-2"), Code::Inexact),
        (&first, picked("a"), Code::Refused),
    ] {
        assert_eq!(approve(&world, seen, &heir).unwrap_err().code, code);
        assert_eq!(current(&world, &first), first);
        assert_eq!(source.edit("a.txt", "a"), Value::Null);
    }
    assert!(world.list("approvals").is_empty());

    approve(&world, &first, &picked("b")).unwrap();
    heir.prompt("Go");
    let handoff = current(&world, &first);
    assert_has(approve(&world, &handoff, &LAUNCH).unwrap_err().message, "decided already");
    assert_eq!(choose(&world, &handoff, &LAUNCH).unwrap_err().code, Code::Stale);
    assert_has(ack(&mut heir, &misread).to_string(), "not this handoff's digest");
    let (id, digest) = (handoff.id.as_str(), handoff.snapshot.digest.as_str());
    assert_has(
        heir.json(&["handoff", "ack", id, "--digest", digest, "--epoch", "0"]).to_string(),
        "is stale",
    );
    assert_eq!(current(&world, &first), handoff);
    take_over(&world, &mut heir, &handoff);
    assert_eq!(ack(&mut heir, &handoff)["error"]["code"], "stale");
}

#[test]
fn approvals_at_the_same_instant_start_one_successor() {
    let world = World::new();
    let _source = writer(&world, "a", "a.txt");
    let (seen, window) = (draft(&world, "a"), Window::open(&world.layout()).unwrap());
    let press =
        || handoff::approve_rotation(&stage(&world), &window, &seen.id, &seen.snapshot.digest, &LAUNCH);
    let outcomes =
        std::thread::scope(|scope| [(); 6].map(|()| scope.spawn(press)).map(|it| it.join().unwrap()));
    let refusals: Vec<Code> = outcomes.into_iter().filter_map(|it| Some(it.err()?.code)).collect();
    assert_eq!(refusals, [Code::Stale; 5]);
    take_over(&world, &mut launched(&world), &current(&world, &seen));
}

#[test]
fn a_write_in_flight_holds_the_approval_back_until_it_ends_in_any_way() {
    for ending in ["result", "its lane stops", "esc"] {
        let world = World::new();
        let mut source = writer(&world, "a", "a.txt");
        source.hook("SubagentStart", in_lane(json!({})));
        let call = in_lane(write_call(&source, "b.txt"));
        source.hook("PreToolUse", call.clone());
        let seen = draft(&world, "a");
        assert_has(approve(&world, &seen, &LAUNCH).unwrap_err().message, "write in flight");
        assert_eq!(current(&world, &seen), seen);
        match ending {
            "result" => source.hook("PostToolUse", call),
            "esc" => source.hook("PostToolUseFailure", json!({ "is_interrupt": true })),
            _ => source.hook("SubagentStop", in_lane(json!({}))),
        };
        approve(&world, &seen, &LAUNCH).expect(ending);
    }
}

#[test]
fn a_warning_or_a_hard_limit_drafts_a_handoff_and_offers_one_rotation() {
    let world = World::with_policy("[health]\nmax_tokens = 100\n");
    let mut source = writer(&world, "a", "a.txt");
    for (reply, tokens, reason) in [("one", 80, "near its limit"), ("two", 20, "past a hard limit")] {
        source.append_to_transcript(&usage(reply, tokens, 1));
        source.look();
        assert_eq!((card(&world).kind, world.list("approvals").len()), (ApprovalKind::Rotation, 1));
        assert_has(card(&world).reason, reason);
    }
    let offered =
        handoff::show(&world.estate(), &Actor::Owner, &card(&world).subject.unwrap().into()).unwrap();
    let handoff = approve(&world, &offered, &LAUNCH).unwrap();
    assert_eq!(world.column("approvals", "state"), ["USED"]);
    take_over(&world, &mut launched(&world), &handoff);
}

#[test]
fn a_rotation_goes_on_whenever_its_source_is_killed() {
    for step in ["before the draft", "drafted", "approved", "delivered"] {
        let world = World::new();
        let mut source = Some(writer(&world, "a", "a.txt"));
        let mut reach = |now: &str| drop(source.take_if(|_| now == step));
        reach("before the draft");
        let seen = draft(&world, "a");
        reach("drafted");
        let handoff = approve(&world, &seen, &LAUNCH).expect(step);
        reach("approved");
        let mut heir = launched(&world);
        reach("delivered");
        take_over(&world, &mut heir, &handoff);
    }
}

#[test]
fn a_rotation_that_loses_its_successor_waits_for_the_owner_to_choose_another() {
    for step in ["never started", "chosen", "delivered", "no clear"] {
        let world = World::new();
        let (source, heir) = (writer(&world, "a", "a.txt"), world.agent("b"));
        let approved = |heir| approve(&world, &draft(&world, "a"), &heir).unwrap();
        let handoff = match step {
            "chosen" => approved(picked("b")),
            "no clear" => approved(Heir::NextClear),
            _ => approved(LAUNCH),
        };
        match step {
            "chosen" => drop(heir),
            "no clear" => drop(source),
            "delivered" => drop(launched(&world)),
            _ => {
                let window = Window::open(&world.layout()).unwrap();
                launch::dismiss_launch(&stage(&world), &window, handoff.launch.as_ref().unwrap()).unwrap();
            }
        }
        let stalled = current(&world, &handoff);
        assert_eq!((stalled.state, stalled.successor), (HandoffState::Approved, None), "{step}");
        assert!(stalled.problem.is_some() && launch::launches(&stage(&world)).unwrap().is_empty(), "{step}");
        assert_eq!(world.session("a")["role"], "MAIN");
        assert_eq!(choose(&world, &handoff, &LAUNCH).unwrap().problem, None);
        take_over(&world, &mut launched(&world), &handoff);
    }
}

#[test]
fn cancelling_at_any_step_leaves_the_work_with_the_source() {
    for steps in 0..4 {
        let world = World::new();
        let mut source = writer(&world, "a", "a.txt");
        let mut handoff = draft(&world, "a");
        if steps >= 1 {
            handoff = handoff::seal_handoff(&stage(&world), &Actor::Owner, &handoff.id, None).unwrap();
        }
        if steps >= 2 {
            approve(&world, &handoff, &LAUNCH).unwrap();
        }
        let heir = (steps >= 3).then(|| launched(&world));
        handoff::cancel_handoff(&stage(&world), &handoff.id).unwrap();
        if let Some(mut heir) = heir {
            assert_has(context(&heir.look()), "not yours");
            assert_eq!(ack(&mut heir, &handoff)["error"]["code"], "refused");
        }
        assert_eq!(approve(&world, &handoff, &LAUNCH).unwrap_err().code, Code::Stale);
        assert_eq!(source.edit("a.txt", "still mine"), Value::Null);
        assert_eq!((holders(&world), live_mains(&world)), (vec!["a".to_owned()], vec!["a".to_owned()]));
        assert!(launch::launches(&stage(&world)).unwrap().is_empty());
        assert_ne!(draft(&world, "a").id, handoff.id);
    }
}

#[test]
fn a_dead_sources_number_is_not_given_to_a_second_live_session() {
    let world = World::new();
    let _main = world.agent("a");
    drop(world.agent("b"));
    let _newcomer = world.agent("c");
    let handoff = approve(&world, &draft(&world, "b"), &LAUNCH).unwrap();
    let mut heir = launched(&world);
    assert_eq!(ack(&mut heir, &handoff)["state"], "COMPLETE");
    assert_ne!(world.session(&heir.thread)["role"], world.session("c")["role"]);
}
