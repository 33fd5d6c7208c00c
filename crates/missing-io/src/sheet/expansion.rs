//! Refuses a zipped workbook that is damaged, or that would unpack to a size past the limits.

use std::io::{self, BufReader, Cursor, Read};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::limits::{self, MOST_WORKBOOK_PART_BYTES};
use crate::{Error, Format, Result};

/// What is no zip archive passes: the workbook's reader has the better message for it.
pub fn check(bytes: &[u8], file: &str, format: Format) -> Result<()> {
    let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    // Unpacking fails once a part passes the size that it declares.
    if (0..archive.len()).any(|at| archive.by_index_raw(at).is_ok_and(|part| part.size() > MOST_WORKBOOK_PART_BYTES)) {
        let limit = MOST_WORKBOOK_PART_BYTES >> 30;
        return Err(Error::invalid(file, format!("it unpacks to more than the limit of {limit} GB; save it as CSV")));
    }
    let sizes = (0..archive.len()).filter_map(|at| Some(archive.by_index_raw(at).ok()?.size()));
    if let Some(problem) = limits::unpacking_problem(bytes.len() as u64, sizes.fold(0, u64::saturating_add)) {
        return Err(Error::invalid(file, problem));
    }
    if format != Format::Ods {
        return Ok(());
    }
    let content = archive.by_name("content.xml");
    // An encrypted workbook is no XML, and again its reader says so.
    let Some(size) = content.ok().and_then(Size::of_ods) else { return Ok(()) };
    limits::check_area(file, size.rows, size.columns)?;
    limits::check_text(file, size.text_bytes)
}

/// Unpacks every part, since a checksum is compared only at a part's end, where no parser gets.
pub fn verify(bytes: &[u8]) -> Result<(), String> {
    let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    (0..archive.len()).try_for_each(|at| {
        let mut part = archive.by_index(at).map_err(|error| error.to_string())?;
        let name = String::from_utf8_lossy(part.name_raw()).into_owned();
        io::copy(&mut part, &mut io::sink()).map(drop).map_err(|error| format!("{name}: {error}"))
    })
}

/// What the cells with a value come to. OpenDocument stores equal rows or cells once, with a count.
#[derive(Default)]
struct Size {
    rows: usize,
    columns: usize,
    text_bytes: usize,
}

impl Size {
    /// The rows and columns of the largest sheet, with the text of all: all are unpacked at once.
    fn of_ods(content: impl Read) -> Option<Self> {
        let (mut xml, mut buffer) = (quick_xml::Reader::from_reader(BufReader::new(content)), Vec::new());
        let (mut size, mut sheet) = (Self::default(), Self::default());
        // The repeats of the present row and cell, and the cells with a value in that row so far.
        let (mut down, mut across, mut in_row) = (0usize, 0usize, 0usize);
        loop {
            buffer.clear();
            let mut text_bytes = 0;
            match xml.read_event_into(&mut buffer).ok()? {
                Event::Start(tag) | Event::Empty(tag) => match tag.name().as_ref() {
                    "table:table" => sheet = Self::default(),
                    "table:table-row" => (down, in_row) = (repeats(&tag, "table:number-rows-repeated"), 0),
                    "table:table-cell" | "table:covered-table-cell" => {
                        let has_value = attribute(&tag, "office:value-type").is_some();
                        across = if has_value { repeats(&tag, "table:number-columns-repeated") } else { 0 };
                        if has_value && in_row == 0 {
                            sheet.rows = sheet.rows.saturating_add(down);
                        }
                        in_row = in_row.saturating_add(across);
                        sheet.columns = sheet.columns.max(in_row);
                        text_bytes = attribute(&tag, "office:string-value").map_or(0, |text| text.len());
                    }
                    _ => {}
                },
                Event::Text(text) => text_bytes = text.trim_ascii().len(),
                Event::End(tag) if tag.name().as_ref() == "table:table" => {
                    if sheet.rows.saturating_mul(sheet.columns) > size.rows.saturating_mul(size.columns) {
                        (size.rows, size.columns) = (sheet.rows, sheet.columns);
                    }
                    across = 0;
                }
                Event::Eof => return Some(size),
                _ => {}
            }
            size.text_bytes = size.text_bytes.saturating_add(text_bytes.saturating_mul(down).saturating_mul(across));
        }
    }
}

fn attribute<'a>(tag: &'a BytesStart, name: &str) -> Option<std::borrow::Cow<'a, str>> {
    Some(tag.try_get_attribute(name).ok()??.value)
}

fn repeats(tag: &BytesStart, name: &str) -> usize {
    attribute(tag, name).and_then(|count| count.parse().ok()).unwrap_or(1)
}
