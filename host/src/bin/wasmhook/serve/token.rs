//! The bearer token, which keeps other users and web pages from calling the server.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

pub fn file() -> Result<PathBuf> {
    Ok(wasmhook::state_folder().context("there is no home folder for the token")?.join("token"))
}

/// Makes it if there is none.
pub fn obtain() -> Result<String> {
    let file = file()?;
    if !file.exists() {
        let (folder, mut random) = (file.parent().unwrap_or(&file), [0; 32]);
        getrandom::fill(&mut random)?;
        fs::create_dir_all(folder)?;
        let mut new = tempfile::NamedTempFile::new_in(folder)?;
        new.write_all(hex::encode(random).as_bytes())?;
        new.as_file().sync_all()?;
        // If another process got there first, its token is the one.
        let _ = new.persist_noclobber(&file);
    }
    let token = fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
    let token = token.trim_start_matches('\u{feff}').trim();
    #[cfg(unix)]
    ensure!(
        std::os::unix::fs::PermissionsExt::mode(&file.metadata()?.permissions()) & 0o077 == 0,
        "other users can read {}; delete it to get a new token",
        file.display()
    );
    ensure!(token.len() >= 16, "the token in {} is too short; delete it to get a new one", file.display());
    Ok(token.to_owned())
}
