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

#[derive(Clone)]
struct Era {
    /// The time that offset 0 stands for.
    first: i128,
    least_offset: u64,
    stamps: u64,
}

impl Era {
    /// `None` if the time is of another era.
    #[inline(always)]
    fn take(&mut self, time: i128) -> Option<u64> {
        let offset = u64::try_from(time - self.first).ok().filter(|&offset| offset < 1 << OFFSET_BITS)?;
        (self.least_offset, self.stamps) = (self.least_offset.min(offset), self.stamps + 1);
        Some(offset)
    }
}

#[derive(Clone, Default)]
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
        match self.eras.first_mut().and_then(|era| era.take(time)) {
            Some(offset) => Stamp(offset),
            None => self.stamp_in_any_era(time),
        }
    }

    #[inline(never)]
    fn stamp_in_any_era(&mut self, time: i128) -> Stamp {
        let known = self.eras.iter_mut().enumerate().find_map(|(number, era)| Some((number, era.take(time)?)));
        let (number, offset) = known.unwrap_or((self.eras.len(), REACH as u64));
        if known.is_none() && number < MAX_ERAS {
            self.eras.push(Era { first: time - REACH, least_offset: offset, stamps: 1 });
        }
        Stamp((number as u64) << OFFSET_BITS | offset)
    }

    /// The era with most of the times, and those that continue it. A tie goes to the later, as zeros are strays.
    fn kept(&self) -> impl Iterator<Item = (usize, &Era)> {
        let main = self.eras.iter().max_by_key(|era| (era.stamps, era.first)).map_or(0, |era| era.first);
        self.eras.iter().enumerate().filter(move |(_, era)| (era.first - main).abs() < ERA_LENGTH)
    }

    /// The first time that is no stray.
    pub fn earliest(&self) -> i128 {
        self.kept().map(|(_, era)| era.first + i128::from(era.least_offset)).min().unwrap_or(0)
    }

    /// Puts [`Self::earliest`] at `start`.
    pub fn rebase(&self, start: Picos) -> Rebase {
        let mut shifts = [None; MAX_ERAS + 1];
        for (number, era) in self.kept() {
            shifts[number] = Some((era.first - self.earliest()) as Picos + start);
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
