//! `wasmhook serve`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::json;
use wasmhook_tests::{Connection, Server, bash, guest, hook};

use crate::{payloads, project};

fn denying(reason: &str) -> String {
    hook("r", "builtin:rule", &format!("settings = {{ decision = 'deny', reason = '{reason}' }}"))
}

#[test]
fn it_answers_every_captured_event_as_run_does() {
    let project =
        project().config(hook("r", "builtin:rule", "matcher = 'Write'\nsettings = { decision = 'ask' }"));
    let server = Server::start(&project, &[]);
    let mut connection = server.connect();
    for runtime in ["claude", "a3s"] {
        let events = payloads(&format!("{runtime}.jsonl")).into_iter().map(|event| event.to_string());
        for event in events.chain(["", "{", "[]"].map(String::from)) {
            let expected = project.feed(&["run", "--runtime", runtime], &event).json();
            assert_eq!(connection.hook(runtime, event.as_bytes()).json(), expected, "{event}");
        }
    }
    for runtime in wasmhook::Runtime::ALL {
        let event = runtime.shell_call("rm -rf ~").to_string();
        let expected = project.feed(&["run", "--runtime", runtime.name()], &event).json();
        assert_eq!(connection.hook(runtime.name(), event.as_bytes()).json(), expected);
    }
    connection.hook("claude-code", bash("ls").to_string().as_bytes()).assert_denied("URL is wrong");
    assert!(connection.hook("claude?event=Stop", b"{").json()["decision"].is_null());
    assert!(
        connection
            .request("GET /metrics", b"")
            .1
            .contains(r#"wasmhook_events_total{runtime="a3s",decision="pass"}"#)
    );
}

#[test]
fn only_the_holder_of_the_private_token_is_answered() {
    let project = project();
    let server = Server::start(&project, &[]);
    for headers in ["", "Authorization: Bearer \r\n", &format!("Authorization: Bearer {}0\r\n", server.token)]
    {
        for target in ["POST /hook/claude", "GET /metrics", "OPTIONS /hook/claude"] {
            assert_eq!(Connection::open(&server.address, headers).request(target, b"{}").0, 401);
        }
    }
    assert_eq!(Connection::open(&server.address, "").request("GET /healthz", b"").0, 200);
    assert_eq!(Server::start(&project, &[]).token, server.token);

    let file = project.home.join(".local/state/wasmhook/token");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    fs::set_permissions(&file, fs::Permissions::from_mode(0o644)).unwrap();
    assert!(project.feed(&["serve", "--listen", "127.0.0.1:0"], "").stderr.contains("other users can read"));
}

#[test]
fn a_change_holds_from_the_next_event_and_a_broken_edit_keeps_the_last_good_policy() {
    let project = project().config("[[hook]");
    let server = Server::start(&project, &[]);
    server.run(&bash("ls")).assert_denied("the config is broken");

    let mut project = project;
    for version in 0..20 {
        project = project.config(denying(&format!("v{version:02}")));
        server.run(&bash("ls")).assert_denied(&format!("v{version:02}"));
    }
    let project = project.config("[[hook]");
    for _ in 0..2 {
        let ran = server.run(&bash("ls"));
        ran.assert_denied("v19");
        assert!(ran.json()["systemMessage"].as_str().unwrap().contains("last good policy"), "{ran:?}");
    }

    fs::remove_file(project.home.join(".config/wasmhook/wasmhook.toml")).unwrap();
    server.run(&bash("ls")).assert_silent();
    let project = project.config("[[hook]");
    let ran = server.run(&bash("ls"));
    assert!(ran.decision() == "deny" && !ran.stdout.contains("v19"), "{ran:?}");

    let plugin = project.write("../p.wasm", fs::read(guest("frozen-migrations")).unwrap());
    let digest = project.feed(&["inspect", "--json", "../p.wasm"], "").json()["sha256"].clone();
    let _project = project.config(hook("p", plugin.to_str().unwrap(), &format!("sha256 = {digest}")));
    server.run(&bash("ls")).assert_silent();
    fs::copy(guest("puppet"), &plugin).unwrap();
    server.run(&bash("ls")).assert_denied("not the pinned");
}

#[test]
fn each_event_gets_its_own_projects_policy_as_it_is_trusted_now() {
    let project = project();
    let swap = hook(
        "swap",
        "builtin:rate-limit",
        "grants = { state = true }\nsettings = { max = 1, per_seconds = 600 }",
    );
    project.write("wasmhook.toml", &swap);
    let (server, here) = (Server::start(&project, &[]), project.here(bash("ls")));
    let elsewhere = bash("ls");
    let twice = |event| [server.run(event), server.run(event)][1].decision();
    assert_eq!(twice(&here), "pass");
    project.feed(&["trust", "--yes"], "");
    assert_eq!([twice(&here), twice(&elsewhere)], ["deny", "pass"]);

    let mut named = server.connect();
    named.headers += &format!("X-Wasmhook-Project: {}\r\n", project.root.display());
    assert_eq!(named.hook("claude", bash("ls").to_string().as_bytes()).decision(), "deny");

    project.write("wasmhook.toml", "[[hook]");
    assert!(server.run(&here).stdout.contains("last good policy"));
    project.write("wasmhook.toml", swap + "# Changed.");
    assert_eq!(twice(&here), "ask");
    project.feed(&["trust", "--revoke"], "");
    assert_eq!(twice(&here), "pass");
}

#[test]
fn sleepers_and_slow_clients_hold_up_nobody_else() {
    let naps =
        hook("nap", "puppet", "command_pattern = 'nap'\ntimeout_ms = 60000\nsettings = { act = 'sleep' }");
    let project = project().config(naps);
    let (server, event) = (Server::start(&project, &[]), bash("nap").to_string());
    let waiting = Vec::from_iter((0..200).map(|number| {
        let mut connection = server.connect();
        connection.send("POST /hook/claude", event.len() + number % 10 / 9, event.as_bytes());
        connection
    }));
    server.run(&bash("ls")).assert_silent();
    server.run(&bash("rm -rf ~")).assert_denied("shell-guard");
    drop(waiting);
}

#[test]
fn an_event_that_is_too_slow_or_too_large_is_denied_with_a_200() {
    let project = project();
    let hasty = Server::start(&project, &["--deadline-ms", "200"]);
    let mut slow = hasty.connect();
    slow.send("POST /hook/claude", 100, b"{");
    slow.answer().assert_denied("did not arrive in time");
    Server::start(&project, &[]).connect().hook("claude", &vec![b' '; 129 << 20]).assert_denied("size limit");
}

#[test]
fn on_sigterm_it_finishes_the_call_in_flight_and_its_audit_line() {
    let project = project().config(hook(
        "slow",
        "puppet",
        "settings = { sleep_ms = 500, act = 'deny', text = 'Done.' }",
    ));
    let (mut server, event) = (Server::start(&project, &[]), bash("ls").to_string());
    let mut connection = server.connect();
    connection.headers += "Expect: 100-continue\r\n";
    connection.send("POST /hook/claude", event.len(), b"");
    // The server has the request once it asks for the body.
    std::io::Read::read_exact(&mut connection.stream, &mut [0; b"HTTP/1.1 100 Continue\r\n\r\n".len()])
        .unwrap();
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill {}", server.process.0.id())])
            .status()
            .unwrap()
            .success()
    );
    std::io::Write::write_all(connection.stream.get_mut(), event.as_bytes()).unwrap();

    connection.answer().assert_denied("Done.");
    assert!(server.process.0.wait().unwrap().success());
    assert_eq!(project.feed(&["log", "--json"], "").json()["decision"], json!("deny"));
}

