//! The family of a kernel or an op, by its name. In each table the first rule that matches holds.

use regex::bytes::{RegexSet, RegexSetBuilder};
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

/// What kind of work a kernel or an op does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Family {
    Matmul,
    Attention,
    Convolution,
    Norm,
    Elementwise,
    /// Also softmax, pooling and sorting.
    Reduction,
    /// Embeddings, gathers and scatters.
    Indexing,
    Optimizer,
    Communication,
    Copy,
    Other,
}

use Family::*;

impl Family {
    pub const ALL: &[Self] = &[
        Matmul,
        Attention,
        Convolution,
        Norm,
        Elementwise,
        Reduction,
        Indexing,
        Optimizer,
        Communication,
        Copy,
        Other,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Matmul => "matmul",
            Attention => "attention",
            Convolution => "convolution",
            Norm => "norm",
            Elementwise => "elementwise",
            Reduction => "reduction",
            Indexing => "indexing",
            Optimizer => "optimizer",
            Communication => "communication",
            Copy => "copy",
            Other => "other",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|family| family.name() == name)
    }

    /// Whether tensor cores can run it.
    pub(crate) fn multiplies(self) -> bool {
        matches!(self, Matmul | Attention | Convolution)
    }
}

const KERNELS: &[(Family, &str)] = &[
    (Optimizer, "fusedoptimizer|fused_?(adam|sgd|lamb)|adamw?(_|functor)|applyadam|applymomentum"),
    (
        Copy,
        "direct_copy|_copy_kernel|catarray|nchwtonhwc|nhwctonchw|^mem(cpy|set)|(copy|fill)buffer|tensortransform|batched_transpose|swapdimension",
    ),
    (Indexing, "index_elementwise|scatter_gather"),
    (Elementwise, "elementwise_kernel|^triton_(poi|for)|multi_tensor_apply|rotary|[^a-z]rope|act_and_mul"),
    (Norm, "(rms|layer|batch|group|instance)_?norm|bn_(fw|bw)|gammabeta|rowwisemoments"),
    (Reduction, "^triton_(red|per)"),
    (
        Attention,
        "attention|attn|fmha|flash_?(fwd|bwd)|flash::|sdpa|(^|[^a-z])mla[^a-z]|paged_?kv|batch(prefill|decode)|reshape_and_cache|reduce_segments",
    ),
    (
        Convolution,
        "conv(olution|olve|[123]d|_|fwd|bwd|asm)|fprop|dgrad|wgrad|implicit_?gemm|igemm|winograd|im2col|col2im|scudnn|cudnn\\$conv",
    ),
    (
        Matmul,
        "gemm|gemv|nvjet|cijk_|matmul|^bmm_|cublas|splitk|marlin|machete|fused_moe_kernel|fmoe|^triton_(tem|mm)|(scaled|grouped)_mm|^dot([._]|$)",
    ),
    (Reduction, "reduce|reduction|softmax|topk|sort|scan|argmax|cumsum|pool|nll_loss|cross_entropy"),
    (Indexing, "embedding|index|gather|scatter"),
    (
        Elementwise,
        "silu|gelu|relu|activation|quant|dropout|fill|^loop_|^wrapped_|pointwise|elementwise|eigenmetakernel|cast|convert|(^|_)(add|mul|div|sub)($|[_.])",
    ),
    (Copy, "copy|transpose|concat"),
];

/// For the types of PyTorch, TensorFlow, JAX and ONNX, in lower case, without a namespace or underscores.
const OPS: &[(Family, &str)] = &[
    (Optimizer, "^fused(adam|sgd)|^resource(sparse)?apply"),
    (Attention, "attention|^flashattn|^sdpa"),
    (Convolution, "convolution|conv([123]d|transpose|general|$)"),
    (
        Matmul,
        "^((add|badd|scaled|int|grouped|b)?mm|addbmm|addmmactivation|(add)?mv|linear|einsum|dot(general)?|(fused)?gemm)$|matmul",
    ),
    (Norm, "(batch|layer|group|instance|rms)norm"),
    (
        Reduction,
        "softmax|pool|^reduce|^(sum|mean|prod|a?max|a?min|arg(max|min|sort)|sort|topk(v2)?|cumsum|var|std|any|all|(linalgvector)?norm|biasaddgrad)$|loss",
    ),
    (Indexing, "^(embedding|index|gather|scatter|take|onehot|resourcegather|unsortedsegment)"),
    (
        Copy,
        "^(copy|tocopy|to|clone|contiguous|cat|stack|concat(v2|enate)?|transpose|pad|split|(strided|dynamic|dynamicupdate)?slice)$",
    ),
    (
        Elementwise,
        "^(foreach)?(add(v2|n|cmul|cdiv)?|biasadd|r?sub|mul|(real)?div|neg|abs|exp|log|r?sqrt|square|(integer)?pow|erf|tanh|sigmoid|logistic|(leaky)?relu6?|gelu|silu|threshold|clamp(min)?|clip|where|select(n|v2)|maskedfill|fill|zero|lerp|(native)?dropout|cast|convertelementtype|sin|cos|eq|ne|lt|le|gt|ge|maximum|minimum|reciprocal)(backward|grad)?$",
    ),
];

