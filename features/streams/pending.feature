Feature: Pending entries
  A consumer may die with entries unacknowledged. Other consumers find those with XPENDING and claim them.

  Background:
    Given the stream "s" with the entries 1 to 5
    And `XGROUP CREATE s g 0` is sent
    And `XREADGROUP GROUP g alice COUNT 3 STREAMS s >` is sent
    And `XREADGROUP GROUP g bob COUNT 1 STREAMS s >` is sent

  @XGRP-6 @keep-id=the-summary-has-the-count-the-ends-and-the-holders
  Scenario: The summary has the count, the lowest and highest id, and the consumers
    Then `XPENDING s g` gives [4 1-0 4-0 [[alice "3"] [bob "1"]]]
    When `XACK s g 1 4` is sent
    Then `XPENDING s g` gives [2 2-0 3-0 [[alice "2"]]]
    When `XACK s g 2 3` is sent
    Then `XPENDING s g` gives [0 nil nil nil]

  @XGRP-6
  Scenario Outline: The list has id, consumer, idle time and deliveries
    Then `XPENDING s g <selection>` gives <rows>

    Examples:
      | case                | selection    | rows                                  |
      | the first two       | - + 2        | [[1-0 alice 0.. 1] [2-0 alice 0.. 1]] |
      | a range             | 3 4 10       | [[3-0 alice 0.. 1] [4-0 bob 0.. 1]]   |
      | an open range       | (2-0 (4-0 10 | [[3-0 alice 0.. 1]]                   |
      | one consumer        | - + 1 bob    | [[4-0 bob 0.. 1]]                     |
      | an unknown consumer | - + 10 carol | []                                    |

  @XGRP-6 @XGRP-7
  Scenario: Idle time is in milliseconds
    Then `XPENDING s g IDLE 3600000 - + 10` gives []
    When 120 ms pass
    Then `XPENDING s g IDLE 100 - + 1` gives [[1-0 alice 100..3600000 1]]
    And `XCLAIM s g carol 100 1` gives [#1]

  @XGRP-7 @XGRP-9
  Scenario: A claim moves an entry and counts a delivery
    Then `XCLAIM s g carol 0 2 4` gives [#2 #4]
    And `XPENDING s g - + 10` gives [[1-0 alice _ 1] [2-0 carol _ 2] [3-0 alice _ 1] [4-0 carol _ 2]]
    And `XREADGROUP GROUP g alice STREAMS s 0` gives [[s [#1 #3]]]

  @XGRP-7 @keep-id=of-two-who-claim-an-idle-entry-one-gets-it
  Scenario: When two consumers claim an idle entry, only one gets it
    When `XCLAIM s g alice 0 1 IDLE 7200000` is sent
    Then `XPENDING s g IDLE 3600000 - + 10` gives [[1-0 alice 7200000..10800000 2]]
    And `XCLAIM s g bob 3600000 1 2` gives [#1]
    And `XCLAIM s g carol 3600000 1 2` gives []
    And `XPENDING s g - + 2` gives [[1-0 bob 0..3600000 3] [2-0 alice _ 1]]

  @XGRP-7
  Scenario: A claim may set the delivery's time and count
    When `XCLAIM s g carol 0 1 TIME 1000 RETRYCOUNT 7` is sent
    Then `XPENDING s g - + 1` gives [[1-0 carol 1000000000000.. 7]]

  @XGRP-7
  Scenario: Only FORCE claims what is not pending
    Then `XCLAIM s g carol 0 5` gives []
    And `XCLAIM s g carol 0 5 9 FORCE` gives [#5]
    And `XPENDING s g 5 + 10` gives [[5-0 carol _ _]]

  @XGRP-9
  Scenario: JUSTID claims without counting a delivery
    Then `XCLAIM s g carol 0 1 JUSTID` gives [1-0]
    And `XAUTOCLAIM s g carol 0 4 JUSTID` gives [0-0 [4-0] ...]
    And `XPENDING s g - + 10 carol` gives [[1-0 carol _ 1] [4-0 carol _ 1]]

  @XGRP-9
  Scenario: Reading the history counts as a delivery
    When `XCLAIM s g bob 0 4 IDLE 7200000 JUSTID` is sent
    And `XREADGROUP GROUP g bob STREAMS s 0` is sent 2 times
    Then `XPENDING s g 3 4 10` gives [[3-0 alice _ 1] [4-0 bob 0..3600000 3]]

  @XGRP-8 @XGRP-9
  Scenario: XAUTOCLAIM's cursor is the next pending id
    When `XACK s g 3` is sent
    Then `XAUTOCLAIM s g carol 0 0 COUNT 2` gives [4-0 [#1 #2] ...]
    And `XAUTOCLAIM s g carol 0 4-0 COUNT 2` gives [0-0 [#4] ...]
    And `XPENDING s g - + 10` gives [[1-0 carol _ 2] [2-0 carol _ 2] [4-0 carol _ 2]]

  @XGRP-8 @keep-id=xautoclaim-passes-over-what-is-not-idle
  Scenario: XAUTOCLAIM skips entries that are not idle
    When `XCLAIM s g alice 0 3 IDLE 7200000` is sent
    Then `XAUTOCLAIM s g carol 3600000 -` gives [0-0 [#3] ...]
    And `XAUTOCLAIM s g bob 3600000 -` gives [0-0 [] ...]

  @XGRP-8
  Scenario: XAUTOCLAIM may stop early with nothing
    Given the stream "s" with the entries 6 to 20
    When `XREADGROUP GROUP g alice STREAMS s >` is sent
    Then `XAUTOCLAIM s g carol 3600000 0 COUNT 1` gives [11-0 [] ...]

  @XGRP-8 @keep-id=xautoclaim-takes-a-hundred-unless-told
  Scenario: XAUTOCLAIM claims up to 100 entries by default
    Given the stream "s" with the entries 6 to 120
    When `XREADGROUP GROUP g alice STREAMS s >` is sent
    Then `XAUTOCLAIM s g carol 0 0 JUSTID` gives [101-0 [1-0 ...] ...]
    And `XAUTOCLAIM s g carol 0 0 COUNT 0` fails with ERR COUNT must be > 0

  @XGRP-10
  Scenario Outline: A removed entry stays pending with no fields
    When `<command>` is sent
    Then `XPENDING s g` gives [4 1-0 4-0 _]
    And `XREADGROUP GROUP g alice STREAMS s 0` gives [[s [[1-0 nil] #2 #3]]]
    And `XACK s g 1` gives 1

    Examples:
      | case    | command          |
      | deleted | XDEL s 1         |
      | trimmed | XTRIM s MAXLEN 4 |

  @XGRP-10 @since-7.0
  Scenario: XCLAIM drops a deleted entry
    When `XDEL s 1` is sent
    Then `XCLAIM s g carol 0 1 2` gives [#2]
    And `XPENDING s g` gives [3 2-0 4-0 _]

  @XGRP-10 @since-7.0
  Scenario: XAUTOCLAIM drops deleted entries and names them
    When `XDEL s 1 3` is sent
    Then `XAUTOCLAIM s g carol 0 0` gives [0-0 [#2 #4] [1-0 3-0]]
    And `XPENDING s g` gives [2 2-0 4-0 [[carol "2"]]]
    And `XAUTOCLAIM s g carol 0 0 JUSTID` gives [0-0 [2-0 4-0] []]

  @XGRP-8 @XGRP-10 @since-7.0 @keep-id=a-dropped-entry-uses-up-the-count
  Scenario: A deleted entry counts towards the COUNT of XAUTOCLAIM
    When `XDEL s 1` is sent
    Then `XAUTOCLAIM s g carol 0 0 COUNT 2` gives [3-0 [#2] [1-0]]

  @XGRP-10 @before-7.0
  Scenario: Before Redis 7 a deleted entry is claimed as nil
    When `XDEL s 1` is sent
    Then `XAUTOCLAIM s g carol 0 0 COUNT 2` gives [3-0 [nil #2]]
    And `XPENDING s g - + 1` gives [[1-0 carol _ 2]]
