//! Colours for canvases, which cannot use the style sheet's.

use crate::canvas::dark_scheme;
use opscope_engine::Family;
use opscope_session::protocol::{COLORS, color_of, paint};

pub type Rgb = [u8; 3];

#[derive(Clone, Copy, PartialEq)]
pub struct Palette {
    is_dark: bool,
    pub background: Rgb,
    pub band: Rgb,
    pub line: Rgb,
    pub text: Rgb,
    pub faint: Rgb,
    pub accent: Rgb,
}

pub const FONT: &str = "system-ui, sans-serif";

pub fn css([red, green, blue]: Rgb) -> String {
    format!("rgb({red} {green} {blue})")
}

pub fn mix(from: Rgb, to: Rgb, share: f32) -> Rgb {
    [0, 1, 2].map(|channel| (f32::from(from[channel]) * (1.0 - share) + f32::from(to[channel]) * share) as u8)
}

fn hsl(hue: f32, saturation: f32, lightness: f32) -> Rgb {
    [0.0, 8.0, 4.0].map(|offset: f32| {
        let turn = (offset + hue / 30.0) % 12.0;
        let wave = (turn - 3.0).min(9.0 - turn).clamp(-1.0, 1.0);
        (255.0 * (lightness - saturation * lightness.min(1.0 - lightness) * wave)) as u8
    })
}

/// In degrees. The style sheet makes a name's swatch from it.
pub fn hue(color: u8) -> u32 {
    u32::from(color) * 360 / u32::from(COLORS)
}

impl Palette {
    pub fn current() -> Self {
        let is_dark = dark_scheme().is_some_and(|scheme| scheme.matches());
        let [background, band, line, text, faint, accent] = match is_dark {
            true => [0x14171c, 0x1c2027, 0x2e343e, 0xe6e9ee, 0x9aa4b2, 0x7cb0ff],
            false => [0xffffff, 0xf4f6f8, 0xdde1e6, 0x1b2027, 0x58626f, 0x1d5fd1],
        }
        .map(|color: u32| [(color >> 16) as u8, (color >> 8) as u8, color as u8]);
        Self { is_dark, background, band, line, text, faint, accent }
    }

    /// The colour of a slice or a box. Neighbouring hues differ in lightness too.
    pub fn fill(&self, painted: u8) -> Rgb {
        let color = painted & paint::COLOR;
        let step = f32::from(color % 2) * 0.07;
        let (saturation, lightness) = if self.is_dark { (0.42, 0.31 + step) } else { (0.6, 0.76 - step) };
        let mut rgb = match color.checked_sub(COLORS + 1) {
            Some(grey) => hsl(215.0, 0.12, if self.is_dark { 0.24 } else { 0.77 } + f32::from(grey) * 0.035),
            None => hsl(hue(color) as f32, saturation, lightness),
        };
        if painted & paint::EDGE != 0 {
            rgb = mix(rgb, self.background, 0.6);
        }
        if painted & paint::DIMMED != 0 { mix(mix(rgb, self.line, 0.85), self.background, 0.3) } else { rgb }
    }

    /// Red for slower and blue for faster, from -1 to 1.
    pub fn change(&self, change: f32) -> Rgb {
        let strongest = hsl(if change > 0.0 { 2.0 } else { 215.0 }, 0.75, if self.is_dark { 0.42 } else { 0.66 });
        mix(self.line, strongest, change.abs().min(1.0))
    }

    /// A family has its own colour in any chart.
    pub fn named_series(&self, name: &str, index: usize) -> Rgb {
        let Some(color) = Family::from_name(name).map(color_of) else { return self.series(index) };
        hsl(hue(color) as f32, if color > COLORS { 0.06 } else { 0.6 }, if self.is_dark { 0.48 } else { 0.62 })
    }

    pub fn series(&self, index: usize) -> Rgb {
        // The fifth is grey: in a split of time, that is idle.
        const HUES: [f32; 8] = [215.0, 280.0, 170.0, 35.0, 215.0, 0.0, 110.0, 320.0];
        hsl(HUES[index % HUES.len()], if index == 4 { 0.06 } else { 0.62 }, if self.is_dark { 0.6 } else { 0.5 })
    }
}
