Feature: Refused events are given again
  A webhook's sender does that. A program that marks an event as seen before it has written it takes the second try for a
  repeat.

  @STORE-1 @RECOVER-1 @RECOVER-2 @keep-id=again-after-a-refusal
  Scenario: Sent again after a refusal
    Given each refused event is given again
    When 30 events are sent
    And one write is refused for lack of memory
    And the server runs out of memory
    And 300 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @RECOVER-1 @RECOVER-2 @keep-id=again-after-a-wrong-type
  Scenario: Sent again after a wrong type
    Given each refused event is given again
    When 30 events are sent
    And the key gets the wrong type
    And 300 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @RECOVER-1 @RECOVER-2 @keep-id=again-after-a-cut
  Scenario: Sent again after a disconnect
    Given each refused event is given again
    When 30 events are sent
    And the connection is cut before a write
    And the connection is cut after a write
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises
