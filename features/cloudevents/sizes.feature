@sizes
Feature: Sizes
  Each count and length goes past the limits that programs commonly have.

  Background:
    Given the setting mode is streams

  @CEP-2 @CEP-3
  Scenario: Many channels and patterns
    Given the setting mode is pubsub
    When Ann subscribes to "orders.{1..130}", "refunds.{1..20}.*"
    Then Ann receives a new event from each of "orders.{1..130}", "refunds.{1..20}.eu"

  @CER-5 @CET-2
  Scenario: Many streams
    When Ann subscribes to "orders.{1..130}"
    Then Ann receives a new event from each of "orders.{1..130}"
    When Ann leaves
    And another producer adds "A" to "orders.1"
    And another producer adds "B" to "orders.130"
    And Bob subscribes to "orders.{1..130}" with resume=(last)
    Then Bob receives "A", "B"

  @CEG-1 @CEG-6 @CEG-9
  Scenario: Many streams in a group
    Given the setting streams.claim_min_idle_ms is 50
    And the stream "orders.66" holds "A"
    And the consumer "gone" of "billing" has read 1 entry of "orders.66"
    When Ann subscribes to "orders.{1..66}" with group=billing, delivery=at-most-once
    Then Ann receives "A" again
    When another producer adds "B" to "orders.65"
    Then Ann receives "B"
    And the group "billing" has nothing pending
    When Ann leaves
    Then the group "billing" has 0 consumers in "orders.65"

  @CEP-2 @CER-5
  Scenario Outline: Many subscriptions
    Given the setting mode is <mode>
    Then <how many> get an event from "orders" with <options>

    Examples:
      | case             | mode    | how many                 | options  |
      | channels at once | pubsub  | 17 subscriptions at once | from=now |
      | channels in turn | pubsub  | 51 subscriptions in turn | from=now |
      | streams at once  | streams | 17 subscriptions at once | from=now |
      | streams in turn  | streams | 51 subscriptions in turn | from=now |

    @sinkcheck-deep
    Examples:
      | case          | mode    | how many                  | options                              |
      | more at once  | streams | 50 subscriptions at once  | from=now                             |
      | more in turn  | pubsub  | 260 subscriptions in turn | from=now                             |
      | group in turn | streams | 260 subscriptions in turn | group=billing, delivery=at-most-once |

  @CER-5
  Scenario Outline: Many entries wait for a busy subscriber
    When Ann subscribes to "orders"
    And <sending> "E1..E<case>" to "orders"
    And Ann is busy for 50 ms
    Then Ann receives "E1..E<case>"

    Examples:
      | case | sending               |
      | 1100 | another producer adds |

    @sinkcheck-deep
    Examples:
      | case  | sending               |
      | 1030  | the client publishes  |
      | 17000 | another producer adds |

  @CEG-10 @CEG-5
  Scenario Outline: A long pending list comes back
    Given the stream "orders" holds "E1..E<case>", "A"
    And the consumer "till-1" of "billing" has read <case> entries of "orders"
    When Ann subscribes to "orders" with group=billing, consumer=till-1, delivery=at-least-once
    Then Ann gets back "E1..E<case>"
    And Ann receives "A"
    When Ann acknowledges "E1..E260"
    Then the group "billing" has "E261..E<case>", "A" pending

    Examples:
      | case |
      | 1100 |

    @sinkcheck-deep
    Examples:
      | case  |
      | 10100 |

  @CEG-6
  Scenario Outline: A long pending list is claimed
    Given the setting streams.claim_min_idle_ms is 50
    And the stream "orders" holds "E1..E<case>"
    And the consumer "gone" of "billing" has read <case> entries of "orders"
    When Ann subscribes to "orders" with group=billing, delivery=at-most-once
    Then Ann receives "E1..E<case>" again

    Examples:
      | case |
      | 260  |

    @sinkcheck-deep
    Examples:
      | case |
      | 1100 |

  @CEV-7 @CEA-2
  Scenario Outline: A large event
    Given the setting mode is <mode>
    And the event "A" has
      | datacontenttype | text/plain          |
      | data            | "aé注😀" * <times> |
    When Ann subscribes to "orders"
    And the client publishes "A", "B" to "orders"
    Then Ann receives "A", "B"

    Examples:
      | case                | mode    | times  |
      | 1.1 MB in a message | pubsub  | 110000 |
      | 1.1 MB in an entry  | streams | 110000 |

    @sinkcheck-deep
    Examples:
      | case               | mode    | times  |
      | 5 MB in a message  | pubsub  | 500000 |
      | 9 MB in an entry   | streams | 900000 |

  @CEV-7 @CEA-2
  Scenario Outline: Many attributes, and long ones
    Given the setting mode is <case>
    And the event "A" has
      | subject       | "é" * 33000 |
      | id            | "7" * 1100  |
      | extra{1..300} | x           |
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    Then Ann receives "A"

    Examples:
      | case    |
      | pubsub  |
      | streams |

  @CEF-1 @CEF-3
  Scenario: Wide and deep entries of another producer
    When Ann subscribes to "orders"
    And another producer adds the entry "A" to "orders"
      | field{1..1100} | 7           |
      | note           | "é" * 33000 |
    And another producer adds the malformed entry "B" to "orders"
      | content-type | application/json |
      | data         | "[" * 20000      |
    And another producer adds "C" to "orders"
    Then Ann receives "A", "B?", "C"
