//! From a dataset to the bytes of a `.dta` file: of its home's release, or of that of Stata 14.

use std::borrow::Cow;
use std::io::Cursor;

use dta::stata::dta::byte_order::ByteOrder;
use dta::stata::dta::dta_error::DtaError;
use dta::stata::dta::dta_writer::DtaWriter;
use dta::stata::dta::header::Header;
use dta::stata::dta::long_string::LongStringContent;
use dta::stata::dta::long_string_table::LongStringTable;
use dta::stata::dta::release::Release;
use dta::stata::dta::schema::Schema;
use dta::stata::dta::value::Value;
use dta::stata::dta::value_label::ValueLabelSet;
use dta::stata::dta::variable::{Variable as Declared, VariableBuilder};
use dta::stata::dta::variable_type::VariableType;
use dta::stata::missing_value::MissingValue;
use dta::stata::stata_byte::StataByte;
use dta::stata::stata_double::StataDouble;
use dta::stata::stata_float::StataFloat;
use dta::stata::stata_int::StataInt;
use dta::stata::stata_long::StataLong;

use super::{CARRIER, FIRST_GAP_CODE, Frame};
use crate::labelled::dataset::{Dataset, Home, Scale, Variable, VariableCells, tag_of};
use crate::{Error, Result};

const MOST_LABEL_BYTES: usize = 80;
const MOST_VALUE_LABEL_BYTES: usize = 32_000;
const MOST_FIXED_STRING_BYTES: usize = 2045;
const MOST_VARIABLES_OF_118: usize = 32_767;
/// The types of whole numbers with their least and greatest value; above those lie the gaps.
const WHOLE_TYPES: [(VariableType, f64, f64); 3] = [
    (VariableType::Byte, -127.0, 100.0),
    (VariableType::Int, -32_767.0, 32_740.0),
    (VariableType::Long, -2_147_483_647.0, 2_147_483_620.0),
];

pub fn bytes(name: &str, dataset: &Dataset) -> Result<Vec<u8>> {
    let frame = if let Home::Stata(frame) = &dataset.home { Some(&**frame) } else { None };
    write(dataset, frame)
        .map_err(|error| Error::invalid(name, format!("Stata cannot store the table ({error}); write CSV or Parquet")))
}

fn write(dataset: &Dataset, frame: Option<&Frame>) -> Result<Vec<u8>, DtaError> {
    let header = frame.map(|frame| frame.header.clone()).unwrap_or_else(|| {
        let release = if dataset.variables.len() > MOST_VARIABLES_OF_118 { Release::V119 } else { Release::V118 };
        Header::builder(release, ByteOrder::LittleEndian)
            .dataset_label(carried(dataset, &dataset.label, MOST_LABEL_BYTES))
            .build()
    });
    let mut label_sets = frame.map_or_else(Vec::new, |frame| frame.label_sets.clone());
    let mut schema = Schema::builder().sort_order(frame.map_or_else(Vec::new, |frame| sort_order(dataset, frame)));
    for variable in &dataset.variables {
        schema = schema.add_variable(match frame.zip(variable.origin) {
            Some((frame, at)) => declared_again(variable, &frame.schema.variables()[at]),
            None => declared_anew(dataset, variable, &mut label_sets)?,
        });
    }
    let schema = schema.build()?;
    let types: Vec<VariableType> = schema.variables().iter().map(Declared::variable_type).collect();
    let mut writer = DtaWriter::new()
        .encoding(CARRIER)
        .from_writer(Cursor::new(Vec::new()))
        .write_header(header)?
        .write_schema(schema)?;
    frame.iter().flat_map(|frame| &frame.characteristics).try_for_each(|it| writer.write_characteristic(it))?;
    let (mut writer, mut long_strings) = (writer.into_record_writer()?, LongStringTable::for_writing());
    let mut record = Vec::new();
    for row in 0..dataset.height {
        record.clear();
        record.extend(dataset.variables.iter().zip(&types).zip(1..).map(|((variable, &storage), number)| {
            match &variable.cells {
                VariableCells::Numbers(numbers) => value(numbers[row], storage),
                VariableCells::Texts(texts) if storage == VariableType::LongString => {
                    let text = &texts[row];
                    Value::LongStringRef(match text.is_empty() {
                        // The empty string has a reference of zeros and no entry.
                        true => LongStringTable::for_reading().get_or_insert(0, 0, ""),
                        false if text.contains(&0) => {
                            long_strings.get_or_insert(number, row as u64 + 1, LongStringContent::Binary(text.into()))
                        }
                        false => long_strings.get_or_insert(
                            number,
                            row as u64 + 1,
                            LongStringContent::Text(Cow::Owned([text, &[0][..]].concat())),
                        ),
                    })
                }
                VariableCells::Texts(texts) => Value::String(CARRIER.decode_without_bom_handling(&texts[row]).0),
            }
        }));
        writer.write_record(&record)?;
    }
    let mut writer = writer.into_long_string_writer()?;
    writer.write_long_string_table(&long_strings)?;
    let mut writer = writer.into_value_label_writer()?;
    label_sets.iter().try_for_each(|set| writer.write_value_label_set(set))?;
    Ok(writer.finish()?.into_inner())
}

