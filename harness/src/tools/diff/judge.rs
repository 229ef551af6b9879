//! The verdict on one stream: the rule for each of its tracks, and then whether trimming explains what is left over.

use super::explain::explain;
use super::growth;
use super::ledger::{Ledger, MAY_BE_A_RETRY, Sides, Stray, Unpaired};
use super::repeats::Proofs;
use super::rule::{Copies, Fit, Misfit};
use super::side::Trimmed;
use super::track::{Canonical, Fitted, Level, Track, provable};
use super::verdict::Verdict;

const MAY_BE_A_LOSS: &str = "it is a repeat, or an equal change next to it was lost; \
                             diff cannot tell which, because it does not know how many entries were trimmed";

pub(super) struct Judge<'s> {
    pub(super) sides: Sides<'s>,
    pub(super) expected_trimmed: Trimmed,
    pub(super) actual_trimmed: Trimmed,
    pub(super) ledger: Ledger,
}

/// A track on its way through the levels.
struct Case<'s> {
    track: Track<'s>,
    result: Result<Fitted, Misfit>,
    canonical: Option<[Canonical; 2]>,
}

/// How many more entries each side has trimmed away than the tracks so far need.
struct Spare {
    expected: u64,
    actual: u64,
    /// The actual side has this many more to spare if the copies on the expected side are all repeats.
    actual_if_retried: u64,
}

impl Case<'_> {
    /// How many of the expected entries that are left over may be repeats.
    fn copies_left(&self) -> u64 {
        let (Ok(fitted), Some([expected, _])) = (&self.result, &self.canonical) else { return 0 };
        if self.track.context.expected.is_file {
            return 0;
        }
        let copies = Copies::of(&expected.symbols);
        (0..fitted.fit.expected_left).filter(|index| copies.has_later(*index)).count() as u64
    }

    /// Whether no closer look could do better.
    fn is_closed(&self) -> bool {
        self.result.as_ref().is_ok_and(|own| own.fit.expected_left == 0 && own.fit.actual_left_distinct == 0)
    }

    /// An entry that the rule did not accept.
    fn culprit(&self) -> Stray {
        let Track { expected, actual, context, .. } = &self.track;
        let (spot, kind) = match &self.result {
            Err(misfit) => (actual.spots[misfit.actual], Unpaired::Extra),
            Ok(own) if own.fit.expected_left > 0 => (expected.spots[own.fit.expected_left - 1], Unpaired::Missing),
            Ok(_) => (actual.spots[0], Unpaired::Extra),
        };
        Stray { spot, kind, is_certain: context.expected.is_file, is_at_end: false }
    }
}

impl<'s> Judge<'s> {
    pub(super) fn judge(mut self, tracks: Vec<Track<'s>>) -> Ledger {
        let mut cases: Vec<_> = tracks.into_iter().filter_map(|track| self.open(track)).collect();
        for level in [Level::Decoded, Level::Canonical] {
            if cases.iter().any(|case| case.result.is_err()) || !self.is_trimming_enough(&cases) {
                cases.iter_mut().filter(|case| !case.is_closed()).for_each(|case| self.look_closer(case, level));
            }
        }
        let is_enough = self.is_trimming_enough(&cases);
        let (fitting, broken): (Vec<_>, Vec<_>) =
            cases.into_iter().partition(|case| case.is_closed() || is_enough && case.result.is_ok());
        let spare = self.accept(fitting);
        self.reject(broken, spare);
        self.ledger.finish(self.sides.actual);
        self.ledger
    }

