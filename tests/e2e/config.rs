//! `wasmhook.toml`: what it accepts, and what it says about the rest.

use serde_json::json;
use sha2::{Digest, Sha256};
use wasmhook::Config;
use wasmhook_tests::{bash, guest, hook, pre};

use crate::project;

#[test]
fn a_mistake_is_an_error_with_its_line_and_what_was_meant() {
    for (line, message) in [
        ("mather = 'Bash'", "unknown field `mather`; did you mean `matcher`?"),
        ("events = ['PreToolUze']", "unknown event `PreToolUze`; did you mean `PreToolUse`?"),
        ("events = []", "would never run"),
        ("mode = 'shadw'", "did you mean `shadow`?"),
        ("on_failure = 'allow'", "expected one of `deny`, `ask`, `ignore`"),
        ("grants = { rewite = true }", "did you mean `rewrite`?"),
        ("grants = { http = ['https://a.example/secret'] }", "origins, with no path"),
        ("grants = { http = ['a.example'] }", "origins, with no path"),
        ("grants = { read = ['docs/**'] }", "not a folder"),
        ("grants = { env = ['A=1'] }", "plain names"),
        ("matcher = 'Bash|*'", "not a valid matcher"),
        ("command_pattern = 'a('", "not a valid regex: unclosed group"),
        (r"command_pattern = '\w{9999}{99}'", "not a valid regex"),
        (r#"command_pattern = "\bnpm""#, "use single quotes"),
        ("path_pattern = '$HOME/a'", "the home folder is `~`"),
        ("path_pattern = 'src/[a'", "not a valid path pattern"),
        ("path_pattern = '!src/**'", "cannot negate"),
        ("skill = '{a'", "not a valid glob"),
        ("sha256 = 'abc'", "64 hexadecimal digits"),
        ("timeout_ms = 0", "nonzero"),
        ("priority = '1'", "expected i32"),
        ("name = 'again'", "duplicate key"),
    ] {
        let error = Config::parse(&hook("h", "builtin:rule", line), "dir/w.toml").unwrap_err().to_string();
        assert!(error.starts_with("dir/w.toml:4: ") && error.contains(message), "{error}");
    }
    for (text, message) in [
        ("[[hooks]]".to_owned(), ":1: unknown field `hooks`; did you mean `hook`?"),
        ("[[hook]]\nname = 'a'".to_owned(), ":1: missing field `plugin`"),
        (hook("a", "builtin:rules", ""), ":3: unknown plugin `builtin:rules`; did you mean `builtin:rule`?"),
        (hook("a", "builtin:rule", "").repeat(2), ":6: the name `a` is empty or taken"),
        (hook("protect-paths", "builtin:rule", ""), ":3: `protect-paths` is a hook of the standard policy"),
    ] {
        let error = Config::parse(&text, "w.toml").unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_answer() {
    let clean = hook(
        "p",
        "../../project/my plugins/p.wasm",
        "events = ['pretooluse']\npath_pattern = 'migrations/**'",
    );
    let windows = format!(
        "\u{feff}{}",
        clean.replace('\n', "\r\n").replace("ns/**", r"ns\**").replace("my plugins/", r"my plugins\\")
    );
    for text in [clean, windows] {
        let project = project().config(text);
        project.write("my plugins/p.wasm", std::fs::read(guest("frozen-migrations")).unwrap());
        project
            .run(&pre("Edit", json!({"file_path": "migrations/applied/1.sql"})))
            .assert_denied("Write a new migration");
    }
}

#[test]
fn a_config_that_cannot_be_read_denies_at_gates_and_warns_elsewhere() {
    let utf16: Vec<u8> = "\u{feff}defaults = true".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let dangling = project().config("");
    let link = dangling.home.join(".config/wasmhook/wasmhook.toml");
    std::fs::remove_file(&link).and_then(|()| std::os::unix::fs::symlink("nowhere", &link)).unwrap();

    for (project, cause) in [
        (project().config(utf16), "not UTF-8"),
        (project().config("= ="), "wasmhook.toml:1"),
        (dangling, "No such file"),
    ] {
        project.run(&bash("ls")).assert_failed_closed(cause);
        let stop = project.run(&json!({"hook_event_name": "Stop"}));
        assert!(stop.code == 0 && stop.json()["systemMessage"].as_str().unwrap().contains(cause), "{stop:?}");
        assert_eq!(stop.json().as_object().unwrap().len(), 1);
        assert_eq!(project.feed(&["check"], "").code, 1);
    }
    for (file, cause) in [("absent.toml", "absent.toml: No such file"), (".", "not a regular file")] {
        project().feed(&["run", "--config", file], bash("ls").to_string()).assert_failed_closed(cause);
    }
}

#[test]
fn the_config_flag_stands_in_for_the_users_file() {
    let project = project().config(hook("user", "builtin:rule", "settings = { decision = 'deny' }"));
    project.write("team/policy.toml", hook("team", "p.wasm", ""));
    project.write("team/p.wasm", std::fs::read(guest("frozen-migrations")).unwrap());
    let run = |path| {
        project.feed(
            &["run", "--config", "team/policy.toml"],
            pre("Write", json!({"file_path": path})).to_string(),
        )
    };
    run("migrations/applied/1.sql").assert_denied("[team]");
    run("src/a.rs").assert_silent();
}

#[test]
fn the_standard_policy_can_be_extended_or_switched_off() {
    let read = |path| pre("Read", json!({"file_path": path}));
    let extended = project().config(hook(
        "protect-paths",
        "builtin:protect-paths",
        "settings = { deny_read = ['hr'], allow_read = ['.env.test'] }",
    ));
    extended.run(&read(".env")).assert_denied("credentials");
    extended.run(&read("hr/pay.csv")).assert_denied("deny-read");
    extended.run(&read(".env.test")).assert_silent();
    project().config("defaults = false").run(&read(".env")).assert_silent();
}

#[test]
fn a_pinned_plugin_must_have_those_bytes() {
    let digest = hex::encode_upper(Sha256::digest(std::fs::read(guest("frozen-migrations")).unwrap()));
    let pinned =
        |digest: &str| project().config(hook("p", "frozen-migrations", &format!("sha256 = '{digest}'")));
    pinned(&digest).run(&bash("ls")).assert_silent();
    pinned(&"0".repeat(64)).run(&bash("ls")).assert_failed_closed("not the pinned 0000");
}

#[test]
fn every_config_in_the_manual_is_valid() {
    let root = wasmhook_tests::repository();
    let pages = crate::builtin::files_under(&root.join("docs"))
        .into_iter()
        .filter(|page| page.extension().unwrap() == "md");
    let text: String =
        pages.chain([root.join("README.md")]).map(|page| std::fs::read_to_string(page).unwrap()).collect();
    let configs: Vec<_> =
        text.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(configs.len() >= 4);
    for config in configs {
        let project = project();
        project.write("team.toml", config);
        let ran = project.feed(&["check", "--config", "team.toml"], "");
        assert!(ran.code == 0 && !ran.stdout.contains("warning"), "{config}: {ran:?}");
    }
}

#[test]
fn a_config_past_its_limits_is_refused() {
    let hooks = |count| {
        (0..count).map(|n| hook(&format!("h{n}"), "builtin:rule", "matcher = 'Edit'")).collect::<String>()
    };
    project().config(hooks(10_000)).run(&bash("ls")).assert_silent();
    project().config(hooks(10_001)).run(&bash("ls")).assert_failed_closed("may have 10000 hooks");
    project().config("#".repeat(9 << 20)).run(&bash("ls")).assert_failed_closed("over 8 MB");
}
