//! `tauri::include_image!` writes to `OUT_DIR`, which only a crate with a build script has.

fn main() {}
