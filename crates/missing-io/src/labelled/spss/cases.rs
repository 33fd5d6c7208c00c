//! The cases of a system file: slots of eight bytes, plain or as bytecode, which zlib may pack again.

use std::io::{self, Read, Write};

use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;
use rayon::prelude::*;

use super::Parsed;
use super::dictionary::{COMPRESSION_AT, Cursor, Dictionary};
use crate::limits;

pub const PLAIN: i32 = 0;
pub const BYTECODE: i32 = 1;
pub const ZLIB: i32 = 2;

pub const SPACES: Slot = [b' '; 8];
const BLOCK_BYTES: usize = 0x3f_f000;
const ZLIB_HEADER_BYTES: usize = 24;
/// A code below these is a small number plus the bias, and 0 is padding.
const END: u8 = 252;
const LITERAL: u8 = 253;
const BLANK: u8 = 254;
const GAP: u8 = 255;

pub type Slot = [u8; 8];

/// The slots of all cases, from the bytes after the dictionary, which start at `start` in the file.
pub fn decode(dictionary: &Dictionary, bytes: &[u8], start: usize) -> Parsed<Vec<Slot>> {
    match dictionary.header_int(COMPRESSION_AT) {
        PLAIN => Ok(bytes.as_chunks().0.into()),
        BYTECODE => from_bytecode(dictionary, bytes),
        ZLIB => from_bytecode(dictionary, &unzipped(dictionary, bytes, start)?),
        other => Err(format!("it has the unknown compression {other}")),
    }
}

fn from_bytecode(dictionary: &Dictionary, bytes: &[u8]) -> Parsed<Vec<Slot>> {
    let (mut rest, mut slots) = (bytes.as_chunks::<8>().0.iter(), Vec::new());
    let (bias, gap) = (dictionary.bias(), dictionary.gap());
    while let Some(codes) = rest.next() {
        for &code in codes {
            slots.push(match code {
                0 => continue,
                END => return Ok(slots),
                LITERAL => *rest.next().ok_or("it ends within a case")?,
                BLANK => SPACES,
                GAP => gap,
                small => dictionary.order.slot(f64::from(small) - bias),
            });
        }
    }
    Ok(slots)
}

fn unzipped(dictionary: &Dictionary, bytes: &[u8], start: usize) -> Parsed<Vec<u8>> {
    let mut header = Cursor { rest: bytes, order: dictionary.order };
    let (_, trailer) = (header.long()?, header.long()?);
    let end = usize::try_from(trailer).ok().and_then(|trailer| trailer.checked_sub(start));
    let mut blocks = end.and_then(|end| bytes.get(ZLIB_HEADER_BYTES..end)).ok_or("it ends too early")?;
    let mut unzipped = Vec::new();
    while !blocks.is_empty() {
        let mut block = ZlibDecoder::new(&mut blocks);
        while block.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut unzipped).map_err(|error| error.to_string())? > 0
        {
            // Each byte of bytecode may become a slot.
            limits::unpacking_problem(bytes.len() as u64 * 8, unzipped.len() as u64 * 8).map_or(Ok(()), Err)?;
        }
    }
    Ok(unzipped)
}

/// Appends the cases to a file that ends in its dictionary. Each slot says whether it is a number.
pub fn encode(
    dictionary: &Dictionary,
    slots: impl Iterator<Item = (Slot, bool)>,
    file: &mut Vec<u8>,
) -> io::Result<()> {
    match dictionary.header_int(COMPRESSION_AT) {
        PLAIN => file.extend(slots.flat_map(|(slot, _)| slot)),
        BYTECODE => push_bytecode(dictionary, slots, file),
        _ => {
            let mut bytecode = Vec::new();
            push_bytecode(dictionary, slots, &mut bytecode);
            push_zipped(dictionary, &bytecode, file)?;
        }
    }
    Ok(())
}

fn push_bytecode(dictionary: &Dictionary, slots: impl Iterator<Item = (Slot, bool)>, file: &mut Vec<u8>) {
    let (order, bias, gap, mut codes_at) = (dictionary.order, dictionary.bias(), dictionary.gap(), 0);
    for (at, (slot, is_number)) in slots.enumerate() {
        if at % 8 == 0 {
            codes_at = file.len();
            file.extend([0; 8]);
        }
        let small = (order.number(slot) + bias) as u8;
        file[codes_at + at % 8] = match is_number {
            true if slot == gap => GAP,
            true if (1..END).contains(&small) && order.slot(f64::from(small) - bias) == slot => small,
            false if slot == SPACES => BLANK,
            _ => {
                file.extend(slot);
                LITERAL
            }
        };
    }
}

fn push_zipped(dictionary: &Dictionary, bytecode: &[u8], file: &mut Vec<u8>) -> io::Result<()> {
    let zipped = |block: &[u8]| {
        let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(block).and_then(|()| encoder.finish())
    };
    let blocks: Vec<Vec<u8>> = bytecode.par_chunks(BLOCK_BYTES).map(zipped).collect::<io::Result<_>>()?;
    let (order, start) = (dictionary.order, file.len());
    let mut trailer =
        [order.longs([-dictionary.bias() as i64, 0]), order.ints([BLOCK_BYTES as i32, blocks.len() as i32])].concat();
    let mut end = start + ZLIB_HEADER_BYTES;
    for (at, (block, plain)) in blocks.iter().zip(bytecode.chunks(BLOCK_BYTES)).enumerate() {
        trailer.extend(order.longs([start + at * BLOCK_BYTES, end].map(|offset| offset as i64)));
        trailer.extend(order.ints([plain.len(), block.len()].map(|length| length as i32)));
        end += block.len();
    }
    file.extend(order.longs([start, end, trailer.len()].map(|offset| offset as i64)));
    file.extend(blocks.into_iter().flatten().chain(trailer));
    Ok(())
}
