Feature: Waiting
  With BLOCK, a reader that has caught up waits for the next entry and need not poll.

  @XREAD-5 @keep-id=a-read-that-has-something-does-not-wait
  Scenario: A read does not wait if there are entries
    Given the stream "s" with the entries 1
    Then `XREAD BLOCK 0 STREAMS s 0` gives [[s [#1]]]

  @XREAD-5
  Scenario: The timeout is in milliseconds
    Then `XREAD BLOCK 300 STREAMS s $` times out after 300 ms

  @XREAD-5
  Scenario: A timeout cannot be negative
    Then `XREAD BLOCK -1 STREAMS s $` fails with ERR timeout is negative

  @XREAD-5
  Scenario: A transaction does not wait
    When `MULTI` is sent
    And `XREAD BLOCK 0 STREAMS s $` is sent
    Then `EXEC` gives [nil]

  @XREAD-4 @XREAD-6 @keep-id=a-dollar-waits-for-what-comes-from-now-on
  Scenario: A read from $ waits for entries that are added later
    Given the stream "s" with the entries 1
    When "reader" waits in `XREAD BLOCK 0 STREAMS s $`
    And `XADD s 2 n 2` is sent
    Then "reader" receives [[s [#2]]]

  @XREAD-6
  Scenario: One entry wakes every reader
    When "first" waits in `XREAD BLOCK 0 STREAMS s $`
    And "second" waits in `XREAD BLOCK 600000 STREAMS s 0`
    And "third" waits in `XREAD BLOCK 0 STREAMS t s $ $`
    And `XADD s 1 n 1` is sent
    Then "first" receives [[s [#1]]]
    And "second" receives [[s [#1]]]
    And "third" receives [[s [#1]]]

  @XREAD-6
  Scenario: An entry that was not asked for wakes nobody
    When "reader" waits in `XREAD BLOCK 0 STREAMS s 5`
    And `XADD s 5 n 5` is sent
    And `XADD t 9 n 9` is sent
    Then "reader" is still waiting
    When `XADD s 6 n 6` is sent
    Then "reader" receives [[s [#6]]]

  @XREAD-6 @keep-id=a-reader-sees-a-transaction-whole
  Scenario: A waiting reader is not woken in the middle of a transaction
    When "all" waits in `XREAD BLOCK 0 STREAMS s $`
    And "one" waits in `XREAD COUNT 1 BLOCK 0 STREAMS s $`
    And `MULTI` is sent
    And `XADD s 1 n 1` is sent
    And `XADD s 2 n 2` is sent
    Then "all" is still waiting
    When `EXEC` is sent
    Then "all" receives [[s [#1 #2]]]
    And "one" receives [[s [#1]]]

  @XREAD-6 @keep-id=a-reader-outlasts-the-key
  Scenario: A blocked reader keeps waiting when the key is deleted
    Given the stream "s" with the entries 1
    When "reader" waits in `XREAD BLOCK 0 STREAMS s $`
    And `DEL s` is sent
    Then "reader" is still waiting
    When `XADD s 2 n 2` is sent
    Then "reader" receives [[s [#2]]]

  @XGRP-3 @XGRP-11
  Scenario: In a group, one entry wakes one consumer
    When `XGROUP CREATE s g $ MKSTREAM` is sent
    And "alice" waits in `XREADGROUP GROUP g alice BLOCK 0 STREAMS s >`
    And "bob" waits in `XREADGROUP GROUP g bob BLOCK 0 STREAMS s >`
    And `XADD s 1 n 1` is sent
    Then "alice" receives [[s [#1]]]
    And "bob" is still waiting
    When `XADD s 2 n 2` is sent
    Then "bob" receives [[s [#2]]]
    And `XPENDING s g - + 10` gives [[1-0 alice _ 1] [2-0 bob _ 1]]

  @XGRP-11
  Scenario: A consumer's wait times out
    When `XGROUP CREATE s g $ MKSTREAM` is sent
    Then `XREADGROUP GROUP g alice BLOCK 200 STREAMS s >` times out after 200 ms

  @XGRP-11
  Scenario: Destroying the group ends the wait
    When `XGROUP CREATE s g $ MKSTREAM` is sent
    And "alice" waits in `XREADGROUP GROUP g alice BLOCK 0 STREAMS s >`
    And `XGROUP DESTROY s g` is sent
    Then "alice" is refused with NOGROUP

  @XGRP-11 @since-7.0 @before-7.2
  Scenario: Deleting the key unblocks a consumer
    When `XGROUP CREATE s g $ MKSTREAM` is sent
    And "alice" waits in `XREADGROUP GROUP g alice BLOCK 0 STREAMS s >`
    And `DEL s` is sent
    Then "alice" is refused with UNBLOCKED the stream key no longer exists

  @XGRP-11 @since-7.2
  Scenario: Deleting the key leaves a waiting consumer with no group
    When `XGROUP CREATE s g $ MKSTREAM` is sent
    And "alice" waits in `XREADGROUP GROUP g alice BLOCK 0 STREAMS s >`
    And `DEL s` is sent
    Then "alice" is refused with NOGROUP No such key
