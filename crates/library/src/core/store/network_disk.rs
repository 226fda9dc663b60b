//! Keeping SQLite off network disks, where the memory that its log is shared through is not shared.

use std::path::Path;

use skilltree_model::{Error, Result};

use super::connect::SQLITE_FILE;
use crate::config::Config;

/// Refuses a SQLite library on a network disk, before anything is written there.
pub fn refuse_network_disk(config: &Config) -> Result<()> {
    if config.database_url.is_some() {
        return Ok(());
    }
    // The file may be a link, and the folder may not exist yet.
    let place = config.data_dir.join(SQLITE_FILE).ancestors().find_map(|path| path.canonicalize().ok());
    let Some(kind) = place.and_then(|place| network_kind(&place)) else { return Ok(()) };
    let folder = config.data_dir.display();
    let hint = match config.mirrored {
        Some(_) => "set SKILL_TREE_CACHE_DIR to a folder on a local disk",
        None => {
            "move the folder to a local disk and set SKILL_TREE_DATA_DIR to it; to share a library between machines, \
             set SKILL_TREE_DATABASE_URL to a PostgreSQL"
        }
    };
    Err(Error::invalid(format!("{folder} is on a network disk ({kind}), where SQLite can damage a library"), hint))
}

#[cfg(target_os = "linux")]
fn network_kind(path: &Path) -> Option<String> {
    let mounts = std::fs::read("/proc/self/mounts").ok()?;
    network_kind_among(&String::from_utf8_lossy(&mounts), path).map(str::to_owned)
}

#[cfg(target_os = "macos")]
fn network_kind(path: &Path) -> Option<String> {
    const MNT_LOCAL: u32 = 0x1000;
    (rustix::fs::statfs(path).ok()?.f_flags & MNT_LOCAL == 0).then(|| "a remote volume".to_owned())
}

/// On Windows, the real path of a mapped drive names its share.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn network_kind(path: &Path) -> Option<String> {
    path.to_string_lossy().starts_with(r"\\?\UNC\").then(|| "a Windows share".to_owned())
}

/// 9p and virtiofs are not listed, since containers and virtual machines reach their own host's disk through them.
#[cfg(any(target_os = "linux", test))]
fn network_kind_among<'a>(mounts: &'a str, path: &Path) -> Option<&'a str> {
    const KINDS: &str = "nfs nfs4 cifs smb3 smbfs afs ceph ceph-fuse glusterfs lustre gpfs beegfs davfs \
                         sshfs rclone s3fs gcsfuse blobfuse blobfuse2 juicefs gvfsd-fuse";
    let holders = mounts.lines().filter_map(|line| {
        let mut fields = line.split(' ').skip(1);
        let folder = fields.next()?.replace(r"\040", " ").replace(r"\011", "\t").replace(r"\134", "\\");
        path.starts_with(&folder).then_some((folder.len(), fields.next()?.trim_start_matches("fuse.")))
    });
    // The deepest mount counts, and of several on one folder the last.
    let (_, kind) = holders.max_by_key(|(depth, _)| *depth)?;
    KINDS.split(' ').any(|known| known == kind).then_some(kind)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_nearest_mount_decides() {
        let mounts = "/dev/sda1 / ext4 rw 0 0\n\
                      auto.home /home autofs rw 0 0\n\
                      files:/home /home nfs4 rw 0 0\n\
                      /dev/sdb1 /home/you xfs rw 0 0\n\
                      files:/ /mnt/team\\040share fuse.sshfs rw 0 0\n";
        for (path, kind) in [
            ("/var/lib/skilltree", None),
            ("/home/user/.local", Some("nfs4")),
            ("/home/you/data", None),
            ("/homework", None),
            ("/mnt/team share/data", Some("sshfs")),
        ] {
            assert_eq!(super::network_kind_among(mounts, path.as_ref()), kind, "{path}");
        }
    }
}
