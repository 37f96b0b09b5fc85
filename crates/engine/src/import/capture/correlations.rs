//! Ties kernels to their launches by correlation id, while tracks are nested.

use super::lanes::Seat;
use crate::HashMap;
use crate::batch::in_batches;
use crate::timeline::CallId;

/// A host, and an id on it.
pub type Correlation = (usize, u64);

/// Its seats count lanes through the whole timeline.
#[derive(Default)]
pub struct Correlations {
    launches: Vec<Launch>,
    /// Where each correlation is among the first `indexed` launches. Made at once, it need not grow step by step.
    places: HashMap<Correlation, usize>,
    indexed: usize,
    /// Each launch with a slice that it launched.
    pub launched: Vec<[Seat; 2]>,
}

struct Launch {
    correlation: Correlation,
    call: CallId,
    seat: Seat,
    /// False too once an earlier launch has turned out to have its id.
    awaits_kernel: bool,
}

impl Correlations {
    #[inline(never)]
    pub fn add_launch(&mut self, correlation: Correlation, call: CallId, seat: Seat) {
        self.launches.push(Launch { correlation, call, seat, awaits_kernel: true });
    }

    /// Ties a kernel to its launch, and returns the launch's call.
    #[inline(never)]
    pub fn link(&mut self, correlation: Correlation, kernel: Seat) -> Option<CallId> {
        if self.indexed < self.launches.len() {
            self.index();
        }
        let launch = &mut self.launches[*self.places.get(&correlation)?];
        launch.awaits_kernel = false;
        self.launched.push([launch.seat, kernel]);
        Some(launch.call)
    }

    #[inline(never)]
    fn index(&mut self) {
        self.places.reserve(self.launches.len() - self.indexed);
        in_batches(self.indexed..self.launches.len(), |batch| {
            for place in batch {
                let launch = &mut self.launches[place];
                launch.awaits_kernel = *self.places.entry(launch.correlation).or_insert(place) == place;
            }
        });
        self.indexed = self.launches.len();
    }

    /// The calls to the runtime that have a correlation, and no slice on a device with it.
    pub fn without_kernels(&self) -> impl Iterator<Item = Seat> {
        self.launches.iter().filter(|launch| launch.awaits_kernel).map(|launch| launch.seat)
    }
}
