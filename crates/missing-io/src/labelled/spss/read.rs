//! From the bytes of a system file to a dataset.

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use foldhash::HashMap;
use rayon::prelude::*;

use super::cases::{self, Slot};
use super::dictionary::*;
use super::{CALENDAR, Parsed};
use crate::guard::damaged;
use crate::labelled::dataset::{Clock, Dataset, Home, Scale, Variable, VariableCells};
use crate::{Error, Format, Result, limits};

pub fn read(name: &str, bytes: &[u8], declared: Option<&'static Encoding>) -> Result<Dataset> {
    let unreadable = |cause: String| {
        if cause.contains("the limit") { Error::invalid(name, cause) } else { damaged(name, Format::Spss, cause) }
    };
    let (dictionary, rest) = Dictionary::parse(bytes).map_err(unreadable)?;
    limits::check_width(name, dictionary.entries.len())?;
    let slots = cases::decode(&dictionary, rest, bytes.len() - rest.len()).map_err(unreadable)?;
    let height = height(&dictionary, slots.len()).map_err(unreadable)?;
    let encoding = declared.unwrap_or_else(|| encoding(&dictionary));
    let decode = |bytes: &[u8]| encoding.decode_without_bom_handling(bytes).0.trim_end_matches([' ', '\0']).to_owned();

    let (long_names, long_gaps) = (dictionary.pairs(LONG_NAMES), long_string_gaps(&dictionary).unwrap_or_default());
    let mut labels_by_slot: HashMap<usize, Vec<&(Slot, Vec<u8>)>> = HashMap::default();
    for record in &dictionary.records {
        let Record::Labels { labels, slots, .. } = record else { continue };
        slots.iter().for_each(|&slot| labels_by_slot.entry(slot as usize).or_default().extend(labels));
    }
    let firsts: Vec<usize> =
        dictionary.entries.iter().scan(0, |next, entry| Some(std::mem::replace(next, *next + entry.slots()))).collect();
    let (order, gap, slots_a_case) = (dictionary.order, dictionary.gap(), dictionary.slots());
    let variable = |(at, (entry, &first)): (usize, (&Entry, &usize))| {
        let short = &entry.segments[0].0;
        let name = long_names.get(&short.to_ascii_uppercase()).copied().unwrap_or(short);
        let cases = slots.chunks_exact(slots_a_case).take(height).map(|case| &case[first..]);
        let mut variable = Variable::new(&decode(name), VariableCells::Texts(Vec::new()), Scale::Plain);
        if entry.width > 0 {
            variable.cells = VariableCells::Texts(cases.map(|slots| text(entry, slots.as_flattened())).collect());
            let gaps = entry.gaps.iter().chain(long_gaps.get(name).into_iter().flatten());
            variable.missing_texts = gaps.map(|gap| without_padding(gap).into()).collect();
        } else {
            let number = |slot: Slot| {
                Some(order.number(slot)).filter(|number| slot != gap && !number.is_nan()).unwrap_or(f64::NAN)
            };
            variable.cells = VariableCells::Numbers(cases.map(|slots| number(slots[0])).collect());
            let gaps: Vec<f64> = entry.gaps.iter().map(|&gap| order.number(gap)).collect();
            let (range, codes) = gaps.split_at(if entry.has_range { 2 } else { 0 });
            variable.missing =
                range.chunks(2).map(|ends| ends[0]..=ends[1]).chain(codes.iter().map(|&code| code..=code)).collect();
            let labels = labels_by_slot.get(&(first + 1)).into_iter().flatten();
            variable.value_labels = labels.map(|(code, label)| (number(*code), decode(label))).collect();
            variable.scale = scale(entry.format);
        }
        Variable { label: decode(&entry.label), origin: Some(at), ..variable }
    };
    let variables = dictionary.entries.par_iter().zip(&firsts).enumerate().map(variable).collect();
    Ok(Dataset {
        label: decode(&dictionary.header[LABEL_AT]),
        height,
        encoding,
        variables,
        home: Home::Spss(dictionary.into()),
    })
}

/// The number of cases, which a header may leave open.
fn height(dictionary: &Dictionary, slots: usize) -> Parsed<usize> {
    let found = slots / dictionary.slots();
    match usize::try_from(dictionary.header_int(HEIGHT_AT)) {
        Ok(stated) if stated == found => Ok(found),
        Ok(stated) if stated > 0 => Err(format!("it has {found} cases and says {stated}")),
        _ if slots.is_multiple_of(dictionary.slots()) => Ok(found),
        _ => Err("it ends within a case".into()),
    }
}

fn encoding(dictionary: &Dictionary) -> &'static Encoding {
    let code_page = || Cursor { rest: dictionary.extension(MACHINE)?.get(28..)?, order: dictionary.order }.int().ok();
    let by_code_page = || match code_page()? {
        65001 => Some(UTF_8),
        932 => Some(encoding_rs::SHIFT_JIS),
        936 => Some(encoding_rs::GBK),
        950 => Some(encoding_rs::BIG5),
        page => Encoding::for_label(format!("windows-{page}").as_bytes()),
    };
    dictionary
        .extension(ENCODING)
        .and_then(Encoding::for_label_no_replacement)
        .or_else(by_code_page)
        .unwrap_or(WINDOWS_1252)
}

/// The declared gaps of strings of more than eight bytes, by long name.
fn long_string_gaps(dictionary: &Dictionary) -> Parsed<HashMap<&[u8], Vec<Slot>>> {
    let mut cursor =
        Cursor { rest: dictionary.extension(LONG_STRING_GAPS).unwrap_or_default(), order: dictionary.order };
    let (mut gaps, length) = (HashMap::default(), dictionary.order.ints([8]));
    while !cursor.rest.is_empty() {
        let name_bytes = cursor.count()?;
        let (name, [count]) = (cursor.take(name_bytes)?, cursor.array()?);
        // Some writers give the length once, and others before each value.
        let value = |_| {
            cursor.rest = cursor.rest.strip_prefix(&length[..]).unwrap_or(cursor.rest);
            cursor.array()
        };
        gaps.insert(name, (0..count).map(value).collect::<Parsed<_>>()?);
    }
    Ok(gaps)
}

fn text(entry: &Entry, mut case: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    for (_, width) in &entry.segments {
        text.extend(&case.split_off(..width.next_multiple_of(8)).unwrap_or_default()[..*width]);
    }
    without_padding(&text[..entry.width.min(text.len())]).into()
}

fn without_padding(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1)]
}

/// By the type of the print format.
fn scale(format: u8) -> Scale {
    match format {
        // DATE, ADATE, JDATE, MOYR, QYR, WKYR, EDATE, SDATE
        20 | 23 | 24 | 28..=30 | 38 | 39 => Scale::Date(CALENDAR),
        // DATETIME, YMDHMS
        22 | 41 => Scale::Timestamp(CALENDAR),
        // TIME, DTIME, MTIME
        21 | 25 | 40 => Scale::Duration(Clock::SECONDS),
        _ => Scale::Plain,
    }
}