fn carried(dataset: &Dataset, text: &str, most_bytes: usize) -> String {
    CARRIER.decode_without_bom_handling(&dataset.encode_within(text, most_bytes)).0.into()
}

/// As many of the file's sort keys as still order the rows. Stata trusts them without a look.
fn sort_order(dataset: &Dataset, frame: &Frame) -> Vec<u32> {
    let place = |&old: &u32| dataset.variables.iter().position(|variable| variable.origin == Some(old as usize));
    let mut keys: Vec<usize> = frame.schema.sort_order().iter().map_while(place).collect();
    let compare = |key: usize, row: usize| match &dataset.variables[key].cells {
        VariableCells::Numbers(cells) => (cells[row - 1] + 0.0).total_cmp(&(cells[row] + 0.0)),
        VariableCells::Texts(cells) => cells[row - 1].cmp(&cells[row]),
    };
    for row in 1..dataset.height {
        let decisive = keys.iter().map(|&key| compare(key, row)).enumerate().find(|(_, order)| order.is_ne());
        if let Some((at, std::cmp::Ordering::Greater)) = decisive {
            keys.truncate(at);
        }
    }
    keys.into_iter().map(|key| key as u32).collect()
}

/// A type grows if a fill needs it, as under Stata's `replace`.
fn declared_again(variable: &Variable, old: &Declared) -> VariableBuilder {
    let needed = least_type(variable);
    let rank = |storage| WHOLE_TYPES.iter().position(|whole| whole.0 == storage).unwrap_or(WHOLE_TYPES.len());
    let storage = match old.variable_type() {
        VariableType::FixedString(width) if variable.longest() > width.into() => needed,
        whole if rank(whole) < rank(needed) && rank(whole) < WHOLE_TYPES.len() => needed,
        same => same,
    };
    Declared::builder(storage, old.name())
        .format(old.format())
        .label(old.label())
        .value_label_name(old.value_label_name())
}

fn declared_anew(
    dataset: &Dataset,
    variable: &Variable,
    label_sets: &mut Vec<ValueLabelSet>,
) -> Result<VariableBuilder, DtaError> {
    let storage = least_type(variable);
    let format = match (variable.scale, storage) {
        (Scale::Date(_), _) => "%td".into(),
        (Scale::Timestamp(_), _) => "%tc".into(),
        (Scale::Duration(_), _) => "%tcHH:MM:SS".into(),
        (_, VariableType::FixedString(width)) => format!("%{}s", width.max(9)),
        (_, VariableType::LongString) => "%9s".into(),
        _ => "%12.0g".into(),
    };
    let name = carried(dataset, &variable.name, usize::MAX / 4);
    let mut declared =
        Declared::builder(storage, &name).format(format).label(carried(dataset, &variable.label, MOST_LABEL_BYTES));
    let is_free = |name: &String| label_sets.iter().all(|set| set.name() != name);
    let names =
        Some(name).filter(|name| name.len() <= 32).into_iter().chain((1..).map(|number| format!("labels{number}")));
    if !variable.value_labels.is_empty()
        && let Some(name) = names.into_iter().find(is_free)
    {
        label_sets.extend(label_set(dataset, &name, &variable.value_labels)?);
        declared = declared.value_label_name(name);
    }
    Ok(declared)
}

