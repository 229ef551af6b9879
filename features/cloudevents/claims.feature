Feature: Claims and named consumers
  An event that one consumer of a group has not acknowledged can go to another.

  Background:
    Given the setting mode is streams

  @CEG-6 @CEG-7
  Scenario Outline: An idle entry is claimed, and marked
    Given the setting streams.claim_min_idle_ms is 50
    And the stream "orders" holds "A"
    And the consumer "gone" of "billing" has read 1 entry of "orders"
    When Ann subscribes to "orders" with group=billing, delivery=<case>
    Then Ann receives "A" again
    When another producer adds "B" to "orders"
    Then Ann receives "B"
    And the result matches the golden file

    Examples:
      | case          |
      | at-most-once  |
      | at-least-once |

  @CEG-6 @CEG-4
  Scenario: At most once acknowledges a claimed entry too
    Given the setting streams.claim_min_idle_ms is 50
    And the stream "orders" holds "A"
    And the consumer "gone" of "billing" has read 1 entry of "orders"
    When Ann subscribes to "orders" with group=billing, delivery=at-most-once
    Then Ann receives "A" again
    And the group "billing" has nothing pending

  @CEG-6 @CEG-5
  Scenario: A claimed entry stays pending until it is acknowledged
    Given the setting streams.claim_min_idle_ms is 50
    And the stream "orders" holds "A", "B"
    And the consumer "gone" of "billing" has read 2 entries of "orders"
    When Ann subscribes to "orders" with group=billing, delivery=at-least-once
    Then Ann receives "A", "B" again
    When Ann acknowledges "B"
    Then the group "billing" has "A" pending

  @CEG-6
  Scenario: Claims cover every stream, every consumer and more than one read
    Given the setting streams.claim_min_idle_ms is 50
    And the stream "orders" holds "E1..E7"
    And the stream "refunds" holds "A"
    And the consumer "gone" of "billing" has read 5 entries of "orders"
    And the consumer "lost" of "billing" has read 2 entries of "orders"
    And the consumer "gone" of "billing" has read 1 entry of "refunds"
    When Ann subscribes to "orders", "refunds" with group=billing, delivery=at-most-once, prefetch=2
    Then Ann receives "E1..E7", "A" again

  @CEG-6 @keep-id=claims-get-past-the-entries-that-a-member-leaves-unacknowledged
  Scenario Outline: Entries that a member leaves unacknowledged do not block later claims
    Given the setting streams.claim_min_idle_ms is 50
    And the stream "orders" holds "A", "B", "C"
    And the consumer "gone" of "billing" has read 3 entries of "orders"
    When Ann subscribes to "orders" with <options>, delivery=at-least-once, prefetch=1
    Then Ann receives "A", "B", "C" again

    Examples:
      | case    | options                        |
      | unnamed | group=billing                  |
      | named   | group=billing, consumer=till-1 |

  @CEG-6
  Scenario: A member keeps looking for idle entries
    Given the setting streams.claim_min_idle_ms is 50
    And the stream "orders" holds "A"
    And the consumer "gone" of "billing" has read 1 entry of "orders"
    When Ann subscribes to "orders" with group=billing, delivery=at-most-once
    Then Ann receives "A" again
    And Ann receives nothing more
    When the consumer "lost" of "billing" reads "B" as it is added to "orders"
    Then Ann receives "B" again

  @CEG-6
  Scenario: A member claims while its stream is never quiet
    Given the setting streams.claim_min_idle_ms is 50
    And the stream "orders" holds "A", "E1..E20"
    And the consumer "gone" of "billing" has read 1 entry of "orders"
    When Ann subscribes to "orders" with group=billing, delivery=at-most-once, prefetch=2
    Then Ann takes events until "A" comes, while "orders" stays busy

  @CEG-12 @keep-id=a-member-does-not-claim-a-second-copy-of-what-is-waiting-in-it
  Scenario Outline: A member does not claim an entry that is already in its own buffer
    Given the setting streams.claim_min_idle_ms is 50
    And the stream "orders" holds "A", "B", "C", "D"
    When Ann subscribes to "orders" with group=billing, delivery=<delivery>, from=earliest
    Then Ann receives "A"
    When Ann is busy for <pause> ms
    And Ann takes 1 event
    And another member of "billing" claims and acknowledges "A", "B", "C", "D"
    And Ann is busy for 50 ms
    And another producer adds "E" to "orders"
    Then Ann takes events until "E" comes

    Examples:
      | case          | delivery      | pause |
      | at most once  | at-most-once  | 120   |
      | at least once | at-least-once | 1100  |

    @sinkcheck-deep
    Examples:
      | case                 | delivery      | pause |
      | claims are far apart | at-least-once | 10000 |

  @CEG-6 @CEG-7 @CES-1 @keep-id=an-entry-is-not-claimed-before-its-time
  Scenario Outline: An entry is not claimed before the idle time has passed
    Given the setting streams.claim_min_idle_ms is <setting>
    And the stream "orders" holds "A", "B"
    And the consumer "busy" of "billing" has read 1 entry of "orders"
    And "A" has been idle in "billing" for <idle> ms
    When Ann subscribes to "orders" with group=billing, delivery=at-most-once
    Then Ann receives "B"
    And Ann receives nothing more

    Examples:
      | case                | setting  | idle   |
      | a minute by default | (absent) | 30000  |
      | as set              | 600000   | 300000 |

    @strict
    Examples:
      | case          | setting | idle   |
      | zero is never | 0       | 300000 |

  @CEG-6 @strict
  Scenario: A new member looks for idle entries at once
    Given the stream "orders" holds "A"
    And the consumer "gone" of "billing" has read 1 entry of "orders"
    And "A" has been idle in "billing" for 60000 ms
    When Ann subscribes to "orders" with group=billing, delivery=at-most-once
    Then Ann receives "A" again

  @CEG-8
  Scenario Outline: A claim skips a pending entry that is gone
    Given the setting streams.claim_min_idle_ms is 50
    And the stream "orders" holds "A", "B", "C"
    And the consumer "gone" of "billing" has read 3 entries of "orders"
    And <loss>
    When Ann subscribes to "orders" with group=billing, delivery=<delivery>, prefetch=1
    Then Ann receives <left> again
    And the group "billing" does not have <lost> pending

    Examples:
      | case    | delivery      | loss                                      | lost     | left     |
      | trimmed | at-least-once | the stream "orders" is trimmed to 1 entry | "A", "B" | "C"      |
      | deleted | at-most-once  | "B" is deleted                            | "B"      | "A", "C" |

  @CEG-8 @CEG-10
  Scenario Outline: A returning consumer skips a pending entry that is gone
    Given the stream "orders" holds "A", "B", "C", "D"
    And the consumer "till-1" of "billing" has read 3 entries of "orders"
    And <loss>
    When Ann subscribes to "orders" with group=billing, consumer=till-1, delivery=<delivery>, prefetch=2
    Then Ann gets back <left>
    And Ann receives "D"
    And the group "billing" does not have <lost> pending

    Examples:
      | case                 | delivery      | loss                                        | lost     | left     |
      | a whole read trimmed | at-least-once | the stream "orders" is trimmed to 2 entries | "A", "B" | "C"      |
      | deleted              | at-most-once  | "B" is deleted                              | "B"      | "A", "C" |

  @CEG-10
  Scenario Outline: A named consumer gets its pending entries first on its return
    Given the stream "orders" holds "A", "B", "C"
    When Ann subscribes to "orders" with group=billing, consumer=till-1, delivery=at-least-once, from=earliest
    Then Ann receives "A", "B"
    When Ann acknowledges "B"
    And Ann <case>
    And another producer adds "D" to "orders"
    And Bob subscribes to "orders" with group=billing, consumer=till-1, delivery=at-least-once
    Then Bob gets back "A", "C"
    And Bob receives "D"
    And the result matches the golden file

    Examples:
      | case   |
      | leaves |
      | dies   |

  @CEG-10 @keep-id=all-its-pending-entries-come-back-once-and-nobody-elses
  Scenario: A returning consumer gets all its own pending entries once, and no others
    Given the stream "orders" holds "A", "E1..E5", "B"
    And the consumer "till-2" of "billing" has read 1 entry of "orders"
    And the consumer "till-1" of "billing" has read 5 entries of "orders"
    When Ann subscribes to "orders" with group=billing, consumer=till-1, delivery=at-least-once, prefetch=2
    Then Ann gets back "E1..E5"
    And Ann receives "B"
    And Ann receives nothing more

  @CEG-10 @keep-id=its-pending-entries-come-back-from-every-stream
  Scenario: A returning consumer gets its pending entries from every stream
    Given the stream "orders" holds "A@5000-0"
    And the stream "refunds" holds "B@1000-0", "C@2000-0", "D@3000-0"
    And the consumer "till-1" of "billing" has read 1 entry of "orders"
    And the consumer "till-1" of "billing" has read 3 entries of "refunds"
    When Ann subscribes to "orders", "refunds" with group=billing, consumer=till-1, delivery=at-most-once, prefetch=1
    Then Ann gets back "A", "B", "C", "D"
    And the group "billing" has nothing pending

  @CEG-10 @CEO-12
  Scenario: A returning consumer gets its pending entries with an idle time of zero too
    Given the setting streams.claim_min_idle_ms is 0
    And the stream "orders" holds "A", "B", "C"
    And the consumer "till-1" of "billing" has read 2 entries of "orders"
    When Ann tries to subscribe to "orders" with group=billing, consumer=till-1, delivery=at-least-once
    Then Ann receives "A", "B", "C" or reports the failure

  @CEG-10 @CEG-6 @CEF-1 @CEF-2 @CEC-1 @CES-3
  Scenario: Returned and claimed entries are read with the same settings as new ones
    Given the setting uri is redis://{address}/3
    And the setting streams.data_field is body
    And the setting streams.claim_min_idle_ms is 50
    And the stream "orders" holds "A"
    And another producer adds the entry "B" to "orders"
      | data | 1 |
    And the stream "orders" holds "C"
    And another producer adds the entry "D" to "orders"
      | data | 2 |
    And the consumer "till-1" of "billing" has read 2 entries of "orders"
    And the consumer "gone" of "billing" has read 2 entries of "orders"
    When Ann subscribes to "orders" with group=billing, consumer=till-1, delivery=at-most-once
    Then Ann receives "A", "B", "C", "D" in the end
    And the group "billing" has nothing pending

  @CEG-10 @strict
  Scenario: A named consumer is kept with nothing pending
    Given the stream "orders" holds "A"
    When Ann subscribes to "orders" with group=billing, consumer=till-1, delivery=at-most-once, from=earliest
    Then Ann receives "A"
    When Ann leaves
    Then the group "billing" has 1 consumer in "orders"

  @CEO-25 @strict @keep-id=a-name-that-is-in-use-is-refused
  Scenario: A consumer name that is in use is refused
    When Ann subscribes to "orders" with group=billing, consumer=till-1, delivery=at-least-once
    Then Bob cannot subscribe to "orders" with group=billing, consumer=till-1, delivery=at-least-once
    And the error names "consumer", "till-1"

  @CEO-25 @strict @keep-id=a-name-serves-one-subscription-at-a-time
  Scenario: Only one subscription at a time uses a consumer name
    When Ann subscribes to "orders" with group=billing, consumer=till-1, delivery=at-least-once, prefetch=1
    And Bob tries to subscribe to "orders" with group=billing, consumer=till-1, delivery=at-least-once, prefetch=1
    And another producer adds "A", "B" to "orders"
    Then only one of Ann and Bob receives "A", "B"

  @CEG-11 @keep-id=the-same-name-may-serve-another-group
  Scenario: Two groups may use the same consumer name
    When Ann subscribes to "orders" with group=billing, consumer=till-1, delivery=at-most-once
    And Bob subscribes to "orders" with group=shipping, consumer=till-1, delivery=at-most-once
    And another producer adds "A" to "orders"
    Then Ann receives "A"
    And Bob receives "A"
