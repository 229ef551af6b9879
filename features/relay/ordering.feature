Feature: Ordering
  The relay can hold packages for a while, and pass them on in the order of their timestamps.

  Background:
    Given the client "a"

  @ORD-1 @ORD-2
  Scenario: Packages wait, and leave in the order of their timestamps
    Given the file has
      | ordering             | "\"ts\": *(?P<ts>[0-9]+)" |
      | ordering_buffer_time | 3                         |
      | ordering_limit       | 200                       |
    When the relay starts
    And "{\"n\": 1, \"ts\": 30}", "{\"n\": 2, \"ts\": 10}" arrive
    And the relay has taken them
    And "{\"n\": 3, \"ts\": 20}" arrives
    Then "a" gets its first package after 3 to 10 seconds
    And "a" holds "{\"n\": 2, \"ts\": 10}", "{\"n\": 3, \"ts\": 20}", "{\"n\": 1, \"ts\": 30}"
    And the lists match the golden file

  @ORD-2
  Scenario: The wait is counted from a package's arrival
    Given the file has
      | ordering             | @(?P<ts>[0-9]+) |
      | ordering_buffer_time | 2               |
      | ordering_limit       | 50              |
    When the relay starts
    And 3 seconds pass
    And "@99999999999999" arrives
    Then "a" gets its first package after 2 to 9 seconds

  @ORD-1
  Scenario: A timestamp is a number of 128 bits
    Given the file has
      | ordering             | ([a-z])@(?P<ts>[0-9]+) |
      | ordering_buffer_time | 2                      |
      | ordering_limit       | 50                     |
    When the relay starts
    And "a@340282366920938463463374607431768211455", "b@340282366920938463463374607431768211454" arrive
    And "c@18446744073709551616", "d@9007199254740992", "e@9007199254740993", "f@10", "g@009", "h@0" arrive
    Then "a" ends with "b@340282366920938463463374607431768211454", "a@340282366920938463463374607431768211455"
    And "a" holds every package, in any order
    And the lists match the golden file

  @ORD-1
  Scenario: The limit may cut a timestamp short
    Given the file has
      | ordering             | @(?P<ts>[0-9]+) |
      | ordering_buffer_time | 2               |
      | ordering_limit       | 5               |
    When the relay starts
    And "@30", "é@2999", "@4" arrive
    Then "a" holds "@4", "é@2999", "@30"
    And the lists match the golden file

  @ORD-2 @keep-id=ties-and-repeats-are-all-delivered
  Scenario: Packages with the same timestamp are all delivered, even identical ones
    Given the file has
      | ordering             | @(?P<ts>[0-9]+) |
      | ordering_buffer_time | 2               |
      | ordering_limit       | 50              |
    When the relay starts
    And "last@2", "b@1", "a@1", "b@1" arrive
    Then "a" holds every package, in any order
    And "a" ends with "last@2"

  @ORD-2
  Scenario: A package that comes too late is still delivered
    Given the file has
      | ordering             | @(?P<ts>[0-9]+) |
      | ordering_buffer_time | 1               |
      | ordering_limit       | 50              |
    When the relay starts
    And "@5" arrives
    Then "a" holds "@5"
    When "@4" arrives
    Then "a" holds "@5", "@4"
    And the lists match the golden file

  @ORD-2 @MOVE-4
  Scenario: A spreader takes its turns in timestamp order
    Given the file has
      | mode                 | spreader        |
      | ordering             | @(?P<ts>[0-9]+) |
      | ordering_buffer_time | 2               |
      | ordering_limit       | 50              |
    And the client "b"
    When the relay starts
    And "@4", "@3", "@1", "@2" arrive
    Then "a" holds "@1", "@3"
    And "b" holds "@2", "@4"
    And the lists match the golden file

  @ORD-2 @MOVE-3 @keep-id=several-workers-lose-nothing-to-the-buffer
  Scenario: With several workers, the ordering buffer loses no package
    Given the file has
      | children             | 3               |
      | ordering             | p(?P<ts>[0-9]+) |
      | ordering_buffer_time | 1               |
      | ordering_limit       | 50              |
    When the relay starts
    And 60 packages arrive
    Then "a" holds every package, in any order

  @ORD-3
  Scenario: A package with no timestamp leaves at once
    Given the file has
      | ordering             | @(?P<ts>[0-9]+) |
      | ordering_buffer_time | 3600            |
      | ordering_limit       | 6               |
    When the relay starts
    And "@1", "none", "@0", "12345@6", "1234@5", "@x" arrive
    Then "a" holds "none", "12345@6", "@x"
    And the lists match the golden file

  @ORD-4
  Scenario: The timestamp is read before the root filter replaces it
    Given the file has
      | ordering             | @(?P<ts>[0-9]+)  |
      | ordering_buffer_time | 2                |
      | ordering_limit       | 50               |
      | filter               | "^@[0-9]+ keep " |
      | filter_replace       | ""               |
    When the relay starts
    And "@3 keep c@1", "@4 drop", "@1 keep a@3", "@2 keep b@2" arrive
    Then "a" holds "a@3", "b@2", "c@1"
    And the lists match the golden file

  @ORD-2
  Scenario: Later arrivals do not prolong the wait
    Given the file has
      | ordering             | p(?P<ts>[0-9]+) |
      | ordering_buffer_time | 2               |
      | ordering_limit       | 50              |
    When the relay starts
    And 1 package arrives
    And 1 second passes
    And 1 package arrives
    And 1 second passes
    And 1 package arrives
    And 1 second passes
    And 1 package arrives
    And 1 second passes
    And 1 package arrives
    And 1 second passes
    And 1 package arrives
    And 1 second passes
    And 1 package arrives
    And 1 second passes
    And 1 package arrives
    And 1 second passes
    And 1 package arrives
    And 1 second passes
    And 1 package arrives
    And 1 second passes
    Then "a" gets its first package after 2 to 9 seconds
