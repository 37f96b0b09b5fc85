//! What can be read from a slice's name.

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

/// The file, line and function of PyTorch's `file.py(12): f` or JAX's `$file.py:12 f`.
pub fn python_frame(name: &str) -> Option<(&str, i32, &str)> {
    let (location, function) =
        name.strip_prefix('$').map_or_else(|| name.split_once("): "), |name| name.split_once(' '))?;
    let (file, line) = location.rsplit_once(['(', ':'])?;
    Some((file, line.parse().ok()?, function))
}

/// Whether a thread in this function is blocked, not working.
pub fn is_waiting(name: &str) -> bool {
    const WAITS: [&str; 10] =
        ["wait", "sleep", "acquire", "poll", "select", "join", "recv", "accept", "epoll_wait", "idle"];
    let function = match name.strip_prefix("<built-in ") {
        Some(built_in) => built_in.split([' ', '>']).nth(1),
        None => name.rsplit([' ', ':']).next(),
    };
    function.is_some_and(|function| {
        WAITS.iter().any(|wait| function.eq_ignore_ascii_case(wait)) || function.ends_with("Synchronize")
    })
}

pub fn or_unnamed(name: &str) -> &str {
    if name.is_empty() { "(unnamed)" } else { name }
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

    #[test]
    fn python_frames_have_two_spellings() {
        assert_eq!(
            python_frame("torch/nn/module.py(1743): _call_impl"),
            Some(("torch/nn/module.py", 1743, "_call_impl"))
        );
        assert_eq!(python_frame("$api.py:2479 block"), Some(("api.py", 2479, "block")));
        assert_eq!(python_frame("$time sleep"), None);
    }

    #[test]
    fn waits_are_known_by_function() {
        assert!(is_waiting("<built-in method acquire of _thread.lock object at 0x7>"));
        assert!(is_waiting("threading.py(359): wait") && is_waiting("cudaStreamSynchronize"));
        assert!(!is_waiting("aten::index_select"));
    }
}
