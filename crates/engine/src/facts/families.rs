//! The family of each kernel and op: from its op or its instruction first, and from its name second.

use super::{Facts, Family, KernelTrait, Purpose};
use crate::producers::families::{family_of_instruction, family_of_kernel, family_of_op};
use crate::producers::tensorflow::split_framework_op;
use crate::producers::{Named, xla};
use crate::profile::{Op, Ops, StrId};
use crate::timeline::{Call, Label, ProducerSet, Role, Timeline};
use regex::bytes::{Regex, RegexBuilder};
use std::cell::OnceCell;

/// The user's own, which come before every rule.
#[derive(Clone, Default)]
pub struct FamilyPatterns {
    pub texts: Vec<String>,
    rules: Vec<(Family, Regex)>,
}

impl FamilyPatterns {
    /// Each is `FAMILY=REGEX`.
    pub fn new(texts: &[String]) -> Result<Self, String> {
        let rule = |text: &String| {
            let (name, regex) = text.split_once('=').ok_or_else(|| format!("{text:?} is not FAMILY=REGEX"))?;
            let names = || Family::ALL.iter().map(|family| family.name()).collect::<Vec<_>>().join(", ");
            let family = Family::from_name(name.trim()).ok_or_else(|| format!("{name:?} is none of {}", names()))?;
            Ok((family, RegexBuilder::new(regex).unicode(false).build().map_err(|error| error.to_string())?))
        };
        Ok(Self { texts: texts.to_vec(), rules: texts.iter().map(rule).collect::<Result<_, String>>()? })
    }

    fn of_name(&self, name: &str) -> Option<Family> {
        self.rules.iter().find(|(_, regex)| regex.is_match(name.as_bytes())).map(|&(family, _)| family)
    }

    /// By its own name, or for a kernel that of its op.
    pub fn of_call(&self, timeline: &Timeline, call: &Call) -> Option<Family> {
        let op = || timeline.lineage(call).find(|outer| outer.role == Role::Op);
        let of = |call| self.of_name(timeline.title(call));
        (!self.rules.is_empty()).then(|| of(call).or_else(|| of(op()?)))?
    }
}

/// By label: its family by its name as a kernel, and as an op.
struct Known(Vec<[OnceCell<Option<Family>>; 2]>);

impl Facts<'_> {
    /// `None` for what is neither an op nor on a device.
    pub fn family(self, call: &Call, patterns: &FamilyPatterns) -> Option<Family> {
        let timeline = self.timeline;
        if call.role != Role::Op && !call.role.is_on_device() {
            return None;
        }
        if self.profile.is_digested() {
            return Family::from_name(timeline.title(call)).or(Some(Family::Communication));
        }
        let by_op = || timeline.lineage(call).filter(|outer| outer.role == Role::Op).find_map(|op| self.by_name(op));
        Some(patterns.of_call(timeline, call).unwrap_or_else(|| match (call.role, self.by_name(call)) {
            (Role::Op, own) => own.unwrap_or(Family::Other),
            (_, Some(own)) if timeline.label(call).hlo_op != StrId::EMPTY => own,
            (_, own) => match (own, by_op()) {
                (Some(own @ (Family::Communication | Family::Copy)), _) => own,
                // A product's op also adds its bias, and a collective's also prepares its buffers.
                (Some(Family::Elementwise), Some(op)) if op.multiplies() => Family::Elementwise,
                (Some(own), Some(Family::Communication)) => own,
                (Some(own), _) if self.has_trait(call, KernelTrait::Compiled) => own,
                (own, op) => op.or(own).unwrap_or(Family::Other),
            },
        }))
    }

    fn by_name(self, call: &Call) -> Option<Family> {
        let timeline = self.timeline;
        let known = self.profile.derived.get_or_init(|| Known(vec![Default::default(); timeline.labels.len()]));
        *known.0[call.label.index()][usize::from(call.role == Role::Op)].get_or_init(|| {
            let (label, title) = (timeline.label(call), timeline.title(call));
            let op_type = split_framework_op(&timeline.strings[label.framework_op]).1;
            match self.purpose(call) {
                Some(Purpose::Communication) => Some(Family::Communication),
                Some(Purpose::Transfer) => Some(Family::Copy),
                _ if call.role == Role::Transfer => Some(Family::Copy),
                _ if label.hlo_op != StrId::EMPTY => of_instruction(timeline, label, op_type),
                _ if call.role == Role::Op => family_of_op(if op_type.is_empty() { title } else { op_type }),
                _ => family_of_kernel(title).or_else(|| family_of_op(op_type)),
            }
        })
    }
}

fn of_instruction(timeline: &Timeline, label: &Label, stated_type: &str) -> Option<Family> {
    let names = [&timeline.strings[label.title], &timeline.strings[label.hlo_op]];
    let compiled = timeline.program_of(label).and_then(|program| program.instruction(names[1]));
    let category = match (&timeline.strings[label.hlo_category], compiled) {
        ("", Some(compiled)) => compiled.category(),
        ("", None) => xla::category_from_name(names[1]).into(),
        (stated, _) => stated.into(),
    };
    let provenance = compiled.filter(|_| stated_type.is_empty()).map(|compiled| compiled.framework_op());
    family_of_instruction(&category, names, provenance.as_deref().map_or(stated_type, |op| split_framework_op(op).1))
}

/// For a record of any table, by its type alone. `None` if that says nothing.
pub fn family_of_record(facts: Facts, ops: &Ops, op: &Op, patterns: &FamilyPatterns) -> Option<Family> {
    let kind = &ops.strings[op.kind];
    let is_communication = || {
        let label =
            Label { name: op.kind, title: op.kind, category: op.category.unwrap_or_default(), ..Label::default() };
        let named = Named::new(&label, &ops.strings);
        ProducerSet::of_profile(facts.profile).ask(|producer| producer.purpose(&named)) == Some(Purpose::Communication)
    };
    let is_kernel = op.category.is_some_and(|category| {
        ["kernel", "gpu_memcpy", "gpu_memset"].contains(&&*ops.strings[category].to_lowercase())
    });
    patterns.of_name(kind).or_else(|| match op.xla() {
        _ if is_communication() => Some(Family::Communication),
        Some(xla) => family_of_instruction(&xla.category, [&xla.name, ""], split_framework_op(&xla.provenance).1),
        None if is_kernel => family_of_kernel(kind),
        None => family_of_op(kind),
    })
}
