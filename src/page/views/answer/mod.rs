//! Analyses and advice. The engine says what to show, so one renderer serves them all.

mod chart;
mod drawing;
mod peak;
mod scale;
mod setting;

use super::follow;
use crate::viewer::{Viewer, ViewerProps, use_answer};
use crate::widgets::{DataTable, empty};
use chart::ChartView;
use opscope_engine::analysis::{Block, Body, Description, Fact, Link, Outcome, Section};
use opscope_session::protocol::{GetAdvice, GetAnalysis, GetStepChange};
use peak::{Peak, PeakBox};
use std::rc::Rc;
use web_sys::Element;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub viewer: Viewer,
    pub analysis: &'static Description,
}

#[component]
pub fn AnalysisView(Props { viewer, analysis }: &Props) -> Html {
    let answered = use_answer(viewer, Some(GetAnalysis { analysis: viewer.state.analysis(analysis) }), true);
    let sections = use_sections(viewer, answered.as_ref().map(|answered| &answered.answer));
    html! {
        <>
            if analysis.takes_peaks || !analysis.settings.is_empty() {
                <div class="tools bar peaks">
                    { for analysis.settings.iter().map(|setting| setting::control(viewer, setting)) }
                    if analysis.takes_peaks {
                        <PeakBox viewer={viewer.clone()} peak={Peak::Compute} />
                        <PeakBox viewer={viewer.clone()} peak={Peak::Bandwidth} />
                    }
                </div>
            }
            { sections }
        </>
    }
}

#[component]
pub fn AdviceView(ViewerProps { viewer }: &ViewerProps) -> Html {
    let answered = use_answer(viewer, Some(GetAdvice {}), true);
    use_sections(viewer, answered.as_ref().map(|answered| &answered.answer))
}

/// The step time against the baseline's, with what the change is made of a click away.
#[component]
pub fn StepChangeView(ViewerProps { viewer }: &ViewerProps) -> Html {
    let answered = use_answer(viewer, Some(GetStepChange {}), false);
    let Some(Ok(Outcome { blocks, .. })) = answered.as_ref().map(|answered| &answered.answer) else {
        return Html::default();
    };
    match &blocks[..] {
        [Block::Section(Section { body: Body::Missing(problem), .. }), ..] => {
            html! { <p class="note" data-section="step">{ problem }</p> }
        }
        [Block::Section(Section { body: Body::Findings(lead), .. }), rest @ ..] => html! {
            <details class="step-change" data-section="step">
                <summary>{ for lead.iter().map(|finding| &finding.text) }</summary>
                <div class="answer">{ for rest.iter().map(|part| block(viewer, part)) }</div>
            </details>
        },
        _ => Html::default(),
    }
}

/// They open where the user left them.
#[hook]
fn use_sections(viewer: &Viewer, answer: Option<&Result<Outcome, String>>) -> Html {
    let (scroller, place) = (use_node_ref(), viewer.state.tab.title());
    let (element, left_at) = (scroller.clone(), viewer.open.places.get(place));
    use_effect_with(answer.is_some(), move |_| {
        element.cast::<Element>().zip(left_at).inspect(|(element, top)| element.set_scroll_top(*top as i32));
    });
    let element = scroller.clone();
    let onscroll = viewer.handler(move |viewer, _| {
        element.cast::<Element>().inspect(|element| viewer.open.places.set(place, element.scroll_top().into()));
    });
    match answer {
        None => empty("Working…", Html::default()),
        Some(Err(problem)) => empty(problem, Html::default()),
        Some(Ok(answer)) => {
            html! { <div ref={scroller} class="answer" tabindex="0" {onscroll}>{ for answer.blocks.iter().map(|part| block(viewer, part)) }</div> }
        }
    }
}

fn linked(viewer: &Viewer, text: &str, link: &Option<Link>) -> Html {
    match link.clone() {
        Some(link) => {
            html! { <button type="button" class="link" onclick={viewer.handler(move |viewer, _| follow(viewer, &link))}>{ text }</button> }
        }
        None => html! { text },
    }
}

fn block(viewer: &Viewer, block: &Block) -> Html {
    match block {
        Block::Section(own) => section(viewer, own),
        Block::Drawing(own) => titled(&own.id, &own.title, &own.note, drawing::picture(viewer, own)),
        _ => Html::default(),
    }
}

fn section(viewer: &Viewer, section: &Section) -> Html {
    let fact = |fact: &Fact| {
        let value = fact.unit.format(&fact.value);
        html! { <div title={fact.definition.clone()} class={(value.len() > 40).then_some("long")}><dt>{ &fact.label }</dt><dd>{ linked(viewer, &value, &fact.link) }</dd></div> }
    };
    let body = match &section.body {
        Body::Facts(facts) => html! { <dl class="tiles">{ for facts.iter().map(fact) }</dl> },
        Body::Findings(findings) => {
            html! { <ul class="findings">{ for findings.iter().map(|finding| html! { <li>{ linked(viewer, &finding.text, &finding.link) }</li> }) }</ul> }
        }
        Body::Table(table) => {
            html! { <DataTable viewer={viewer.clone()} name={section.id.clone()} table={Rc::new(table.clone())} /> }
        }
        Body::Chart(chart) => {
            html! { <ChartView viewer={viewer.clone()} title={section.title.clone()} chart={chart.clone()} /> }
        }
        Body::Missing(advice) => html! { <p class="missing">{ advice }</p> },
    };
    titled(&section.id, &section.title, &section.note, body)
}

fn titled(id: &str, title: &str, note: &str, body: Html) -> Html {
    html! {
        <section data-section={id.to_owned()}>
            <h2>{ title }</h2>
            if !note.is_empty() { <p class="faint">{ note }</p> }
            { body }
        </section>
    }
}
