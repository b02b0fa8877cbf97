//! Saves and restores files, folders and links, with their modes. No link is ever followed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{ffi::OsString, time::Instant};

use serde::{Deserialize, Serialize};
use watchbill_core::{Error, Result};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Node {
    Missing,
    /// With no mode, it is only there to hold something.
    Folder(Option<u32>),
    Link(OsString),
    /// Its content is a stretch of the snapshot's one content file.
    File {
        mode: u32,
        start: u64,
        length: u64,
    },
}

pub(crate) type Tree = BTreeMap<PathBuf, Node>;

/// `None` also for a path that could only be reached through a link.
fn look(path: &Path) -> Option<Metadata> {
    let is_direct = path.parent().is_none_or(|folder| folder.canonicalize().is_ok_and(|real| real == folder));
    path.symlink_metadata().ok().filter(|_| is_direct)
}

pub(super) fn save(
    paths: &BTreeSet<PathBuf>,
    content: &mut File,
    most: u64,
    deadline: Instant,
) -> Result<Tree> {
    let mut end = 0;
    let mut node = |path: &Path| {
        if Instant::now() >= deadline {
            return Err(io::ErrorKind::TimedOut.into());
        }
        let Some(metadata) = look(path) else { return Ok(Node::Missing) };
        let mode = metadata.permissions().mode() & 0o7777;
        Ok(if metadata.is_symlink() {
            Node::Link(fs::read_link(path)?.into())
        } else if metadata.is_dir() {
            Node::Folder(Some(mode))
        } else if metadata.is_file() {
            let length = io::copy(&mut File::open(path)?.take((most - end).saturating_add(1)), content)?;
            end += length;
            if end > most {
                return Err(io::Error::other("it has grown past the size limit"));
            }
            Node::File { mode, start: end - length, length }
        } else {
            Node::Missing
        })
    };
    paths
        .iter()
        .map(|path| Ok((path.clone(), node(path).map_err(|cause| Error::io("save", path, cause))?)))
        .collect()
}

/// Adds all else that restoring the tree would change: what stands where a folder is needed, and what is in a
/// folder that has to go.
pub(super) fn widen(tree: &mut Tree) -> Result<()> {
    let (mut needed, mut doomed) = (BTreeSet::new(), Vec::new());
    for (path, node) in tree.iter() {
        if *node != Node::Missing {
            needed.extend(path.ancestors().skip(1).map(Path::to_owned));
        }
        if !matches!(node, Node::Folder(_)) {
            doomed.push(path.clone());
        }
    }
    let is_folder = |path: &Path| look(path).is_some_and(|it| it.is_dir());
    for folder in needed.into_iter().filter(|folder| !is_folder(folder)) {
        tree.entry(folder).or_insert(Node::Folder(None));
    }
    while let Some(folder) = doomed.pop() {
        if is_folder(&folder) {
            for inner in folder.read_dir().map_err(|cause| Error::io("read", &folder, cause))?.flatten() {
                if tree.insert(inner.path(), Node::Missing).is_none() {
                    doomed.push(inner.path());
                }
            }
        }
    }
    Ok(())
}

/// `tree` has been widened, and what it names has been saved.
pub(super) fn restore(tree: &Tree, mut content: &File) -> Result<()> {
    let clear = |path: &Path, node: &Node| match (look(path).map(|it| it.is_dir()), node) {
        (None, _) | (Some(true), Node::Folder(_)) | (Some(false), Node::File { .. }) => Ok(()),
        (Some(true), _) => fs::remove_dir(path),
        (Some(false), _) => fs::remove_file(path),
    };
    let mut make = |path: &Path, node: &Node| match node {
        Node::Missing => Ok(()),
        Node::Folder(_) => fs::create_dir_all(path),
        Node::Link(target) => symlink(target, path),
        Node::File { mode, start, length } => {
            let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
            content.seek(SeekFrom::Start(*start))?;
            if io::copy(&mut content.take(*length), &mut file)? < *length {
                return Err(io::Error::other("its saved copy is cut short"));
            }
            file.as_file().set_permissions(Permissions::from_mode(*mode))?;
            file.persist(path).map(drop).map_err(|failure| failure.error)
        }
    };
    for (path, node) in tree.iter().rev() {
        clear(path, node).map_err(|cause| Error::io("replace", path, cause))?;
    }
    for (path, node) in tree {
        make(path, node).map_err(|cause| Error::io("restore", path, cause))?;
    }
    // Last, since a folder's mode can forbid writing in it.
    for (path, node) in tree.iter().rev() {
        if let Node::Folder(Some(mode)) = node {
            fs::set_permissions(path, Permissions::from_mode(*mode))
                .map_err(|cause| Error::io("restore", path, cause))?;
        }
    }
    Ok(())
}
