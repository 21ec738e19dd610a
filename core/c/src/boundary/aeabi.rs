//! On Arm, Rust's code copies and fills memory through routines that only some C libraries have.
//! These hand the work to `memcpy`, `memmove` and `memset`, which every firmware has. They are not
//! global, so a C library's own do not clash with them.

/// Defines the routines `$name`, `$name4` and `$name8` as a call of `$callee`, after `$shuffle`.
macro_rules! forward {
    ($name:literal, $callee:literal $(, $shuffle:literal)*) => {
        core::arch::global_asm!(
            concat!(".pushsection .text.", $name, ", \"ax\", %progbits"),
            ".balign 2",
            concat!(".thumb_func\n", $name, ":"),
            concat!(".thumb_func\n", $name, "4:"),
            concat!(".thumb_func\n", $name, "8:"),
            $($shuffle,)*
            // A plain branch of a Cortex-M0 does not reach far enough.
            "push {{r4, lr}}",
            concat!("bl ", $callee),
            "pop {{r4, pc}}",
            ".popsection",
        );
    };
}

forward!("__aeabi_memcpy", "memcpy");
forward!("__aeabi_memmove", "memmove");
// These two take the length second, where `memset` takes the byte.
forward!("__aeabi_memset", "memset", "movs r3, r1", "movs r1, r2", "movs r2, r3");
forward!("__aeabi_memclr", "memset", "movs r2, r1", "movs r1, #0");
