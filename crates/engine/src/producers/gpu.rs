//! CUDA and ROCm, as Kineto and its kin record them.

use super::{Evidence, KernelSettings, Named, Producer, Purpose, number};
use crate::timeline::{Arg, Role};

pub struct Gpu;

impl Producer for Gpu {
    fn name(&self) -> &'static str {
        "CUDA or ROCm"
    }

    fn wrote(&self, evidence: &Evidence) -> bool {
        evidence.is_machine_learning()
            || evidence.has_category(&["kernel", "cuda_runtime", "cuda_driver", "gpu_memcpy", "gpu_memset"])
    }

    fn role(&self, slice: &Named) -> Option<Role> {
        Some(match () {
            _ if slice.is_in(&["kernel", "mtia_ccp_events"]) => Role::Kernel,
            _ if slice.is_in(&["gpu_memcpy", "gpu_memset", "memcpy", "memset"]) => Role::Transfer,
            _ if slice.is_in(&["cuda_sync", "overhead"]) => Role::Marker,
            _ if slice.is_in(&["cuda_runtime", "cuda_driver"]) => Role::Launch,
            _ => return None,
        })
    }

    fn purpose(&self, slice: &Named) -> Option<Purpose> {
        Some(match () {
            _ if slice.is_called(&["memcpyp2p", "memcpyptop"]) => Purpose::Communication,
            _ if slice.is_called(&["memcpy", "amdrocclrcopybuffer", "amdrocclrfillbuffer"]) => Purpose::Transfer,
            _ => return None,
        })
    }

    fn kernel_settings(&self, args: &[Arg]) -> Option<KernelSettings> {
        let list = |name| Some(Arg::find(args, name)?.replace(['[', ']', ' '], ""));
        let occupancy = number(args, &["est. achieved occupancy %"]).map(|percent| percent / 100.0);
        Some(KernelSettings {
            grid: list("grid"),
            block: list("block"),
            registers: number(args, &["registers per thread"]),
            shared_bytes: number(args, &["shared memory"]),
            occupancy,
            has_measured_occupancy: occupancy > Some(0.0) || number(args, &["warps per SM"]) > Some(0.0),
        })
    }
}

/// For a slice on a stream.
pub fn is_copy(name: &str) -> bool {
    ["memcpy", "memset"].iter().any(|word| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word)))
}

/// A C++ kernel's own name, without its return type, namespaces, template arguments and parameters.
pub fn short_kernel_name(name: &str) -> &str {
    let signature = name.strip_prefix("void ").unwrap_or(name);
    if signature.len() == name.len() && !name.contains(['<', ':']) && (name.contains(" (") || !name.contains('(')) {
        return name.strip_suffix(".kd").unwrap_or(name);
    }
    let mut rest = signature;
    loop {
        rest = rest.strip_prefix("(anonymous namespace)::").unwrap_or(rest);
        let end = rest.find(['<', '(', ':']).unwrap_or(rest.len());
        match rest[end..].strip_prefix("::") {
            Some(inner) => rest = inner,
            None if end == 0 => return name,
            None => return &rest[..end],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernels_keep_their_own_name() {
        let cases = [
            ("void at::native::(anonymous namespace)::indexSelect<float, 2>(int)", "indexSelect"),
            ("ncclKernel_SendRecv(ncclDevComm*, unsigned long)", "ncclKernel_SendRecv"),
            ("Memcpy DtoH (Device -> Pinned)", "Memcpy DtoH (Device -> Pinned)"),
            ("Im3d2Col.kd", "Im3d2Col"),
            ("<lambda>", "<lambda>"),
        ];
        for (name, short) in cases {
            assert_eq!(short_kernel_name(name), short);
        }
    }
}
