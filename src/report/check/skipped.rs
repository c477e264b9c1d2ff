//! Names what a command passed over, for a terminal.

use schemaprobe_core::request::document::Skipped;
use schemaprobe_core::source::{printable, thousands};

use crate::report::text::{BOLD, Detail};

const MOST_LINES: usize = 20;

/// Tools and parts of files come first, since they matter more than a project's other files.
pub fn skipped_text(skipped: &[Skipped], detail: Detail) -> Option<String> {
    let mut all = Vec::from_iter(skipped);
    all.sort_by_key(|skipped| skipped.line.is_none());
    let (shown, rest) = all.split_at(all.len().min(detail.most(MOST_LINES)));
    let line = |skipped: &&Skipped| format!(" {}\n", printable(&skipped.to_string()));
    let mut text = format!("{BOLD}Skipped, and not checked{BOLD:#}\n");
    text.extend(shown.iter().map(line));
    if !rest.is_empty() {
        text += &format!(
            " and {} more; -v lists them\n",
            thousands(rest.len() as u64)
        );
    }
    (!all.is_empty()).then_some(text)
}