fn least_type(variable: &Variable) -> VariableType {
    let VariableCells::Numbers(numbers) = &variable.cells else {
        let longest = variable.longest();
        return if longest > MOST_FIXED_STRING_BYTES {
            VariableType::LongString
        } else {
            VariableType::FixedString(longest.max(1) as u16)
        };
    };
    let known = || numbers.iter().filter(|number| !number.is_nan());
    let holds =
        |(_, low, high): &&(VariableType, f64, f64)| known().all(|it| it.fract() == 0.0 && (low..=high).contains(&it));
    let is_single = variable.scale == Scale::Single && known().all(|number| number.abs() < 1.7e38);
    WHOLE_TYPES
        .iter()
        .find(holds)
        .map_or(if is_single { VariableType::Float } else { VariableType::Double }, |whole| whole.0)
}

fn value(number: f64, storage: VariableType) -> Value<'static> {
    let gap = number.is_nan().then(|| MissingValue::try_from(0x65 + tag_of(number)).unwrap_or_default());
    match storage {
        VariableType::Byte => Value::Byte(gap.map_or(StataByte::Present(number as i8), StataByte::Missing)),
        VariableType::Int => Value::Int(gap.map_or(StataInt::Present(number as i16), StataInt::Missing)),
        VariableType::Long => Value::Long(gap.map_or(StataLong::Present(number as i32), StataLong::Missing)),
        VariableType::Float => Value::Float(gap.map_or(StataFloat::Present(number as f32), StataFloat::Missing)),
        _ => Value::Double(gap.map_or(StataDouble::Present(number), StataDouble::Missing)),
    }
}

/// The `dta` crate makes a set only by reading one, so this reads an empty file that ends in it.
fn label_set(dataset: &Dataset, name: &str, labels: &[(f64, String)]) -> Result<Vec<ValueLabelSet>, DtaError> {
    let code = |code: f64| match code.is_nan() {
        true => Some(FIRST_GAP_CODE + i32::from(tag_of(code))),
        false => Some(code as i32).filter(|&whole| f64::from(whole) == code && whole < FIRST_GAP_CODE),
    };
    let labels: std::collections::BTreeMap<i32, &String> =
        labels.iter().filter_map(|(own, label)| Some((code(*own)?, label))).collect();
    let (mut starts, mut text) = (Vec::new(), Vec::new());
    for label in labels.values() {
        starts.push(text.len() as i32);
        text.extend(dataset.encode_within(label, MOST_VALUE_LABEL_BYTES).into_iter().chain([0]));
    }
    let numbers = [labels.len() as i32, text.len() as i32].into_iter().chain(starts).chain(labels.into_keys());
    let table: Vec<u8> = numbers.flat_map(i32::to_le_bytes).chain(text).collect();
    let header = Header::builder(Release::V114, ByteOrder::LittleEndian).build();
    let empty = DtaWriter::new()
        .from_writer(Cursor::new(Vec::new()))
        .write_header(header)?
        .write_schema(Schema::builder().build()?)?;
    let mut file =
        empty.into_record_writer()?.into_long_string_writer()?.into_value_label_writer()?.finish()?.into_inner();
    file.extend((table.len() as i32).to_le_bytes());
    file.extend(CARRIER.encode(name).0.iter().chain(std::iter::repeat(&0)).take(36));
    super::read::label_sets(&[file, table].concat())
}
