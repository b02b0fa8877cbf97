//! What a command for a database, a cloud or a registry is aimed at, which a standing grant is bound to.
//!
//! No table could list every way to name a target. So all of a command counts, less the few parts that are known
//! to choose something within one: a statement, an object in a bucket, a pod, a pull request.

use watchbill_base::{id::Digest, text};

use super::{call::Call, rules::data};
use crate::secret;
use crate::shell::{Command, Word, listed};

const SHOWN_BYTES: usize = 300;
/// They change nothing that could aim a later command.
const ONLY_LOOKS: &str = "cd pushd popd echo printf true : ls cat head tail grep sleep pwd set test";
const BUCKETS: [&str; 2] = ["s3://", "gs://"];
/// What lives inside a namespace, and holds no data.
const WORKLOADS: &str = "po pod pods job jobs deploy deployment deployments";
/// With one of these words, a statement chooses a database of its own.
const CHOOSES_DATABASE: &str = "use database schema keyspace catalog attach connect getsiblingdb getdb mongo";

/// By program, the variables that aim it, for those that the session already has. `*` stands for any ending.
const INHERITED: &[(&str, &str)] = &[
    ("psql pgcli dropdb dropuser pg_restore", "PGHOST* PGPORT PGDATABASE PGSERVICE* PGUSER"),
    ("mysql mariadb mycli mysqladmin mariadb-admin", "MYSQL_HOST MYSQL_TCP_PORT MYSQL_UNIX_PORT"),
    (
        "prisma rails rake manage.py django django-admin artisan console mix alembic flask knex sequelize \
         sequelize-cli typeorm drizzle-kit diesel sqlx cargo dbmate goose flyway npm pnpm yarn bun make just",
        "DATABASE_URL DB_HOST DB_NAME DB_DATABASE RAILS_ENV NODE_ENV APP_ENV MIX_ENV DJANGO_SETTINGS_MODULE",
    ),
    (
        "aws s5cmd eksctl cdk sam serverless sls sst terraform tofu terragrunt pulumi",
        "AWS_PROFILE AWS_DEFAULT_PROFILE AWS_REGION AWS_DEFAULT_REGION AWS_ENDPOINT_URL* AWS_ACCESS_KEY_ID AWS_VAULT",
    ),
    ("terraform tofu terragrunt pulumi", "TF_WORKSPACE TF_DATA_DIR TF_CLI_ARGS* TF_VAR_* PULUMI_STACK"),
    (
        "gcloud gsutil bq firebase",
        "CLOUDSDK_CORE_* CLOUDSDK_ACTIVE_CONFIG_NAME CLOUDSDK_CONFIG GOOGLE_CLOUD_PROJECT",
    ),
    ("az azd", "AZURE_CONFIG_DIR AZURE_SUBSCRIPTION_ID AZURE_DEFAULTS_* AZURE_ENV_NAME"),
    (CLUSTER_TOOLS, "KUBECONFIG HELM_NAMESPACE HELM_KUBECONTEXT"),
    (
        "docker docker-compose podman",
        "DOCKER_HOST DOCKER_CONTEXT CONTAINER_HOST COMPOSE_PROJECT_NAME COMPOSE_FILE",
    ),
    ("heroku fly flyctl", "HEROKU_APP FLY_APP"),
    ("vault nomad consul", "VAULT_ADDR VAULT_NAMESPACE NOMAD_ADDR NOMAD_NAMESPACE CONSUL_HTTP_ADDR"),
    ("restic borg", "RESTIC_REPOSITORY BORG_REPO"),
    ("gh", "GH_REPO GH_HOST"),
];
pub const CLUSTER_TOOLS: &str = "kubectl oc kubecolor helm helmfile skaffold flux istioctl velero";

#[derive(Debug, PartialEq)]
pub struct Aim {
    pub program: String,
    /// The variables that the line sets for it.
    pub variables: std::collections::BTreeMap<String, String>,
    words: String,
}

impl Aim {
    /// `before` leaves out the commands of the same rule, which have aims of their own.
    pub(super) fn of(call: &Call, before: &[&Call]) -> Option<Self> {
        let mut parts = Vec::new();
        for Call { command, .. } in before.iter().filter(|it| !only_looks(it)) {
            parts.push(match command.words.strip_suffix(&call.command.words[..]) {
                Some(wrapper) => quoted(wrapper),
                None => format!("{};", whole(command)),
            });
        }
        parts.push(own_words(call));
        let (variables, words) = (call.command.variables()?, parts.join(" "));
        let is_known = variables.values().chain([&words]).all(|text| Word::new(text).known().is_some());
        is_known.then(|| Self { program: call.program.to_owned(), variables, words })
    }

