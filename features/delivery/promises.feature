Feature: Promises
  The scenarios of every other file check these promises too. These add the faults that are hardest on each.

  @ORDER-1 @keep-id=order-after-a-refusal-and-a-cut
  Scenario: Order after a refusal and a disconnect
    A retry of only the refused write stores it behind later ones.

    Given the program promises order
    When 30 events are sent
    And one write is refused for lack of memory
    And 20 events are sent
    And the connection is cut before a write
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @ORDER-1
  Scenario: Order after an outage
    Given the program promises order
    When 30 events are sent
    And the server goes down
    And 1000 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @RETRY-1 @keep-id=retries-through-a-cut-and-an-outage
  Scenario: Retries during a disconnect and an outage
    Given the program promises retries
    When 30 events are sent
    And the connection is cut before a write
    And the server goes down
    And 1500 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @ONCE-1
  Scenario: Exactly once after lost replies
    Given the program promises exactly-once
    When 30 events are sent
    And the connection is cut after a write
    And the connection is cut after a write
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises
