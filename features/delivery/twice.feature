Feature: One fault after another
  Code that recovers is seldom ready for a fault of its own.

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2 @keep-id=a-cut-then-a-refusal
  Scenario: A disconnect, then a refusal
    When 30 events are sent
    And the connection is cut, and the next write is refused
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2 @keep-id=a-cut-then-one-in-the-handshake
  Scenario: A disconnect, then another in the handshake
    When 30 events are sent
    And the connection is cut, and the next one at its first command
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2 @keep-id=a-cut-then-one-at-select
  Scenario: A disconnect, then another during SELECT
    When 30 events are sent
    And the connection is cut, and the next one at SELECT
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2 @keep-id=eight-cuts-in-one-life
  Scenario: Eight disconnects in one run
    When 30 events are sent
    And the connection is cut before a write
    And 10 events are sent
    And the connection is cut after a write
    And 10 events are sent
    And the connection is cut before a write
    And 10 events are sent
    And the connection is cut after a write
    And 10 events are sent
    And the connection is cut before a write
    And 10 events are sent
    And the connection is cut after a write
    And 10 events are sent
    And the connection is cut before a write
    And 10 events are sent
    And the connection is cut after a write
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2 @keep-id=a-cut-then-three-at-the-retries
  Scenario: A disconnect, then three during the retries
    When 30 events are sent
    And the connection is cut, and the next 3 at their first write
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2 @keep-id=a-cut-while-the-server-is-busy
  Scenario: A disconnect while the server is busy
    The next connection gets an error to SELECT.

    When 30 events are sent
    And the server is busy with a script
    And 300 ms pass
    And every connection is closed
    And 1000 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @RECOVER-1 @RECOVER-2
  Scenario: A late reply, then a refusal
    A client that keeps its connection after a timeout takes each reply for that of the next command.

    When 30 events are sent
    And the reply to a write takes 6000 ms
    And 10 events are sent
    And one write is refused for lack of memory
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @RECOVER-3 @keep-id=a-cut-then-silence-in-the-handshake
  Scenario: A disconnect, then the handshake hangs
    A client's time limit may not cover AUTH and SELECT.

    Given the program promises detects-silence
    When 30 events are sent
    And the connection is cut, and the next one is silent for good
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises
