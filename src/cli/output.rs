//! Where a run's results go, and the writing and telling of them.

use std::path::PathBuf;

use super::exit::{Exit, Stopped};
use super::folder::Folder;
use crate::boundaries::diff::Drift;
use crate::boundaries::{self, Boundaries, documented};
use crate::pack::read_source;
use crate::report::{Digest, Record, drift, html, junit, markdown, summary};
use crate::runner::journal::Header;
use crate::source::{Diagnostic, printable};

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
    /// Fail on a regression against boundaries.json, and leave that file as it is
    #[arg(long, help_heading = "Output")]
    pub frozen: bool,
}

impl Output {
    /// The boundaries file as it is now; an empty one if there is none.
    pub fn committed(&self) -> Result<Boundaries, Diagnostic> {
        let path = self.out.join(boundaries::FILE_NAME);
        if path.exists() {
            Boundaries::load(&read_source(&path)?)
        } else {
            Ok(Boundaries::default())
        }
    }

    /// `committed`, if it will do to compare with. A frozen run with none would pass whatever the endpoint did.
    pub fn baseline(&self, committed: Boundaries, run: &Header) -> Result<Boundaries, Diagnostic> {
        let targets: Vec<_> = run
            .targets
            .iter()
            .map(|target| target.name.as_str())
            .collect();
        let known = committed.targets();
        // A shard writes to a folder of its own, and `merge` does the comparing.
        if !self.frozen
            || run.shard.count > 1
            || targets.iter().any(|target| known.contains(target))
        {
            return Ok(committed);
        }
        let path = self.out.join(boundaries::FILE_NAME);
        let lack = match (path.exists(), Vec::from_iter(known).join(", ")) {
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

    /// Draws the last conclusions, and returns what changed against `committed`.
    pub fn judge(record: &mut Record, committed: &Boundaries, frozen: bool) -> Drift {
        record.close(committed);
        let changes = record.drift(committed);
        if frozen {
            record.fail_regressions(&changes);
        }
        changes
    }

    /// Writes every output, and prints the summary even if that fails.
    pub fn conclude(
        &self,
        folder: &Folder,
        mut record: Record,
        committed: &Boundaries,
    ) -> Result<Exit, Stopped> {
        let changes = Self::judge(&mut record, committed, self.frozen);
        let digest = Digest::of(&record, &changes, &committed.targets());
        let written = self.write(folder, &record, &digest);
        anstream::print!("\n{}", summary::render(&record));
        for target in &record.targets {
            let profile = documented::for_provider(&target.info.provider);
            if let Some(differences) =
                profile.and_then(|profile| drift::against_documented(&profile, target))
            {
                anstream::print!("\n{differences}");
            }
        }
        anstream::print!("\n{}", drift::of_run(&changes, &committed.targets()));
        let paths: Vec<_> = written?
            .iter()
            .map(|path| path.display().to_string())
            .collect();
        anstream::println!("Wrote {}.", printable(&paths.join(", ")));
        Ok(record.tally().into())
    }

    /// Tries each file, whatever became of the others.
    fn write(
        &self,
        folder: &Folder,
        record: &Record,
        digest: &Digest,
    ) -> Result<Vec<PathBuf>, Stopped> {
        let boundaries = (!self.frozen).then(|| {
            // Read again, since a long run gives a checkout time to change it.
            let mut boundaries = self.committed().map_err(Stopped::System)?;
            boundaries.update(record.measured());
            folder.replace(boundaries::FILE_NAME, |out| {
                out.write_all(boundaries.to_text().as_bytes())
            })
        });
        let junit = folder.replace(junit::FILE_NAME, |out| junit::write(record, out));
        let page = folder.replace(html::FILE_NAME, |out| html::write(record, digest, out));
        let summary = folder.replace(markdown::FILE_NAME, |out| {
            out.write_all(markdown::render(digest).as_bytes())
        });
        [page, summary, junit]
            .into_iter()
            .chain(boundaries)
            .collect()
    }
}
