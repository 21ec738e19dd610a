//! Where C's pointers become Rust's references. This is the crate's only unsafe code.
//!
//! Every pointer is checked for null and alignment, and every feed for having been initialised at
//! its current address. The rest cannot be checked, and is the contract of all calls here: a
//! pointer is valid for the length that comes with it, a feed's storage and constants outlive its
//! use, and no two calls for the same end of one ring run at once.

#![allow(clippy::missing_safety_doc, reason = "the contract above is the same for every call")]

#[cfg(all(target_arch = "arm", target_os = "none"))]
mod aeabi;
mod calls;
mod handle;
mod intake;
mod kinds;
mod memory;
mod plan;
mod recipe;
mod sensors;
mod setup;
mod steps;

/// Reached only through a broken contract or a bug in the library. Nothing is formatted and nothing
/// unwinds: on a microcontroller, this is a hard fault.
#[panic_handler]
fn stop(_: &core::panic::PanicInfo<'_>) -> ! {
    #[cfg(all(target_arch = "arm", target_os = "none"))]
    // SAFETY: the instruction raises a fault, and does not return.
    unsafe {
        core::arch::asm!("udf #0", options(noreturn, nomem, nostack))
    }
    #[cfg(all(target_arch = "riscv32", target_os = "none"))]
    // SAFETY: as above.
    unsafe {
        core::arch::asm!("unimp", options(noreturn, nomem, nostack))
    }
    #[cfg(not(all(any(target_arch = "arm", target_arch = "riscv32"), target_os = "none")))]
    {
        unsafe extern "C" {
            safe fn abort() -> !;
        }
        abort()
    }
}

/// A desktop's `core` is built to unwind, and so links to this symbol. It is never called.
#[cfg(not(target_os = "none"))]
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}
