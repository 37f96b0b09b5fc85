//! What the collectives cost, with waiting apart from transfer, and which rank the others wait for.

use super::build::{Listing, rank_if_cut};
use super::heat_map::HeatMap;
use super::{Block, Description, Drawing, Entry, Finding, Link, Outcome, Query, Section, Unit, why};
use crate::facts::Exchange;
use crate::groups::Groups;
use crate::timeline::{SliceId, Span};
use crate::units::{PS_PER_SECOND, duration, percent};

/// Waiting for less than this share of the time is jitter.
const NOTABLE_WAIT: f64 = 0.05;
const NONE: &str = "No collective ran in this time.";
const ONE_RANK: &str = "No collective is in the files of two ranks, so its time is not split. Open several ranks together \
    to tell waiting from transfer, and to see which rank the others wait for.";

pub const ENTRY: Entry = Entry {
    description: Description {
        names: None,
        reads_digests: true,
        ..Description::new(
            "collectives",
            "Collectives",
            "Collectives by kind and size, their bandwidth, and the rank that others wait for",
        )
    },
    applies: |profile| profile.timeline.calls.iter().any(|call| profile.facts().is_exchange(call)),
    run: |query| Ok(outcome(query)),
};

/// One collective, on the first rank's clock.
pub struct Run<'a> {
    exchange: &'a Exchange,
    /// For each member.
    spans: Vec<Span>,
    /// The member that came last.
    last: usize,
}

impl Run<'_> {
    fn wait(&self, member: usize) -> f64 {
        (self.spans[self.last].start.min(self.spans[member].end) - self.spans[member].start) as f64
    }

    fn all_waiting(&self) -> f64 {
        (0..self.spans.len()).map(|member| self.wait(member)).sum()
    }

    fn mean_time(&self) -> f64 {
        self.spans.iter().map(|span| span.duration() as f64).sum::<f64>() / self.spans.len() as f64
    }

    fn is_matched(&self) -> bool {
        self.spans.len() > 1
    }
}

fn runs<'a>(query: &Query<'a>) -> Vec<Run<'a>> {
    let (exchanges, selected) = (query.facts.exchanges(), query.selected());
    let chosen = exchanges
        .all
        .iter()
        .filter(|exchange| exchange.members.iter().any(|(_, slice)| selected.contains(slice.index())));
    let run = |exchange: &'a Exchange| {
        let spans: Vec<_> = exchange.members.iter().map(|&member| exchanges.aligned(query.facts, member)).collect();
        Run { exchange, last: (0..spans.len()).max_by_key(|&member| spans[member].start).unwrap_or(0), spans }
    };
    chosen.map(run).collect()
}

#[derive(Clone, Default)]
pub struct Rank {
    pub host: usize,
    pub caused: f64,
    pub waited: f64,
    pub times_last: usize,
    /// Its part in the collective that waited longest for it.
    pub worst: Option<(i64, SliceId)>,
}

fn ranks_in(query: &Query, runs: &[Run]) -> Vec<Rank> {
    let mut ranks: Vec<_> = (0..query.timeline.hosts.len()).map(|host| Rank { host, ..Rank::default() }).collect();
    for run in runs.iter().filter(|run| run.all_waiting() > 0.0) {
        run.exchange.members.iter().enumerate().for_each(|(member, &(host, _))| ranks[host].waited += run.wait(member));
        let (host, slice) = run.exchange.members[run.last];
        let late = &mut ranks[host];
        (late.caused, late.times_last) = (late.caused + run.all_waiting(), late.times_last + 1);
        late.worst = late.worst.max(Some((run.all_waiting() as i64, slice)));
    }
    ranks
}

/// By host.
pub fn ranks(query: &Query) -> Vec<Rank> {
    ranks_in(query, &runs(query))
}

