//! prost-reflect's text parser rejects unknown fields and recurses without limit. This pass guards it from both.

use super::FormError;
use prost_reflect::MessageDescriptor;

/// As deep as the wire decoder goes.
const MAX_NESTING: usize = 100;

/// `text` without the fields that `message` does not declare.
pub(super) fn known_fields(message: &MessageDescriptor, text: &str) -> Result<String, FormError> {
    let mut pruner = Pruner { text, at: 0, kept: String::new(), copied_to: 0 };
    match pruner.fields(Some(message), None, 0) {
        Ok(()) => Ok(pruner.kept + &text[pruner.copied_to..]),
        Err(cause) => {
            let line = 1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..pruner.at]).count();
            Err(FormError::new(format_args!("line {line}: {cause}")))
        }
    }
}

struct Pruner<'a> {
    text: &'a str,
    at: usize,
    /// What is left of `text[..copied_to]`.
    kept: String,
    copied_to: usize,
}

type Step = Result<(), &'static str>;

impl<'a> Pruner<'a> {
    /// `message` is `None` within an unknown field, which goes as a whole.
    fn fields(&mut self, message: Option<&MessageDescriptor>, closer: Option<u8>, depth: usize) -> Step {
        if depth > MAX_NESTING {
            return Err("messages nest more than 100 deep");
        }
        while self.peek() != closer {
            let start = self.at;
            let name = self.field_name()?;
            let field = message.and_then(|message| message.get_field_by_name(name));
            let kind = field.as_ref().map(|field| field.kind());
            self.eat(b':');
            self.values(kind.as_ref().and_then(|kind| kind.as_message()), depth)?;
            let _ = self.eat(b',') || self.eat(b';');
            if message.is_some() && field.is_none() {
                self.kept.push_str(&self.text[self.copied_to..start]);
                self.kept.push(' ');
                self.copied_to = self.at;
            }
        }
        self.at += usize::from(closer.is_some());
        Ok(())
    }

    fn field_name(&mut self) -> Result<&'a str, &'static str> {
        match self.peek() {
            None => Err("the text ends within a message"),
            Some(b'[') => {
                self.at += self.text[self.at..].find(']').ok_or("expected `]`")? + 1;
                Ok("")
            }
            Some(_) => self.word().ok_or("expected a field name"),
        }
    }

    fn values(&mut self, message: Option<&MessageDescriptor>, depth: usize) -> Step {
        if !self.eat(b'[') {
            return self.value(message, depth);
        }
        while !self.eat(b']') {
            self.value(message, depth)?;
            self.eat(b',');
        }
        Ok(())
    }

    fn value(&mut self, message: Option<&MessageDescriptor>, depth: usize) -> Step {
        if self.eat(b'{') {
            self.fields(message, Some(b'}'), depth + 1)
        } else if self.eat(b'<') {
            self.fields(message, Some(b'>'), depth + 1)
        } else if matches!(self.peek(), Some(b'"' | b'\'')) {
            self.strings()
        } else {
            self.eat(b'-');
            self.word().map(drop).ok_or("expected a value")
        }
    }

    /// Adjacent strings are one value.
    fn strings(&mut self) -> Step {
        while let Some(quote @ (b'"' | b'\'')) = self.peek() {
            let mut end = self.at + 1;
            loop {
                let rest = self.text.as_bytes().get(end..).unwrap_or_default();
                let found = memchr::memchr2(quote, b'\\', rest).ok_or("a string is not closed")?;
                end += found + 1;
                if rest[found] == quote {
                    break;
                }
                end += 1;
            }
            self.at = end;
        }
        Ok(())
    }

    fn word(&mut self) -> Option<&'a str> {
        self.peek()?;
        let rest = &self.text[self.at..];
        let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.+-".contains(byte)).count();
        self.at += length;
        (length > 0).then(|| &rest[..length])
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    /// The next byte that is neither space nor comment.
    fn peek(&mut self) -> Option<u8> {
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            self.at += match *rest.first()? {
                b'#' => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                b' ' | b'\t'..=b'\r' => 1,
                byte => return Some(byte),
            };
        }
    }
}
