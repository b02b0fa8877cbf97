//! `watchbill hook`: one event on stdin, and the reply on stdout. It exits 0, unless its harness needs a refusal by status.

use std::io::{self, BufRead, IsTerminal, Write};
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::de::IgnoredAny;
use watchbill_core::base::limits;
use watchbill_core::model::harness::Harness;
use watchbill_core::model::hook::{HookEvent, Moment, Reply};
use watchbill_estate::Layout;
use watchbill_estate::flows::hook::{self, PROBE};
use watchbill_harness::adapter;

/// A harness writes its event at once, so a stdin that is quiet for this long has nothing more to say.
const IDLE: Timespec = Timespec { tv_sec: 1, tv_nsec: 500_000_000 };
const GLANCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 5_000_000 };
/// Every harness takes this status for a refusal, whatever was printed.
const REFUSED: i32 = 2;
const BOM: char = '\u{feff}';
/// Nearly every hook has ended by then, and so never reads its timeout.
const USUAL_TIME: Duration = Duration::from_millis(300);
/// Less than a wait for the owner leaves, so that a wait ends in its own way.
const LAST_MOMENT: Duration = Duration::from_secs(2);

/// Two replies would read as none.
static IS_ANSWERED: Mutex<bool> = Mutex::new(false);

pub fn run(harness: Harness) {
    let started = Instant::now();
    let bytes = read_stdin();
    let text = String::from_utf8_lossy(&bytes);
    let input = text.trim_start_matches(BOM);
    let Ok(layout) = Layout::from_environment() else { return };
    if input.trim_end() == PROBE {
        writeln!(io::stdout(), "{}", hook::probe_answer(&layout)).ok();
        return;
    }
    let adapter = adapter(harness);
    let (event, answer) = match (adapter.read)(input) {
        Ok(None) => return,
        Ok(Some(event)) => {
            if matches!(event.moment, Moment::BeforeTool(_)) {
                let (layout, event) = (layout.clone(), event.clone());
                thread::Builder::new().spawn(move || refuse_if_late(&layout, &event, started)).ok();
            }
            let answer = hook::answer(&layout, &event);
            (Some(event), answer)
        }
        Err(mut unreadable) => {
            if let Err(too_large) = limits::within("A hook's input", bytes.len(), limits::HOOK_INPUT) {
                unreadable.error.message = too_large.message;
            }
            (None, hook::unreadable(&layout, unreadable))
        }
    };
    IS_ANSWERED.lock().into_iter().for_each(|mut it| *it = true);
    // A harness that has stopped listening is no failure of the hook's.
    if let Some(reply) = (adapter.reply)(event.as_ref(), &answer.reply, answer.fault.as_ref())
        && writeln!(io::stdout(), "{reply}").is_ok()
    {
        answer.was_printed();
    }
    if let Reply::Deny(reason)
    | Reply::Ask(reason)
    | Reply::Block(reason)
    | Reply::GoOn(reason)
    | Reply::Answers(_, reason) = &answer.reply
        && (adapter.refuses_by_status)()
    {
        writeln!(io::stderr(), "{}", reason.as_str()).ok();
        std::process::exit(REFUSED);
    }
    if let Some(fault) = answer.fault {
        writeln!(io::stderr(), "watchbill: {}", crate::output::plain(&fault.to_string())).ok();
    }
}

/// A harness runs a call whose hook has timed out, so one that is still held just before that is refused.
fn refuse_if_late(layout: &Layout, event: &HookEvent, started: Instant) {
    thread::sleep(USUAL_TIME);
    let adapter = adapter(event.harness);
    let limit = (adapter.hook_limit)(&layout.user, &event.moment);
    thread::sleep((limit - LAST_MOMENT.min(limit / 3)).saturating_sub(started.elapsed()));
    let Some(_held) = IS_ANSWERED.lock().ok().filter(|it| !**it) else { return };
    let Some(reason) = hook::out_of_time(layout, event) else { return };
    let reply = (adapter.reply)(Some(event), &Reply::Deny(reason.clone()), None);
    writeln!(io::stdout(), "{}", reply.unwrap_or_default()).ok();
    writeln!(io::stderr(), "{}", reason.as_str()).ok();
    std::process::exit(if (adapter.refuses_by_status)() { REFUSED } else { 0 });
}

/// Stops at the end of input, just past the size limit, at a whole JSON value, or when stdin goes idle.
fn read_stdin() -> Vec<u8> {
    let mut stdin = io::stdin().lock();
    let mut input = Vec::new();
    let is_piped = !stdin.is_terminal();
    while is_piped && input.len() <= limits::HOOK_INPUT + BOM.len_utf8() {
        let is_whole = || serde_json::from_slice::<IgnoredAny>(&input).is_ok();
        if !is_ready(&stdin, &GLANCE) && (is_whole() || !is_ready(&stdin, &IDLE)) {
            break;
        }
        let Ok(chunk @ [_, ..]) = stdin.fill_buf() else { break };
        input.extend_from_slice(chunk);
        let length = chunk.len();
        stdin.consume(length);
    }
    input
}

fn is_ready(stdin: &io::StdinLock, within: &Timespec) -> bool {
    poll(&mut [PollFd::new(stdin, PollFlags::IN)], Some(within)).is_ok_and(|ready| ready > 0)
}
