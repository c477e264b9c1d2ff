//! `schemaprobe fix`

mod args;
mod files;
mod project;
mod proof;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use super::exit::{Exit, Stopped};
use super::gate::{self, named_from};
use super::targets::Keys;
use crate::cli::print;
use crate::fix::map::{self, Map};
use crate::input::{Diagnostic, json, printable};
use crate::report::count;
use crate::report::fix::{self as report, FixedFile};
use crate::runner::Plan;
use crate::schema::file::{Found, document_of};
pub use args::Args;
use args::Language;
use project::{Input, Project};

/// Under `--out`, so that the audit never replaces the files of a run.
const AUDIT_FOLDER: &str = "fix";

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let config = args.live.config.load()?;
    let (mut project, mut plans) = Project::open(&args, config.as_ref())?;
    let inputs = project.inputs()?;
    let (mut files, mut unreadable) = (Vec::new(), Vec::new());
    for input in &inputs {
        match project.fix(input) {
            Ok(file) => files.push((input, file)),
            Err(why) => unreadable.push(why),
        }
    }
    if files.is_empty() {
        return Err(unreadable.into());
    }
    let outputs = args.outputs(&files);
    let read = files
        .iter()
        .flat_map(|(_, file)| &file.document.schemas)
        .flat_map(Found::files);
    let named = inputs.iter().filter_map(|input| input.file.path.to_str());
    files::check_places(
        &outputs,
        read.chain(named).chain(args.live.config.path().to_str()),
    )?;
    let mut outdated = Vec::new();
    if args.check {
        outdated.extend(files::outdated(&outputs).map(|(path, _)| path));
    } else {
        files::write(&outputs)?;
    }

    let mut budget = args.live.budget();
    for (index, (ready, plan)) in project.groups.iter_mut().zip(&mut plans).enumerate() {
        if let Some(plan) = plan.take() {
            let own = files
                .iter()
                .filter(|(input, _)| input.groups.contains(&index));
            ready.documents = own.map(|(_, file)| document_of(&file.output)).collect();
            ready.reopen_records()?;
            ready.records.is_kept = args.write.is_some();
            ready.send(
                plan,
                &mut budget,
                gate::policy(ready.group.sending, args.margin, project.config),
                false,
            )?;
            ready.use_records(project.config);
        }
        if ready.exit == Exit::Interrupted {
            return Ok(Exit::Interrupted);
        }
    }
    for (input, file) in &mut files {
        project.review_result(input, file);
    }

    let shown = Vec::from_iter(files.iter().map(|(_, file)| file));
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
    print::bytes(|out| args.print(out, &shown, audit, &outdated))?;

    print::diagnostics(&unreadable);
    for path in &outdated {
        let stale = Diagnostic::plain(format!("{} is out of date", path.display()));
        print::diagnostics([
            &stale.help("run this command without --check, and commit what it writes")
        ]);
    }
    if !args.check && !outputs.is_empty() {
        let places = Vec::from_iter(
            [&args.write, &args.map]
                .into_iter()
                .flatten()
                .map(|path| path.display().to_string()),
        );
        print::log(format!(
            "Wrote {}: {}.",
            count(outputs.len() as u64, "file"),
            printable(&places.join(", "))
        ));
    }
    exits.extend((!unreadable.is_empty()).then_some(Exit::BadInput));
    exits.extend(
        (!outdated.is_empty() || shown.iter().any(|file| file.has_errors()))
            .then_some(Exit::Failed),
    );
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
    /// Each file to write, with its text.
    fn outputs(&self, files: &[(&Input, FixedFile)]) -> Vec<(PathBuf, String)> {
        let own = files.iter().filter_map(|(input, file)| {
            Some((input.output.clone()?, file.output.text().to_owned()))
        });
        let mut outputs = Vec::from_iter(own);
        if let Some(path) = &self.map {
            let folder = path.parent().unwrap_or(Path::new(""));
            let entries = files.iter().flat_map(|(input, file)| {
                let name = match input.file.path != Path::new("-") {
                    true => named_from(&files::resolved(folder), file.document.source.name()),
                    false => file.document.source.name().to_owned(),
                };
                (file.schemas.iter().zip(&file.document.schemas))
                    .map(move |(fixed, found)| fixed.entry(found, name.clone()))
            });
            outputs.push((path.clone(), Map::new(entries).text()));
            let all = [
                (Language::Python, map::PYTHON),
                (Language::Typescript, map::TYPESCRIPT),
            ];
            let wanted = all
                .into_iter()
                .filter(|(language, _)| self.emit.contains(language));
            outputs.extend(wanted.map(|(_, (name, text))| (folder.join(name), text.to_owned())));
        }
        outputs
    }

    fn print(
        &self,
        out: &mut dyn Write,
        files: &[&FixedFile],
        audit: Option<serde_json::Value>,
        outdated: &[&PathBuf],
    ) -> io::Result<()> {
        match (self.is_json(), files) {
            (true, _) => writeln!(
                out,
                "{}",
                json::for_terminal(&report::json(files, audit, outdated))
            ),
            (_, [only]) if self.write.is_none() && io::stdout().is_terminal() => {
                write!(
                    out,
                    "{}",
                    json::escape_for_terminal(
                        &only.output.text().replace("\r\n", "\n").replace('\t', "  ")
                    )
                )
            }
            (_, [only]) if self.write.is_none() => out.write_all(only.output.text().as_bytes()),
            _ => Ok(()),
        }
    }
}
