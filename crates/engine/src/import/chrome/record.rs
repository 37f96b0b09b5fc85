//! An event's arguments as they are stored: as the file has them, or as a template's number and the numbers that differ.

use super::json::Scanner;
use super::pattern::{Gap, Number};
use crate::bytes::NUMBER_BYTES;
use crate::timeline::{Arg, ArgsCodec};
use std::cell::{OnceCell, RefCell};

/// What begins a record that has a template. Any other begins with a brace.
const TEMPLATE_MARK: u8 = 0;
/// The mark, and the template's number.
const HEAD_BYTES: usize = 3;
/// An event with more numbers than fit is scanned every time.
const MAX_RECORD_BYTES: usize = 1024;

#[derive(Clone, Copy)]
pub struct Template(u16);

/// The arguments of the first event with some pattern.
struct Example {
    text: Box<[u8]>,
    args: OnceCell<Vec<Arg>>,
    /// Which of them are numbers that change.
    gaps: Vec<usize>,
}

#[derive(Default)]
pub struct JsonArgs {
    examples: RefCell<Vec<Example>>,
}

impl JsonArgs {
    pub fn add_template(&self, args: &[u8], gaps: &[Gap]) -> Template {
        let gaps = gaps.iter().filter(|gap| matches!(gap.number, Number::Arg(_))).map(|gap| gap.member).collect();
        let mut examples = self.examples.borrow_mut();
        examples.push(Example { text: args.into(), args: OnceCell::new(), gaps });
        Template(examples.len() as u16 - 1)
    }
}

impl ArgsCodec for JsonArgs {
    fn decode(&self, record: &[u8]) -> Vec<Arg> {
        let &[TEMPLATE_MARK, low, high, ref numbers @ ..] = record else { return args_in(record) };
        let example = &self.examples.borrow()[usize::from(u16::from_le_bytes([low, high]))];
        let mut args = example.args.get_or_init(|| args_in(&example.text)).clone();
        let mut rest = numbers;
        for &gap in &example.gaps {
            let (text, after) = rest[1..].split_at(rest[0].into());
            args[gap].value = String::from_utf8_lossy(text).into_owned();
            rest = after;
        }
        args
    }
}

/// The members of an object, or of several end to end, as a begin and its end leave them.
fn args_in(objects: &[u8]) -> Vec<Arg> {
    let (mut scanner, mut args) = (Scanner::new(objects), Vec::new());
    while scanner.expect(b'{').is_ok() {
        while let Ok(Some(key)) = scanner.next_key()
            && let Ok(value) = scanner.value_text()
        {
            args.push(Arg { name: key.text(), value });
        }
    }
    args
}

/// A record with a template, in the making. Each number is its length and its text.
pub struct Numbers {
    bytes: [u8; MAX_RECORD_BYTES],
    len: usize,
}

impl Default for Numbers {
    fn default() -> Self {
        Self { bytes: [TEMPLATE_MARK; MAX_RECORD_BYTES], len: HEAD_BYTES }
    }
}

impl Numbers {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = HEAD_BYTES;
    }

    /// Adds the first `len` of `text`, if there is room. In WebAssembly, a copy of unknown length is a slow call.
    #[inline(always)]
    pub fn add(&mut self, text: &[u8; NUMBER_BYTES], len: usize) -> Option<()> {
        let [length, room @ ..] = self.bytes.get_mut(self.len..)?.first_chunk_mut::<{ 1 + NUMBER_BYTES }>()?;
        (*length, *room) = (len as u8, *text);
        self.len += 1 + len;
        Some(())
    }

    /// Bytes that begin with the record, and its length.
    #[inline(always)]
    pub fn record(&mut self, Template(number): Template) -> (&[u8], usize) {
        [self.bytes[1], self.bytes[2]] = number.to_le_bytes();
        (&self.bytes, self.len)
    }
}
