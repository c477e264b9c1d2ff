//! `schemaprobe pack`

use std::path::{Path, PathBuf};

use super::exit::{Exit, Stopped, warn};
use super::folder::replace_atomically;
use super::targets::ConfigArg;
use crate::pack::{Changes, Latest, Pack, Pin, Project, builtin, edit, folder};
use crate::report::estimate::caps_in_words;
use crate::source::{Diagnostic, Source, printable};
use crate::spec::config;
use crate::spec::pack_source::{self, GitSource, PackSource, Unfit};

const MOST_COMMITS_SHOWN: usize = 30;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

const EXAMPLES: &str = "\
Examples:
  schemaprobe pack add https://git.example/search/probes.git --rev v1 --name team
  schemaprobe run team:shop --target sim
  schemaprobe pack update team
  schemaprobe pack copy builtin specs/copy";

#[derive(clap::Subcommand)]
enum Action {
    /// Record a pack in schemaprobe.yaml, and pin it in schemaprobe.lock
    Add {
        #[command(flatten)]
        wanted: Wanted,
        #[command(flatten)]
        config: ConfigArg,
    },
    /// Move pins to what the sources hold now, and show what changed
    Update {
        /// [default: every pack]
        name: Option<String>,
        /// Show what changed, and leave the pins as they are
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        config: ConfigArg,
    },
    /// Show each pack with its pin, cap, specs and variables; fetches nothing
    List(ConfigArg),
    /// Copy a pack's files to a folder to edit them; overwrites nothing
    Copy {
        /// `builtin`, or a pack that was added
        name: String,
        dir: PathBuf,
        #[command(flatten)]
        config: ConfigArg,
    },
}

