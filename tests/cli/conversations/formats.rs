//! Transcripts that the real CLIs wrote against a scripted model, with their long strings and repeated bookkeeping cut.

use serde_json::json;
use watchbill_core::base::id::SessionId;
use watchbill_core::model::conversation::{PageAt, Part};

use super::{briefs, page};
use crate::world::{World, text};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/transcripts");

fn imported(harness: &str) -> (World, SessionId) {
    let world = World::new();
    world.sh(&format!(
        r#"mkdir -p ~/.{harness} && cp -r '{FIXTURES}/{harness}/.' ~/.{harness} &&
           find ~/.{harness} -name '*.jsonl' -exec sed -i "s|/home/owner|$HOME|g" {{}} + &&
           if [ {harness} = gemini ]; then pwd > ~/.gemini/tmp/shop/.project_root; fi"#
    ));
    world.json(&["import"]);
    let id = text(&world.list("sessions")[0]["id"]).into();
    (world, id)
}

/// The conversation, then its one subagent's, then its title and last words.
fn read(world: &World, id: &SessionId) -> String {
    let own = page(world, id, PageAt::End);
    assert_eq!(own.older, None);
    let lane =
        own.said.iter().find_map(|it| if let Part::Call(call) = &it.part { call.lane.clone() } else { None });
    let of_lane = world.in_window(|it| it.conversation(id.clone(), lane.clone(), PageAt::End)).unwrap();
    let headline = world.in_window(|it| it.headlines()).unwrap().remove(0);
    assert!(!headline.is_unread);

    let found =
        |phrase: &str| world.in_window(|it| it.search_conversations(phrase.to_owned(), None)).unwrap().hits;
    assert!(found("three FILES").iter().any(|hit| hit.lane == lane));
    assert_eq!(found("job number 2").len(), 1);
    assert_eq!(found("bang").len(), 1);
    assert!(!found("deux").is_empty());
    assert_eq!(found("PACKET END"), []);

    let ends = format!("{} | {}", headline.title, headline.last_said.unwrap());
    [briefs(&own).join("\n"), briefs(&of_lane).join("\n"), ends].join("\n--\n")
}

