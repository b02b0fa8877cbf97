//! Reads a whole conversation for what its session's successor needs.

use watchbill_core::base::{limits, text};
use watchbill_core::model::conversation::{Part, ToolCall};
use watchbill_core::model::handoff::{Gist, OwnersTurn, Proposal};
use watchbill_core::prompts::{handoff::FIRST_PROMPT, task};
use watchbill_core::rules::failing::Failures;
use watchbill_gate::secret;

use super::answered::{ANSWER, PLAN_APPROVED, PLAN_SENT_BACK};
use super::{Place, Record, calls::ASKS, lines::Lines, shown, within};

const ENDING_BYTES: usize = 16 << 10;
const STEP_BYTES: usize = 2000;
const LINE_BYTES: usize = 300;
/// How Watchbill's own prompts begin. They stand in the owner's name.
const OUR_PROMPTS: [&str; 4] = ["Watchbill: ", "WATCHBILL ", task::LAUNCH, FIRST_PROMPT];
/// Commands to the harness that take an argument, and ask nothing of the agent.
const SETTINGS: &str = "/add-dir /chat /compact /compress /config /effort /export /mcp /memory /model /permissions \
    /rename /resume /theme";
/// Claude Code's result for a no at its own prompt, and what it sets before the owner's reason.
const REJECTED: &str = "The user doesn't want to proceed with this tool use.";
const REASON: &str = "the user said:\n";
const WAS_RUNNING: &str = "this call was stopped while running";

#[derive(Default)]
struct Reading {
    gist: Gist,
    failures: Failures,
    /// What the last call asked the owner.
    question: String,
    /// The last call showed the owner a plan.
    has_proposed: bool,
}

pub fn gist(record: &Record) -> Gist {
    let Some(lines) = Lines::open(&record.path) else { return Gist::default() };
    let mut reading = Reading::default();
    for line in lines.forwards(0) {
        for item in shown::items(&Place { record, lines: &lines, line: &line }) {
            reading.take(item.part);
        }
    }
    reading.masked()
}

impl Reading {
    fn take(&mut self, part: Part) {
        match part {
            Part::Prompt { text } if is_request(&text) => self.gist.owners.push(OwnersTurn::Request(text)),
            Part::Reply { text } => {
                self.note_step("It said", &text);
                if let Some(plan) = plan_in(&text, self.gist.plan.as_ref()) {
                    self.gist.plan = Some(Proposal { text: plan.trim().to_owned(), is_approved: None });
                }
                self.gist.last_words = Some(text);
            }
            Part::Call(call) => self.take_call(call),
            Part::Notice { text } => {
                if let Some(words) = text.strip_prefix(ANSWER) {
                    let question = std::mem::take(&mut self.question);
                    self.gist.owners.push(OwnersTurn::Answer { question, words: words.to_owned() });
                } else if self.has_proposed && [PLAN_APPROVED, PLAN_SENT_BACK].contains(&text.as_str()) {
                    self.gist.plan.iter_mut().for_each(|it| it.is_approved = Some(text == PLAN_APPROVED));
                }
            }
            Part::Prompt { .. } | Part::Compaction { .. } => {}
        }
    }

    fn take_call(&mut self, call: ToolCall) {
        self.note_step(if call.has_failed { "This failed" } else { "It did" }, &call.summary);
        let question = call.summary.strip_prefix(ASKS);
        let plan = question.and(call.input.as_deref()).and_then(|input| member(input, "plan"));
        (self.question, self.has_proposed) = (question.unwrap_or_default().to_owned(), plan.is_some());
        if let Some(text) = plan {
            self.gist.plan = Some(Proposal { text, is_approved: None });
        }
        let Some(output) = call.output else { return };
        if call.has_failed && output.starts_with(REJECTED) {
            let words = output.split_once(REASON).map_or("", |it| it.1).to_owned();
            if self.has_proposed {
                self.gist.plan.iter_mut().for_each(|it| it.is_approved = Some(false));
            }
            self.gist.owners.extend(match question {
                Some(it) => {
                    (!words.is_empty()).then(|| OwnersTurn::Answer { question: it.to_owned(), words })
                }
                None if output.contains(WAS_RUNNING) => None,
                None => Some(OwnersTurn::Denial { call: call.summary, words }),
            });
            return;
        }
        let was_refused =
            call.has_failed && output.lines().next().is_some_and(|it| it.contains("Watchbill: "));
        // Only a command has neither.
        if call.input.is_none() && call.diff.is_none() && !was_refused {
            self.failures.note(&call.summary, output, call.has_failed);
        }
    }

