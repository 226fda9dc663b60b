//! What was measured, and its tables.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

pub struct Times(pub Vec<Duration>);

impl Times {
    pub fn median(&self) -> f64 {
        self.percentile(50)
    }

    pub fn percentile(&self, percent: usize) -> f64 {
        nearest_rank(self.0.iter().copied().map(milliseconds).collect(), percent)
    }
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

pub fn mebibytes(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}

fn nearest_rank(mut values: Vec<f64>, percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() * percent).div_ceil(100) - 1]
}

/// A figure that is noted several times stands as the median.
pub struct Figures {
    /// What a size counts.
    unit: &'static str,
    /// In the order in which they were first noted.
    rows: Vec<Row>,
}

struct Row {
    subject: &'static str,
    measure: String,
    by_size: BTreeMap<usize, Vec<f64>>,
}

impl Figures {
    pub fn new(unit: &'static str) -> Self {
        Self { unit, rows: Vec::new() }
    }

    /// In milliseconds, unless the measure names another unit.
    pub fn note(&mut self, size: usize, subject: &'static str, measure: &str, value: f64) {
        eprintln!("{size} {}, {subject}, {measure}: {}", self.unit, rounded(value));
        let position = self.position(subject, measure).unwrap_or_else(|| {
            self.rows.push(Row { subject, measure: measure.to_owned(), by_size: BTreeMap::new() });
            self.rows.len() - 1
        });
        self.rows[position].by_size.entry(size).or_default().push(value);
    }

    pub fn get(&self, size: usize, subject: &str, measure: &str) -> Option<f64> {
        Some(nearest_rank(self.rows[self.position(subject, measure)?].by_size.get(&size)?.clone(), 50))
    }

    pub fn sizes(&self) -> BTreeSet<usize> {
        self.rows.iter().flat_map(|row| row.by_size.keys().copied()).collect()
    }

    /// A Markdown table with a column for each size.
    pub fn table<'a, Cells: Fn(usize) -> String>(
        &self,
        title: &str,
        rows: impl Iterator<Item = (&'a str, Cells)>,
    ) -> String {
        let sizes = self.sizes();
        let line = |name: &str, cell: &dyn Fn(usize) -> String| {
            format!("| {name} | {} |\n", sizes.iter().map(|&size| cell(size)).collect::<Vec<_>>().join(" | "))
        };
        let head = line(title, &|size| format!("{size} {}", self.unit)) + &line("---", &|_| "---".to_owned());
        rows.fold(head, |table, (name, cell)| table + &line(name, &cell))
    }

    fn position(&self, subject: &str, measure: &str) -> Option<usize> {
        self.rows.iter().position(|row| row.subject == subject && row.measure == measure)
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = BTreeSet::new();
        for subject in self.rows.iter().map(|row| row.subject).filter(|subject| shown.insert(*subject)) {
            let rows = self.rows.iter().filter(|row| row.subject == subject).map(|row| {
                (row.measure.as_str(), move |size| {
                    self.get(size, subject, &row.measure).map(rounded).unwrap_or_default()
                })
            });
            writeln!(formatter, "{}", self.table(subject, rows))?;
        }
        Ok(())
    }
}

pub fn rounded(value: f64) -> String {
    match value {
        ..1.0 => format!("{value:.2}"),
        ..10.0 => format!("{value:.1}"),
        _ => format!("{value:.0}"),
    }
}
