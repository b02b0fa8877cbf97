//! Reads many files out of a repository through one git process.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use watchbill_core::{Error, Result};

/// Only the start of a larger file is read.
pub(crate) const FILE_BYTES: u64 = 8 << 20;

pub struct Blobs {
    repository: PathBuf,
    git: Child,
    asks: Option<ChildStdin>,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    pub fn open(repository: &Path) -> Result<Self> {
        let mut command = super::command(repository);
        command
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut git = command.spawn().map_err(|cause| Error::io("run git in", repository, cause))?;
        let answers = BufReader::new(git.stdout.take().ok_or_else(|| Error::internal("git has no stdout"))?);
        Ok(Self { repository: repository.to_owned(), asks: git.stdin.take(), answers, git })
    }

    /// `None` if `name`, an id or `commit:path`, is no file.
    pub fn text(&mut self, name: &str) -> Result<Option<String>> {
        Ok(self.bytes(name)?.map(|it| String::from_utf8_lossy(&it).into_owned()))
    }

    pub fn bytes(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        self.read(name).map_err(|cause| Error::io("read an object in", &self.repository, cause))
    }

    fn read(&mut self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let Some(asks) = self.asks.as_mut().filter(|_| !name.contains('\n')) else { return Ok(None) };
        asks.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        if self.answers.read_line(&mut header)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let Some(size) = header.split_whitespace().last().and_then(|size| size.parse::<u64>().ok()) else {
            return Ok(None);
        };
        let mut start = Vec::new();
        (&mut self.answers).take(size.min(FILE_BYTES)).read_to_end(&mut start)?;
        io::copy(&mut (&mut self.answers).take(size + 1 - start.len() as u64), &mut io::sink())?;
        Ok(header.contains(" blob ").then_some(start))
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        self.asks.take();
        self.git.wait().ok();
    }
}
