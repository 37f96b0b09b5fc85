//! Makes running out of memory a message and an exit status, where Rust would abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

const MESSAGE: &[u8] = b"opscope: out of memory. Open fewer files or a shorter capture. For a job of many ranks, \
overview, why, hosts, collectives and ranks need little, unless a step or a range is chosen.\n";

struct Reporting;

#[global_allocator]
static ALLOCATOR: Reporting = Reporting;

fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        _ = std::io::stderr().write_all(MESSAGE);
        std::process::exit(1);
    }
    block
}

// SAFETY: every call goes to the system's allocator as it is.
unsafe impl GlobalAlloc for Reporting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        checked(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
