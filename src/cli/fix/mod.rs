//! `schemaprobe fix`

mod files;
mod proof;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::Format;
use super::exit::{Exit, Stopped, print_diagnostics, printed, warn};
use super::gate::accepted::Accepted;
use super::gate::{Against, Ready, named_from, project_folder};
use super::output::DEFAULT_FOLDER;
use super::targets::{Keys, Live};
use crate::boundaries::gate::{Gate, GateFinding, Rule};
use crate::boundaries::review::{Placed, Reviewed, review};
use crate::fix::map::{self, Map};
use crate::fix::{Fixed, Fixer, mark_mendable};
use crate::input::{Diagnostic, Source, json, printable};
use crate::report::count;
use crate::report::fix::{self as report, FixedFile};
use crate::runner::Plan;
use crate::schema::file::{Found, document_of, read_schema_source, rewritten};
use crate::spec::config::Config;
use crate::spec::parse_percent;

/// Under `--out`, so that the audit never replaces the files of a run.
const AUDIT_FOLDER: &str = "fix";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What `check` reads: files, folders, or `-` for standard input [default: the config's]
    #[arg(value_name = "SCHEMA")]
    schemas: Vec<PathBuf>,
    /// Allow rewrites that change the shape of a reply, and write what `restore` needs to this file
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Also write a file beside the map, with which an application restores replies itself (repeatable)
    #[arg(long, value_name = "LANGUAGE", value_enum, requires = "map")]
    emit: Vec<Language>,
    /// Write the results into this folder, and not to standard output
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// Write nothing, and fail if the files that would be written are out of date
    #[arg(long, requires = "write", conflicts_with = "is_live")]
    check: bool,
    /// How much of an exact limit must stay unused [default: 20%]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    margin: Option<f64>,
    /// With `json`, the account and the results are one object on standard output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Send the results to --target, and audit the constraints that were won back
    #[arg(
        long = "live",
        requires = "targets",
        help_heading = "Asking the target"
    )]
    is_live: bool,
    /// The audit's journal goes to the folder `fix` inside this one
    #[arg(long, value_name = "DIR", default_value = DEFAULT_FOLDER, help_heading = "Asking the target")]
    out: PathBuf,
    #[command(flatten)]
    against: Against,
    #[command(flatten)]
    live: Live,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Language {
    Python,
    Typescript,
}

const EXAMPLES: &str = "\
Examples:
  schemaprobe fix schemas/order.json --profile ollama
  schemaprobe fix schemas/ --profile openai --profile anthropic --write fixed --map fixed.map.json --emit python
  schemaprobe fix schemas/ --profile openai --profile anthropic --write fixed --map fixed.map.json --check
  schemaprobe fix schemas/order.json --live --target prod";

/// A file to fix, with the indexes of the groups that hold it.
struct Input {
    file: (PathBuf, Option<Diagnostic>),
    groups: Vec<usize>,
    output: Option<PathBuf>,
}

