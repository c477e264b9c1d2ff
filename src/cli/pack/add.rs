//! `schemaprobe pack add`

use std::path::PathBuf;

use schemaprobe_core::source::{Diagnostic, Source};

use super::list::describe;
use super::{replace, say};
use crate::cli::exit::Stopped;
use crate::cli::print::warn;
use crate::input::cannot;
use crate::pack::{Latest, Pack, Project, edit};
use crate::spec::config::pack_source::{self, GitSource, PackSource, Unfit};
use crate::spec::config::{self};

#[derive(clap::Args)]
pub struct Wanted {
    /// A git URL, or a folder
    source: String,
    /// The branch, tag or commit to follow [default: the default branch]
    #[arg(long)]
    rev: Option<String>,
    /// The pack's folder inside SOURCE
    #[arg(long, value_name = "DIR")]
    subdir: Option<String>,
    /// What to call it here [default: the name in its pack.yaml]
    #[arg(long)]
    name: Option<String>,
}

impl Wanted {
    fn source(&self, project: Project) -> Result<PackSource, Stopped> {
        let subdir = pack_source::subfolder(self.subdir.as_deref().unwrap_or_default())?;
        let rev = self.rev.clone();
        rev.as_deref().map_or(Ok(()), pack_source::check_revision)?;
        if pack_source::looks_like_url(&self.source) {
            let url = pack_source::public_url(&self.source)?;
            return Ok(PackSource::Git(GitSource { url, rev, subdir }));
        }
        if rev.is_some() {
            let mistake = Diagnostic::plain("--rev needs a git URL, and this is a path");
            let help = "for a repository on this machine, write file:// and its absolute path";
            return Err(mistake.help(help).into());
        }
        let mut path = PathBuf::from(&self.source);
        path.extend(subdir);
        Ok(project.path_source(&path)?)
    }
}

impl From<Unfit> for Stopped {
    fn from(unfit: Unfit) -> Self {
        let mistake = Diagnostic::plain(unfit.to_string());
        mistake.help(unfit.help()).into()
    }
}

pub fn add(project: Project, wanted: &Wanted) -> Result<(), Stopped> {
    let given_name = wanted.name.as_deref();
    given_name.map_or(Ok(()), pack_source::check_name)?;
    let mut lock = project.lock()?;
    let source = wanted.source(project)?;
    let Latest { pin, contents, .. } = project.latest(&source, Some(&wanted.source))?;
    let unnamed = Pack::new(given_name.unwrap_or("pack"), contents, None)?;
    let name = given_name.unwrap_or(&unnamed.manifest.name);
    if project.names().contains(&name) {
        let taken = Diagnostic::plain(format!("there is a pack named `{name}` already"));
        let help = "give this one another with --name; `schemaprobe pack update` moves a pin";
        return Err(taken.help(help).into());
    }

    let before = match project.config {
        Some(_) => {
            std::fs::read(project.file).map_err(|error| cannot("read", project.file, error))?
        }
        None => edit::NEW_CONFIG.into(),
    };
    let after = edit::with_pack(&before, name, &source)?;
    let config = config::load(&Source::decode(&project.file.to_string_lossy(), &after)?)?;
    let pack = Pack::new(name, unnamed.contents, Some(&config))?;
    pack.specs(None)?;

    project.store(&pin, &pack.contents)?;
    lock.0.insert(name.to_owned(), pin);
    // The lock first: a pin that the config does not name is ignored.
    replace(&project.lock_path(), lock.to_text().as_bytes())?;
    replace(project.file, &after)?;
    if matches!(&source, PackSource::Git(git) if git.url != wanted.source) {
        warn("the URL's credentials were not stored; later fetches need git's credential helper");
    }
    let config = Some(&config);
    describe(Project { config, ..project }, name)?;
    say(format!(
        "Added. Commit {} and {}; `schemaprobe plan {name}` shows what a run would cost.",
        project.file.display(),
        project.lock_path().display()
    ))
}
