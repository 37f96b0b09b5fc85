//! An event that repeats an earlier one but for its numbers is not scanned. That may change nothing that is read.

use super::files::*;
use super::structures::seeded;
use opscope_engine::import::open_bytes;
use opscope_engine::timeline::{Arg, SliceId};
use proptest::prelude::*;
use proptest::sample::select;

/// Each `@` stands for a value that changes.
const EVENTS: &[&[u8]] = &[
    br#""ph":"X","cat":"cpu_op","name":"aten::mm","tid":1,"ts":@,"dur":@,"args":{"Sequence number":@,"Dims":[[8]]}"#,
    br#""ph":"X","cat":"cpu_op","name":"MmBackward0","tid":2,"ts":@,"dur":@,"args":{"Sequence number":@}"#,
    br#""ph":"X","cat":"python_function","name":"nn.Module: Linear_0","tid":1,"ts":@,"dur":@,"args":{}"#,
    br#""ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","tid":1,"ts":@,"dur":@,"args":{"correlation":@}"#,
    br#""args": {"a": @ , "correlation": "@", "flops": @}, "ph": "X", "cat": "kernel", "pid": 7, "dur": @, "ts": @ "#,
    br#""ph":"X","name":"on any thread","tid":@,"ts":@,"dur":@"#,
    br#""ph":"X","name":"without a duration","ts":@"#,
    br#""ph":"X","name":"twice","ts":@,"ts":@,"dur":@,"args":{"a":@},"args":{"b":@,"b":@}"#,
    br#""ph":"X","name":"a "bare" quote","ts":@,"dur":@"#,
    br#""ph":"X","name":"bound","tid":1,"ts":@,"dur":@,"bind_id":@,"flow_out":true"#,
    br#""ph":"X","name":"bound","tid":2,"ts":@,"dur":@,"bind_id":@"#,
    b"\"ph\":\"X\",\"name\":\"not \xff UTF-8\",\"ts\":@,\"dur\":@",
    br#""ph":"i","name":"instant","ts":@,"dur":@,"args":{"Bytes":@}"#,
    br#""ph":"s","name":"flow","tid":1,"id":@,"ts":@"#,
    br#""ph":"f","name":"flow","tid":2,"id":@,"ts":@"#,
    br#""ph":"f","name":"flow","tid":2,"id2":{"global":@},"ts":@"#,
    br#""ph":"t","name":"flow","tid":1,"ts":@"#,
    br#""ph":"B","name":"never ended","tid":3,"ts":@,"args":{"a":@}"#,
];
const ODD_VALUES: &[&str] =
    &["-1", "2.0", "1.5", "1e1", "-", "1/2", "null", "NaN", "[1]", "", "1.0000000000000000000000000000000001"];

fn event() -> impl Strategy<Value = Vec<u8>> {
    let value =
        prop_oneof![30 => (0..12_u8).prop_map(|number| number.to_string()), 1 => select(ODD_VALUES).prop_map_into()];
    (select(EVENTS), prop::collection::vec(value, 7)).prop_map(|(event, values)| {
        let mut pieces = event.split(|&byte| byte == b'@');
        let mut text = pieces.next().unwrap().to_vec();
        for (piece, value) in pieces.zip(values) {
            text.extend([value.as_bytes(), piece].concat());
        }
        text
    })
}

/// A key that means nothing makes the events all differ, or only as long as if they did.
fn file(events: &[Vec<u8>], may_repeat: bool) -> Vec<u8> {
    let mut text = b"[".to_vec();
    for (index, event) in events.iter().enumerate() {
        text.extend(format!(r#"{{"key {:05}":true,"#, if may_repeat { 0 } else { index }).bytes());
        text.extend([&event[..], b"},\n"].concat());
    }
    text
}

fn contents(file: &[u8]) -> Vec<String> {
    let profile = open(file);
    let timeline = &profile.timeline;
    let described = |slice| {
        let call = timeline.call_of(slice);
        format!("{:?} {call:?} {:?} {:?}", timeline.span_of(slice), timeline.label(call), timeline.args_of(slice))
    };
    let rest = format!("{:?} {:?} {:?}", tracks(&profile), timeline.arrows(), profile.notices);
    slice_ids(&profile).map(described).chain([rest]).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..seeded() })]

    #[test]
    fn repeats_read_as_they_would_if_scanned(events in prop::collection::vec(event(), 100..600)) {
        prop_assert_eq!(contents(&file(&events, true)), contents(&file(&events, false)));
    }
}

#[test]
fn repeats_store_only_their_numbers() {
    let shapes = "[512, 512], ".repeat(20) + "[]";
    let event = |ts| format!(r#""ph":"X","name":"op","ts":{ts},"dur":1,"args":{{"id":{ts},"Dims":[{shapes}]}}"#).into();
    let events: Vec<_> = (0..1000).map(event).collect();
    let [repeated, scanned] = [true, false].map(|may_repeat| open(file(&events, may_repeat)).timeline);
    assert!(repeated.args.packed_len() * 10 < scanned.args.packed_len());
    assert_eq!(repeated.args_of(SliceId::new(500)), [Arg::new("id", 500), Arg::new("Dims", format!("[{shapes}]"))]);
}

#[test]
fn any_number_of_patterns_and_of_numbers_in_one_is_read() {
    let many = Vec::from_iter((0..400).map(|key| format!(r#""{key}":{key}"#))).join(",");
    let mut events = vec![format!(r#"{{"ph":"i","name":"many","ts":0,"args":{{{many}}}}}"#); 4];
    for ts in 1..=200_000 {
        events.push(format!(r#"{{"ph":"i","ts":{ts},"args":{{"a":{ts},"b":[{}]}}}}"#, ts / 3));
    }
    let timeline = open_bytes("file", format!("[{}]", events.join(",")).as_bytes()).unwrap().timeline;
    for slice in (0..events.len()).map(SliceId::new) {
        match timeline.span_of(slice).start / opscope_engine::units::PS_PER_US {
            0 => {
                assert_eq!(timeline.args_of(slice), Vec::from_iter((0..400).map(|key| Arg::new(key.to_string(), key))))
            }
            ts => assert_eq!(timeline.args_of(slice), [Arg::new("a", ts), Arg::new("b", format!("[{}]", ts / 3))]),
        }
    }
}
