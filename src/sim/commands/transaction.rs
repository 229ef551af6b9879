//! `MULTI`, `EXEC` and `DISCARD`.

use super::{Call, Command, dispatch};
use crate::sim::acl::Denied;
use crate::sim::arguments::Words;
use crate::sim::reply::{Error, Outcome, Reply};

pub(super) const COMMANDS: &[Command] = &[
    Command::new("multi", 1, "fast transaction", multi),
    Command::new("exec", 1, "slow transaction", exec),
    Command::new("discard", 1, "fast transaction", discard),
];

#[derive(Default)]
pub(in crate::sim) struct Transaction {
    queued: Vec<(&'static Command, Vec<Vec<u8>>)>,
    size: usize,
    failed: bool,
}

impl Transaction {
    pub(super) fn queue(&mut self, command: &'static Command, words: Words) {
        let overhead = size_of::<Vec<u8>>();
        self.size += overhead + words.iter().map(|word| overhead + word.len()).sum::<usize>();
        self.queued.push((command, words.iter().map(|word| word.to_vec()).collect()));
    }

    pub(in crate::sim) fn mark_failed(&mut self) {
        self.failed = true;
    }

    pub(super) fn len(&self) -> usize {
        self.queued.len()
    }

    pub(in crate::sim) fn size(&self) -> usize {
        self.size
    }
}

fn multi(call: &mut Call, _: Words) -> Outcome {
    if call.client().transaction.is_some() {
        return Err(Error::new("ERR MULTI calls can not be nested"));
    }
    call.client().transaction = Some(Transaction::default());
    Ok(Reply::OK)
}

fn exec(call: &mut Call, _: Words) -> Outcome {
    let transaction = call.client().transaction.take().ok_or_else(|| Error::new("ERR EXEC without MULTI"))?;
    if transaction.failed {
        return Err(Error::new("EXECABORT Transaction discarded because of previous errors."));
    }
    call.may_block = false;
    Ok(Reply::array(transaction.queued.iter().map(|(command, words)| {
        let words: Vec<_> = words.iter().map(Vec::as_slice).collect();
        let permitted = dispatch::check_permissions(call, command, &words).map_err(Denied::into_exec_error);
        permitted.and_then(|()| dispatch::run(call, command, &words)).unwrap_or_else(Reply::Error)
    })))
}

fn discard(call: &mut Call, _: Words) -> Outcome {
    call.client().transaction.take().map(|_| Reply::OK).ok_or_else(|| Error::new("ERR DISCARD without MULTI"))
}
