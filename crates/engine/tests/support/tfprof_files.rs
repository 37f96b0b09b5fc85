//! tfprof's inputs, and its answers about them.

use flate2::read::GzDecoder;
use opscope_engine::{import::tfprof::GraphBuilder, profile::Graph, proto};
use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
};

pub fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn fixture(name: &str) -> PathBuf {
    project().join("tests/fixtures/tfprof").join(name)
}

/// Among the fixtures, and in the larger corpus where that lies beside the project.
pub fn files_ending(suffix: &str) -> Vec<PathBuf> {
    let folders = [fixture(""), project().join("../shared/corpus/tfprof")];
    let files = folders.iter().flat_map(fs::read_dir).flatten().map(|entry| entry.unwrap().path());
    files.filter(|path| path.to_str().unwrap().ends_with(suffix)).collect()
}

pub fn without_suffix(path: &Path, suffix: &str) -> PathBuf {
    path.to_str().unwrap().strip_suffix(suffix).unwrap().into()
}

pub fn gunzip(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    GzDecoder::new(bytes).read_to_end(&mut plain).unwrap();
    plain
}

pub fn load(path: &Path) -> Graph {
    let (name, bytes) = (path.to_str().unwrap(), fs::read(path).unwrap());
    let mut builder = GraphBuilder::default();
    match name.rsplit('.').take(2).collect::<Vec<_>>()[..] {
        ["tfprof", _] => builder.add_profile(&bytes),
        ["pb", "runmeta"] => builder.add_run_metadata(0, &bytes),
        ["pb", _] => builder.add_graph(&bytes),
        _ => builder.add_graph(&proto::text_to_wire("tensorflow.GraphDef", str::from_utf8(&bytes).unwrap()).unwrap()),
    }
    .unwrap();
    builder.finish()
}

/// The input itself, and a saved profile also as assembled from its parts, last part first.
pub fn load_every_way(path: &Path) -> Vec<Graph> {
    let mut graphs = vec![load(path)];
    if path.extension().is_some_and(|extension| extension == "tfprof") {
        let part = |name: &str| fs::read(path.with_extension(name)).unwrap();
        let mut builder = GraphBuilder::default();
        for &step in graphs[0].steps.iter().rev() {
            builder.add_run_metadata(step, &part(&format!("step{step}.runmeta.pb"))).unwrap();
        }
        builder.add_op_log(&part("oplog.pb")).unwrap();
        builder.add_graph(&part("graph.pb")).unwrap();
        graphs.push(builder.finish());
    }
    graphs
}
