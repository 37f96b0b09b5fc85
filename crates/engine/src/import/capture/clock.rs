//! Times in 64 bits before the origin is known.
//!
//! A Unix time in picoseconds needs 71 bits, and a file can mix such times with zeros. So times that lie close
//! together form an era, and a stamp is an era's number and an offset within it.

use crate::units::Picos;

const OFFSET_BITS: u32 = 60;
/// About 6.7 days.
const REACH: i128 = 1 << (OFFSET_BITS - 1);
const ERA_LENGTH: i128 = 2 * REACH;
/// The last number stands for every time beyond the eras that there is room for.
const MAX_ERAS: usize = 15;

#[derive(Clone, Copy, Debug)]
pub struct Stamp(u64);

struct Era {
    centre: i128,
    earliest: i128,
    stamps: u64,
}

#[derive(Default)]
pub struct Clock {
    eras: Vec<Era>,
}

/// Turns stamps into time from an origin.
pub struct Rebase {
    /// What to add to an offset. `None` for an era that is too far from the origin.
    shifts: [Option<Picos>; MAX_ERAS + 1],
    /// Where times from such an era go.
    start: Picos,
    has_strays: bool,
}

impl Clock {
    #[inline(always)]
    pub fn stamp(&mut self, time: i128) -> Stamp {
        // Nearly every time is of the first era.
        if let Some(era) = self.eras.first_mut()
            && let offset @ 0..ERA_LENGTH = time - era.centre + REACH
        {
            (era.earliest, era.stamps) = (era.earliest.min(time), era.stamps + 1);
            return Stamp(offset as u64);
        }
        self.stamp_in_any_era(time)
    }

    #[inline(never)]
    fn stamp_in_any_era(&mut self, time: i128) -> Stamp {
        let known = self.eras.iter().position(|era| (-REACH..REACH).contains(&(time - era.centre)));
        let number = known.unwrap_or(self.eras.len());
        if number == MAX_ERAS {
            return Stamp((MAX_ERAS as u64) << OFFSET_BITS);
        }
        if known.is_none() {
            self.eras.push(Era { centre: time, earliest: time, stamps: 0 });
        }
        let era = &mut self.eras[number];
        era.earliest = era.earliest.min(time);
        era.stamps += 1;
        Stamp((number as u64) << OFFSET_BITS | (time - era.centre + REACH) as u64)
    }

    /// The era with most of the times, and those that continue it. A tie goes to the later, as zeros are strays.
    fn kept(&self) -> impl Iterator<Item = (usize, &Era)> {
        let main = self.eras.iter().max_by_key(|era| (era.stamps, era.centre)).map_or(0, |era| era.centre);
        self.eras.iter().enumerate().filter(move |(_, era)| (era.centre - main).abs() < ERA_LENGTH)
    }

    /// The first time that is no stray.
    pub fn earliest(&self) -> i128 {
        self.kept().map(|(_, era)| era.earliest).min().unwrap_or(0)
    }

    /// Puts [`Self::earliest`] at `start`.
    pub fn rebase(&self, start: Picos) -> Rebase {
        let mut shifts = [None; MAX_ERAS + 1];
        for (number, era) in self.kept() {
            shifts[number] = Some((era.centre - REACH - self.earliest()) as Picos + start);
        }
        Rebase { shifts, start, has_strays: self.kept().count() < self.eras.len() }
    }
}

impl Rebase {
    #[inline(always)]
    pub fn time(&self, stamp: Stamp) -> Picos {
        let offset = (stamp.0 & ((1 << OFFSET_BITS) - 1)) as Picos;
        self.shifts[(stamp.0 >> OFFSET_BITS) as usize].map_or(self.start, |shift| shift + offset)
    }

    pub fn has_strays(&self) -> bool {
        self.has_strays
    }

    pub fn is_stray(&self, stamp: Stamp) -> bool {
        self.shifts[(stamp.0 >> OFFSET_BITS) as usize].is_none()
    }
}
