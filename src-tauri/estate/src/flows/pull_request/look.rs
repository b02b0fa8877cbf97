//! Reads a pull request from GitHub, in one request. Every text is masked and cut to size here, as it comes in.

use serde_json::{Value, json};
use watchbill_core::base::{text, time::Timestamp};
use watchbill_core::model::pull_request::{
    CheckOutcome, GitHubRemote, PullRequest, PullRequestCheck, PullRequestLook, Remark, RemarkKind,
};
use watchbill_core::{Code, Error, Result, rules};
use watchbill_gate::secret;

use super::gh;

const BY_BRANCH: &str = "query ByBranch($owner: String!, $name: String!, $branch: String!) {
  repository(owner: $owner, name: $name) {
    pullRequests(headRefName: $branch, states: [OPEN, MERGED], first: 30, orderBy: {field: CREATED_AT, direction: DESC}) {
      nodes { number state headRefOid headRepository { id } }
    }
  }
}";
const LOOK: &str = "query Look($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      state headRefOid mergeable mergeCommit { oid }
      commits(last: 1) { nodes { commit { statusCheckRollup { state contexts(first: 100) {
        pageInfo { hasNextPage }
        nodes {
          ... on CheckRun {
            id databaseId name conclusion title summary
            checkSuite { app { slug } workflowRun { workflow { name } } }
          }
          ... on StatusContext { id context state description }
        }
      } } } } }
      latestOpinionatedReviews(first: 30) { pageInfo { hasNextPage } nodes { state ...said } }
      reviews(last: 30, states: [COMMENTED]) { pageInfo { hasPreviousPage } nodes { ...said } }
      comments(last: 30) { pageInfo { hasPreviousPage } nodes { ...said } }
      reviewThreads(last: 50) {
        pageInfo { hasPreviousPage }
        nodes {
          path line originalLine isResolved
          comments(first: 10) { pageInfo { hasNextPage } nodes { state ...said } }
        }
      }
    }
  }
}
fragment said on Comment { id author { login } body createdAt }";

const NAME_BYTES: usize = 200;
const TEXT_BYTES: usize = 3000;
const MOST_COMMENTS: usize = 100;
/// For each look. Later looks get the rest.
const MOST_LOGS: usize = 4;

/// A query's variables: the repository's, and one more.
pub(super) fn named(at: &GitHubRemote, key: &str, value: impl Into<Value>) -> Value {
    let (owner, name) = at.repository.split_once('/').unwrap_or_default();
    let mut variables = json!({ "owner": owner, "name": name });
    variables[key] = value.into();
    variables
}

/// `None` if GitHub has none for the branch.
pub(super) fn at(pull: &PullRequest) -> Result<Option<PullRequestLook>> {
    let (base, began) = (&pull.route.base, crate::now());
    let number = if pull.number.is_some() { pull.number } else { by_branch(pull)? };
    let Some(number) = number else { return Ok(None) };
    let (data, failure) = gh::ask_for_part(&base.host, LOOK, named(base, "number", number))?;
    let Some(mut look) = read(&data["repository"]["pullRequest"], number, began) else {
        return Err(failure.unwrap_or_else(|| unreadable(base)));
    };
    look.withheld = failure.map(|it| it.message);
    if rules::pull_request::is_behind(pull, &look) {
        (look.checks, look.has_conflict) = (Vec::new(), false);
    }
    Ok(Some(look))
}

/// `earlier` has those that need not be read again.
pub(super) fn with_logs(
    pull: &PullRequest,
    mut look: PullRequestLook,
    earlier: Option<&PullRequestLook>,
) -> PullRequestLook {
    let mut unread = MOST_LOGS;
    for check in look.checks.iter_mut().filter(|it| it.outcome == CheckOutcome::Failed) {
        let known = earlier.iter().flat_map(|it| &it.checks).find(|it| it.key == check.key);
        check.log = known.and_then(|it| it.log.clone());
        if let Some(job) = check.job.as_ref().filter(|_| check.log.is_none() && unread > 0) {
            unread -= 1;
            check.log = gh::job_log(&pull.route.base, job).map(|log| end_of(&log));
        }
    }
    look
}

pub(super) fn unreadable(at: &GitHubRemote) -> Error {
    Code::Io.because(format!("The answer from {} can't be read.", at.host), "Try again later.")
}

