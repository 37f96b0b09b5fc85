//! PyTorch records an op's input dimensions, so its ops are estimated slice by slice.

use crate::HashMap;
use crate::groups::Groups;
use crate::producers::arithmetic::{convolution_flops, element_bytes, elements, precision};
use crate::producers::{Cost, OpShape, Precision, ShapedCase, ShapedRuns};
use crate::timeline::{Arg, Timeline};

/// Each holds the positions of its tensors among the op's inputs.
#[derive(Clone, Copy)]
enum Kind {
    Product { left: usize },
    Convolution,
    ConvolutionBackward { input: usize, gradient: usize },
    Attention,
    AttentionBackward,
}

fn kind(name: &str) -> Option<Kind> {
    Some(match name.strip_prefix("aten::")? {
        "mm" | "bmm" | "_scaled_mm" | "_int_mm" => Kind::Product { left: 0 },
        "addmm" | "addmm_" | "baddbmm" | "_addmm_activation" => Kind::Product { left: 1 },
        "convolution" => Kind::Convolution,
        "convolution_backward" => Kind::ConvolutionBackward { input: 1, gradient: 0 },
        "cudnn_convolution_backward" | "miopen_convolution_backward" => {
            Kind::ConvolutionBackward { input: 0, gradient: 1 }
        }
        name if !name.starts_with("_scaled_dot_product_") || name.ends_with("_math") => return None,
        name if name.ends_with("_backward") => Kind::AttentionBackward,
        _ => Kind::Attention,
    })
}

struct Inputs {
    dimensions: Vec<Vec<i64>>,
    /// The values of those that are not tensors, as Python prints them. Recorded since PyTorch 2.1.
    values: Vec<String>,
    element_bytes: f64,
    precision: Option<Precision>,
}

/// From a convolution's input and filter dimensions to its output's size.
type Outputs = HashMap<(Vec<i64>, Vec<i64>), f64>;

fn texts(args: &[Arg]) -> [String; 3] {
    ["Input Dims", "Concrete Inputs", "Input type"].map(|name| Arg::find(args, name).unwrap_or_default().to_owned())
}

pub fn of_op(title: &str, args: &[Arg]) -> Option<OpShape> {
    let (inputs, kind) = (Inputs::new(&texts(args)), kind(title));
    let product = || {
        let Kind::Product { left } = kind? else { return None };
        let ([batches @ .., rows, inner], columns) = (inputs.tensor(left)?, *inputs.tensor(left + 1)?.last()?) else {
            return None;
        };
        Some([elements(batches) as i64, *rows, *inner, columns])
    };
    let shape = OpShape {
        product: product(),
        cost: kind.and_then(|kind| inputs.cost(kind, &Outputs::default())),
        precision: inputs.precision,
        element_bytes: inputs.element_bytes,
        tensors: inputs.dimensions.into_iter().filter(|dimensions| !dimensions.is_empty()).collect(),
    };
    (!shape.tensors.is_empty()).then_some(shape)
}

pub fn runs(timeline: &Timeline) -> ShapedRuns {
    // A convolution can be made of matrix products, which must not count again.
    let (mut kinds, mut is_covered) = (Vec::new(), Vec::new());
    for call in &timeline.calls {
        let is_inside = call.parent.is_some_and(|parent| is_covered[parent.index()]);
        let kind = kind(timeline.title(call)).filter(|_| !is_inside);
        is_covered.push(is_inside || kind.is_some());
        kinds.push(kind.map(|kind| (kind, call.label)));
    }
    let (mut cases, mut runs) = (Groups::new(), Vec::new());
    for (slice, (kind, label)) in timeline.slices_with(&kinds) {
        let texts = texts(&timeline.args_of(slice));
        runs.push((slice, cases.place((label, texts.clone()), || (kind, Inputs::new(&texts))) as u32));
    }
    // Older traces omit strides, but a backward pass shows how large the output was.
    let outputs = cases.items.iter().filter_map(|(kind, inputs)| {
        let &Kind::ConvolutionBackward { input, gradient } = kind else { return None };
        Some(((inputs.tensor(input)?.to_vec(), inputs.tensor(2)?.to_vec()), elements(inputs.tensor(gradient)?)))
    });
    let outputs: Outputs = outputs.collect();
    let case = |(kind, inputs): &(Kind, Inputs)| ShapedCase {
        shapes: inputs.text(),
        precision: inputs.precision,
        cost: inputs.cost(*kind, &outputs),
    };
    ShapedRuns { cases: cases.items.iter().map(case).collect(), runs }
}

