//! A picture in an answer. Whoever shows it needs to know nothing of what it means.

use super::Link;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Drawing {
    /// Unique within its answer.
    pub id: String,
    pub title: String,
    pub note: String,
    /// Its width and height. A unit is about a pixel, and y grows downwards.
    pub size: [f32; 2],
    /// Later ones cover earlier ones.
    pub shapes: Vec<Shape>,
    pub legend: Vec<(String, Ink)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shape {
    pub form: Form,
    pub ink: Ink,
    /// What to say when it is pointed at.
    pub tip: String,
    pub link: Option<Link>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Form {
    Box {
        corner: [f32; 2],
        size: [f32; 2],
    },
    Line {
        points: Vec<[f32; 2]>,
    },
    /// `at` is halfway up the letters. `anchor` is how far along the text it lies: 0, 0.5 or 1.
    Text {
        at: [f32; 2],
        anchor: f32,
        text: String,
    },
}

/// A colour by its meaning, so that it suits a light page and a dark one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ink {
    Text,
    Faint,
    Rule,
    /// As a chart's series of this number.
    Series(u8),
    /// From 0 for nothing to 1 for the most.
    Heat(f32),
}

impl Drawing {
    pub(super) fn new(id: &str, title: &str, size: [f32; 2]) -> Self {
        Self { id: id.into(), title: title.into(), note: String::new(), size, shapes: Vec::new(), legend: Vec::new() }
    }

    fn add(&mut self, form: Form, ink: Ink) -> &mut Shape {
        self.shapes.push(Shape { form, ink, tip: String::new(), link: None });
        self.shapes.last_mut().expect("it was just added")
    }

    pub(super) fn fill(&mut self, corner: [f32; 2], size: [f32; 2], ink: Ink) -> &mut Shape {
        self.add(Form::Box { corner, size }, ink)
    }

    pub(super) fn write(&mut self, at: [f32; 2], anchor: f32, text: impl Into<String>, ink: Ink) -> &mut Shape {
        self.add(Form::Text { at, anchor, text: text.into() }, ink)
    }
}

impl Shape {
    pub(super) fn explain(&mut self, tip: String, link: Option<Link>) {
        (self.tip, self.link) = (tip, link);
    }
}
