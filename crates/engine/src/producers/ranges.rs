//! The ranges that a program names with NVTX or ROCTx.

use super::{Evidence, Named, Producer};
use crate::profile::Strings;
use crate::timeline::{Label, Role};

const CATEGORIES: [&str; 2] = ["nvtx", "marker_api"];

pub struct Ranges;

/// For `step 12`, `Iteration_3` or `train_step`: what follows the word.
fn after_step_word(name: &str) -> Option<&str> {
    const WORDS: [&str; 7] = ["step", "iter", "iteration", "trainstep", "trainingstep", "trainiter", "profilerstep"];
    let word = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let plain = word.to_ascii_lowercase().replace([' ', '_', '-', '#', ':', '='], "");
    WORDS.contains(&&*plain).then(|| &name[word.len()..])
}

/// The name, category and arguments of a range. PyTorch's `emit_nvtx` writes `aten::mm, seq = 7, op_id = 9`.
pub fn parts(text: &str) -> (&str, &'static str, Vec<(&str, &str)>) {
    const KEYS: [(&str, &str); 4] = [
        (", seq = ", "Sequence number"),
        (", op_id = ", "op_id"),
        (", sizes = ", "Input Dims"),
        (", input_op_ids = ", "input_op_ids"),
    ];
    let mut found: Vec<_> = KEYS.iter().filter_map(|&(key, name)| Some((text.find(key)?, key.len(), name))).collect();
    found.sort_unstable();
    let ends = found.iter().skip(1).map(|next| next.0).chain([text.len()]);
    let args = found
        .iter()
        .zip(ends)
        .map(|(&(at, len, name), end)| (name, text.get(at + len..end).unwrap_or_default()))
        .collect();
    let name = &text[..found.first().map_or(text.len(), |first| first.0)];
    let is_node = name.starts_with("autograd::")
        || name.trim_end_matches(|letter: char| letter.is_ascii_digit()).ends_with("Backward");
    let is_op =
        !found.is_empty() && (is_node || (name.contains("::") && !name.contains(' ') && !name.starts_with("FSDP")));
    (name, if is_op { "cpu_op" } else { CATEGORIES[0] }, args)
}

impl Producer for Ranges {
    fn name(&self) -> &'static str {
        "NVTX or ROCTx"
    }

    fn wrote(&self, evidence: &Evidence) -> bool {
        evidence.has_category(&CATEGORIES)
    }

    fn complete(&self, label: &mut Label, strings: &mut Strings) {
        if CATEGORIES.contains(&&strings[label.category]) {
            label.step = label.step.or_else(|| after_step_word(&strings[label.name])?.parse().ok());
        }
    }

    fn role(&self, slice: &Named) -> Option<Role> {
        let role = || if after_step_word(slice.name()).is_some() { Role::Step } else { Role::Annotation };
        CATEGORIES.contains(&&slice.strings[slice.label.category]).then(role)
    }
}
