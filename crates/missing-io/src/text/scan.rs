//! The tokenizer: where the fields of a record start and end.

use std::borrow::Cow;

use crate::limits::{MOST_COLUMNS, MOST_ROW_BYTES};

const WINDOW: usize = 64;

/// A quote that opens a field and does not close it.
#[derive(Clone, Copy, Debug)]
pub struct Unclosed {
    pub quote: usize,
    /// Whether the text ended, so that more of it might close the quote.
    pub at_end: bool,
}

/// Walks the records of a text. Fields are a few bytes long, too short for a search each, so it
/// finds the special bytes of 64 at once and takes them from a bit mask.
pub struct Scanner<'a> {
    bytes: &'a [u8],
    delimiter: u8,
    window: usize,
    specials: u64,
    /// Where the next record starts.
    pub at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, at: usize, delimiter: u8) -> Self {
        let bytes = text.as_bytes();
        Self { bytes, delimiter, window: at, specials: specials_at(bytes, at, delimiter), at }
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.bytes.len()
    }

    /// Reads a record. It pushes the start of each field and then one past the end of the last,
    /// all counted from `origin`, so that a field ends one byte before the next bound.
    #[inline]
    pub fn record(&mut self, origin: usize, bounds: &mut Vec<u32>) -> Result<(), Unclosed> {
        let mut field = self.at;
        bounds.push((field - origin) as u32);
        loop {
            let at = self.next_special();
            match self.bytes.get(at) {
                Some(&byte) if byte == self.delimiter => {
                    field = at + 1;
                    bounds.push((field - origin) as u32);
                }
                // Elsewhere a quote is an ordinary character, as in 5" disk.
                Some(b'"') if self.bytes[field..at].iter().rev().all(|&byte| byte == b' ') => self.skip_quoted(at)?,
                Some(b'"') => {}
                ending => {
                    bounds.push((at + 1 - origin) as u32);
                    let is_pair = ending == Some(&b'\r') && self.bytes.get(at + 1) == Some(&b'\n');
                    self.at = (if is_pair { self.next_special() } else { at } + 1).min(self.bytes.len());
                    return Ok(());
                }
            }
        }
    }

    /// Reads a record of `text`, which is the scanner's own, as its fields. Far past the limit
    /// on columns, one field with a value stands for the rest, which would take much memory.
    pub fn fields(&mut self, text: &'a str) -> Result<Vec<Field<'a>>, Unclosed> {
        let (origin, mut bounds) = (self.at, Vec::new());
        self.record(origin, &mut bounds)?;
        let mut all =
            bounds.windows(2).map(|pair| Field(&text[origin + pair[0] as usize..origin + pair[1] as usize - 1]));
        let mut fields: Vec<Field> = all.by_ref().take(2 * MOST_COLUMNS).collect();
        fields.extend(all.find(|field| !field.trimmed().is_empty()));
        Ok(fields)
    }

    #[inline]
    fn next_special(&mut self) -> usize {
        while self.specials == 0 {
            self.window += WINDOW;
            if self.window >= self.bytes.len() {
                return self.bytes.len();
            }
            self.specials = specials_at(self.bytes, self.window, self.delimiter);
        }
        let at = self.window + self.specials.trailing_zeros() as usize;
        self.specials &= self.specials - 1;
        at
    }

    fn skip_quoted(&mut self, quote: usize) -> Result<(), Unclosed> {
        let mut spans_lines = false;
        loop {
            let at = self.next_special();
            match self.bytes.get(at) {
                None => return Err(Unclosed { quote, at_end: true }),
                Some(_) if at - quote > MOST_ROW_BYTES => return Err(Unclosed { quote, at_end: false }),
                Some(b'"') if self.bytes.get(at + 1) == Some(&b'"') => _ = self.next_special(),
                // Text after the quote shows that it opens a later field: lines were swallowed.
                Some(b'"') if spans_lines && !self.ends_field(at + 1) => return Err(Unclosed { quote, at_end: false }),
                Some(b'"') => return Ok(()),
                Some(&byte) => spans_lines |= byte != self.delimiter,
            }
        }
    }

    fn ends_field(&self, at: usize) -> bool {
        let next = self.bytes[at..].iter().find(|&&byte| byte != b' ' || byte == self.delimiter);
        next.is_none_or(|&byte| byte == self.delimiter || byte == b'\n' || byte == b'\r')
    }
}

/// A bit for each delimiter, quote and line end among the 64 bytes from `at`.
fn specials_at(bytes: &[u8], at: usize, delimiter: u8) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    let window = rest.first_chunk::<WINDOW>().copied().unwrap_or_else(|| {
        let mut padded = [b'0'; WINDOW];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    });
    let mut flags = [0; WINDOW];
    for (flag, byte) in flags.iter_mut().zip(window) {
        *flag = u8::from((byte == delimiter) | (byte == b'"') | (byte == b'\n') | (byte == b'\r'));
    }
    // The product gathers the lowest bits of eight bytes in its top byte.
    let packed = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks::<8>().0.iter().rev().fold(0, |mask, eight| mask << 8 | packed(eight))
}