/// All that is known of the targets.
struct Project<'a> {
    args: &'a Args,
    config: Option<&'a Config>,
    accepted: Option<Accepted<'a>>,
    groups: Vec<Ready>,
}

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
    let named = inputs.iter().filter_map(|input| input.file.0.to_str());
    files::check_places(
        &outputs,
        read.chain(named).chain(args.live.config.path().to_str()),
    )?;
    let outdated = Vec::from_iter(
        files::outdated(&outputs)
            .map(|(path, _)| path)
            .filter(|_| args.check),
    );
    if !args.check {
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
                ready.group.policy(args.margin, project.config),
                false,
            )?;
            ready.use_records(project.config);
        }
        if ready.exit == Exit::Interrupted {
            return Ok(Exit::Interrupted);
        }
    }
    for (input, file) in &mut files {
        project.review_result(input, file)?;
    }

    let shown = Vec::from_iter(files.iter().map(|(_, file)| file));
    if args.format == Format::Text {
        anstream::eprint!("{}", report::text(&shown));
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
    printed(args.print(&shown, audit, &outdated))?;

    print_diagnostics(&unreadable);
    for path in &outdated {
        let stale = Diagnostic::plain(format!("{} is out of date", path.display()));
        print_diagnostics([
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
        anstream::eprintln!(
            "Wrote {}: {}.",
            count(outputs.len() as u64, "file"),
            printable(&places.join(", "))
        );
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
                let name = match input.file.0.exists() {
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
        files: &[&FixedFile],
        audit: Option<serde_json::Value>,
        outdated: &[&PathBuf],
    ) -> io::Result<()> {
        let mut out = io::stdout();
        match (self.format, files) {
            (Format::Json, _) => writeln!(
                out,
                "{}",
                json::for_terminal(&report::json(files, audit, outdated))
            ),
            (_, [only]) if self.write.is_none() && out.is_terminal() => {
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

impl<'a> Project<'a> {
    fn open(
        args: &'a Args,
        config: Option<&'a Config>,
    ) -> Result<(Self, Vec<Option<Plan>>), Diagnostic> {
        let baseline = project_folder(config).join(super::gate::BASELINE_FILE);
        let ours = Vec::from_iter(
            [args.live.config.path(), &baseline]
                .into_iter()
                .chain(args.map.as_deref()),
        );
        let mut project = Self {
            args,
            config,
            accepted: config.and_then(Accepted::of),
            groups: Vec::new(),
        };
        let mut plans = Vec::new();
        for group in args
            .against
            .groups(&args.schemas, &args.live.targets, config, &ours)?
        {
            let (mut ready, plan) = Ready::new(group, config, &args.live, args.is_live)?;
            ready.use_records(config);
            project.groups.push(ready);
            plans.push(plan);
        }
        Ok((project, plans))
    }

    /// A file that several gates hold gets one schema that fits them all.
    fn inputs(&self) -> Result<Vec<Input>, Diagnostic> {
        let configured = self
            .config
            .iter()
            .flat_map(|config| &config.check.gates)
            .flat_map(|gate| &gate.paths);
        let roots = match self.args.schemas.is_empty() {
            true => configured
                .map(|path| project_folder(self.config).join(path))
                .collect(),
            false => self.args.schemas.clone(),
        };
        // The results of the last run are no input, where they lie inside a folder of inputs.
        let written = self.args.write.as_deref().map(files::resolved);
        let written = written.filter(|folder| {
            roots
                .iter()
                .all(|root| !files::resolved(root).starts_with(folder))
        });
        let mut inputs: Vec<Input> = Vec::new();
        let mut places = std::collections::HashMap::new();
        for (index, file) in self
            .groups
            .iter()
            .enumerate()
            .flat_map(|(index, ready)| ready.group.files.iter().map(move |file| (index, file)))
        {
            let path = files::resolved(&file.0);
            if written
                .as_ref()
                .is_some_and(|folder| path.starts_with(folder))
            {
                continue;
            }
            let place = *places.entry(path).or_insert(inputs.len());
            if place == inputs.len() {
                let name = if file.0 == Path::new("-") {
                    "schema.json".into()
                } else {
                    files::relative_name(&file.0, &roots)
                };
                let output = self.args.write.as_ref().map(|folder| folder.join(name));
                inputs.push(Input {
                    file: file.clone(),
                    groups: Vec::new(),
                    output,
                });
            }
            inputs[place].groups.push(index);
        }
        match inputs.len() {
            0 => Err(Diagnostic::plain(
                "there is no schema to fix outside the folder of --write",
            )),
            several @ 2.. if self.args.write.is_none() && self.args.format == Format::Text => {
                let help = "give --write DIR to write them into a folder";
                Err(
                    Diagnostic::plain(format!("{several} files cannot all go to standard output"))
                        .help(help),
                )
            }
            _ => Ok(inputs),
        }
    }

    fn gates(&self, input: &Input) -> Vec<Gate<'_>> {
        let own = input.groups.iter().map(|index| &self.groups[*index]);
        own.flat_map(|ready| ready.gates(ready.group.policy(self.args.margin, self.config)))
            .collect()
    }

    fn fix(&self, input: &Input) -> Result<FixedFile, Diagnostic> {
        let (path, mistake) = &input.file;
        let source = mistake
            .clone()
            .map_or_else(|| read_schema_source(path), Err)?;
        let (document, gates) = (document_of(&source)?, self.gates(input));
        let before = review(&document, &gates, &String::new);
        let (of_schemas, of_lists) = before.split_at(document.schemas.len());
        let accepts = |found: &Found, finding: &GateFinding| {
            let (file, pointer) = match finding.rule {
                Rule::Request => (&source, finding.pointer.clone()),
                _ => found.locate(&finding.pointer),
            };
            (self.accepted.as_ref())
                .is_some_and(|accepted| accepted.position(file.name(), &pointer, finding).is_some())
        };
        let fixer = Fixer {
            accepts: self.accepted.as_ref().map(|_| &accepts as _),
            ..Fixer::new(&gates, self.args.map.is_some())
        };
        let schemas = fixer.fix(&document, |index| {
            !of_schemas[index].findings.is_empty() || !of_lists.is_empty()
        });
        for (found, _) in document
            .schemas
            .iter()
            .zip(&schemas)
            .filter(|(_, fixed)| fixed.is_unfinished)
        {
            warn(format!(
                "{} is too large or too intricate to be fixed in full; split it",
                found.name
            ));
        }
        let text = rewritten(
            &source,
            &document,
            &Vec::from_iter(schemas.iter().map(Fixed::replacement)),
        )?;
        let unwritten =
            || Path::new("<fixed>").join(Path::new(source.name()).file_name().unwrap_or_default());
        let name = input.output.clone().unwrap_or_else(unwritten);
        let output = Source::decode(&name.to_string_lossy(), text.as_bytes())?;
        // It may have grown past a limit, and then must not be written.
        document_of(&output).map_err(|why| {
            why.note(format!(
                "this is the result for {}, which was not written",
                source.name()
            ))
        })?;
        Ok(FixedFile {
            output,
            document,
            schemas,
            left: Vec::new(),
        })
    }

    /// The last word is the gate's, on the very text that is written.
    fn review_result(&self, input: &Input, file: &mut FixedFile) -> Result<(), Diagnostic> {
        let (result, gates) = (document_of(&file.output)?, self.gates(input));
        let mut left = review(&result, &gates, &String::new);
        if self.args.map.is_none() && left.iter().any(Reviewed::has_errors) {
            mark_mendable(&result, &gates, &mut left);
        }
        let source = &file.document.source;
        for (index, reviewed) in left.iter_mut().enumerate() {
            match file
                .schemas
                .get(index)
                .zip(file.document.schemas.get(index))
            {
                Some((fixed, found)) => fixed.place_in_input(reviewed, found, source),
                None => {
                    let in_input =
                        |placed: Placed| Placed::new(placed.finding, source, placed.pointer);
                    reviewed.findings = std::mem::take(&mut reviewed.findings)
                        .into_iter()
                        .map(in_input)
                        .collect();
                }
            }
        }
        self.accepted
            .iter()
            .for_each(|accepted| _ = accepted.apply(&mut left));
        file.left = left;
        Ok(())
    }
}
