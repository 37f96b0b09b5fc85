//! `arg()` and `percentile()`.

use super::source::Source;
use crate::timeline::{Arg, SliceId};
use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::types::Value;
use rusqlite::{Connection, Error, Result};

pub fn add(connection: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    connection.create_scalar_function("arg", 2, flags, |context: &mut Context| arg(context))?;
    connection.create_aggregate_function("percentile", 2, flags, Percentile)
}

/// A number is a number, so that it can be added up.
fn arg(context: &Context) -> Result<Value> {
    let (source, id, key) = (Source::lent(), context.get::<Option<i64>>(0)?, context.get::<String>(1)?);
    let slice = id.and_then(|id| usize::try_from(id).ok()).filter(|&id| id < source.timeline().slice_count());
    let args = slice.map(|slice| source.timeline().args_of(SliceId::new(slice))).unwrap_or_default();
    Ok(Arg::find(&args, &key).map_or(Value::Null, |text| {
        let real = || {
            text.parse()
                .ok()
                .filter(|number: &f64| number.is_finite() && text.contains(['.', 'e', 'E']))
                .map(Value::Real)
        };
        text.parse().ok().map(Value::Integer).or_else(real).unwrap_or_else(|| Value::Text(text.into()))
    }))
}

struct Percentile;

/// The values, and the percentage.
impl Aggregate<(Vec<f64>, f64), Option<f64>> for Percentile {
    fn init(&self, context: &mut Context) -> Result<(Vec<f64>, f64)> {
        let percent = Some(context.get(1)?).filter(|percent| (0.0..=100.0).contains(percent));
        Ok((
            Vec::new(),
            percent.ok_or_else(|| Error::UserFunctionError("percentile() takes a percentage from 0 to 100".into()))?,
        ))
    }

    fn step(&self, context: &mut Context, (values, _): &mut (Vec<f64>, f64)) -> Result<()> {
        values.extend(context.get::<Option<f64>>(0)?);
        Ok(())
    }

    fn finalize(&self, _: &mut Context, gathered: Option<(Vec<f64>, f64)>) -> Result<Option<f64>> {
        let Some((mut values, percent)) = gathered.filter(|(values, _)| !values.is_empty()) else { return Ok(None) };
        let place = percent / 100.0 * (values.len() - 1) as f64;
        let (_, &mut lower, above) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
        Ok(Some(lower + (above.iter().copied().reduce(f64::min).unwrap_or(lower) - lower) * place.fract()))
    }
}
