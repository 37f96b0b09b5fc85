use crate::{Folder, fixture, monitor, replay::Replay};
use opscope_engine::{proto::tensorflow::ProfileRequest, standalone::MAX_PROFILE_BYTES};
use serde_json::{Value, json};
use std::{
    fs::File,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Stdio},
};
use tonic::Status;

const RUN: &str = "train/plugins/profile/run 1/host.xplane.pb";

pub fn folder_with_site() -> Folder {
    let folder = Folder::new();
    for name in ["index.html", "style.css", "page.js", "page_bg.wasm", "worker.js", "worker_bg.wasm"] {
        folder.write(&format!("site/{name}"), name);
    }
    folder.write("trace.json", r#"[{"ph": "X", "name": "op", "ts": 0, "dur": 1}]"#);
    folder.write("private.txt", "private");
    folder.write("logs/train/checkpoint", "weights");
    folder.write(&format!("logs/{RUN}"), "space");
    folder
}

struct Viewer {
    process: Child,
    host: String,
    token: String,
    folder: Folder,
}

impl Viewer {
    fn start() -> Self {
        let folder = folder_with_site();
        #[cfg(unix)]
        std::os::unix::fs::symlink("../../../../private.txt", folder.0.path().join("logs/train/plugins/profile/link"))
            .unwrap();
        let mut command = folder.command("view trace.json logs --site site");
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (port, token) = address.strip_prefix("http://127.0.0.1:").unwrap().split_once("/?token=").unwrap();
        Self { process, host: format!("127.0.0.1:{port}"), token: token.into(), folder }
    }

    /// The status and the body. A request with a body is a POST.
    fn send(&self, host: &str, target: &str, body: Option<&Value>) -> (u16, Vec<u8>) {
        let (method, body) = body.map_or(("GET", String::new()), |body| ("POST", body.to_string()));
        let headers = format!("Host: {host}\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.write_all(format!("{method} {target} HTTP/1.0\r\n{headers}\r\n\r\n{body}").as_bytes()).unwrap();
        let mut response = Vec::new();
        stream.read_to_end(&mut response).unwrap();
        let body = response.split_off(response.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4);
        (String::from_utf8_lossy(&response[9..12]).parse().unwrap(), body)
    }

    fn api(&self, path: &str, body: Option<&Value>) -> (u16, Vec<u8>) {
        self.send(&self.host, &format!("/api/{path}?token={}", self.token), body)
    }

    fn json(&self, path: &str, body: Option<&Value>) -> Value {
        serde_json::from_slice(&self.api(path, body).1).unwrap()
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn the_site_and_the_named_profiles_are_served() {
    let viewer = Viewer::start();
    assert_eq!(viewer.send("localhost:9", "/", None), (200, b"index.html".to_vec()));
    let expected = json!([
        {"name": "trace.json", "is_folder": false, "files": [{"path": "trace.json", "size": 46}]},
        {"name": "logs", "is_folder": true, "files": [{"path": RUN, "size": 5}]},
    ]);
    assert_eq!(viewer.json("profiles", None), expected);
    assert_eq!(viewer.api(&format!("profiles/1/{}", RUN.replace(' ', "%20")), None), (200, b"space".to_vec()));

    viewer.folder.write("logs/train/plugins/profile/run 2/host.xplane.pb", "later");
    assert_eq!(viewer.json("profiles", None)[1]["files"].as_array().unwrap().len(), 2);
}

#[test]
fn one_run_is_listed_and_deleted_runs_are_noticed() {
    let viewer = Viewer::start();
    let later = RUN.replace("run 1", "run 2");
    for run in [RUN, &later] {
        viewer.folder.write(&format!("logs/{run}"), r#"[{"ph": "X", "name": "op", "ts": 0, "dur": 1}]"#);
    }
    let newest = viewer.json("runs/1", None);
    assert_eq!(
        (&newest["runs"].as_array().unwrap().len(), &newest["files"]),
        (&2, &json!([{"path": later, "size": 46}]))
    );

    std::fs::remove_file(viewer.folder.0.path().join("logs").join(later)).unwrap();
    assert_eq!(viewer.json("runs/1", None)["files"], json!([{"path": RUN, "size": 46}]));
}

#[test]
fn the_rest_of_a_file_is_served_on_request() {
    let viewer = Viewer::start();
    let target = format!("/api/profiles/0/trace.json?token={}", viewer.token);
    let host_and_range = format!("{}\r\nRange: bytes=41-", viewer.host);
    assert_eq!(viewer.send(&host_and_range, &target, None), (206, b": 1}]".to_vec()));
}

#[test]
fn nothing_else_is_served() {
    let viewer = Viewer::start();
    for path in ["0/private.txt", "1/../private.txt", "1/..%2Fprivate.txt", "1/train/plugins/profile/link", "2/a"] {
        assert_eq!(viewer.api(&format!("profiles/{path}"), None).0, 404, "{path}");
    }
    assert_eq!(viewer.send(&viewer.host, "/../private.txt", None).0, 404);
}

#[test]
fn the_api_needs_this_runs_token_and_a_loopback_name() {
    let (viewer, server) = (Viewer::start(), Replay::always(Vec::new()));
    let body = json!({"address": server.address});
    for query in ["", "?token=", &format!("?token={}", Viewer::start().token)] {
        for (path, body) in [("profiles", None), ("profiles/0/trace.json", None), ("capture", Some(&body))] {
            assert_eq!(viewer.send(&viewer.host, &format!("/api/{path}{query}"), body).0, 403);
        }
    }
    assert_eq!(viewer.send("localhost.test", &format!("/api/capture?token={}", viewer.token), Some(&body)).0, 403);
    assert!(server.requests::<ProfileRequest>().is_empty());
}

#[test]
fn the_page_can_capture_and_monitor() {
    let (viewer, response) = (Viewer::start(), fixture("tf2.3-cnn.response.pb"));
    let server = Replay::always(response.clone());
    let body = json!({"address": server.address, "duration_ms": 50, "python_tracer_level": 1});
    assert!(viewer.api("capture", Some(&body)) == (200, response));
    let options = server.requests::<ProfileRequest>().remove(0).opts.unwrap();
    assert_eq!((options.duration_ms, options.python_tracer_level, options.host_tracer_level), (50, 1, 2));

    let tpu = monitor::tpu();
    assert_eq!(viewer.json("monitor", Some(&json!({"address": tpu.address})))["text"], "Utilization: 41.5%\n");

    let other = Replay::failing(Status::unimplemented(""));
    let body = json!({"address": other.address});
    assert_eq!(["capture", "monitor"].map(|path| viewer.api(path, Some(&body)).0), [502, 501]);
}

#[test]
fn what_is_missing_is_named() {
    let folder = folder_with_site();
    folder.run("view absent.pb --site site").expect(1, "cannot read absent.pb");
    folder.run("view --site logs").expect(1, "logs is not a built site");
}

#[test]
fn a_report_holds_the_profile_and_the_view() {
    let folder = folder_with_site();
    folder.run("report trace.json --site site --state #tab=timeline").expect(0, "Saved report.html");
    let html = String::from_utf8(folder.read("report.html")).unwrap();
    assert!(html.contains(r#""files":["trace.json"],"state":"tab=timeline""#));
    folder.run("report trace.json --site site").expect(1, "report.html exists");
    folder.run("report private.txt --site site --force").expect(1, "private.txt");

    File::create(folder.0.path().join("large.pb")).unwrap().set_len(MAX_PROFILE_BYTES + 1).unwrap();
    folder.run("report large.pb --site site --force").expect(1, "at most 256 MB");
}
