//! A mistake in a user's file: where it is, what is wrong and what to do.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{CodeLine, Source, excerpt, printable};

/// Bytes of a long line that are shown before the underline, under it and after it.
const SHOWN_BEFORE: usize = 100;
const SHOWN_UNDERLINED: usize = 100;
const SHOWN_AFTER: usize = 60;
const LONGEST_MESSAGE: usize = 600;
const MOST_OCCURRENCES_TRIED: usize = 100;

/// Boxed, because it is the error of most results.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    is_error: bool,
    message: String,
    note: Option<String>,
    help: Option<String>,
    place: Option<Label>,
}

#[derive(Clone, Debug)]
struct Label {
    source: Arc<Source>,
    underline: Range<usize>,
    /// The whole value, in which [`Diagnostic::narrow`] searches.
    value: Range<usize>,
    /// Known if the place was given as a JSON Pointer.
    pointer: Option<String>,
}

impl Diagnostic {
    /// An error that has no place in a file.
    pub fn plain(message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            is_error: true,
            message: message.into(),
            note: None,
            help: None,
            place: None,
        }))
    }

    /// An error in the value at a JSON Pointer, or in the nearest one around it that is written out.
    pub fn at(source: &Arc<Source>, pointer: &str, message: impl Into<String>) -> Self {
        if let Some(code) = source.code_at(pointer) {
            return Self::in_code(code, message);
        }
        let found = source.find(pointer);
        let (underline, value) = found.map_or((0..0, 0..0), |at| (at.label(), at.span()));
        let mut diagnostic = Self::placed(source, underline, value, message.into());
        if let Some(place) = &mut diagnostic.0.place {
            place.pointer = Some(pointer.to_owned());
        }
        diagnostic
    }

    /// An error in the key that a JSON Pointer ends with.
    pub fn at_key(source: &Arc<Source>, pointer: &str, message: impl Into<String>) -> Self {
        match source.find(pointer).and_then(|found| found.key()) {
            Some(key) if source.code_at(pointer).is_none() => Self::spanning(source, key, message),
            _ => Self::at(source, pointer, message),
        }
    }

    /// An error in a line of code.
    pub fn in_code(code: &CodeLine, message: impl Into<String>) -> Self {
        let line = code.source.line_range(code.line);
        let written = code.source.text()[line.clone()].trim_start();
        Self::spanning(&code.source, line.end - written.len()..line.end, message)
    }

    /// An error in a range of bytes.
    pub fn spanning(source: &Arc<Source>, span: Range<usize>, message: impl Into<String>) -> Self {
        Self::placed(source, span.clone(), span, message.into())
    }

    fn placed(
        source: &Arc<Source>,
        underline: Range<usize>,
        value: Range<usize>,
        message: String,
    ) -> Self {
        let mut diagnostic = Self::plain(source.without_secrets(message));
        // The end of a file is shown on its last line that holds anything.
        let last = source.text().trim_end().len();
        diagnostic.0.place = Some(Label {
            source: Arc::clone(source),
            underline: underline.start.min(last)..underline.end.min(last),
            value,
            pointer: None,
        });
        diagnostic
    }

    /// Underlines only `word`, if the value holds it: in a template's braces, or else anywhere.
    pub fn narrow(self, word: &str) -> Self {
        let place = self.0.place.as_ref();
        let value = place.and_then(|place| place.source.text().get(place.value.clone()));
        let in_braces = value.and_then(|value| {
            let last =
                |marks: [&str; 2], at| marks.map(|mark| value[..at].rfind(mark)).into_iter().max();
            let mut early = occurrences(value, word).take(MOST_OCCURRENCES_TRIED);
            early.position(|at| last(["{{", "{%"], at) > last(["}}", "%}"], at))
        });
        self.narrow_to(word, in_braces.unwrap_or(0))
    }

    /// Underlines the same text as `range` does in `decoded`, the value with YAML's quoting undone.
    /// Offsets do not carry over from one to the other, but the count of earlier occurrences does.
    pub fn narrow_within(self, decoded: &str, range: Range<usize>) -> Self {
        let Some(word) = decoded.get(range.clone()) else {
            return self;
        };
        let earlier = occurrences(decoded, word).take_while(|&at| at < range.start);
        self.narrow_to(word, earlier.count())
    }

    fn narrow_to(mut self, word: &str, occurrence: usize) -> Self {
        if let Some(place) = &mut self.0.place
            && !word.is_empty()
            && let Some(value) = place.source.text().get(place.value.clone())
            && let Some(at) = occurrences(value, word).nth(occurrence)
        {
            let start = place.value.start + at;
            place.underline = start..start + word.len();
        }
        self
    }

    /// Says what the message rests on.
    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.0.note = Some(self.without_secrets(text.into()));
        self
    }

    /// Says what to do about it.
    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.0.help = Some(self.without_secrets(text.into()));
        self
    }

    /// Gives a diagnostic that has no place the value at `pointer`, and `help` if it has none.
    pub fn or_at(self, source: &Arc<Source>, pointer: &str, help: &str) -> Self {
        if self.0.place.is_some() {
            return self;
        }
        Self::at(source, pointer, self.0.message).help(self.0.help.as_deref().unwrap_or(help))
    }

    /// The same place and fix, with another message.
    pub fn reworded(mut self, message: String) -> Self {
        self.0.message = self.without_secrets(message);
        self
    }

    fn without_secrets(&self, text: String) -> String {
        match &self.0.place {
            Some(place) => place.source.without_secrets(text),
            None => text,
        }
    }

    pub fn warning(mut self) -> Self {
        self.0.is_error = false;
        self
    }

    pub fn is_error(&self) -> bool {
        self.0.is_error
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn advice(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The file and the pointer that [`Self::at`] was given.
    pub fn pointer(&self) -> Option<(&Arc<Source>, &str)> {
        let place = self.0.place.as_ref()?;
        Some((&place.source, place.pointer.as_deref()?))
    }

    pub fn line(&self) -> Option<usize> {
        let place = self.0.place.as_ref()?;
        Some(place.source.line_at(place.underline.start))
    }

    /// Puts diagnostics in the order of their files' text, and drops those that repeat another.
    pub fn tidy(all: &mut Vec<Self>) {
        fn key(diagnostic: &Diagnostic) -> (Option<(&str, usize)>, &str) {
            let place = diagnostic.0.place.as_ref();
            let place = place.map(|place| (place.source.name(), place.underline.start));
            (place, diagnostic.message())
        }
        all.sort_by(|one, other| key(one).cmp(&key(other)));
        all.dedup_by(|one, other| key(one) == key(other));
    }

    /// The whole report, with ANSI colours and no final line break.
    pub fn render(&self) -> String {
        let level = match self.0.is_error {
            true => Level::ERROR,
            false => Level::WARNING,
        };
        let title = Group::with_title(level.primary_title(harmless(&self.0.message)));
        let note = self.0.note.as_deref().map(harmless);
        let note = note.map(|note| Level::NOTE.message(note));
        let help = self.0.help.as_deref().map(harmless);
        let help = note
            .into_iter()
            .chain(help.map(|help| Level::HELP.message(help)));
        let Some(place) = &self.0.place else {
            return Renderer::styled().render(&[title.elements(help)]);
        };
        let (line, column) = place.source.position(place.underline.start);
        let (text, underline) = place.shown_line(line);
        let name = printable(place.source.name());
        // The renderer counts columns in the line as shown, which is cut and escaped.
        let shown_column = text[..underline.start].chars().count() + 1;
        let [shown, real] = [shown_column, column].map(|at| format!("{name}:{line}:{at}\n"));
        let snippet = Snippet::source(text)
            .path(name)
            .line_start(line)
            .annotation(AnnotationKind::Primary.span(underline));
        let report = Renderer::styled().render(&[title.element(snippet).elements(help)]);
        report.replacen(&shown, &real, 1)
    }
}

impl Label {
    /// The line as it is safe to show, and the bytes to underline in that.
    fn shown_line(&self, line: usize) -> (String, Range<usize>) {
        let whole = self.source.line_range(line);
        let clamp = |at: usize| {
            let text = self.source.text();
            text.floor_char_boundary(at.clamp(whole.start, whole.end))
        };
        let start = clamp(self.underline.start);
        let end = clamp(self.underline.end.clamp(start, start + SHOWN_UNDERLINED));
        let first = clamp(start.saturating_sub(SHOWN_BEFORE));
        let last = clamp(end + SHOWN_AFTER);
        let piece = |range| printable(&self.source.shown(range)).into_owned();
        let ellipsis = |is_cut| if is_cut { "…" } else { "" };

        let before = ellipsis(first > whole.start).to_owned() + &piece(first..start);
        let (marked, after) = (piece(start..end), piece(end..last));
        let underline = before.len()..before.len() + marked.len();
        let text = [&before, &marked, &after, ellipsis(last < whole.end)].concat();
        (text, underline)
    }
}

fn harmless(text: &str) -> String {
    printable(&excerpt(text, LONGEST_MESSAGE)).into_owned()
}

/// Where `word` stands in `text`, other than inside a longer word.
fn occurrences<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let in_word = |character: char| character.is_alphanumeric() || character == '_';
    let starts = text.match_indices(word).map(|(at, _)| at);
    starts.filter(move |&at| {
        let joins_left = word.starts_with(in_word) && text[..at].ends_with(in_word);
        let joins_right = word.ends_with(in_word) && text[at + word.len()..].starts_with(in_word);
        !joins_left && !joins_right
    })
}

/// One line, for places where a snippet does not fit.
impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(Label {
            source, underline, ..
        }) = &self.0.place
        {
            let (line, column) = source.position(underline.start);
            write!(formatter, "{}:{line}:{column}: ", printable(source.name()))?;
        }
        formatter.write_str(&harmless(&self.0.message))
    }
}

impl std::error::Error for Diagnostic {}
