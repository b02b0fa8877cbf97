//! Publishing, and changes on a forge or through an API that others see at once.

use super::{ANY, Call, Earlier, Examples, Form, Question, Rule, Verdict, settled_if, tool};
use crate::phrase;
use crate::shell::{Options, listed};

pub(super) const RULES: &[Rule] = &[
    Rule {
        id: "publish.package",
        verdict: Verdict::Ask,
        reason: "It publishes or withdraws a package, an image or a release, which others may fetch at once.",
        safer: "Build it or try `--dry-run`, and leave the release to the owner.",
        act: "publishing",
        forms: &[
            tool(
                "npm pnpm yarn bun",
                "publish|unpublish|deprecate, dist-tag add|rm, npm|recursive publish, run publish|release, \
                 workspace * publish, workspace * npm publish, workspaces foreach .. publish",
            ),
            tool("cargo", "publish|yank, workspaces|ws publish").without("-n"),
            tool("cargo", "release").with("-x --execute"),
            tool(
                "uv poetry pdm hatch flit rye maturin lerna changeset vsce ovsx jsr deno wasm-pack",
                "publish|unpublish|upload",
            ),
            tool("twine setup.py cabal stack anaconda conan", ".. upload"),
            tool("gem nuget helm oras choco", "push|yank"),
            tool("nuget dotnet", "delete, nuget push|delete"),
            tool("rake goreleaser release-plz", "release").without("--snapshot --skip=publish"),
            tool("semantic-release release-it np", "..").without("-d --preview --version"),
            tool("docker podman nerdctl buildah docker-compose", "push, image|manifest|compose push"),
            tool("docker", "build|bake, buildx build|bake").with("--push"),
            tool("mvn mvnw", ".. deploy|deploy:*|release:perform|jib:build"),
            tool("gradle gradlew sbt", ".. publish*|*:publish*|uploadArchives|jib").when(leaves_machine),
            tool("mix", "hex.publish|hex.retire"),
            tool("dart flutter pod", "pub publish, trunk push|delete").without("-n"),
            tool("gh glab", "release create|new|upload|edit|delete|delete-asset"),
        ],
        examples: Examples {
            stops: &[
                "pnpm -r --filter shop publish",
                "cargo +stable publish",
                "python3 -m twine upload dist/*",
                "docker buildx build --push -t shop .",
                "./gradlew build :lib:publish",
            ],
            passes: &[
                "npm pack",
                "npm view publish",
                "cargo publish -n",
                "./gradlew publishToMavenLocal",
                "gh release list",
            ],
        },
    },
    Rule {
        id: "publish.merge",
        verdict: Verdict::Ask,
        reason: "It merges a pull request into a branch that others share.",
        safer: "Leave it open, and tell the owner that it is ready.",
        act: "merging the pull request",
        forms: &[
            tool("gh glab", "pr|mr merge|accept").without("--disable-auto"),
            tool("gh glab", "api */merge|*/merges")
                .when(|call, _| settled_if(listed("PUT POST", &method(call)))),
        ],
        examples: Examples {
            stops: &[
                "gh -R example/shop pr merge --auto",
                "glab mr merge 3",
                "gh api -X PUT repos/a/b/pulls/1/merge",
            ],
            passes: &["gh pr view 12 --json mergeable", "gh api repos/a/b/pulls/1/merge"],
        },
    },
    Rule {
        id: "publish.delete-remote",
        verdict: Verdict::Ask,
        reason: "It deletes or exposes something on a forge or another service.",
        safer: "Tell the owner what should go, and let them do it.",
        act: "changing the remote service",
        forms: &[
            tool(
                "gh glab",
                "repo|project archive|transfer, repo|project|issue|gist|secret|variable|ssh-key|gpg-key|codespace delete|remove",
            ),
            tool("gh", "repo edit").with("--visibility"),
            tool("gh", "pr close").with("-d --delete-branch"),
            tool("gh", "repo sync").with("--force"),
            tool("gh glab", "api").when(|call, _| settled_if(method(call) == "DELETE")),
            Form { programs: "curl wget http https xh", stakes: deletes_elsewhere, ..ANY },
        ],
        examples: Examples {
            stops: &[
                "gh api --method=delete repos/a/b",
                "glab repo delete a/b",
                "curl -sXDELETE https://example.com/orders",
            ],
            passes: &[
                "gh api repos/a/b",
                "gh repo clone a/delete",
                "curl -X DELETE http://localhost:3000/orders/1",
            ],
        },
    },
];

fn leaves_machine(call: &Call, _: &Earlier) -> Vec<Question> {
    settled_if(!call.says(".. *Local|publishM2") || call.says(".. publish|*:publish"))
}

fn method(call: &Call) -> String {
    let options = Options::read(call.command.arguments(), "-X --method --request -H -d -u -o -F");
    options.value("-X --method --request").map_or(call.operand(0), |word| &word.text).to_ascii_uppercase()
}

/// A request to this machine is how an API under development is tried, unless it goes to a search index.
fn deletes_elsewhere(call: &Call, _: &Earlier) -> Vec<Question> {
    let arguments = call.command.arguments();
    let is_local = phrase::starts(arguments, ".. *localhost*|*127.0.0.1*|*0.0.0.0*|*[::1]*|:*")
        && !phrase::starts(arguments, ".. *:9200*");
    let method = method(call);
    let sends = listed("POST PUT", &method)
        || method != "GET"
            && phrase::flagged(arguments, "-d --data --data-raw --data-binary --json --post-data");
    let deletes = listed("DELETE PURGE", &method)
        || sends && arguments.iter().any(|word| is_deleting_address(&word.text))
        || arguments.iter().any(|word| word.text.to_ascii_lowercase().ends_with("method-override: delete"));
    settled_if(!is_local && deletes)
}

/// Many an API deletes by a `POST` to an address that says so, such as `_delete_by_query` or `chat.delete`.
fn is_deleting_address(text: &str) -> bool {
    let is_address = !text.contains([' ', '{']) && !text.starts_with(['-', '/', '.', '@']);
    let address = text.split(['?', '#']).next().unwrap_or_default().trim_end_matches('/');
    let address = address.split_once("://").map_or(address, |(_, rest)| rest).to_ascii_lowercase();
    let path = address.rsplit_once('/').filter(|(host, _)| is_address && !host.contains('='));
    let mut words = path.map_or("", |(_, last)| last).split(|letter: char| !letter.is_ascii_alphabetic());
    words
        .any(|word| listed("delete destroy purge truncate batchdelete bulkdelete deleteall deletemany", word))
}
