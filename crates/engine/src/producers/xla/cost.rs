//! The FLOPs and bytes of an instruction, from its shapes.

use crate::producers::Cost;
use crate::producers::arithmetic::{convolution_flops, element_bytes, elements};
use crate::proto::xla::ShapeProto;
use crate::timeline::{Instruction, shape_text};

pub fn cost(instruction: Instruction) -> Option<Cost> {
    let flops = instruction.fused().chain([instruction]).filter_map(flops).sum();
    let arrays = instruction.operands().chain([instruction]).filter_map(result);
    let size =
        |shape: &ShapeProto| Some(elements(&shape.dimensions) * element_bytes(shape_text(shape).split('[').next()?)?);
    Cost { flops, bytes: arrays.map(size).sum::<Option<_>>().unwrap_or(0.0) }.checked()
}

/// A library call returns its result and then scratch space.
fn result(instruction: Instruction<'_>) -> Option<&ShapeProto> {
    let shape = instruction.proto.shape.as_ref()?;
    Some(shape.tuple_shapes.first().unwrap_or(shape))
}

fn flops(instruction: Instruction) -> Option<f64> {
    let (proto, output) = (instruction.proto, &result(instruction)?.dimensions);
    let operand = |position| Some(&result(instruction.operands().nth(position)?)?.dimensions);
    let target = proto.custom_call_target.to_lowercase();
    if let Some(numbers) = &proto.convolution_dimension_numbers {
        let (output, filter) = match () {
            _ if target.contains("backwardinput") => (operand(0)?, operand(1)?),
            _ if target.contains("backwardfilter") => (operand(1)?, output),
            _ => (output, operand(1)?),
        };
        return convolution_flops(elements(output), filter, numbers.kernel_output_feature_dimension.try_into().ok()?);
    }
    let left = operand(0)?;
    let contracted = match &proto.dot_dimension_numbers {
        Some(numbers) => numbers.lhs_contracting_dimensions.clone(),
        None if target.contains("gemm") || target.contains("matmul") => contracted_in(&proto.backend_config)?,
        None => return None,
    };
    let sizes = contracted.into_iter().map(|dimension| left.get(usize::try_from(dimension).ok()?).copied());
    Some(2.0 * elements(output) * elements(&sizes.collect::<Option<Vec<_>>>()?))
}

/// A cuBLAS call has its dimensions in JSON, where protobuf writes 64-bit numbers as strings.
fn contracted_in(backend_config: &[u8]) -> Option<Vec<i64>> {
    let config: serde_json::Value = serde_json::from_slice(backend_config).ok()?;
    let gemm = config.get("gemm_backend_config").unwrap_or(&config);
    let dimensions = gemm["dot_dimension_numbers"]["lhs_contracting_dimensions"].as_array()?;
    dimensions.iter().map(|dimension| dimension.as_str()?.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{proto::text_to_wire, timeline::Program};
    use prost::Message;

    /// The cost of an instruction over two `bf16` operands.
    fn cost_of([left, right, output]: [&str; 3], attributes: &str) -> Option<(f64, f64)> {
        let shape = |dimensions| format!("shape {{ element_type: 16 dimensions: [{dimensions}] }}");
        let (left, right, output) = (shape(left), shape(right), shape(output));
        let text = format!(
            "computations {{ instructions {{ id: 1 {left} }} instructions {{ id: 2 {right} }}
                instructions {{ name: 'op' operand_ids: [1, 2] {output} {attributes} }} }}"
        );
        let module = Message::decode(&text_to_wire("xla.HloModuleProto", &text).unwrap()[..]).unwrap();
        cost(Program::new(1, module).instruction("op")?).map(|cost| (cost.flops, cost.bytes))
    }

    #[test]
    fn narrow_types_take_a_part_of_a_byte() {
        let shape = |element_type| ShapeProto { element_type, dimensions: vec![8], ..ShapeProto::default() };
        assert_eq!([32, 33, 99].map(|number| shape_text(&shape(number))), ["f4e2m1fn[8]", "f8e8m0fnu[8]", "type99[8]"]);
        let names = ["f4e2m1fn", "f8e8m0fnu", "s2", "c10::Float4_e2m1fn_x2", "type99"];
        assert_eq!(names.map(element_bytes), [Some(0.5), Some(1.0), Some(0.25), Some(1.0), None]);
    }

    #[test]
    fn products_and_convolutions_are_counted() {
        let batched = ["7, 3, 5", "7, 5, 2", "7, 3, 2"];
        let product = Some((2.0 * 42.0 * 5.0, 2.0 * (105.0 + 70.0 + 42.0)));
        assert_eq!(cost_of(batched, "dot_dimension_numbers { lhs_contracting_dimensions: 2 }"), product);
        let config = r#"{"gemm_backend_config": {"dot_dimension_numbers": {"lhs_contracting_dimensions": ["2"]}}}"#;
        assert_eq!(
            cost_of(batched, &format!("custom_call_target: '__cublas$gemm' backend_config: '{config}'")),
            product
        );
        assert_eq!(cost_of(batched, "dot_dimension_numbers { lhs_contracting_dimensions: 9 }"), None);
        assert_eq!(cost_of(batched, "opcode: 'add'"), None);

        let (input, filter, output) = ("1, 3, 8, 8", "4, 3, 3, 3", "1, 4, 6, 6");
        for (shapes, direction) in [
            ([input, filter, output], "Forward"),
            ([output, filter, input], "BackwardInput"),
            ([input, output, filter], "BackwardFilter"),
        ] {
            let attributes =
                format!("custom_call_target: '__cudnn$conv{direction}' convolution_dimension_numbers {{}}");
            assert_eq!(cost_of(shapes, &attributes), Some((2.0 * 144.0 * 27.0, 2.0 * (192.0 + 108.0 + 144.0))));
        }
    }
}
