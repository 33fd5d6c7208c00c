//! Numbers as people write them: `1 234,5`, `$1,200`, `(80)`, `12%`.

use std::ops::Range;

use super::{Evidence, words};

/// Up to here the digits of a number are exact in an `f64`.
const MOST_EXACT_DIGITS: usize = 15;
const POWERS_OF_TEN: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
const UNITS: [&str; 22] = [
    "%", "‰", "$", "€", "£", "¥", "₹", "₽", "₩", "₺", "₪", "R$", "US$", "CHF", "EUR", "USD", "GBP", "zł", "Kč", "kr",
    "руб.", "Ft",
];

/// How a number says that it is negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Minus {
    #[default]
    Hyphen,
    Typographic,
    Trailing,
    Brackets,
}

/// A number with the way it is written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Written<'a> {
    pub value: f64,
    /// The digits after the decimal mark.
    pub decimals: usize,
    /// Whether it has neither a decimal mark nor an exponent.
    pub is_whole: bool,
    /// Whether it is whole, and an `f64` may have lost its last digits.
    pub is_long: bool,
    /// Whether it starts as no amount does, like `00742` or `+4930123456`.
    pub is_code: bool,
    pub group: Option<char>,
    pub minus: Option<Minus>,
    /// The sign of a unit before or after the digits, with its spaces.
    pub prefix: &'a str,
    pub suffix: &'a str,
}

impl<'a> Written<'a> {
    pub fn unit(&self) -> &'a str {
        if self.prefix.is_empty() { self.suffix.trim() } else { self.prefix.trim() }
    }
}

pub fn other_mark(mark: u8) -> u8 {
    if mark == b'.' { b',' } else { b'.' }
}

/// The quick way, for bare digits with a sign and a decimal mark. A whole number gives no evidence.
pub fn plain(cell: &[u8], mark: u8) -> Option<(f64, Evidence)> {
    plain_at(cell, 0..cell.len(), mark)
}

/// The same for a cell within a text, whose following bytes let it be loaded as one word.
#[inline(always)]
pub fn plain_at(text: &[u8], cell: Range<usize>, mark: u8) -> Option<(f64, Evidence)> {
    let is_negative = text.get(cell.start) == Some(&b'-');
    let start = cell.start + usize::from(is_negative);
    let body = text.get(start..cell.end)?;
    let (digits, point) = match text[start..].first_chunk() {
        Some(&word) if (1..=8).contains(&body.len()) => digits_of_word(word, body.len(), mark)?,
        _ if body.len() > MOST_EXACT_DIGITS + 1 => return long_decimal(&text[cell], body, mark),
        _ => digits_of(body, mark)?,
    };
    if point == 0 || (body[0] == b'0' && point > 1) || point + 1 == body.len() || point > MOST_EXACT_DIGITS {
        return None;
    }
    let decimals = body.len().saturating_sub(point + 1);
    let could_be_thousands = (decimals == 3) & (point <= 3) & (body[0] != b'0');
    let evidence = if could_be_thousands {
        Evidence::Ambiguous
    } else if decimals > 0 {
        Evidence::For
    } else {
        Evidence::None
    };
    let value = digits as i64 as f64 / POWERS_OF_TEN[decimals];
    Some((f64::from_bits(value.to_bits() | u64::from(is_negative) << 63), evidence))
}

/// The digits as one number, and the place of the mark among them; their length if there is none.
fn digits_of(body: &[u8], mark: u8) -> Option<(u64, usize)> {
    let (mut digits, mut point) = (0, body.len());
    for (at, &byte) in body.iter().enumerate() {
        if byte.is_ascii_digit() {
            digits = digits * 10 + u64::from(byte - b'0');
        } else if byte == mark && point == body.len() {
            point = at;
        } else {
            return None;
        }
    }
    Some((digits, point))
}

/// [`digits_of`] the first `length` bytes of a word. The lengths of cells vary at random, so a
/// loop over their bytes would spend its time on branches that the processor did not foresee.
#[inline(always)]
fn digits_of_word(word: [u8; 8], length: usize, mark: u8) -> Option<(u64, usize)> {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let mut figures = (u64::from_le_bytes(word) ^ (EACH_BYTE * u64::from(b'0'))) << (8 * (8 - length));
    let above_nine = (figures.wrapping_add(EACH_BYTE * (0x80 - 10)) | figures) & (EACH_BYTE * 0x80);
    let mut point = length;
    if above_nine != 0 {
        let shift = above_nine.trailing_zeros() - 7;
        if !above_nine.is_power_of_two() || (figures >> shift) as u8 != mark ^ b'0' {
            return None;
        }
        let before = (1 << shift) - 1;
        figures = (figures & before) << 8 | figures & (!before << 8);
        point = shift as usize / 8 + length - 8;
    }
    // Neighbours join into pairs, fours and all eight.
    let pairs = (figures * 10 + (figures >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff, point))
}

/// A number with all the digits of an `f64`, as programs write it.
fn long_decimal(cell: &[u8], body: &[u8], mark: u8) -> Option<(f64, Evidence)> {
    let whole = body.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_decimal = mark == b'.' && whole > 0 && body.get(whole) == Some(&mark) && body.last() != Some(&mark);
    is_decimal.then(|| Some((fast_float2::parse(cell).ok()?, Evidence::For)))?
}

