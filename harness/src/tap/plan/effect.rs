//! What a rule does when it fires.

use std::time::Duration;

const OOM: &str = "-OOM command not allowed when used memory > 'maxmemory'.";
const BUSY: &str = "-BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.";
const WRONGPASS: &str = "-WRONGPASS invalid username-password pair or user is disabled.";
/// The errors that Redis gives to `EXEC` as they are. It puts any other inside an `EXECABORT`.
const PLAIN_AT_EXEC: [&str; 6] = ["-EXECABORT", "-MOVED", "-ASK", "-TRYAGAIN", "-CLUSTERDOWN", "-CROSSSLOT"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Effect {
    /// The command goes to the server, and no later rule sees it.
    Pass,
    /// Earlier replies are delivered, then the connection closes. The command is not applied.
    CutBefore,
    /// The command is applied, then the connection closes. Replies that were still on their way are lost.
    CutAfter,
    /// `CutAfter`, but for a command inside `MULTI` the cut comes after the `EXEC` that applies it.
    CutAfterTransaction,
    /// The connection ends with a TCP reset. The command is not applied.
    Reset,
    /// Nothing more passes on this connection, in either direction, and the tap never closes it.
    Silence,
    /// The tap answers with this line of RESP, such as `-OOM ...`, and the command is not applied. An error aborts the
    /// connection's transaction, as in Redis.
    Reply(String),
    /// `Reply`, with an error that is not worth a retry: `OOM` to `XADD`, `WRONGPASS` to a sign-in, and `BUSY` to the rest.
    FinalError,
    /// The connection goes silent at the command, or just after applying it. The stall ends when the subject closes the
    /// connection, or resends a command that it sent after the rule was set. If it resends on the same connection, the
    /// held commands go first. If it resends on another, the stalled connection is closed and its held commands are
    /// dropped.
    Stall { applied: bool },
    /// The command and all later commands on its connection wait for `Tap::resume` or `Tap::heal`.
    Pause,
    /// The reply waits this long after the server has sent it, or until `Tap::heal`. So the replies of a pipeline wait
    /// together.
    SlowReply(Duration),
    /// The command is applied. Its reply, and so all later replies on its connection, wait for `Tap::release` or
    /// `Tap::heal`. Later commands are still applied.
    LateReply,
    /// From this command on, the replies on its connection arrive a byte at a time.
    SplitReplies,
    /// The tap reads nothing from the connection for this long, so the subject's socket fills.
    StopReading(Duration),
}

impl Effect {
    /// Whether it decides what becomes of the command. A command meets at most one such effect, and any of the others.
    pub(super) fn takes_command(&self) -> bool {
        !matches!(self, Self::SlowReply(_) | Self::LateReply | Self::SplitReplies | Self::StopReading(_))
    }

    /// The effect on one command, with the error in the words that Redis would use for that command.
    pub(super) fn on(&self, words: &[impl AsRef<[u8]>]) -> Self {
        let line = match self {
            Self::Reply(line) => line,
            Self::FinalError => final_error(words),
            other => return other.clone(),
        };
        let code = line.split(' ').next().unwrap_or_default();
        match line.strip_prefix('-') {
            Some(error) if is_word(&words[0], "EXEC") && !PLAIN_AT_EXEC.contains(&code) => {
                Self::Reply(format!("-EXECABORT Transaction discarded because of: {error}"))
            }
            _ => Self::Reply(line.to_owned()),
        }
    }

    /// The start of a rule's name, which goes on with the command.
    pub(super) fn phrase(&self) -> &'static str {
        match self {
            Self::Pass => "the passing of",
            Self::CutBefore => "the cut before",
            Self::CutAfter | Self::CutAfterTransaction => "the cut after",
            Self::Reset => "the reset at",
            Self::Silence => "the silence at",
            Self::Reply(_) | Self::FinalError => "the reply to",
            Self::Stall { .. } => "the stall at",
            Self::Pause | Self::StopReading(_) => "the pause at",
            Self::SlowReply(_) => "the slow reply to",
            Self::LateReply => "the held reply to",
            Self::SplitReplies => "the split reply to",
        }
    }
}

fn final_error(words: &[impl AsRef<[u8]>]) -> &'static str {
    let is_hello_with_password = is_word(&words[0], "HELLO") && words.iter().skip(2).any(|word| is_word(word, "AUTH"));
    if is_word(&words[0], "XADD") {
        OOM
    } else if is_word(&words[0], "AUTH") || is_hello_with_password {
        WRONGPASS
    } else {
        BUSY
    }
}

pub(super) fn is_word(word: &impl AsRef<[u8]>, name: &str) -> bool {
    word.as_ref().eq_ignore_ascii_case(name.as_bytes())
}