/// A C++ signature says what it is long before its end.
const READ_BYTES: usize = 400;

/// Regexes of which any part of a name may match, in either case.
pub(super) struct Rules(RegexSet);

impl Rules {
    pub fn new<'a>(regexes: impl IntoIterator<Item = &'a str>) -> Self {
        let set = RegexSetBuilder::new(regexes).unicode(false).case_insensitive(true).build();
        Self(set.expect("the tables are valid"))
    }

    pub fn first(&self, name: &str) -> Option<usize> {
        self.0.matches(&name.as_bytes()[..name.len().min(READ_BYTES)]).into_iter().next()
    }
}

pub fn family_of_kernel(name: &str) -> Option<Family> {
    static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::new(KERNELS.iter().map(|rule| rule.1)));
    Some(KERNELS[RULES.first(name)?].0)
}

pub fn family_of_op(op_type: &str) -> Option<Family> {
    static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::new(OPS.iter().map(|rule| rule.1)));
    let name = op_type.rsplit(':').next().unwrap_or(op_type).replace(['_', '-'], "");
    Some(OPS[RULES.first(&name)?].0)
}

/// `names` are the instruction's and its kernel's, and `op_type` that of the op that it was compiled from.
pub fn family_of_instruction(category: &str, names: [&str; 2], op_type: &str) -> Option<Family> {
    let has = |words: &[&str]| words.iter().any(|word| category.contains(word));
    let by_name = || names.into_iter().find_map(family_of_kernel);
    match () {
        // A TPU runs its matrix products as convolutions.
        _ if has(&["convolution"]) && (op_type.is_empty() || family_of_op(op_type) == Some(Convolution)) => {
            Some(Convolution)
        }
        _ if has(&["convolution", "dot", "output fusion"]) => Some(Matmul),
        _ if has(&["loop fusion", "elementwise", "broadcast", "convert"]) => Some(Elementwise),
        _ if has(&["input fusion", "reduce", "sort"]) => Some(Reduction),
        _ if has(&["copy", "data formatting", "transpose", "slice", "concatenate", "pad"]) => Some(Copy),
        _ if has(&["gather", "scatter"]) => Some(Indexing),
        _ => by_name().or_else(|| family_of_op(op_type)).or_else(|| family_of_op(category)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_library_is_known() {
        let kernels = [
            ("nvjet_tst_128x256_64x4_2x1_v_bz_coopA_TNT", Matmul),
            ("ampere_bf16_s16816gemm_bf16_128x128_ldg8_f2f_tn", Matmul),
            ("Cijk_Alik_Bljk_BBS_BH_Bias_MT128x256x32", Matmul),
            ("triton_tem_fused_mm_3", Matmul),
            ("sm90_xmma_fprop_implicit_gemm_bf16bf16", Convolution),
            ("miopenSp3AsmConv_v30_3_1_gfx90a", Convolution),
            ("cudnn_generated_fort_native_sdpa_sm90_flash_fprop_wgmma_f16", Attention),
            ("void pytorch_flash::flash_bwd_dq_dk_dv_loop_seqk_parallel_kernel<Traits>(Params)", Attention),
            ("void flashinfer::norm::FusedAddRMSNormKernel<8u>(T*)", Norm),
            ("triton_poi_fused__scaled_dot_product_flash_attention_2", Elementwise),
            ("void vllm::rotary_embedding_kernel<c10::BFloat16>(long const*)", Elementwise),
            ("loop_convert_fusion_9", Elementwise),
            ("void cudnn::nchwToNhwcKernel<float>(float*)", Copy),
            ("void at::native::reduce_kernel<512, 1>(ReduceOp)", Reduction),
        ];
        for (name, family) in kernels {
            assert_eq!(family_of_kernel(name), Some(family), "{name}");
        }
        assert_eq!(family_of_kernel("my_own"), None);
    }

    #[test]
    fn ops_go_by_their_whole_type() {
        let found = [
            "aten::addmm",
            "aten::add_",
            "BatchMatMulV2",
            "Conv2DBackpropInput",
            "aten::address",
            "convert_element_type",
        ];
        let expected = [Some(Matmul), Some(Elementwise), Some(Matmul), Some(Convolution), None, Some(Elementwise)];
        assert_eq!(found.map(family_of_op), expected);
        assert_eq!(family_of_instruction("convolution fusion", ["fusion.1", ""], "dot_general"), Some(Matmul));
    }
}
