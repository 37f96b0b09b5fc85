use crate::{Folder, replay::Replay};
use opscope_engine::proto::tensorflow::{
    MonitorRequest, MonitorResponse, ProfilerServiceMonitorResult, profiler_service_monitor_result::ResponseType,
};
use prost::Message;
use tonic::Status;

pub fn tpu() -> Replay {
    let result = ProfilerServiceMonitorResult {
        response_type: ResponseType::UtilOnly.into(),
        matrix_unit_utilization_percent: 41.5,
        ..Default::default()
    };
    Replay::always(
        MonitorResponse { data: "Utilization: 41.5%\n".into(), monitor_result: Some(result) }.encode_to_vec(),
    )
}

#[test]
fn each_reading_is_printed() {
    let server = tpu();
    let line = format!("monitor {} -n 3 --interval-ms 1 --duration-ms 50 --level 2 --timestamp", server.address);
    assert_eq!(Folder::new().run(&line).expect(0, "").stdout, "Utilization: 41.5%\n".repeat(3));
    let request = MonitorRequest { duration_ms: 50, monitoring_level: 2, timestamp: true };
    assert_eq!(server.requests::<MonitorRequest>(), [request; 3]);
}

#[test]
fn json_has_only_the_numbers_that_were_measured() {
    let server = tpu();
    let line = Folder::new().run(&format!("monitor {} -n 1 --json", server.address)).stdout;
    assert_eq!(line, "{\"text\":\"Utilization: 41.5%\\n\",\"numbers\":{\"matrix_unit_utilization_percent\":41.5}}\n");
}

#[test]
fn a_server_without_monitor_is_named_as_such() {
    let server = Replay::failing(Status::unimplemented("unimplemented."));
    Folder::new().run(&format!("monitor {}", server.address)).expect(1, "does not implement Monitor");
}

#[test]
fn a_server_that_hangs_gets_monitors_own_advice() {
    let server = Replay::start(|_| None);
    Folder::new().run(&format!("monitor {} -d 1 --timeout 1", server.address)).expect(1, "no reading within 1.001 s");
}
