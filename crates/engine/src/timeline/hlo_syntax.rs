//! The text of an HLO instruction: `ROOT %name = shape opcode(operands), attribute=value`.

use crate::proto::xla::{LayoutProto, ShapeProto};
use std::fmt;

/// In the order of XLA's `PrimitiveType`.
pub const ELEMENT_TYPES: &str = "invalid pred s8 s16 s32 s64 u8 u16 u32 u64 f16 f32 f64 tuple opaque c64 bf16 token \
    c128 f8e5m2 f8e4m3fn s4 u4 f8e4m3b11fnuz f8e5m2fnuz f8e4m3fnuz s2 u2 f8e4m3 f8e3m4 s1 u1 f4e2m1fn f8e8m0fnu \
    buffer f6e3m2fn f6e2m3fn";
const TUPLE: i32 = 13;
const MAX_TUPLE_DEPTH: usize = 32;

/// Splits at a separator where it is in no bracket and no string.
pub fn split_outside(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let (text, mut depth, mut is_quoted, mut is_escaped) = (rest?, 0_usize, false, false);
        let end = text.bytes().position(|byte| {
            match byte {
                _ if std::mem::take(&mut is_escaped) => {}
                b'\\' => is_escaped = is_quoted,
                b'"' => is_quoted = !is_quoted,
                _ if is_quoted => {}
                _ if byte == separator && depth == 0 => return true,
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            false
        });
        rest = end.map(|end| &text[end + 1..]);
        Some(&text[..end.unwrap_or(text.len())])
    })
}

/// Long lists have `/*index=5*/` before every fifth item.
fn items(list: &str) -> impl Iterator<Item = &str> {
    split_outside(list, b',')
        .map(|item| item.rsplit("*/").next().unwrap_or(item).trim())
        .filter(|item| !item.is_empty())
}

pub struct Written<'a> {
    pub is_root: bool,
    pub name: &'a str,
    pub shape: &'a str,
    pub opcode: &'a str,
    /// Each may begin with its shape. For a constant or a parameter, its value or its number.
    pub arguments: Vec<&'a str>,
    pub attributes: Vec<&'a str>,
}

impl<'a> Written<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (left, right) = text.trim().split_once(" = ")?;
        let shape = split_outside(right, b' ').next()?;
        let mut parts = split_outside(right.get(shape.len() + 1..)?, b',').map(str::trim);
        let (opcode, arguments) = parts.next()?.strip_suffix(')')?.split_once('(')?;
        let name = left.trim_start_matches("ROOT ").trim_start_matches('%');
        let (arguments, attributes) = (items(arguments).collect(), parts.collect());
        Some(Self { is_root: left.starts_with("ROOT "), name, shape, opcode, arguments, attributes })
    }

    pub fn has_operands(&self) -> bool {
        !matches!(self.opcode, "parameter" | "constant")
    }

    pub fn operand_names(&self) -> impl Iterator<Item = &'a str> {
        self.arguments.iter().filter(|_| self.has_operands()).map(|argument| operand_name(argument))
    }
}

pub fn operand_name(argument: &str) -> &str {
    argument.rsplit(' ').next().unwrap_or(argument).trim_start_matches('%')
}

impl fmt::Display for Written<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "%{} = {} {}({})", self.name, self.shape, self.opcode, self.arguments.join(", "))?;
        self.attributes.iter().try_for_each(|attribute| write!(out, ", {attribute}"))
    }
}

/// Tiles and memory spaces are left out.
pub fn parse_shape(text: &str) -> Option<ShapeProto> {
    fn nested(text: &str, depth: usize) -> Option<ShapeProto> {
        if let Some(inside) = text.strip_prefix('(').filter(|_| depth < MAX_TUPLE_DEPTH) {
            let tuple_shapes =
                items(inside.strip_suffix(')')?).map(|item| nested(item, depth + 1)).collect::<Option<_>>()?;
            return Some(ShapeProto { element_type: TUPLE, tuple_shapes, ..Default::default() });
        }
        let numbers =
            |list: &str| list.split(',').filter_map(|number| number.trim_start_matches("<=").parse().ok()).collect();
        let (element, rest) = text.split_once('[')?;
        let (dimensions, layout) = rest.split_once(']')?;
        Some(ShapeProto {
            element_type: ELEMENT_TYPES.split(' ').position(|known| known == element)? as i32,
            dimensions: numbers(dimensions),
            layout: layout.split(['{', ':', '}']).nth(1).map(|order| LayoutProto { minor_to_major: numbers(order) }),
            ..Default::default()
        })
    }
    nested(text, 0)
}

/// Without padding.
pub fn shape_bytes(shape: &ShapeProto) -> f64 {
    let element = ELEMENT_TYPES.split(' ').nth(shape.element_type as usize).unwrap_or_default();
    let stated = element.split(|letter: char| !letter.is_ascii_digit()).find_map(|digits| digits.parse().ok());
    let bits: f64 = stated.unwrap_or(if element == "pred" { 8.0 } else { 0.0 });
    let own = shape.dimensions.iter().fold(bits / 8.0, |bytes, &size| bytes * size.max(0) as f64);
    own + shape.tuple_shapes.iter().map(shape_bytes).sum::<f64>()
}
