//! The part of a Rust module that joins sensors.

use std::fmt;

use super::description::{Description, listed};
use super::joined::{Joined, Sensor};

/// The names in scope that a sensor's module would hide.
const IN_SCOPE: [&str; 6] = ["align", "core", "feed", "feedline_core", "signal", "update"];

pub(super) struct Sensors<'a> {
    pub of: &'a Description,
    /// The fields of a whole frame.
    pub fields: &'a [String],
    pub keywords: &'a [&'a str],
}

impl Sensors<'_> {
    fn reading(&self) -> &'static str {
        if self.of.reads_counts { "i16" } else { "f32" }
    }

    fn write_sensor(&self, f: &mut fmt::Formatter<'_>, sensor: &Sensor) -> fmt::Result {
        let (Sensor { identifier, places, rate_hz, ring_len }, reading) = (sensor, self.reading());
        write!(
            f,
            "
/// A sensor that gave {rate_hz:.1} frames a second in the training logs.
pub mod {identifier} {{
    /// One reading of each of its channels.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Frame {{
"
        )?;
        for &place in places {
            let (comment, field) = (&self.of.fields[place].comment, &self.fields[place]);
            writeln!(f, "        /// {comment}\n        pub {field}: {reading},")?;
        }
        write!(
            f,
            "    }}

    impl super::feed::Frame for Frame {{
        type Reading = {reading};
        type Channels = super::Const<{}>;

        #[inline(always)]
        fn readings(&self) -> impl AsRef<[{reading}]> {{
            [{}]
        }}
    }}

    /// The frames that its ring holds, while the model runs and the other sensors catch up.
    pub const RING_LEN: usize = {ring_len};
}}
",
            places.len(),
            listed(places.iter().map(|&place| format!("self.{}", self.fields[place])))
        )
    }
}

impl fmt::Display for Sensors<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(joined) = Joined::of(self.of) else { return Ok(()) };
        let sensors =
            joined.sensors(|word| self.keywords.contains(&word) || IN_SCOPE.contains(&word));
        sensors.iter().try_for_each(|sensor| self.write_sensor(f, sensor))?;
        let each = |text: &dyn Fn(usize, &str) -> String| {
            Vec::from_iter(sensors.iter().enumerate().map(|(at, it)| text(at, &it.identifier)))
        };
        let ring = |at: usize, name: &str| {
            let (reading, channels) = (self.reading(), sensors[at].places.len());
            format!(
                "    Ring<[i32; align::ring_len::<{reading}>({channels}, {name}::RING_LEN)]>,\n"
            )
        };
        let whole =
            self.fields.iter().enumerate().map(|(at, field)| format!("{field}: readings[{at}]"));
        write!(
            f,
            "
/// How the sensors' frames are put on one grid, as the words of the lock's alignment.
pub const ALIGNMENT: align::Alignment<'static> = align::Alignment::constant(&{words:?});

/// Where each sensor's interrupt pushes its frames, with their times in {unit}.
#[derive(Debug)]
pub struct Inlets<'a> {{
{inlets}}}

/// The main loop's end of the sensors: `while sensors.advance(&mut feed)`.
pub type Sensors<'a> = align::Sensors<'a, Frame, {count}>;

/// Each sensor's ring, and the state of joining them.
#[derive(Debug)]
pub struct SensorStorage(
{rings}    [i32; ALIGNMENT.roomy_storage_len()],
);

#[allow(clippy::new_without_default)]
impl SensorStorage {{
    /// Storage that can be a `static`.
    pub const fn new() -> Self {{
        Self({empty}[0; _])
    }}

    /// Starts the sensors, empty, and returns their two ends.
    pub fn split(&mut self) -> Result<(Inlets<'_>, Sensors<'_>), feedline_core::buffer::TooSmall> {{
        let rings = ({splits},);
        let whole = |readings: &[{reading}]| Frame {{ {whole} }};
        let sensors = Sensors::new(&ALIGNMENT, &mut self.{count}, [{consumers}], whole)?;
        Ok((Inlets {{ {producers} }}, sensors))
    }}
}}
",
            words = joined.alignment().words(),
            unit = joined.unit(),
            inlets = each(&|_, name| {
                format!("    /// That of [`{name}`].\n    pub {name}: align::Inlet<'a, {name}::Frame>,\n")
            })
            .concat(),
            count = sensors.len(),
            rings = each(&ring).concat(),
            empty = "Ring::new([0; _]), ".repeat(sensors.len()),
            splits = listed(each(&|at, _| format!("self.{at}.split()"))),
            reading = self.reading(),
            whole = listed(whole),
            consumers = listed(each(&|at, _| format!("rings.{at}.1"))),
            producers = listed(each(&|at, name| format!("{name}: align::Inlet::new(rings.{at}.0)"))),
        )
    }
}
