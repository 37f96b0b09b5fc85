//! What slows a step, and its fix in each framework's own words.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Input,
    Launch,
    Host,
    Sync,
    Gc,
    Compile,
    Allocator,
    Transfer,
    Communication,
    Straggler,
    Precision,
    Alignment,
    Layout,
    Attention,
    Fusion,
    Optimizer,
}

use Cause::*;

impl Cause {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether its gain rests on a model of how fast kernels could run.
    pub fn is_estimate(self) -> bool {
        matches!(self, Precision | Alignment | Layout | Attention | Fusion | Optimizer)
    }
}

pub fn in_general(cause: Cause) -> &'static str {
    match cause {
        Input => "Prepare batches ahead of time, on more workers.",
        Launch => "Run fewer, larger ops, or replay them as a graph.",
        Host => "Move this work off the training thread, onto the device, or out of most steps.",
        Sync => "Keep the value on the device, and read it every so many steps.",
        Gc => "Call gc.freeze() after set-up, or gc.disable() and collect rarely, in the same step on every rank.",
        Compile => "Keep shapes the same from step to step, by padding them.",
        Allocator => "Keep memory allocated from step to step.",
        Transfer => "Copy the next batch ahead of time, from pinned memory.",
        Communication => "Start collectives earlier, so that compute hides them, or send fewer bytes.",
        Straggler => {
            "Even out the ranks' work and input, or replace the slow machine. Collectives shows who is late when."
        }
        Precision => "Compute in bfloat16 or float16.",
        Alignment => "Pad that dimension, such as the vocabulary, to a multiple of 64.",
        Layout => "Keep the model and its inputs channels last.",
        Attention => "Use a fused attention kernel.",
        Fusion => "Have a compiler fuse them.",
        Optimizer => "Use a fused optimizer.",
    }
}

pub fn for_pytorch(cause: Cause) -> Option<&'static str> {
    Some(match cause {
        Input => "Give the DataLoader more num_workers, with pin_memory=True and persistent_workers=True.",
        Launch => "Use torch.compile(mode=\"reduce-overhead\") or torch.cuda.graph, or a larger batch.",
        Sync => {
            "Leave .item(), .cpu() and nonzero() out of the step: add up on the device, and read every so many steps."
        }
        Compile => {
            "Pad inputs to one shape, or use torch._dynamo.mark_dynamic. TORCH_LOGS=recompiles says what changed."
        }
        Allocator => {
            "Do not call torch.cuda.empty_cache() in the loop. If memory is tight, set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True."
        }
        Transfer => "Use pin_memory=True and .to(device, non_blocking=True), on a side stream and a batch ahead.",
        Communication => "Tune DDP's bucket_cap_mb or FSDP's prefetching, or accumulate gradients under no_sync().",
        Precision => "Run the forward pass under torch.autocast(\"cuda\", torch.bfloat16), or float16 on a V100 or T4.",
        Layout => "Move the model and its inputs to memory_format=torch.channels_last.",
        Attention => "Use torch.nn.functional.scaled_dot_product_attention.",
        Fusion => "Wrap the model in torch.compile.",
        Optimizer => "Give the optimizer fused=True.",
        _ => return None,
    })
}

pub fn for_jax(cause: Cause) -> Option<&'static str> {
    Some(match cause {
        Input => "Prefetch batches on more workers, as with Grain's mp_prefetch, and jax.device_put them a step ahead.",
        Launch => "Put the whole step under one jax.jit, or run several steps in a jax.lax.scan.",
        Sync => {
            "Leave float(), np.asarray() and block_until_ready() out of the step, or read the step before's result."
        }
        Compile => {
            "Pad inputs to one shape, and keep static arguments fixed. jax_explain_cache_misses says what changed."
        }
        Transfer => "Call jax.device_put on the next batch before this step ends.",
        Precision => "Give the layers dtype=jnp.bfloat16.",
        _ => return None,
    })
}

pub fn for_tensorflow(cause: Cause) -> Option<&'static str> {
    Some(match cause {
        Input => "End the dataset with .prefetch(tf.data.AUTOTUNE), and map with num_parallel_calls.",
        Launch | Fusion => "Use tf.function(jit_compile=True), or a higher steps_per_execution.",
        Sync => "Leave .numpy() out of the step, or raise steps_per_execution.",
        Compile => "Give tf.function an input_signature, so that it is traced once.",
        Precision => {
            "Call keras.mixed_precision.set_global_policy(\"mixed_bfloat16\"), or \"mixed_float16\" on a V100 or T4."
        }
        Layout => "Use data_format=\"channels_last\".",
        _ => return None,
    })
}
