//! Starts each real client in a scratch project, set up by our own `install` or adapter.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use wasmhook_tests::{Project, Ran, build_folder, repository};

use crate::model::{Call, Model};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Client {
    Claude,
    NodeSdk,
    PythonSdk,
    Codex,
    Gemini,
    Copilot,
    /// Copilot, with wasmhook only in the project's settings for Claude.
    CopilotViaClaude,
    OpenCode,
    A3s,
}

pub struct Conversation {
    pub project: Project,
    /// Everything that the model was sent, as text.
    pub told: String,
    pub requests: usize,
    /// Everything that the client printed.
    pub shown: String,
}

impl Conversation {
    pub fn has(&self, file: &str) -> bool {
        self.project.root.join(file).exists()
    }

    #[track_caller]
    pub fn assert_told(&self, text: &str) {
        assert!(self.told.contains(text), "the model was not told `{text}`: {}", self.shown);
    }
}

fn here(path: &str) -> PathBuf {
    let path = repository()
        .join("tests/clients")
        .join(path.replace("ARCH", if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" }));
    assert!(path.exists(), "{} is not installed; use tests/clients/run", path.display());
    path
}

/// The hooks that Codex's own server lists for the project.
pub fn codex_hooks(project: &Project) -> Vec<Value> {
    let mut codex = project.program("node");
    codex.env("PATH", std::env::var_os("PATH").unwrap()).arg(here("node_modules/@openai/codex/bin/codex.js"));
    let mut server = codex.arg("app-server").stderr(Stdio::null()).spawn().unwrap();
    let hello =
        json!({"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}});
    let list = json!({"id": 2, "method": "hooks/list", "params": {"cwds": [project.root]}});
    writeln!(server.stdin.as_mut().unwrap(), "{hello}\n{}\n{list}", json!({"method": "initialized"}))
        .unwrap();
    let lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let answer =
        lines.map(|line| line.unwrap().parse::<Value>().unwrap()).find(|answer| answer["id"] == 2).unwrap();
    server.wait().unwrap();
    answer["result"]["data"][0]["hooks"].as_array().unwrap_or_else(|| panic!("{answer}")).clone()
}

impl Client {
    pub fn shell(self, command: &str) -> Call {
        match self {
            Self::Claude | Self::NodeSdk | Self::PythonSdk => ("Bash", json!({"command": command})),
            Self::Codex => ("exec_command", json!({"cmd": command})),
            Self::Gemini => ("run_shell_command", json!({"command": command})),
            Self::A3s => ("bash", json!({"command": command})),
            _ => ("bash", json!({"command": command, "description": "A step"})),
        }
    }

    /// The client's own tool for searching contents, where it has one.
    pub fn search(self, pattern: &str) -> Option<Call> {
        Some(match self {
            Self::Claude | Self::NodeSdk | Self::PythonSdk => {
                ("Grep", json!({"pattern": pattern, "output_mode": "content", "-C": 1}))
            }
            Self::Gemini => ("grep_search", json!({"pattern": pattern})),
            Self::Copilot | Self::CopilotViaClaude => {
                ("grep", json!({"pattern": pattern, "output_mode": "content"}))
            }
            Self::OpenCode => ("grep", json!({"pattern": pattern})),
            Self::A3s => ("grep", json!({"pattern": pattern})),
            Self::Codex => return None,
        })
    }

    pub fn write(self, project: &Project, path: &str) -> Call {
        let path = project.root.join(path);
        match self {
            Self::Claude | Self::NodeSdk | Self::PythonSdk => {
                ("Write", json!({"file_path": path, "content": "one"}))
            }
            Self::Codex => (
                "apply_patch",
                json!(format!("*** Begin Patch\n*** Add File: {}\n+one\n*** End Patch\n", path.display())),
            ),
            Self::Gemini => ("write_file", json!({"file_path": path, "content": "one"})),
            Self::OpenCode => ("write", json!({"filePath": path, "content": "one"})),
            Self::A3s => ("write", json!({"file_path": path, "content": "one"})),
            _ => ("create", json!({"path": path, "file_text": "one"})),
        }
    }

    /// Writes the client's own settings, and installs wasmhook beside them.
    pub fn install(self, project: &Project) {
        let args: &[&str] = match self {
            Self::Claude => {
                project.write(
                    "../.claude/settings.json",
                    r#"{"permissions": {"allow": ["Bash", "Write", "Read"]}}"#,
                );
                &["claude"]
            }
            Self::Gemini => {
                let security =
                    json!({"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}});
                let settings = json!({
                    "security": security,
                    "privacy": {"usageStatisticsEnabled": false},
                    "general": {"enableAutoUpdate": false},
                    "model": {"disableLoopDetection": true},
                });
                project
                    .write("../.gemini/settings.json", format!("// Gemini allows comments.\n{settings:#}"));
                &["gemini"]
            }
            Self::Codex => &["codex"],
            Self::Copilot => &["copilot"],
            Self::CopilotViaClaude => &["claude", "--project"],
            Self::OpenCode => &["opencode"],
            Self::NodeSdk | Self::PythonSdk | Self::A3s => return,
        };
        let ran = project.feed(&[&["install"], args].concat(), "");
        assert_eq!(ran.code, 0, "{ran:?}");
    }

    pub fn converse(self, project: Project, prompt: &str, calls: Vec<Call>) -> Conversation {
        let model = Model::start(calls);
        let mut client = project.program("/usr/bin/timeout");
        project.write("../tmp/.keep", "");
        let path = std::env::split_paths(&std::env::var_os("PATH").unwrap())
            .find(|folder| folder.join("node").exists())
            .unwrap();
        client.arg("180").env("TMPDIR", project.home.join("tmp")).env("PWD", &project.root);
        client.envs([
            ("PATH", &*format!("/usr/bin:/bin:{}", path.display())),
            ("SHELL", "/bin/bash"),
            ("LANG", "C.UTF-8"),
        ]);
        self.point_at(&model.url, &project, &mut client);

        let ran = Ran::of(client.arg(prompt), b"");
        assert_ne!(ran.code, 124, "{self:?} hung: {ran:?}");
        let requests = model.finish();
        let told = requests
            .iter()
            .map(|request| json!([request["messages"], request["input"], request["contents"]]).to_string())
            .collect();
        Conversation { project, told, requests: requests.len(), shown: ran.stdout + &ran.stderr }
    }

    fn point_at(self, url: &str, project: &Project, client: &mut Command) {
        let python = || build_folder("clients-python/bin/python");
        if matches!(self, Self::Claude | Self::NodeSdk | Self::PythonSdk) {
            client.envs([
                ("ANTHROPIC_BASE_URL", url),
                ("ANTHROPIC_API_KEY", "dummy"),
                ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
                ("DISABLE_AUTOUPDATER", "1"),
            ]);
        }
        match self {
            Self::Claude => client
                .arg(here("node_modules/@anthropic-ai/claude-agent-sdk-linux-ARCH/claude"))
                .args(["--verbose", "--output-format", "stream-json", "--permission-mode", "default", "-p"]),
            Self::NodeSdk => client.arg("node").arg(here("agent_sdk.js")).arg(&project.binary),
            Self::PythonSdk => client.arg(python()).arg(here("agent_sdk.py")).arg(&project.binary),
            Self::A3s => client.arg(python()).arg(here("a3s_agent.py")).arg(&project.binary).arg(url),
            Self::Codex => {
                let provider = format!("name = 'm'\nbase_url = '{url}/v1'\nwire_api = 'responses'");
                project.write(
                    "../.codex/config.toml",
                    format!("model = 'gpt-5.5'\nmodel_provider = 'm'\n[model_providers.m]\n{provider}"),
                );
                // The last flag is Codex's own way to run hooks that no person has approved.
                client.arg("node").arg(here("node_modules/@openai/codex/bin/codex.js"));
                client.args([
                    "exec",
                    "--skip-git-repo-check",
                    "-s",
                    "danger-full-access",
                    "--dangerously-bypass-hook-trust",
                ])
            }
            Self::Gemini => {
                client.envs([("GEMINI_API_KEY", "dummy"), ("GOOGLE_GEMINI_BASE_URL", url)]);
                client.arg("node").arg(here("node_modules/@google/gemini-cli/bundle/gemini.js")).args([
                    "-m",
                    "gemini-2.5-flash",
                    "--yolo",
                    "-p",
                ])
            }
            Self::Copilot | Self::CopilotViaClaude => {
                project
                    .write("../.copilot/config.json", json!({"trustedFolders": [project.root]}).to_string());
                client.envs([
                    ("COPILOT_OFFLINE", "true"),
                    ("COPILOT_PROVIDER_BASE_URL", &format!("{url}/v1")),
                    ("COPILOT_MODEL", "mock"),
                ]);
                client
                    .arg(here("node_modules/@github/copilot-linux-ARCH/copilot"))
                    .args(["--allow-all-tools", "-p"])
            }
            Self::OpenCode => {
                let provider = json!({"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": format!("{url}/v1")}, "models": {"mock": {}}});
                project.write(
                    "../.config/opencode/opencode.json",
                    json!({"model": "m/mock", "provider": {"m": provider}}).to_string(),
                );
                client.envs(
                    ["MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS"]
                        .map(|feature| (format!("OPENCODE_DISABLE_{feature}"), "1")),
                );
                client.envs([("npm_config_offline", "true"), ("npm_config_fetch_retries", "0")]);
                client.arg(here("node_modules/opencode-linux-ARCH/bin/opencode")).arg("run")
            }
        };
    }
}
