//! The loop with the device: export, sensors, capture and replay.

mod captures;
mod described;
mod export;
mod joined;
mod mistakes;
mod models;
mod modules;
mod plans;
mod recording;
mod rig;
mod sources;
mod tutorial;

#[path = "../../../firmware-examples/src/watch.rs"]
mod exported;
#[path = "../../../firmware-examples/src/joined.rs"]
mod exported_join;
#[path = "../../../firmware-examples/src/vibration.rs"]
mod exported_steps;
