//! An `HloProto`, by itself or in an XSpace.

use super::capture::{Capture, Tables};
use super::stream::Reader;
use super::wire::{fields, number_field, text_field};
use super::{Fault, limits, repair};
use crate::producers::xla::program_id_in;
use crate::proto::{DESCRIPTORS, xla::HloProto};
use crate::timeline::Program;
use prost::Message;

/// `id` overrides the module's own. `None` if it has no module.
pub fn program(id: Option<u64>, bytes: &[u8]) -> Result<Option<Program>, Fault> {
    let Some(module) = HloProto::decode(bytes).map_err(limits::undecodable)?.hlo_module else { return Ok(None) };
    let encoded = text_field(bytes, 1);
    let mut program = Program::new(id.unwrap_or_else(|| number_field(encoded, 5)), module);
    program.entry_id = number_field(encoded, 6) as i64;
    let listed =
        |message, field| fields(message).filter(move |found| found.0 == field).map(|found| found.2).enumerate();
    for (position, computation) in listed(encoded, 3) {
        let parameters = listed(computation, 2).filter(|(_, instruction)| text_field(instruction, 2) == b"parameter");
        program
            .parameter_numbers
            .extend(parameters.map(|(place, it)| ((position, place), number_field(it, 9) as usize)));
    }
    program.assignment = text_field(bytes, 3).into();
    Ok(Some(program))
}

pub async fn read(reader: &mut Reader<'_>, _: &mut Tables, capture: &mut Capture) -> Result<(), Fault> {
    let message = DESCRIPTORS.get_message_by_name("xla.HloProto").expect("it is compiled in");
    let bytes = reader.rest(&limits::MESSAGE_BYTES).await?;
    let start = repair::wire(bytes, &message);
    let kept = start.as_deref().unwrap_or(bytes);
    limits::check_list_entries(kept, &message)?;
    let mut program = program(program_id_in(capture.file.split(".hlo").next().unwrap_or_default()), kept)?;
    // A part of the buffers would give a wrong peak.
    program.iter_mut().filter(|_| start.is_some()).for_each(|program| program.assignment = Box::default());
    capture.programs.extend(program);
    if start.is_some() || capture.programs.is_empty() { Err(Fault::Cut) } else { Ok(()) }
}
