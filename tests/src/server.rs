//! A real `wasmhook serve`, and a plain client for it.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use crate::{Project, Ran};

/// A process that ends with this value.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct Server {
    pub process: Running,
    pub address: String,
    pub token: String,
}

impl Server {
    /// Returns once it listens, on a port of its own.
    pub fn start(project: &Project, args: &[&str]) -> Self {
        Self::of(project.command(&[&["serve", "--listen", "127.0.0.1:0"], args].concat()))
    }

    pub fn of(mut command: Command) -> Self {
        let (mut process, mut line) =
            (Running(command.stderr(Stdio::null()).spawn().unwrap()), String::new());
        BufReader::new(process.0.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let (address, file) =
            line.trim().split_once(", with the token in ").expect("the server has not started");
        let address = address.rsplit('/').next().unwrap().to_owned();
        Self { process, address, token: fs::read_to_string(file).unwrap() }
    }

    pub fn connect(&self) -> Connection {
        Connection::open(&self.address, &format!("Authorization: Bearer {}\r\n", self.token))
    }

    /// How many of `fd` or `task` it has.
    pub fn count(&self, kind: &str) -> usize {
        fs::read_dir(format!("/proc/{}/{kind}", self.process.0.id())).unwrap().count()
    }

    /// One of Claude's events, on a new connection.
    pub fn run(&self, event: &serde_json::Value) -> Ran {
        self.connect().hook("claude", event.to_string().as_bytes())
    }
}

pub struct Connection {
    pub stream: BufReader<TcpStream>,
    /// Sent with each request. Each ends in a line break.
    pub headers: String,
}

impl Connection {
    pub fn open(address: &str, headers: &str) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_nodelay(true).unwrap();
        Self { stream: BufReader::new(stream), headers: headers.to_owned() }
    }

    /// `target` is a method and a path. `length` is what the request claims.
    pub fn send(&mut self, target: &str, length: usize, body: &[u8]) {
        let head = format!(
            "{target} HTTP/1.1\r\nHost: localhost\r\n{}Content-Length: {length}\r\n\r\n",
            self.headers
        );
        self.stream.get_mut().write_all(&[head.as_bytes(), body].concat()).unwrap();
    }

    /// The status and the body.
    pub fn receive(&mut self) -> (u16, String) {
        let mut head = String::new();
        while self.stream.read_line(&mut head).unwrap() > 2 {}
        head.make_ascii_lowercase();
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.expect(&head)];
        self.stream.read_exact(&mut body).unwrap();
        (head[9..12].parse().unwrap(), String::from_utf8(body).unwrap())
    }

    pub fn request(&mut self, target: &str, body: &[u8]) -> (u16, String) {
        self.send(target, body.len(), body);
        self.receive()
    }

    /// The answer, which must be a 200, as if `run` had printed it.
    pub fn hook(&mut self, runtime: &str, event: &[u8]) -> Ran {
        self.send(&format!("POST /hook/{runtime}"), event.len(), event);
        self.answer()
    }

    pub fn answer(&mut self) -> Ran {
        let (status, stdout) = self.receive();
        assert_eq!(status, 200, "{stdout}");
        Ran { code: 0, stdout, stderr: String::new() }
    }
}
