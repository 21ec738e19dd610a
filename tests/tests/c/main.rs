//! The C library and `export --c`: on the host under sanitizers, and in firmware under QEMU.

#![cfg(target_os = "linux")]

mod calls;
mod events;
mod export;
mod firmware;
mod manual;
mod plans;
mod tools;