    /// Whether this variable aims the program, if the session has it.
    pub fn heeds(&self, variable: &str) -> bool {
        let lists = INHERITED.iter().filter(|(programs, _)| listed(programs, &self.program));
        let mut names = lists.flat_map(|(_, names)| names.split_ascii_whitespace());
        names.any(|name| name.strip_suffix('*').map_or(name == variable, |start| variable.starts_with(start)))
    }

    /// The text that a grant keeps and shows. `notes` are what else aims it, such as its folder.
    pub fn target(&self, notes: &[String]) -> String {
        let settings = self.variables.iter().map(|(name, value)| format!("{name}={} ", quote(value)));
        let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join(", ")) };
        let exact = format!("{}{}{notes}", settings.collect::<String>(), self.words);
        let shown = text::clip(&secret::mask_command(&exact), SHOWN_BYTES);
        // Two targets can differ only in what is masked or cut off.
        if shown == exact { exact } else { format!("{shown} #{}", &Digest::of(&exact).as_str()[..12]) }
    }
}

pub(super) fn only_looks(call: &Call) -> bool {
    (call.program.is_empty() || listed(ONLY_LOOKS, call.program)) && !writes_file(call)
}

fn writes_file(call: &Call) -> bool {
    call.changes.iter().any(|change| !change.word.text.starts_with("/dev/"))
}

fn quote(text: &str) -> String {
    let is_plain =
        !text.is_empty() && !text.contains(|it: char| it.is_whitespace() || "'\"\\;()".contains(it));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

pub(super) fn quoted(words: &[Word]) -> String {
    words.iter().map(|word| quote(&word.text)).collect::<Vec<_>>().join(" ")
}

fn whole(command: &Command) -> String {
    let files = command.redirects.iter().map(|redirect| format!(" > {}", quote(&redirect.file.text)));
    let input = command.stdin.iter().map(|input| format!(" <<< {}", quote(&input.text)));
    quoted(&command.words) + &files.chain(input).collect::<String>()
}

fn own_words(call: &Call) -> String {
    let words = &call.command.words;
    let is_cluster = listed("kubectl oc", call.program);
    let kind = words
        .windows(2)
        .position(|it| is_cluster && it[0].text == "delete" && listed(WORKLOADS, &it[1].text));
    let is_name = |word: &&Word| !word.text.starts_with('-');
    let names = kind.map_or(0..0, |at| at + 2..at + 2 + words[at + 2..].iter().take_while(is_name).count());
    let is_merge = listed("gh glab", call.program) && call.says("pr|mr merge|accept");
    let shown = |(at, word): (usize, &Word)| {
        let text = word.text.as_str();
        let is_number = is_merge && text.bytes().all(|byte| byte.is_ascii_digit());
        if names.contains(&at) || is_number || stays_in_database(call, text) {
            return "…".to_owned();
        }
        let bucket =
            BUCKETS.iter().find_map(|start| Some(start.len() + text.strip_prefix(start)?.find('/')?));
        quote(bucket.map_or(text, |end| &text[..end]))
    };
    let mut parts: Vec<String> = words.iter().enumerate().map(shown).collect();
    parts.dedup_by(|next, last| next == "…" && last == "…");
    let input = call.command.stdin.iter().filter(|input| !stays_in_database(call, &input.text));
    parts.extend(input.map(|input| format!("<<< {}", quote(&input.text))));
    parts.join(" ")
}

/// Whether the text is a risky statement that acts only on the database that its client is connected to.
fn stays_in_database(call: &Call, text: &str) -> bool {
    let lower = text.to_lowercase();
    let mut words = lower.split(|it: char| !it.is_alphanumeric() && it != '_');
    // In SQL a dot can name another database, and a backslash starts a client's own command, such as `\c`.
    let leaves = text.contains('\\') || !call.program.starts_with("mongo") && text.contains('.');
    !text.starts_with('-')
        && Word::new(text).known().is_some()
        && !leaves
        && !words.any(|word| listed(CHOOSES_DATABASE, word))
        && data::is_risky_statement(call, text)
}
