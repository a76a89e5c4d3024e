//! Draws the levels' Elo as an SVG chart, with a point and an error bar for each rung of the ladder.

use crate::lab::matches::Elo;

const WIDTH: f64 = 760.0;
const HEIGHT: f64 = 440.0;
const LEFT: f64 = 64.0;
const RIGHT: f64 = WIDTH - 24.0;
const TOP: f64 = 64.0;
const BOTTOM: f64 = HEIGHT - 56.0;
const INK: &str = "#1f5fa8";

/// One point of the chart. Its texts are not escaped, so they must hold no markup.
#[derive(Debug)]
pub struct ChartPoint {
    pub label: String,
    /// A second line under the label, which may be empty.
    pub caption: String,
    pub elo: Elo,
}

pub fn draw(points: &[ChartPoint], subtitle: &str) -> String {
    let highest = points.iter().map(|point| point.elo.difference + point.elo.error).fold(1.0, f64::max);
    let lowest = points.iter().map(|point| point.elo.difference - point.elo.error).fold(0.0, f64::min);
    let tick =
        [50.0, 100.0, 250.0, 500.0].into_iter().find(|tick| highest - lowest <= 9.0 * tick).unwrap_or(1000.0);
    let (first_tick, last_tick) = ((lowest / tick).floor(), (highest / tick).ceil());
    let y = |elo: f64| BOTTOM - (BOTTOM - TOP) * (elo / tick - first_tick) / (last_tick - first_tick);
    let x = |index: usize| LEFT + (RIGHT - LEFT) * (index as f64 + 0.5) / points.len() as f64;

    let mut parts = vec![
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" font-family="sans-serif" font-size="12" fill="#333">"##
        ),
        "<title>Elo above a random mover, by level</title>".to_owned(),
        format!(r##"<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>"##),
        format!(
            r#"<text x="{LEFT}" y="26" font-size="16" font-weight="bold">Elo above a random mover, by level</text>"#
        ),
        text(LEFT, 45.0, "start", subtitle),
    ];
    for elo in (first_tick as i32..=last_tick as i32).map(|index| f64::from(index) * tick) {
        parts.push(format!(r##"<path d="M{LEFT} {:.1}H{RIGHT}" stroke="#ddd"/>"##, y(elo)));
        parts.push(text(LEFT - 8.0, y(elo) + 4.0, "end", &elo.to_string()));
    }
    let mut corners = Vec::new();
    for (index, ChartPoint { label, caption, elo }) in points.iter().enumerate() {
        let (x, middle) = (x(index), y(elo.difference));
        let (top, bottom) = (y(elo.difference + elo.error), y(elo.difference - elo.error));
        corners.push(format!("{x:.1},{middle:.1}"));
        parts.push(format!(
            r#"<path d="M{x:.1} {top:.1}h-4h8h-4V{bottom:.1}h-4h8" fill="none" stroke="{INK}"/>"#
        ));
        parts.push(format!(
            r#"<circle cx="{x:.1}" cy="{middle:.1}" r="3.5" fill="{INK}"><title>{label}: {elo}</title></circle>"#
        ));
        parts.push(text(x, BOTTOM + 20.0, "middle", label));
        if !caption.is_empty() {
            parts.push(text(x, BOTTOM + 38.0, "middle", caption));
        }
    }
    parts.push(format!(r#"<polyline points="{}" fill="none" stroke="{INK}"/>"#, corners.join(" ")));
    parts.push("</svg>\n".to_owned());
    parts.join("\n")
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{words}</text>"#)
}
