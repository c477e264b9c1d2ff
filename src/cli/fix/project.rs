//! Reads each file, fixes it for all the gates that hold it, and puts the result through them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use schemaprobe_core::{Checker, Diagnostic, Finding, FixOptions, FixedFile, Permits};

use super::args::Args;
use super::{files, record};
use crate::boundaries::baseline;
use crate::cli::code::Code;
use crate::cli::gate::accepted::Accepted;
use crate::cli::gate::{self, Ready};
use crate::cli::targets::project_folder;
use crate::input::schemas::{Content, NotRead, SchemaFile, document_of};
use crate::input::{read_source, resolved};
use crate::runner::Plan;
use crate::spec::config::Config;

/// A file to fix, with the indexes of the groups that hold it.
pub struct Input {
    pub file: SchemaFile,
    pub groups: Vec<usize>,
    pub output: Option<PathBuf>,
}

/// All that is known of the targets.
pub struct Project<'a> {
    args: &'a Args,
    pub config: Option<&'a Config>,
    pub accepted: Option<Accepted<'a>>,
    pub groups: Vec<Ready>,
}

impl<'a> Project<'a> {
    pub fn open(
        args: &'a Args,
        config: Option<&'a Config>,
    ) -> Result<(Self, Vec<Option<Plan>>), Diagnostic> {
        let baseline = project_folder(config).join(baseline::FILE_NAME);
        // A schema that --map names by mistake is still an input, which not even --force replaces.
        let is_no_schema = |path: &&Path| {
            !(args.force
                && path.is_file()
                && read_source(path).and_then(|own| document_of(&own)).is_ok())
        };
        let ours = Vec::from_iter(
            [args.live.config.path(), &baseline]
                .into_iter()
                .chain(args.map.as_deref().filter(is_no_schema)),
        );
        let mut project = Self {
            args,
            config,
            accepted: config.and_then(Accepted::of),
            groups: Vec::new(),
        };
        let mut plans = Vec::new();
        for group in
            args.against
                .groups(&args.schemas, &args.code, &args.live.targets, config, &ours)?
        {
            let (mut ready, plan) = Ready::new(group, config, &args.live, args.is_live)?;
            ready.use_records(config, &args.live);
            project.groups.push(ready);
            plans.push(plan);
        }
        Ok((project, plans))
    }

    pub fn config_path(&self) -> &Path {
        self.args.live.config.path()
    }

    /// Whether no module of code was asked for only some of its schemas.
    pub fn imports_whole_modules(&self) -> bool {
        let gates = self.config.iter().flat_map(|config| &config.check.gates);
        let configured = gates.flat_map(|gate| gate.python.iter().chain(&gate.node));
        let Code { python, node, .. } = &self.args.code;
        !(python.iter().chain(node).chain(configured)).any(|module| module.contains(':'))
    }

    /// The files and folders in which schemas are looked for.
    pub fn roots(&self) -> Vec<PathBuf> {
        let configured = self
            .config
            .iter()
            .flat_map(|config| &config.check.gates)
            .flat_map(|gate| &gate.paths);
        match self.args.schemas.is_empty() {
            true => configured
                .map(|path| project_folder(self.config).join(path))
                .collect(),
            false => self.args.schemas.clone(),
        }
    }

    /// The files to fix, and those that were passed over because they lie in the folder of `--write`.
    /// A file that several gates hold gets one schema that fits them all.
    pub fn inputs(&self) -> Result<(Vec<Input>, BTreeSet<PathBuf>), Diagnostic> {
        let (roots, mut passed_over) = (self.roots(), BTreeSet::new());
        // The results of the last run are no input, where they lie inside a folder of inputs.
        let written = self.args.write.as_deref().map(resolved);
        let written =
            written.filter(|folder| roots.iter().all(|root| !resolved(root).starts_with(folder)));
        // A file that is named alone keeps the place that its result got when its folder was fixed.
        let recorded =
            (self.args.write.as_deref()).map_or_else(Default::default, record::results_by_input);
        let mut inputs: Vec<Input> = Vec::new();
        let mut places = std::collections::HashMap::new();
        for (index, file) in self
            .groups
            .iter()
            .enumerate()
            .flat_map(|(index, ready)| ready.group.files.iter().map(move |file| (index, file)))
        {
            let path = match &file.content {
                Content::Exported(source) => resolved(Path::new(source.name())),
                _ => resolved(&file.path),
            };
            if written
                .as_ref()
                .is_some_and(|folder| path.starts_with(folder))
            {
                passed_over.insert(file.path.clone());
                continue;
            }
            let place = *places.entry(path).or_insert(inputs.len());
            if place == inputs.len() {
                let name = match file.content {
                    Content::Exported(_) => file.path.clone(),
                    _ if file.path == Path::new("-") => "schema.json".into(),
                    Content::Named if let Some(name) = recorded.get(&resolved(&file.path)) => {
                        name.clone()
                    }
                    _ => files::relative_name(&file.path, &roots),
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
            _ => Ok((inputs, passed_over)),
        }
    }

    /// One for each group, with what is known of its targets now.
    pub fn checkers(&self) -> Vec<Checker> {
        let policy =
            |ready: &Ready| gate::policy(ready.group.sending, self.args.margin, self.config);
        self.groups
            .iter()
            .map(|ready| ready.checker(policy(ready)))
            .collect()
    }

    /// Sets aside the findings on a result that the config accepts.
    pub fn accept(&self, file: &mut FixedFile) {
        self.accepted
            .iter()
            .for_each(|accepted| _ = accepted.apply(&mut file.left));
    }
}

impl Input {
    pub fn fix(
        &self,
        checkers: &[Checker],
        accepted: Option<&Accepted>,
        permits: Permits,
    ) -> Result<FixedFile, NotRead> {
        let document = self.file.read()?;
        if document.is_empty() {
            return Err(NotRead::Skipped(document.skipped));
        }
        let accepts = |file: &str, pointer: &str, finding: &Finding| {
            accepted.is_some_and(|accepted| accepted.position(file, pointer, finding).is_some())
        };
        let unwritten =
            || Path::new("<fixed>").join(self.file.path.file_name().unwrap_or_default());
        let name = self.output.clone().unwrap_or_else(unwritten);
        let options = FixOptions {
            permits,
            accepts: accepted.map(|_| &accepts as _),
            name: Some(&name.to_string_lossy()),
        };
        Ok(self.checker(checkers).fix(document, options)?)
    }

    /// `checkers` are those of all groups.
    pub fn checker(&self, checkers: &[Checker]) -> Checker {
        let own = self.groups.iter().map(|index| &checkers[*index]);
        own.fold(Checker::default(), Checker::and)
    }
}
