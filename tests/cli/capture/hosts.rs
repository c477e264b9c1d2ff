//! What keeps prompts and keys on the machine. Every host here is a mock on loopback or a reserved name.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

use super::KEY;
use super::application::{Application, CHAT, chat, exchange, prompts, status_of};
use crate::support::{Mock, Project, Response};

fn tunnel(app: &Application, host: &str) -> (u16, TcpStream) {
    let mut stream = app.connect();
    write!(stream, "CONNECT {host} HTTP/1.1\r\nhost: {host}\r\n\r\n").unwrap();
    (status_of(&mut stream), stream)
}

#[test]
fn every_address_and_proxy_leads_to_the_stand_in_and_no_key_is_real() {
    let project = Project::new();
    project.write(
        ".env",
        "export MISTRAL_API_KEY=real\n# XAI_API_KEY=unused\n",
    );
    let keys = [
        "CO_API_KEY",
        "CEREBRAS_API_KEY",
        "ANTHROPIC_AWS_API_KEY",
        "VERCEL_OIDC_TOKEN",
    ];
    let own = ["Https_Proxy", "OPENAI_PROXY", "npm_config_https_proxy"];
    let app = Application::of(
        Application::command(&project, "--out sent.jsonl")
            .envs(keys.map(|name| (name, KEY)))
            .envs(own.map(|name| (name, "http://proxy.invalid")))
            .envs([
                ("NO_PROXY", "*"),
                ("no_proxy", ".invalid"),
                ("LANGSMITH_TRACING", "true"),
            ]),
    );
    let (given, address) = (&app.environment, format!("http://{}", app.address()));
    let usual = "HTTP_PROXY HTTPS_PROXY ALL_PROXY http_proxy https_proxy all_proxy GROQ_BASE_URL GEMINI_API_BASE \
        ANTHROPIC_API_BASE OPENROUTER_API_BASE AWS_ENDPOINT_URL_BEDROCK_RUNTIME GOOGLE_VERTEX_BASE_URL";
    for name in usual.split(' ').chain(own) {
        assert!(given[name].starts_with(&address), "{name}");
    }
    for name in keys
        .into_iter()
        .chain(["MISTRAL_API_KEY", "AI_GATEWAY_API_KEY"])
    {
        assert_eq!(given[name], "schemaprobe-capture-placeholder");
    }
    assert!(!given.contains_key("XAI_API_KEY"));
    for (name, value) in [
        ("NO_PROXY", "localhost,127.0.0.1,::1"),
        ("no_proxy", "localhost,127.0.0.1,::1"),
        ("NODE_USE_ENV_PROXY", "1"),
        ("OPENAI_AGENTS_DISABLE_TRACING", "1"),
        ("LANGSMITH_TRACING", "false"),
    ] {
        assert_eq!(given[name], value);
    }
    app.end(0).exits(3);
}

#[test]
fn tunnels_and_plain_requests_to_other_hosts_are_refused_and_named() {
    let (project, mock) = (Project::new(), Mock::always(Response::new(200, "reached")));
    let app = Application::start(
        &project,
        "--out sent.jsonl --allow-host ok.invalid --allow-host 127.0.0.1:1",
    );
    for host in [
        "api.invalid:443",
        "not-ok.invalid:443",
        "ok.invalid.b.invalid:443",
        &mock.url[7..],
    ] {
        assert_eq!(tunnel(&app, host).0, 403, "{host}");
    }
    let body = chat("private").to_string();
    for url in [
        format!("http://me:pw@plain.invalid{CHAT}?k=pw"),
        format!("{}{CHAT}", mock.url),
    ] {
        assert_eq!(app.post(&url, "", body.as_bytes()).0, 403);
    }
    // A client that ignores NO_PROXY asks the proxy for the stand-in itself.
    app.send(&format!("http://{}{CHAT}", app.address()), &chat("plain"));
    let (_, stream) = tunnel(&app, app.address());
    assert_eq!(
        exchange(stream, CHAT, "", chat("tunnelled").to_string().as_bytes()).0,
        200
    );

    let ran = app.end(0);
    ran.exits(0)
        .says("api.invalid:443; `--allow-host api.invalid`")
        .says("plain.invalid:80")
        .never_says("pw");
    assert!(mock.received().is_empty());
    assert_eq!(prompts(&project, "sent.jsonl"), ["plain", "tunnelled"]);
}

#[test]
fn an_allowed_host_is_reached_and_not_captured() {
    let (project, mock) = (Project::new(), Mock::always(Response::new(200, "reached")));
    let app = Application::start(&project, "--out sent.jsonl --allow-host 127.0.0.1");
    let (status, stream) = tunnel(&app, &mock.url[7..]);
    assert_eq!(status, 200);
    assert_eq!(exchange(stream, "/a", "", b"one"), (200, "reached".into()));
    assert_eq!(
        app.post(&format!("{}{CHAT}?b", mock.url), "", b"two"),
        (200, "reached".into())
    );
    let received = Vec::from_iter(mock.received().into_iter().map(|own| own.path + &own.body));
    assert_eq!(received, ["/aone", "/v1/chat/completions?btwo"]);
    app.end(0).exits(3).never_says("refused a connection");
}

#[test]
fn an_allowed_host_goes_by_the_users_own_proxy() {
    let (project, plain) = (Project::new(), Mock::always(Response::new(200, "proxied")));
    let secure = TcpListener::bind("127.0.0.1:0").unwrap();
    let app = Application::of(
        Application::command(&project, "--out sent.jsonl --allow-host *.Shop.invalid")
            .env("http_proxy", &plain.url)
            .env(
                "HTTPS_PROXY",
                format!("http://me:pw@{}", secure.local_addr().unwrap()),
            ),
    );
    let proxy = std::thread::spawn(move || {
        let (mut stream, _) = secure.accept().unwrap();
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
        stream
            .write_all(b"HTTP/1.1 200 OK\r\n\r\nfrom afar")
            .unwrap();
        head
    });
    let (status, stream) = tunnel(&app, "db.shop.invalid:443");
    assert_eq!(
        (status, &*std::io::read_to_string(stream).unwrap()),
        (200, "from afar")
    );
    let head = proxy.join().unwrap();
    assert_eq!(head[0], "CONNECT db.shop.invalid:443 HTTP/1.1");
    assert!(
        head.contains(&"proxy-authorization: Basic bWU6cHc=".into()),
        "{head:?}"
    );

    assert_eq!(app.post("http://db.shop.invalid/a", "", b"").1, "proxied");
    assert_eq!(app.post("http://other.invalid/a", "", b"").0, 403);
    assert_eq!(
        Vec::from_iter(plain.received().into_iter().map(|own| own.path)),
        ["http://db.shop.invalid/a"]
    );
    app.end(0).never_says("me:pw");
}

#[test]
fn a_url_or_a_list_is_not_taken_for_a_host() {
    for host in ["https://a.invalid", "a.invalid,b.invalid", "a.invalid:x"] {
        super::capture(
            &Project::new(),
            &format!("--out a.jsonl --allow-host {host}"),
            "true",
        )
        .exits(2)
        .says("write one host");
    }
}
