//! Analyses and advice. The engine says what to show, so one renderer serves them all.

mod chart;
mod scale;

use super::follow;
use crate::browser::value_of;
use crate::desk::{Desk, DeskProps, use_answer};
use crate::widgets::{DataTable, empty};
use chart::ChartView;
use opscope_engine::analysis::{Analysis, Answer, Body, Fact, Link, Peaks, Section};
use opscope_session::protocol::{GetAdvice, GetAnalysis};
use std::rc::Rc;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub desk: Desk,
    pub analysis: Analysis,
}

#[component]
pub fn AnalysisView(Props { desk, analysis }: &Props) -> Html {
    let answered = use_answer(desk, Some(GetAnalysis { analysis: *analysis, peaks: desk.state.peaks }), true);
    let peak = |name: &'static str, label: &str, unit: f64, slot: fn(&mut Peaks) -> &mut Option<f64>| {
        let value = slot(&mut desk.state.peaks.clone()).map(|peak| (peak / unit).to_string()).unwrap_or_default();
        let onchange = desk.handler(move |desk, event: Event| {
            let peak = value_of(&event).parse().ok().filter(|&peak: &f64| peak > 0.0).map(|peak| peak * unit);
            desk.change(move |state| *slot(&mut state.peaks) = peak);
        });
        html! { <label class="field"><span>{ label }</span><input {name} type="number" min="0" step="any" placeholder="from the file" ~defaultValue={value} {onchange} /></label> }
    };
    html! {
        <>
            if *analysis == Analysis::Roofline {
                <div class="tools bar peaks">
                    { peak("peak_flops", "Peak TFLOP/s", 1e12, |peaks| &mut peaks.flops_per_second) }
                    { peak("peak_bandwidth", "Peak GB/s", 1e9, |peaks| &mut peaks.bytes_per_second) }
                </div>
            }
            { sections(desk, answered.as_ref().map(|answered| &answered.answer)) }
        </>
    }
}

#[component]
pub fn AdviceView(DeskProps { desk }: &DeskProps) -> Html {
    let answered = use_answer(desk, Some(GetAdvice {}), true);
    sections(desk, answered.as_ref().map(|answered| &answered.answer))
}

fn sections(desk: &Desk, answer: Option<&Result<Answer, String>>) -> Html {
    match answer {
        None => empty("Working…", Html::default()),
        Some(Err(problem)) => empty(problem, Html::default()),
        Some(Ok(answer)) => {
            html! { <div class="answer" tabindex="0">{ for answer.sections.iter().map(|part| section(desk, part)) }</div> }
        }
    }
}

fn linked(desk: &Desk, text: &str, link: &Option<Link>) -> Html {
    match link.clone() {
        Some(link) => {
            html! { <button type="button" class="link" onclick={desk.handler(move |desk, _| follow(desk, &link))}>{ text }</button> }
        }
        None => html! { text },
    }
}

fn section(desk: &Desk, section: &Section) -> Html {
    let fact = |fact: &Fact| {
        let value = fact.unit.format(&fact.value);
        html! { <div title={fact.definition.clone()} class={(value.len() > 40).then_some("long")}><dt>{ &fact.label }</dt><dd>{ linked(desk, &value, &fact.link) }</dd></div> }
    };
    let body = match &section.body {
        Body::Facts(facts) => html! { <dl class="tiles">{ for facts.iter().map(fact) }</dl> },
        Body::Findings(findings) => {
            html! { <ul class="findings">{ for findings.iter().map(|finding| html! { <li>{ linked(desk, &finding.text, &finding.link) }</li> }) }</ul> }
        }
        Body::Table(table) => {
            html! { <DataTable desk={desk.clone()} name={section.id.clone()} table={Rc::new(table.clone())} /> }
        }
        Body::Chart(chart) => {
            html! { <ChartView desk={desk.clone()} title={section.title.clone()} chart={chart.clone()} /> }
        }
        Body::Missing(advice) => html! { <p class="missing">{ advice }</p> },
    };
    html! {
        <section data-section={section.id.clone()}>
            <h2>{ &section.title }</h2>
            if !section.note.is_empty() { <p class="faint">{ &section.note }</p> }
            { body }
        </section>
    }
}
