/// Questions, each with the query that answers it.
pub const EXAMPLES: &[(&str, &str)] = &[
    (
        "Where does the time go, by name?",
        "SELECT name, count(*) AS runs, sum(duration_ps) AS total_ps\nFROM slices GROUP BY name ORDER BY total_ps DESC",
    ),
    (
        "Which slices are longest, without what is in them?",
        "SELECT id, name, track, self_ps\nFROM slices ORDER BY self_ps DESC LIMIT 100",
    ),
    (
        "Which kernels vary most?",
        "SELECT name, count(*) AS runs, percentile(duration_ps, 50) AS median_ps, percentile(duration_ps, 99) AS p99_ps\nFROM kernels GROUP BY name HAVING runs > 9 ORDER BY p99_ps - median_ps DESC",
    ),
    (
        "How long does each op take for each shape?",
        "SELECT op.name, arg(op.id, 'Input Dims') AS shape, count(*) AS kernels, sum(k.duration_ps) AS total_ps\nFROM kernels AS k JOIN slices AS op ON op.id = k.op_slice\nGROUP BY 1, 2 ORDER BY total_ps DESC",
    ),
    (
        "What does each step spend on each family?",
        "SELECT step, family, sum(duration_ps) AS total_ps\nFROM kernels GROUP BY step, family ORDER BY step, total_ps DESC",
    ),
    (
        "Which kernels are shorter than their launch?",
        "SELECT k.id, k.name, k.duration_ps, launch.duration_ps AS launch_ps\nFROM kernels AS k JOIN slices AS launch ON launch.id = k.launch_slice\nWHERE k.duration_ps < launch.duration_ps",
    ),
    (
        "Where does a stream stand still?",
        "SELECT id, name, stream,\n  start_ps - lag(start_ps + duration_ps) OVER (PARTITION BY device, stream ORDER BY start_ps) AS gap_ps\nFROM kernels ORDER BY gap_ps DESC LIMIT 50",
    ),
    (
        "Who waits for the device?",
        "SELECT sync.id, caller.name, sync.duration_ps\nFROM slices AS sync JOIN slices AS caller ON caller.id = sync.parent\nWHERE sync.name LIKE '%Synchronize' ORDER BY sync.duration_ps DESC",
    ),
    (
        "How fast are the copies?",
        "SELECT name, sum(arg(id, 'bytes')) AS bytes, 1e3 * sum(arg(id, 'bytes')) / sum(duration_ps) AS gb_per_second\nFROM kernels WHERE name LIKE 'Memcpy%' GROUP BY name",
    ),
    (
        "Which rank waits least, and so is waited for?",
        "SELECT rank, count(*) AS runs, sum(wait_ps) AS wait_ps\nFROM collectives GROUP BY rank ORDER BY 3",
    ),
    (
        "What is never freed?",
        "SELECT line, use, count(*) AS blocks, sum(bytes) AS bytes\nFROM allocations WHERE end_ps IS NULL GROUP BY line, use ORDER BY 4 DESC",
    ),
    (
        "Which op types cost most?",
        "SELECT type, sum(runs) AS runs, sum(time_ps) AS time_ps\nFROM ops GROUP BY type ORDER BY 3 DESC",
    ),
    (
        "How high does each counter go?",
        "SELECT process, name, max(value) AS highest, avg(value) AS mean\nFROM counters GROUP BY process, name",
    ),
];
