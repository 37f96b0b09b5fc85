//! The page's options as an `OptionsProto`, which has no word for "whatever suits the profile".

use opscope_engine::Explorer;
use opscope_engine::options::{Field, Options};

/// What a file has for columns that the user has not chosen. tfprof and the command read it as the same columns.
const AUTOMATIC_COLUMNS: [&str; 5] = ["micros", "bytes", "params", "float_ops", "occurrence"];

pub fn to_save(explorer: &Explorer) -> Options {
    let mut options = explorer.options().clone();
    if options.select.is_empty() {
        options.select = AUTOMATIC_COLUMNS.map(String::from).into();
    }
    options
}

/// `present` with the file laid over it, and the fields that the file has.
pub fn read(explorer: &Explorer, present: &Options, file: &[u8]) -> Result<(Options, Vec<Field>), String> {
    let fields = Options::fields_in(file).map_err(|error| error.to_string())?;
    if fields.is_empty() {
        return Err("it sets no option".into());
    }
    let mut options = present.clone().read_over(file).map_err(|error| error.to_string())?;
    if options.select == AUTOMATIC_COLUMNS {
        options.select.clear();
    }
    if options.order_by == explorer.default_options().order_by {
        options.order_by.clear();
    }
    Ok((options, fields))
}
