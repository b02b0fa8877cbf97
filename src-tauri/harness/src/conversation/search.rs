//! Finds a phrase in conversations. The files are scanned as bytes, and only the lines that could hold it are read.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{num::NonZero, thread};

use regex_automata::{Input, meta::Regex, util::syntax};
use watchbill_core::base::{limits, text, time::Timestamp};
use watchbill_core::model::conversation::Part;
use watchbill_core::{Error, Result};

use super::lines::{Line, Lines};
use super::{Place, Record, page::Cursor, shown};
use crate::{fields::Fields, stored::KeepOpen};

const MOST_HITS: usize = 100;
const MOST_IN_A_RECORD: usize = 20;
/// What a thread takes at a time, and what it reads at a time.
const SHARE_BYTES: u64 = 8 << 20;
const BUFFER_BYTES: u64 = 256 << 10;
/// Room for the longest phrase, with every character escaped.
const OVERLAP: u64 = 8 * limits::LABEL as u64;
const SNIPPET_BYTES: [usize; 2] = [60, 120];

/// Words in any case, with any space between them, and any of Markdown's marks for emphasis or code.
pub struct Phrase {
    shown: Regex,
    /// As JSON can write it, within up to three strings.
    written: Regex,
}

impl Phrase {
    pub fn new(typed: &str) -> Result<Self> {
        let typed = limits::filled("The phrase", typed, limits::LABEL)?;
        let build = |spell: fn(char) -> String, space: &str| {
            let any_case =
                |it: char| format!("(?:{})", cases(it).into_iter().map(spell).collect::<Vec<_>>().join("|"));
            let words: Vec<String> =
                typed.split_whitespace().map(|it| it.chars().map(any_case).collect()).collect();
            let bytewise = syntax::Config::new().unicode(false).utf8(false);
            Regex::builder()
                .syntax(bytewise)
                .build(&words.join(space))
                .map_err(|it| Error::internal(it.to_string()))
        };
        Ok(Self {
            shown: build(literal, r"[*`]*\s+[*`]*")?,
            written: build(escaped, r"[*`]*(?: |\\+[nrt])+[*`]*")?,
        })
    }

    fn find<'a>(&self, part: &'a Part) -> Option<(&'a str, Range<usize>)> {
        let texts = match part {
            Part::Prompt { text } | Part::Reply { text } => vec![Some(text)],
            Part::Compaction { summary } => vec![summary.as_ref()],
            Part::Call(call) => {
                vec![Some(&call.summary), call.input.as_ref(), call.diff.as_ref(), call.output.as_ref()]
            }
            Part::Notice { text } => vec![Some(text)],
        };
        texts.into_iter().flatten().find_map(|text| Some((text.as_str(), self.shown.find(text)?.range())))
    }
}

fn cases(character: char) -> Vec<char> {
    let only = |mut all: Vec<char>| all.pop().filter(|_| all.is_empty()).unwrap_or(character);
    let upper = only(character.to_uppercase().collect());
    let mut all = vec![character, upper, only(upper.to_lowercase().collect())];
    all.sort_unstable();
    all.dedup();
    all
}

fn literal(character: char) -> String {
    character.encode_utf8(&mut [0; 4]).bytes().map(|byte| format!(r"\x{byte:02X}")).collect()
}

fn escaped(character: char) -> String {
    match character {
        '"' | '\\' => format!(r"\\{{1,7}}{}", literal(character)),
        '/' => r"\\?/".to_owned(),
        _ if character.is_ascii_graphic() && !"<>&'".contains(character) => literal(character),
        _ => {
            let units: String =
                character.encode_utf16(&mut [0; 2]).iter().map(|it| format!(r"\\u(?i:{it:04x})")).collect();
            format!("{}|{units}", literal(character))
        }
    }
}

pub struct Found {
    /// Which of the records it is in.
    pub record: usize,
    pub cursor: String,
    pub at: Option<Timestamp>,
    pub snippet: [String; 3],
}

