//! Writing text that may have come from a stranger's file. Unlike `println!`, nothing here panics on a closed pipe.

use std::io::{self, Write};

/// The text without the control characters that could drive a terminal. Newlines and tabs stay.
pub fn printable(text: &str) -> String {
    text.chars().filter(|&character| !character.is_control() || matches!(character, '\n' | '\t')).collect()
}

/// Writes a result to standard output, adding no newline.
pub fn print(text: &str) -> io::Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(printable(text).as_bytes())?;
    output.flush()
}

/// Writes a result as indented JSON.
pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(print(&(serde_json::to_string_pretty(value)? + "\n"))?)
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn note(line: &str) {
    writeln!(io::stderr(), "{}", printable(line)).ok();
}

#[cfg(test)]
mod tests {
    #[test]
    fn escape_sequences_lose_their_introducers() {
        assert_eq!(super::printable("a\x1b[2Jb\u{9b}c\r\x07\n\tµ"), "a[2Jbc\n\tµ");
    }
}
