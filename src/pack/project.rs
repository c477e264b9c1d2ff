//! The packs of one project: its config, its lock file and its cache, which lie side by side.

use std::fs;
use std::path::{Path, PathBuf};

use schemaprobe_core::source::{Diagnostic, json, suggestion};

use super::contents::Contents;
use super::git::Repository;
use super::lock::{self, Lock, Pin};
use super::specs::Pack;
use super::{builtin, folder};
use crate::input::{cannot, read_source};
use crate::spec::config::Config;
use crate::spec::config::pack_source::PackSource;

const CACHE: &str = ".schemaprobe/packs";

#[derive(Clone, Copy)]
pub struct Project<'a> {
    /// The config file, which need not exist.
    pub file: &'a Path,
    pub config: Option<&'a Config>,
}

/// A pack as it is at its source now.
pub struct Latest<'a> {
    pub pin: Pin,
    pub contents: Contents,
    pub repository: Option<Repository<'a>>,
}

impl<'a> Project<'a> {
    /// The built-in pack first.
    pub fn names(self) -> Vec<&'a str> {
        let added = self.sources().map(|(name, _)| name);
        [builtin::NAME].into_iter().chain(added).collect()
    }

    /// Every pack but the built-in one.
    pub fn sources(self) -> impl Iterator<Item = (&'a str, &'a PackSource)> {
        let packs = self.config.into_iter().flat_map(|config| &config.packs);
        packs.filter_map(|(name, pack)| Some((name.as_str(), pack.source.as_ref()?)))
    }

    pub fn source(self, name: &str) -> Result<&'a PackSource, Diagnostic> {
        let found = self.sources().find(|(known, _)| *known == name);
        found.map(|(_, source)| source).ok_or_else(|| {
            let help = suggestion(name, &self.names());
            Diagnostic::plain(format!("no pack is named `{name}`"))
                .help(format!("{help} (`schemaprobe pack add` adds a pack)"))
        })
    }

    pub fn lock_path(self) -> PathBuf {
        self.beside(lock::FILE_NAME)
    }

    pub fn lock(self) -> Result<Lock, Diagnostic> {
        match self.lock_path() {
            path if path.exists() => Lock::load(&read_source(&path)?),
            _ => Ok(Lock::default()),
        }
    }

    /// The pack at its pin. Only a git pack that is not in the cache needs the network.
    pub fn open(self, name: &str) -> Result<Pack<'a>, Vec<Diagnostic>> {
        let contents = self.contents(name).map_err(|mistake| vec![mistake])?;
        Pack::new(name, contents, self.config)
    }

    pub fn contents(self, name: &str) -> Result<Contents, Diagnostic> {
        if name == builtin::NAME {
            return Ok(builtin::contents());
        }
        let (source, pin) = (self.source(name)?, self.pin(name)?);
        let update = format!("`schemaprobe pack update {name}`");
        let git = match source {
            PackSource::Git(git) => git,
            PackSource::Path(path) => {
                let contents = folder::read(&self.beside(path))?;
                let changed = format!("pack `{name}` in {path} has changed since it was pinned");
                return (contents.hash() == pin.hash).then_some(contents).ok_or(
                    Diagnostic::plain(changed).help(format!("{update} shows how, and accepts it")),
                );
            }
        };
        if let Some(contents) = self.cached(&pin)? {
            return Ok(contents);
        }
        let repository = Repository::fetch(git, None)?;
        let commit = pin.commit.as_deref().unwrap_or_default();
        let commit = repository.commit(commit).ok_or_else(|| {
            let gone = format!(
                "no branch or tag of {} holds commit {commit}, the pin of pack `{name}`",
                git.url
            );
            Diagnostic::plain(gone).help(format!("{update} moves the pin"))
        })?;
        let contents = repository.contents(&commit)?;
        if contents.hash() != pin.hash {
            let other = format!(
                "commit {commit} of pack `{name}` does not have the hash in {}",
                lock::FILE_NAME
            );
            let help = format!("restore that file from version control, or pin anew with {update}");
            return Err(Diagnostic::plain(other).help(help));
        }
        self.store(&pin, &contents)?;
        Ok(contents)
    }

    /// The pack's pin, if it was made for the source that the config gives.
    pub fn pin(self, name: &str) -> Result<Pin, Diagnostic> {
        let (source, file) = (self.source(name)?, lock::FILE_NAME);
        let message = match self.lock()?.0.remove(name) {
            Some(pin) if pin.source == *source => return Ok(pin),
            Some(_) => format!("pack `{name}` has another source here than in {file}"),
            None => format!("pack `{name}` has no pin in {file}"),
        };
        let mistake = match self.config {
            Some(config) => {
                Diagnostic::at_key(&config.source, &json::pointer("/packs", name), message)
            }
            None => Diagnostic::plain(message),
        };
        Err(mistake.help(format!(
            "run `schemaprobe pack update {name}`, and commit {file}"
        )))
    }

    /// `login_url` is as for [`Repository::fetch`].
    pub fn latest<'s>(
        self,
        source: &'s PackSource,
        login_url: Option<&str>,
    ) -> Result<Latest<'s>, Diagnostic> {
        let (contents, commit, repository) = match source {
            PackSource::Path(path) => (folder::read(&self.beside(path))?, None, None),
            PackSource::Git(git) => {
                let repository = Repository::fetch(git, login_url)?;
                let commit = repository.commit(git.rev.as_deref().unwrap_or("HEAD"));
                let commit = commit.ok_or_else(|| {
                    let lack = match &git.rev {
                        Some(rev) => format!("no branch, tag or commit `{rev}`"),
                        None => "no commit on its default branch".to_owned(),
                    };
                    Diagnostic::plain(format!("{} has {lack}", git.url))
                        .help("`git ls-remote URL` lists the revisions to choose from")
                })?;
                (
                    repository.contents(&commit)?,
                    Some(commit),
                    Some(repository),
                )
            }
        };
        let (source, hash) = (source.clone(), contents.hash());
        Ok(Latest {
            pin: Pin {
                source,
                commit,
                hash,
            },
            contents,
            repository,
        })
    }

    pub fn cached(self, pin: &Pin) -> Result<Option<Contents>, Diagnostic> {
        let place = self.beside(CACHE).join(pin.digits());
        if !place.exists() {
            return Ok(None);
        }
        match folder::read(&place) {
            Ok(contents) if contents.hash() == pin.hash => Ok(Some(contents)),
            _ => Err(Diagnostic::plain(format!(
                "the cached pack in {} does not have the hash in {}",
                place.display(),
                lock::FILE_NAME
            ))
            .help("delete that folder to fetch it again; `schemaprobe pack copy` makes a copy to edit")),
        }
    }

    /// The folder appears whole or not at all, so runs that start together can share it.
    pub fn store(self, pin: &Pin, contents: &Contents) -> Result<(), Diagnostic> {
        let cache = self.beside(CACHE);
        let unwritable = |error| cannot("write to", &cache, error);
        fs::create_dir_all(&cache).map_err(unwritable)?;
        let ignore = cache.join(".gitignore");
        if ignore.symlink_metadata().is_err() {
            fs::write(ignore, "*\n").map_err(unwritable)?;
        }
        let scratch = tempfile::tempdir_in(&cache).map_err(unwritable)?;
        let draft = scratch.path().join("pack");
        folder::write(contents, &draft)?;
        match fs::rename(draft, cache.join(pin.digits())) {
            Ok(()) => Ok(()),
            Err(error) => self.cached(pin)?.map(drop).ok_or(unwritable(error)),
        }
    }

    /// A folder that the user typed, as the config spells it.
    pub fn path_source(self, typed: &Path) -> Result<PackSource, Diagnostic> {
        folder::read(typed)?;
        let way = folder::relative(&self.beside("."), typed);
        let way = way.map_err(|error| cannot("find the folder of", self.file, error))?;
        if way.iter().all(|step| step == "..") {
            let message = "the pack's folder holds this project, so each run would change its hash";
            let help = "move the pack to a folder of its own, or run its specs by their path";
            return Err(Diagnostic::plain(message).help(help));
        }
        Ok(PackSource::Path(match typed.is_absolute() {
            true => typed.display().to_string(),
            false => super::contents::slashed(&way),
        }))
    }

    fn beside(self, path: &str) -> PathBuf {
        self.file.parent().unwrap_or(Path::new("")).join(path)
    }
}