#[test]
fn install_over_http_keeps_a_command_where_claude_needs_one_and_doctor_tries_the_server() {
    let project = project();
    let server = Server::start(&project, &[]);
    assert_eq!(project.feed(&["install", "claude", "--http", &server.address], "").code, 0);
    let file = project.home.join(".claude/settings.json");
    let settings: serde_json::Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    let kind = |event: &str| settings["hooks"][event][0]["hooks"][0]["type"].clone();
    assert_eq!([kind("PreToolUse"), kind("SessionStart")], ["http", "command"]);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    for (allowed, code) in [("https://*", 1), ("http://127.0.0.1:*", 0)] {
        project.write(".claude/settings.json", json!({"allowedHttpHookUrls": [allowed]}).to_string());
        assert_eq!(project.feed(&["doctor"], "").code, code);
    }
    drop(server);
    assert!(project.feed(&["doctor"], "").stdout.contains("`wasmhook serve` does not answer"));
    project.feed(&["uninstall", "claude"], "");
    assert!(!fs::read_to_string(file).unwrap().contains("Bearer"));
}

#[test]
fn overload_is_a_denial() {
    let project = project().config(hook("nap", "puppet", "timeout_ms = 60000\nsettings = { act = 'sleep' }"));
    let (server, mut event) =
        (Server::start(&project, &["--deadline-ms", "60000"]), bash("ls").to_string().into_bytes());
    event.resize(100 << 20, b' ');
    let mut connections = [(); 3].map(|()| server.connect());
    connections.iter_mut().for_each(|connection| connection.send("POST /hook/claude", event.len(), &event));
    connections[2].answer().assert_denied("too busy");
}

