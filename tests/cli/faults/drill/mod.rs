//! SIGKILL at random moments. `DRILL_KILLS` sets the length, and `DRILL_SEED` the choices and the delays.
//!
//! A seed does not fix what the scheduler does, so each check holds for every order of events.

mod large;
mod migration;
mod points;
mod window;
mod writers;

use std::process::{Child, Output};
use std::{env, os::unix::process::ExitStatusExt, thread, time::Duration};

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// Among the writers. The slower drills take a share of it.
fn kills() -> u64 {
    setting("DRILL_KILLS", 200)
}

struct Dice(u64);

impl Dice {
    fn new(stream: u64) -> Self {
        Self(setting("DRILL_SEED", 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ stream.wrapping_mul(0x2545_f491))
    }

    fn roll(&mut self, sides: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) % sides
    }
}

/// How long an operation takes, learnt from which kills come too late. So on any machine, under any load, the
/// kills are spread from its start to past its end.
#[derive(Clone, Copy)]
struct Aim {
    span: Duration,
    has_missed: bool,
}

impl Aim {
    fn millis(first_guess: u64) -> Self {
        Self { span: Duration::from_millis(first_guess), has_missed: false }
    }

    fn pause(&self, dice: &mut Dice) {
        thread::sleep(self.span.mul_f64(dice.roll(10_000) as f64 / 10_000.0));
    }

    /// It doubles until the first miss, and then settles where three kills in four land.
    fn learn(&mut self, has_landed: bool) {
        self.has_missed |= !has_landed;
        let growth = if self.has_missed { 1.1 } else { 2.0 };
        self.span = self.span.mul_f64(if has_landed { growth } else { 0.75 });
    }

    fn shoot(&mut self, dice: &mut Dice, mut child: Child) -> Output {
        self.pause(dice);
        child.kill().unwrap();
        let output = child.wait_with_output().unwrap();
        self.learn(was_killed(&output));
        output
    }
}

fn was_killed(output: &Output) -> bool {
    output.status.signal() == Some(9)
}
