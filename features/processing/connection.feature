Feature: The connection breaks
  A new connection starts in database 0, and has not signed in.

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A disconnect during a handler
    When the worker is inside a handler
    And every connection is closed
    And the handler answers
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A disconnect before a command
    When the connection is cut before a write
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A disconnect after a command
    When the connection is cut after a write
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A TCP reset
    When the connection is reset at a write
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A disconnect while idle
    When the connection is closed while it is idle
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A disconnect, then another during SELECT
    When the connection is cut, and the next one at SELECT
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: Several disconnects in a row
    When the connection is cut, and the next one at its first command
    And the connection is cut, and the next 2 at their first write
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: Many disconnects in one life
    A count of attempts, or a pause that doubles, must start again after each success.

    When the connection is cut before a write
    And the connection is cut before a write
    And the connection is cut before a write
    And the connection is cut before a write
    And the connection is cut before a write
    Then the worker recovers
    And no event is lost
    And every held event is done

  @RESUME-1
  Scenario: The connection hangs
    When the connection goes silent for good
    Then the worker recovers
    And no event is lost
    And every held event is done

  @RESUME-1
  Scenario: A new connection hangs
    When the connection is cut, and the next one is silent for good
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2
  Scenario: A hung connection loses nothing
    This binds also a worker that does not promise to notice the silence.

    When the connection goes silent for good
    Then no event is lost

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: Slow replies
    When every reply takes 400 ms
    And 2000 ms pass
    And the fault ends
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A reply after 6 s
    A client that gives up on a fetch has lost its reply.

    When the reply to a write takes 6000 ms
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: Replies arrive in pieces
    When replies arrive a byte at a time
    And 10 events are sent
    Then the worker recovers
    And no event is lost
    And every held event is done
