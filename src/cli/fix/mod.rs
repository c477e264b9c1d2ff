//! `schemaprobe fix`

mod args;
mod files;
mod origins;
mod project;
mod proof;
mod record;
mod update;

use std::collections::HashSet;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use crate::input::in_parallel;
use schemaprobe_core::FixedFile;
use schemaprobe_core::request::document::Skipped;
use schemaprobe_core::source::{Diagnostic, json, numbers, printable};

use super::exit::{Exit, Stopped};
use super::gate;
use super::schemas::Omissions;
use super::targets::Keys;
use crate::cli::print::{self, warn};
use crate::input::schemas::{Content, NotRead, document_of};
use crate::input::{cannot, lock, resolved};
use crate::report::fix as report;
use crate::report::{Detail, count};
use crate::runner::Plan;
pub use args::Args;
use origins::Origins;
use project::{Input, Project};
use update::Update;

/// Under `--out`, so that the audit never replaces the files of a run.
const AUDIT_FOLDER: &str = "fix";

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let config = args.live.config.load()?;
    let (mut project, mut plans) = Project::open(&args, config.as_ref())?;
    let (inputs, passed_over) = project.inputs()?;
    let (mut files, mut omissions) = (Vec::new(), Omissions::default());
    let mut emptied = HashSet::new();
    let has_schema = |input: &&Input| input.file.read().is_ok_and(|document| !document.is_empty());
    if args.write.is_none()
        && !args.is_json()
        && inputs.len() > 1
        && inputs.iter().filter(has_schema).nth(1).is_some()
    {
        let several = Diagnostic::plain("several files cannot all go to standard output");
        return Err((several.help("give --write DIR to write them into a folder")).into());
    }
    let checkers = project.checkers();
    let (accepted, permits) = (project.accepted.as_ref(), args.permits());
    let fixed = in_parallel(&inputs, |input| input.fix(&checkers, accepted, permits));
    for (input, fixed) in inputs.iter().zip(fixed) {
        match fixed {
            Ok(file) => {
                let schemas = file.document.schemas.iter().zip(&file.schemas);
                for (found, _) in schemas.filter(|(_, fixed)| fixed.is_unfinished) {
                    warn(format!(
                        "{} is too large or too intricate to be fixed in full; split it",
                        found.name
                    ));
                }
                omissions.skipped.extend_from_slice(&file.document.skipped);
                (omissions.mistakes).extend_from_slice(&file.document.unreadable);
                files.push((input, file));
            }
            Err(why) => {
                let has_no_schema = matches!(why, NotRead::Skipped(_))
                    && matches!(input.file.content, Content::InFolder);
                emptied.extend(has_no_schema.then(|| resolved(&input.file.path)));
                omissions.note(why)
            }
        }
    }
    if files.is_empty() {
        return Err(omissions.into_failure());
    }
    let recording = project.groups.iter().zip(&plans);
    let recording = recording.filter(|(_, plan)| plan.is_some() && args.write.is_some());
    let _locks = gate::lock_records(recording.map(|(ready, _)| &ready.group))?;
    let update = args.store(&files, &Origins::of(&project, &inputs, &files, &emptied))?;
    for path in passed_over.iter().filter(|path| !update.has_written(path)) {
        warn(format!(
            "{} was skipped, since it lies in the folder of --write",
            path.display()
        ));
    }

    let mut budget = args.live.budget();
    for (index, (ready, plan)) in project.groups.iter_mut().zip(&mut plans).enumerate() {
        if let Some(plan) = plan.take() {
            let own = files
                .iter()
                .filter(|(input, _)| input.groups.contains(&index));
            ready.documents = (own.map(|(_, file)| Ok(document_of(&file.result.whole)?))).collect();
            ready.reopen_records()?;
            ready.records.is_kept = args.write.is_some();
            ready.send(
                plan,
                &mut budget,
                gate::policy(ready.group.sending, args.margin, project.config),
                false,
            )?;
            ready.use_records(project.config, &args.live);
        }
        if ready.exit == Exit::Interrupted {
            return Ok(Exit::Interrupted);
        }
    }
    let informed = args.is_live.then(|| project.checkers());
    for (input, file) in &mut files {
        informed
            .iter()
            .for_each(|checkers| input.checker(checkers).recheck(file));
        project.accept(file);
    }

    let shown = Vec::from_iter(files.iter().map(|(_, file)| file));
    let is_unchecked = shown.iter().all(|file| file.is_unchecked());
    if !args.is_json() {
        print::log(report::text(&shown).trim_end());
    }
    let mut exits = Vec::from_iter(project.groups.iter().map(|ready| ready.exit));
    let mut audit = None;
    if args.is_live && exits.iter().all(|exit| *exit == Exit::Passed) {
        let plan = Plan {
            targets: args.live.connect(project.config, Keys::Needed)?,
            budget,
            seed: args.live.seed,
            ..Plan::default()
        };
        let sent = Vec::from_iter(
            files
                .iter()
                .map(|(input, file)| (file, project.groups[input.groups[0]].group.sending)),
        );
        let (exit, json) = proof::audit_claims(&sent, plan, &args.out.join(AUDIT_FOLDER))?;
        exits.push(exit);
        audit = json;
    }
    print::bytes(|out| args.print(out, &shown, audit, &update, &omissions.skipped))?;

    omissions.print(Detail::Brief);
    args.tell_of(&update);
    exits.extend((!omissions.mistakes.is_empty()).then_some(Exit::BadInput));
    let is_stale = args.check && !(update.outdated.is_empty() && update.orphans.is_empty());
    exits.extend((is_stale || shown.iter().any(|file| file.has_errors())).then_some(Exit::Failed));
    exits.extend(is_unchecked.then_some(Exit::Incomplete));
    let gravest = [
        Exit::Interrupted,
        Exit::BadInput,
        Exit::Failed,
        Exit::Incomplete,
    ];
    Ok(gravest
        .into_iter()
        .find(|exit| exits.contains(exit))
        .unwrap_or(Exit::Passed))
}

