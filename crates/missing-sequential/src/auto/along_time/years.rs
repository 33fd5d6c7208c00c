//! Finds a time that runs across the columns: 1990, 1991 and so on, or gdp_1990, or week1.

use std::collections::BTreeMap;

use missing_core::Table;

use super::frame::Series;

const FEWEST_TIMES: usize = 5;
const YEARS: std::ops::RangeInclusive<i64> = 1700..=2200;
/// A word that makes a time of the number after it.
const TIME_WORDS: [&str; 12] =
    ["year", "yr", "quarter", "month", "week", "wk", "day", "hour", "visit", "wave", "time", "t"];
/// The columns must fill this share of the steps that they span, for those steps to be a grid.
const LEAST_FILLED: f64 = 0.5;

/// The times in steps, and a series for each name that numbers have beside their time.
pub fn in_column_names(table: &Table) -> Option<(Vec<f64>, Vec<Series>)> {
    let mut stems: BTreeMap<String, BTreeMap<i64, usize>> = BTreeMap::new();
    for at in table.predictors().into_iter().filter(|&at| table.column(at).kind().is_number()) {
        if let Some((stem, time)) = stem_and_time(table.column(at).name()) {
            stems.entry(stem).or_default().entry(time).or_insert(at);
        }
    }
    stems.retain(|_, columns| columns.len() >= FEWEST_TIMES);
    // Other stems count only where they share the times of the longest.
    let mut times = Vec::from_iter(stems.values().max_by_key(|columns| columns.len())?.keys().copied());
    let (first, last, step) = (times[0], times[times.len() - 1], times.windows(2).map(|pair| pair[1] - pair[0]).min()?);
    if times.iter().all(|time| (time - first) % step == 0)
        && times.len() as f64 >= LEAST_FILLED * ((last - first) / step) as f64
    {
        times = (first..=last).step_by(step as usize).collect();
    }
    let series = |columns: &BTreeMap<i64, usize>| {
        let columns = Vec::from_iter(
            columns.iter().filter_map(|(time, &column)| Some((column, times.binary_search(time).ok()?))),
        );
        (columns.len() >= FEWEST_TIMES).then_some(Series { columns, label: None })
    };
    Some((
        times.iter().map(|time| (time - first) as f64 / step as f64).collect(),
        stems.values().filter_map(series).collect(),
    ))
}

/// A name without its digits, and the time that they spell: a year, perhaps with a month or a quarter, or a count.
fn stem_and_time(name: &str) -> Option<(String, i64)> {
    let numbers = name.split(|letter: char| !letter.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let numbers: Vec<i64> = numbers.map(|digits| digits.parse::<u32>().ok().map(i64::from)).collect::<Option<_>>()?;
    let (name, digit) = (name.to_lowercase(), |letter: char| letter.is_ascii_digit());
    let before =
        name[..name.rfind(digit)?].trim_end_matches(digit).trim_end_matches(|letter: char| !letter.is_alphabetic());
    let word = before.rsplit(|letter: char| !letter.is_alphabetic()).next()?;
    let time = match numbers[..] {
        [year, quarter @ 1..=4] if YEARS.contains(&year) && word == "q" => 4 * year + quarter,
        [year, month @ 1..=12] | [year, month @ 1..=12, 1] if YEARS.contains(&year) => 12 * year + month,
        // The World Bank writes 1990 [YR1990].
        [year] | [year, _] if YEARS.contains(&year) && numbers.iter().all(|&number| number == year) => year,
        [count] if TIME_WORDS.contains(&word) => count,
        _ => return None,
    };
    Some((name.replace(digit, ""), time))
}

#[cfg(test)]
mod tests {
    use super::stem_and_time;

    #[test]
    fn names_spell_times() {
        let time = |name| stem_and_time(name).map(|found| found.1);
        assert_eq!(["1990", "X1990", "gdp_1990", "1990 [YR1990]"].map(time), [Some(1990); 4]);
        assert_eq!(["wk7", "Week 7", "bdi_t7"].map(time), [Some(7); 3]);
        assert_eq!(time("2021-01").zip(time("2020-12")).map(|(a, b)| a - b), Some(1));
        assert_eq!(time("2021Q1").zip(time("2020Q4")).map(|(a, b)| a - b), Some(1));
        assert_eq!(["x7", "item7", "s001001", "weight7", "age"].map(time), [None; 5]);
    }
}
