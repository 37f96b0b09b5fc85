use serde::{Deserialize, Serialize};

/// What a file, or a part of one, holds. Its encoding (binary, JSON, text, gzip) is another matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Format {
    ProfileResponse,
    #[serde(rename = "xspace")]
    XSpace,
    ChromeTrace,
    TraceProto,
    OpProfile,
    Tfprof,
    GraphDef,
    RunMetadata,
    OpLog,
    OverviewPage,
    InputPipeline,
    TfStats,
    KernelStats,
    MemoryProfile,
    /// The JSON in which TensorBoard's pages get a report: `cols` and `rows`.
    ReportTable,
}

impl Format {
    /// Those that are protobuf messages. Where content fits two equally well, the earlier is the likelier.
    pub(crate) const MESSAGES: [Self; 13] = [
        Self::XSpace,
        Self::ProfileResponse,
        Self::OpProfile,
        Self::TraceProto,
        Self::GraphDef,
        Self::Tfprof,
        Self::RunMetadata,
        Self::OpLog,
        Self::OverviewPage,
        Self::InputPipeline,
        Self::TfStats,
        Self::KernelStats,
        Self::MemoryProfile,
    ];

    /// The full name of its protobuf message.
    pub fn message(self) -> Option<&'static str> {
        Some(match self {
            Self::ProfileResponse => "tensorflow.ProfileResponse",
            Self::XSpace => "tensorflow.profiler.XSpace",
            Self::TraceProto => "tensorflow.profiler.Trace",
            Self::OpProfile => "tensorflow.profiler.op_profile.Profile",
            Self::Tfprof => "tensorflow.tfprof.ProfileProto",
            Self::GraphDef => "tensorflow.GraphDef",
            Self::RunMetadata => "tensorflow.RunMetadata",
            Self::OpLog => "tensorflow.tfprof.OpLogProto",
            Self::OverviewPage => "tensorflow.profiler.OverviewPage",
            Self::InputPipeline => "tensorflow.profiler.InputPipelineAnalysisResult",
            Self::TfStats => "tensorflow.profiler.TfStatsDatabase",
            Self::KernelStats => "tensorflow.profiler.KernelStatsDb",
            Self::MemoryProfile => "tensorflow.profiler.MemoryProfile",
            Self::ChromeTrace | Self::ReportTable => return None,
        })
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::ProfileResponse => "ProfileResponse",
            Self::XSpace => "XSpace",
            Self::ChromeTrace => "Chrome trace",
            Self::TraceProto => "Trace proto",
            Self::OpProfile => "op_profile",
            Self::Tfprof => "tfprof profile",
            Self::GraphDef => "GraphDef",
            Self::RunMetadata => "RunMetadata",
            Self::OpLog => "OpLogProto",
            Self::OverviewPage => "Overview page",
            Self::InputPipeline => "Input pipeline",
            Self::TfStats => "TensorFlow stats",
            Self::KernelStats => "Kernel stats",
            Self::MemoryProfile => "Memory profile",
            Self::ReportTable => "Report table",
        }
    }

    /// Whether it is something that the producer computed, and that opscope shows as it is.
    pub fn is_report(self) -> bool {
        use Format::*;
        matches!(self, OverviewPage | InputPipeline | TfStats | KernelStats | MemoryProfile | ReportTable)
    }
}
