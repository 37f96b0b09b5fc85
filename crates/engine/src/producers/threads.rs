//! Any program: the words by which its own code says that it waits, loads or optimises.

use super::{Evidence, Named, Pass, Producer, Purpose, python};

pub struct Threads;

impl Producer for Threads {
    fn name(&self) -> &'static str {
        "any program"
    }

    fn wrote(&self, _: &Evidence) -> bool {
        true
    }

    fn writes_op_tables(&self) -> bool {
        true
    }

    fn purpose(&self, slice: &Named) -> Option<Purpose> {
        if slice.is_called(&["dataload", "##dataload", "loaddata"]) {
            return Some(Purpose::InputWait);
        }
        let title = slice.title();
        // Grain's stages.
        if title.ends_with("Iterator.__next__") && title.contains("Dataset") {
            return Some(Purpose::Iterating);
        }
        if ["<built-in function collect>", "Python GC", "$gc collect", "gc.collect"].contains(&title)
            || slice.is_in(&["python_gc"])
        {
            return Some(Purpose::CollectingGarbage);
        }
        python::is_waiting(title).then_some(Purpose::Blocked)
    }

    fn pass_of_scope(&self, part: &str) -> Option<Pass> {
        const OPTIMIZERS: [&str; 8] = ["adam", "adamw", "sgd", "rmsprop", "adagrad", "adafactor", "lamb", "optax"];
        let is_named = part.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("optimizer"));
        (is_named || OPTIMIZERS.iter().any(|name| name.eq_ignore_ascii_case(part))).then_some(Pass::Optimizer)
    }
}
