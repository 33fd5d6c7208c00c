//! From a dataset to the bytes of a system file: its home's dictionary, with any new variables.

use foldhash::HashSet;

use super::cases::{self, BYTECODE, SPACES, Slot, ZLIB};
use super::dictionary::*;
use crate::labelled::dataset::{Dataset, Home, Scale, Variable, VariableCells};
use crate::{Error, Result};

const MOST_STRING_BYTES: usize = 32_767;
const MOST_LABEL_BYTES: usize = 255;
const MOST_VALUE_LABEL_BYTES: usize = 120;
const UTF_8_CODE_PAGE: i32 = 65001;

pub fn bytes(name: &str, dataset: &Dataset, is_zipped: Option<bool>) -> Result<Vec<u8>> {
    let mut dictionary = match &dataset.home {
        Home::Spss(dictionary) => Dictionary::clone(dictionary),
        _ => Dictionary::empty(dataset),
    };
    dictionary.declare(dataset);
    let mut entries = dataset.variables.iter().zip(&dictionary.entries);
    if let Some((variable, entry)) = entries.find(|(it, entry)| it.longest() > entry.width) {
        let (variable, width) = (&variable.name, entry.width);
        let problem =
            format!("variable {variable:?} holds {width} bytes of text, and a cell has more; write CSV or Parquet");
        return Err(Error::invalid(name, problem));
    }
    let was_zipped = dictionary.header_int(COMPRESSION_AT) == ZLIB;
    if let Some(is_zipped) = is_zipped.filter(|&is_zipped| is_zipped != was_zipped) {
        dictionary.header[3] = if is_zipped { b'3' } else { b'2' };
        dictionary.set_header_int(COMPRESSION_AT, if is_zipped { ZLIB } else { BYTECODE });
    }
    let (order, gap, mut file) = (dictionary.order, dictionary.gap(), dictionary.to_bytes());
    let case = |row: usize| {
        let mut slots: Vec<(Slot, bool)> = Vec::new();
        for (variable, entry) in dataset.variables.iter().zip(&dictionary.entries) {
            match &variable.cells {
                VariableCells::Numbers(numbers) => {
                    slots.push((if numbers[row].is_nan() { gap } else { order.slot(numbers[row]) }, true))
                }
                VariableCells::Texts(texts) => slots.extend(text_slots(entry, &texts[row]).map(|slot| (slot, false))),
            }
        }
        slots
    };
    cases::encode(&dictionary, (0..dataset.height).flat_map(case), &mut file).map_err(Error::writing(name))?;
    Ok(file)
}

fn text_slots(entry: &Entry, mut text: &[u8]) -> impl Iterator<Item = Slot> {
    entry.segments.iter().flat_map(move |&(_, width)| {
        let mut slots = vec![SPACES; width.div_ceil(8)];
        let part = text.split_off(..width.min(text.len())).unwrap_or_default();
        slots.as_flattened_mut()[..part.len()].copy_from_slice(part);
        slots
    })
}

fn padded(mut bytes: Vec<u8>, length: usize) -> Vec<u8> {
    bytes.resize(length, b' ');
    bytes
}

impl Dictionary {
    /// A dictionary without variables. Its fixed time makes the bytes repeatable.
    fn empty(dataset: &Dataset) -> Self {
        let order = Order { is_big: false };
        let header = [
            padded(b"$FL2@(#) SPSS DATA FILE missing".into(), 64),
            order.ints([2, 0, BYTECODE, 0, 0]),
            order.slot(100.0).into(),
            b"01 Jan 0000:00:00".into(),
            padded(dataset.encode_within(&dataset.label, LABEL_AT.len()), LABEL_AT.len()),
            vec![0; 3],
        ];
        let extension = |subtype, size, data| Record::Extension { subtype, size, data };
        let records = vec![
            // The version, no machine, IEEE floats, the compression, little-endian and the code page.
            extension(MACHINE, 4, order.ints([20, 0, 0, -1, 1, 1, 2, UTF_8_CODE_PAGE])),
            extension(FLOATS, 8, [f64::MIN, f64::MAX, f64::MIN.next_up()].map(|it| order.slot(it)).concat()),
            extension(DISPLAY, 4, Vec::new()),
            extension(ENCODING, 1, b"UTF-8".into()),
        ];
        Self { order, header: header.concat(), entries: Vec::new(), records }
    }

