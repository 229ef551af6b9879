//! Two threads for the entries of a page. Parsing JSON takes most of the time, and needs no knowledge of earlier entries.

use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

use sinkcheck_reference::json::Tape;

use super::{Fields, Id};

/// How many entries a thread takes at once.
const BLOCK: usize = 16;
/// Fewer entries are not worth the start of a thread.
const MIN_ENTRIES: usize = 100;

/// The entries of a page, with a list of fields that lives as long as what is made of it.
#[derive(Default)]
pub(crate) struct Entries<'a> {
    fields: Vec<(&'a [u8], &'a [u8])>,
    /// Each entry's id, and where its fields end.
    ends: Vec<(Id, usize)>,
}

impl<'a> Entries<'a> {
    pub(super) fn push(&mut self, id: Id, fields: impl Iterator<Item = (&'a [u8], &'a [u8])>) {
        self.fields.extend(fields);
        self.ends.push((id, self.fields.len()));
    }

    /// Visits each entry in order. Meanwhile another thread calls `prepare` for the entries from the last one backwards,
    /// until the two threads meet. `visit` gets the result for each entry that was prepared.
    pub(crate) fn for_each_prepared<'e, T: Send>(
        &'e self,
        prepare: impl Fn(&'e Fields<'a>, &mut Tape) -> T + Sync,
        mut visit: impl FnMut(Id, &'e Fields<'a>, Option<T>),
    ) {
        let unclaimed = Mutex::new((0..self.ends.len()).step_by(BLOCK));
        thread::scope(|scope| {
            let helper = (self.ends.len() >= MIN_ENTRIES).then(|| {
                thread::Builder::new().spawn_scoped(scope, || {
                    let mut tape = Tape::default();
                    let mut prepared = Vec::with_capacity(self.ends.len());
                    while let Some(start) = claim(&unclaimed, DoubleEndedIterator::next_back) {
                        prepared.extend(self.block(start).rev().map(|index| prepare(self.fields(index), &mut tape)));
                    }
                    prepared
                })
            });
            while let Some(start) = claim(&unclaimed, Iterator::next) {
                self.block(start).for_each(|index| visit(self.ends[index].0, self.fields(index), None));
            }
            // With no helper, this thread has claimed every block.
            let Some(Ok(helper)) = helper else { return };
            let prepared = helper.join().unwrap_or_else(|panic| panic::resume_unwind(panic));
            for (index, result) in (self.ends.len() - prepared.len()..).zip(prepared.into_iter().rev()) {
                visit(self.ends[index].0, self.fields(index), Some(result));
            }
        });
    }

    fn block(&self, start: usize) -> std::ops::Range<usize> {
        start..self.ends.len().min(start + BLOCK)
    }

    fn fields(&self, index: usize) -> &Fields<'a> {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous].1);
        &self.fields[start..self.ends[index].1]
    }
}

fn claim<I>(unclaimed: &Mutex<I>, take: impl FnOnce(&mut I) -> Option<usize>) -> Option<usize> {
    take(&mut unclaimed.lock().unwrap_or_else(PoisonError::into_inner))
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn each_entry_is_visited_in_order_with_its_own_result() {
        let names = Vec::from_iter((0..MIN_ENTRIES + 3).map(|number| number.to_string()));
        let mut entries = Entries::default();
        for (ms, name) in (0..).zip(&names) {
            entries.push(Id { ms, sequence: 0 }, [(name.as_bytes(), &b""[..])].into_iter());
        }
        let (has_prepared, preparing) = mpsc::channel();
        let mut seen = Vec::new();
        let mut prepared = 0;
        entries.for_each_prepared(
            |fields, _| has_prepared.send(()).map(|()| fields[0].0).unwrap(),
            |id, fields, name| {
                // The helper must get at least two blocks.
                if id.ms == 0 {
                    preparing.iter().nth(BLOCK);
                }
                prepared += usize::from(name.is_some());
                assert_eq!(name.unwrap_or(fields[0].0), id.ms.to_string().as_bytes());
                seen.push(String::from_utf8_lossy(fields[0].0).into_owned());
            },
        );
        assert_eq!(seen, names);
        assert!(prepared > BLOCK);
    }
}
