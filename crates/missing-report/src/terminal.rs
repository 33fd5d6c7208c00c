//! Plain text that cannot disturb a terminal.

use unicode_width::UnicodeWidthStr;

const LINE_WIDTH: usize = 100;

/// The text on one line, with control and direction characters spelled out.
pub fn printable(text: &str) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if steers(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

/// Like [`printable`], but the lines stay apart.
pub fn printable_lines(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
}

/// A paragraph broken into lines, the first after `bullet` and the others indented as far.
pub fn wrapped(bullet: &str, paragraph: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in printable(paragraph).split(' ') {
        let indent = if lines.is_empty() { bullet.to_owned() } else { " ".repeat(bullet.len()) };
        match lines.last_mut().filter(|line| line.width() + word.width() < LINE_WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(indent + word),
        }
    }
    lines.join("\n") + "\n"
}
