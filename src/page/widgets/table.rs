use crate::desk::Desk;
use crate::views::follow;
use opscope_engine::analysis::{Column, Row, Table, Unit, Value};
use opscope_engine::{names, units};
use opscope_session::protocol::GetCsv;
use std::{cmp::Ordering, rc::Rc};
use yew::prelude::*;

const FIRST_ROWS: usize = 15;
const MORE_ROWS: usize = 200;
/// About what a cell has room for.
const CELL_CHARACTERS: usize = 54;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub desk: Desk,
    /// What the table is of, for its file name and for screen readers.
    pub name: AttrValue,
    pub table: Rc<Table>,
}

fn compare(a: Option<&Value>, b: Option<&Value>) -> Ordering {
    match (a, b) {
        (Some(Value::Text(a)), Some(Value::Text(b))) => a.cmp(b),
        _ => a.and_then(Value::number).partial_cmp(&b.and_then(Value::number)).unwrap_or(Ordering::Equal),
    }
}

/// By a column, ascending or not.
fn sorted(table: &Table, sort: Option<(usize, bool)>) -> Vec<&Row> {
    let mut rows: Vec<_> = table.rows.iter().collect();
    if let Some((column, is_ascending)) = sort {
        rows.sort_by(|a, b| {
            let (a, b) = if is_ascending { (a, b) } else { (b, a) };
            compare(a.cells.get(column), b.cells.get(column))
        });
    }
    rows
}

/// A sortable table whose rows lead to their ops or slices.
#[component]
pub fn DataTable(Props { desk, name, table }: &Props) -> Html {
    let sort = use_state(|| None::<(usize, bool)>);
    let shown = use_state(|| FIRST_ROWS);
    let rows = sorted(table, *sort);
    let heading = |(index, column): (usize, &Column)| {
        let direction = sort.filter(|&(sorted, _)| sorted == index).map(|(_, is_ascending)| is_ascending);
        let (setter, next) = (sort.setter(), direction.map_or(column.unit == Unit::Text, |is_ascending| !is_ascending));
        let aria_sort = direction.map(|is_ascending| if is_ascending { "ascending" } else { "descending" });
        html! {
            <th scope="col" class={(column.unit != Unit::Text).then_some("number")} aria-sort={aria_sort}>
                { super::button(&column.title, &column.definition, Callback::from(move |_| setter.set(Some((index, next))))) }
            </th>
        }
    };
    // The whole row is clickable. For the keyboard, its first text is a button.
    let linked_column = table.columns.iter().position(|column| column.unit == Unit::Text).unwrap_or(0);
    let row = |row: &&Row| {
        let cell = |(index, (value, column)): (usize, (&Value, &Column))| {
            let (text, is_number) = (column.unit.format(value), column.unit != Unit::Text);
            let short = names::shortened(&text, CELL_CHARACTERS);
            let share = value
                .number()
                .filter(|_| column.unit == Unit::Fraction)
                .map(|share| format!("--bar:{}", share.clamp(0.0, 1.0)));
            let content = if index == linked_column && row.link.is_some() {
                html! { <button type="button" class="link">{ short }</button> }
            } else {
                html! { short }
            };
            html! { <td class={classes!(is_number.then_some("number"), share.is_some().then_some("bar"))} style={share.clone()} title={(!is_number).then_some(text)}>{ content }</td> }
        };
        let onclick = row.link.clone().map(|link| desk.handler(move |desk, _| follow(desk, &link)));
        html! { <tr class={onclick.is_some().then_some("linked")} {onclick}>{ for row.cells.iter().zip(&table.columns).enumerate().map(cell) }</tr> }
    };
    let (more, next) = (shown.setter(), *shown + MORE_ROWS);
    let (file, whole, order) = (format!("{}.{name}.csv", desk.stem()), table.clone(), *sort);
    let save = desk.handler(move |desk, _| {
        let table =
            Table { columns: whole.columns.clone(), rows: sorted(&whole, order).into_iter().cloned().collect() };
        desk.download(file.clone(), GetCsv { table });
    });
    html! {
        <>
            <div class="table" tabindex="0" role="group" aria-label={name}>
                <table>
                    <thead><tr>{ for table.columns.iter().enumerate().map(heading) }</tr></thead>
                    <tbody>{ for rows.iter().take(*shown).map(row) }</tbody>
                </table>
            </div>
            <div class="tools">
                if rows.len() > *shown {
                    { super::button(&format!("Show {} {} rows", if rows.len() > next { "more of" } else { "all" }, units::count(rows.len() as i64)), "", Callback::from(move |_| more.set(next))) }
                }
                { super::button("Save CSV", "The rows of this table, unrounded", save) }
            </div>
        </>
    }
}
