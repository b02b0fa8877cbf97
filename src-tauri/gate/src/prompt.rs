//! Programs that wait for commands to be typed, for a harness whose typing fires no hook.

use super::{Concern, Judgement, Question, Verdict, phrase};
use crate::shell::{Command, Options, Script, listed};

struct Prompt {
    programs: &'static str,
    /// Its options that take a value.
    valued: &'static str,
    /// Options with which it reads no commands from the terminal.
    batch: &'static str,
    /// How many operands it takes before one is a script or a statement.
    operands: usize,
}

const fn prompt(
    programs: &'static str,
    valued: &'static str,
    batch: &'static str,
    operands: usize,
) -> Prompt {
    Prompt { programs, valued, batch, operands }
}

const ANY: usize = usize::MAX;

const PROMPTS: &[Prompt] = &[
    prompt(
        "sh bash zsh dash ksh ash mksh fish csh tcsh nu pwsh",
        "-o -O --rcfile --init-file",
        "-c -n --command",
        0,
    ),
    prompt("python pypy ipython bpython", "-c -m -W -X", "-c -m -V -h", 0),
    prompt("node nodejs", "-r --require --import", "-e --eval -p --print -v -h --test --run", 0),
    prompt("irb pry iex erl", "-r", "-v -noshell", 0),
    prompt("psql pgcli usql", "-h -p -U -d", "-c --command -f --file -l --list -V", ANY),
    prompt("mysql mariadb mycli mysqlsh cqlsh", "-u -h -P -D -p?", "-e --execute -f --file -V", ANY),
    prompt("sqlite litecli duckdb", "-cmd -init -separator", "-c -version", 1),
    prompt("clickhouse-client sqlcmd snowsql", "", "-q -Q --query -i -f", ANY),
    prompt(
        "redis-cli valkey-cli keydb-cli",
        "-h -p -a -n -u -s --user --pass",
        "-v --scan --rdb --bigkeys --eval",
        0,
    ),
    prompt("mongo mongosh", "--host --port -u -p", "--eval -f --file", 1),
    prompt("su script nix-shell", "", "-c --command --run", ANY),
    prompt("sftp lftp ftp", "", "-b -c", ANY),
    prompt("tmux screen", "-L -S -f", "-V -v -d -ls", 0),
];

/// Programs that open a prompt with one of these subcommands.
const CONSOLES: &[(&str, &str)] = &[
    ("rails manage.py django-admin flask artisan", "c|console|db|dbconsole|shell|shell_plus|dbshell|tinker"),
    ("poetry pipenv hatch pixi adb", "shell"),
    ("heroku", "pg:psql|psql|redis:cli"),
    ("docker podman kubectl", "attach"),
    ("tmux", "a|attach|attach-session|new|new-session"),
];

pub(super) fn concern(script: &Script) -> Option<Concern> {
    let before = [None].into_iter().chain(script.commands.iter().map(Some));
    let (command, _) = script.commands.iter().zip(before).find(|(command, before)| {
        command.line.is_none()
            && is_typed_into(command, script)
            && takes_commands(command)
            && !before.is_some_and(opens_no_shell)
    })?;
    let judgement = Judgement {
        verdict: Verdict::Ask,
        rule: Some("shell.open-prompt".into()),
        reason: format!("It opens `{}`, and what is then typed there passes no rule.", command.program()),
        safer: Some("Give each command on the command line, as with `-c`, or in a here-document.".into()),
        act: Some("opening the prompt".into()),
        excuse: None,
    };
    Some(Concern::new(judgement, Question::Settled))
}

/// It reads the terminal, by itself or through a bare `cat`.
fn is_typed_into(command: &Command, script: &Script) -> bool {
    command.stdin.as_ref().is_none_or(|stdin| {
        let source = stdin.sole_source().and_then(|at| script.commands.get(at));
        source.is_some_and(|it| {
            it.program() == "cat" && it.stdin.is_none() && it.arguments().iter().all(|word| word.text == "-")
        })
    })
}

