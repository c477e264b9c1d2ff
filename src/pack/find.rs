//! Turns the SPEC arguments of a command into loaded specs.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::files::files_under;
use super::{builtin, read_source};
use crate::source::Diagnostic;
use crate::spec::{self, Spec};

const DEFAULT_FOLDER: &str = "specs";
const NOT_SPECS: [&str; 2] = ["schemaprobe.yaml", "pack.yaml"];

#[derive(Clone, PartialEq, Eq, Hash)]
enum Location {
    Builtin(String),
    File(PathBuf),
}

/// Loads files, folders and `builtin:NAME`; with none, `./specs` or else the built-in pack.
/// Fails with every mistake in all of them.
pub fn load_specs(arguments: &[PathBuf]) -> Result<Vec<Spec>, Vec<Diagnostic>> {
    let default = [if Path::new(DEFAULT_FOLDER).is_dir() {
        DEFAULT_FOLDER
    } else {
        builtin::NAME
    }
    .into()];
    let mut mistakes = Vec::new();
    let mut locations = Vec::new();
    for argument in if arguments.is_empty() {
        &default
    } else {
        arguments
    } {
        match locate(argument) {
            Ok(found) => locations.extend(found),
            Err(mistake) => mistakes.push(mistake),
        }
    }
    let mut seen = HashSet::new();
    locations.retain(|location| seen.insert(location.identity()));

    let referred_to = RefCell::new(HashSet::new());
    let loaded: Vec<_> = locations
        .iter()
        .map(|location| location.load(&referred_to))
        .collect();
    let mut specs: Vec<Spec> = Vec::new();
    for (location, loaded) in locations.iter().zip(loaded) {
        match loaded {
            Ok(spec) => specs.push(spec),
            // A schema that a spec reads may be YAML too, and lie in the same folder.
            Err(_) if referred_to.borrow().contains(&location.identity()) => {}
            Err(more) => mistakes.extend(more),
        }
    }
    mistakes.extend(repeated_names(&specs));
    if mistakes.is_empty() {
        Ok(specs)
    } else {
        Err(mistakes)
    }
}

fn locate(argument: &Path) -> Result<Vec<Location>, Diagnostic> {
    let builtin =
        |name: &str| Location::Builtin(format!("{}.yaml", name.trim_end_matches(".yaml")));
    match argument
        .to_str()
        .and_then(|text| text.strip_prefix(builtin::NAME))
    {
        Some("" | ":") if !argument.exists() => {
            return Ok(builtin::spec_names().into_iter().map(builtin).collect());
        }
        Some(rest) if rest.starts_with(':') => return Ok(vec![builtin(&rest[1..])]),
        _ => {}
    }
    if !argument.is_dir() {
        return Ok(vec![Location::File(argument.to_owned())]);
    }
    let mut found = files_under(argument, &["yaml", "yml"])?;
    found.retain(|path| !NOT_SPECS.iter().any(|name| path.ends_with(name)));
    if found.is_empty() {
        return Err(Diagnostic::plain(format!(
            "{} holds no .yaml or .yml spec",
            argument.display()
        ))
        .help("name a spec file, or `builtin` for the built-in pack"));
    }
    Ok(found.into_iter().map(Location::File).collect())
}

impl Location {
    /// The same for every path to one file.
    fn identity(&self) -> Self {
        match self {
            Self::File(path) => Self::File(path.canonicalize().unwrap_or(path.clone())),
            Self::Builtin(_) => self.clone(),
        }
    }

    fn load(&self, referred_to: &RefCell<HashSet<Self>>) -> Result<Spec, Vec<Diagnostic>> {
        match self {
            Self::Builtin(path) => spec::load(
                &builtin::read(path).map_err(|mistake| vec![mistake])?,
                &builtin::read,
            ),
            Self::File(path) => spec::load(
                &read_source(path).map_err(|mistake| vec![mistake])?,
                &|relative| {
                    let sibling = path.parent().unwrap_or(path).join(relative);
                    let identity = Self::File(sibling.clone()).identity();
                    if identity != self.identity() {
                        referred_to.borrow_mut().insert(identity);
                    }
                    read_source(&sibling)
                },
            ),
        }
    }
}

fn repeated_names(specs: &[Spec]) -> Vec<Diagnostic> {
    let mut first_files = HashMap::new();
    let repeats = specs.iter().filter_map(|spec| {
        let first = first_files.insert(&spec.name, spec.source.name())?;
        let message = format!("the spec in {first} is also named `{}`", spec.name);
        Some(
            Diagnostic::at(&spec.source, "/name", message)
                .help("rename one: results are stored by spec name"),
        )
    });
    repeats.collect()
}
