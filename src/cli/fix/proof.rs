//! `fix --live`: audits the constraints that the rewrites should have got enforced.

use std::collections::HashSet;
use std::path::Path;

use schemaprobe_core::profile::Verdict;
use schemaprobe_core::profile::boundaries::Boundaries;
use schemaprobe_core::profile::live::Sending;
use schemaprobe_core::request::Mode;
use schemaprobe_core::schema::walk;
use serde_json::Value;

use crate::cli::audit::{SAMPLES, with_audits};
use crate::cli::execute::execute;
use crate::cli::exit::{Exit, Stopped};
use crate::cli::print::{self, warn};
use crate::input::schemas::document_of;
use crate::pipeline::Executed;
use crate::report::{Detail, audit as report};
use crate::runner::Plan;
use crate::runner::journal::Header;
use crate::spec::Budget;
use crate::spec::audit::{Audit, Choices};
use schemaprobe_core::FixedFile;

/// Gives how the command ends if the schemas pass, and the audit as JSON.
pub fn audit_claims(
    files: &[(&FixedFile, Sending)],
    plan: Plan,
    out: &Path,
) -> Result<(Exit, Option<Value>), Stopped> {
    let (mut audits, mut names) = (Vec::new(), HashSet::new());
    for (file, sending) in files {
        let each = document_of(&file.result.whole)?
            .schemas
            .into_iter()
            .zip(&file.schemas)
            .zip(&file.left);
        for ((mut found, fixed), _) in each.filter(|(_, left)| !left.has_errors()) {
            let mut has_claim = false;
            walk::walk(&found.value, &mut |at, keywords| {
                has_claim |= keywords.keys().any(|keyword| fixed.claims(at, keyword))
            });
            // Results are kept by name.
            if !names.insert(found.name.clone()) {
                found.name += &format!(" ({})", audits.len() + 1);
            }
            let mode = sending.mode_of(&found);
            if has_claim {
                let mut audit = Audit::of(found, None)?;
                audit
                    .constraints
                    .retain(|constraint| fixed.claims(&constraint.pointer, &constraint.keyword));
                audit.mode = Some(mode);
                audits.extend((!audit.constraints.is_empty()).then_some(audit));
            }
        }
    }
    let Some(((first, _), _)) = files.first().zip(audits.first()) else {
        print::log(
            "No rewrite should have got a constraint enforced, so there is nothing to audit.",
        );
        return Ok((Exit::Passed, None));
    };
    let choices = Choices {
        mode: Mode::JsonSchema,
        samples: SAMPLES,
        expect: None,
        budget: Budget::default(),
    };
    let plan = with_audits(plan, &first.result.whole, &audits, choices);
    print::log(format!(
        "Constraints that the rewrites should have got enforced: {}.",
        plan.cases_per_target()
    ));
    let header = Header::new(&plan, Header::digest(&plan.specs), Default::default());
    let Executed {
        mut record, ending, ..
    } = execute(plan, &header, out, false, Detail::Brief)?;
    record.close(&Boundaries::default());
    print::log(format!("\n{}", report::text(&audits, &record)));

    let mut results = record.targets.iter().flat_map(|target| &target.results);
    let exit = match results.any(|result| {
        matches!(
            result.finding.verdict(),
            Some(Verdict::Unenforced | Verdict::Rejected | Verdict::Crashed)
        )
    }) {
        true => {
            warn(
                "the target still ignores a constraint that was rewritten; validate that constraint yourself, and measure the target again",
            );
            Exit::Failed
        }
        false => record.tally().decision().into(),
    };
    let exit = match ending {
        // There is no --resume here to point to.
        crate::pipeline::Ending::Interrupted => Exit::Interrupted,
        other => other.outranking(Ok(exit))?,
    };
    Ok((exit, Some(report::json(&audits, &record))))
}
