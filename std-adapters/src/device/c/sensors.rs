//! The parts of the header that join sensors.

use feedline_core::internal::Journal;

use super::Files;
use crate::device::description::listed;
use crate::device::joined::{Joined, Sensor};

/// `NAME_push_block` and `NAME_push_frame` would be two things each.
const TAKEN: [&str; 2] = ["block", "frame"];

/// What a recipe with no join has in the same places.
const WITHOUT: [(&str, &str); 8] = [
    ("sensor_types", ""),
    ("sensor_storage", ""),
    ("sensor_journal", ""),
    ("sensor_calls", ""),
    ("sensors", "NULL"),
    ("start", "    return feedline_init((feedline_feed *)feed, &setup);"),
    (
        "advance",
        "    feedline_feed *head = (feedline_feed *)feed;\n    return FEEDLINE_ADVANCE(head);",
    ),
    ("flush", "    return feedline_capture_flush((feedline_feed *)feed);"),
];

/// The text for each of the template's keys that a join changes. It has keys of its own.
pub(super) fn values(files: &Files<'_>) -> [(&'static str, String); 8] {
    let Some(joined) = Joined::of(files.of) else {
        return WITHOUT.map(|(key, text)| (key, text.to_owned()));
    };
    let (sensors, alignment) = (joined.sensors(|word| TAKEN.contains(&word)), joined.alignment());
    let rings =
        sensors.iter().map(|it| format!("{} * {} + ", joined.frame_words(it), ring_len(it)));
    let storage = format!(
        "    uint64_t sensors[(FEEDLINE_SENSORS_BYTES({}) + 7\n            + 4 * ({}{})) / 8];\n",
        sensors.len(),
        rings.collect::<String>(),
        alignment.roomy_storage_len()
    );
    let types = sensors.iter().map(|sensor| declare(files, sensor)).collect::<String>();
    let words = alignment.words().len();
    let calls = sensors.iter().enumerate().map(|(at, sensor)| calls(at, sensor, &joined.unit()));
    [
        ("sensor_types", format!("{types}extern const int32_t @name@_alignment[{words}];\n\n")),
        ("sensor_storage", storage),
        ("sensor_journal", format!("    uint8_t journal[{}];\n", Journal::storage_len(&alignment))),
        ("sensor_calls", calls.collect()),
        ("start", start(files, &sensors, words)),
        ("advance", "    return feedline_sensors_advance(@sensors@);".to_owned()),
        ("flush", "    return feedline_sensors_flush(@sensors@);".to_owned()),
        ("sensors", "(feedline_sensors *)(feed ? feed->sensors : NULL)".to_owned()),
    ]
}

/// The macro for the frames in its ring.
fn ring_len(sensor: &Sensor) -> String {
    format!("@NAME@_{}_RING_LEN", sensor.identifier.to_ascii_uppercase())
}

fn declare(files: &Files<'_>, sensor: &Sensor) -> String {
    let (Sensor { identifier, rate_hz, ring_len: frames, .. }, name) = (sensor, ring_len(sensor));
    let field = |&place: &usize| format!("    {} {};\n", files.reading_type(), files.fields[place]);
    format!(
        "/* The part of a frame that comes from a sensor with {rate_hz:.1} frames a second in the training logs. */
typedef struct @name@_{identifier}_frame {{
{}}} @name@_{identifier}_frame;

/* The frames that its ring holds, while the model runs and the other sensors catch up. */
#ifndef {name}
#define {name} {frames}
#endif

",
        sensor.places.iter().map(field).collect::<String>()
    )
}

fn start(files: &Files<'_>, sensors: &[Sensor], words: usize) -> String {
    let readings = if files.of.reads_counts { "counts" } else { "floats" };
    format!(
        "    static const size_t ring_lens[] = {{{}}};
    feedline_sensor_setup sensors;
    sensors.kind = capture ? &feedline_sensors_of_{readings}_capturing : &feedline_sensors_of_{readings};
    sensors.alignment = @name@_alignment;
    sensors.alignment_len = {words};
    sensors.ring_lens = ring_lens;
    sensors.bytes = sizeof feed->sensors;
    sensors.journal.start = capture ? capture->journal : NULL;
    sensors.journal.bytes = sizeof capture->journal;
    feedline_status status = feedline_init((feedline_feed *)feed, &setup);
    if (status) return status;
    return feedline_sensors_init((feedline_sensors *)feed->sensors, (feedline_feed *)feed, &sensors);",
        listed(sensors.iter().map(ring_len))
    )
}

fn calls(at: usize, Sensor { identifier, .. }: &Sensor, unit: &str) -> String {
    format!(
        "
/* `when` is in {unit}. Push either each sensor's frames or whole ones, and not both. */
static inline feedline_status @name@_push_{identifier}(@name@_feed *feed, const @name@_{identifier}_frame *frame,
        uint32_t when) {{
    return feedline_sensors_push(@sensors@, {at}, frame, when);
}}

static inline feedline_status @name@_lose_{identifier}(@name@_feed *feed, uint32_t count) {{
    return feedline_sensors_lose(@sensors@, {at}, count);
}}

static inline feedline_status @name@_lost_{identifier}(@name@_feed *feed, uint32_t *lost) {{
    return feedline_sensors_lost(@sensors@, {at}, lost);
}}
"
    )
}
