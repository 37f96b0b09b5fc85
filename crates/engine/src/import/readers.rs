//! The formats that are streamed into a timeline, each with its module.

use super::Fault;
use super::capture::{Capture, Tables};
use super::stream::Reader;
use crate::profile::Format;

macro_rules! define_readers {
    ($($(#[$doc:meta])* $variant:ident $name:literal $title:literal $(message $message:literal)?
        $(, read by $module:ident $(told by $test:ident)?)?;)*) => {
        /// The format that knows these first bytes as its own.
        pub fn recognise(head: &[u8]) -> Option<Format> {
            $($($(if super::$module::$test(head) {
                return Some(Format::$variant);
            })?)?)*
            None
        }

        /// `None` for a format that is decoded whole.
        pub async fn read(
            format: Format,
            reader: &mut Reader<'_>,
            tables: &mut Tables,
            capture: &mut Capture,
        ) -> Option<Result<(), Fault>> {
            match format {
                $($(Format::$variant => Some(super::$module::read(reader, tables, capture).await),)?)*
                _ => None,
            }
        }
    };
}

crate::formats::with_formats!(define_readers);
