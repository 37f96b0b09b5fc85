//! The outline of a message's text or JSON form, found without parsing it.

/// Each byte, with its offset, that is not white space, in a comment or in a string. A string gives its first quote.
pub fn structure(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut bytes = text.bytes().enumerate();
    std::iter::from_fn(move || {
        loop {
            let (at, byte) = bytes.next()?;
            match byte {
                b'#' => _ = bytes.find(|&(_, byte)| byte == b'\n'),
                b'"' | b'\'' => {
                    while bytes.find(|&(_, next)| next == byte || next == b'\\').is_some_and(|(_, next)| next != byte) {
                        bytes.next();
                    }
                    return Some((at, byte));
                }
                _ if byte.is_ascii_whitespace() => {}
                _ => return Some((at, byte)),
            }
        }
    })
}

/// The top-level fields of a text form that hold a message, a string or `true`. It ends where the text is no such form.
pub fn top_level_fields(text: &str) -> Vec<String> {
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_.+-".contains(&byte);
    let word_at = |at: usize| &text[at..at + text.as_bytes()[at..].iter().take_while(|&&b| is_in_word(b)).count()];
    let (mut fields, mut depth, mut word, mut word_end) = (Vec::new(), 0_usize, "", 0);
    for (at, byte) in structure(text) {
        if depth == 0 && at >= word_end {
            let next = if is_in_word(byte) { word_at(at) } else { "" };
            if b"{<\"'".contains(&byte) || next == "true" {
                fields.push(word.to_owned());
            } else if next.is_empty() && !b":;,[]".contains(&byte) {
                break;
            }
            if byte != b':' {
                (word, word_end) = (next, at + next.len());
            }
        }
        depth = (depth + usize::from(b"{<".contains(&byte))).saturating_sub(usize::from(b"}>".contains(&byte)));
    }
    fields
}
