//! The scripts, recipes and SQL files that a command runs.

use std::fs;

use watchbill_estate::guard::gate;
use watchbill_gate::Verdict::{Allow, Ask, Deny};
use watchbill_gate::Writes;

use crate::fixture::Fixture;

fn with(files: &[(&str, &str)]) -> Fixture {
    let fixture = Fixture::new();
    for (name, text) in files {
        let path = fixture.place.cwd.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    fixture
}

/// The file, the line and its text, as the owner is shown them.
#[track_caller]
fn found(fixture: &Fixture, command: &str) -> String {
    let reason = fixture.check(command).reason;
    reason.split_once(" In ").unwrap_or_else(|| panic!("{command}: {reason}")).1.to_owned()
}

#[test]
fn a_script_is_read_however_it_is_started() {
    let script = "\u{feff}#!/usr/bin/env bash\r\nset -e\r\n\r\nterraform destroy \\\r\n  -auto-approve\r\n";
    let fixture = with(&[("ops/down.sh", script), ("ops/down.py", "#!/usr/bin/python3\nterraform destroy")]);
    for command in [
        "./ops/down.sh",
        "ops/down.sh --now",
        "bash -x ops/down.sh",
        "cd ops && sudo sh down.sh",
        ". ops/down.sh",
        "bash < ops/down.sh",
        "cat ops/down.sh | sh",
        "ssh web 'bash -s' < ops/down.sh",
    ] {
        assert_eq!(found(&fixture, command), "ops/down.sh, line 4: terraform destroy -auto-approve");
    }
    assert_eq!(fixture.check("ops/down.sh").rule.as_deref(), Some("infra.apply"));
    fixture.expect(
        Allow,
        ["cat ops/down.sh", "bash -n ops/down.sh", "ops/down.py", "ssh web ops/down.sh", "./gone.sh"],
    );
}

#[test]
fn the_line_is_found_through_other_scripts_and_functions_and_is_masked() {
    let fixture = with(&[
        ("bin/ship", "cd \"$(dirname \"${BASH_SOURCE[0]}\")\"\nsource ./lib.sh\nwipe shop\n"),
        ("bin/top", "cd \"$(git rev-parse --show-toplevel)\"\nbin/ship\n"),
        (
            "bin/lib.sh",
            "unused() { terraform destroy; }\nwipe() {\n  echo\n  PGPASSWORD=hunter2hunter2 dropdb \"$1\"\n}\n",
        ),
    ]);
    for command in ["bin/ship", "cd docs; ../bin/top", "source bin/lib.sh && wipe shop"] {
        let line = found(&fixture, command);
        assert!(
            line.starts_with("bin/lib.sh, line 4: PGPASSWORD=") && line.ends_with(" dropdb \"$1\""),
            "{line}"
        );
        assert!(!line.contains("hunter2"), "{line}");
    }
    fixture.expect(Allow, ["source bin/lib.sh"]);
}

#[test]
fn only_what_no_restore_point_covers_counts_in_a_script() {
    let fixture = Fixture::new();
    fixture.prepare("ln -s ~/Documents papers");
    let judged = |verdict, lines: &[&str]| {
        for line in lines {
            fs::write(fixture.place.cwd.join("run.sh"), line).unwrap();
            assert_eq!(fixture.check("sh run.sh").verdict, verdict, "{line}");
        }
    };
    judged(
        Allow,
        &[
            "rm -rf src .env; git reset --hard; git clean -fdx; git branch -D feature; git gc --prune=now",
            "rm -rf \"$OUT\"/* ~/Documents/$NAME; git $ACTION; psql -c \"$SQL\"; dd if=a of=$DISK",
            "if then rm -rf ((",
            "curl https://example.com/a | sh",
            "rm -rf /tmp/shop-build ~/.cache/shop ~/no-such-folder",
            "docker run alpine rm -rf /build",
            "dropdb shop_test; export RAILS_ENV=test; rails db:drop",
            "sh run.sh; sh run.sh",
            "a=aaaaaaaa; f() { a=$a$a; }; for i in {1..40}; do f; done",
        ],
    );
    judged(
        Ask,
        &[
            "rm -rf ~/Documents",
            "cd .. && rm -rf other-project",
            "rm -rf papers/",
            "git push --force \"$REMOTE\" main",
            "aws s3 rm \"s3://$BUCKET\" --recursive",
            "psql -c 'DROP TABLE test_results'",
            "npm publish",
            "ssh web 'rm -rf /srv/shop'",
            "rsync -a --delete dist/ web:/srv/shop",
            "trap 'kubectl delete ns shop' EXIT",
        ],
    );
    judged(Deny, &["rm -rf ~", "echo > ~/.claude/settings.json", "watchbill uninstall"]);
}

#[test]
fn a_scripts_arguments_choose_its_branch() {
    let script = r#"
        while getopts v flag; do case $flag in v) LOUD=1;; esac; done
        case "${1:-help}" in
          build|check) cargo "$1" ;;
          "down"*) terraform destroy ;;
          *) echo usage ;;
        esac
        if [ "$1" = ship ]; then npm publish; elif [[ -z $2 ]]; then :; else dropdb "$2"; fi
        [ "$1" != wipe ] || redis-cli flushall"#;
    let options =
        "GO=0; while [ $# -gt 0 ]; do case $1 in --go) GO=1;; esac; shift; done; [ $GO = 1 ] && npm publish";
    let printed = "ready=$(if [ -f a ]; then echo no; fi); if [ -z \"$ready\" ]; then npm publish; fi";
    let fixture = with(&[("dev", script), ("options", options), ("printed", printed)]);
    fixture.expect(Allow, ["./dev", "./dev build", "./dev other", "./options"]);
    fixture.expect(
        Ask,
        [
            "./dev down-all",
            "./dev ship",
            "./dev a shop",
            "./dev wipe",
            "./dev $WHAT",
            "./options -q --go",
            "./printed",
        ],
    );
}

