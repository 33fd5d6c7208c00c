//! Looks at the length of a part before the parser does, which would set aside that much memory.

use std::cell::Cell;
use std::io::{self, Read};

use dta::stata::dta::byte_order::ByteOrder;
use dta::stata::dta::header::Header;
use dta::stata::dta::release::Release;

/// A part of a file that states its own length.
#[derive(Clone, Copy)]
pub enum Part {
    Characteristic,
    LongString,
    LabelSet,
}

/// What the parser has not yet read.
pub struct Rest<'a>(Cell<&'a [u8]>);

impl<'a> Rest<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self(Cell::new(file))
    }

    /// Whether the file has room for the part of this kind that comes next, if one does.
    pub fn holds(&self, part: Part, header: &Header) -> bool {
        let (rest, release) = (self.0.get(), header.release());
        let after = |section: &str, tag: &str| {
            let rest = rest.strip_prefix(b"</data>").unwrap_or(rest);
            rest.strip_prefix(section.as_bytes()).unwrap_or(rest).strip_prefix(tag.as_bytes())
        };
        let length = match part {
            Part::Characteristic if release.is_xml_like() => after("<characteristics>", "<ch>"),
            Part::LabelSet if release.is_xml_like() => after("<value_labels>", "<lbl>"),
            // Before the length stand the variable, the observation and the type.
            Part::LongString => {
                after("<strls>", "GSO").and_then(|it| it.get(if release == Release::V117 { 9.. } else { 13.. }))
            }
            Part::Characteristic if release >= Release::V110 => rest.get(1..),
            Part::LabelSet if release >= Release::V108 => Some(rest),
            Part::Characteristic | Part::LabelSet => None,
        };
        let number = if header.byte_order() == ByteOrder::BigEndian { u32::from_be_bytes } else { u32::from_le_bytes };
        length.and_then(<[u8]>::first_chunk).is_none_or(|&length| number(length) as usize <= rest.len())
    }
}

impl Read for &Rest<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut rest = self.0.get();
        rest.read(buffer).inspect(|_| self.0.set(rest))
    }
}
