//! From the bytes of a `.dta` file to a dataset.

use std::io::Cursor;

use dta::stata::dta::dta_error::DtaError;
use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::long_string_ref::LongStringRef;
use dta::stata::dta::long_string_table::LongStringTable;
use dta::stata::dta::release::Release;
use dta::stata::dta::schema_reader::SchemaReader;
use dta::stata::dta::value::Value;
use dta::stata::dta::value_label::ValueLabelSet;
use dta::stata::dta::variable_type::VariableType;
use dta::stata::stata_double::StataDouble;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::lengths::{Part, Rest};
use super::{CARRIER, DAYS, FIRST_GAP_CODE, Frame, MILLIS, MILLIS_OF_A_DURATION};
use crate::guard::damaged;
use crate::labelled::dataset::{Dataset, Home, Scale, Variable, VariableCells, tagged};
use crate::{Format, Result, limits};

pub fn read(name: &str, bytes: &[u8], declared: Option<&'static Encoding>) -> Result<Dataset> {
    let unreadable = |error: DtaError| damaged(name, Format::Stata, error);
    let rest = Rest::new(bytes);
    let reader = DtaReader::new().encoding(CARRIER).from_reader(&rest).read_header().map_err(unreadable)?;
    let (width, height) = (reader.header().variable_count() as usize, reader.header().observation_count());
    if height.saturating_mul(width.max(1) as u64).max(width as u64) > bytes.len() as u64 {
        return Err(damaged(name, Format::Stata, "it has fewer cells than it says"));
    }
    limits::check_width(name, width)?;
    let mut long_strings = LongStrings { cells: Vec::new(), table: LongStringTable::for_reading() };
    let parsed = parse(reader, &rest, &mut long_strings);
    let (frame, mut cells) = parsed.map_err(|cause| damaged(name, Format::Stata, cause))?;
    long_strings.put_into(&mut cells, name)?;
    let encoding = declared.unwrap_or(if frame.header.release() >= Release::V118 { UTF_8 } else { WINDOWS_1252 });
    let decode = |carried: &str| encoding.decode_without_bom_handling(&CARRIER.encode(carried).0).0.into_owned();
    let variable = |(at, (own, cells)): (usize, (&dta::stata::dta::variable::Variable, VariableCells))| {
        let set = frame.label_sets.iter().find(|set| set.name() == own.value_label_name());
        let code = |code: i32| if code >= FIRST_GAP_CODE { tagged((code - FIRST_GAP_CODE) as u8) } else { code.into() };
        Variable {
            label: decode(own.label()),
            value_labels: set
                .iter()
                .flat_map(|set| set.entries())
                .map(|it| (code(it.value()), decode(it.label())))
                .collect(),
            origin: Some(at),
            ..Variable::new(&decode(own.name()), cells, scale(own.format(), own.variable_type()))
        }
    };
    let variables = frame.schema.variables().iter().zip(cells).enumerate().map(variable).collect();
    let label = decode(frame.header.dataset_label());
    Ok(Dataset { label, height: height as usize, encoding, variables, home: Home::Stata(frame.into()) })
}

/// The sets of value labels in a file.
pub fn label_sets(bytes: &[u8]) -> Result<Vec<ValueLabelSet>, DtaError> {
    let mut reader = DtaReader::new().encoding(CARRIER).from_reader(Cursor::new(bytes)).read_header()?.read_schema()?;
    reader.skip_to_end()?;
    let mut labels = reader.seek_value_labels()?;
    std::iter::from_fn(|| labels.read_value_label_set().transpose()).collect()
}

