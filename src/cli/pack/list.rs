//! `schemaprobe pack list`

use super::say;
use crate::cli::exit::Stopped;
use crate::pack::{Pin, Project};
use crate::report::estimate::caps_in_words;

pub fn list(project: Project) -> Result<(), Stopped> {
    project.lock()?;
    for name in project.names() {
        describe(project, name)?;
    }
    Ok(())
}

pub fn describe(project: Project, name: &str) -> Result<(), Stopped> {
    description(project, name).into_iter().try_for_each(say)
}

fn description(project: Project, name: &str) -> Vec<String> {
    let mut lines = vec![name.to_owned()];
    let mut row = |label: &str, text: &str| {
        if !text.is_empty() {
            lines.push(format!("  {label:<7}{text}"));
        }
    };
    let (source, pin) = (project.source(name).ok(), project.pin(name).ok());
    row(
        "from",
        &source.map_or("this binary".into(), ToString::to_string),
    );
    row("pin", pin.as_ref().map_or("", Pin::short));
    let settings = project.config.and_then(|config| config.packs.get(name));
    let cap = settings.and_then(|settings| settings.cap);
    row(
        "cap",
        &cap.map_or("only the budgets of its specs".into(), caps_in_words),
    );
    if pin.is_some_and(|pin| pin.commit.is_some() && matches!(project.cached(&pin), Ok(None))) {
        row("state", "not fetched yet; the first run fetches it");
        return lines;
    }
    match project.open(name) {
        Ok(pack) => {
            row(
                "about",
                pack.manifest
                    .description
                    .as_deref()
                    .unwrap_or_default()
                    .trim(),
            );
            row("specs", &pack.spec_names().join(", "));
            row("vars", &Vec::from_iter(pack.variables()).join(", "));
        }
        Err(mistakes) => mistakes
            .iter()
            .for_each(|mistake| row("state", &mistake.to_string())),
    }
    lines
}