fn takes_commands(command: &Command) -> bool {
    let program = command.program();
    let plain = program.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    let (arguments, given) = (command.arguments(), Options::leading(command.arguments(), "-u -g"));
    if phrase::flagged(arguments, "--help --version") {
        return false;
    }
    let by_table = PROMPTS.iter().filter(|it| listed(it.programs, plain)).any(|it| {
        let options = if it.operands == 0 {
            Options::leading(arguments, it.valued)
        } else {
            Options::read(arguments, it.valued)
        };
        let operands = options.operands.iter().filter(|word| !listed("- /dev/stdin", &word.text)).count();
        let stays = listed("python node", plain) && options.has("-i") && !options.has("-m")
            || plain.ends_with("sh") && it.operands == 0 && options.has("-s");
        stays || !options.has(it.batch) && operands <= it.operands
    });
    let is_console = CONSOLES
        .iter()
        .any(|(programs, phrases)| listed(programs, program) && phrase::starts(arguments, phrases));
    by_table
        || is_console
            && !Options::read(arguments, "").has("-c --command -d --execute")
            && (program != "adb" || arguments.len() == 1)
        || listed("sudo doas", program) && given.has("-i -s --login --shell") && given.operands.is_empty()
        || listed("docker podman", program)
            && phrase::starts(arguments, "run")
            && runs_image_as_it_is(arguments)
}

/// `docker run -it debian` starts the image's own shell.
fn runs_image_as_it_is(arguments: &[crate::shell::Word]) -> bool {
    let options =
        Options::leading(&arguments[1..], "-e --env -v --volume -p --publish -w -u --name --network");
    options.has("-i --interactive") && !options.has("-d --detach") && options.operands.len() == 1
}

/// `ssh host` is listed with the shell that it would open, which a tunnel or a probe does not.
fn opens_no_shell(before: &Command) -> bool {
    let options = Options::read(before.arguments(), "-i -l -o -p -F -J -L -R -D");
    before.program() == "ssh"
        && (options.has("-N -n -f -G -V -O -Q -W")
            || options.operands.iter().any(|word| word.text.starts_with("git@")))
}

#[cfg(test)]
mod tests {
    use crate::shell::{self, Folder};

    fn is_held(command: &str) -> bool {
        super::concern(&shell::read(command, Folder::new("/shop".as_ref(), true), None, &[])).is_some()
    }

    #[test]
    fn a_program_that_waits_for_commands_is_held_and_one_that_is_given_them_is_not() {
        let held = "bash; sh -i; cd src && env A=1 /bin/zsh -l; bash -s x; cat | sh; sudo -i; sudo su -; ssh prod; \
            docker exec -it db bash; docker run --rm -it debian; kubectl exec -it web -- sh; python3; python3.12 -i a.py; \
            node; uv run python; psql -h db -U shop shop; mysql -uroot -pcafe shop; sqlite3 shop.db; redis-cli -h cache; \
            mongosh mongodb://db; bundle exec rails console; python manage.py dbshell; tmux; tmux attach -t a";
        let passed = "bash build.sh; bash -lc ls; echo ls | sh; sh < a.sh; bash --version; bash -n a.sh; sudo -i ls; \
            ssh prod uptime; ssh -N -L 1:a:2 prod; ssh -T git@example.com; docker run --rm debian; docker exec db ls; \
            python3 a.py -i; python3 -m pytest; python -V; python3 - <<< 'print(1)'; node a.js; node --test; which bash; \
            command -v python3; psql -Atc 'select 1'; psql -f a.sql; mysql -e 'select 1'; sqlite3 shop.db .tables; \
            redis-cli get a; rails db:migrate; python manage.py shell -c 1; tmux ls; tmux new -d -s a; adb shell ls";
        let wrong: Vec<_> = held
            .split("; ")
            .filter(|it| !is_held(it))
            .chain(passed.split("; ").filter(|it| is_held(it)))
            .collect();
        assert_eq!(wrong, [""; 0]);
    }
}
