//! Options as code that someone can paste: a shell command, or Python.

use super::{Field, FieldKind, Options, Output, OutputKind, ProfileOptionBuilder, syntax::join_list};
use crate::tree::View;

/// The methods of Python's builder, and the fields that each sets. With several, they are also its keywords.
const PYTHON_METHODS: [(&str, &[Field]); 12] = [
    ("with_max_depth", &[Field::MaxDepth]),
    ("with_min_memory", &[Field::MinBytes, Field::MinPeakBytes, Field::MinResidualBytes, Field::MinOutputBytes]),
    ("with_min_execution_time", &[Field::MinMicros, Field::MinAcceleratorMicros, Field::MinCpuMicros]),
    ("with_min_parameters", &[Field::MinParams]),
    ("with_min_float_operations", &[Field::MinFloatOps]),
    ("with_min_occurrence", &[Field::MinOccurrence]),
    ("with_accounted_types", &[Field::AccountTypeRegexes]),
    (
        "with_node_names",
        &[Field::StartNameRegexes, Field::ShowNameRegexes, Field::HideNameRegexes, Field::TrimNameRegexes],
    ),
    ("account_displayed_op_only", &[Field::AccountDisplayedOpOnly]),
    ("with_step", &[Field::Step]),
    ("order_by", &[Field::OrderBy]),
    ("select", &[Field::Select]),
];

impl Options {
    /// The `opscope` command that prints this view of these files, quoted for a POSIX shell.
    pub fn to_command_line(&self, view: View, file_names: &[String]) -> String {
        self.to_command(view.name(), file_names, &[])
    }

    /// As [`Self::to_command_line`] for any of `opscope`'s commands, with further flags and their values.
    #[doc(hidden)]
    pub fn to_command(&self, command: &str, file_names: &[String], flags: &[(&str, String)]) -> String {
        let mut words = vec![Self::command_without_options(command, file_names, flags)];
        // The command's own order depends on the profile, so the order is always spelled out.
        let defaults = Self::default();
        for field in Field::ALL.into_iter().filter(|&it| it == Field::OrderBy || self.get(it) != defaults.get(it)) {
            let values = self.get(field);
            let value = if field.kind() == FieldKind::List { join_list(&values) } else { values.concat() };
            words.push(format!("--{}={}", field.name(), shell_quoted(&value)));
        }
        words.join(" ")
    }

    #[doc(hidden)]
    pub fn command_without_options(command: &str, file_names: &[String], flags: &[(&str, String)]) -> String {
        let file = |name: &String| shell_quoted(&format!("{}{name}", if name.starts_with('-') { "./" } else { "" }));
        let flags = flags.iter().map(|(flag, value)| format!("--{flag}={}", shell_quoted(value)));
        let words = ["opscope", command].map(String::from).into_iter().chain(file_names.iter().map(file)).chain(flags);
        words.collect::<Vec<_>>().join(" ")
    }

    /// The same query for TensorFlow's own profiler.
    pub fn to_python(&self, view: View) -> String {
        let mut lines = vec!["options = (".to_owned(), "    tf.compat.v1.profiler.ProfileOptionBuilder()".to_owned()];
        let changed: Vec<_> = self.differences(&ProfileOptionBuilder::new().build()).collect();
        let literal = |field| match self.json_value(field) {
            serde_json::Value::Bool(flag) => String::from(if flag { "True" } else { "False" }),
            other => other.to_string(),
        };
        for (method, fields) in PYTHON_METHODS {
            let keyword = |field: Field| if fields.len() > 1 { format!("{}=", field.name()) } else { String::new() };
            let given = fields.iter().filter(|field| changed.contains(field));
            let arguments: Vec<_> = given.map(|&field| keyword(field) + &literal(field)).collect();
            if !arguments.is_empty() {
                lines.push(format!("    .{method}({})", arguments.join(", ")));
            }
        }
        let output = |kind: &str, path: String| format!("    .with_{kind}_output({})", serde_json::Value::from(path));
        lines.extend(match self.destination() {
            Ok(Output::None) => Some("    .with_empty_output()".to_owned()),
            Ok(Output::File(OutputKind::Text, path)) => Some(output("file", path)),
            Ok(Output::File(OutputKind::Timeline, path)) => Some(output("timeline", path)),
            Ok(Output::File(OutputKind::Pprof, path)) => Some(output("pprof", path)),
            _ => None,
        });
        lines.push("    .build()\n)".into());
        let command = if matches!(view, View::Op | View::Code | View::Graph) { view } else { View::Scope };
        if command != view {
            lines.push(format!("# TensorFlow has no {} view; this is the nearest.", view.name()));
        }
        let command = command.name();
        lines.push(format!("tf.compat.v1.profiler.profile(graph, run_meta, cmd=\"{command}\", options=options)\n"));
        lines.join("\n")
    }
}

fn shell_quoted(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || "_-./,:".contains(it)) {
        return word.to_owned();
    }
    let mut quoted = String::from("'");
    for character in word.chars() {
        match character {
            '\'' => quoted += r"'\''",
            // Pasted bare, it would reach the terminal before the shell.
            _ if character.is_control() => quoted += &format!(r"'$'\u{:04x}''", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted + "'"
}
