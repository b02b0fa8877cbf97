//! Reads a transcript on from where it was left, in whole lines.

use std::{fs::File, io, os::unix::fs::FileExt, path::Path};

use watchbill_core::base::id::Digest;
use watchbill_core::model::spend::Meter;
use watchbill_harness::stored;

/// The most that one transaction reads, since other hooks wait on it.
const PASS_BYTES: u64 = 8 << 20;
/// A backlog past this is skipped, and the spend is unknown from then on.
const BACKLOG_BYTES: u64 = 256 << 20;
const MARK_BYTES: u64 = 256;

pub struct Reading {
    pub lines: String,
    /// The lines do not follow on from the last reading, so they don't tell how the transcript ends now.
    pub is_broken: bool,
}

/// Whether a reading could find anything new.
pub(crate) fn has_news(path: Option<&Path>, meter: &Meter) -> bool {
    meter.is_behind || path.and_then(length) != meter.length
}

pub(super) fn read_on(path: Option<&Path>, meter: &mut Meter) -> Reading {
    read_within(BACKLOG_BYTES, path, meter)
}

pub(super) fn read_within(backlog: u64, path: Option<&Path>, meter: &mut Meter) -> Reading {
    let read = |path: &Path| match path.metadata().ok().filter(|it| it.is_file()) {
        Some(file) => read_pass(&File::open(path).ok()?, file.len(), backlog, meter).ok(),
        None => stored::usage_rows(path, meter).map(|lines| Reading { lines, is_broken: false }),
    };
    path.and_then(read).unwrap_or_else(|| {
        (meter.length, meter.is_behind) = (None, false);
        Reading { lines: String::new(), is_broken: true }
    })
}

fn length(path: &Path) -> Option<u64> {
    stored::stamp(path).map(|it| it.length)
}

fn read_pass(file: &File, length: u64, backlog: u64, meter: &mut Meter) -> io::Result<Reading> {
    let was_rewritten =
        meter.offset > 0 && (length < meter.offset || mark(file, meter.offset)? != meter.mark);
    let mut start = if was_rewritten { 0 } else { meter.offset };
    let is_huge = length - start > backlog;
    if is_huge {
        start = length;
    }
    let mut bytes = read(file, start, PASS_BYTES.min(length - start))?;
    let is_full_pass = bytes.len() as u64 == PASS_BYTES;
    let ended = bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1);
    let whole = if is_whole(&bytes[ended..]) { bytes.len() } else { ended };
    // A last line that is half written waits for its end. One that outgrows a whole pass is stepped over.
    let is_overlong = whole == 0 && is_full_pass;
    bytes.truncate(whole);

    meter.offset = start + if is_overlong { PASS_BYTES } else { whole as u64 };
    meter.mark = mark(file, meter.offset)?;
    (meter.length, meter.is_behind) = (Some(length), is_full_pass);
    let is_broken = was_rewritten || is_huge || is_overlong;
    meter.rewritten_at = was_rewritten.then_some(length).or(meter.rewritten_at);
    meter.has_gap |= is_broken;
    Ok(Reading { lines: String::from_utf8_lossy(&bytes).into_owned(), is_broken })
}

/// A last line may never get its newline. Nothing more can be added to an object that has closed.
fn is_whole(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(b"}") && serde_json::from_slice::<serde::de::IgnoredAny>(line).is_ok()
}

/// A hash of the first and last bytes before `offset`, which costs the same however much lies between.
fn mark(file: &File, offset: u64) -> io::Result<String> {
    let size = MARK_BYTES.min(offset);
    Ok(Digest::of([read(file, 0, size)?, read(file, offset - size, size)?].concat()).as_str()[..16]
        .to_owned())
}

fn read(file: &File, start: u64, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; size as usize];
    file.read_exact_at(&mut bytes, start).map(|()| bytes)
}
