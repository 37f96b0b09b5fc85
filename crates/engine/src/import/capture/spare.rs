use super::lanes::Seat;
use crate::producers::hints::SEQUENCE;

/// Eight bytes that each stage of an import leaves with a slice for the next.
///
/// A column for each stage would take longer to touch than the stage does, and an enum would grow a slice by a quarter.
#[derive(Clone, Copy, Default)]
pub struct Spare(u64);

impl Spare {
    /// Between the two passes over an XSpace's plane: a bit for each stat, so that most need not be read again.
    pub fn of_stats(bits: u64) -> Self {
        Self(bits)
    }

    pub fn stats(self) -> u64 {
        self.0
    }

    /// From a reader to nesting: the id that a launch shares with its kernels, or 0 for none.
    pub fn of_correlation(id: u64) -> Self {
        Self(id)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn correlation(self) -> u64 {
        if self.0 & SEQUENCE == 0 { self.0 } else { 0 }
    }

    /// What an op has in a correlation's place: the number that its autograd node shares with it.
    pub fn sequence(self) -> Option<u64> {
        (self.0 & SEQUENCE != 0).then_some(self.0)
    }

    /// From nesting to writing the columns.
    pub(super) fn of_seat(seat: Seat) -> Self {
        Self(u64::from(seat.lane) << 32 | u64::from(seat.place))
    }

    pub(super) fn seat(self) -> Seat {
        Seat { lane: (self.0 >> 32) as u32, place: self.0 as u32 }
    }
}
