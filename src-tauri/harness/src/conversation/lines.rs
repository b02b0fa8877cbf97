//! A record's lines, in either direction from any place, in bounded memory.

use std::{fs::File, os::unix::fs::FileExt, path::Path};

use memchr::{memchr, memrchr};

use super::Record;
use crate::opencode::database::Rows;

/// Room for a pasted image.
const LONGEST_LINE: u64 = 4 << 20;
const MARK_BYTES: u64 = 256;
const CHUNK: u64 = 16 << 10;
/// How far a line looks for others that belong with it.
const NEAR_LINES: usize = 512;
const NEAR_BYTES: u64 = 2 * LONGEST_LINE;

pub struct Line {
    /// Where it starts. For one that is too long to read, where it ends, since its start may be far off.
    pub at: u64,
    /// Just past its line break.
    pub end: u64,
    /// `None` if it is too long.
    pub text: Option<String>,
}

impl Line {
    fn new(at: u64, end: u64, bytes: &[u8]) -> Self {
        if end - at > LONGEST_LINE {
            return Self::too_long(end);
        }
        let text = String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').trim().to_owned();
        Self { at, end, text: Some(text) }
    }

    fn of_row((at, text): (u64, String)) -> Self {
        Self { at, end: at + 1, text: Some(text).filter(|it| it.len() as u64 <= LONGEST_LINE) }
    }

    /// What it cost to read.
    pub fn bytes(&self) -> u64 {
        (self.end - self.at).max(self.text.as_ref().map_or(0, String::len) as u64)
    }

    fn too_long(end: u64) -> Self {
        Self { at: end - 1, end, text: None }
    }
}

/// A record as long as it was when it was opened.
pub struct Lines {
    source: Source,
    pub length: u64,
}

enum Source {
    File(File),
    /// Each row takes up one place, and the places between are other sessions'.
    Rows(Rows),
}

impl Lines {
    pub fn open(path: &Path) -> Option<Self> {
        // Opening a pipe would wait for ever.
        match path.metadata().ok().filter(|it| it.is_file()) {
            Some(file) => Some(Self { source: Source::File(File::open(path).ok()?), length: file.len() }),
            None => Rows::open(path).map(|rows| Self { length: rows.length, source: Source::Rows(rows) }),
        }
    }

    pub fn is_file(&self) -> bool {
        matches!(self.source, Source::File(_))
    }

    /// What tells the line at this place from another that has taken its place.
    pub fn mark(&self, place: u64) -> Vec<u8> {
        if let Source::Rows(rows) = &self.source {
            return rows.mark(place).unwrap_or_default().into_bytes();
        }
        let mut bytes = self.bytes(place, MARK_BYTES).unwrap_or_default();
        bytes.truncate(memchr(b'\n', &bytes).unwrap_or(bytes.len()));
        bytes
    }

    pub fn fill(&self, start: u64, buffer: &mut [u8]) -> Option<()> {
        let Source::File(file) = &self.source else { return None };
        file.read_exact_at(buffer, start).ok()
    }

    fn bytes(&self, start: u64, most: u64) -> Option<Vec<u8>> {
        let mut bytes = vec![0; most.min(self.length.checked_sub(start)?) as usize];
        self.fill(start, &mut bytes).map(|()| bytes)
    }

    /// The lines from `start`, which is the start of one.
    pub fn forwards(&self, mut start: u64) -> impl Iterator<Item = Line> {
        // What has been read, and how much of that has been given out.
        let (mut held, mut used) = (Vec::new(), 0);
        std::iter::from_fn(move || {
            if let Source::Rows(rows) = &self.source {
                return rows
                    .line(start, self.length, false)
                    .map(Line::of_row)
                    .inspect(|line| start = line.end);
            }
            let (mut searched, mut dropped) = (used, 0);
            let stop = loop {
                if let Some(found) = memchr(b'\n', &held[searched..]) {
                    break searched + found + 1;
                }
                held.drain(..std::mem::take(&mut used));
                if dropped + held.len() as u64 > LONGEST_LINE {
                    dropped += held.drain(..).len() as u64;
                }
                searched = held.len();
                let more = self.bytes(start + dropped + searched as u64, CHUNK)?;
                if more.is_empty() {
                    break searched;
                }
                held.extend(more);
            };
            let end = start + dropped + (stop - used) as u64;
            let line = (end > start).then(|| Line::new(start, end, &held[used..stop]));
            (start, used) = (end, stop);
            line
        })
    }

