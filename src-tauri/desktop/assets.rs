//! A debug build reads the window's files from `ui/dist`, so that changing them needs no Rust build.

use std::{borrow::Cow, path::Path};

use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};
use tauri::{Assets, Runtime};

pub struct OnDisk;

impl<R: Runtime> Assets<R> for OnDisk {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        let name = Some(key.as_ref().trim_start_matches('/')).filter(|name| !name.contains(".."))?;
        std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("ui/dist").join(name)).ok().map(Cow::Owned)
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(std::iter::empty())
    }

    fn csp_hashes(&self, _: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(std::iter::empty())
    }
}
