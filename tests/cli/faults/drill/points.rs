//! Saving, thinning and rewinding, each killed at random moments.

use std::io::Write;
use std::process::Stdio;

use super::{Aim, Dice, kills, was_killed};
use crate::points::{newest, rewind, set_back, state, store};
use crate::world::{World, bash, program};

/// Every file then says which round it is from, so that a torn point shows.
fn work(world: &World, round: u64) {
    world.sh(&format!(
        "rm -rf d{} && mkdir -p d{round} && for n in $(seq 12); do echo {round} | tee f$n > d{round}/f$n; done
         yes {round} | head -c 1500000 > large && git add f1 && git commit -qm {round} && git add f2",
        round.saturating_sub(1),
    ));
}

#[test]
fn a_killed_save_thinning_or_rewind_tears_no_point_and_can_be_run_again() {
    let world = World::new();
    world.sh("echo .watchbill >> .git/info/exclude");
    let (mut agent, mut dice, mut aims) = (world.agent("a"), Dice::new(15), [Aim::millis(40); 3]);
    let (mut known, mut killed) = (Vec::new(), [0; 3]);
    let mut shoot = |which: usize, args: &[&str], input: String, dice: &mut Dice| {
        let mut command = world.command(program());
        let mut child = command
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
        let output = aims[which].shoot(dice, child);
        assert!(was_killed(&output) || output.status.success(), "{output:?}");
        killed[which] += u64::from(was_killed(&output));
        killed
    };
    let project = crate::world::text(&world.session("a")["project"]);
    for round in 1.. {
        work(&world, round);
        let (before, present) = (newest(&world), state(&world));
        shoot(0, &["hook", "claude"], agent.event("PreToolUse", bash("make")).to_string(), &mut dice);
        // A point that it made all the same is whole.
        if newest(&world) != before {
            assert_eq!(world.json(&["rewind", &newest(&world), "--dry-run"])["changed"].to_string(), "[]");
        }
        agent.stop();
        known.push((newest(&world), present.clone()));

        if round % 4 == 0 {
            set_back(&world, 3);
        }
        shoot(1, &["thin-points", &project], String::new(), &mut dice);
        let kept: Vec<_> = world.list("timeline").iter().map(|it| it["id"].to_string()).collect();
        assert_eq!(kept.last(), known.last().map(|it| &it.0));
        known.retain(|it| kept.contains(&it.0));

        let (point, expected) = known[dice.roll(known.len() as u64) as usize].clone();
        let killed = shoot(2, &["rewind", &point, "--yes"], String::new(), &mut dice);
        // Git outlives the rewind that started it, for a moment.
        crate::world::wait_for("git to end", || {
            Some(()).filter(|()| world.sh("find .git -name '*.lock'").is_empty())
        });
        rewind(&world, &point, &[]);
        assert_eq!(state(&world), expected);
        rewind(&world, &known[known.len() - 1].0, &[]);
        assert_eq!(state(&world), present);
        if killed.iter().all(|it| *it >= kills().div_ceil(25)) {
            println!("Restore points: {round} rounds, with {killed:?} saves, thinnings and rewinds killed");
            break;
        }
    }
    assert_eq!(
        store(&world).query_row("PRAGMA integrity_check", (), |row| row.get::<_, String>(0)).unwrap(),
        "ok"
    );
    world.sh("git fsck --no-dangling");
}
