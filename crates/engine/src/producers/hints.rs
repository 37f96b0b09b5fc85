//! The few arguments that say what a slice is. They have the same names in every timeline format.

use super::onnx::KERNEL_TIME;
use super::tensorflow::{UNKNOWN, is_framework_op, is_iterator};
use crate::profile::{StrId, Strings};
use crate::timeline::Label;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hint {
    Correlation,
    /// What an autograd node shares with its forward op.
    Sequence,
    /// The type of one of ONNX's nodes.
    NodeType,
    Step,
    /// The framework op, or text that may be one.
    FrameworkOp,
    /// The name before the producer shortened it: a framework op, or an HLO instruction.
    LongName,
    /// A path without its type, or any other name at all.
    Name,
    OpType,
    HloOp,
    HloCategory,
    Program,
    ProgramId,
    Source,
    SourceStack,
    Flops,
    ModelFlops,
    Bytes,
}

impl Hint {
    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"correlation" | b"correlation_id" | b"corr_id" => Self::Correlation,
            b"Sequence number" => Self::Sequence,
            b"op_name" => Self::NodeType,
            b"step_num" => Self::Step,
            b"tf_op" | b"level 0" => Self::FrameworkOp,
            b"long_name" | b"long name" => Self::LongName,
            b"name" => Self::Name,
            b"op" => Self::OpType,
            b"hlo_op" => Self::HloOp,
            b"hlo_category" => Self::HloCategory,
            b"hlo_module" => Self::Program,
            b"program_id" => Self::ProgramId,
            b"source" => Self::Source,
            b"source_stack" => Self::SourceStack,
            b"flops" => Self::Flops,
            b"model_flops" => Self::ModelFlops,
            b"bytes_accessed" => Self::Bytes,
            _ => return None,
        })
    }

    /// Whether it only ties a slice to others, and leaves its label alone.
    pub fn is_tie(self) -> bool {
        matches!(self, Self::Correlation | Self::Sequence)
    }
}

/// Set in [`Described::correlation`] where that is a sequence number.
pub const SEQUENCE: u64 = 1 << 63;

/// A label in the making. Hints can come in any order.
#[derive(Clone, Copy)]
pub struct Described {
    pub label: Label,
    pub correlation: u64,
    name: StrId,
    op_type: StrId,
}

/// A trace that went through a data frame has `7.0` for `7`.
pub fn number_in<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.strip_suffix(".0").unwrap_or(text).parse().ok()
}

/// A slice's [`Described::correlation`] after one more hint that [ties](Hint::is_tie) it.
#[inline(always)]
fn tied(correlation: u64, hint: Hint, number: i128) -> u64 {
    match hint {
        Hint::Correlation => (number as u64).wrapping_add(1) & !SEQUENCE,
        _ if correlation == 0 && (0..=i64::MAX.into()).contains(&number) => number as u64 | SEQUENCE,
        _ => correlation,
    }
}

/// As [`tied`], for the text of a number.
#[inline(never)]
pub fn correlation_with(correlation: u64, hint: Hint, text: &[u8]) -> u64 {
    let number = if text.len() < 19 && text.iter().all(u8::is_ascii_digit) {
        Some(text.iter().fold(0, |number, digit| number * 10 + u64::from(digit - b'0')).into())
    } else {
        str::from_utf8(text).ok().and_then(number_in)
    };
    number.map_or(correlation, |number| tied(correlation, hint, number))
}

impl Described {
    pub fn new(label: Label) -> Self {
        Self { label, correlation: 0, name: StrId::EMPTY, op_type: StrId::EMPTY }
    }

    pub fn take(&mut self, strings: &mut Strings, hint: Hint, value: &[u8]) {
        let Ok(text) = str::from_utf8(value) else { return };
        if let Some(number) = number_in(text) {
            return self.take_number(hint, number);
        }
        let label = &mut self.label;
        let field = match hint {
            // A placeholder that XLA leaves on its GPU kernels.
            Hint::FrameworkOp if text.starts_with("XlaModule") || !text.contains(':') => return,
            Hint::FrameworkOp => &mut label.framework_op,
            Hint::LongName if text.starts_with('%') => &mut label.expression,
            Hint::LongName if is_framework_op(text) => &mut label.framework_op,
            Hint::NodeType => {
                if let Some(node) = strings[label.name].strip_suffix(KERNEL_TIME) {
                    label.framework_op = strings.intern(&format!("{}:{text}", node.trim_start_matches('/')));
                }
                return;
            }
            Hint::Name => &mut self.name,
            Hint::OpType => &mut self.op_type,
            Hint::HloOp => &mut label.hlo_op,
            Hint::HloCategory => &mut label.hlo_category,
            Hint::Program => &mut label.program,
            Hint::Source if label.source_stack == StrId::EMPTY => &mut label.source_stack,
            Hint::SourceStack => &mut label.source_stack,
            _ => return,
        };
        *field = strings.intern(text);
        if matches!(hint, Hint::Name | Hint::OpType | Hint::HloOp) {
            self.join_name(strings);
        }
    }

    #[inline]
    pub fn take_number(&mut self, hint: Hint, number: i128) {
        let amount = i64::try_from(number).ok().filter(|&amount| amount >= 0);
        match hint {
            Hint::Correlation | Hint::Sequence => self.correlation = tied(self.correlation, hint, number),
            Hint::Step => self.label.step = amount,
            Hint::ProgramId => self.label.program_id = Some(number as u64),
            Hint::Flops => self.label.flops = amount,
            Hint::ModelFlops => self.label.flops = self.label.flops.or(amount),
            Hint::Bytes => self.label.bytes = amount,
            _ => {}
        }
    }

    /// `name` is an op's path in TensorFlow 1's timelines, beside `op`, and on XLA's kernels, beside `hlo_op`.
    fn join_name(&mut self, strings: &mut Strings) {
        let (name, op_type) = (&strings[self.name], &strings[self.op_type]);
        let path = if (is_iterator(name) && !op_type.is_empty()) || (op_type == UNKNOWN && is_framework_op(name)) {
            name.to_owned()
        } else if !name.is_empty() && (!op_type.is_empty() || self.label.hlo_op != StrId::EMPTY) {
            format!("{}:{op_type}", name.split(':').next().unwrap_or(name))
        } else {
            return;
        };
        self.label.framework_op = strings.intern(&path);
    }
}
