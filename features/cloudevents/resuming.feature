Feature: Resuming
  A subscription can go on from where an earlier one stopped.

  Background:
    Given the setting mode is streams

  @CET-1
  Scenario Outline: A token resumes right after its entry, whatever the starting point
    Given the stream "orders" holds "A@1000-0", "B@2000-0", "C@2000-1"
    When Ann subscribes to "orders" with from=earliest
    Then Ann receives "A", "B", "C"
    When Ann dies
    And another producer adds "D" to "orders"
    And the client is restarted
    And Bob subscribes to "orders" with <start>, resume=B
    Then Bob receives "C", "D"
    And the result matches the golden file

    Examples:
      | case        | start              |
      | now         | from=now           |
      | earliest    | from=earliest      |
      | an id       | from_id=1000-0     |
      | a timestamp | from_timestamp=500 |

  @CET-1 @keep-id=a-token-outlives-its-entry
  Scenario: A token still works after its entry is deleted
    Given the stream "shop:{eu},é=?>~" holds "A", "B"
    When Ann subscribes to "shop:{eu},é=?>~" with from=earliest
    Then Ann receives "A"
    When "A" is deleted
    And Bob subscribes to "shop:{eu},é=?>~" with resume=A
    Then Bob receives "B"

  @CET-1 @keep-id=the-token-of-a-groups-delivery-is-that-entrys-too
  Scenario: A token from a group member also resumes right after its entry
    Given the stream "orders" holds "A", "B", "C"
    And the group "billing" has got to 1000-0 in "orders"
    When Ann subscribes to "orders" with group=billing, delivery=at-most-once
    Then Ann receives "B"
    When Bob subscribes to "orders" with resume=B
    Then Bob receives "C"

  @CET-2 @keep-id=a-token-holds-the-place-in-each-stream
  Scenario: A token holds the position in each stream
    When Ann subscribes to "orders", "refunds"
    And another producer adds "A@5000-0" to "orders"
    Then Ann receives "A"
    When another producer adds "B@1000-0" to "refunds"
    Then Ann receives "B"
    When another producer adds "C@6000-0" to "orders"
    Then Ann receives "C"
    When Ann leaves
    And another producer adds "D@2000-0" to "refunds"
    And Bob subscribes to "refunds", "orders" with resume=B
    Then Bob receives "C", "D"
    And the result matches the golden file

  @CET-2 @keep-id=a-token-does-not-run-ahead-to-what-was-only-fetched
  Scenario Outline: A token does not skip entries that were fetched but not delivered
    Given the stream "orders" holds "A", "B", "C"
    And the stream "refunds" holds "D", "E", "F"
    When Ann subscribes to "orders", "refunds" with from=earliest
    And Ann takes <case> events
    And Bob subscribes to "orders", "refunds" with from=earliest, resume=(last)
    Then Bob receives the rest of "A", "B", "C", "D", "E", "F"

    Examples:
      | case |
      | 1    |
      | 4    |

  @CET-2 @keep-id=a-resumed-subscription-keeps-the-places-of-its-token
  Scenario: A resumed subscription keeps the positions from its token
    When Ann subscribes to "orders", "refunds"
    And another producer adds "A" to "orders"
    Then Ann receives "A"
    When another producer adds "B" to "refunds"
    Then Ann receives "B"
    When Bob subscribes to "orders", "refunds" with resume=B
    And another producer adds "C" to "refunds"
    Then Bob receives "C"
    When another producer adds "D" to "orders"
    And Cat subscribes to "orders", "refunds" with resume=C
    Then Cat receives "D"
    And Cat receives nothing more

  @CET-2 @strict @keep-id=a-token-holds-where-a-silent-stream-started
  Scenario: A token holds the starting point of a stream that has delivered nothing
    Given the stream "refunds" holds "A"
    When Ann subscribes to "orders", "refunds"
    And another producer adds "B" to "orders"
    Then Ann receives "B"
    And the token of "B" is "redis:eyJvcmRlcnMiOiIxMDAwLTAiLCJyZWZ1bmRzIjoiMTAwMC0wIn0"
    When another producer adds "C" to "refunds"
    And Bob subscribes to "orders", "refunds" with resume=B
    Then Bob receives "C"