/// The rank that causes most waiting, and its share of all that is caused.
pub fn latest(query: &Query) -> Option<(Rank, f64)> {
    let ranks = ranks(query);
    let all: f64 = ranks.iter().map(|rank| rank.caused).sum();
    let late = ranks.into_iter().max_by(|a, b| a.caused.total_cmp(&b.caused)).filter(|rank| rank.caused > 0.0)?;
    let share = late.caused / all;
    Some((late, share))
}

/// The rank that causes most waiting and its share, if the waiting is more than jitter.
pub fn notably_late(query: &Query) -> Option<(Rank, f64)> {
    let span = query.devices().iter().find_map(|device| device.active_span(query))?;
    let others = query.timeline.hosts.len() as f64 - 1.0;
    latest(query).filter(|(late, share)| late.caused / share / others >= span.duration() as f64 * NOTABLE_WAIT)
}

/// `None` if no collective is matched across ranks, and `Some(None)` if none is notably late.
pub fn late_rank(query: &Query) -> Option<Option<Finding>> {
    query.facts.exchanges().all.iter().find(|exchange| exchange.members.len() > 1)?;
    let finding = notably_late(query).map(|(late, share)| {
        let (name, others) = (query.host_name(late.host), query.timeline.hosts.len() as f64 - 1.0);
        let text = match why::doing(query, late.host) {
            _ if share < 0.5 => format!(
                "The ranks take turns to be late. The others wait most for {name}: {} of all waiting.",
                percent(share)
            ),
            doing => format!(
                "The others wait for {name}: {} each, {} of all waiting. It {doing}.",
                duration(late.caused / others),
                percent(share)
            ),
        };
        Finding { text, link: late.worst.map(|it| it.1.into()) }
    });
    Some(finding)
}

fn outcome(query: &Query) -> Outcome {
    let runs = runs(query);
    if runs.is_empty() {
        return vec![Section::missing("collectives", "Collectives", NONE)].into();
    }
    let Some(finding) = late_rank(query) else {
        return vec![table(query, &runs), Section::missing("ranks", "Ranks", ONE_RANK)].into();
    };
    let even = || Finding { text: "No rank keeps the others waiting for long.".into(), link: None };
    let mut outcome = Outcome::from(vec![
        Section::findings("findings", "Findings", vec![finding.unwrap_or_else(even)]),
        table(query, &runs),
        rank_table(query, &runs),
    ]);
    outcome.blocks.insert(1, Block::Drawing(lateness(query, &runs)));
    outcome
}

/// The runs of one kind, group and size.
struct Row<'a> {
    first: &'a Run<'a>,
    runs: f64,
    time: f64,
    /// `None` if a run is known from one rank only.
    wait: Option<f64>,
    longest: &'a Run<'a>,
}

impl Row<'_> {
    fn transfer(&self) -> f64 {
        self.time - self.wait.unwrap_or(0.0)
    }

    fn ranks(&self) -> Option<f64> {
        self.first
            .exchange
            .what
            .group_size
            .map(f64::from)
            .or(self.first.is_matched().then_some(self.first.spans.len() as f64))
    }

    /// As nccl-tests has it: what each link carries, so that it can be held against the link's rate.
    fn bus_bandwidth(&self) -> Option<f64> {
        let (what, others) = (&self.first.exchange.what, 1.0 - 1.0 / self.ranks()?);
        let factor = match what.kind {
            "all_reduce" => 2.0 * others,
            "all_gather" | "reduce_scatter" | "all_to_all" => others,
            _ => 1.0,
        };
        Some(what.bytes? as f64 * self.runs * factor / self.transfer() * PS_PER_SECOND as f64)
    }
}

