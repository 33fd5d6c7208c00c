//! The records of a system file above its cases.

use super::Parsed;

pub const HEADER_BYTES: usize = 176;
/// Where the header has the slots of a case, the compression, the weight's slot, the number of
/// cases, the bias and the label.
pub const SLOTS_AT: usize = 68;
pub const COMPRESSION_AT: usize = 72;
pub const WEIGHT_AT: usize = 76;
pub const HEIGHT_AT: usize = 80;
pub const BIAS_AT: usize = 84;
pub const LABEL_AT: std::ops::Range<usize> = 109..173;

/// The subtypes of the extension records that we interpret.
pub const MACHINE: i32 = 3;
pub const FLOATS: i32 = 4;
pub const DISPLAY: i32 = 11;
pub const LONG_NAMES: i32 = 13;
pub const LONG_STRINGS: i32 = 14;
pub const LONG_HEIGHT: i32 = 16;
pub const ENCODING: i32 = 20;
pub const LONG_STRING_GAPS: i32 = 22;

/// A string of more than 255 bytes is stored as several variables, one for each 252 bytes of its width.
pub const MOST_SEGMENT_BYTES: usize = 255;
pub const WIDTH_A_SEGMENT: usize = 252;

/// The byte order of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    pub is_big: bool,
}

impl Order {
    /// Turns the bytes of a number from the file's order to little-endian, or back.
    pub fn turned<const N: usize>(self, mut bytes: [u8; N]) -> [u8; N] {
        if self.is_big {
            bytes.reverse();
        }
        bytes
    }

    pub fn ints(self, numbers: impl IntoIterator<Item = i32>) -> Vec<u8> {
        numbers.into_iter().flat_map(|number| self.turned(number.to_le_bytes())).collect()
    }

    pub fn longs(self, numbers: impl IntoIterator<Item = i64>) -> Vec<u8> {
        numbers.into_iter().flat_map(|number| self.turned(number.to_le_bytes())).collect()
    }

    pub fn slot(self, number: f64) -> [u8; 8] {
        self.turned(number.to_le_bytes())
    }

    pub fn number(self, slot: [u8; 8]) -> f64 {
        f64::from_le_bytes(self.turned(slot))
    }
}

/// Reads numbers and runs of bytes, and knows when there are no more.
pub struct Cursor<'a> {
    pub rest: &'a [u8],
    pub order: Order,
}

impl<'a> Cursor<'a> {
    pub fn take(&mut self, length: usize) -> Parsed<&'a [u8]> {
        self.rest.split_off(..length).ok_or_else(|| "it ends too early".into())
    }

    pub fn array<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        Ok(self.take(N)?.first_chunk().copied().unwrap_or([0; N]))
    }

    pub fn int(&mut self) -> Parsed<i32> {
        Ok(i32::from_le_bytes(self.order.turned(self.array()?)))
    }

    pub fn long(&mut self) -> Parsed<i64> {
        Ok(i64::from_le_bytes(self.order.turned(self.array()?)))
    }

    pub fn count(&mut self) -> Parsed<usize> {
        self.int()?.try_into().map_err(|_| "a size is negative".into())
    }

    fn since(&self, earlier: &[u8]) -> Vec<u8> {
        earlier[..earlier.len() - self.rest.len()].into()
    }
}

#[derive(Clone, Debug)]
pub struct Dictionary {
    pub order: Order,
    pub header: Vec<u8>,
    pub entries: Vec<Entry>,
    /// The records after those of the variables.
    pub records: Vec<Record>,
}

/// A variable, with the segments of a long string.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// Its records.
    pub bytes: Vec<u8>,
    /// The short name and the width of each segment; a number has the width 0.
    pub segments: Vec<(Vec<u8>, usize)>,
    pub width: usize,
    pub format: u8,
    pub label: Vec<u8>,
    /// The declared gaps, of which the first two may be the ends of a range.
    pub gaps: Vec<[u8; 8]>,
    pub has_range: bool,
}

#[derive(Clone, Debug)]
pub enum Record {
    /// Value labels, and the first slots, from 1, of the variables that have them.
    Labels {
        bytes: Vec<u8>,
        labels: Vec<([u8; 8], Vec<u8>)>,
        slots: Vec<i32>,
    },
    Document(Vec<u8>),
    Extension {
        subtype: i32,
        size: usize,
        data: Vec<u8>,
    },
}

impl Entry {
    /// How many slots of eight bytes it has in a case.
    pub fn slots(&self) -> usize {
        self.segments.iter().map(|(_, width)| width.div_ceil(8).max(1)).sum()
    }
}

