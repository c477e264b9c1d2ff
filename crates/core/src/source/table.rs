//! CSV and TSV, as spreadsheets save them, to rows whose cells `/INDEX/HEADING` finds again.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::positions::{Content, Key, Positions};
use super::{Diagnostic, Rows, Source, excerpt};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// For a table of one column, whose cells may hold any delimiter bare. No source holds this byte.
const NO_DELIMITER: u8 = 0;
/// How many rows that are not empty may be tried as the header.
const MOST_TITLE_ROWS: usize = 20;
const MOST_CELLS: usize = 1_000_000;

/// How to tell the header from a title above it.
pub struct Headings<'a> {
    /// The first row that has this heading is the header.
    pub main: &'a str,
    /// Failing that, the first with two of these is, or else with one: a title may be such a word.
    pub known: &'a [&'a str],
}

struct Cell {
    text: String,
    span: Range<usize>,
}

struct Row {
    cells: Vec<Cell>,
    /// A cell whose quotes do not pair up. The cells after it are lost.
    misquoted: Option<usize>,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| !cell.text.is_empty())
    }

    fn span(&self) -> Range<usize> {
        let start = self.cells.first().map_or(0, |cell| cell.span.start);
        start..self.cells.last().map_or(0, |cell| cell.span.end)
    }

    fn headings(&self) -> impl Iterator<Item = String> {
        self.cells.iter().map(|cell| heading(&cell.text))
    }

    fn count(&self, names: &[&str]) -> usize {
        self.headings()
            .filter(|name| names.contains(&name.as_str()))
            .count()
    }
}

/// Up to one more than `most` rows, each a map from every heading to the text of its cell.
pub fn parse(source: &Arc<Source>, headings: &Headings, most: usize) -> Result<Rows, Diagnostic> {
    let (start, delimiter, titles) = find_header(source, headings)?;
    let mut rows = rows(source.text(), start, delimiter);
    let titles: Vec<Row> = rows.by_ref().take(titles).collect();
    let Some(header) = rows.next() else {
        return Ok(Vec::new().into());
    };
    let columns = columns(source, &header, &titles)?;
    let width = columns.last().map_or(0, |column| column.index + 1);
    // Files that were joined end to end repeat their header.
    let is_header = |row: &Row| {
        let mut pairs = columns.iter().map(|it| (it, row.cells.get(it.index)));
        columns.len() > 1
            && pairs.all(|(it, cell)| cell.is_some_and(|cell| heading(&cell.text) == it.name))
    };

    let mut positions = Positions::default();
    positions.begin(header.span(), Content::List);
    let mut cells = Vec::new();
    for row in rows.filter(|row| !is_header(row)).take(most + 1) {
        check_row(source, &row, width, delimiter)?;
        if cells.len() + columns.len() > MOST_CELLS {
            let message = format!("the table has more cells than the limit of {MOST_CELLS}");
            let large = Diagnostic::spanning(source, row.span(), message);
            return Err(large.help("remove the columns that no template reads, or split the file"));
        }
        add_row(row, &columns, &mut cells, &mut positions);
    }
    positions.end(None);
    source.keep_positions(positions);
    Ok(Rows::new(
        cells.len() / columns.len().max(1),
        move |index| {
            let own = columns.iter().zip(&cells[index * columns.len()..]);
            own.map(|(column, text)| (&*column.name, &**text)).collect()
        },
    ))
}

/// `Pass rate ` and `pass_rate` are one heading.
fn heading(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c == '-');
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join("_").to_lowercase()
}

/// Where the rows start, their delimiter, and how many of them stand above the header.
fn find_header(
    source: &Arc<Source>,
    headings: &Headings,
) -> Result<(usize, u8, usize), Diagnostic> {
    let first_line = source.line_range(1);
    let declared = source.text()[first_line.clone()].trim_matches(['"', ' ']);
    let (start, delimiters) = match declared.to_ascii_lowercase().as_bytes() {
        [b's', b'e', b'p', b'=', delimiter, ..] if delimiter.is_ascii() => {
            (first_line.end, vec![*delimiter])
        }
        _ => (0, DELIMITERS.to_vec()),
    };
    let first_row_with = |names: &[&str], least: usize| {
        let found = delimiters.iter().filter_map(|&delimiter| {
            let early = rows(source.text(), start, delimiter).take(MOST_TITLE_ROWS + 1);
            let (titles, row) = early
                .enumerate()
                .find(|(_, row)| row.count(names) >= least)?;
            let is_split = row.cells.len() > 1 || start > 0;
            Some((titles, if is_split { delimiter } else { NO_DELIMITER }))
        });
        found.min_by_key(|&(titles, delimiter)| (titles, delimiter == NO_DELIMITER))
    };
    let header = first_row_with(&[headings.main], 1)
        .or_else(|| first_row_with(headings.known, 2))
        .or_else(|| first_row_with(headings.known, 1));
    let (titles, delimiter) = header.ok_or_else(|| {
        let main = headings.main;
        let help = format!(
            "start with a row of column names, one of them `{main}`, between commas, semicolons or tabs"
        );
        Diagnostic::spanning(source, first_line, "the table has no header row").help(help)
    })?;
    Ok((start, delimiter, titles))
}

