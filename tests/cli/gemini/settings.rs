use std::path::PathBuf;

use serde_json::{Value, json};

use crate::world::{World, assert_has, program, text};

const INIT: &[&str] = &["init", "--harness", "gemini"];
const SETTINGS: &[&str] = &[
    "",
    "// Mine\n{}\n",
    "{ /* nothing yet */ }",
    "{\n  // \"theme\": \"dark\",\n}\n",
    "{\"url\":\"http://a/*b*/\" /* é, */}",
    "{\n  \"hooks\": { // none, yet\n  },\n  \"mcpServers\": {\n    \"db\": {} // ours, too  \n  } // last\n}\n",
    "\u{feff}{\r\n\t\"hooks\": {\r\n\t\t\"AfterAgent\": [ /* off */ ] // why\r\n\t}\r\n\t/* end */\r\n}",
];

fn file(world: &World) -> PathBuf {
    world.home.join(".gemini/settings.json")
}

fn finding(world: &World, name: &str) -> Option<Value> {
    let checkup: Value = serde_json::from_slice(&world.run(&["doctor", "--json"]).stdout).unwrap();
    checkup["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).cloned()
}

#[test]
fn comments_stay_through_installing_and_uninstalling_restores_every_byte() {
    let world = World::bare("shop");
    for original in SETTINGS {
        world.write(file(&world), original);
        world.json(INIT);
        let installed = world.read(file(&world));
        let mut rest = installed.chars();
        assert!(original.chars().all(|kept| rest.any(|it| it == kept)), "{original:?} became {installed:?}");
        assert_eq!(world.json(INIT)["changed"], json!([]), "{installed}");
        world.json(&["uninstall"]);
        assert_eq!(&world.read(file(&world)), original);
    }
}

#[test]
fn comments_written_after_installing_survive_uninstalling() {
    let world = World::bare("shop");
    world.json(INIT);
    let installed = world.read(file(&world));
    let edited = installed.replace("\"AfterTool\"", "// one\n\"AfterTool\"");
    world.write(file(&world), &edited.replace("\"mcpServers\"", "// two\n\"mcpServers\""));
    world.json(&["uninstall"]);
    let left = world.read(file(&world));
    assert_eq!(left.split_whitespace().collect::<String>(), "{\"hooks\":{//one}//two}", "{left}");
    assert_eq!(world.json(INIT)["changed"], json!([file(&world)]));
}

#[test]
fn its_variable_moves_the_file_and_timeouts_are_in_milliseconds() {
    let world = World::bare("shop");
    let elsewhere = world.home.join("elsewhere");
    world.command(program()).env("GEMINI_CLI_HOME", &elsewhere).args(INIT).output().unwrap();
    let settings: Value = serde_json::from_str(&world.read(elsewhere.join(".gemini/settings.json"))).unwrap();
    assert_eq!(settings["hooks"]["BeforeTool"][0]["hooks"][0]["timeout"], 3_600_000);
    assert_eq!(settings["mcpServers"]["watchbill"]["args"], json!(["mcp"]));
    assert!(!file(&world).exists());
}

#[test]
fn a_trailing_comma_is_refused_as_gemini_refuses_it() {
    let world = World::bare("shop");
    let broken = "/* one\ntwo */ {\n\"a\": 1,\n}";
    world.write(file(&world), broken);
    assert_has(text(&world.refusal(INIT)["message"]), "trailing comma at line 4");
    assert_eq!(world.read(file(&world)), broken);
}

#[test]
fn doctor_names_hooks_that_are_turned_off_and_a_folder_that_is_not_trusted() {
    let world = World::bare("shop");
    world.write(file(&world), "{\"hooksConfig\": {\"enabled\": false}}");
    world.json(INIT);
    assert_has(finding(&world, "gemini hooks").unwrap().to_string(), "hooksConfig.enabled");
    let (repo, beside) = (world.repo.to_str().unwrap(), world.repo.with_file_name("other"));
    let beside = beside.to_str().unwrap();
    for (rules, is_trusted) in [
        (json!({ beside: "TRUST_FOLDER" }), false),
        (json!({ beside: "TRUST_PARENT" }), true),
        (json!({ "/": "TRUST_FOLDER", repo: "DO_NOT_TRUST" }), false),
    ] {
        world.write(world.home.join(".gemini/trustedFolders.json"), &rules.to_string());
        assert_eq!(finding(&world, "gemini folder trust").is_none(), is_trusted, "{rules}");
    }
}
