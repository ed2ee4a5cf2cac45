//! Reads and writes the user's files.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result};

/// The file's text, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        text => text.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

/// Replaces a file all at once. A link stays a link, as people keep settings in a repository of
/// their own, and the file keeps its mode.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    write(path, content, false)
}

/// Likewise, and only the user can read it from then on.
pub fn replace_private(path: &Path, content: &[u8]) -> Result<()> {
    write(path, content, true)
}

fn write(path: &Path, content: &[u8], private: bool) -> Result<()> {
    let write = || -> io::Result<()> {
        let real = if path.is_symlink() { path.canonicalize()? } else { std::path::absolute(path)? };
        let folder = real.parent().unwrap_or(&real);
        fs::create_dir_all(folder)?;
        #[cfg_attr(not(unix), allow(unused_mut))]
        let mut builder = tempfile::Builder::new();
        // A new file gets the usual mode, and not a temporary file's private one.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if private {
            0o600
        } else {
            0o666
        }));
        let mut file = builder.tempfile_in(folder)?;
        if let (Ok(old), false) = (real.metadata(), private) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(content)?;
        file.as_file().sync_all()?;
        Ok(file.persist(real).map(drop)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