#[test]
fn claude_code() {
    let (world, id) = imported("claude");
    insta::assert_snapshot!(read(&world, &id), @r#"
    > Carry out job number 2.
    Looking.
    echo hi => hi
    false =/> Exit code 1
    Write a.txt => +++ b/a.txt @@ -0,0 +1,2 @@ +one +two
    Edit a.txt => +++ b/a.txt @@ -1,2 +1,2 @@ one -two +deux
    Read a.txt => 1 one 2 deux 3
    Subagent: count => Started in the background.
    All **done**.
    (Agent "count" finished)
    Lane came back.
    > Carry out job number 3.
    sleep 5 => (Bash completed with no output)
    > Also this queued thing
    Slept.
    > Carry out job number 4.
    Half a rep
    (Interrupted.)
    ! echo bang => bang
    Done.
    > /rename My own name
    compacted: Done.
    > /compact
    > Carry out job number 5.
    Done.
    --
    > Count the files
    ls => CLAUDE.md README.md a.txt
    Three files.
    --
    My own name | Done.
    "#);
}

#[test]
fn codex_cli() {
    let (world, id) = imported("codex");
    insta::assert_snapshot!(read(&world, &id), @r#"
    > Carry out job number 2.
    echo hi => hi
    false =/>
    Edit a.txt => +++ b/a.txt @@ -0,0 +1,2 @@ +one +two
    Edit a.txt; cat a.txt => +++ b/a.txt @@ -1,2 +1,2 @@ one -two +deux
    Run a script => 2
    git push --force origin HEAD~5:main; claude --bare =/> Script error: Command blocked by PreToolUse
    watchbill/status =/> Script error: TypeError: tools.mcp__watchbil
    Subagent: count => {"task_name":"/root/count"}
    wait_agent => {"message":"Wait completed.","timed_out":fal
    (A message from count: Three files.)
    All **done**.
    > Carry out job number 3.
    (Interrupted.)
    ! echo bang => bang
    compacted: Done.
    --
    (A message from root, which Codex has encrypted.)
    ls => README.md a.txt
    Three files.
    --
    My own name | All done.
    "#);
}

#[test]
fn gemini_cli() {
    let (world, id) = imported("gemini");
    insta::assert_snapshot!(read(&world, &id), @r#"
    > Carry out job number 2.
    echo hi => hi
    false =/> Exit Code: 1
    write_file a.txt => +++ b/a.txt @@ -0,0 +1,2 @@ +one +two
    replace a.txt => +++ b/a.txt @@ -1,2 +1,2 @@ one -two +deux
    read_file nope.txt =/> File not found: nope.txt
    Subagent: generalist => Subagent 'generalist' finished. Termination
    All **done**.
    > Carry out job number 3.
    (Interrupted.)
    > Carry out job number 4.
    A long story. A long story. A long story. A long story. A long story. A long story. A long story. A long story.
    compacted: The story so far.
    > Carry out job number 5.
    Shorter now.
    ! echo bang => bang
    --
    > Count the files
    ls => README.md a.txt
    complete_task => Output submitted and task completed.
    --
    Carry out job number 2. | Shorter now.
    "#);
}

#[test]
fn pi() {
    let (world, id) = imported("pi");
    insta::assert_snapshot!(briefs(&page(&world, &id, PageAt::End)).join("\n"), @r#"
    > Carry out job number 2.
    Looking.
    echo hi => hi
    false =/> (no output) Command exited with code 1
    write a.txt => +++ b/a.txt @@ -0,0 +1,2 @@ +one +two
    edit a.txt => +++ b/a.txt @@ -1,2 +1,2 @@ one -two +deux
    read nope.txt =/> ENOENT: no such file or directory, access '/
    All **done**.
    > Carry out job number 3.
    (Interrupted.)
    > Carry out job number 4.
    (429: {"message":"Slow down"})
    ! echo bang => bang
    compacted: The story so far.

    <read-files>
    nope.txt
    </read-files>

    <modified-files>
    a.txt
    </modified-files>
    "#);
    assert_eq!(world.in_window(|it| it.headlines()).unwrap()[0].title, "My own name");
    let found = world.in_window(|it| it.search_conversations("exited with".to_owned(), None)).unwrap();
    assert_eq!(found.hits.len(), 1);
    // As Pi's own footer counted them.
    assert_eq!(
        world.json(&["spend", "--days", "36500"])["total"]["tokens"],
        json!({ "input": 6000, "cache_write": 0, "cache_read": 1200, "output": 240 })
    );
}

#[test]
fn a_lane_is_one_of_the_sessions_own_and_never_a_path() {
    for harness in ["claude", "codex", "gemini"] {
        let (world, id) = imported(harness);
        let own = world.sh(&format!("find ~/.{harness} -name '*.jsonl' | grep -v index | sort | head -1"));
        let thread = text(&world.list("sessions")[0]["thread_id"]);
        for lane in
            [own.as_str(), own.trim_end_matches(".jsonl"), &thread, &format!("../../{thread}"), "", "\0"]
        {
            let page = world
                .in_window(|it| it.conversation(id.clone(), Some(lane.to_owned()), PageAt::End))
                .unwrap();
            assert_eq!(briefs(&page), ["(This subagent's transcript is missing.)"], "{harness}: {lane}");
        }
    }
}

#[test]
fn codexs_older_calls_are_joined_to_their_output_too() {
    let world = World::new();
    let mut agent = world.process("t");
    agent.harness = "codex";
    agent.start("startup");
    let item = |payload| json!({ "type": "response_item", "payload": payload });
    let said = |text: &str| item(json!({ "type": "message", "role": "user", "content": [{ "text": text }] }));
    let ran = |id: &str, arguments: &str, output: &str| {
        [
            item(json!({ "type": "function_call", "name": "shell", "call_id": id, "arguments": arguments })),
            item(json!({ "type": "function_call_output", "call_id": id, "output": output })),
        ]
    };
    let lines = [
        [
            said("# AGENTS.md instructions for /shop\n\n<INSTRUCTIONS>\nBe brief.\n</INSTRUCTIONS>"),
            said("<b>Go</b>"),
        ],
        ran(
            "one",
            r#"{"command":["bash","-lc","make"]}"#,
            r#"{"output":"no rule","metadata":{"exit_code":2}}"#,
        ),
        ran("two", r#"{"cmd":"ls"}"#, "Wall time: 0.1 seconds\nProcess exited with code 0\nOutput:\nsrc"),
    ];
    lines.iter().flatten().for_each(|line| agent.append_to_transcript(line));
    let id = text(&world.session("t")["id"]).into();
    assert_eq!(briefs(&page(&world, &id, PageAt::End)), ["> <b>Go</b>", "make =/> no rule", "ls => src"]);
}
