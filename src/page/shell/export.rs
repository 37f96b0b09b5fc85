//! The ways out: files of the filtered view, the options, and a report.

use crate::desk::Desk;
use crate::link::site;
use crate::widgets::Item;
use opscope_engine::options::OutputKind;
use opscope_engine::standalone;
use opscope_session::protocol::{ExportForm, GetExport, GetReport};

fn download(desk: &Desk, (label, ending, form): (&str, &str, ExportForm)) -> Item {
    let name = format!("{}.{ending}", desk.stem());
    Item(label.into(), desk.handler(move |desk, ()| desk.download(name.clone(), GetExport { form })))
}

pub fn option_items(desk: &Desk) -> Vec<Item> {
    let forms = [
        ("As JSON", "options.json", ExportForm::OptionsJson),
        ("As text proto", "options.pbtxt", ExportForm::OptionsText),
        ("As binary proto", "options.pb", ExportForm::OptionsBinary),
    ];
    forms.map(|form| download(desk, form)).into()
}

pub fn items(desk: &Desk) -> Vec<Item> {
    let files = [
        ("CSV", OutputKind::Csv),
        ("JSON", OutputKind::Json),
        ("tfprof text", OutputKind::Text),
        ("Chrome trace", OutputKind::Timeline),
        ("pprof", OutputKind::Pprof),
    ];
    let files = files
        .map(|(label, kind)| download(desk, (&format!("View as {label}"), kind.extension(), ExportForm::Tree(kind))));
    let code = [("Copy as command line", ExportForm::CommandLine), ("Copy as Python", ExportForm::Python)].map(
        |(label, form)| {
            Item(
                label.into(),
                desk.handler(move |desk, ()| {
                    desk.ask_then(GetExport { form }, |desk, text| desk.copy(String::from_utf8_lossy(&text).into()))
                }),
            )
        },
    );
    let report = desk.handler(|desk, ()| {
        let desk = desk.clone();
        wasm_bindgen_futures::spawn_local(async move {
            match report(&desk).await {
                Ok(question) => desk.download(format!("{}.report.html", desk.stem()), question),
                Err(cause) => desk.fail(format!("The report could not be saved: {cause}")),
            }
        });
    });
    let link = desk.handler(|desk, ()| desk.copy(gloo::utils::window().location().href().unwrap_or_default()));
    [Item("Save report".into(), report), Item("Copy link".into(), link)].into_iter().chain(files).chain(code).collect()
}

async fn report(desk: &Desk) -> Result<GetReport, String> {
    // Of a log folder, only the files that were read. A zip's entries are not among the files chosen.
    let was_read =
        |chosen: &&crate::link::files::Chosen| !chosen.is_in_folder || desk.about().files.contains(&chosen.name);
    let chosen: Vec<_> = desk.open.files.iter().filter(was_read).collect();
    standalone::check_size(chosen.iter().map(|chosen| chosen.file.size() as u64).sum())
        .map_err(|error| error.to_string())?;
    let mut question = GetReport { assets: Vec::new(), files: Vec::new(), state: desk.state.to_fragment() };
    for name in ["style.css", "page.js", "page_bg.wasm", "worker.js", "worker_bg.wasm"] {
        question.assets.push(site::bytes(&site::asset(name).await?).await?.into());
    }
    for chosen in chosen {
        question.files.push((chosen.name.clone(), site::bytes(&chosen.file).await?.into()));
    }
    Ok(question)
}