/// The rows that are not empty. The csv crate gives no cell's place and forgives a stray quote,
/// so each cell is written out again and compared with the text.
fn rows(text: &str, start: usize, delimiter: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(&text.as_bytes()[start..]);
    // Valid UTF-8 in memory, cut at ASCII bytes, leaves the reader no way to fail.
    let rows = reader.into_records().flatten().map(move |record| {
        let from = start + record.position().map_or(0, |at| at.byte() as usize);
        let rest = text.get(from..).unwrap_or_default();
        let mut at = text.len() - rest.trim_start_matches(['\r', '\n']).len();
        let mut cells = Vec::new();
        for field in &record {
            let rest = text.get(at..).unwrap_or_default();
            let (written, meant) = match rest.starts_with('"') {
                true => (format!("\"{}\"", field.replace('"', "\"\"")), field),
                false => (field.to_owned(), field.trim()),
            };
            let has_late_quote = !rest.starts_with('"') && meant.starts_with('"');
            if has_late_quote || !rest.starts_with(&written) {
                let misquoted = Some(at);
                return Row { cells, misquoted };
            }
            cells.push(Cell {
                text: meant.replace("\r\n", "\n").replace('\r', "\n"),
                span: at..at + written.len(),
            });
            at += written.len() + 1;
        }
        let misquoted = None;
        Row { cells, misquoted }
    });
    rows.filter(|row| row.misquoted.is_some() || row.filled().next().is_some())
}

struct Column {
    index: usize,
    name: String,
    span: Range<usize>,
}

/// The columns that have a heading.
fn columns(source: &Arc<Source>, header: &Row, titles: &[Row]) -> Result<Vec<Column>, Diagnostic> {
    check_quotes(source, header)?;
    let mut seen = HashSet::new();
    let mut columns = Vec::new();
    for (index, (cell, name)) in header.cells.iter().zip(header.headings()).enumerate() {
        let span = cell.span.clone();
        if name.is_empty() {
            continue;
        }
        if !seen.insert(name.clone()) {
            let twice =
                Diagnostic::spanning(source, span, format!("two columns are named `{name}`"));
            return Err(twice.help("rename or remove one; case and spaces do not tell them apart"));
        }
        columns.push(Column { index, name, span });
    }
    // Sorting a sheet can move the header in among the rows.
    let is_full = |row: &&Row| row.filled().count() >= columns.len().max(2);
    match titles.iter().find(is_full) {
        Some(row) => {
            let line = source.line_at(header.span().start);
            let message =
                format!("this row looks like data, but the header is below it, on line {line}");
            Err(Diagnostic::spanning(source, row.span(), message)
                .help("move the header to the top, or remove this row"))
        }
        None => Ok(columns),
    }
}

fn check_quotes(source: &Arc<Source>, row: &Row) -> Result<(), Diagnostic> {
    row.misquoted.map_or(Ok(()), |at| {
        let message = "the quotes of this cell do not enclose it";
        Err(Diagnostic::spanning(source, at..at + 1, message).help(
            "put one `\"` at each end, with no space outside them, and write each `\"` inside as `\"\"`",
        ))
    })
}

fn check_row(
    source: &Arc<Source>,
    row: &Row,
    width: usize,
    delimiter: u8,
) -> Result<(), Diagnostic> {
    check_quotes(source, row)?;
    let mut beyond = row.cells.iter().skip(width);
    beyond
        .find(|cell| !cell.text.is_empty())
        .map_or(Ok(()), |cell| {
            let message = format!("the cell `{}` is under no heading", excerpt(&cell.text, 40));
            let delimiter = char::from(delimiter);
            Err(Diagnostic::spanning(source, cell.span.clone(), message).help(format!(
            "put text that holds `{delimiter}` in double quotes, or give the column a heading"
        )))
        })
}

/// A row that ends early has empty cells from there on.
fn add_row(mut row: Row, columns: &[Column], cells: &mut Vec<String>, positions: &mut Positions) {
    let whole = row.span();
    positions.begin(whole.clone(), Content::Map);

    for column in columns {
        let (text, span) = match row.cells.get_mut(column.index) {
            Some(cell) => (std::mem::take(&mut cell.text), cell.span.clone()),
            None => (String::new(), whole.end..whole.end),
        };
        positions.add(column.span.clone(), Content::Scalar, || {
            Key::Text(column.name.as_str().into())
        });
        positions.add(span, Content::Scalar, || Key::Compound);
        cells.push(text);
    }
    positions.end(None);
}
