//! `opscope sql`

use crate::analysis::text::table_lines;
use crate::{failure, input::Files, terminal};
use opscope_engine::sql::{Database, Rows, TABLES};

const TEXT_ROWS: usize = 40;

#[derive(clap::Args)]
#[command(after_help = schema())]
pub struct Args {
    /// One SELECT, in SQLite's dialect
    query: String,
    #[command(flatten)]
    files: Files,
    /// Print a list of objects
    #[arg(long)]
    json: bool,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// The most rows [default: 40 as text, all as JSON or CSV]
    #[arg(long, value_name = "N")]
    rows: Option<usize>,
}

fn schema() -> String {
    let tables = TABLES.iter().map(|table| {
        format!("  {}({})\n", table.name, Vec::from_iter(table.columns.iter().map(|it| it.name)).join(", "))
    });
    format!("Tables:\n{}Functions:\n  arg(id, key), percentile(value, 0 to 100)", String::from_iter(tables))
}

pub fn text(rows: &Rows, max_rows: usize) -> String {
    let mut lines = table_lines(&rows.to_table(), max_rows);
    lines.extend(rows.rows.is_empty().then(|| "No rows.".into()));
    lines.extend(rows.is_cut.then(|| "… and more: see --rows, --csv or --json".into()));
    lines.join("\n") + "\n"
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let max_rows = args.rows.unwrap_or(if args.json || args.csv { usize::MAX } else { TEXT_ROWS });
    let rows = Database::new(args.files.load()?.into())?.query(&args.query, max_rows).map_err(failure::usage)?;
    if !args.json {
        return Ok(terminal::print(&if args.csv { rows.to_csv() } else { text(&rows, usize::MAX) })?);
    }
    // An object has each key once.
    let mut names = std::collections::HashSet::new();
    if let Some(name) = rows.columns.iter().find(|name| !names.insert(*name)) {
        return Err(failure::usage(format!("two columns are called {name}. Rename one with AS")));
    }
    let object = |row: &Vec<_>| {
        serde_json::Map::from_iter(rows.columns.iter().cloned().zip(row.iter().map(|cell| serde_json::json!(cell))))
    };
    terminal::print_json(&Vec::from_iter(rows.rows.iter().map(object)))
}
