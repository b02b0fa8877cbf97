#[cfg(feature = "desktop")]
mod build_ui;

fn main() {
    println!("cargo::rerun-if-changed=src-tauri/desktop/build.rs");
    #[cfg(feature = "desktop")]
    desktop();
}

/// A command that is not declared here is open to every window. The capability file is the one list of them.
#[cfg(feature = "desktop")]
fn desktop() {
    // A debug build reads ui/dist as it runs.
    if std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none()
        && let Err(cause) = build_ui::build()
    {
        println!("cargo::error=The window's files could not be built: {cause}.");
        println!("cargo::error=They need Node 20.19 or later, with npm (nodejs.org).");
        println!("cargo::error=`--no-default-features` builds the command line alone, which does not.");
        return;
    }
    let commands: Vec<&'static str> = include_str!("../app/capabilities/main.json")
        .split('"')
        .filter_map(|permission| permission.strip_prefix("allow-"))
        .map(|command| &*command.replace('-', "_").leak())
        .collect();
    // With no pattern Tauri watches the folder that it has just written, so the next build would link again.
    let manifest = tauri_build::AppManifest::new().permissions_path_pattern("./permissions/*.toml");
    let attributes = tauri_build::Attributes::new()
        .capabilities_path_pattern("./src-tauri/app/capabilities/*.json")
        .app_manifest(manifest.commands(commands.leak()));
    if let Err(error) = tauri_build::try_build(attributes) {
        panic!("Tauri's build step failed: {error:#}");
    }
}
