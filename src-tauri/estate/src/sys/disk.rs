//! The file system, as the proofs that a tool made something see it.

use std::{fs::File, io::Read, path::Path};

use watchbill_gate::output::Disk;

/// Tracked only so that a folder of output exists.
pub(crate) const PLACEHOLDERS: [&str; 3] = [".gitkeep", ".keep", ".gitignore"];
/// A folder with more than this in it is not searched to the end for a proof.
const MAX_SEARCHED: usize = 10_000;

pub(crate) struct Files;

impl Disk for Files {
    fn holds(&self, folder: &Path, name: &str) -> bool {
        let Some(ending) = name.strip_prefix('*') else { return folder.join(name).exists() };
        folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .any(|it| it.file_name().to_string_lossy().ends_with(ending))
    }

    fn start(&self, file: &Path) -> Option<Vec<u8>> {
        let mut start = Vec::new();
        file.symlink_metadata().ok().filter(|it| it.is_file())?;
        File::open(file).ok()?.take(16).read_to_end(&mut start).ok().map(|_| start)
    }

    fn every_file(&self, folder: &Path, passes: &dyn Fn(&Path) -> bool) -> bool {
        let mut pending = vec![folder.to_owned()];
        for _ in 0..MAX_SEARCHED {
            let Some(path) = pending.pop() else { return true };
            match path.read_dir().ok().filter(|_| !path.is_symlink()) {
                Some(inside) => pending.extend(inside.flatten().map(|it| it.path())),
                None if passes(&path) => {}
                None => return false,
            }
        }
        false
    }
}