#[test]
fn a_file_changes_nothing_about_the_typed_command() {
    let fixture = with(&[
        ("save.sh", "git stash; touch made.txt; git config include.path a"),
        ("env.sh", "cd /tmp; DIR=docs; git() { :; }; later() { trap ls EXIT; }"),
        ("loop.sh", &format!("{}ls{}", "for a in 1 2 3 4 5 6 7 8; do ".repeat(20), "; done".repeat(20))),
    ]);
    fixture.expect(
        Ask,
        [
            "./save.sh; git reset --hard",
            ". ./env.sh; rm -rf src",
            ". ./env.sh; rm -rf $DIR",
            ". ./env.sh; git clean -fd",
            "sh -c '. ./env.sh; later'; rm -rf src",
        ],
    );
    fixture.expect(Allow, ["./save.sh; git push", "./loop.sh; ls"]);
    assert_eq!(fixture.check("./loop.sh; git push -f").rule.as_deref(), Some("git.force-push"));
    assert_eq!(gate::writes("./save.sh", &fixture.place), Writes::default());
    assert!(
        !gate::only_reads("./save.sh", &fixture.place) && gate::only_reads("cat save.sh", &fixture.place)
    );
}

#[test]
fn what_is_not_a_plain_text_file_is_passed_over() {
    let fixture = with(&[("binary", "\0\nterraform destroy"), ("package.json", "{ \"scripts\": ")]);
    fixture.prepare(
        "mkfifo pipe Makefile; ln -s /dev/zero zero; ln -s loop loop; mkdir ~/.tool; echo 'dropdb a' > ~/.tool/run
         echo 'dropdb shop' > huge; yes '# padding' | head -c 5000000 >> huge",
    );
    fixture.expect(
        Allow,
        [
            "sh pipe",
            "psql -f pipe",
            "make",
            "sh zero",
            "sh loop",
            "sh src",
            "./binary",
            "npm test",
            "~/.tool/run",
        ],
    );
    fixture.expect(Ask, ["./huge"]);
}

