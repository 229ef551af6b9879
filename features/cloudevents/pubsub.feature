Feature: Pub/sub
  An event on a channel reaches those who are subscribed at that time.

  @CEP-1
  Scenario: A publish says how many subscribers got it
    Given 3 other subscribers listen on "orders"
    When the client publishes "A", "B" to "orders"
    And the client publishes "C" to "refunds"
    Then "A" reached 3 subscribers
    And "B" reached 3 subscribers
    And "C" reached 0 subscribers

  @CEP-2
  Scenario: A subscription gets what follows it, in order
    When the client publishes "A" to "orders"
    And Ann subscribes to "orders"
    And the client publishes "B", "C" to "orders"
    And the client publishes "D" to "refunds"
    And the client publishes "E" to "orders"
    Then Ann receives "B", "C", "E"
    And the result matches the golden file

  @CEP-2
  Scenario: Subscribing is answered only once Redis has the subscription
    Given Redis is slow to take the next SUBSCRIBE
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    Then Ann receives "A"

  @CEP-2
  Scenario: Every subscription gets every message of its own channels
    When Ann subscribes to "orders", "refunds"
    And Bob subscribes to "orders"
    And the client publishes "A" to "refunds"
    And the client publishes "B" to "orders"
    Then Ann receives "A", "B"
    And Bob receives "B"
    And Ann receives nothing more

  @CEP-2
  Scenario: Equal messages are all delivered
    Given the event "B" has
      | id   | A            |
      | data | {"name":"A"} |
    And the event "C" has
      | id | A |
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    And the client publishes "B" to "orders"
    And the client publishes "C" to "orders"
    And the client publishes "D" to "orders"
    Then Ann receives "A", "B", "C", "D"

  @CEP-2 @CEP-3
  Scenario: Leaving a pattern does not end another subscription to it
    When Ann subscribes to "orders.*"
    And Bob subscribes to "orders.*"
    And Cat subscribes to "orders.eu"
    And the client publishes "A" to "orders.eu"
    Then Ann receives "A"
    When Ann leaves
    And the client publishes "B" to "orders.eu"
    Then Bob receives "A", "B"
    And Cat receives "A", "B"

  @CEP-2
  Scenario: Leaving ends that subscription and no other
    When Ann subscribes to "orders", "refunds"
    And Bob subscribes to "orders"
    And Ann leaves
    And the client publishes "A" to "orders"
    Then Bob receives "A"
    And nobody listens on "refunds"

  @CEP-3
  Scenario Outline: A name with a glob character is a pattern
    When Ann subscribes to "<pattern>"
    And the client publishes "A" to "orders.eu"
    And the client publishes "B" to "refunds.eu"
    And the client publishes "C" to "orders.us"
    Then Ann receives "A", "C"
    And the result matches the golden file

    Examples:
      | case          | pattern         |
      | star          | orders.*        |
      | question mark | orders.??       |
      | bracket       | orders.[eu][us] |

  @CEP-3 @keep-id=a-backslash-makes-no-pattern
  Scenario: A backslash does not make a name a pattern
    When Ann subscribes to "shop\\orders"
    And the client publishes "A" to "shoporders"
    And the client publishes "B" to "shop\\orders"
    Then Ann receives "B"

  @CEP-3
  Scenario: One subscription mixes patterns and channels
    When Ann subscribes to "shop\\orders", "refunds.*", "news"
    And the client publishes "A" to "refunds.eu"
    And the client publishes "B" to "shop\\orders"
    And the client publishes "C" to "news"
    Then Ann receives "A", "B", "C"
    And Ann receives nothing more

  @CEP-4 @keep-id=what-needs-a-stream-is-refused
  Scenario Outline: An option that needs a stream is refused
    Then Ann cannot subscribe to "orders" with <option>=<value>
    And the error names "<option>", "<value>"

    Examples:
      | case             | option         | value                                        |
      | a group          | group          | billing                                      |
      | acknowledgements | delivery       | at-least-once                                |
      | the earliest     | from           | earliest                                     |
      | a timestamp      | from_timestamp | 1000                                         |
      | the epoch        | from_timestamp | 0                                            |
      | an id            | from_id        | 1000-0                                       |
      | a token          | resume         | redis:eyJvcmRlcnMiOiIxNzAwMDAwMDAwMDAwLTAifQ |

  @CEP-5
  Scenario: A slow subscriber loses its oldest messages
    When Ann subscribes to "orders"
    Then Ann keeps at least the newest 100 of 2100 messages on "orders"
    When the client publishes "A" to "orders"
    Then Ann receives "A"

  @CEP-5 @strict
  Scenario: A slow subscriber keeps 1024 messages
    When Ann subscribes to "orders"
    Then Ann keeps exactly the newest 1024 of 1100 messages on "orders"
