#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use opscope_engine::profile::Format;

fuzz_target!(|bytes: &[u8]| -> Corpus { opscope_fuzz::open_and_query(bytes, &[Format::Perfetto]) });