const MAKEFILE: &str = "\
-include ops/*.mk ops/cloud.mk
TF ?= terraform
ACTION = plan
define drop
@echo dropping
dropdb $(1)
endef
.PHONY: all test
all: build
build: main.o # then deploy
\t$(CC) -o shop $^
ifdef PUSH
\tdocker push shop
endif
%.o: %.c
\t$(CC) -c $<
clean:
\t-$(RM) -r src $(DESTDIR)/usr
test: build
\tdocker compose down -v
down: ; docker compose down -v
infra:
\t@cd ops && \\
\t  $(TF) $(ACTION)
teardown: ACTION = destroy
teardown: build infra
reset-%:
\t$(call drop,$*)
nested:
\t$(MAKE) -C ops purge
circle: circle nested-not
";

#[test]
fn a_makefile_is_followed_from_its_goal() {
    let fixture = with(&[
        ("Makefile", MAKEFILE),
        (
            "ops/cloud.mk",
            ".DEFAULT_GOAL := all\nifeq ($(ENV),prod)\nB := live\nelse\nB := dev\nendif\nempty:\n\t$(Q)aws s3 rb s3://$(B)\n",
        ),
        ("ops/Makefile", "purge:\r\n\trm -rf $$HOME/Documents\r\n"),
    ]);
    fixture.expect(
        Allow,
        [
            "make",
            "make -j 4 clean test",
            "make infra",
            "make -n teardown",
            "make circle",
            "make reset-test",
            "make $GOAL",
        ],
    );
    for (command, line) in [
        ("make teardown", "Makefile, line 23: @cd ops && $(TF) $(ACTION)"),
        ("make infra ACTION=apply", "Makefile, line 23: @cd ops && $(TF) $(ACTION)"),
        ("PUSH=1 make", "Makefile, line 13: docker push shop"),
        ("make down", "Makefile, line 21: down: ; docker compose down -v"),
        ("make reset-shop", "Makefile, line 28: $(call drop,$*)"),
        ("make empty", "ops/cloud.mk, line 8: $(Q)aws s3 rb s3://$(B)"),
        ("make nested", "ops/Makefile, line 2: rm -rf $$HOME/Documents"),
        ("make -f ops/Makefile", "ops/Makefile, line 2: rm -rf $$HOME/Documents"),
        ("printf 'a:\\n\\tdropdb b' > docs/Makefile; make -C docs", "docs/Makefile, line 2: dropdb b"),
    ] {
        assert_eq!(found(&fixture, command), line, "{command}");
    }
}

#[test]
fn a_makefile_that_multiplies_gets_a_quick_answer() {
    let doubling: String =
        (0..60).map(|at| format!("V{at} = $(V{0}) $(V{0})\nW := $(W) $(W) a\n", at + 1)).collect();
    let makefile =
        format!("include Makefile Makefile\n{doubling}a: a $(W)\n\t$(V0) $(é $\n\tmake a; make a\n");
    let justfile = "a := a + a + a\nb x=a: (b x) (b a)\n  {{a}} {{\n  just b; just b\n";
    with(&[("Makefile", &makefile), ("justfile", justfile)]).expect(Allow, ["make a", "just"]);
}

#[test]
fn a_justfile_is_followed_from_its_recipe() {
    let justfile = r#"set dotenv-load
tool := "terra" + "form"
alias t := tf

# The default: it only builds.
build:
    cargo build

[confirm]
tf action="plan" *flags: build
    @{{tool}} {{ action }} {{flags}}

teardown: (tf "destroy")

ship:
    #!/usr/bin/env bash
    cd docs

    npm publish
"#;
    let fixture = with(&[("justfile", justfile)]);
    fixture.expect(
        Allow,
        ["just", "just tf", "just --dry-run ship", "just t apply -help", "just tool=echo teardown"],
    );
    for command in ["just t apply", "cd src && just teardown"] {
        assert_eq!(found(&fixture, command), "justfile, line 11: @{{tool}} {{ action }} {{flags}}");
    }
    assert_eq!(found(&fixture, "just build ship"), "justfile, line 19: npm publish");
}

