//! Where a run's results go, and the writing and telling of them.

use std::iter;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use schemaprobe_core::profile::boundaries::{self, Boundaries};
use schemaprobe_core::profile::documented;
use schemaprobe_core::source::{Diagnostic, printable};

use super::exit::{Exit, Stopped};
use super::{baseline, journals, print};
use crate::boundaries::Update;
use crate::input::own_files::{self, JUNIT, PAGE, SUMMARY};
use crate::input::{Folder, read_source_within, real_path, replace_file};
use crate::report::{self, Detail, Digest, Record, drift, html, junit, markdown, summary};
use crate::runner::journal::{DriftPolicy, Header, Reader};
use crate::runner::{Event, Target};
use crate::spec::Spec;

pub const DEFAULT_FOLDER: &str = "reports";

#[derive(clap::Args)]
pub struct Output {
    /// The folder for the boundaries file, the reports and the journal
    #[arg(
        long,
        value_name = "DIR",
        default_value = DEFAULT_FOLDER,
        help_heading = "Output"
    )]
    pub out: PathBuf,
    #[command(flatten, next_help_heading = "Output")]
    pub drift: DriftArgs,
    #[command(flatten)]
    pub verbosity: Verbosity,
}

#[derive(clap::Args)]
pub struct Verbosity {
    /// Print every detail
    #[arg(short, long)]
    verbose: bool,
}

impl Verbosity {
    pub fn detail(&self) -> Detail {
        match self.verbose {
            true => Detail::Full,
            false => Detail::Brief,
        }
    }
}

#[derive(clap::Args)]
pub struct DriftArgs {
    /// Fail on a regression against boundaries.json, and leave that file as it is
    #[arg(long)]
    frozen: bool,
    /// As --frozen, but a failure that is no worse than in boundaries.json does not fail the run
    #[arg(long)]
    regressions_only: bool,
}

impl DriftArgs {
    /// What the flags ask for, or the run itself did.
    pub fn with(&self, run: DriftPolicy) -> DriftPolicy {
        run.or(DriftPolicy {
            frozen: self.frozen || self.regressions_only,
            regressions_only: self.regressions_only,
        })
    }
}

impl Output {
    fn boundaries_file(&self) -> PathBuf {
        self.out.join(boundaries::FILE_NAME)
    }

    /// The boundaries file as it is now; an empty one if there is none.
    pub fn committed(&self) -> Result<Boundaries, Diagnostic> {
        let path = self.boundaries_file();
        if path.exists() {
            read_boundaries(&path)
        } else {
            Ok(Boundaries::default())
        }
    }

    /// Refuses a folder in which the reports would replace files of the user's.
    pub fn check_folder(&self) -> Result<(), Diagnostic> {
        own_files::check(&self.out, &own_files::OF_A_RUN)
    }

    /// The boundaries file, if it will do to compare with. A frozen run with none would pass whatever the endpoint did.
    pub fn baseline(&self, run: &Header) -> Result<Boundaries, Diagnostic> {
        let committed = self.committed()?;
        if self.is_compared(run) {
            baseline::check_targets(&self.boundaries_file(), &committed, run)?;
        }
        Ok(committed)
    }

    /// Refuses a frozen run that would compare nothing on one of its targets. `specs` are those of all shards.
    pub fn check_baseline(
        &self,
        committed: &Boundaries,
        run: &Header,
        specs: &[Spec],
        targets: &[Target],
    ) -> Result<(), Diagnostic> {
        let path = self.boundaries_file();
        if !self.is_compared(run) {
            return Ok(());
        }
        baseline::check_targets(&path, committed, run)?;
        (targets.iter()).try_for_each(|it| baseline::check_cases(&path, committed, specs, it))
    }

    /// A shard may write to a folder of its own, and leave the comparing to `merge`.
    fn is_compared(&self, run: &Header) -> bool {
        self.drift.with(run.drift_policy).frozen
            && (run.shard.count == 1 || self.boundaries_file().exists())
    }

