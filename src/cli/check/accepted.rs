//! Applies the config's list of known findings.

use std::path::Path;

use crate::boundaries::review::{Placed, Reviewed};
use crate::cli::exit::print_diagnostics;
use crate::input::Diagnostic;
use crate::input::real_path;
use crate::spec::config::Config;

pub fn apply(config: &Config, reviewed: &mut [Reviewed]) {
    let known = &config.check.accept;
    if known.is_empty() {
        return;
    }
    let folder = Path::new(config.source.name())
        .parent()
        .unwrap_or(Path::new(""));
    let files: Vec<_> = known
        .iter()
        .map(|known| real_path(&folder.join(&known.file)))
        .collect();
    let mut used = vec![false; known.len()];
    for schema in reviewed.iter_mut() {
        schema.accept(|placed: &Placed| {
            let index = known.iter().zip(&files).position(|(known, file)| {
                known.covers(&placed.pointer, &placed.finding.subject)
                    && *file == real_path(Path::new(placed.source.name()))
            })?;
            used[index] = true;
            Some(known[index].reason.clone())
        });
    }

    // An entry for a file that was not checked this time may still be needed.
    let checked: Vec<_> = reviewed
        .iter()
        .filter(|schema| schema.metrics.is_ok())
        .map(|schema| real_path(Path::new(&schema.file)))
        .collect();
    let idle = (0..known.len()).filter(|&index| {
        !used[index] && (checked.contains(&files[index]) || !files[index].exists())
    });
    let notes = idle.map(|index| {
        let idle = Diagnostic::at(
            &config.source,
            &format!("/check/accept/{index}"),
            "this accepts no finding",
        );
        idle.help("correct its file and pointer, or remove it")
            .warning()
    });
    print_diagnostics(&notes.collect::<Vec<_>>());
}
