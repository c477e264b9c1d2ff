//! Turns the SPEC arguments of a command into loaded specs.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use schemaprobe_core::source::{Diagnostic, nearest};

use super::specs::repeated_names;
use super::{Project, builtin, by_path, contents};
use crate::input::{files_under, real_path};
use crate::spec::Spec;
use crate::spec::config::pack_source::check_name;

const DEFAULT_FOLDER: &str = "specs";

#[derive(Clone, PartialEq, Eq, Hash)]
enum Location<'a> {
    Pack {
        name: &'a str,
        spec: Option<&'a str>,
    },
    File(PathBuf),
}

/// Loads files, folders, `PACK` and `PACK:SPEC`; with none, `./specs` or else the built-in pack.
/// Fails with every mistake in all of them.
pub fn load_specs(arguments: &[PathBuf], project: Project) -> Result<Vec<Spec>, Vec<Diagnostic>> {
    let located = match (arguments, Path::new(DEFAULT_FOLDER)) {
        ([], default) if default.is_dir() => vec![files_in(default)],
        ([], _) => vec![locate(Path::new(builtin::NAME), project)],
        _ => Vec::from_iter(arguments.iter().map(|argument| locate(argument, project))),
    };
    let mut mistakes = Vec::new();
    let mut locations = Vec::new();
    for found in located {
        match found {
            Ok(found) => locations.extend(found),
            Err(mistake) => mistakes.push(mistake),
        }
    }
    let mut seen = HashSet::new();
    locations.retain(|location| seen.insert(location.identity()));

    let referred_to = RefCell::new(HashSet::new());
    let loaded: Vec<_> = locations
        .iter()
        .map(|location| location.load(project, &referred_to))
        .collect();
    let mut specs: Vec<Spec> = Vec::new();
    for (location, loaded) in locations.iter().zip(loaded) {
        match loaded {
            Ok(more) => specs.extend(more),
            // A schema that a spec reads may be YAML too, and lie in the same folder.
            Err(_) if referred_to.borrow().contains(&location.identity()) => {}
            Err(more) => mistakes.extend(more),
        }
    }
    // `team` and `team:shop` overlap, in their specs and in their mistakes.
    let mut files = HashSet::new();
    specs.retain(|spec| files.insert(spec.source.name().to_owned()));
    mistakes.extend(repeated_names(&specs));
    let mut said = HashSet::new();
    mistakes.retain(|mistake| said.insert(mistake.to_string()));
    if mistakes.is_empty() {
        Ok(specs)
    } else {
        Err(mistakes)
    }
}

/// A pack outranks a folder of its name: running that folder would skip the pin and the cap.
fn locate<'a>(argument: &'a Path, project: Project) -> Result<Vec<Location<'a>>, Diagnostic> {
    let text = argument.to_str().unwrap_or_default();
    let (name, spec) = text.split_once(':').unwrap_or((text, ""));
    let packs = project.names();
    let is_meant_as_pack = !argument.exists()
        && check_name(name).is_ok()
        && (name != text || nearest(name, packs.iter().copied()).is_some());
    if packs.contains(&name) || is_meant_as_pack {
        let spec = Some(spec).filter(|spec| !spec.is_empty());
        Ok(vec![Location::Pack { name, spec }])
    } else if argument.is_dir() {
        files_in(argument)
    } else {
        Ok(vec![Location::File(argument.to_owned())])
    }
}

fn files_in<'a>(top: &Path) -> Result<Vec<Location<'a>>, Diagnostic> {
    let mut found = files_under(top, &["yaml", "yml"])?;
    found.retain(|path| {
        contents::may_be_spec(&path.file_name().unwrap_or_default().to_string_lossy())
    });
    if found.is_empty() {
        let empty = Diagnostic::plain(format!("{} holds no .yaml or .yml spec", top.display()));
        return Err(empty.help("name a spec file, or `builtin` for the built-in pack"));
    }
    Ok(found.into_iter().map(Location::File).collect())
}

impl Location<'_> {
    /// The same for every path to one file.
    fn identity(&self) -> Self {
        match self {
            Self::File(path) => Self::File(real_path(path)),
            Self::Pack { .. } => self.clone(),
        }
    }

    fn load(
        &self,
        project: Project,
        referred_to: &RefCell<HashSet<Self>>,
    ) -> Result<Vec<Spec>, Vec<Diagnostic>> {
        let note_read = |sibling: &Path| {
            let identity = Self::File(sibling.to_owned()).identity();
            if identity != self.identity() {
                referred_to.borrow_mut().insert(identity);
            }
        };
        match self {
            Self::Pack { name, spec } => project.open(name)?.specs(*spec),
            Self::File(path) => Ok(vec![by_path::load(path, &note_read)?]),
        }
    }
}
