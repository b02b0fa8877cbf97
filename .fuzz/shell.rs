//! Any text gets a verdict, with no panic and no hang. Nothing is run, and the disk is not looked at.

#![no_main]

use watchbill_gate::{self as gate, Answer, Place, Readers, Verdict};

fn verdict(command: &str) -> Verdict {
    let place = Place {
        cwd: "/home/user/shop".into(),
        cwd_is_certain: true,
        hides_input: true,
        home: "/home/user".into(),
        protected: vec!["/home/user/.claude/settings.json".into()],
        agents: watchbill_harness::agents(),
        largest_saved: 1_000_000,
        session_began: None,
        protected_branches: vec!["release/*".into()],
        project_rules: Vec::new(),
    };
    // Every script, Makefile and package.json holds the same text.
    let text = command.to_owned();
    let readers = Readers { git: Box::new(|_| Some(Default::default())), files: Box::new(move |_| Some(text.clone())) };
    let script = gate::read(command, &place, Some(&place.cwd), Some(readers));
    gate::written(&script);
    gate::judge(gate::concerns(&script, &place), |_| Answer::Unknown, |_| None).verdict
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A shell runs the first line before it reads the next, so nothing later may hide it.
    assert_ne!(verdict(&format!("git push -f\n{text}")), Verdict::Allow);
});
