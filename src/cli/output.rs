//! The folder that a run writes to.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::exit::Stopped;
use crate::boundaries::{self, Boundaries};
use crate::pack::read_source;
use crate::report::{Record, junit};
use crate::source::Diagnostic;

#[derive(clap::Args)]
pub struct Output {
    /// The folder for junit.xml and boundaries.json
    #[arg(
        long,
        value_name = "DIR",
        default_value = "reports",
        help_heading = "Output"
    )]
    out: PathBuf,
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

    /// A frozen run with nothing to compare with would pass whatever the endpoint did.
    pub fn require_baseline(
        &self,
        committed: &Boundaries,
        targets: &[&str],
    ) -> Result<(), Diagnostic> {
        let known = committed.targets();
        if !self.frozen || targets.iter().any(|target| known.contains(target)) {
            return Ok(());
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

    /// Finds out that results could not be kept before they are paid for.
    pub fn prepare(&self) -> Result<(), Stopped> {
        let writable =
            std::fs::create_dir_all(&self.out).and_then(|()| tempfile::tempfile_in(&self.out));
        writable.map(drop).map_err(|error| {
            Stopped::usage(format!("cannot write to {}: {error}", self.out.display()))
        })
    }

    /// Returns the paths written.
    pub fn write(&self, record: &Record) -> Result<Vec<PathBuf>, Stopped> {
        let junit = self.replace(junit::FILE_NAME, |out| junit::write(record, out));
        if self.frozen {
            return Ok(vec![junit?]);
        }
        // Read again, since a long run gives a checkout or another run time to change it.
        let mut boundaries = self.committed().map_err(Stopped::System)?;
        boundaries.update(record.measured());
        let boundaries = self.replace(boundaries::FILE_NAME, |out| {
            out.write_all(boundaries.to_text().as_bytes())
        });
        Ok(vec![junit?, boundaries?])
    }

    fn replace(
        &self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<PathBuf, Stopped> {
        let path = self.out.join(name);
        replace_atomically(&path, write)
            .map_err(|error| Stopped::system(format!("write {}", path.display()), error))?;
        Ok(path)
    }
}

/// A reader sees the old file or the new one, whatever happens meanwhile.
pub fn replace_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or(path.to_owned());
    let folder = path.parent().unwrap_or(Path::new("."));
    // Made as any other file is, since a temporary file's permissions would hide it from a CI user.
    let mut draft =
        tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    let mut buffered = BufWriter::new(draft.as_file_mut());
    write(&mut buffered)?;
    buffered.into_inner()?.sync_all()?;
    draft.persist(&path).map(drop).map_err(|error| error.error)
}
