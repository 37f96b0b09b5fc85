//! The values in a fragment. Each list is joined by `_`.

use super::Id;
use opscope_engine::timeline::Span;
use opscope_session::protocol::{Fold, FoldKind, SliceKey, Sort};
use std::str::FromStr;

pub trait Spelled: Sized {
    fn write(&self) -> String;
    fn read(text: &str) -> Option<Self>;
}

pub fn joined(values: impl IntoIterator<Item = impl ToString>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join("_")
}

pub fn numbers<T: FromStr>(text: &str) -> Option<Vec<T>> {
    text.split('_').map(|number| number.parse().ok()).collect()
}

pub fn write_all<'a, T: Spelled + 'a>(values: impl IntoIterator<Item = &'a T>) -> String {
    joined(values.into_iter().map(T::write))
}

pub fn read_all<T: Spelled, All: FromIterator<T>>(text: &str) -> Option<All> {
    text.split('_').map(T::read).collect()
}

impl Spelled for Span {
    fn write(&self) -> String {
        joined([self.start, self.end])
    }

    fn read(text: &str) -> Option<Self> {
        if let [start, end] = numbers(text)?[..] { (start < end).then_some(Span { start, end }) } else { None }
    }
}

impl Spelled for SliceKey {
    fn write(&self) -> String {
        let twin = (self.twin > 0).then_some(self.twin.into());
        joined([self.track.into(), self.depth.into(), self.span.start, self.span.end].into_iter().chain(twin))
    }

    fn read(text: &str) -> Option<Self> {
        let numbers = numbers::<i64>(text)?;
        let (&[track, depth, start, end], twin @ ([] | [_])) = numbers.split_first_chunk()? else { return None };
        let twin = twin.first().map_or(0, |&twin| twin as u32);
        Some(Self { track: track as u32, depth: depth as u32, span: Span { start, end }, twin })
    }
}

impl Spelled for Sort {
    fn write(&self) -> String {
        format!("{}{}", if self.is_ascending { "" } else { "-" }, self.column)
    }

    fn read(text: &str) -> Option<Self> {
        Some(Self { column: text.trim_start_matches('-').into(), is_ascending: !text.starts_with('-') })
    }
}

const FOLD_LETTERS: [(FoldKind, char); 3] = [(FoldKind::Open, 'o'), (FoldKind::Closed, 'x'), (FoldKind::Unfolded, 'u')];

impl Spelled for Fold {
    fn write(&self) -> String {
        let namesake = if self.namesake > 0 { format!(".{}", self.namesake) } else { String::new() };
        format!("{}{:x}{namesake}", FOLD_LETTERS[self.kind as usize].1, self.row)
    }

    fn read(text: &str) -> Option<Self> {
        let (kind, rest) =
            FOLD_LETTERS.into_iter().find_map(|(kind, letter)| Some((kind, text.strip_prefix(letter)?)))?;
        let (row, namesake) = rest.split_once('.').unwrap_or((rest, "0"));
        Some(Self { row: u32::from_str_radix(row, 16).ok()?, namesake: namesake.parse().ok()?, kind })
    }
}

impl Spelled for Id {
    fn write(&self) -> String {
        match self {
            Self::Process(number) => format!("p{number}"),
            Self::Track(number) => format!("t{number}"),
            Self::Counter(number) => format!("c{number}"),
        }
    }

    fn read(text: &str) -> Option<Self> {
        match text.split_at_checked(1)? {
            ("p", number) => number.parse().ok().map(Self::Process),
            ("t", number) => number.parse().ok().map(Self::Track),
            ("c", number) => number.parse().ok().map(Self::Counter),
            _ => None,
        }
    }
}
