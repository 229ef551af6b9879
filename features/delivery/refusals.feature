Feature: The server refuses
  The connection stays open, and each refusal is the answer of a real server in that state.

  @STORE-1 @STORE-4 @RECOVER-1 @RECOVER-2
  Scenario: Out of memory for one write
    When 30 events are sent
    And one write is refused for lack of memory
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @RECOVER-1 @RECOVER-2
  Scenario: Out of memory for a moment
    When 30 events are sent
    And the server runs out of memory
    And 200 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @RECOVER-1 @RECOVER-2
  Scenario: Out of memory for 3 s
    That is longer than a few quick retries.

    When 30 events are sent
    And the server runs out of memory
    And 3000 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @RECOVER-1 @RECOVER-2
  Scenario: A read-only replica
    When 30 events are sent
    And the server becomes a read-only replica
    And 1500 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @RECOVER-1 @RECOVER-2
  Scenario: Too few replicas
    When 30 events are sent
    And the server has too few replicas
    And 1500 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @RECOVER-1 @RECOVER-2
  Scenario: A wrong type at the key
    In a transaction the error is inside the reply to EXEC, where it is easily missed.

    When 30 events are sent
    And the key gets the wrong type
    And 1000 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @RECOVER-1 @RECOVER-2 @keep-id=a-permission-withdrawn
  Scenario: The permission to write is removed
    When 30 events are sent
    And the permission to write is withdrawn
    And 1000 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @RECOVER-1 @RECOVER-2
  Scenario: Scripts flushed
    When 30 events are sent
    And the scripts are flushed
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @RECOVER-1 @RECOVER-2
  Scenario: The server cannot save
    When 30 events are sent
    And the server cannot save to its disk
    And 1500 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @RECOVER-1 @RECOVER-2
  Scenario: Busy with a script
    When 30 events are sent
    And the server is busy with a script
    And 1500 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: Too many clients
    The error comes on a new connection, before any command.

    When 30 events are sent
    And the server has too many clients
    And 1500 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @RECOVER-1 @RECOVER-2
  Scenario: Out of memory for 12 s
    Retries after an error reply may give up sooner than those after a lost connection.

    When 30 events are sent
    And the server runs out of memory
    And 12000 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises
