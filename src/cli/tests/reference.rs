//! Makes `docs/commands.md` from the help. `INSTA_UPDATE=always` rewrites the page.

use std::collections::HashMap;

use clap::{Arg, Command, CommandFactory};

use crate::cli::Cli;

const PAGE: &str = "docs/commands.md";
const OPENING: &str = "\
# Commands

This page is made from the program's own help, which `schemaprobe COMMAND --help` prints.
Results go to standard output. Progress and mistakes go to standard error.
";

/// Each command under its full name, in the order of the help.
fn commands() -> Vec<(String, Command)> {
    fn add(prefix: &str, parent: &Command, all: &mut Vec<(String, Command)>) {
        for command in parent
            .get_subcommands()
            .filter(|it| it.get_name() != "help")
        {
            let name = format!("{prefix}{}", command.get_name());
            all.push((name.clone(), command.clone()));
            add(&format!("{name} "), command, all);
        }
    }
    let (mut root, mut all) = (Cli::command(), Vec::new());
    root.build();
    add("", &root, &mut all);
    all
}

fn row(arg: &Arg) -> String {
    let mut meaning = arg
        .get_help()
        .unwrap_or_else(|| panic!("{arg} has no help"))
        .to_string();
    let takes_value = arg.get_action().takes_values();
    let values = Vec::from_iter(
        arg.get_possible_values()
            .iter()
            .map(|it| format!("`{}`", it.get_name())),
    );
    if takes_value && !values.is_empty() && !arg.is_hide_possible_values_set() {
        meaning += &format!(" [one of {}]", values.join(", "));
    }
    if let ([default], true) = (arg.get_default_values(), takes_value) {
        meaning += &format!(" [default: {}]", default.display());
    }
    let short = arg
        .get_short()
        .map(|short| format!("`-{short}`, "))
        .unwrap_or_default();
    format!(
        "| {short}`{arg}` | {} |\n",
        meaning.replace('|', "\\|").replace('<', "&lt;")
    )
}

fn page() -> String {
    let (mut overview, mut sections) = (
        String::from("\n| Command | Does |\n|---|---|\n"),
        String::new(),
    );
    // Flags that several commands share are listed under the first.
    let mut listed_under = HashMap::new();
    for (name, command) in commands() {
        let about = command.get_about().unwrap();
        overview += &format!("| [`{name}`](#{}) | {about} |\n", name.replace(' ', "-"));
        sections += &format!("\n## {name}\n\n{about}.\n");
        let mut groups: Vec<(Option<&str>, String)> = Vec::new();
        for arg in command
            .get_arguments()
            .filter(|it| !it.is_hide_set() && it.get_id() != "help")
        {
            let heading = arg.get_help_heading();
            match groups.iter_mut().find(|(own, _)| *own == heading) {
                Some((_, rows)) => *rows += &row(arg),
                None => groups.push((heading, row(arg))),
            }
        }
        groups.sort_by_key(|(heading, _)| heading.is_some());
        for (heading, rows) in groups {
            let first = listed_under.entry(rows.clone()).or_insert(name.clone());
            sections += &match heading {
                Some(heading) if *first != name => {
                    format!("\n{heading}: as for [`{first}`](#{first}).\n")
                }
                _ => format!(
                    "\n| {} | Meaning |\n|---|---|\n{rows}",
                    heading.unwrap_or("Argument")
                ),
            };
        }
        if let Some(notes) = command.get_after_help() {
            sections += &format!("\n```text\n{notes}\n```\n");
        }
    }
    let notes = Cli::command().get_after_help().unwrap().to_string();
    format!("{OPENING}{overview}\n```text\n{notes}\n```\n{sections}")
}

#[test]
fn the_page_is_current() {
    let page = page();
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(PAGE, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(PAGE).unwrap() == page,
        "{PAGE} is out of date"
    );
}

#[test]
fn every_example_in_the_help_parses() {
    let page = page();
    let examples = Vec::from_iter(
        page.lines()
            .filter(|line| line.starts_with("  schemaprobe ")),
    );
    assert!(examples.len() > 30);
    for example in examples {
        let command = example.split(['>', '<', '|']).next().unwrap();
        let parsed = Cli::command().try_get_matches_from(shlex::split(command).unwrap());
        assert!(parsed.is_ok(), "{example}: {}", parsed.unwrap_err());
    }
}
