//! One of [`TABLES`], as SQLite reads it. Any column can be looked up or grouped by, through an order made on demand.

use super::source::Source;
use super::{Cell, TABLES};
use rusqlite::ffi::{sqlite3_vtab, sqlite3_vtab_cursor};
use rusqlite::types::Null;
use rusqlite::vtab::{Context, Filters, IndexConstraintOp, IndexInfo, Module, VTab, VTabConnection, VTabCursor};
use rusqlite::{Connection, Result};
use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int};
use std::ops::Range;
use std::rc::Rc;

/// A plan is 0 for a plain scan, and otherwise 1 more than the column that the rows are ordered by, negated for
/// a falling order.
const PLAIN_SCAN: c_int = 0;

#[repr(C)]
struct Table {
    base: sqlite3_vtab,
    index: usize,
}

#[repr(C)]
struct Cursor {
    base: sqlite3_vtab_cursor,
    source: Rc<Source>,
    table: usize,
    order: Option<Rc<[u32]>>,
    /// The places in that order which are left.
    left: Range<usize>,
}

pub fn add(connection: &Connection) -> Result<()> {
    const MODULE: Module<Table> = Module::eponymous_only_module();
    for (index, table) in TABLES.iter().enumerate() {
        connection.create_module(table.name, &MODULE, Some(index))?;
    }
    // A table's first use declares it, which the authorizer would take for a write.
    let names = TABLES.iter().map(|table| table.name).chain(["json_each", "json_tree"]);
    names.into_iter().try_for_each(|name| connection.prepare(&format!("SELECT 1 FROM {name}")).map(drop))
}

// SAFETY: the pointers in `base` are SQLite's own, and a connection is used by one thread at a time.
unsafe impl Send for Table {}

// SAFETY: it is `repr(C)`, and begins with SQLite's base.
unsafe impl VTab for Table {
    type Aux = usize;
    type Cursor<'a> = Cursor;

    fn connect(
        _: &mut VTabConnection,
        index: Option<&usize>,
        _: &str,
        _: &str,
        _: &str,
        _: &[&str],
    ) -> Result<(Cow<'static, CStr>, Self)> {
        let index = index.copied().unwrap_or_default();
        let columns =
            Vec::from_iter(TABLES[index].columns.iter().map(|column| format!("{} {}", column.name, column.kind)));
        Ok((
            CString::new(format!("CREATE TABLE x({})", columns.join(", ")))?.into(),
            Self { base: sqlite3_vtab::default(), index },
        ))
    }

    fn best_index(&self, info: &mut IndexInfo) -> Result<bool> {
        let (columns, rows) = (TABLES[self.index].columns, Source::lent().len(self.index) as f64 + 2.0);
        let kind = |column: c_int| usize::try_from(column).map_or("", |column| columns[column].kind);
        let equalities = info.constraints().enumerate().filter(|(place, it)| {
            let is_equality = it.is_usable() && it.operator() == IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_EQ;
            is_equality && matches!(kind(it.column()), "INTEGER" | "TEXT") && info.collation(*place) == Ok("BINARY")
        });
        // How many rows share one value, roughly.
        let matches = |column: c_int| match columns[column as usize].name {
            "id" | "slice" => 1.0,
            name if name == "parent" || name.ends_with("_slice") => 4.0,
            _ => rows.sqrt(),
        };
        let best = equalities
            .map(|(place, it)| (place, it.column()))
            .min_by(|a, b| f64::total_cmp(&matches(a.1), &matches(b.1)));
        let found = best.map_or(rows, |(_, column)| matches(column));
        info.set_estimated_cost(found + rows.log2());
        info.set_estimated_rows(found as i64);
        let only_order = info
            .order_bys()
            .next()
            .filter(|_| info.num_of_order_by() == 1)
            .map(|it| (it.column(), it.is_order_by_desc()));
        if let Some((place, column)) = best {
            info.constraint_usage(place).set_argv_index(1);
            info.set_idx_num(column + 1);
        } else if let Some((column, falls)) = only_order.filter(|it| matches!(kind(it.0), "INTEGER" | "TEXT")) {
            // A GROUP BY takes its direction from the ORDER BY after it, whatever that sorts.
            info.set_order_by_consumed(true);
            info.set_idx_num(if falls { -(column + 1) } else { column + 1 });
        }
        Ok(true)
    }

    fn open(&self) -> Result<Cursor> {
        Ok(Cursor {
            base: sqlite3_vtab_cursor::default(),
            source: Source::lent(),
            table: self.index,
            order: None,
            left: 0..0,
        })
    }
}

impl Cursor {
    fn row(&self) -> usize {
        self.order.as_ref().map_or(self.left.start, |order| order[self.left.start] as usize)
    }
}

// SAFETY: it is `repr(C)`, and begins with SQLite's base.
unsafe impl VTabCursor for Cursor {
    /// SQLite tests each row again, so a value of another type can safely scan them all.
    fn filter(&mut self, plan: c_int, _: Option<&CStr>, values: &Filters<'_>) -> Result<()> {
        let (source, table) = (&self.source, self.table);
        (self.order, self.left) = (None, 0..source.len(table));
        if plan == PLAIN_SCAN {
            return Ok(());
        }
        let (column, wanted) = (plan.unsigned_abs() as usize - 1, values.iter().next().map(Cell::from));
        let rising = source.order(table, column);
        let order = self.order.insert(if plan < 0 { rising.iter().rev().copied().collect() } else { rising });
        match (&wanted, TABLES[table].columns[column].kind) {
            (Some(Cell::Null), _) => self.left = 0..0,
            (Some(wanted @ Cell::Integer(_)), "INTEGER") | (Some(wanted @ Cell::Text(_)), "TEXT") => {
                let cell = |&row: &u32| source.cell(table, column, row as usize);
                self.left =
                    order.partition_point(|row| cell(row) < *wanted)..order.partition_point(|row| cell(row) <= *wanted);
            }
            _ => {}
        }
        Ok(())
    }

    fn next(&mut self) -> Result<()> {
        self.left.start += 1;
        Ok(())
    }

    fn eof(&self) -> bool {
        self.left.is_empty()
    }

    fn column(&self, context: &mut Context, column: c_int) -> Result<()> {
        match self.source.cell(self.table, column as usize, self.row()) {
            Cell::Null => context.set_result(Null),
            Cell::Integer(number) => context.set_result(number),
            Cell::Real(number) => context.set_result(number),
            Cell::Text(text) => context.set_result(&*text),
        }
    }

    fn rowid(&self) -> Result<i64> {
        Ok(self.row() as i64)
    }
}
