//! tfprof's inputs: a saved profile, or the graph, op log and run metadata that one is made from.

mod nodes;
mod run_metadata;
mod saved;
mod stacks;

use crate::{
    profile::Graph,
    proto::tensorflow::{
        GraphDef, RunMetadata, StepStats,
        tfprof::{OpLogProto, ProfileProto},
    },
};
use nodes::Nodes;
use prost::{DecodeError, Message};

/// Collects the parts of one [`Graph`], in any order. Each is given in its wire form.
#[derive(Default)]
pub struct GraphBuilder {
    profiles: Vec<ProfileProto>,
    graphs: Vec<GraphDef>,
    op_logs: Vec<OpLogProto>,
    steps: Vec<(i64, StepStats)>,
}

impl GraphBuilder {
    pub fn add_profile(&mut self, profile: &[u8]) -> Result<(), DecodeError> {
        ProfileProto::decode(profile).map(|profile| self.profiles.push(profile))
    }

    pub fn add_graph(&mut self, graph: &[u8]) -> Result<(), DecodeError> {
        GraphDef::decode(graph).map(|graph| self.graphs.push(graph))
    }

    pub fn add_op_log(&mut self, op_log: &[u8]) -> Result<(), DecodeError> {
        OpLogProto::decode(op_log).map(|op_log| self.op_logs.push(op_log))
    }

    /// What is added to a step that is already there accumulates.
    pub fn add_run_metadata(&mut self, step: i64, run: &[u8]) -> Result<(), DecodeError> {
        RunMetadata::decode(run).map(|run| self.steps.push((step, run.step_stats.unwrap_or_default())))
    }

    pub fn finish(mut self) -> Graph {
        let mut nodes = Nodes::default();
        self.profiles.into_iter().for_each(|profile| nodes.add_profile(&profile));
        self.graphs.into_iter().for_each(|graph| nodes.add_graph(graph));
        self.steps.sort_by_key(|&(step, _)| step);
        self.steps.into_iter().for_each(|(step, stats)| nodes.add_step(step, &stats));
        self.op_logs.into_iter().for_each(|op_log| nodes.add_op_log(&op_log));
        nodes.finish()
    }
}
