//! A model of a correct program meets random faults. It is never accused, and one dropped write is always found.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::layouts::{ALL, Layout};
use super::*;

/// What happens to one event.
#[derive(Clone, Copy, Debug)]
enum Mishap {
    None,
    Refused,
    /// Only its first write is applied.
    HalfWritten,
    /// Its writes are applied, and the reply is lost.
    ReplyLost,
    /// The program crashes before it writes.
    Crash,
    /// The program saves it, is stopped, and writes it in its next life.
    Saved,
    /// The harness reads the server while it is half written.
    Read,
}

#[derive(Clone, Copy, Debug)]
struct Program {
    layout: usize,
    acknowledges: bool,
    retries: bool,
}

impl Program {
    fn layout(self) -> Layout {
        ALL[self.layout]
    }

    fn meet(self, scene: &mut Scene, mishap: Mishap) {
        let layout = self.layout();
        let number = scene.give();
        let mut has_failed = false;
        match mishap {
            Mishap::None => {}
            Mishap::Refused => has_failed = true,
            Mishap::HalfWritten | Mishap::ReplyLost => {
                scene.write(number, if matches!(mishap, Mishap::HalfWritten) { layout.first } else { layout.both });
                has_failed = true;
            }
            Mishap::Crash => return scene.restart(Ending::Exited { is_success: false, how: "a crash".into() }),
            Mishap::Saved => {
                scene.answer(number, Answer::Acknowledged);
                scene.restart(Ending::Signalled);
            }
            Mishap::Read => {
                scene.write(number, layout.first);
                scene.read();
            }
        }
        if has_failed && self.acknowledges && !self.retries {
            return scene.answer(number, Answer::Refused);
        }
        scene.write(number, layout.both);
        scene.answer(number, Answer::Acknowledged);
    }

    fn play(self, mishaps: &[Mishap], dropped_at: Option<usize>) -> Verdict {
        let mut scene = Scene::started(self.acknowledges, self.layout().both).promising(Promise::Order);
        for (position, mishap) in mishaps.iter().enumerate() {
            if dropped_at == Some(position) {
                scene.deliver(1, self.layout().first);
                scene.deliver(1, self.layout().both);
            }
            self.meet(&mut scene, *mishap);
        }
        scene.recovered(self.layout().both)
    }
}

fn program() -> impl Strategy<Value = Program> {
    (0..ALL.len(), any::<bool>(), any::<bool>()).prop_map(|(layout, acknowledges, retries)| Program {
        layout,
        acknowledges,
        retries,
    })
}

fn mishaps() -> impl Strategy<Value = Vec<Mishap>> {
    use Mishap::*;
    vec(select(&[None, None, Refused, HalfWritten, ReplyLost, Crash, Saved, Read][..]), 1..20)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(21), cases: 200, ..ProptestConfig::default() })]

    #[test]
    fn a_correct_program_is_never_accused(program in program(), mishaps in mishaps()) {
        let verdict = program.play(&mishaps, None);
        prop_assert_eq!(verdict.counts().lost + verdict.counts().pending, 0);
        prop_assert_eq!([verdict.recovers, verdict.stored, verdict.promises], [const { Finding::Holds }; 3]);
    }

    #[test]
    fn one_dropped_write_is_always_found(program in program(), mishaps in mishaps(), at in any::<prop::sample::Index>()) {
        let verdict = program.play(&mishaps, Some(at.index(mishaps.len())));
        prop_assert_eq!((result(&verdict.stored), verdict.counts().lost), ("STORE-4", 1));
    }
}
