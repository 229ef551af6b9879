Feature: Sentinel
  It runs with --topology sentinel.

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: The Sentinel in use is killed
    A client notices only when it next asks for the primary.

    When 30 events are sent
    And the Sentinel in use is killed
    And the primary is killed
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises
