//! The page and the Markdown summary. `scripts/page_check.py` looks at the page in a browser.

use std::collections::HashSet;

use regex::Regex;
use serde_json::json;

use crate::support::{Mock, ONE_REQUEST, Project, Ran, Response, VALID_REPLY};

const DEMO: &str = "--only limits/enum --only keywords/number-minimum --only keywords/not";

fn captures<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    let pattern = Regex::new(pattern).unwrap();
    let found = pattern.captures_iter(text);
    found.map(|found| found.get(1).unwrap().as_str()).collect()
}

/// The page, once it is known to stand alone and to have no link that leads nowhere.
#[track_caller]
fn page(project: &Project) -> String {
    let page = project.read("reports/report.html");
    assert!(page.contains("Content-Security-Policy\" content=\"default-src 'none';"));
    let ids = captures(r#" id="([^"]*)""#, &page);
    let known: HashSet<_> = ids.iter().copied().collect();
    assert_eq!(known.len(), ids.len(), "an id is repeated");
    for link in captures(r#" (?:href|src)="([^"]*)""#, &page) {
        let id = link.strip_prefix('#');
        assert!(id.is_some_and(|id| known.contains(id)), "{link}");
    }
    page
}

/// What a reader sees, on one line.
fn words(html: &str) -> String {
    let text = Regex::new("<[^>]*>").unwrap().replace_all(html, "");
    let entities = [("&#x2f;", "/"), ("&#x27;", "'"), ("&quot;", "\"")];
    let text = (entities.iter()).fold(text.into_owned(), |text, (from, to)| text.replace(from, to));
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[track_caller]
fn has(text: &str, expected: &[&str]) {
    for words in expected {
        assert!(text.contains(words), "`{words}` is not in:\n{text}");
    }
}

#[test]
fn the_planted_limits_are_told_plotted_and_labelled_as_simulated() {
    let project = Project::new();
    project.run(&format!("run --target sim {DEMO}")).exits(0);
    let (page, summary) = (page(&project), project.read("reports/summary.md"));
    let told = [
        "Proven to hold: enum values up to 300",
        "enum values above 300 (accepted up to 1,000)",
        "1 feature accepted and ignored: number-minimum",
        "1 feature rejected: not",
        "These results were planted",
        "First results for sim (simulated)",
        "tokens (no price is set)",
    ];
    has(&summary, &told);
    has(&words(&page), &told);
    has(
        &words(&page),
        &[
            "honoured 1–300 unenforced 301–1,000 rejected from 1,001",
            "Sample at n = 301: HTTP 200",
            "Acceptance at n = 1001: HTTP 400",
        ],
    );
    let headings = captures(
        r"(?s)<(?:figcaption|article[^>]*>\s*<h3)>(.*?)</(?:figcaption|h3)>",
        &page,
    );
    assert_eq!(headings.len(), 5);
    headings
        .iter()
        .for_each(|heading| has(heading, &["sim (simulated)"]));

    let text = words(&page);
    let command = captures(r"schemaprobe (report \. --show '[^']*')", &text)[0];
    let mut show = project.command("");
    show.args(shlex::split(command).unwrap());
    Ran::of(show.current_dir(project.path("reports")))
        .exits(0)
        .says("curl");
}

#[test]
fn the_journal_rebuilds_both_files() {
    let project = Project::new();
    project.run(&format!("run --target sim {DEMO}")).exits(0);
    project.run("report reports --out again").exits(0);
    for file in ["report.html", "summary.md"] {
        let [first, again] = ["reports", "again"].map(|out| project.read(&format!("{out}/{file}")));
        assert!(first == again, "{file} differs");
    }
}

#[test]
fn a_regression_is_told_and_two_targets_share_the_matrix() {
    let project = Project::new();
    let run = |enforced: u32, flags: &str| {
        let config = format!(
            "version: 1\ntargets:\n  a: {{provider: sim, sim: {{enforce: {{enum_values: {enforced}}}}}}}\n  \
             b: {{provider: sim, sim: {{ignore: [minimum]}}}}\n"
        );
        project.write("schemaprobe.yaml", config);
        project.run(&format!(
            "run --target a --target b --only limits/enum --only keywords/number-minimum {flags}"
        ))
    };
    run(40, "").exits(0);
    run(20, "--frozen").exits(1);
    let page = page(&project);
    let told = [
        "1 change, 1 regression.",
        "enum (regression)",
        "40, then unenforced",
    ];
    has(&words(&page), &told);
    has(&project.read("reports/summary.md"), &told);
    let cells = captures(r#"<td class="(\w+)">"#, &page);
    assert_eq!(cells, ["honoured", "unenforced"]);
}

#[test]
fn a_documented_cap_is_drawn_and_called_documented() {
    let project = Project::new();
    let simulation = project.simulate("");
    let run = format!(
        "run --target openai:m --base-url {} --api-key-env KEY --only limits/depth",
        simulation.url
    );
    Ran::of(project.command(&run).env("KEY", "sk-0123456789abcdef")).exits(0);
    has(
        &words(&page(&project)),
        &[
            "10 documented",
            "documented by openai as of",
            "openai:m (simulated)",
        ],
    );
}

#[test]
fn replies_and_names_stay_text() {
    const HOSTILE: &str =
        "</pre><script>x()</script><img src=\"//a\">[l](http://a)|@team\n# h\u{202e}\0";
    let choices = json!([{"finish_reason": "stop", "message": {"content": HOSTILE}}]);
    for response in [
        Response::new(200, json!({"model": HOSTILE, "choices": choices})),
        Response::error(401, HOSTILE),
    ] {
        let spec = ONE_REQUEST.replace("name: colour", "name: '<img>\"@team'");
        let project = Project::with_spec(&spec);
        project.run_on(&Mock::always(response), "");
        let (page, summary) = (page(&project), project.read("reports/summary.md"));
        has(&page, &["&lt;script&gt;x()", "&lt;img&gt;&quot;@team"]);
        has(&summary, &["&#60;img&#62;"]);
        for active in ["<script", "<img", "\u{202e}", "\0"] {
            assert!(
                !page.contains(active) && !summary.contains(active),
                "{active}"
            );
        }
        for active in ["](", "@team", "\n# h", "http:"] {
            assert!(!summary.contains(active), "{active} in {summary}");
        }
    }
}

#[test]
fn a_large_corpus_shows_its_worst_entry_and_says_what_is_left_out() {
    let spec = ONE_REQUEST.replace(
        "prompt: Name a colour, as JSON.",
        "corpus_file: inputs.jsonl",
    );
    let project = Project::with_spec(&format!("{spec}budget: {{requests: 1000}}\n"));
    let entry = |index| {
        format!(
            "{}\n",
            json!({"name": format!("e{index}"), "input": format!("say {index}")})
        )
    };
    project.write("specs/inputs.jsonl", String::from_iter((0..600).map(entry)));
    let mock = Mock::start(|request| match request.body.contains("say 599") {
        true => Response::reply("No."),
        false => Response::reply(VALID_REPLY),
    });
    project.run_on(&mock, "").exits(1);
    let page = page(&project);
    assert!(page.len() < 300_000, "{}", page.len());
    has(
        &words(&page),
        &[
            "599 corpus entries passed every sample",
            "1 corpus entry broke a schema that was sent: colour/e599",
            "All entries599/600 99–100% e599 failed: not_json identical0/5 0–80%",
            "say 599",
            "Entries left out: 480.",
            "Cases left out: 480.",
        ],
    );
}

#[test]
fn an_audited_constraint_that_is_ignored_is_named_at_the_top() {
    let project = Project::with_spec(
        "version: 1\nname: shop\nprobes:\n  - { name: own, audit: true, schema_file: price.json }\n",
    );
    project.write("specs/price.json", r#"{"type": "object", "properties": {"p": {"type": "number", "minimum": 1}}, "required": ["p"]}"#);
    project.run("run --target sim");
    let text = words(&page(&project));
    has(
        &text,
        &[
            "1 audited constraint accepted and ignored: own/#/properties/p/minimum",
            "own/#/properties/p/minimum audited unenforced",
        ],
    );
    assert!(
        !text.contains("minimum passed") && !text.contains(" feature "),
        "{text}"
    );
}
