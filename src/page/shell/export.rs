//! The ways out: files of what is on screen, the options, a link, a command and a report.

use crate::desk::Desk;
use crate::link::files::Chosen;
use crate::link::site;
use crate::state::{State, Tab, link_to};
use crate::widgets::Item;
use opscope_engine::analysis::{Analysis, Peaks};
use opscope_engine::options::OutputKind;
use opscope_engine::standalone;
use opscope_session::protocol::{
    ByteBuf, Command, ExportForm, GetCommandLine, GetExport, GetReport, GetRowsCsv, GetTableCsv, Question,
};

fn download<Q: Question<Answer = ByteBuf> + Clone + 'static>(
    desk: &Desk,
    label: &str,
    ending: &str,
    question: Q,
) -> Item {
    let name = format!("{}.{ending}", desk.stem());
    Item(label.into(), desk.handler(move |desk, ()| desk.download(name.clone(), question.clone())))
}

fn copy<Q: Question<Answer = ByteBuf> + Clone + 'static>(desk: &Desk, label: &str, question: Q) -> Item {
    let copy = move |desk: &Desk, ()| {
        let asked = desk.ask(question.clone());
        desk.copy_when_ready(async { Ok(String::from_utf8_lossy(&asked.await?).into()) }, "Copied".into());
    };
    Item(label.into(), desk.handler(copy))
}

pub fn option_items(desk: &Desk) -> Vec<Item> {
    let forms = [
        ("As JSON", "options.json", ExportForm::OptionsJson),
        ("As text proto", "options.pbtxt", ExportForm::OptionsText),
        ("As binary proto", "options.pb", ExportForm::OptionsBinary),
    ];
    forms.map(|(label, ending, form)| download(desk, label, ending, GetExport { form })).into()
}

pub fn items(desk: &Desk) -> Vec<Item> {
    let state = &desk.state;
    let baseline = desk.open.baseline.as_ref().filter(|_| state.tab == Tab::Compare).map(|(name, _)| name.clone());
    let is_tree = matches!(state.tab, Tab::Tree | Tab::Flame | Tab::Timeline);
    let rows = GetRowsCsv { is_comparison: baseline.is_some(), folds: state.folds.clone() };
    let csv = match state.tab {
        Tab::Analysis(analysis) => {
            let question = GetTableCsv { analysis, peaks: state.peaks, table: None, sorts: state.sorts.clone() };
            download(desk, "View as CSV", &format!("{}.csv", analysis.name()), question)
        }
        _ if rows.is_comparison => download(desk, "View as CSV", "diff.csv", rows),
        _ => download(desk, if is_tree { "View as CSV" } else { "Tree as CSV" }, "csv", rows),
    };
    // These forms are of the top-down tree, whatever is on screen.
    let subject = if is_tree && !state.query.is_bottom_up { "View" } else { "Tree" };
    let forms = [
        ("JSON", OutputKind::Json),
        ("tfprof text", OutputKind::Text),
        ("Chrome trace", OutputKind::Timeline),
        ("pprof", OutputKind::Pprof),
    ];
    let files = forms.map(|(label, kind)| {
        download(desk, &format!("{subject} as {label}"), kind.extension(), GetExport { form: ExportForm::Tree(kind) })
    });
    let command = match state.tab {
        Tab::Analysis(analysis @ Analysis::Roofline) => Command::Analysis(analysis, state.peaks),
        Tab::Analysis(analysis) => Command::Analysis(analysis, Peaks::default()),
        Tab::Advice => Command::Advise,
        _ => baseline.map_or(Command::Tree, Command::Diff),
    };
    let code = [
        copy(
            desk,
            "Copy as command line",
            GetCommandLine { command, files: desk.open.names.clone(), run: state.run.clone() },
        ),
        copy(desk, "Copy as Python", GetExport { form: ExportForm::Python }),
    ];
    let shared =
        [Item("Save report".into(), desk.handler(save_report)), Item("Copy link".into(), desk.handler(copy_link))];
    shared.into_iter().chain([csv]).chain(files).chain(code).collect()
}

fn copy_link(desk: &Desk, (): ()) {
    let needed: Vec<_> = desk.state.files.iter().chain(&desk.state.baseline).map(String::as_str).collect();
    let confirmation = match needed.is_empty() {
        true => "Copied".into(),
        false => format!("Copied. A link holds no files: send {} with it, or save a report.", needed.join(" and ")),
    };
    desk.copy_when_ready(std::future::ready(Ok(link_to(&desk.state))), confirmation);
}

fn save_report(desk: &Desk, (): ()) {
    let desk = desk.clone();
    wasm_bindgen_futures::spawn_local(async move {
        match report(&desk).await {
            Ok(question) => desk.download(format!("{}.report.html", desk.stem()), question),
            Err(cause) => return desk.fail(format!("The report could not be saved: {cause}")),
        }
        if let Some(baseline) = &desk.state.baseline {
            desk.say(format!("A report holds one profile: send the baseline, {baseline}, with it."));
        }
    });
}

async fn report(desk: &Desk) -> Result<GetReport, String> {
    // Of a log folder, only the files that were read. A zip's entries are not among the files chosen.
    let was_read = |chosen: &&Chosen| !chosen.is_in_folder || desk.about().files.contains(&chosen.name);
    let chosen: Vec<_> = desk.open.files.iter().filter(was_read).collect();
    let check = |size| standalone::check_size(size).map_err(|error| error.to_string());
    check(chosen.iter().filter_map(|chosen| chosen.size()).sum())?;
    let state = State { files: Vec::new(), ..(*desk.state).clone() }.to_fragment();
    let mut question = GetReport { assets: Vec::new(), files: Vec::new(), state };
    for name in ["style.css", "page.js", "page_bg.wasm", "worker.js", "worker_bg.wasm"] {
        question.assets.push(site::bytes(&site::asset(name).await?).await?.into());
    }
    for chosen in chosen {
        let held: u64 = question.files.iter().map(|(_, bytes)| bytes.len() as u64).sum();
        question.files.push((chosen.name.clone(), chosen.bytes(|size| check(held + size)).await?.into()));
    }
    Ok(question)
}
