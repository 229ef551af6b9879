//! How many scenarios run at once.
//!
//! A scenario needs a job to start. One that is only waiting out a time limit gives its job to the next scenario, so that
//! the long waits of a failing run overlap.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};

#[derive(Clone)]
pub(crate) struct Jobs {
    free: Arc<Semaphore>,
    given_up: Rc<Notify>,
    count: usize,
    waiting: usize,
}

impl Jobs {
    /// `waiting` is how many scenarios that have given up their jobs may run beside the others.
    pub(crate) fn new(count: usize, waiting: usize) -> Self {
        Self { free: Arc::new(Semaphore::new(count)), given_up: Rc::default(), count, waiting }
    }

    /// The most scenarios at once, with those that have given up their jobs.
    pub(crate) fn max_scenarios(&self) -> usize {
        self.count + self.waiting
    }

    /// Waits for a free job. Scenarios get them in the order in which they ask.
    pub(crate) async fn take(&self) -> Job {
        let permit = self.free.clone().acquire_owned().await.expect("the semaphore is never closed");
        Job { permit: Rc::new(RefCell::new(Some(permit))), given_up: self.given_up.clone() }
    }

    /// Waits until a scenario has given up its job, and another may run beside it.
    pub(crate) async fn one_is_given_up(&self) {
        if self.waiting == 0 {
            return std::future::pending().await;
        }
        self.given_up.notified().await;
    }
}

/// A scenario's job. It is free again when the last copy is dropped.
#[derive(Clone, Default)]
pub(crate) struct Job {
    permit: Rc<RefCell<Option<OwnedSemaphorePermit>>>,
    given_up: Rc<Notify>,
}

impl Job {
    /// Lets the next scenario start while this one waits. Later calls do nothing.
    pub(crate) fn give_up(&self) {
        if self.permit.take().is_some() {
            self.given_up.notify_one();
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn with_no_room_for_waiting_scenarios_none_is_announced() {
        let jobs = Jobs::new(1, 0);
        jobs.take().now_or_never().unwrap().give_up();
        assert!(jobs.one_is_given_up().now_or_never().is_none());
    }

    #[test]
    fn a_job_that_is_given_up_is_free_once() {
        let jobs = Jobs::new(1, 1);
        let first = jobs.take().now_or_never().unwrap();
        assert!(jobs.take().now_or_never().is_none());
        assert!(jobs.one_is_given_up().now_or_never().is_none());

        first.give_up();
        assert!(jobs.one_is_given_up().now_or_never().is_some());
        let second = jobs.take().now_or_never().unwrap();
        drop(first);
        assert!(jobs.take().now_or_never().is_none());

        drop(second);
        assert!(jobs.one_is_given_up().now_or_never().is_none());
        assert!(jobs.take().now_or_never().is_some());
    }
}
