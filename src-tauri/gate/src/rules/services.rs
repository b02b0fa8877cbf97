//! Deleting through the command-line tool of a service that no other rule knows.
//!
//! No table could list every vendor. So a program counts unless it is known to work only on this machine.

use super::{ANY, Call, Earlier, Examples, Form, Question, Rule, Verdict, settled_if};
use crate::phrase;
use crate::shell::{SHELLS, listed, only_wraps};

const VERBS: &str = "delete destroy purge terminate wipe erase drop";
/// Package managers say these too, so they count only after one of the `RESOURCES`.
const WEAK_VERBS: &str = "rm remove del";
const RESOURCES: &str = "account app bucket cluster collection customer database db deployment dns domain droplet \
    function index instance item org project queue record repo secret server site snapshot stack topic user vault volume zone";
/// After one of these, a verb is something to look for, to run or to read about, or is about the tool's own set-up.
const HARMLESS: &str = "add alias build cache check completion config context create describe docs exec explain find \
    generate get grep help hook install lint list log logs ls new plugin plugins query run search show test view";
/// A subcommand lies no further in than this many words that are not options.
const MAX_DEPTH: usize = 4;

/// Their operands are text or files, or what they delete is this machine's and easily made again.
const LOCAL_TOOLS: &str = ": [ ack ag alias apropos ast-grep awk basename bat cat cd code command cp curl cut diff dirname \
    du echo egrep eval eza fd fdfind fgrep file find fzf gawk grep head info jq less ln logger ls man mkdir more mv \
    notify-send open pgrep popd printf pushd read rg rm rmdir say sd sed set sort source stat tail tar tee test tldr touch \
    tr tree trap type ugrep uniq unzip vi vim nvim nano emacs wc whatis whereis which xargs parallel yes yq zgrep zip \
    ava bats behave cmake ctest cypress go hg java javac jest jj mocha ninja node nox perl phpunit playwright pydoc pytest \
    rspec rustc rustup stg gt svn task tox ts-node tsx turbo nx vitest bazel ember hanami ng \
    apk aptitude asdf conda dnf dpkg flatpak mamba micromamba mise module nix nix-env nix-store nvm fnm pacman pipx port \
    pyenv rbenv sdk snap volta yum zypper ccache sccache \
    adb avdmanager defaults ip launchctl nft nmcli pm2 route screen tmux ufw xcrun zellij atuin history";

pub(super) const RULES: &[Rule] = &[Rule {
    id: "infra.delete-in-service",
    verdict: Verdict::Ask,
    reason: "It looks like a delete in an online service, which nothing on this machine could bring back.",
    safer: "Tell the owner what should go, and let them do it.",
    act: "deleting from the service",
    forms: &[Form { stakes: deletes, ..ANY }],
    examples: Examples {
        stops: &[
            "twilio api:core:messages:delete --sid SM1",
            "acmectl --region eu projects destroy shop",
            "fastly purge --all",
            "doppler secrets delete TOKEN",
            "b2 bucket rm shop",
            "b2 sync --delete . b2://shop",
            "npx contentful-cli space delete",
            "algolia delete-index products",
        ],
        passes: &[
            "acmectl projects destroy shop --dry-run",
            "acmectl help delete",
            "acmectl --mode delete",
            "acmectl config delete color",
            "./target/debug/todo delete 3",
            "pip3 cache purge",
            "sudo apt purge vim",
            "timeout 5 ag delete",
            "python3 todo.py delete 3",
            "go test -run delete",
            "pm2 delete web",
            "say_it() { echo \"$@\"; }; say_it delete",
        ],
    },
}];

fn deletes(call: &Call, _: &Earlier) -> Vec<Question> {
    settled_if(says_delete(call) && is_vendors(call) && !phrase::rehearses(call.command.arguments()))
}

fn says_delete(call: &Call) -> bool {
    let words = &call.command.words;
    let (mut depth, mut names_resource) = (0, false);
    for pair in words.windows(2).take(32).filter(|pair| !pair[1].text.starts_with('-')) {
        let (before, word) = (pair[0].text.as_str(), pair[1].text.as_str());
        let is_switch = listed("-- -y --yes -f --force -v --verbose --debug --json --live --prod", before);
        if before.starts_with('-') && !before.contains('=') && !is_switch {
            continue;
        }
        let is_plain = word.bytes().all(|byte| byte.is_ascii_lowercase() || b"0123456789:-".contains(&byte));
        if depth == MAX_DEPTH || !is_plain || word.split(':').any(|part| listed(HARMLESS, part)) {
            return false;
        }
        for part in word.split(':') {
            let verb = part.split('-').next().unwrap_or(part);
            let mirrors = listed("sync mirror", part) && phrase::flagged(words, "--delete --remove");
            if listed(VERBS, verb) || names_resource && listed(WEAK_VERBS, part) || mirrors {
                return true;
            }
            names_resource |= listed(RESOURCES, part.trim_end_matches('s'));
        }
        depth += 1;
    }
    false
}

fn is_vendors(call: &Call) -> bool {
    let Some(path) = call.command.words.first().and_then(|word| word.known()) else { return false };
    // The program under development is run by its path.
    let is_installed = !path.contains('/')
        || ["/usr/", "/opt/", "/.local/bin/", "/.bin/"].iter().any(|it| path.contains(it));
    let name = call.program.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    let is_known = |name: &str| {
        listed(LOCAL_TOOLS, name)
            || listed(SHELLS, name)
            || only_wraps(name)
            || call.script.agents.started_by(name).is_some()
            || super::all().flat_map(|rule| rule.forms).any(|form| listed(form.programs, name))
    };
    is_installed
        && !call.command.is_function
        && !name.contains('.')
        && !is_known(call.program)
        && !is_known(name)
}