/// The first records' hits first, and each one's newest first. Also whether there are more.
pub fn search(records: &[&Record], phrase: &Phrase) -> (Vec<Found>, bool) {
    let shares_of = |(index, record): (usize, &&Record)| {
        // A session in a database is one share.
        let count = record.path.metadata().map_or(1, |it| it.len()).div_ceil(SHARE_BYTES);
        (0..count).rev().map(move |nth| (index, nth * SHARE_BYTES))
    };
    let shares: Vec<(usize, u64)> = records.iter().enumerate().flat_map(shares_of).collect();
    let (next, total) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let counts: Vec<AtomicUsize> = records.iter().map(|_| AtomicUsize::new(0)).collect();
    let work = || {
        let _databases = KeepOpen::begin();
        let (mut buffer, mut done) = (vec![0; (BUFFER_BYTES + OVERLAP) as usize], Vec::new());
        while total.load(Relaxed) <= MOST_HITS {
            let nth = next.fetch_add(1, Relaxed);
            let Some(&(index, start)) = shares.get(nth) else { break };
            if counts[index].load(Relaxed) > MOST_IN_A_RECORD {
                continue;
            }
            let Some(lines) = Lines::open(&records[index].path) else { continue };
            let found =
                hits(index, records[index], &lines, &candidates(&lines, start, phrase, &mut buffer), phrase);
            let room = MOST_IN_A_RECORD.saturating_sub(counts[index].fetch_add(found.len(), Relaxed));
            total.fetch_add(found.len().min(room), Relaxed);
            done.push((nth, found));
        }
        done
    };
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(shares.len());
    let mut done: Vec<(usize, Vec<Found>)> = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .flat_map(|it| it.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause)))
            .collect()
    });
    done.sort_by_key(|(nth, _)| *nth);

    let (mut kept, mut is_cut) = (Vec::<Found>::new(), total.into_inner() > MOST_HITS);
    for found in done.into_iter().flat_map(|(_, found)| found) {
        let own = || kept.iter().filter(|it| it.record == found.record);
        if own().any(|it| it.cursor == found.cursor) {
            continue;
        }
        if kept.len() < MOST_HITS && own().count() < MOST_IN_A_RECORD {
            kept.push(found);
        } else {
            is_cut = true;
        }
    }
    (kept, is_cut)
}

/// Places in one share of a file where the phrase is written, other than as the name of a member.
fn candidates(lines: &Lines, start: u64, phrase: &Phrase, buffer: &mut [u8]) -> Vec<u64> {
    if !lines.is_file() {
        let holds_it = |line: &Line| line.text.as_ref().is_some_and(|it| phrase.written.is_match(it));
        return lines.forwards(0).filter(holds_it).map(|line| line.at).collect();
    }
    let mut places = Vec::new();
    for offset in (start..lines.length.min(start + SHARE_BYTES)).step_by(BUFFER_BYTES as usize) {
        let bytes = &mut buffer[..(BUFFER_BYTES + OVERLAP).min(lines.length - offset) as usize];
        if lines.fill(offset, bytes).is_none() {
            break;
        }
        let mut from = 0;
        while let Some(found) = phrase.written.search(&Input::new(&*bytes).range(from..)) {
            let rest = &bytes[found.end()..];
            let word =
                rest.iter().take(64).take_while(|it| it.is_ascii_alphanumeric() || **it == b'_').count();
            from = found.end();
            if !rest[word..].starts_with(b"\":") {
                places.push(offset + found.start() as u64);
                from += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            }
        }
    }
    places
}

/// Newest first, and one more than is wanted if there are so many.
fn hits(index: usize, record: &Record, lines: &Lines, candidates: &[u64], phrase: &Phrase) -> Vec<Found> {
    let (mut found, mut read_from) = (Vec::<Found>::new(), u64::MAX);
    for &place in candidates.iter().rev() {
        let Some(line) = (place < read_from).then(|| lines.around(place)).flatten() else { continue };
        read_from = line.at;
        let mut showing = earlier(&Place { record, lines, line: &line });
        showing.insert(0, line);
        for line in showing {
            for item in shown::items(&Place { record, lines, line: &line }).into_iter().rev() {
                // Masking is slow, so it waits until there is something to hide.
                let Some(part) = phrase.find(&item.part).is_some().then(|| shown::masked(item.part)) else {
                    continue;
                };
                let cursor = Cursor(line.at, item.index).write(lines);
                if let Some((text, range)) =
                    phrase.find(&part).filter(|_| found.iter().all(|it| it.cursor != cursor))
                {
                    found.push(Found { record: index, cursor, at: item.at, snippet: snippet(text, range) });
                }
            }
        }
        if found.len() > MOST_IN_A_RECORD {
            break;
        }
    }
    found
}

/// The lines before this one that show some of it.
fn earlier(place: &Place) -> Vec<Line> {
    let signs =
        (place.record.format().adds_to)(&Fields::read(place.line.text.as_deref().unwrap_or_default()).0);
    let shows = |line: &Line, sign: &str| {
        line.text.as_ref().is_some_and(|it| it.contains(sign))
            && !shown::items(&Place { line, ..*place }).is_empty()
    };
    signs.iter().filter_map(|sign| place.lines_before().find(|line| shows(line, sign))).collect()
}

fn snippet(whole: &str, range: Range<usize>) -> [String; 3] {
    let before = text::end(&whole[..range.start], SNIPPET_BYTES[0]);
    let before = if before.len() < range.start { format!("…{before}") } else { before.to_owned() };
    let after = text::clip(&whole[range.end..], SNIPPET_BYTES[1]);
    [&before, &whole[range], &after].map(|it| text::one_line(&it.replace(['\r', '\n'], " ")))
}
