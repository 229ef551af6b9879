Feature: Limits
  The client "witness" has no limits. Once it has a package, the relay has decided who else gets that package.

  @LIM-1 @LIM-2 @keep-id=a-burst-overshoots-by-no-more-than-checklimit-and-one
  Scenario Outline: A burst exceeds the hardlimit by at most checklimit plus one
    Given the client "a" with
      | timelimit  | 3600    |
      | checklimit | <check> |
      | softlimit  | 5       |
      | hardlimit  | 10      |
    And the client "witness"
    When 60 packages arrive
    And the relay starts
    Then "witness" holds every package
    And "a" holds the first 10 to <most> packages

    Examples:
      | case         | check | most |
      | checklimit 1 | 1     | 12   |
      | checklimit 7 | 7     | 18   |

  @LIM-1 @LIM-2
  Scenario: Packages that others push count too
    Given the client "a" with
      | timelimit  | 1    |
      | checklimit | 1000 |
      | softlimit  | 2    |
      | hardlimit  | 4    |
    And the client "witness"
    When the relay starts
    And "one" arrives
    Then "a" holds "one"
    When someone else pushes 3 packages to "a"
    And the time limit passes
    And "two", "three" arrive
    Then "witness" holds every package
    And "a" holds "one", "old-1", "old-2", "old-3"
    And the lists match the golden file

  @LIM-2
  Scenario Outline: A client stops at its hardlimit and not before
    Given the client "a" with
      | timelimit  | 1    |
      | checklimit | 1000 |
      | softlimit  | 2    |
      | hardlimit  | 5    |
    And the client "witness"
    And "a" already holds <held> packages
    When the relay starts
    And the time limit passes
    And "one" arrives
    Then "witness" holds "one"
    And "a" holds <length> packages
    And the lists match the golden file

    Examples:
      | case      | held | length |
      | one below | 4    | 5      |
      | at it     | 5    | 5      |
      | above it  | 7    | 7      |

  @LIM-2 @MOVE-5 @keep-id=a-spreader-goes-round-a-full-client
  Scenario: A spreader skips a full client
    Given the file has
      | mode | spreader |
    And the client "a"
    And the client "full" with
      | timelimit  | 1    |
      | checklimit | 1000 |
      | softlimit  | 1    |
      | hardlimit  | 2    |
    And the client "c"
    And "full" is on a server of its own
    And "full" already holds 2 packages
    When the relay starts
    And the time limit passes
    And 5 packages arrive
    Then "a" holds "p1", "p3", "p5"
    And "c" holds "p2", "p4"
    And the lists match the golden file

  @LIM-2 @MOVE-6 @keep-id=what-a-full-client-misses-does-not-wait-for-it
  Scenario Outline: Packages that a full client misses are not delivered to it later
    Given the file has
      | mode | <case> |
    And the client "a" with
      | filter     | ^a   |
      | timelimit  | 1    |
      | checklimit | 1000 |
      | softlimit  | 2    |
      | hardlimit  | 3    |
    And the client "witness" with
      | filter | ^w |
    And "a" already holds 3 packages
    When the relay starts
    And the time limit passes
    And "a missed", "w" arrive
    Then "witness" holds "w"
    When a consumer takes 3 packages from "a"
    And the time limit passes
    And "a taken" arrives
    Then "a" holds "a taken"
    And the lists match the golden file

    Examples:
      | case      |
      | replicant |
      | spreader  |

  @LIM-1 @LIM-3
  Scenario: A stopped client starts again below its softlimit and not at it
    Given the client "a" with
      | timelimit  | 1    |
      | checklimit | 1000 |
      | softlimit  | 3    |
      | hardlimit  | 6    |
    And the client "witness"
    And "a" already holds 6 packages
    When the relay starts
    And the time limit passes
    And "at hardlimit" arrives
    Then "witness" holds every package
    When a consumer takes 3 packages from "a"
    And the time limit passes
    And "at softlimit" arrives
    Then "witness" holds every package
    And "a" holds "old-4", "old-5", "old-6"
    When a consumer takes 1 package from "a"
    And the time limit passes
    And "below", "and on" arrive
    Then "a" holds "old-5", "old-6", "below", "and on"
    And the lists match the golden file

  @LIM-1 @LIM-3
  Scenario: Packages that a stopped client declines count towards checklimit
    Given the client "a" with
      | timelimit  | 3600 |
      | checklimit | 3    |
      | softlimit  | 5    |
      | hardlimit  | 10   |
    And the client "witness"
    When the relay starts
    And 30 packages arrive
    Then "witness" holds every package
    And "a" holds the first 10 to 14 packages
    When a consumer takes 10 packages from "a"
    And 4 packages arrive
    And "x", "y" arrive
    Then "a" ends with "x", "y"

  @LIM-4 @keep-id=blocks-of-the-oldest-go-until-the-list-is-below-its-hardlimit
  Scenario Outline: Blocks of the oldest packages are deleted until the list is below its hardlimit
    Given the client "a" with
      | timelimit   | 1    |
      | checklimit  | 1000 |
      | softlimit   | 2    |
      | hardlimit   | 8    |
      | deleteblock | 3    |
    And "a" already holds <held> packages
    When the relay starts
    And the time limit passes
    And "new" arrives
    Then "a" ends with "old-<held>", "new"
    And "a" holds <length> packages
    And the lists match the golden file

    Examples:
      | case               | held | length |
      | below it           | 6    | 7      |
      | at it              | 8    | 6      |
      | several blocks     | 15   | 7      |
      | a block ends on it | 11   | 6      |

  @LIM-4
  Scenario: With deleteblock a client never stops
    Given the client "a" with
      | timelimit   | 3600 |
      | checklimit  | 2    |
      | softlimit   | 2    |
      | hardlimit   | 10   |
      | deleteblock | 4    |
    When the relay starts
    And 100 packages arrive
    Then "a" holds the last 6 to 13 packages

  @LIM-2
  Scenario: Each client has limits of its own
    Given the client "small" with
      | timelimit  | 1    |
      | checklimit | 1000 |
      | softlimit  | 1    |
      | hardlimit  | 2    |
    And the client "large" with
      | timelimit  | 1    |
      | checklimit | 1000 |
      | softlimit  | 5    |
      | hardlimit  | 10   |
    And "small" already holds 3 packages
    And "large" already holds 3 packages
    When the relay starts
    And the time limit passes
    And "one" arrives
    Then "large" holds "old-4", "old-5", "old-6", "one"
    And "small" holds 3 packages

  @LIM-4
  Scenario: A block larger than a list at its hardlimit empties it
    Given the client "a" with
      | timelimit   | 1    |
      | checklimit  | 1000 |
      | softlimit   | 2    |
      | hardlimit   | 4    |
      | deleteblock | 10   |
    And "a" already holds 4 packages
    When the relay starts
    And the time limit passes
    And "new" arrives
    Then "a" holds "new"

  @LIM-2 @MOVE-6
  Scenario: A package is dropped when every client is full
    Given the client "a" with
      | timelimit  | 1    |
      | checklimit | 1000 |
      | softlimit  | 2    |
      | hardlimit  | 3    |
    And "a" already holds 3 packages
    When the relay starts
    And the time limit passes
    And "missed" arrives
    And the relay has taken them
    Then "source" holds nothing
    And "a" holds 3 packages
