//! A scratch home and project in which to run the real binary.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::build_folder;

/// A new home folder with a project in it. Commands get no other environment.
pub struct Project {
    _scratch: TempDir,
    pub binary: PathBuf,
    pub home: PathBuf,
    pub root: PathBuf,
    /// The value of `XDG_CACHE_HOME`. It is shared between tests unless they ask for a cold one.
    pub cache: PathBuf,
}

/// What a command printed, and how it ended.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(binary: &str) -> Self {
        Self::inside(binary, &std::env::temp_dir(), "home of dév")
    }

    /// The home folder has this name, somewhere under `folder`.
    pub fn inside(binary: &str, folder: &Path, name: &str) -> Self {
        let scratch = tempfile::tempdir_in(folder).unwrap();
        let home = scratch.path().canonicalize().unwrap().join(name);
        let root = home.join("project");
        fs::create_dir_all(&root).unwrap();
        Self { _scratch: scratch, binary: binary.into(), home, root, cache: build_folder("test-cache") }
    }

    /// Starts from an empty cache of its own.
    pub fn cold(self) -> Self {
        Self { cache: self.home.join(".cache"), ..self }
    }

    /// Writes the user's config file.
    pub fn config(self, text: impl AsRef<[u8]>) -> Self {
        self.write("../.config/wasmhook/wasmhook.toml", text);
        self
    }

    /// Writes a file, at a path relative to the project.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Any program, in the project and with its environment.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(&self.root)
            .env_clear()
            .env("HOME", &self.home)
            .env("XDG_CACHE_HOME", &self.cache);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(&self.binary);
        command.args(args);
        command
    }

    /// Runs the binary with this on its stdin, which arrives in pieces as it does from a client.
    pub fn feed(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        Ran::of(&mut self.command(args), input.as_ref())
    }

    /// Starts the binary on a small input, and does not wait for it.
    pub fn start(&self, args: &[&str], input: impl AsRef<[u8]>) -> Child {
        let mut child = self.command(args).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
        child
    }

    /// Moves one of Claude's events into this project.
    pub fn here(&self, mut event: Value) -> Value {
        event["cwd"] = self.root.to_str().into();
        event
    }

    /// `wasmhook run` on an event, in the dialect that its keys show.
    pub fn run(&self, event: &Value) -> Ran {
        let runtime = if event.get("event_type").is_some() { "a3s" } else { "claude" };
        self.feed(&["run", "--runtime", runtime], event.to_string())
    }

    /// Runs the real git in the project.
    pub fn git(&self, args: &str) {
        let mut git = self.program("git");
        git.env("PATH", std::env::var_os("PATH").unwrap()).args([
            "-c",
            "user.name=t",
            "-c",
            "user.email=t@example.com",
        ]);
        let ran = Ran::of(git.args(args.split(' ')), b"");
        assert_eq!(ran.code, 0, "{ran:?}");
    }

    /// The files in the cache that have this extension.
    pub fn cached(&self, extension: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.cache.join("wasmhook")).into_iter().flatten();
        entries
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.extension().is_some_and(|e| e == extension))
            .collect()
    }
}

impl Ran {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        // A command may rightly stop reading.
        let _ = input.chunks(60_000).try_for_each(|piece| stdin.write_all(piece));
        drop(stdin);
        child.wait_with_output().unwrap().into()
    }

    /// Stdout, which must be exactly one JSON object.
    #[track_caller]
    pub fn json(&self) -> Value {
        let json: Value =
            serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"));
        assert!(json.is_object(), "{self:?}");
        json
    }

    /// Claude's decision on a tool call, or `pass`.
    #[track_caller]
    pub fn decision(&self) -> String {
        self.json()["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("pass").to_owned()
    }

    /// Asserts that a tool call is denied, for a reason that holds `cause`.
    #[track_caller]
    pub fn assert_denied(&self, cause: &str) {
        assert_eq!(self.decision(), "deny", "{self:?}");
        let output = &self.json()["hookSpecificOutput"];
        assert_eq!(output["hookEventName"], "PreToolUse");
        assert!(
            output["permissionDecisionReason"].as_str().unwrap().contains(cause),
            "no `{cause}` in {self:?}"
        );
    }

    /// Asserts that a tool call is denied for a failure, in every way that Claude has.
    #[track_caller]
    pub fn assert_failed_closed(&self, cause: &str) {
        self.assert_denied(cause);
        assert!(self.code == 2 && self.stderr.contains(cause), "{self:?}");
    }

    /// Asserts that the answer is no opinion at all.
    #[track_caller]
    pub fn assert_silent(&self) {
        assert_eq!((self.code, self.stdout.trim(), self.stderr.as_str()), (0, "{}", ""));
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or_else(|| panic!("it was killed: {output:?}")),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}
