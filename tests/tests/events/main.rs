//! Triggers, detectors and labels of events, beside naive models.
//!
//! `evaluate_events` is tested from Python, and the examples with the other firmware.

mod captures;
mod feeding;
mod labels;
mod naive;
mod refusals;