    /// Makes the dictionary describe a dataset that has its variables in their order, and perhaps
    /// new ones before and after them.
    fn declare(&mut self, dataset: &Dataset) {
        let (order, old) = (self.order, std::mem::take(&mut self.entries));
        let old_segments: usize = old.iter().map(|entry| entry.segments.len()).sum();
        let mut taken: HashSet<Vec<u8>> =
            old.iter().flat_map(|it| &it.segments).map(|it| it.0.to_ascii_uppercase()).collect();
        taken.extend(dataset.variables.iter().map(|variable| variable.name.to_uppercase().into_bytes()));
        let mut short_names =
            (1..).map(|number| format!("V{number}").into_bytes()).filter(|name| !taken.contains(name));
        let display_items = self.extension(DISPLAY).map(|data| (data.len() / 4).checked_div(old_segments).unwrap_or(3));
        let (mut display, mut labels) = ([Vec::new(), Vec::new()], Vec::new());
        let (mut slots, mut shift) = (0, None);
        for variable in &dataset.variables {
            let entry = match variable.origin {
                Some(at) => {
                    shift.get_or_insert(slots);
                    old[at].clone()
                }
                None => {
                    let entry = new_entry(order, dataset, variable, &mut short_names);
                    let short = &entry.segments[0].0;
                    self.append(LONG_NAMES, [short, &b"="[..], &dataset.encoding.encode(&variable.name).0].concat());
                    if entry.segments.len() > 1 {
                        self.append(LONG_STRINGS, [short, format!("={:05}\0\t", entry.width).as_bytes()].concat());
                    }
                    labels.extend(new_labels(order, dataset, variable, slots + 1));
                    let shown = display_of(variable, display_items.unwrap_or(0)).repeat(entry.segments.len());
                    display[usize::from(shift.is_some())].extend(order.ints(shown));
                    entry
                }
            };
            slots += entry.slots() as i32;
            self.entries.push(entry);
        }
        let shift = shift.unwrap_or(0);
        for record in &mut self.records {
            match record {
                Record::Labels { slots, .. } => slots.iter_mut().for_each(|slot| *slot = slot.saturating_add(shift)),
                Record::Extension { subtype: DISPLAY, data, .. } => {
                    *data = [&display[0][..], data, &display[1]].concat()
                }
                Record::Extension { subtype: LONG_HEIGHT, data, .. } => *data = order.longs([1, dataset.height as i64]),
                _ => {}
            }
        }
        self.records.splice(..0, labels);
        let weight = self.header_int(WEIGHT_AT);
        self.set_header_int(WEIGHT_AT, if weight > 0 { weight.saturating_add(shift) } else { weight });
        self.set_header_int(SLOTS_AT, slots);
        self.set_header_int(HEIGHT_AT, dataset.height as i32);
    }

    fn set_header_int(&mut self, at: usize, number: i32) {
        self.header[at..at + 4].copy_from_slice(&self.order.ints([number]));
    }

    /// Adds an entry to a record whose entries tabs separate.
    fn append(&mut self, wanted: i32, entry: Vec<u8>) {
        let is_later = |record: &Record| matches!(record, Record::Extension { subtype, .. } if *subtype > wanted);
        for record in &mut self.records {
            if let Record::Extension { subtype, data, .. } = record
                && *subtype == wanted
            {
                let tab = data.last().filter(|&&last| last != b'\t').map(|_| b'\t');
                return data.extend(tab.into_iter().chain(entry));
            }
        }
        let at = self.records.iter().position(is_later).unwrap_or(self.records.len());
        self.records.insert(at, Record::Extension { subtype: wanted, size: 1, data: entry });
    }

    fn to_bytes(&self) -> Vec<u8> {
        let (order, mut file) = (self.order, self.header.clone());
        file.extend(self.entries.iter().flat_map(|entry| &entry.bytes));
        for record in &self.records {
            file.extend(match record {
                Record::Labels { bytes, slots, .. } => {
                    [bytes.clone(), order.ints([4, slots.len() as i32]), order.ints(slots.clone())].concat()
                }
                Record::Document(bytes) => bytes.clone(),
                Record::Extension { subtype, size, data } => {
                    [order.ints([7, *subtype, *size as i32, (data.len() / size.max(&1)) as i32]), data.clone()].concat()
                }
            });
        }
        [file, order.ints([999, 0])].concat()
    }
}

