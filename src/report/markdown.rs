//! `summary.md`: the digest of a run, for a pull request or a CI job's summary.

use super::digest::{Changes, Digest, Line, TargetDigest};
use super::drift::{left_out, markdown_text};
use super::html;
use crate::probe::thousands;
use crate::source::excerpt;

pub const FILE_NAME: &str = "summary.md";
const LONGEST_TEXT: usize = 300;

pub fn render(digest: &Digest) -> String {
    let mut blocks = vec![format!(
        "## schemaprobe\n\n**{}.** Started {}.",
        digest.tally, digest.started
    )];
    blocks.extend(digest.targets.iter().flat_map(target));
    blocks.extend(changes(&digest.changes));
    blocks.push(format!(
        "The plots and the evidence are in `{}`.\n",
        html::FILE_NAME
    ));
    blocks.join("\n\n")
}

fn target(target: &TargetDigest) -> Vec<String> {
    let mut blocks = vec![format!(
        "### {}, model {}",
        text(&target.name),
        text(&target.model)
    )];
    blocks.extend(target.simulated.then(|| {
        "> **Simulated.** These results were planted, and say nothing about any real endpoint."
            .into()
    }));
    let warnings = target.warnings.iter();
    blocks.extend(warnings.map(|warning| format!("> **Warning:** {}", text(warning))));
    for group in &target.groups {
        let lines: Vec<_> = group.lines.iter().map(line).collect();
        blocks.push(format!("**{}**\n\n{}", group.title, lines.join("\n")));
    }
    blocks.push(format!("**Cost:** {}.", target.cost));
    blocks
}

fn line(line: &Line) -> String {
    let mut items: Vec<_> = line.items.iter().map(|item| text(&item.label)).collect();
    items.extend((line.more > 0).then(|| format!("and {} more", thousands(line.more as u64))));
    let colon = if items.is_empty() { "" } else { ": " };
    format!("- {}{colon}{}", line.lead, items.join("; "))
}

fn changes(changes: &Changes) -> Vec<String> {
    let mut blocks = vec!["### What changed".to_owned()];
    blocks.extend(changes.sentences.iter().map(|sentence| text(sentence)));
    if !changes.rows.is_empty() {
        let header = changes.header.map(str::to_owned).to_vec();
        let rule = vec!["---".to_owned(); header.len()];
        let rows = [&header, &rule].into_iter().chain(&changes.rows);
        let rows = rows.map(|row| {
            let cells: Vec<_> = row.iter().map(|cell| text(cell)).collect();
            format!("| {} |", cells.join(" | "))
        });
        blocks.push(Vec::from_iter(rows).join("\n"));
    }
    blocks.extend((changes.more > 0).then(|| left_out(changes.more)));
    blocks
}

fn text(anyones: &str) -> String {
    markdown_text(&excerpt(anyones, LONGEST_TEXT))
}
