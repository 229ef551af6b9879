@strict
Feature: The reference's choices
  The contract does not settle these points, so the result is the choice of the reference.

  @ORD-2 @keep-id=ties-leave-in-the-order-of-their-arrival
  Scenario: Packages with the same timestamp leave in the order of their arrival
    Given the file has
      | ordering             | @(?P<ts>[0-9]+) |
      | ordering_buffer_time | 1               |
      | ordering_limit       | 50              |
    And the client "a"
    When the relay starts
    And "b@1", "c@1", "a@1" arrive
    Then "a" holds every package
    And the lists match the golden file

  @ORD-3 @keep-id=a-timestamp-beyond-128-bits-is-none
  Scenario: A timestamp beyond 128 bits counts as no timestamp
    Given the file has
      | ordering             | @(?P<ts>[0-9]+) |
      | ordering_buffer_time | 3600            |
      | ordering_limit       | 50              |
    And the client "a"
    When the relay starts
    And "@340282366920938463463374607431768211456" arrives
    Then "a" holds every package
    And the lists match the golden file

  @safety @SAFE-3
  Scenario: SIGKILL during a push loses nothing
    Given the client "far"
    And "far" is on a server of its own
    When the relay starts
    And the next push to "far" meets SIGKILL
    And 20 packages arrive
    And the relay starts
    Then "far" holds every package, perhaps with repeats

  @safety @ORD-2
  Scenario: SIGKILL loses nothing from the ordering buffer
    Given the file has
      | ordering             | @(?P<ts>[0-9]+) |
      | ordering_buffer_time | 3600            |
      | ordering_limit       | 50              |
    And the client "a"
    When the relay starts
    And "@2", "@1", "@2" arrive
    And the relay has taken them
    And the relay gets SIGKILL
    And the relay starts
    And "now" arrives
    Then "a" ends with "now"
    When the relay gets SIGINT
    Then it exits with 0
    And "a" holds "now", "@1", "@2", "@2"

  @RLO-10 @FILE-3
  Scenario: A password is any text
    Given the client "a"
    And the server of "source" asks for the password "p@ss/w:rd #1?%41"
    When the relay starts
    And "one" arrives
    Then "a" holds "one"