#[test]
fn an_event_in_flight_keeps_the_version_that_it_started_with() {
    let project = project().config(hook("r", "reacher", "grants = { write = ['.'] }"));
    let (server, event) =
        (Server::start(&project, &[]), project.here(bash("write started; sleep 1000")).to_string());
    let mut connection = server.connect();
    connection.send("POST /hook/claude", event.len(), event.as_bytes());
    while !project.root.join("started").exists() {
        std::thread::yield_now();
    }
    let _project = project.config(denying("New."));
    server.run(&bash("ls")).assert_denied("New.");
    assert_eq!(connection.answer().json(), json!({"systemMessage": "done; done"}));
}

#[test]
fn a_claude_session_keeps_its_project_wherever_it_goes() {
    let project = project();
    project.write("wasmhook.toml", denying("Ours."));
    project.git("init -q nested");
    let name = project.root.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let written = project.write("../other/s.jsonl", format!("{{}}\n{}\n", json!({"cwd": project.root})));
    let server = Server::start(&project, &[]);
    let mut connection = server.connect();
    connection.headers += "X-Wasmhook-Project: transcript\r\n";
    for (cwd, transcript) in
        [(project.root.join("nested"), project.home.join(name).join("s.jsonl")), ("/srv".into(), written)]
    {
        let mut event = bash("ls");
        (event["cwd"], event["transcript_path"]) = (json!(cwd), json!(transcript));
        connection.hook("claude", event.to_string().as_bytes()).assert_denied("Ours.");
    }
}

#[test]
fn a_config_that_is_slow_to_load_does_not_outlast_the_deadline() {
    let project = project();
    let server = Server::start(&project, &["--deadline-ms", "200"]);
    // A trust record that is a pipe stands in for a file system that hangs.
    project.write("wasmhook.toml", "");
    assert_eq!(project.feed(&["trust", "--yes"], "").code, 0);
    let records = std::fs::read_dir(project.home.join(".local/state/wasmhook/trust")).unwrap();
    let record = records.map(|entry| entry.unwrap().path()).next().unwrap();
    std::fs::remove_file(&record).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(record).status().unwrap().success());
    let event = project.here(bash("ls")).to_string();
    let mut callers = Vec::from_iter((0..200).map(|_| server.connect()));
    callers.iter_mut().for_each(|caller| caller.send("POST /hook/claude", event.len(), event.as_bytes()));
    callers.iter_mut().for_each(|caller| caller.answer().assert_denied("no answer by the deadline"));
    assert!(server.count("task") < 100);
}
