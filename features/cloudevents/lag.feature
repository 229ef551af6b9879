Feature: Lag

  Background:
    Given the setting mode is streams

  @CEL-1 @since-7.0
  Scenario: Lag is given for each stream
    Given the stream "orders" holds "E1..E9"
    And the stream "refunds" holds "A", "B"
    And the consumer "other" of "audit" has read 8 entries of "orders"
    And the consumer "till-1" of "billing" has read 3 entries of "orders"
    And the consumer "till-2" of "billing" has read 1 entry of "orders"
    And the consumer "other" of "shipping" has read 7 entries of "orders"
    And the consumer "till-1" of "billing" has read 1 entry of "refunds"
    When another member of "billing" claims and acknowledges "E1"
    And the client asks for the lag of "billing" in "orders", "refunds"
    Then the lag is
      | stream  | lag | pending | consumers | last_delivered_id |
      | orders  | 5   | 3       | 2         | 4000-0            |
      | refunds | 1   | 1       | 1         | 1000-0            |

  @CEL-1 @CES-3 @since-7.0
  Scenario: A group that has caught up has no lag
    Given the setting streams.default_stream is orders
    And the stream "orders" holds "A", "B"
    And the consumer "till-1" of "billing" has read 2 entries of "orders"
    When the client asks for the lag of "billing"
    Then the lag is
      | stream | lag | pending | consumers | last_delivered_id |
      | orders | 0   | 2       | 1         | 2000-0            |

  @CEL-1 @keep-id=a-lag-that-redis-cannot-tell-is-null
  Scenario: A lag that Redis does not know is null
    Given the stream "orders" holds "A", "B", "C", "D"
    And the consumer "till-1" of "billing" has read 1 entry of "orders"
    And "C" is deleted
    When the client asks for the lag of "billing" in "orders"
    Then the lag is
      | stream | lag  | pending | consumers | last_delivered_id |
      | orders | null | 1       | 1         | 1000-0            |

  @CEL-1 @strict @keep-id=a-group-that-does-not-exist-has-no-lag-to-give
  Scenario: Asking for the lag of a group that does not exist is refused
    Given the stream "orders" holds "A"
    When the client asks for the lag of "billing" in "orders"
    Then the lag is refused
    And the error names "billing"

  @CEL-1 @keep-id=a-lag-that-redis-refuses-to-give-is-not-made-up
  Scenario: Asking for the lag fails when Redis refuses XINFO
    Given the stream "orders" holds "A", "B"
    And the consumer "till-1" of "billing" has read 1 entry of "orders"
    And Redis refuses every XINFO with "NOPERM no permission"
    When the client asks for the lag of "billing" in "orders"
    Then the lag is refused
