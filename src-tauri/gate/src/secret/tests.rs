use super::{command_excerpt, mask, mask_command, mask_lines, mask_member};

const GENERATED: &str = "Zq7f3a9c01b7e4d2Xk";

/// Each `§` is a secret, whatever it looks like.
const SECRET_PLACES: &str = r#"
DB_PASS=§ ./run
STRIPE_KEY=§ ./run
SECRET_KEY_BASE=§ rails s
MYSQL_PWD=§ mysql shop
export GITHUB_TOKEN=§ OTHER=1
export "API_KEY=§"; run
env -i REDISCLI_AUTH=§ redis-cli ping
declare -x clientSecret=§
if true; then SSHPASS=§ sshpass -e ssh -p 2222 host; fi
DB_PASSWORD=${DB_PASSWORD:-§} ./run
P=§; mysql -uroot -p"$P"
TOKEN=§; curl -H "Authorization: Bearer ${TOKEN}" https://example.com
make deploy NPM_TOKEN=§
set -x API_TOKEN §
login --password § --verbose
deploy --api-key=§ --region eu
npm run release -- --token §
java -Dspring.datasource.password=§ -jar app.jar
keytool -list -storepass § -keystore app.jks
terraform apply -var db_password=§
terraform apply -var='db_password=§'
helm upgrade shop . --set auth.password=§,replicas=2
mysql -uroot -p§ shop
mysqldump --password=§ shop > shop.sql
mysqladmin -u root password §
mongosh -u app -p § shop
sqlcmd -S db -U sa -P §
sqlplus scott/§@orcl
redis-cli -a § ping
redis-cli AUTH §
redis-cli CONFIG SET requirepass §
ldapsearch -D cn=admin -w § -b dc=shop
sshpass -p § ssh -p 2222 host
ssh-keygen -t ed25519 -N § -f key
openssl pkcs12 -export -passout pass:§
gpg --batch --passphrase § -d notes.gpg
zip -P § out.zip notes
7z a -p§ out.7z notes
htpasswd -bc users admin §
smbclient //host/share -U admin%§
docker login -u me -p § registry.example.com
az login --service-principal -u app -p § --tenant shop
az keyvault secret set --name db --value §
aws ssm put-parameter --name db --type SecureString --value §
aws secretsmanager create-secret --name db --secret-string §
gh secret set DEPLOY --body §
kubectl create secret generic db --from-literal=url=§ --namespace=shop
fly secrets set MAILER=§
vault login §
cargo login §
twine upload -u __token__ -p § dist/*
rabbitmqctl add_user app §
curl -u admin:§ https://example.com
curl -sSu admin:§ https://example.com
curl --user=admin:§ https://example.com
http -a admin:§ example.com
curl -H 'authorization: bearer §' https://example.com
curl -H "Authorization: token §" https://example.com
curl -H 'X-Api-Key: §' https://example.com
curl -H 'PRIVATE-TOKEN: §' https://example.com
curl -H 'Cookie: sid=§; id=§' https://example.com
curl -b sid=§ https://example.com
curl -H "Authorization: Basic $(echo -n admin:§ | base64)" https://example.com
git -c http.extraHeader='Authorization: Basic §' fetch
curl 'https://example.com/v1?page=2&access_token=§&size=5'
curl -d 'user=me&password=§&next=home' https://example.com
curl -d '{"user": "me", "password": "§"}' https://example.com
curl -d "{\"client_secret\":\"§\"}" https://example.com
curl -F token=§ https://example.com
git clone https://me:§@example.com/shop.git
redis-cli -u redis://:§@cache ping
DATABASE_URL=postgres://app:§@db:5432/shop ./run
psql 'host=db user=app password=§ dbname=shop'
run --connection 'Server=db;User Id=sa;Pwd=§;Encrypt=true'
psql -c "ALTER USER app WITH PASSWORD '§'"
mysql -e "CREATE USER app IDENTIFIED BY '§'; DROP TABLE old"
python3 -c "connect(password='§')"
aws configure set aws_secret_access_key §
npm config set //registry.example.com/:_authToken §
npm config set //registry.example.com/:_authToken=§
git config --global github.token §
heroku config:set MAILGUN_KEY=§
echo § | docker login -u $(whoami) --password-stdin
printf '%s' '§' | gh auth login --with-token
echo § | sudo -S apt-get update
echo § | wrangler secret put MAILER
docker login --password-stdin <<< §
gh auth login --with-token <<EOF⏎§⏎EOF⏎git push
cat > .env <<'EOF'⏎PORT=80⏎DB_PASS=§⏎EOF
cat > app.yml <<EOF⏎db:⏎  password: §⏎EOF
echo 'DB_PASS=§' >> .env
echo § > ~/.vault-token
ssh host <<EOF⏎mysql -p§ shop⏎EOF
sudo -u deploy DB_PASS=§ ./run
sh -c 'DB_PASS=§ ./run && rm -rf build'
ssh -p 22 host "sudo bash -c 'mysql -p§ shop'"
bash -lc "curl -H \"X-Auth-Token: §\" https://example.com"
docker run -p 80:80 -e POSTGRES_PASSWORD=§ postgres
docker build --build-arg NPM_TOKEN=§ .
docker exec db mysql -uroot -p§
kubectl exec db -- redis-cli -a § ping
ID=$(curl -u admin:§ https://example.com)
mysql \⏎  -p§ shop
fi ) ; mysql -p§ ((
"#;

const READABLE: &str = r#"
mkdir -p src/auth && cp -pr a b
mkdir -pv mysql
sudo -u mysql mkdir -pv /var/lib/data
docker run -p 8080:80 -u 1000:1000 nginx
docker run --name mongo -p 27017 mongo
docker compose -p shop up
docker build --secret id=npm,src=.npmrc .
ssh -p 2222 -i ~/.ssh/id_ed25519 deploy@host
sshpass -f pass.txt ssh -p 2222 host
psql -p 5432 --password shop
mysql -u root -p shop
mysql -P3306 -h db
cargo test -p watchbill-core secret
git log -p -S password
git push -u origin token-refresh
git checkout sk-learn-upgrade-and-notes
git commit -m 'Use the design token: "primary", and token=short'
git config credential.helper store
git clone ssh://git@example.com:22/shop.git
curl --key client.pem --cert client.crt http://localhost:8080/health
curl -u admin https://example.com/users/@me
curl -u "$USER:$PASSWORD" -H "Authorization: Bearer $TOKEN" "https://$U:${P}@example.com?token=$T"
openssl req -key server.key -passin env:PASS
sort --key 2,2n -u list
aws s3api delete-object --bucket shop --key logs/2026-01-01a.json
aws secretsmanager delete-secret --secret-id prod/db2
gcloud secrets versions destroy 1 --secret=prod-db
kubectl delete secret db-password -l app=shop
docker login --password-stdin registry.example.com < token.txt
cat token.txt | gh auth login --with-token
deploy --token-file /run/token --no-password production
export TOKEN="$OTHER" PASSWORD_FILE=/run/secrets/db SSH_KEY=~/.ssh/deploy
GIT_ASKPASS=ask RESTIC_PASSWORD_COMMAND='pass show db' run
MAX_TOKENS=4096 CACHE_KEY=v2-linux USE_TOKEN=true BYPASS=all PWD=/tmp run
TOKEN= git push --force
grep -rn 'password=' src --include=*.rs
rg 'token=abc' --password src
ffmpeg -i a.mp4 -pass 1 b.mp4
sed -i 's/old/new/' token.rs
python3 -c 'login(user=user, password=password)'
echo $((1 << 4)) done
"#;

/// What is named like a secret here is run, or is what the command acts on.
const RUN: &str = r#"
TOKEN=$(git push --force)
PASSWORD="`rm -rf src`" run
login --password "$(rm -rf src)"
curl -H "Authorization: Bearer $(git push --force)" https://example.com
curl "https://me:$(reboot)@example.com"
TOKEN=${OTHER:-$(rm -rf src)} run
PASSWORD='git push --force'; eval "$PASSWORD"
PASSWORD='git push --force' bash -c '$PASSWORD'
TOKEN=rm; $TOKEN -rf src
TOKEN=python3; $TOKEN wipe.py
SECRET=release2; git push --force origin $SECRET
export API_KEY=src; rm -rf "$API_KEY"
eval PASSWORD='x; rm -rf src'
ssh host TOKEN='x; rm -rf src'
unknown-runner 'TOKEN="$(rm -rf src)"'
python3 -c 'token=os.system("rm -rf src")'
echo 'password="'; rm -rf src; echo '"'
echo 'rm -rf src' | sudo -S sh
echo 'DROP TABLE users' | sudo -S psql
rm -rf -- --password src
cat > .env <<EOF⏎PASSWORD=$(rm -rf src)⏎EOF
"#;

fn rows(table: &str) -> impl Iterator<Item = String> {
    table.trim().lines().map(|row| row.replace('⏎', "\n"))
}

#[track_caller]
fn check(cases: impl Iterator<Item = (String, String)>, mask: impl Fn(&str) -> String) {
    let wrong = cases.filter(|(text, expected)| mask(text) != *expected);
    let wrong: Vec<_> = wrong.map(|(text, _)| format!("{text}\n    became {}", mask(&text))).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn filled(table: &str, secret: &str) -> impl Iterator<Item = (String, String)> {
    rows(table).map(move |row| (row.replace('§', secret), row.replace('§', "[masked]")))
}

#[test]
fn a_word_in_a_secrets_place_is_masked_whatever_it_looks_like() {
    let all =
        ["hunter", GENERATED, "pässwörd", "[masked]"].into_iter().flat_map(|it| filled(SECRET_PLACES, it));
    check(all, mask_command);
}

#[test]
fn a_stored_line_is_masked_as_its_command_would_be() {
    let lines = SECRET_PLACES.trim().lines().flat_map(|it| [format!("Asked you: {it}"), it.to_owned()]);
    let leaks: Vec<_> =
        lines.map(|it| mask_lines(&it.replace('§', "hunter"))).filter(|it| it.contains("hunter")).collect();
    assert!(leaks.is_empty(), "{leaks:#?}");
    assert_eq!(mask_lines("the owner's yes to `mysql -phunter`"), "the owner's yes to `mysql -p[masked]`");
}

#[test]
fn a_quoted_secret_is_masked_with_its_signs_and_spaces() {
    let table = "PGPASSWORD='§' psql\nmysql -p'§' shop\nlogin --password \"§\"\nlogin --password='§'\n\
        docker run -e 'DB_PASS=§' app\ncurl -u 'me:§' example.com\nssh host \"DB_PASS='§' ./run\"\n\
        echo '§' | docker login --password-stdin\ncurl -d '{\"password\":\"§\"}' example.com";
    check(
        ["a&b", "two words", "p@ss;w0rd#(!", "x=y&z=1"].into_iter().flat_map(|it| filled(table, it)),
        mask_command,
    );
    assert_eq!(mask_command(r"DB_PASS=a\&b\ c run"), "DB_PASS=[masked] run");
    assert_eq!(mask_command("psql 'postgres://app:p@s&s@db/shop'"), "psql 'postgres://app:[masked]@db/shop'");
}

#[test]
fn a_generated_value_is_masked_where_a_plain_word_is_not() {
    let table = "deploy --key §\ncurl 'https://example.com/maps?key=§'\ngit clone https://§@example.com/shop\n\
        curl -u §: https://example.com\ncurl https://hooks.slack.com/services/§\nSECRET_FOR_MAIL=§ run\n\
        TOKEN=§; ./deploy $TOKEN\nls # password: §\necho 'machine example.com login me password §' > .netrc\n\
        git commit -m 'Try mysql -p§'";
    check(filled(table, GENERATED), mask_command);
}

#[test]
fn harmless_commands_stay_readable() {
    check(filled(READABLE, ""), mask_command);
    check(filled(READABLE, ""), mask);
}

#[test]
fn a_card_still_shows_all_that_a_command_runs() {
    check(filled(RUN, ""), mask_command);
    let mixed =
        "TOKEN=\"§$(rm -rf src)§\" run\nDB_PASS=§ ssh host TOKEN='x; rm -rf src'\nTOKEN=§;git push --force";
    check(filled(mixed, "hunter"), mask_command);
}

#[test]
fn a_clipped_command_gives_away_no_start_of_a_secret() {
    let table =
        "PGPASSWORD='§\nmysql -p§\npsql postgres://app:§\ncurl -d '{\"password\": \"§\nssh host \"mysql -p§";
    check(filled(table, "hunt…"), mask_lines);
    assert_eq!(mask_lines("DB_PASS=hunter⏎git push"), "DB_PASS=[masked]⏎git push");
    assert_eq!(command_excerpt("echo hunter | docker login --password-stdin", 16), "echo [masked]…");
    assert_eq!(
        command_excerpt(&format!("psql postgres://app:{}@db", "x".repeat(9000)), 300),
        "psql postgres://app:[masked]"
    );
}

#[test]
fn plain_words_are_kept() {
    let prose = r#"
The reset token=15min is too short
Use the design token: "primary"
the design token: primary, or token: colorBgPrimary500
Basic authentication-only endpoints stay
The token: expired again. Basic tests pass, max_tokens=100
Bearer tokens-are-not-rotated yet, and Authorization: required for all
Use the --password flag, or --token instead
password: required. The password is hashed, password: argon2id, password=8chars
The secret: "keep it simple"
Set API_KEY=<your key> or API_KEY=$KEY, with TOKEN=primary
The primary key: user_id2, and the cache key=3f9a2c01b7e4d2aa91
It's mysql -p that asks, and we don't echo passwords | login
Fixed the token bug in 3f9a2c01b7e4 for ASIA-pacific-rollout-plan
let token = lexer.next_token2(); let password = form["password"];
See https://example.com:8080/a?page=2 and postgres://user:password@localhost/db
run = "PASSWORD=rm; $PASSWORD -rf src"
"#;
    check(filled(prose, ""), mask);
}

#[test]
fn a_real_secret_in_prose_is_masked() {
    let prose = r#"
The password is §.
Rotate the token: §
Use token § for staging
Deploy with STRIPE_KEY=§, then check
It's done: I ran `mysql -uroot -p§ shop` and it didn't fail
Try curl -u admin:§ https://example.com
Ran echo § | docker login --password-stdin
Sent with Authorization: Bearer §
fatal: unable to access 'https://me:§@example.com/'
{"client_secret": "§"}
PGPASSWORD='§' psql
"#;
    check(filled(prose, GENERATED), mask);
    check(filled("used PASSWORD=§\n{\"password\": \"§\"}", "hunter"), mask);
    check(filled("the password: §\nlogin --password §", "hunter22"), mask);
    check(filled("{\"GITHUB_TOKEN\": \"§\"}\nwith STRIPE_KEY=§", "correcthorsebattery"), mask);
    check(filled("Leaked § today", &format!("ghp_{}", "a1".repeat(18))), mask);
    check(filled("Send Basic § then", "dXNlcjpwYXNz"), mask);
    let key = "-----BEGIN PRIVATE KEY-----§-----END PRIVATE KEY-----";
    check(filled(key, "\nMIIEvQIBADANBgkqhkiG9w0BAQEF\n"), mask);
}

#[test]
fn a_tools_member_is_masked_by_its_name() {
    assert_eq!(mask_member("password", "two words"), "[masked]");
    assert_eq!(mask_member("command", "mysql -phunter"), "mysql -p[masked]");
    assert_eq!(mask_member("key", "PROJ-12"), "PROJ-12");
}

#[test]
fn deep_or_repeated_text_is_read_to_its_end() {
    for unit in ["$(", "sh -c \"", "echo '", "mysql ", "token=", "a://", "cookie:", "<<A\n", "${a:-"] {
        let text = format!("{}\npassword={GENERATED}", unit.repeat(5000));
        assert!(!mask(&text).contains(GENERATED), "{unit}");
        mask_lines(&text);
    }
}

proptest::proptest! {
    #[test]
    fn any_text_can_be_masked(parts in proptest::collection::vec(
        r#"TOKEN=|password|mysql -p|sh -c |curl -u |echo |://|Cookie:|<<|\$\{a:-|\$\(|[ \n'"`\\$(){}|;#@:=é…⏎\x01aZ7-]"#,
        0..24,
    )) {
        let text = parts.concat();
        let _ = (mask(&text), mask_command(&text), mask_lines(&text));
    }
}
