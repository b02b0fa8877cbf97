//! An empty Tauri window of Watchbill's size, which its start and its memory are measured against.

use std::borrow::Cow;

use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};
use tauri::{Assets, Runtime};

const PAGE: &str = r#"<!doctype html><p>Empty</p><script src="/mark.js"></script>"#;
const MARK: &str = r#"requestAnimationFrame(() => setTimeout(() => performance.mark("drawn")))"#;

struct Empty;

impl<R: Runtime> Assets<R> for Empty {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        Some(if key.as_ref().ends_with("mark.js") { MARK } else { PAGE }.as_bytes().into())
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(std::iter::empty())
    }

    fn csp_hashes(&self, _: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(std::iter::empty())
    }
}

fn main() -> tauri::Result<()> {
    tauri::Builder::default().run(tauri::generate_context!(assets = Empty))
}
