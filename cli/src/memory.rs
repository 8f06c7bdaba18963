//! The allocator, and its conduct where the address space is limited.

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::c_void;

use mimalloc::{MiMalloc, sys};

use crate::Status;

/// What mimalloc reserves at a time under a limit. Its default of 1 GB would leave no room for stacks.
const LIMITED_ARENA_KILOBYTES: libc::c_long = 32 << 10;

/// The smallest piece of an arena.
const SLICE_KILOBYTES: libc::c_long = 64;

/// The analysis makes many small objects on several threads, and the system's allocator is slow at both.
#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

/// mimalloc, except that a refused allocation ends the process with a message and not with an abort.
struct Allocator;

// SAFETY: each method passes its arguments on to mimalloc, and returns what that returns.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { MiMalloc.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_exit(unsafe { MiMalloc.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}

/// The same for tree-sitter's C, which would abort too.
// SAFETY: as above.
const PARSER_ALLOCATOR: tree_sitter::Allocator = {
    unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
        or_exit(unsafe { sys::mi_malloc(size) })
    }
    unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
        or_exit(unsafe { sys::mi_calloc(count, size) })
    }
    unsafe extern "C" fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
        or_exit(unsafe { sys::mi_realloc(block, size) })
    }
    tree_sitter::Allocator { malloc, calloc, realloc, free: sys::mi_free }
};

#[inline]
fn or_exit<T>(block: *mut T) -> *mut T {
    const MESSAGE: &str =
        "error: out of memory; raise `ulimit -v` or `-d`, or check fewer files at a time\n";
    if block.is_null() {
        // SAFETY: the pointer and the length are those of the message. Neither call allocates.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(Status::Failed as libc::c_int);
        }
    }
    block
}

/// Under a limit, keeps the allocators from reserving address space that they may never use, and from
/// aborting. It must run before the first allocation.
pub fn respect_limit() {
    if gpulint_toolchain::address_space_limit().is_none() {
        return;
    }
    // SAFETY: no other thread runs yet, and tree-sitter has allocated nothing.
    unsafe {
        tree_sitter::set_allocator(Some(PARSER_ALLOCATOR));
        sys::mi_option_set(sys::mi_option_arena_reserve, LIMITED_ARENA_KILOBYTES);
        // glibc reserves 64 MB for each thread that calls `malloc`.
        #[cfg(target_env = "gnu")]
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Returns this thread's free memory to the system.
pub fn release() {
    // SAFETY: any thread may call these at any time. The option is one word, and either value of it is valid.
    unsafe {
        // Otherwise only whole huge pages go back, and few are wholly free.
        sys::mi_option_set(sys::mi_option_arena_purge_min_size, SLICE_KILOBYTES);
        sys::mi_collect(true);
        // tree-sitter's trees come from `malloc`.
        #[cfg(target_env = "gnu")]
        libc::malloc_trim(0);
    }
}
