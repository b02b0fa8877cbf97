//! A file for each request that came over a link, so that none is done twice, and a lost answer can be asked for.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::{path::Path, time::Duration};

use watchbill_core::base::id::Digest;
use watchbill_core::model::host::Receipt;
use watchbill_core::{Code, Error, Result};

use crate::{Layout, sys::files};

const FOLDER: &str = "receipts";
const KEPT: Duration = Duration::from_secs(30 * 24 * 3600);

/// Does it unless a request with this id came before, in which case it gives what became of that one.
pub fn once<T>(
    layout: &Layout,
    id: &str,
    act: impl FnOnce() -> Result<T>,
) -> Result<std::result::Result<T, Receipt>> {
    let (file, earlier) = claim(layout, id, &Receipt::CutShort)?;
    if let Some(earlier) = earlier {
        return Ok(Err(earlier));
    }
    let outcome = act();
    let receipt =
        outcome.as_ref().map_or_else(|error| Receipt::Refused { error: error.clone() }, |_| Receipt::Done);
    write(&file, &receipt).ok();
    outcome.map(Ok)
}

/// Waits for one that is under way. One that has not come is refused from now on.
pub fn recall(layout: &Layout, id: &str) -> Result<Receipt> {
    claim(layout, id, &Receipt::NotDone).map(|(_, earlier)| earlier.unwrap_or(Receipt::NotDone))
}

pub fn prune(layout: &Layout) {
    for entry in fs::read_dir(layout.estate.join(FOLDER)).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|it| it.modified()).ok().and_then(|at| at.elapsed().ok());
        if age.is_some_and(|age| age > KEPT) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// Gives the file, locked, and the receipt in it. If there was none, it now holds `first`.
fn claim(layout: &Layout, id: &str, first: &Receipt) -> Result<(File, Option<Receipt>)> {
    let path = layout.estate.join(FOLDER).join(Digest::of(id).as_str());
    let file = files::open_private(&path)?;
    let claim = || {
        file.lock()?;
        if file.metadata()?.len() > 0 {
            let receipts = serde_json::Deserializer::from_reader(BufReader::new(&file)).into_iter();
            return Ok(Some(receipts.map_while(|it| it.ok()).last().unwrap_or(Receipt::CutShort)));
        }
        write(&file, first).map(|()| None)
    };
    let earlier = claim().map_err(|cause| unwritten(&path, &cause))?;
    Ok((file, earlier))
}

/// The last that is whole counts.
fn write(mut file: &File, receipt: &Receipt) -> io::Result<()> {
    file.write_all(&serde_json::to_vec(receipt)?)?;
    file.sync_data()
}

fn unwritten(path: &Path, cause: &io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            Code::Full.because("The disk is full, so nothing was done.", "Make room on it, and try again.")
        }
        _ => Error::io("write", path, cause),
    }
}
