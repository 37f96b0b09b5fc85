use super::{
    Address, ServiceError,
    client::{Method, call},
};
use clap::Parser;
use opscope_engine::proto::tensorflow::{
    MonitorRequest, MonitorResponse, ProfilerServiceMonitorResult, profiler_service_monitor_result::ResponseType,
};
use prost::Message;
use serde::Serialize;
use std::{collections::BTreeMap, time::Duration};

/// The fields of `MonitorRequest`.
#[derive(Parser)]
pub struct Sampling {
    /// How long each reading samples for
    #[arg(short, long, default_value_t = 1000, value_name = "MS")]
    pub duration_ms: u64,
    /// 1 for utilisation; 2 adds device and step details
    #[arg(short, long, alias = "monitoring-level", default_value_t = 1)]
    pub level: i32,
    /// Have the server put the time in its text
    #[arg(short, long)]
    pub timestamp: bool,
    /// How long to wait for a reading once its sampling has ended
    #[arg(long, default_value_t = 5, value_name = "SECONDS")]
    pub timeout: u32,
}

impl Default for Sampling {
    fn default() -> Self {
        Self::parse_from(["monitor"])
    }
}

#[derive(Serialize)]
pub struct Reading {
    pub text: String,
    /// Only those that the server measured, by their field names.
    pub numbers: BTreeMap<&'static str, f64>,
}

/// Calls `Monitor` once.
pub async fn read(address: &Address, sampling: &Sampling) -> Result<Reading, ServiceError> {
    let &Sampling { duration_ms, level, timestamp, timeout } = sampling;
    let request = MonitorRequest { duration_ms, monitoring_level: level, timestamp };
    let deadline = Duration::from_millis(duration_ms) + Duration::from_secs(timeout.into());
    let response = MonitorResponse::decode(call(address, Method::Monitor, &request, deadline).await?)?;
    let numbers = response.monitor_result.as_ref().map(measured).unwrap_or_default();
    let mut text = response.data;
    if text.is_empty() {
        text = numbers.iter().map(|(name, number)| format!("{name}: {number}\n")).collect();
    }
    Ok(Reading { text, numbers })
}

fn measured(result: &ProfilerServiceMonitorResult) -> BTreeMap<&'static str, f64> {
    let count = match result.response_type() {
        ResponseType::EmptyResult => 0,
        ResponseType::UtilOnly => 1,
        ResponseType::UtilIdle => 2,
        ResponseType::UtilIdleStep => usize::MAX,
    };
    let numbers = [
        ("matrix_unit_utilization_percent", result.matrix_unit_utilization_percent),
        ("device_idle_time_percent", result.device_idle_time_percent),
        ("step_time_ms_avg", result.step_time_ms_avg),
        ("step_time_ms_min", result.step_time_ms_min),
        ("step_time_ms_max", result.step_time_ms_max),
        ("infeed_percent_avg", result.infeed_percent_avg),
        ("infeed_percent_min", result.infeed_percent_min),
        ("infeed_percent_max", result.infeed_percent_max),
    ];
    numbers.into_iter().take(count).collect()
}
