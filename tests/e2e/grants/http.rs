//! `http`, and the plugin that lives on it. Every server is our own, on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use wasmhook_tests::{Ran, bash, hook, pre};

use super::{granted, result, steps, take};
use crate::cli::eventually;
use crate::project;

/// A head and a body.
type Request = (String, Vec<u8>);

/// Answers by the request's path, and keeps each request.
struct Server {
    origin: String,
    seen: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    fn start(tls: Option<rustls::ServerConfig>) -> Self {
        let (listener, tls) = (TcpListener::bind("127.0.0.1:0").unwrap(), tls.map(Arc::new));
        let origin =
            format!("{}://{}", if tls.is_some() { "https" } else { "http" }, listener.local_addr().unwrap());
        let server = Self { origin, seen: Arc::default() };
        let seen = server.seen.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (seen, tls) = (seen.clone(), tls.clone());
                thread::spawn(move || match tls {
                    Some(tls) => answer(
                        rustls::StreamOwned::new(rustls::ServerConnection::new(tls).unwrap(), stream),
                        &seen,
                    ),
                    None => answer(stream, &seen),
                });
            }
        });
        server
    }

    fn requests(&self) -> Vec<Request> {
        self.seen.lock().unwrap().clone()
    }

    fn grant(&self) -> String {
        format!("http = ['{}']", self.origin)
    }
}

fn answer(stream: impl Read + Write, seen: &Mutex<Vec<Request>>) -> io::Result<()> {
    let (mut stream, mut head) = (BufReader::new(stream), String::new());
    while stream.read_line(&mut head)? > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    stream.read_exact(&mut body)?;
    seen.lock().unwrap().push((head.clone(), body));

    let (stream, path) = (stream.get_mut(), head.split(' ').nth(1).unwrap_or_default());
    match path.split_once("?to=") {
        Some((_, to)) => write!(stream, "HTTP/1.1 302 Found\r\nlocation: {to}\r\ncontent-length: 0\r\n\r\n"),
        None if path == "/stall" => stream.read(&mut [0]).map(drop),
        None if path == "/drip" => {
            write!(stream, "HTTP/1.1 200 OK\r\n\r\n")?;
            loop {
                write!(stream, ".")?;
                thread::sleep(Duration::from_millis(20));
            }
        }
        None if path == "/endless" => write!(stream, "HTTP/1.1 200 OK\r\n\r\n")
            .and_then(|()| io::copy(&mut io::repeat(0).take(1 << 30), stream).map(drop)),
        None => write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok"),
    }
}

