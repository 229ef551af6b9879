Feature: The process
  The relay is a program that starts, runs and stops.

  @PROC-1
  Scenario: The pid file holds the process id
    Given the client "a"
    And the file names a pid file
    When the relay starts
    And "one" arrives
    Then "a" holds "one"
    And the pid file holds the relay's process id

  @PROC-2 @MOVE-6 @keep-id=the-status-file-counts-each-interval-afresh
  Scenario: The counts in the status file start from zero in each interval
    Given the file has
      | mode   | spreader |
      | filter | ^[abc]   |
    And the file names a status file
    And the client "a" with
      | filter | ^a |
    And the client "b" with
      | filter      | ^b   |
      | timelimit   | 1    |
      | checklimit  | 1000 |
      | softlimit   | 2    |
      | hardlimit   | 10   |
      | deleteblock | 4    |
    And "b" already holds 14 packages
    When the relay starts
    And the time limit passes
    And "a1", "b2", "c3", "d4", "a5" arrive
    Then the status file counts 5 in, 3 out, 2 dropped and 8 deleted
    When "a6", "d7", "a8" arrive
    Then the status file counts 3 in, 2 out, 1 dropped and 0 deleted

  @PROC-2
  Scenario: The status file counts the packages of all workers
    Given the file has
      | children | 3  |
      | filter   | 0$ |
    And the file names a status file
    And the client "a"
    When the relay starts
    And 50 packages arrive
    Then the status file counts 50 in, 5 out, 45 dropped and 0 deleted

  @PROC-3
  Scenario: SIGINT ends an idle relay
    Given the client "a"
    And the file names a pid file
    When the relay starts
    And "one" arrives
    Then "a" holds "one"
    When the relay gets SIGINT
    Then it exits with 0
    And the pid file is gone

  @PROC-3
  Scenario: SIGINT flushes the ordering buffer
    Given the file has
      | ordering             | @(?P<ts>[0-9]+) |
      | ordering_buffer_time | 3600            |
      | ordering_limit       | 50              |
      | filter               | keep            |
    And the file names a pid file
    And the clients "a", "b"
    When the relay starts
    And "keep@3", "keep@1", "drop@4", "keep@2", "keep now" arrive
    Then "a" holds "keep now"
    When the relay gets SIGINT
    Then it exits with 0
    And "a" holds "keep now", "keep@1", "keep@2", "keep@3"
    And the pid file is gone
    And the lists match the golden file

  @PROC-1 @strict
  Scenario: The pid file of a killed relay is replaced
    Given the client "a"
    And the file names a pid file
    When the relay starts
    And "one" arrives
    Then "a" holds "one"
    When the relay gets SIGKILL
    And the relay starts
    And "two" arrives
    Then "a" ends with "two"
    And the pid file holds the relay's process id

  @PROC-2 @MOVE-6
  Scenario: A replicant counts as dropped only what no client takes
    Given the file names a status file
    And the client "a" with
      | filter | ^a |
    And the client "full" with
      | filter     | ^f   |
      | timelimit  | 1    |
      | checklimit | 1000 |
      | softlimit  | 1    |
      | hardlimit  | 2    |
    And "full" already holds 2 packages
    When the relay starts
    And the time limit passes
    And "a1", "f2", "x3", "a4" arrive
    Then the status file counts 4 in, 2 out, 2 dropped and 0 deleted

  @PROC-2
  Scenario: The status file is rewritten while nothing arrives
    Given the file names a status file
    And the client "a"
    When the relay starts
    Then the status file counts 0 in, 0 out, 0 dropped and 0 deleted

  @PROC-3 @MOVE-4 @FILT-2 @keep-id=what-sigint-flushes-is-spread-and-filtered-as-usual
  Scenario: Packages that SIGINT flushes are spread and filtered as usual
    Given the file has
      | mode                 | spreader        |
      | ordering             | @(?P<ts>[0-9]+) |
      | ordering_buffer_time | 3600            |
      | ordering_limit       | 50              |
    And the client "a" with
      | filter | @[123] |
    And the client "b"
    And the file names a pid file
    When the relay starts
    And "@5", "@3", "@1", "@2", "@4" arrive
    And "now" arrives
    Then "b" holds "now"
    When the relay gets SIGINT
    Then it exits with 0
    And "a" holds "@1", "@3"
    And "b" holds "now", "@2", "@4", "@5"

  @PROC-3
  Scenario: SIGINT flushes what every worker holds
    Given the file has
      | children             | 4               |
      | ordering             | p(?P<ts>[0-9]+) |
      | ordering_buffer_time | 3600            |
      | ordering_limit       | 50              |
    And the client "a"
    And the file names a pid file
    When the relay starts
    And 600 packages arrive
    And the relay has taken them
    And the relay gets SIGINT
    Then it exits with 0
    And "a" holds every package, in any order
