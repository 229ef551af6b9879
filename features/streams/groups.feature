Feature: Groups
  A group shares a stream's entries among its consumers. What a consumer is given stays pending until it acknowledges it.

  Background:
    Given the stream "s" with the entries 1 to 4

  @XGRP-1
  Scenario Outline: A group starts after the id that it is given
    Then `XGROUP CREATE s g <start>` gives OK
    When `XADD s 5 n 5` is sent
    Then `XREADGROUP GROUP g alice STREAMS s >` gives [[s <entries>]]

    Examples:
      | case          | start | entries          |
      | the beginning | 0     | [#1 #2 #3 #4 #5] |
      | an entry      | 3-0   | [#4 #5]          |
      | the end       | $     | [#5]             |

  @XGRP-1
  Scenario: A group needs its stream
    Then `XGROUP CREATE t g $` fails with ERR requires the key to exist
    And `EXISTS t` gives 0
    And `XGROUP CREATE t g $ MKSTREAM` gives OK
    And `TYPE t` gives stream
    And `XLEN t` gives 0

  @XGRP-1
  Scenario: Creating a group again does not move it
    When `XGROUP CREATE s g 3` is sent
    Then `XGROUP CREATE s g 0 MKSTREAM` fails with BUSYGROUP Consumer Group name already exists
    And `XREADGROUP GROUP g alice STREAMS s >` gives [[s [#4]]]

  @XGRP-1
  Scenario: SETID moves a group either way
    When `XGROUP CREATE s g $` is sent
    Then `XGROUP SETID s g 1` gives OK
    And `XREADGROUP GROUP g alice COUNT 1 STREAMS s >` gives [[s [#2]]]
    And `XGROUP SETID s g $` gives OK
    And `XREADGROUP GROUP g alice STREAMS s >` gives nil
    And `XPENDING s g` gives [1 2-0 2-0 [[alice "1"]]]

  @XGRP-1
  Scenario: A destroyed group takes its pending entries with it
    When `XGROUP CREATE s g 0` is sent
    And `XREADGROUP GROUP g alice STREAMS s >` is sent
    Then `XGROUP DESTROY s g` gives 1
    And `XGROUP DESTROY s g` gives 0
    And `XGROUP CREATE s g $` gives OK
    And `XPENDING s g - + 10` gives []
    And `XLEN s` gives 4

  @XGRP-1
  Scenario Outline: A group that does not exist is an error
    Then `<command>` fails with NOGROUP No such

    Examples:
      | case                | command                              |
      | reading             | XREADGROUP GROUP g alice STREAMS s > |
      | reading with no key | XREADGROUP GROUP g alice STREAMS t > |
      | moving              | XGROUP SETID s g 0                   |
      | adding a consumer   | XGROUP CREATECONSUMER s g alice      |
      | listing             | XPENDING s g                         |
      | claiming            | XCLAIM s g alice 0 1                 |
      | claiming by scan    | XAUTOCLAIM s g alice 0 0             |
      | describing          | XINFO CONSUMERS s g                  |

  @XGRP-2
  Scenario: A consumer is created by name or by its first delivery
    When `XGROUP CREATE s g 0` is sent
    Then `XGROUP CREATECONSUMER s g alice` gives 1
    And `XGROUP CREATECONSUMER s g alice` gives 0
    When `XREADGROUP GROUP g bob STREAMS s >` is sent
    Then `XGROUP CREATECONSUMER s g bob` gives 0

  @XGRP-2 @keep-id=what-a-deleted-consumer-held-is-not-delivered-again
  Scenario: The pending entries of a deleted consumer are not delivered again
    When `XGROUP CREATE s g 0` is sent
    And `XREADGROUP GROUP g alice COUNT 3 STREAMS s >` is sent
    Then `XGROUP DELCONSUMER s g alice` gives 3
    And `XGROUP DELCONSUMER s g alice` gives 0
    And `XREADGROUP GROUP g bob STREAMS s >` gives [[s [#4]]]
    And `XPENDING s g` gives [1 4-0 4-0 [[bob "1"]]]

  @XGRP-3
  Scenario: Each entry goes to one consumer
    When `XGROUP CREATE s g 0` is sent
    Then `XREADGROUP GROUP g alice COUNT 1 STREAMS s >` gives [[s [#1]]]
    And `XREADGROUP GROUP g bob COUNT 2 STREAMS s >` gives [[s [#2 #3]]]
    And `XREADGROUP GROUP g alice STREAMS s >` gives [[s [#4]]]
    And `XREADGROUP GROUP g bob STREAMS s >` gives nil

  @XGRP-3
  Scenario: Each group gets every entry
    When `XGROUP CREATE s g 2` is sent
    And `XGROUP CREATE s h 2` is sent
    Then `XREADGROUP GROUP g alice STREAMS s >` gives [[s [#3 #4]]]
    And `XREADGROUP GROUP h alice STREAMS s >` gives [[s [#3 #4]]]
    And `XACK s g 3 4` gives 2
    And `XPENDING s h` gives [2 3-0 4-0 [[alice "2"]]]

  @XGRP-3
  Scenario: One read may cover several streams
    Given the stream "t" with the entries 7 8
    When `XGROUP CREATE s g 0` is sent
    And `XGROUP CREATE t g 0` is sent
    Then `XREADGROUP GROUP g alice COUNT 1 STREAMS s t > >` gives [[s [#1]] [t [#7]]]

  @XGRP-3
  Scenario: NOACK delivers and leaves nothing pending
    When `XGROUP CREATE s g 2` is sent
    Then `XREADGROUP GROUP g alice NOACK STREAMS s >` gives [[s [#3 #4]]]
    And `XPENDING s g - + 10` gives []
    And `XREADGROUP GROUP g alice STREAMS s >` gives nil

  @XGRP-3 @XGRP-9 @keep-id=after-a-rewind-an-entry-has-only-its-new-consumer
  Scenario: An entry that is read again after SETID is pending only for its new consumer
    When `XGROUP CREATE s g 3` is sent
    And `XREADGROUP GROUP g alice STREAMS s >` is sent
    And `XGROUP SETID s g 3` is sent
    Then `XREADGROUP GROUP g bob STREAMS s >` gives [[s [#4]]]
    And `XPENDING s g - + 10` gives [[4-0 bob _ 1]]
    And `XREADGROUP GROUP g alice STREAMS s 0` gives [[s []]]

  @XGRP-4
  Scenario: An id reads the consumer's own history
    When `XGROUP CREATE s g 0` is sent
    And `XREADGROUP GROUP g alice COUNT 2 STREAMS s >` is sent
    And `XREADGROUP GROUP g bob COUNT 1 STREAMS s >` is sent
    Then `XREADGROUP GROUP g alice STREAMS s 0` gives [[s [#1 #2]]]
    And `XREADGROUP GROUP g alice STREAMS s 1-0` gives [[s [#2]]]
    And `XREADGROUP GROUP g alice COUNT 1 STREAMS s 0` gives [[s [#1]]]
    And `XREADGROUP GROUP g alice STREAMS s >` gives [[s [#4]]]

  @XGRP-4 @keep-id=an-empty-history-is-an-empty-list-and-no-wait
  Scenario: Reading an empty history gives an empty list and does not block
    When `XGROUP CREATE s g 0` is sent
    Then `XREADGROUP GROUP g alice BLOCK 0 STREAMS s 0` gives [[s []]]

  @XGRP-5
  Scenario: Acknowledging ends the pending state and keeps the entry
    When `XGROUP CREATE s g 0` is sent
    And `XREADGROUP GROUP g alice COUNT 3 STREAMS s >` is sent
    Then `XACK s g 1 3 3 4 9` gives 2
    And `XACK s g 1` gives 0
    And `XREADGROUP GROUP g alice STREAMS s 0` gives [[s [#2]]]
    And `XLEN s` gives 4

  @XGRP-5 @keep-id=acknowledging-in-no-group-is-no-error
  Scenario: Acknowledging in a group that does not exist is not an error
    Then `XACK s g 1` gives 0
    And `XACK missing g 1` gives 0
