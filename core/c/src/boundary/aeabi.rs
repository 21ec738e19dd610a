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

#[cfg(not(strict_align))]
forward!("__aeabi_memcpy", "memcpy");
forward!("__aeabi_memmove", "memmove");
// These two take the length second, where `memset` takes the byte.
forward!("__aeabi_memset", "memset", "movs r3, r1", "movs r1, r2", "movs r2, r3");
forward!("__aeabi_memclr", "memset", "movs r2, r1", "movs r1, #0");

// Newlib's `memcpy` makes unaligned accesses whatever the firmware's flags, so firmware that traps
// them gets its own: whole words if both addresses are known to be aligned, and then bytes.
#[cfg(strict_align)]
core::arch::global_asm!(
    ".pushsection .text.__aeabi_memcpy, \"ax\", %progbits",
    ".balign 2",
    ".thumb_func\n__aeabi_memcpy4:",
    ".thumb_func\n__aeabi_memcpy8:",
    "1: cmp r2, #4",
    "blo 2f",
    "ldm r1!, {{r3}}",
    "stm r0!, {{r3}}",
    "subs r2, #4",
    "b 1b",
    ".thumb_func\n__aeabi_memcpy:",
    "2: subs r2, #1",
    "blo 3f",
    "ldrb r3, [r1, r2]",
    "strb r3, [r0, r2]",
    "b 2b",
    "3: bx lr",
    ".popsection",
);
