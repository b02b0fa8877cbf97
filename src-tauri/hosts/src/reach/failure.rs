//! Why a shell on a host ended or never began, from what ssh said.

use watchbill_core::model::host::{Host, Reach};
use watchbill_core::{Code, Error, base::text};

/// Only `Code::Unreachable` is tried again by itself: more logins that are refused could lock the account.
pub(super) fn of(host: &Host, errors: &str, printed: &[String]) -> Error {
    let (name, has) = (&host.name, |words| errors.contains(words));
    let last = last_words(errors.lines()).or_else(|| last_words(printed.iter().map(String::as_str)));
    let said = it_said(last);
    let Reach::Ssh { destination } = &host.reach else {
        return Code::Unreachable.because(
            format!("The command for {name} ended.{said}"),
            "Check that the container is running, and that the command passes input on, as `docker exec -i` does.",
        );
    };
    if has("REMOTE HOST IDENTIFICATION HAS CHANGED") {
        return Code::Refused.because(
            format!("The host key of {name}, or of a jump host, has changed, so the connection was refused."),
            format!("Someone may be intercepting it. If you know why it changed, `ssh {destination}` says how to remove the old key."),
        );
    }
    if has("Host key verification failed") {
        return Code::Refused.because(
            format!("The host key of {name} is not trusted."),
            "Connect again and accept it, or add it to your known hosts.",
        );
    }
    if has("Permission denied (") || has("Too many authentication failures") {
        return Code::Refused.because(
            format!("{name} refused the login.{said}"),
            format!("Check its passphrase or password, and the user and key in your ssh config, until `ssh {destination}` works."),
        );
    }
    if has("Could not resolve hostname") {
        return Code::Unreachable.because(
            format!("No host called {destination} was found."),
            "Check the spelling, and that you are on its network. A port belongs in your ssh config.",
        );
    }
    if errors.trim().is_empty() && !said.is_empty() {
        return noisy(host, printed);
    }
    Code::Unreachable.because(
        format!("{name} can't be reached.{said}"),
        format!("Check that it is up, and that `ssh {destination}` works."),
    )
}

pub(super) fn dropped(host: &Host, errors: &str) -> Error {
    Code::Unreachable.because(
        format!("The link to {} dropped.{}", host.name, it_said(last_words(errors.lines()))),
        "Check your network, and that it is up.",
    )
}

pub(super) fn noisy(host: &Host, printed: &[String]) -> Error {
    let last = last_words(printed.iter().map(String::as_str)).unwrap_or_default();
    Code::Refused.because(
        format!("The login on {} printed text, and started no shell. It said: {last}", host.name),
        "Have the shell's start-up files there do that only on a terminal, and allow the account to run commands.",
    )
}

fn it_said(last: Option<String>) -> String {
    last.map(|it| format!(" It said: {it}")).unwrap_or_default()
}

fn last_words<'a>(mut lines: impl DoubleEndedIterator<Item = &'a str>) -> Option<String> {
    lines.rfind(|it| !it.trim().is_empty()).map(|it| text::clip(&text::one_line(it.trim()), 300))
}
