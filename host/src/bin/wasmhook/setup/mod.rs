//! Puts wasmhook into a runtime's settings, takes it out again, and proves that it is on.

pub mod doctor;
mod handler;
pub mod install;
mod opencode;
mod settings;
mod target;

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

/// The file's text, or `None` if there is no such file.
fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        text => text.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Replaces a file all at once. A link stays a link, as people keep settings in a repository of
/// their own, and the file keeps its mode.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let real = if path.is_symlink() { path.canonicalize()? } else { std::path::absolute(path)? };
        let folder = real.parent().unwrap_or(&real);
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        // A new file gets the usual mode, and not a temporary file's private one.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(folder)?;
        if let Ok(old) = real.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(content)?;
        file.as_file().sync_all()?;
        Ok(file.persist(real).map(drop)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
