@safety
Feature: Safety
  A fault must not make the relay lose a package.

  @SAFE-1
  Scenario Outline: A bad key gives a message and a failing status
    Given the client "a"
    And <place> has
      | <key> | <value> |
    When the relay is tried on the file
    Then it ends and has moved nothing
    And it has printed a message, and its status is not 0

    Examples:
      | case                        | place    | key            | value  |
      | an unknown mode             | the file | mode           | mirror |
      | no workers                  | the file | children       | 0      |
      | a word for a number         | the file | children       | two    |
      | a broken root filter        | the file | filter         | (      |
      | a lone ordering key         | the file | ordering_limit | 20     |
      | a broken client filter      | "a"      | filter         | (      |
      | a lone limit                | "a"      | hardlimit      | 20     |
      | a client that is the source | "a"      | channel        | source |

  @SAFE-1 @keep-id=what-is-no-relays-file-gives-a-message-and-a-failing-status
  Scenario Outline: A file that is not a relay's configuration gives a message and a failing status
    Given the file is
      """
      <text>
      """
    When the relay is tried on the file
    Then it has printed a message, and its status is not 0

    Examples:
      | case         | text         |
      | not YAML     | name: [a, "b |
      | missing keys | name: Source |

  @SAFE-1
  Scenario: A missing file gives a message and a failing status
    Given the file does not exist
    When the relay is tried on the file
    Then it has printed a message, and its status is not 0

  @SAFE-2
  Scenario: SIGTERM acts as SIGINT does
    Given the file has
      | ordering             | @(?P<ts>[0-9]+) |
      | ordering_buffer_time | 3600            |
      | ordering_limit       | 50              |
    And the file names a pid file
    And the client "a"
    When the relay starts
    And "@3", "@1", "@2", "now" arrive
    Then "a" holds "now"
    When the relay gets SIGTERM
    Then it exits with 0
    And "a" holds "now", "@1", "@2", "@3"
    And the pid file is gone
    And the lists match the golden file

  @SAFE-3
  Scenario Outline: A replicant loses nothing to a failed push
    Given the clients "near", "far", "last"
    And "far" is on a server of its own
    When the relay starts
    And "before" arrives
    Then "far" holds "before"
    When the next push to "far" <fault>
    And 20 packages arrive
    Then "far" holds every package, perhaps with repeats
    And "near" holds every package, perhaps with repeats
    And "last" holds every package, perhaps with repeats

    Examples:
      | case           | fault                                                             |
      | a restart      | meets a restart                                                   |
      | a cut          | is cut off                                                        |
      | a lost reply   | loses its reply                                                   |
      | an error reply | is answered with "LOADING Redis is loading the dataset in memory" |

  @SAFE-3 @keep-id=a-spreader-loses-nothing-that-only-the-failing-client-takes
  Scenario: A spreader does not lose a package that only a failing client accepts
    Given the file has
      | mode | spreader |
    And the client "near" with
      | filter | [05]$ |
    And the client "far"
    And "far" is on a server of its own
    When the relay starts
    And the next push to "far" meets a restart
    And 20 packages arrive
    Then "near", "far" share every package, perhaps with repeats

  @SAFE-3 @keep-id=a-restarted-target-is-signed-in-to-again-and-is-not-taken-for-full
  Scenario: The relay signs in again to a restarted target, and does not treat it as full
    Given the client "far" with
      | timelimit  | 1    |
      | checklimit | 1    |
      | softlimit  | 500  |
      | hardlimit  | 1000 |
    And "far" is on a server of its own
    And the server of "far" asks for the password "secret"
    When the relay starts
    And the next push to "far" meets a restart
    And 20 packages arrive
    Then "far" holds every package, perhaps with repeats

  @SAFE-4
  Scenario Outline: A package that is not UTF-8 is relayed
    Given the file has
      | mode | <case> |
    And the client "a"
    When the relay starts
    And "\xff\xfe\x00", "caf\xe9", "\xc3(", "text" arrive
    Then "a" holds every package
    And the lists match the golden file

    Examples:
      | case      |
      | replicant |
      | spreader  |

  @SAFE-4
  Scenario: Bytes that are not UTF-8 pass through filters and ordering
    Given the file has
      | ordering             | @(?P<ts>[0-9]+) |
      | ordering_buffer_time | 1               |
      | ordering_limit       | 50              |
      | filter               | ^in             |
      | filter_replace       | on              |
    And the client "a" with
      | filter         | ^on |
      | filter_until   | #   |
      | filter_replace | out |
    When the relay starts
    And "in\xff@1#\xfe", "no\xff" arrive
    Then "a" holds "out\xff@1#\xfe"
    And the lists match the golden file

  @SAFE-5 @keep-id=a-filter-limit-inside-a-character-stops-nothing
  Scenario Outline: A filter_limit inside a character does not stop the relay
    Given the client "a"
    And <place> has
      | filter         | ^a |
      | filter_limit   | 2  |
      | filter_replace | b  |
    When the relay starts
    And "aé", "a😀!", "after" arrive
    Then "a" holds "bé", "b😀!", "bfter"
    And the lists match the golden file

    Examples:
      | case   | place    |
      | root   | the file |
      | client | "a"      |

  @SAFE-5 @keep-id=an-ordering-limit-inside-a-character-stops-nothing
  Scenario: An ordering_limit inside a character does not stop the relay
    Given the file has
      | ordering             | @(?P<ts>[0-9]+) |
      | ordering_buffer_time | 2               |
      | ordering_limit       | 3               |
    And the client "a"
    When the relay starts
    And "@2é", "@1😀" arrive
    Then "a" holds "@1😀", "@2é"
    And the lists match the golden file

  @SAFE-3 @keep-id=a-push-that-is-refused-for-want-of-memory-is-not-lost
  Scenario: A push that is refused because Redis is out of memory is not lost
    Given the client "far"
    And "far" is on a server of its own
    When the relay starts
    And the next push to "far" is answered with "OOM command not allowed when used memory > 'maxmemory'."
    And 5 packages arrive
    Then "far" holds every package, perhaps with repeats

  @SAFE-3 @FILT-3 @keep-id=a-push-that-is-tried-again-is-not-replaced-again
  Scenario: A retried push does not get filter_replace applied twice
    Given the client "far" with
      | filter         | a  |
      | filter_replace | aa |
    And "far" is on a server of its own
    When the relay starts
    And the next push to "far" is cut off
    And "cat" arrives
    Then "far" ends with "caat"

  @SAFE-4 @ORD-2
  Scenario: A package that is not UTF-8 is ordered like any other
    Given the file has
      | ordering             | @(?P<ts>[0-9]+) |
      | ordering_buffer_time | 2               |
      | ordering_limit       | 50              |
    And the client "a"
    When the relay starts
    And "@2\xff", "@1" arrive
    Then "a" holds "@1", "@2\xff"
