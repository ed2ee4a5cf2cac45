//! Medians of two sides, taken in alternation so that both see the same load.

use std::time::{Duration, Instant};

pub fn heading(name: &str) {
    println!("\n| {name} | wasmhook | Beside | Its time | Ratio |\n|---|---|---|---|---|");
}

/// Each round times `batch` calls of each side in turn. Both are handed the call's number.
pub struct Plan {
    pub rounds: usize,
    pub batch: usize,
}

impl Plan {
    /// Prints one row of the table.
    pub fn compare(
        &self,
        work: &str,
        mut ours: impl FnMut(usize),
        peer: &str,
        mut theirs: impl FnMut(usize),
    ) {
        let (mut our_times, mut their_times) = (Vec::new(), Vec::new());
        for round in 0..self.rounds {
            our_times.extend(self.time(round, &mut ours));
            their_times.extend(self.time(round, &mut theirs));
        }
        let (ours, theirs) = (median(our_times), median(their_times));
        let ratio = ratio(theirs.div_duration_f64(ours));
        println!("| {work} | {ours:.1?} | {peer} | {theirs:.1?} | {ratio} |");
    }

    fn time(&self, round: usize, work: &mut impl FnMut(usize)) -> impl Iterator<Item = Duration> {
        (round * self.batch..(round + 1) * self.batch).map(|number| {
            let started = Instant::now();
            work(number);
            started.elapsed()
        })
    }
}

pub fn ratio(speed: f64) -> String {
    if speed >= 1.0 { format!("{speed:.1}x faster") } else { format!("{:.2}x the time", speed.recip()) }
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
