//! A key goes to its own endpoint, and nowhere else.

use walkdir::WalkDir;

use crate::support::{Mock, ONE_REQUEST, Project, Ran, Response, VALID_REPLY};

const KEY: &str = "sk-dummy-Zq81xT4vLm07RbN2cW95";
const TELLING_PART: &str = "Zq81xT4v";

fn run_with_key(project: &Project, arguments: &str) -> Ran {
    let ran = Ran::of(project.command(arguments).env("OPENAI_API_KEY", KEY));
    ran.never_says(TELLING_PART);
    for text in written(project) {
        assert!(!text.contains(TELLING_PART), "{text}");
    }
    ran
}

/// The text of every file under the output folder.
pub fn written(project: &Project) -> impl Iterator<Item = String> {
    let entries = WalkDir::new(project.path("reports")).into_iter().flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(|file| std::fs::read_to_string(file.path()).unwrap())
}

fn on_openai(mock: &Mock) -> String {
    format!("--target openai:small --base-url {}/v1", mock.url)
}

#[test]
fn each_target_is_sent_its_own_key_or_none() {
    let project = Project::with_spec(ONE_REQUEST);
    let [keyed, keyless] = [(); 2].map(|()| Mock::always(Response::reply(VALID_REPLY)));
    let config = format!(
        "version: 1\ntargets:\n  \
         a: {{ provider: openai, model: small, base_url: '{}' }}\n  \
         b: {{ provider: compatible, model: small, base_url: '{}' }}\n",
        keyed.url, keyless.url
    );
    project.write("schemaprobe.yaml", config);
    run_with_key(&project, "run --target a --target b").exits(0);
    let sent = &keyed.received()[0].headers["authorization"];
    assert_eq!(sent, &format!("Bearer {KEY}"));
    assert!(!format!("{:?}", keyless.received()[0]).contains(TELLING_PART));

    let shared = "run --target a --target b --api-key-env OPENAI_API_KEY";
    run_with_key(&project, shared).exits(2);
    assert_eq!(keyless.received().len(), 1);
}

#[test]
fn an_echoed_key_reaches_no_output() {
    let astride_the_excerpt = format!("{} {KEY}", "x".repeat(60));
    for response in [
        Response::error(401, &format!("Incorrect API key provided: {KEY}")),
        Response::error(401, &format!("Incorrect API key: {}***", &KEY[..18])),
        Response::new(402, format!("<p>No credit on {KEY}</p>")),
        Response::reply(&astride_the_excerpt),
        Response::reply(&format!(r#"{{"{KEY}":1}}"#)),
    ] {
        let (project, mock) = (Project::with_spec(ONE_REQUEST), Mock::always(response));
        let ran = run_with_key(&project, &format!("run {}", on_openai(&mock)));
        assert!(matches!(ran.code, Some(1 | 3)), "{}", ran.text());
    }
}

#[test]
fn a_key_pasted_in_the_wrong_place_is_refused_and_not_repeated() {
    let project = Project::with_spec(ONE_REQUEST);
    let mock = Mock::always(Response::reply(VALID_REPLY));
    let with_user = mock.url.replace("//", &format!("//me:{KEY}@"));
    for arguments in [
        format!("{} --api-key-env {KEY}", mock.target()),
        format!("{} --api-key-env {}", mock.target(), KEY.replace('-', "_")),
        format!("--target compatible:a --base-url {with_user}"),
        format!("--target compatible:a --base-url {}?key={KEY}", mock.url),
    ] {
        run_with_key(&project, &format!("run {arguments}")).exits(2);
    }
    for setting in ["api_key", "api_key_env"] {
        let target = format!("{{ provider: openai, model: small, {setting}: {KEY} }}");
        let config = format!("version: 1\ntargets:\n  a: {target}\n");
        project.write("schemaprobe.yaml", config);
        let ran = run_with_key(&project, "validate");
        ran.exits(2).says("schemaprobe.yaml:3");
    }
    assert!(mock.received().is_empty());
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Mock::always(Response::reply(VALID_REPLY));
    for status in [302, 307] {
        let mut redirect = Response::new(status, "");
        let location = format!("{}/v1/chat/completions?k={KEY}", elsewhere.url);
        redirect.headers.push(("location", location));
        let (project, mock) = (Project::with_spec(ONE_REQUEST), Mock::always(redirect));
        let ran = run_with_key(&project, &format!("run {}", on_openai(&mock)));
        ran.exits(3).says("base URL");
    }
    assert!(elsewhere.received().is_empty());
}

#[test]
fn loopback_bypasses_a_proxy_variable() {
    let project = Project::with_spec(ONE_REQUEST);
    let [mock, proxy] = [(); 2].map(|()| Mock::always(Response::reply(VALID_REPLY)));
    let by_name = on_openai(&mock).replace("127.0.0.1", "localhost");
    for target in [on_openai(&mock), by_name] {
        let mut command = project.command(&format!("run {target}"));
        let proxies = ["HTTP_PROXY", "http_proxy", "ALL_PROXY"].map(|name| (name, &proxy.url));
        Ran::of(command.env("OPENAI_API_KEY", KEY).envs(proxies)).exits(0);
    }
    assert_eq!((mock.received().len(), proxy.received().len()), (2, 0));
}

#[test]
fn a_key_that_would_cross_a_network_unencrypted_is_warned_of_once() {
    let project = Project::with_spec(ONE_REQUEST);
    project.write("invoice.json", include_str!("../fixtures/invoice.json"));
    // No request is allowed, and one that slipped through would go no further than this proxy.
    let proxy = Mock::always(Response::new(502, ""));
    let warnings = |arguments: &str, url: &str| {
        let mut command =
            project.command(&format!("{arguments} --base-url {url} --max-requests 0"));
        let ran = Ran::of(
            command
                .env("OPENAI_API_KEY", KEY)
                .env("ALL_PROXY", &proxy.url),
        );
        ran.never_says(TELLING_PART).never_says("Usage:");
        ran.stderr.matches("unencrypted").count()
    };
    let remote = "http://models.invalid/v1";
    for (arguments, url, expected) in [
        ("run --target openai:a --target openai:b", remote, 1),
        ("audit invoice.json --target openai:a", remote, 1),
        ("shrink invoice.json --target openai:a", remote, 1),
        ("plan --target openai:a", remote, 0),
        ("run --target compatible:keyless", remote, 0),
        ("run --target openai:a", "https://models.invalid/v1", 0),
        ("run --target openai:a", &proxy.url, 0),
    ] {
        assert_eq!(warnings(arguments, url), expected, "{arguments} {url}");
    }
    assert!(proxy.received().is_empty());
}
