//! Where a run's results go, and the writing and telling of them.

use std::path::{Path, PathBuf};

use super::exit::{Exit, Stopped};
use super::folder::Folder;
use super::print;
use crate::boundaries::{self, Boundaries, Update, documented};
use crate::input::{Diagnostic, printable, read_source_within};
use crate::report::{self, Detail, Digest, Record, drift, html, junit, markdown, summary};
use crate::runner::journal::{DriftPolicy, Header, Reader};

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
    /// The boundaries file as it is now; an empty one if there is none.
    pub fn committed(&self) -> Result<Boundaries, Diagnostic> {
        let path = self.out.join(boundaries::FILE_NAME);
        if path.exists() {
            read_boundaries(&path)
        } else {
            Ok(Boundaries::default())
        }
    }

    /// The boundaries file, if it will do to compare with. A frozen run with none would pass whatever the endpoint did.
    pub fn baseline(&self, run: &Header) -> Result<Boundaries, Diagnostic> {
        let committed = self.committed()?;
        self.check_baseline(&committed, run).map(|()| committed)
    }

    pub fn check_baseline(&self, committed: &Boundaries, run: &Header) -> Result<(), Diagnostic> {
        let targets = Vec::from_iter(run.targets.iter().map(|target| target.name.as_str()));
        let known = Vec::from_iter(
            committed
                .targets()
                .into_iter()
                .map(|target| target.as_str()),
        );
        // A shard writes to a folder of its own, and `merge` does the comparing.
        if !self.drift.with(run.drift_policy).frozen
            || run.shard.count > 1
            || targets.iter().any(|target| known.contains(target))
        {
            return Ok(());
        }
        let path = self.out.join(boundaries::FILE_NAME);
        let lack = match (path.exists(), known.join(", ")) {
            (false, _) => "does not exist".to_owned(),
            (true, others) if others.is_empty() => "is empty".to_owned(),
            (true, others) => format!(
                "has nothing for {} (only for {others})",
                targets.join(" or ")
            ),
        };
        let message = format!("--frozen compares with {}, which {lack}", path.display());
        Err(Diagnostic::plain(message)
            .help("run once without --frozen and commit the file, or give its folder with --out"))
    }

    /// Writes each output even if another fails, and prints the summary in any case. `journal` is
    /// the folder that holds the run's journal.
    pub fn conclude(
        &self,
        folder: &Folder,
        journal: &Path,
        run: &Header,
        mut record: Record,
        baseline: Result<Boundaries, Diagnostic>,
    ) -> Result<Exit, Stopped> {
        let (update, boundaries) = match baseline {
            Ok(mut file) => {
                let drift_policy = self.drift.with(run.drift_policy);
                let update = record.conclude(&mut file, drift_policy);
                let write = || folder.replace(boundaries::FILE_NAME, |out| file.write(out));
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
        let reports = [
            folder.replace(html::FILE_NAME, |out| {
                html::write(&record, &digest, events, out)
            }),
            folder.replace(markdown::FILE_NAME, |out| {
                out.write_all(markdown::render(&digest).as_bytes())
            }),
            folder.replace(junit::FILE_NAME, |out| junit::write(&record, out)),
        ];

        let detail = self.verbosity.detail();
        print::text(format!("\n{}", summary::render(&record, &digest, detail)))?;
        for target in &record.targets {
            let profile = documented::for_provider(&target.info.provider);
            if let Some(differences) = profile
                .and_then(|profile| report::documented::differences(&profile, target, detail))
            {
                print::text(format!("\n{differences}"))?;
            }
        }
        print::text(format!("\n{}", drift::of_run(&update, detail)))?;
        let written: Vec<_> = reports
            .into_iter()
            .chain(boundaries)
            .collect::<Result<_, _>>()?;
        print::line(wrote(&written))?;
        Ok(record.tally().into())
    }
}

pub fn read_boundaries(path: &Path) -> Result<Boundaries, Diagnostic> {
    Boundaries::load(&read_source_within(boundaries::MAX_BYTES, path)?)
}

pub fn wrote(files: &[PathBuf]) -> String {
    let names = Vec::from_iter(files.iter().map(|path| path.display().to_string()));
    format!("Wrote {}.", printable(&names.join(", ")))
}
