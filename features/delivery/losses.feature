Feature: Redis itself loses events
  Those are counted as lost by Redis. They are the program's failure only after a failover, and if it promises survives-failover.

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2 @STORE-5
  Scenario: A failover to a replica that is behind
    When 30 events are sent
    And the server fails over to a replica that is behind
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: Eviction of any key
    The program must go on, although every key that it has written is gone.

    When 30 events are sent
    And the server evicts its keys
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: Eviction of keys that expire
    When 30 events are sent
    And the server evicts the keys that expire
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises
