Feature: Reading without a group
  A subscription with no group reads the stream for itself.

  Background:
    Given the setting mode is streams

  @CER-1
  Scenario: A subscription starts from now
    Given the stream "orders" holds "A", "B"
    When Ann subscribes to "orders"
    And another producer adds "C" to "orders"
    Then Ann receives "C"
    And the result matches the golden file

  @CER-1 @keep-id=now-is-the-last-id-not-the-clock
  Scenario: Starting from now uses the stream's last id, not the clock
    Given the stream "orders" holds "A@9000000000000-5"
    When Ann subscribes to "orders" with from=now
    And another producer adds "B@9000000000000-6" to "orders"
    Then Ann receives "B"

  @CER-1
  Scenario: A stream need not exist yet
    When Ann subscribes to "orders"
    And another producer adds "A", "B" to "orders"
    Then Ann receives "A", "B"

  @CER-1
  Scenario: An entry written between two reads is delivered
    Given the stream "orders" holds "A"
    When Ann subscribes to "orders"
    Then Ann receives nothing more
    When another producer adds "B" to "orders"
    Then Ann receives "B"
    When another producer adds "C" to "orders"
    Then Ann receives "C"

  @CER-1 @CER-5
  Scenario: Each stream has its own last id
    Given the stream "orders" holds "A@5000-0"
    And the stream "refunds" holds "B@1000-0"
    When Ann subscribes to "orders", "refunds"
    And another producer adds "C@6000-0" to "orders"
    Then Ann receives "C"
    When another producer adds "D@2000-0" to "refunds"
    Then Ann receives "D"
    When another producer adds "E@7000-0" to "orders"
    Then Ann receives "E"

  Scenario Outline: A subscription starts where it is told
    Given the stream "orders" holds "A@0-1", "B@999-18446744073709551615", "C@1000-0", "D@1000-9", "E@1000-10", "F@3000-0"
    When Ann subscribes to "orders" with <start>
    And another producer adds "G@4000-0" to "orders"
    Then Ann receives <events>

    @CER-2
    Examples:
      | case     | start         | events                            |
      | earliest | from=earliest | "A", "B", "C", "D", "E", "F", "G" |

    @CER-3
    Examples:
      | case                     | start               | events                             |
      | a time between entries   | from_timestamp=1001 | "F", "G"                           |
      | a time just before one   | from_timestamp=2999 | "F", "G"                           |
      | the time of entries      | from_timestamp=1000 | "C?", "D?", "E?", "F", "G"         |
      | time zero                | from_timestamp=0    | "A?", "B", "C", "D", "E", "F", "G" |
      | a time after every entry | from_timestamp=3500 | "G"                                |

    @CER-4
    Examples:
      | case                         | start                            | events                            |
      | an id                        | from_id=1000-10                  | "E", "F", "G"                     |
      | the first of its millisecond | from_id=1000-0                   | "C", "D", "E", "F", "G"           |
      | the last of its millisecond  | from_id=999-18446744073709551615 | "B", "C", "D", "E", "F", "G"      |
      | an id that no entry has      | from_id=1000-5                   | "D", "E", "F", "G"                |
      | the lowest id                | from_id=0-0                      | "A", "B", "C", "D", "E", "F", "G" |

  @CER-4 @keep-id=a-starting-point-may-lie-ahead-of-the-stream
  Scenario: A starting point may be after the stream's last entry
    Given the stream "orders" holds "A@1000-0"
    When Ann subscribes to "orders" with from_id=3000-0
    And another producer adds "B@2000-0", "C@3000-0" to "orders"
    Then Ann receives "C"

  @CER-5
  Scenario: Every subscription gets every entry
    When Ann subscribes to "orders"
    And Bob subscribes to "orders"
    And the client publishes "A", "B" to "orders"
    Then Ann receives "A", "B"
    And Bob receives "A", "B"
    And Ann receives nothing more

  @CER-5 @CEG-3
  Scenario Outline: Equal entries are all delivered
    Given the event "B" has
      | id   | A            |
      | data | {"name":"A"} |
    And the event "C" has
      | id | A |
    And the stream "orders" holds "A", "B", "C", "D"
    When Ann subscribes to "orders" with from=earliest, <options>
    Then Ann receives "A", "B", "C", "D"

    Examples:
      | case       | options                               |
      | no group   | delivery=at-most-once                 |
      | in a group | group=billing, delivery=at-least-once |

  @CER-5 @CEG-3 @keep-id=a-busy-stream-does-not-hold-up-another
  Scenario Outline: A busy stream does not block another
    Given the stream "orders" holds "E1..E20"
    And the stream "refunds" holds "A"
    When Ann subscribes to "orders", "refunds" with from=earliest, prefetch=2, <options>
    Then Ann takes events until "A" comes, while "orders" stays busy

    Examples:
      | case       | options                              |
      | no group   | delivery=at-most-once                |
      | in a group | group=billing, delivery=at-most-once |

  @CER-5 @keep-id=reads-go-on-within-one-millisecond
  Scenario: Reading continues between entries of the same millisecond
    Given the stream "orders" holds "A@1000-8", "B@1000-9", "C@1000-10", "D@1000-11", "E@1000-100"
    And the stream "refunds" holds "F@9-0", "G@10-0", "H@11-0"
    When Ann subscribes to "orders", "refunds" with from=earliest, prefetch=2
    Then Ann receives "A", "B", "C", "D", "E", "F", "G", "H"
    And Ann receives nothing more

  @CER-5
  Scenario: What a read fetched waits until it is taken
    Given the stream "orders" holds "A", "B", "C"
    When Ann subscribes to "orders" with from=earliest
    Then Ann receives "A"
    And Ann receives "B"
    And Ann receives "C"

  @CER-5 @strict
  Scenario: A subscription carries on after a lost reply
    Given the stream "orders" holds "A", "B"
    And the connection is cut after the next XREAD
    When Ann subscribes to "orders" with from=earliest
    Then Ann receives "A", "B"

  @CER-6
  Scenario Outline: A bad option is refused, and the error names it
    Then Ann cannot subscribe to "orders" with <option>=<value>
    And the error names "<option>", "<value>"

    Examples:
      | case                        | option   | value         |
      | at-least-once with no group | delivery | at-least-once |
      | an unknown delivery         | delivery | exactly-once  |
      | an unknown start            | from     | oldest        |
      | no entry id                 | from_id  | 12-ab         |

    @strict
    Examples:
      | case              | option   | value     |
      | no prefetch       | prefetch | 0         |
      | too much prefetch | prefetch | 10001     |
      | no token          | resume   | redis:W10 |

  @CER-7 @keep-id=prefetch-is-the-count-of-a-read
  Scenario Outline: Prefetch sets the COUNT of each read
    Given the stream "orders" holds "E1..E<entries>"
    When Ann subscribes to "orders" with from=earliest, <options>
    Then Ann receives "E1..E<entries>"
    And every read asked for <count> entries

    Examples:
      | case               | options                                          | entries | count |
      | default            | delivery=at-most-once                            | 205     | 100   |
      | set                | prefetch=3                                       | 7       | 3     |
      | default in a group | group=billing, delivery=at-least-once            | 205     | 100   |
      | set in a group     | group=billing, delivery=at-most-once, prefetch=3 | 7       | 3     |

    @strict
    Examples:
      | case     | options        | entries | count |
      | the most | prefetch=10000 | 2       | 10000 |
