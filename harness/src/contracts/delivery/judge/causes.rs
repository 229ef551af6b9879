//! The words for each cause, and its usual remedy. `symptoms` decides which of them the history shows.

use crate::model::symptom::Cause;

pub(super) const IGNORES_ERROR: Cause = Cause {
    id: "ignores-error",
    seen: "Redis answered the write with an error. The program reported no failure, and the write never came again.",
    remedy: "Check the reply to every write. After an error, send the event again, or report the error to the caller.",
};
pub(super) const IGNORES_ERROR_IN_EXEC: Cause = Cause {
    id: "ignores-error-in-exec",
    seen: "The reply to EXEC held an error. The program reported no failure, and the write never came again.",
    remedy: "Check each element of the reply to EXEC: a transaction can succeed although a command in it fails.",
};
pub(super) const NEVER_RESENT: Cause = Cause {
    id: "never-resent",
    seen: "The write got no reply, and was not applied. The program reported no failure, and the write never came again.",
    remedy: "Keep each event until Redis has replied to its write, and send it again after a disconnect or a timeout.",
};
pub(super) const GIVES_UP: Cause = Cause {
    id: "gives-up",
    seen: "The program sent the write more than once without success, and then dropped the event.",
    remedy: "Retry until the write succeeds, or report the error to the caller when the last attempt fails.",
};
pub(super) const NEVER_WRITTEN: Cause = Cause {
    id: "never-written",
    seen: "The program reported no failure, and no command that carried the events ever came to Redis.",
    remedy: "While Redis cannot be reached, or a buffer is full, make the caller wait or report an error. Do not drop events.",
};
pub(super) const SKIPS_SECOND_TRY: Cause = Cause {
    id: "skips-second-try",
    seen: "The program refused the event. When it was given the event again, it acknowledged it, although no write had succeeded.",
    remedy: "Remember an event as seen only after Redis has stored it.",
};
pub(super) const HALF_WRITTEN: Cause = Cause {
    id: "half-written",
    seen: "An event takes several writes. One of them failed, and the program did not send it again.",
    remedy: "Check the reply to each of an event's writes, and put them in one transaction or script.",
};
pub(super) const RETRY_STORES_NOTHING: Cause = Cause {
    id: "retry-stores-nothing",
    seen: "The first write failed. Redis accepted the retry, and yet the event is not stored.",
    remedy: "If a script skips events that it has seen, let it mark an event only after it has stored it.",
};
pub(super) const DELETES: Cause = Cause {
    id: "deletes",
    seen: "Redis held the events, and the program later deleted a key to which it had written them.",
    remedy: "Do not clear a key of events when connecting or starting.",
};
pub(super) const NO_FLUSH_AT_SIGNAL: Cause = Cause {
    id: "no-flush-at-signal",
    seen: "The program ended at the signal before it had written the last events that it had accepted.",
    remedy: "At SIGTERM, stop taking events, and write those in the buffer before exiting.",
};
pub(super) const STOPS_DURING_FAULT: Cause = Cause {
    id: "stops-during-fault",
    seen: "The program was stopped while Redis took no writes, and its next start did not write the events that were left.",
    remedy: "Keep waiting events on disk and send them at the next start, or accept an event only once Redis has it.",
};
pub(super) const BUFFERS_IN_MEMORY: Cause = Cause {
    id: "buffers-in-memory",
    seen: "The program died with events that it had accepted and not yet written, and its next start did not write them.",
    remedy: "Keep waiting events on disk and send them at the next start, or accept an event only once Redis has it.",
};
pub(super) const NO_FLUSH_AT_END: Cause = Cause {
    id: "no-flush-at-end",
    seen: "The program ended before it had written the last events that it had accepted.",
    remedy: "Write what is in the buffer before exiting.",
};
pub(super) const NO_WAIT: Cause = Cause {
    id: "no-wait",
    seen: "Only the old primary held the events, and the program never sent WAIT.",
    remedy: "Send WAIT after the write, and take the event to be safe only if enough replicas have it.",
};
pub(super) const IGNORES_WAIT: Cause = Cause {
    id: "ignores-wait",
    seen: "The program sent WAIT, and yet accepted events that only the old primary held.",
    remedy: "Check the number that WAIT returns. If too few replicas have the event, send it again or report an error.",
};
pub(super) const PUBLISHES_ON_REPLICA: Cause = Cause {
    id: "publishes-on-replica",
    seen: "It went on publishing on the old primary, where the new primary's subscribers hear nothing.",
    remedy: "PUBLISH gives no error on a replica. Check ROLE from time to time, and connect again when it has changed.",
};
pub(super) const NEVER_SELECTS: Cause = Cause {
    id: "never-selects",
    seen: "The program never sent SELECT, so it wrote to database 0.",
    remedy: "Pass the number of the database on to the client.",
};
pub(super) const NO_SELECT_AGAIN: Cause = Cause {
    id: "no-select-again",
    seen: "The program did not send SELECT on a new connection, so it wrote to database 0.",
    remedy: "Give the database to the client's settings, so that every new connection sends SELECT.",
};
pub(super) const IGNORES_SELECT_ERROR: Cause = Cause {
    id: "ignores-select-error",
    seen: "SELECT failed on a new connection, and the program wrote on it all the same.",
    remedy: "Close a connection whose SELECT fails, and open another.",
};
pub(super) const FORGETS: Cause = Cause {
    id: "forgets",
    seen: "The write failed, or its reply was lost. The program neither sent it again nor reported an error.",
    remedy: "When a write fails or its connection breaks, retry it or fail it, so that its caller does not wait for ever.",
};
pub(super) const RESENDS_UNANSWERED: Cause = Cause {
    id: "resends-unanswered",
    seen: "Redis had applied the write, its reply did not arrive, and the program sent it again.",
    remedy: "That is the safe choice. Let consumers recognise a repeat by an id, or store each id once with a script.",
};
pub(super) const RESENDS_ACCEPTED: Cause = Cause {
    id: "resends-accepted",
    seen: "The program sent a write again that Redis had already accepted.",
    remedy: "Send only the failed writes of a batch again, or let consumers recognise a repeat by an id.",
};
pub(super) const CALLER_RESENDS: Cause = Cause {
    id: "caller-resends",
    seen: "The program reported an error for an event that Redis had stored, so its caller sent the event again.",
    remedy: "That is the safe choice. Let consumers recognise a repeat by an id, or store each id once with a script.",
};
pub(super) const RETRIES_LATE: Cause = Cause {
    id: "retries-late",
    seen: "A write failed, and the program sent it again behind later events.",
    remedy: "If the order matters, hold later events back until the retry has succeeded.",
};
pub(super) const DOES_NOT_VERIFY: Cause = Cause {
    id: "does-not-verify",
    seen: "It wrote to a server whose certificate is from an authority that it was not given.",
    remedy: "Turn on the verification of certificates, and do not fall back to a connection without it.",
};