fn new_entry(
    order: Order,
    dataset: &Dataset,
    variable: &Variable,
    short_names: &mut impl Iterator<Item = Vec<u8>>,
) -> Entry {
    let width = if matches!(variable.cells, VariableCells::Texts(_)) {
        variable.longest().clamp(1, MOST_STRING_BYTES)
    } else {
        0
    };
    let count = if width > MOST_SEGMENT_BYTES { width.div_ceil(WIDTH_A_SEGMENT) } else { 1 };
    let widths =
        (1..=count).map(|nth| if nth < count { MOST_SEGMENT_BYTES } else { width - (count - 1) * WIDTH_A_SEGMENT });
    let segments: Vec<(Vec<u8>, usize)> = widths.zip(short_names).map(|(width, name)| (name, width)).collect();
    let (label, mut bytes) = (dataset.encode_within(&variable.label, MOST_LABEL_BYTES), Vec::new());
    let range = variable.missing.first();
    for (name, width) in &segments {
        let (format, has_label) = (print_format(variable, *width), !label.is_empty());
        bytes.extend(order.ints([
            2,
            *width as i32,
            has_label.into(),
            if range.is_some() { -2 } else { 0 },
            format,
            format,
        ]));
        bytes.extend(padded(name.clone(), 8));
        if has_label {
            bytes.extend(
                [order.ints([label.len() as i32]), padded(label.clone(), label.len().next_multiple_of(4))].concat(),
            );
        }
        bytes.extend(range.iter().flat_map(|range| [*range.start(), *range.end()]).flat_map(|end| order.slot(end)));
        bytes.extend([order.ints([2, -1, 0, 0, 0, 0]), SPACES.into()].concat().repeat(width.div_ceil(8).max(1) - 1));
    }
    Entry { bytes, segments, width, ..Entry::default() }
}

/// The type, the width and the decimals, a byte each.
fn print_format(variable: &Variable, text_width: usize) -> i32 {
    let (kind, width, decimals) = match (&variable.cells, variable.scale) {
        (VariableCells::Texts(_), _) => (1, text_width as i32, 0),
        (_, Scale::Date(_)) => (39, 10, 0),
        (_, Scale::Timestamp(_)) => (22, 20, 0),
        (_, Scale::Duration(_)) => (21, 11, 0),
        (VariableCells::Numbers(numbers), _) => {
            let digits = numbers.iter().fold(1.0, |most, number| number.abs().max(most)).log10() as i32 + 1;
            let decimals = if numbers.iter().any(|number| number.fract().abs() > 0.0) { 2 } else { 0 };
            (5, (digits + decimals + 2).clamp(8, 40), decimals)
        }
    };
    kind << 16 | width << 8 | decimals
}

/// The level of measurement, the column's width if the file has such, and the alignment.
fn display_of(variable: &Variable, items: usize) -> Vec<i32> {
    let is_text = matches!(variable.cells, VariableCells::Texts(_));
    let has_labels = variable.value_labels.iter().any(|label| !variable.is_missing(label.0));
    let (measure, alignment) = (if is_text || has_labels { 1 } else { 3 }, (!is_text).into());
    match items {
        2 => vec![measure, alignment],
        3 => vec![measure, 12, alignment],
        _ => Vec::new(),
    }
}

fn new_labels(order: Order, dataset: &Dataset, variable: &Variable, slot: i32) -> Option<Record> {
    let labels: Vec<_> = variable.value_labels.iter().filter(|label| !label.0.is_nan()).collect();
    let mut bytes = order.ints([3, labels.len() as i32]);
    for (code, label) in &labels {
        let label = dataset.encode_within(label, MOST_VALUE_LABEL_BYTES);
        let length = (label.len() + 1).next_multiple_of(8);
        bytes.extend(order.slot(*code).into_iter().chain(padded([vec![label.len() as u8], label].concat(), length)));
    }
    (!labels.is_empty()).then(|| Record::Labels { bytes, labels: Vec::new(), slots: vec![slot] })
}
