//! Tells a command that can't start from one that runs and fails.

use crate::{base::text, model::completion::Exit};

/// What launchers print when the tool that they were to start is not there. A test's own failed import is not
/// among them: the task may be to write that module.
const NO_TOOL: [&str; 8] = [
    "Missing script: ",
    "ERR_PNPM_NO_SCRIPT",
    "error Command \"",
    "No rule to make target",
    "error: no such command: ",
    "error: Failed to spawn: ",
    "Command not found: ",
    "bundler: command not found",
];

/// The line of its output that says why it could not start, if it could not.
pub fn cannot_start(exit: &Exit, output: &str) -> Option<String> {
    let mut lines = output.lines().map(str::trim).filter(|line| !line.is_empty());
    let why = match exit {
        Exit::NotStarted(cause) => cause,
        // A shell's statuses for a program that it can't find or run.
        Exit::Status(126 | 127) => {
            let is_cause =
                |line: &&str| ["not found", "No such file", "denied"].iter().any(|it| line.contains(it));
            lines.rfind(is_cause).unwrap_or("a program that it needs is missing")
        }
        Exit::Status(1..) => {
            let (first, rest) = (lines.clone().take(8), lines.rev().take(2));
            first.chain(rest).find(|line| names_no_tool(line))?
        }
        _ => return None,
    };
    Some(text::clip(&text::one_line(why), 300))
}

fn names_no_tool(line: &str) -> bool {
    // `python -m` names itself first, and does not quote the module as an ImportError does.
    let by_python = line.split_once(": No module named ").is_some_and(|(_, name)| !name.starts_with('\''));
    by_python
        || line.starts_with("make") && line.ends_with("Error 127")
        || NO_TOOL.iter().any(|it| line.contains(it))
}

/// The line in which a test runner misses a folder that it was told to run. A file that it misses may be the task's
/// to write, but a folder is far more often mistyped.
pub fn missing_folder(output: &str) -> Option<String> {
    let names_one = |line: &&str| {
        let path = [
            "ERROR: file or directory not found: ",
            "ImportError: Start directory is not importable: ",
            "Could not find ",
        ]
        .iter()
        .find_map(|start| line.strip_prefix(start));
        path.is_some_and(|it| !it.contains(' ') && !it.rsplit('/').next().unwrap_or(it).contains('.'))
    };
    output.lines().map(str::trim).find(names_one).map(|line| text::clip(line, 300))
}

/// The script of the project's own that such a line misses. A task may be to write it.
pub fn missing_script(why: &str) -> Option<&str> {
    let path = why.rsplit(": ").nth(1)?;
    let is_installed = |part: &str| ["bin", ".bin", "node_modules"].contains(&part);
    let is_script = path.contains(['/', '.']) && !path.starts_with('/') && !path.split('/').any(is_installed);
    (is_script && !why.contains("denied") && !path.contains(' ')).then(|| path.trim_start_matches("./"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_tool_is_told_from_a_failing_test() {
        for (status, output, cannot) in [
            (127, "sh: 1: pytest: not found", true),
            (126, "sh: 1: ./check: Permission denied", true),
            (1, "/usr/bin/python3: No module named pytest", true),
            (1, "npm error Missing script: \"test\"\nnpm error", true),
            (
                2,
                "pytest\nmake: pytest: No such file or directory\nmake: *** [Makefile:2: test] Error 127",
                true,
            ),
            (1, "ModuleNotFoundError: No module named 'shop.tax'", false),
            (1, "AssertionError: user not found\nFAILED (failures=1)", false),
            (0, "Missing script: a test prints this", false),
        ] {
            assert_eq!(cannot_start(&Exit::Status(status), output).is_some(), cannot, "{output}");
        }
        assert_eq!(cannot_start(&Exit::TimedOut, "sh: 1: x: not found"), None);
    }

    #[test]
    fn a_missing_folder_is_a_mistake_and_a_missing_file_may_not_be() {
        for (output, is_mistake) in [
            ("ERROR: file or directory not found: test/\n\nno tests ran", true),
            ("Could not find '/tmp/a.b/shop/tets'", true),
            ("ERROR: file or directory not found: tests/test_new.py", false),
            ("Could not find the user", false),
        ] {
            assert_eq!(missing_folder(output).is_some(), is_mistake, "{output}");
        }
    }

    #[test]
    fn only_the_projects_own_script_can_be_the_workers_to_write() {
        for (why, script) in [
            ("sh: 1: ./scripts/check.sh: not found", Some("scripts/check.sh")),
            ("bash: tests/new.sh: No such file or directory", Some("tests/new.sh")),
            ("sh: 1: .venv/bin/pytest: not found", None),
            ("sh: 1: pytest: not found", None),
            ("/usr/bin/python3: No module named pytest", None),
        ] {
            assert_eq!(missing_script(why), script, "{why}");
        }
    }
}
