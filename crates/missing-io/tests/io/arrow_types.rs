//! Random tables in every Arrow type come back from a fill with only their gaps changed.

use std::collections::HashMap;
use std::io::Cursor;
use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::*;
use arrow_buffer::{IntervalDayTime, IntervalMonthDayNano, NullBuffer, OffsetBuffer};
use arrow_cast::cast;
use arrow_cast::display::array_value_to_string;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_ipc::writer::{FileWriter, StreamWriter};
use arrow_schema::{DataType, Field, Schema, TimeUnit, UnionFields};
use bytes::Bytes;
use missing_core::{Kind, NamedFrom, Patch, Revision, Series, Table};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::basic::Compression;
use parquet::file::properties::{WriterProperties, WriterVersion};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::support::*;

const UNITS: [TimeUnit; 4] = [TimeUnit::Second, TimeUnit::Millisecond, TimeUnit::Microsecond, TimeUnit::Nanosecond];

/// The types whose gaps are filled.
fn fillable_types() -> Vec<DataType> {
    use DataType::*;
    let dictionary = |keys, values| Dictionary(Box::new(keys), Box::new(values));
    let mut types = vec![Boolean, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64, Float16, Float32, Float64];
    types.extend([Utf8, LargeUtf8, Utf8View, Date32, Date64, Time32(UNITS[0]), Time32(UNITS[1]), Time64(UNITS[2])]);
    types.extend([Time64(UNITS[3]), Decimal32(7, 2), Decimal64(15, 3), Decimal128(30, 4), Decimal256(60, 2)]);
    types.extend([dictionary(Int8, Utf8), dictionary(UInt32, LargeUtf8), dictionary(Int16, Int64)]);
    for unit in UNITS {
        types.push(Duration(unit));
        types.extend([None, Some("Asia/Kathmandu"), Some("-03:30")].map(|zone| Timestamp(unit, zone.map(Into::into))));
    }
    types
}

fn random_column(data_type: &DataType, height: usize, random: &mut ChaCha8Rng) -> ArrayRef {
    // The first cell is known, so that there is a value to fill with.
    let cell = |row| (row == 0 || random.random_bool(0.7)).then(|| random.random_range(0..100));
    let numbers: ArrayRef = Arc::new((0..height).map(cell).collect::<Int32Array>());
    let steps = match data_type {
        DataType::Date64 => vec![DataType::Date32],
        DataType::Time64(_) | DataType::Timestamp(..) | DataType::Duration(_) => vec![DataType::Int64],
        DataType::Dictionary(_, values) => vec![*values.clone()],
        _ => Vec::new(),
    };
    steps.iter().chain([data_type]).fold(numbers, |array, step| cast(&array, step).unwrap())
}

/// Columns that are only carried through. Parquet has no form for the last four.
fn carried_columns(height: usize, random: &mut ChaCha8Rng) -> Vec<ArrayRef> {
    let mut column = |data_type: DataType, height| random_column(&data_type, height, random);
    let item = |array: &ArrayRef| Arc::new(Field::new("item", array.data_type().clone(), true));
    let (texts, numbers) = (column(DataType::Utf8, height), column(DataType::Int32, height));
    let (nulls, items): (Option<NullBuffer>, _) =
        (texts.nulls().cloned(), column(DataType::Time32(UNITS[1]), 2 * height));
    let offsets =
        OffsetBuffer::<i32>::from_lengths((0..height).map(|row| if texts.is_valid(row) { row % 3 } else { 0 }));
    let list: ArrayRef = Arc::new(ListArray::new(item(&items), offsets.clone(), items.clone(), nulls.clone()));
    let (halves, keys) =
        (column(DataType::Float16, height), Arc::new(Int32Array::from_iter_values(0..2 * height as i32)));
    let pair = StructArray::try_from(vec![("key", keys as ArrayRef), ("value", items.clone())]).unwrap();
    let entries = Arc::new(Field::new("entries", pair.data_type().clone(), false));
    let named = |name: &str, array: &ArrayRef| Field::new(name, array.data_type().clone(), true);
    let parts = vec![named("list", &list), named("half", &halves)];
    let sorts = UnionFields::try_new([0, 1], [named("text", &texts), named("number", &numbers)]).unwrap();
    let of_rows = || (0..height as i32).map(|row| texts.is_valid(row as usize).then_some(row));
    let ends = Int32Array::from_iter_values(1..=height as i32);
    vec![
        Arc::new(NullArray::new(height)),
        cast(&texts, &DataType::Binary).unwrap(),
        cast(&texts, &DataType::LargeBinary).unwrap(),
        cast(&texts, &DataType::BinaryView).unwrap(),
        Arc::new(
            FixedSizeBinaryArray::try_from_sparse_iter_with_size(of_rows().map(|row| row.map(i32::to_le_bytes)), 4)
                .unwrap(),
        ),
        cast(&list, &DataType::LargeList(item(&items))).unwrap(),
        Arc::new(FixedSizeListArray::new(item(&items), 2, items.clone(), nulls.clone())),
        Arc::new(StructArray::new(parts.into(), vec![list.clone(), halves], nulls.clone())),
        Arc::new(MapArray::new(entries, offsets, pair, nulls, false)),
        Arc::new(of_rows().collect::<IntervalYearMonthArray>()),
        Arc::new(of_rows().map(|row| Some(IntervalDayTime::new(row?, 7))).collect::<IntervalDayTimeArray>()),
        list.clone(),
        cast(&list, &DataType::ListView(item(&items))).unwrap(),
        Arc::new(
            of_rows().map(|row| Some(IntervalMonthDayNano::new(1, row?, 7))).collect::<IntervalMonthDayNanoArray>(),
        ),
        Arc::new(RunArray::<Int32Type>::try_new(&ends, &numbers).unwrap()),
        Arc::new(
            UnionArray::try_new(
                sorts,
                (0..height).map(|row| row as i8 % 2).collect(),
                None,
                vec![texts.clone(), numbers],
            )
            .unwrap(),
        ),
    ]
}

