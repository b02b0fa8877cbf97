//! The end of a transcript, which costs the same to read however long the whole is.

use std::io::{Read, Seek, SeekFrom};
use std::{fs::File, path::Path};

const TAIL_BYTES: u64 = 128 * 1024;

pub fn tail(path: &Path) -> Option<String> {
    let length = path.metadata().ok().filter(|metadata| metadata.is_file())?.len();
    let mut file = File::open(path).ok()?;
    file.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES))).ok()?;
    let mut bytes = Vec::new();
    file.take(TAIL_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
