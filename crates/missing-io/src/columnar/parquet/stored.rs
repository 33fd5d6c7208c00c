//! From Arrow cells to the physical values of the Parquet column that they go into.

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal256Type, Float16Type, Float32Type, Float64Type, Int64Type, UInt64Type};
use arrow_array::{Array, ArrayRef, make_array};
use arrow_schema::{DataType as Arrow, TimeUnit};
use parquet::data_type::{self as physical, ByteArray, DataType, Int96};
use parquet::schema::types::ColumnDescriptor;

use crate::Result;
use crate::columnar::bridge::cast;

const JULIAN_DAY_OF_1970: i128 = 2_440_588;
const NANOS_A_DAY: i128 = 86_400_000_000_000;

/// A physical type.
pub trait Stored: DataType {
    fn cells(array: &ArrayRef, column: &ColumnDescriptor) -> Result<Vec<Option<Self::T>>>;

    /// The values that stand for a dictionary of labels, where the type can have one.
    fn of_labels(_: Vec<ByteArray>) -> Vec<Self::T> {
        Vec::new()
    }
}

impl Stored for physical::BoolType {
    fn cells(array: &ArrayRef, _: &ColumnDescriptor) -> Result<Vec<Option<bool>>> {
        Ok(cast(array, &Arrow::Boolean)?.as_boolean().iter().collect())
    }
}

impl Stored for physical::FloatType {
    fn cells(array: &ArrayRef, _: &ColumnDescriptor) -> Result<Vec<Option<f32>>> {
        Ok(cast(array, &Arrow::Float32)?.as_primitive::<Float32Type>().iter().collect())
    }
}

impl Stored for physical::DoubleType {
    fn cells(array: &ArrayRef, _: &ColumnDescriptor) -> Result<Vec<Option<f64>>> {
        Ok(cast(array, &Arrow::Float64)?.as_primitive::<Float64Type>().iter().collect())
    }
}

impl Stored for physical::Int32Type {
    fn cells(array: &ArrayRef, _: &ColumnDescriptor) -> Result<Vec<Option<i32>>> {
        let days = (array.data_type() == &Arrow::Date64).then(|| cast(array, &Arrow::Date32)).transpose()?;
        // An unsigned number is stored as the signed one with its bits.
        whole(days.as_ref().unwrap_or(array), |number| number as i32)
    }
}

impl Stored for physical::Int64Type {
    fn cells(array: &ArrayRef, _: &ColumnDescriptor) -> Result<Vec<Option<i64>>> {
        whole(array, |number| number as i64)
    }
}

impl Stored for physical::Int96Type {
    fn cells(array: &ArrayRef, _: &ColumnDescriptor) -> Result<Vec<Option<Int96>>> {
        let nanos_a_tick = match array.data_type() {
            Arrow::Timestamp(TimeUnit::Second, _) => 1_000_000_000,
            Arrow::Timestamp(TimeUnit::Millisecond, _) => 1_000_000,
            Arrow::Timestamp(TimeUnit::Microsecond, _) => 1000,
            _ => 1,
        };
        whole(array, |ticks| {
            let nanos = ticks * nanos_a_tick;
            let (day, nanos) = (nanos.div_euclid(NANOS_A_DAY) + JULIAN_DAY_OF_1970, nanos.rem_euclid(NANOS_A_DAY));
            Int96::from(vec![nanos as u32, (nanos >> 32) as u32, day as u32])
        })
    }
}

impl Stored for physical::ByteArrayType {
    fn cells(array: &ArrayRef, _: &ColumnDescriptor) -> Result<Vec<Option<ByteArray>>> {
        if array.data_type().is_numeric() {
            return decimals(array, None);
        }
        let bytes = cast(array, &Arrow::LargeBinary)?;
        Ok(bytes.as_binary::<i64>().iter().map(|cell| cell.map(ByteArray::from)).collect())
    }

    fn of_labels(labels: Vec<ByteArray>) -> Vec<ByteArray> {
        labels
    }
}

impl Stored for physical::FixedLenByteArrayType {
    fn cells(array: &ArrayRef, column: &ColumnDescriptor) -> Result<Vec<Option<Self::T>>> {
        let cells = match array.as_primitive_opt::<Float16Type>() {
            Some(halves) => halves.iter().map(|cell| cell.map(|half| half.to_le_bytes().to_vec().into())).collect(),
            None => decimals(array, Some(column.type_length() as usize))?,
        };
        Ok(cells.into_iter().map(|cell| cell.map(Into::into)).collect())
    }
}

/// The stored integers of integers, times and short decimals.
fn whole<T>(array: &ArrayRef, convert: impl Fn(i128) -> T) -> Result<Vec<Option<T>>> {
    let numbers: Vec<Option<i128>> = match array.data_type() {
        Arrow::UInt64 => array.as_primitive::<UInt64Type>().iter().map(|cell| cell.map(i128::from)).collect(),
        other if scale(other).is_some() => unscaled(array)?.iter().map(|cell| cell.map(|it| it.as_i128())).collect(),
        other => {
            let storage = if other.primitive_width() == Some(4) { Arrow::Int32 } else { Arrow::Int64 };
            let bare = || array.to_data().into_builder().data_type(storage).build().map(make_array);
            let integers = cast(&if other.is_temporal() { bare()? } else { array.clone() }, &Arrow::Int64)?;
            integers.as_primitive::<Int64Type>().iter().map(|cell| cell.map(i128::from)).collect()
        }
    };
    Ok(numbers.into_iter().map(|cell| cell.map(&convert)).collect())
}

/// Decimals as big-endian integers of this length, or of the least that holds each.
fn decimals(array: &ArrayRef, length: Option<usize>) -> Result<Vec<Option<ByteArray>>> {
    let bytes = |number: arrow_buffer::i256| {
        let (all, sign) = (number.to_be_bytes(), if number.is_negative() { 0xff } else { 0 });
        let spare = all.windows(2).take_while(|pair| pair[0] == sign && (pair[1] ^ sign) < 0x80).count();
        let length = length.unwrap_or(all.len() - spare);
        [&vec![sign; length.saturating_sub(all.len())], &all[all.len().saturating_sub(length)..]].concat().into()
    };
    Ok(unscaled(array)?.iter().map(|cell| cell.map(bytes)).collect())
}

fn unscaled(array: &ArrayRef) -> Result<arrow_array::Decimal256Array> {
    let widest = Arrow::Decimal256(arrow_schema::DECIMAL256_MAX_PRECISION, scale(array.data_type()).unwrap_or(0));
    Ok(cast(array, &widest)?.as_primitive::<Decimal256Type>().clone())
}

fn scale(data_type: &Arrow) -> Option<i8> {
    match *data_type {
        Arrow::Decimal32(_, scale)
        | Arrow::Decimal64(_, scale)
        | Arrow::Decimal128(_, scale)
        | Arrow::Decimal256(_, scale) => Some(scale),
        _ => None,
    }
}
