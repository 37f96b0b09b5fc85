//! An answer for scripts: sections by id, rows by column id, and plain numbers in base units.

use opscope_engine::analysis::{Block, Body, Fact, Outcome, Row, Section, Value};
use serde_json::{Value as Json, json};

/// Floats hold every whole number up to here.
const MAX_EXACT: f64 = (1u64 << 53) as f64;

pub fn of(outcome: &Outcome) -> Json {
    let entry = |block: &Block| match block {
        Block::Section(one) => Some((one.id.clone(), section(one))),
        Block::Drawing(one) => {
            let drawing = json!({"size": one.size, "shapes": one.shapes, "legend": one.legend});
            Some((one.id.clone(), json!({"title": one.title, "note": one.note, "drawing": drawing})))
        }
        Block::Lines(one) => {
            let lines = one
                .lines
                .iter()
                .map(|line| json!({"text": line.text().trim_start(), "depth": line.depth, "aside": line.aside}));
            Some((one.id.clone(), json!({"title": one.title, "note": one.note, "lines": lines.collect::<Json>()})))
        }
        _ => None,
    };
    outcome.blocks.iter().filter_map(entry).collect()
}

fn section(section: &Section) -> Json {
    let mut json = json!({"title": section.title, "note": section.note});
    match &section.body {
        Body::Facts(facts) => json["facts"] = facts.iter().map(fact).collect(),
        Body::Findings(findings) => json["findings"] = findings.iter().map(|finding| &*finding.text).collect(),
        Body::Table(table) => {
            let row = |row: &Row| -> Json {
                table.columns.iter().zip(&row.cells).map(|(column, cell)| (column.id.clone(), value(cell))).collect()
            };
            json["columns"] = json!(table.columns);
            json["rows"] = table.rows.iter().map(row).collect();
        }
        Body::Chart(chart) => {
            let series = chart.series.iter().map(|series| {
                let points =
                    series.points.iter().map(|point| json!({"x": point.x, "y": point.y, "label": point.label}));
                json!({"name": series.name, "points": points.collect::<Json>()})
            });
            json["chart"] = json!({"kind": chart.kind, "x": chart.x, "y": chart.y, "series": series.collect::<Json>()});
        }
        Body::Missing(advice) => json["missing"] = json!(advice),
    }
    json
}

fn fact(fact: &Fact) -> (String, Json) {
    (fact.label.clone(), json!({"value": value(&fact.value), "unit": fact.unit, "definition": fact.definition}))
}

fn value(value: &Value) -> Json {
    match value {
        Value::Absent => Json::Null,
        Value::Number(number) if number.fract() == 0.0 && number.abs() < MAX_EXACT => json!(*number as i64),
        Value::Number(number) => json!(number),
        Value::Text(text) => json!(text),
    }
}
