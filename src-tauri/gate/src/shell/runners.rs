//! The table of programs that start another program.

pub(super) struct Wrapper {
    /// The program's names, then any subcommand that leads to the wrapped command.
    pub called: &'static [&'static str],
    pub valued: &'static str,
    /// Operands of its own in front of the wrapped command.
    pub skips: usize,
    /// Options that set the working folder.
    pub folder: &'static str,
    /// Options whose value is a shell script.
    pub script: &'static str,
    /// Options with which it starts nothing.
    pub inert: &'static str,
    /// It joins its operands and hands them to a shell.
    pub joins: bool,
    pub remote: bool,
    /// The only programs that it starts. Anything else is a subcommand or a script of its own.
    pub only: &'static str,
}

const PLAIN: Wrapper = Wrapper {
    called: &[],
    valued: "",
    skips: 0,
    folder: "",
    script: "",
    inert: "",
    joins: false,
    remote: false,
    only: "",
};

const PACKAGE_VALUED: &str = "--package --filter -F -C --dir --cwd --prefix --workspace";
const CONTAINER_VALUED: &str = "-e --env --env-file -u --user -w --workdir -v --volume --mount -p --publish \
    --name --network --platform --entrypoint -H --host -c --context -f --file -l --label -m --memory --cpus \
    --gpus --index --project-name --project-directory --profile --add-host --cap-add --device --pull --restart -h --hostname";

/// Tools that a package manager or an interpreter is commonly asked to start by name.
const PACKAGED: &str = "prisma knex sequelize sequelize-cli typeorm mikro-orm drizzle-kit supabase wrangler \
    vercel netlify firebase cdk cdktf serverless sls sst lerna changeset semantic-release release-it vsce rimraf";
const SCRIPTED: &str = "manage.py setup.py django alembic flask twine poetry hatch flit pdm uv celery artisan \
    console rails rake kubectl psql mysql";

pub(super) const WRAPPERS: &[Wrapper] = &[
    Wrapper {
        called: &["sudo doas pkexec run0"],
        valued: "-u --user -g --group -C --close-from -D --chdir -p --prompt -R --chroot -r --role -t --type -T -U",
        folder: "-D --chdir",
        inert: "-l --list -v --validate -e --edit",
        ..PLAIN
    },
    Wrapper {
        called: &["env cross-env"],
        valued: "-u --unset -C --chdir -S --split-string",
        folder: "-C --chdir",
        script: "-S --split-string",
        ..PLAIN
    },
    Wrapper { called: &["command"], inert: "-v -V", ..PLAIN },
    Wrapper { called: &["exec"], valued: "-a", ..PLAIN },
    Wrapper {
        called: &["nohup setsid busybox toybox chronic unbuffer caffeinate fakeroot noglob xvfb-run"],
        ..PLAIN
    },
    Wrapper { called: &["time"], valued: "-f --format -o --output", ..PLAIN },
    Wrapper { called: &["nice ionice"], valued: "-n --adjustment -c --class --classdata", ..PLAIN },
    Wrapper { called: &["stdbuf"], valued: "-i -o -e --input --output --error", ..PLAIN },
    Wrapper { called: &["strace ltrace"], valued: "-e -o -p -s -u", ..PLAIN },
    Wrapper { called: &["timeout gtimeout"], valued: "-s --signal -k --kill-after", skips: 1, ..PLAIN },
    Wrapper { called: &["taskset chrt"], skips: 1, ..PLAIN },
    Wrapper {
        called: &["flock"],
        valued: "-w --timeout -E -c --command",
        skips: 1,
        script: "-c --command",
        ..PLAIN
    },
    Wrapper {
        called: &["su script"],
        valued: "-c --command -s --shell -g",
        skips: 2,
        script: "-c --command",
        ..PLAIN
    },
    Wrapper { called: &["runuser"], valued: "-c --command -u --user -g -s", script: "-c --command", ..PLAIN },
    Wrapper { called: &["watch"], valued: "-n --interval", joins: true, ..PLAIN },
    Wrapper {
        called: &["npx bunx pnpx uvx"],
        valued: "-p --package --from -c --call",
        script: "-c --call",
        ..PLAIN
    },
    Wrapper { called: &["npm pnpm yarn bun bundle composer", "exec dlx x"], valued: PACKAGE_VALUED, ..PLAIN },
    Wrapper { called: &["pnpm yarn bun node"], valued: PACKAGE_VALUED, only: PACKAGED, ..PLAIN },
    Wrapper { called: &["npm pnpm yarn bun", "run"], valued: PACKAGE_VALUED, only: PACKAGED, ..PLAIN },
    Wrapper { called: &["yarn", "workspace"], skips: 1, only: PACKAGED, ..PLAIN },
    Wrapper {
        called: &["python php ruby sail symfony spring microk8s k3s minikube"],
        valued: "-c -W -X -d -r -e",
        only: SCRIPTED,
        ..PLAIN
    },
    Wrapper { called: &["dotenv env-cmd"], valued: "-e -f -v", ..PLAIN },
    Wrapper {
        called: &["doppler op infisical railway dotenvx", "run"],
        valued: "-p -c -e -f -s --env --env-file",
        ..PLAIN
    },
    Wrapper { called: &["aws-vault", "exec"], skips: 1, ..PLAIN },
    Wrapper { called: &["asdf rbenv pyenv mise", "exec x"], ..PLAIN },
    Wrapper {
        called: &["nix-shell"],
        valued: "--run --command",
        script: "--run --command",
        skips: 4,
        ..PLAIN
    },
    Wrapper {
        called: &["heroku", "run"],
        valued: "-a --app -r --remote",
        joins: true,
        remote: true,
        ..PLAIN
    },
    Wrapper {
        called: &["fly flyctl vagrant gcloud", "ssh compute"],
        valued: "-a --app -c -C --command --zone --project",
        script: "-c -C --command",
        skips: 2,
        remote: true,
        ..PLAIN
    },
    Wrapper { called: &["uv", "tool", "run"], valued: "--from --with", ..PLAIN },
    Wrapper {
        called: &["uv poetry pipenv pdm pipx conda hatch rye pixi", "run"],
        valued: "--with --python -p -n --name --project --directory --env-file --group --extra --package -C",
        ..PLAIN
    },
    Wrapper { called: &["direnv", "exec"], skips: 1, ..PLAIN },
    Wrapper { called: &["sshpass"], valued: "-p -f -d", ..PLAIN },
    Wrapper {
        called: &["ssh"],
        valued: "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w",
        skips: 1,
        joins: true,
        remote: true,
        ..PLAIN
    },
    Wrapper { called: &["chroot"], skips: 1, remote: true, ..PLAIN },
    Wrapper {
        called: &["docker podman nerdctl docker-compose podman-compose", "exec run"],
        valued: CONTAINER_VALUED,
        skips: 1,
        remote: true,
        ..PLAIN
    },
    Wrapper {
        called: &["docker podman", "compose container", "exec run"],
        valued: CONTAINER_VALUED,
        skips: 1,
        remote: true,
        ..PLAIN
    },
    Wrapper {
        called: &["kubectl oc", "exec rsh"],
        valued: "-n --namespace -c --container --context --kubeconfig",
        skips: 1,
        remote: true,
        ..PLAIN
    },
];

/// Whether the program's operands are always another command.
pub fn only_wraps(program: &str) -> bool {
    WRAPPERS.iter().any(|wrapper| matches!(wrapper.called, [names] if super::listed(names, program)))
}
