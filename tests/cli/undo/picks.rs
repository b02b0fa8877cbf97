//! A card names the files that a command takes, and no others.

use serde_json::Value;
use watchbill_core::model::loss::Loss;

use super::Shop;
use crate::approvals::{card, press};

/// Three untracked files in `lib`, and a copy of them as `../clean/lib`.
fn shop() -> Shop {
    let shop = Shop::new();
    shop.world.sh("mkdir -p lib/deep ../clean && seq 3 > lib/new.js && seq 9000 > lib/big.js && seq 2 > lib/deep/old.bak
        touch -t 202001010000 lib/deep/old.bak && cp -a lib ../clean/");
    shop
}

fn names(loss: &Loss) -> Vec<&str> {
    loss.files.iter().map(|it| it.path.as_str()).collect()
}

/// The command is refused, and never run.
fn shown(shop: &mut Shop, command: &str) -> Loss {
    shop.agent.begin_shell(command);
    let loss = card(&shop.world).loss.unwrap();
    press(&shop.world, &shop.window, false, None);
    shop.agent.reply();
    loss
}

#[test]
fn find_is_charged_with_what_its_tests_pick() {
    let mut shop = shop();
    for (command, lost) in [
        ("find lib -type f -mtime +30 -delete", "lib/deep/old.bak"),
        ("find lib -regex '.*[.]bak' -delete", "lib/deep/old.bak"),
        ("find lib -name '*.js' -size +20k -delete", "lib/big.js"),
        ("find ./lib/ -mindepth 1 -type d -print0 | xargs -0 rm -r", "lib/deep/old.bak"),
        ("find lib -size +20k -type f -exec rm {} +", "lib/big.js"),
    ] {
        let loss = shop.undoes(command);
        assert_eq!((names(&loss), loss.unmeasured.len()), (vec![lost], 0), "{command}");
    }
    assert_eq!(shop.agent.shell("find lib -size +900k -delete"), Value::Null);
}

#[test]
fn where_the_files_cannot_be_told_none_is_named_and_all_are_saved() {
    let mut shop = shop();
    for command in [
        "find lib -type f | grep big | xargs rm",
        "find lib -type f -exec grep -q 8999 {} ';' -delete",
        "find lib -size +20k -type f -fprint ../listed -delete",
    ] {
        assert_eq!(names(&shown(&mut shop, command)), [""; 0], "{command}");
        shop.world.sh("test ! -e ../listed");
        assert_eq!(shop.undoes(command).unmeasured, ["which files it picks"]);
    }
}

#[test]
fn rsync_is_charged_with_neither_what_it_excludes_nor_what_its_source_has() {
    let mut shop = shop();
    for same in ["rsync -a --delete ../clean/lib/ lib/", "rsync -a --delete ../clean/lib ."] {
        assert_eq!(shop.agent.shell(same), Value::Null, "{same}");
    }
    shop.world.sh("cd ../clean/lib && rm -r new.js deep && echo other > big.js");
    for (options, lost) in [
        ("", &["lib/big.js", "lib/deep/old.bak", "lib/new.js"][..]),
        ("--exclude new.js", &["lib/big.js", "lib/deep/old.bak"]),
        ("--exclude=deep/ --include /big.js --exclude '*.js'", &["lib/big.js"]),
        ("--exclude new.js --delete-excluded", &["lib/big.js", "lib/deep/old.bak", "lib/new.js"]),
        ("--exclude-from ../list", &[]),
    ] {
        let command = format!("rsync -a --delete {options} ../clean/lib/ lib/");
        assert_eq!(names(&shown(&mut shop, &command)), lost, "{command}");
    }
    // The source will not be as it is now.
    shop.world.sh("cp -a lib ../clean/");
    assert!(shown(&mut shop, "make -C ../clean && rsync -a --delete ../clean/lib/ lib/").saves_work);
}

#[test]
fn work_that_is_stashed_and_dropped_in_one_command_is_named_and_comes_back() {
    let mut shop = shop();
    shop.world.sh("echo older >> README.md && git stash -q && echo mine >> README.md");
    let loss = shop.undoes("git stash -q && git stash drop -q");
    assert_eq!((names(&loss), loss.commits.len(), loss.unmeasured.len()), (vec!["README.md"], 0, 0));
    assert_eq!(shop.undoes("git stash -qu && git stash drop -q").file_count, 4);
    let loss = shown(&mut shop, "git stash -q && git stash drop 'stash@{1}'");
    assert_eq!((loss.file_count, loss.commits.len()), (0, 1));
}
