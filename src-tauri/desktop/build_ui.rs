//! The part of the build script that makes the files which a release embeds.
//!
//! It works on a copy in `OUT_DIR`. So `cargo install` leaves no npm packages in Cargo's shared checkout, and a
//! release never embeds a stale `ui/dist`, or links again because that was written again.

use std::{env, fs, path::Path, process::Command};

const SOURCES: [&str; 9] = [
    "icons/icon.svg",
    "src-tauri/core/src/model/spend/prices.json",
    "ui/.npmrc",
    "ui/index.html",
    "ui/package-lock.json",
    "ui/package.json",
    "ui/src",
    "ui/tsconfig.json",
    "ui/vite.config.ts",
];

pub fn build() -> Result<(), Box<dyn std::error::Error>> {
    let copy = Path::new(&env::var("OUT_DIR")?).join("window");
    fs::remove_dir_all(&copy).ok();
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
        let target = copy.join(source);
        target.parent().map(fs::create_dir_all).transpose()?;
        run(Command::new("cp").arg("-R").arg(source).arg(target))?;
    }
    let ui = copy.join("ui");
    let install = ["ci", "--omit=dev", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];
    run(Command::new("npm").args(install).current_dir(&ui))?;
    run(Command::new("npm").args(["run", "build"]).env("NODE_ENV", "production").current_dir(&ui))?;
    fs::remove_dir_all(ui.join("node_modules"))?;

    let built = ui.join("dist").to_string_lossy().replace('\\', r"\\").replace('"', r#"\""#);
    println!(r#"cargo::rustc-env=TAURI_CONFIG={{"build":{{"frontendDist":"{built}"}}}}"#);
    Ok(())
}

/// What it printed goes in the error, since Cargo shows nothing else of a script that reports one.
fn run(command: &mut Command) -> Result<(), String> {
    let name = command.get_program().display().to_string();
    let output = command.output().map_err(|cause| format!("`{name}` did not start: {cause}"))?;
    if output.status.success() {
        return Ok(());
    }
    for line in String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).lines() {
        println!("cargo::warning={line}");
    }
    Err(format!("`{name}` ended with {}", output.status))
}
