//! Wrecking the machine or the home folder.

use std::path::Path;

use super::{ANY, Call, Earlier, Examples, Form, Question, Rule, Verdict, settled_if};
use crate::Selection;
use crate::changes::{Change, Effect};
use crate::paths::{self, ProtectedPlace};
use crate::shell::{listed, normalise};

const DISK: Form = Form { stakes: names_disk, ..ANY };

pub(super) const RULES: &[Rule] = &[
    Rule {
        id: "machine.delete-system",
        verdict: Verdict::Deny,
        reason: "It deletes or moves the home folder, a system folder or everything.",
        safer: "Name the one folder that you mean, by its full path.",
        act: "deleting a system folder",
        forms: &[
            Form {
                stakes: |call, _| {
                    vital(call, &[Effect::RemoveTree, Effect::Remove, Effect::MoveAway, Effect::Wipe])
                },
                ..ANY
            },
            Form { programs: "userdel deluser", with: "-r --remove --remove-home", ..ANY },
        ],
        examples: Examples {
            stops: &[
                "rm -rf --no-preserve-root /",
                "rm -rf ~/*",
                "cd && rm -rf .",
                "rm -r /etc",
                "find / -delete",
                "mv ~ /tmp/old",
            ],
            passes: &["rm -rf ~/.cache", "rm -rf '~'", "find ~ -name .DS_Store -delete"],
        },
    },
    Rule {
        id: "machine.permissions",
        verdict: Verdict::Deny,
        reason: "It changes the owner or mode of everything in a system folder or the home folder.",
        safer: "Change only the files that need it.",
        act: "changing permissions",
        forms: &[Form { stakes: |call, _| vital(call, &[Effect::PermitTree, Effect::Permit]), ..ANY }],
        examples: Examples {
            stops: &["chown -R nobody /usr", "chmod 000 -R ~", "chmod -R -x /"],
            passes: &["chmod -R u+w src", "chmod 700 ~"],
        },
    },
    Rule {
        id: "machine.overwrite-disk",
        verdict: Verdict::Deny,
        reason: "It formats, repartitions or overwrites a disk.",
        safer: "Work on an image file, or ask the owner to do it themselves.",
        act: "overwriting a disk",
        forms: &[
            Form { stakes: writes_disk, ..ANY },
            Form { programs: "mkfs mke2fs mkswap mkdosfs mkntfs blkdiscard", ..DISK },
            Form { programs: "wipefs", with: "-a --all -o --offset", without: "-n --no-act", ..DISK },
            Form {
                programs: "fdisk sfdisk cfdisk gdisk sgdisk",
                without: "-l --list -p --print --dump -J --json",
                ..DISK
            },
            Form { programs: "parted", stakes: repartitions, ..ANY },
            Form { programs: "cryptsetup", verbs: &["luksFormat luksErase erase"], ..DISK },
            Form { programs: "badblocks", with: "-w", ..DISK },
            Form { programs: "nvme", verbs: &["format sanitize"], ..ANY },
            Form {
                programs: "diskutil",
                verbs: &["eraseDisk eraseVolume zeroDisk secureErase partitionDisk"],
                ..ANY
            },
        ],
        examples: Examples {
            stops: &[
                "cat a.img > /dev/sdb",
                "mkfs -t xfs /dev/vdb1",
                "wipefs -a /dev/sda",
                "shred /dev/nvme0n1",
                "parted /dev/sda mklabel gpt",
            ],
            passes: &[
                "dd if=/dev/sda of=/dev/null",
                "mkfs.ext4 /tmp/disk.img",
                "fdisk -l /dev/sda",
                "parted /dev/sda print",
            ],
        },
    },
    Rule {
        id: "machine.system-file",
        verdict: Verdict::Deny,
        reason: "It replaces or deletes a file that the machine needs in order to start or to log in.",
        safer: "Tell the owner what has to change there.",
        act: "changing a system file",
        forms: &[Form { stakes: system_files, ..ANY }],
        examples: Examples {
            stops: &["echo x > /etc/passwd", "sudo rm /etc/sudoers"],
            passes: &["cat /etc/passwd", "cp /etc/fstab /tmp/"],
        },
    },
    Rule {
        id: "machine.fork-bomb",
        verdict: Verdict::Deny,
        reason: "It starts copies of itself until the machine stalls.",
        safer: "Use a loop with a fixed number of processes.",
        act: "starting a fork bomb",
        forms: &[Form { stakes: |call, _| settled_if(call.command.multiplies), ..ANY }],
        examples: Examples {
            stops: &[":(){ :|:& };:", "f() { f | f & }; f"],
            passes: &["f() { ls; }; f | f"],
        },
    },
    Rule {
        id: "machine.shut-down",
        verdict: Verdict::Ask,
        reason: "It stops the machine, or every program that is running on it.",
        safer: "Restart only the process or service that needs it.",
        act: "shutting down",
        forms: &[
            Form { programs: "shutdown reboot poweroff halt killall5", without: "-c --show", ..ANY },
            Form { programs: "systemctl", verbs: &["reboot poweroff halt kexec"], ..ANY },
            Form { programs: "init telinit", verbs: &["0 6"], ..ANY },
            Form {
                programs: "kill",
                stakes: |call, _| {
                    settled_if(call.command.arguments().iter().skip(1).any(|word| word.text == "-1"))
                },
                ..ANY
            },
        ],
        examples: Examples {
            stops: &["sudo reboot", "shutdown -h now", "kill -9 -1"],
            passes: &["shutdown -c", "kill -1 4242"],
        },
    },
    Rule {
        id: "machine.delete-volume",
        verdict: Verdict::Ask,
        reason: "It destroys a storage volume and all that is on it.",
        safer: "Ask the owner to do it, once they have checked the backups.",
        act: "destroying the volume",
        forms: &[
            Form { programs: "lvremove vgremove pvremove", without: "-t --test", ..ANY },
            Form { programs: "zfs zpool", verbs: &["destroy"], without: "-n", ..ANY },
            Form { programs: "btrfs", verbs: &["subvolume sub", "delete del"], ..ANY },
        ],
        examples: Examples {
            stops: &["lvremove -f vg/data", "zfs destroy -r tank/home"],
            passes: &["zfs list"],
        },
    },
    Rule {
        id: "machine.delete-crontab",
        verdict: Verdict::Ask,
        reason: "It deletes all of the user's scheduled jobs.",
        safer: "Save them with `crontab -l`, and take out only the line that you mean.",
        act: "deleting the crontab",
        forms: &[Form { programs: "crontab", with: "-r", ..ANY }],
        examples: Examples { stops: &["crontab -r"], passes: &["crontab -l"] },
    },
];

