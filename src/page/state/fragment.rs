//! The state as a URL fragment. Links, saved reports and presets all store this form, so its keys never change.

use super::{State, Tab};
use opscope_engine::options::{Field, FieldKind};
use opscope_engine::query::Source;
use opscope_engine::timeline::{Span, TrackId};
use opscope_engine::tree::View;
use opscope_session::protocol::{Pick, Query, RowKey, SliceKey, Sort};

const VERSION: u32 = 1;

fn joined(numbers: &[i64]) -> String {
    numbers.iter().map(i64::to_string).collect::<Vec<_>>().join("_")
}

fn numbers(text: &str) -> Option<Vec<i64>> {
    text.split('_').map(|number| number.parse().ok()).collect()
}

fn span(text: &str) -> Option<Span> {
    if let [start, end] = numbers(text)?[..] { (start < end).then_some(Span { start, end }) } else { None }
}

impl State {
    /// Only what differs from the default.
    pub fn entries(&self) -> Vec<(&'static str, String)> {
        let query = &self.query;
        let ends = |span: Span| joined(&[span.start, span.end]);
        let tracks: Vec<_> = query.selection.tracks.iter().map(|track| track.index() as i64).collect();
        let (row, slice) = match &self.pick {
            Some(Pick::Row(row)) => (Some(row), None),
            Some(Pick::Slice(slice)) => (None, Some(slice)),
            None => (None, None),
        };
        let optional = [
            ("run", self.run.clone()),
            ("tab", (self.tab != Tab::default()).then(|| self.tab.name().into())),
            ("view", query.view.map(|view| view.name().into())),
            ("source", query.source.map(|source| source.name().into())),
            ("bottom_up", query.is_bottom_up.then(|| "1".into())),
            (
                "sort",
                query.sort.as_ref().map(|sort| format!("{}{}", if sort.is_ascending { "" } else { "-" }, sort.column)),
            ),
            ("range", query.selection.span.map(ends)),
            ("tracks", (!tracks.is_empty()).then(|| joined(&tracks))),
            ("at", self.viewport.map(ends)),
            ("row", row.map(|row| row.name.clone())),
            ("lineage", row.filter(|row| row.lineage != 0).map(|row| row.lineage.to_string())),
            ("slice", slice.map(|key| joined(&[key.track.into(), key.depth.into(), key.span.start, key.span.end]))),
            ("peak_flops", self.peaks.flops_per_second.map(|peak| peak.to_string())),
            ("peak_bandwidth", self.peaks.bytes_per_second.map(|peak| peak.to_string())),
        ];
        let mut entries: Vec<_> = optional.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
        for field in query.options.differences(&Query::default().options) {
            // An empty list is one empty value.
            let values =
                Some(query.options.get(field)).filter(|values| !values.is_empty()).unwrap_or(vec![String::new()]);
            entries.extend(values.into_iter().map(|value| (field.name(), value)));
        }
        entries
    }

    pub fn to_fragment(&self) -> String {
        let mut fragment = form_urlencoded::Serializer::new(String::new());
        fragment.append_pair("v", &VERSION.to_string()).extend_pairs(self.entries()).finish()
    }

    /// Also returns a message if some of it could not be used.
    pub fn from_fragment(fragment: &str) -> (Self, Option<String>) {
        let entries: Vec<_> =
            form_urlencoded::parse(fragment.trim_start_matches('#').as_bytes()).into_owned().collect();
        let mut state = Self::default();
        let mut unused = Vec::new();
        for (key, value) in &entries {
            let values: Vec<_> = entries.iter().filter(|entry| entry.0 == *key).map(|entry| entry.1.clone()).collect();
            let outcome = match Field::from_name(key) {
                Some(field) if field.kind() == FieldKind::List && values == [""] => {
                    state.query.options.set(field, &[]).ok()
                }
                Some(field) => state.query.options.set(field, &values).ok(),
                None => state.set(key, value),
            };
            unused.extend(outcome.is_none().then(|| format!("{key}={value}")));
        }
        let message =
            format!("Some of the link was not understood. It may be from a newer opscope: {}", unused.join(", "));
        (state, (!unused.is_empty()).then_some(message))
    }

    fn set(&mut self, key: &str, value: &str) -> Option<()> {
        let query = &mut self.query;
        match (key, &mut self.pick) {
            ("v", _) => _ = value.parse().ok().filter(|version| (1..=VERSION).contains(version))?,
            ("run", _) => self.run = Some(value.into()),
            ("tab", _) => self.tab = Tab::all().find(|tab| tab.name() == value)?,
            ("view", _) => query.view = Some(View::from_name(value)?),
            ("source", _) => query.source = Some(Source::from_name(value)?),
            ("bottom_up", _) => query.is_bottom_up = value == "1",
            ("sort", _) => {
                query.sort =
                    Some(Sort { column: value.trim_start_matches('-').into(), is_ascending: !value.starts_with('-') })
            }
            ("range", _) => query.selection.span = Some(span(value)?),
            ("tracks", _) => {
                query.selection.tracks = numbers(value)?.into_iter().map(|track| TrackId::new(track as usize)).collect()
            }
            ("at", _) => self.viewport = Some(span(value)?),
            ("row", pick) => *pick = Some(Pick::Row(RowKey { name: value.into(), lineage: 0 })),
            ("lineage", Some(Pick::Row(row))) => row.lineage = value.parse().ok()?,
            ("slice", pick) => {
                let [track, depth, start, end] = numbers(value)?[..] else { return None };
                *pick =
                    Some(Pick::Slice(SliceKey { track: track as u32, depth: depth as u32, span: Span { start, end } }));
            }
            ("peak_flops", _) => self.peaks.flops_per_second = Some(value.parse().ok().filter(|&peak| peak > 0.0)?),
            ("peak_bandwidth", _) => self.peaks.bytes_per_second = Some(value.parse().ok().filter(|&peak| peak > 0.0)?),
            _ => return None,
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every key of version 1. Later releases must read it the same.
    const VERSION_1: &str = "v=1&run=logs%2Fa&tab=roofline&view=calls&source=timeline&bottom_up=1&sort=-count&range=5_9\
        &tracks=0_3&at=-2_40&row=a%26b&lineage=7&peak_flops=1000&peak_bandwidth=2.5&max_depth=3&min_micros=10\
        &start_name_regexes=&show_name_regexes=a%7B1%2C2%7D&show_name_regexes=b&account_displayed_op_only=true";

    #[test]
    fn a_version_1_link_opens_whole() {
        let (state, problem) = State::from_fragment(VERSION_1);
        assert_eq!(problem, None);
        assert_eq!(state.query.options.show_name_regexes, ["a{1,2}", "b"]);
        assert_eq!(state.query.options.start_name_regexes, [""; 0]);
        assert_eq!(state.pick, Some(Pick::Row(RowKey { name: "a&b".into(), lineage: 7 })));
        assert_eq!(state.viewport, Some(Span { start: -2, end: 40 }));
        assert_eq!(state.to_fragment(), VERSION_1);
        assert_eq!(State::from_fragment("#v=1&slice=1_2_3_3").0.to_fragment(), "v=1&slice=1_2_3_3");
    }

    #[test]
    fn what_cannot_be_used_is_named_and_the_rest_is_kept() {
        let (state, problem) = State::from_fragment("v=2&min_micros=soon&max_depth=4&at=9_1");
        assert_eq!(state.to_fragment(), "v=1&max_depth=4");
        assert!(problem.unwrap().ends_with("v=2, min_micros=soon, at=9_1"));
    }
}