    /// Writes each output even if another fails, and prints the summary in any case. `journal` is
    /// the file that holds the run's journal.
    pub fn conclude(
        &self,
        folder: &Folder,
        journal: &Path,
        run: &Header,
        mut record: Record,
        baseline: Result<Boundaries, Diagnostic>,
    ) -> Result<Exit, Stopped> {
        self.give_way_to_later_runs(&mut record, journal);
        let (update, boundaries) = match baseline {
            Ok(mut file) => {
                let drift_policy = self.drift.with(run.drift_policy);
                let update = record.conclude(&mut file, drift_policy);
                let path = self.boundaries_file();
                let write = || replace_file(&path, |out| file.write(out)).map(|()| path.clone());
                (update, (!drift_policy.frozen).then(write))
            }
            Err(unreadable) => {
                record.close(&Boundaries::default());
                (Update::default(), Some(Err(Stopped::System(unreadable))))
            }
        };
        let digest = Digest::of(&record, &update);
        // A journal that could not be written has been reported, and leaves the page short of evidence.
        let events = Reader::open(journal).into_iter().flat_map(Reader::events);
        let page = folder.replace(&PAGE, |out| html::write(&record, &digest, events, out));
        let junit = folder.replace(&JUNIT, |out| junit::write(&record, out));
        let (mut shown, exit) = (self.told(&record, &digest, &update), Exit::from(&record));
        let summary = markdown::render(&Digest::of(&record.without_private_text(), &update));
        let summary = folder.replace(&SUMMARY, |out| out.write_all(summary.as_bytes()));

        let (mut written, mut failures) = (Vec::new(), Vec::new());
        for file in [page, summary, junit].into_iter().chain(boundaries) {
            match file {
                Ok(path) => written.push(path),
                Err(failure) => failures.push(failure),
            }
        }
        if !written.is_empty() {
            shown += &format!("{}\n", wrote(&written));
        }
        failures.extend(print::text(shown).err());
        let last = failures.pop();
        failures
            .into_iter()
            .for_each(|failure| _ = print::stopped(failure));
        last.map_or(Ok(exit), Err)
    }

    /// An old journal that is reported, merged or resumed must not undo what was measured since.
    fn give_way_to_later_runs(&self, record: &mut Record, own: &Path) {
        let begun = UNIX_EPOCH + Duration::from_secs(record.started.as_second().unsigned_abs());
        for (path, mut other) in journals::all_in(&self.out) {
            let changed = path.metadata().and_then(|file| file.modified());
            if other.header.drift_policy.frozen
                || changed.is_ok_and(|changed| changed < begun)
                || real_path(&path) == real_path(own)
            {
                continue;
            }
            let started = other.header.started;
            let results = iter::from_fn(|| other.next_outcome()).filter_map(|event| match event {
                Event::Finished(result) => Some(*result),
                _ => None,
            });
            record.give_way_to(started, results);
        }
    }

    /// What the terminal shows of a run.
    fn told(&self, record: &Record, digest: &Digest, update: &Update) -> String {
        let detail = self.verbosity.detail();
        let undocumented = record.targets.iter().filter_map(|target| {
            let profile = documented::for_provider(&target.info.provider)?;
            report::documented::differences(&profile, target, detail)
        });
        let sections = iter::once(summary::render(record, digest, detail))
            .chain(undocumented)
            .chain([drift::of_run(update, detail)]);
        sections.map(|section| format!("\n{section}")).collect()
    }
}

pub fn read_boundaries(path: &Path) -> Result<Boundaries, Diagnostic> {
    Boundaries::load(&read_source_within(boundaries::MAX_BYTES, path)?)
}

pub fn wrote(files: &[PathBuf]) -> String {
    let names = Vec::from_iter(files.iter().map(|path| path.display().to_string()));
    format!("Wrote {}.", printable(&names.join(", ")))
}
