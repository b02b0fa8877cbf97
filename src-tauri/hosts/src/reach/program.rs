//! Finding `watchbill` on a host, and putting this one there.

use std::{env::consts, fs::File, io, path::Path};

use watchbill_core::{Code, Error, Result, base::text};

use super::{Route, Shell, quoted};
use crate::protocol::{self, VERSION};

/// From the home folder. It holds a folder for each version.
const PROGRAMS: &str = ".local/lib/watchbill";
/// The hooks there name the link in this folder, so an upgrade needs no change to them.
const LINKS: &str = ".local/bin";

pub enum Found {
    /// Its path.
    Matching(String),
    /// The version of one that is there.
    Other(Option<String>),
}

/// One round trip. A host that this program could not be put on is refused.
pub fn probe(route: &Route, login: &mut Shell) -> Result<Found> {
    let (name, wanted) = (&route.host.name, protocol::build_id());
    let lines = login.ask(&format!(
        r#"uname -sm
        for program in "$HOME/{LINKS}/watchbill" "$(command -v watchbill)"; do
          [ -x "$program" ] && version=$("$program" build-id || "$program" --version) && echo "${{version##* }} $program"
        done </dev/null 2>/dev/null"#
    ))?;
    let programs: Vec<_> = lines.iter().skip(1).filter_map(|line| line.split_once(' ')).collect();
    if let Some((_, path)) = programs.iter().find(|(version, _)| *version == wanted) {
        return Ok(Found::Matching((*path).to_owned()));
    }
    let found = programs.first().map(|(version, _)| text::clip(&text::one_line(version), 40));
    if let Some(newer) = found.as_ref().filter(|it| numbers(it) > numbers(VERSION)) {
        return Err(Code::Newer.because(
            format!("{name} has Watchbill {newer}, which is newer than this one, {VERSION}."),
            "Upgrade Watchbill on this machine.",
        ));
    }
    let system = text::clip(&text::one_line(lines.first().map_or("", String::as_str)), 40);
    if !system.eq_ignore_ascii_case(&format!("{} {}", consts::OS, consts::ARCH)) {
        return Err(Code::Unsupported.because(
            format!("{name} runs {system}, and this program is for {} {}.", consts::OS, consts::ARCH),
            format!(
                "Build Watchbill {VERSION} there from the same source, and put it at ~/{LINKS}/watchbill."
            ),
        ));
    }
    Ok(Found::Other(found))
}

fn numbers(version: &str) -> Vec<u32> {
    version.split(['+', '-']).take(1).flat_map(|it| it.split('.')).map_while(|it| it.parse().ok()).collect()
}

/// What is there stays in use until the copy is whole, and has been seen to run. It needs no root. Gives its path.
pub fn install(route: &Route, login: &mut Shell, mut shell: Shell, program: &Path) -> Result<String> {
    let unread = |cause| Error::io("read", program, cause);
    let mut file = File::open(program).map_err(unread)?;
    let (size, version) = (file.metadata().map_err(unread)?.len(), protocol::build_id());
    shell.begin(&format!(
        r#"folder="$HOME/{PROGRAMS}/{version}"; part="$folder/watchbill.part"; export LC_ALL=C
        trap 'rm -f "$part"' EXIT
        mkdir -p "$folder" "$HOME/{LINKS}" && cat >"$part" && [ $(wc -c <"$part") -eq {size} ] &&
          chmod 755 "$part" && "$part" build-id >/dev/null && mv -f "$part" "$folder/watchbill" &&
          ln -sfn "$folder/watchbill" "$HOME/{LINKS}/watchbill"
        exit"#
    ))?;
    // If it stops reading, its status and its errors say why.
    shell.input.take().map(|mut input| io::copy(&mut file, &mut input));
    if shell.status().is_some_and(|status| status.success())
        && let Found::Matching(path) = probe(route, login)?
    {
        // The hooks there may name the program that this one replaces.
        login.ask(&format!("({}) </dev/null >/dev/null 2>&1", script(&path, &["reinstall-hooks"])?))?;
        return Ok(path);
    }
    let (name, errors) = (&route.host.name, shell.errors());
    if errors.contains("No space left") || errors.contains("quota exceeded") {
        return Err(Code::Full.because(
            format!("The disk of {name} is full, so Watchbill was not installed."),
            format!(
                "Make room for {} MB in ~/{PROGRAMS} there, and install it again.",
                size.div_ceil(1_000_000)
            ),
        ));
    }
    Err(Code::Io.because(
        format!("Watchbill could not be installed on {name}. {}", text::end(&text::one_line(errors.trim()), 400)),
        format!("Check that ~/{PROGRAMS} there can be written to and run from. If a library is missing, use the program that `make build` makes, which needs none."),
    ))
}

/// The script that runs the program there, with the environment of the owner's login shell.
pub fn script(path: &str, arguments: &[&str]) -> Result<String> {
    let words = quoted(&[&[path, crate::login::FLAG], arguments].concat())?;
    Ok(format!(r#"export PATH="$PATH:$HOME/{LINKS}"; exec {words}"#))
}
