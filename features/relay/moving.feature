Feature: Moving packages
  The relay takes each package from the source list, and pushes it to the lists of its clients.

  @MOVE-1 @MOVE-2
  Scenario: Packages leave the head and join the tail
    The packages keep their order, and follow those that the client's list already holds.

    Given the client "a"
    And "a" already holds 2 packages
    When "one", "two", "three" arrive
    And the relay starts
    And "four" arrives
    Then "a" holds "old-1", "old-2", "one", "two", "three", "four"
    And the lists match the golden file

  @MOVE-1
  Scenario Outline: A package is not changed
    Given the file has
      | mode | <case> |
    And the client "a"
    When the relay starts
    And "", " padded\t", "two\r\nlines\n", "nul\u0000", "é出😀", "{ \"n\": 1.0 }", "007", "007", "$1" arrive
    Then "a" holds every package
    And the lists match the golden file

    Examples:
      | case      |
      | replicant |
      | spreader  |

  @MOVE-1
  Scenario: A large package arrives whole
    Given the client "a"
    When the relay starts
    And a package of 1500000 bytes arrives
    And "after" arrives
    Then "a" holds every package

  @MOVE-1
  Scenario: An empty source does not end the relay
    Given the client "a"
    When the relay starts
    And "one" arrives
    And 3 seconds pass
    And "two" arrives
    Then "a" holds "one", "two"

  @MOVE-2
  Scenario: One worker keeps the order of a backlog
    Given the clients "a", "b"
    When 600 packages arrive
    And the relay starts
    Then "a" holds every package
    And "b" holds every package

  @MOVE-2 @MOVE-4
  Scenario: Clients that share a list keep its order
    Given the file has
      | mode | spreader |
    And the clients "test", "train"
    And the client "train again" with
      | channel | train |
    When 9 packages arrive
    And the relay starts
    Then "train" holds "p2", "p3", "p5", "p6", "p8", "p9"
    And the lists match the golden file

  @MOVE-3
  Scenario: A replicant copies each package to every client
    Given the clients "a", "b", "c"
    When the relay starts
    And "one", "two", "one" arrive
    Then "a" holds every package
    And "b" holds every package
    And "c" holds every package
    And the lists match the golden file

  @MOVE-3
  Scenario: Several workers copy each package once
    Given the file has
      | children | 4 |
    And the clients "a", "b"
    When the relay starts
    And 200 packages arrive
    Then "a" holds every package, in any order
    And "b" holds every package, in any order

  @MOVE-4
  Scenario: A spreader gives each package to the next client
    Given the file has
      | mode | spreader |
    And the clients "a", "b", "c"
    When the relay starts
    And 4 packages arrive
    Then "a" holds "p1", "p4"
    When 3 packages arrive
    Then "b" holds "p2", "p5"
    And "c" holds "p3", "p6"
    And "a" holds "p1", "p4", "p7"
    And the lists match the golden file

  @MOVE-4
  Scenario: Several workers spread each package once
    Given the file has
      | mode     | spreader |
      | children | 4        |
    And the clients "a", "b", "c"
    When the relay starts
    And 200 packages arrive
    Then "a", "b", "c" share every package evenly

  @MOVE-5 @keep-id=a-client-that-declines-passes-the-package-and-the-turn-on
  Scenario: When a client declines a package, the turn moves to the next client
    Given the file has
      | mode | spreader |
    And the client "a"
    And the client "picky" with
      | filter | ^yes |
    And the client "c"
    When the relay starts
    And "no 1", "no 2", "no 3", "yes 4", "no 5", "yes 6" arrive
    Then "a" holds "no 1", "no 3", "yes 6"
    And "picky" holds "yes 4"
    And "c" holds "no 2", "no 5"
    And the lists match the golden file

  @MOVE-5 @MOVE-6 @keep-id=a-package-that-all-decline-takes-the-turn-full-circle
  Scenario: A package that every client declines leaves the turn where it was
    Given the file has
      | mode | spreader |
    And the client "a" with
      | filter | ^yes |
    And the client "b" with
      | filter | ^yes |
    When the relay starts
    And "yes 1", "no 2", "yes 3", "yes 4" arrive
    Then "a" holds "yes 1", "yes 4"
    And "b" holds "yes 3"
    And the lists match the golden file

  @MOVE-5 @FILT-5 @keep-id=a-package-that-the-root-filter-drops-costs-no-turn
  Scenario: A package that the root filter drops does not advance the turn
    Given the file has
      | mode   | spreader |
      | filter | ^yes     |
    And the clients "a", "b"
    When the relay starts
    And "yes 1", "no 2", "yes 3", "yes 4" arrive
    Then "a" holds "yes 1", "yes 4"
    And "b" holds "yes 3"
    And the lists match the golden file

  @MOVE-6
  Scenario Outline: A package that no client takes is dropped
    Given the file has
      | mode | <case> |
    And the client "a" with
      | filter | ^a |
    And the client "b" with
      | filter | ^b |
    When the relay starts
    And "c1", "b2", "c3", "a4" arrive
    Then "a" holds "a4"
    And "b" holds "b2"
    And "source" holds nothing
    And the lists match the golden file

    Examples:
      | case      |
      | replicant |
      | spreader  |

  @MOVE-5
  Scenario: A package is passed on until the last client has been tried
    Given the file has
      | mode | spreader |
    And the client "a" with
      | filter | ^a |
    And the client "b" with
      | filter | ^b |
    And the client "c" with
      | filter | ^c |
    When the relay starts
    And "c1", "c2" arrive
    Then "c" holds "c1", "c2"
