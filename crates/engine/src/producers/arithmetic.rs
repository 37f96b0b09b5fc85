//! The sizes and FLOPs of tensors, whoever states their shapes.

pub fn elements(dimensions: &[i64]) -> f64 {
    dimensions.iter().map(|&size| size as f64).product()
}

/// Each element of the output takes one slice of the filter, that of its own feature.
pub fn convolution_flops(output_elements: f64, filter: &[i64], feature_dimension: usize) -> Option<f64> {
    Some(2.0 * output_elements * elements(filter) / *filter.get(feature_dimension)? as f64)
}

/// The size of one element, from a type's name in HLO (`bf16`) or in PyTorch (`c10::BFloat16`).
/// `None` for one that is unknown.
pub fn element_bytes(type_name: &str) -> Option<f64> {
    let name = type_name.rsplit(':').next().unwrap_or(type_name);
    let bits = name.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse::<f64>().ok());
    Some(match name {
        "double" | "long int" | "long" => 8.0,
        // Old traces state no types.
        "float" | "int" | "unsigned int" | "" => 4.0,
        "Half" | "short int" => 2.0,
        "pred" | "bool" | "signed char" | "unsigned char" => 1.0,
        // PyTorch counts a pair of 4-bit floats as one element.
        _ if name.ends_with("_x2") => 1.0,
        // `type40` is how a number that XLA has since added is spelled.
        _ if name.starts_with("type") => return None,
        _ => bits? / 8.0,
    })
}

/// From a type's name, as for [`element_bytes`].
pub fn precision(type_name: &str) -> Option<super::Precision> {
    use super::Precision::*;
    Some(match element_bytes(type_name).filter(|_| !type_name.is_empty())? {
        _ if type_name.ends_with("_x2") => Nibble,
        8.0.. => Double,
        4.0.. => Single,
        2.0.. => Half,
        0.75.. => Byte,
        _ => Nibble,
    })
}