/// For one that was opened just before a kill. Another fork's branch, or an earlier task's, can have the same name.
fn by_branch(pull: &PullRequest) -> Result<Option<u32>> {
    let base = &pull.route.base;
    let data = gh::ask(&base.host, BY_BRANCH, named(base, "branch", pull.branch.as_str()))?;
    let is_ours = |it: &&Value| {
        it["headRepository"]["id"] == pull.route.head.id.as_str()
            && (it["state"] == "OPEN" && pull.holds.is_some() || pull.has_pushed(word(&it["headRefOid"])))
    };
    Ok(nodes(&data["repository"]["pullRequests"]).find(is_ours).and_then(|it| number(&it["number"])))
}

pub(super) fn number(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}

fn nodes(connection: &Value) -> impl Iterator<Item = &Value> {
    connection["nodes"].as_array().into_iter().flatten().filter(|it| it.is_object())
}

fn has_more(connection: &Value) -> bool {
    connection["pageInfo"]["hasNextPage"] == true || connection["pageInfo"]["hasPreviousPage"] == true
}

fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn name(value: &Value) -> String {
    secret::excerpt(word(value), NAME_BYTES)
}

fn prose(words: &str) -> String {
    text::clip(&secret::mask(&text::as_typed(&text::clip(words.trim(), 2 * TEXT_BYTES))), TEXT_BYTES)
}

/// It goes into git's arguments.
fn commit(value: &Value) -> Option<String> {
    value
        .as_str()
        .filter(|it| it.len() >= 40 && it.chars().all(|it| it.is_ascii_hexdigit()))
        .map(String::from)
}

fn read(found: &Value, number: u32, at: Timestamp) -> Option<PullRequestLook> {
    let rollup = &found["commits"]["nodes"][0]["commit"]["statusCheckRollup"];
    let threads = || nodes(&found["reviewThreads"]);
    let mut comments: Vec<Remark> =
        nodes(&found["reviews"]).chain(nodes(&found["comments"])).filter_map(|it| remark(it, None)).collect();
    for thread in threads() {
        // A pending one is the owner's own draft.
        let published = nodes(&thread["comments"]).filter(|it| it["state"] != "PENDING");
        comments.extend(published.filter_map(|it| remark(it, Some(thread))));
    }
    comments.retain(|it| !it.text.is_empty());
    comments.sort_by_key(|it| it.at);
    let left_out = comments.len().saturating_sub(MOST_COMMENTS);
    let verdicts = nodes(&found["latestOpinionatedReviews"]).filter_map(|it| remark(it, None));
    let mut remarks: Vec<Remark> = verdicts
        .filter(|it| it.kind != RemarkKind::Comment)
        .chain(comments.into_iter().skip(left_out))
        .collect();
    remarks.sort_by_key(|it| it.at);
    let lists = ["latestOpinionatedReviews", "reviews", "comments", "reviewThreads"];
    Some(PullRequestLook {
        at,
        number,
        state: word(&found["state"]).parse().ok()?,
        head: commit(&found["headRefOid"])?,
        merged_as: commit(&found["mergeCommit"]["oid"]),
        has_conflict: found["mergeable"] == "CONFLICTING",
        checks: checks(rollup),
        remarks,
        has_more: left_out > 0
            || has_more(&rollup["contexts"])
            || lists.iter().any(|it| has_more(&found[*it]))
            || threads().any(|it| has_more(&it["comments"])),
        withheld: None,
    })
}

fn remark(said: &Value, thread: Option<&Value>) -> Option<Remark> {
    let place = |thread: &Value| match (thread["line"].as_u64(), thread["originalLine"].as_u64()) {
        (Some(line), _) => format!("{}:{line}", name(&thread["path"])),
        (None, Some(line)) => format!("{}:{line} (of an earlier commit)", name(&thread["path"])),
        (None, None) => name(&thread["path"]),
    };
    Some(Remark {
        key: text::clip(said["id"].as_str()?, NAME_BYTES),
        kind: match word(&said["state"]) {
            "APPROVED" => RemarkKind::Approval,
            "CHANGES_REQUESTED" => RemarkKind::ChangesRequested,
            _ => RemarkKind::Comment,
        },
        // GitHub's own name for an account that has been deleted.
        author: said["author"].get("login").map_or_else(|| "ghost".to_owned(), name),
        place: thread.map(place),
        is_resolved: thread.is_some_and(|it| it["isResolved"] == true),
        text: prose(word(&said["body"])),
        at: serde_json::from_value(said["createdAt"].clone()).ok()?,
    })
}

