//! The treegrid's elements.

use super::{Grid, MAX_HEIGHT, Message, Props, ROW_HEIGHT};
use crate::viewer::Viewer;
use crate::views::{all_hidden, row_menu};
use crate::widgets::{Menu, button, empty, swatch};
use opscope_session::protocol::{Cell, RowAction, Sort, TreeColumn, TreeRow};
use yew::prelude::*;

const MAX_INDENT: u32 = 40;

impl Grid {
    pub(super) fn markup(&self, context: &Context<Self>) -> Html {
        let (Props { viewer, view, is_comparison }, link, window) = (context.props(), context.link(), &self.window);
        let (scrolled, height, stretch) = self.geometry();
        let widths = least_width(&window.columns, window.rows.iter().map(|row| row.depth).max().unwrap_or(0));
        let rows_style = format!("{widths};height:{}px", (f64::from(window.row_count) * ROW_HEIGHT).min(MAX_HEIGHT));
        let shift = scrolled - scrolled * stretch;
        let cursor = window
            .cursor
            .as_ref()
            .map(|(position, _)| *position)
            .filter(|at| (window.first..window.first + window.rows.len() as u32).contains(at));
        html! {
            <>
                if !window.note.is_empty() { <p class="note">{ &window.note }</p> }
                <div ref={&self.scroller} class="grid" role="treegrid" aria-label="Ops" tabindex="0"
                    aria-rowcount={(window.row_count + 1).to_string()} aria-activedescendant={cursor.map(|at| format!("row-{at}"))}
                    onscroll={link.callback(|_| Message::Scrolled)} onkeydown={link.callback(Message::Key)}>
                    <div role="row" class="row head" aria-rowindex="1" style={widths}>{ for window.columns.iter().map(|column| heading(viewer, column)) }</div>
                    <div role="rowgroup" class="rows" style={rows_style}>
                        { for window.rows.iter().zip(window.first..).filter(|_| height > 0.0).map(|(row, position)| self.row(context, row, position, shift)) }
                    </div>
                </div>
                if let Some(problem) = &self.problem {
                    { empty(problem, Html::default()) }
                } else if window.row_count == 1 && window.rows.iter().all(|row| row.is_expanded.is_none()) {
                    { all_hidden(viewer) }
                }
                if let Some((name, at)) = &self.menu {
                    <Menu at={*at} items={row_menu::items(viewer, *view, name, *is_comparison)} onclose={link.callback(|()| Message::Menu(None))} />
                }
            </>
        }
    }

    fn row(&self, context: &Context<Self>, row: &TreeRow, position: u32, shift: f64) -> Html {
        let (link, is_picked) = (context.link(), context.props().viewer.state.picked_row().is_some());
        let is_selected = is_picked && self.window.cursor.as_ref().is_some_and(|(cursor, _)| *cursor == position);
        let name = row.name.clone();
        let menu = (position > 0).then(|| {
            link.callback(move |event: MouseEvent| {
                event.prevent_default();
                Message::Menu(Some((name.clone(), (event.client_x(), event.client_y()))))
            })
        });
        let toggle = link.callback(move |event: MouseEvent| {
            event.stop_propagation();
            Message::Act(RowAction::Toggle(position))
        });
        html! {
            <div role="row" class="row" key={position} id={format!("row-{position}")} data-name={row.name.clone()} aria-level={(row.depth + 1).to_string()}
                aria-rowindex={(position + 2).to_string()} aria-selected={is_selected.to_string()} aria-expanded={row.is_expanded.map(|is| is.to_string())}
                style={format!("top:{}px", f64::from(position) * ROW_HEIGHT + shift)} oncontextmenu={menu.clone()} ondblclick={toggle.clone()}
                onclick={link.callback(move |_| Message::Act(RowAction::MoveTo(position)))}>
                <div role="gridcell" class="cell name" style={format!("--depth:{}", row.depth.min(MAX_INDENT))} title={row.name.clone()}>
                    <i class="twisty" onclick={toggle} ondblclick={|event: MouseEvent| event.stop_propagation()} />
                    if position > 0 { { swatch(row.color) } }
                    <span class="row-label">{ &row.label }</span>
                    if menu.is_some() { <button type="button" class="row-menu" tabindex="-1" aria-label="Row menu" onclick={menu} /> }
                </div>
                { for row.cells.iter().zip(&self.window.columns[1..]).map(|(content, column)| cell(content, column)) }
            </div>
        }
    }
}

/// Given the sum of the columns, the browser need not measure each row for it.
fn least_width(columns: &[TreeColumn], deepest: u32) -> String {
    let numbers: u32 = columns.iter().map(|column| kind(column).1).sum();
    let texts = columns.iter().skip(1).filter(|column| column.is_text).count();
    let name = 200 + deepest * 12;
    format!("min-width:calc(clamp(260px,{name}px,42vw) + {numbers}px + {texts} * var(--text-column))")
}

/// A column's classes, and the width that the style sheet gives those, if it is fixed.
fn kind(column: &TreeColumn) -> (&'static str, u32) {
    match column.title.len() {
        _ if column.id == "name" => ("cell name", 0),
        _ if column.is_text => ("cell text", 0),
        0..=7 if column.id != "change" => ("cell number", 84),
        _ => ("cell number roomy", 114),
    }
}

fn cell(cell: &Cell, column: &TreeColumn) -> Html {
    let tone = cell.bar.filter(|_| column.id == "change").map(|bar| if bar < 0.0 { "faster" } else { "slower" });
    html! {
        <div role="gridcell" class={classes!(kind(column).0, cell.bar.map(|_| "bar"), tone)} data-column={column.id.clone()}
            data-value={cell.value.map(|value| value.to_string())} style={cell.bar.map(|bar| format!("--bar:{}", f64::from(bar.abs())))}
            title={column.is_text.then(|| cell.text.clone())}>{ &cell.text }</div>
    }
}

fn heading(viewer: &Viewer, column: &TreeColumn) -> Html {
    let is_ascending = column.is_ascending.map_or(column.is_text, |is_ascending| !is_ascending);
    // `order_by` sorts names up and numbers down. Any other order is the page's own.
    let word = column.order_by.clone().filter(|_| is_ascending == column.is_text);
    let sort = Sort { column: column.id.clone(), is_ascending };
    let onclick = viewer.on(move |state| {
        match word.clone().filter(|_| !state.query.is_bottom_up && state.tab == crate::state::Tab::Tree) {
            Some(word) => (state.query.options.order_by, state.query.sort) = (word, None),
            None => state.query.sort = Some(sort.clone()),
        }
    });
    let aria_sort = column.is_ascending.map(|is_ascending| if is_ascending { "ascending" } else { "descending" });
    html! { <div role="columnheader" class={kind(column).0} aria-sort={aria_sort}>{ button(&column.title, &column.definition, onclick) }</div> }
}
