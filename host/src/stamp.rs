//! Tells whether a file has changed, without reading it.

use std::path::Path;
use std::time::{Duration, SystemTime};

/// What the file system knows about one version of a file. Take it before reading the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    /// These show a file that was swapped or edited with its time kept.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    /// Two writes within this time may leave the same stamp.
    pub const GRAIN: Duration = Duration::from_millis(50);

    /// `None` if there is no such file. A link to nothing has a stamp of its own.
    pub fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let link = path.symlink_metadata().ok()?;
        let file = if link.is_symlink() { path.metadata().unwrap_or(link) } else { link };
        Some(Self {
            length: file.len(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            inode: (file.ino(), file.ctime(), file.ctime_nsec()),
        })
    }

    /// Whether the file is so new that another write might not show.
    pub fn is_fresh(&self) -> bool {
        self.modified.is_some_and(|time| time.elapsed().is_ok_and(|age| age < Self::GRAIN))
    }
}