    fn note_step(&mut self, what: &str, said: &str) {
        let ending = &mut self.gist.ending;
        *ending += &format!("{what}: {}\n", text::clip(said, 4 * STEP_BYTES));
        if ending.len() > 4 * ENDING_BYTES {
            *ending = text::end(ending, 2 * ENDING_BYTES).to_owned();
        }
    }

    fn masked(self) -> Gist {
        // Room to tell that a request is too long to carry.
        let whole = |said: &str| shown::bounded(said, 2 * limits::BRIEF);
        let line = |said: &str| secret::excerpt(said, LINE_BYTES);
        let turn = |turn: &OwnersTurn| match turn {
            OwnersTurn::Request(words) => OwnersTurn::Request(whole(words)),
            OwnersTurn::Answer { question, words } => {
                OwnersTurn::Answer { question: line(question), words: whole(words) }
            }
            OwnersTurn::Denial { call, words } => {
                OwnersTurn::Denial { call: line(call), words: whole(words) }
            }
        };
        let Gist { owners, plan, last_words, ending, .. } = self.gist;
        Gist {
            owners: owners.iter().map(turn).collect(),
            plan: plan.map(|it| Proposal { text: whole(&it.text), ..it }),
            failures: self
                .failures
                .standing()
                .map(|(command, output)| (line(command), whole(output)))
                .collect(),
            last_words: last_words.as_deref().map(whole),
            ending: text::end(&whole(&ending), ENDING_BYTES).to_owned(),
        }
    }
}

fn is_request(prompt: &str) -> bool {
    let mut words = prompt.split_whitespace();
    let first = words.next().unwrap_or_default();
    let is_command = first.strip_prefix('/').is_some_and(|name| !name.contains(['/', '.']));
    let is_setting = is_command && (words.next().is_none() || super::is_listed(SETTINGS, first));
    !is_setting && !OUR_PROMPTS.iter().any(|ours| prompt.starts_with(ours))
}

/// Codex marks a plan. Elsewhere it is a list of steps in a reply that calls it one, which replaces no approved plan.
fn plan_in<'a>(reply: &'a str, earlier: Option<&Proposal>) -> Option<&'a str> {
    let is_step = |line: &&str| {
        let rest = line.trim_start().trim_start_matches(|it: char| it.is_ascii_digit());
        [". ", ") ", "- ", "* "].iter().any(|mark| rest.starts_with(mark))
    };
    let names_a_plan =
        |line: &str| line.split(|it: char| !it.is_alphabetic()).any(|it| it.eq_ignore_ascii_case("plan"));
    let is_listed = reply.lines().take_while(|it| !is_step(it)).any(names_a_plan)
        && reply.lines().filter(is_step).count() >= 2
        && earlier.is_none_or(|it| it.is_approved != Some(true));
    within(reply, "proposed_plan").or(is_listed.then_some(reply))
}

/// One text of a tool's input, from how `tool_input::readable` shows it.
fn member(input: &str, name: &str) -> Option<String> {
    let mut lines = input.lines();
    let first = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
    let further: Vec<&str> = lines.map_while(|line| line.strip_prefix("  ")).collect();
    Some(
        first
            .strip_prefix(" \"")
            .and_then(|it| it.strip_suffix('"'))
            .map_or(further.join("\n"), String::from),
    )
}
