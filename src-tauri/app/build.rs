use std::env;

fn main() {
    println!("cargo::rerun-if-changed=src-tauri/app/build.rs");
    if env::var("TARGET").is_ok_and(|target| target.ends_with("linux-gnu")) {
        link_for_a_quick_start();
    }
    #[cfg(feature = "desktop")]
    desktop();
}

/// docs/performance.md gives the reason for each.
fn link_for_a_quick_start() {
    let order = &(env::var("CARGO_MANIFEST_DIR").unwrap_or_default() + "/src-tauri/cli/hook-order.ld");
    println!("cargo::rerun-if-changed={order}");
    for flag in ["-no-pie", "-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive", "-T", order] {
        println!("cargo::rustc-link-arg-bin=watchbill={flag}");
    }
}

/// A command that is not declared here is open to every window. The capability file is the one list of them.
#[cfg(feature = "desktop")]
fn desktop() {
    let commands: Vec<&'static str> = include_str!("capabilities/main.json")
        .split('"')
        .filter_map(|permission| permission.strip_prefix("allow-"))
        .map(|command| &*command.replace('-', "_").leak())
        .collect();
    let attributes = tauri_build::Attributes::new()
        .capabilities_path_pattern("./src-tauri/app/capabilities/*.json")
        .app_manifest(tauri_build::AppManifest::new().commands(commands.leak()));
    if let Err(error) = tauri_build::try_build(attributes) {
        panic!("Tauri's build step failed: {error:#}");
    }
}