impl Args {
    /// Brings the files on disk up to date, or with `--check` only compares them.
    fn store(&self, files: &[(&Input, FixedFile)], origins: &Origins) -> Result<Update, Stopped> {
        let folders = Vec::from_iter(self.write.as_deref().into_iter().chain(self.map_folder()));
        let is_missing = |folder: &&Path| !resolved(folder).is_dir();
        let missing = Vec::from_iter(folders.iter().copied().filter(is_missing));
        let plan = || {
            let locks = lock(&folders)?;
            let mut update = Update::of(self, files, origins)?;
            files::check_places(&update.places(), |path| origins.is_read(path))?;
            match update.refusals.is_empty() || self.force || self.check {
                true => Ok((update, locks)),
                false => {
                    let last = update.refusals.pop();
                    update
                        .refusals
                        .extend(last.map(|last| last.note("nothing was written")));
                    Err(Stopped::from(update.refusals))
                }
            }
        };
        // A folder must exist to be locked, and a run that is refused must not make one.
        if !self.check && !missing.is_empty() {
            drop(plan()?);
            for folder in missing {
                fs::create_dir_all(folder).map_err(|error| cannot("write to", folder, error))?;
            }
        }
        let (update, _locks) = plan()?;
        if !self.check {
            files::uninterrupted(self.is_live, || files::apply(&update.edits))?;
        }
        Ok(update)
    }

    fn tell_of(&self, update: &Update) {
        for path in update.outdated.iter().filter(|_| self.check) {
            let stale = Diagnostic::plain(format!("{} is out of date", path.display()));
            print::diagnostics([&stale.help("run this command without --check")]);
        }
        for orphan in &update.orphans {
            let named = Diagnostic::plain(orphan.message());
            match (self.check, self.prune) {
                (true, _) => print::diagnostics([
                    &named.help("run this command with --prune in place of --check")
                ]),
                (_, false) => {
                    print::diagnostics([&named.warning().help("give --prune to remove it")])
                }
                (_, true) => print::log(printable(&format!("Removed {}.", orphan.subject()))),
            }
        }
        if !self.check && !update.outputs.is_empty() {
            let places = [&self.write, &self.map].into_iter().flatten();
            let places = Vec::from_iter(places.map(|path| path.display().to_string()));
            print::log(format!(
                "Wrote {}: {}.",
                count(update.outputs.len() as u64, "file"),
                printable(&places.join(", "))
            ));
        }
    }

    fn print(
        &self,
        out: &mut dyn Write,
        files: &[&FixedFile],
        audit: Option<serde_json::Value>,
        update: &Update,
        skipped: &[Skipped],
    ) -> io::Result<()> {
        let outdated = if self.check {
            &update.outdated[..]
        } else {
            &[]
        };
        let orphans = if self.prune { &[] } else { &update.orphans[..] };
        match (self.is_json(), files) {
            (true, _) => writeln!(
                out,
                "{}",
                numbers::in_json(&json::for_terminal(&report::json(
                    files, audit, outdated, orphans, skipped
                )))
            ),
            (_, [only]) if self.write.is_none() && io::stdout().is_terminal() => {
                write!(
                    out,
                    "{}",
                    json::escape_for_terminal(
                        &only.text().replace("\r\n", "\n").replace('\t', "  ")
                    )
                )
            }
            (_, [only]) if self.write.is_none() => out.write_all(only.text().as_bytes()),
            _ => Ok(()),
        }
    }
}