fn parse(
    reader: SchemaReader<&Rest>,
    rest: &Rest,
    long_strings: &mut LongStrings,
) -> Result<(Frame, Vec<VariableCells>), Box<dyn std::error::Error>> {
    let mut reader = reader.read_schema()?;
    let (header, schema) = (reader.header().clone(), reader.schema().clone());
    let expect = |part| if rest.holds(part, &header) { Ok(()) } else { Err("a part is longer than the file") };
    let (mut characteristics, mut label_sets) = (Vec::new(), Vec::new());
    while let Some(characteristic) = expect(Part::Characteristic).map(|()| reader.read_characteristic())?? {
        characteristics.push(characteristic);
    }
    let empty = |own: &dta::stata::dta::variable::Variable| match own.variable_type() {
        VariableType::FixedString(_) | VariableType::LongString => VariableCells::Texts(Vec::new()),
        _ => VariableCells::Numbers(Vec::new()),
    };
    let (mut columns, mut records) =
        (Vec::from_iter(schema.variables().iter().map(empty)), reader.into_record_reader()?);
    while let Some(record) = records.read_record()? {
        for (at, (cells, value)) in columns.iter_mut().zip(record.values()).enumerate() {
            match (cells, value) {
                (VariableCells::Numbers(numbers), value) => numbers.push(number(value)),
                (VariableCells::Texts(texts), Value::String(text)) => texts.push(CARRIER.encode(text).0.into()),
                (VariableCells::Texts(texts), value) => {
                    if let Value::LongStringRef(reference) = value {
                        long_strings.cells.push((at, texts.len(), *reference));
                    }
                    texts.push(Vec::new());
                }
            }
        }
    }
    let mut reader = records.into_long_string_reader()?;
    while let Some(long) = expect(Part::LongString).map(|()| reader.read_long_string())?? {
        long_strings.table.get_or_insert(long.variable(), long.observation(), long.into_content());
    }
    let mut reader = reader.into_value_label_reader()?;
    while let Some(set) = expect(Part::LabelSet).map(|()| reader.read_value_label_set())?? {
        label_sets.push(set);
    }
    Ok((Frame { header, schema, characteristics, label_sets }, columns))
}

/// The texts that stand after the rows, each once for any number of cells.
struct LongStrings {
    /// The column, the row and the reference of each such cell.
    cells: Vec<(usize, usize, LongStringRef)>,
    table: LongStringTable,
}

impl LongStrings {
    fn put_into(&self, columns: &mut [VariableCells], name: &str) -> Result<()> {
        let found = || self.cells.iter().filter_map(|(column, row, it)| Some((*column, *row, self.table.get(it)?)));
        limits::check_text(name, found().map(|(.., long)| long.data().len()).sum())?;
        for (column, row, long) in found() {
            if let VariableCells::Texts(texts) = &mut columns[column] {
                texts[row] = long.data().strip_suffix(&[0]).filter(|_| long.is_text()).unwrap_or(long.data()).into();
            }
        }
        Ok(())
    }
}

fn number(value: &Value) -> f64 {
    let double: StataDouble = match *value {
        Value::Byte(number) => number.into(),
        Value::Int(number) => number.into(),
        Value::Long(number) => number.into(),
        Value::Float(number) => number.into(),
        Value::Double(number) => number,
        Value::String(_) | Value::LongStringRef(_) => return f64::NAN,
    };
    match double {
        StataDouble::Present(number) => number,
        StataDouble::Missing(gap) => tagged(gap.code()),
    }
}

/// Weeks, months and quarters stay the whole numbers that they are.
fn scale(format: &str, storage: VariableType) -> Scale {
    let format = format.trim_start_matches(['%', '-']);
    match format.as_bytes() {
        [b't', b'd', ..] | [b'd', ..] => Scale::Date(DAYS),
        [b't', b'c' | b'C', b'H' | b'h', ..] if !format.contains(['Y', 'y', 'D', 'd']) => {
            Scale::Duration(MILLIS_OF_A_DURATION)
        }
        [b't', b'c' | b'C', ..] => Scale::Timestamp(MILLIS),
        _ if storage == VariableType::Float => Scale::Single,
        _ => Scale::Plain,
    }
}
