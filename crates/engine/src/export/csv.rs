use super::columns::{devices, numbers, op_types};
use crate::tree::{NodeId, Tree};

/// A row for each shown node, from the root on, with every number that the data has.
pub fn csv(tree: &Tree) -> String {
    csv_of(tree, tree.walk())
}

/// As [`csv`], for these nodes with their depths.
pub fn csv_of(tree: &Tree, nodes: impl Iterator<Item = (NodeId, usize)>) -> String {
    let columns = numbers(tree);
    let titles = columns.iter().map(|column| column.name.as_str());
    let header = ["name", "depth"].into_iter().chain(titles).chain(["devices", "op_types"]).map(String::from).collect();
    let rows = nodes.map(|(node, depth)| {
        let mut row = vec![tree.name(node).to_owned(), depth.to_string()];
        row.extend(columns.iter().map(|column| (column.value)(node).to_string()));
        row.extend([devices(tree, node).join("|"), op_types(tree, node).join("|")]);
        row
    });
    csv_text([header].into_iter().chain(rows))
}

/// CSV in which a spreadsheet takes no cell for a formula. Negative numbers stay numbers.
pub fn csv_text(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    const CANNOT_FAIL: &str = "writing to memory cannot fail";
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.into_iter().map(defused)).expect(CANNOT_FAIL);
    }
    String::from_utf8_lossy(&writer.into_inner().expect(CANNOT_FAIL)).into_owned()
}

fn defused(cell: String) -> String {
    // Whatever drops the blanks or control characters before a sign would expose it.
    let visible = cell.trim_start_matches(|character: char| character.is_whitespace() || character.is_control());
    let is_formula = visible.starts_with(['=', '+', '-', '@']) && !cell.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{cell}") } else { cell }
}

#[cfg(test)]
mod tests {
    #[test]
    fn formulas_become_text_and_numbers_stay() {
        let row = ["=1+1", "\t@a", "\x1b-a", "-inf", "-1.5", "a,\"b\""].map(String::from).to_vec();
        assert_eq!(super::csv_text([row]), "'=1+1,'\t@a,'\x1b-a,'-inf,-1.5,\"a,\"\"b\"\"\"\n");
    }
}
