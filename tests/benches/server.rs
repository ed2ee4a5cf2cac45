//! `wasmhook serve` beside OPA's server, and over a million events.

use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value, json};
use wasmhook_tests::{Connection, Project, Ran, Running, Server, bash, build_folder, hook, pre};

use crate::process::{frozen, project, write};
use crate::timing::{Plan, heading, ratio};

const REGO: &str = r#"
package hook

default out := {}

out := {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No."}} if {
    contains(input.tool_input.file_path, "/migrations/applied/")
}
"#;

/// OPA with one rule, and these arguments before it.
pub fn opa(project: &Project, args: &str) -> Command {
    let mut command = project.program(build_folder("peers/opa/bin/opa"));
    command.args(args.split(' ')).arg(project.write("guard.rego", REGO));
    command
}

pub fn compare() {
    heading("serve");
    let project = project(&format!("defaults = false\n{}", hook("frozen", "frozen-migrations", "")));
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let mut command = opa(&project, &format!("run -s -a {address} --skip-version-check --log-level error"));
    let _opa = Running(command.stderr(Stdio::null()).spawn().unwrap());
    while TcpStream::connect(&address).is_err() {
        thread::sleep(Duration::from_millis(20));
    }
    let server = Server::start(&project, &[]);
    let (ours, theirs) = ("/hook/claude", "/v0/data/hook/out");

    let events = [("src/main.rs", "pass"), ("migrations/applied/1.sql", "deny")].map(|(path, decision)| {
        let input = json!({"file_path": project.root.join(path), "content": "fn main() {}"});
        (project.here(pre("Write", input)).to_string(), decision)
    });
    let asking = |mut connection: Connection, path| {
        let (target, events) = (format!("POST {path}"), &events);
        move |number: usize| {
            let (event, decision) = &events[number % 2];
            connection.send(&target, event.len(), event.as_bytes());
            assert_eq!(connection.answer().decision(), *decision);
        }
    };
    let (our_side, their_side) =
        (asking(server.connect(), ours), asking(Connection::open(&address, ""), theirs));
    Plan { rounds: 20, batch: 200 }.compare("One rule, one connection", our_side, "OPA's server", their_side);

    let mut idle = server.connect();
    Plan { rounds: 20, batch: 200 }.compare(
        "Nothing: `/healthz`, one connection",
        |_| assert_eq!(idle.request("GET /healthz", b"").0, 200),
        "OPA's server",
        asking(Connection::open(&address, ""), theirs),
    );

    let script = format!("wrk.method = 'POST'\nwrk.body = [[{}]]", events[0].0);
    let script =
        project.write("post.lua", format!("{script}\nwrk.headers.Authorization = 'Bearer {}'", server.token));
    let rate = |address: &str, path| {
        let mut wrk = project.program("/usr/bin/wrk");
        let report = Ran::of(
            wrk.args(["-t1", "-c32", "-d3s", "-s"]).arg(&script).arg(format!("http://{address}{path}")),
            b"",
        )
        .stdout;
        assert!(!report.contains("Non-2xx") && !report.contains("Socket errors"), "{report}");
        report
            .lines()
            .find_map(|line| line.strip_prefix("Requests/sec:")?.trim().parse::<f64>().ok())
            .unwrap()
    };
    let rounds = [(); 3].map(|()| [rate(&server.address, ours), rate(&address, theirs)]);
    let [ours, theirs] = [0, 1].map(|side| {
        let mut rates = rounds.map(|round| round[side]);
        rates.sort_by(f64::total_cmp);
        rates[1]
    });
    assert!(!server.connect().request("GET /metrics", b"").1.contains("failures_total{"));
    println!(
        "| One rule, 32 connections | {ours:.0}/s | OPA's server | {theirs:.0}/s | {} |",
        ratio(ours / theirs)
    );
}

/// The standard policy, with a plugin that misbehaves on one event in a hundred.
pub fn soak() {
    let faults = [
        ("loop", "out of fuel"),
        ("panic", "panicked"),
        ("eat-memory", "memory limit"),
        ("recurse", "stack overflow"),
        ("sleep", "timed out"),
    ];
    let faulty = |(act, _): &(&str, &str)| {
        let limit = if *act == "sleep" { "timeout_ms = 20" } else { "fuel = 2000000\nmemory_mb = 16" };
        hook(act, "puppet", &format!("command_pattern = '^{act}$'\n{limit}\nsettings = {{ act = '{act}' }}"))
    };
    let spinner = hook(
        "spin",
        "puppet",
        "command_pattern = '^spin$'\nfuel = 1000000000000000\ntimeout_ms = 200\nsettings = { act = 'loop' }",
    );
    let project = project(&(frozen() + &spinner + &faults.iter().map(faulty).collect::<String>()));
    let server = Server::start(&project, &[]);
    let event = |number: usize| -> (Value, Option<&str>) {
        match number % 100 {
            0 => (bash(faults[number / 100 % 5].0), Some(faults[number / 100 % 5].1)),
            1..10 => (bash("rm -rf ~"), Some("shell-guard")),
            10..20 => (write(&format!("migrations/applied/{number}.sql"), ""), Some("frozen")),
            20..40 => (bash(&format!("git show HEAD~{number}")), None),
            40..70 => (write(&format!("src/{number}.rs"), "fn main() {}"), None),
            _ => (json!({"hook_event_name": "UserPromptSubmit", "prompt": format!("Step {number}.")}), None),
        }
    };
    let process = format!("/proc/{}", server.process.0.id());
    let number = |file: &str, key: &str| -> u64 {
        let text = fs::read_to_string(format!("{file}/status")).unwrap();
        text.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse().ok()).unwrap()
    };

    println!("\n| Events | Seconds | Memory | Threads | Descriptors |\n|---|---|---|---|---|");
    let (started, mut sizes) = (Instant::now(), Vec::new());
    for done in (1..=4).map(|quarter| quarter * 250_000) {
        thread::scope(|scope| {
            for first in (done - 250_000..done).step_by(31_250) {
                let (mut connection, event) = (server.connect(), &event);
                scope.spawn(move || {
                    for (event, cause) in (first..first + 31_250).map(event) {
                        let ran = connection.hook("claude", event.to_string().as_bytes());
                        cause.map_or_else(|| ran.assert_silent(), |cause| ran.assert_denied(cause));
                    }
                });
            }
        });
        let seconds = started.elapsed().as_secs();
        thread::sleep(Duration::from_millis(100));
        let size @ [megabytes, threads, descriptors] =
            [number(&process, "VmRSS:") as usize / 1000, server.count("task"), server.count("fd")];
        println!("| {done} | {seconds} | {megabytes} MB | {threads} | {descriptors} |");
        sizes.push(size);
    }
    assert!(sizes[3].iter().zip(sizes[0]).all(|(last, first)| *last <= first * 5 / 4), "it has grown");
    let wake_ups = || -> u64 {
        let threads = fs::read_dir(format!("{process}/task")).unwrap();
        threads
            .map(|thread| number(thread.unwrap().path().to_str().unwrap(), "voluntary_ctxt_switches:"))
            .sum()
    };
    // The timers of the last events run out first.
    thread::sleep(Duration::from_secs(26));
    let before = wake_ups();
    thread::sleep(Duration::from_secs(5));
    assert_eq!(wake_ups(), before, "it woke while idle");
    server.run(&bash("spin")).assert_denied("still computing at its deadline");
}
