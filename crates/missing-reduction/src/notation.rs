//! How formulas are written for people.

/// A column's name, in backquotes if it could be misread as part of a formula.
pub(crate) fn name_text(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '.')
        && name.chars().next().is_some_and(|first| !first.is_ascii_digit());
    if is_plain { name.into() } else { format!("`{name}`") }
}

pub(crate) fn power_text(base: &str, power: f64) -> String {
    match power {
        0.5 => format!("√{base}"),
        1.0 => base.into(),
        2.0 => format!("{base}²"),
        3.0 => format!("{base}³"),
        _ if (power * 1e6).fract() == 0.0 => format!("{base}^{power}"),
        _ => format!("{base}^{}", missing_core::text::brief(power, 6)),
    }
}

pub(crate) fn fraction_text(above: &[String], below: &[String]) -> String {
    let above = if above.is_empty() { "1".into() } else { above.join("·") };
    match below {
        [] => above,
        [only] => format!("{above}/{only}"),
        _ => format!("{above}/({})", below.join("·")),
    }
}

/// Joins `(is negative, text)` parts. A positive one leads if there is one.
pub(crate) fn sum_text(mut parts: Vec<(bool, String)>) -> String {
    if let Some(positive) = parts.iter().position(|(is_negative, _)| !is_negative) {
        parts[..=positive].rotate_right(1);
    }
    let signed = |(at, (is_negative, part)): (usize, (bool, String))| match (at, is_negative) {
        (0, false) => part,
        (0, true) => format!("−{part}"),
        (_, false) => format!(" + {part}"),
        (_, true) => format!(" − {part}"),
    };
    parts.into_iter().enumerate().map(signed).collect()
}
