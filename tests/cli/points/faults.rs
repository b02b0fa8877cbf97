//! Odd files, a full disk and a damaged store give a notice, and never a torn point or a stuck agent.

use std::os::unix::net::UnixListener;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, thread};

use serde_json::{Value, json};
use watchbill_estate::sys::faults;

use super::{at_work, newest, rewind};
use crate::world::{World, assert_has, bash, program};

fn notices(world: &World) -> String {
    faults::recent(&world.layout()).into_iter().map(|it| it.message).collect()
}

#[test]
fn a_socket_a_pipe_a_huge_file_and_an_odd_name_stop_nothing() {
    let world = World::new();
    let (mut agent, _) = at_work(&world);
    let _socket = UnixListener::bind(world.repo.join("socket")).unwrap();
    world.sh(
        r#"mkfifo pipe && truncate -s 10G huge && echo odd > "$(printf 'line\nbreak\377')" && mkdir empty"#,
    );
    agent.really(&world, "rm line* && rmdir empty");
    let listed = world.text(&["timeline"]);
    for line in ["socket: it is a socket", "pipe: it is a socket, a pipe", "huge: it is larger"] {
        assert_has(&listed, line);
    }
    rewind(&world, &world.list("timeline").pop().unwrap()["before"].to_string(), &[]);
    assert_eq!(
        world.sh("cat line* && test -d empty && test -p pipe && test -S socket && test -f huge"),
        "odd"
    );
}

#[test]
fn a_file_that_is_being_written_is_saved_whole_or_not_at_all() {
    let world = World::new();
    let (mut agent, _) = at_work(&world);
    let (is_done, file) = (AtomicBool::new(false), world.repo.join("busy"));
    let content = |letter: u8| vec![letter; 3 << 20];
    fs::write(&file, content(b'a')).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| {
            let file = fs::File::options().write(true).open(&file).unwrap();
            for letter in (b'a'..=b'z').cycle().take_while(|_| !is_done.load(Ordering::Relaxed)) {
                // A byte at each end, so that the file is in a state of its own between any two writes.
                std::os::unix::fs::FileExt::write_all_at(&file, &[letter], (3 << 20) - 1).unwrap();
                std::os::unix::fs::FileExt::write_all_at(&file, &[letter], 0).unwrap();
            }
        });
        (0..4).for_each(|_| drop(agent.really(&world, "make --version || true")));
        is_done.store(true, Ordering::Relaxed);
    });
    let mut seen = 0;
    for point in world.list("timeline") {
        let done = rewind(&world, &point["id"].to_string(), &[]);
        if done["skipped"].to_string().contains("kept changing") {
            seen += 1;
        } else if let Ok(bytes) = fs::read(&file) {
            assert!(
                [0, 1, -25].contains(&(i32::from(bytes[(3 << 20) - 1]) - i32::from(bytes[0]))),
                "a torn file"
            );
            seen += 1;
        }
    }
    assert!(seen > 0);
}

#[test]
fn a_change_that_keeps_a_files_size_and_time_is_seen() {
    let world = World::new();
    let (mut agent, _) = at_work(&world);
    for word in ["one", "two", "six", "ten"] {
        let before = newest(&world);
        agent.really(&world, &format!("echo {word} 1<> quick && touch -d 2020-01-01 quick"));
        assert_ne!(newest(&world), before);
    }
}

#[test]
fn a_full_disk_gives_a_notice_and_leaves_the_earlier_points_whole() {
    let world = World::new();
    let (mut agent, point) = at_work(&world);
    let before = super::state(&world);
    world.sh("head -c 5000000 /dev/urandom > noise");
    let mut limited = world.command("sh");
    limited.args(["-c", r#"ulimit -f 2000 && exec "$0" hook claude"#, program()]);
    let output = world.feed(limited, agent.event("PreToolUse", bash("make")).to_string().as_bytes());
    assert_eq!((output.status.code(), output.stdout.len(), newest(&world)), (Some(0), 0, point.clone()));
    assert_has(notices(&world), "No restore point was made of ~/code/shop");
    agent.stop();
    rewind(&world, &point, &[]);
    assert_eq!(super::state(&world), before);
}

#[test]
fn a_damaged_store_is_set_aside_and_new_points_are_made() {
    let world = World::new();
    let (mut agent, _) = at_work(&world);
    world.sh("cd ~/estate/points/* && rm -f points.db-* && head -c 9000 /dev/urandom > points.db");
    assert_eq!(agent.really(&world, "echo x >> notes.txt"), Value::Null);
    assert_has(notices(&world), "are damaged");
    agent.really(&world, "echo y >> notes.txt");
    let before = world.list("timeline").pop().unwrap()["before"].to_string();
    assert_eq!(rewind(&world, &before, &[])["changed"], json!(["notes.txt"]));
}

#[test]
fn an_unreadable_file_or_folder_is_listed_and_a_rewind_leaves_what_is_in_it() {
    let world = World::new();
    let (mut agent, _) = at_work(&world);
    world.sh("chmod 000 src notes.txt");
    // Root reads anything, unless it gives that right up.
    let is_root = world.sh("id -u") == "0";
    let mut hook = world.command(if is_root { "setpriv" } else { "env" });
    hook.args(is_root.then_some("--bounding-set=-dac_override,-dac_read_search")).args([
        program(),
        "hook",
        "claude",
    ]);
    assert!(
        world.feed(hook, agent.event("PreToolUse", bash("make")).to_string().as_bytes()).status.success()
    );
    let point = newest(&world);
    for name in ["src", "notes.txt"] {
        assert_has(world.text(&["timeline"]), &format!("{name}: it could not be read"));
    }
    world.sh("chmod 700 src notes.txt");
    agent.stop();
    let done = rewind(&world, &point, &[]);
    assert_eq!((&done["changed"], done["skipped"].as_array().unwrap().len()), (&json!([]), 2));
    world.sh("test -s src/main.rs && test -s notes.txt");
}
