//! Each collective with all its ranks, and the ranks' clocks against each other.

use super::{Facts, Purpose};
use crate::groups::Groups;
use crate::producers::Collective;
use crate::timeline::{Call, Role, SliceId, Span};
use crate::units::Picos;

/// One run of a collective.
pub struct Exchange {
    pub what: Collective,
    /// A slice for each host that is known to have joined it.
    pub members: Vec<(usize, SliceId)>,
}

/// One host's part in a collective, before it is matched with the others'.
#[derive(Clone)]
pub struct Part {
    pub host: usize,
    pub slice: SliceId,
    pub what: Collective,
    /// The marked step that launched it.
    pub step: Option<i64>,
}

pub struct Exchanges {
    pub all: Vec<Exchange>,
    /// By host: how far its clock is ahead of the first's, on the timeline as it stands.
    pub offsets: Vec<Picos>,
}

impl Exchanges {
    /// A member's span by the first host's clock.
    pub fn aligned(&self, facts: Facts, (host, slice): (usize, SliceId)) -> Span {
        let span = facts.timeline.span_of(slice);
        Span { start: span.start - self.offsets[host], end: span.end - self.offsets[host] }
    }
}

impl<'a> Facts<'a> {
    pub fn exchanges(self) -> &'a Exchanges {
        self.profile.derived.get_or_init(|| {
            let all = self.match_ranks();
            Exchanges { offsets: self.offsets(&all), all }
        })
    }

    /// Whether its slices are a rank's whole part in a collective, and not the call that asks for one.
    pub fn is_exchange(self, call: &Call) -> bool {
        let timeline = self.timeline;
        let is_ours = |call: &Call| {
            matches!(call.role, Role::Kernel | Role::Annotation | Role::Op)
                && self.purpose(call) == Some(Purpose::Communication)
        };
        match call.role {
            Role::Kernel => is_ours(call),
            // gloo works on threads of its own.
            Role::Annotation => is_ours(call) && !timeline.lineage(call).skip(1).any(|outer| outer.role == Role::Op),
            Role::Op => timeline.label(call).hlo_op != crate::profile::StrId::EMPTY && is_ours(call),
            _ => false,
        }
    }

    /// What a slice does not say, the call around its launch may.
    fn collective(self, slice: SliceId) -> Collective {
        let timeline = self.timeline;
        let read = |slice: SliceId| {
            let (call, args) = (timeline.call_of(slice), timeline.args_of(slice));
            self.producers_of(slice).ask(|producer| producer.collective(timeline.title(call), &args))
        };
        let mut what = read(slice).unwrap_or_default();
        let around = timeline
            .launch_of(slice)
            .filter(|_| what.bytes.is_none())
            .into_iter()
            .flat_map(|launch| timeline.slices_around(launch));
        for outer in around
            .filter(|&outer| self.purpose(timeline.call_of(outer)) == Some(Purpose::Communication))
            .filter_map(read)
        {
            // NCCL runs an all-to-all as sends and receives.
            if matches!(what.kind, "" | "send_recv") && !outer.kind.is_empty() {
                what.kind = outer.kind;
            }
            if what.group.is_empty() {
                what.group = outer.group;
            }
            (what.bytes, what.group_size) = (what.bytes.or(outer.bytes), what.group_size.or(outer.group_size));
        }
        Collective { kind: if what.kind.is_empty() { "other" } else { what.kind }, ..what }
    }

    /// Host by host, in time order. A job's digests are given theirs.
    pub fn collective_parts(self) -> &'a [Part] {
        self.profile.derived.get_or_init::<Vec<Part>>(|| self.find_parts())
    }

    fn find_parts(self) -> Vec<Part> {
        let timeline = self.timeline;
        let hosts: Vec<_> =
            timeline.calls.iter().map(|call| self.is_exchange(call).then(|| timeline.host_of(call))).collect();
        let mut found: Vec<_> = timeline.slices_with(&hosts).collect();
        found.sort_by_key(|&(slice, host)| (host, timeline.span_of(slice).start));
        let part = |(slice, host): (SliceId, usize)| {
            let (what, start) =
                (self.collective(slice), timeline.span_of(timeline.launch_of(slice).unwrap_or(slice)).start);
            let marks = &timeline.step_index.by_host[host];
            let is_backlog = timeline.call_of(slice).parent.is_none()
                && timeline.call_of(slice).role == Role::Kernel
                && !timeline.launches.is_empty();
            let step = marks[..marks.partition_point(|mark| mark.span.start <= start)].last();
            let step =
                step.filter(|_| !is_backlog && timeline.step_index.inferred_from.is_none()).map(|mark| mark.number);
            Part { host, slice, what, step }
        };
        found.into_iter().map(part).collect()
    }

    /// The nth of a kind in a group and a step is the same on every rank, if all have equally many.
    fn match_ranks(self) -> Vec<Exchange> {
        let (timeline, mut series) = (self.timeline, Groups::new());
        for Part { host, slice, what, step } in self.collective_parts() {
            // Several threads can run them out of order. An all-to-all's size differs between ranks.
            let size = what.bytes.filter(|_| what.kind == "all_reduce");
            series.entry((what.kind, &what.group, size, step), Vec::new).push((*host, *slice, what));
        }
        let mut all = Vec::new();
        for runs in series.items {
            let by_host: Vec<_> = runs.chunk_by(|a, b| a.0 == b.0).collect();
            if runs[0].2.kind == "send_recv" || by_host.iter().any(|own| own.len() != by_host[0].len()) {
                all.extend(
                    runs.into_iter()
                        .map(|(host, slice, what)| Exchange { what: what.clone(), members: vec![(host, slice)] }),
                );
                continue;
            }
            for (place, &(.., what)) in by_host[0].iter().enumerate() {
                all.push(Exchange {
                    what: what.clone(),
                    members: by_host.iter().map(|own| (own[place].0, own[place].1)).collect(),
                });
            }
        }
        all.sort_by_key(|exchange| timeline.span_of(exchange.members[0].1).start);
        all
    }

    /// A collective ends on all its ranks at about the same time. A rank that shares none with the first goes by
    /// one that it does share some with.
    fn offsets(self, all: &[Exchange]) -> Vec<Picos> {
        let end = |slice| self.timeline.span_of(slice).end;
        let mut offsets = vec![None; self.timeline.hosts.len()];
        while let Some(unknown) = offsets.iter().position(Option::is_none) {
            let mut differences = vec![Vec::new(); offsets.len()];
            for Exchange { members, .. } in all.iter().filter(|it| !matches!(it.what.kind, "broadcast" | "reduce")) {
                let Some(known) = members.iter().find_map(|&(host, slice)| Some(end(slice) - offsets[host]?)) else {
                    continue;
                };
                members
                    .iter()
                    .filter(|&&(host, _)| offsets[host].is_none())
                    .for_each(|&(host, slice)| differences[host].push(end(slice) - known));
            }
            if differences.iter().all(Vec::is_empty) {
                offsets[unknown] = Some(0);
            }
            for (offset, differences) in
                offsets.iter_mut().zip(differences).filter(|(_, differences)| !differences.is_empty())
            {
                *offset = Some(beyond_noise(differences));
            }
        }
        offsets.into_iter().flatten().collect()
    }
}

/// The median, or 0 if it does not stand out from the spread around it.
fn beyond_noise(mut differences: Vec<Picos>) -> Picos {
    let middle = differences.len() / 2;
    let median = *differences.select_nth_unstable(middle).1;
    differences.iter_mut().for_each(|difference| *difference = (*difference - median).abs());
    if median.abs() / 3 > *differences.select_nth_unstable(middle).1 { median } else { 0 }
}
