//! How names look: shortened to what tells them apart, each in its own colour.

use crate::protocol::COLORS;

const LONG_SIGNATURE: usize = 60;
const MAX_CHARACTERS: usize = 160;

/// FNV-1a. Links store it, so it must never change.
pub fn fingerprint(seed: u32, text: &str) -> u32 {
    text.bytes().fold(seed ^ 0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

pub fn color(name: &str) -> u8 {
    let name = name.strip_prefix("nn.Module: ").unwrap_or(name);
    (fingerprint(0, name) % u32::from(COLORS)) as u8 + 1
}

/// A long C++ signature loses its namespaces. Anything still too long loses its middle.
pub fn shortened(name: &str) -> String {
    let mut short = name.to_owned();
    if name.len() > LONG_SIGNATURE && name.contains("::") && name.contains(['<', '(']) {
        let signature = name.trim_start_matches("void ").replace("(anonymous namespace)::", "");
        let without_namespace = |part: &str| match part.strip_suffix("::") {
            Some(scoped) => scoped.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').to_owned(),
            None => part.to_owned(),
        };
        short = signature.split_inclusive("::").map(without_namespace).collect();
    }
    let head = short.char_indices().nth(MAX_CHARACTERS * 3 / 4);
    match head.zip(short.char_indices().nth_back(MAX_CHARACTERS / 4)) {
        Some(((head, _), (tail, _))) if head < tail => format!("{}…{}", &short[..head], &short[tail..]),
        _ => short,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_keeps_its_functor() {
        let name = "void at::native::(anonymous namespace)::elementwise<4, at::native::CUDAFunctor_add<float> >(int)";
        assert_eq!(shortened(name), "elementwise<4, CUDAFunctor_add<float> >(int)");
        assert_eq!(shortened("aten::addmm"), "aten::addmm");
        assert_eq!(shortened(&"é".repeat(2000)).chars().count(), 162);
    }

    #[test]
    fn fingerprints_are_fnv() {
        assert_eq!(fingerprint(0, "foobar"), 0xbf9c_f968);
    }
}
