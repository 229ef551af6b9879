Feature: The connection breaks
  A new connection starts in database 0, and has not signed in.

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2 @keep-id=a-cut-before-a-write
  Scenario: A disconnect before a write
    When 30 events are sent
    And the connection is cut before a write
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2 @keep-id=a-cut-after-a-write
  Scenario: A disconnect after a write
    When 30 events are sent
    And the connection is cut after a write
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2 @keep-id=a-reset
  Scenario: A TCP reset
    When 30 events are sent
    And the connection is reset at a write
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2 @keep-id=closed-while-idle
  Scenario: A disconnect while idle
    The next write succeeds at the socket, although nobody will read it.

    When 30 events are sent
    And the connection is closed while it is idle
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @RECOVER-3 @keep-id=silent-for-good
  Scenario: The connection hangs
    When 30 events are sent
    And the connection goes silent for good
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @RECOVER-1 @RECOVER-2
  Scenario: Slow replies
    When 30 events are sent
    And every reply takes 400 ms
    And 2000 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1
  Scenario: A hung connection loses nothing
    This binds also a program that does not promise to notice the silence.

    When 30 events are sent
    And the connection goes silent for good
    Then every owed event is stored

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2 @keep-id=closed-after-a-long-idle-spell
  Scenario: A disconnect after 11 s with no event
    A client may check or replace a connection that it has not used for a while.

    When 30 events are sent
    And no event is sent for 11000 ms
    And every connection is closed
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @RECOVER-1 @RECOVER-2 @keep-id=replies-in-pieces
  Scenario: Replies arrive in pieces
    One read from the socket is not one reply.

    When 30 events are sent
    And replies arrive a byte at a time
    And one write is refused for lack of memory
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises
