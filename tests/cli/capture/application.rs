//! A running `capture` whose command only waits, so that a test can be the application and send any bytes.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdin, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Project, Ran};

pub const CHAT: &str = "/v1/chat/completions";
/// A script says this once the test may go on.
pub const READY: &str = "env; echo ready";

pub struct Application {
    pub capture: Child,
    /// Closing it ends a script that waits in `read`.
    input: ChildStdin,
    pub environment: BTreeMap<String, String>,
}

impl Application {
    pub fn start(project: &Project, flags: &str) -> Self {
        Self::of(&mut Self::command(project, flags))
    }

    /// Its script exits with the code that `end` gives it.
    pub fn command(project: &Project, flags: &str) -> Command {
        let mut command = project.command(&format!("capture {flags} -- /bin/sh -c"));
        command.arg(format!("{READY}; read code; exit $code"));
        command
    }

    pub fn of(command: &mut Command) -> Self {
        let mut capture = command.stdin(Stdio::piped()).spawn().unwrap();
        let printed = BufReader::new(capture.stdout.as_mut().unwrap()).lines();
        let printed = printed
            .map(Result::unwrap)
            .take_while(|line| line != "ready");
        let variable = |line: String| line.split_once('=').map(|(a, b)| (a.into(), b.into()));
        Self {
            environment: printed.filter_map(variable).collect(),
            input: capture.stdin.take().unwrap(),
            capture,
        }
    }

    /// The stand-in's host and port.
    pub fn address(&self) -> &str {
        self.environment["OLLAMA_HOST"].trim_start_matches("http://")
    }

    pub fn connect(&self) -> TcpStream {
        TcpStream::connect(self.address()).unwrap()
    }

    pub fn post(&self, target: &str, headers: &str, body: &[u8]) -> (u16, String) {
        exchange(self.connect(), target, headers, body)
    }

    /// The body of a successful response.
    #[track_caller]
    pub fn send(&self, path: &str, request: &Value) -> String {
        let (status, body) = self.post(path, "", request.to_string().as_bytes());
        assert_eq!(status, 200, "{body}");
        body
    }

    pub fn say(&self, prompt: &str) {
        self.send(CHAT, &chat(prompt));
    }

    pub fn end(mut self, code: u8) -> Ran {
        writeln!(self.input, "{code}").unwrap();
        self.wait()
    }

    /// Returns only when every process that shares the output of `capture` has ended.
    pub fn wait(self) -> Ran {
        self.capture.wait_with_output().unwrap().into()
    }
}

pub fn chat(prompt: &str) -> Value {
    json!({"model": "m", "messages": [{"role": "user", "content": prompt}]})
}

/// One POST, with its status and body. Each of `headers` ends in a line break.
pub fn exchange(mut stream: TcpStream, target: &str, headers: &str, body: &[u8]) -> (u16, String) {
    let length = body.len();
    let head = format!(
        "POST {target} HTTP/1.1\r\nhost: a.invalid\r\nconnection: close\r\n{headers}content-length: {length}\r\n\r\n"
    );
    stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
    let status = status_of(&mut stream);
    (status, std::io::read_to_string(stream).unwrap())
}

/// Reads the head of a response, and no byte more.
pub fn status_of(stream: &mut TcpStream) -> u16 {
    let (mut head, mut byte) = (String::new(), [0]);
    while !head.ends_with("\r\n\r\n") {
        stream.read_exact(&mut byte).unwrap();
        head.push(byte[0].into());
    }
    head.split(' ').nth(1).unwrap().parse().unwrap()
}

/// The first prompt of each chat request in a file.
pub fn prompts(project: &Project, file: &str) -> Vec<String> {
    let prompt = |line: &Value| {
        line["body"]["messages"][0]["content"]
            .as_str()
            .unwrap()
            .into()
    };
    super::lines(project, file).iter().map(prompt).collect()
}
