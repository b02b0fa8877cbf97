//! Asks GitHub through the owner's `gh`, which alone holds the token. Only `gh api` is used, since what the other
//! commands ask and print differs from version to version.

use std::{env, path::Path, time::Duration};

use serde_json::{Value, json};
use watchbill_core::model::completion::Exit;
use watchbill_core::model::pull_request::GitHubRemote;
use watchbill_core::{Code, Error, Result};

use crate::sys::remote::{self, Reply};

const TIME_LIMIT: Duration = Duration::from_secs(45);
/// gh's status when it is logged in nowhere.
const LOGGED_OUT: Exit = Exit::Status(4);
/// A recent gh prints a log that has colours only with this flag, which an older one does not know.
const WITH_COLOURS: &str = "--allow-escape-sequences";

fn gh(args: &[&str], input: &str) -> Result<Reply> {
    if which::which("gh").is_err() {
        return Err(Code::NotFound.because(
            "GitHub's `gh` is not installed, or not on PATH.",
            "Install it from cli.github.com, and run `gh auth login`.",
        ));
    }
    remote::call(Path::new("/"), &[&["gh"], args].concat(), input, TIME_LIMIT)
}

/// gh would send an enterprise token to any host that it is pointed at, so it is pointed at no other.
pub(super) fn knows(host: &str) -> Result<bool> {
    if host == "github.com" || env::var("GH_HOST").is_ok_and(|it| it.eq_ignore_ascii_case(host)) {
        return Ok(true);
    }
    gh(&["config", "get", "user", "--host", host], "")
        .map(|it| it.is_success() && !it.printed.trim().is_empty())
}

pub(super) fn ask(host: &str, query: &str, variables: Value) -> Result<Value> {
    let (data, failure) = ask_for_part(host, query, variables)?;
    failure.map_or(Ok(data), Err)
}

/// A token that may not read checks still gets the rest, with an error beside it.
pub(super) fn ask_for_part(host: &str, query: &str, variables: Value) -> Result<(Value, Option<Error>)> {
    let request = json!({ "query": query, "variables": variables }).to_string();
    let json = "Content-Type: application/json";
    let reply = gh(&["api", "graphql", "--hostname", host, "--header", json, "--input", "-"], &request)?;
    let data = serde_json::from_str::<Value>(&reply.printed)
        .ok()
        .and_then(|mut it| it.get_mut("data").map(Value::take));
    match data.filter(Value::is_object) {
        Some(data) => Ok((data, (!reply.is_success()).then(|| failure(host, &reply)))),
        None => Err(failure(host, &reply)),
    }
}

fn failure(host: &str, reply: &Reply) -> Error {
    if reply.exit == LOGGED_OUT || reply.complaint.contains("HTTP 401") {
        return Code::Refused.because(
            format!("`gh` is not logged in to {host}."),
            format!("Run `gh auth login --hostname {host}`, and try again."),
        );
    }
    // gh starts what the server said with its own name.
    match reply.complaint.strip_prefix("gh: ") {
        Some(said) => Code::Refused.because(
            format!("{host} said: {said}"),
            "Mend what it names, and try again. `gh auth status` shows which account is used.",
        ),
        None => Code::Io.because(
            format!("`gh` got no answer from {host}. {}", reply.why()),
            "Check the network, and try again.",
        ),
    }
}

/// `None` if it has expired, or the token may not read it.
pub(super) fn job_log(at: &GitHubRemote, job: &str) -> Option<String> {
    let path = format!("repos/{}/actions/jobs/{job}/logs", at.repository);
    let args = ["api", &path, "--hostname", &at.host];
    let mut reply = gh(&[&args[..], &[WITH_COLOURS]].concat(), "").ok()?;
    if reply.complaint.contains("unknown flag") {
        reply = gh(&args, "").ok()?;
    }
    reply.is_success().then_some(reply.printed)
}
