//! Plays joined logs to the core's aligner, as a device's interrupts would.

use feedline_core::internal::align::{Aligner, MAX_TICKS, SHARE_BITS};

use super::design::Design;
use super::stream::{Stream, in_ticks};
use crate::align::Alignment;
use crate::buffer::Heap;
use crate::feed::Channel;
use crate::log::Break;
use crate::window::Scale;
use crate::{Error, Result};

/// The aligner's clock wraps, so it starts again after a pause of more ticks than this.
const LONGEST_PAUSE: i128 = 2 * MAX_TICKS as i128;

pub(in crate::build) struct Aligned {
    aligner: Aligner<Vec<i32>, Heap<i32>>,
    tick_ns: u64,
    players: Vec<Player>,
    /// For each channel, if the device's sensors give counts.
    counts_per_unit: Option<Vec<f32>>,
    /// A recent time in ticks, by which the aligner's are unwrapped. `None` until it has a row.
    recent: Option<i128>,
    words: Vec<i32>,
    /// The channels at the latest instant, in the logs' units.
    pub frame: Vec<f32>,
}

/// What is played of one stream.
struct Player {
    /// Its columns that are channels, each with its place in a frame.
    columns: Vec<(usize, usize)>,
    /// How many rows its filter takes on either side.
    reach: usize,
    /// How many rows the aligner has had, from the stream's earlier one on.
    played: usize,
    /// The latest instant's share of the way from the earlier row to the later one.
    share: f64,
}

/// An instant that all streams cover. Each stream's earlier row is the last at or before it.
pub(super) struct Instant {
    pub time: i128,
    pub is_after_gap: bool,
    /// Whether the grid starts anew here.
    pub is_first: bool,
}

impl Aligned {
    /// `columns` has, for each stream, its column for each place that `design` gives it.
    pub fn new(
        design: &Design,
        columns: &[Vec<usize>],
        counts_per_unit: Option<Vec<f32>>,
    ) -> Result<Self> {
        let alignment = Alignment::new(&design.words)
            .ok_or_else(|| Error::config("these sensors cannot be put on one grid"))?;
        let players = alignment.sensors().zip(columns).map(|(sensor, columns)| {
            let places = sensor.places.iter().map(|&place| place as usize);
            let columns = columns.iter().copied().zip(places).collect();
            Player { columns, reach: sensor.taps.len(), played: 0, share: 0.0 }
        });
        Ok(Self {
            aligner: Aligner::new(&alignment, Heap::new()).map_err(Error::config)?.into_owned(),
            tick_ns: design.tick_ns,
            players: players.collect(),
            counts_per_unit,
            recent: None,
            words: Vec::new(),
            frame: Vec::new(),
        })
    }

    /// How many rows beyond its earlier one stream `index` must have at hand.
    pub(super) fn rows_ahead(&self, index: usize) -> usize {
        self.players[index].reach + 2
    }

    pub(super) fn is_filtered(&self) -> bool {
        self.players.iter().any(|player| player.reach > 0)
    }

    pub(super) fn share(&self, index: usize) -> f64 {
        self.players[index].share
    }

    /// Starts a grid from each stream's earlier row.
    pub(super) fn restart(&mut self) {
        self.aligner.restart();
        self.players.iter_mut().for_each(|player| player.played = 0);
        self.recent = None;
    }

    /// The next instant, or `None` where a stream's recording ends.
    pub(super) fn next(&mut self, streams: &mut [Stream]) -> Result<Option<Instant>> {
        let mut is_first = false;
        let instant = loop {
            if self.recent.is_none() {
                is_first = true;
                if !self.bring_together(streams)? {
                    return Ok(None);
                }
            }
            match self.aligner.advance() {
                Ok(instant) => break instant,
                Err(index) if self.play(&mut streams[index], index)? => {}
                Err(_) => return Ok(None),
            }
        };
        for (index, (player, stream)) in self.players.iter_mut().zip(streams).enumerate() {
            let (rows_after, share) = self.aligner.place_of(instant, index);
            player.keep(rows_after + 1, stream)?;
            player.share = libm::ldexp(share.into(), -(SHARE_BITS as i32));
        }
        self.frame.clear();
        match &self.counts_per_unit {
            Some(all) => {
                let counts = self.aligner.read::<i16>(instant).iter().zip(all);
                self.frame.extend(counts.map(|(&count, per_unit)| f32::from(count) / per_unit));
            }
            None => self.frame.extend(self.aligner.read::<f32>(instant)),
        }
        let recent = self.recent.unwrap_or_default();
        let ticks = recent + i128::from(instant.time.wrapping_sub(recent as u32).cast_signed());
        let time = ticks * i128::from(self.tick_ns);
        Ok(Some(Instant { time, is_after_gap: instant.lost > 0, is_first }))
    }

    /// Passes over rows until the streams are near enough for a clock that wraps. Returns false if
    /// a recording ends first.
    fn bring_together(&mut self, streams: &mut [Stream]) -> Result<bool> {
        let tick_ns = self.tick_ns;
        let time = |stream: &Stream| in_ticks(stream.earlier().time, tick_ns);
        loop {
            let latest = streams.iter().map(time).max().unwrap_or_default();
            let is_behind = |stream: &Stream| latest - time(stream) > LONGEST_PAUSE;
            let Some(index) = streams.iter().position(is_behind) else {
                self.recent = Some(latest);
                return Ok(true);
            };
            if streams[index].row_in_trial(1, index == 0).is_none() {
                return Ok(false);
            }
            streams[index].step()?;
        }
    }

    /// Gives the aligner the next row of stream `index`. Returns false if its recording has none.
    fn play(&mut self, stream: &mut Stream, index: usize) -> Result<bool> {
        let player = &mut self.players[index];
        let at = player.played;
        let Some(row) = stream.row_in_trial(at, index == 0) else { return Ok(false) };
        let time = in_ticks(row.time, self.tick_ns);
        if at > 0 && time - in_ticks(stream.row(at - 1).time, self.tick_ns) > LONGEST_PAUSE {
            player.keep(0, stream)?;
            self.restart();
            return Ok(true);
        }
        if at > 0 && row.after != Break::None {
            self.aligner.lose(index);
        }
        self.recent = Some(time);

        self.words.clear();
        self.words.resize(1 + player.columns.len(), 0);
        self.words[0] = time as i32;
        for (slot, &(column, place)) in player.columns.iter().enumerate() {
            let units = stream.reading(column, at);
            match &self.counts_per_unit {
                Some(all) => {
                    let scale = Scale::IDENTITY.with_counts_per_unit(all[place]);
                    bytemuck::cast_slice_mut(&mut self.words[1..])[slot] =
                        Channel::new("", scale).counts(units);
                }
                None => self.words[1 + slot] = units.to_bits().cast_signed(),
            }
        }
        self.aligner.push(index, &self.words);
        player.played += 1;
        player.keep(player.reach + 2, stream).map(|()| true)
    }
}

impl Player {
    /// Steps `stream` until no more than `rows` of those at hand have been played.
    fn keep(&mut self, rows: usize, stream: &mut Stream) -> Result<()> {
        while self.played > rows {
            stream.step()?;
            self.played -= 1;
        }
        Ok(())
    }
}
