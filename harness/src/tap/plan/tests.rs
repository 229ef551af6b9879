//! When rules fire, with no sockets.

use bytes::Bytes;

use super::*;

fn effects(plan: &mut Plan, tap: TapNumber, line: &str) -> Vec<Effect> {
    let args = line.split(' ').map(|word| Bytes::copy_from_slice(word.as_bytes())).collect();
    let command = Command::new(1, args);
    plan.meet(tap, &command.args, Some(&command)).into_iter().map(|firing| firing.effect).collect()
}

#[test]
fn a_rule_counts_the_commands_of_its_own_taps() {
    let mut plan = Plan::default();
    plan.add_for(vec![0, 1], Rule::at(2, "xadd", Effect::CutBefore));
    plan.add_for(vec![1], Rule::at(1, "CLIENT SETNAME", Effect::Reset));
    assert_eq!(effects(&mut plan, 0, "XADD s"), []);
    assert_eq!(effects(&mut plan, 0, "CLIENT SETNAME me"), []);
    assert_eq!(effects(&mut plan, 1, "CLIENT"), []);
    assert_eq!(effects(&mut plan, 1, "XADD s"), [Effect::CutBefore]);
    assert_eq!(effects(&mut plan, 1, "XADD s"), []);
    assert_eq!(effects(&mut plan, 1, "client setname me"), [Effect::Reset]);
    assert_eq!(plan.missed(), None);
}

#[test]
fn a_test_sees_each_command_once_even_if_another_rule_takes_it() {
    let mut plan = Plan::default();
    let mut seen = Vec::new();
    let is_third = move |command: &Command| {
        seen.push(command.name());
        seen == ["A", "B", "C"]
    };
    plan.add(Rule::at(1, "B", Effect::Pause));
    plan.add(Rule::when(is_third, Effect::CutAfter));
    assert_eq!(effects(&mut plan, 0, "A"), []);
    assert_eq!(effects(&mut plan, 0, "B"), [Effect::Pause]);
    assert_eq!(effects(&mut plan, 0, "C"), [Effect::CutAfter]);
    assert_eq!(plan.len(), 0);
}

#[test]
fn one_rule_takes_a_command_and_any_number_delay_its_reply() {
    let mut plan = Plan::default();
    plan.add(Rule::at_every("*", Effect::LateReply));
    plan.add(Rule::at(1, "*", Effect::CutBefore));
    plan.add(Rule::at(1, "*", Effect::Reset));
    assert_eq!(effects(&mut plan, 0, "A"), [Effect::LateReply, Effect::CutBefore]);
    assert_eq!(effects(&mut plan, 0, "B"), [Effect::LateReply, Effect::Reset]);
}

#[test]
fn a_forbidden_command_is_refused_before_any_fault_and_after_healing() {
    let mut plan = Plan::default();
    plan.add(Rule::at(1, "*", Effect::CutAfter));
    plan.add(Rule::forbid(&["FLUSHALL"]));
    let refusal = effects(&mut plan, 0, "FLUSHALL");
    assert!(matches!(&refusal[..], [Effect::Reply(line)] if line.starts_with("-NOPERM")));
    assert_eq!(effects(&mut plan, 0, "PING"), [Effect::CutAfter]);
    plan.heal(0);
    assert_eq!(effects(&mut plan, 0, "FLUSHALL"), refusal);
}

#[test]
fn a_schedule_counts_from_its_last_fault_over_all_taps() {
    let mut plan = Plan::default();
    let run = ScheduleRun::new("cut-after@2,error@1,silence@9".parse().unwrap());
    plan.add_for(vec![0, 1], run.rule().unwrap());
    assert_eq!(effects(&mut plan, 0, "PING"), []);
    assert_eq!(effects(&mut plan, 1, "XADD s"), [Effect::CutAfter]);
    let refusal = effects(&mut plan, 0, "EXEC");
    let aborted = "-EXECABORT Transaction discarded because of: BUSY";
    assert!(matches!(&refusal[..], [Effect::Reply(line)] if line.starts_with(aborted)), "{refusal:?}");
    assert_eq!(run.to_string(), "cut-after@2,error@1 (a cut after XADD, then an error reply to EXEC)");
    assert_eq!(plan.missed(), None);
}

#[test]
fn healing_one_tap_leaves_a_rule_on_the_others() {
    let mut plan = Plan::default();
    plan.add_for(vec![0, 1], Rule::at(2, "PING", Effect::Pause));
    plan.heal(0);
    assert_eq!(effects(&mut plan, 0, "PING"), []);
    assert_eq!(effects(&mut plan, 1, "PING"), []);
    plan.heal(1);
    assert_eq!(plan.len(), 0);
    assert_eq!(
        plan.missed(),
        Some(MissedFault { name: "the pause at PING 2".into(), has_counted: true, is_required: false })
    );
}