/// A field as it stands in the file.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a>(pub &'a str);

impl<'a> Field<'a> {
    #[inline]
    fn inside_quotes(self) -> Option<&'a str> {
        match self.0.as_bytes().first() {
            Some(b'"' | b' ') => self.0.trim_ascii().strip_prefix('"')?.strip_suffix('"'),
            _ => None,
        }
    }

    pub fn is_quoted(self) -> bool {
        self.inside_quotes().is_some()
    }

    /// The content, without the quoting.
    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        match self.inside_quotes() {
            Some(inside) if inside.bytes().fold(false, |found, byte| found | (byte == b'"')) => {
                inside.replace("\"\"", "\"").into()
            }
            inside => inside.unwrap_or(self.0).into(),
        }
    }

    /// The content, without the quoting and outer spaces.
    #[inline]
    pub fn trimmed(self) -> Cow<'a, str> {
        match self.text() {
            Cow::Borrowed(text) => trim(text).into(),
            Cow::Owned(text) => trim(&text).to_owned().into(),
        }
    }
}

/// Fixed-width exports pad with NULs, and DOS ends a file with a control character.
#[inline]
pub fn trim(text: &str) -> &str {
    let bytes = text.as_bytes();
    if bytes.first().zip(bytes.last()).is_none_or(|(first, last)| first.is_ascii_graphic() && last.is_ascii_graphic()) {
        return text;
    }
    text.trim_matches(|c: char| c.is_whitespace() || c == '\0' || c == '\x1a')
}

/// Appends a field, in quotes if `quoted` or if it needs them.
pub fn push_field(out: &mut String, text: &str, delimiter: u8, quoted: bool) {
    if !quoted && !text.bytes().any(|byte| byte == delimiter || matches!(byte, b'"' | b'\n' | b'\r')) {
        out.push_str(text);
        return;
    }
    out.push('"');
    for piece in text.split_inclusive('"') {
        out.push_str(piece);
        if piece.ends_with('"') {
            out.push('"');
        }
    }
    out.push('"');
}

/// The number of line ends of any kind.
pub fn count_lines(text: &str) -> usize {
    let bytes = text.as_bytes();
    let lone_returns = memchr::memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    memchr::memchr_iter(b'\n', bytes).count() + lone_returns.count()
}

/// Where the line that holds `at` has its line end, and where the next one starts.
#[inline]
pub fn line_end(text: &str, at: usize) -> (usize, usize) {
    let rest = &text.as_bytes()[at..];
    let found = if rest.first() == Some(&b'\n') { Some(0) } else { memchr::memchr2(b'\n', b'\r', rest) };
    found.map_or((text.len(), text.len()), |end| {
        (at + end, at + end + 1 + usize::from(rest[end..].starts_with(b"\r\n")))
    })
}

/// A record near the top or the bottom of a file, where the table may not have begun.
pub struct Line<'a> {
    pub start: usize,
    /// Where the next record starts.
    pub next: usize,
    pub fields: Vec<Field<'a>>,
    pub cells: Vec<Cow<'a, str>>,
}

impl<'a> Line<'a> {
    /// The record at `start`, unless it has an open quote.
    pub fn at(text: &'a str, start: usize, delimiter: u8) -> Option<Self> {
        let mut scanner = Scanner::new(text, start, delimiter);
        let fields = scanner.fields(text).ok()?;
        Some(Self { start, next: scanner.at, cells: fields.iter().map(|field| field.trimmed()).collect(), fields })
    }

    /// The first records from `start`: enough to judge a file by.
    pub fn head(text: &'a str, start: usize, delimiter: u8) -> Vec<Self> {
        let mut lines: Vec<Self> = Vec::new();
        let mut at = start;
        while at < text.len() && lines.len() < 300 && (lines.len() < 10 || at - start < 1 << 18) {
            let Some(line) = Self::at(text, at, delimiter) else { break };
            at = line.next;
            lines.push(line);
        }
        lines
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().map(|cell| &**cell).filter(|cell| !cell.is_empty())
    }

    pub fn is_blank(&self) -> bool {
        self.filled().next().is_none()
    }

    /// The number of fields up to the last that is not empty.
    pub fn span(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

/// The commonest of some items, the greatest among equals, with its count.
pub fn commonest<T: Ord + Clone>(items: impl Iterator<Item = T>) -> Option<(T, usize)> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| (run[0].clone(), run.len()))
}
