//! Migration tools and frameworks that reset a database or take migrations back.

use super::{Call, Earlier, Examples, Question, Rule, Verdict, settled_if, tool};

pub(super) const RULES: &[Rule] = &[
    Rule {
        id: "data.reset",
        verdict: Verdict::Ask,
        reason: "It drops or empties the application's database.",
        safer: "Apply only the pending migrations, or work on a test database.",
        act: "resetting the database",
        forms: &[
            tool("prisma", "migrate reset"),
            tool("prisma", "db push").with("--force-reset --accept-data-loss"),
            tool(
                "rails rake",
                ".. db:drop*|db:reset*|db:purge*|db:truncate_all|db:schema:load*|db:structure:load|\
                 db:migrate:reset|db:seed:replant",
            )
            .when(outside_tests),
            tool("manage.py django-admin django", "flush|reset_db|reset_schema"),
            tool("artisan", "migrate:fresh|migrate:refresh|migrate:reset|db:wipe").when(outside_tests),
            tool("console", "doctrine:database:drop|doctrine:schema:drop|d:d:d").when(outside_tests),
            tool("console", "doctrine:fixtures:load").without("--append").when(outside_tests),
            tool("mix", ".. ecto.drop*|ecto.reset*").when(outside_tests),
            tool("rails", "runner|r *.delete_all*|*.destroy_all*|*drop_table*").when(sweeps),
            tool("manage.py django-admin", "shell|shell_plus *.all().delete()*"),
            tool("artisan", "tinker *::truncate()*"),
            tool("flyway", ".. clean"),
            tool("mvn mvnw gradle gradlew", ".. flyway:clean|*flywayClean|liquibase:dropAll"),
            tool("liquibase", "dropAll|drop-all"),
            tool("sequelize sequelize-cli", "db:drop|db:seed:undo:all"),
            tool(
                "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm",
                "schema:drop|schema:fresh|migration:fresh",
            ),
            tool("drizzle-kit", "drop"),
            tool("drizzle-kit", "push*").with("--force"),
            tool("diesel sqlx", "database|db drop|reset"),
            tool("cargo", "sqlx database|db drop|reset"),
            tool("supabase wp", "db reset|drop|clean, site empty"),
            tool("supabase", "stop").with("--no-backup"),
            tool("dotnet", "ef database drop"),
            tool("dbmate migrate", "drop"),
            tool("atlas", "schema clean"),
            tool("sea-orm-cli", "migrate fresh|refresh|reset"),
            tool("drush", "sql-drop|sql:drop"),
            tool(
                "npm pnpm yarn bun make just",
                "db:drop|db:reset|db:wipe|db-drop|db-reset, run db:drop|db:reset|db:wipe",
            )
            .when(outside_tests),
        ],
        examples: Examples {
            stops: &[
                "pnpm dlx prisma@latest db push --force-reset",
                "yarn prisma migrate reset",
                "bundle exec rake db:create db:schema:load",
                "uv run python manage.py flush --noinput",
                "./vendor/bin/sail artisan db:wipe",
                "flyway -url=jdbc:h2:shop clean",
            ],
            passes: &[
                "npx prisma migrate dev --name reset",
                "RAILS_ENV=test bin/rails db:reset",
                "python manage.py migrate",
                "php artisan migrate:status",
                "pnpm add prisma",
            ],
        },
    },
    Rule {
        id: "data.roll-back",
        verdict: Verdict::Ask,
        reason: "It takes migrations back, which drops the tables and columns that they made.",
        safer: "Write a new migration that goes forward, or take a dump first.",
        act: "rolling back migrations",
        forms: &[
            tool("rails rake", ".. db:rollback*|db:migrate:down*|db:migrate:redo*, db:migrate VERSION=0")
                .when(outside_tests),
            tool("manage.py django-admin django", "migrate * zero").without("--fake --plan"),
            tool("artisan", "migrate:rollback").when(outside_tests),
            tool("alembic flask", "downgrade, db downgrade").without("--sql"),
            tool("mix", "ecto.rollback").when(outside_tests),
            tool("flyway", "undo"),
            tool("liquibase", "rollback|rollbackCount|rollback-count|rollbackToDate|rollback-to-date"),
            tool("knex", "migrate:rollback|migrate:down"),
            tool("sequelize sequelize-cli", "db:migrate:undo*"),
            tool(
                "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm",
                "migration:revert|migration:down",
            ),
            tool("diesel sqlx supabase sea-orm-cli", "migration|migrate revert|redo|down"),
            tool("cargo", "sqlx migrate revert"),
            tool("dbmate migrate", "down|rollback"),
            tool("goose", ".. down|down-to|reset|redo").without("-t --text"),
            tool("dotnet", "ef database update 0"),
        ],
        examples: Examples {
            stops: &[
                "poetry run alembic -c a.ini downgrade base",
                "npx knex migrate:rollback --all",
                "./manage.py migrate shop zero",
            ],
            passes: &[
                "alembic downgrade a:b --sql",
                "php artisan migrate:rollback --pretend",
                "diesel migration run",
            ],
        },
    },
];

fn sweeps(call: &Call, earlier: &Earlier) -> Vec<Question> {
    if call.says(".. *.where(*") { Vec::new() } else { outside_tests(call, earlier) }
}

/// A test database is rebuilt by every run of the tests.
fn outside_tests(call: &Call, _: &Earlier) -> Vec<Question> {
    let mut settings = call.command.environment.iter().chain(call.command.arguments());
    settled_if(!settings.any(|word| {
        matches!(word.text.split_once('='), Some((name, "test" | "testing")) if name.ends_with("_ENV") || name == "--env")
    }))
}
