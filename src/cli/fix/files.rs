//! Where `fix` writes, and whether what is there is up to date.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::cli::exit::Stopped;
use crate::cli::folder::{make_folder_of, replace_file};
use crate::input::{Diagnostic, real_path};

/// A path by which two names of one file can be told to be the same, even if it is not there yet.
pub fn resolved(path: &Path) -> PathBuf {
    let path = path_clean::clean(
        std::path::absolute(Path::new(".").join(path)).unwrap_or(path.to_owned()),
    );
    let existing = path
        .ancestors()
        .find(|start| start.exists())
        .unwrap_or(&path);
    real_path(existing).join(path.strip_prefix(existing).unwrap_or(Path::new("")))
}

/// The name of `file` under the output folder: its path from the nearest of `roots` that holds it.
pub fn relative_name(file: &Path, roots: &[PathBuf]) -> PathBuf {
    let file = path_clean::clean(file);
    let within =
        roots
            .iter()
            .map(path_clean::clean)
            .filter_map(|root| match root == Path::new(".") {
                true => file
                    .is_relative()
                    .then_some(&*file)
                    .filter(|file| !file.starts_with("..")),
                false => file.strip_prefix(root).ok(),
            });
    let nearest = within
        .filter(|rest| !rest.as_os_str().is_empty())
        .min_by_key(|rest| rest.components().count());
    nearest
        .or(file.file_name().map(Path::new))
        .unwrap_or(&file)
        .to_owned()
}

/// Refuses to write over what was read, or two things to one place.
pub fn check_places<'a>(
    outputs: &[(PathBuf, String)],
    inputs: impl Iterator<Item = &'a str>,
) -> Result<(), Diagnostic> {
    let mut taken =
        HashMap::<_, _>::from_iter(inputs.map(|name| (resolved(Path::new(name)), true)));
    for (path, _) in outputs {
        let (message, help) = match taken.insert(resolved(path), false) {
            None => continue,
            Some(true) => (
                "is one of the files to read, and `fix` never overwrites those",
                "give --write or --map another place",
            ),
            Some(false) => (
                "would be written twice",
                "give the folder that holds both inputs, or rename one of them",
            ),
        };
        return Err(Diagnostic::plain(format!("{} {message}", path.display())).help(help));
    }
    Ok(())
}

/// Those of `outputs` that are missing or hold something else. Git may have changed the line ends.
pub fn outdated(outputs: &[(PathBuf, String)]) -> impl Iterator<Item = &(PathBuf, String)> {
    outputs.iter().filter(|(path, text)| {
        !std::fs::read_to_string(path).is_ok_and(|old| old.lines().eq(text.lines()))
    })
}

pub fn write(outputs: &[(PathBuf, String)]) -> Result<(), Stopped> {
    for (path, text) in outdated(outputs) {
        make_folder_of(path)?;
        replace_file(path, |out| out.write_all(text.as_bytes()))?;
    }
    Ok(())
}