impl Dictionary {
    /// The dictionary, and the bytes that follow it.
    pub fn parse(file: &[u8]) -> Parsed<(Self, &[u8])> {
        let (header, rest) = file.split_at_checked(HEADER_BYTES).ok_or("it ends too early")?;
        if !header.starts_with(b"$FL") {
            return Err("it does not start like one".into());
        }
        let order = Order { is_big: !matches!(header[64..68], [2 | 3, 0, 0, 0]) };
        let mut dictionary = Self { order, header: header.into(), entries: Vec::new(), records: Vec::new() };
        let (mut cursor, mut slots) = (Cursor { rest, order }, 0);
        loop {
            let start = cursor.rest;
            match cursor.int()? {
                2 => {
                    let entry = entry(&mut cursor)?;
                    let is_new = entry.is_some();
                    dictionary.entries.extend(entry);
                    let last = dictionary
                        .entries
                        .last_mut()
                        .filter(|_| is_new || slots > 0)
                        .ok_or("a variable has no start")?;
                    last.bytes.extend(cursor.since(start));
                    slots += 1;
                }
                3 => dictionary.records.push(labels(&mut cursor, start)?),
                6 => {
                    let lines = cursor.count()?;
                    cursor.take(lines * 80)?;
                    dictionary.records.push(Record::Document(cursor.since(start)));
                }
                7 => {
                    let (subtype, size, count) = (cursor.int()?, cursor.count()?, cursor.count()?);
                    dictionary.records.push(Record::Extension {
                        subtype,
                        size,
                        data: cursor.take(size * count)?.into(),
                    });
                }
                999 => break,
                other => return Err(format!("a record has the unknown type {other}")),
            }
        }
        cursor.int()?;
        if slots == 0 || slots != dictionary.slots() {
            return Err("its variables do not add up".into());
        }
        dictionary.join_segments()?;
        Ok((dictionary, cursor.rest))
    }

    pub fn slots(&self) -> usize {
        self.entries.iter().map(Entry::slots).sum()
    }

    pub fn header_int(&self, at: usize) -> i32 {
        Cursor { rest: &self.header[at..], order: self.order }.int().unwrap_or_default()
    }

    pub fn bias(&self) -> f64 {
        self.order.number(self.header[BIAS_AT..].first_chunk().copied().unwrap_or_default())
    }

    /// The slot of a system-missing value.
    pub fn gap(&self) -> [u8; 8] {
        self.extension(FLOATS).and_then(<[u8]>::first_chunk).copied().unwrap_or(self.order.slot(f64::MIN))
    }

    pub fn extension(&self, wanted: i32) -> Option<&[u8]> {
        self.records.iter().find_map(|record| match record {
            Record::Extension { subtype, data, .. } if *subtype == wanted => Some(&data[..]),
            _ => None,
        })
    }

    /// The entries of a record such as `SHORT=Long name`, by their short name in capitals.
    pub fn pairs(&self, subtype: i32) -> foldhash::HashMap<Vec<u8>, &[u8]> {
        let pairs = self.extension(subtype).unwrap_or_default().split(|byte| matches!(byte, b'\t' | 0));
        let split = |pair| Some(<[u8]>::split_at(pair, pair.iter().position(|&byte| byte == b'=')?));
        pairs.filter_map(split).map(|(short, value)| (short.trim_ascii().to_ascii_uppercase(), &value[1..])).collect()
    }

    fn join_segments(&mut self) -> Parsed<()> {
        let (widths, mut entries) = (self.pairs(LONG_STRINGS), Vec::new());
        let mut segments = self.entries.iter();
        while let Some(first) = segments.next() {
            let mut entry = first.clone();
            if let Some(width) = widths.get(&first.segments[0].0.to_ascii_uppercase()) {
                let width = str::from_utf8(width).ok().and_then(|width| width.trim().parse().ok());
                entry.width =
                    width.filter(|&width| width > 0 && first.width > 0).ok_or("a long string has no width")?;
                for _ in 1..entry.width.div_ceil(WIDTH_A_SEGMENT) {
                    let next = segments.next().filter(|next| next.width > 0).ok_or("a long string lacks a part")?;
                    entry.bytes.extend(&next.bytes);
                    entry.segments.extend_from_slice(&next.segments);
                }
            }
            entries.push(entry);
        }
        self.entries = entries;
        Ok(())
    }
}

/// A variable record; `None` if it only continues a string.
fn entry(cursor: &mut Cursor) -> Parsed<Option<Entry>> {
    let (width, has_label, gaps, format, _) =
        (cursor.int()?, cursor.int()?, cursor.int()?, cursor.int()?, cursor.int()?);
    let name = cursor.take(8)?.trim_ascii_end().into();
    let label_bytes = if has_label == 1 { cursor.count()? } else { 0 };
    let label = cursor.take(label_bytes.next_multiple_of(4))?[..label_bytes].into();
    if !matches!(gaps, -3 | -2 | 0..=3) || !(-1..=255).contains(&width) {
        return Err("a variable is malformed".into());
    }
    let (has_range, gaps) = (gaps < 0, (0..gaps.abs()).map(|_| cursor.array()).collect::<Parsed<_>>()?);
    let format = (format >> 16) as u8;
    Ok(usize::try_from(width).ok().map(|width| Entry {
        bytes: Vec::new(),
        segments: vec![(name, width)],
        width,
        format,
        label,
        gaps,
        has_range,
    }))
}

fn labels(cursor: &mut Cursor, start: &[u8]) -> Parsed<Record> {
    let count = cursor.count()?;
    let label = |_| {
        let (code, [length]) = (cursor.array()?, cursor.array()?);
        Ok((code, cursor.take((usize::from(length) + 1).next_multiple_of(8) - 1)?[..length.into()].into()))
    };
    let labels = (0..count).map(label).collect::<Parsed<_>>()?;
    let bytes = cursor.since(start);
    if cursor.int()? != 4 {
        return Err("value labels belong to no variable".into());
    }
    Ok(Record::Labels { bytes, labels, slots: (0..cursor.count()?).map(|_| cursor.int()).collect::<Parsed<_>>()? })
}
