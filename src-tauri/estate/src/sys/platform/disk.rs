//! Refuses a disk that other machines share. SQLite's write-ahead log needs shared memory, which those do not give.

use std::path::Path;

use watchbill_core::{Code, Result};

/// `path` need not exist yet.
pub(crate) fn must_be_local(path: &Path) -> Result<()> {
    let Some(kind) = path.ancestors().find_map(|it| system::network_kind(it).ok()).flatten() else {
        return Ok(());
    };
    Err(Code::Unsupported.because(
        format!("{} is on a network file system ({kind}), where SQLite can lose data.", path.display()),
        "Set WATCHBILL_HOME to a folder on a local disk, move any estate there, and run `watchbill init`.",
    ))
}

#[cfg(target_os = "linux")]
mod system {
    use std::{fs, io, os::unix::fs::MetadataExt, path::Path};

    /// ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS and F2FS, as statfs(2) numbers them. On these a hook asks no more.
    const LOCAL: &[u32] =
        &[0xef53, 0x5846_5342, 0x9123_683e, 0x0102_1994, 0x794c_7630, 0x2fc1_2fc1, 0xf2f5_2010];
    /// Those that are known by their number, even where `/proc` is hidden.
    const NUMBERED: &[(u32, &str)] = &[
        (0x6969, "nfs"),
        (0x517b, "smb"),
        (0xff53_4d42, "cifs"),
        (0xfe53_4d42, "smb2"),
        (0x5346_414f, "afs"),
        (0x6b41_4653, "afs"),
        (0x7375_7245, "coda"),
        (0x00c3_6400, "ceph"),
        (0x0102_1997, "9p"),
        (0x0bd0_0bd0, "lustre"),
        (0x4750_4653, "gpfs"),
        (0x1983_0326, "beegfs"),
        (0x0116_1970, "gfs2"),
        (0x7461_636f, "ocfs2"),
        (0xaad7_aaea, "panfs"),
    ];
    /// Every FUSE file system has one number, so only its name tells sshfs from fuse-overlayfs. A virtual machine's
    /// shared folder is here too: its host is another machine.
    const NAMED: &str = "sshfs rclone s3fs gcsfuse goofys geesefs mountpoint-s3 blobfuse blobfuse2 juicefs \
                         glusterfs ceph ceph-fuse mfs lizardfs seaweedfs daos quobyte alluxio-fuse davfs curlftpfs \
                         smbnetfs gvfsd-fuse kio-fuse pvfs2 wekafs cvfs virtiofs vboxsf vmhgfs vmhgfs-fuse prl_fs \
                         prl_fsd grpcfuse osxfs fakeowner drvfs";

    pub fn network_kind(path: &Path) -> io::Result<Option<String>> {
        let number = rustix::fs::statfs(path)?.f_type as u32;
        Ok(judge(number, || {
            let device = path.metadata().ok()?.dev();
            let device = format!("{}:{}", rustix::fs::major(device), rustix::fs::minor(device));
            Some((device, String::from_utf8_lossy(&fs::read("/proc/self/mountinfo").ok()?).into_owned()))
        }))
    }

    /// `mounts` gives the disk's device, and the table of proc_pid_mountinfo(5).
    fn judge(number: u32, mounts: impl FnOnce() -> Option<(String, String)>) -> Option<String> {
        if LOCAL.contains(&number) {
            return None;
        }
        if let Some((_, name)) = NUMBERED.iter().find(|(known, _)| *known == number) {
            return Some((*name).to_owned());
        }
        let (device, table) = mounts()?;
        let line = table.lines().find(|line| line.split(' ').nth(2) == Some(&device))?;
        let mut fields = line.split_once(" - ")?.1.split(' ');
        let (kind, source) = (fields.next()?, fields.next()?);
        // A FUSE program that gives no type of its own names itself in the source, as `name` or `name#what`.
        let name = if kind == "fuse" { source.split('#').next()? } else { kind.trim_start_matches("fuse.") };
        let is_address = kind.starts_with("fuse")
            && !source.starts_with('/')
            && (source.contains(":/") || source.contains('@') && source.contains(':'));
        (is_address || NAMED.split(' ').any(|it| it == name)).then(|| name.to_owned())
    }

    #[cfg(test)]
    mod tests {
        use super::judge;

        const FUSE: u32 = 0x6573_5546;

        fn is_refused(number: u32, mount: &str) -> bool {
            let table = format!(
                "20 1 0:4 / /far rw - fuse.sshfs me@far: rw\n36 20 0:45 / /a\\040-\\040b rw shared:1 - {mount} rw\n"
            );
            judge(number, || Some(("0:45".to_owned(), table))).is_some()
        }

        #[test]
        fn cluster_and_network_disks_are_refused() {
            for number in [0x6969, 0x0102_1997, 0x0bd0_0bd0, 0x4750_4653, 0x0116_1970] {
                assert!(judge(number, || None).is_some(), "{number:x}");
            }
            for mount in [
                "fuse.sshfs far:",
                "fuse sshfs#far:",
                "fuse.rclone drive:",
                "fuse.glusterfs far:vol",
                "fuse mountpoint-s3",
                "fuse https://far/dav",
                "fuse.new me@far:work",
                "virtiofs share",
            ] {
                assert!(is_refused(FUSE, mount), "{mount}");
            }
            assert!(is_refused(0x786f_4256, "vboxsf share"));
        }

        #[test]
        fn local_fuse_disks_are_not() {
            for mount in [
                "fuse.fuse-overlayfs fuse-overlayfs",
                "fuse.gocryptfs /home/me@work/.secret",
                "fuse.cryfs cryfs@/home/me/.vault",
                "fuse.mergerfs /mnt/a:/mnt/b",
                "fuse.mergerfs a:b",
                "fuseblk /dev/sda2",
                "fuse bindfs",
            ] {
                assert!(!is_refused(FUSE, mount), "{mount}");
            }
        }

        #[test]
        fn an_ordinary_disk_costs_no_look_at_the_mounts() {
            assert_eq!(judge(0xef53, || panic!("the table was read")), None);
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::{io, path::Path};

    pub fn network_kind(path: &Path) -> io::Result<Option<String>> {
        const MNT_LOCAL: u32 = 0x1000;
        Ok((rustix::fs::statfs(path)?.f_flags as u32 & MNT_LOCAL == 0).then(|| "not local".to_owned()))
    }
}
