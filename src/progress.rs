//! Shows long work on standard error: a bar on a terminal, an occasional line elsewhere.

use std::io::{IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use rutter_ops::{Progress, Unit};

/// Work that ends sooner shows nothing.
const BAR_AFTER: Duration = Duration::from_millis(150);
const FIRST_LINE_AFTER: Duration = Duration::from_secs(2);
const LINE_EVERY: Duration = Duration::from_secs(20);

/// Shows the progress of one task at a time.
#[derive(Default)]
pub struct Bars(Mutex<Option<Task>>);

struct Task {
    name: String,
    started: Instant,
    next_line: Duration,
    bar: Option<ProgressBar>,
}

impl Bars {
    pub fn clear(&self) {
        *self.task() = None;
    }

    fn task(&self) -> MutexGuard<'_, Option<Task>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress for Bars {
    fn report(&self, name: &str, unit: Unit, done: u64, total: u64) {
        let mut current = self.task();
        current.take_if(|task| task.name != name || done >= total);
        if done >= total {
            return;
        }
        let task = current.get_or_insert_with(|| Task {
            name: name.into(),
            started: Instant::now(),
            next_line: FIRST_LINE_AFTER,
            bar: None,
        });
        let elapsed = task.started.elapsed();
        if !std::io::stderr().is_terminal() {
            if elapsed >= task.next_line {
                task.next_line = elapsed + LINE_EVERY;
                let [done, total] = [done, total].map(|amount| match unit {
                    Unit::Bytes => HumanBytes(amount).to_string(),
                    Unit::Items => amount.to_string(),
                });
                let _ = writeln!(std::io::stderr(), "{name}: {done} of {total}");
            }
        } else if elapsed >= BAR_AFTER {
            task.bar.get_or_insert_with(|| bar(name, unit, done, total)).set_position(done);
        }
    }
}

fn bar(name: &str, unit: Unit, done: u64, total: u64) -> ProgressBar {
    let template = match unit {
        Unit::Items => "{msg} {wide_bar:.cyan/blue} {human_pos}/{human_len}, {eta} left",
        Unit::Bytes => "{msg} {wide_bar:.cyan/blue} {bytes}/{total_bytes}",
    };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(total)
        .with_style(style.progress_chars("━╸─"))
        .with_message(name.to_owned())
        .with_position(done);
    // Work done in an earlier run says nothing about the speed of this one.
    bar.reset_eta();
    bar
}
