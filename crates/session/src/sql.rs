//! The Query tab's questions.

use crate::protocol::{QueryResult, Schema, SchemaTable};
use opscope_engine::profile::Profile;
use opscope_engine::sql::{Database, EXAMPLES, Rows, TABLES};
use opscope_engine::timeline::Bits;
use std::cell::OnceCell;
use std::rc::Rc;

const LISTED_ROWS: usize = 2000;
const NO_SLICES: &str = "The result has no column of slices: id, slice, or one that ends in _slice.";

/// SQLite starts with the first query.
pub struct Sql {
    profile: Rc<Profile>,
    database: OnceCell<Result<Database, String>>,
}

impl Sql {
    pub fn new(profile: Rc<Profile>) -> Self {
        Self { profile, database: OnceCell::new() }
    }

    fn rows(&self, sql: &str, max_rows: usize) -> Result<Rows, String> {
        let database =
            self.database.get_or_init(|| Database::new(self.profile.clone()).map_err(|error| error.to_string()));
        database.as_ref()?.query(sql, max_rows).map_err(|error| error.to_string())
    }

    pub fn first_rows(&self, sql: &str) -> Result<QueryResult, String> {
        let rows = self.rows(sql, LISTED_ROWS)?;
        Ok(QueryResult { table: rows.to_table(), is_cut: rows.is_cut, has_slices: rows.slices().is_some() })
    }

    pub fn csv(&self, sql: &str) -> Result<String, String> {
        Ok(self.rows(sql, usize::MAX)?.to_csv())
    }

    pub fn slices(&self, sql: &str) -> Result<Bits, String> {
        let (rows, mut is_found) = (self.rows(sql, usize::MAX)?, vec![false; self.profile.timeline.slice_count()]);
        for slice in rows.slices().ok_or(NO_SLICES)?.flatten() {
            is_found.get_mut(slice as usize).into_iter().for_each(|is_found| *is_found = true);
        }
        Ok(Bits::matching(&is_found, |is_found| is_found))
    }
}

pub fn schema() -> Schema {
    let tables = TABLES.iter().map(|table| SchemaTable {
        name: table.name.into(),
        about: table.about.into(),
        columns: table.columns.iter().map(|it| [it.name, it.kind, it.about].map(String::from)).collect(),
    });
    Schema {
        examples: EXAMPLES.iter().map(|&(question, sql)| (question.into(), sql.into())).collect(),
        tables: tables.collect(),
    }
}
