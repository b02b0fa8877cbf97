fn main() {
    println!("cargo::rerun-if-changed=src-tauri/app/build.rs");
    // The loader would otherwise rewrite some 22,000 pointers before each hook.
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("linux-gnu")) {
        println!("cargo::rustc-link-arg-bin=watchbill=-no-pie");
    }
    #[cfg(feature = "desktop")]
    desktop();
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
