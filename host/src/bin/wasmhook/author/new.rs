//! `wasmhook new`: a project that builds anywhere, since all that it needs from us is copied in.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, ValueEnum};

use super::plain_name;
use crate::terminal;

type Files = &'static [(&'static str, &'static str)];

macro_rules! files {
    ($folder:literal: $($path:literal,)*) => {
        &[$(($path, include_str!(concat!("../../../../", $folder, "/", $path)))),*]
    };
}

const RUST: Files = files!("templates/rust": "Cargo.toml.in", "src/lib.rs", "wasmhook-sdk/Cargo.toml.in",);
const PYTHON: Files = files!("templates/python": "plugin.py", "pyproject.toml",);
const JS: Files = files!("templates/js": "plugin.js", "build.js", "package.json",);
const EVERY: Files = files!("templates": "plugin.test.toml", "gitignore.in",);
const WIT: Files = files!(".": "wit/plugin.wit",);
const SDK: Files = files!("templates/rust/wasmhook-sdk":
    "src/bindings.rs", "src/common/facts.rs", "src/common/grant.rs", "src/common/mod.rs",
    "src/common/path.rs", "src/common/pattern.rs", "src/common/response.rs", "src/event.rs",
    "src/host/http.rs", "src/host/imports.rs", "src/host/mod.rs", "src/host/state.rs", "src/json.rs",
    "src/lib.rs", "src/plugin.rs", "src/shell/args.rs", "src/shell/builtins.rs", "src/shell/expand.rs",
    "src/shell/fanout.rs", "src/shell/files.rs", "src/shell/filters.rs", "src/shell/inline.rs",
    "src/shell/mark.rs", "src/shell/mod.rs", "src/shell/output.rs", "src/shell/parse.rs",
    "src/shell/run.rs", "src/shell/search.rs", "src/shell/state.rs", "src/shell/walk.rs",
    "src/shell/words.rs", "src/shell/wrappers.rs", "src/testing/host.rs", "src/testing/mod.rs",
);

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Language {
    Rust,
    Python,
    Js,
}

#[derive(Args)]
pub struct New {
    /// The folder to make. Its last part names the plugin
    name: PathBuf,
    #[arg(long, value_enum, default_value = "rust")]
    lang: Language,
}

impl New {
    pub fn work(self) -> Result<ExitCode> {
        let folder = &self.name;
        let name = plain_name(&folder.file_name().unwrap_or_default().to_string_lossy())
            .map_err(|why| anyhow!(why))?;
        ensure!(
            !folder.exists() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()),
            "{} is there already, and is left as it is",
            folder.display()
        );
        let (own, placeholder, source, copied) = match self.lang {
            Language::Rust => {
                (RUST, "rust-guard", "src/lib.rs", &[("wasmhook-sdk", SDK), ("wasmhook-sdk", WIT)][..])
            }
            Language::Python => (PYTHON, "python-guard", "plugin.py", &[("", WIT)][..]),
            Language::Js => (JS, "js-guard", "plugin.js", &[("", WIT)][..]),
        };
        let named = own.iter().chain(EVERY).map(|(path, text)| {
            let path = path.trim_end_matches(".in").replace("gitignore", ".gitignore");
            (folder.join(path), text.replace(placeholder, "PLUGIN_NAME").replace("PLUGIN_NAME", &name))
        });
        let verbatim = copied.iter().flat_map(|(below, files)| {
            files.iter().map(move |(path, text)| (folder.join(below).join(path), (*text).to_owned()))
        });
        for (path, text) in named.chain(verbatim) {
            let written =
                fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, text));
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
        terminal::print(&[
            format!("{} has a rule in {source}, and its cases in plugin.test.toml.", folder.display()),
            "In that folder, run `wasmhook build` and then `wasmhook test`.".to_owned(),
        ]);
        Ok(ExitCode::SUCCESS)
    }
}
