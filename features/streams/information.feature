Feature: Information
  XINFO describes a stream, its groups and their consumers. Later versions add fields, so only those named are judged.

  Background:
    Given the stream "s" with the entries 1 to 5

  @XINFO-1
  Scenario: A stream's summary
    When `XGROUP CREATE s g 0` is sent
    And `XDEL s 1 5` is sent
    Then `XINFO STREAM s` gives {length: 3, last-generated-id: 5-0, groups: 1, first-entry: #2, last-entry: #4}

  @XINFO-1 @since-7.0 @keep-id=the-counters-outlive-the-entries
  Scenario: The counters still include removed entries
    When `XTRIM s MAXLEN 4` is sent
    Then `XINFO STREAM s` gives {entries-added: 5, max-deleted-entry-id: 0-0, recorded-first-entry-id: 2-0}
    When `XDEL s 4 2` is sent
    Then `XINFO STREAM s` gives {entries-added: 5, max-deleted-entry-id: 4-0, recorded-first-entry-id: 3-0}

  @XINFO-1 @XINFO-3
  Scenario: A missing stream cannot be described
    Then `XINFO STREAM missing` fails with ERR no such key
    And `XINFO GROUPS missing` fails with ERR no such key

  @XINFO-1 @XINFO-3
  Scenario: In RESP3 a description is a map
    Given the client speaks RESP3
    When `XGROUP CREATE s g 2` is sent
    Then `XINFO STREAM s` gives {length: 5, first-entry: #1}
    And `XINFO GROUPS s` gives [{name: g, last-delivered-id: 2-0}]

  @XINFO-2 @keep-id=full-shows-who-holds-what
  Scenario: FULL shows the pending entries of each consumer
    When `XGROUP CREATE s g 0` is sent
    And `XREADGROUP GROUP g alice COUNT 1 STREAMS s >` is sent
    And `XCLAIM s g alice 0 1 TIME 1000` is sent
    Then `XINFO STREAM s FULL` gives {length: 5, entries: [#1 #2 #3 #4 #5], groups: [{name: g, last-delivered-id: 1-0}]}
    And `XINFO STREAM s FULL` gives {groups: [{pel-count: 1, pending: [[1-0 alice 1000 2]]}]}
    And `XINFO STREAM s FULL` gives {groups: [{consumers: [{name: alice, pel-count: 1, pending: [[1-0 1000 2]]}]}]}

  @XINFO-2 @keep-id=full-shows-ten-of-each-unless-told
  Scenario: FULL shows ten items of each list by default
    Given the stream "s" with the entries 6 to 11
    When `XGROUP CREATE s g 0` is sent
    And `XREADGROUP GROUP g alice STREAMS s >` is sent
    Then `XINFO STREAM s FULL` gives {entries: [#1 #2 #3 #4 #5 #6 #7 #8 #9 #10]}
    And `XINFO STREAM s FULL COUNT 0` gives {entries: [#1 #2 #3 #4 #5 #6 #7 #8 #9 #10 #11]}
    And `XINFO STREAM s FULL COUNT 1` gives {entries: [#1], groups: [{pel-count: 11, pending: [[1-0 alice _ 1]]}]}

  @XINFO-3
  Scenario: Each group has its consumers, pending count and position
    When `XGROUP CREATE s g 0` is sent
    And `XGROUP CREATE s h $` is sent
    And `XREADGROUP GROUP g alice COUNT 2 STREAMS s >` is sent
    And `XREADGROUP GROUP g bob COUNT 1 STREAMS s >` is sent
    And `XACK s g 3` is sent
    Then `XINFO GROUPS s` gives [{name: g, consumers: 2, pending: 2, last-delivered-id: 3-0} _]
    And `XINFO GROUPS s` gives [_ {name: h, consumers: 0, pending: 0, last-delivered-id: 5-0}]

  @XINFO-4 @since-7.0
  Scenario: Lag counts what is yet to be delivered, not what is pending
    When `XGROUP CREATE s g 0` is sent
    Then `XINFO GROUPS s` gives [{entries-read: nil, lag: 5}]
    When `XREADGROUP GROUP g alice COUNT 2 STREAMS s >` is sent
    Then `XINFO GROUPS s` gives [{entries-read: 2, lag: 3}]
    When `XADD s 6 n 6` is sent
    Then `XINFO GROUPS s` gives [{entries-read: 2, lag: 4}]
    When `XREADGROUP GROUP g alice NOACK STREAMS s >` is sent
    Then `XINFO GROUPS s` gives [{entries-read: 6, lag: 0}]

  @XINFO-4 @since-7.0
  Scenario: A group at the end has no lag
    When `XGROUP CREATE s g $` is sent
    Then `XINFO GROUPS s` gives [{lag: 0}]

  @XINFO-4 @since-7.0 @keep-id=from-an-arbitrary-position-the-lag-is-unknown-unless-told
  Scenario: From an arbitrary position the lag is unknown without ENTRIESREAD
    When `XGROUP CREATE s g 3` is sent
    Then `XINFO GROUPS s` gives [{entries-read: nil, lag: nil}]
    When `XGROUP SETID s g 3 ENTRIESREAD 3` is sent
    Then `XINFO GROUPS s` gives [{entries-read: 3, lag: 2}]
    When `XGROUP CREATE s h 4 ENTRIESREAD 4` is sent
    Then `XINFO GROUPS s` gives [_ {entries-read: 4, lag: 1}]

  @XINFO-4 @since-7.0 @keep-id=a-delete-ahead-of-the-group-hides-the-lag-until-it-catches-up
  Scenario: After an unread entry is deleted, the lag is unknown until the group catches up
    When `XGROUP CREATE s g 0` is sent
    And `XREADGROUP GROUP g alice COUNT 2 STREAMS s >` is sent
    And `XDEL s 4` is sent
    Then `XINFO GROUPS s` gives [{entries-read: 2, lag: nil}]
    When `XREADGROUP GROUP g alice STREAMS s >` is sent
    Then `XINFO GROUPS s` gives [{entries-read: 5, lag: 0}]

  @XINFO-4 @since-7.0
  Scenario: A delete behind the group changes nothing
    When `XGROUP CREATE s g 0` is sent
    And `XREADGROUP GROUP g alice COUNT 3 STREAMS s >` is sent
    And `XDEL s 2` is sent
    Then `XINFO GROUPS s` gives [{entries-read: 3, lag: 2}]

  @XINFO-4 @since-7.0
  Scenario: Entries trimmed before a group's first read count as read
    When `XTRIM s MAXLEN 2` is sent
    And `XGROUP CREATE s g 0` is sent
    Then `XINFO GROUPS s` gives [{lag: 2}]
    When `XREADGROUP GROUP g alice COUNT 1 STREAMS s >` is sent
    Then `XINFO GROUPS s` gives [{entries-read: 4, lag: 1}]

  @XINFO-5
  Scenario: Each consumer has its pending count and idle time
    When `XGROUP CREATE s g 0` is sent
    And `XREADGROUP GROUP g alice COUNT 2 STREAMS s >` is sent
    And `XGROUP CREATECONSUMER s g bob` is sent
    And 120 ms pass
    Then `XINFO CONSUMERS s g` gives [{name: alice, pending: 2, idle: 100..3600000} {name: bob, pending: 0}]
