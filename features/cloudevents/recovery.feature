Feature: Recovery
  After a fault a subscription works again or reports an error. It never falls silent.

  Background:
    Given the setting uri is redis://{address}/3
    And the setting mode is streams

  @CEC-6 @CEC-1
  Scenario Outline: A lost connection
    Given the setting mode is <mode>
    When Ann subscribes to "orders", "<second>" with <options>
    And the client publishes "A" to "orders"
    Then Ann receives "A"
    When every connection is cut
    And <B is sent> to "orders"
    And <C is sent> to "refunds"
    Then Ann receives "B", "C" or reports the failure
    When <D and E are sent> to "orders"
    Then Ann receives "D", "E" or reports the failure

    @CEP-2
    Examples:
      | case     | mode   | second | options  | B is sent                       | C is sent                       | D and E are sent                     |
      | channels | pubsub | ref*   | from=now | the client tries to publish "B" | the client tries to publish "C" | the client tries to publish "D", "E" |

    @CER-5
    Examples:
      | case          | mode    | second  | options                               | B is sent                 | C is sent                 | D and E are sent               |
      | streams       | streams | refunds | from=now                              | another producer adds "B" | another producer adds "C" | another producer adds "D", "E" |
      | at most once  | streams | refunds | group=billing, delivery=at-most-once  | another producer adds "B" | another producer adds "C" | another producer adds "D", "E" |
      | at least once | streams | refunds | group=billing, delivery=at-least-once | another producer adds "B" | another producer adds "C" | another producer adds "D", "E" |

  @CEC-6 @CEC-2
  Scenario Outline: Redis is down for a while
    Given the setting mode is <mode>
    And the server has only the user "shop" with the password "s3cret"
    And the setting username is shop
    And the setting password is s3cret
    When Ann subscribes to "orders" with <options>
    And Redis is down while Ann waits for an event
    And <sending> "A" to "orders"
    Then Ann receives "A" or reports the failure

    Examples:
      | case     | mode    | options                               | sending                     |
      | channels | pubsub  | from=now                              | the client tries to publish |
      | streams  | streams | from=now                              | another producer adds       |
      | a group  | streams | group=billing, delivery=at-least-once | another producer adds       |

  @CEC-6 @keep-id=what-a-subscription-reads-is-removed
  Scenario Outline: A subscription's stream or group is deleted
    Given the stream "orders" holds "A"
    When Ann subscribes to "orders", "refunds" with from=earliest, <options>
    Then Ann receives "A"
    When <removal>
    And another producer adds "B" to "orders"
    And another producer adds "C" to "refunds"
    Then Ann receives "B", "C" or reports the failure

    Examples:
      | case                           | options                                               | removal                                       |
      | the group                      | group=billing, delivery=at-most-once                  | the group "billing" is destroyed in "orders"  |
      | the group of the second stream | group=billing, delivery=at-least-once, consumer=till-1 | the group "billing" is destroyed in "refunds" |
      | the stream of a group          | group=billing, delivery=at-least-once                 | the stream "orders" is deleted                |
      | the stream                     | delivery=at-most-once                                 | the stream "orders" is deleted                |

  @CEC-6 @keep-id=a-refusal-that-lasts-is-reported
  Scenario Outline: A command that Redis always refuses is reported as an error
    Given Redis refuses every <case> with "NOPERM no permission"
    And the stream "orders" holds "A"
    When Ann tries to subscribe to "orders" with from=earliest, <options>
    Then Ann receives "A" or reports the failure

    Examples:
      | case       | options                               |
      | XREAD      | delivery=at-most-once                 |
      | XREADGROUP | group=billing, delivery=at-least-once |

  @CEC-6 @CEG-6
  Scenario: A member keeps claiming after a lost connection
    Given the setting streams.claim_min_idle_ms is 50
    When Ann subscribes to "orders" with group=billing, delivery=at-most-once
    And the consumer "gone" of "billing" reads "A" as it is added to "orders"
    Then Ann receives "A" again
    When every connection is cut
    And the consumer "gone" of "billing" reads "B" as it is added to "orders"
    Then Ann receives "B" or reports the failure

  @CER-1
  Scenario: A failed lookup of the last id does not replay the stream
    Given the stream "orders" holds "A"
    And Redis refuses the next XREVRANGE with "BUSY Redis is busy running a script." if one comes
    And Redis refuses the next XINFO with "BUSY Redis is busy running a script." if one comes
    When Ann keeps trying to subscribe to "orders" with from=now
    And another producer adds "B" to "orders"
    Then Ann receives "B" or reports the failure

  @CEC-6 @keep-id=a-long-life
  Scenario Outline: Many faults on one subscription
    Given the setting mode is <mode>
    When Ann subscribes to "orders", "<second>" with <options>
    Then Ann receives from "orders", "refunds" through <faults> faults or reports the failure

    Examples:
      | case          | mode    | second  | options                               | faults |
      | channels      | pubsub  | ref*    | from=now                              | 24     |
      | streams       | streams | refunds | from=now                              | 24     |
      | at most once  | streams | refunds | group=billing, delivery=at-most-once  | 24     |
      | at least once | streams | refunds | group=billing, delivery=at-least-once | 24     |

    @sinkcheck-deep
    Examples:
      | case                  | mode    | second  | options                              | faults |
      | channels, much longer | pubsub  | ref*    | from=now                             | 300    |
      | streams, much longer  | streams | refunds | from=now                             | 300    |
      | a group, much longer  | streams | refunds | group=billing, delivery=at-most-once | 300    |