#[test]
fn only_listed_origins_are_reached() {
    let (listed, other) = (Server::start(None), Server::start(None));
    let (project, url) = (granted(&listed.grant()), &listed.origin);
    assert_eq!(
        result(take(
            &project,
            &format!("fetch {url}; post {url}/a?b 100000; fetch {url}/?to={}", other.origin)
        )),
        "200 2; 200; 302 0"
    );
    assert!(
        listed.requests()[1].0.starts_with("POST /a?b HTTP/1.1") && listed.requests()[1].1.len() == 100_002
    );

    // A plugin that shrugs off the refusal fails all the same.
    for step in ["fetch", "try-fetch"] {
        take(&project, &format!("{step} {}/a", other.origin))
            .assert_failed_closed(&format!(r#"grants = {{ http = ["{}"] }}"#, other.origin));
    }
    take(&project, &format!("fetch {}", url.replace("http", "https")))
        .assert_failed_closed("needs the `http` grant");
    take(&project, &format!("fetch {url}@{}", &other.origin[7..])).assert_failed_closed("no user name");
    take(&granted(""), &format!("fetch {url}")).assert_failed_closed("needs the `http` grant");
    assert!(project.feed(&["explain", &format!("fetch {url}")], "").stdout.contains("dry run"));
    let ours = wasmhook_tests::Server::start(&project, &[]);
    ours.run(&bash(&format!("fetch {url}@{}", &other.origin[7..]))).assert_denied("no user name");
    assert_eq!(result(ours.run(&bash(&format!("fetch {url}/?to={}", other.origin)))), "302 0");
    assert_eq!((listed.requests().len(), other.requests().len()), (4, 0));
}

#[test]
fn time_bodies_and_the_number_of_requests_are_bounded() {
    let server = Server::start(None);
    let (patient, url) = (granted(&server.grant()), &server.origin);
    take(&patient, &format!("fetch {url}/endless")).assert_failed_closed("over the size limit");
    take(&patient, &format!("post {url} 9000000")).assert_failed_closed("length limit");
    take(&patient, &vec![format!("fetch {url}"); 33].join("; ")).assert_failed_closed("a call may send 32");
}

#[test]
fn a_server_that_stalls_drips_or_never_ends_is_hung_up_on() {
    let server = Server::start(None);
    let reacher = |name, pattern, ms| {
        hook(
            name,
            "reacher",
            &format!("command_pattern = '{pattern}'\ntimeout_ms = {ms}\ngrants = {{ {} }}", server.grant()),
        )
    };
    let project =
        project().config(reacher("hasty", "stall|drip", 1000) + &reacher("patient", r"endless|\d$", 20_000));
    let ours = wasmhook_tests::Server::start(&project, &[]);
    for (path, cause) in [("stall", "timed out"), ("drip", "timed out"), ("endless", "over the size limit")] {
        let step = format!("fetch {}/{path}", server.origin);
        take(&project, &step).assert_failed_closed(cause);
        ours.run(&bash(&step)).assert_denied(cause);
        // The listener has one of these, and so does each connection that is still open.
        eventually(|| Arc::strong_count(&server.seen) == 2);
    }
    assert_eq!(result(ours.run(&bash(&format!("fetch {}", server.origin)))), "200 2");
}

#[test]
fn tls_works_with_a_trusted_certificate_and_with_no_other() {
    let [(tls, ours), (_, another)] = [(); 2].map(|()| crate::tls());
    let server = Server::start(Some(tls));

    let project = granted(&server.grant());
    let trusting = |pem| {
        let event = steps(&project, &format!("fetch {}", server.origin));
        Ran::of(
            project.command(&["run"]).env("SSL_CERT_FILE", project.write("roots.pem", pem)),
            event.as_bytes(),
        )
    };
    trusting(another).assert_failed_closed("certificate");
    assert!(server.requests().is_empty());
    assert_eq!(result(trusting(ours)), "200 2");
}

#[test]
fn the_webhook_posts_in_the_background_and_keeps_its_secrets() {
    let server = Server::start(None);
    let webhook = |terms: &str| {
        let settings = "settings = { url_env = 'HOOK', token_env = 'TOKEN' }";
        project().config(hook(
            "pager",
            "builtin:webhook",
            &format!("events = ['PreToolUse']\n{settings}\n{terms}"),
        ))
    };
    let send = |project: &wasmhook_tests::Project, args: &[&str], path: &str| {
        let mut command = project.command(args);
        command.env("HOOK", format!("{}/{path}", server.origin)).env("TOKEN", "s3cret-token");
        Ran::of(
            &mut command,
            pre("Write", json!({"file_path": "a", "content": "private"})).to_string().as_bytes(),
        )
    };

    // The server never answers this one, and `run` does not wait for it.
    let posting = webhook(&format!("grants = {{ env = ['HOOK', 'TOKEN'], {} }}", server.grant()));
    send(&posting, &["run"], "stall").assert_silent();
    eventually(|| server.requests().len() == 1);
    let (head, body) = server.requests().remove(0);
    let body: Value = serde_json::from_slice(&body).unwrap();
    assert!(
        head.contains("authorization: Bearer s3cret-token")
            && body["tool"] == "Write"
            && !body.to_string().contains("private")
    );

    let refused = webhook("mode = 'enforce'\ngrants = { env = ['HOOK', 'TOKEN'] }");
    for args in [&["run"][..], &["explain", "--event", "-"], &["check"]] {
        let ran = send(&refused, args, "s3cret-path");
        assert!(
            ran.stdout.contains("grants = { http = [") && !format!("{ran:?}").contains("s3cret"),
            "{ran:?}"
        );
    }
}
