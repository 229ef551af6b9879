//! A rule: a trigger, an effect, and how often it fires.

use std::fmt;

use tokio::sync::oneshot;

use super::Effect;
use super::effect::is_word;
use crate::tap::Command;

pub(crate) struct Rule {
    trigger: Trigger,
    pub(super) effect: Effect,
    /// The number of the first matching command at which it fires, counted from 1.
    nth: usize,
    /// Whether it fires at every later match too.
    pub(super) repeats: bool,
    pub(super) is_optional: bool,
    pub(super) is_required: bool,
    pub(super) survives_heal: bool,
    pub(super) rank: Rank,
    /// The rule that is set when this one has fired.
    pub(super) next: Option<Box<Rule>>,
    /// How many matching commands have come.
    pub(super) seen: usize,
    pub(super) watcher: Option<oneshot::Sender<()>>,
}

enum Trigger {
    /// A command, and maybe its subcommand. Empty for any command.
    Name(Vec<String>),
    Test(Box<dyn FnMut(&Command) -> bool + Send>),
    /// A command that the server has just answered.
    Reply(Box<dyn FnMut(&Command) -> bool + Send>),
    /// More bytes at once than a handshake has. They need not be a whole command.
    LargeRead,
}

/// A rule does not see a command that a rule of an earlier rank has taken.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(in crate::tap) enum Rank {
    /// It protects the user's server, or a client that is not the subject.
    Guard,
    Step,
    Sweep,
}

impl Rule {
    fn new(trigger: Trigger, effect: Effect) -> Self {
        Self {
            trigger,
            effect,
            nth: 1,
            repeats: false,
            is_optional: false,
            is_required: false,
            survives_heal: false,
            rank: Rank::Step,
            next: None,
            seen: 0,
            watcher: None,
        }
    }

    /// Fires once, at the `nth` command of this name from now, counted from 1 over all connections. The name may have a
    /// subcommand, and `*` matches any command.
    pub(crate) fn at(nth: usize, name: &str, effect: Effect) -> Self {
        let words = name.split_whitespace().filter(|word| *word != "*").map(String::from).collect();
        Self { nth, ..Self::new(Trigger::Name(words), effect) }
    }

    /// Fires at every command of this name, until the tap is healed.
    pub(crate) fn at_every(name: &str, effect: Effect) -> Self {
        Self::at(1, name, effect).repeating()
    }

    /// Fires once, at the first command for which the test is true. The test is called once for each command, in the
    /// order in which the tap acts on them. The tap is locked meanwhile, so the test must not use it.
    pub(crate) fn when(test: impl FnMut(&Command) -> bool + Send + 'static, effect: Effect) -> Self {
        Self::new(Trigger::Test(Box::new(test)), effect)
    }

    /// Fires once, at the first reply for which the test is true. The connection is cut, and that reply is lost. It needs
    /// [`Tap::keep_whole_replies`](crate::tap::Tap::keep_whole_replies).
    pub(crate) fn lose_reply(test: impl FnMut(&Command) -> bool + Send + 'static) -> Self {
        Self::new(Trigger::Reply(Box::new(test)), Effect::CutAfter)
    }

    /// Keeps every other rule from the commands for which the test is true, for as long as the tap lives.
    pub(crate) fn spare(test: impl FnMut(&Command) -> bool + Send + 'static) -> Self {
        Self { rank: Rank::Guard, ..Self::when(test, Effect::Pass).repeating().optional().surviving_heal() }
    }

    /// Stops reading for this long, once, when the subject next sends a lot.
    pub(crate) fn stop_reading(time: std::time::Duration) -> Self {
        Self::new(Trigger::LargeRead, Effect::StopReading(time))
    }

    /// Refuses these commands for as long as the tap lives.
    pub(crate) fn forbid(names: &'static [&'static str]) -> Self {
        let refusal = Effect::Reply("-NOPERM sinkcheck does not pass this command to an external server".into());
        let rule = Self::when(|command| names.iter().any(|name| command.is(name)), refusal);
        Self { rank: Rank::Guard, ..rule.repeating().optional().surviving_heal() }
    }

    /// Makes it fire at every later match too.
    pub(crate) fn repeating(self) -> Self {
        Self { repeats: true, ..self }
    }

    /// Lets a scenario pass even if this rule never fires. Use it for one of several alternatives, or for a command
    /// that a correct subject need not send.
    pub(crate) fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// Makes the scenario an error, and not only unsupported, if this rule never fires. Use it for a command that the
    /// contract requires.
    pub(crate) fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    /// Keeps it when the tap is healed.
    pub(crate) fn surviving_heal(self) -> Self {
        Self { survives_heal: true, ..self }
    }

    /// A future that ends when the rule has fired. It never ends if the rule is dropped first.
    pub(in crate::tap) fn watch(&mut self) -> impl Future<Output = ()> + use<> {
        let (sender, fired) = oneshot::channel();
        self.watcher = Some(sender);
        async {
            if fired.await.is_err() {
                std::future::pending().await
            }
        }
    }

    /// Counts a command, and returns whether the rule is due at it.
    pub(super) fn count(&mut self, words: &[impl AsRef<[u8]>], recorded: Option<&Command>) -> bool {
        let matches = match &mut self.trigger {
            Trigger::Name(name) => {
                name.len() <= words.len() && name.iter().zip(words).all(|(part, word)| is_word(word, part))
            }
            Trigger::Test(test) => recorded.is_some_and(test),
            Trigger::Reply(_) | Trigger::LargeRead => false,
        };
        self.seen += usize::from(matches);
        matches && self.seen >= self.nth
    }

    pub(super) fn is_at_reply(&mut self, command: &Command) -> bool {
        let Trigger::Reply(test) = &mut self.trigger else { return false };
        test(command)
    }

    pub(super) fn is_at_large_read(&self) -> bool {
        matches!(self.trigger, Trigger::LargeRead)
    }
}

/// Such as `the cut before XADD 2`.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let effect = self.effect.phrase();
        let name = match &self.trigger {
            Trigger::Name(words) if words.is_empty() => "command".to_owned(),
            Trigger::Name(words) => words.join(" "),
            Trigger::Test(_) | Trigger::Reply(_) => return write!(f, "{effect} a chosen command"),
            Trigger::LargeRead => return write!(f, "{effect} a large write"),
        };
        if self.repeats && self.nth == 1 {
            write!(f, "{effect} every {name}")
        } else {
            write!(f, "{effect} {name} {}", self.nth)
        }
    }
}
