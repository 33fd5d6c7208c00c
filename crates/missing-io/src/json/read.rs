//! From JSON Lines to the text that stands for them.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use super::scan::{self, Member};
use crate::cells::Goal;
use crate::error::excerpt;
use crate::source::Input;
use crate::text::{Charset, Passage, TextStream, push_field};
use crate::{Error, ReadOptions, Result, limits};

const LINES_A_TASK: usize = 2048;

/// A file's text, with the place of each object.
#[derive(Debug)]
pub(crate) struct Objects {
    pub text: String,
    pub charset: Charset,
    /// Each object's line, without its end.
    pub lines: Vec<Range<usize>>,
    pub keys: Vec<String>,
    /// The keys that have an array or an object somewhere.
    pub nested: Vec<String>,
}

pub(crate) fn read(input: Input, options: &ReadOptions, goal: Goal) -> Result<(Objects, Passage)> {
    let (mut stream, mut text) = (TextStream::new(input, options)?, String::new());
    stream.fill(&mut text, usize::MAX, 1)?;
    let name = &stream.name;
    let (mut lines, mut numbers, mut start) = (Vec::new(), Vec::new(), 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        if !line.trim_ascii().is_empty() {
            lines.push(start..start + line.trim_end_matches(['\r', '\n']).len());
            numbers.push(number);
        }
        start += line.len();
    }
    let members = |row: usize| {
        let line = &text[lines[row].clone()];
        scan::members(line).map_err(|at| Error::invalid(format!("{name}, line {}", numbers[row]), problem(line, at)))
    };
    let tasks: Vec<Range<usize>> =
        (0..lines.len()).step_by(LINES_A_TASK).map(|row| row..lines.len().min(row + LINES_A_TASK)).collect();
    let keys_in = |rows: &Range<usize>| {
        let mut keys = Keys::default();
        for row in rows.clone() {
            for Member { key, value } in members(row)? {
                keys.add(&key, text[lines[row].start + value.start..].starts_with(['[', '{']));
            }
        }
        Ok(keys)
    };
    let mut keys = Keys::default();
    for found in tasks.par_iter().map(keys_in).collect::<Vec<Result<Keys>>>() {
        found?.list.iter().for_each(|(key, is_nested)| keys.add(key, *is_nested));
    }
    // An object may leave out a key that it has no value for, and so may all of them.
    let is_absent =
        |keys: &Keys, name: &str| !keys.list.iter().any(|key| key.0.trim().eq_ignore_ascii_case(name.trim()));
    let needed: Vec<&str> =
        goal.schema().iter().flat_map(|schema| schema.needed()).map(|spec| spec.name.as_str()).collect();
    if needed.iter().any(|name| !is_absent(&keys, name)) {
        needed.iter().for_each(|name| {
            if is_absent(&keys, name) {
                keys.add(name, false)
            }
        });
    }
    if keys.list.is_empty() {
        return Err(crate::source::empty(name));
    }
    limits::check_width(name, keys.list.len())?;
    if lines.len().saturating_mul(keys.list.len()) > text.len() {
        limits::check_area(name, lines.len(), keys.list.len())?;
    }
    let fields_of = |rows: &Range<usize>| {
        let (mut out, mut values) = (String::new(), vec![""; keys.list.len()]);
        for row in rows.clone() {
            values.fill("");
            // Of two equal keys the last counts, as in most parsers.
            members(row)?
                .into_iter()
                .for_each(|it| values[keys.places[&*it.key]] = &text[lines[row].clone()][it.value]);
            crate::text::render::push_line(&mut out, &values, b',', |out, value| push_value(out, value));
        }
        Ok(out)
    };
    let fields: String = tasks.par_iter().map(fields_of).collect::<Result<_>>()?;
    let nested = keys.list.iter().filter(|key| key.1).map(|key| key.0.clone()).collect();
    let keys: Vec<String> = keys.list.into_iter().map(|key| key.0).collect();
    let passage = Passage::of_fields(name, keys.clone(), fields, numbers)?;
    Ok((Objects { text, charset: stream.charset, lines, keys, nested }, passage))
}

/// The keys in the order of their first appearance, each with whether it is nested.
#[derive(Default)]
struct Keys {
    list: Vec<(String, bool)>,
    places: HashMap<String, usize>,
}

impl Keys {
    fn add(&mut self, key: &str, is_nested: bool) {
        match self.places.get(key) {
            Some(&place) => self.list[place].1 |= is_nested,
            None => {
                self.places.insert(key.into(), self.list.len());
                self.list.push((key.into(), is_nested));
            }
        }
    }
}

fn push_value(out: &mut String, value: &str) {
    match scan::string(value) {
        Some(text) => push_field(out, &text, b',', true),
        None if matches!(value, "null" | "NaN") => {}
        None => push_field(out, value, b',', false),
    }
}

fn problem(line: &str, at: usize) -> String {
    if matches!(line.trim_ascii().as_bytes(), [b'[', ..] | [b'{']) {
        return "this is one JSON document, not an object on each line; convert it, as with `jq -c '.[]'`".into();
    }
    match line.get(at..).filter(|rest| !rest.is_empty()) {
        Some(rest) => format!("the line is no JSON object from {} on; correct or delete it", excerpt(rest)),
        None => "the line ends within its JSON object; the file may be cut off".into(),
    }
}
