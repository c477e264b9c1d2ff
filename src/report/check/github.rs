//! `check --format github`: workflow commands, which become annotations on a pull request.

use std::fmt::Display;

use schemaprobe_core::check::Level;
use schemaprobe_core::check::review::Reviewed;
use schemaprobe_core::request::document::Skipped;
use schemaprobe_core::source::printable;

use super::gaps::{gap_message, gaps};

pub fn render(reviewed: &[Reviewed], skipped: &[Skipped]) -> String {
    let mut text = String::new();
    for schema in reviewed {
        if let Err(why) = &schema.metrics {
            text += &command(
                Level::Error,
                &schema.file,
                why.line().unwrap_or(1),
                "unreadable",
                &why.to_string(),
            );
        }
        for placed in &schema.findings {
            let finding = &placed.finding;
            let message = format!(
                "{} at #{}: {}; {}",
                schema.name,
                placed.pointer,
                placed.message(),
                finding.advice()
            );
            let title = format!("{} ({})", finding.rule(), finding.subject());
            text += &command(finding.level, placed.file(), placed.line, &title, &message);
        }
    }
    for gap in gaps(reviewed) {
        let level = if gap.finding.level == Level::Error {
            "error"
        } else {
            "notice"
        };
        let message = format!("{}; {}", gap_message(gap), gap.finding.advice());
        text += &command(level, gap.file(), gap.line, "never measured", &message);
    }
    for Skipped { file, line, reason } in skipped {
        text += &command("notice", file, line.unwrap_or(1), "skipped", reason);
    }
    text
}

fn command(level: impl Display, file: &str, line: usize, title: &str, message: &str) -> String {
    let data = |text: &str| printable(text).replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    format!(
        "::{level} file={},line={line},title={}::{}\n",
        property(file),
        property(title),
        data(message)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_end_a_command_or_begin_another() {
        assert_eq!(
            command(Level::Warning, "a,b::c.json", 3, "t", "20%\n::error::x"),
            "::warning file=a%2Cb%3A%3Ac.json,line=3,title=t::20%25\\n::error::x\n"
        );
    }
}
