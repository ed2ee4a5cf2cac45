//! The audit log, `log` and `replay`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::{Value, json};
use wasmhook::Audit;
use wasmhook_tests::{Project, bash, hook, pre};

use crate::project;

fn file(project: &Project) -> PathBuf {
    project.home.join(".local/state/wasmhook/audit/audit.jsonl")
}

fn log(project: &Project, args: &[&str]) -> Vec<Value> {
    let ran = project.feed(&[&["log", "--json"], args].concat(), "");
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn rule(name: &str, terms: &str) -> String {
    hook(
        name,
        "builtin:rule",
        &format!("command_pattern = '{name}'\n{terms}\nsettings = {{ decision = 'deny' }}"),
    )
}

#[test]
fn a_line_has_each_hooks_part_and_nothing_of_the_input() {
    let project = project().config(hook("p", "puppet", "settings = { act = 'panic', when = 'boom' }"));
    project.run(&bash("rm -rf /srv/hunter2; boom"));
    project.run(&json!({"hook_event_name": "UserPromptSubmit", "prompt": "hunter2"}));
    project.run(&json!({"hook_event_name": "Notification", "message": "No hook sees this."}));
    project.feed(&["run"], "hunter2");
    project.feed(&["explain", "ls"], "");

    let (text, lines) = (fs::read_to_string(file(&project)).unwrap(), log(&project, &[]));
    assert!(!text.contains("hunter2") && !text.contains("snapped") && lines.len() == 3, "{text}");
    let first = &lines[0]["hooks"][0];
    assert_eq!(
        json!([lines[0]["format"], lines[0]["decision"], first["answer"], first["rule"]]),
        json!([1, "deny", "failed", "panic"])
    );
    assert!(
        first["sha256"].as_str().unwrap().len() == 64
            && first["fuel"].as_u64() > Some(0)
            && first["time_us"].is_u64()
    );
    assert_eq!(file(&project).metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn only_the_user_switches_it_off_or_capture_on() {
    let project = project();
    project.write("wasmhook.toml", "[audit]\nenabled = false\ncapture = true");
    project.feed(&["trust", "--yes"], "");
    project.run(&project.here(bash("ls")));
    let project = project.config("[audit]\nenabled = false");
    project.run(&bash("ls"));
    assert!(matches!(&log(&project, &[])[..], [only] if only["capture"].is_null()));
}

#[test]
fn lines_stay_whole_and_the_files_bounded_under_many_writers() {
    let folder = tempfile::tempdir().unwrap();
    let mut audit = Audit::new(folder.path());
    audit.max_bytes = 1 << 20;
    fs::write(folder.path().join("audit.jsonl"), "half a li").unwrap();
    std::thread::scope(|scope| {
        for letter in ["a", "b", "c", "d"] {
            let audit = &audit;
            scope.spawn(move || {
                (0..200).for_each(|_| audit.append((letter.repeat(5000) + "\n").as_bytes()).unwrap())
            });
        }
    });
    let files = fs::read_dir(folder.path()).unwrap();
    let all: String = files.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    assert!((700_000..=1 << 20).contains(&all.len()), "{}", all.len());
    assert!(all.lines().all(|line| line == line[..1].repeat(5000)));
}

#[test]
fn a_torn_line_is_dropped_and_a_full_disk_changes_no_decision() {
    let project = project();
    project.run(&bash("ls"));
    fs::write(file(&project), fs::read_to_string(file(&project)).unwrap() + r#"{"format":1,"ti"#).unwrap();
    project.run(&bash("ls"));
    assert_eq!(log(&project, &[]).len(), 2);

    fs::remove_file(file(&project)).and_then(|()| symlink("/dev/full", file(&project))).unwrap();
    let ran = project.run(&bash("ls"));
    assert!(ran.code == 0 && ran.json() == json!({}) && ran.stderr.contains("audit log"), "{ran:?}");
    project.run(&bash("rm -rf ~")).assert_denied("shell-guard");
}

#[test]
fn log_filters_sums_up_and_keeps_text_off_the_terminals_controls() {
    let project = project().config(format!(
        "audit.capture = true\n{}{}",
        rule("live", ""),
        rule("trial", "mode = 'Shadow'")
    ));
    let events =
        [bash("live"), bash("trial"), bash("trial \x1b[2J\u{9b}\nforged"), pre("\x1b]0;x\x07", json!({}))];
    assert_eq!(events.map(|event| project.run(&event).decision()), ["deny", "pass", "pass", "pass"]);

    let count = |args: &[&str]| log(&project, args).len();
    assert_eq!(
        [count(&["--shadow"]), count(&["--decision", "deny"]), count(&["--hook", "trial", "-n", "1"])],
        [2, 1, 1]
    );
    assert_eq!(
        [count(&["--since", "1h"]), count(&["--since", "2999-01-01"]), count(&["--runtime", "a3s"])],
        [4, 0, 0]
    );
    let rows = &log(&project, &["--summary", "--shadow"])[0]["rows"];
    assert_eq!(json!([rows[0]["hook"], rows[0]["count"], rows[1]]), json!(["trial", 2, null]));

    for args in [&["log"][..], &["log", "--json"]] {
        let shown = project.feed(args, "").stdout;
        assert!(shown.lines().count() == 4 && !shown.contains(['\x1b', '\x07', '\u{9b}']), "{shown}");
    }
    assert!(project.feed(&["log"], "").stdout.contains("[trial: would deny]  run trial"));
}

#[test]
fn replay_lists_what_changes_and_touches_no_state() {
    let project = project().config(rule("old", ""));
    let limit =
        "command_pattern = 'often'\ngrants = { state = true }\nsettings = { max = 1, per_seconds = 600 }";
    project.write("new.toml", rule("new", "") + &hook("limit", "builtin:rate-limit", limit));
    project.run(&bash("new"));
    assert!(project.feed(&["replay", "--config", "new.toml"], "").stderr.contains("capture = true"));

    let project = project.config(format!("audit.capture = true\n{}", rule("old", "")));
    let commands = ["old", "new", "ls", "often", "often"];
    commands.iter().for_each(|command| drop(project.run(&bash(command))));
    let call =
        |command| json!({"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": command}});
    let entry = json!({"type": "assistant", "cwd": "/srv", "sessionId": "s", "message": {"content": commands.map(call)}});
    project.write("t.jsonl", format!("{{\"type\": \"summary\"}}\r\n{entry}\r\n{{\"cut"));

    for source in [&[][..], &["--transcript", "t.jsonl"]] {
        let report =
            project.feed(&[&["replay", "--json", "--config", "new.toml"], source].concat(), "").json();
        let changes = report["changes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|c| json!([c["actions"][0], c["current"], c["new"]]));
        let expected =
            json!([["run old", "deny", "pass"], ["run new", "pass", "deny"], ["run often", "pass", "retry"]]);
        assert_eq!(
            (changes.collect(), &report["replayed"], &report["skipped"]),
            (expected, &json!(5), &json!(1))
        );
    }
    assert!(!project.home.join(".local/state/wasmhook/state").exists() && log(&project, &[]).len() == 6);
}

#[test]
fn a_typo_in_the_config_costs_no_history() {
    let project = project().config("audit.max_mb = 4096\ntypo = 1");
    let old = project.write(file(&project).with_file_name("audit-1.jsonl"), "");
    fs::File::create(&old).unwrap().set_len(500 << 20).unwrap();
    project.write(file(&project), vec![b'\n'; 40 << 20]);
    project.run(&bash("ls")).assert_failed_closed("typo");
    assert!(old.exists());
}