    /// The lines that end at or before `end`, last first. If that is within a line, they begin with a part of it.
    pub fn backwards(&self, mut end: u64) -> impl Iterator<Item = Line> {
        // The bytes just before `end`.
        let mut held: Vec<u8> = Vec::new();
        let mut is_within_long_line = false;
        std::iter::from_fn(move || {
            if let Source::Rows(rows) = &self.source {
                return rows.line(0, end, true).map(Line::of_row).inspect(|line| end = line.at);
            }
            if std::mem::take(&mut is_within_long_line) {
                end = self.start_of(end, u64::MAX)?;
            }
            let own_start = loop {
                let start = end - held.len() as u64;
                match memrchr(b'\n', &held[..held.len().saturating_sub(1)]) {
                    Some(found) => break found + 1,
                    None if start == 0 => break 0,
                    None if held.len() as u64 > LONGEST_LINE => {
                        let line = Line::too_long(end);
                        (end, held, is_within_long_line) = (start, Vec::new(), true);
                        return Some(line);
                    }
                    None => {}
                }
                let size = (held.len() as u64).clamp(CHUNK, LONGEST_LINE / 4).min(start);
                held = [self.bytes(start - size, size)?, std::mem::take(&mut held)].concat();
            };
            let start = end - (held.len() - own_start) as u64;
            let line = (end > start).then(|| Line::new(start, end, &held[own_start..]));
            held.truncate(own_start);
            end = start;
            line
        })
    }

    /// The start of the line that holds a place, unless that is more than `reach` before it.
    pub fn start_of(&self, place: u64, reach: u64) -> Option<u64> {
        if !self.is_file() {
            return Some(place);
        }
        let mut end = place;
        while end > 0 && place - end <= reach {
            let start = end.saturating_sub(CHUNK);
            if let Some(found) = memrchr(b'\n', &self.bytes(start, end - start)?) {
                return Some(start + found as u64 + 1);
            }
            end = start;
        }
        (end == 0).then_some(0)
    }

    /// The line that holds a place, unless it is too long.
    pub fn around(&self, place: u64) -> Option<Line> {
        self.forwards(self.start_of(place, LONGEST_LINE)?).next().filter(|line| line.text.is_some())
    }
}

/// Where a line is, so that it can be read along with those near it.
pub struct Place<'a> {
    pub record: &'a Record,
    pub(super) lines: &'a Lines,
    pub(super) line: &'a Line,
}

impl Place<'_> {
    /// Nearest first. They end at a line that is too long.
    pub(super) fn lines_before(&self) -> impl Iterator<Item = Line> {
        let is_near = |line: &Line| line.text.is_some() && self.line.at - line.at < NEAR_BYTES;
        self.lines.backwards(self.line.at).take(NEAR_LINES).take_while(is_near)
    }

    /// Nearest first.
    pub fn before(&self) -> impl Iterator<Item = String> {
        self.lines_before().filter_map(|line| line.text)
    }

    pub fn after(&self) -> impl Iterator<Item = String> {
        let near = self.lines.forwards(self.line.end).take(NEAR_LINES);
        near.take_while(|line| line.at - self.line.end < NEAR_BYTES).filter_map(|line| line.text)
    }

    pub fn first_line(&self) -> Option<String> {
        self.lines.forwards(0).next()?.text
    }
}

/// Those that start within so many bytes of the first.
pub fn within_reach(lines: impl Iterator<Item = Line>, bytes: u64) -> impl Iterator<Item = Line> {
    let mut read = 0;
    lines.take_while(move |line| {
        read += line.bytes();
        read - line.bytes() < bytes
    })
}

/// Looks through the lines in the last `bytes` of a record, last first.
pub fn find_near_end<T>(path: &Path, bytes: u64, find: impl FnMut(String) -> Option<T>) -> Option<T> {
    let lines = Lines::open(path)?;
    let near = within_reach(lines.backwards(lines.length), bytes);
    near.map_while(|line| line.text).find_map(find)
}