    /// None if both sides are the same byte for byte, as most are.
    fn open(&mut self, mut track: Track<'s>) -> Option<Case<'s>> {
        if track.expected.hashes == track.actual.hashes {
            (0..track.actual.len()).for_each(|index| self.ledger.paired(&track, index, index, Verdict::default()));
            return None;
        }
        track.remove_repeats(&mut self.ledger);
        growth::cut(&mut track);
        let result = track.fit(track.expected.len(), &track.actual.hashes, Level::Bytes);
        Some(Case { track, result, canonical: None })
    }

    fn look_closer(&mut self, case: &mut Case<'s>, level: Level) {
        let Case { track, result, canonical } = case;
        let mut identities = &track.actual.hashes;
        if level == Level::Canonical {
            let [expected, actual] = canonical.insert(track.canonical());
            track.remove_respelled_repeats(expected, &mut self.ledger);
            identities = &actual.identities;
        }
        *result = track.fit(track.expected.len(), identities, level);
    }

    /// No more changes can have been trimmed away than a stream has removed.
    fn is_trimming_enough(&self, cases: &[Case<'_>]) -> bool {
        sum(cases, |fit| fit.expected_left) <= self.actual_trimmed.at_most
            && sum(cases, |fit| fit.actual_left_distinct) <= self.expected_trimmed.at_most
    }

    /// Returns how much of the trimming is left to explain other tracks.
    fn accept(&mut self, cases: Vec<Case<'s>>) -> Spare {
        let expected = self.expected_trimmed;
        let actual = self.actual_trimmed;
        let expected_left = sum(&cases, |fit| fit.expected_left);
        let spare = Spare {
            expected: expected.at_most - sum(&cases, |fit| fit.actual_left_distinct),
            actual: actual.at_most - expected_left,
            actual_if_retried: cases.iter().map(Case::copies_left).sum(),
        };
        // A sink that loses a change and never retries writes too few entries. That shows only if all are counted.
        let is_counted = !expected.is_guessed
            && !actual.is_guessed
            && expected.at_most + expected_left <= actual.at_most + sum(&cases, |fit| fit.actual_left);
        for Case { track, result, canonical } in cases {
            let Ok(Fitted { fit, ledger }) = result else { continue };
            self.ledger.absorb(ledger);
            self.ledger.expected_not_verified += fit.expected_left as u64;
            self.ledger.repeats += fit.repeats as u64;
            if expected.at_most > 0 {
                self.ledger.actual_not_verified += fit.actual_left as u64;
            } else {
                self.ledger.repeats += fit.actual_left as u64;
            }
            if !is_counted && !fit.unanchored.is_empty() && (expected.at_most > 0 || fit.expected_left > 0) {
                let identities = canonical.as_ref().map_or(&track.actual.hashes, |[_, actual]| &actual.identities);
                self.doubt_repeats(&track, identities, &fit.unanchored);
            }
        }
        spare
    }

    fn doubt_repeats(&mut self, track: &Track<'_>, identities: &[u64], repeats: &[u32]) {
        let is_proved = provable(self.sides.actual, &track.actual, identities, true, Proofs::Resumption);
        for index in repeats.iter().map(|index| *index as usize).filter(|index| !is_proved[*index]) {
            self.ledger.repeats -= 1;
            self.ledger.undecided(self.sides, track.actual.spots[index], Unpaired::Extra, MAY_BE_A_LOSS);
        }
    }

    fn reject(&mut self, cases: Vec<Case<'s>>, mut spare: Spare) {
        // Where a stream has grown and the sides have no common end, only the explanation can tell.
        let culprit = cases.iter().find(|case| !growth::has_late_entries(&case.track)).map(Case::culprit);
        let is_trimmed = [self.expected_trimmed.at_most > 0, self.actual_trimmed.at_most > 0];
        let mut at_start = Vec::new();
        for Case { track, canonical, .. } in cases {
            let canonical = canonical.unwrap_or_else(|| track.canonical());
            explain(&track, canonical, is_trimmed, &mut self.ledger, &mut at_start);
        }
        // The changes that were trimmed away are the earliest.
        at_start.sort_unstable_by_key(|stray| (!stray.is_certain, stray.spot));
        for stray in at_start.into_iter().filter(|stray| !self.sides.is_late(*stray)) {
            let is_missing = stray.kind == Unpaired::Missing;
            if is_missing && spend(&mut spare.actual) {
                self.ledger.expected_not_verified += 1;
            } else if !is_missing && spend(&mut spare.expected) {
                self.ledger.actual_not_verified += 1;
            } else {
                let may_be_trimmed = is_missing && spend(&mut spare.actual_if_retried);
                self.ledger.stray(self.sides, Stray { is_certain: stray.is_certain && !may_be_trimmed, ..stray });
            }
        }
        // The verdict is the rule's, whatever the explanation finds.
        match culprit.filter(|_| self.ledger.is_clean()) {
            Some(stray) if stray.is_certain => self.ledger.stray(self.sides, stray),
            Some(stray) => self.ledger.undecided(self.sides, stray.spot, stray.kind, MAY_BE_A_RETRY),
            None => {}
        }
    }
}

/// Takes one, if any is left.
fn spend(left: &mut u64) -> bool {
    let has_one = *left > 0;
    *left -= u64::from(has_one);
    has_one
}

/// Over the cases that follow the rule.
fn sum(cases: &[Case<'_>], number: impl Fn(&Fit) -> usize) -> u64 {
    cases.iter().flat_map(|case| &case.result).map(|fitted| number(&fitted.fit) as u64).sum()
}
