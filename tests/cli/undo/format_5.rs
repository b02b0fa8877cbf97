//! What format 5 saved, in a folder for each request, can still be brought back.

use std::fs;

use serde_json::json;

use super::{RESET, Shop};

#[test]
fn work_that_format_5_saved_is_taken_up_and_undone() {
    let mut shop = Shop::new();
    let tip = shop.world.sh("git switch -qc idea && git commit -q --allow-empty -m Idea && git rev-parse HEAD && git switch -q main");
    shop.world.sh(
        "echo staged > new && git add new && echo mine > README.md && chmod 755 README.md && ln -s new link",
    );
    let (before, entry, root) =
        (shop.state(), shop.world.sh("git ls-files --stage new"), shop.world.repo.clone());
    let name = |text: &str| json!({ "Unix": text.as_bytes() });
    let at = |file: &str| name(root.join(file).to_str().unwrap());
    let manifest = json!({
        "root": root,
        "nodes": [
            [at("README.md"), { "File": { "mode": 0o755, "start": 0, "length": 5 } }],
            [at("link"), { "Link": name("new") }],
            [at("never"), "Missing"],
            [at("new"), { "File": { "mode": 0o644, "start": 5, "length": 7 } }],
        ],
        "indexes": [{ "checkout": root, "names": [name("new")], "entries": [name(&entry)], "intended": [] }],
        "tips": [{ "repository": root, "holder": { "Ref": "refs/heads/idea" }, "commit": tip, "bases": [] }],
        "packs": [root, root],
    });
    shop.world.sh("mkdir ~/kept && printf 'mine\\nstaged\\n' > ~/kept/content
        printf 'idea\\n^main\\n' | git pack-objects -q --revs --stdout > ~/kept/0.pack
        git rev-parse :new | git pack-objects -q --revs --stdout > ~/kept/1.pack");
    fs::write(shop.world.home.join("kept/manifest.json"), manifest.to_string()).unwrap();
    shop.run(RESET);
    shop.world.sh(
        "rm link && git branch -qD idea && git reflog expire --expire=now --all && git gc -q --prune=now",
    );
    let (after, request) = (shop.state(), shop.last());

    let folder = format!("~/estate/undo/{}", request.id);
    shop.world.sh(&format!(
        "rm -r ~/estate/points && mkdir -p {folder} && mv ~/kept {folder}/{}",
        request.saved.unwrap().snapshot
    ));
    let database = rusqlite::Connection::open(shop.world.layout().database()).unwrap();
    database.execute("UPDATE approvals SET doc = json_remove(doc, '$.saved.points')", ()).unwrap();
    for expected in [&before, &after, &before] {
        shop.undo().unwrap();
        assert_eq!(shop.state(), *expected);
    }
    assert!(!shop.world.layout().estate.join("undo").exists());
}
