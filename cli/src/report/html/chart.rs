//! A small line chart in SVG, with one point marked.

use maud::{Markup, html};

const WIDTH: f64 = 260.0;
const HEIGHT: f64 = 140.0;
/// The plot's edges inside the picture, which leave room for the labels.
const LEFT: f64 = 38.0;
const RIGHT: f64 = WIDTH - 14.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 23.0;

/// A linear axis. For a logarithmic one, pass logarithms.
pub struct Axis {
    pub from: f64,
    pub to: f64,
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// Where a value lies between two edges, to a tenth of a pixel. One beyond them lies on them.
    fn place(&self, value: f64, start: f64, end: f64) -> f64 {
        let share = ((value - self.from) / (self.to - self.from)).clamp(0.0, 1.0);
        ((start + share * (end - start)) * 10.0).round() / 10.0
    }
}

pub struct Chart {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub line: Vec<(f64, f64)>,
    /// Where the kernel is.
    pub mark: (f64, f64),
    pub caption: String,
}

impl Chart {
    pub fn render(&self) -> Markup {
        let x = |value| self.x.place(value, LEFT, RIGHT);
        let y = |value| self.y.place(value, BOTTOM, TOP);
        let points: Vec<_> = self.line.iter().map(|&(a, b)| format!("{},{}", x(a), y(b))).collect();
        let points = points.join(" ");
        let [first, last] =
            [self.line.first(), self.line.last()].map(|end| end.map_or(LEFT, |it| x(it.0)));
        let area = format!("{first},{BOTTOM} {points} {last},{BOTTOM}");
        let (mark_x, mark_y) = (x(self.mark.0), y(self.mark.1));
        html! {
            figure.chart {
                h3 { (self.title) }
                svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label=(self.title) {
                    @for (value, label) in &self.y.ticks {
                        line.grid x1=(LEFT) x2=(RIGHT) y1=(y(*value)) y2=(y(*value)) {}
                        text.end x=(LEFT - 5.0) y=(y(*value) + 3.0) { (label) }
                    }
                    @for (value, label) in &self.x.ticks {
                        text x=(x(*value)) y=(HEIGHT - 6.0) { (label) }
                    }
                    polygon.area points=(area) {}
                    polyline.curve points=(points) {}
                    line.guide x1=(mark_x) x2=(mark_x) y1=(mark_y) y2=(BOTTOM) {}
                    circle.mark cx=(mark_x) cy=(mark_y) r="4" {}
                }
                @if !self.caption.is_empty() { figcaption { (self.caption) } }
            }
        }
    }
}
