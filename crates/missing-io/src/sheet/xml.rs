//! Finds the tags of an XML text with their places, so that it can be edited and not written anew.

use std::borrow::Cow;
use std::ops::Range;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

/// Why a part of a workbook cannot be read.
pub type Parsed<T> = Result<T, String>;

/// An opening tag, or one that is a whole element.
pub struct Tag<'a> {
    start: BytesStart<'a>,
    pub place: Range<usize>,
    pub is_empty: bool,
}

pub enum Step<'a> {
    Open(Tag<'a>),
    /// A closing tag, with its name and its place.
    Close(&'a str, Range<usize>),
}

pub fn steps(xml: &str) -> impl Iterator<Item = Parsed<Step<'_>>> {
    let mut reader = quick_xml::Reader::from_str(xml);
    // The reader skips a byte-order mark without counting it.
    let skipped = if xml.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    std::iter::from_fn(move || {
        loop {
            let start = skipped + reader.buffer_position() as usize;
            let event = reader.read_event();
            let place = start..skipped + reader.buffer_position() as usize;
            return Some(Ok(match event {
                Ok(Event::Start(start)) => Step::Open(Tag { start, place, is_empty: false }),
                Ok(Event::Empty(start)) => Step::Open(Tag { start, place, is_empty: true }),
                Ok(Event::End(_)) => Step::Close(local(xml[start + 2..place.end - 1].trim_end()), place),
                Ok(Event::Eof) => return None,
                Ok(_) => continue,
                Err(error) => return Some(Err(error.to_string())),
            }));
        }
    })
}

/// The opening tags with this name.
pub fn tags<'a>(xml: &'a str, name: &'a str) -> impl Iterator<Item = Tag<'a>> {
    steps(xml).map_while(Result::ok).filter_map(move |step| match step {
        Step::Open(tag) if tag.name() == name => Some(tag),
        _ => None,
    })
}

/// The text that follows an opening tag of `xml`, up to the next tag.
pub fn text_after(xml: &str, tag: &Tag) -> Option<String> {
    let rest = Some(&xml[tag.place.end..]).filter(|_| !tag.is_empty)?;
    quick_xml::escape::unescape(&rest[..rest.find('<')?]).ok().map(Cow::into_owned)
}

fn local(name: &str) -> &str {
    name.rsplit_once(':').map_or(name, |(_, local)| local)
}

impl Tag<'_> {
    /// The name without its prefix.
    pub fn name(&self) -> &str {
        local(self.start.name().0)
    }

    /// The prefix of the name with its colon, or nothing.
    pub fn prefix(&self) -> &str {
        let name = self.start.name().0;
        &name[..name.len() - local(name).len()]
    }

    pub fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        let found =
            self.start.attributes().with_checks(false).flatten().find(|attribute| local(attribute.key.0) == name);
        found?.normalized_value(XmlVersion::default()).ok()
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.get(name)?.parse().ok()
    }

    /// The tag with these attributes set, or removed where the value is empty.
    pub fn with(&self, changes: &[(&str, &str)], is_empty: bool) -> String {
        let mut tag = format!("<{}", self.start.name().0);
        let kept = self.start.attributes().flatten().filter(|old| changes.iter().all(|new| new.0 != old.key.0));
        kept.for_each(|old| tag += &format!(" {}=\"{}\"", old.key.0, old.value.replace('"', "&quot;")));
        changes.iter().filter(|new| !new.1.is_empty()).for_each(|(name, value)| tag += &format!(" {name}=\"{value}\""));
        tag + if is_empty { "/>" } else { ">" }
    }
}

/// The text with these places, which do not overlap, replaced.
pub fn spliced(xml: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(place, _)| (place.start, place.end));
    let (mut out, mut copied) = (String::with_capacity(xml.len()), 0);
    for (place, new) in edits {
        out.extend([&xml[copied..place.start], &new]);
        copied = place.end;
    }
    out + &xml[copied..]
}
