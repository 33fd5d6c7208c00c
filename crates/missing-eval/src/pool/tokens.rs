//! The words of a formula, and errors that point at one.

use std::ops::Range;

use missing_core::{Error, Result};

/// The characters shown on each side of a fault.
const CONTEXT: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Word {
    /// A run of letters, digits, `_` and `.`.
    Bare(String),
    /// Any text between backticks or quotes.
    Quoted(String),
    Sign(char),
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub word: Word,
    /// Its place, in characters.
    pub span: Range<usize>,
}

/// A formula's characters.
pub(super) struct Text(Vec<char>);

impl Text {
    pub fn new(formula: &str) -> Self {
        Self(formula.chars().map(|c| if c.is_whitespace() && c.is_control() { ' ' } else { c }).collect())
    }

    /// Its tokens, the last of which is [`Word::End`].
    pub fn tokens(&self) -> Result<Vec<Token>> {
        let is_bare = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.');
        let (mut tokens, mut start) = (Vec::new(), 0);
        while let Some(&first) = self.0.get(start) {
            let (word, length) = if matches!(first, '`' | '"' | '\'') {
                let inner = self.0[start + 1..].iter().position(|&c| c == first);
                let inner =
                    inner.ok_or_else(|| self.fault(start..start + 1, &format!("this {first} is never closed")))?;
                (Word::Quoted(self.0[start + 1..][..inner].iter().collect()), inner + 2)
            } else if is_bare(first) {
                let length = self.0[start..].iter().take_while(|&&c| is_bare(c)).count();
                (Word::Bare(self.0[start..][..length].iter().collect()), length)
            } else {
                (Word::Sign(first), 1)
            };
            if !first.is_whitespace() {
                tokens.push(Token { word, span: start..start + length });
            }
            start += length;
        }
        tokens.push(Token { word: Word::End, span: start..start + 1 });
        Ok(tokens)
    }

    /// An error that shows the formula with carets under `span`.
    pub fn fault(&self, span: Range<usize>, problem: &str) -> Error {
        let (from, to) = (span.start.saturating_sub(CONTEXT), self.0.len().min(span.end + CONTEXT));
        let shown: String = self.0[from..to].iter().map(|&c| if c.is_control() { '?' } else { c }).collect();
        let carets = " ".repeat(span.start - from) + &"^".repeat(span.len());
        Error::Formula { position: span.start + 1, problem: format!("{problem}\n  {shown}\n  {carets}") }
    }
}