impl Inputs {
    fn new([dimensions, values, types]: &[String; 3]) -> Self {
        let strings = |text| serde_json::from_str::<Vec<String>>(text).unwrap_or_default();
        let first_type = strings(types).into_iter().next().unwrap_or_default();
        // An op on a list of tensors has a list of dimensions there.
        let dimensions: Vec<serde_json::Value> = serde_json::from_str(dimensions).unwrap_or_default();
        Self {
            dimensions: dimensions.into_iter().map(|sizes| serde_json::from_value(sizes).unwrap_or_default()).collect(),
            values: strings(values),
            element_bytes: element_bytes(&first_type).unwrap_or(0.0),
            precision: precision(&first_type),
        }
    }

    fn text(&self) -> String {
        let tensors = self.dimensions.iter().filter(|dimensions| !dimensions.is_empty());
        tensors.map(|dimensions| format!("{dimensions:?}").replace(' ', "")).collect::<Vec<_>>().join(" ")
    }

    fn tensor(&self, position: usize) -> Option<&[i64]> {
        self.dimensions.get(position).map(Vec::as_slice).filter(|dimensions| dimensions.len() >= 2)
    }

    fn is_true(&self, position: usize) -> bool {
        self.values.get(position).is_some_and(|value| value == "True")
    }

    /// One of a list such as the strides. A list of one holds for every dimension.
    fn setting(&self, position: usize, dimension: usize) -> Option<f64> {
        let list: Vec<f64> = serde_json::from_str(self.values.get(position)?).ok()?;
        list.get(dimension).or(list.first()).copied()
    }

    fn cost(&self, kind: Kind, outputs: &Outputs) -> Option<Cost> {
        let (flops, moved) = match kind {
            Kind::Product { left } => {
                let (left, right) = (self.tensor(left)?, self.tensor(left + 1)?);
                let (inner, columns) = (*left.last()? as f64, *right.last()? as f64);
                (2.0 * elements(left) * columns, elements(left) + elements(right) + elements(left) / inner * columns)
            }
            Kind::Convolution => {
                let (input, filter) = (self.tensor(0)?, self.tensor(1)?);
                let output =
                    self.convolution_output().or_else(|| outputs.get(&(input.to_vec(), filter.to_vec())).copied())?;
                // Transposed, it is the gradient of the convolution that goes the other way.
                let filtered = if self.is_true(6) { elements(input) } else { output };
                (convolution_flops(filtered, filter, 0)?, elements(input) + elements(filter) + output)
            }
            Kind::ConvolutionBackward { input, gradient } => {
                let (input, gradient, filter) =
                    (elements(self.tensor(input)?), elements(self.tensor(gradient)?), self.tensor(2)?);
                let mask = self.values.get(10).map_or("True, True", String::as_str);
                let passes = mask.split(',').take(2).filter(|wanted| wanted.contains("True")).count() as f64;
                let flops = convolution_flops(if self.is_true(7) { input } else { gradient }, filter, 0)?;
                (passes * flops, passes * (input + gradient + elements(filter)))
            }
            Kind::Attention => self.attention(0)?,
            // It redoes the scores, and then has two products for each of the forward pass's.
            Kind::AttentionBackward => self.attention(1).map(|(flops, moved)| (2.5 * flops, 2.0 * moved))?,
        };
        Cost { flops, bytes: moved * self.element_bytes }.checked()
    }

    fn convolution_output(&self) -> Option<f64> {
        let (input, filter, is_transposed) = (self.tensor(0)?, self.tensor(1)?, self.is_true(6));
        let sizes = input[2..].iter().zip(&filter[2..]).enumerate().map(|(dimension, (&size, &taps))| {
            let [stride, padding, dilation, extra] = [3, 4, 5, 7].map(|position| self.setting(position, dimension));
            let (size, reach) = (size as f64, dilation? * (taps as f64 - 1.0) + 1.0 - 2.0 * padding?);
            Some(if is_transposed {
                (size - 1.0) * stride? + reach + extra?
            } else {
                ((size - reach) / stride?).floor() + 1.0
            })
        });
        let features =
            if is_transposed { filter[1] as f64 * self.values.get(8)?.parse::<f64>().ok()? } else { filter[0] as f64 };
        Some(input[0] as f64 * features * sizes.product::<Option<f64>>()?)
    }

    /// The FLOPs and the elements moved, for a query at `first` that the keys and values follow.
    fn attention(&self, first: usize) -> Option<(f64, f64)> {
        let (query, keys, values) = (self.tensor(first)?, self.tensor(first + 1)?, self.tensor(first + 2)?);
        let (width, value_width) = (*query.last()? as f64, *values.last()? as f64);
        let rows = elements(query) / width;
        let flops = 2.0 * rows * keys[keys.len() - 2] as f64 * (width + value_width);
        Some((flops, elements(query) + elements(keys) + elements(values) + rows * value_width))
    }
}
