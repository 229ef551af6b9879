//! Turns random numbers into commands, by the rules in `grammar.txt`.

use std::collections::HashMap;
use std::sync::LazyLock;

static RULES: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut rules = HashMap::<_, Vec<_>>::new();
    for line in include_str!("grammar.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (name, alternatives) = line.split_once(" =").expect("a rule has a name");
        rules.entry(name).or_default().extend(alternatives.split('|').map(str::trim));
    }
    rules
});

pub(super) type Command = Vec<String>;

/// Commands that are sent together.
#[derive(Debug)]
pub(super) struct Step {
    /// Whether they get a connection of their own, on which they may block or listen.
    pub(super) apart: bool,
    pub(super) commands: Vec<Command>,
}

/// One step for each seed, so that leaving a seed out shrinks the sequence and changes little else.
pub(super) fn steps(seeds: &[u64]) -> Vec<Step> {
    let mut writer = Writer { state: 0, newest: 0 };
    let steps = seeds.iter().enumerate().map(|(index, &seed)| {
        writer.state = seed;
        if index == 0 { writer.opening() } else { writer.step() }
    });
    steps.collect()
}

pub(super) fn words(line: &str) -> Command {
    line.split(' ').map(|word| word.replace("''", "")).collect()
}

struct Writer {
    state: u64,
    /// Rises with each `XADD`, so that most new ids are accepted and most others name an entry.
    newest: u64,
}

impl Writer {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % bound
    }

    fn opening(&mut self) -> Step {
        Step { apart: false, commands: (0..5).map(|_| self.command("opening")).collect() }
    }

    fn step(&mut self) -> Step {
        let (apart, commands) = match self.below(40) {
            0..3 => (true, vec![self.command("apart")]),
            3 => (true, vec![self.command("listening"), self.command("read")]),
            4..7 => (false, self.transaction()),
            7..13 => (false, vec![self.spoilt()]),
            _ => (false, vec![self.command("command")]),
        };
        Step { apart, commands }
    }

    fn transaction(&mut self) -> Vec<Command> {
        let mut commands = vec![words("MULTI")];
        for _ in 0..self.below(5) {
            let command = match self.below(12) {
                0 => self.spoilt(),
                1..4 => self.command("timed"),
                _ => self.command("command"),
            };
            // The clock cannot be set between the commands of a transaction, and an early end would let one block.
            if !command.iter().any(|word| ["*", "EXEC", "DISCARD"].contains(&word.to_uppercase().as_str())) {
                commands.push(command);
            }
        }
        commands.push(words(if self.below(10) == 0 { "DISCARD" } else { "EXEC" }));
        commands
    }

    /// A command with a slip or two.
    fn spoilt(&mut self) -> Command {
        let mut command = self.command("command");
        for _ in 0..=self.below(2) {
            let place = 1 + self.below(command.len());
            match self.below(6) {
                0 => command.iter_mut().for_each(|word| word.make_ascii_lowercase()),
                1 => command.truncate(place),
                2 if place < command.len() => drop(command.remove(place)),
                3 | 4 if place < command.len() => command[place] = self.command("junk").remove(0),
                _ => command.insert(place, self.command("junk").remove(0)),
            }
        }
        // A least idle time of a few milliseconds would make the outcome depend on the speed of the test.
        let name = command[0].to_uppercase();
        if let Some(idle) = command.get_mut(4).filter(|_| name.ends_with("CLAIM") || name == "XPENDING")
            && idle.parse().is_ok_and(|millis: i64| (1..3_600_000).contains(&millis))
        {
            *idle = "0".into();
        }
        command
    }

    fn command(&mut self, rule: &str) -> Command {
        let mut line = String::new();
        self.expand(rule, &mut line);
        self.newest += u64::from(line.starts_with("XADD"));
        line.split_whitespace().map(|word| self.word(word)).collect()
    }

    fn expand(&mut self, rule: &str, line: &mut String) {
        if rule.ends_with('?') && self.below(2) == 0 {
            return;
        }
        let alternatives = &RULES[rule.trim_end_matches('?')];
        let mut rest = alternatives[self.below(alternatives.len())];
        while let Some((before, after)) = rest.split_once('<') {
            let (inner, after) = after.split_once('>').expect("a rule's name is closed");
            line.push_str(before);
            self.expand(inner, line);
            rest = after;
        }
        line.push_str(rest);
    }

    fn word(&self, word: &str) -> String {
        if let Some((before, after)) = word.split_once('@') {
            let (back, rest) = after.split_at(after.find('-').unwrap_or(after.len()));
            return format!("{before}{}{rest}", self.newest.saturating_sub(back.parse().unwrap()));
        }
        word.strip_prefix("x*").map_or_else(|| word.replace("''", ""), |length| "x".repeat(length.parse().unwrap()))
    }
}
