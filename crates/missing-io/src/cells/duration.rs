//! Lengths of time as a clock shows them: `30:15:00`.

use crate::DateOrder;

const MICROS_AN_HOUR: i64 = 3_600_000_000;

/// In microseconds. The seconds must be there, since `70:30` may be a ratio or a score.
pub fn parse(cell: &str) -> Option<i64> {
    let unsigned = cell.strip_prefix('-').unwrap_or(cell);
    let (hours, rest) = unsigned.split_once(':').filter(|(hours, rest)| hours.len() < 9 && rest.contains(':'))?;
    let is_plain = hours.bytes().chain(rest.bytes()).all(|byte| byte.is_ascii_digit() || matches!(byte, b':' | b'.'));
    let rest = super::date::parse(&format!("0:{rest}"), DateOrder::DayFirst).filter(|_| is_plain)?;
    let micros = hours.parse::<i64>().ok()? * MICROS_AN_HOUR + rest.micros;
    Some(if unsigned.len() < cell.len() { -micros } else { micros })
}

pub fn spell(micros: i64) -> String {
    spell_ticks(micros, 1_000_000)
}

/// With as many groups of three decimals as it takes.
pub fn spell_ticks(ticks: i64, ticks_a_second: u64) -> String {
    let (seconds, rest) = (ticks.unsigned_abs() / ticks_a_second, ticks.unsigned_abs() % ticks_a_second);
    let nanos = format!(".{:09}", rest * (1_000_000_000 / ticks_a_second));
    let (sign, fraction) = (if ticks < 0 { "-" } else { "" }, nanos.trim_end_matches("000").trim_end_matches('.'));
    format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
