Feature: The server goes away
  Redis itself loses nothing in any of these.

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: An outage of 3 s
    When 30 events are sent
    And the server goes down
    And 3000 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: A restart
    When 30 events are sent
    And the server restarts from its append-only file
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: A failover
    When 30 events are sent
    And the server fails over
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @RECOVER-4
  Scenario: A failover that keeps connections
    When 30 events are sent
    And the server fails over, and old connections stay open
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1
  Scenario: A failover that keeps connections loses nothing
    This binds also a program that does not promise to follow the failover.

    When 30 events are sent
    And the server fails over, and old connections stay open
    Then every owed event is stored

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: A restart with slow loading
    The server takes connections, and answers LOADING.

    When 30 events are sent
    And the server restarts and loads its data
    And 1500 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2 @keep-id=away-when-the-program-starts
  Scenario: Redis is down when the program starts
    A first connection that has failed must not be kept.

    When 30 events are sent
    And the program starts while the server is down
    And 1000 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises
