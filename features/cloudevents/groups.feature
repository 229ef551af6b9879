Feature: Joining and leaving a group
  The consumers of a group share the events of a stream.

  Background:
    Given the setting mode is streams

  @CEG-1
  Scenario Outline: A missing group is created at the starting point
    Given the stream "orders" holds "A@1000-0", "B@1999-7", "C@2000-0", "D@3000-0"
    When Ann subscribes to "orders" with group=billing, delivery=at-least-once, <start>
    And another producer adds "E" to "orders"
    Then Ann receives <events>
    And the result matches the golden file

    Examples:
      | case           | start               | events                  |
      | now by default | prefetch=100        | "E"                     |
      | earliest       | from=earliest       | "A", "B", "C", "D", "E" |
      | a timestamp    | from_timestamp=2500 | "D", "E"                |
      | an id          | from_id=2000-0      | "C", "D", "E"           |

  @CEG-1
  Scenario: A missing stream is created with its group
    When Ann subscribes to "orders", "refunds" with group=billing, delivery=at-most-once
    And another producer adds "A" to "orders"
    And another producer adds "B" to "refunds"
    Then Ann receives "A", "B"

  @CEG-1
  Scenario: Subscribing is answered only once the group exists
    Given Redis is slow to take the next XGROUP
    When Ann subscribes to "orders" with group=billing, delivery=at-most-once
    And another producer adds "A" to "orders"
    Then Ann receives "A"

  @CEG-1
  Scenario: A group that cannot be created fails the subscription
    Given the key "orders" holds a string
    Then Ann cannot subscribe to "orders" with group=billing, delivery=at-most-once, from=earliest

  @CEG-2
  Scenario Outline: A group that exists keeps its position
    Given the stream "orders" holds "A@1000-0", "B@2000-0", "C@3000-0"
    And the group "billing" has got to 1000-0 in "orders"
    When Ann subscribes to "orders" with group=billing, delivery=at-most-once, <start>
    And another producer adds "D" to "orders"
    Then Ann receives "B", "C", "D"

    Examples:
      | case     | start          |
      | now      | from=now       |
      | earliest | from=earliest  |
      | an id    | from_id=3000-0 |

  @CEG-1 @CEG-2
  Scenario: A group may exist on only some of the streams
    Given the stream "orders" holds "A@1000-0", "B@2000-0"
    And the stream "refunds" holds "C"
    And the group "billing" has got to 1000-0 in "orders"
    When Ann subscribes to "orders", "refunds" with group=billing, delivery=at-most-once, from=earliest
    Then Ann receives "B", "C"

  @CEG-3
  Scenario: Members share the entries
    When Ann subscribes to "orders" with group=billing, delivery=at-least-once, prefetch=1
    And Bob subscribes to "orders" with group=billing, delivery=at-least-once, prefetch=1
    And another producer adds "E1..E6" to "orders"
    Then Ann and Bob share "E1..E6"
    And Ann receives nothing more
    And Bob receives nothing more

  @CEG-3
  Scenario: Each group gets every entry, and acknowledges for itself
    When Ann subscribes to "orders" with group=billing, delivery=at-least-once
    And Bob subscribes to "orders" with group=shipping, delivery=at-least-once
    And the client publishes "A" to "orders"
    Then Ann receives "A"
    And Bob receives "A"
    When Ann acknowledges "A"
    Then the group "billing" has nothing pending
    And the group "shipping" has "A" pending

  @CEG-9
  Scenario: Each subscription is a consumer of its own
    Given the stream "orders" holds "A"
    And the stream "refunds" holds "B"
    When Ann subscribes to "orders" with group=billing, delivery=at-least-once, from=earliest
    And Bob subscribes to "refunds" with group=billing, delivery=at-least-once, from=earliest
    Then Ann receives "A"
    And Bob receives "B"
    And "A" and "B" are pending for different consumers of "billing"

  @CEG-9
  Scenario: A consumer that leaves with nothing pending is removed from every stream
    Given the stream "orders" holds "A"
    And the stream "refunds" holds "B"
    When Ann subscribes to "orders", "refunds" with group=billing, delivery=at-most-once, from=earliest
    Then Ann receives "A", "B"
    And the group "billing" has nothing pending
    When Ann leaves
    Then the group "billing" has 0 consumers in "orders"
    And the group "billing" has 0 consumers in "refunds"

  @CEG-9 @keep-id=what-others-have-pending-does-not-keep-a-consumer-and-they-stay
  Scenario: A consumer is removed even if other consumers have pending entries, and those consumers stay
    Given the stream "orders" holds "A", "B"
    And the consumer "busy" of "billing" has read 1 entry of "orders"
    And the consumer "idle" of "billing" has read 0 entries of "orders"
    When Ann subscribes to "orders" with group=billing, delivery=at-least-once
    Then Ann receives "B"
    When Ann acknowledges "B"
    And Ann leaves
    Then the group "billing" has 2 consumers in "orders"
    And the group "billing" has "A" pending

  @CEG-9 @CEG-5
  Scenario Outline: A consumer that leaves with something pending stays
    Given the stream "orders" holds "A", "B"
    When Ann subscribes to "orders" with group=billing, delivery=at-least-once, from=earliest
    Then Ann receives <taken>
    When Ann acknowledges "A"
    And Ann leaves
    Then the group "billing" has "B" pending
    And the group "billing" has 1 consumer in "orders"

    Examples:
      | case         | taken    |
      | passed on    | "A", "B" |
      | only fetched | "A"      |

  @CEG-9 @keep-id=one-stream-with-something-pending-is-enough-to-stay-there
  Scenario Outline: A pending entry in one of its streams keeps a consumer in that stream
    Given the stream "orders" holds "A"
    And the stream "refunds" holds "B"
    When Ann subscribes to "orders", "refunds" with group=billing, delivery=at-least-once, from=earliest
    Then Ann receives "A", "B"
    When Ann acknowledges "<done>"
    And Ann leaves
    Then the group "billing" has "<left>" pending

    Examples:
      | case       | done | left |
      | the first  | B    | A    |
      | the second | A    | B    |

  @CEG-9 @CEG-5 @keep-id=what-a-consumer-had-pending-before-this-subscription-keeps-it-too
  Scenario: A consumer with pending entries from an earlier subscription stays
    Given the stream "orders" holds "A", "B", "C"
    And the consumer "till-1" of "billing" has read 3 entries of "orders"
    When Ann subscribes to "orders" with group=billing, consumer=till-1, delivery=at-least-once, prefetch=1
    Then Ann gets back "A"
    When Ann acknowledges "A"
    And Ann leaves
    Then the group "billing" has "B", "C" pending

  @CEG-9 @CEG-5 @keep-id=a-consumer-that-cannot-find-out-what-it-has-pending-stays
  Scenario: A consumer is not removed if the lookup of its pending entries fails
    Given the stream "orders" holds "A"
    When Ann subscribes to "orders" with group=billing, delivery=at-least-once, from=earliest
    Then Ann receives "A"
    Given Redis refuses the next XPENDING with "BUSY Redis is busy running a script." if one comes
    And Redis refuses the next XINFO with "BUSY Redis is busy running a script." if one comes
    When Ann tries to leave
    Then the group "billing" has "A" pending
