//! A column as plain bytes, the way NumPy and pandas come and go without PyArrow.

use missing_core::{Error, NamedFrom, Result, Series};
use polars_arrow::array::PrimitiveArray;
use polars_arrow::bitmap::Bitmap;
use polars_arrow::types::NativeType;
use polars_core::prelude::{DataType, TimeUnit};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

/// Eight bytes for each cell in the machine's order, with what they mean.
#[derive(FromPyObject)]
pub struct Incoming(String, PyBackedBytes, Option<PyBackedBytes>, Option<Vec<String>>);

/// The kind, the values, a byte for each cell that is 1 at a gap, and the text of each cell of labels.
pub type Outgoing = (&'static str, Vec<u8>, Vec<u8>, Option<Vec<String>>);

/// The kinds that travel as 64-bit signed integers.
fn integer_kinds() -> [(&'static str, DataType); 8] {
    [
        ("int", DataType::Int64),
        ("bool", DataType::Boolean),
        ("date", DataType::Date),
        ("time", DataType::Time),
        ("datetime64[us]", DataType::Datetime(TimeUnit::Microseconds, None)),
        ("datetime64[ns]", DataType::Datetime(TimeUnit::Nanoseconds, None)),
        ("timedelta64[us]", DataType::Duration(TimeUnit::Microseconds)),
        ("timedelta64[ns]", DataType::Duration(TimeUnit::Nanoseconds)),
    ]
}

impl Incoming {
    /// The column as a series.
    pub fn series(&self, name: &str) -> Result<Series> {
        let Self(kind, values, gaps, labels) = self;
        let gaps = gaps.as_deref();
        let integers = || numbers(name, values, gaps, i64::from_ne_bytes);
        match (kind.as_str(), labels) {
            ("float", _) => numbers(name, values, gaps, f64::from_ne_bytes),
            ("uint", _) => numbers(name, values, gaps, u64::from_ne_bytes),
            ("empty", _) => Ok(Series::new_null(name.into(), values.len() / 8)),
            ("other", _) => Ok(integers()?.cast(&DataType::String)?.cast(&DataType::Binary)?),
            ("labels", Some(labels)) => {
                let label = |code: Option<i64>| labels.get(usize::try_from(code?).ok()?).map(String::as_str);
                Ok(Series::new(name.into(), integers()?.i64()?.iter().map(label).collect::<Vec<_>>()))
            }
            _ => match integer_kinds().into_iter().find(|known| known.0 == kind) {
                Some((_, dtype)) => Ok(integers()?.cast(&dtype.to_physical())?.cast(&dtype)?),
                None => Err(Error::parameter("the kind of a column", "a known one", kind)),
            },
        }
    }
}

/// A series from eight bytes for each cell.
pub fn numbers<T: NativeType>(
    name: &str,
    bytes: &[u8],
    gaps: Option<&[u8]>,
    read: impl Fn([u8; 8]) -> T,
) -> Result<Series> {
    let values: Vec<T> = bytes.as_chunks().0.iter().map(|&cell| read(cell)).collect();
    let validity = gaps.map(|gaps| gaps.iter().map(|&gap| gap == 0).collect::<Bitmap>());
    let array = PrimitiveArray::try_new(T::PRIMITIVE.into(), values.into(), validity)?;
    Ok(Series::from_arrow(name.into(), array.boxed())?)
}

/// The cells of a series that came as an [`Incoming`], or that a revision has added.
pub fn outgoing(series: &Series) -> Result<Outgoing> {
    let gaps = series.is_null().iter().map(|gap| u8::from(gap == Some(true))).collect();
    let dtype = series.dtype();
    if dtype.is_float() {
        let floats = series.cast(&DataType::Float64)?;
        let cells = floats.f64()?.iter().map(|cell| cell.unwrap_or(f64::NAN).to_ne_bytes());
        return Ok(("float", cells.collect::<Vec<_>>().into_flattened(), gaps, None));
    }
    if dtype == &DataType::UInt64 {
        return Ok(("uint", bytes_of(series.u64()?.iter().map(|cell| cell.unwrap_or(0).cast_signed())), gaps, None));
    }
    let family = if dtype.is_integer() { &DataType::Int64 } else { dtype };
    if let Some((kind, _)) = integer_kinds().into_iter().find(|known| known.1 == *family) {
        let integers = series.to_physical_repr().cast(&DataType::Int64)?;
        return Ok((kind, bytes_of(integers.i64()?.iter().map(Option::unwrap_or_default)), gaps, None));
    }
    let texts = series.cast(&DataType::String)?;
    Ok(("labels", Vec::new(), gaps, Some(texts.str()?.iter().map(|cell| cell.unwrap_or_default().into()).collect())))
}

/// Integers as NumPy's `int64` holds them.
pub fn bytes_of(integers: impl Iterator<Item = i64>) -> Vec<u8> {
    integers.map(i64::to_ne_bytes).collect::<Vec<_>>().into_flattened()
}
