//! Checks the sizes in Arrow's messages. Polars allocates by them, and a failed allocation ends
//! the process.

use polars_arrow::io::ipc::format::ipc::planus::ReadAsRoot;
use polars_arrow::io::ipc::format::ipc::{FooterRef, MessageHeaderRef, MessageRef, RecordBatchRef};

pub const FILE_MAGIC: &[u8] = b"ARROW1";
/// No codec packs tighter than this.
const MOST_COMPRESSION: i64 = 1 << 16;

/// The number of rows, if every buffer lies inside the file.
pub fn height_if_sound(bytes: &[u8]) -> Option<usize> {
    let mut height = 0;
    if !bytes.starts_with(FILE_MAGIC) {
        let mut rest = bytes;
        while !rest.iter().all(|&byte| byte == 0 || byte == 0xff) {
            rest = after_message(rest, &mut height)?;
        }
        return Some(height);
    }
    let (before, length) = bytes.strip_suffix(FILE_MAGIC)?.split_last_chunk()?;
    let footer =
        FooterRef::read_as_root(&before[before.len().checked_sub(u32::from_le_bytes(*length) as usize)?..]).ok()?;
    for block in [footer.dictionaries().ok()?, footer.record_batches().ok()?].into_iter().flatten().flatten() {
        after_message(bytes.get(usize::try_from(block.offset()).ok()?..)?, &mut height)?;
    }
    Some(height)
}

/// Checks the message that `bytes` start with, adds its rows to `height`, and returns what follows it.
fn after_message<'a>(bytes: &'a [u8], height: &mut usize) -> Option<&'a [u8]> {
    let (length, rest) = bytes.strip_prefix(&[0xff; 4]).unwrap_or(bytes).split_first_chunk()?;
    let (message, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    let message = MessageRef::read_as_root(message).ok()?;
    let (body, rest) = rest.split_at_checked(usize::try_from(message.body_length().ok()?).ok()?)?;
    match message.header().ok()?? {
        MessageHeaderRef::RecordBatch(batch) => {
            check_batch(batch, body)?;
            *height += batch.length().ok()? as usize;
        }
        MessageHeaderRef::DictionaryBatch(dictionary) => check_batch(dictionary.data().ok()??, body)?,
        _ => {}
    }
    Some(rest)
}

fn check_batch(batch: RecordBatchRef, body: &[u8]) -> Option<()> {
    let is_count = |count: i64| (0..=i32::MAX.into()).contains(&count);
    let mut nodes = batch.nodes().ok()?.into_iter().flatten();
    (is_count(batch.length().ok()?) && nodes.all(|node| is_count(node.length()))).then_some(())?;
    let is_compressed = batch.compression().ok()?.is_some();
    batch.buffers().ok()?.into_iter().flatten().try_for_each(|buffer| {
        let stored =
            body.get(usize::try_from(buffer.offset()).ok()?..)?.get(..usize::try_from(buffer.length()).ok()?)?;
        let unpacked = stored.first_chunk().filter(|_| is_compressed).map_or(0, |length| i64::from_le_bytes(*length));
        (-1..=buffer.length() * MOST_COMPRESSION).contains(&unpacked).then_some(())
    })
}
