//! Analyses and advice. The engine says what to show, so one renderer serves them all.

mod chart;
mod peak;
mod scale;

use super::follow;
use crate::desk::{Desk, DeskProps, use_answer};
use crate::widgets::{DataTable, empty};
use chart::ChartView;
use opscope_engine::analysis::{Analysis, Answer, Body, Fact, Link, Section};
use opscope_session::protocol::{GetAdvice, GetAnalysis};
use peak::{Peak, PeakBox};
use std::rc::Rc;
use web_sys::Element;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub desk: Desk,
    pub analysis: Analysis,
}

#[component]
pub fn AnalysisView(Props { desk, analysis }: &Props) -> Html {
    let answered = use_answer(desk, Some(GetAnalysis { analysis: *analysis, peaks: desk.state.peaks }), true);
    let sections = use_sections(desk, answered.as_ref().map(|answered| &answered.answer));
    html! {
        <>
            if *analysis == Analysis::Roofline {
                <div class="tools bar peaks">
                    <PeakBox desk={desk.clone()} peak={Peak::Compute} />
                    <PeakBox desk={desk.clone()} peak={Peak::Bandwidth} />
                </div>
            }
            { sections }
        </>
    }
}

#[component]
pub fn AdviceView(DeskProps { desk }: &DeskProps) -> Html {
    let answered = use_answer(desk, Some(GetAdvice {}), true);
    use_sections(desk, answered.as_ref().map(|answered| &answered.answer))
}

/// They open where the user left them.
#[hook]
fn use_sections(desk: &Desk, answer: Option<&Result<Answer, String>>) -> Html {
    let (scroller, place) = (use_node_ref(), desk.state.tab.title());
    let (element, left_at) = (scroller.clone(), desk.open.places.get(place));
    use_effect_with(answer.is_some(), move |_| {
        element.cast::<Element>().zip(left_at).inspect(|(element, top)| element.set_scroll_top(*top as i32));
    });
    let element = scroller.clone();
    let onscroll = desk.handler(move |desk, _| {
        element.cast::<Element>().inspect(|element| desk.open.places.set(place, element.scroll_top().into()));
    });
    match answer {
        None => empty("Working…", Html::default()),
        Some(Err(problem)) => empty(problem, Html::default()),
        Some(Ok(answer)) => {
            html! { <div ref={scroller} class="answer" tabindex="0" {onscroll}>{ for answer.sections.iter().map(|part| section(desk, part)) }</div> }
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
