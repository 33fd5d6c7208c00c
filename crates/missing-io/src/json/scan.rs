//! Where the keys and the values of one JSON object stand.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::IgnoredAny;

pub struct Member<'a> {
    pub key: Cow<'a, str>,
    pub value: Range<usize>,
}

/// The members of the object that fills a line, or where the line stops being one.
pub fn members(line: &str) -> Result<Vec<Member<'_>>, usize> {
    let skip = |at: usize| line.len() - line[at..].trim_ascii_start().len();
    let after = |at: usize, mark: char| if line[at..].starts_with(mark) { Ok(skip(at + 1)) } else { Err(at) };
    let (mut members, mut at) = (Vec::new(), after(skip(0), '{')?);
    while !line[at..].starts_with('}') {
        if !members.is_empty() {
            at = after(at, ',')?;
        }
        let key_end = value_end(line, at)?;
        let key = string(&line[at..key_end]).ok_or(at)?;
        let start = after(skip(key_end), ':')?;
        let end = value_end(line, start)?;
        members.push(Member { key, value: start..end });
        at = skip(end);
    }
    if skip(at + 1) == line.len() { Ok(members) } else { Err(at + 1) }
}

/// The content of a value, if it is a string.
pub fn string(value: &str) -> Option<Cow<'_, str>> {
    let inside = value.strip_prefix('"')?.strip_suffix('"')?;
    if inside.contains('\\') { serde_json::from_str(value).ok().map(Cow::Owned) } else { Some(inside.into()) }
}

fn value_end(line: &str, start: usize) -> Result<usize, usize> {
    let rest = &line[start..];
    // Python writes these, though JSON has no such words.
    if let Some(word) = ["NaN", "Infinity", "-Infinity"].iter().find(|word| rest.starts_with(**word)) {
        return Ok(start + word.len());
    }
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
    values.next().and_then(Result::ok).map(|_| start + values.byte_offset()).ok_or(start)
}
