//! How tools that merge the traces of several ranks into one file tell them apart.

use crate::timeline::Arg;

/// The rank as its tool spells it, from `RANK 3 - python`, `[TP01-PP00] 4242`, or the arguments of a slice.
pub fn rank_of_process(name: &str, args: &[Arg]) -> Option<String> {
    let lower = name.to_ascii_lowercase();
    let after_word = lower.match_indices("rank").find_map(|(at, word)| {
        let rest = lower[at + word.len()..].trim_start_matches([' ', '_', '-', '=', ':']);
        rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse::<u32>().ok()
    });
    let in_brackets = || {
        let tag = name.strip_prefix("[TP")?.split_once(']')?.0;
        Some(tag.parse::<u32>().map_or_else(|_| format!("TP{tag}"), |rank| rank.to_string()))
    };
    after_word.map(|rank| rank.to_string()).or_else(in_brackets).or_else(|| Some(Arg::find(args, "rank")?.to_owned()))
}

/// How many ranks the whole job has.
pub fn world_size(host: &crate::timeline::Host) -> Option<i64> {
    serde_json::from_str::<serde_json::Value>(Arg::find(&host.facts, "distributedInfo")?).ok()?["world_size"].as_i64()
}
