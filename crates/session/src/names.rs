//! How names look: shortened to what tells them apart, each in its own colour.

use crate::protocol::COLORS;

/// About what the widest row has room for.
const MAX_CHARACTERS: usize = 160;

/// FNV-1a. Links store it, so it must never change.
pub fn fingerprint(seed: u32, text: &str) -> u32 {
    text.bytes().fold(seed ^ 0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

pub fn color(name: &str) -> u8 {
    let name = name.strip_prefix("nn.Module: ").unwrap_or(name);
    (fingerprint(0, name) % u32::from(COLORS)) as u8 + 1
}

/// A Python frame, `torch/nn/module.py(12): call`, loses its folders, which would leave no room for its function.
pub fn shortened(name: &str) -> String {
    let folders = name.find(".py(").and_then(|end| name[..end].rfind('/')).map_or(0, |slash| slash + 1);
    opscope_engine::names::shortened(&name[folders..], MAX_CHARACTERS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_python_frame_keeps_its_file_and_function() {
        assert_eq!(shortened("torch/nn/module.py(12): call"), "module.py(12): call");
        assert_eq!(shortened("dense/MatMul"), "dense/MatMul");
    }

    #[test]
    fn fingerprints_are_fnv() {
        assert_eq!(fingerprint(0, "foobar"), 0xbf9c_f968);
    }
}
