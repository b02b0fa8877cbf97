//! `watchbill-desktop`: the app, with the window's files and permissions.

#[cfg(debug_assertions)]
mod assets;

fn main() -> std::process::ExitCode {
    #[cfg(debug_assertions)]
    let context = || tauri::generate_context!(assets = assets::OnDisk);
    #[cfg(not(debug_assertions))]
    let context = || tauri::generate_context!();
    watchbill_app::main(context)
}
