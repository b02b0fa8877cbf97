//! Where programs take a secret that no name gives away. A flag such as `--password` needs no entry.

use std::ops::Range;

use super::pairs::{cookies, user_secret};
use super::words::Word;
use crate::shell::listed;

#[derive(Clone, Copy)]
enum Slot {
    /// The value of one of these flags.
    Value(&'static str),
    /// The same, only where no space parts them: `mysql -p shop` asks for the password.
    Attached(&'static str),
    /// The same, only before the first operand, which is another program.
    Leading(&'static str),
    /// A value that is a user, this character, and a password.
    Login(&'static str, char),
    Cookies(&'static str),
    /// So many operands after one of these words, in any letter case.
    After(&'static str, usize),
    /// The last argument, if a flag has this letter.
    LastWith(char),
    /// What follows this in a word.
    Prefixed(&'static str),
    /// The value in each `name=value`, whatever the name.
    Pairs,
    /// The password in an operand such as `user/password@database`.
    Connection,
}

/// Each slot, with the words of which one must be among the arguments, if any.
fn slots(program: &str) -> &'static [(&'static str, Slot)] {
    use Slot::{After, Attached, Connection, Cookies, LastWith, Leading, Login, Pairs, Prefixed, Value};
    match program {
        "mysql" | "mysqldump" | "mysqlimport" | "mysqlcheck" | "mysqlshow" | "mysqlpump" | "mysqlsh"
        | "mariadb" | "mariadb-dump" | "7z" | "7za" | "7zz" | "rar" | "unrar" => &[("", Attached("-p"))],
        "mysqladmin" | "mariadb-admin" => &[("", Attached("-p")), ("", After("password", 1))],
        "mongo" | "mongosh" | "mongodump" | "mongorestore" | "mongoexport" | "mongoimport" | "cqlsh"
        | "cypher-shell" | "twine" | "useradd" | "usermod" | "rabbitmqadmin" => &[("", Value("-p"))],
        "sqlcmd" | "bcp" | "mosquitto_pub" | "mosquitto_sub" | "ipmitool" | "zip" | "unzip" => {
            &[("", Value("-P"))]
        }
        "ldapsearch" | "ldapadd" | "ldapmodify" | "ldapdelete" | "ldapwhoami" => &[("", Value("-w"))],
        "redis-cli" | "valkey-cli" => &[("", Value("-a")), ("", After("auth", 1)), ("", After("auth", 2))],
        "sqlplus" | "expdp" | "impdp" => &[("", Connection)],
        "sshpass" => &[("", Leading("-p"))],
        "ssh-keygen" => &[("", Value("-N -P"))],
        "openssl" => &[("", Prefixed("pass:")), ("", After("-k -hmac", 0)), ("", After("passwd", 1))],
        "curl" => &[("", Login("-u --user -U --proxy-user", ':')), ("", Cookies("-b --cookie"))],
        "http" | "https" | "xh" => &[("", Login("-a --auth", ':'))],
        "lftp" => &[("", Login("-u", ','))],
        "smbclient" | "rpcclient" => &[("", Login("-U --user", '%'))],
        "docker" | "podman" | "nerdctl" | "buildah" | "skopeo" | "helm" | "oras" | "crane" | "oc" | "cf" => {
            &[("login", Value("-p")), ("", Login("--creds --src-creds --dest-creds", ':'))]
        }
        "az" => &[("login", Value("-p")), ("secret", Value("--value"))],
        "aws" => &[("SecureString", Value("--value"))],
        "gh" | "glab" => &[("secret", Value("-b --body")), ("login", Value("-t"))],
        "kubectl" => &[("secret", Pairs)],
        "fly" | "flyctl" | "supabase" | "doppler" => &[("secrets", Pairs)],
        "vault" => &[("", After("login unseal", 1)), ("put", Pairs)],
        "cargo" => &[("", After("login", 1))],
        "ngrok" => &[("", After("authtoken add-authtoken", 1))],
        "dotnet" | "nuget" => &[("push", Value("-k")), ("user-secrets", After("set", 2))],
        "security" => {
            &[("add-generic-password add-internet-password", Value("-w")), ("unlock-keychain", Value("-p"))]
        }
        "rabbitmqctl" => &[("", After("add_user change_password", 2))],
        "mc" => &[("alias", After("set", 4))],
        "nmcli" => &[("", After("password wifi-sec.psk", 1))],
        "htpasswd" => &[("", LastWith('b'))],
        _ => &[],
    }
}

/// Whether a flag that is named like a secret takes none: it asks for one, or names one that is kept elsewhere.
pub fn takes_no_secret(program: &str, flag: &str) -> bool {
    match flag {
        "--password" => listed("psql pg_dump pg_restore createdb dropdb mysql mysqldump mariadb", program),
        "--secret" => listed("docker podman gcloud pulumi", program),
        _ => false,
    }
}

/// The arguments that `program` takes as secrets, each with the part that is one.
pub fn secrets<'a>(program: &str, arguments: &'a [Word]) -> Vec<(&'a Word, Range<usize>)> {
    let applies = |needed: &str| needed.is_empty() || arguments.iter().any(|it| listed(needed, &it.text));
    slots(program)
        .iter()
        .filter(|(needed, _)| applies(needed))
        .flat_map(|(_, slot)| slot.find(arguments))
        .collect()
}

impl Slot {
    fn find(self, arguments: &[Word]) -> Vec<(&Word, Range<usize>)> {
        let is_operand = |word: &&Word| !word.text.starts_with('-');
        match self {
            Self::Value(flags) => values(arguments, flags, true).collect(),
            Self::Attached(flags) => values(arguments, flags, false).collect(),
            Self::Leading(flags) => {
                let own =
                    arguments.iter().position(|it| is_operand(&it)).map_or(arguments.len(), |at| at + 1);
                values(&arguments[..own], flags, true).collect()
            }
            Self::Login(flags, separator) => values(arguments, flags, true)
                .filter_map(|(word, value)| {
                    let secret = user_secret(&word.text[value.clone()], separator)?;
                    Some((word, value.start + secret.start..value.start + secret.end))
                })
                .collect(),
            Self::Cookies(flags) => values(arguments, flags, true)
                .flat_map(|(word, value)| {
                    cookies(&word.text, value.start, super::Setting::Command)
                        .into_iter()
                        .map(move |it| (word, it))
                })
                .collect(),
            Self::After(words, count) => {
                let rest = arguments.iter().skip_while(|it| !listed(words, &it.text.to_ascii_lowercase()));
                let found = rest
                    .filter(is_operand)
                    .nth(count)
                    .filter(|it| !it.text.trim_end_matches('=').contains('='));
                Vec::from_iter(found.map(|word| (word, word.whole())))
            }
            Self::LastWith(letter) => {
                let is_given = arguments.iter().any(|it| !is_operand(&it) && it.text.contains(letter));
                Vec::from_iter(arguments.last().filter(|_| is_given).map(|word| (word, word.whole())))
            }
            Self::Prefixed(start) => {
                let found = arguments.iter().filter(|it| it.text.starts_with(start));
                found.map(|word| (word, start.len()..word.text.len())).collect()
            }
            Self::Pairs => {
                let mut found = Vec::new();
                let writes = arguments.iter().any(|it| listed("create set put", &it.text));
                for word in arguments.iter().filter(|_| writes) {
                    let pair = word.text.strip_prefix("--from-literal=").unwrap_or(&word.text);
                    let value = pair.split_once('=').filter(|_| !pair.starts_with('-'));
                    found.extend(
                        value.map(|(_, value)| (word, word.text.len() - value.len()..word.text.len())),
                    );
                }
                found
            }
            Self::Connection => {
                let word = arguments.iter().find(is_operand).filter(|it| !it.text.starts_with('@'));
                let secret = word.and_then(|it| user_secret(it.text.split('@').next()?, '/'));
                Vec::from_iter(word.zip(secret))
            }
        }
    }
}

fn values<'a>(
    arguments: &'a [Word],
    flags: &'static str,
    may_follow: bool,
) -> impl Iterator<Item = (&'a Word, Range<usize>)> {
    let value_at = move |at: usize, flag: &str| {
        let word = &arguments[at];
        // As in `curl -sSu`, where the switches in front take nothing.
        let cluster = word
            .text
            .strip_prefix('-')
            .filter(|_| flag.len() == 2)
            .and_then(|it| it.strip_suffix(&flag[1..]));
        if word.text == flag
            || may_follow && cluster.is_some_and(|it| it.chars().all(|it| "sSLkfvrq".contains(it)))
        {
            let next = arguments.get(at + 1).filter(|it| may_follow && !it.text.starts_with('-'))?;
            return Some((next, next.whole()));
        }
        let attached = word.text.strip_prefix(flag)?;
        let value = attached.strip_prefix('=').or((flag.len() == 2).then_some(attached))?;
        Some((word, word.text.len() - value.len()..word.text.len()))
    };
    // An image can have its program's name, as in `docker run mongo -p 27017:27017`.
    let is_ports =
        |text: &str| text.contains(':') && text.chars().all(|it| it.is_ascii_digit() || ":.".contains(it));
    (0..arguments.len())
        .filter_map(move |at| flags.split(' ').find_map(|flag| value_at(at, flag)))
        .filter(move |(word, value)| !is_ports(&word.text[value.clone()]))
}

pub fn is_known(program: &str) -> bool {
    !slots(program).is_empty()
}

/// False where a line, in lower case, lacks the words with which this program would take a secret.
pub fn may_take_one(program: &str, line: &str) -> bool {
    let has = |words: &str| words.split(' ').any(|word| line.contains(&word.to_ascii_lowercase()));
    slots(program)
        .iter()
        .any(|(needed, slot)| has(needed) && !matches!(slot, Slot::After(words, _) if !has(words)))
}