fn random_table(name: &str, random: &mut ChaCha8Rng) -> RecordBatch {
    let height = random.random_range(1..60);
    let mut columns: Vec<_> =
        fillable_types().iter().map(|data_type| random_column(data_type, height, random)).collect();
    columns.extend(carried_columns(height, random));
    columns.truncate(columns.len() - if name.ends_with("parquet") { 4 } else { 0 });
    columns.push(random_column(&DataType::Int64, height, random));
    let noted = |key: &str, value: &str| HashMap::from([(key.to_owned(), value.to_owned())]);
    let field = |(at, array): (usize, &ArrayRef)| {
        let metadata =
            if at + 1 == columns.len() { noted("ARROW:extension:name", "some.period") } else { noted("unit", "kg") };
        Field::new(format!("c{at}"), array.data_type().clone(), true).with_metadata(metadata)
    };
    let schema =
        Schema::new_with_metadata(columns.iter().enumerate().map(field).collect::<Vec<_>>(), noted("owner", "lab"));
    RecordBatch::try_new(schema.into(), columns).unwrap()
}

fn saved(name: &str, table: &RecordBatch, random: &mut ChaCha8Rng) -> Vec<u8> {
    let step = random.random_range(5..40);
    let mut batches =
        (0..table.num_rows()).step_by(step).map(|start| table.slice(start, step.min(table.num_rows() - start)));
    let mut file = Vec::new();
    if name.ends_with("parquet") {
        let properties = WriterProperties::builder()
            .set_max_row_group_row_count(Some(step))
            .set_compression(
                *[Compression::SNAPPY, Compression::UNCOMPRESSED, Compression::LZ4_RAW].choose(random).unwrap(),
            )
            .set_writer_version(*[WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0].choose(random).unwrap())
            .set_dictionary_enabled(random.random());
        let mut writer = ArrowWriter::try_new(&mut file, table.schema(), Some(properties.build())).unwrap();
        writer.write(table).and_then(|()| writer.close()).unwrap();
    } else if name.ends_with("arrows") {
        let mut writer = StreamWriter::try_new(&mut file, table.schema_ref()).unwrap();
        batches.try_for_each(|batch| writer.write(&batch)).and_then(|()| writer.finish()).unwrap();
    } else {
        let mut writer = FileWriter::try_new(&mut file, table.schema_ref()).unwrap();
        batches.try_for_each(|batch| writer.write(&batch)).and_then(|()| writer.finish()).unwrap();
    }
    file
}

/// A file as arrow-rs reads it.
struct Loaded {
    schema: Arc<Schema>,
    /// The lengths of the batches; of Parquet, its own schema, metadata, row groups and codecs.
    structure: String,
    /// By column and row; `None` for a null.
    cells: Vec<Vec<Option<String>>>,
}

