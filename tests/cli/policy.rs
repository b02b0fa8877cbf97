//! The policy, trusted by content, with the laws and routes that it drives.

use serde_json::json;
use watchbill_estate::sys::window::Window;

use crate::approvals::{card, press};
use crate::world::{World, assert_has, assert_lacks, context, text};

const FILE: &str = ".watchbill/policy.toml";
const TRUSTED: &str = "laws = ['Prices are in cents']\n";

#[test]
fn a_mistake_names_its_file_line_and_key_and_the_last_trusted_policy_holds() {
    let world = World::with_policy(TRUSTED);
    let check = "[[checks]]\nname = 'a'\nrun = 'true'\n";
    let rule = "[[rules]]\nverdict = 'ask'\nreason = 'It goes live.'\n";
    for (policy, line, key) in [
        ("\nlawz = []".to_owned(), 2, "lawz"),
        ("\nlaws = 'one'".to_owned(), 2, "laws"),
        ("[lanes]\nmodels = [haiku]".to_owned(), 2, "models"),
        ("[lanes]\nmax_at_once = -1".to_owned(), 2, "lanes.max_at_once"),
        ("[health]\n\nwarn_context_percent = 170".to_owned(), 3, "health.warn_context_percent"),
        ("[prices.house]\ninput = 1\noutput = -5".to_owned(), 3, "prices.house.output"),
        ("[prices.house]\ninput = nan\noutput = 5".to_owned(), 2, "prices.house.input"),
        ("\n[[checks]]\nname = 'a'".to_owned(), 2, "checks[0]"),
        (format!("{check}timeout_seconds = 0"), 4, "checks[0].timeout_seconds"),
        (format!("{check}expect = 300"), 4, "checks[0].expect"),
        (format!("{check}paths = ['../x']"), 4, "checks[0].paths"),
        (format!("{check}run = 'again'"), 4, "run"),
        (format!("{check}{check}"), 5, "checks[1].name"),
        (format!("{rule}program = 'make deploy'"), 4, "rules[0].program"),
        (format!("{rule}program = ''"), 4, "rules[0].program"),
        (format!("{check}paths = ['src', '!']"), 4, "checks[0].paths"),
        (format!("{rule}program = '!make'"), 4, "rules[0].program"),
        (
            "[[tools]]\nname = '!github/get_*'\nverdict = 'ask'\nreason = 'Seen'".to_owned(),
            2,
            "tools[0].name",
        ),
        ("[lanes]\nmodels = ['!opus']".to_owned(), 2, "lanes.models"),
        ("[lanes]\noptional = ['Ex*']".to_owned(), 2, "lanes.optional"),
        ("[[routes]]\nwhen = ['!docs']\nrole = 'QA'".to_owned(), 2, "routes[0].when"),
        ("[[routes]]\nwhen = ['x']\ncheck = 'none'".to_owned(), 3, "routes[0].check"),
    ] {
        world.write(FILE, &policy);
        let message = text(&world.refusal(&["init", "--trust-policy"])["message"]);
        assert_has(message, &format!("policy.toml, line {line}, key `{key}`"));
    }
    let opening = world.agent("a").opening.clone();
    assert_has(&opening, "]\nPrices are in cents");
    assert_has(opening, "policy.toml, line 3");
    assert!(world.list("approvals").is_empty());
}

#[test]
fn crlf_and_a_bom_do_not_make_it_another_policy() {
    let world = World::with_policy(&format!("\u{feff}{}", TRUSTED.replace('\n', "\r\n")));
    assert_has(&world.agent("a").opening, "]\nPrices are in cents\n");
    world.write(FILE, TRUSTED);
    assert!(world.list("approvals").is_empty());
}

#[test]
fn a_change_is_one_card_with_its_diff_and_holds_only_once_approved() {
    let world = World::with_policy(TRUSTED);
    let window = Window::open(&world.layout()).unwrap();
    world.write(FILE, "laws = ['Prices are in pounds']\n");
    let mut agent = world.agent("a");
    assert_has(&agent.opening, "in cents");
    assert_eq!(agent.json(&["init", "--trust-policy"])["error"]["code"], "owner_only");
    assert_eq!(world.list("approvals").len(), 1);
    assert_has(card(&world).detail, "-laws = ['Prices are in cents']\n+laws = ['Prices are in pounds']");

    world.write(FILE, "laws = ['Slipped in afterwards']\n");
    press(&world, &window, true, None);
    assert_has(&world.agent("b").opening, "]\nPrices are in pounds");
    press(&world, &window, false, None);
    let opening = world.agent("c").opening.clone();
    assert_lacks(&opening, "\nSlipped");
    assert_has(opening, "not yet seen by the owner, so not theirs: Slipped");
}

#[test]
fn a_route_needs_whole_words() {
    let world = World::with_policy("[[routes]]\nwhen = ['ship it']\nskill = 'release'\n");
    let mut agent = world.agent("a");
    assert_eq!(agent.prompt("Worship items"), "");
    assert_has(agent.prompt("Now SHIP it!"), "use the skill \"release\"");
}

#[test]
fn a_session_is_never_reminded_to_log_and_the_key_for_that_is_still_accepted() {
    let world =
        World::with_policy("[nudges]\nledger = true\n[[routes]]\nwhen = ['ship']\nskill = 'release'\n");
    let mut agent = world.agent("a");
    agent.edit("a.txt", "one");
    assert_eq!(agent.prompt("Go on"), "");
    assert_has(agent.prompt("Ship"), "release");
}

#[test]
fn a_reply_stays_under_ten_thousand_characters_and_a_notice_that_does_not_fit_comes_next() {
    let long = "x".repeat(300);
    let checks = format!("[[checks]]\nname = '{}'\nrun = 'seq -f %070g 999; false'\n", long.repeat(40));
    let laws = json!(vec!["l".repeat(125); 12]);
    let world = World::with_policy(&format!("laws = {laws}\n{checks}background = true\n"));
    world.json(&["goal", "--set", &format!("{long}\n").repeat(9)]);
    let mut agent = world.agent("a");
    for kind in ["note", "note", "note", "note", "note", "note", "ship", "correction"] {
        world.json(&["record", if kind == "note" { "open" } else { "learning" }, &long]);
        agent.json(&["log", &long, "--kind", kind, "--goal", &long]);
    }
    let todos = vec![json!({ "content": long, "status": "pending" }); 50];
    agent.hook("PostToolUse", json!({ "tool_name": "TodoWrite", "tool_input": { "todos": todos } }));
    agent.edit("a.txt", "one");
    agent.stop();
    crate::completion::wait_for_gate(&world, "RED");
    agent.compact();
    let next = context(&agent.look());
    assert_has(&agent.opening, "left out: ");
    assert_has(&next, "a background check failed");
    for said in [&agent.opening, &next] {
        assert!(said.chars().count() < 10_000, "{}", said.len());
    }
}

#[test]
fn a_rule_stops_its_program_whatever_the_letter_case() {
    let world =
        World::with_policy("[[rules]]\nprogram = 'Make'\nverdict = 'ask'\nreason = 'It goes live.'\n");
    assert_eq!(world.json(&["check", "make deploy"])["verdict"], "ask");
}
