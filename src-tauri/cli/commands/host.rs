//! `--host`: the same command, run on another machine.

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::{env, thread};

use watchbill_core::base::text;
use watchbill_core::model::host::Host;
use watchbill_core::{Code, Result};
use watchbill_hosts::reach::program::{self, Found};
use watchbill_hosts::reach::{Route, Shell, quoted};
use watchbill_hosts::{fleet, protocol};

use super::anywhere;
use crate::output::{self, Output};

/// `name` is a host of the window's, or else a destination for ssh.
pub fn run(name: &str, folder: Option<&str>, may_install: bool, as_json: bool) -> Result<Output> {
    let (name, client) = (name.trim(), anywhere()?);
    client.must_be_at_owners_hand("run a command on another host")?;
    let known = fleet::saved(&client)?.into_iter().find(|it| it.name == name);
    let route = Route::to(&known.map_or_else(|| Host::by_ssh(name), Ok)?)?;
    let mut login = route.log_in(&[])?;
    let path = match program::probe(&route, &mut login)? {
        Found::Matching(path) => path,
        Found::Other(found) => {
            must_be_allowed(name, found, may_install)?;
            program::install(&route, &mut login, route.shell()?, &client.layout().program()?.path)?
        }
    };
    if let Some(folder) = folder
        && login.ask(&format!("({}) 2>/dev/null || echo no", change_to(folder)?))? == ["no"]
    {
        return Err(Code::NotFound.because(
            format!("There is no folder {} on {name}.", text::one_line(folder)),
            "Give `--folder` a path there, whole or from your home folder. Quote a `~`, or this machine's shell fills it in.",
        ));
    }
    let words = command_words();
    let script = program::script(&path, &words.iter().map(String::as_str).collect::<Vec<_>>())?;
    let mut shell = route.shell()?;
    shell.pass_errors(|errors| drop(write!(io::stderr(), "{}", harmless(errors))))?;
    shell.begin(&format!("{}; {script}", change_to(folder.unwrap_or("."))?))?;
    let place =
        quoted(&[&["--host", name][..], &folder.map_or_else(Vec::new, |it| vec!["--folder", it])].concat())?;
    let (outcome, names_a_command) = pass_through(name, shell)?;
    // Its words were written for someone on that machine, and a command in them would act on this one.
    let has_failed = matches!(outcome, Output::Failed);
    if !as_json && (has_failed || names_a_command) {
        let home =
            if folder.is_none() { " It ran in your home folder, since no `--folder` was given." } else { "" };
        let note = format!(
            "That was on {name}, and so are its paths.{home} Add `{place}` to a command that it names."
        );
        writeln!(io::stderr(), "{}", text::one_line(&note)).ok();
    }
    Ok(outcome)
}

fn must_be_allowed(name: &str, found: Option<String>, may_install: bool) -> Result<()> {
    let has = found.map_or("no Watchbill".to_owned(), |version| format!("Watchbill {version}"));
    let message = format!("{name} has {has}, and this is {}.", protocol::build_id());
    let agrees = || output::ask(&format!("{message} Install it in ~/.local there? [y/N]"));
    if may_install || io::stdin().is_terminal() && agrees().is_some_and(|it| it == "y" || it == "yes") {
        return Ok(());
    }
    Err(Code::Unsupported
        .because(message, "Add `--install` to put this one in ~/.local there. It needs no root."))
}

/// A shell there starts in the home folder.
fn change_to(folder: &str) -> Result<String> {
    let folder = folder.strip_prefix("~/").or((folder == "~").then_some(".")).unwrap_or(folder);
    quoted(&["cd", &if folder.starts_with('/') { folder.to_owned() } else { format!("./{folder}") }])
}

/// This process's arguments, less those that say where to run them.
fn command_words() -> Vec<String> {
    let (mut given, mut words) =
        (env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned()), Vec::new());
    while let Some(word) = given.next() {
        match word.as_str() {
            "--host" | "--folder" => drop(given.next()),
            "--install" => {}
            "--" => words.extend([word].into_iter().chain(given.by_ref())),
            _ if word.starts_with("--host=") || word.starts_with("--folder=") => {}
            _ => words.push(word),
        }
    }
    words
}

/// What goes to a terminal is made safe for one. A file or a pipe gets the very bytes. Says too whether they named
/// a command.
fn pass_through(name: &str, mut shell: Shell) -> Result<(Output, bool)> {
    if let Some(mut input) = shell.input.take() {
        thread::spawn(move || io::copy(&mut io::stdin(), &mut input));
    }
    let (mut line, mut out, mut names_a_command) = (Vec::new(), io::stdout(), false);
    let longest = protocol::LONGEST_LINE as u64;
    while (&mut shell.output).take(longest).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        names_a_command |= String::from_utf8_lossy(&line).contains("`watchbill ");
        if out.is_terminal() {
            line = harmless(&String::from_utf8_lossy(&line)).into_bytes();
        }
        if out.write_all(&line).is_err() {
            return Ok((Output::Done, false));
        }
        line.clear();
    }
    let status = shell.status().and_then(|it| it.code());
    shell.errors();
    match status {
        Some(0) => Ok((Output::Done, names_a_command)),
        Some(1 | 2) => Ok((Output::Failed, names_a_command)),
        _ => Err(Code::Unanswered.because(
            format!("The link to {name} dropped before the command ended."),
            "It may have taken effect there. Look before you run it again.",
        )),
    }
}

fn harmless(printed: &str) -> String {
    printed.replace(|it| it != '\n' && it != '\t' && text::is_unseen(it), "\u{fffd}")
}
