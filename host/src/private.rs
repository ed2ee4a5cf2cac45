//! Folders that only the user can write to.

use std::fs::DirBuilder;
use std::io;
use std::path::Path;

#[cfg(unix)]
pub(crate) fn make_private(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    let metadata = folder.metadata().or_else(|_| {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        folder.metadata()
    })?;
    if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & 0o022 != 0 {
        return Err(io::Error::other("other users can write to it; make it private with `chmod 700`"));
    }
    Ok(())
}

/// A folder under the user's profile inherits its access list.
#[cfg(not(unix))]
pub(crate) fn make_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).create(folder)
}
