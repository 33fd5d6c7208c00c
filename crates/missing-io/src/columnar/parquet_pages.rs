//! Checks the sizes in Parquet's page headers. Polars allocates by them, and a failed allocation
//! ends the process. Polars also skips the checksums, and would read a damaged page as other values.

use std::io::{BufReader, Read, Seek, SeekFrom};

use polars_io::parquet::metadata::FileMetadata;

const MOST_DEPTH: usize = 4;
// Field numbers of the Thrift structure PageHeader.
const PLAIN_SIZE: usize = 2;
const STORED_SIZE: usize = 3;
const CHECKSUM: usize = 4;
const DATA_PAGE: usize = 5;
const DICTIONARY_PAGE: usize = 7;
const DATA_PAGE_V2: usize = 8;

/// Whether the pages of each column chunk add up to what the footer says, and match their checksums.
pub fn are_sound(content: impl Read + Seek, metadata: &FileMetadata) -> Option<()> {
    let (mut reader, mut page) = (BufReader::with_capacity(256, content), Vec::new());
    for group in &metadata.row_groups {
        for chunk in group.parquet_columns() {
            let (mut at, mut values) = (chunk.byte_range().start, 0);
            while at < chunk.byte_range().end && values < chunk.num_values() {
                reader.seek(SeekFrom::Start(at)).ok()?;
                let header = first_numbers(&mut reader, 0)?;
                let sizes =
                    [PLAIN_SIZE, STORED_SIZE, DATA_PAGE, DICTIONARY_PAGE, DATA_PAGE_V2].map(|field| header[field]);
                let is_sound = sizes.iter().all(|&size| (0..=i32::MAX.into()).contains(&size))
                    && header[DICTIONARY_PAGE] <= header[PLAIN_SIZE] * 8;
                is_sound.then_some(())?;
                values += header[DATA_PAGE] + header[DATA_PAGE_V2];
                at = reader.stream_position().ok()? + header[STORED_SIZE] as u64;
                // Writers may leave the checksum out.
                if header[CHECKSUM] != 0 {
                    page.clear();
                    reader.by_ref().take(header[STORED_SIZE] as u64).read_to_end(&mut page).ok()?;
                    (crc32fast::hash(&page) == header[CHECKSUM] as u32).then_some(())?;
                }
            }
            (values == chunk.num_values() && values as usize >= group.num_rows()).then_some(())?;
        }
    }
    Some(())
}

/// Reads a structure of Thrift's compact protocol. For each of its first fields it gives the
/// number, or the first number of a nested structure, which in a page is its count of values.
fn first_numbers(reader: &mut impl Read, depth: usize) -> Option<[i64; 9]> {
    let (mut numbers, mut field) = ([0; 9], 0usize);
    loop {
        let tag = byte(reader)?;
        if tag == 0 {
            return Some(numbers);
        }
        field = if tag >> 4 == 0 { signed(reader)? as usize } else { field.checked_add(usize::from(tag >> 4))? };
        let number = match tag & 15 {
            1 | 2 => 0,
            4..=6 => signed(reader)?,
            8 => {
                let length = unsigned(reader)?;
                std::io::copy(&mut reader.take(length), &mut std::io::sink()).ok().map(|_| 0)?
            }
            12 if depth < MOST_DEPTH => first_numbers(reader, depth + 1)?[1],
            _ => return None,
        };
        if let Some(slot) = numbers.get_mut(field) {
            *slot = number;
        }
    }
}

fn byte(reader: &mut impl Read) -> Option<u8> {
    let mut byte = [0];
    reader.read_exact(&mut byte).ok().map(|()| byte[0])
}

fn unsigned(reader: &mut impl Read) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = byte(reader)?;
        number |= u64::from(byte & 127) << shift;
        if byte < 128 {
            return Some(number);
        }
    }
    None
}

fn signed(reader: &mut impl Read) -> Option<i64> {
    unsigned(reader).map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
}
