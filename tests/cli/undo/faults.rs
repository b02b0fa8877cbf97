//! Saved work through a clock's jump, a move and a restore.

use std::fs;

use serde_json::json;
use watchbill_core::base::time::{DAY, Timestamp};

use super::{RESET, Shop};
use crate::faults::clock::{FORWARD, set_clock};
use crate::world::{assert_has, text};

fn days_ago(days: u32) -> Timestamp {
    Timestamp::from_unix_millis(watchbill_estate::now().unix_millis() - (DAY * days).as_millis() as i64)
        .unwrap()
}

impl Shop {
    fn rename(&mut self, name: &str) {
        let to = self.world.repo.with_file_name(name);
        fs::rename(&self.world.repo, &to).unwrap();
        self.world.repo = to;
    }

    fn points(&self) -> usize {
        self.world.text(&["upkeep"]);
        self.world.list("timeline").len()
    }
}

#[test]
fn a_jump_forward_deletes_no_saved_work_and_no_activity_until_it_has_lasted_a_day() {
    let mut shop = Shop::new();
    shop.world.write("README.md", "mine");
    shop.run(RESET);
    let points = shop.points();
    set_clock(&shop.world, FORWARD);
    crate::points::set_back(&shop.world, 1461);
    let old_events = || {
        shop.world.text(&["upkeep"]);
        let db = rusqlite::Connection::open(shop.world.layout().database()).unwrap();
        let sql = "SELECT count(*) FROM events WHERE at < ? AND text LIKE '%git reset%'";
        db.query_row(sql, [days_ago(365).to_string()], |row| row.get::<_, i64>(0)).unwrap()
    };
    assert_eq!(shop.points(), points);
    assert_ne!(old_events(), 0);

    let hours_ago = |hours| days_ago(1).plus(DAY - DAY / 24 * hours);
    let lasted = json!({ "seen": hours_ago(2), "leap": { "from": days_ago(1461), "to": days_ago(1) } });
    fs::write(shop.world.layout().estate.join("clock.json"), lasted.to_string()).unwrap();
    assert_eq!((shop.points(), old_events()), (1, 0));
}

#[test]
fn saved_work_follows_its_project_through_each_move() {
    let mut shop = Shop::new();
    shop.world.sh(
        "git commit -q --allow-empty -m Idea && echo staged > new && git add new && echo mine > README.md",
    );
    let before = shop.state();
    shop.run("git reset --hard HEAD~1");
    let after = shop.state();
    for (name, expected) in [("store", before), ("market", after)] {
        shop.rename(name);
        assert_has(shop.undo().unwrap_err().message, "is gone");
        shop.world.list("ledger");
        shop.undo().unwrap();
        assert_eq!(shop.state(), expected);
        assert_eq!(shop.world.sh("ls .."), name);
    }
}

#[test]
fn the_command_that_puts_a_remote_back_follows_a_move() {
    let mut shop = Shop::new();
    let old = shop.world.sh("git init -q --bare ../hub && git remote add origin ../hub
        git commit -q --allow-empty -m Theirs && git push -qu origin main && git rev-parse HEAD");
    shop.world.sh("git commit -q --amend --allow-empty -m Mine");
    shop.run("git push --force");
    shop.rename("store");
    shop.world.list("ledger");
    shop.world.sh(&shop.last().saved.unwrap().commands[0]);
    assert_eq!(shop.world.sh("git -C ../hub rev-parse main"), old);
}

#[test]
fn work_saved_since_a_restored_backup_still_expires() {
    let mut shop = Shop::new();
    let backup = text(&shop.world.json(&["backup"])["path"]);
    for _ in 0..2 {
        shop.world.write("README.md", "mine");
        shop.run(RESET);
    }
    shop.world.json(&["restore", &backup]);
    assert!(shop.points() > 2);
    crate::points::age(&shop.world, 8);
    assert_eq!(shop.points(), 1);
}