pub fn is_number(cell: &str) -> bool {
    read(cell, b'.').is_some()
}

/// Reads a cell with this decimal mark or, if it cannot be read so, with the other.
pub fn read(cell: &str, mark: u8) -> Option<(Written<'_>, Evidence)> {
    let preferred = parse(cell, mark);
    if !cell.contains(['.', ',']) {
        return preferred.map(|written| (written, Evidence::None));
    }
    Evidence::weigh(preferred, parse(cell, other_mark(mark)), |written| written.value)
}

/// Reads a cell that has no outer spaces.
pub fn parse(cell: &str, mark: u8) -> Option<Written<'_>> {
    let mut written = Written::default();
    let mut body = signless(cell, &mut written.minus);
    if ["inf", "infinity", "∞"].iter().any(|word| word.eq_ignore_ascii_case(body)) {
        written.value = f64::INFINITY;
    } else {
        let is_figure = |c: char| digit(c).is_some();
        let first = body.find(is_figure)?;
        let start = body[..first].strip_suffix(char::from(mark)).unwrap_or(&body[..first]);
        let unit = start.trim_end_matches(['-', '−', '(']);
        if !unit.is_empty() {
            written.prefix = UNITS.contains(&unit.trim()).then_some(unit)?;
            body = &body[unit.len()..];
            body = if written.minus.is_none() { signless(body, &mut written.minus) } else { body };
        } else if let suffix = &body[body.trim_end_matches(|c| !is_figure(c)).len()..]
            && !suffix.is_empty()
        {
            // Without a space, 5m and 4g are as likely to be labels.
            let is_measure = suffix.starts_with(char::is_whitespace) && words::is_unit(suffix.trim());
            written.suffix = (is_measure || UNITS.contains(&suffix.trim())).then_some(suffix)?;
            body = &body[..body.len() - suffix.len()];
        }
        read_digits(body, mark, &mut written)?;
        written.is_code |= cell.starts_with('+') && written.is_whole && body.len() > 8;
    }
    written.value = if written.minus.is_some() { -written.value } else { written.value };
    Some(written)
}

fn signless<'a>(cell: &'a str, minus: &mut Option<Minus>) -> &'a str {
    let signed = (cell.strip_prefix('-').map(|rest| (rest, Minus::Hyphen)))
        .or_else(|| cell.strip_prefix(['−', '–', '－']).map(|rest| (rest, Minus::Typographic)))
        .or_else(|| cell.strip_suffix('-').map(|rest| (rest, Minus::Trailing)))
        .or_else(|| Some((cell.strip_prefix('(')?.strip_suffix(')')?, Minus::Brackets)));
    *minus = signed.map(|(_, minus)| minus);
    signed.map_or_else(|| cell.strip_prefix('+').unwrap_or(cell), |(rest, _)| rest)
}

/// The ASCII form of a digit, which may be full-width.
fn digit(c: char) -> Option<char> {
    match c {
        '0'..='9' => Some(c),
        '０'..='９' => char::from_digit(c as u32 - '０' as u32, 10),
        _ => None,
    }
}

fn read_digits(body: &str, mark: u8, written: &mut Written) -> Option<()> {
    let (mantissa, exponent) = body.split_at(body.find(['e', 'E']).unwrap_or(body.len()));
    let (whole, fraction) = mantissa
        .split_once([char::from(mark), '．'])
        .map_or((mantissa, None), |(whole, fraction)| (whole, Some(fraction)));
    let mut plain = String::with_capacity(body.len());
    written.group = whole.chars().find(|&c| digit(c).is_none());
    if written.group.is_some_and(|group| !exponent.is_empty() || !is_grouped(whole, group)) {
        return None;
    }
    plain.extend(whole.chars().filter_map(digit));
    written.is_whole = fraction.is_none() && exponent.is_empty();
    written.is_long = written.is_whole && plain.len() > MOST_EXACT_DIGITS;
    written.is_code = fraction.is_none() && plain.len() > 1 && plain.starts_with('0');
    if let Some(fraction) = fraction {
        plain.push('.');
        fraction.chars().try_for_each(|c| digit(c).map(|c| plain.push(c)))?;
        written.decimals = if exponent.is_empty() { fraction.chars().count() } else { 0 };
    }
    plain.push_str(exponent);
    written.value = fast_float2::parse(&plain).ok()?;
    Some(())
}

/// Whether digits stand in threes, or in the Indian twos before the last three.
fn is_grouped(whole: &str, group: char) -> bool {
    let sizes: Vec<usize> = whole
        .split(group)
        .map(|part| if part.bytes().all(|byte| byte.is_ascii_digit()) { part.len() } else { 0 })
        .collect();
    let [first, middle @ .., 3] = sizes.as_slice() else { return false };
    let are = |size: usize| (1..=size).contains(first) && middle.iter().all(|&part| part == size);
    matches!(group, '.' | ',' | ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’')
        && !whole.starts_with('0')
        && (are(3) || (group == ',' && are(2)))
}
