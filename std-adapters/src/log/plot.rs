//! A log as a picture: its channels over time, on bands of its labels, with its gaps.

use plotters::coord::Shift;
use plotters::prelude::*;

use super::summary::Timeline;
use super::{Column, Hints, Line, Role, Summary, Table, names};
use crate::{Error, Result, printable};

/// Rows are gathered into this many slices, so the picture's size does not grow with the log.
const SLICES: u64 = 1100;
const MAX_PANELS: usize = 24;
const WIDTH: u32 = 1200;
const PANEL_HEIGHT: u32 = 120;
const LEGEND_COLUMNS: usize = 8;
const LEGEND_LINE: u32 = 20;
const FONT: (&str, u32) = ("sans-serif", 15);
const INK: RGBColor = RGBColor(30, 41, 59);
const GAP: RGBColor = RGBColor(220, 38, 38);

#[derive(Clone)]
struct Slice {
    /// Each channel's least and greatest reading, so that no spike is lost.
    ranges: Vec<Option<[f64; 2]>>,
    label: Option<usize>,
    has_gap: bool,
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn std::error::Error + Send + Sync>>;

impl Summary {
    /// Reads the log again and draws it as SVG: a panel for each of its first 24 channels.
    ///
    /// Labels are coloured bands and gaps are red lines. Gaps take up no width.
    pub fn plot(&self) -> Result<String> {
        let channels: Vec<_> = self.with_role(Role::Channel).take(MAX_PANELS).collect();
        if channels.is_empty() {
            return Err(Error::data("no column holds readings to plot").in_file(&self.path));
        }
        let label = self.with_role(Role::Label).next();
        let labels: Vec<&String> = label
            .iter()
            .flat_map(|(_, c)| c.values.iter().flatten())
            .map(|(name, _)| name)
            .collect();
        let slices = self.slices(&channels, label.map(|(column, _)| column), &labels)?;

        let legend_height = LEGEND_LINE * ((labels.len() + 1).div_ceil(LEGEND_COLUMNS) as u32 + 1);
        let height = legend_height + PANEL_HEIGHT * channels.len() as u32 + LEGEND_LINE;
        let mut svg = String::new();
        let draw = |page: Area<'_>| -> Drawn {
            page.fill(&WHITE)?;
            let (legend, rest) = page.split_vertically(legend_height);
            let (panels, foot) = rest.split_vertically(PANEL_HEIGHT * channels.len() as u32);
            self.draw_legend(&legend, &labels)?;
            for (place, panel) in panels.split_evenly((channels.len(), 1)).iter().enumerate() {
                self.draw_panel(panel, channels[place].1, place, &slices)?;
            }
            let unit = if self.rate_hz.is_some() { "seconds recorded" } else { "rows" };
            foot.draw(&Text::new(unit, (WIDTH as i32 / 2, 0), FONT))?;
            Ok(page.present()?)
        };
        draw(SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area())
            .map_err(Error::data)?;
        Ok(svg)
    }

    fn slices(
        &self,
        channels: &[(usize, &Column)],
        label: Option<usize>,
        labels: &[&String],
    ) -> Result<Vec<Slice>> {
        let count = self.rows.min(SLICES);
        let empty = Slice { ranges: vec![None; channels.len()], label: None, has_gap: false };
        let mut slices = vec![empty; count as usize];
        let mut table = Table::open(&self.path, &Hints::default())?;
        let mut timeline = Timeline::new(self.time, &table);
        let mut row = 0;
        while let Some(line) = table.advance()? {
            let slice = slices.get_mut((row * count / self.rows) as usize);
            let (Line::Row, Some(slice)) = (line, slice) else { continue };
            row += 1;
            slice.has_gap |= timeline.is_gap(&table);
            if slice.label.is_none() {
                slice.label = label
                    .and_then(|column| labels.binary_search(&&names::key(table.cell(column))).ok());
            }
            for (range, &(column, _)) in slice.ranges.iter_mut().zip(channels) {
                if let Some(number) = table.decimal().parse(table.cell(column)) {
                    let [min, max] = range.unwrap_or([number; 2]);
                    *range = Some([min.min(number), max.max(number)]);
                }
            }
        }
        Ok(slices)
    }

    fn draw_legend(&self, area: &Area<'_>, labels: &[&String]) -> Drawn {
        let entries = labels.iter().enumerate().map(|(label, name)| (caption(name), band(label)));
        let gaps = (self.gaps > 0).then(|| (format!("gaps: {}", self.gaps), GAP.filled()));
        for (place, (name, style)) in entries.chain(gaps).enumerate() {
            let x = 80 + (place % LEGEND_COLUMNS) as i32 * 138;
            let y = 12 + (place / LEGEND_COLUMNS) as i32 * LEGEND_LINE as i32;
            area.draw(&Rectangle::new([(x, y), (x + 14, y + 14)], style))?;
            area.draw(&Text::new(name, (x + 19, y + 1), FONT))?;
        }
        Ok(())
    }

    fn draw_panel(
        &self,
        area: &Area<'_>,
        channel: &Column,
        place: usize,
        slices: &[Slice],
    ) -> Drawn {
        // Clamped so that the span stays finite; the axis never ends otherwise.
        let within = |number: f64| number.clamp(f32::MIN.into(), f32::MAX.into());
        let [min, max] = channel.range.unwrap_or_default().map(within);
        let margin = ((max - min) * 0.05).max(max.abs() * 1e-6).max(1e-9);
        let (low, high) = (min - margin, max + margin);
        let length = self.rows as f64 / self.rate_hz.unwrap_or(1.0);
        let x = |slice: usize| length * slice as f64 / slices.len() as f64;

        let mut chart = ChartBuilder::on(area)
            .margin(4)
            .margin_right(20)
            .x_label_area_size(20)
            .y_label_area_size(76)
            .build_cartesian_2d(0.0..length, low..high)?;
        let mut start = 0;
        for run in slices.chunk_by(|a, b| a.label == b.label) {
            let corners = [(x(start), low), (x(start + run.len()), high)];
            chart.draw_series(run[0].label.map(|label| Rectangle::new(corners, band(label))))?;
            start += run.len();
        }
        let tick = |value: &f64| format!("{}", *value as f32);
        chart
            .configure_mesh()
            .disable_mesh()
            .y_labels(4)
            .y_desc(caption(&channel.name))
            .axis_desc_style(FONT)
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .draw()?;
        let points = slices.iter().enumerate().flat_map(|(index, slice)| {
            slice.ranges[place].into_iter().flatten().map(move |number| (x(index), within(number)))
        });
        chart.draw_series(LineSeries::new(points, INK))?;
        let gaps = (0..slices.len()).filter(|&index| slices[index].has_gap);
        chart.draw_series(
            gaps.map(|index| PathElement::new([(x(index), low), (x(index), high)], GAP)),
        )?;
        Ok(())
    }
}

/// Hues a golden angle apart stay distinct for any number of labels.
fn band(label: usize) -> ShapeStyle {
    HSLColor((0.58 + label as f64 * 0.382).fract(), 0.75, 0.85).filled()
}

/// Short enough to fit, and without characters that XML forbids.
fn caption(name: &str) -> String {
    printable(name).replace(['\u{fffe}', '\u{ffff}'], "").chars().take(18).collect()
}
