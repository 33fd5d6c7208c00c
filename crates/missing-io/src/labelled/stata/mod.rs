//! Stata's `.dta`, of any release.

mod lengths;
mod read;
mod write;

use dta::stata::dta::characteristic::Characteristic;
use dta::stata::dta::header::Header;
use dta::stata::dta::schema::Schema;
use dta::stata::dta::value_label::ValueLabelSet;
use encoding_rs::{Encoding, WINDOWS_1252};

pub use self::read::read;
pub use self::write::bytes;
use super::dataset::{Clock, DAYS_FROM_1960_TO_1970, Scale};

/// Every byte has a character in this encoding, so text that passes the parser in it keeps its
/// bytes, even where they are not valid in the file's own.
const CARRIER: &Encoding = WINDOWS_1252;
/// The code of a value label for the gap `.`; those for `.a` to `.z` follow.
const FIRST_GAP_CODE: i32 = 2_147_483_621;
const MILLIS_A_DAY: f64 = 86_400_000.0;
const DAYS: Clock = Clock { zero: DAYS_FROM_1960_TO_1970, ticks_a_day: 1.0 };
const MILLIS: Clock = Clock { zero: DAYS_FROM_1960_TO_1970 * MILLIS_A_DAY, ticks_a_day: MILLIS_A_DAY };
const MILLIS_OF_A_DURATION: Clock = Clock { zero: 0.0, ticks_a_day: MILLIS_A_DAY };
const MOST_NAME_CHARACTERS: usize = 32;
const RESERVED: [&str; 20] = [
    "_all", "_b", "byte", "_coef", "_cons", "double", "float", "if", "in", "int", "long", "_n", "_N", "_pi", "_pred",
    "_rc", "_skip", "strL", "using", "with",
];

/// All of a file but its cells.
#[derive(Debug)]
pub struct Frame {
    header: Header,
    schema: Schema,
    characteristics: Vec<Characteristic>,
    label_sets: Vec<ValueLabelSet>,
}

pub fn legal_name(name: &str) -> String {
    let mut legal: String = name.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
    if legal.is_empty() || legal.starts_with(char::is_numeric) || RESERVED.contains(&name) {
        legal.insert(0, '_');
    }
    legal.chars().take(MOST_NAME_CHARACTERS).collect()
}

/// The same kind of scale on Stata's clocks.
pub fn scale_like(scale: Scale) -> Scale {
    match scale {
        Scale::Date(_) => Scale::Date(DAYS),
        Scale::Timestamp(_) => Scale::Timestamp(MILLIS),
        Scale::Duration(_) => Scale::Duration(MILLIS_OF_A_DURATION),
        other => other,
    }
}
