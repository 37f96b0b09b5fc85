use crate::{Folder, fixture};
use serde_json::{Value, json};
use std::fs;

fn folder_with_profile() -> Folder {
    let folder = Folder::new();
    fs::write(folder.0.path().join("run.pb"), fixture("tf2.3-cnn.response.pb")).unwrap();
    folder
}

#[test]
fn an_answer_is_text_json_or_csv() {
    let folder = folder_with_profile();
    let text = folder.run("overview run.pb --rows 2").expect(0, "").stdout;
    assert!(text.contains("Step time      8.17 ms") && text.contains("… and 9 more"), "{text}");

    let answer: Value = serde_json::from_str(&folder.run("overview run.pb --json --step 16").stdout).unwrap();
    assert_eq!(answer["summary"]["facts"]["Steps"]["value"], json!(1));
    assert_eq!(answer["steps"]["rows"][0]["step"], "16");
    assert_eq!(answer["steps"]["rows"][0]["time_ps"], answer["summary"]["facts"]["Step time"]["value"]);

    let csv =
        folder.run("ops run.pb --csv ops --account_type_regexes _FusedConv2D --show_name_regexes .*conv1.*").stdout;
    assert!(csv.starts_with("op,type,self_time_ps,share,runs\nconvnet/conv1/Relu,_FusedConv2D,15264947000,"), "{csv}");
    assert_eq!(csv.lines().count(), 2);
}

#[test]
fn mistakes_are_explained() {
    let folder = folder_with_profile();
    folder.run("overview run.pb --csv nope").expect(2, "steps, devices, top_ops");
    folder.run("kernels run.pb --csv kernels").expect(1, "no GPU activity");
    folder.run("roofline run.pb --peak-tflops 0").expect(2, "above 0");
    folder.run("memory run.pb --output none").expect(2, "use --json or --csv");
    folder.run("ops run.pb --show_name_regexes (").expect(2, "show_name_regexes");
}

#[cfg(unix)]
#[test]
fn a_dangling_link_costs_a_folder_nothing() {
    let folder = Folder::new();
    folder.write("logs/trace.json", r#"[{"ph": "X", "name": "work", "ts": 0, "dur": 1}]"#);
    std::os::unix::fs::symlink("gone", folder.0.path().join("logs/latest")).unwrap();
    assert!(folder.run("ops logs").expect(0, "logs/latest").stdout.contains("work"));
}