fn outcome(word: &str) -> CheckOutcome {
    match word {
        "SUCCESS" => CheckOutcome::Passed,
        "FAILURE" | "ERROR" | "TIMED_OUT" | "STARTUP_FAILURE" | "ACTION_REQUIRED" => CheckOutcome::Failed,
        "SKIPPED" | "NEUTRAL" => CheckOutcome::Skipped,
        "" | "PENDING" | "EXPECTED" => CheckOutcome::Running,
        _ => CheckOutcome::Unknown,
    }
}

fn checks(rollup: &Value) -> Vec<PullRequestCheck> {
    let mut runs: Vec<&Value> = nodes(&rollup["contexts"]).collect();
    runs.sort_by_key(|it| std::cmp::Reverse(it["databaseId"].as_u64()));
    let mut checks: Vec<PullRequestCheck> = Vec::new();
    for run in runs {
        let suite = &run["checkSuite"];
        let names = [&suite["workflowRun"]["workflow"]["name"], &run["name"], &run["context"]].map(name);
        let names: Vec<String> = names.into_iter().filter(|it| !it.is_empty()).collect();
        let said = [&run["title"], &run["summary"], &run["description"]].map(word).join("\n");
        let check = PullRequestCheck {
            key: text::clip(word(&run["id"]), NAME_BYTES),
            name: names.join(" / "),
            outcome: outcome(word(run.get("conclusion").unwrap_or(&run["state"]))),
            summary: String::new(),
            job: run["databaseId"]
                .as_u64()
                .filter(|_| suite["app"]["slug"] == "github-actions")
                .map(|it| it.to_string()),
            log: None,
        };
        // A check that was run again is listed once for each run.
        if checks.iter().all(|newer| newer.name != check.name) {
            let summary = if check.outcome == CheckOutcome::Failed { prose(&said) } else { String::new() };
            checks.push(PullRequestCheck { summary, ..check });
        }
    }
    if has_more(&rollup["contexts"]) && checks.iter().all(|it| it.outcome != CheckOutcome::Failed) {
        checks.push(PullRequestCheck {
            key: "rest".to_owned(),
            name: "All the others".to_owned(),
            outcome: outcome(word(&rollup["state"])),
            summary: String::new(),
            job: None,
            log: None,
        });
    }
    checks.sort_by(|one, other| (one.outcome, &one.name).cmp(&(other.outcome, &other.name)));
    checks
}

/// What leads up to a job's last error, since the steps that tidy up come after it. Times and colours are left out.
fn end_of(log: &str) -> String {
    let error = log.rfind("##[error]").unwrap_or(log.len());
    let log = &log[..log[error..].find('\n').map_or(log.len(), |rest| error + rest)];
    let plain = |line: &str| {
        let is_time = |it: &str| it.trim_start_matches('\u{feff}').parse::<jiff::Timestamp>().is_ok();
        let line = line.split_once(' ').filter(|it| is_time(it.0)).map_or(line, |it| it.1);
        let mut parts = line.split("\u{1b}[");
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |kept, part| {
            kept + part.split_once(|it: char| it.is_ascii_alphabetic()).map_or("", |it| it.1)
        })
    };
    let lines: Vec<String> = text::end(log, 8 * TEXT_BYTES).lines().map(plain).collect();
    text::end(&secret::mask(lines.join("\n").trim()), TEXT_BYTES).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_ends_at_its_error_without_times_or_colours() {
        let log = "\u{feff}2026-03-01T10:00:00.1234567Z \u{1b}[31;1mFAIL\u{1b}[0m cart\r\n\
                   2026-03-01T10:00:01.0000000Z ##[error]Exit code 1.\n2026-03-01T10:00:02.0000000Z Cleaning up\n";
        assert_eq!(end_of(log), "FAIL cart\n##[error]Exit code 1.");
        assert!(end_of(&format!("{}the end", "é ".repeat(99_999))).ends_with("é the end"));
    }

    #[test]
    fn a_failure_past_the_first_page_of_checks_is_not_missed() {
        let nodes = json!([{ "id": "a", "context": "lint", "state": "SUCCESS" }, null]);
        let rollup = json!({ "state": "FAILURE", "contexts": { "pageInfo": { "hasNextPage": true }, "nodes": nodes } });
        let outcomes: Vec<_> = checks(&rollup).iter().map(|it| it.outcome).collect();
        assert_eq!(outcomes, [CheckOutcome::Failed, CheckOutcome::Passed]);
    }
}
