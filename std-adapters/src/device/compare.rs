//! Compares a device's settings with the lock's and the model's.

use std::fmt;

use super::Model;
use crate::feed::Recipe;
use crate::log::capture::Device;
use crate::names;
use crate::recipe::Lock;
use crate::signal::Design;
use crate::window::{Quantizer, Scale};

/// A setting in which a device differs from the lock or the model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The setting, such as `window hop` or `mean of ax`.
    pub setting: String,
    /// What the device has.
    pub found: String,
    /// What the lock or the model has.
    pub expected: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: the device has {}, and should have {}",
            self.setting, self.found, self.expected
        )
    }
}

#[derive(Default)]
struct Differences(Vec<Difference>);

impl Differences {
    fn note<T: PartialEq + fmt::Display>(&mut self, setting: &str, found: T, expected: T) {
        let (setting, is_same) = (setting.to_owned(), found == expected);
        let difference =
            Difference { setting, found: found.to_string(), expected: expected.to_string() };
        if !is_same && !self.0.contains(&difference) {
            self.0.push(difference);
        }
    }
}

/// All settings that differ, the most informative first.
pub(super) fn differences(device: &Device, lock: &Lock, model: Option<&Model>) -> Vec<Difference> {
    let mut all = Differences::default();
    let channels = lock.signal().map_or_else(|| lock.channels(None), Design::channels);
    let names = || channels.iter().map(|channel| channel.name());
    if !names().eq(&device.names) {
        all.note(
            "channel order",
            names::list(device.names.iter().map(String::as_str)),
            names::list(names()),
        );
    }
    let reading = |is_counts| if is_counts { "i16 counts" } else { "f32 units" };
    all.note("readings", reading(device.reads_counts), reading(lock.reads_counts()));

    let (found, expected) = (device.windowing, lock.windowing());
    all.note("window size", found.size(), expected.size());
    all.note("window hop", found.hop(), expected.hop());
    all.note("on_gap", format!("{:?}", found.on_gap()), format!("{:?}", expected.on_gap()));

    type Number = fn(&Scale) -> f32;
    let numbers: [(&str, Number); 3] = [
        ("counts_per_unit", Scale::counts_per_unit),
        ("mean", Scale::mean),
        ("deviation", Scale::deviation),
    ];
    for (name, scale) in device.names.iter().zip(&device.scales) {
        for channel in channels.iter().filter(|channel| channel.name() == name) {
            for (setting, number) in numbers {
                all.note(&format!("{setting} of {name}"), number(scale), number(channel.scale()));
            }
        }
    }

    if let Some(model) = model {
        let input = |is_int8| if is_int8 { "int8" } else { "float32" };
        all.note("model input type", input(device.makes_int8), input(model.quantizer().is_some()));
    }
    if let Some(expected) = quantizer(device, model) {
        for found in device.scales.iter().map(Scale::quantizer) {
            all.note("model input scale", found.scale(), expected.scale());
            all.note("model input zero point", found.zero_point(), expected.zero_point());
        }
    }
    let [found_steps, found_scales] = checksums(device.steps);
    let [steps, scales] = checksums(lock.signal().map(|design| {
        let columns = lock.channels(quantizer(device, model));
        let scales = Recipe::<[i16], i8>::new(&columns, lock.windowing()).scales_crc();
        [design.steps().digest(), scales]
    }));
    all.note("signal steps", found_steps, steps);
    all.note("scales after the signal steps", found_scales, scales);
    let digests = lock.events().map_or([0; 2], |events| events.digests());
    for ((setting, found), expected) in
        ["trigger", "detector"].iter().zip(device.events).zip(digests)
    {
        let named = |digest: u32| checksum(Some(digest).filter(|&digest| digest != 0));
        all.note(setting, named(found), named(expected));
    }
    all.note("rate_hz", device.rate_hz, lock.rate_hz().unwrap_or(0.0) as f32);
    if !lock.answers_to(device.fingerprint) {
        let [found, expected] =
            [device.fingerprint, lock.contract()].map(|hash| format!("{hash:016x}"));
        all.note("contract", found, expected);
    }
    all.0
}

fn checksums(numbers: Option<[u32; 2]>) -> [String; 2] {
    [0, 1].map(|at| checksum(numbers.map(|numbers| numbers[at])))
}

fn checksum(number: Option<u32>) -> String {
    number.map_or("none".to_owned(), |number| format!("checksum {number:08x}"))
}

/// The expected quantiser for an int8 device: the model's, or without a model the device's own.
pub(super) fn quantizer(device: &Device, model: Option<&Model>) -> Option<Quantizer> {
    let own = device.scales.first().map(Scale::quantizer);
    model.and_then(Model::quantizer).or(own).filter(|_| device.makes_int8)
}