fn loaded(name: &str, file: Vec<u8>) -> Loaded {
    let (reader, mut structure): (Box<dyn RecordBatchReader>, _) = if name.ends_with("parquet") {
        let builder = ParquetRecordBatchReaderBuilder::try_new(Bytes::from(file)).unwrap();
        let (facts, groups) = (builder.metadata().file_metadata(), builder.metadata().row_groups());
        let groups: Vec<_> = groups
            .iter()
            .map(|it| (it.num_rows(), Vec::from_iter(it.columns().iter().map(|it| it.compression()))))
            .collect();
        let structure = format!(
            "{:?}",
            (facts.schema(), facts.key_value_metadata(), facts.column_orders(), facts.version(), groups)
        );
        (Box::new(builder.build().unwrap()), structure)
    } else if name.ends_with("arrows") {
        (Box::new(StreamReader::try_new(Cursor::new(file), None).unwrap()), String::new())
    } else {
        (Box::new(FileReader::try_new(Cursor::new(file), None).unwrap()), String::new())
    };
    let (schema, batches) = (reader.schema(), reader.map(Result::unwrap).collect::<Vec<_>>());
    structure += &format!("{:?}", Vec::from_iter(batches.iter().map(RecordBatch::num_rows)));
    let cells_of = |array: &ArrayRef| -> Vec<_> {
        (0..array.len()).map(|row| array.is_valid(row).then(|| array_value_to_string(array, row).unwrap())).collect()
    };
    let cells = (0..schema.fields().len())
        .map(|at| batches.iter().flat_map(|batch| cells_of(batch.column(at))).collect())
        .collect();
    Loaded { schema, structure, cells }
}

/// Gives each gap of these rows the first value of its column.
fn filling_from_the_top(table: &Table, rows: &[usize]) -> Vec<Patch> {
    let patch = |at: usize| {
        let gaps = (0..rows.len()).filter(|&row| table.column(at).states()[rows[row]].is_gap());
        Patch::new(table, at, gaps.map(|row| (row, table.column(at).values()[0])))
    };
    (0..fillable_types().len()).map(patch).collect()
}

#[test]
fn schema_metadata_and_known_cells_survive_a_fill() {
    for (seed, name) in (0..30).zip(["t.parquet", "t.arrow", "t.arrows"].iter().cycle()) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let file = saved(name, &random_table(name, random), random);
        let (document, before) = (read(name, &file), loaded(name, file));
        let table = document.table();
        assert_eq!(table.columns().last().unwrap().kind(), Kind::Other);
        let expected = |rows: &[usize]| -> Vec<Vec<Option<String>>> {
            let cell = |at: usize, row: usize| {
                before.cells[at][row].clone().or(before.cells[at][0].clone().filter(|_| at < fillable_types().len()))
            };
            (0..before.cells.len()).map(|at| rows.iter().map(|&row| cell(at, row)).collect()).collect()
        };

        let all = Vec::from_iter(0..table.height());
        let after = loaded(name, written(&document, &Revision::patching(filling_from_the_top(table, &all)), name));
        assert_eq!((&after.schema, &after.structure), (&before.schema, &before.structure), "seed {seed}");
        assert_eq!(after.cells, expected(&all), "seed {seed}");

        let rows: Vec<usize> = all.iter().chain(&all).copied().filter(|_| random.random_bool(0.8)).collect();
        let leading = vec![Series::new("from".into(), Vec::from_iter(rows.iter().map(|&row| row as i64)))];
        let revision =
            Revision { patches: filling_from_the_top(table, &rows), leading, ..Revision::keeping(rows.clone()) };
        let after = loaded(name, written(&document, &revision, name));
        assert_eq!(after.schema.fields()[1..], before.schema.fields()[..], "seed {seed}");
        assert_eq!(after.cells[0], Vec::from_iter(rows.iter().map(|row| Some(row.to_string()))), "seed {seed}");
        assert_eq!(after.cells[1..], expected(&rows), "seed {seed}");
    }
}

#[test]
fn a_column_widens_only_for_a_fill_that_its_type_cannot_hold() {
    let column = || Arc::new(Int8Array::from(vec![Some(1), None])) as ArrayRef;
    let table = RecordBatch::try_from_iter([("fits", column()), ("large", column()), ("fraction", column())]).unwrap();
    for name in ["t.parquet", "t.arrow"] {
        let document = read(name, saved(name, &table, &mut ChaCha8Rng::seed_from_u64(0)));
        let revision = filling(document.table(), &[("fits", "100"), ("large", "300"), ("fraction", "0.5")]);
        let after = loaded(name, written(&document, &revision, name));
        let types = Vec::from_iter(after.schema.fields().iter().map(|field| field.data_type().clone()));
        assert_eq!(types, [DataType::Int8, DataType::Int64, DataType::Float64]);
        assert_eq!(
            after.cells.concat().into_iter().flatten().collect::<Vec<_>>(),
            ["1", "100", "1", "300", "1.0", "0.5"]
        );
    }
}