fn table(query: &Query, runs: &[Run]) -> Section {
    let mut rows = Groups::new();
    for run in runs {
        let what = &run.exchange.what;
        let new = || Row { first: run, runs: 0.0, time: 0.0, wait: run.is_matched().then_some(0.0), longest: run };
        let row = rows.entry((what.kind, &what.group, what.bytes, run.is_matched()), new);
        (row.runs, row.time) = (row.runs + 1.0, row.time + run.mean_time());
        row.wait = row.wait.map(|wait| wait + run.all_waiting() / run.spans.len() as f64);
        row.longest = if run.mean_time() > row.longest.mean_time() { run } else { row.longest };
    }
    let rows = rows.ranked(|row| row.time);
    let has_unmatched = rows.iter().any(|row| row.wait.is_none());
    Listing::new(&rows[..rows.len().min(query.max_rows())])
        .out_of(rows.len())
        .text("collective", "Collective", "Its kind.", |row| row.first.exchange.what.kind)
        .text("group", "Group", "Its process group, with its ranks.", |row| row.first.exchange.what.group.as_str())
        .column("ranks", "Ranks", Unit::Count, "In its group, or else those that were opened.", Row::ranks)
        .column("bytes", "Size", Unit::Bytes, "The larger of one rank's input and output.", |row| {
            row.first.exchange.what.bytes.map(|it| it as f64)
        })
        .column("runs", "Runs", Unit::Count, "Each counts once, however many ranks joined it.", |row| row.runs)
        .time("time", "Time", "Its runs added up, for the mean rank.", |row| row.time)
        .time("wait", "Waiting", "The part of that before the last rank arrived.", |row| row.wait)
        .time("transfer", "Transfer", "From the last rank's arrival to the end.", Row::transfer)
        .column(
            "bus_bytes_per_second",
            "Bus bandwidth",
            Unit::BytesPerSecond,
            "Over the transfer, as in nccl-tests.",
            Row::bus_bandwidth,
        )
        .links(|row| Some(row.longest.exchange.members[0].1))
        .section("collectives", "Collectives")
        .noted(if has_unmatched {
            "Where no waiting is given, the transfer includes it, and the bandwidth is a lower bound."
        } else {
            ""
        })
}

fn rank_table(query: &Query, runs: &[Run]) -> Section {
    let shift = |host: usize| query.timeline.clock_shifts.get(host).copied().unwrap_or(0);
    let mut ranks = ranks_in(query, runs);
    rank_if_cut(query, &mut ranks, |rank| rank.caused);
    Listing::new(&ranks)
        .text("rank", "Rank", "Its rank, or its name.", |rank| query.host_name(rank.host))
        .time(
            "wait_caused",
            "Waiting caused",
            "All the others' waiting, in the collectives that it joined last.",
            |rank| rank.caused,
        )
        .column("last", "Times last", Unit::Count, "Collectives that it joined last.", |rank| rank.times_last)
        .time("waited", "Waited", "Its own waiting for others.", |rank| rank.waited)
        .time(
            "clock_offset",
            "Clock offset",
            "How far its clock is ahead of the first rank's, by the ends of collectives.",
            |rank| query.facts.exchanges().offsets[rank.host] - shift(rank.host),
        )
        .links(|rank| rank.worst.map(|it| it.1))
        .section("ranks", "Ranks")
}

/// A late rank that changes from one collective to the next shows in no sum.
fn lateness(query: &Query, runs: &[Run]) -> Drawing {
    let runs: Vec<_> = runs.iter().filter(|run| run.is_matched()).collect();
    let columns: Vec<_> =
        runs.iter().enumerate().map(|(place, run)| format!("{} {}", run.exchange.what.kind, place + 1)).collect();
    let rows: Vec<_> = (0..query.timeline.hosts.len()).map(|host| query.host_name(host)).collect();
    let firsts: Vec<_> = runs.iter().map(|run| run.spans.iter().map(|span| span.start).min().unwrap_or(0)).collect();
    let cell = |column: usize, host: usize| {
        let member = runs[column].exchange.members.binary_search_by_key(&host, |member| member.0).ok()?;
        Some((
            (runs[column].spans[member].start - firsts[column]) as f64,
            Link::from(runs[column].exchange.members[member].1),
        ))
    };
    let floor = runs.iter().map(|run| run.mean_time()).sum::<f64>() / runs.len().max(1) as f64;
    HeatMap { columns: &columns, rows: &rows, cell: &cell }.draw(
        "lateness",
        "How long after the first rank each joined",
        floor,
    )
}