#[derive(clap::Args)]
struct Wanted {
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

pub fn run(Args { action }: Args) -> Result<Exit, Stopped> {
    let (Action::Add { config: arg, .. }
    | Action::Update { config: arg, .. }
    | Action::List(arg)
    | Action::Copy { config: arg, .. }) = &action;
    let config = match action {
        Action::Add { .. } if !arg.path().exists() => None,
        _ => arg.load()?,
    };
    let project = Project {
        file: arg.path(),
        config: config.as_ref(),
    };
    match &action {
        Action::Add { wanted, .. } => add(project, wanted),
        Action::Update { name, dry_run, .. } => update(project, name.as_deref(), *dry_run),
        Action::List(_) => list(project),
        Action::Copy { name, dir, .. } => copy(project, name, dir),
    }?;
    Ok(Exit::Passed)
}

impl From<Unfit> for Stopped {
    fn from(unfit: Unfit) -> Self {
        let mistake = Diagnostic::plain(unfit.to_string());
        mistake.help(unfit.help()).into()
    }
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

fn add(project: Project, wanted: &Wanted) -> Result<(), Stopped> {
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
        Some(_) => std::fs::read(project.file)
            .map_err(|error| folder::cannot("read", project.file, error))?,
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
    describe(Project { config, ..project }, name);
    say(format!(
        "Added. Commit {} and {}; `schemaprobe plan {name}` shows what a run would cost.",
        project.file.display(),
        project.lock_path().display()
    ));
    Ok(())
}

/// Moves every chosen pin or none.
fn update(project: Project, only: Option<&str>, dry_run: bool) -> Result<(), Stopped> {
    let chosen = match only {
        Some(builtin::NAME) => {
            let message = "`builtin` is inside the binary, so it changes when schemaprobe does";
            return Err(Stopped::usage(message));
        }
        Some(name) => vec![(name, project.source(name)?)],
        None => project.sources().collect(),
    };
    let before = project.lock()?;
    let mut lock = before.clone();
    let names = project.names();
    lock.0.retain(|name, _| names.contains(&name.as_str()));
    let mut report = Vec::new();
    for (name, source) in chosen {
        let latest = project.latest(source, None)?;
        let pack = Pack::new(name, latest.contents.clone(), project.config)?;
        pack.specs(None)?;
        report.extend(differences(project, before.0.get(name), &latest, &pack));
        project.store(&latest.pin, &pack.contents)?;
        lock.0.insert(name.to_owned(), latest.pin);
    }
    let path = project.lock_path();
    let ending = match (lock == before, dry_run) {
        (true, _) => "No pin moved.".to_owned(),
        (false, true) => format!("Left {} as it was.", path.display()),
        (false, false) => {
            replace(&path, lock.to_text().as_bytes())?;
            format!("Wrote {}.", path.display())
        }
    };
    report.into_iter().chain([ending]).for_each(say);
    Ok(())
}

fn differences(project: Project, old: Option<&Pin>, latest: &Latest, pack: &Pack) -> Vec<String> {
    let (name, new) = (&pack.name, &latest.pin);
    let old = match old {
        None => return vec![format!("{name}: pinned at {}", new.short())],
        Some(old) if old == new => return vec![format!("{name}: up to date at {}", new.short())],
        Some(old) => old,
    };
    let mut lines = vec![format!("{name}: {} -> {}", old.short(), new.short())];
    let mut section = |title: &str, items: Vec<String>| {
        lines.extend((!items.is_empty()).then(|| format!("  {title}")));
        lines.extend(items.iter().map(|item| format!("    {item}")));
    };
    let repository = latest.repository.as_ref();
    let history = repository.zip(old.commit.as_ref().zip(new.commit.as_ref()));
    if let Some((repository, (from, to))) = history {
        let lost = || vec!["(the repository no longer holds the old commit)".to_owned()];
        let (added, dropped) = (repository.log(from, to), repository.log(to, from));
        section("commits", shortened(added.unwrap_or_else(lost)));
        section("commits dropped", shortened(dropped.unwrap_or_default()));
    }
    let from_history = || {
        let (repository, (from, _)) = history?;
        let contents = repository.contents(from).ok()?;
        (contents.hash() == old.hash).then_some(contents)
    };
    let contents = project.cached(old).ok().flatten().or_else(from_history);
    match contents.and_then(|contents| Pack::new(name, contents, None).ok()) {
        _ if old.hash == new.hash => lines.push("  no file of the pack changed".into()),
        Some(before) => {
            let changes = Changes::between(&before, pack);
            section("files", changes.files);
            section("settings", changes.settings);
            section("probes", changes.probes);
        }
        None => lines.push("  its files changed, and the old ones are not here to compare".into()),
    }
    lines
}

fn shortened(mut commits: Vec<String>) -> Vec<String> {
    if commits.len() > MOST_COMMITS_SHOWN {
        let more = commits.split_off(MOST_COMMITS_SHOWN).len();
        commits.push(format!("and {more} more"));
    }
    commits
}

fn list(project: Project) -> Result<(), Stopped> {
    project.lock()?;
    for name in project.names() {
        describe(project, name);
    }
    Ok(())
}

fn describe(project: Project, name: &str) {
    let row = |label: &str, text: &str| {
        if !text.is_empty() {
            say(format!("  {label:<7}{text}"));
        }
    };
    say(name.to_owned());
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
        return row("state", "not fetched yet; the first run fetches it");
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
}

fn copy(project: Project, name: &str, dir: &Path) -> Result<(), Stopped> {
    let contents = project.contents(name)?;
    folder::write(&contents, dir)?;
    say(format!(
        "Copied {} files to {}. Run by their path they are your own specs, with no pin, overrides or pack cap.",
        contents.paths().count(),
        dir.display()
    ));
    Ok(())
}

/// Keeps the permissions of the file that was there.
fn replace(path: &Path, bytes: &[u8]) -> Result<(), Stopped> {
    let permissions = path.metadata().map(|old| old.permissions()).ok();
    replace_atomically(path, |out| out.write_all(bytes))
        .and_then(|()| permissions.map_or(Ok(()), |old| std::fs::set_permissions(path, old)))
        .map_err(|error| Stopped::system(format!("write {}", path.display()), error))
}

/// A pack's names and commit subjects are a stranger's text.
fn say(line: String) {
    anstream::println!("{}", printable(&line));
}
