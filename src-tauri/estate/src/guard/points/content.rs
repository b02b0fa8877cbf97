//! The bytes of files, in chunks that are each stored once.

use std::io::{self, Read, Write};
use std::time::Instant;

use sha2::{Digest, Sha256};
use watchbill_core::{Code, Error, Result};

use super::store::Store;
use crate::db::store::{Keep, Tx};

const CHUNK: u64 = 1 << 20;
const HASH: usize = 32;
/// Written in one transaction, so that another checkout's point never waits long for the lock.
const BATCH: usize = 8 << 20;

/// What a file with these bytes has as its content.
pub(super) fn id_of(bytes: &[u8]) -> Vec<u8> {
    bytes.chunks(CHUNK as usize).flat_map(Sha256::digest).collect()
}

pub(super) fn hashes(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    content.chunks(HASH)
}

pub(super) fn too_slow() -> Error {
    Code::Io.because("It took too long.", "It is being finished in the background.")
}

/// A chunk that no version names is harmless, so these are stored ahead of the point that needs them.
pub(super) struct Saver<'a> {
    store: &'a Store,
    pub deadline: Instant,
    waiting: Vec<([u8; HASH], Vec<u8>)>,
    waiting_bytes: usize,
    buffer: Vec<u8>,
}

impl<'a> Saver<'a> {
    pub fn new(store: &'a Store, deadline: Instant) -> Self {
        Self { store, deadline, waiting: Vec::new(), waiting_bytes: 0, buffer: Vec::new() }
    }

    /// The content and its size. The inner error is the reader's, and the outer one the store's.
    pub fn save(&mut self, mut from: impl Read) -> Result<io::Result<(Vec<u8>, u64)>> {
        let (mut content, mut size) = (Vec::new(), 0);
        loop {
            if Instant::now() >= self.deadline {
                return Err(too_slow());
            }
            self.buffer.clear();
            match from.by_ref().take(CHUNK).read_to_end(&mut self.buffer) {
                Ok(0) => return Ok(Ok((content, size))),
                Ok(length) => size += length as u64,
                Err(cause) => return Ok(Err(cause)),
            }
            let hash: [u8; HASH] = Sha256::digest(&self.buffer).into();
            content.extend(hash);
            if self.store.db.number("SELECT 1 FROM chunks WHERE hash = ?", [hash])? == 0 {
                let data = lz4_flex::compress_prepend_size(&self.buffer);
                self.waiting_bytes += data.len() + HASH;
                self.waiting.push((hash, data));
            }
            if self.waiting_bytes > BATCH {
                self.store.db.write(Keep::Activity, |tx| self.flush(tx))?;
            }
        }
    }

    pub fn flush(&mut self, tx: &Tx) -> Result<()> {
        self.waiting_bytes = 0;
        self.waiting
            .drain(..)
            .try_for_each(|row| tx.run("INSERT OR IGNORE INTO chunks VALUES (?, ?)", row).map(drop))
    }
}

impl Store {
    pub(super) fn copy(&self, content: &[u8], mut to: impl Write) -> Result<io::Result<()>> {
        for hash in hashes(content) {
            let data = self
                .db
                .one("SELECT data FROM chunks WHERE hash = ?", [hash], |row| row.get::<_, Vec<u8>>(0))?;
            let chunk = data.and_then(|it| lz4_flex::decompress_size_prepended(&it).ok());
            let Some(chunk) = chunk.filter(|it| Sha256::digest(it)[..] == *hash) else {
                return Ok(Err(io::Error::other("its saved copy is damaged")));
            };
            if let Err(cause) = to.write_all(&chunk) {
                return Ok(Err(cause));
            }
        }
        Ok(Ok(()))
    }

    /// Its first `most` bytes, rounded up to a whole chunk.
    pub(super) fn read(&self, content: &[u8], most: u64) -> Result<Vec<u8>> {
        let (mut bytes, hashes) = (Vec::new(), (most.div_ceil(CHUNK) as usize).saturating_mul(HASH));
        let copied = self.copy(&content[..hashes.min(content.len())], &mut bytes)?;
        copied.map(|()| bytes).map_err(|cause| Error::io("read a file in", self.folder(), cause))
    }
}
