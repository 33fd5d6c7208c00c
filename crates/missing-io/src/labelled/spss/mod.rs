//! SPSS's system file, `.sav` or `.zsav`. Its dictionary is kept record by record, so what we do not
//! interpret, such as documents, attributes and response sets, is written back as it was.

mod cases;
mod dictionary;
mod read;
mod write;

pub use self::dictionary::Dictionary;
pub use self::read::read;
pub use self::write::bytes;
use super::dataset::{Clock, SECONDS_A_DAY, Scale};

/// SPSS counts seconds from 14 October 1582.
const CALENDAR: Clock = Clock { zero: 141_428.0 * SECONDS_A_DAY, ..Clock::SECONDS };
const MOST_NAME_BYTES: usize = 64;
const RESERVED: [&str; 13] = ["ALL", "AND", "BY", "EQ", "GE", "GT", "LE", "LT", "NE", "NOT", "OR", "TO", "WITH"];

/// Why a file cannot be read.
type Parsed<T> = Result<T, String>;

pub fn legal_name(name: &str) -> String {
    let mut legal: String =
        name.chars().map(|c| if c.is_alphanumeric() || "._@#$".contains(c) { c } else { '_' }).collect();
    if !legal.starts_with(|c: char| c.is_alphabetic() || c == '@') || RESERVED.contains(&&*name.to_uppercase()) {
        legal.insert(0, 'v');
    }
    legal[..legal.floor_char_boundary(MOST_NAME_BYTES)].trim_end_matches('.').into()
}

/// The same kind of scale on SPSS's clocks.
pub fn scale_like(scale: Scale) -> Scale {
    match scale {
        Scale::Date(_) => Scale::Date(CALENDAR),
        Scale::Timestamp(_) => Scale::Timestamp(CALENDAR),
        Scale::Duration(_) => Scale::Duration(Clock::SECONDS),
        other => other,
    }
}