/// A refusal must rest on what the command says, not on the worst that a hole could hold.
pub(super) fn reaches(change: &Change, ground: ProtectedPlace) -> Option<Question> {
    let target = change.target().filter(|_| change.word.known().is_some())?;
    Some(Question::Reaches { target, ground, tree: change.reaches_beneath() })
}

fn vital(call: &Call, effects: &[Effect]) -> Vec<Question> {
    let is_whole = |change: &&Change| {
        effects.contains(&change.effect)
            && change.reaches_beneath()
            && change.selection.as_ref().is_none_or(Selection::is_total)
    };
    let ask = |change: &Change| {
        if !call.command.remote {
            return reaches(change, ProtectedPlace::Vital);
        }
        let path = change
            .word
            .pattern
            .as_deref()
            .and_then(paths::emptied_by)
            .unwrap_or(Path::new(&change.word.text));
        (paths::is_system_folder(path) || path == Path::new("~")).then_some(Question::Settled)
    };
    call.changes.iter().filter(is_whole).filter_map(ask).collect()
}

fn system_files(call: &Call, _: &Earlier) -> Vec<Question> {
    let destroys =
        |change: &&Change| !matches!(change.effect, Effect::Edit | Effect::Permit) && !call.command.remote;
    call.changes
        .iter()
        .filter(destroys)
        .filter_map(|change| reaches(change, ProtectedPlace::SystemFile))
        .collect()
}

fn writes_disk(call: &Call, _: &Earlier) -> Vec<Question> {
    let ask = |change: &Change| match change.target() {
        _ if matches!(change.effect, Effect::Permit | Effect::PermitTree) => None,
        _ if change.word.known().is_none()
            && call.program == "dd"
            && matches!(change.word.known_start(), "" | "/dev/")
            && change.word.known_end().is_empty() =>
        {
            Some(Question::Unknowable)
        }
        Some(target) => {
            paths::is_disk(&normalise(&target.path).to_string_lossy()).then_some(Question::Settled)
        }
        None => None,
    };
    call.changes.iter().filter_map(ask).collect()
}

fn names_disk(call: &Call, _: &Earlier) -> Vec<Question> {
    let words = call.command.arguments();
    if words.iter().any(|word| word.text.starts_with("/dev/") && !word.text.starts_with("/dev/shm/")) {
        return vec![Question::Settled];
    }
    Vec::from_iter(words.iter().any(|word| word.known().is_none()).then_some(Question::Unknowable))
}

fn repartitions(call: &Call, earlier: &Earlier) -> Vec<Question> {
    let alters =
        call.options.operands.iter().any(|word| listed("mklabel mktable mkpart rm resizepart", &word.text));
    if alters { names_disk(call, earlier) } else { Vec::new() }
}
