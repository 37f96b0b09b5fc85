//! The marks that vLLM and SGLang put around each forward pass.

use super::{Batch, Evidence, Named, Phase, Producer};
use crate::timeline::Role;

pub struct Serving;

impl Producer for Serving {
    fn name(&self) -> &'static str {
        "a serving engine"
    }

    fn wrote(&self, evidence: &Evidence) -> bool {
        evidence.names().any(|name| batch(name).is_some())
    }

    fn role(&self, slice: &Named) -> Option<Role> {
        (batch(slice.name()).is_some() && !slice.is_in(&["gpu_user_annotation"])).then_some(Role::Step)
    }

    fn row_name<'a>(&self, role: Role, title: &'a str) -> Option<&'a str> {
        (role == Role::Step).then(|| batch(title)).flatten().map(|batch| batch.phase.name())
    }

    fn batch(&self, title: &str) -> Option<Batch> {
        batch(title)
    }
}

fn leading_number(text: &str) -> Option<u64> {
    text[..text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len())].parse().ok()
}

fn batch(name: &str) -> Option<Batch> {
    name.strip_prefix("step[").and_then(of_sglang).or_else(|| of_vllm(name.strip_prefix("execute_")?))
}

/// `DECODE bs=31]` or `EXTEND bs=2 toks=512]`
fn of_sglang(rest: &str) -> Option<Batch> {
    let value = |key| leading_number(rest.split_once(key)?.1);
    let requests = value(" bs=")?;
    let phase = match rest.split(' ').next()? {
        "EXTEND" | "PREFILL" | "SPLIT_PREFILL" | "DRAFT_EXTEND" => Phase::Prefill,
        "MIXED" => Phase::Mixed,
        _ => Phase::Decode,
    };
    Some(Batch { phase, requests, tokens: value(" toks=").or(rest.starts_with("DECODE").then_some(requests)) })
}

/// `context_1(888)_generation_4(4)`: requests, with their tokens in brackets. More can follow those, or `sq` lead them.
fn of_vllm(rest: &str) -> Option<Batch> {
    let part = |key| {
        let (requests, within) = rest.split_once(key)?.1.split_once('(')?;
        Some((requests.parse::<u64>().ok()?, leading_number(within.trim_start_matches("sq"))?))
    };
    let (context, generation) = (part("context_")?, part("generation_")?);
    let phase = match (context.0, generation.0) {
        (0, _) => Phase::Decode,
        (_, 0) => Phase::Prefill,
        _ => Phase::Mixed,
    };
    Some(Batch { phase, requests: context.0.saturating_add(generation.0), tokens: context.1.checked_add(generation.1) })
}