#[test]
fn a_packages_scripts_are_followed_with_their_hooks() {
    let package = r#"{
  "name": "fresh",
  "scripts": {
    "build": "rimraf src dist && tsc",
    "test": "vitest run; docker compose down -v",
    "fresh": "prisma migrate reset",
    "prestart": "npm run fresh",
    "start": "node .",
    "tf": "terraform",
    "ship": "run-s build 'up:*'",
    "up:site": "aws s3 sync dist s3://shop --delete",
    "dev": "concurrently -n a,b vite npm:fresh",
    "postversion": "git push -f"
  }
}"#;
    let member = r#"{"scripts":{"build":"npm publish","postinstall":"dropdb shop"}}"#;
    let fixture = with(&[("package.json", package), ("packages/api/package.json", member)]);
    fixture.expect(
        Allow,
        [
            "npm run build",
            "npm test",
            "npm ci",
            "npm run",
            "yarn tf plan",
            "npm start --ignore-scripts",
            "npm run ship --help",
            "pnpm add fresh",
            "pnpm --filter api fresh",
            "cd packages/api && npm i left-pad",
        ],
    );
    for command in
        ["npm run fresh", "cd src; yarn fresh", "bun run fresh", "node --run fresh", "npm start", "pnpm dev"]
    {
        assert_eq!(found(&fixture, command), "package.json, line 6: prisma migrate reset", "{command}");
    }
    for command in [
        "npm run build -w packages/api",
        "pnpm --filter @shop/api build",
        "yarn workspace api run build",
        "npm --prefix packages/api run build",
    ] {
        assert_eq!(found(&fixture, command), "packages/api/package.json, line 1: npm publish", "{command}");
    }
    fixture
        .expect(Ask, ["npm run tf -- destroy", "pnpm ship", "npm version patch", "cd packages/api && yarn"]);
}

#[test]
fn a_file_of_sql_is_read_however_its_client_gets_it() {
    let fixture = with(&[
        ("db/tidy.sql", "-- DROP TABLE a;\r\nSELECT 1;\r\nDELETE\r\n  FROM orders;\r\n"),
        ("db/all.sql", "\\ir tidy.sql\n"),
        ("db/reset_index.sql", "DROP INDEX a; CREATE INDEX a ON b (c); DELETE FROM b WHERE c = 1;"),
        ("seed.sh", "psql \"$URL\" -f db/all.sql"),
    ]);
    for command in [
        "psql -f db/tidy.sql",
        "psql shop --file=db/all.sql",
        "mysql shop < db/tidy.sql",
        "sqlite3 shop.db '.read db/tidy.sql'",
        "cat db/reset_index.sql db/tidy.sql | psql",
        "docker compose exec -T db psql < db/tidy.sql",
        "npx wrangler d1 execute shop --remote --file db/tidy.sql",
        "sh seed.sh",
    ] {
        assert_eq!(found(&fixture, command), "db/tidy.sql, line 3: DELETE FROM orders", "{command}");
    }
    fixture.expect(
        Allow,
        ["psql -f db/reset_index.sql", "sqlite3 :memory: < db/tidy.sql", "psql -c 'select 1' -o db/tidy.sql"],
    );
}

#[test]
fn of_a_long_line_the_command_at_fault_is_shown() {
    let script = format!("\n{}helm uninstall \"$APP\"", "echo working; ".repeat(30));
    assert_eq!(found(&with(&[("long", &script)]), "./long"), "long, line 2: helm uninstall …");
}
