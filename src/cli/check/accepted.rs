//! Applies the config's list of known findings.

use std::path::{Path, PathBuf};

use super::groups::project_folder;
use crate::boundaries::review::{Placed, Reviewed};
use crate::cli::exit::print_diagnostics;
use crate::input::Diagnostic;
use crate::input::real_path;
use crate::spec::config::Config;

pub fn apply(config: &Config, reviewed: &mut [Reviewed], targets: &[&str], is_whole_project: bool) {
    let known = &config.check.accept;
    if known.is_empty() {
        return;
    }
    let folder = project_folder(Some(config));
    let files = Vec::from_iter(
        known
            .iter()
            .map(|known| Some(real_path(&folder.join(known.file.as_ref()?)))),
    );
    let mut used = vec![false; known.len()];
    for schema in reviewed.iter_mut() {
        schema.accept(|placed: &Placed| {
            let index = known.iter().zip(&files).position(|(known, file)| {
                let found = &placed.finding;
                known.covers(
                    &placed.pointer,
                    &found.subject,
                    &found.rule.to_string(),
                    &found.basis.target,
                ) && (file.as_ref())
                    .is_none_or(|file| real_path(Path::new(placed.source.name())).starts_with(file))
            })?;
            used[index] = true;
            Some(known[index].reason.clone())
        });
    }

    // An entry for a file or target that was not checked this time may still be needed.
    let checked: Vec<_> = reviewed
        .iter()
        .filter(|schema| schema.metrics.is_ok())
        .map(|schema| real_path(Path::new(&schema.file)))
        .collect();
    let idle = (0..known.len()).filter(|&index| {
        let was_checked = |file: &PathBuf| checked.contains(file) || !file.exists();
        let was_asked = |target: &String| targets.contains(&target.as_str());
        !used[index]
            && files[index].as_ref().map_or(is_whole_project, was_checked)
            && known[index].target.as_ref().is_none_or(was_asked)
    });
    let notes = idle.map(|index| {
        let idle = Diagnostic::at(
            &config.source,
            &format!("/check/accept/{index}"),
            "this accepts no finding",
        );
        idle.help("correct it, or remove it").warning()
    });
    print_diagnostics(&notes.collect::<Vec<_>>());
}
