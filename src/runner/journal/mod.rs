//! The journal: a header, then one line of JSON for each event, written as it happens.

mod attempt;
mod header;
mod migrate;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use schemaprobe_core::source::Diagnostic;

use super::event::Event;
use crate::experiment::Finding;
use crate::input::own_files::JOURNAL;
pub use attempt::{Attempt, Worth};
pub use header::{DriftPolicy, Header, TargetInfo};

const FORMAT: u64 = 1;

pub struct Writer<W> {
    out: W,
    unwritten: Vec<u8>,
}

impl<W: Write> Writer<W> {
    pub fn begin(out: W, header: &Header) -> io::Result<Self> {
        let mut writer = Self::after(out);
        writer.line(header)?;
        writer.flush()?;
        Ok(writer)
    }

    /// Goes on where an existing journal ends.
    pub fn after(out: W) -> Self {
        Self {
            out,
            unwritten: Vec::new(),
        }
    }

    /// Hands each event to the system at once, so that killing the process loses nothing that was paid for. A reply goes
    /// in one write with the answer that follows it, which is what a resumed run reads.
    pub fn append(&mut self, event: &Event) -> io::Result<()> {
        self.line(event)?;
        match event {
            Event::Exchanged(exchange)
                if exchange.status.is_some() && exchange.failure.is_none() && !exchange.canary =>
            {
                Ok(())
            }
            // A resumed run gets this again from the answers, and a corpus has thousands.
            Event::Finished(result) if matches!(result.finding, Finding::Corpus(_)) => Ok(()),
            _ => self.flush(),
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        let written = self.out.write_all(&self.unwritten);
        self.unwritten.clear();
        written
    }

    fn line(&mut self, value: &impl serde::Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.unwritten, value)?;
        self.unwritten.push(b'\n');
        Ok(())
    }
}

pub struct Reader<R = BufReader<File>> {
    pub header: Header,
    lines: Lines<R>,
    /// How many answers [`Self::next_outcome`] has passed over.
    answers_skipped: u64,
}

impl Reader {
    /// The journal of the last run that wrote to `folder`.
    pub fn in_folder(folder: &Path) -> Result<Self, Diagnostic> {
        Self::open(&folder.join(JOURNAL.name))
    }

    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let file = File::open(path).map_err(|error| {
            Diagnostic::plain(format!("cannot read {}: {error}", path.display()))
                .help("give the folder that a run wrote to")
        })?;
        Self::new(path.to_owned(), BufReader::new(file))
    }
}

impl<R: BufRead> Reader<R> {
    pub fn new(path: PathBuf, input: R) -> Result<Self, Diagnostic> {
        #[derive(serde::Deserialize)]
        struct Version {
            journal: u64,
        }
        let mut lines = Lines {
            path,
            input,
            line: Vec::new(),
            number: 0,
            whole_bytes: 0,
        };
        if !lines.advance()? {
            return Err(lines
                .mistake("the journal is empty")
                .help("the run was stopped before it sent anything; start it again"));
        }
        let Version { journal } = lines.parse()?;
        if journal != FORMAT {
            let message = format!(
                "the journal has format {journal}, and this schemaprobe reads format {FORMAT}"
            );
            return Err(lines.mistake(message).help("upgrade schemaprobe"));
        }
        let mut header: Header = lines.parse()?;
        header.first_guesses.migrate_names();
        Ok(Self {
            header,
            lines,
            answers_skipped: 0,
        })
    }

    pub fn next_event(&mut self) -> Result<Option<Event<'static>>, Diagnostic> {
        match self.lines.advance()?.then(|| self.event()).transpose()? {
            Some(Event::Finished(result)) if !result.finding.is_plausible() => Err(self
                .lines
                .mistake("this line of the journal is damaged: its counts are impossible")),
            event => Ok(event),
        }
    }

    pub fn replay(&mut self, mut take: impl FnMut(Event)) -> Result<(), Diagnostic> {
        while let Some(event) = self.next_event()? {
            take(event);
        }
        Ok(())
    }

    /// As many as can be read.
    pub fn events(mut self) -> impl Iterator<Item = Event<'static>> {
        std::iter::from_fn(move || self.next_event().ok()?)
    }

    /// The next event that is no request or answer, as far as the journal can be read. Those two
    /// make up most of a journal, so they are not parsed.
    pub fn next_outcome(&mut self) -> Option<Event<'static>> {
        while self.lines.advance().ok()? {
            if self.lines.line.starts_with(br#"{"answered":"#) {
                self.answers_skipped += 1;
            } else if !self.lines.line.starts_with(br#"{"exchanged":"#) {
                return self.event().ok();
            }
        }
        None
    }

    /// The event on the current line.
    fn event(&self) -> Result<Event<'static>, Diagnostic> {
        Ok(migrate::migrated(self.lines.parse()?, self.header.started))
    }

    /// The length of the lines read so far. A torn last line is not among them.
    pub fn whole_bytes(&self) -> u64 {
        self.lines.whole_bytes
    }
}

struct Lines<R> {
    path: PathBuf,
    input: R,
    line: Vec<u8>,
    number: usize,
    whole_bytes: u64,
}

impl<R: BufRead> Lines<R> {
    /// False at the end, and at a last line that a crash cut short.
    fn advance(&mut self) -> Result<bool, Diagnostic> {
        self.line.clear();
        self.number += 1;
        self.input
            .read_until(b'\n', &mut self.line)
            .map_err(|error| self.mistake(error))?;
        let is_whole = self.line.ends_with(b"\n");
        self.whole_bytes += if is_whole { self.line.len() as u64 } else { 0 };
        Ok(is_whole)
    }

    fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        serde_json::from_slice(&self.line).map_err(|error| {
            self.mistake(format!("this line of the journal is damaged: {error}"))
                .help("delete that line and all after it, to keep what came before")
        })
    }

    fn mistake(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::plain(format!(
            "{}:{}: {message}",
            self.path.display(),
            self.number
        ))
    }
}
