//! Makes the variables that are new to a format suit it: their names, their clocks and their gaps.

use encoding_rs::UTF_8;
use foldhash::HashSet;

use super::dataset::{Dataset, Home, Scale, Variable, VariableCells, tag_of, tagged};
use super::{spss, stata};
use crate::Format;

const LAST_TAG: u8 = 26;

impl Dataset {
    pub fn converted_for(mut self, format: Format) -> Self {
        if !matches!((&self.home, format), (Home::Stata(_), Format::Stata) | (Home::Spss(_), Format::Spss)) {
            self.leave_home();
        }
        let fold = |name: &str| if format == Format::Spss { name.to_lowercase() } else { name.to_owned() };
        let legal = |name: &str| if format == Format::Spss { spss::legal_name(name) } else { stata::legal_name(name) };
        let own = self.variables.iter().filter(|variable| variable.origin.is_some());
        let mut taken: HashSet<String> = own.map(|variable| fold(&variable.name)).collect();
        let mut new: Vec<&mut Variable> =
            self.variables.iter_mut().filter(|variable| variable.origin.is_none()).collect();
        // A name that can stay goes before one that would become the same.
        new.sort_by_key(|variable| legal(&variable.name) != variable.name);
        for variable in new {
            let numbered = (2..).map(|number| {
                let stem: String = legal(&variable.name).chars().take(15).collect();
                format!("{stem}_{number}")
            });
            let name = [legal(&variable.name)].into_iter().chain(numbered).find(|name| taken.insert(fold(name)));
            let old = std::mem::replace(&mut variable.name, name.unwrap_or_default());
            if old != variable.name && variable.label.is_empty() {
                variable.label = old;
            }
            if format == Format::Spss {
                variable.set_scale(spss::scale_like(variable.scale));
                variable.tags_to_codes();
            } else {
                variable.codes_to_tags();
                variable.set_scale(stata::scale_like(variable.scale));
            }
        }
        self
    }

    fn leave_home(&mut self) {
        let encoding = std::mem::replace(&mut self.encoding, UTF_8);
        self.home = Home::None;
        for variable in &mut self.variables {
            variable.origin = None;
            let VariableCells::Texts(texts) = &mut variable.cells else { continue };
            for text in texts {
                let kept = if variable.missing_texts.contains(text) { &[] } else { &text[..] };
                *text = encoding.decode_without_bom_handling(kept).0.into_owned().into();
            }
        }
    }
}

impl Variable {
    fn recode(&mut self, new_code: impl Fn(f64) -> f64) {
        let VariableCells::Numbers(cells) = &mut self.cells else { return };
        cells
            .iter_mut()
            .chain(self.value_labels.iter_mut().map(|label| &mut label.0))
            .for_each(|code| *code = new_code(*code));
    }

    fn codes(&self) -> impl Iterator<Item = f64> {
        let cells = if let VariableCells::Numbers(cells) = &self.cells { &cells[..] } else { &[] };
        cells.iter().copied().chain(self.value_labels.iter().map(|label| label.0))
    }

    fn set_scale(&mut self, scale: Scale) {
        if let Some((old, new)) = self.scale.clock().zip(scale.clock()) {
            self.recode(|code| if code.is_nan() { code } else { new.stored(old.seconds(code)) });
        }
        self.scale = scale;
    }

    /// Declared codes become `.a`, `.b` and so on, in their order.
    fn codes_to_tags(&mut self) {
        let mut declared: Vec<f64> = self.codes().filter(|&code| !code.is_nan() && self.is_missing(code)).collect();
        declared.sort_by(f64::total_cmp);
        declared.dedup();
        let tag = |at: usize| tagged((at + 1).min(LAST_TAG.into()) as u8);
        self.recode(|code| declared.binary_search_by(|it| it.total_cmp(&code)).map_or(code, tag));
        self.missing.clear();
    }

    /// `.a` to `.z` become a declared range below all values: -101, -102 and so on.
    fn tags_to_codes(&mut self) {
        if self.codes().all(|code| !code.is_nan() || tag_of(code) == 0) {
            return;
        }
        let base = -10f64.powf(self.codes().fold(-100.0, f64::min).abs().log10().ceil());
        self.recode(|code| if code.is_nan() && tag_of(code) > 0 { base - f64::from(tag_of(code)) } else { code });
        self.missing = vec![base - f64::from(LAST_TAG)..=base - 1.0];
    }
}
