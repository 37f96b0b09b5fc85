//! `opscope VIEW`

use crate::{failure, filter_flags::FilterFlags, terminal, tfprof_spelling::Inputs};
use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use opscope_engine::{
    export::{self, Kind},
    options::{Options, Output},
    profile::Profile,
    query::Source,
    tree::{Tree, View},
};
use std::{fs, path::PathBuf};

const EXAMPLES: &str = "\
A regex must match a whole name. Give several by repeating the flag, or with commas between them.
With no options everything is shown, by accelerator time where there is any and otherwise by time.

Examples:
  opscope scope run.xplane.pb --max_depth 3 --min_micros 100
  opscope op trace.json --account_type_regexes '.*gemm.*' --select micros,occurrence
  opscope scope model.tfprof --preset trainable_variables_parameter
  opscope code model.tfprof --output pprof:outfile=model.pb.gz";

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(about = View::Scope.description())]
    Scope(Args),
    #[command(about = View::Op.description())]
    Op(Args),
    #[command(about = View::Category.description())]
    Category(Args),
    #[command(about = View::Program.description())]
    Program(Args),
    #[command(about = View::Calls.description())]
    Calls(Args),
    #[command(about = View::Code.description())]
    Code(Args),
    #[command(about = View::Graph.description())]
    Graph(Args),
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Which part of the profile to read, where it has several [default: the richest]
    #[arg(long, value_parser = named(Source::ALL.map(Source::name), Source::from_name))]
    source: Option<Source>,
    #[command(flatten)]
    filters: FilterFlags,
}

/// A parser that lists `names` in the help and in completions.
pub fn named<T: Clone + Send + Sync + 'static, const N: usize>(
    names: [&'static str; N],
    from_name: fn(&str) -> Option<T>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(move |name| from_name(&name).ok_or("unknown name"))
}

pub fn run(command: Command) -> Result<()> {
    let (view, args) = match command {
        Command::Scope(args) => (View::Scope, args),
        Command::Op(args) => (View::Op, args),
        Command::Category(args) => (View::Category, args),
        Command::Program(args) => (View::Program, args),
        Command::Calls(args) => (View::Calls, args),
        Command::Code(args) => (View::Code, args),
        Command::Graph(args) => (View::Graph, args),
    };
    let filters = args.filters.check()?;
    let profile = args.inputs.load()?;
    let options = filters.over(profile.default_options())?;
    let tree = filtered(&profile, view, args.source, &options)?;
    write(&options, &args.inputs.paths(), |kind| {
        export::render(&tree, &options, kind, profile.graph.as_ref()).map_err(failure::usage)
    })
}

/// Makes the tree, and tells the user of options that did not do what they may have expected.
pub fn filtered(profile: &Profile, view: View, wanted: Option<Source>, options: &Options) -> Result<Tree> {
    let name = profile.files.first().cloned().unwrap_or_default();
    let note = |text: String| terminal::note(&format!("opscope: {name}: {text}"));
    if let Some(source) = profile.source_for(view, wanted) {
        if let Some(wanted) = wanted.filter(|&wanted| wanted != source) {
            bail!("{name}: it has no {} with a {} view. Try --source {}", wanted.name(), view.name(), source.name());
        }
        match (options.step, &profile.steps(source)[..]) {
            (..0, _) => {}
            (_, []) => note("step is ignored: the profile marks no steps".into()),
            (step, steps) if steps.contains(&step) => {}
            (step, [first, .., last]) => bail!("{name}: it has no step {step}. Its steps go from {first} to {last}"),
            (step, [only]) => bail!("{name}: it has no step {step}, only step {only}"),
        }
    }
    let tree = profile.tree(view, wanted, options).context(name.clone())?;
    for field in tree.ignored_fields() {
        note(format!("{} is ignored: the profile does not record that", field.name()));
    }
    let hints = tree.unanchored_hints();
    for field in &hints {
        note(format!("{} matches nothing. A regex must match a whole name: put .* around it", field.name()));
    }
    if tree.shown_count() == 0 && hints.is_empty() {
        note(format!("the filters hide all {} nodes", tree.node_count() - 1));
    }
    Ok(tree)
}

/// Renders what `options` asks for, and sends it where they say.
pub fn write(options: &Options, inputs: &[PathBuf], render: impl FnOnce(Kind) -> Result<Vec<u8>>) -> Result<()> {
    match options.destination().map_err(failure::usage)? {
        Output::None => {}
        Output::Print(kind) => terminal::print(&String::from_utf8(render(kind)?)?)?,
        Output::File(kind, path) => {
            let existing = fs::canonicalize(&path).ok();
            if existing.is_some() && inputs.iter().any(|input| input.canonicalize().ok() == existing) {
                return Err(failure::usage(format_args!("{path} is an input, and would be overwritten")));
            }
            fs::write(&path, render(kind)?).with_context(|| format!("cannot write {path}"))?;
            terminal::note(&format!("opscope: wrote {path}"));
        }
    }
    Ok(())
}
